//! What a solution's folder, or a comment such as `@EXPECTED_RESULTS@` in it, promises.

use judge_model::Verdict::{Ac, Ce, Ile, Mle, Ole, Rte, Tle, Wa};
use judge_model::scoring::Style;
use judge_model::{Source, Verdict, text};

use super::package::Package;
use crate::problem::expectation::{Rule, ScoreRule, TimeBound};
use crate::problem::{Format, Problem};

const RESULTS_TAG: &[u8] = b"@EXPECTED_RESULTS@:";
const SCORE_TAG: &[u8] = b"@EXPECTED_SCORE@:";

/// Adds the verdicts that the format counts as one of these.
pub(super) fn widen(verdicts: &[Verdict]) -> Vec<Verdict> {
    let all = [Ac, Wa, Tle, Ile, Rte, Mle, Ole, Ce].into_iter();
    all.filter(|verdict| verdicts.contains(verdict) || verdicts.contains(&verdict.icpc())).collect()
}

/// The side of the time limit that the verdicts of a rule imply.
pub(super) fn implied_bound(rule: &Rule) -> Option<TimeBound> {
    if !rule.permitted.is_empty() && !rule.permitted.contains(&Tle) {
        return Some(TimeBound::Lower);
    }
    (rule.required == widen(&[Tle])).then_some(TimeBound::Upper)
}

pub(super) fn of_folder(problem: &Problem, folder: &str) -> Option<Rule> {
    let is_legacy = problem.format == Format::IcpcLegacy;
    let style = problem.task.scoring.as_ref().map(|scoring| scoring.style);
    let is_graded = matches!(style, Some(Style::Legacy | Style::Domjudge));
    let best = problem.task.scoring.as_ref().and_then(|scoring| scoring.best_score());
    // Permitted, required and overall verdicts.
    let verdicts: [&[Verdict]; 3] = match folder.to_ascii_lowercase().as_str() {
        "accepted" => [&[Ac], &[], &[]],
        "partially_accepted" if style == Some(Style::Legacy) => [&[], &[], &[Ac]],
        "partially_accepted" if problem.task.scoring.is_some() => [&[], &[], &[]],
        "wrong_answer" if is_graded => [&[], &[], &[Wa]],
        "time_limit_exceeded" if is_graded => [&[], &[Tle], &[Tle]],
        "run_time_error" if is_graded => [&[], &[], &[Rte]],
        "time_limit_exceeded" if is_legacy => [&[Ac, Wa, Tle], &[Tle], &[]],
        "run_time_error" if is_legacy => [&[], &[Rte], &[]],
        "wrong_answer" => [&[Ac, Wa], &[Wa], &[]],
        "time_limit_exceeded" => [&[Ac, Tle], &[Tle], &[]],
        "run_time_error" => [&[Ac, Rte], &[Rte], &[]],
        "brute_force" => [&[Ac, Tle, Rte], &[Tle, Rte], &[]],
        "rejected" | "partially_accepted" => [&[], &[Wa, Tle, Rte], &[]],
        _ => return None,
    };
    let [permitted, required, overall] = verdicts.map(widen);
    let score =
        best.filter(|_| folder.eq_ignore_ascii_case("partially_accepted")).map(ScoreRule::NotBest);
    let mut rule = Rule {
        origin: format!("the folder {folder}"),
        permitted,
        required,
        overall,
        score,
        ..Rule::default()
    };
    // In the legacy format only accepted solutions bound the limit from below.
    let counts =
        |bound: &TimeBound| !is_legacy || *bound == TimeBound::Upper || rule.demands_acceptance();
    rule.time_bound = implied_bound(&rule).filter(counts);
    Some(rule)
}

/// The folder's rule, or the comment's where the folder names no one verdict.
pub(super) fn with_comment(
    package: &Package,
    source: &Source,
    folder: &str,
    of_folder: Option<Rule>,
) -> Option<Rule> {
    let Some(overall) = commented(package, source) else {
        return of_folder;
    };
    // Legacy graders accept a partial solution, whatever other judges call it.
    let is_graded = of_folder.as_ref().is_some_and(|rule| rule.overall == [Ac]);
    if is_graded
        || matches!(folder, "accepted" | "wrong_answer" | "time_limit_exceeded" | "run_time_error")
    {
        let named = of_folder
            .iter()
            .flat_map(|rule| [&rule.required, &rule.overall, &rule.permitted])
            .find(|list| !list.is_empty());
        if named != Some(&overall) {
            package.reader.warn(format!(
                "submissions/{}: @EXPECTED_RESULTS@ is ignored, since the folder decides",
                source.name
            ));
        }
        return of_folder;
    }
    let permitted = if overall == [Ac] { vec![Ac] } else { Vec::new() };
    Some(Rule {
        origin: "its @EXPECTED_RESULTS@".to_owned(),
        permitted,
        overall,
        ..Rule::default()
    })
}

/// The rule of a comment such as `@EXPECTED_SCORE@: 40`, on a problem that has scores.
pub(super) fn of_commented_score(problem: &Problem, source: &Source) -> Option<Rule> {
    let score = commented_score(source).filter(|_| problem.task.scoring.is_some())?;
    Some(Rule {
        origin: "its @EXPECTED_SCORE@".to_owned(),
        score: Some(ScoreRule::Between { group: None, low: score, high: score }),
        ..Rule::default()
    })
}

pub(super) fn commented_score(source: &Source) -> Option<f64> {
    let score = after_tag(source, SCORE_TAG)?.split_whitespace().next()?.parse().ok();
    score.filter(|score: &f64| score.is_finite())
}

/// The rest of the first line that has the tag.
fn after_tag(source: &Source, tag: &[u8]) -> Option<String> {
    let line = source.files.iter().find_map(|file| {
        let mut tails =
            memchr::memchr_iter(b'@', &file.contents).map(|start| &file.contents[start..]);
        let tail = tails.find(|tail| {
            tail.get(..tag.len()).is_some_and(|head| head.eq_ignore_ascii_case(tag))
        })?;
        tail[tag.len()..].split(|&byte| byte == b'\n').next()
    })?;
    Some(String::from_utf8_lossy(line).into_owned())
}

fn commented(package: &Package, source: &Source) -> Option<Vec<Verdict>> {
    // DOMjudge takes verdicts under either tag.
    let other = || after_tag(source, SCORE_TAG).filter(|_| commented_score(source).is_none());
    let line = after_tag(source, RESULTS_TAG).or_else(other)?.to_uppercase().replace('_', "-");
    let mut verdicts = Vec::new();
    let words = line.split(',').map(|word| word.trim_matches(|c: char| !c.is_alphabetic()));
    for word in words.filter(|word| !word.is_empty()) {
        match word {
            "CORRECT" | "ACCEPTED" | "AC" => verdicts.push(Ac),
            "WRONG-ANSWER" | "NO-OUTPUT" | "WA" => verdicts.push(Wa),
            "TIMELIMIT" | "TIME-LIMIT-EXCEEDED" | "TLE" => verdicts.push(Tle),
            "RUN-ERROR" | "RUN-TIME-ERROR" | "RTE" => verdicts.push(Rte),
            "MEMORY-LIMIT" | "MLE" => verdicts.push(Mle),
            "OUTPUT-LIMIT" | "OLE" => verdicts.push(Ole),
            "COMPILER-ERROR" | "CE" => verdicts.push(Ce),
            _ => package.reader.warn(format!(
                "submissions/{}: @EXPECTED_RESULTS@ names the unknown verdict `{}`",
                source.name,
                text::one_line(word, 40)
            )),
        }
    }
    (!verdicts.is_empty()).then(|| widen(&verdicts))
}
