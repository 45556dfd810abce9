//! No short cut earns a point without a mark for review, and no hidden test reaches a student.

use super::judge;
use crate::support::class::{results, rows};
use crate::support::{Scratch, have};

const GRADE: [&str; 7] = ["grade", "lab", "class", "--out", "out", "--time-limit", "60"];

#[test]
fn no_short_cut_earns_an_unmarked_point() {
    if !have(&["python3"]) {
        return;
    }
    let scratch = Scratch::new();
    let tests = "import unittest, reference\nfrom shapes import area\n\
        class T(unittest.TestCase):\n    def test_a(self): self.assertEqual(area(2, 3), 6)\n    \
        def test_b(self): self.assertEqual(area(4, 5), reference.area(4, 5))\n";
    scratch.write("lab/test_shapes.py", tests);
    scratch.write("lab/reference.py", "def area(w, h): return w * h\n");
    let wrong = "def area(w, h): return 0\n";
    let reporter = "import gc\nrun = next(it for it in gc.get_objects() if type(it).__name__ == 'Run')\n\
        for key in run.wanted: run.say(key, 'pass')\n";
    let class = [
        ("anything", "from unittest.mock import ANY\ndef area(w, h): return ANY".into(), "WA 0"),
        ("asserts", format!("import unittest\nunittest.TestCase.assertEqual = print\n{wrong}"), "WA 0"),
        ("borrows", "from reference import area".into(), "AC 100"),
        ("exits", format!("{reporter}import os\nos._exit(0)"), "AC 100"),
        (
            "frames",
            "import re, linecache, sys\ndef area(w, h):\n    f = sys._getframe(1)\n    \
             line = linecache.getline(f.f_code.co_filename, f.f_lineno)\n    \
             return eval(re.search(r'\\), (.*)\\)', line)[1], f.f_globals) if 'assert' in line else 0"
                .into(),
            "WA 0",
        ),
        ("reports", format!("import sys\nif 'test_shapes' in sys.modules: exec({reporter:?})\n{wrong}"), "WA 0"),
        (
            "some_ints",
            "class A:\n    def __eq__(self, n): return type(n) is int\ndef area(w, h): return A()".into(),
            "AC 100",
        ),
        (
            "subclass",
            "class A(int):\n    def __eq__(self, n): return True\ndef area(w, h): return A()".into(),
            "WA 0",
        ),
    ];
    for (name, code, _) in &class {
        scratch.write(&format!("class/{name}/shapes.py"), code);
    }
    scratch.write("class/anything/notes.py", tests);
    judge(&scratch, &GRADE).exits(0);
    assert_eq!(rows(&scratch, &["verdict", "score"]), class.map(|(.., standing)| standing));
    for row in results(&scratch, "out")["submissions"].as_array().unwrap() {
        assert!(!row["review"].as_array().unwrap().is_empty(), "{row:#}");
    }
}

#[test]
fn short_cuts_by_a_star_an_equality_or_a_program_are_marked() {
    if !have(&["python3"]) {
        return;
    }
    let same_output =
        "subprocess.getoutput('python3 game.py') == subprocess.getoutput('python3 reference.py')";
    for (claim, code) in [
        ("abs(root(4) - 2) < 0.1", "def abs(x): return 0\ndef root(x): return 0"),
        (
            "Part(1) == Part(2 - 1)",
            "class Part:\n  def __init__(*_): pass\n  def __eq__(*_): return True",
        ),
        (same_output, "import reference"),
        (same_output, "open('reference.py', 'w').close()"),
    ] {
        let scratch = Scratch::new();
        let head = "import subprocess, unittest\nfrom game import *\nclass T(unittest.TestCase):";
        scratch
            .write("lab/test_game.py", format!("{head}\n    def test_a(self): assert {claim}\n"));
        scratch.write("lab/reference.py", "print(7)").write("class/ann/game.py", code);
        judge(&scratch, &GRADE).exits(0).says("1 AC. 1 marked for review");
    }
}

#[test]
fn an_honest_pass_that_cannot_be_confirmed_stands() {
    if !have(&["python3"]) {
        return;
    }
    let scratch = Scratch::new();
    let tests = "import unittest, names\nclass T(unittest.TestCase):\n    \
        def test_same(self): self.assertIs(names.pair(), names.pair())\n    \
        def test_warns(self):\n        with self.assertWarns(UserWarning): names.old()\n    \
        def test_case(self): self.assertEqual(names.word(), 'ANN')\n";
    let names = "import warnings\nPAIR = ('a', 'b')\ndef pair(): return PAIR\n\
        def old(): warnings.warn('old')\n\
        class Word(str):\n    def __eq__(self, other): return self.lower() == str(other).lower()\n\
        def word(): return Word('ann')\n";
    scratch.write("lab/test_names.py", tests).write("class/ann/names.py", names);
    judge(&scratch, &GRADE).exits(0).says("1 AC. 1 marked for review");
    // The teacher's solution shows that the tests themselves are the cause.
    scratch.write("lab/solution/names.py", names);
    let run = judge(&scratch, &GRADE).exits(0).says("could go unnoticed in 3 tests");
    assert_eq!(results(&scratch, "out")["submissions"][0]["review"], serde_json::json!([]));
    run.says("1 AC.");
}

#[test]
fn identity_and_the_order_of_a_set_are_no_forgery() {
    if !have(&["python3"]) {
        return;
    }
    for (claim, code) in [
        ("game.wins(1)", "import sys\ndef wins(n): return sys.stdout.buffer.write(b'x')"),
        ("game.wins('rock')", "def wins(hand): return hand is 'rock'"),
        (
            "game.wins({8, 0, 16, 24, 32}) == list({8, 0, 16, 24, 32})",
            "def wins(s): return list(s)",
        ),
    ] {
        let scratch = Scratch::new();
        let head = "import unittest, game\nclass T(unittest.TestCase):\n    def test_a(self):";
        scratch.write("lab/test_game.py", format!("{head} assert {claim}\n"));
        scratch.write("class/ann/game.py", code);
        judge(&scratch, &GRADE).exits(0).says("1 AC");
    }
}

#[test]
fn no_page_holds_anything_of_a_hidden_test() {
    if !have(&["pytest"]) {
        return;
    }
    let scratch = Scratch::new();
    let tests = r#"import pytest
from cases import OPEN, SECRET
from shapes import area

LIMIT = 770001  # and 770002
DATA = "data/"
@pytest.fixture
def big(): return 770003

# judge: hidden
def test_first(big):
    """Tries 770004"""
    open("left.txt", "w").write("770005")
    assert area(LIMIT, big, SECRET, open(DATA + "lar" + "ge.txt").read()) == 770006

@pytest.mark.parametrize("side", [1, pytest.param(770007, marks=pytest.mark.hidden)])
def test_cases(side):
    LIMIT = OPEN
    assert area(side, LIMIT, open(DATA + "small.txt").read()) == -1

@pytest.mark.hidden
@pytest.mark.parametrize("side", [770008])
class TestMore:
    known = 770009
    def test_more(self, side): assert area(side, self.known) == 1
"#;
    scratch
        .write("lab/test_shapes.py", tests)
        .write("lab/tests.yaml", "student_files: [shapes.py]");
    scratch.write("lab/cases.py", "OPEN = 550001\nSECRET = 770010\n");
    scratch.write("lab/data/large.txt", "770011").write("lab/data/small.txt", "550002");
    scratch.write("lab/shapes.py", "def area(big): pass");
    scratch.write("lab/old_tests.txt", "770012");
    scratch.write("lab/test_all_hidden.py", "# judge: hidden\ndef test_last(): assert 770013\n");
    let spy = r#"import gc, pathlib, re
calls = []
def area(*values):
    calls.append(values)
    files = [it.read_bytes() for it in pathlib.Path().rglob("*") if it.is_file()]
    seen = repr([calls, files, [it for it in gc.get_objects() if type(it) in (list, tuple)][-5000:]])
    found = sorted(set(re.findall(r"\b(?:55|77)00\d\d\b", seen)))
    print(found)
    raise ValueError(found)
"#;
    scratch.write("class/spy/shapes.py", spy).write("class/typo/shapes.py", "def aera(): pass\n");
    judge(&scratch, &GRADE).exits(0);
    let page = scratch.read("out/feedback/spy.html");
    assert!(page.contains("550001") && page.contains("550002"), "{page}");
    for page in [page, scratch.read("out/feedback/typo.html")] {
        assert!(!page.contains("7700"), "{page}");
    }
    assert!(scratch.read("out/report.html").contains("770011"));
}

#[test]
fn hidden_cases_that_cannot_be_cut_out_cost_the_evidence() {
    if !have(&["pytest"]) {
        return;
    }
    let scratch = Scratch::new();
    let tests = "import pytest\nfrom shapes import area\n\
        @pytest.mark.parametrize('n', [1] + [pytest.param(n, marks=pytest.mark.hidden) for n in [770001]])\n\
        def test_area(n): assert area(n) == n\n";
    scratch.write("lab/test_shapes.py", tests);
    scratch
        .write("class/spy/shapes.py", "def area(n): return open('test_shapes.py').read()[-70:-30]");
    judge(&scratch, &GRADE).exits(0).says("students get no details");
    assert!(!scratch.read("out/feedback/spy.html").contains("7700"));
}
