package judge.run;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Predicate;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * JUnit's launcher over a bundle. A test is one method, with all its cases. Its key is
 * `CLASS#METHOD`, or `CLASS/NESTED_CLASS#METHOD`.
 */
public final class Suite {
    /** The test that JUnit 4 makes up for a class that it cannot run. */
    public static final String BROKEN_CLASS = "#initializationError";

    public final ClassLoader loader;
    public final Map<String, String> settings = new HashMap<>();
    /** The key of each method that was discovered, by JUnit's id for it. */
    public final Map<String, String> keys = new HashMap<>();
    private final Launcher launcher;

    public Suite(Bundle bundle, List<String> resourceFolders) throws IOException {
        loader = new Loader(bundle, resourceFolders);
        Thread.currentThread().setContextClassLoader(loader);
        Properties teachers = new Properties();
        try (InputStream file = loader.getResourceAsStream("junit-platform.properties")) {
            if (file != null) {
                teachers.load(file);
            }
        }
        teachers.stringPropertyNames().forEach(name -> settings.put(name, teachers.getProperty(name)));
        // A crash or a limit must be put down to one test.
        settings.put("junit.jupiter.execution.parallel.enabled", "false");
        settings.put("junit.vintage.execution.parallel.enabled", "false");
        launcher = LauncherFactory.create();
    }

    public TestPlan discover(Collection<String> classes, Predicate<String> isWanted) {
        // The submission could set system properties, from which JUnit would otherwise take settings.
        LauncherDiscoveryRequestBuilder request =
            LauncherDiscoveryRequestBuilder.request().enableImplicitConfigurationParameters(false);
        classes.forEach(name -> request.selectors(DiscoverySelectors.selectClass(name)));
        PostDiscoveryFilter filter = test -> {
            String key = keyOf(test);
            if (key == null) {
                return FilterResult.included("it is no test");
            }
            keys.put(test.getUniqueId().toString(), key);
            return FilterResult.includedIf(isWanted.test(key) || key.endsWith(BROKEN_CLASS));
        };
        return launcher.discover(request.configurationParameters(settings).filters(filter).build());
    }

    public void execute(TestPlan plan, TestExecutionListener listener) {
        launcher.execute(plan, listener);
    }

    /** The class that JUnit must be asked for to find the test. */
    public static String classOf(String key) {
        return key.split("[/#]")[0];
    }

    private static String keyOf(TestDescriptor test) {
        TestSource source = test.getSource().orElse(null);
        boolean isMethod = source instanceof MethodSource;
        if (!isMethod && !test.isTest()) {
            return null;
        }
        List<String> classes = new ArrayList<>();
        for (TestDescriptor outer = test; outer != null; outer = outer.getParent().orElse(null)) {
            TestSource place = outer.getSource().orElse(null);
            if (place instanceof ClassSource && !classes.contains(((ClassSource) place).getClassName())) {
                classes.add(0, ((ClassSource) place).getClassName());
            }
        }
        // The runners of JUnit 4 add a case's data to the method's name.
        String name = isMethod ? ((MethodSource) source).getMethodName() : test.getDisplayName();
        return String.join("/", classes) + "#" + name.split("[\\[(]", 2)[0].trim();
    }
}
