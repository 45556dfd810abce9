//! What `judge stress` found, as text and as JSON.

use judge_model::{TestResult, Verdict, text};
use serde::Serialize;

use crate::cli::console::Console;
use crate::cli::excerpt::Excerpt;
use crate::cli::render::coloured;
use crate::cli::{Status, render};
use judge_authoring::stress::{Failure, Stop, Tally};
use judge_formats::plain::save::Saved;

#[derive(Serialize)]
pub(super) struct Summary {
    pub schema: u32,
    pub problem: String,
    pub solution: String,
    pub seed: u64,
    pub verdict: Verdict,
    #[serde(flatten)]
    pub tally: Tally,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub compiler_output: String,
    pub failure: Option<Finding>,
}

#[derive(Serialize)]
pub(super) struct Finding {
    pub origin: String,
    pub input: Excerpt,
    pub expected: Excerpt,
    pub output: Option<Excerpt>,
    pub result: TestResult,
    /// It failed in the same way when it was run once more.
    pub repeats: bool,
    pub shrinking: Stop,
    pub shrink_attempts: u64,
    pub shrink_seconds: f64,
    pub may_be_illegal: bool,
    pub original_input: Excerpt,
    pub saved: Option<Saved>,
    pub saved_original: Option<Saved>,
    pub rerun: Option<String>,
}

impl Summary {
    fn pace(&self) -> String {
        let Tally { search_seconds, runs_per_second: rate, .. } = self.tally;
        let (time, digits) = (text::millis(search_seconds * 1000.0), usize::from(rate < 10.0));
        format!("{time}, {rate:.digits$} runs a second, --seed {}", self.seed)
    }

    /// Said before shrinking starts, so that the seed is known even if that is interrupted.
    pub(super) fn announce(&self, console: &Console, found: &Failure, origin: &str) {
        let verdict = found.result.verdict;
        let (verdict, origin) = (coloured(verdict, verdict), text::printable(origin));
        let (run, pace) = (self.tally.runs, self.pace());
        console.line(format_args!("{verdict} on run {run}, from {origin} ({pace})"));
    }

    pub(super) fn show(&self, console: &Console) -> Status {
        console.end_progress();
        console.document(self);
        match &self.failure {
            Some(finding) => finding.show(console),
            None if self.verdict == Verdict::Ce => {
                let (verdict, name) =
                    (coloured(Verdict::Ce, "CE"), text::printable(&self.solution));
                console.line(format_args!("{verdict} {name} does not compile"));
                render::block(console, "the compiler says", &self.compiler_output);
            }
            None => {
                let skipped = match self.tally.skipped_inputs {
                    0 => String::new(),
                    skipped => format!("; {skipped} more could not be used"),
                };
                let passed = coloured(Verdict::Ac, "No failing input");
                let runs = text::count(self.tally.runs as usize, "run");
                console.line(format_args!("{passed} in {runs} ({})", self.pace()));
                let inputs = text::count(self.tally.distinct_inputs as usize, "distinct input");
                let bytes = text::count(self.tally.largest_input_bytes as usize, "byte");
                let repeated = match self.tally.repeated_inputs {
                    0 => String::new(),
                    repeats => {
                        format!("; {} not counted", text::count(repeats as usize, "repeat"))
                    }
                };
                console.line(format_args!("Passed {inputs} of up to {bytes}{repeated}{skipped}."));
            }
        }
        self.verdict.into()
    }
}

impl Finding {
    fn show(&self, console: &Console) {
        self.show_shrinking(console);
        let mut result = self.result.clone();
        let verdict = coloured(result.verdict, result.verdict);
        console.line(format_args!("\n{verdict} {}", result.message));
        self.input.show(console, "input");
        if let Some(output) =
            self.output.as_ref().filter(|output| output.fits() && self.expected.fits())
        {
            // All of both is on show, so the lines around the difference would only repeat it.
            if let Some(detail) = &mut result.detail {
                detail.difference = None;
            }
            if self.expected.bytes > 0
                || result.detail.as_ref().is_none_or(|detail| detail.checker_message.is_empty())
            {
                self.expected.show(console, "expected");
            }
            output.show(console, "your output");
        }
        render::evidence(console, &result);
        if !self.repeats {
            console.warn("the solution did not fail like this a second time: it may read unset memory, be random, or be near a limit");
        }
        if self.may_be_illegal {
            console.line("\nNo validator has checked the shrunk input, so it may be invalid.");
            match &self.saved_original {
                Some(saved) => console.line(format_args!(
                    "The original is kept as {}",
                    text::printable(&saved.input)
                )),
                None => self.original_input.show(console, "original input"),
            }
        }
        if let (Some(saved), Some(rerun)) = (&self.saved, &self.rerun) {
            console.line(text::printable(format!(
                "\nSaved as {} and {}\nRun it again: {rerun}",
                saved.input, saved.answer
            )));
        } else if !self.input.fits() {
            console.line("\nAdd --out DIR to save all of it.");
        }
    }

    fn show_shrinking(&self, console: &Console) {
        let (from, to) = (self.original_input.bytes, self.input.bytes);
        let attempts = text::count(self.shrink_attempts as usize, "attempt");
        let effort = format!("({attempts}, {})", text::millis(self.shrink_seconds * 1000.0));
        let shrunk = format!("Shrunk from {from} to {to} bytes {effort}");
        console.line(match self.shrinking {
            Stop::NotShrunk => return,
            Stop::Minimal if from == to => format!("Nothing shorter fails {effort}"),
            Stop::Minimal => shrunk,
            Stop::OutOfTime => format!("{shrunk}; more --shrink-seconds may get further"),
        });
    }
}
