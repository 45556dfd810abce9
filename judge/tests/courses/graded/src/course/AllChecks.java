package course;

import org.junit.runner.RunWith;
import org.junit.runners.Suite;

@RunWith(Suite.class)
@Suite.SuiteClasses({StackChecks.class, PushChecks.class})
public class AllChecks {}
