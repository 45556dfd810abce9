//! The results of `verify` as an HTML page.

use std::path::Path;

use judge_model::Result;

use super::{Member, print};
use judge_authoring::verify::{Finding, Row, RowStatus, Verification};
use judge_report::Page;

pub(super) fn write(path: &Path, members: &[Member]) -> Result<()> {
    let verified = || {
        members.iter().filter_map(|member| match member {
            Member::Verified(verification) => Some(&**verification),
            Member::Failed { .. } => None,
        })
    };
    let list = |items: &dyn Fn(&Verification) -> Vec<String>| {
        let named = verified().flat_map(|verification| {
            items(verification).into_iter().map(|item| match members.len() {
                1 => item,
                _ => format!("{}: {item}", verification.problem),
            })
        });
        named.collect()
    };
    let lines = |findings: &[Finding]| findings.iter().map(print::tagged).collect();
    let title = match members {
        [only] => format!("Verification of {}", only.name()),
        _ => format!("Verification of {} problems", members.len()),
    };
    let results =
        members.iter().map(|member| format!("{}: {}", member.name(), print::conclusion(member)));
    let rows = verified().flat_map(|verification| &verification.solutions).filter_map(row);
    let page = Page::new(title, rows)
        .list("Result", results.collect())
        .list("Faults", list(&|verification| lines(&verification.faults)))
        .list("Warnings", list(&|verification| lines(&verification.warnings)))
        .list("Not checked", list(&print::left_out));
    judge_report::write(path, &page)
}

fn row(solution: &Row) -> Option<judge_report::Row<'_>> {
    let notes = [
        (solution.status == RowStatus::Unexpected, "not as expected"),
        (solution.cached, "cached"),
    ];
    let notes = notes.into_iter().filter(|(applies, _)| *applies);
    Some(judge_report::Row {
        notes: notes.map(|(_, note)| note.to_owned()).collect(),
        ..judge_report::Row::new(solution.report.as_ref()?)
    })
}
