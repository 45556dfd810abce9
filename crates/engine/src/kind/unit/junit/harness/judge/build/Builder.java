package judge.build;

import com.sun.source.tree.ClassTree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import judge.run.Bundle;

/** Compiles `judge-student/` with `judge-teacher/` into a bundle, by the plan. The arguments are flags for javac. */
public final class Builder {
    /** A class of such a name would stand for the package in a full name like `org.junit.Assert`. */
    private static final Set<String> TOP_PACKAGES = Set.of("java", "javax", "org", "com", "net", "junit", "judge");

    private final Plan plan = Plan.read();
    private final List<String> flags;
    private String check = "";

    private Builder(List<String> flags) throws IOException {
        this.flags = flags;
    }

    public static void main(String[] args) throws IOException {
        try {
            new Builder(List.of(args)).build().write();
        } catch (Refusal refusal) {
            refusal.exit();
        }
    }

    private Bundle build() throws IOException, Refusal {
        List<Source> sources = Source.readAll("judge-teacher", false);
        sources.addAll(Source.readAll("judge-student", true));
        Names.movePackages(unitsOf(parsed(sources), true), plan.expected);
        sources.forEach(Source::applyEdits);

        Compilation pass = parsed(sources);
        List<Unit> teachers = unitsOf(pass, false);
        Set<String> written = new TreeSet<>();
        for (Unit unit : unitsOf(pass, true)) {
            List<String> own = isOwnTest(unit) ? List.of() : withoutCopies(unit, teachers);
            written.addAll(own);
            if (own.isEmpty()) {
                sources.remove(unit.source);
            }
        }
        Set<String> absent = new TreeSet<>(plan.expected);
        absent.removeAll(written);
        refuseNames(written, absent);
        for (Unit unit : teachers) {
            // What is left of the teacher's classes that students write is starter code.
            unit.classes().stream().filter(type -> written.contains(unit.nameOf(type))).forEach(type -> unit.replace(type, ""));
            Names.hideNamesakes(unit, absent);
            keepBorrowed(unit, written);
        }
        sources.forEach(Source::applyEdits);

        pass = parsed(sources);
        pass.analyze();
        Bundle bundle = Pruner.compile(pass, flags, lost -> {});
        bundle.check = check;
        ShortCuts.watch(bundle, plan);
        return bundle;
    }

    private Compilation parsed(List<Source> sources) throws IOException, Refusal {
        Compilation pass = new Compilation(sources, flags);
        pass.refuseErrors();
        return pass;
    }

    private static List<Unit> unitsOf(Compilation pass, boolean isStudents) {
        return pass.units.stream().filter(unit -> unit.source.isStudents == isStudents).collect(Collectors.toList());
    }

    private boolean isOwnTest(Unit students) {
        return students.imports().stream().anyMatch(name -> name.startsWith("org.junit.") || name.startsWith("junit."))
            && students.classNames().stream().noneMatch(plan.expected::contains);
    }

    /** Cuts out the student's versions of the teacher's and the libraries' classes, and gives the names of the rest. */
    private List<String> withoutCopies(Unit students, List<Unit> teachers) {
        List<String> own = new ArrayList<>();
        for (ClassTree type : students.classes()) {
            String name = students.nameOf(type);
            boolean isTeachers = !plan.expected.contains(name) && teachers.stream().anyMatch(unit -> unit.classNames().contains(name));
            if (isTeachers || Names.isInstalled(name)) {
                students.replace(type, "");
            } else {
                own.add(name);
            }
        }
        return own;
    }

    private void keepBorrowed(Unit teachers, Set<String> written) {
        Names.importByName(teachers, shadowed(plan.borrowed, teachers, written));
        if (!shadowed(plan.perhapsBorrowed, teachers, written).isEmpty()) {
            check = "takes_library_name";
        }
    }

    /** The library's classes in the teacher's file whose names a student's classes would take. */
    private static List<String> shadowed(Set<String> borrowed, Unit teachers, Set<String> written) {
        List<String> names = new ArrayList<>();
        for (String line : borrowed) {
            String[] fields = line.split("\t", 2);
            if (fields[1].equals(teachers.source.path) && written.contains(teachers.prefix() + Unit.simpleName(fields[0]))) {
                names.add(fields[0]);
            }
        }
        return names;
    }

    private static Set<String> simpleNames(Set<String> names) {
        return names.stream().map(Unit::simpleName).collect(Collectors.toCollection(TreeSet::new));
    }

    private void refuseNames(Set<String> written, Set<String> absent) throws Refusal {
        Set<String> names = simpleNames(written);
        for (String name : TOP_PACKAGES) {
            if (names.contains(name)) {
                throw new Refusal("a class must not be named " + name + ", as a package is; rename it");
            }
        }
        if (!absent.isEmpty() && absent.equals(plan.expected)) {
            String found = names.isEmpty() ? "no class of its own" : "only " + String.join(", ", names);
            throw new Refusal("the tests need the class " + String.join(", ", simpleNames(absent)) + ", but the submission has " + found);
        }
    }
}
