//! Decides who is at fault when a solution does not do what its package expects.

use std::collections::{BTreeSet, HashSet};

use futures_util::{StreamExt, stream};
use judge_engine::{Dialogue, Memo, Program};
use judge_model::{Digest, Key, Remedy, Result, Test, TestResult, Verdict, text};

use super::findings::{because, listed};
use super::rules::Breach;
use super::trial::Trial;
use super::{Audit, Finding, Kind, rules, timing};

/// How many solutions are run again to see whether they agree.
const MOST_WITNESSES: usize = 4;

/// Finds the answer files that the trusted solutions contradict with one voice.
pub(super) async fn answer_files(
    audit: &Audit<'_>,
    trials: &[Trial<'_>],
    bad_tests: &BTreeSet<usize>,
) -> Result<Vec<usize>> {
    let disputed = (0..audit.problem.task.tests.len())
        .filter(|test| !bad_tests.contains(test))
        .map(|test| (test, witnesses_against(audit, trials, test)))
        .filter(|(_, witnesses)| witnesses.len() >= 2);
    let memo = audit.memo("agreement");
    let mut hearings = stream::iter(disputed)
        .map(async |(index, witnesses)| {
            let agreed = agree(audit, &memo, &audit.problem.task.tests[index], &witnesses).await;
            (index, witnesses, agreed)
        })
        .buffered(audit.width());
    let mut suspects = Vec::new();
    while let Some((index, witnesses, agreed)) = hearings.next().await {
        if !agreed? {
            continue;
        }
        let test = &audit.problem.task.tests[index];
        let names = listed(witnesses.iter().map(|witness| witness.name()), "and");
        let (evidence, cause) = witnesses[0].evidence(&test.name);
        let file = audit.file_name(&test.answer, &test.name, "ans");
        let predicate =
            format!("is probably wrong, as {names} agree with each other and not with it{cause}");
        let finding = Finding::that(Kind::WrongAnswerFile, &file, predicate).on(&test.name);
        audit.found(Finding { evidence, ..finding });
        suspects.push(index);
    }
    Ok(suspects)
}

/// The solutions that may never be wrong on the test but get WA, unless one like them gets AC.
fn witnesses_against<'t, 'a>(
    audit: &Audit<'_>,
    trials: &'t [Trial<'a>],
    test: usize,
) -> Vec<&'t Trial<'a>> {
    let trusted = trials.iter().filter(|trial| {
        let mut rules = trial.reference.rules.iter();
        rules.any(|rule| !rules::permits(rule, test, Verdict::Wa))
    });
    let with =
        |verdict| trusted.clone().filter(move |trial| trial.verdict_on(test) == Some(verdict));
    if !audit.is_batch() || with(Verdict::Ac).next().is_some() {
        return Vec::new();
    }
    with(Verdict::Wa).take(MOST_WITNESSES).collect()
}

/// Whether the others are accepted when the first one's output stands in for the answer.
async fn agree(
    audit: &Audit<'_>,
    memo: &Memo,
    test: &Test,
    witnesses: &[&Trial<'_>],
) -> Result<bool> {
    let jury = &audit.jury;
    let work = async || {
        let first = rebuild(audit, witnesses[0]).await?;
        let (_, answer) = jury.session.test_with_output(&first, test, Dialogue::Never).await;
        let amended = Test { answer, ..test.clone() };
        for witness in &witnesses[1..] {
            let program = rebuild(audit, witness).await?;
            if jury.session.test(&program, &amended, Dialogue::Never).await.verdict != Verdict::Ac {
                return Ok(false);
            }
        }
        Ok(true)
    };
    memo.recall(key_of(audit, test, witnesses)?, work).await
}

/// Reports each solution that is at fault itself, and not through one of `bad_tests`.
pub(super) async fn solutions(
    audit: &Audit<'_>,
    trials: &[Trial<'_>],
    bad_tests: &BTreeSet<usize>,
) -> Result<()> {
    let memo = audit.memo("dialogues");
    let mut errors_seen = HashSet::new();
    for trial in trials {
        if trial.report.verdict == Verdict::Ce {
            if !trial.is_as_expected() {
                let words = trial.report.compiler_output.clone();
                audit.found(Finding::not_compiling(Kind::CompileError, trial.name(), words));
            }
        } else if trial.has_judge_error() {
            let error = judge_error(audit, trial, bad_tests);
            // A broken checker tends to fail on the same test for every solution.
            if let Some(error) = error.filter(|error| errors_seen.insert(error.test.clone())) {
                audit.found(error);
            }
        } else if let Some(warning) = timing::saved_by_derived_limit(audit, trial) {
            audit.found(warning);
        } else if let Some((breach, tests)) = own_breach(trial, bad_tests) {
            let mut finding = unexpected(audit, trials, trial, breach, &tests);
            if let (Some(&test), Some(evidence)) = (tests.first(), &mut finding.evidence)
                && audit.problem.task.interactor().is_some()
            {
                add_dialogue(audit, &memo, trial, &audit.problem.task.tests[test], evidence)
                    .await?;
            }
            if let Some((&test, evidence)) = tests.first().zip(finding.evidence.as_ref()) {
                let (source, test) = (&trial.reference.source, &audit.problem.task.tests[test]);
                let key = Key::new("pypy").add(key_of(audit, test, &[trial])?).finish();
                let work =
                    async || Ok(audit.jury.passes_under_pypy(source, test, evidence.verdict).await);
                // A no may come from PyPy not being installed yet.
                if memo.recall_if(key, work, |passes| *passes).await? {
                    finding.message += "; it passes that test under PyPy";
                    finding.remedy = Some(Remedy::UsePypy);
                }
            }
            audit.found(finding);
        }
    }
    Ok(())
}

/// The first breach that bad tests do not explain, with the good tests that show it.
fn own_breach<'t>(
    trial: &'t Trial<'_>,
    bad_tests: &BTreeSet<usize>,
) -> Option<(&'t Breach, Vec<usize>)> {
    trial.breaches.iter().find_map(|breach| {
        let good = breach.tests.iter().filter(|test| !bad_tests.contains(test));
        let good = Vec::from_iter(good.copied());
        (breach.tests.is_empty() || !good.is_empty()).then_some((breach, good))
    })
}

fn unexpected(
    audit: &Audit<'_>,
    trials: &[Trial<'_>],
    trial: &Trial<'_>,
    breach: &Breach,
    tests: &[usize],
) -> Finding {
    let finding = |predicate| Finding::that(Kind::UnexpectedResult, trial.name(), predicate);
    let expected = &breach.expected;
    let (None, Some(&index)) = (&breach.found, tests.first()) else {
        let found = breach.found.as_deref().unwrap_or_default();
        return finding(format!("{found}, but {expected}"));
    };
    let test = &audit.problem.task.tests[index];
    let verdict = trial.verdict_on(index).unwrap_or(trial.report.verdict);
    let (evidence, cause) = trial.evidence(&test.name);
    let mut predicate = format!("gets {verdict} on {}", test.name);
    if tests.len() > 1 {
        predicate +=
            &format!(" (and breaks the rule on {})", text::count(tests.len() - 1, "more test"));
    }
    predicate += &format!(", but {expected}{cause}");
    if verdict == Verdict::Wa && witnesses_against(audit, trials, index).len() == 1 {
        let file = audit.file_name(&test.answer, &test.name, "ans");
        predicate +=
            &format!("; no trusted solution confirms {file}, so that file may be the wrong one");
    }
    Finding { evidence, ..finding(predicate).on(&test.name) }
}

/// Runs an interactive test again for its last exchanges.
async fn add_dialogue(
    audit: &Audit<'_>,
    memo: &Memo,
    trial: &Trial<'_>,
    test: &Test,
    evidence: &mut TestResult,
) -> Result<()> {
    let work = async || {
        Ok(audit.jury.session.test(&rebuild(audit, trial).await?, test, Dialogue::OnFailure).await)
    };
    let again: TestResult = memo.recall(key_of(audit, test, &[trial])?, work).await?;
    if again.verdict == evidence.verdict {
        evidence.detail = again.detail;
    }
    Ok(())
}

fn judge_error(
    audit: &Audit<'_>,
    trial: &Trial<'_>,
    bad_tests: &BTreeSet<usize>,
) -> Option<Finding> {
    let (problem, solution) = (audit.problem, trial.name());
    let mut errors = trial.runs().filter(|(_, cell)| cell.verdict == Verdict::Je).peekable();
    if errors.peek().is_none() {
        let grader = problem.task.scoring.as_ref().and_then(|scoring| scoring.grader.as_ref());
        let culprit = grader.map_or_else(|| audit.checker_name(), |grader| grader.name.clone());
        let message = format!("{solution} cannot be graded{}", because(&trial.report.message));
        return Some(Finding::new(Kind::JudgeError, &culprit, message));
    }
    let (index, _) = errors.find(|(test, _)| !bad_tests.contains(test))?;
    let test = &problem.task.tests[index].name;
    let (evidence, cause) = trial.evidence(test);
    let predicate = format!("gives no verdict on {test} for {solution}{cause}");
    let finding = Finding::that(Kind::JudgeError, &audit.checker_name(), predicate).on(test);
    Some(Finding { evidence, ..finding })
}

/// Takes a solution that has run back from the cache of builds.
async fn rebuild(audit: &Audit<'_>, trial: &Trial<'_>) -> Result<Program> {
    let built = audit.jury.session.build(&trial.reference.source).await;
    built.map_err(|error| error.of_helper(trial.name()))
}

fn key_of(audit: &Audit<'_>, test: &Test, trials: &[&Trial<'_>]) -> Result<Digest> {
    let mut key = Key::new("runs");
    key.add(audit.jury.session.test_key(test)?);
    for program in trials.iter().filter_map(|trial| trial.program) {
        key.add(program);
    }
    Ok(key.finish())
}
