//! Input and output as beginners write it: looser matches, prompts, and `tests.yaml`.

use crate::support::class::{GRADE, classroom, results, rows, with};
use crate::support::{Scratch, have};

#[test]
fn a_failure_names_the_flags_that_make_it_pass() {
    let scratch = Scratch::new();
    scratch.write("p/1.in", "").write("p/1.ans", "Sum: 3\n");
    for (script, own, flags) in [
        ("echo 'Sum: 3 '", "--match exact", "--match lines"),
        ("echo 'Sum:  3'", "--match lines", "--match tokens"),
        ("echo 'SUM: 3'", "", "--ignore-case"),
        ("echo 'Welcome! Sum: 3.'", "", "--match contains"),
        ("echo 'The sum: 3'", "", "--match contains --ignore-case"),
        ("echo 'total=3.00'", "", "--match numbers"),
        ("echo 'Sum: 3'; exit 7", "", "--ignore-exit-status"),
    ] {
        scratch.write("a.sh", script);
        let run = |flags: &str| {
            scratch.judge(&with(&["run", "p", "a.sh"], &Vec::from_iter(flags.split_whitespace())))
        };
        run(own).exits(1).says(&format!("1 failed test would pass with {flags}\n"));
        run(flags).exits(0);
    }
    for script in ["echo 'Sum: 33'", "echo 'Sum: 3'; kill -9 $$"] {
        scratch.write("a.sh", script);
        let run = ["run", "p", "a.sh", "--match", "contains", "--ignore-exit-status"];
        assert!(!scratch.judge(&run).exits(1).stderr.contains("would pass"));
    }
    scratch
        .judge(&["run", "p", "a.sh", "--match", "lines", "--tolerance", "1"])
        .exits(2)
        .says("not lines");
}

#[test]
fn prompts_are_left_out_and_all_else_is_as_before() {
    if !have(&["python3"]) {
        return;
    }
    let scratch = classroom();
    let main = "import sys, helper\nassert __name__ == '__main__' and sys.argv == [__file__]\n\
        print(sum(helper.numbers()))\n";
    scratch.write("class/asks/main.py", main);
    scratch.write(
        "class/asks/helper.py",
        "def numbers(): return map(int, input('Two numbers: ').split())",
    );
    scratch
        .write("class/crash.py", "input('x')\n1 / 0\n")
        .write("class/prints.py", "print('n?', sum(map(int, input().split())))");
    let hint =
        "4 failed tests would pass with --match contains; it prints prompts, which --omit-prompts";
    scratch.judge(&GRADE).exits(0).says(&format!("asks on sum: {hint}"));
    assert!(scratch.read("out/report.html").contains(hint));
    assert!(!scratch.read("out/feedback/asks.html").contains("would pass"));
    scratch
        .judge(&with(&GRADE, &["--omit-prompts"]))
        .exits(0)
        .says("at crash.py:2: ZeroDivisionError");
    assert_eq!(rows(&scratch, &["verdict"]), ["AC", "RTE", "WA"]);
    assert!(!results(&scratch, "out").to_string().contains("__judge__"));
}

const DESCRIBED: &str = "\u{feff}match: Numbers\r\ntests:\r\n  '*': {args: '--top \"a b\"', files: [input.txt]}\r\n  \
    1: {visible: yes, points: 0.5}\r\n  2: {points: 3, outputs: {report.txt: more/output.txt}}\r\n";

fn described() -> Scratch {
    let scratch = Scratch::new();
    for number in 1..=3 {
        scratch.write(&format!("sum/{number}.in"), format!("{number}00{number}\n"));
        scratch.write(&format!("sum/{number}.ans"), format!("{number}00{number} 2 7\n"));
    }
    scratch.write("sum/input.txt", "7\n").write("sum/more/output.txt", "42\n");
    scratch.write("sum/tests.yaml", DESCRIBED);
    scratch
}

#[test]
fn one_file_gives_points_arguments_and_files() {
    let scratch = described();
    let prints = "read n; echo \"n=$n, $# arguments, data $(cat input.txt)\"\n";
    scratch.write("class/right.sh", format!("{prints}echo 'It is 42' > report.txt"));
    scratch.write("class/stale/a.sh", prints).write("class/stale/report.txt", "42\n");
    scratch.write("class/wrong.sh", format!("{prints}echo 41 > report.txt"));
    scratch.write("class/zero.sh", "echo 'I say <b>5'");
    scratch.judge(&GRADE).exits(0);
    let expected = [
        "4.5 4.5 ",
        "1.5 4.5 2: did not write the file report.txt",
        "1.5 4.5 2: report.txt: line 1: expected `42`, found `41`",
        "0 4.5 1: line 1: expected `1001`, found `5`",
    ];
    assert_eq!(rows(&scratch, &["score", "max_score", "message"]), expected);

    let page = scratch.read("out/feedback/zero.html");
    let body = page.split_once("<body>").unwrap().1;
    let parts = [
        "Graded: zero.sh",
        "--top",
        "Input",
        "1001\n",
        "Expected output",
        "1001 2 7",
        "Your output",
        "I say &#60;b&#62;5",
    ];
    parts.iter().fold(body, |rest, part| rest.split_once(part).expect(part).1);
    assert!(!body.contains("2002") && !body.contains("<table class=\"results\""));

    scratch.write("sum/more/output.txt", "41\n");
    scratch.judge(&GRADE).exits(0).says("wrong on sum: WA (1.5) -> AC (4.5)").says("Tests run: 4,");
}

#[test]
fn what_the_file_asks_is_honoured_or_refused() {
    let scratch = described();
    scratch.write("a.sh", "true");
    for (old, new, cause) in [
        ("  2:", "  4:", "`4` names none of the tests (1, 2, 3)"),
        ("points: 3", "weight: 3", "`weight` is not allowed"),
        ("points: 3", "points: -3", "a number from 0"),
        ("[input.txt]", "[input.txt, ../a.sh]", "has no file `../a.sh`"),
        ("{report.txt:", "{../report.txt:", "is not a path inside its folder"),
        ("Numbers", "glob", "one of exact, tokens, lines, numbers, contains, regex"),
        ("Numbers", "lines\r\ntolerance: 0.1", "not lines"),
    ] {
        scratch.write("sum/tests.yaml", DESCRIBED.replace(old, new));
        scratch.judge(&["run", "sum", "a.sh"]).exits(2).says(cause);
    }
    scratch.write("sum/tests.yaml", DESCRIBED);
    scratch
        .judge(&["run", "sum", "a.sh", "--checker", "a.sh"])
        .exits(2)
        .says("cannot be checked together with a checker");
    scratch.judge(&["gen", "sum", "--out", "pack"]).exits(2).says("has no equivalent of");
}

#[test]
fn a_tests_output_files_are_not_expected_of_another_input() {
    let scratch = Scratch::new();
    scratch.write("p/1.in", "5\n").write("p/1.ans", "5\n").write("p/want.txt", "35\n");
    scratch.write("p/tests.yaml", "tests:\n  1: {outputs: {r.txt: want.txt}}\n");
    scratch.write("right.sh", "read n; echo $n; echo $((n * 7)) > r.txt");
    scratch.write("own.in", "2\n").write("own.ans", "2\n").write("three.sh", "echo 3");
    scratch.judge(&["run", "p", "right.sh", "--input", "own.in"]).exits(0);
    let stress = ["stress", "p", "right.sh", "--reference", "right.sh", "--generator", "three.sh"];
    scratch.judge(&with(&stress, &["--runs", "5"])).exits(0).says("No failing input");
}
