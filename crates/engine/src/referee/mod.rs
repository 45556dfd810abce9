//! Asks a checker, an interactor or a manager for its verdict.

mod protocols;
mod without_checker;

use std::fmt;
use std::path::Path;

use futures_util::future::join_all;
use judge_model::compare::Leniency;
use judge_model::decide::{CheckerVerdict, Facts, decide};
use judge_model::{
    Award, Data, Detail, Difference, Helper, Kind, Limits, Protocol, Result, SourceFile, Task,
    Test, TestResult, Text, Verdict, text,
};
use judge_sandbox::{Entry, Stop};
use protocols::{read_cms, read_icpc, read_testlib};

use crate::build::{BuildError, build};
use crate::engine::Engine;
use crate::run::{FinishedRun, Invocation, Program, RunLimits, Runner, private_copy};

const INPUT: &str = "testcase.in";
const ANSWER: &str = "testcase.ans";
const OUTPUT: &str = "testcase.out";
/// Where a manager may read its input, besides stdin.
const MANAGERS_INPUT: &str = "input.txt";
const FEEDBACK: &str = "feedback/";

/// A task's interactor or manager, and its checkers.
pub(crate) struct Referees {
    pub interactor: Option<Referee>,
    pub checkers: Vec<Referee>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Checker,
    Interactor,
    Manager,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Checker => "checker",
            Self::Interactor => "interactor",
            Self::Manager => "manager",
        })
    }
}

/// A built checker or interactor.
pub(crate) struct Referee {
    pub program: Program,
    pub protocol: Protocol,
    pub role: Role,
    /// Whether the problem has scores.
    is_scored: bool,
    /// What a manager prints is then the output for the checkers.
    leaves_verdict_to_checker: bool,
    expected_messages: Vec<String>,
    limits: Limits,
}

/// A referee's verdict, and all that came with it.
#[derive(Default)]
pub(crate) struct CheckerReport {
    /// `None` if the judge stopped it.
    pub verdict: Option<CheckerVerdict>,
    pub whole_message: String,
    pub team_message: String,
    pub award: Option<Award>,
    pub queries: Option<u64>,
    pub difference: Option<Difference>,
    pub passes_with: Option<Leniency>,
    /// The referee's own, if it is broken.
    pub stderr: String,
    /// It ended in good order, but reported a fault in the problem.
    pub gives_up: bool,
    /// What it left for the next pass.
    pub next_input: Option<Data>,
    pub feedback: Vec<(String, Data)>,
    /// A testlib interactor's file for the checker.
    pub output: Option<Data>,
}

/// What a referee is told of one pass.
pub(crate) struct PassInput<'a> {
    pub test: &'a Test,
    pub data: Data,
    pub data_as: Text,
    pub answer_as: Text,
    pub submitted: &'a [SourceFile],
    pub feedback: Vec<(String, Data)>,
}

impl<'a> PassInput<'a> {
    pub(crate) fn first(test: &'a Test, text: Text) -> Self {
        Self {
            test,
            data: test.input.clone(),
            data_as: text,
            answer_as: text,
            submitted: &[],
            feedback: Vec::new(),
        }
    }
}

impl Referees {
    pub(crate) async fn build(engine: &Engine, task: &Task) -> Result<Self> {
        let is_manager = matches!(task.kind, Kind::Communication { .. });
        let partner = if is_manager { Role::Manager } else { Role::Interactor };
        let roles =
            task.interactor().map(|_| partner).into_iter().chain(std::iter::repeat(Role::Checker));
        let mut builds = Vec::new();
        for (helper, role) in task.referees().zip(roles) {
            builds.push(Referee::build(engine, task, helper, role));
        }
        let mut checkers = join_all(builds).await.into_iter().collect::<Result<Vec<_>>>()?;
        Ok(Self { interactor: task.interactor().map(|_| checkers.remove(0)), checkers })
    }

    /// Fails if the files of one were changed or deleted in the cache.
    pub(crate) fn check_cache(&self) -> Result<()> {
        let mut all = self.interactor.iter().chain(&self.checkers);
        all.try_for_each(|referee| referee.program.check_cache())
    }

    /// All must accept; the first that does not gives the verdict. The caller holds a slot.
    pub(crate) async fn check(
        &self,
        runner: &Runner,
        input: &PassInput<'_>,
        output: &Data,
        written: &[(String, Data)],
    ) -> Result<CheckerReport> {
        if self.checkers.is_empty() {
            return without_checker::check(input.test, output, written, input.answer_as).await;
        }
        let mut report = CheckerReport::default();
        for checker in &self.checkers {
            let mut job = checker.invocation(input).await?;
            match checker.protocol {
                Protocol::Icpc => job.stdin = Some(private_copy(output, Text::Exact).await?),
                Protocol::Testlib | Protocol::Cms => job.place(OUTPUT, output, Text::Exact).await?,
            }
            let earlier_award = report.award;
            report = checker.read(&runner.run(&checker.program, job).await?)?;
            report.award = report.award.or(earlier_award);
            if !matches!(report.verdict, Some(CheckerVerdict::Accept(_))) {
                break;
            }
        }
        Ok(report)
    }
}

impl Referee {
    async fn build(engine: &Engine, task: &Task, helper: &Helper, role: Role) -> Result<Self> {
        let blame =
            |error: BuildError| error.of_helper(&format!("the {role} {}", helper.source.name));
        let program = build(engine, &helper.source).await.map_err(blame)?;
        let (is_scored, limits) = (task.scoring.is_some(), task.limits);
        let expected_messages = task.expected_messages.clone();
        let leaves_verdict_to_checker = role == Role::Manager && !task.checkers.is_empty();
        Ok(Self {
            program,
            protocol: helper.protocol,
            role,
            is_scored,
            leaves_verdict_to_checker,
            expected_messages,
            limits,
        })
    }

    pub(crate) async fn invocation(&self, input: &PassInput<'_>) -> Result<Invocation> {
        let limits = &self.limits;
        // It may pass on all that the solution printed, to the checker or to the next pass.
        let output_mib = limits.validation_output_mib.max(limits.output_mib);
        let mut job = Invocation::new(RunLimits::new(
            limits.validation_time,
            limits.validation_memory_mib,
            output_mib,
        ));
        job.reports_memory = false;
        if self.role == Role::Manager {
            job.place(MANAGERS_INPUT, &input.data, input.data_as).await?;
            job.stdin = Some(private_copy(&input.data, input.data_as).await?);
            return Ok(job);
        }
        job.place(INPUT, &input.data, input.data_as).await?;
        job.place(ANSWER, &input.test.answer, input.answer_as).await?;
        // testlib's interactor would take a further argument for a file to report to.
        if self.protocol == Protocol::Icpc || self.role == Role::Checker {
            job.args.clone_from(&input.test.settings.checker_args);
        }
        job.keep_folder = true;
        let paths = match self.protocol {
            Protocol::Icpc => [INPUT, ANSWER, FEEDBACK],
            Protocol::Testlib => [INPUT, OUTPUT, ANSWER],
            Protocol::Cms => [INPUT, ANSWER, OUTPUT],
        };
        job.paths = paths.map(str::to_owned).into();
        job.entries.push((FEEDBACK.to_owned(), Entry::Folder));
        // No submitted file may stand in for the test's data or for what the referee reports.
        let own_names = [INPUT, ANSWER, OUTPUT, FEEDBACK];
        for file in input.submitted {
            if !own_names.iter().any(|name| Path::new(&file.path).starts_with(name)) {
                job.place(&file.path, &Data::Bytes(file.contents.clone()), Text::Exact).await?;
            }
        }
        for (path, data) in &input.feedback {
            job.place(path, data, Text::Exact).await?;
        }
        Ok(job)
    }

    pub(crate) fn read(&self, run: &FinishedRun<'_>) -> Result<CheckerReport> {
        if run.usage.stop == Some(Stop::Asked) {
            return Ok(CheckerReport::default());
        }
        let mut report = CheckerReport::default();
        let accepted = match (self.protocol, run.exit_code()) {
            (_, None) => Err(run.fault().map_or_else(String::new, |fault| fault.message)),
            (Protocol::Icpc, Some(code)) => read_icpc(self, run, code, &mut report)?,
            (Protocol::Testlib, Some(code)) => read_testlib(self, run, code, &mut report)?,
            (Protocol::Cms, Some(code)) => read_cms(self, run, code, &mut report)?,
        };
        let line = report.whole_message.lines().map(str::trim).rfind(|line| !line.is_empty());
        let line = line.map(|line| text::one_line(line, 300));
        report.verdict =
            Some(match accepted {
                Ok(true) => CheckerVerdict::Accept(line.unwrap_or_default()),
                Ok(false) => CheckerVerdict::Reject(line.unwrap_or_else(|| {
                    format!("rejected by the {}, which gave no reason", self.role)
                })),
                Err(cause) => {
                    report.stderr = run.stderr();
                    CheckerVerdict::Broken(format!(
                        "the {} {} {cause}",
                        self.role,
                        text::one_line(&self.program.name, 100)
                    ))
                }
            });
        Ok(report)
    }
}

impl CheckerReport {
    /// The result of a test on which no solution ran.
    pub(crate) fn into_result(self, test: &str) -> TestResult {
        let (verdict, message) =
            decide(Facts { checker: self.verdict.clone(), ..Facts::default() });
        let mut result = TestResult::unrun(test, verdict, message);
        (result.award, result.queries, result.unsure) =
            (self.award, self.queries, verdict == Verdict::Je);
        result.detail = Some(self.into_detail(&result.message).into());
        result
    }

    pub(crate) fn into_detail(self, message: &str) -> Detail {
        let adds_something =
            self.whole_message.trim() != message && self.whole_message != self.stderr;
        let checker_message = if adds_something { self.whole_message } else { String::new() };
        Detail {
            difference: self.difference,
            stderr: self.stderr,
            checker_message,
            passes_with: self.passes_with,
            ..Detail::default()
        }
    }
}
