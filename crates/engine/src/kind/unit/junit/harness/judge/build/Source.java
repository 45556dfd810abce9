package judge.build;

import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.SimpleJavaFileObject;

/** A Java file in memory. Edits keep every line's number, so that messages point into the file as it was written. */
public final class Source extends SimpleJavaFileObject {
    private static final class Edit {
        int start;
        int end;
        String text;
    }

    public final String path;
    public boolean isStudents;
    private String text;
    private final List<Edit> edits = new ArrayList<>();

    private Source(URI uri, String path, String text, boolean isStudents) {
        super(uri, Kind.SOURCE);
        this.path = path;
        this.text = text;
        this.isStudents = isStudents;
    }

    /** The files below a folder, which need not exist, by their paths within it. */
    public static List<Source> readAll(String folder, boolean isStudents) throws IOException {
        List<Source> sources = new ArrayList<>();
        Path top = Path.of(folder);
        if (!Files.isDirectory(top)) {
            return sources;
        }
        try (Stream<Path> files = Files.walk(top)) {
            for (Path file : files.filter(Files::isRegularFile).sorted().collect(Collectors.toList())) {
                String text = new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
                sources.add(new Source(file.toUri(), top.relativize(file).toString(), text, isStudents));
            }
        }
        return sources;
    }

    public String text() {
        return text;
    }

    /** Takes effect at the next `applyEdits`. */
    public void replace(int start, int end, String replacement) {
        Edit edit = new Edit();
        edit.start = start;
        edit.end = end;
        edit.text = replacement;
        edits.add(edit);
    }

    /** Of two edits that overlap, the outer one or else the first one is made. */
    public void applyEdits() {
        edits.sort(Comparator.<Edit>comparingInt(edit -> edit.start).thenComparingInt(edit -> -edit.end));
        StringBuilder edited = new StringBuilder();
        int done = 0;
        for (Edit edit : edits) {
            if (edit.start >= done) {
                String lineBreaks = text.substring(edit.start, edit.end).replaceAll("[^\r\n]", "");
                edited.append(text, done, edit.start).append(edit.text).append(lineBreaks);
                done = edit.end;
            }
        }
        text = edited.append(text, done, text.length()).toString();
        edits.clear();
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
        return text;
    }

    /** Uploads rarely keep a public class in a file of its name. */
    @Override
    public boolean isNameCompatible(String name, Kind wanted) {
        return wanted == Kind.SOURCE && (!name.endsWith("-info") || path.endsWith(name + ".java"));
    }
}
