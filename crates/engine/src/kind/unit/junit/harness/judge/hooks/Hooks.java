package judge.hooks;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** What the build puts calls to into the tests and the submission. No call can turn a failure into a pass. */
public final class Hooks {
    private static final Map<Class<?>, Boolean> EQUALS_ANYTHING = new ConcurrentHashMap<>();
    private static final ThreadLocal<Boolean> IS_CHECKING = ThreadLocal.withInitial(() -> false);
    private static Consumer<Error> onMissing;
    private static Runnable onDoubt;
    private static Predicate<Class<?>> isStudents;

    private Hooks() {}

    /** Only the first call counts, and the harness makes it before any other code runs. */
    public static synchronized void listen(Consumer<Error> missing, Runnable doubt, Predicate<Class<?>> students) {
        if (onMissing == null) {
            onMissing = missing;
            onDoubt = doubt;
            isStudents = students;
        }
    }

    /** Stands in for the teacher's code that did not compile. The test fails even if it catches the error. */
    public static Error missing(String cause) {
        Error error = new LinkageError(cause);
        onMissing.accept(error);
        return error;
    }

    /** Sees each answer of a student's `equals`, and leaves it as it is. */
    public static boolean equal(Object own, Object other, boolean answer) {
        if (!answer || own == other || IS_CHECKING.get()) {
            return answer;
        }
        IS_CHECKING.set(true);
        try {
            boolean isOneSided = other != null && hasTrustedEquals(other) && !agrees(other, own);
            if (isOneSided || EQUALS_ANYTHING.computeIfAbsent(own.getClass(), type -> agrees(own, new Object()))) {
                onDoubt.run();
            }
        } finally {
            IS_CHECKING.set(false);
        }
        return true;
    }

    private static boolean hasTrustedEquals(Object value) {
        try {
            Class<?> declaring = value.getClass().getMethod("equals", Object.class).getDeclaringClass();
            return declaring != Object.class && !isStudents.test(declaring);
        } catch (NoSuchMethodException impossible) {
            throw new AssertionError(impossible);
        }
    }

    private static boolean agrees(Object one, Object other) {
        try {
            return one.equals(other);
        } catch (RuntimeException refusal) {
            return false;
        }
    }
}
