//! Why a person should look at a submission before its score is handed out.

use std::collections::HashSet;

use judge_engine::Session;
use judge_model::{Report, Verdict, text};

use crate::discover::HandIn;

const MAX_REASONS: usize = 5;

pub(crate) fn reasons(session: &Session, hand_in: &HandIn, report: &Report) -> Vec<String> {
    let mut reasons = hand_in.doubts.clone();
    if let Some(language) = report.language.as_ref().filter(|_| !report.tests.is_empty()) {
        let drivers = session.bypassed_drivers(language).join(", ");
        if !drivers.is_empty() {
            reasons.push(format!(
                "it is in {language}, so it ran without the problem's driver for {drivers}"
            ));
        }
    }
    let failures = || report.tests.iter().filter(|test| test.verdict != Verdict::Ac);
    let is_short = report.score.zip(report.max_score).is_some_and(|(score, most)| score < most);
    if report.verdict != Verdict::Ac || is_short {
        reasons.extend(failed_helper(hand_in, report));
        let mut messages = failures().map(|test| &test.message).chain([&report.message]);
        if messages.any(|message| message.contains("--encoding")) {
            reasons
                .push("a file may have been read in the wrong encoding; see --encoding".to_owned());
        }
        let unsure = failures().find(|test| test.unsure && test.verdict != Verdict::Je);
        reasons.extend(unsure.map(|test| match test.verdict {
            Verdict::Rte => {
                format!("on test {} it may need something that is not installed", test.name)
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
    Some(format!("{helper} is taken for a part of the program, and the compiler objects to it"))
}
