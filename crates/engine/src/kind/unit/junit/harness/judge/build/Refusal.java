package judge.build;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** The files cannot be used, for a reason that is meant for whoever wrote them. */
public final class Refusal extends Exception {
    private static final long serialVersionUID = 1;
    /** The exit code with which the reason is on stdout. */
    private static final int EXIT_CODE = 3;

    public Refusal(String reason) {
        super(reason);
    }

    public void exit() {
        PrintStream out = new PrintStream(new FileOutputStream(FileDescriptor.out), true, StandardCharsets.UTF_8);
        out.print(getMessage());
        Runtime.getRuntime().halt(EXIT_CODE);
    }
}
