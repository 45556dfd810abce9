//! Functions that are built with a task's grader, in each language.

use crate::support::{Scratch, have};

/// `solutions` is a right one, one without the function, and one with a `main` of its own.
fn grader(files: &[(&str, &str)], extension: &str, solutions: [&str; 3], causes: [&str; 2]) {
    let scratch = Scratch::new();
    scratch.write("p/task.yaml", "name: sum\ntime_limit: 30\ninfile: ''\noutfile: ''\n");
    scratch.write("p/input/input0.txt", "1 2\n").write("p/output/output0.txt", "3\n");
    for (name, text) in files {
        scratch.write(&format!("p/sol/{name}"), text);
    }
    let run = |name: &str, source: &str| {
        let name = format!("{name}.{extension}");
        scratch.write(&name, source).judge(&["run", "p", &name, "--json"]).json()
    };
    for name in ["my-try", "sum", "grader"] {
        let report = run(name, solutions[0]);
        assert_eq!(report["score"], 100.0, "{name}: {report:#}");
    }
    for (source, cause) in solutions[1..].iter().zip(causes) {
        let report = run("a", source);
        // Python finds out only as it runs.
        assert_eq!(report["verdict"], if extension == "py" { "RTE" } else { "CE" }, "{report:#}");
        assert!(report["message"].as_str().unwrap().contains(cause), "{report:#}");
    }
    scratch
        .write("whole.sh", "echo 3\n")
        .judge(&["run", "p", "whole.sh"])
        .exits(2)
        .says("does not allow Shell");
}

#[test]
fn c_and_cpp() {
    let main = "#include <stdio.h>\n#include \"sum.h\"\nint main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", add(a, b)); }\n";
    let right = "#include \"sum.h\"\nint add(int a, int b) { return a + b; }\n#ifndef EVAL\nint main() {}\n#endif\n";
    let solutions = [
        right,
        "int plus(int a, int b) { return a + b; }",
        "int add(int a, int b) { return 3; }\nint main() {}",
    ];
    for extension in ["c", "cpp"].into_iter().filter(|it| *it == "c" || have(&["g++"])) {
        let files = [(&*format!("grader.{extension}"), main), ("sum.h", "int add(int, int);\n")];
        grader(&files, extension, solutions, ["does not define `add", "has a main of its own"]);
    }
}

#[test]
fn java() {
    let main = "class grader { public static void main(String[] args) { var in = new java.util.Scanner(System.in);\n\
        System.out.println(new sum().add(in.nextInt(), in.nextInt())); } }";
    let solutions = [
        "public class sum { int add(int a, int b) { return a + b; } }",
        "class sum {}",
        "public class Main { public static void main(String[] args) { System.out.println(3); } }",
    ];
    if have(&["javac"]) {
        grader(
            &[("grader.java", main)],
            "java",
            solutions,
            ["lacks a class or a function that grader.java calls"; 2],
        );
    }
}

#[test]
fn python() {
    let solutions =
        ["def add(a, b): return a + b\n", "def plus(a, b): return a + b # add\n", "print(3)\n"];
    for main in [
        "from sum import add\nprint(add(*map(int, input().split())))\n",
        "import solution\nprint(solution.add(*map(int, input().split())))\n",
    ] {
        if have(&["python3"]) {
            grader(&[("grader.py", main)], "py", solutions, ["'add'"; 2]);
        }
    }
}

#[test]
fn pascal() {
    let main = "program grader;\nuses sum;\nvar a, b: longint;\nbegin readln(a, b); writeln(add(a, b)); end.\n";
    let right = "unit sum;\ninterface\nfunction add(a, b: longint): longint;\nimplementation\n\
        function add(a, b: longint): longint; begin add := a + b; end;\nend.\n";
    let solutions =
        [right, &right.replace("add", "plus"), "program sum;\nbegin writeln(3); end.\n"];
    if have(&["fpc"]) {
        grader(
            &[("grader.pas", main)],
            "pas",
            solutions,
            ["lacks a class or a function", "has a main of its own"],
        );
    }
}
