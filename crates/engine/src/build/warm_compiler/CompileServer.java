import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * Compiles one program after another in the working folder, which is empty between them.
 *
 * <p>It is an agent that never lets the real {@code main} start, so that the JVM is the one that
 * {@code javac} or {@code kotlinc} would use, with the same options. {@code mod.rs} has the protocol.
 */
public final class CompileServer {
    /** Half of a cold compiler's stack, so that a source that would overflow there fails here too. */
    private static final long STACK_BYTES = 512 << 10;
    private static final Path HERE = Paths.get(".");

    private interface Compiler {
        /** Gives the exit status that the command would have. */
        int compile(String[] args) throws ReflectiveOperationException;
    }

    private CompileServer() {}

    public static void premain(String tool) throws InterruptedException {
        Runnable work = () -> {
            try {
                serve(tool.equals("kotlinc") ? kotlinc() : javac());
            } catch (IOException | ReflectiveOperationException error) {
                throw new IllegalStateException(error);
            }
        };
        Thread thread = new Thread(null, work, "compiler", STACK_BYTES);
        thread.start();
        thread.join();
        Runtime.getRuntime().halt(1);
    }

    private static Compiler javac() throws ReflectiveOperationException {
        Method compile = Class.forName("com.sun.tools.javac.Main").getMethod("compile", String[].class);
        return args -> (Integer) compile.invoke(null, (Object) args);
    }

    private static Compiler kotlinc() throws IOException, ReflectiveOperationException {
        String preloader = System.getProperty("java.class.path").split(File.pathSeparator)[0];
        URL jar = Paths.get(preloader).resolveSibling("kotlin-compiler.jar").toUri().toURL();
        ClassLoader loader = new URLClassLoader(new URL[] {jar});
        Thread.currentThread().setContextClassLoader(loader);
        System.setProperty("java.awt.headless", "true");
        // Keeps the indexes of the standard library's jars, as Kotlin's own daemon does.
        System.setProperty("kotlin.environment.keepalive", "true");
        Class<?> type = loader.loadClass("org.jetbrains.kotlin.cli.jvm.K2JVMCompiler");
        Method exec = type.getMethod("exec", PrintStream.class, String[].class);
        return args -> {
            Object exit = exec.invoke(type.getConstructor().newInstance(), System.err, args);
            return (Integer) exit.getClass().getMethod("getCode").invoke(exit);
        };
    }

    private static void serve(Compiler compiler) throws IOException, ReflectiveOperationException {
        DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(FileDescriptor.in)));
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
        // One stream for all jobs, since a compiler may hold on to the first that it sees.
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        PrintStream printer = new PrintStream(printed, true, "UTF-8");
        System.setOut(printer);
        System.setErr(printer);
        out.writeInt(0);
        out.flush();
        while (true) {
            String[] args = new String[in.readInt()];
            for (int index = 0; index < args.length; index++) {
                args[index] = readText(in);
            }
            Map<Path, byte[]> given = receiveFiles(in);
            out.writeInt(compiler.compile(args));
            printer.flush();
            writeBytes(out, printed.toByteArray());
            printed.reset();
            Map<Path, byte[]> made = new TreeMap<>();
            takeFiles(HERE, made);
            made.entrySet().removeIf(file -> Arrays.equals(file.getValue(), given.get(file.getKey())));
            out.writeInt(made.size());
            for (Map.Entry<Path, byte[]> file : made.entrySet()) {
                writeBytes(out, file.getKey().toString().getBytes(StandardCharsets.UTF_8));
                writeBytes(out, file.getValue());
            }
            out.flush();
        }
    }

    private static Map<Path, byte[]> receiveFiles(DataInputStream in) throws IOException {
        Map<Path, byte[]> files = new HashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            Path path = HERE.resolve(readText(in));
            byte[] contents = readBytes(in);
            Files.createDirectories(path.getParent());
            Files.write(path, contents);
            files.put(path.normalize(), contents);
        }
        return files;
    }

    /** Moves all that the folder holds into the map. */
    private static void takeFiles(Path folder, Map<Path, byte[]> files) throws IOException {
        for (String name : folder.toFile().list()) {
            Path path = folder.resolve(name);
            if (Files.isDirectory(path)) {
                takeFiles(path, files);
            } else {
                files.put(path.normalize(), Files.readAllBytes(path));
            }
            Files.delete(path);
        }
    }

    private static String readText(DataInputStream in) throws IOException {
        return new String(readBytes(in), StandardCharsets.UTF_8);
    }

    private static byte[] readBytes(DataInputStream in) throws IOException {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        return bytes;
    }

    private static void writeBytes(DataOutputStream out, byte[] bytes) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }
}
