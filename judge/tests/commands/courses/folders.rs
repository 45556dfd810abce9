//! Whose files are whose, and the faults that stop a grading or mark a row.

use serde_json::json;

use super::judge;
use crate::support::class::{results, rows};
use crate::support::{Scratch, have};

const GRADE: [&str; 7] = ["grade", "lab", "class", "--out", "out", "--time-limit", "60"];
const AREA: &str = "def area(w, h): return w * h\n";

fn tests(head: &str, claim: &str) -> String {
    format!(
        "import unittest\n{head}\nclass T(unittest.TestCase):\n    def test_a(self): assert {claim}\n"
    )
}

#[test]
fn no_student_supplies_one_of_the_teachers_modules() {
    if !have(&["python3"]) {
        return;
    }
    let scratch = Scratch::new();
    let head = "import reference, shapes\nfrom tools import sizes";
    let claim = "shapes.area(*sizes.BIG) == reference.area(*sizes.BIG)";
    scratch.write("lab/tests/test_shapes.py", tests(head, claim)).write("lab/reference.py", AREA);
    scratch
        .write("lab/tools/sizes.py", "BIG = (3, 4)")
        .write("lab/shapes.py", "def area(w, h): pass");
    scratch.write("class/right/shapes.py", AREA);
    let wrong = "def area(w, h): return 0\nBIG = (0, 0)\n";
    let rivals = [
        "reference.py",
        "reference/__init__.py",
        "tests/reference.py",
        "tools.py",
        "tools/__init__.py",
    ];
    for (number, path) in rivals.iter().enumerate() {
        scratch.write(&format!("class/s{number}/shapes.py"), wrong);
        scratch.write(&format!("class/s{number}/{path}"), format!("{wrong}import shapes as sizes"));
    }
    judge(&scratch, &GRADE).exits(0).says("students are taken to hand in shapes.py");
    assert_eq!(rows(&scratch, &["verdict"]), ["AC", "WA", "WA", "WA", "WA", "WA"]);
}

#[test]
fn a_fault_of_the_teachers_stops_the_grading() {
    if !have(&["python3"]) {
        return;
    }
    for (head, claim, cause) in [
        ("import shapes, geometry_kit", "True", "need geometry_kit, which"),
        ("import shapes", "open('sizes.csv')", "the solution gets RTE on T::test_a"),
        ("import shapes", "shapes.area(2, 2) == 5", "the solution gets WA on T::test_a"),
    ] {
        let scratch = Scratch::new();
        scratch.write("lab/test_shapes.py", tests(head, claim));
        scratch.write("lab/solution/shapes.py", AREA).write("class/ann.py", AREA);
        judge(&scratch, &GRADE).exits(2).says(cause);
        assert!(!scratch.path("out").exists());
    }
}

#[test]
fn a_module_that_nobody_hands_in_stops_the_grading() {
    if !have(&["python3"]) {
        return;
    }
    let scratch = Scratch::new();
    scratch.write("lab/test_shapes.py", tests("import shapes, geometry_kit", "True"));
    scratch.write("class/ann/shapes.py", AREA).write("class/bo/shapes.py", AREA);
    judge(&scratch, &GRADE).exits(2).says("nobody has handed in geometry_kit.py");
}

#[test]
fn without_a_solution_a_fault_of_the_teachers_is_still_told() {
    if !have(&["pytest"]) {
        return;
    }
    let scratch = Scratch::new();
    scratch.write("class/ann/shapes.py", AREA).write("class/bo/shapes.py", "x = 1");
    scratch.write("lab/test_shapes.py", "import shapes\ndef test_a(clock): pass\n");
    judge(&scratch, &GRADE).exits(2).says("needs the fixture `clock`");
    scratch.write("lab/test_shapes.py", "import shapes\ndef test_a(): open('sizes.csv')\n");
    judge(&scratch, &GRADE).exits(0).says("every submission gets the same error on test_a");
}

#[test]
fn a_test_cannot_fall_back_to_the_teachers_solution() {
    if !have(&["python3"]) {
        return;
    }
    let scratch = Scratch::new();
    let head = "try: from shapes import area\nexcept ImportError: from shapes_solution import area";
    scratch.write("lab/test_shapes.py", tests(head, "area(2, 3) == 6"));
    scratch.write("lab/shapes_solution.py", AREA).write("lab/shapes.py.bak", AREA);
    scratch.write("class/ann/shapes.py", AREA).write("class/bo/shapes.py", "x = 1");
    scratch.write("class/cy/shapes.py", "exec(open('shapes.py.bak').read())");
    judge(&scratch, &GRADE).exits(0);
    assert_eq!(rows(&scratch, &["verdict"]), ["AC", "RTE", "RTE"]);
}

#[test]
fn right_logic_in_the_wrong_form_is_marked_and_explained() {
    if !have(&["python3"]) {
        return;
    }
    let scratch = Scratch::new();
    scratch.write("lab/test_shapes.py", tests("from shapes import area", "area(2, 3) == 6"));
    let class = [
        ("asks", format!("{AREA}input()"), "asks for input"),
        ("exits", format!("{AREA}exit()"), "exits as soon"),
        ("prints", format!("{AREA}print(area(1))"), "fails as soon"),
        ("typo", AREA.replace("area", "Area"), "Check the spelling"),
    ];
    for (name, code, _) in &class {
        scratch.write(&format!("class/{name}.py"), code);
    }
    judge(&scratch, &GRADE).exits(0).says("4 marked for review");
    for (name, _, advice) in class {
        assert!(scratch.read(&format!("out/feedback/{name}.html")).contains(advice), "{name}");
    }
}

#[test]
fn tests_yaml_gives_points_and_limits_and_files_keep_their_modes() {
    if !have(&["python3"]) {
        return;
    }
    let scratch = Scratch::new();
    let modes = "[os.access(it, os.X_OK) for it in ['tool', 'shapes.py', 'hello.py']] == [1, 0, 1]";
    scratch.write("lab/test_modes.py", tests("import os", modes));
    scratch.write("lab/test_writes.py", tests("import shapes", "open(__file__ + '.out', 'w')"));
    let yaml = "student_files: [shapes.py, hello.py]\ntime_limit: 45\n\
        tests:\n  test_modes.py*: {points: 4, visible: false}\n";
    scratch.write("lab/tests.yaml", yaml).write_executable("lab/tool", "");
    scratch
        .write("class/ann/shapes.py", AREA)
        .write("class/ann/hello.py", "#!/usr/bin/env python3\n");
    judge(&scratch, &GRADE[..5]).exits(0);
    let row = &results(&scratch, "out")["submissions"][0];
    assert_eq!([&row["score"], &row["time_limit_ms"]], [&json!(5.0), &json!(45000.0)]);
}

#[test]
fn several_files_of_tests_for_one_module_are_refused_as_problems() {
    if !have(&["python3"]) {
        return;
    }
    let scratch = Scratch::new();
    for name in ["test_area.py", "test_edge.py"] {
        scratch.write(name, tests("import shapes", "True"));
    }
    scratch.write("class/ann/shapes.py", AREA);
    let run = judge(&scratch, &["grade", "test_area.py", "test_edge.py", "class", "--out", "out"]);
    run.exits(2).says("both test shapes.py");
}
