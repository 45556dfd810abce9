package judge.list;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import judge.build.Refusal;
import org.junit.jupiter.api.Tag;
import org.junit.platform.commons.support.AnnotationSupport;

/** What the annotations on a test and on its classes say about grading it. */
final class Marks {
    /** Other tags are the teacher's own business. What only comes near a mark is refused by the judge. */
    private static final Pattern MARK = Pattern.compile("(?i)\\s*((points?|weight)(\\s*[=:].*|[\\W_]*[\\d.]*)|hidden.*)");
    private static final Pattern GRADING_WORD = Pattern.compile("(?i)(max_?)?(points?|weight|score|marks)|graded?.*|visibility|hidden.*");

    /** As in a comment, from the test outwards. */
    final List<String> words = new ArrayList<>();
    String title = "";
    boolean isGraded;
    boolean isDisabled;
    /** No setting makes JUnit 4 run such a test. */
    boolean isIgnored;
    /** An annotation by which JUnit may skip the test. */
    String condition = "";
    private final String test;

    Marks(String test, List<AnnotatedElement> outwards) throws Refusal, ReflectiveOperationException {
        this.test = test;
        for (AnnotatedElement element : outwards) {
            AnnotationSupport.findRepeatableAnnotations(element, Tag.class).stream().map(Tag::value)
                .filter(tag -> MARK.matcher(tag).matches()).forEach(tag -> words.add(tag.strip().replace(':', '=')));
            for (Annotation annotation : element.getAnnotations()) {
                read(annotation, new HashSet<>());
            }
        }
    }

    static Object valueOf(Annotation annotation, Method attribute) throws ReflectiveOperationException {
        attribute.trySetAccessible();
        return attribute.invoke(annotation);
    }

    private void read(Annotation annotation, Set<Class<?>> seen) throws Refusal, ReflectiveOperationException {
        Class<? extends Annotation> type = annotation.annotationType();
        String name = type.getSimpleName();
        if (!seen.add(type) || type.getName().startsWith("java.")) {
            return;
        }
        if (type.getName().startsWith("org.junit.")) {
            readJUnits(annotation, name);
        } else if (name.equals("GradedTest")) {
            readGraded(annotation);
        } else {
            refuseUnknownGrading(type);
            for (Annotation inner : type.getAnnotations()) {
                read(inner, seen);
            }
        }
    }

    private void readJUnits(Annotation annotation, String name) throws ReflectiveOperationException {
        if (name.equals("Disabled")) {
            isDisabled = true;
        } else if (name.equals("Ignore")) {
            isIgnored = true;
        } else if (name.startsWith("Disabled") || name.startsWith("Enabled")) {
            condition = name;
        } else if (name.equals("Category")) {
            for (Class<?> category : (Class<?>[]) valueOf(annotation, annotation.annotationType().getMethod("value"))) {
                if (category.getSimpleName().startsWith("Hidden")) {
                    words.add("hidden");
                }
            }
        }
    }

    /** The annotation of jh61b, of Gradescope's samples and of JGrade. */
    private void readGraded(Annotation annotation) throws Refusal, ReflectiveOperationException {
        isGraded = true;
        for (Method attribute : annotation.annotationType().getDeclaredMethods()) {
            Object value = valueOf(annotation, attribute);
            boolean isDefault = Objects.deepEquals(value, attribute.getDefaultValue());
            String name = attribute.getName();
            if (name.matches("max_score|maxScore|points")) {
                words.add("points=" + value);
            } else if (name.equals("name")) {
                title = isDefault ? "" : value.toString();
            } else if (name.equals("visibility")) {
                readVisibility(value.toString());
            } else if (!isDefault && !name.equals("number")) {
                throw new Refusal(test + ": `" + name + "` of @GradedTest is not understood; remove it");
            }
        }
    }

    private void readVisibility(String visibility) throws Refusal {
        String word = visibility.toLowerCase(Locale.ROOT);
        if (word.matches("hidden|after_due_date|after_published")) {
            words.add("hidden");
        } else if (!word.equals("visible")) {
            throw new Refusal(test + ": the visibility `" + visibility + "` of @GradedTest is not understood");
        }
    }

    private void refuseUnknownGrading(Class<? extends Annotation> type) throws Refusal {
        boolean isAboutGrading = GRADING_WORD.matcher(type.getSimpleName()).matches()
            && AnnotationSupport.findRepeatableAnnotations(type, Tag.class).isEmpty();
        for (Method attribute : type.getDeclaredMethods()) {
            isAboutGrading |= GRADING_WORD.matcher(attribute.getName()).matches();
        }
        if (isAboutGrading) {
            throw new Refusal(test + ": @" + type.getSimpleName() + " seems to be about grading, and is not understood; "
                + "use @Tag(\"points=2\"), @Tag(\"hidden\") or @GradedTest in its place");
        }
    }
}
