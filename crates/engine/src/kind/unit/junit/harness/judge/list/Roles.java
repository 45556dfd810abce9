package judge.list;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.Tree;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.lang.model.element.Modifier;
import judge.build.Names;
import judge.build.Plan;
import judge.build.Unit;

/** Tells the classes that students write from the teacher's tests and helpers. */
final class Roles {
    private static final Pattern JUNIT = Pattern.compile("org\\.junit\\.|junit\\.framework\\.");
    private static final Pattern TEST_FOLDER = Pattern.compile("(^|/)tests?/");
    private static final Pattern TEST = Pattern.compile("@[\\w.]*Test|\\bextends\\b");
    private static final Pattern REFERENCE = Pattern.compile("(Ref|Reference|Staff|Solution)[A-Z].*|.+(Solution|Reference)");
    private static final Pattern UNFINISHED =
        Pattern.compile("\\b(TODO|STUB)\\b|(?i:your code|UnsupportedOperationException\\(\"[^\"]*implement)");

    /** The teacher's files that declare classes of the students'. */
    final List<Unit> starter = new ArrayList<>();
    /** Those of them that are plainly unfinished, and so may stand in for a file that is not handed in. */
    final List<Unit> stubs = new ArrayList<>();
    private final List<Unit> teachers;
    private final List<Unit> others;
    private final Plan plan;

    /** `stated` holds the simple or full names of the classes that the teacher has said are the students'. */
    Roles(List<Unit> teachers, List<Unit> solution, Set<String> stated, Plan plan) {
        this.teachers = teachers;
        this.others = teachers.stream().filter(unit -> !isTestSide(unit)).collect(Collectors.toList());
        this.plan = plan;
        solution.forEach(unit -> plan.expected.addAll(unit.classNames()));
        stated.forEach(this::expect);
        if (plan.expected.isEmpty()) {
            guess();
        }
        for (Unit unit : teachers) {
            if (!JUNIT.matcher(unit.source.text()).find() && unit.classNames().stream().anyMatch(plan.expected::contains)) {
                starter.add(unit);
            }
        }
        for (Unit unit : teachers) {
            for (String name : unit.classNames()) {
                if (starter.contains(unit)) {
                    plan.expected.add(name);
                } else if (isTestSide(unit) || REFERENCE.matcher(Unit.simpleName(name)).matches()) {
                    plan.testSide.add(name);
                }
            }
        }
    }

    static boolean isTestSide(Unit unit) {
        return JUNIT.matcher(unit.source.text()).find() || TEST_FOLDER.matcher(unit.source.path).find();
    }

    private void expect(String name) {
        Set<String> declared = new HashSet<>();
        teachers.forEach(unit -> declared.addAll(unit.classNames()));
        declared.removeIf(other -> !other.equals(name) && !Unit.simpleName(other).equals(name));
        if (!declared.isEmpty()) {
            plan.expected.addAll(declared);
        } else if (name.contains(".")) {
            plan.expected.add(name);
        } else {
            teachers.stream().filter(unit -> mentions(unit, name)).forEach(unit -> expectFrom(unit, name));
        }
    }

    private static boolean mentions(Unit unit, String name) {
        return Pattern.compile("\\b" + Pattern.quote(name) + "\\b").matcher(unit.tree.toString()).find();
    }

    private void expectFrom(Unit unit, String simpleName) {
        String imported = unit.imports().stream().filter(name -> name.endsWith("." + simpleName)).findFirst().orElse(null);
        if (imported == null || !Names.isInstalled(imported)) {
            plan.expected.add(imported == null ? unit.prefix() + simpleName : imported);
        }
    }

    /** The students' are the classes that tests are named after, and those that are marked as unfinished. */
    private void guess() {
        Set<String> subjects = new HashSet<>();
        Set<String> declared = new HashSet<>();
        teachers.forEach(unit -> unit.classNames().forEach(name -> declared.add(Unit.simpleName(name))));
        for (Unit unit : teachers) {
            for (ClassTree type : isTestSide(unit) ? unit.classes() : List.<ClassTree>of()) {
                String subject = type.getSimpleName().toString().replaceFirst("^Test(?=[A-Z])|Tests?$", "");
                if (!subject.isEmpty() && TEST.matcher(unit.text(type)).find() && subjects.add(subject)
                    && !declared.contains(subject) && !subject.matches("String|Math|Object|Integer|Arrays") && mentions(unit, subject)) {
                    expectFrom(unit, subject);
                }
            }
        }
        for (Unit unit : others) {
            if (unit.classes().stream().anyMatch(type -> isConcrete(type) && subjects.contains(type.getSimpleName().toString()))) {
                plan.expected.addAll(unit.classNames());
            } else if (UNFINISHED.matcher(unit.source.text()).find() && !isReference(unit)) {
                plan.expected.addAll(unit.classNames());
                stubs.add(unit);
            }
        }
    }

    private static boolean isReference(Unit unit) {
        return unit.classNames().stream().anyMatch(name -> REFERENCE.matcher(Unit.simpleName(name)).matches());
    }

    private static boolean isConcrete(ClassTree type) {
        return type.getKind() != Tree.Kind.INTERFACE && !type.getModifiers().getFlags().contains(Modifier.ABSTRACT);
    }
}
