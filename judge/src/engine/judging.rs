//! Judges solutions on one problem.

use std::sync::OnceLock;
use std::time::Duration;

use futures_util::future::join_all;
use rustix::process::{Resource, getrlimit};
use tokio::sync::OnceCell;

use super::build::BuildOptions;
use super::check::Referee;
use super::program::host_stack_kib;
use super::validate::Validator;
use super::{BuildError, Engine, Plan, Program};
use crate::digest::{Digest, Key};
use crate::error::{Error, Result};
use crate::problem::{Helper, Limits, Problem, Test};
use crate::report::{Report, SCHEMA, TestResult};
use crate::scoring::{self, Grade};
use crate::source::Source;
use crate::text;
use crate::verdict::Verdict;

/// Judges programs on one problem. Its checkers and validators are built when first needed.
pub(crate) struct Judging<'a> {
    pub engine: &'a Engine,
    pub problem: &'a Problem,
    /// The problem's, until the caller changes them.
    pub limits: Limits,
    /// Build solutions with run-time checks.
    pub sanitize: bool,
    built_referees: OnceCell<Result<Referees>>,
    pub(super) built_validators: OnceCell<Result<Vec<Validator>>>,
    /// Covers how the problem checks a solution.
    method: OnceLock<Digest>,
}

pub(super) struct Referees {
    pub interactor: Option<Referee>,
    pub checkers: Vec<Referee>,
}

impl<'a> Judging<'a> {
    pub fn new(engine: &'a Engine, problem: &'a Problem) -> Self {
        Self {
            engine,
            problem,
            limits: problem.limits,
            sanitize: false,
            built_referees: OnceCell::new(),
            built_validators: OnceCell::new(),
            method: OnceLock::new(),
        }
    }

    /// Builds a solution, with the problem's included files and within its limits.
    pub async fn build(&self, source: &Source) -> Result<Program, BuildError> {
        let mut source = source.clone();
        if let Some(language) = self.engine.languages.of(&source)? {
            let problem = self.problem;
            let is_named =
                |name: &String| language.names().any(|known| known.eq_ignore_ascii_case(name));
            if !problem.languages.is_empty() && !problem.languages.iter().any(is_named) {
                let (name, allowed) = (&source.name, problem.languages.join(", "));
                return Err(BuildError::Unavailable(format!(
                    "{name}: the problem does not allow {}, only {allowed}",
                    language.name
                )));
            }
            let kib = source
                .files
                .iter()
                .map(|file| file.contents.len() as u64)
                .sum::<u64>()
                .div_ceil(1024);
            if let Some(limit) = self.limits.code_kib.filter(|limit| kib > *limit) {
                return Err(BuildError::Compile(format!(
                    "the source has {kib} KiB, over the limit of {limit} KiB"
                )));
            }
            let own =
                problem.includes.iter().find(|(code, _)| is_named(code)).map(|(_, files)| files);
            if let Some(included) = own.or_else(|| problem.includes.get("default")) {
                source.language = Some(language.id.clone());
                included.iter().for_each(|file| source.overwrite(file.clone()));
            }
        }
        let program = self
            .engine
            .build_with(&source, BuildOptions { sanitize: self.sanitize, ..(&self.limits).into() })
            .await?;
        self.warn_of_host(&program);
        Ok(program)
    }

    fn warn_of_host(&self, program: &Program) {
        if let Some(kib) =
            host_stack_kib().filter(|kib| *kib < self.limits.memory_mib.saturating_mul(1024))
        {
            self.engine.warn(&format!(
                "this machine's hard stack limit (ulimit -Hs) is {}, below the memory limit, so deep recursion may crash",
                text::kibibytes(kib)
            ));
        }
        if let Some(bytes) = getrlimit(Resource::As).current {
            self.engine.warn(&format!(
                "address space is limited to {} here (ulimit -v), so the JVM, Node, Go and sanitizers may crash through no fault of the solution",
                text::kibibytes(bytes >> 10)
            ));
        }
        let root = std::fs::canonicalize(&self.problem.root).unwrap_or_default();
        if let Some(open) = judge_sandbox::system_paths()
            .iter()
            .chain(&program.view.readable)
            .find(|open| root.starts_with(open))
        {
            self.engine.warn(&format!(
                "solutions can read this problem's tests, since it lies in {}; move it elsewhere",
                open.display()
            ));
        }
    }

    /// Builds, runs and grades. CE and JE are verdicts; a missing language is an input error.
    pub async fn solution(&self, source: &Source, plan: &Plan) -> Result<Report> {
        self.solution_with(source, plan, |_| {}).await
    }

    /// Like [`solution`](Self::solution), and passes on each result as soon as those before it are in.
    pub async fn solution_with(
        &self,
        source: &Source,
        plan: &Plan,
        on_result: impl FnMut(&TestResult) + Send,
    ) -> Result<Report> {
        let total = plan.tests.as_ref().map_or(self.problem.tests.len(), Vec::len);
        let (program, referees) = tokio::join!(self.build(source), self.referees());
        let unrun = |verdict, words| Report {
            language: self.engine.language_of(source).ok(),
            tests_total: total,
            ..self.unrun_report(&source.name, verdict, words)
        };
        match (program, referees) {
            (Err(BuildError::Unavailable(line)), _) | (_, Err(Error::Input(line))) => {
                Err(Error::Input(line))
            }
            (Err(BuildError::Compile(words)), _) => Ok(unrun(Verdict::Ce, words)),
            (Err(BuildError::Failed(error)), _) | (_, Err(error)) => {
                Ok(unrun(Verdict::Je, error.to_string()))
            }
            (Ok(program), Ok(_)) => {
                let results = self.tests(&program, plan, on_result).await;
                Ok(self.report(&source.name, &program.language, results, total).await)
            }
        }
    }

    /// Grades results, which may come from elsewhere. `total` is how many tests were selected.
    pub async fn report(
        &self,
        solution: &str,
        language: &str,
        results: Vec<(usize, TestResult)>,
        total: usize,
    ) -> Report {
        let grade = scoring::grade(self, &results).await;
        let Grade { verdict, message, score, max_score, groups } =
            grade.unwrap_or_else(|error| Grade {
                verdict: Verdict::Je,
                message: error.to_string(),
                score: None,
                max_score: None,
                groups: Vec::new(),
            });
        Report {
            score,
            max_score,
            groups,
            message,
            compiler_output: String::new(),
            language: Some(language.to_owned()),
            tests_total: total,
            tests: results.into_iter().map(|(_, result)| result).collect(),
            ..self.unrun_report(solution, verdict, String::new())
        }
    }

    /// The report of a solution that never ran: CE with the compiler's words, or JE with the cause.
    pub fn unrun_report(&self, solution: &str, verdict: Verdict, words: String) -> Report {
        let lines = || words.lines().map(str::trim).filter(|line| !line.is_empty());
        let telling =
            lines().find(|line| verdict == Verdict::Ce && line.to_lowercase().contains("error"));
        // The linker's last line says only that it failed.
        let unresolved = lines().find(|line| {
            ["undefined reference", "multiple definition"].iter().any(|cause| line.contains(cause))
        });
        let line = unresolved.or(telling).or_else(|| lines().next()).unwrap_or_default();
        let message = text::one_line(line.trim_end_matches(':'), 600);
        let in_force = self.engine.sandbox_layers().into_iter().filter(|(_, in_force)| *in_force);
        Report {
            schema: SCHEMA,
            problem: self.problem.name.clone(),
            solution: solution.to_owned(),
            verdict,
            score: (verdict == Verdict::Ce && self.problem.scoring.is_some()).then_some(0.0),
            max_score: None,
            compiler_output: if verdict == Verdict::Ce || words.contains('\n') {
                words.clone()
            } else {
                String::new()
            },
            message,
            language: None,
            sandbox: self.engine.sandbox_level().to_owned(),
            sandbox_layers: in_force.map(|(name, _)| name.to_owned()).collect(),
            time_limit_ms: self.limits.time.as_secs_f64() * 1000.0,
            memory_limit_mib: self.limits.memory_mib,
            tests_total: self.problem.tests.len(),
            groups: Vec::new(),
            tests: Vec::new(),
        }
    }

    /// Covers all that decides a test's result but the solution: data, arguments, checkers and limits.
    pub fn test_key(&self, test: &Test) -> Result<Digest> {
        let mut key = Key::new("test");
        key.add(self.method())
            .add(self.engine.digest(&test.answer)?)
            .add_debug(&test.settings.checker_args);
        let Limits {
            time,
            memory_mib,
            output_mib,
            validation_time,
            validation_memory_mib,
            validation_output_mib,
            ..
        } = self.limits;
        let micros = |time: Duration| time.as_micros() as u64;
        let limits = [
            micros(time),
            memory_mib,
            output_mib,
            micros(validation_time),
            validation_memory_mib,
            validation_output_mib,
        ];
        key.add(limits.map(u64::to_le_bytes).as_flattened());
        self.add_input(&mut key, test)?;
        Ok(key.finish())
    }

    pub(super) fn add_input(&self, key: &mut Key, test: &Test) -> Result<()> {
        key.add(self.engine.digest(&test.input)?).add_debug(&test.settings.args);
        for (path, data) in &test.settings.files {
            key.add(path).add(self.engine.digest(data)?);
        }
        Ok(())
    }

    fn method(&self) -> Digest {
        *self.method.get_or_init(|| {
            let problem = self.problem;
            let mut key = Key::new("method");
            key.add(env!("CARGO_PKG_VERSION"));
            key.add_debug((
                problem.passes,
                &problem.input_file,
                &problem.output_file,
                problem.interactor.is_some(),
                problem.scoring.is_some(),
            ));
            for helper in problem.interactor.iter().chain(&problem.checkers) {
                key.add(helper.source.digest()).add_debug(helper.protocol);
            }
            key.finish()
        })
    }

    /// The first accepted solution that can be built here.
    pub async fn reference(&self) -> Result<Program> {
        let mut obstacle = Error::Input(format!(
            "{} has no accepted solution to serve as the reference",
            self.problem.name
        ));
        for solution in self.problem.accepted() {
            match self.build(&solution.source).await {
                Ok(program) => return Ok(program),
                Err(error) => obstacle = error.of_helper(&solution.source.name),
            }
        }
        Err(obstacle)
    }

    /// Builds the checkers and the interactor now, so that no timed work pays for it.
    /// Fails if one cannot be built, which would make every test a JE.
    pub async fn prepare(&self) -> Result<()> {
        self.referees().await.map(drop)
    }

    pub(super) async fn referees(&self) -> Result<&Referees> {
        let referee = async |helper: &Helper, role: &'static str| {
            let program = self.engine.build(&helper.source).await;
            let program = program
                .map_err(|error| error.of_helper(&format!("the {role} {}", helper.source.name)))?;
            let is_scored = self.problem.scoring.is_some();
            Ok(Referee { program, protocol: helper.protocol, role, is_scored })
        };
        let build = async || {
            let (interactor, checkers) = tokio::join!(
                join_all(
                    self.problem.interactor.iter().map(|helper| referee(helper, "interactor"))
                ),
                join_all(self.problem.checkers.iter().map(|helper| referee(helper, "checker"))),
            );
            Ok(Referees {
                interactor: interactor.into_iter().next().transpose()?,
                checkers: checkers.into_iter().collect::<Result<_>>()?,
            })
        };
        self.built_referees.get_or_init(build).await.as_ref().map_err(Clone::clone)
    }
}
