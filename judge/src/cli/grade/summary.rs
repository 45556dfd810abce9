//! What `judge grade` prints for a data set.

use std::path::Path;

use judge_model::text;

use super::print_list;
use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::render::{BOLD, coloured, styled};
use judge_grading::dataset::{RESULTS, Summary};

pub(super) fn print(console: &Console, summary: &Summary, out: &Path) -> Status {
    console.end_progress();
    console.document(summary);
    let tally = summary.verdicts.iter();
    let tally = tally.map(|(&verdict, count)| format!("{count} {}", coloured(verdict, verdict)));
    console.line(format_args!(
        "{} on {} of {}: {}. Samples run: {}.",
        text::count(summary.samples as usize, "sample"),
        summary.problems_judged,
        text::count(summary.problems, "problem"),
        Vec::from_iter(tally).join(", "),
        summary.samples_run,
    ));
    for (k, share) in &summary.pass_at_k {
        let base = summary.base_pass_at_k.get(k);
        let base = base.map(|base| format!(" (on the base tests alone: {base:.4})"));
        let score = styled(BOLD, format_args!("pass@{k}: {share:.4}"));
        console.line(score + &base.unwrap_or_default());
    }
    print_list(console, "First errors", summary.first_errors.clone());
    let results = text::printable(out.join(RESULTS).as_os_str().as_encoded_bytes());
    console.line(format_args!("Results: {results}"));
    summary.warnings.iter().for_each(|warning| console.warn(warning));
    if summary.errors == 0 { Status::Passed } else { Status::JudgeError }
}
