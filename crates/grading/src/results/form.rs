//! Finds programs that fail a problem of input and output for their form, whatever their logic.

use judge_model::compare::Leniency;
use judge_model::{Kind, Match, Report, Task, TestResult, Verdict};

/// What is wrong with a program's form.
pub(super) struct Fault {
    /// For the teacher.
    pub reason: String,
    /// For the student. It is a fixed text, so it tells nothing of a hidden test.
    pub advice: &'static str,
}

/// A fault that is known by what a compiler or a crashing program prints.
struct Known {
    signs: &'static [&'static str],
    reason: &'static str,
    advice: &'static str,
}

const IN_BUILD: [Known; 3] = [
    Known {
        signs: &["undefined reference to `main'", "`main` function not found"],
        reason: "it has no main function",
        advice: "Your program has no main function, so it cannot be started. Add one that reads \
                 the input, calls your code and prints the result.",
    },
    Known {
        signs: &["conio.h: No such file", "windows.h: No such file", "Windows.h: No such file"],
        reason: "it includes a header that only Windows has",
        advice: "Your program is tested on Linux, which has no conio.h or windows.h. Remove that \
                 #include, and calls such as getch().",
    },
    Known {
        signs: &["Missing parentheses in call to 'print'"],
        reason: "it is written for Python 2",
        advice: "Your program is run with Python 3. Write print(...) with parentheses.",
    },
];

const IN_CRASH: [Known; 5] = [
    Known {
        signs: &["Main method not found", "NoSuchMethodException: main"],
        reason: "it has no main method",
        advice: "Your program has no `public static void main(String[] args)`, so it cannot be \
                 started. Add one that reads the input, calls your code and prints the result.",
    },
    Known {
        signs: &["EOFError", "NoSuchElementException"],
        reason: "it reads more input than the tests give",
        advice: "Your program reads more input than there is. Read only what the task describes, \
                 with one reader for the whole program, and do not wait for a key at the end.",
    },
    Known {
        signs: &[
            "invalid literal for int()",
            "could not convert string to float",
            "values to unpack",
            "InputMismatchException",
            "NumberFormatException",
        ],
        reason: "it seems to expect the input in another layout",
        advice: "Your program seems to expect the input in another layout. Check in the task which \
                 values share a line, and which have a line of their own.",
    },
    Known {
        signs: &["FileNotFoundError", "FileNotFoundException", "NoSuchFileException"],
        reason: "it opens a file that the tests do not give",
        advice: "Your program opens a file that is not there when it is tested. Read from standard \
                 input, or use exactly the file name that the task gives, without a folder.",
    },
    Known {
        signs: &["sys.argv["],
        reason: "it expects arguments that the tests do not give",
        advice: "Your program expects arguments on the command line that the tests do not give. \
                 Read the input in the way that the task describes.",
    },
];

pub(super) fn fault(task: &Task, report: &Report) -> Option<Fault> {
    if !matches!(task.kind, Kind::Batch { .. }) || report.verdict == Verdict::Ac {
        return None;
    }
    let tests = &report.tests;
    if tests.is_empty() {
        let known = IN_BUILD.iter().find(|known| known.is_in(&report.compiler_output))?;
        return Some(Fault { reason: known.reason.to_owned(), advice: known.advice });
    }
    let crashes_everywhere = |known: &&Known| tests.iter().all(|test| known.ended(test));
    if let Some(known) = IN_CRASH.iter().find(crashes_everywhere) {
        let reason = format!("every test crashes, as {}", known.reason);
        return Some(Fault { reason, advice: known.advice });
    }
    let has_output_files = matches!(task.kind, Kind::Batch { output_file: Some(_), .. })
        || task.tests.iter().any(|test| !test.settings.outputs.is_empty());
    if !has_output_files && tests.iter().all(printed_nothing) {
        return Some(Fault {
            reason: "it prints nothing on any test, so its code may never be called".to_owned(),
            advice: "Your program ends without printing anything. Make sure that it calls your \
                     functions, and prints the result to standard output.",
        });
    }
    nearly_right(tests)
}

impl Known {
    fn is_in(&self, text: &str) -> bool {
        self.signs.iter().any(|sign| text.contains(sign))
    }

    fn ended(&self, test: &TestResult) -> bool {
        test.verdict == Verdict::Rte
            && test.detail.as_ref().is_some_and(|it| self.is_in(&it.stderr))
    }
}

fn printed_nothing(test: &TestResult) -> bool {
    test.verdict == Verdict::Wa
        && test.detail.as_ref().is_some_and(|it| it.output.trim().is_empty())
}

/// One test that a looser match would pass may be chance. Most of them are not.
fn nearly_right(tests: &[TestResult]) -> Option<Fault> {
    let looser = Vec::from_iter(tests.iter().filter_map(|test| test.detail.as_ref()?.passes_with));
    if looser.len() * 2 <= tests.len() {
        return None;
    }
    let needed = Leniency {
        matching: looser.iter().filter_map(|it| it.matching).max(),
        ignores_case: looser.iter().any(|it| it.ignores_case),
        ignores_exit_status: looser.iter().any(|it| it.ignores_exit_status),
    };
    let (what, advice) = match needed.matching {
        Some(Match::Contains | Match::Numbers) => (
            "the words around the answer",
            "Your output seems to hold the right values, but with other text around them. Print \
             exactly what the task asks for, with no prompts, labels or greetings of your own.",
        ),
        Some(_) => (
            "spaces or line breaks",
            "Your output differs from the expected one in its spaces or line breaks. Lay it out \
             exactly as the task shows.",
        ),
        None if needed.ignores_case => (
            "letter case",
            "Your output differs from the expected one only in upper and lower case. Spell it \
             exactly as the task does.",
        ),
        None => (
            "the exit status",
            "Your program prints the right output, but then ends with an error. Let it end \
             normally: in C and C++, declare `int main` and return 0.",
        ),
    };
    let reason = format!("{} of {} tests fail only for {what}", looser.len(), tests.len());
    Some(Fault { reason, advice })
}
