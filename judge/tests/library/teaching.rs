//! Fixtures as teachers set them: unit tests, and plain folders with a `tests.yaml`.

use crate::fixtures::Fixture;

const UNITTEST: &str = "# judge: time_limit=30\nimport unittest, p\nclass T(unittest.TestCase):\n    \
    def test_a(self): self.assertEqual(p.add(1, 2), 3)  # judge: points=3\n    \
    def test_b(self): self.assertEqual(p.add(2, 2), 4)\n";
const JUNIT: &str = "// judge: time_limit=60\nimport org.junit.jupiter.api.*;\nclass pTest {\n\
    @Test @Tag(\"points=3\") void a() { Assertions.assertEquals(3, Sum.add(1, 2)); }\n\
    @Test void b() { Assertions.assertEquals(4, Sum.add(2, 2)); } }\n";
const DESCRIBED: &str = "time_limit: 30\nmatch: numbers\nomit_prompts: true\nignore_exit_status: true\n\
    tests:\n  1: {points: 2, args: [x], files: [data.txt], outputs: {copy.txt: data.txt}}\n";

pub(crate) fn fixtures() -> Vec<Fixture> {
    let sum = |body| format!("class Sum {{ static int add(int a, int b) {{ {body} }} }}");
    let asks = "import sys\nprint('It is', sum(map(int, input('Give 2: ').split())))\n";
    let copies =
        format!("{asks}open('copy.txt', 'w').write(open('data.txt').read())\nsys.exit(3)\n");
    vec![
        Fixture::empty("unittest", &["python3"])
            .unit_tests("test_p.py", UNITTEST)
            .student("right", "AC 4", &[("mine.py", "def add(a, b): return a + b\n")])
            .student(
                "leaves",
                "RTE 1",
                &[("p.py", "import os\nadd = lambda a, b: 4 if a == b else os._exit(0)\n")],
            )
            .student("other", "CE 0", &[("p.sh", "echo 3\n")]),
        Fixture::empty("junit", &["javac", "/usr/share/java/junit-jupiter-api.jar"])
            .unit_tests("pTest.java", JUNIT)
            .student("three", "WA 3", &[("Sum.java", &sum("return 3;"))]),
        Fixture::empty("described", &["python3"])
            .problem(&[
                ("tests.yaml", DESCRIBED),
                ("1.in", "1 2\n"),
                ("1.ans", "3\n"),
                ("data.txt", "7\n"),
            ])
            .student("right", "AC 2", &[("a.py", &copies)])
            .student("no_file", "WA 0", &[("a.py", asks), ("copy.txt", "7\n")]),
    ]
}
