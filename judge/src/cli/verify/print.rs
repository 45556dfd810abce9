//! The results of `verify` as text for a terminal.

use judge_model::text::{count, printable};
use judge_model::{Verdict, text};

use super::{Member, subtasks, table, time_limit};
use crate::cli::console::Console;
use crate::cli::render::{BOLD, coloured, styled};
use crate::cli::{remedy, render};
use judge_authoring::verify::{Finding, Row, RowStatus, Soundness, Verification};

/// How many findings of one kind are shown, and how many of those with their evidence.
const SHOWN: usize = 10;
const SHOWN_IN_FULL: usize = 3;

pub(super) fn verification(console: &Console, verification: &Verification, in_contest: bool) {
    console.end_progress();
    let name = printable(&verification.problem);
    console.line(format_args!(
        "{}: {}, time limit {}{}, memory limit {} MiB",
        styled(BOLD, &name),
        count(verification.tests.len(), "test"),
        text::millis(verification.time_limit_ms),
        if verification.time_limit_derived { " (derived)" } else { "" },
        verification.memory_limit_mib,
    ));
    for lines in [table::lines, subtasks::lines, time_limit::lines].map(|part| part(verification)) {
        if !lines.is_empty() {
            console.line(format_args!("\n{}", lines.join("\n")));
        }
    }
    console.line("");
    warnings(console, verification, in_contest);
    faults(console, verification);
    for line in left_out(verification) {
        console.line(printable(line));
    }
    if verification.status != Soundness::Unchecked && !checked(verification).is_empty() {
        console.line(format_args!("checked {}", checked(verification).join(", ")));
    }
    console
        .line(format_args!("{name}: {}", in_colour(verification.status, &verdict(verification))));
}

/// One solution's result, while the others are still running.
pub(super) fn progress(console: &Console, problem: &str, row: &Row) {
    let verdict = row.verdict.map_or("", Verdict::code);
    let remark = if row.status == RowStatus::Unexpected { ", which is not expected" } else { "" };
    console.line(text::one_line(format!("{problem}: judged {}: {verdict}{remark}", row.name), 400));
}

pub(super) fn contest(console: &Console, members: &[Member]) {
    let names = Vec::from_iter(members.iter().map(|member| text::one_line(member.name(), 30)));
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    let sound = members.iter().filter(|member| member.status() == Soundness::Sound);
    let heading = format!("{} of {} sound", sound.count(), count(members.len(), "problem"));
    console.line(styled(BOLD, heading));
    for (name, member) in names.iter().zip(members) {
        let conclusion = text::one_line(conclusion(member), 300);
        console.line(format_args!("  {name:width$}  {}", in_colour(member.status(), &conclusion)));
    }
}

pub(super) fn conclusion(member: &Member) -> String {
    match member {
        Member::Verified(verification) => verdict(verification),
        Member::Failed { error, .. } => format!("error: {error}"),
    }
}

/// The message with the name that the JSON and the manual know it by.
pub(super) fn tagged(finding: &Finding) -> String {
    let advice =
        finding.remedy.map(|it| format!(", so {}", remedy::advice(it))).unwrap_or_default();
    format!("{}{advice} [{}]", finding.message, finding.kind)
}

/// What was skipped or could not be checked.
pub(super) fn left_out(verification: &Verification) -> Vec<String> {
    let solutions = verification.solutions.iter();
    let skipped = solutions.filter(|row| row.status == RowStatus::Skipped);
    let skipped = skipped.map(|row| format!("skipped: {}", row.message));
    let unchecked = verification.not_checked.iter();
    skipped.chain(unchecked.map(|what| format!("not checked: {what}"))).collect()
}

fn warnings(console: &Console, verification: &Verification, in_contest: bool) {
    let warn = |message: String| {
        if in_contest {
            console.warn(&format!("{}: {message}", verification.problem))
        } else {
            console.warn(&message)
        }
    };
    for alike in verification.warnings.chunk_by(|a, b| a.kind == b.kind) {
        alike.iter().take(SHOWN).map(tagged).for_each(warn);
        if let Some(more) = not_shown(verification, alike) {
            warn(more);
        }
    }
}

fn faults(console: &Console, verification: &Verification) {
    let label = coloured(Verdict::Wa, "fault:");
    for alike in verification.faults.chunk_by(|a, b| a.kind == b.kind) {
        for (place, fault) in alike.iter().take(SHOWN).enumerate() {
            console.line(format_args!("{label} {}", tagged(fault)));
            if place < SHOWN_IN_FULL {
                render::block(console, "output", &fault.output);
                if let Some(result) = &fault.evidence {
                    render::evidence(console, result);
                }
            }
        }
        if let Some(more) = not_shown(verification, alike) {
            console.line(format_args!("{label} {more}"));
        }
    }
}

fn not_shown(verification: &Verification, alike: &[Finding]) -> Option<String> {
    let kind = alike.first()?.kind;
    let more = alike.len().saturating_sub(SHOWN) + verification.omitted.get(&kind).unwrap_or(&0);
    (more > 0).then(|| format!("and {more} more of this kind [{kind}]"))
}

fn checked(verification: &Verification) -> Vec<String> {
    let checked = verification.checked;
    counts([
        (checked.inputs, "input"),
        (checked.validator_cases, "validator case"),
        (checked.answers, "answer"),
        (checked.solutions, "solution"),
        (checked.testing_tool_runs, "testing-tool run"),
    ])
}

fn verdict(verification: &Verification) -> String {
    let omitted = |are_faults: bool| -> usize {
        let kinds = verification.omitted.iter();
        kinds.filter(|(kind, _)| kind.is_fault() == are_faults).map(|(_, count)| count).sum()
    };
    let word = match verification.status {
        Soundness::Sound if left_out(verification).is_empty() => "sound",
        Soundness::Sound => "sound as far as checked",
        Soundness::Unchecked => "nothing could be checked",
        Soundness::Unsound | Soundness::Error => "unsound",
    };
    let mut parts = counts([
        (verification.faults.len() + omitted(true), "fault"),
        (verification.warnings.len() + omitted(false), "warning"),
        (verification.silenced, "silenced warning"),
    ]);
    parts.insert(0, word.to_owned());
    parts.join(", ")
}

fn counts<const N: usize>(of: [(usize, &str); N]) -> Vec<String> {
    let present = of.into_iter().filter(|(number, _)| *number > 0);
    present.map(|(number, noun)| count(number, noun)).collect()
}

fn in_colour(status: Soundness, text: &str) -> String {
    let like = match status {
        Soundness::Sound => Verdict::Ac,
        Soundness::Unchecked => Verdict::Tle,
        Soundness::Unsound => Verdict::Wa,
        Soundness::Error => Verdict::Je,
    };
    coloured(like, text)
}
