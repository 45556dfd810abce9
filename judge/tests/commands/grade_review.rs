//! `judge grade` says where it guessed, and what it left out.

use crate::support::class::{
    GRADE, classroom, half_right, program, results, right, rows, with, zip,
};
use crate::support::{Scratch, have};

const REVIEWED: [&str; 4] = ["student", "verdict", "score", "review"];
const PACKAGE: &str = "problem_format_version: 2025-09\nname: Sum\nlimits: {time_limit: 5}\n";

fn product() -> String {
    program(r#"printf("%ld\n", a * b);"#)
}

#[test]
fn a_chosen_program_keeps_its_score_and_is_marked_everywhere_but_on_the_students_page() {
    let scratch = classroom();
    scratch
        .write("class/s1/main.c", program(r#"puts("Hello, World!");"#))
        .write("class/s1/homework.c", right())
        .write("class/s2/main.c", right())
        .write("class/s2/README.md", "done")
        .write("class/s3/main.c", half_right());
    let reason = "s1/homework.c is not part of the program main.c";
    let outcome = scratch.judge(&GRADE).exits(0).says("1 marked for review.");
    outcome.says(&format!("Marked for review\n  s1 on sum, WA (0): {reason}"));
    assert_eq!(
        rows(&scratch, &REVIEWED),
        [&format!("s1 WA 0 {reason}"), "s2 AC 100 ", "s3 WA 50 "]
    );
    assert!(scratch.read("out/results.csv").lines().next().unwrap().ends_with(",message,review"));
    assert_eq!(results(&scratch, "out")["submissions"][0]["review"][0], reason);
    assert!(scratch.read("out/report.html").contains(&format!("<mark>review</mark> {reason}")));
    assert!(!scratch.read("out/feedback/s1.html").contains(reason));
}

#[test]
fn work_that_cannot_be_read_is_marked() {
    let scratch = classroom();
    let cases = [
        ("s1/work.7z", "is an archive"),
        ("s2.tar.gz", "is an archive"),
        ("s3/work.ipynb", "is a notebook"),
        ("s4.c.txt", "its second extension"),
        ("s5/work.txt", "looks like code"),
        ("s6/work.hs", "not a program in a known language"),
        ("s7/work.zip", "not a readable zip"),
        ("s8_18_assignsubmission_onlinetext/onlinetext.html", "is online text"),
        ("s9_19_link.html", "is a link"),
    ];
    for (path, _) in cases {
        scratch.write(&format!("class/{path}"), right());
    }
    scratch.write("class/t/main.c", half_right()).write("class/t/fixed.c.txt", right());
    scratch.judge(&GRADE).exits(0).says("10 marked for review");
    let rows = rows(&scratch, &REVIEWED);
    for (number, (row, (path, reason))) in (1..).zip(rows.iter().zip(cases)) {
        assert!(
            row.starts_with(&format!("s{number} CE 0 {path} ")) && row.contains(reason),
            "{row}"
        );
    }
    assert!(rows[9].starts_with("t WA 50 t/fixed.c.txt is not a program"), "{rows:?}");
}

#[test]
fn a_slight_doubt_counts_only_where_points_are_lost() {
    let scratch = classroom();
    for (student, source) in [("s1", right()), ("s2", half_right())] {
        scratch.write(&format!("class/{student}/sum_test.c"), source);
    }
    scratch.judge(&GRADE).exits(0);
    assert_eq!(
        rows(&scratch, &REVIEWED),
        ["s1 AC 100 ", "s2 WA 50 s2/sum_test.c may be only a unit test"]
    );
}

#[test]
fn a_later_upload_is_graded_or_marked() {
    let scratch = classroom();
    let attempt = |day| format!("class/Lab_1_s_3_attempt_2024-03-0{day}-10-00-59_main.c");
    scratch
        .write("class/s1_14_103_main.c", half_right())
        .write("class/s1_LATE_14_203_main_v2.c", right())
        .write("class/s2_15_104_main.c", half_right())
        .write("class/s2_LATE_15_204_main-1.c", right())
        .write(&attempt(1), half_right())
        .write(&attempt(2), right())
        .write("class/Lab_1_t_attempt_2024-03-01-10-00-59_main.c", right());
    scratch.judge(&GRADE).exits(0);
    assert_eq!(
        rows(&scratch, &REVIEWED),
        [
            "s1 WA 50 s1_LATE_14_203_main_v2.c is not part of the program main.c",
            "s2 AC 100 s2_15_104_main.c was handed in again as s2_LATE_15_204_main-1.c",
            "s_3 AC 100 Lab_1_s_3_attempt_2024-03-01-10-00-59_main.c is older than the attempt of \
             2024-03-02-10-00-59",
            "t AC 100 ",
        ]
    );
}

#[test]
fn canvas_names_may_hold_underscores_and_short_ids() {
    let scratch = classroom();
    for (number, who) in ["s1_7", "s2_103", "team_12_102", "team_a_101"].iter().enumerate() {
        scratch
            .write(&format!("class/{who}_50{number}1_main.c"), "#include \"all.h\"\n")
            .write(&format!("class/{who}_50{number}2_all.h"), right());
    }
    scratch.judge(&GRADE).exits(0);
    assert_eq!(
        rows(&scratch, &REVIEWED),
        ["s1 AC 100 ", "s2 AC 100 ", "team_12 AC 100 ", "team_a AC 100 "]
    );
}

#[test]
fn a_name_that_may_be_nobodys_or_somebody_elses_is_marked() {
    let scratch = classroom();
    for path in ["main.c", "work(1).c", "S One.c", "s_one.c", "s2.c", "s2/main.c", "sum/main.c"] {
        scratch.write(&format!("class/{path}"), right());
    }
    scratch.write("class/s3/main.c", right()).judge(&GRADE).exits(0);
    assert_eq!(
        rows(&scratch, &["student", "review"]),
        [
            "main main.c is treated as a student's, but names no student",
            "S One S One and s_one are treated as two students",
            "s2 s2 is treated as one student with 2 programs, of which the best counts",
            "s2 s2 is treated as one student with 2 programs, of which the best counts",
            "s3 ",
            "s_one s_one and S One are treated as two students",
            "sum sum is treated as a student, but is a problem's name",
            "work(1) work(1).c is treated as a student's, but names no student",
        ]
    );
}

#[test]
fn plain_folders_are_problems_if_the_students_named_their_files_so() {
    let scratch = Scratch::new();
    for (problem, answer) in [("sum", "7\n"), ("product", "12\n")] {
        scratch.write(&format!("hw/{problem}/1.in"), "3 4\n");
        scratch.write(&format!("hw/{problem}/1.ans"), answer);
    }
    scratch.write("class/s1/sum.c", right()).write("class/s1/product.c", product());
    let grade = ["grade", "hw", "class", "--out", "out"];
    scratch.judge(&grade).exits(0).says("hw is treated as the problems product, sum");
    assert_eq!(scratch.read("out/totals.csv"), "student,product,sum,total\ns1,100,100,200\n");
    assert!(scratch.read("out/report.html").contains("hw is treated as the problems"));

    scratch.write("class/s1/notes.ipynb", "").write("class/s4/work.7z", "");
    scratch.judge(&grade).exits(0).says("hw is treated as the problems");

    scratch.write("class/s2.c", right()).write("class/s3.c", right());
    scratch.judge(&grade).exits(0).says("hw is treated as one problem; if product, sum are");
    assert!(scratch.read("out/totals.csv").starts_with("student,hw,total\n"));

    scratch
        .write("hw/sum/problem.yaml", PACKAGE)
        .write("hw/sum/data/secret/1.in", "3 4\n")
        .write("hw/sum/data/secret/1.ans", "7\n");
    scratch.judge(&grade).exits(0).says("hw/product is no package and is left out");
}

#[test]
fn github_classrooms_folders_give_problems_and_users() {
    let scratch = classroom();
    scratch
        .write("product/1.in", "3 4\n")
        .write("product/1.ans", "12\n")
        .write("class/sum-submissions/sum-s-1/main.c", right())
        .write("class/sum-submissions/sum-s-1/.git/HEAD", "")
        .write("class/product-submissions/product-s-1/main.c", product());
    scratch.judge(&["grade", "sum", "product", "class", "--out", "out"]).exits(0);
    assert_eq!(rows(&scratch, &REVIEWED), ["s-1 AC 100 "; 2]);
}

#[test]
fn whoever_is_missing_from_a_later_download_is_named() {
    let scratch = classroom();
    let [first, second] = [1, 2].map(|id| format!("S{id}_{id}_assignsubmission_file/a.c"));
    let (half, whole) = (half_right(), right());
    scratch.write("all.zip", zip(&[(&first, half.as_bytes()), (&second, whole.as_bytes())]));
    scratch.write("late.zip", zip(&[(&first, whole.as_bytes())]));
    scratch.judge(&["grade", "sum", "all.zip", "--out", "out"]).exits(0);
    let line = "S2 on sum: was AC (100), and is gone from the results";
    scratch.judge(&["grade", "sum", "late.zip", "--out", "out"]).exits(0).says(line);
    assert!(scratch.read("out/report.html").contains(line));
    assert_eq!(results(&scratch, "out")["gone"].as_array().unwrap().len(), 1);
}

#[test]
fn a_language_without_the_driver_is_marked() {
    if !have(&["python3"]) {
        return;
    }
    let scratch = Scratch::new();
    scratch
        .write("sum/problem.yaml", PACKAGE)
        .write("sum/data/secret/1.in", "3 4\n")
        .write("sum/data/secret/1.ans", "7\n")
        .write("sum/include/python3/main.py", "import adder\nprint(adder.add(3, 4))\n")
        .write("class/s1/adder.py", "def add(a, b):\n    return a + b\n")
        .write("class/s2.c", right());
    // The second time, every result comes from the journal.
    for _ in 0..2 {
        scratch.judge(&GRADE).exits(0);
        assert_eq!(
            rows(&scratch, &REVIEWED),
            [
                "s1 AC 100 ",
                "s2 AC 100 it is in c, so it ran without the problem's driver for python3"
            ]
        );
    }
}

#[test]
fn students_see_the_teams_message_and_the_hint_but_never_the_jurys() {
    let scratch = Scratch::new();
    let validator = "#!/bin/sh\necho FOR-JURY > \"$3/judgemessage.txt\"\necho FOR-JURY >&2\n\
                     echo \"FOR-TEAM-$(cat \"$2\")\" > \"$3/teammessage.txt\"\nexit 43\n";
    scratch
        .write("sum/problem.yaml", PACKAGE)
        .write_executable("sum/output_validator/run", validator)
        .write("sum/data/secret/1.yaml", "hint: THE-HINT\n")
        .write("class/s1.c", right());
    for group in ["sample", "secret"] {
        scratch.write(&format!("sum/data/{group}/1.in"), "3 4\n");
        scratch.write(&format!("sum/data/{group}/1.ans"), group);
    }
    for feedback in ["public", "full"] {
        scratch.judge(&with(&GRADE, &["--feedback", feedback])).exits(0);
        let page = scratch.read("out/feedback/s1.html");
        let shown = ["FOR-TEAM-sample", "FOR-TEAM-secret", "THE-HINT", "FOR-JURY"];
        assert_eq!(shown.map(|text| page.contains(text)), [true, true, true, false], "{feedback}");
        assert!(scratch.read("out/report.html").contains("FOR-JURY"));
    }
}

#[test]
fn excel_gets_a_byte_order_mark_and_nothing_else_changes() {
    let scratch = classroom();
    scratch.write("class/élève.c", right());
    let tables = || ["out/results.csv", "out/totals.csv"].map(|path| scratch.read(path));
    scratch.judge(&GRADE).exits(0);
    let plain = tables();
    assert_eq!(plain[1], "student,sum,total\nélève,100,100\n");
    scratch.judge(&with(&GRADE, &["--excel"])).exits(0);
    assert_eq!(tables(), plain.map(|table| format!("\u{feff}{table}")));
}

#[test]
fn control_characters_in_names_reach_no_output_and_break_no_rerun() {
    const NAME: &str = "a\x1b[2J\x07\r\n'\"%s\\\u{9b}\u{202e}";
    let scratch = Scratch::new();
    let solution = format!("class/{NAME}.c");
    scratch
        .write(&format!("{NAME}/{NAME}/{NAME}\n.in"), "3 4\n")
        .write(&format!("{NAME}/{NAME}/{NAME}\n.ans"), "8\n")
        .write(&format!("class/{NAME}.txt"), "")
        .write(&solution, right());
    let graded = scratch.judge(&["grade", NAME, "class", "--out", "out"]).exits(0);
    let run = scratch.judge(&["run", NAME, &solution, "--html", "run.html"]).exits(1);
    let page = std::fs::read_dir(scratch.path("out/feedback")).unwrap().next().unwrap().unwrap();
    let files =
        ["run.html", "out/report.html", "out/results.csv", "out/totals.csv", "out/junit.xml"];
    let files = files.into_iter().map(|path| scratch.path(path)).chain([page.path()]);
    let files = files.map(|path| std::fs::read_to_string(path).unwrap());
    for text in files.chain([graded.stdout, graded.stderr, run.stdout.clone(), run.stderr]) {
        assert!(!text.contains(['\x1b', '\x07', '\r', '\u{9b}', '\u{202e}']), "{text:?}");
    }

    let rerun = run.stdout.lines().find_map(|line| line.strip_prefix("  rerun: judge ")).unwrap();
    let mut shell = std::process::Command::new("bash");
    shell.args(["-c", &format!("\"$0\" {rerun}"), crate::support::JUDGE]);
    shell
        .current_dir(scratch.path(""))
        .env("JUDGE_CACHE_DIR", crate::support::cache_of_this_build());
    crate::support::Outcome::of(&mut shell).exits(1).says("0 of 1 test passed");
}

#[test]
fn a_program_that_fails_for_its_form_is_marked_and_its_student_advised() {
    if !crate::support::have(&["python3"]) {
        return;
    }
    let scratch = classroom();
    let sum = "print(sum(map(int, input().split())))\n";
    let class = [
        ("a.py", format!("def main():\n    {sum}"), "prints nothing", "calls your functions"),
        ("b.py", format!("print('Sum:')\n{sum}"), "4 of 4 tests fail only", "no prompts"),
        ("c.py", format!("{sum}input()"), "reads more input", "do not wait for a key"),
        ("d.py", "print(int(input()) + int(input()))".into(), "another layout", "share a line"),
        ("e.py", "print(open('C:/in.txt').read())".into(), "opens a file", "standard input"),
        ("f.py", format!("{sum}exit(1)"), "the exit status", "end normally"),
        ("g.c", "int add(int a, int b) { return a + b; }".into(), "no main", "Add one"),
        ("h.py", "print(11)".into(), "", ""),
        ("i.py", "1 / 0".into(), "", ""),
    ];
    for (file, code, ..) in &class {
        scratch.write(&format!("class/{file}"), code);
    }
    scratch.judge(&GRADE).exits(0).says("no test of sum is visible");
    for (review, (file, _, reason, advice)) in rows(&scratch, &["review"]).iter().zip(&class) {
        let page = scratch.read(&format!("out/feedback/{}.html", &file[..1]));
        assert!(review.contains(reason) && page.contains(advice), "{file}: {review}");
        assert_eq!([review.is_empty(), !page.contains("How to fix")], [reason.is_empty(); 2]);
    }
}

#[test]
fn ordinary_files_are_not_listed_and_common_ones_share_a_line() {
    let scratch = classroom();
    for student in ["s1", "s2", "s3"] {
        for file in ["README.md", "LICENSE", ".gitignore", ".git/HEAD", "prices.csv"] {
            scratch.write(&format!("class/{student}/{file}"), "words");
        }
        scratch.write(&format!("class/{student}/a.sh"), format!("echo 11 # {student}"));
    }
    scratch.write("class/s2/essay.pdf", "");
    let listed = "Not graded\n  \
        prices.csv is not a program in a known language (3 files of this name)\n  \
        s2/essay.pdf is not a program in a known language\n\n";
    scratch.judge(&GRADE).exits(0).says(listed);
}

#[test]
fn compiler_flags_reach_only_the_language_that_they_are_for() {
    let scratch = classroom();
    let adds = crate::support::class::program(r#"printf("%ld\n", a + N);"#);
    scratch.write("class/s1.c", adds).write("class/s2.sh", "read a b; echo $((a + b))");
    let grade = |flags| scratch.judge(&with(&GRADE, &["--compile-flags", flags]));
    for (flags, scores) in [("-DN=10", ["100", "100"]), ("c=-Wall -DN='5 + 4'", ["0", "100"])] {
        grade(flags).exits(0);
        assert_eq!(rows(&scratch, &["score"]), scores);
    }
    grade("-Wnonsense").exits(0).says("no submission compiles with the flags `-Wnonsense`");
    grade("see=-O2").exits(2).says("no language is called see");
    scratch.write("class/s3.rs", "fn main() {}");
    grade("-DN=10").exits(2).says("the class writes in c, rust; say which");
}

#[test]
fn a_page_on_unit_tests_has_their_docstrings_and_the_advice() {
    if !crate::support::have(&["python3"]) {
        return;
    }
    let scratch = Scratch::new();
    let tests = "import unittest\nfrom adder import add\n\nclass T(unittest.TestCase):\n    \
        def test_small(self):\n        '''Adds small numbers'''\n        self.assertEqual(add(1, 2), 3)\n    \
        def test_zero(self):\n        self.assertEqual(add(0, 0), 0)\n";
    scratch.write("test_adder.py", tests);
    scratch.write("class/s1/adder.py", "def add(a, b): return a + b\ninput()\n");
    scratch.judge(&["grade", "test_adder.py", "class", "--out", "out"]).exits(0).says("1 marked");
    let page = scratch.read("out/feedback/s1.html");
    let parts =
        ["__main__", "marked for your teacher", "One error stopped 2", "Adds small numbers"];
    parts.iter().fold(&*page, |rest, part| rest.split_once(part).expect(part).1);
}
