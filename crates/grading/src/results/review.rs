//! Why a person should look at a submission before its score is handed out.

use std::collections::HashSet;

use judge_engine::Session;
use judge_languages::Doubt;
use judge_model::{Report, Verdict, text};

use super::form::Fault;
use crate::discover::{HandIn, Program};

const MAX_REASONS: usize = 5;

pub(super) fn reasons(
    session: &Session,
    hand_in: &HandIn,
    report: &Report,
    fault: Option<&Fault>,
) -> Vec<String> {
    let mut reasons = hand_in.doubts.clone();
    reasons.extend(fault.map(|fault| fault.reason.clone()));
    if let Ok(Ok(submission)) = hand_in.program.as_ref().map(Program::read) {
        for doubt in session.doubts(&submission, report) {
            // Each file that was left out has a reason of its own already.
            if !matches!(doubt, Doubt::LeftOut { .. }) {
                reasons.push(doubt.to_string());
            }
        }
    }
    let failures = || report.tests.iter().filter(|test| test.verdict != Verdict::Ac);
    let is_short = report.score.zip(report.max_score).is_some_and(|(score, most)| score < most);
    if report.verdict != Verdict::Ac || is_short {
        reasons.extend(failed_helper(hand_in, report));
        let unsure = failures().find(|test| test.unsure && test.verdict != Verdict::Je);
        reasons.extend(unsure.map(|test| match test.verdict {
            Verdict::Rte => {
                format!("on test {} it may need something that is not installed, or have been killed from outside", test.name)
            }
            verdict => {
                format!("the {verdict} on test {} may be different in another run", test.name)
            }
        }));
        reasons.extend_from_slice(&hand_in.slight_doubts);
    }
    let mut seen = HashSet::new();
    reasons.retain(|reason| seen.insert(reason.clone()));
    if reasons.len() > MAX_REASONS {
        let rest = reasons.split_off(MAX_REASONS - 1);
        reasons.push(format!("and {} more", rest.len()));
    }
    reasons
}

/// A source without a `main` is taken for a part of the program, though it may be a scrap.
fn failed_helper(hand_in: &HandIn, report: &Report) -> Option<String> {
    let program = hand_in.program.as_ref().ok().filter(|_| report.verdict == Verdict::Ce)?;
    let is_blamed = |path: &&String| report.compiler_output.contains(text::leaf(path));
    let helper = program.helpers.iter().find(is_blamed)?;
    Some(format!("{helper} is treated as a part of the program, and does not compile"))
}
