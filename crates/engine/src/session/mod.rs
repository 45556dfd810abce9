//! Judges submissions on one task.

mod unchecked;

use std::os::fd::OwnedFd;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use judge_languages::Doubt;
use judge_model::decide::{CheckerVerdict, decide};
use judge_model::{
    Data, Digest, Error, ErrorKind, Key, Kind, Protocol, Report, Result, Submission, Task, Test,
    TestResult, Verdict, scoring, text,
};
use tokio::sync::OnceCell;

use crate::attempt::{self, Attempt};
use crate::build::{self, BuildError, CompileError};
use crate::engine::Engine;
use crate::event::{Event, Judgement};
use crate::kind::{self, RunContext};
use crate::referee::{PassInput, Referees};
use crate::run::{Program, RunLimits, host};
use crate::schedule::{self, Dialogue, Plan};
use crate::{encoding, grader};
use judge_store::Memo;

static NO_REFEREES: Referees = Referees { interactor: None, checkers: Vec::new() };

/// Judges submissions on one task. Its checkers and interactor are built when first needed, and
/// clones share them.
#[derive(Clone)]
pub struct Session {
    // Before the engine, since their sandboxes must close first.
    referees: Arc<OnceCell<Result<Referees>>>,
    rules: OnceLock<Digest>,
    #[doc(hidden)]
    pub task: Arc<Task>,
    #[doc(hidden)]
    pub engine: Engine,
    /// Whether a test that passes keeps what the solution wrote to stderr.
    #[doc(hidden)]
    pub keeps_stderr: bool,
}

impl Session {
    pub fn new(engine: &Engine, task: impl Into<Arc<Task>>) -> Self {
        Self {
            referees: Arc::default(),
            rules: OnceLock::new(),
            task: task.into(),
            engine: engine.clone(),
            keeps_stderr: false,
        }
    }

    /// Starts to build, run and score the submission, as a task of the current tokio runtime.
    pub fn judge(&self, submission: Submission, plan: Plan) -> Judgement {
        Judgement::start(|events| {
            let listener = events.downgrade();
            let pass_on = move |event| {
                if let Some(events) = listener.upgrade() {
                    let _ = events.send(event);
                }
            };
            let session = Self { engine: self.engine.with_listener(pass_on), ..self.clone() };
            async move {
                let show = |index, result: &TestResult| {
                    drop(events.send(Event::Test(index, result.clone())))
                };
                session.judge_to_end(&submission, &plan, show).await
            }
        })
    }

    async fn judge_to_end(
        &self,
        submission: &Submission,
        plan: &Plan,
        show: impl FnMut(usize, &TestResult),
    ) -> Result<Report> {
        self.task.check()?;
        let (count, chosen) = (self.task.tests.len(), plan.tests.as_deref());
        let is_sound = |tests: &[usize]| {
            tests.is_sorted_by(|a, b| a < b) && tests.last().is_some_and(|&last| last < count)
        };
        if !chosen.is_none_or(is_sound) {
            let cause =
                format!("a plan's tests must be rising indices below {count}, and at least one");
            return Err(Error::new(ErrorKind::BadConfig, cause));
        }
        let (name, total) = (&submission.name, chosen.map_or(count, <[_]>::len));
        let builder = self.skipping_syntax_check();
        let judged = match tokio::join!(builder.build_quietly(submission), self.prepare()) {
            (Err(BuildError::Unavailable(error)), _) => return Err(error),
            (_, Err(error)) if error.kind() != ErrorKind::JudgeFault => return Err(error),
            (Err(error), _) => Err(error),
            (_, Err(error)) => Err(BuildError::Failed(error)),
            (Ok(program), Ok(())) => {
                let results = self.tests_or_syntax_error(submission, &program, plan, show).await;
                results.map(|results| (program, results))
            }
        };
        let mut report = match judged {
            Ok((program, results)) => self.report(name, &program.language, results, total).await,
            Err(BuildError::Unavailable(error)) => return Err(error),
            Err(BuildError::Compile(error)) => self.compile_error_report(name, error),
            Err(BuildError::Failed(error)) => {
                self.unrun_report(name, Verdict::Je, error.to_string())
            }
        };
        if report.language.is_none() {
            report.language = self.language_of(submission).ok();
        }
        report.tests_total = total;
        self.add_doubts(&mut report, submission);
        Ok(report)
    }
}

/// The steps of a judgement, for the workflows that take them one by one.
#[doc(hidden)]
impl Session {
    /// The same task with another time limit.
    pub fn with_time_limit(&self, time: Duration) -> Self {
        let mut task = Task::clone(&self.task);
        task.limits.time = time;
        Self { task: task.into(), rules: OnceLock::new(), ..self.clone() }
    }

    /// Warns of the doubts, as there may be no report to hold them.
    pub async fn build(&self, submission: &Submission) -> Result<Program, BuildError> {
        let doubts = kind::submission::doubts(&self.engine, &self.task, submission, false);
        build::warn_of(&self.engine, submission, &doubts);
        self.build_quietly(submission).await
    }

    pub(crate) async fn build_quietly(
        &self,
        submission: &Submission,
    ) -> Result<Program, BuildError> {
        let program = kind::submission::build(&self.engine, &self.task, submission).await?;
        self.warn_of_host(&program);
        Ok(program)
    }

    pub fn compiler_warnings(&self, program: &Program) -> String {
        build::warnings(&self.engine, program)
    }

    /// The id of the language that the submission would be built in.
    pub fn language_of(&self, submission: &Submission) -> Result<String> {
        kind::submission::language(&self.engine, &self.task, submission)
    }

    /// The guesses that could have changed the report's verdict.
    pub fn doubts(&self, submission: &Submission, report: &Report) -> Vec<Doubt> {
        let mut verdicts = report.tests.iter().map(|test| test.verdict).chain([report.verdict]);
        let has_failed = verdicts.any(encoding::may_explain);
        let mut doubts = kind::submission::doubts(&self.engine, &self.task, submission, has_failed);
        if let Some(test) = report.tests.iter().find(|test| test.not_utf8) {
            doubts.push(Doubt::NotUtf8 { file: format!("a file of test {}", test.name) });
        }
        doubts.extend(kind::unit::doubts(report));
        doubts
    }

    pub fn add_doubts(&self, report: &mut Report, submission: &Submission) {
        report.doubts = self.doubts(submission, report).iter().map(Doubt::to_string).collect();
    }

    /// Covers all that building the submission depends on here; `None` if it cannot be tried.
    pub async fn build_key(&self, submission: &Submission) -> Option<Digest> {
        kind::submission::build_key(&self.engine, &self.task, submission).await
    }

    /// Builds the checkers and the interactor now, so that no timed work pays for it.
    /// Fails if one cannot be built, which would make every test a JE.
    pub async fn prepare(&self) -> Result<()> {
        self.referees().await?.check_cache()
    }

    /// Fails if a test or a checker was damaged in the cache, or a checker could not be built.
    /// Loading the problem again makes them anew.
    pub fn check_cache(&self) -> Result<()> {
        if let Some(referees) = self.referees.get() {
            referees.as_ref().map_err(Error::clone)?.check_cache()?;
        }
        self.task.tests.iter().try_for_each(|test| self.engine.store().check_test(test))
    }

    /// Runs tests in parallel. Results come in test order with their indices, to `show` as well.
    pub async fn tests(
        &self,
        program: &Program,
        plan: &Plan,
        show: impl FnMut(usize, &TestResult),
    ) -> Vec<(usize, TestResult)> {
        let memo = plan.reuse.then(|| self.stored_results(program, plan.dialogue));
        self.tests_with(memo.as_ref(), program, plan, show).await
    }

    /// A result counts as cached if it was there when this was called.
    pub fn stored_results(&self, program: &Program, dialogue: Dialogue) -> Memo {
        let mut key = Key::new("results");
        key.add(program.digest).add(&self.task.name).add(self.engine.sandbox_level());
        self.engine.store().memo(key.add_value((dialogue as u8, self.task.limits.time)).finish())
    }

    /// Like `tests`, for several plans that share their stored results.
    pub async fn tests_with(
        &self,
        memo: Option<&Memo>,
        program: &Program,
        plan: &Plan,
        show: impl FnMut(usize, &TestResult),
    ) -> Vec<(usize, TestResult)> {
        if let Kind::Sealed { setup, has_reference } = &self.task.kind {
            return kind::sealed::judge(
                &self.engine,
                &self.task,
                setup,
                *has_reference,
                program,
                plan,
                show,
            )
            .await;
        }
        if let Kind::Unit(assignment) = &self.task.kind {
            let context = self.context(program, &NO_REFEREES);
            return Box::pin(kind::unit::judge(&self.engine, context, assignment, plan, show))
                .await;
        }
        if plan.keeps_output {
            let judge = |index: usize| {
                Box::pin(self.test_keeping_output(program, &self.task.tests[index], plan.dialogue))
            };
            return schedule::in_order(&self.task, plan, self.engine.jobs(), judge, show).await;
        }
        let judge =
            |index: usize| self.recall(memo, program, &self.task.tests[index], plan.dialogue);
        schedule::in_order(&self.task, plan, self.engine.jobs(), judge, show).await
    }

    /// Equal tests share a result, within a run too.
    async fn recall(
        &self,
        memo: Option<&Memo>,
        program: &Program,
        test: &Test,
        dialogue: Dialogue,
    ) -> TestResult {
        let slot = memo.and_then(|memo| Some((memo, self.test_key(test).ok()?)));
        if let Some((memo, key)) = slot
            && let Some(mut result) = memo.get::<TestResult>(key)
        {
            (result.name, result.cached) = (test.name.clone(), memo.is_old(key));
            return result;
        }
        let result = Box::pin(self.test(program, test, dialogue)).await;
        if let Some((memo, key)) = slot
            && !result.unsure
        {
            memo.put(key, &result);
        }
        result
    }

    /// Judges one test, which need not be one of the task's.
    pub async fn test(&self, program: &Program, test: &Test, dialogue: Dialogue) -> TestResult {
        if self.keeps_stderr {
            self.test_with_output(program, test, dialogue).await.0
        } else {
            self.attempt(program, test, dialogue).await.result
        }
    }

    /// Like `test`, with what a batch solution printed, or a testlib interactor's
    /// output file. The solution's stderr is kept even if it passes.
    pub async fn test_with_output(
        &self,
        program: &Program,
        test: &Test,
        dialogue: Dialogue,
    ) -> (TestResult, Data) {
        let Attempt { mut result, output, stderr, .. } =
            self.attempt(program, test, dialogue).await;
        if result.verdict == Verdict::Ac && !stderr.is_empty() {
            result.detail.get_or_insert_default().stderr = stderr;
        }
        (result, output)
    }

    async fn test_keeping_output(
        &self,
        program: &Program,
        test: &Test,
        dialogue: Dialogue,
    ) -> TestResult {
        let (mut result, output) = self.test_with_output(program, test, dialogue).await;
        match output.shown() {
            Ok(output) => result.detail.get_or_insert_default().output = output,
            Err(error) => result = TestResult::unrun(&test.name, Verdict::Je, error.to_string()),
        }
        result
    }

    async fn attempt(&self, program: &Program, test: &Test, dialogue: Dialogue) -> Attempt {
        let judge = async {
            let context = self.context(program, self.referees().await?);
            self.engine.store().check_test(test)?;
            let attempt = attempt::judge(context, test, dialogue).await?;
            // Damage during the run may be the cause of a failure.
            if attempt.result.verdict != Verdict::Ac {
                self.engine.store().check_test(test)?;
                program.check_cache()?;
                context.referees.check_cache()?;
            }
            Ok::<_, Error>(attempt)
        };
        let mut attempt = judge.await.unwrap_or_else(Attempt::from);
        attempt.result.name.clone_from(&test.name);
        encoding::add_hint(self.task.text, program, test, &mut attempt.result);
        attempt
    }

    /// What the checkers of a batch task say of a given output: AC, WA or JE.
    pub async fn check(&self, test: &Test, output: &Data) -> TestResult {
        let runner = &self.engine.runner;
        let check = async {
            let (referees, _slot) = (self.referees().await?, runner.slot().await);
            referees.check(runner, &PassInput::first(test, self.task.text), output, &[]).await
        };
        match check.await {
            Ok(report) => report.into_result(&test.name),
            Err(error) => TestResult::unrun(&test.name, Verdict::Je, error.to_string()),
        }
    }

    /// Runs the interactor against a person, who writes to `stdin` and reads `stdout` in their own time.
    pub async fn play(&self, test: &Test, stdin: OwnedFd, stdout: OwnedFd) -> Result<TestResult> {
        let input = PassInput::first(test, self.task.text);
        let report =
            kind::play(&self.engine.runner, self.referees().await?, &input, [stdin, stdout])
                .await?;
        Ok(report.into_result(&test.name))
    }

    /// The answer file for a test, from a trusted solution with generous limits: its
    /// output, what an interactor or a manager leaves for the checker, or empty where nothing reads it.
    pub async fn answer(&self, reference: &Program, test: &Test) -> Result<Data> {
        let time = (self.task.limits.time * 10).max(Duration::from_secs(60));
        self.answer_within(reference, test, time).await?.map_err(|(verdict, cause)| {
            let (name, test) = (&reference.name, &test.name);
            Error::judge(format!("the reference {name} gets {verdict} on {test}: {cause}"))
        })
    }

    /// Like [`answer`](Self::answer), with that much time, and with the verdict of a reference that fails.
    pub async fn answer_within(
        &self,
        reference: &Program,
        test: &Test,
        time: Duration,
    ) -> Result<Result<Data, (Verdict, String)>> {
        let protocol = self.task.interactor().map(|interactor| interactor.protocol);
        let has_last_word = protocol == Some(Protocol::Icpc)
            || protocol == Some(Protocol::Cms) && self.task.checkers.is_empty();
        if has_last_word || self.task.passes.is_some() {
            return Ok(Ok(Data::empty()));
        }
        // A batch task's checker need not even compile yet.
        let referees = if protocol.is_some() { self.referees().await? } else { &NO_REFEREES };
        let own = self.task.limits;
        let limits = RunLimits::new(time, own.memory_mib.max(2048), own.output_mib.max(1024));
        let context = RunContext { limits, ..self.context(reference, referees) };
        let _slot = context.runner.slot().await;
        let mut pass = kind::run(context, &PassInput::first(test, self.task.text), None).await?;
        if protocol.is_none() {
            pass.facts.checker = Some(CheckerVerdict::Accept(String::new()));
        }
        Ok(match decide(pass.facts) {
            (Verdict::Ac, _) => Ok(pass.output),
            failure => Err(failure),
        })
    }

    /// Scores results, which may come from elsewhere. `total` is how many tests were selected.
    pub async fn report(
        &self,
        solution: &str,
        language: &str,
        results: Vec<(usize, TestResult)>,
        total: usize,
    ) -> Report {
        let mut report = self.unrun_report(solution, Verdict::Ac, String::new());
        (report.language, report.tests_total) = (Some(language.to_owned()), total);
        let rules = self.task.scoring.as_ref();
        let own = rules.and_then(|rules| rules.grader.as_ref());
        let grader = |args, input| grader::ask(&self.engine, own, args, input);
        for warning in scoring::grade(&mut report, rules, results, grader).await {
            self.engine.warn(&warning);
        }
        report.advice = kind::unit::advice(&report);
        report
    }

    pub fn compile_error_report(&self, solution: &str, error: CompileError) -> Report {
        let mut report = self.unrun_report(solution, Verdict::Ce, error.message);
        report.compiler_output = error.output;
        report
    }

    /// The report of a solution that never ran. The first line of `words` is the cause.
    pub fn unrun_report(&self, solution: &str, verdict: Verdict, words: String) -> Report {
        let line = words.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default();
        let message = text::one_line(line.trim_end_matches(':'), 900);
        let in_force = self.engine.sandbox_layers().into_iter().filter(|(_, in_force)| *in_force);
        let (task, mut report) = (&self.task, Report::new(&self.task.name, solution, verdict));
        report.score = (verdict == Verdict::Ce && task.scoring.is_some()).then_some(0.0);
        if verdict == Verdict::Ce || words.contains('\n') {
            report.compiler_output = words;
        }
        (report.message, report.tests_total) = (message, task.tests.len());
        report.sandbox = self.engine.sandbox_level().to_owned();
        report.sandbox_layers = in_force.map(|(name, _)| name.to_owned()).collect();
        report.sealed = match task.kind {
            Kind::Sealed { .. } => Some(self.engine.sandbox().layers().exposures().is_empty()),
            Kind::Unit { .. } => Some(false),
            _ => None,
        };
        report.time_limit_ms = task.limits.time.as_secs_f64() * 1000.0;
        report.memory_limit_mib = task.limits.memory_mib;
        report
    }

    /// Covers all that decides a test's result but the program: its own data, and the task's rules.
    pub fn test_key(&self, test: &Test) -> Result<Digest> {
        let mut key = self.input_key(test)?;
        key.add(self.rules.get_or_init(|| self.task.rules_digest()));
        // Its name says which of the files is judged.
        if matches!(self.task.kind, Kind::OutputOnly { .. }) {
            key.add(&test.name);
        }
        for (path, answer) in &test.settings.outputs {
            key.add(path).add(self.engine.store().digest(answer)?);
        }
        Ok(key
            .add(self.engine.store().digest(&test.answer)?)
            .add_value(&test.settings.checker_args)
            .finish())
    }

    /// Covers what a program is given on the test.
    pub fn input_key(&self, test: &Test) -> Result<Key> {
        let (store, mut key) = (self.engine.store(), Key::new("test"));
        key.add(store.digest(&test.input)?).add_value((self.task.text, &test.settings.args));
        for (path, data) in &test.settings.files {
            key.add(path).add(store.digest(data)?);
        }
        Ok(key)
    }

    async fn referees(&self) -> Result<&Referees> {
        let built = self.referees.get_or_init(|| Referees::build(&self.engine, &self.task));
        built.await.as_ref().map_err(Error::clone)
    }

    fn context<'a>(&'a self, program: &'a Program, referees: &'a Referees) -> RunContext<'a> {
        let limits = self.limits();
        RunContext { runner: &self.engine.runner, task: &self.task, referees, program, limits }
    }

    fn limits(&self) -> RunLimits {
        let own = self.task.limits;
        let mut limits = RunLimits::new(own.time, own.memory_mib, own.output_mib);
        limits.blames_starved_program = self.task.blames_starved_program;
        limits
    }

    fn warn_of_host(&self, program: &Program) {
        host::warnings(&self.limits()).for_each(|warning| self.engine.warn(&warning));
        let first =
            self.task.tests.first().and_then(|test| test.answer.location().canonicalize().ok());
        let readable = [judge_sandbox::system_paths(), program.view.readable.clone()].concat();
        if let Some(open) =
            readable.iter().find(|open| first.as_ref().is_some_and(|test| test.starts_with(open)))
        {
            self.engine.warn(&format!(
                "solutions can read this problem's tests, since it is in {}; move it elsewhere",
                open.display()
            ));
        }
    }
}
