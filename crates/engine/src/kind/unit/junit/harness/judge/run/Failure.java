package judge.run;

import java.util.List;
import java.util.concurrent.TimeoutException;

/** Why a test failed, as the fields of an event. */
final class Failure {
    private static final int MAX_FRAMES = 8;
    private static final int MAX_CAUSES = 3;
    private static final int MAX_MESSAGE_CHARS = 4000;

    final String event;
    final String message;
    final String detail;
    /** The name of an `Advice`, or nothing. */
    String advice = "";

    Failure(String event, String message, String detail) {
        this.event = event;
        this.message = message;
        this.detail = detail;
    }

    Failure advising(String name) {
        advice = name;
        return this;
    }

    /** Shows only the frames in the teacher's and the student's files. */
    static Failure of(Throwable thrown, Bundle bundle) {
        StringBuilder detail = new StringBuilder();
        String place = "";
        Throwable cause = thrown;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
            detail.append(depth == 0 ? "" : "\ncaused by ").append(shortened(cause.toString()));
            int shown = 0;
            for (StackTraceElement frame : cause.getStackTrace()) {
                if (bundle.classes.containsKey(frame.getClassName()) && shown++ < MAX_FRAMES) {
                    String line = frame.getFileName() + ":" + frame.getLineNumber();
                    place = place.isEmpty() ? line + ": " : place;
                    detail.append("\n    at " + frame.getClassName() + "." + frame.getMethodName() + "(" + line + ")");
                }
            }
        }
        String event = isTimeout(thrown) ? "timeout" : thrown instanceof AssertionError ? "fail" : "error";
        String words = thrown.getMessage();
        if (words == null || words.isBlank() || event.equals("error") && thrown.getClass() != LinkageError.class) {
            words = thrown.toString();
        }
        return new Failure(event, place + shortened(words.strip()), detail.toString());
    }

    private static String shortened(String text) {
        return text.substring(0, Math.min(text.length(), MAX_MESSAGE_CHARS));
    }

    /** Whether JUnit itself made it, for `@Timeout`, `@Test(timeout)`, the rule or `assertTimeout`. */
    private static boolean isTimeout(Throwable thrown) {
        if (thrown.getClass().getName().equals("org.junit.runners.model.TestTimedOutException")) {
            return true;
        }
        List<String> builders = List.of("org.junit.jupiter.api.AssertionFailureBuilder", "org.junit.jupiter.api.AssertionUtils");
        for (StackTraceElement frame : thrown.getStackTrace()) {
            String maker = frame.getClassName();
            if (!builders.contains(maker)) {
                return maker.startsWith("org.junit.jupiter.api.AssertTimeout")
                    || thrown instanceof TimeoutException && maker.startsWith("org.junit.");
            }
        }
        return false;
    }
}
