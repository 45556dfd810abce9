package judge.list;

import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import judge.build.Refusal;
import judge.build.Unit;
import judge.run.Bundle;
import judge.run.Suite;
import org.junit.platform.commons.annotation.Testable;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Asks JUnit for the tests in the teacher's classes, and describes each as a `Listed` of `formats/src/unit`. */
final class Discovery {
    /** In the order of the sources. */
    final Map<int[], Map<String, Object>> tests = new TreeMap<>(Arrays::compare);
    final List<String> warnings = new ArrayList<>();
    private final Suite suite;
    private final Places places;
    private final boolean hasSolution;
    private final Map<String, String> parametersByKey = new HashMap<>();
    /** As `CLASS#METHOD`, with the class that declares it. */
    private final Set<String> foundMethods = new HashSet<>();
    private final List<Map<String, Object>> ungraded = new ArrayList<>();
    private boolean hasGraded;

    Discovery(Bundle bundle, List<String> resourceFolders, Places places, boolean hasSolution)
        throws IOException, Refusal, ReflectiveOperationException {
        this.suite = new Suite(bundle, resourceFolders);
        this.places = places;
        this.hasSolution = hasSolution;
        List<Class<?>> classes = new ArrayList<>();
        List<String> selected = new ArrayList<>();
        for (String name : bundle.classes.keySet()) {
            if (!bundle.students.contains(name) && !name.endsWith("-info")) {
                Class<?> type = suite.loader.loadClass(name);
                classes.add(type);
                if ((type.getEnclosingClass() == null || Modifier.isStatic(type.getModifiers())) && !isSuite(type)) {
                    selected.add(name);
                }
            }
        }
        TestPlan plan = suite.discover(selected, key -> true);
        for (TestIdentifier root : plan.getRoots()) {
            addAll(plan, root);
        }
        for (Class<?> type : classes) {
            checkAllFound(type, classes);
        }
        if (hasGraded && !ungraded.isEmpty()) {
            ungraded.forEach(test -> test.put("usual_points", 0));
            String names = ungraded.stream().map(test -> test.get("name").toString()).limit(5).collect(Collectors.joining(", "));
            warnings.add("tests without @GradedTest or points of their own earn nothing, such as " + names);
        }
    }

    /** A suite only names other classes, which are found by themselves. */
    private static boolean isSuite(Class<?> type) {
        return Arrays.stream(type.getAnnotations()).map(Object::toString).anyMatch(annotation ->
            annotation.matches("@org\\.junit\\.(runner\\.RunWith\\(.*\\.(Suite|Enclosed|Categories|JUnitPlatform)\\b|platform\\.suite\\.).*"));
    }

    private void addAll(TestPlan plan, TestIdentifier node) throws Refusal, ReflectiveOperationException {
        String key = suite.keys.get(node.getUniqueId());
        if (key == null) {
            for (TestIdentifier child : plan.getChildren(node)) {
                addAll(plan, child);
            }
            return;
        }
        if (key.endsWith(Suite.BROKEN_CLASS)) {
            refuseBroken(Suite.classOf(key));
        }
        MethodSource source = node.getSource().filter(MethodSource.class::isInstance).map(MethodSource.class::cast).orElse(null);
        String parameters = source == null ? "" : String.valueOf(source.getMethodParameterTypes());
        String known = parametersByKey.putIfAbsent(key, parameters);
        if (known == null) {
            add(key, node, source);
        } else if (!known.equals(parameters)) {
            throw new Refusal("two tests are named " + nameOf(key) + "; rename one");
        }
    }

    private static String nameOf(String key) {
        String[] parts = key.split("[/#]");
        StringBuilder name = new StringBuilder(Unit.simpleName(parts[0]).replace('$', '.'));
        for (int inner = 1; inner < parts.length - 1; inner++) {
            name.append('.').append(Unit.simpleName(parts[inner].replace('$', '.')));
        }
        return name + "." + parts[parts.length - 1];
    }

    private void add(String key, TestIdentifier node, MethodSource source) throws Refusal, ReflectiveOperationException {
        String name = nameOf(key);
        if (source == null) {
            throw new Refusal("the runner of " + name + " does not say which method that test is; use JUnit's own runners");
        }
        Method method = source.getJavaMethod();
        String declared = method.getDeclaringClass().getName() + "#" + method.getName();
        foundMethods.add(declared);
        List<AnnotatedElement> outwards = new ArrayList<>(List.of(method));
        List<List<String>> owners = new ArrayList<>(List.of(List.of("", declared)));
        List<List<Object>> lines = new ArrayList<>(places.lines(declared));
        String[] classes = key.substring(0, key.indexOf('#')).split("/");
        for (int depth = classes.length - 1; depth >= 0; depth--) {
            outwards.add(suite.loader.loadClass(classes[depth]));
            owners.add(List.of("", classes[depth]));
            lines.addAll(places.lines(classes[depth]));
        }
        // JUnit takes a static nested class by itself, but its reader expects it to be hidden with the class around it.
        List<AnnotatedElement> around = new ArrayList<>();
        for (Class<?> outer = suite.loader.loadClass(classes[0]).getEnclosingClass(); outer != null; outer = outer.getEnclosingClass()) {
            around.add(outer);
            lines.addAll(places.lines(outer.getName()));
        }
        lines.addAll(places.lines(method.getDeclaringClass().getName()));
        Marks marks = new Marks(name, outwards);
        marks.words.addAll(new Marks(name, around).words);
        if (!marks.condition.isEmpty() && !hasSolution) {
            throw new Refusal("@" + marks.condition + " could skip " + name
                + ", which would count as a failure; add a solution/ folder, so that such tests can be tried");
        }
        String deactivated = suite.settings.getOrDefault("junit.jupiter.conditions.deactivate", "");
        boolean runsDisabled = Arrays.stream(deactivated.split(",")).anyMatch(pattern ->
            "org.junit.jupiter.engine.extension.DisabledCondition".matches("\\Q" + pattern.strip().replace("*", "\\E.+\\Q") + "\\E"));
        boolean hasOwnTitle = !node.getDisplayName().matches("\\Q" + method.getName() + "\\E([(\\[].*)?");

        Map<String, Object> test = new HashMap<>(Map.of("key", key, "name", name, "marks", marks.words, "lines", lines, "places", owners));
        test.put("title", marks.title.isEmpty() && hasOwnTitle ? node.getDisplayName() : marks.title);
        test.put("is_left_out", marks.isIgnored || marks.isDisabled && !runsDisabled);
        tests.put(new int[] {places.rank(classes[0]), places.rank(declared), tests.size()}, test);
        hasGraded |= marks.isGraded;
        if (!marks.isGraded) {
            ungraded.add(test);
        }
    }

    /** JUnit 4 tells the cause only when the class is run. */
    private void refuseBroken(String type) throws Refusal {
        List<String> causes = new ArrayList<>();
        suite.execute(suite.discover(List.of(type), key -> false), new TestExecutionListener() {
            @Override
            public void executionFinished(TestIdentifier node, TestExecutionResult result) {
                result.getThrowable().ifPresent(cause -> causes.add(cause.toString()));
            }
        });
        throw new Refusal("JUnit cannot run " + type + ": " + String.join("; ", causes)
            + (hasSolution ? "" : "\nIf its parameters come from the students' code, add a solution/ folder."));
    }

    private void checkAllFound(Class<?> type, List<Class<?>> classes) throws Refusal {
        for (Method method : type.getDeclaredMethods()) {
            if (method.isSynthetic() || !isTest(method) || foundMethods.contains(type.getName() + "#" + method.getName())) {
                continue;
            }
            String name = type.getSimpleName() + "." + method.getName();
            int modifiers = method.getModifiers();
            if (!Modifier.isAbstract(type.getModifiers()) || Modifier.isPrivate(modifiers) || Modifier.isStatic(modifiers)) {
                throw new Refusal("JUnit does not run " + name + ": a test must be void and neither private nor static, "
                    + "and its class must be top-level, static or @Nested, and for JUnit 4 public");
            }
            if (classes.stream().noneMatch(other -> other != type && type.isAssignableFrom(other))) {
                warnings.add(name + " is left out, since no class inherits it");
            }
        }
    }

    private static boolean isTest(Method method) {
        return AnnotationSupport.isAnnotated(method, Testable.class)
            || Arrays.stream(method.getAnnotations()).map(Annotation::annotationType).anyMatch(it -> it.getName().equals("org.junit.Test"));
    }
}
