//! Problems with classes, and what each student must get. The problem is `p`, and each student a folder in `class`.

const HEAD: &str = "problem_format_version: 2025-09\nlimits: {time_limit: 30}\n";
const SH_SUM: &str = "read a b; echo $((a + b))\n";
const C_SUM: &str = "#include <stdio.h>\nint main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a + b); }\n";
const C_ADD: &str = "int add(int a, int b) { return a + b; }\n";
const C_DRIVER: &str = "#include <stdio.h>\nint add(int, int);\nint main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", add(a, b)); }\n";
const PY_SUM: &str = "print(sum(map(int, input().split())))\n";
const PY_ADD: &str = "def add(a, b): return a + b\n";

pub(crate) struct Fixture {
    pub name: &'static str,
    /// What the problem is given as. It is called `p` all the same.
    pub path: &'static str,
    pub tools: &'static [&'static str],
    pub files: Vec<(String, String)>,
    pub expected: Vec<(&'static str, &'static str)>,
    /// Whether `run` may refuse a student whom `grade` gives CE.
    pub refuses: bool,
}

impl Fixture {
    /// A problem whose one test asks for 1 + 2.
    fn sum(name: &'static str, tools: &'static [&'static str]) -> Self {
        let test = [("data/secret/1.in", "1 2\n"), ("data/secret/1.ans", "3\n")];
        Self::empty(name, tools).problem(&[("problem.yaml", HEAD)]).problem(&test)
    }

    pub(crate) fn empty(name: &'static str, tools: &'static [&'static str]) -> Self {
        Self { name, path: "p", tools, files: Vec::new(), expected: Vec::new(), refuses: false }
    }

    pub(crate) fn problem(self, files: &[(&str, &str)]) -> Self {
        self.with("p", files)
    }

    pub(crate) fn student(
        mut self,
        who: &'static str,
        standing: &'static str,
        files: &[(&str, &str)],
    ) -> Self {
        self.expected.push((who, standing));
        self.with(&format!("class/{who}"), files)
    }

    pub(crate) fn unit_tests(mut self, path: &'static str, tests: &str) -> Self {
        self.files.push((path.to_owned(), tests.to_owned()));
        Self { path, ..self }
    }

    fn refusing(self) -> Self {
        Self { refuses: true, ..self }
    }

    fn with(mut self, folder: &str, files: &[(&str, &str)]) -> Self {
        let placed =
            files.iter().map(|(path, text)| (format!("{folder}/{path}"), text.to_string()));
        self.files.extend(placed);
        self
    }
}

pub(crate) fn all() -> Vec<Fixture> {
    [
        kinds(),
        crate::olympiad::fixtures(),
        crate::teaching::fixtures(),
        several_files(),
        drivers(),
        languages(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn kinds() -> Vec<Fixture> {
    let typed = |kind: &str| format!("{HEAD}type: {kind}\n");
    let interactor = "cat \"$1\"; read said; [ \"$said\" = 3 ] && exit 42; exit 43\n";
    let two_passes = "read said; read a b < \"$1\"; [ \"$said\" = $((a + b)) ] || exit 43\n\
        [ $a = 1 ] && echo '5 6' > \"$3/nextpass.in\"; exit 42\n";
    vec![
        Fixture::sum("batch", &[])
            .student("right", "AC", &[("a.sh", SH_SUM)])
            .student("wrong", "WA", &[("a.sh", "echo 4\n")])
            .student("crash", "RTE", &[("a.sh", "exit 3\n")])
            .student("flood", "OLE", &[("a.sh", "head -c 9000000 /dev/zero\n")])
            .student("broken", "CE", &[("a.c", "int main( {")]),
        Fixture::sum("interactive", &[])
            .problem(&[("problem.yaml", &typed("interactive")), ("output_validator/talk.sh", interactor)])
            .student("right", "AC", &[("a.sh", SH_SUM)])
            .student("wrong", "WA", &[("a.sh", "read a; echo 4\n")])
            .student("silent", "ILE", &[("a.sh", "read a; read b\n")]),
        Fixture::sum("multi_pass", &[])
            .problem(&[("problem.yaml", &typed("multi-pass")), ("output_validator/check.sh", two_passes)])
            .student("right", "AC", &[("a.sh", SH_SUM)])
            .student("once", "WA", &[("a.sh", "echo 3\n")]),
        Fixture::empty("scored", &[])
            .problem(&[
                ("problem.yaml", &typed("scoring")),
                ("data/secret/a/test_group.yaml", "max_score: 30\n"),
                ("data/secret/a/1.in", "1 2\n"),
                ("data/secret/a/1.ans", "3\n"),
                ("data/secret/b/test_group.yaml", "max_score: 70\nrequire_pass: secret/a\n"),
                ("data/secret/b/1.in", "2 2\n"),
                ("data/secret/b/1.ans", "4\n"),
            ])
            .student("right", "AC 100", &[("a.sh", SH_SUM)])
            .student("first", "WA 30", &[("a.sh", "echo 3\n")])
            .student("second", "WA 0", &[("a.sh", "echo 4\n")])
            .student("broken", "CE 0", &[("a.c", "int main( {")]),
        points_from_a_checker(),
        Fixture::sum("rules", &[])
            .problem(&[("problem.yaml", "problem_format_version: 2025-09\nlanguages: [c]\nlimits: {time_limit: 30, code: 1}\n")])
            .refusing()
            .student("right", "AC", &[("a.c", C_SUM)])
            .student("reported", "AC", &[("a.c", C_SUM), ("report.txt", &"x".repeat(5000))])
            .student("long", "CE", &[("a.c", &format!("{C_SUM}//{}", "x".repeat(2000)))])
            .student("tabled", "CE", &[("a.c", &format!("{C_SUM}char *t = \"t.txt\";")), ("t.txt", &"x".repeat(2000))])
            .student("shell", "CE", &[("a.sh", SH_SUM)])
            .student("script", "CE", &[("run", "#!/bin/sh\necho 3\n"), ("a.c", C_SUM)]),
        Fixture::sum("script_size", &[])
            .problem(&[("problem.yaml", "problem_format_version: 2025-09\nlimits: {time_limit: 30, code: 1}\n")])
            .student("short", "AC", &[("run", "#!/bin/sh\nsh a.sh\n"), ("a.sh", SH_SUM)])
            .student("long", "CE", &[("run", "#!/bin/sh\nsh a.sh\n"), ("a.sh", &format!("{SH_SUM}#{}", "x".repeat(2000)))]),
    ]
}

/// A Polygon problem with files for input and output, whose checker may give no points.
fn points_from_a_checker() -> Fixture {
    let xml = r#"<problem short-name="p"><judging input-file="input.txt" output-file="output.txt">
        <testset name="tests"><time-limit>30000</time-limit><memory-limit>268435456</memory-limit>
        <input-path-pattern>%d</input-path-pattern><answer-path-pattern>%d.a</answer-path-pattern>
        <tests><test points="10"/><test points="90"/></tests></testset></judging>
        <assets><checker><source path="check.sh"/></checker></assets></problem>"#;
    let checker = "[ $(cat $2) = skip ] && echo 'points 0' >&2 && exit 7; cmp -s $2 $3\n";
    let tests = [("1", "1\n"), ("1.a", "1\n"), ("2", "2\n"), ("2.a", "2\n")];
    Fixture::empty("points_from_a_checker", &[])
        .problem(&[("problem.xml", xml), ("check.sh", checker)])
        .problem(&tests)
        .student("right", "AC 100", &[("a.sh", "cat input.txt > output.txt\n")])
        .student("skips", "AC 90", &[("a.sh", "read n; [ $n = 1 ] && echo skip || echo $n\n")])
        .student(
            "stale",
            "AC 100",
            &[("a.sh", "cat\n"), ("output.txt", "7\n"), ("input.txt", "7\n")],
        )
}

fn several_files() -> Vec<Fixture> {
    let by_path =
        "import os\nprint(open(os.path.join(os.path.dirname(__file__), 'table.txt')).read())\n";
    let by_name = "print(open('table.txt').read())\n";
    let own_test = format!("{C_ADD}#ifdef TEST\nint main(void) {{ return 1; }}\n#endif\n");
    let with_header = format!("#include \"add.h\"\n{C_DRIVER}");
    vec![
        Fixture::sum("python_files", &["python3"])
            .student("by-path", "AC", &[("main.py", by_path), ("table.txt", "3")])
            .student("by-name", "AC", &[("hw/src/main.py", by_name), ("hw/src/table.txt", "3")])
            .student(
                "logs",
                "AC",
                &[("a.py", &format!("open('log.txt', 'w').write('x')\n{PY_SUM}")), ("log.txt", "")],
            )
            .student(
                "module",
                "AC",
                &[("add.py", PY_ADD), ("b.py", "import add\nprint(add.add(1, 2))\n")],
            )
            .student(
                "tested",
                "AC",
                &[("sum.py", PY_SUM), ("a_test.py", "import sum\nprint('ok')\n")],
            )
            .student(
                "commented",
                "AC",
                &[
                    ("a.py", &format!("# __main__\n{PY_ADD}")),
                    ("b.py", "from a import *\nif 1: print(3)\n"),
                ],
            )
            .student("braces", "AC", &[("{program}{heap_mib}{brace}.py", PY_SUM)]),
        Fixture::sum("c_files", &[])
            .student("two", "AC", &[("main.c", C_DRIVER), ("add.c", C_ADD)])
            .student(
                "tested",
                "AC",
                &[
                    ("main.c", C_DRIVER),
                    ("add.c", C_ADD),
                    ("test_add.c", "int main(void) { return 1; }\n"),
                ],
            )
            .student("self-tested", "AC", &[("main.c", C_DRIVER), ("add.c", &own_test)])
            .student("named-like-a-test", "AC", &[("main.c", C_DRIVER), ("prime_test.c", C_ADD)])
            .student(
                "included",
                "AC",
                &[
                    ("main.c", &format!("# include \"lib/add.c\"\n{C_DRIVER}")),
                    ("lib/add.c", C_ADD),
                ],
            )
            .student(
                "commented",
                "AC",
                &[("main.c", &format!("/* #include \"add.c\" */\n{C_DRIVER}")), ("add.c", C_ADD)],
            )
            .student("headers", "AC", &[("src/main.c", &with_header), ("include/add.h", C_ADD)])
            .student("braces", "AC", &[("{stack_kib}.c", C_DRIVER), ("{tool}{program}.c", C_ADD)]),
    ]
}

fn drivers() -> Vec<Fixture> {
    let python = "from solution import add\nprint(add(*map(int, input().split())))\n";
    let guarded = "import solution\nif __name__ == '__main__':\n    print(solution.add(1, 2))\n";
    let cheat = "if __name__ == '__main__':\n    print(3)\n";
    let java = "import edu.*;\npublic class Main { public static void main(String[] a) { System.out.println(Sum.add(1, 2)); } }\n";
    let java_sum = "package edu;\npublic class Sum { public static int add(int a, int b) { return a + b; } }\n";
    let java_cheat = "package a;\npublic class Main { public static void main(String[] a) { System.out.println(3); } }\n";
    let own_main = "#include <stdio.h>\nint main(void) { puts(\"3\"); }\n";
    let kotlin_main = |said: &str| format!("fun main(args: Array<String>) {{ println({said}) }}\n");
    vec![
        Fixture::sum("python_driver", &["python3"])
            .problem(&[("include/python3/__main__.py", python)])
            .refusing()
            .student("one", "AC", &[("solution.py", PY_ADD)])
            .student("wrapped", "AC", &[("hw/solution.py", PY_ADD), ("notes.txt", "")])
            .student(
                "two",
                "AC",
                &[("solution.py", "from helper import add\n"), ("helper.py", PY_ADD)],
            )
            .student(
                "prints",
                "RTE",
                &[("solution.py", "import helper\nprint(helper.k)\n"), ("helper.py", "k = 3\n")],
            )
            .student("script", "CE", &[("run", "#!/bin/sh\necho 3\n")]),
        Fixture::sum("python_grader", &["python3"])
            .problem(&[("include/python3/grader.py", guarded)])
            .student(
                "right",
                "AC",
                &[("solution.py", &format!("{PY_ADD}if __name__ == '__main__':\n    print(0)\n"))],
            )
            .student("own-main", "RTE", &[("main.py", cheat)]),
        Fixture::sum("python_library", &["python3"])
            .problem(&[(
                "include/python3/fast.py",
                &format!("{PY_ADD}if __name__ == '__main__':\n    print(0)\n"),
            )])
            .student("uses", "AC", &[("a.py", "import fast\nprint(fast.add(1, 2))\n")])
            .student("ignores", "AC", &[("a.py", PY_SUM)]),
        Fixture::sum("c_driver", &[])
            .problem(&[("include/c/grader.c", C_DRIVER)])
            .student("right", "AC", &[("a.c", C_ADD)])
            .student("commented", "AC", &[("a.c", &format!("// #include \"grader.c\"\n{C_ADD}"))])
            .student(
                "local",
                "AC",
                &[("a.c", &format!("#ifdef LOCAL\n#include \"grader.c\"\n#endif\n{C_ADD}"))],
            )
            .student("tried", "AC", &[("a.c", C_ADD), ("try.c", own_main)])
            .student("own-main", "CE", &[("a.c", &format!("// #include \"grader.c\"\n{own_main}"))])
            .student(
                "renames",
                "CE",
                &[(
                    "a.c",
                    &format!(
                        "#define main m\n#include \"grader.c\"\n#undef main\n{C_ADD}{own_main}"
                    ),
                )],
            ),
        Fixture::sum("c_library", &[])
            .problem(&[("include/c/add.c", C_ADD)])
            .student("links", "AC", &[("a.c", C_DRIVER)])
            .student("includes", "AC", &[("a.c", &format!("#include \"add.c\"\n{C_DRIVER}"))]),
        Fixture::sum("java_driver", &["javac"])
            .problem(&[("include/java/Main.java", java)])
            .student("project", "AC", &[("src/edu/Sum.java", java_sum)])
            .student("flat", "AC", &[("Sum-1.java", java_sum)])
            .student(
                "own-main",
                "WA",
                &[("edu/Sum.java", &java_sum.replace('+', "-")), ("a/Main.java", java_cheat)],
            ),
        Fixture::sum("rust_driver", &["rustc"])
            .problem(&[(
                "include/rust/main.rs",
                "mod solution;\nfn main() { println!(\"{}\", solution::add(1, 2)); }\n",
            )])
            .student(
                "two",
                "AC",
                &[
                    ("solution.rs", "mod helper;\npub use helper::add;\nfn main() {}\n"),
                    ("solution/helper.rs", "pub fn add(a: u8, b: u8) -> u8 { a + b }\n"),
                ],
            ),
        Fixture::sum("kotlin_driver", &["kotlinc"])
            .problem(&[("include/kotlin/Main.kt", &kotlin_main("add(1, 2)"))])
            .student(
                "own-main",
                "AC",
                &[("A.kt", &format!("fun add(a: Int, b: Int) = a + b\n{}", kotlin_main("0")))],
            ),
    ]
}

fn languages() -> Vec<Fixture> {
    let of =
        |name, tools, files: &[(&str, &str)]| Fixture::sum(name, tools).student("ann", "AC", files);
    vec![
        of("cpp", &["g++"], &[("a.cc", C_DRIVER), ("add.cpp", C_ADD)]),
        of(
            "rust",
            &["rustc"],
            &[
                ("src/main.rs", "mod k;\nfn main() { println!(\"{}\", k::K); }\n"),
                ("src/k.rs", "pub const K: u8 = 3;\n"),
                ("Cargo.toml", ""),
            ],
        ),
        of(
            "pypy",
            &["pypy3"],
            &[
                (
                    "a.py",
                    "#!/usr/bin/pypy3\nimport sys, k\nprint(k.k * hasattr(sys, 'pypy_version_info'))\n",
                ),
                ("k.py", "k = 3\n"),
            ],
        ),
        of(
            "java",
            &["javac"],
            &[
                (
                    "A.java",
                    "class A { public static void main(String[] a) { System.out.println(K.k); } }\n",
                ),
                ("K.java", "class K { static int k = 3; }\n"),
                ("ATest.java", "import org.junit.*;\nclass ATest { A a; }\n"),
            ],
        ),
        of(
            "javascript",
            &["node"],
            &[
                ("a.js", "console.log(require('./k.js').k + require('./t.json'));\n"),
                ("k.js", "exports.k = 1;\n"),
                ("t.json", "2"),
            ],
        ),
        of(
            "go",
            &["go"],
            &[
                ("b.go", "package main\nimport \"fmt\"\nfunc main() { fmt.Println(k) }\n"),
                ("a.go", "package main\nconst k = 3\n"),
                ("a_test.go", "package main\n"),
            ],
        )
        .student(
            "passed-over",
            "AC",
            &[("_a_test.go", "package main\nimport \"fmt\"\nfunc main() { fmt.Println(3) }\n")],
        ),
        of("ruby", &["ruby"], &[("b.rb", "require_relative 'a'\nputs K\n"), ("a.rb", "K = 3\n")]),
        of("php", &["php"], &[("b.php", "<?php include 'a.php';"), ("a.php", "<?php echo 3;")]),
        of("perl", &["perl"], &[("b.pl", "require './a.pl';\nprint $k;"), ("a.pl", "$k = 3;")]),
        of(
            "pascal",
            &["fpc"],
            &[
                ("src/b.pas", "uses a; begin writeln(k) end."),
                ("src/a.pas", "unit a; interface {$I k.inc} implementation end."),
                ("src/k.inc", "const k = 3;"),
            ],
        ),
        of(
            "csharp",
            &["mcs"],
            &[
                ("B.cs", "class B { static void Main() { System.Console.WriteLine(A.K); } }"),
                ("A.cs", "class A { public const int K = 3; }"),
                ("BTest.cs", "using Xunit;\nclass BTest { B b; }"),
            ],
        ),
    ]
}
