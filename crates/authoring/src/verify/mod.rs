//! Checks that a package is sound, and looks for the ways in which it is weak.

mod answer_format;
mod answers;
mod blame;
mod bounds;
mod dialogues;
mod files;
mod findings;
mod inputs;
mod junk;
mod programs;
mod rules;
mod scope;
mod solutions;
mod statement;
mod strength;
mod subtasks;
mod summary;
mod timing;
mod trial;

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

pub use findings::{Finding, Kind};
use findings::{Findings, MOST_OF_A_KIND, Silence};
use futures_util::future::try_join4;
use judge_engine::{Engine, Memo};
use judge_formats::Problem;
use judge_formats::jury::Jury;
use judge_formats::problem::Reference;
use judge_model::{Data, Key, Result, lock, text};
pub use scope::Scope;
use summary::Trials;
pub use summary::{Row, RowStatus, Soundness, Verification};
pub use trial::Cell;
pub use {subtasks::Subtask, timing::TimeBounds};

pub struct Options<'a> {
    pub scope: Scope,
    /// Keep every result with its evidence, which takes memory.
    pub whole_reports: bool,
    /// Is told of each solution that was judged, in order, as soon as it is known.
    pub on_solution: &'a dyn Fn(&Row),
}

/// Verifies the problem with the given ones of its solutions.
pub async fn verify(
    engine: &Engine,
    problem: &Problem,
    solutions: &[&Reference],
    options: Options<'_>,
) -> Result<Verification> {
    let audit = Audit {
        engine,
        problem,
        jury: Jury::new(engine, problem),
        options,
        subtasks: subtasks::of(problem),
        silences: judge_formats::problem::settings::silenced_warnings(problem, Silence::parse)?,
        findings: Mutex::default(),
        steps_done: AtomicU64::new(0),
        steps: (problem.task.tests.len() * (solutions.len() + 1)) as u64,
    };
    for what in &audit.options.scope.left_out {
        audit.unchecked(what);
    }
    let unchosen = problem.solutions.iter().map(|solution| &*solution.source.name);
    let unchosen =
        Vec::from_iter(unchosen.filter(|name| solutions.iter().all(|it| it.source.name != *name)));
    if !unchosen.is_empty() {
        let (count, names) =
            (text::count(unchosen.len(), "solution"), text::one_line(unchosen.join(", "), 300));
        audit.unchecked(format!("{count} that the filter left out: {names}"));
    }
    for fault in &problem.unsteady_generators {
        let kind = Kind::NondeterministicGenerator;
        audit.found(Finding::new(kind, "generators/generators.yaml", fault));
    }
    for warning in &problem.warnings {
        audit.found(Finding::new(Kind::Format, &problem.task.name, warning));
    }
    statement::check(&audit)?;
    let (inputs, (answers, trials), (), ()) = try_join4(
        inputs::check(&audit),
        judge_outputs(&audit, solutions),
        files::check(&audit),
        answer_format::check(&audit),
    )
    .await?;

    let mut bad_tests = inputs.refused;
    bad_tests.extend(answers.blame(&audit, &trials.judged));
    bad_tests.extend(blame::answer_files(&audit, &trials.judged, &bad_tests).await?);
    blame::solutions(&audit, &trials.judged, &bad_tests).await?;
    for trial in &trials.judged {
        strength::check(&audit, trial)?;
        timing::check(&audit, trial);
    }
    subtasks::check_maximum(&audit, &trials.judged);
    let testing_tool_runs = dialogues::try_testing_tool(&audit, &trials.judged).await?;
    let checked = summary::Checked {
        inputs: inputs.validated,
        validator_cases: inputs.cases + answers.cases,
        answers: answers.checked,
        solutions: trials.judged.iter().filter(|trial| !trial.reference.rules.is_empty()).count(),
        testing_tool_runs,
    };
    let verification = Verification::new(&audit, checked, trials);
    if verification.status == Soundness::Sound
        && unchosen.is_empty()
        && audit.options.scope.left_out.is_empty()
    {
        audit.jury.was_found_sound(true).await?;
    }
    Ok(verification)
}

/// Everything that needs the checker or the interactor.
async fn judge_outputs<'a>(
    audit: &Audit<'a>,
    solutions: &[&'a Reference],
) -> Result<(answers::Answers, Trials<'a>)> {
    let referees = audit.problem.task.referees().map(|helper| &helper.source);
    let built = programs::build_all(audit, referees).await?;
    if let Some(why) = built.unavailable.into_iter().next() {
        return Err(why);
    }
    if built.is_broken {
        audit.unchecked(
            "the answers and solutions, as the program that judges them does not compile",
        );
        return Ok(Default::default());
    }
    let (answers, trials, (), ()) = try_join4(
        answers::check(audit),
        solutions::run_all(audit, solutions),
        junk::probe(audit),
        dialogues::replay_samples(audit),
    )
    .await?;
    let accepted = audit.problem.accepted();
    let was_judged = |solution: &&Reference| {
        trials.judged.iter().any(|trial| trial.name() == solution.source.name)
    };
    if !accepted.iter().any(was_judged) {
        audit.unchecked(match accepted.len() {
            0 => "that the tests can be passed, as there is no accepted solution",
            _ => "that the tests can be passed, as no accepted solution was run",
        });
    }
    Ok((answers, trials))
}

/// What the checks share while they run side by side.
struct Audit<'a> {
    engine: &'a Engine,
    problem: &'a Problem,
    jury: Jury<'a>,
    options: Options<'a>,
    subtasks: Vec<Subtask>,
    silences: Vec<Silence>,
    findings: Mutex<Findings>,
    steps_done: AtomicU64,
    /// One for each test with the validators, and with each solution.
    steps: u64,
}

impl Audit<'_> {
    fn memo(&self, check: &str) -> Memo {
        self.engine.store().memo(Key::new(check).add(&self.problem.task.name).finish())
    }

    fn found(&self, finding: Finding) {
        if self.options.scope.has_only_some_tests && finding.kind.needs_all_tests() {
            return;
        }
        let findings = &mut *lock(&self.findings);
        if self.silences.iter().any(|silence| silence.covers(&finding)) {
            findings.silenced += 1;
            return;
        }
        let kept = findings.by_kind.entry(finding.kind).or_default();
        if kept.len() < MOST_OF_A_KIND {
            kept.push(finding);
        } else {
            *findings.omitted.entry(finding.kind).or_default() += 1;
        }
    }

    /// Records what could not be checked, and why.
    fn unchecked(&self, what: impl Into<String>) {
        lock(&self.findings).unchecked.insert(what.into());
    }

    fn advance(&self, steps: usize) {
        let before = self.steps_done.fetch_add(steps as u64, Ordering::Relaxed);
        self.engine.progress(&self.problem.task.name, before + steps as u64, self.steps);
    }

    /// How many runs to have waiting, so that no core goes idle between two.
    fn width(&self) -> usize {
        self.engine.jobs() * 2
    }

    /// Whether a checker can be given an output by itself, without a solution.
    fn is_batch(&self) -> bool {
        self.problem.task.interactor().is_none() && self.problem.task.passes.is_none()
    }

    /// The file's path inside the package, or `NAME.EXTENSION` for generated data.
    fn file_name(&self, data: &Data, name: &str, extension: &str) -> String {
        match data.location().strip_prefix(&self.problem.root) {
            Ok(inside) => inside.to_string_lossy().into_owned(),
            Err(_) => format!("{name}.{extension}"),
        }
    }

    /// The names of the interactor and the checkers.
    fn checker_name(&self) -> String {
        let helpers = self.problem.task.referees();
        let names: Vec<_> = helpers.map(|helper| helper.source.name.as_str()).collect();
        if names.is_empty() {
            return "the token comparison".to_owned();
        }
        names.join(", ")
    }
}

/// The group that a test's name puts it in: `secret/large` for `secret/large/03`.
pub fn group_of(test: &str) -> &str {
    test.rsplit_once('/').map_or("", |(group, _)| group)
}
