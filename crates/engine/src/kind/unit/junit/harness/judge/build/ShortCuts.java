package judge.build;

import java.io.IOException;
import java.util.regex.Pattern;
import judge.run.Bundle;

/** Looks in a student's classes for the means to change what the tests or JUnit do. */
final class ShortCuts {
    private static final Pattern MEANS = Pattern.compile(String.join("|",
        // Reflection, and what offers it under another name.
        "[^\"].*#(setAccessible|trySetAccessible)",
        "java\\.lang\\.reflect\\.(Method#invoke|Field#(set.*|get)|Constructor#newInstance|Proxy)",
        "java\\.lang\\.invoke\\.(MethodHandles#.*|MethodHandles\\$Lookup#.*|MethodHandleProxies)",
        "java\\.beans\\.(Statement|Expression|EventHandler|XMLDecoder|Beans)",
        "javax\\.(management|script|naming|tools|xml\\.transform)\\..*",
        "(sun|com\\.sun|jdk)\\..*",
        // Code that this search has not seen.
        "java\\.lang\\.(ClassLoader#<init>|ModuleLayer|foreign\\..*)",
        "java\\.net\\.URLClassLoader|java\\.security\\.SecureClassLoader",
        "java\\.lang\\.(System|Runtime)#(load|loadLibrary|exec|setSecurityManager)",
        "java\\.lang\\.ProcessBuilder",
        // The process's own memory and descriptors.
        "\".*(/proc\\b|self/(mem|maps|fd)|/dev/(fd|stdout)).*",
        // The frameworks themselves.
        "(org\\.(junit|opentest4j|assertj|hamcrest|mockito|objenesis)|junit|net\\.bytebuddy|judge\\.(hooks|run|build|list))\\..*",
        "com\\.google\\.common\\.(truth|reflect)\\..*"));

    private ShortCuts() {}

    static void watch(Bundle bundle, Plan plan) throws IOException {
        for (String name : bundle.students) {
            ClassFile file = new ClassFile(bundle.classes.get(name));
            for (String used : file.uses()) {
                String outermost = used.split("[$#]", 2)[0];
                if (plan.testSide.contains(outermost)) {
                    bundle.check = "imports_tests";
                } else if (!bundle.classes.containsKey(outermost) && MEANS.matcher(used).matches()) {
                    bundle.check = "reflects";
                }
            }
            bundle.classes.put(name, file.withWatchedEquals());
        }
    }
}
