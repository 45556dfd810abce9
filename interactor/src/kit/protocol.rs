//! Arguments, feedback files and exit codes, as the ICPC package format defines them.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::io::FromRawFd;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use super::dialogue::Dialogue;
use super::input::{Input, Invalid};
use super::tokens::Failure;

const ACCEPT: u8 = 42;
const REJECT: u8 = 43;
const JUDGE_ERROR: u8 = 1;

/// The `main` of an interactor, started as `PROGRAM INPUT ANSWER FEEDBACK_DIR/`.
///
/// `judge` gets the test file and the dialogue. The exit code is 42 if it accepts, 43 for
/// a wrong answer and 1 for a judge error. The reason goes to `judgemessage.txt` and the
/// number of queries to `queries.txt`.
///
/// This takes over standard output and closes it: do not print before or after.
pub fn interact(judge: impl FnOnce(&mut Input, &mut Dialogue) -> Result<(), Failure>) -> ExitCode {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let (test, feedback) = match arguments.as_slice() {
        [test, _answer, feedback, ..] => (test, feedback),
        _ => return complain(JUDGE_ERROR, "usage: interactor INPUT ANSWER FEEDBACK_DIR/"),
    };
    let mut dialogue = match take_stdout() {
        Some(stdout) => Dialogue::new(io::stdin().lock(), stdout),
        None => return complain(JUDGE_ERROR, "a process can hold only one dialogue"),
    };
    let outcome = fs::read(test)
        .map_err(|error| Failure::JudgeError(format!("cannot read {}: {error}", test.display())))
        .and_then(|text| judge(&mut Input::new(&text), &mut dialogue))
        .and_then(|()| dialogue.finish());
    let exit = leave_feedback(feedback, &outcome, dialogue.queries());
    // After a rejection the pipe must close with the process and no sooner. Otherwise the
    // solution could crash on the end of its input first, and some judges would blame that.
    std::mem::forget(dialogue);
    exit
}

fn leave_feedback(folder: &Path, outcome: &Result<(), Failure>, queries: u64) -> ExitCode {
    let mut written = fs::write(folder.join("queries.txt"), format!("{queries}\n"));
    if let Err(Failure::WrongAnswer(reason) | Failure::JudgeError(reason)) = outcome {
        written = written.and(fs::write(folder.join("judgemessage.txt"), format!("{reason}\n")));
    }
    match (outcome, written) {
        (Err(Failure::JudgeError(reason)), _) => complain(JUDGE_ERROR, reason),
        (_, Err(error)) => {
            complain(JUDGE_ERROR, &format!("cannot write to {}: {error}", folder.display()))
        }
        (Err(Failure::WrongAnswer(_)), _) => ExitCode::from(REJECT),
        (Ok(()), _) => ExitCode::from(ACCEPT),
    }
}

/// Standard output as a file that closes when dropped, which `std` offers no safe way to get.
#[allow(unsafe_code)]
fn take_stdout() -> Option<File> {
    static TAKEN: AtomicBool = AtomicBool::new(false);
    if TAKEN.swap(true, Ordering::Relaxed) {
        return None;
    }
    // SAFETY: the runtime opens descriptor 1 before `main` and never closes it, and the
    // flag above gives it a single owner.
    Some(unsafe { File::from_raw_fd(1) })
}

/// The `main` of an input validator, which gets the test on standard input.
///
/// The exit code is 42 if `validate` accepts the test and reads all of it. Otherwise it is
/// 43, with the line and the cause on standard error. Given `--bounds-file FILE`, a valid
/// test's [`Input::bounds_overview`] is written there. Other arguments are ignored, as the
/// format passes a test's own arguments to validators too.
pub fn validate_input(validate: impl FnOnce(&mut Input) -> Result<(), Invalid>) -> ExitCode {
    let mut arguments =
        std::env::args_os().skip(1).skip_while(|argument| argument != "--bounds-file");
    let bounds_file = match (arguments.next(), arguments.next()) {
        (Some(_), None) => return complain(JUDGE_ERROR, "--bounds-file needs a file name"),
        (_, file) => file.map(PathBuf::from),
    };
    let mut text = Vec::new();
    if let Err(error) = io::stdin().read_to_end(&mut text) {
        return complain(JUDGE_ERROR, &format!("cannot read the test: {error}"));
    }
    let mut input = Input::new(&text);
    if let Err(invalid) = validate(&mut input).and_then(|()| input.end()) {
        return complain(REJECT, &invalid.to_string());
    }
    if let Some(Err(error)) = bounds_file.map(|file| fs::write(file, input.bounds_overview())) {
        return complain(JUDGE_ERROR, &format!("cannot write the bounds file: {error}"));
    }
    ExitCode::from(ACCEPT)
}

fn complain(code: u8, message: &str) -> ExitCode {
    // Not `eprintln!`, whose panic on a closed pipe would change the exit code.
    let _ = writeln!(io::stderr(), "{message}");
    ExitCode::from(code)
}
