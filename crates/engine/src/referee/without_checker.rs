//! Compares the output, and any output files, with their answers.

use judge_model::compare::{Comparison, compare, looser};
use judge_model::decide::CheckerVerdict;
use judge_model::{Data, Error, Result, Test, Text, text};

use super::CheckerReport;
use judge_store::blocking_if_large;

/// Looser matches are tried for beginners' programs, which print little.
const MAX_RETRIED_BYTES: u64 = 64 << 10;

/// A rejection comes with its place, and a looser match that would accept, if any.
pub(super) async fn check(
    test: &Test,
    output: &Data,
    written: &[(String, Data)],
    text: Text,
) -> Result<CheckerReport> {
    let report = |verdict| CheckerReport { verdict: Some(verdict), ..CheckerReport::default() };
    let args = test.settings.checker_args.clone();
    let comparison = Comparison::from_args(&args).map_err(Error::judge)?;
    let mut pairs = vec![(String::new(), test.answer.clone(), output.clone())];
    for (path, answer) in &test.settings.outputs {
        let name = text::one_line(path, 100);
        let Some((_, file)) = written.iter().find(|(own, _)| own == path) else {
            let cause = format!("did not write the file {name}");
            return Ok(report(CheckerVerdict::Reject(cause)));
        };
        pairs.push((format!("{name}: "), answer.clone(), file.clone()));
    }
    let sizes = pairs.iter().map(|(_, answer, output)| Ok(answer.size()?.max(output.size()?)));
    let size = sizes.sum::<Result<u64>>()?;
    blocking_if_large(size, move || {
        let first_mismatch = |comparison| -> Result<_> {
            for (prefix, answer, output) in &pairs {
                if let Some((message, place)) = compare(answer, output, comparison, text)? {
                    return Ok(Some((format!("{prefix}{message}"), place)));
                }
            }
            Ok(None)
        };
        let Some((message, difference)) = first_mismatch(comparison)? else {
            return Ok(report(CheckerVerdict::Accept(String::new())));
        };
        let mut tried = looser(&args).into_iter().filter(|_| size <= MAX_RETRIED_BYTES);
        let passing = tried.find(|(_, looser)| matches!(first_mismatch(*looser), Ok(None)));
        let passes_with = passing.map(|(leniency, _)| leniency);
        Ok(CheckerReport {
            difference: Some(difference),
            passes_with,
            ..report(CheckerVerdict::Reject(message))
        })
    })
    .await
}
