package judge.list;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import judge.build.Compilation;
import judge.build.Names;
import judge.build.Plan;
import judge.build.Pruner;
import judge.build.Refusal;
import judge.build.Source;
import judge.build.Unit;
import judge.run.Bundle;
import org.junit.platform.commons.JUnitException;

/**
 * Lists the tests in `judge-teacher/`, with the solution in `judge-student/` if there is one, and
 * writes the plan. The arguments are flags for javac.
 */
public final class Lister {
    private final List<String> flags;
    private final Plan plan = new Plan();

    private Lister(List<String> flags) {
        this.flags = flags;
    }

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        // The teacher's code may print while JUnit looks for tests.
        System.setOut(System.err);
        try {
            new Lister(List.of(args)).list();
        } catch (Refusal refusal) {
            refusal.exit();
        } catch (JUnitException | LinkageError failure) {
            Throwable cause = failure;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            new Refusal("JUnit cannot list the tests, as when its jars are of different versions: " + cause).exit();
        }
        Runtime.getRuntime().halt(0);
    }

    private List<Unit> parse(List<Source> sources) throws IOException, Refusal {
        Compilation pass = new Compilation(sources, flags);
        pass.refuseErrors();
        return pass.units;
    }

    private void list() throws IOException, Refusal, ReflectiveOperationException {
        List<Unit> teachers = parse(Source.readAll("judge-teacher", false));
        List<Unit> solution = parse(Source.readAll("judge-student", true));
        boolean hasSolution = !solution.isEmpty();
        Roles roles = new Roles(teachers, solution, new HashSet<>(Files.readAllLines(Path.of("judge-stated"))), plan);
        Places places = new Places(teachers);
        teachers.removeAll(roles.starter);
        roles.starter.forEach(unit -> unit.source.isStudents = true);

        Compilation pass = analyzed(teachers, hasSolution ? solution : roles.starter);
        if (!hasSolution && hasErrorsInStudents(pass)) {
            // Starter code need not compile.
            new Survey(pass, plan, false).refuseMissingLibraries();
            pass = analyzed(parse(sourcesOf(teachers)), List.of());
        }
        new Survey(pass, plan, hasSolution).run();
        if (!pass.errors().isEmpty()) {
            Calls.refuseUnknown(pass, plan);
        }
        List<String> lost = new ArrayList<>();
        Bundle bundle = Pruner.compile(pass, flags, lost::add);
        if (lost.stream().anyMatch(text -> text.matches("(?s).*@[\\w.]*Test.*"))) {
            throw new Refusal("a class of tests is built on the students' code, so its tests can only be listed with a solution/ folder");
        }
        Discovery found = new Discovery(bundle, Files.readAllLines(Path.of("judge-resources")), places, hasSolution);
        Json.answer(Map.of(
            "tests", found.tests.values(),
            "warnings", found.warnings,
            "plan", plan.text(),
            "classes", plan.expected,
            "starter", pathsOf(roles.starter),
            "stubs", pathsOf(roles.stubs)));
    }

    private Compilation analyzed(List<Unit> teachers, List<Unit> students) throws IOException {
        List<String> absent = new ArrayList<>(plan.expected);
        students.forEach(unit -> absent.removeAll(unit.classNames()));
        teachers.forEach(unit -> Names.hideNamesakes(unit, absent));
        List<Source> sources = sourcesOf(teachers);
        sources.addAll(sourcesOf(students));
        sources.forEach(Source::applyEdits);
        Compilation pass = new Compilation(sources, flags);
        pass.analyze();
        return pass;
    }

    private static boolean hasErrorsInStudents(Compilation pass) {
        return pass.errors().stream().map(pass::unitOf).anyMatch(unit -> unit != null && unit.source.isStudents);
    }

    private static List<Source> sourcesOf(List<Unit> units) {
        return units.stream().map(unit -> unit.source).collect(Collectors.toCollection(ArrayList::new));
    }

    private static List<String> pathsOf(List<Unit> units) {
        return units.stream().map(unit -> unit.source.path).collect(Collectors.toList());
    }
}
