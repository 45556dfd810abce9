package judge.run;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.charset.StandardCharsets;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import judge.hooks.Hooks;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Runs tests by their keys, as `kind/unit/protocol.rs` describes. The arguments are the folders of resources. */
public final class Runner implements TestExecutionListener {
    private static final class Test {
        String index;
        String check = "";
        Failure skip;
        /** JUnit 4 has a node for each case, and runs those of different methods in turn. */
        int nodesLeft;
        boolean hasPassedCase;
    }

    private final ThreadMXBean clock = ManagementFactory.getThreadMXBean();
    /** The tests that have no result yet, by key. */
    private final Map<String, Test> open;
    private final Channel channel;
    private final Bundle bundle;
    private final Suite suite;
    private TestPlan plan;
    /** The method that is running, which may hold many cases. */
    private TestIdentifier method;
    private Failure failure;
    private volatile Error missing;
    private volatile boolean hasOddEquals;
    /** A test that has passed, unless the tear-down of its class fails. */
    private String passed;
    private long reportedMs;

    private Runner(Map<String, Test> open, Channel channel, List<String> resourceFolders) throws IOException {
        this.open = open;
        this.channel = channel;
        bundle = Bundle.take();
        suite = new Suite(bundle, resourceFolders);
    }

    public static void main(String[] args) throws IOException, NoSuchAlgorithmException {
        Map<String, Test> open = new LinkedHashMap<>();
        Channel channel;
        try (BufferedReader order = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))) {
            channel = new Channel(order.readLine());
            for (String line = order.readLine(); line != null; line = order.readLine()) {
                String[] fields = line.split("\t", 2);
                Test test = new Test();
                test.index = fields[0];
                open.put(fields[1], test);
            }
        }
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(System.err);
        try {
            new Runner(open, channel, List.of(args)).run();
        } catch (RuntimeException | Error fatal) {
            // A thread of the submission's would keep the JVM alive.
            fatal.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
        Runtime.getRuntime().halt(0);
    }

    private void run() {
        Hooks.listen(error -> missing = error, () -> hasOddEquals = true, type -> bundle.students.contains(type.getName()));
        Set<String> classes = new TreeSet<>();
        open.keySet().forEach(key -> classes.add(Suite.classOf(key)));
        classes.retainAll(bundle.classes.keySet());
        plan = suite.discover(classes, open::containsKey);
        plan.getRoots().forEach(root -> openWithin(root).forEach(key -> open.get(key).nodesLeft++));
        suite.execute(plan, this);
        end(passed, null);
        for (String key : new ArrayList<>(open.keySet())) {
            String words = "the test does not compile with this submission, or JUnit did not run it";
            end(key, new Failure("error", words, "").advising("missing_name"));
        }
    }

    private String keyOf(TestIdentifier node) {
        return suite.keys.getOrDefault(node.getUniqueId(), "");
    }

    /** The key of each node at or below this one whose test has no result yet. */
    private List<String> openWithin(TestIdentifier node) {
        List<String> keys = new ArrayList<>();
        if (open.containsKey(keyOf(node))) {
            keys.add(keyOf(node));
        } else {
            plan.getChildren(node).forEach(child -> keys.addAll(openWithin(child)));
        }
        return keys;
    }

    @Override
    public void executionStarted(TestIdentifier node) {
        if (method != null) {
            return;
        }
        end(passed, null);
        // A class's set-up is put down to its first test.
        openWithin(node).stream().findFirst().ifPresent(key -> channel.send(open.get(key).index, "start", 0, "", ""));
        if (open.containsKey(keyOf(node))) {
            method = node;
            failure = null;
            missing = null;
        }
    }

    @Override
    public void executionSkipped(TestIdentifier node, String reason) {
        boolean isMethod = method == null && open.containsKey(keyOf(node));
        if (isMethod) {
            executionStarted(node);
        } else if (method == null) {
            end(passed, null);
        }
        executionFinished(node, TestExecutionResult.aborted(null));
    }

    @Override
    public void executionFinished(TestIdentifier node, TestExecutionResult result) {
        if (method == null) {
            finishClass(node, failureOf(result));
            return;
        }
        String key = keyOf(method);
        Test test = open.get(key);
        if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
            test.skip = failureOf(result);
            test.check = "skipped_cases";
        } else if (failure == null) {
            failure = failureOf(result);
            test.hasPassedCase |= node.isTest();
        }
        if (!node.equals(method)) {
            return;
        }
        method = null;
        test.nodesLeft--;
        if (hasOddEquals) {
            test.check = "own_object";
            hasOddEquals = false;
        }
        if (missing != null) {
            end(key, Failure.of(missing, bundle).advising("missing_name"));
        } else if (failure != null) {
            end(key, failure);
        } else if (test.nodesLeft == 0 && test.hasPassedCase) {
            passed = key;
        } else if (test.nodesLeft == 0) {
            end(key, test.skip != null ? test.skip : new Failure("fail", "no case ran", ""));
        }
    }

    private void finishClass(TestIdentifier node, Failure cause) {
        if (cause == null) {
            return;
        }
        List<String> keys = openWithin(node);
        if (keyOf(node).endsWith(Suite.BROKEN_CLASS)) {
            keys.addAll(open.keySet());
            keys.removeIf(key -> !Suite.classOf(key).equals(Suite.classOf(keyOf(node))));
        }
        keys.forEach(key -> end(key, cause));
    }

    private Failure failureOf(TestExecutionResult result) {
        Throwable thrown = result.getThrowable().orElse(null);
        if (result.getStatus() == TestExecutionResult.Status.SUCCESSFUL) {
            return null;
        }
        if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
            return new Failure("fail", "it was skipped, which is no pass", "").advising("skipped");
        }
        // JUnit 5 lets this end the run, so that the judge sees it. JUnit 4 does not.
        if (thrown instanceof OutOfMemoryError) {
            thrown.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
        try {
            return Failure.of(thrown, bundle);
        } catch (RuntimeException | Error unprintable) {
            // The exception's methods may be the student's, and JUnit ignores what a listener throws.
            return new Failure("error", "it threw an exception that cannot be printed", "");
        }
    }

    /** Reports the test's result, which is a pass if there is no cause. */
    private void end(String key, Failure cause) {
        Test test = open.remove(key);
        if (test == null) {
            return;
        }
        long spentMs = Math.max(0, clock.getCurrentThreadCpuTime() / 1_000_000 - reportedMs);
        reportedMs += spentMs;
        if (cause == null) {
            channel.send(test.index, "check", 0, bundle.check.isEmpty() ? test.check : bundle.check, "");
            channel.send(test.index, "pass", spentMs, "", "");
            return;
        }
        channel.send(test.index, "advice", 0, cause.advice, "");
        channel.send(test.index, cause.event, spentMs, cause.message, cause.detail);
        if (cause.event.equals("timeout") && isAbandonedThreadBusy()) {
            // It would use up the time of the other tests, so they get a new process.
            Runtime.getRuntime().halt(0);
        }
    }

    private boolean isAbandonedThreadBusy() {
        for (Map.Entry<Thread, StackTraceElement[]> thread : Thread.getAllStackTraces().entrySet()) {
            for (StackTraceElement frame : thread.getValue()) {
                if (thread.getKey().getState() == Thread.State.RUNNABLE && bundle.classes.containsKey(frame.getClassName())) {
                    return true;
                }
            }
        }
        return false;
    }
}
