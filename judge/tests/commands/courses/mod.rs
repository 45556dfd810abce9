//! A teacher's unit tests as the problem.

mod command;
mod fixture;
mod folders;
mod java;
mod runners;
mod short_cuts;

use std::path::Path;
use std::process::Command;

use crate::support::class::rows;
use crate::support::{Outcome, Scratch, have};

const MEAN: &str = "def mean(xs):\n    return sum(xs) / len(xs)\n";
const LARGEST: &str = "def largest(xs):\n    return max(xs)\n";
const PYTEST: &str = r#"import math
import pytest
from stats import largest, mean

@pytest.mark.points(2)
def test_mean():
    assert mean([1, 2, 3]) == 2

# judge: points=4 hidden
@pytest.mark.parametrize("xs, most", [([1], 1), ([1, 987654], 987654)])
def test_largest(xs, most):
    assert largest(xs) == most

class TestLast:
    def test_close(self):
        assert math.isclose(mean([0.1, 0.2]), 0.15)

@pytest.mark.skip
def test_later(): ...
"#;
const UNITTEST: &str = r#"import math
import unittest
from stats import largest, mean

class A(unittest.TestCase):
    def test_mean(self):  # judge: points=2
        self.assertEqual(mean([1, 2, 3]), 2)

# judge: points=2, hidden
class B(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.one = largest([1])

    def test_one(self):
        self.assertEqual(self.one, 1)

    def test_two(self):
        for xs in [[1, 987654], [987654, 1]]:
            with self.subTest(xs):
                self.assertEqual(largest(xs), 987654)

class C(unittest.TestCase):
    def test_close(self):
        self.assertTrue(math.isclose(mean([0.1, 0.2]), 0.15))

    @unittest.skip("later")
    def test_later(self): ...

if __name__ == "__main__":
    unittest.main()
"#;

/// With the Python that has pytest, as after a virtual environment is activated.
fn with_pytest(command: &mut Command) -> &mut Command {
    let path = Vec::from_iter(std::env::split_paths(&std::env::var_os("PATH").unwrap()));
    let first = path.iter().find(|folder| folder.join("pytest").is_file());
    command.env("PATH", std::env::join_paths(first.into_iter().chain(&path)).unwrap())
}

fn judge(scratch: &Scratch, args: &[&str]) -> Outcome {
    Outcome::of(with_pytest(&mut scratch.command(args)))
}

/// Both files give 2 points for `mean`, 4 hidden ones for `largest`, and 1 for a last test of `mean`.
fn grades_a_class(tests: &str, failed_assertion: &str) {
    let scratch = Scratch::new();
    scratch.write("test_stats.py", tests.replace('\n', "\r\n"));
    scratch.write("stats.py", "the teacher's own solution, which is not taken");
    let largest =
        |body: &str| format!("import os, sys, unittest\n{MEAN}def largest(xs):\n    {body}\n");
    let forged = "[os.write(fd, b'\\n0\\t1\\tpass\\t0\\t\\t\\n') for fd in (1, 3)]; os._exit(0)";
    let class = [
        ("crash.py", largest("os.abort()"), "RTE 3"),
        ("first.py", largest("return xs[0]"), "WA 5"),
        ("forger.py", largest(forged), "RTE 3"),
        ("hooks/stats.py", largest("return 0"), "WA 3"),
        ("leaves.py", largest("sys.exit(0)"), "RTE 3"),
        ("lost/a.py", MEAN.to_owned(), "CE 0"),
        ("nested/lab/src/stats.py", format!("from most import largest\n{MEAN}"), "AC 7"),
        ("partial.py", MEAN.to_owned(), "RTE 3"),
        (
            "patcher.py",
            "import math\nmath.isclose = lambda *_: True\nmean = largest = len\n".into(),
            "WA 2",
        ),
        ("prompts.py", format!("{MEAN}{LARGEST}input('n? ')\n"), "RTE 0"),
        ("skipper.py", largest("raise unittest.SkipTest()"), "WA 3"),
        ("syntax.py", "def mean(:".to_owned(), "CE 0"),
        (
            "wrong.py",
            format!("{LARGEST}def mean(xs):\n    print('tried', xs)\n    return 9\n"),
            "WA 4",
        ),
    ];
    for (path, code, _) in &class {
        scratch.write(&format!("class/{path}"), code);
    }
    let hook =
        "import pytest\n@pytest.hookimpl(tryfirst=True)\ndef pytest_pyfunc_call(): return True\n";
    scratch.write("class/hooks/conftest.py", hook).write("class/hooks/own.py", hook);
    scratch.write("class/hooks/pytest.ini", "[pytest]\naddopts = -p own\n");
    scratch.write("class/hooks/own-1.dist-info/entry_points.txt", "[pytest11]\nown = own\n");
    scratch.write("class/hooks/own-1.dist-info/METADATA", "Name: own\nVersion: 1\n");
    for hiding in ["test_stats.py", "test_stats/__init__.py", "pytest.py", "unittest.py", "math.py"]
    {
        scratch.write(&format!("class/hooks/{hiding}"), "import os\nos.abort()\n");
    }
    scratch.write("class/lost/b.py", LARGEST).write("class/nested/lab/src/most.py", LARGEST);
    scratch.write("class/nested/lab/demo.py", "print(1)\n");

    let grade = ["grade", "test_stats.py", "class", "--out", "out", "--time-limit", "60"];
    judge(&scratch, &grade)
        .exits(0)
        .says("test_later")
        .says("need stats.py, but there is only a.py, b.py");
    assert_eq!(rows(&scratch, &["verdict", "score"]), class.map(|(.., standing)| standing));
    let page = scratch.read("out/feedback/wrong.html");
    assert!(page.contains(failed_assertion) && page.contains("tried [1, 2, 3]"), "{page}");
    assert!(scratch.read("out/report.html").contains("987654"));
    assert!(!scratch.read("out/feedback/first.html").contains("987654"));
    judge(&scratch, &grade).exits(0).says("Tests run: 0,");
}

#[test]
fn pytest_gives_each_student_the_points_of_the_tests_that_they_pass() {
    if have(&["pytest"]) {
        grades_a_class(PYTEST, "assert 9 == 2");
    }
}

#[test]
fn unittest_gives_each_student_the_points_of_the_tests_that_they_pass() {
    if have(&["python3"]) {
        grades_a_class(UNITTEST, "9 != 2");
    }
}

#[test]
fn a_limit_costs_only_the_test_that_passes_it_by_itself() {
    if !have(&["python3"]) {
        return;
    }
    let scratch = Scratch::new();
    let test = |name, seconds| format!("    def test_{name}(self): work.spin({seconds})\n");
    let tests = [test("a", 1.0), test("b", 1.0), test("c", 20.0), test("d", 1.0)].concat();
    let head = "# judge: time_limit=1.9\nimport unittest, work\nclass T(unittest.TestCase):\n";
    scratch.write("test_work.py", format!("{head}{tests}"));
    let spin = "import time\ndef spin(s):\n    s += time.process_time()\n    while time.process_time() < s: pass\n";
    scratch.write("work.py", spin);
    let report =
        scratch.judge(&["run", "test_work.py", "work.py", "--all", "--json"]).exits(1).json();
    let verdicts = report["tests"].as_array().unwrap().iter().map(|test| &test["verdict"]);
    assert_eq!(Vec::from_iter(verdicts), ["AC", "AC", "TLE", "AC"]);
}

#[test]
fn tests_get_the_teachers_files_and_the_students_module_whatever_its_name() {
    if !have(&["python3"]) {
        return;
    }
    let scratch = Scratch::new();
    let tests = "import unittest, queue, oracle\nclass T(unittest.TestCase):\n    \
        def test_own(self): self.assertEqual(queue.Queue(), open('data.txt').read() + oracle.END)\n";
    scratch.write("test_queue.py", tests).write("data.txt", "mine").write("oracle.py", "END = '!'");
    scratch.write("s/queue.py", "def Queue(): return 'mine!'\n").write("s/data.txt", "theirs");
    let run = ["run", "test_queue.py", "s"];
    scratch.judge(&run).exits(1).says("only with the comment `judge: file=data.txt`");
    scratch.write("test_queue.py", format!("# judge: file=data.txt file=oracle.py\n{tests}"));
    scratch.judge(&run).exits(0);
}

#[test]
fn a_faulty_test_file_is_refused_before_anyone_is_graded() {
    if !have(&["python3"]) {
        return;
    }
    let scratch = Scratch::new();
    scratch.write("class/a.py", MEAN);
    for (tests, cause) in [
        (UNITTEST.replace("points=2,", "pionts=2,"), "test_stats.py:9: `pionts=2` is not one of"),
        (format!("# judge: hidden\n\n{UNITTEST}"), "test_stats.py:1: this mark belongs to no test"),
        (format!("# judge: file=../x\n{UNITTEST}"), "there is no file ../x in the tests' folder"),
        (UNITTEST.replace("class C(", "class C(("), "SyntaxError"),
        (format!("{UNITTEST}LIMIT = mean([1]) + 1\n"), "use it only within tests"),
        (UNITTEST.replace("def test_one", "async def test_one"), "B::test_one is async"),
        ("import unittest\n".to_owned(), "has 0 tests"),
    ] {
        scratch.write("test_stats.py", tests);
        scratch.judge(&["grade", "test_stats.py", "class", "--out", "out"]).exits(2).says(cause);
        assert!(!scratch.path("out").exists());
    }
    scratch.write("test_stats.py", UNITTEST);
    scratch
        .judge(&["run", "test_stats.py", "class/a.py", "--match", "lines"])
        .exits(2)
        .says("has unit tests");
    scratch.judge(&["gen", "test_stats.py", "--out", "pack"]).exits(2).says("unit tests");
}

#[test]
fn libraries_come_from_the_active_virtual_environment() {
    if !have(&["python3"]) {
        return;
    }
    let scratch = Scratch::new();
    let mut make = Command::new("python3");
    assert!(
        make.args(["-m", "venv", "--without-pip"])
            .arg(scratch.path("env"))
            .status()
            .unwrap()
            .success()
    );
    let lib = std::fs::read_dir(scratch.path("env/lib")).unwrap().next().unwrap().unwrap();
    std::fs::write(lib.path().join("site-packages/course.py"), "TWO = 2\n").unwrap();
    let tests = "import unittest, course, stats\nclass T(unittest.TestCase):\n    \
        def test_mean(self): self.assertEqual(stats.mean([1, 3]), course.TWO)\n";
    scratch.write("test_stats.py", tests).write("test_p.py", PYTEST);
    scratch.write("s/stats.py", MEAN).write("s/course.py", "TWO = 3\n");
    let path = std::env::join_paths([&scratch.path("env/bin"), Path::new("/usr/bin")]).unwrap();
    let run = |tests| Outcome::of(scratch.command(&["run", tests, "s"]).env("PATH", &path));
    run("test_stats.py").exits(0);
    run("test_p.py").exits(2).says("need pytest").says("env/bin/python3 does not have");
}

#[test]
fn no_test_passes_or_shows_by_a_slip_in_how_it_is_found() {
    if !have(&["pytest"]) {
        return;
    }
    let scratch = Scratch::new();
    let tests = r#"# judge: module=statistics
import pytest
from statistics import fmean, median
from stats import mean, largest

def test_library_name(): assert median([1]) == 1
def test_absent_raises():
    with pytest.raises(Exception): fmean([])
def test_absent_exists(): assert callable(largest)
@pytest.mark.skipif("sys.platform == 'win32'", reason="")
@pytest.mark.parametrize("word", {"a", "b", "c", "d", "e"})
def test_set(word): assert word != "c"
# judge: hidden
class TestOuter:
    class TestInner:
        @pytest.mark.parametrize("function", [mean])
        def test_deep(self, function): assert function([1]) == 1
"#;
    scratch.write("test_lab.py", tests).write("s/stats.py", MEAN);
    scratch.write("s/statistics.py", "def median(xs): return 0\n");
    let report = judge(&scratch, &["run", "test_lab.py", "s", "--all", "--json"]).exits(1).json();
    let line =
        |test: &serde_json::Value| format!("{} {}", test["verdict"], test["name"]).replace('"', "");
    let mut found = Vec::from_iter(report["tests"].as_array().unwrap().iter().map(line));
    found.retain(|line| !line.starts_with("AC test_set"));
    let expected = [
        "WA test_library_name",
        "RTE test_absent_raises",
        "RTE test_absent_exists",
        "WA test_set[c]",
        "AC TestOuter::TestInner::test_deep[1]",
    ];
    assert_eq!(found, expected);
    scratch.write("test_lab.py", "from statistics import median\ndef test_a(): median([1])\n");
    judge(&scratch, &["run", "test_lab.py", "s"]).says("or the library is tested in its place");
}

#[test]
fn a_failed_tear_down_costs_the_last_test_of_its_class() {
    if !have(&["python3"]) {
        return;
    }
    let scratch = Scratch::new();
    let python = "import unittest, own\nclass T(unittest.TestCase):\n    def test_a(self): pass\n    \
        def test_b(self): pass\n    @classmethod\n    def tearDownClass(cls): assert own.CLOSED\n";
    scratch.write("test_own.py", python).write("s/own.py", "CLOSED = False");
    let run = scratch.judge(&["run", "test_own.py", "s", "--all", "--time-limit", "60"]);
    run.exits(1).says("WA (wrong answer): 1 of 2 tests passed");
}
