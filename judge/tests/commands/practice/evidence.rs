//! What a failure shows.

use super::sum;
use crate::support::{Outcome, have};

#[test]
fn a_small_failure_is_shown_whole_with_a_checker_and_after_a_crash() {
    let scratch = sum();
    let lines = String::from_iter((1..=90).map(|line| format!("line {line} of the answer\n")));
    scratch.write("1.in", "the input\n").write("1.ans", &lines);
    scratch.write("reject.py", "raise SystemExit(43)\n");
    scratch.write("sol.py", "for i in range(1, 91): print('line', i, 'of the output')\n");
    scratch.write("crash.py", "print('reached step 1')\nraise SystemExit(3)\n");
    for args in [&["run", "sol.py"][..], &["run", "sol.py", "--checker", "reject.py"]] {
        let shown = scratch.judge(args).exits(1).says("    the input\n");
        shown.says("90 | line 90 of the answer").says("90 | line 90 of the output");
    }
    scratch.judge(&["run", "crash.py"]).exits(1).says("the input").says("1 | reached step 1");
}

#[test]
fn a_large_failure_is_cut_around_its_difference() {
    let scratch = sum();
    let numbers = String::from_iter((1..=9000).map(|number| format!("{number}\n")));
    scratch.write("1.in", &numbers).write("1.ans", &numbers);
    scratch.write("sol.py", "for i in range(1, 9001): print(i + (i == 7000))\n");
    let note = format!("… cut; {} bytes in all", numbers.len());
    let shown = scratch.judge(&["run", "sol.py"]).exits(1).says("> 7000 | 7001").stdout;
    assert!(shown.matches(&note).count() == 3 && shown.lines().count() < 60, "{shown}");
}

#[test]
fn a_terminal_gets_a_debug_lines_colours_and_no_other_sequence() {
    if !have(&["script"]) {
        return;
    }
    let scratch = sum();
    scratch.write("sol.sh", r"printf '\033[36mv\033[0m \033[2J\n' >&2; echo 3");
    let line =
        format!("script -qec '{} run sol.sh --stderr' /dev/null", env!("CARGO_BIN_EXE_judge"));
    let mut command = scratch.shell(&line);
    command.env("TERM", "xterm").env_remove("NO_COLOR");
    Outcome::of(&mut command).exits(0).says("\x1b[36mv\x1b[0m \\x1b[2J");
    scratch.judge(&["run", "sol.sh", "--stderr"]).says("    v \\x1b[2J");
}
