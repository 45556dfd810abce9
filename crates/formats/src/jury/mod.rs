//! A session, with what only a problem's authors have: its validators and accepted solutions.

pub(crate) mod generate;
pub mod parallel;
pub mod testlib;
pub(crate) mod time_limit;
pub mod validate;

use std::time::Duration;

use judge_engine::{Dialogue, Engine, Program, Session};
use judge_model::{Data, Digest, Error, Key, Result, Source, Test, Verdict, text};
use tokio::sync::OnceCell;

use crate::jury::validate::{ValidateAs, Validation, Validators};
use crate::problem::{CaseKind, Problem};

pub struct Jury<'a> {
    pub problem: &'a Problem,
    validators: OnceCell<Result<Validators>>,
    pub session: Session,
}

impl<'a> Jury<'a> {
    pub fn new(engine: &Engine, problem: &'a Problem) -> Self {
        Self {
            problem,
            validators: OnceCell::new(),
            session: Session::new(engine, problem.task.clone()),
        }
    }

    /// Runs every input validator that can be built here.
    pub async fn validate(&self, test: &Test, how: ValidateAs) -> Result<Validation> {
        self.validators().await?.run(&self.session.engine, &self.session.task, test, how).await
    }

    /// A test on an input that a user typed, unless the validators refuse it. Extra blanks and
    /// empty lines are dropped if they object.
    pub async fn typed_test(&self, mut test: Test) -> Result<Test> {
        let Some(refusal) = self.validate(&test, ValidateAs::default()).await?.refusal else {
            return Ok(test);
        };
        let text = self.session.task.text.read(&test.input)?;
        let lines = String::from_utf8_lossy(&text);
        let lines =
            lines.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n");
        test.input = Data::bytes(lines.filter(|line| line != "\n").collect::<String>());
        let cause = format!("not a valid input: {}", text::one_line(&refusal.message, 300));
        let refusal = self.validate(&test, ValidateAs::default()).await?.refusal;
        if refusal.is_none() { Ok(test) } else { Err(Error::at(&test.name, cause)) }
    }

    /// Covers the validators that can be built here, and the test's input and arguments.
    pub async fn validation_key(&self, test: &Test) -> Result<Digest> {
        let mut key = self.session.input_key(test)?;
        self.validators().await?.add_to(&mut key, test);
        Ok(key.finish())
    }

    /// Whether `verify` has found the problem sound as it now is. With `is_sound`, notes that it has.
    pub async fn was_found_sound(&self, is_sound: bool) -> Result<bool> {
        let problem = self.problem;
        // Not every command derives the limit.
        let time = if problem.timing.derived { Duration::ZERO } else { problem.task.limits.time };
        let (session, mut key) = (self.session.with_time_limit(time), Key::new("sound"));
        let cases = problem.validator_cases.iter();
        for test in problem.task.tests.iter().chain(cases.clone().map(|case| &case.test)) {
            key.add(&test.name)
                .add(session.test_key(test)?)
                .add_value(&test.settings.validator_args);
        }
        for case in cases {
            if let CaseKind::InvalidOutput(output) | CaseKind::ValidOutput(output) = &case.kind {
                key.add(self.session.engine.store().digest(output)?);
            }
        }
        for solution in &problem.solutions {
            key.add(solution.source.digest()).add(format!("{:?}", solution.rules));
        }
        key.add_value((&problem.input_validators, &problem.task.scoring, &problem.task.build));
        let memo = self
            .session
            .engine
            .store()
            .memo(Key::new("soundness").add(&problem.task.name).finish());
        memo.recall_if(key.finish(), async || Ok(is_sound), |is_sound| *is_sound).await
    }

    /// The first accepted solution that can be built here.
    pub async fn reference(&self) -> Result<Program> {
        let name = &self.problem.task.name;
        let mut obstacle =
            Error::input(format!("{name} has no accepted solution to serve as the reference"));
        for solution in self.problem.accepted() {
            match self.session.build(&solution.source).await {
                Ok(program) => return Ok(program),
                Err(error) => obstacle = error.of_helper(&solution.source.name),
            }
        }
        Err(obstacle)
    }

    /// Whether a program that got this verdict under CPython passes the test under `--pypy`.
    pub async fn passes_under_pypy(&self, source: &Source, test: &Test, verdict: Verdict) -> bool {
        let may_differ = matches!(verdict, Verdict::Tle | Verdict::Mle | Verdict::Rte)
            && self.session.language_of(source).is_ok_and(|language| language == "python")
            // The flag does not overrule a source that asks for CPython.
            && source.language.as_ref().is_none_or(|language| language == "python3");
        if !may_differ {
            return false;
        }
        let source = Source { language: Some("pypy".to_owned()), ..source.clone() };
        let Ok(program) = self.session.build(&source).await else { return false };
        self.session.test(&program, test, Dialogue::Never).await.verdict == Verdict::Ac
    }

    async fn validators(&self) -> Result<&Validators> {
        let build = || Validators::build(&self.session.engine, &self.problem.input_validators);
        self.validators.get_or_init(build).await.as_ref().map_err(Error::clone)
    }
}
