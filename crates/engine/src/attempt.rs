//! Judges one test: its passes, a second try where the first is in doubt, and the evidence.

use judge_model::compare::Leniency;
use judge_model::decide::{CheckerVerdict, Fault, decide};
use judge_model::{Data, Detail, Error, Kind, Result, Test, TestResult, Text, Verdict, text};

use crate::kind::{self, Pass, RunContext, Transcript, add_to_advice};
use crate::referee::{CheckerReport, PassInput};
use crate::retry::Tries;
use crate::run::{blame_full_disk, host, lacks_library, milliseconds};
use crate::schedule::Dialogue;

/// All the passes of one test.
pub(crate) struct Attempt {
    pub result: TestResult,
    pub output: Data,
    pub stderr: String,
    /// The solution's own fault, if the verdict rests on it.
    fault: Option<Fault>,
    missed_its_turn: bool,
}

impl From<Error> for Attempt {
    /// A judge error, on a test that is yet to be named.
    fn from(error: Error) -> Self {
        let words = text::printable(error.to_string());
        let (line, rest) = words.split_once('\n').unwrap_or((&words, ""));
        let mut result = TestResult::unrun("", Verdict::Je, line.trim_end_matches(':').to_owned());
        result.detail = (!rest.is_empty())
            .then(|| Box::new(Detail { stderr: rest.to_owned(), ..Detail::default() }));
        Self {
            result,
            output: Data::empty(),
            stderr: String::new(),
            fault: None,
            missed_its_turn: false,
        }
    }
}

pub(crate) async fn judge(
    mut context: RunContext<'_>,
    test: &Test,
    dialogue: Dialogue,
) -> Result<Attempt> {
    let dialogue = if context.task.interactor().is_some() { dialogue } else { Dialogue::Never };
    let _slot = context.runner.slot().await;
    // A crash is what shows that the program needs a full start.
    context.limits.starts_quickly =
        context.program.runtime.quick_start.is_some() && context.task.fails_every_crash();
    let mut tries = Tries::new(context.program, context.limits);
    let (mut attempt, mut transcript) = loop {
        let mut transcript = (dialogue == Dialogue::Whole).then(Transcript::whole);
        let attempt = all_passes(context, test, transcript.as_mut()).await?;
        let (verdict, fault) = (attempt.result.verdict, attempt.fault.clone());
        let settled = tries.settle((attempt, transcript), verdict, fault);
        context.limits = tries.limits;
        if let Some(settled) = settled {
            break settled;
        }
    };
    attempt.result.unsure |= tries.was_repeated;
    // The relay that records costs the solution time, so it never has the last word on a time limit.
    if transcript.is_some() && attempt.result.verdict == Verdict::Tle {
        attempt = all_passes(context, test, None).await?;
        attempt.result.unsure = true;
    }
    if dialogue == Dialogue::OnFailure
        && !matches!(attempt.result.verdict, Verdict::Ac | Verdict::Je)
    {
        let recording = transcript.insert(Transcript::tail());
        let again = all_passes(context, test, Some(recording)).await?;
        // A dialogue that went another way would mislead.
        if again.result.verdict != attempt.result.verdict {
            transcript = None;
        }
    }
    if let Some(transcript) = transcript {
        if attempt.missed_its_turn {
            add_to_advice(&mut attempt.result.message, &transcript);
        }
        let detail = attempt.result.detail.get_or_insert_default();
        (detail.dialogue, detail.dialogue_skipped) = transcript.finish();
    }
    Ok(attempt)
}

async fn all_passes(
    context: RunContext<'_>,
    test: &Test,
    mut transcript: Option<&mut Transcript>,
) -> Result<Attempt> {
    let mut pass_input = PassInput::first(test, context.task.text);
    pass_input.submitted = &context.program.submitted;
    let mut result = TestResult::unrun(&test.name, Verdict::Ac, String::new());
    let mut number = 0;
    loop {
        number += 1;
        let Pass { facts, usage, mut report, output, stderr, missed_its_turn, .. } =
            one_pass(context, &pass_input, transcript.as_deref_mut()).await?;
        let fault = facts.fault.clone();
        (result.verdict, result.message) = decide(facts);
        blame_full_disk(&mut result.verdict, &mut result.message, &usage);
        result.cpu_ms = result.cpu_ms.max(milliseconds(usage.cpu));
        result.wall_ms = result.wall_ms.max(milliseconds(usage.wall));
        result.memory_kib = result.memory_kib.max(usage.memory_kib);
        if let Some((most, input)) = context
            .task
            .passes
            .zip(report.next_input.take())
            .filter(|_| result.verdict == Verdict::Ac)
        {
            if number < most {
                // A program made it, so it is not normalized.
                (pass_input.data, pass_input.data_as) = (input, Text::Exact);
                pass_input.feedback = std::mem::take(&mut report.feedback);
                transcript.iter_mut().for_each(|transcript| transcript.next_pass());
                continue;
            }
            (result.verdict, result.message) =
                (Verdict::Je, format!("the checker asked for more than {most} passes"));
        }
        // These stand only beside the referee's own verdict.
        if matches!(result.verdict, Verdict::Ac | Verdict::Wa) {
            result.award = report.award;
            result.team_message = std::mem::take(&mut report.team_message);
        }
        result.queries = report.queries;
        let missing_layer = context.program.missing_layer_after(result.verdict);
        result.message.extend(missing_layer);
        // A program that is refused memory or a thread may carry on, and go wrong.
        let was_cramped =
            result.verdict != Verdict::Ac && host::silent_cause(&context.limits).is_some();
        result.unsure = result.verdict == Verdict::Je
            || lacks_library(&stderr)
            || missing_layer.is_some()
            || was_cramped
            || fault.as_ref().is_some_and(|fault| fault.is_killed);
        let mut detail = report.into_detail(&result.message);
        if !matches!(result.verdict, Verdict::Ac | Verdict::Wa | Verdict::Je) {
            detail.checker_message.clear();
        }
        if !matches!(result.verdict, Verdict::Ac | Verdict::Je) {
            detail.stderr.clone_from(&stderr);
            if matches!(context.task.kind, Kind::Batch { .. }) {
                detail.output = text::excerpt(&output.head(text::EXCERPT_BYTES as u64 + 1)?);
            }
        }
        if number > 1 && result.verdict != Verdict::Ac {
            result.message = format!("pass {number}: {}", result.message);
        }
        result.detail = (detail != Detail::default()).then(|| Box::new(detail));
        let fault = fault.filter(|fault| fault.verdict == result.verdict);
        return Ok(Attempt { result, output, stderr, fault, missed_its_turn });
    }
}

async fn one_pass(
    context: RunContext<'_>,
    input: &PassInput<'_>,
    transcript: Option<&mut Transcript>,
) -> Result<Pass> {
    let mut pass = kind::run(context, input, transcript).await?;
    let RunContext { referees, runner, task, .. } = context;
    let has_only_exit_status =
        matches!(task.kind, Kind::Batch { .. }) && pass.has_only_exit_status();
    if task.ignores_exit_status && has_only_exit_status {
        pass.facts.fault = None;
    }
    if pass.needs_check && pass.facts.fault.is_none() {
        let report = referees.check(runner, input, &pass.output, &pass.written).await?;
        pass.facts.checker.clone_from(&report.verdict);
        pass.report = CheckerReport { award: report.award.or(pass.report.award), ..report };
    } else if has_only_exit_status && referees.checkers.is_empty() {
        let report = referees.check(runner, input, &pass.output, &pass.written).await?;
        if matches!(report.verdict, Some(CheckerVerdict::Accept(_))) {
            pass.report.passes_with = Some(Leniency::IGNORE_EXIT_STATUS);
        }
    }
    Ok(pass)
}
