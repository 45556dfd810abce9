package course;

import static org.junit.Assert.assertEquals;

import grader.GradedTest;
import java.util.*;
import org.junit.Test;

public class StackChecks {
    @Test
    @GradedTest(name = "A new stack is empty", max_score = 0.5)
    public void empty() {
        assertEquals(0, new Stack().size());
    }

    @Test(expected = Throwable.class, timeout = 5000)
    @GradedTest(max_score = 2, visibility = "after_published")
    public void refusesToPop() {
        new Stack().pop();
    }
}
