//! What `judge stress` found, as text and as JSON.

use std::time::Duration;

use serde::Serialize;

use super::Excerpt;
use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::render::{self, coloured};
use crate::data::Data;
use crate::error::Result;
use crate::report::{SCHEMA, TestResult};
use crate::stress::{Failure, Saved, Shrunk, Stop, Tally};
use crate::text;
use crate::verdict::Verdict;

#[derive(Serialize)]
pub(super) struct Summary {
    schema: u32,
    problem: String,
    solution: String,
    seed: u64,
    verdict: Verdict,
    runs: u64,
    distinct_inputs: u64,
    skipped_inputs: u64,
    largest_input_bytes: u64,
    search_seconds: f64,
    runs_per_second: f64,
    #[serde(skip_serializing_if = "String::is_empty")]
    compiler_output: String,
    failure: Option<Finding>,
}

#[derive(Serialize)]
pub(super) struct Finding {
    origin: String,
    input: Excerpt,
    expected: Excerpt,
    output: Option<Excerpt>,
    result: TestResult,
    /// It failed in the same way when it was run once more.
    repeats: bool,
    shrinking: Stop,
    shrink_attempts: u64,
    shrink_seconds: f64,
    may_be_illegal: bool,
    original_input: Excerpt,
    saved: Option<Saved>,
    saved_original: Option<Saved>,
    rerun: Option<String>,
}

impl Summary {
    pub fn new(problem: &str, solution: &str, seed: u64) -> Self {
        Self {
            schema: SCHEMA,
            problem: problem.to_owned(),
            solution: solution.to_owned(),
            seed,
            verdict: Verdict::Ac,
            runs: 0,
            distinct_inputs: 0,
            skipped_inputs: 0,
            largest_input_bytes: 0,
            search_seconds: 0.0,
            runs_per_second: 0.0,
            compiler_output: String::new(),
            failure: None,
        }
    }

    pub fn not_compiled(self, compiler_output: String) -> Self {
        Self { verdict: Verdict::Ce, compiler_output, ..self }
    }

    pub fn searched(&mut self, tally: Tally) {
        (self.runs, self.distinct_inputs, self.skipped_inputs) =
            (tally.runs, tally.judged, tally.skipped);
        self.largest_input_bytes = tally.largest_bytes;
        (self.search_seconds, self.runs_per_second) = (tally.elapsed.as_secs_f64(), tally.rate());
    }

    pub fn found(self, finding: Finding) -> Self {
        Self { verdict: finding.result.verdict, failure: Some(finding), ..self }
    }

    fn pace(&self) -> String {
        format!(
            "{}, {:.*} runs a second, --seed {}",
            text::millis(self.search_seconds * 1000.0),
            usize::from(self.runs_per_second < 10.0),
            self.runs_per_second,
            self.seed
        )
    }

    /// Said before shrinking starts, so that the seed is known even if that is interrupted.
    pub fn announce(&self, console: &Console, found: &Failure, origin: &str) {
        let verdict = found.result.verdict;
        console.line(format_args!(
            "{} on run {}, from {} ({})",
            coloured(verdict, verdict),
            self.runs,
            text::printable(origin),
            self.pace()
        ));
    }

    pub fn show(&self, console: &Console) -> Status {
        console.end_progress();
        console.document(self);
        match &self.failure {
            Some(finding) => finding.show(console),
            None if self.verdict == Verdict::Ce => {
                console.line(format_args!(
                    "{} {} does not compile",
                    coloured(Verdict::Ce, Verdict::Ce),
                    text::printable(&self.solution)
                ));
                render::block(console, "the compiler says", &self.compiler_output);
            }
            None => {
                let skipped = match self.skipped_inputs {
                    0 => String::new(),
                    skipped => format!("; {skipped} more could not be used"),
                };
                console.line(format_args!(
                    "{} in {} ({})",
                    coloured(Verdict::Ac, "No failing input"),
                    text::count(self.runs as usize, "run"),
                    self.pace()
                ));
                let inputs = text::count(self.distinct_inputs as usize, "distinct input");
                console.line(format_args!(
                    "Passed {inputs} of up to {}{skipped}.",
                    text::count(self.largest_input_bytes as usize, "byte")
                ));
            }
        }
        self.verdict.into()
    }
}

impl Finding {
    pub fn new(
        shrunk: &Shrunk,
        original: &Failure,
        origin: String,
        elapsed: Duration,
        repeats: bool,
        output: Option<&Data>,
    ) -> Result<Self> {
        let test = &shrunk.failure.case.test;
        Ok(Self {
            origin,
            input: Excerpt::of(&test.input)?,
            expected: Excerpt::of(&test.answer)?,
            output: output.map(Excerpt::of).transpose()?,
            result: shrunk.failure.result.clone(),
            repeats,
            shrinking: shrunk.stop,
            shrink_attempts: shrunk.attempts,
            shrink_seconds: elapsed.as_secs_f64(),
            may_be_illegal: shrunk.may_be_illegal,
            original_input: Excerpt::of(&original.case.test.input)?,
            saved: None,
            saved_original: None,
            rerun: None,
        })
    }

    pub fn saved(&mut self, rerun: String, saved: Saved, original: Option<Saved>) {
        (self.rerun, self.saved, self.saved_original) = (Some(rerun), Some(saved), original);
    }

    fn show(&self, console: &Console) {
        self.show_shrinking(console);
        let mut result = self.result.clone();
        console.line(format_args!(
            "\n{} {}",
            coloured(result.verdict, result.verdict),
            result.message
        ));
        self.input.show(console, "input");
        if let Some(output) =
            self.output.as_ref().filter(|output| output.fits() && self.expected.fits())
        {
            // All of both is on show, so the lines around the difference would only repeat it.
            result.detail.iter_mut().for_each(|detail| detail.difference = None);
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
            console.line("\nNo validator has seen the shrunk input, so it may be illegal.");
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
        let effort = format!(
            "{}, {}",
            text::count(self.shrink_attempts as usize, "attempt"),
            text::millis(self.shrink_seconds * 1000.0)
        );
        match self.shrinking {
            Stop::NotShrunk => {}
            Stop::Minimal if from == to => {
                console.line(format_args!("Nothing shorter fails ({effort})"))
            }
            Stop::Minimal => {
                console.line(format_args!("Shrunk from {from} to {to} bytes ({effort})"))
            }
            Stop::OutOfTime => console.line(format_args!(
                "Shrunk from {from} to {to} bytes ({effort}); more --shrink-seconds may get further"
            )),
        }
    }
}
