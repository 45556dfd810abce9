//! The counts and pass@k.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use judge_datasets::Problems;
use judge_model::{Result, SCHEMA, Verdict, text};
use serde::Serialize;

use crate::folder::replace;
use crate::sample::SampleResult;

const USUAL_KS: [u64; 4] = [1, 5, 10, 100];
const MAX_LISTED_ERRORS: usize = 10;

/// It serializes as `summary.json`.
#[derive(Default, Serialize)]
pub struct Summary {
    schema: u32,
    pub samples: u64,
    pub samples_run: u64,
    pub verdicts: BTreeMap<Verdict, u64>,
    pub problems: usize,
    /// Those with a sample that was judged, which pass@k is the mean over.
    pub problems_judged: usize,
    /// Empty if the judge failed on a sample.
    pub pass_at_k: BTreeMap<u64, f64>,
    /// The same on the base tests alone, where every problem has them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub base_pass_at_k: BTreeMap<u64, f64>,
    pub errors: u64,
    pub first_errors: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Default)]
pub(super) struct Tally {
    summary: Summary,
    /// By the problem's place, so that the sum is the same to the last digit.
    problems: BTreeMap<usize, Counts>,
    lacks_base_score: bool,
    unsure_failures: usize,
    unsealed: usize,
}

#[derive(Default)]
struct Counts {
    samples: u64,
    passed: u64,
    passed_base: u64,
}

impl Tally {
    pub(super) fn add_sample(&mut self, problem: Option<usize>, outcome: &SampleResult) {
        self.summary.samples += 1;
        *self.summary.verdicts.entry(outcome.verdict).or_default() += 1;
        let Some(problem) = problem.filter(|_| outcome.verdict != Verdict::Je) else {
            return self.add_error(&outcome.message);
        };
        let counts = self.problems.entry(problem).or_default();
        counts.samples += 1;
        counts.passed += u64::from(outcome.verdict == Verdict::Ac);
        counts.passed_base += u64::from(outcome.base_passed == Some(true));
        self.lacks_base_score |= outcome.base_passed.is_none();
        self.unsure_failures += usize::from(outcome.unsure && outcome.verdict != Verdict::Ac);
        self.unsealed += usize::from(outcome.sealed == Some(false));
    }

    pub(super) fn add_error(&mut self, message: &str) {
        self.summary.errors += 1;
        let listed = &mut self.summary.first_errors;
        if listed.len() < MAX_LISTED_ERRORS && !listed.iter().any(|known| known == message) {
            listed.push(message.to_owned());
        }
    }

    pub(super) fn into_summary(
        mut self,
        problems: &Problems,
        samples_run: u64,
        ks: &[u64],
    ) -> Summary {
        let mut summary = Summary {
            schema: SCHEMA,
            samples_run,
            problems: problems.names().count(),
            problems_judged: self.problems.len(),
            ..std::mem::take(&mut self.summary)
        };
        match summary.verdicts.get(&Verdict::Je) {
            None => self.score(&mut summary, ks),
            Some(&count) => summary.warnings.push(format!(
                "there is no pass@k, since {} could not be judged; fix the cause and grade again",
                text::count(count as usize, "sample")
            )),
        }
        if !problems.errors.is_empty() {
            let rows = text::count(problems.errors.len(), "row");
            summary.warnings.push(format!("{rows} of the problems could not be read"));
        }
        if self.unsure_failures > 0 {
            summary.warnings.push(format!(
                "{} failed in a way that may be this machine's fault, such as a missing library; see the rows marked `unsure`",
                text::count(self.unsure_failures, "sample")
            ));
        }
        if self.unsealed > 0 {
            let samples = text::count(self.unsealed, "sample");
            summary.warnings.push(format!("the sandbox did not isolate {samples} from the tests"));
        }
        summary
    }

    fn score(&self, summary: &mut Summary, asked: &[u64]) {
        let fewest = self.problems.values().map(|counts| counts.samples).min().unwrap_or(0);
        let mean = |k, passed: fn(&Counts) -> u64| {
            let chances = self.problems.values().map(|it| pass_at(k, it.samples, passed(it)));
            chances.sum::<f64>() / self.problems.len() as f64
        };
        for &k in if asked.is_empty() { &USUAL_KS[..] } else { asked } {
            if k <= fewest {
                summary.pass_at_k.insert(k, mean(k, |counts| counts.passed));
                if !self.lacks_base_score {
                    summary.base_pass_at_k.insert(k, mean(k, |counts| counts.passed_base));
                }
            } else if !asked.is_empty() {
                let fewest = text::count(fewest as usize, "sample");
                summary
                    .warnings
                    .push(format!("there is no pass@{k}, since a problem has only {fewest}"));
            }
        }
    }
}

impl Summary {
    pub(super) fn write(&self, out: &Path) -> Result<()> {
        replace(&out.join("summary.json"), |file| {
            serde_json::to_writer(&mut *file, self)?;
            writeln!(file)
        })
    }
}

/// The chance that `k` of the samples, drawn without putting back, hold a right one.
fn pass_at(k: u64, samples: u64, right: u64) -> f64 {
    let misses = (0..k)
        .map(|drawn| (samples - right).saturating_sub(drawn) as f64 / (samples - drawn) as f64);
    1.0 - misses.product::<f64>()
}

#[cfg(test)]
mod tests {
    #[test]
    fn pass_at_k_is_the_share_of_all_draws_that_hold_a_right_sample() {
        for (k, right) in (1..=6).flat_map(|k| (0..=6).map(move |right| (k, right))) {
            let draws = Vec::from_iter((0_u32..64).filter(|draw| draw.count_ones() == k));
            let hits = draws.iter().filter(|draw| *draw & ((1 << right) - 1) != 0).count();
            let expected = hits as f64 / draws.len() as f64;
            assert!((super::pass_at(k.into(), 6, right) - expected).abs() < 1e-12, "{k} {right}");
        }
    }
}
