//! Judges one test: its passes, a second try where the first is in doubt, and the evidence.

use std::time::Duration;

use judge_sandbox::Usage;

use super::check::{Case, Opinion};
use super::decide::{Facts, Word, decide};
use super::descriptors::{Form, private_copy};
use super::facts::{Allowance, Fault};
use super::interactive::{Transcript, add_to_advice};
use super::judging::Referees;
use super::program::Job;
use super::ran::Ran;
use super::{Judging, Program};
use crate::data::Data;
use crate::error::{Error, Result};
use crate::problem::{Protocol, Test};
use crate::report::{Detail, TestResult};
use crate::text;
use crate::verdict::Verdict;

/// How much of an interactive test's dialogue to record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Dialogue {
    #[default]
    Never,
    /// The last exchanges of a failing test, from a second run.
    OnFailure,
    Whole,
}

/// One run of the solution, and what the referees made of it.
pub(super) struct Pass {
    pub facts: Facts,
    pub usage: Usage,
    pub opinion: Opinion,
    pub output: Data,
    pub stderr: String,
}

/// All the passes of one test.
struct Attempt {
    result: TestResult,
    output: Data,
    stderr: String,
    /// The solution's own fault, if the verdict rests on it.
    fault: Option<Fault>,
}

impl Judging<'_> {
    /// Judges one test, which need not be one of the problem's.
    pub(crate) async fn test(
        &self,
        program: &Program,
        test: &Test,
        dialogue: Dialogue,
    ) -> TestResult {
        self.judge(program, test, dialogue).await.result
    }

    /// Like `test`, with what a batch solution printed, or a testlib interactor's
    /// output file. The solution's stderr is kept even if it passes.
    pub(crate) async fn test_with_output(
        &self,
        program: &Program,
        test: &Test,
        dialogue: Dialogue,
    ) -> (TestResult, Data) {
        let Attempt { mut result, output, stderr, .. } = self.judge(program, test, dialogue).await;
        if result.verdict == Verdict::Ac && !stderr.is_empty() {
            result.detail.get_or_insert_default().stderr = stderr;
        }
        (result, output)
    }

    /// The answer file for a test, from a trusted solution with generous limits: its
    /// output, a testlib interactor's output file, or empty on an ICPC interactive or multi-pass problem.
    pub(crate) async fn answer(&self, reference: &Program, test: &Test) -> Result<Data> {
        let time = (self.limits.time * 10).max(Duration::from_secs(60));
        let answer = self.answer_within(reference, test, time).await?;
        answer.map_err(|(verdict, cause)| {
            Error::Judge(format!(
                "the reference {} gets {verdict} on {}: {cause}",
                reference.name, test.name
            ))
        })
    }

    /// Like [`answer`](Self::answer), with that much time, and with the verdict of a reference that fails.
    pub(crate) async fn answer_within(
        &self,
        reference: &Program,
        test: &Test,
        time: Duration,
    ) -> Result<Result<Data, (Verdict, String)>> {
        let protocol = self.problem.interactor.as_ref().map(|interactor| interactor.protocol);
        if protocol == Some(Protocol::Icpc) || self.problem.passes.is_some() {
            return Ok(Ok(Data::empty()));
        }
        let interactor =
            if protocol.is_some() { self.referees().await?.interactor.as_ref() } else { None };
        let limits = &self.limits;
        let allowance =
            Allowance::new(time, limits.memory_mib.max(2048), limits.output_mib.max(1024));
        let _slot = self.engine.slot().await;
        let case = Case::first(test);
        let pass = match interactor {
            Some(interactor) => {
                self.converse(reference, interactor, &case, allowance, None).await?
            }
            None => {
                let mut pass = self.run_alone(reference, &case, allowance).await?;
                pass.facts.word = Some(Word::Accept(String::new()));
                pass
            }
        };
        Ok(match decide(pass.facts) {
            (Verdict::Ac, _) => Ok(pass.output),
            failure => Err(failure),
        })
    }

    async fn judge(&self, program: &Program, test: &Test, dialogue: Dialogue) -> Attempt {
        self.try_judge(program, test, dialogue).await.unwrap_or_else(|error| {
            let words = text::printable(error.to_string());
            let (line, rest) = words.split_once('\n').unwrap_or((&words, ""));
            let line = line.trim_end_matches(':').to_owned();
            let mut result = TestResult::unrun(&test.name, Verdict::Je, line);
            result.detail = (!rest.is_empty())
                .then(|| Box::new(Detail { stderr: rest.to_owned(), ..Detail::default() }));
            Attempt { result, output: Data::empty(), stderr: String::new(), fault: None }
        })
    }

    async fn try_judge(
        &self,
        program: &Program,
        test: &Test,
        dialogue: Dialogue,
    ) -> Result<Attempt> {
        let referees = self.referees().await?;
        let dialogue = if referees.interactor.is_some() { dialogue } else { Dialogue::Never };
        let _slot = self.engine.slot().await;
        let mut transcript = (dialogue == Dialogue::Whole).then(Transcript::whole);
        let mut allowance =
            Allowance::new(self.limits.time, self.limits.memory_mib, self.limits.output_mib);
        let mut attempt =
            self.attempt(program, referees, test, allowance, transcript.as_mut()).await?;
        if attempt.fault.as_ref().is_some_and(|fault| fault.is_heap_full) {
            allowance.has_roomy_heap = true;
            transcript = transcript.map(|_| Transcript::whole());
            attempt = self.attempt(program, referees, test, allowance, transcript.as_mut()).await?;
        }
        let is_doubtful =
            attempt.fault.as_ref().is_some_and(|fault| fault.is_narrow || fault.is_starved);
        // The relay that records costs the solution time, so it never has the last word on a time limit.
        if is_doubtful || transcript.is_some() && attempt.result.verdict == Verdict::Tle {
            attempt = self.attempt(program, referees, test, allowance, None).await?;
            attempt.result.unsure = true;
        }
        if dialogue == Dialogue::OnFailure
            && !matches!(attempt.result.verdict, Verdict::Ac | Verdict::Je)
        {
            let recording = transcript.insert(Transcript::tail());
            let again = self.attempt(program, referees, test, allowance, Some(recording)).await?;
            // A dialogue that went another way would mislead.
            if again.result.verdict != attempt.result.verdict {
                transcript = None;
            }
        }
        if let Some(transcript) = transcript {
            if attempt.result.verdict == Verdict::Ile {
                add_to_advice(&mut attempt.result.message, &transcript);
            }
            let detail = attempt.result.detail.get_or_insert_default();
            (detail.dialogue, detail.dialogue_skipped) = transcript.finish();
        }
        Ok(attempt)
    }

    async fn attempt(
        &self,
        program: &Program,
        referees: &Referees,
        test: &Test,
        allowance: Allowance,
        mut transcript: Option<&mut Transcript>,
    ) -> Result<Attempt> {
        let mut case = Case::first(test);
        let mut result = TestResult::unrun(&test.name, Verdict::Ac, String::new());
        let mut number = 0;
        loop {
            number += 1;
            let Pass { facts, usage, mut opinion, output, stderr } =
                self.pass(program, referees, &case, allowance, transcript.as_deref_mut()).await?;
            let fault = facts.fault.clone();
            (result.verdict, result.message) = decide(facts);
            result.cpu_ms = result.cpu_ms.max(milliseconds(usage.cpu));
            result.wall_ms = result.wall_ms.max(milliseconds(usage.wall));
            result.memory_kib = result.memory_kib.max(usage.memory_kib);
            if let Some((most, input)) = self
                .problem
                .passes
                .zip(opinion.next_input.take())
                .filter(|_| result.verdict == Verdict::Ac)
            {
                if number < most {
                    case = Case { test, input, feedback: std::mem::take(&mut opinion.feedback) };
                    transcript.iter_mut().for_each(|transcript| transcript.next_pass());
                    continue;
                }
                (result.verdict, result.message) =
                    (Verdict::Je, format!("the checker asked for more than {most} passes"));
            }
            // A score stands only beside the referee's own word.
            result.award =
                opinion.award.filter(|_| matches!(result.verdict, Verdict::Ac | Verdict::Wa));
            result.queries = opinion.queries;
            result.unsure = result.verdict == Verdict::Je;
            let mut detail = opinion.into_detail(&result.message);
            if !matches!(result.verdict, Verdict::Ac | Verdict::Wa | Verdict::Je) {
                detail.checker_message.clear();
            }
            if !matches!(result.verdict, Verdict::Ac | Verdict::Je) {
                detail.stderr.clone_from(&stderr);
            }
            if number > 1 && result.verdict != Verdict::Ac {
                result.message = format!("pass {number}: {}", result.message);
            }
            result.detail = (detail != Detail::default()).then(|| Box::new(detail));
            let fault = fault.filter(|fault| fault.verdict == result.verdict);
            return Ok(Attempt { result, output, stderr, fault });
        }
    }

    async fn pass(
        &self,
        program: &Program,
        referees: &Referees,
        case: &Case<'_>,
        allowance: Allowance,
        transcript: Option<&mut Transcript>,
    ) -> Result<Pass> {
        let (mut pass, is_checked) = match &referees.interactor {
            None => (self.run_alone(program, case, allowance).await?, true),
            Some(interactor) => {
                let pass = self.converse(program, interactor, case, allowance, transcript).await?;
                let has_more =
                    interactor.protocol == Protocol::Testlib && !referees.checkers.is_empty();
                let is_checked = has_more && matches!(pass.facts.word, Some(Word::Accept(_)));
                (pass, is_checked)
            }
        };
        if is_checked && pass.facts.fault.is_none() {
            let opinion = self.ask_checkers(&referees.checkers, case, &pass.output).await?;
            pass.facts.word.clone_from(&opinion.word);
            pass.opinion = Opinion { award: opinion.award.or(pass.opinion.award), ..opinion };
        }
        Ok(pass)
    }

    async fn run_alone(
        &self,
        program: &Program,
        case: &Case<'_>,
        allowance: Allowance,
    ) -> Result<Pass> {
        let mut job = solution_job(case.test, allowance).await?;
        job.stdin = Some(private_copy(&case.input, Form::Clean).await?);
        if let Some(name) = &self.problem.input_file {
            job.place(name, &case.input, Form::Clean).await?;
        }
        job.keep_folder = self.problem.output_file.is_some();
        let ran = self.engine.run(program, job).await?;
        let written = ran.files(|path| Some(path) == self.problem.output_file.as_deref())?.pop();
        let stderr = ran.stderr();
        Ok(Pass {
            facts: Facts { fault: explained_fault(&ran, &stderr), ..Facts::default() },
            usage: ran.usage,
            opinion: Opinion::default(),
            output: written.map_or_else(|| ran.stdout.clone(), |(_, data)| data),
            stderr,
        })
    }
}

pub(super) async fn solution_job(test: &Test, allowance: Allowance) -> Result<Job> {
    let mut job = Job { args: test.settings.args.clone(), ..Job::new(allowance) };
    for (path, data) in &test.settings.files {
        job.place(path, data, Form::AsItIs).await?;
    }
    Ok(job)
}

/// The run's fault; for a crash, with the line and the error that stderr names.
pub(super) fn explained_fault(ran: &Ran<'_>, stderr: &str) -> Option<Fault> {
    let mut fault = ran.fault()?;
    if fault.verdict == Verdict::Rte {
        fault.message += &super::crash::describe(stderr, &ran.program().source_names);
    }
    Some(fault)
}

fn milliseconds(time: Duration) -> f64 {
    (time.as_micros() / 10) as f64 / 100.0
}
