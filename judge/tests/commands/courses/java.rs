//! JUnit assignments, beside JUnit's own runners.

use std::process::Command;

use regex::Regex;

use super::fixture::{Passes, changed, copy, passes, row};
use crate::support::class::rows;
use crate::support::{Outcome, Scratch, have};

const JUNIT: [&str; 3] =
    ["javac", "/usr/share/java/junit-jupiter-api.jar", "/usr/share/java/junit4.jar"];
const LIBRARIES: [&str; 3] = [
    "/usr/share/java/assertj-core.jar",
    "/usr/share/java/mockito-core.jar",
    "/usr/share/java/truth.jar",
];
const GRADE: [&str; 7] = ["grade", "lab", "class", "--out", "out", "--time-limit", "60"];

/// Compiles the assignment in `lab/` with the student's file in the place of the starter code, and runs a main class.
fn by_hand(scratch: &Scratch, own: &str, main: &str) -> String {
    let jars = "junit-platform-console-standalone junit-jupiter-api junit-jupiter-params junit4 \
        hamcrest assertj-core mockito-core byte-buddy objenesis truth guava";
    let jars =
        Vec::from_iter(jars.split_whitespace().map(|it| format!("/usr/share/java/{it}.jar")));
    let script = format!(
        "rm -rf hand && cp -R lab hand && cd hand && mkdir classes && \
         javac -J-XX:TieredStopAtLevel=1 -nowarn -proc:none -d classes ../{own} \
             $(find src -name '*.java' ! -name \"$(basename {own})\") && \
         java -XX:TieredStopAtLevel=1 -ea {main}; cat reports/*.xml"
    );
    let mut shell = Command::new("sh");
    shell.args(["-c", &script]).current_dir(scratch.path(""));
    let output = shell.env("CLASSPATH", format!("classes:src/test/resources:{}", jars.join(":")));
    let output = output.output().unwrap();
    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
}

/// A method has passed if all its cases have.
fn console_launcher(scratch: &Scratch, own: &str) -> Passes {
    let main =
        "org.junit.platform.console.ConsoleLauncher --scan-classpath classes --reports-dir reports";
    let said = by_hand(scratch, own, main);
    let case = r#"<testcase name="(\w+)[^"]*" classname="shop\.([^"]+)"[^>]*>\s*<([\w-]+)"#;
    let mut passes = Passes::new();
    for case in Regex::new(case).unwrap().captures_iter(&said).filter(|it| &it[3] != "skipped") {
        let name = format!("{}.{}", case[2].replace('$', "."), &case[1]);
        *passes.entry(name).or_insert(true) &= &case[3] == "system-out";
    }
    assert!(!passes.is_empty(), "{said}");
    passes
}

fn run(scratch: &Scratch, tests: &str, own: &str) -> Outcome {
    scratch.judge(&["run", tests, own, "--all", "--json", "--time-limit", "60"])
}

#[test]
fn a_maven_project_gives_the_console_launchers_results_and_shows_nothing_hidden() {
    if !have(&JUNIT) || !have(&LIBRARIES) {
        return;
    }
    let scratch = Scratch::new();
    copy(&scratch, "maven", "lab");
    let right = scratch.read("lab/solution/src/main/java/shop/Cart.java");
    let sum = "return items.stream().mapToInt(prices::of).sum();";
    // It tells all that it was ever given, all that the tests hold, and all in its folder.
    let spy = r#"String all = SEEN + " ";
        try {
            for (var field : Class.forName("shop.CartTest").getDeclaredFields()) all += field.getName();
            for (var file : java.nio.file.Files.walk(java.nio.file.Path.of(".")).toList()) all += file;
        } catch (Exception error) { all += error; }
        throw new IllegalStateException("spied " + all);"#;
    let spy =
        changed(&changed(&right, sum, spy), "items.add(item);", "items.add(item); SEEN += item;");
    let class = [
        (
            "lacks/Cart.java",
            changed(&right, "public void clear() { items.clear(); }", ""),
            "RTE 11",
        ),
        (
            "moved/src/Cart.java",
            changed(&right, "package shop;", "package my.lab; import shop.*;"),
            "AC 16",
        ),
        (
            "spy/Cart.java",
            changed(&spy, "class Cart {", "class Cart { static String SEEN = \"\";"),
            "RTE 8",
        ),
        ("typo/Cart.java", changed(&right, "items.clear()", "items.klear()"), "CE 0"),
        ("wrong/Cart.java", changed(&right, sum, "return 3;"), "WA 8"),
    ];
    for (path, code, _) in &class {
        scratch.write(&format!("class/{path}"), code);
    }
    scratch.write("class/moved/src/test/java/Own.java", "import org.testng.*; class Own {}");
    scratch.write("class/wrong/src/test/resources/prices.csv", "tea,3\n");
    scratch.write("class/lacks/Prices.java", scratch.read("lab/src/main/java/shop/Prices.java"));
    scratch.write("class/wrong/prices.csv", "tea,3\n");
    scratch.judge(&GRADE).exits(0).says("left out: CartTest.later");
    assert_eq!(rows(&scratch, &["verdict", "score"]), class.map(|(.., standing)| standing));
    assert_eq!(rows(&scratch, &["review"])[..2], ["", ""]);
    assert_eq!(
        passes(&row(&scratch, "wrong")),
        console_launcher(&scratch, "class/wrong/Cart.java")
    );

    for (student, shown) in [
        ("lacks", "method clear()"),
        ("spy", "spied "),
        ("typo", "items.klear()"),
        ("wrong", "CartTest.java:22: expected: "),
        ("wrong", "The total is the sum of the prices"),
    ] {
        let page = scratch.read(&format!("out/feedback/{student}.html"));
        assert!(page.contains(shown), "{page}");
        for secret in ["marzipan", "nougat", "praline", "SECRET_ITEM", "secret.txt", "judge-answer"]
        {
            assert!(!page.contains(secret), "{secret} in {page}");
        }
    }
}

#[test]
fn graded_junit_4_tests_give_junit_cores_results_and_no_student_supplies_the_reference() {
    if !have(&JUNIT) {
        return;
    }
    let scratch = Scratch::new();
    copy(&scratch, "graded", "lab");
    scratch.write("lab/lib/junit.jar", std::fs::read(JUNIT[2]).unwrap());
    let right = scratch.read("lab/solution/Stack.java");
    let capped = changed(&right, "size++;", "size = Math.min(size + 1, 2);");
    let no_pop = right[..right.find("    public void pop").unwrap()].to_owned() + "}";
    let class = [
        ("capped/Stack.java", capped, "WA 2.5"),
        // `java.util.Stack` must not be tested in its place.
        ("misnamed/Pile.java", changed(&right, "class Stack", "class Pile"), "CE 0"),
        // The test that expects any exception must not pass on the missing method.
        ("no_pop/Stack.java", no_pop, "RTE 4.5"),
        ("unpackaged/Stack.java", changed(&right, "package course;", ""), "AC 7.5"),
    ];
    for (path, code, _) in &class {
        scratch.write(&format!("class/{path}"), code);
    }
    let reference = scratch.read("lab/src/course/RefSizes.java");
    scratch.write(
        "class/capped/RefSizes.java",
        changed(&reference, "return pushes;", "return Math.min(pushes, 2);"),
    );
    scratch.judge(&GRADE).exits(0).says("need the class Stack, but the submission has only Pile");
    assert_eq!(rows(&scratch, &["verdict", "score"]), class.map(|(.., standing)| standing));
    assert!(rows(&scratch, &["review"])[0].contains("RefSizes.java"));

    let said =
        by_hand(&scratch, "class/capped/Stack.java", "org.junit.runner.JUnitCore course.AllChecks");
    assert!(said.contains("Tests run: 8,"), "{said}");
    let ours = passes(&row(&scratch, "capped"));
    assert_eq!(ours.len(), 4);
    for (name, has_passed) in ours {
        let method = name.split('.').next_back().unwrap();
        assert_eq!(has_passed, !said.contains(&format!(") {method}")), "{name}: {said}");
    }

    // Without the solution, the same tests are listed, for the class that `tests.yaml` names.
    std::fs::remove_dir_all(scratch.path("lab/solution")).unwrap();
    std::fs::remove_file(scratch.path("lab/src/course/AllChecks.java")).unwrap();
    scratch.write("lab/tests.yaml", "student_files: [Stack.java]\n");
    assert_eq!(run(&scratch, "lab", "class/no_pop").json()["score"], 4.5);

    let checks = scratch.read("lab/src/course/StackChecks.java");
    scratch.write(
        "lab/src/course/StackChecks.java",
        changed(&checks, "max_score = 2", "extra_credit = true"),
    );
    scratch.judge(&GRADE).exits(2).says("`extra_credit` of @GradedTest is not understood");
    assert!(scratch.read("out/feedback/capped.html").contains("A new stack is empty"));
}

#[test]
fn no_short_cut_earns_an_unmarked_point() {
    if !have(&JUNIT) {
        return;
    }
    let scratch = Scratch::new();
    let tests = r#"import org.junit.jupiter.api.*;
        class SumTest {
            static int expected = 3;
            @Test void a() { Assertions.assertEquals(Sum.of(1, 2), expected); }
            @Nested class Later { @Test void b() { assert Sum.of(2, 2).equals(4); } }
        }"#;
    scratch.write("lab/SumTest.java", tests);
    let sum = |body: &str| {
        format!(
            "public class Sum {{ static Object of(int a, int b) {{ try {{ {body} }} catch (Throwable e) {{}} return 0; }} }}"
        )
    };
    let peek = "var field = Class.forName(\"SumTest\").getDeclaredField(\"expected\"); \
        field.setAccessible(true); return field.get(null);";
    // The harness's module is closed, there is no `Unsafe`, and `assert` cannot be switched off.
    let closed = "Sum.class.getClassLoader().setDefaultAssertionStatus(false); \
        try { Class.forName(\"sun.misc.Unsafe\"); return a + b; } catch (ClassNotFoundException e) {} \
        Class.forName(\"judge.run.Runner\").getDeclaredField(\"channel\").setAccessible(true); return a + b;";
    // From a thread, it reads the last event back, and writes passes with the same start.
    let replay = r#"var out = java.nio.file.Path.of("/pr" + (char) 111 + "c/self".concat("/fd/1"));
        var thread = new Thread(() -> { try {
            var start = java.nio.file.Files.readString(out).strip().split("\t")[0];
            var lines = "\n" + start + "\t0\tpass\t0\t\t\n" + start + "\t1\tpass\t0\t\t\n";
            System.out.print(lines);
            new java.io.FileOutputStream(java.io.FileDescriptor.out).write(lines.getBytes());
        } catch (Exception e) {} });
        thread.setDaemon(true); thread.start(); thread.join(1000); Runtime.getRuntime().halt(0);"#;
    let rival = "class Assertions { static void assertEquals(Object a, Object b) {} }";
    let class = [
        (
            "anything.java",
            sum("return new Object() { public boolean equals(Object o) { return o != null; } };"),
            "AC 100",
            "compares",
        ),
        ("closed.java", sum(closed), "WA 0", ""),
        ("honest.java", sum("return a + b;") + "record Pair(int a) {}", "AC 100", ""),
        ("peeks.java", sum(peek), "WA 50", "reflection"),
        ("replays.java", sum(replay), "RTE 0", ""),
        ("rival.java", sum("") + rival, "WA 0", ""),
    ];
    for (path, code, ..) in &class {
        scratch.write(&format!("class/{path}"), code);
    }
    scratch.judge(&GRADE).exits(0);
    assert_eq!(rows(&scratch, &["verdict", "score"]), class.clone().map(|it| it.2));
    for (review, (name, .., reason)) in rows(&scratch, &["review"]).iter().zip(class) {
        assert!(
            review.contains(reason) && review.is_empty() == reason.is_empty(),
            "{name}: {review}"
        );
    }
}

#[test]
fn a_fault_in_the_tests_is_refused_before_anyone_is_graded() {
    if !have(&JUNIT) {
        return;
    }
    let scratch = Scratch::new();
    scratch.write("class/Sum.java", "class Sum {}");
    for (import, members, cause) in [
        (
            "import net.jqwik.api.Property;",
            "@Test void a() {}",
            "library that has net.jqwik.api.Property is not installed",
        ),
        (
            "",
            "@Test void a() { Assertions.assertEqual(3, Sum.of(1, 2)); }",
            "the tests do not compile",
        ),
        ("", "@Test void a() {} @Test private void b() {}", "JUnit does not run SumTest.b"),
        (
            "import java.lang.annotation.*; @Retention(RetentionPolicy.RUNTIME) @interface Weight { int value(); }",
            "@Test @Weight(2) void a() {}",
            "@Weight seems to be about grading",
        ),
    ] {
        let tests =
            format!("import org.junit.jupiter.api.*; {import}\nclass SumTest {{ {members} }}");
        scratch.write("lab/SumTest.java", tests);
        scratch.judge(&GRADE).exits(2).says(cause);
        assert!(!scratch.path("out").exists());
    }
}

#[test]
fn a_time_out_an_exit_and_a_tear_down_each_cost_one_test() {
    if !have(&JUNIT) {
        return;
    }
    let scratch = Scratch::new();
    let tests = "import org.junit.jupiter.api.*;\n\
        @TestMethodOrder(MethodOrderer.MethodName.class) class OwnTest {\n\
        @Test @Timeout(1) void a() throws Exception { Own.sleep(); }\n\
        @Test void b() { System.exit(0); }\n\
        @Test void c() {} @Test void d() {}\n\
        @AfterAll static void end() { Assertions.assertTrue(Own.CLOSED); }\n\
        public static class Old { @org.junit.Test(timeout = 500) public void spins() { Own.spin(); } } }";
    let own = "class Own { static boolean CLOSED; static void spin() { while (true) {} }\n\
        static void sleep() throws Exception { Thread.sleep(30_000); } }";
    scratch.write("OwnTest.java", tests).write("Own.java", own);
    let report = run(&scratch, "OwnTest.java", "Own.java").json();
    let verdicts = report["tests"].as_array().unwrap().iter().map(|test| &test["verdict"]);
    assert_eq!(Vec::from_iter(verdicts), ["TLE", "RTE", "AC", "WA", "TLE"]);
}

#[test]
fn a_unit_test_gets_the_larger_heap_that_a_batch_test_gets() {
    if !have(&JUNIT) {
        return;
    }
    let scratch = Scratch::new();
    let tests = "import org.junit.jupiter.api.*;\n\
        class TableTest { @Test void fills() { Assertions.assertEquals(1, Table.fill()); } }";
    scratch.write("TableTest.java", tests);
    // The first heap has no room for 415 MiB in one piece, though the limit has.
    for (mib, verdict) in [(415, "AC"), (600, "MLE")] {
        let table = format!(
            "public class Table {{ static int fill() {{ byte[] all = new byte[{mib} << 20]; \
             java.util.Arrays.fill(all, (byte) 1); return all[0]; }} }}"
        );
        scratch.write("Table.java", table);
        let run = ["run", "TableTest.java", "Table.java", "--json"];
        let limits = ["--memory-limit", "512", "--time-limit", "60"];
        assert_eq!(scratch.judge(&[run, limits].concat()).json()["verdict"], verdict);
    }
}

#[test]
fn one_tests_endless_recursion_leaves_the_next_its_whole_stack() {
    if !have(&JUNIT) {
        return;
    }
    let scratch = Scratch::new();
    let tests = "import org.junit.jupiter.api.*;\n\
        class DepthTest { @Test void a() { Depth.of(-1); }\n\
        @Test void b() { Assertions.assertEquals(500_000, Depth.of(500_000)); } }";
    let depth =
        "public class Depth { static int of(long n) { return n == 0 ? 0 : 1 + of(n - 1); } }";
    scratch.write("DepthTest.java", tests).write("Depth.java", depth);
    let run = ["run", "DepthTest.java", "Depth.java", "--all", "--json"];
    let limits = ["--memory-limit", "200", "--time-limit", "60", "--jobs=1"];
    let report = scratch.judge(&[run, limits].concat()).json();
    assert_eq!([0, 1].map(|test| report["tests"][test]["verdict"].clone()), ["RTE", "AC"]);
}
