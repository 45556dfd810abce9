//! Fixtures for the kinds of task that olympiads have.

use crate::fixtures::Fixture;

const YAML: &str = "name: p\ntime_limit: 30\n";
const TESTS: [(&str, &str); 4] = [
    ("input/input0.txt", "1\n"),
    ("output/output0.txt", "2\n"),
    ("input/input1.txt", "5\n"),
    ("output/output1.txt", "6\n"),
];

pub(crate) fn fixtures() -> Vec<Fixture> {
    let stub = "#include <stdio.h>\nint after(int);\nint main(int argc, char **argv) { int n;\n\
        FILE *in = fopen(argv[1], \"r\"), *out = fopen(argv[2], \"w\");\n\
        if (fscanf(in, \"%d\", &n) == 1) fprintf(out, \"%d\\n\", after(n)); }\n";
    let export = r#"{"code": "p", "task_type": "TwoSteps", "time_limit": 30}"#;
    let halves =
        "read said < $3; cmp -s $2 $3 && echo 1 || { [ $said = 7 ] && echo 0.5 || echo 0; }\n";
    vec![
        Fixture::empty("communication", &[])
            .problem(&[("task.yaml", &format!("{YAML}num_processes: 3\n")), ("sol/stub.c", stub)])
            .problem(&[("check/manager.c", include_str!("../programs/manager.c"))])
            .problem(&[("input/input0.txt", "1\n"), ("input/input1.txt", "5 quarter\n")])
            .student("right", "AC 62.5", &[("a.c", "int after(int n) { return n + 1; }")])
            .student("small", "WA 50", &[("a.c", "int after(int n) { return n % 5 + 1; }")])
            .student(
                "crash",
                "RTE 0",
                &[("a.c", "int after(int n) { return *(volatile int *)0; }")],
            )
            .student("whole", "CE 0", &[("a.c", "int main(void) { return 0; }")]),
        Fixture::empty("two_steps_and_shared_tests", &[])
            .problem(&[("problem.json", export), ("checker/checker.sh", halves)])
            .problem(&[
                ("tests/a.in", "1\n"),
                ("tests/a.out", "2\n"),
                ("tests/b.in", "5\n"),
                ("tests/b.out", "6\n"),
            ])
            .problem(&[("subtasks/1-a.json", r#"{"score": 40, "testcases": ["a"]}"#)])
            .problem(&[("subtasks/2-all.json", r#"{"score": 60, "testcases": ["a", "b"]}"#)])
            .student(
                "right",
                "AC 100",
                &[("a.sh", "[ $1 = 0 ] && cat > $2 || expr $(cat $2) + 1\n")],
            )
            .student("half", "AC 70", &[("a.sh", "[ $1 = 0 ] && cat > $2 || tr 15 27 < $2\n")])
            .student("late", "WA 0", &[("a.sh", "echo 6\n")]),
        Fixture::empty("output_only", &[])
            .problem(&[("task.yaml", &format!("{YAML}output_only: true\n"))])
            .problem(&TESTS)
            .student("right", "AC 100", &[("output_000.txt", "2\n"), ("output_001.txt", "6\n")])
            .student("some", "WA 50", &[("1.out", "6\n"), ("solver.py", "print(2)\n")])
            .student("program", "WA 50", &[("a.sh", "echo 2\n")]),
        Fixture::empty("python_grader", &["python3"])
            .problem(&[
                ("task.yaml", YAML),
                ("sol/grader.py", "import p\nprint(p.after(int(input())))\n"),
            ])
            .problem(&TESTS)
            .student("right", "AC 100", &[("mine.py", "def after(n): return n + 1\n")])
            .student(
                "kit",
                "AC 100",
                &[("p.py", "def after(n): return n + 1\n"), ("grader.py", "import p\nprint(0)\n")],
            )
            .student("whole", "RTE 0", &[("mine.py", "print(int(input()) + 1)\n")]),
    ]
}
