package judge.build;

import com.sun.source.tree.AnnotationTree;
import com.sun.source.tree.BlockTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ParameterizedTypeTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import javax.tools.Diagnostic;
import javax.tools.JavaFileObject;
import judge.run.Bundle;

/**
 * Cuts out of the teacher's files whatever does not compile with the students' classes at hand, so
 * that a missing method costs only the tests that use it. A method that is cut fails when it is called.
 */
public final class Pruner {
    private static final int MAX_PASSES = 12;
    private static final int MAX_CAUSE_CHARS = 300;
    private static final String THROW = "throw judge.hooks.Hooks.missing(";

    private final Unit unit;
    private final long at;
    private final String throwing;
    private final Consumer<String> onLostClass;

    private Pruner(Unit unit, Diagnostic<? extends JavaFileObject> error, Consumer<String> onLostClass) {
        this.unit = unit;
        this.at = error.getPosition();
        this.onLostClass = onLostClass;
        String cause = Compilation.message(error).strip().replaceAll("\\s*\n\\s*", "; ").replaceAll("\\s+", " ");
        cause = "the test does not compile with this submission: " + cause.substring(0, Math.min(cause.length(), MAX_CAUSE_CHARS));
        throwing = THROW + "\"" + cause.replace("\\", "\\\\").replace("\"", "\\\"") + "\");";
    }

    /**
     * Goes on from a pass that has been analyzed. An error in a student's file is refused.
     * `onLostClass` gets the text of each class that has to go as a whole.
     */
    public static Bundle compile(Compilation first, List<String> flags, Consumer<String> onLostClass) throws IOException, Refusal {
        List<Source> sources = first.units.stream().map(unit -> unit.source).collect(Collectors.toList());
        Compilation pass = first;
        for (int count = 1; ; count++) {
            if (pass.errors().isEmpty()) {
                Bundle bundle = pass.generate();
                pass.refuseErrors();
                return bundle;
            }
            refuseStudentsErrors(pass);
            for (Diagnostic<? extends JavaFileObject> error : pass.errors()) {
                new Pruner(pass.unitOf(error), error, onLostClass).cut();
            }
            sources.forEach(Source::applyEdits);
            pass = new Compilation(sources, flags);
            if (count == MAX_PASSES || !pass.errors().isEmpty()) {
                throw new Refusal("the tests do not compile with these classes");
            }
            pass.analyze();
        }
    }

    /** The compiler would let a student's class stand if the teacher's of the same name were cut. */
    private static void refuseStudentsErrors(Compilation pass) throws Refusal {
        List<Diagnostic<? extends JavaFileObject>> errors = new ArrayList<>(pass.errors());
        errors.removeIf(error -> pass.unitOf(error) != null
            && !pass.unitOf(error).source.isStudents
            && !error.getCode().equals("compiler.err.duplicate.class"));
        if (!errors.isEmpty()) {
            throw new Refusal(pass.describe(errors));
        }
    }

    private <T extends Tree> T covering(List<T> nodes) {
        return nodes.stream().filter(node -> unit.covers(node, at)).findFirst().orElse(null);
    }

    private void cut() {
        Tree line = covering(unit.tree.getImports());
        ClassTree type = covering(unit.classes());
        if (line != null) {
            unit.replace(line, "");
        } else if (type != null) {
            cutIn(type);
        }
    }

    private void cutIn(ClassTree type) {
        Tree member = covering(type.getMembers());
        boolean hasConstants = type.getKind() == Tree.Kind.ENUM || type.getKind().name().equals("RECORD");
        if (member instanceof ClassTree) {
            cutIn((ClassTree) member);
        } else if (member instanceof MethodTree) {
            cutIn((MethodTree) member);
        } else if (member instanceof BlockTree) {
            unit.replace(member, failingInitializer());
        } else if (member instanceof VariableTree && !hasConstants) {
            cutField(type, (VariableTree) member);
        } else {
            cutHeader(type);
        }
    }

    private String failingInitializer() {
        return "{ if (true) " + throwing + " }";
    }

    private void cutHeader(ClassTree type) {
        List<Tree> parents = new ArrayList<>(type.getImplementsClause());
        parents.add(type.getExtendsClause());
        Tree parent = covering(parents);
        if (parent instanceof ParameterizedTypeTree && covering(((ParameterizedTypeTree) parent).getTypeArguments()) != null) {
            unit.replace(parent, ((ParameterizedTypeTree) parent).getType().toString());
        } else {
            onLostClass.accept(unit.text(type));
            unit.replace(type, "");
        }
    }

    /** The methods that use the field fail in the next pass. JUnit itself uses a rule, for every test. */
    private void cutField(ClassTree type, VariableTree field) {
        int end = unit.end(field);
        for (Tree other : type.getMembers()) {
            // As in `int a, b;`.
            if (unit.start(other) == unit.start(field)) {
                end = Math.max(end, unit.end(other));
            }
        }
        boolean isRule = field.getModifiers().getAnnotations().stream()
            .anyMatch(annotation -> annotation.getAnnotationType().toString().matches(".*(Rule|Extension|DataPoints?)"));
        unit.source.replace(unit.start(field), end, isRule ? failingInitializer() : "");
    }

    private void cutIn(MethodTree method) {
        BlockTree body = method.getBody();
        AnnotationTree annotation = covering(method.getModifiers().getAnnotations());
        VariableTree parameter = covering(method.getParameters());
        Tree exception = covering(method.getThrows());
        if (annotation != null) {
            unit.replace(annotation, annotation.getArguments().isEmpty() ? "" : "@" + annotation.getAnnotationType());
        } else if (parameter != null) {
            unit.replace(parameter, "java.lang.Object " + parameter.getName());
        } else if (exception != null) {
            unit.replace(exception, "java.lang.RuntimeException");
        } else if (unit.covers(method.getReturnType(), at)) {
            unit.replace(method.getReturnType(), "java.lang.Object");
        } else if (!unit.covers(body, at) || unit.text(body).startsWith("{ " + THROW)) {
            unit.replace(method, "");
        }
        if (body != null) {
            unit.replace(body, "{ " + throwing + " }");
        }
    }
}
