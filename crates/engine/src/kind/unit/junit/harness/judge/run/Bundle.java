package judge.run;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The compiled tests and submission, as one file. */
public final class Bundle {
    private static final Path FILE = Path.of("judge-answer");

    public final Map<String, byte[]> classes = new TreeMap<>();
    /** The names of those classes that the student wrote. */
    public final Set<String> students = new TreeSet<>();
    /** Why a teacher should look at the results, as the name of a `Check`; empty if there is no reason. */
    public String check = "";

    public void write() throws IOException {
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(FILE)))) {
            out.writeInt(classes.size());
            for (Map.Entry<String, byte[]> one : classes.entrySet()) {
                out.writeUTF(one.getKey());
                out.writeBoolean(students.contains(one.getKey()));
                out.writeInt(one.getValue().length);
                out.write(one.getValue());
            }
            out.writeUTF(check);
        }
    }

    /** Deletes the file, so that the submission cannot read the expected values from the tests' classes. */
    static Bundle take() throws IOException {
        Bundle bundle = new Bundle();
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(Files.newInputStream(FILE)))) {
            for (int left = in.readInt(); left > 0; left--) {
                String name = in.readUTF();
                if (in.readBoolean()) {
                    bundle.students.add(name);
                }
                bundle.classes.put(name, in.readNBytes(in.readInt()));
            }
            bundle.check = in.readUTF();
        }
        Files.delete(FILE);
        return bundle;
    }
}
