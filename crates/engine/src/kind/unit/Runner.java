package judge.harness;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the tests named `CLASS#METHOD`. `engine/src/kind/unit.rs` describes what it reads and reports. */
public final class Runner implements TestExecutionListener {
    /** The index of each test that has no result yet, by its name. */
    private final Map<String, String> wanted;
    private final Consumer<String> report;
    private TestPlan plan;
    /** The method that is running, which may hold many cases. */
    private TestIdentifier method;
    /** A test that has passed, unless the tear-down of its class fails. */
    private String passed;
    private Throwable failure;
    private boolean hasPassed;
    private long reportedMs;

    private Runner(Map<String, String> wanted, Consumer<String> report) {
        this.wanted = wanted;
        this.report = report;
    }

    public static void main(String[] args) throws IOException {
        BufferedReader order = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        String secret = order.readLine();
        Map<String, String> wanted = new LinkedHashMap<>();
        order.lines().map(line -> line.split("\t", 2)).forEach(parts -> wanted.put(parts[1], parts[0]));
        order.close();
        PrintStream out = System.out;
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(System.err);
        Runner runner = new Runner(wanted, line -> {
            byte[] bytes = ("\n" + secret + "\t" + line.replace('\n', '\u001f') + "\n").getBytes(StandardCharsets.UTF_8);
            out.write(bytes, 0, bytes.length);
            out.flush();
        });
        runner.run();
        Runtime.getRuntime().halt(0);
    }

    private void run() {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        wanted.keySet().stream().map(name -> name.split("[$#]")[0]).distinct()
            .forEach(name -> request.selectors(DiscoverySelectors.selectClass(name)));
        PostDiscoveryFilter isWanted = test -> FilterResult.includedIf(wanted.containsKey(nameOf(test.getSource())));
        LauncherFactory.create().execute(request.filters(isWanted).build(), this);
        end(passed, null);
        for (String name : new ArrayList<>(wanted.keySet())) {
            end(name, new IllegalStateException("JUnit did not run the test"));
        }
    }

    private static String nameOf(Optional<TestSource> source) {
        return source.filter(MethodSource.class::isInstance).map(MethodSource.class::cast)
            .map(it -> it.getClassName() + "#" + it.getMethodName()).orElse("");
    }

    private List<String> openWithin(TestIdentifier test) {
        List<String> names = new ArrayList<>();
        names.add(nameOf(test.getSource()));
        plan.getChildren(test).forEach(child -> names.addAll(openWithin(child)));
        names.retainAll(wanted.keySet());
        return names;
    }

    @Override
    public void testPlanExecutionStarted(TestPlan started) {
        plan = started;
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        if (method != null) {
            return;
        }
        end(passed, null);
        // A class's set-up is put down to its first test.
        openWithin(test).stream().findFirst().ifPresent(name -> report.accept(wanted.get(name) + "\tstart\t0\t\t"));
        if (wanted.containsKey(nameOf(test.getSource()))) {
            method = test;
            failure = null;
            hasPassed = false;
        }
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        end(passed, null);
        executionFinished(test, TestExecutionResult.failed(new AssertionError("it was skipped, which is no pass")));
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        Throwable cause = result.getThrowable().orElse(null);
        if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
            cause = new AssertionError("it was given up, which is no pass", cause);
        }
        if (method == null) {
            for (String name : cause == null ? new ArrayList<String>() : openWithin(test)) {
                end(name, cause);
            }
            return;
        }
        failure = failure == null ? cause : failure;
        hasPassed |= test.isTest();
        if (test.equals(method)) {
            method = null;
            if (failure == null && hasPassed) {
                passed = nameOf(test.getSource());
            } else {
                end(nameOf(test.getSource()), failure != null ? failure : new AssertionError("no case ran"));
            }
        }
    }

    private void end(String name, Throwable cause) {
        String index = wanted.remove(name);
        if (index == null) {
            return;
        }
        long spentMs = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1_000_000 - reportedMs;
        reportedMs += spentMs;
        String event = cause == null ? "pass" : cause instanceof AssertionError ? "fail" : "error";
        report.accept(index + "\t" + event + "\t" + spentMs + "\t" + (cause == null ? "\t" : describe(cause)));
    }

    /** One line, a tab, and the frames in the teacher's and the student's files. */
    private static String describe(Throwable cause) {
        String words = cause instanceof AssertionError && cause.getMessage() != null ? cause.getMessage() : cause.toString();
        StringBuilder detail = new StringBuilder(cause.toString());
        String place = "";
        int shown = 0;
        for (StackTraceElement frame : cause.getStackTrace()) {
            if (!frame.getClassName().matches("(java|jdk|sun|org\\.junit|judge\\.harness)\\..*") && shown++ < 8) {
                place = place.isEmpty() ? frame.getFileName() + ":" + frame.getLineNumber() + ": " : place;
                detail.append("\n    at ").append(frame);
            }
        }
        return place + words.replace('\t', ' ') + "\t" + detail;
    }
}
