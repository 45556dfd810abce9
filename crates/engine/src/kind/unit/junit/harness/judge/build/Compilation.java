package judge.build;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.Trees;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import judge.run.Bundle;

/** One pass of javac over sources in memory. Making it parses them. */
public final class Compilation {
    private static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
    /** All passes share it, so that each jar is opened once. */
    private static final JavaFileManager FILES = JAVAC.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);
    private static final int MAX_SHOWN_ERRORS = 20;

    public final List<Unit> units = new ArrayList<>();
    public final Trees trees;
    private final Map<URI, Unit> byUri = new HashMap<>();
    private final DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    private final Bundle bundle = new Bundle();
    private final JavacTask task;

    public Compilation(List<Source> sources, List<String> flags) throws IOException {
        // The harness's own folder holds the hooks.
        String classPath = System.getProperty("java.class.path") + ":" + System.getProperty("jdk.module.path");
        List<String> options = new ArrayList<>(List.of("-g", "-proc:none", "-nowarn", "-sourcepath", "", "-cp", classPath));
        options.addAll(List.of("-Xmaxerrs", "100000", "-XDshould-stop.ifError=FLOW"));
        options.addAll(flags);
        task = (JavacTask) JAVAC.getTask(null, new Output(), diagnostics, options, null, sources);
        trees = Trees.instance(task);
        if (sources.isEmpty()) {
            return;
        }
        for (CompilationUnitTree tree : task.parse()) {
            Unit unit = new Unit(sources.get(units.size()), tree, trees.getSourcePositions());
            units.add(unit);
            byUri.put(unit.source.toUri(), unit);
        }
    }

    public void analyze() throws IOException {
        task.analyze();
    }

    /** It spoils the trees. There may be new errors afterwards, such as for a method that is too large. */
    public Bundle generate() throws IOException {
        task.generate();
        return bundle;
    }

    public List<Diagnostic<? extends JavaFileObject>> errors() {
        return diagnostics.getDiagnostics().stream().filter(it -> it.getKind() == Diagnostic.Kind.ERROR).collect(Collectors.toList());
    }

    public void refuseErrors() throws Refusal {
        if (!errors().isEmpty()) {
            throw new Refusal(describe(errors()));
        }
    }

    /** It is null for an error that is in no file. */
    public Unit unitOf(Diagnostic<? extends JavaFileObject> error) {
        return error.getSource() == null ? null : byUri.get(error.getSource().toUri());
    }

    /** The errors as javac prints them. Only students' lines are quoted, since a teacher's may be hidden. */
    public String describe(List<Diagnostic<? extends JavaFileObject>> errors) {
        StringBuilder words = new StringBuilder();
        for (Diagnostic<? extends JavaFileObject> error : errors.subList(0, Math.min(errors.size(), MAX_SHOWN_ERRORS))) {
            Unit unit = unitOf(error);
            String[] message = (message(error) + "\n").split("\n", 2);
            words.append(unit == null ? "" : unit.source.path + ":" + error.getLineNumber() + ": ");
            words.append("error: ").append(message[0]).append('\n');
            if (unit != null && unit.source.isStudents && error.getPosition() >= 0) {
                String text = unit.source.text();
                int at = (int) Math.min(error.getPosition(), text.length());
                String before = text.substring(text.lastIndexOf('\n', at - 1) + 1, at);
                words.append(before).append(text.substring(at).lines().findFirst().orElse("")).append('\n');
                words.append(before.replaceAll("[^\t]", " ")).append("^\n");
            }
            words.append(message[1]);
        }
        return words.append(errors.size()).append(errors.size() == 1 ? " error" : " errors").toString();
    }

    public static String message(Diagnostic<? extends JavaFileObject> error) {
        return error.getMessage(Locale.ROOT).replace(Names.UNRESOLVABLE, "");
    }

    private final class Output extends ForwardingJavaFileManager<JavaFileManager> {
        Output() {
            super(FILES);
        }

        @Override
        public JavaFileObject getJavaFileForOutput(Location location, String name, JavaFileObject.Kind kind, FileObject source) {
            if (byUri.get(source.toUri()).source.isStudents) {
                bundle.students.add(name);
            }
            return new SimpleJavaFileObject(source.toUri(), kind) {
                @Override
                public OutputStream openOutputStream() {
                    return new ByteArrayOutputStream() {
                        @Override
                        public void close() {
                            bundle.classes.put(name, toByteArray());
                        }
                    };
                }
            };
        }
    }
}
