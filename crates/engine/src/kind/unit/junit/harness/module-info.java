/**
 * Lists, compiles and runs JUnit tests. It opens nothing, so the code under test cannot reach the
 * run's secret. It does not require `jdk.unsupported`, so that code has no `Unsafe` either.
 */
module judge.harness {
    requires java.se;
    requires jdk.compiler;

    exports judge.hooks;
}
