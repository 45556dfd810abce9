//! Holds what an interactive problem gives its contestants to the truth: the sample dialogues, and
//! the testing tool.

use std::time::Duration;

use judge_engine::{BuildError, Call, Dialogue, build, execute};
use judge_model::{Key, Result, Source, Test, Verdict, text};

use super::findings::because;
use super::trial::Trial;
use super::{Audit, Finding, Kind};

const MAX_DIALOGUE_BYTES: u64 = 64 << 10;
const MAX_SAMPLES: usize = 10;
/// Starts what the script writes to stderr when it hears something else.
const DIFFERS: &str = "line ";
/// Compares word by word, and starts no other process.
const SCRIPT: &str = r#"#!/bin/sh
set -f
hear() {
    number=$1 wanted=$2
    if read -r heard || [ -n "$heard" ]; then
        set -- $heard
        [ "$*" = "$wanted" ] && return
        heard="says \"$*\""
    else
        heard="has ended"
    fi
    printf 'line %s has "%s" where the interactor %s\n' "$number" "$wanted" "$heard" >&2
    exit 1
}
"#;

fn samples<'a>(audit: &Audit<'a>) -> impl Iterator<Item = &'a Test> + use<'a> {
    let problem = audit.problem;
    let is_shown = move |test: &&Test| {
        problem.task.interactor().is_some() && problem.is_icpc() && test.name.starts_with("sample/")
    };
    problem.task.tests.iter().filter(is_shown).take(MAX_SAMPLES)
}

/// Plays the solution's side of each sample dialogue against the interactor.
pub(super) async fn replay_samples(audit: &Audit<'_>) -> Result<()> {
    let memo = audit.memo("sample dialogues");
    let patient = audit.jury.session.with_time_limit(Duration::from_secs(10));
    for test in samples(audit).filter(|_| audit.problem.task.passes.is_none()) {
        let name = format!("{}.interaction", test.name);
        let Some(file) = audit.problem.data_file(&name) else { continue };
        if file.size()? > MAX_DIALOGUE_BYTES {
            continue;
        }
        let cause = match script(&text::decode(&file.read_clean()?)) {
            Err(cause) => Some(cause),
            Ok(script) => {
                let key = Key::new("replay").add(&script).add(patient.test_key(test)?).finish();
                let work = async || {
                    let player = build(audit.engine, &Source::file("dialogue.sh", &script)).await;
                    let player = player.map_err(|error| error.of_helper(&name))?;
                    let (result, _) =
                        patient.test_with_output(&player, test, Dialogue::Whole).await;
                    let stderr = result.detail.as_ref().map_or("", |detail| detail.stderr.trim());
                    let has_ended = stderr.ends_with("has ended");
                    let said = result.detail.iter().flat_map(|detail| &detail.dialogue);
                    let mut said = said.filter(|line| line.starts_with('<') && line.trim() != "<");
                    let heard =
                        script.lines().filter(|it| it.starts_with("hear ") && !it.ends_with(" ''"));
                    let left_out = said.nth(heard.count());
                    Ok(match result.verdict {
                        _ if stderr.starts_with(DIFFERS) && !has_ended => Some(stderr.to_owned()),
                        Verdict::Ac => left_out.map(|line| format!("it lacks the line `{line}`")),
                        Verdict::Rte if has_ended => Some(stderr.to_owned()),
                        Verdict::Ile => {
                            Some("it waits for a line that the dialogue does not have".to_owned())
                        }
                        verdict => Some(format!("it gets {verdict}{}", because(&result.message))),
                    })
                };
                // A busy machine may have caused a failure.
                memo.recall_if(key, work, Option::is_none).await?
            }
        };
        if let Some(cause) = cause {
            let predicate = format!("does not match the interactor: {cause}");
            let finding =
                Finding::that(Kind::WrongSampleDialogue, &format!("data/{name}"), predicate);
            audit.found(finding.on(&test.name));
        }
    }
    Ok(())
}

fn script(dialogue: &str) -> Result<String, String> {
    let quoted = |text: &str| format!("'{}'", text.replace('\0', "").replace('\'', r"'\''"));
    let mut script = SCRIPT.to_owned();
    for (number, line) in (1..).zip(dialogue.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        script += &match line.split_at_checked(1) {
            Some(("<", heard)) => {
                let words = Vec::from_iter(heard.split_ascii_whitespace()).join(" ");
                format!("hear {number} {}\n", quoted(&words))
            }
            Some((">", said)) => format!("printf '%s\\n' {}\n", quoted(said)),
            _ => return Err(format!("line {number} starts with neither < nor >")),
        };
    }
    Ok(script)
}

/// Runs each accepted solution on the samples as a contestant would. Returns the number of runs.
pub(super) async fn try_testing_tool(audit: &Audit<'_>, trials: &[Trial<'_>]) -> Result<usize> {
    const INPUT: &str = "testcase.in";
    let problem = audit.problem;
    let Some(source) = problem.testing_tool.as_ref().filter(|_| samples(audit).next().is_some())
    else {
        return Ok(0);
    };
    let name = format!("attachments/{}", source.name);
    let tool = match build(audit.engine, source).await {
        Ok(tool) => tool,
        Err(BuildError::Failed(error)) => return Err(error),
        Err(BuildError::Compile(error)) => {
            audit.found(Finding::not_compiling(Kind::TestingToolFails, &name, error.output));
            return Ok(0);
        }
        Err(BuildError::Unavailable(why)) => {
            audit.unchecked(format!("the testing tool: {why}"));
            return Ok(0);
        }
    };
    let (memo, mut runs) = (audit.memo("testing tool"), 0);
    let is_accepted = |trial: &&Trial| {
        trial.is_as_expected() && trial.reference.rules.iter().any(|rule| rule.demands_acceptance())
    };
    for trial in trials.iter().filter(is_accepted) {
        let Ok(solution) = audit.jury.session.build(&trial.reference.source).await else {
            continue;
        };
        let both = tool.around(&["-f", INPUT], &solution);
        for test in samples(audit) {
            let download = problem.data_file(&format!("{}.in.download", test.name));
            let input = problem.task.text.read(download.as_ref().unwrap_or(&test.input))?;
            let key = Key::new("run").add(both.digest).add(&input).finish();
            let work = async || {
                let files = vec![(INPUT.to_owned(), judge_model::Data::bytes(&input[..]))];
                let memory_mib = problem.task.limits.memory_mib.max(1024) * 2;
                let time = (problem.task.limits.time * 4).max(Duration::from_secs(10));
                let call = Call { files, memory_mib, time, output_mib: 64, ..Call::default() };
                let run = execute(audit.engine, &both, call).await?;
                let said = if run.stderr.is_empty() {
                    text::printable(run.stdout.head(1 << 16)?)
                } else {
                    run.stderr
                };
                Ok(run.fault.map(|(_, cause)| text::with_last_words(&cause, &said)))
            };
            runs += 1;
            if let Some(cause) = memo.recall_if(key, work, Option::is_none).await? {
                let predicate = format!("fails with {} on {}: it {cause}", trial.name(), test.name);
                audit.found(Finding::that(Kind::TestingToolFails, &name, predicate).on(&test.name));
                // A tool that is called in another way would fail every time.
                return Ok(runs);
            }
        }
    }
    Ok(runs)
}
