package course;

import static org.junit.Assert.assertEquals;

import grader.GradedTest;
import java.util.*;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

@RunWith(Parameterized.class)
public class PushChecks {
    @Parameterized.Parameter public int pushes;
    private final Stack stack = new Stack();

    @Parameterized.Parameters
    public static List<Integer> counts() {
        return Arrays.asList(1, 2, 3);
    }

    @Before
    public void push() {
        for (int value = 0; value < pushes; value++) stack.push(value);
    }

    @Test
    @GradedTest(max_score = 4)
    public void grows() {
        assertEquals(RefSizes.after(pushes), stack.size());
    }

    @Test
    @GradedTest
    public void shrinks() {
        stack.pop();
        assertEquals(pushes - 1, stack.size());
    }
}
