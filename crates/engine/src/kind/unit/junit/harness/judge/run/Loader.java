package judge.run;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;

/** Loads classes from a bundle alone, and resources from folders. The libraries' classes win over both. */
final class Loader extends URLClassLoader {
    static {
        registerAsParallelCapable();
    }

    private final Bundle bundle;

    Loader(Bundle bundle, List<String> resourceFolders) throws IOException {
        super(new URL[0], ClassLoader.getSystemClassLoader());
        this.bundle = bundle;
        for (String folder : resourceFolders) {
            addURL(Path.of(folder).toAbsolutePath().toUri().toURL());
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytes = bundle.classes.get(name);
        if (bytes == null) {
            throw new ClassNotFoundException(name);
        }
        return defineClass(name, bytes, 0, bytes.length);
    }

    // The submission must not switch off the `assert` statements of the tests.

    @Override
    public void setDefaultAssertionStatus(boolean enabled) {}

    @Override
    public void setPackageAssertionStatus(String name, boolean enabled) {}

    @Override
    public void setClassAssertionStatus(String name, boolean enabled) {}

    @Override
    public void clearAssertionStatus() {}
}
