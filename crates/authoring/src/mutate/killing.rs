//! Judges mutants on the pack, each until its first failing test.

use std::sync::Mutex;

use futures_util::{StreamExt, TryStreamExt, stream};
use judge_engine::{BuildError, Dialogue, Plan, Program};
use judge_formats::jury::Jury;
use judge_model::{Result, Source, TestResult, Verdict, lock};

use super::mutant::Mutant;
use super::outcome::MutantStatus;
use super::syntax::Grammar;

/// A solution that passes the pack.
pub(super) struct Subject<'a> {
    pub source: &'a Source,
    pub grammar: Grammar,
    pub program: Program,
    records: Mutex<Vec<Record>>,
}

/// How a test has done against one solution's mutants.
struct Record {
    test: usize,
    cost_ms: f64,
    kills: u32,
    runs: u32,
}

impl Record {
    /// The chance of a kill for each unit of time.
    fn promise(&self) -> f64 {
        (f64::from(self.kills) + 0.2) / f64::from(self.runs + 1) / self.cost_ms
    }
}

impl<'a> Subject<'a> {
    /// Runs the solution as it is; the inner error says why its mutants would prove nothing.
    pub(super) async fn baseline(
        jury: &Jury<'_>,
        source: &'a Source,
        grammar: Grammar,
        tests: &[usize],
    ) -> Result<Result<Self, String>> {
        let label = format!("judging {} as it is", source.name);
        jury.session.engine.progress(&label, 0, 0);
        let program = match jury.session.build(source).await {
            Ok(program) => program,
            Err(BuildError::Compile(_)) => return Ok(Err("it does not compile".to_owned())),
            Err(BuildError::Unavailable(cause)) => return Ok(Err(cause.to_string())),
            Err(BuildError::Failed(error)) => return Err(error),
        };
        let plan = Plan { tests: Some(tests.to_vec()), all: true, reuse: true, ..Plan::default() };
        let mut records = Vec::new();
        for (test, result) in jury.session.tests(&program, &plan, |_, _| {}).await {
            let TestResult { verdict, name, message, .. } = &result;
            if *verdict != Verdict::Ac {
                return Ok(Err(format!("it gets {verdict} on {name}: {message}")));
            }
            records.push(Record { test, cost_ms: result.cpu_ms + 2.0, kills: 0, runs: 0 });
        }
        Ok(Ok(Self { source, grammar, program, records: Mutex::new(records) }))
    }

    /// Places in `records` with their tests, the likeliest killer first.
    fn order(&self) -> Vec<(usize, usize)> {
        let records = lock(&self.records);
        let mut places: Vec<_> = (0..records.len()).collect();
        places.sort_by(|&a, &b| records[b].promise().total_cmp(&records[a].promise()));
        places.into_iter().map(|place| (place, records[place].test)).collect()
    }
}

pub(super) async fn judge_all(
    jury: &Jury<'_>,
    mutants: &[(&Subject<'_>, Mutant<'_>)],
) -> Result<Vec<MutantStatus>> {
    let each = stream::iter(mutants.iter().enumerate());
    let judged = each.map(|(index, (subject, mutant))| async move {
        judge(jury, subject, mutant).await.map(|status| (index, status))
    });
    let mut running = judged.buffer_unordered(jury.session.engine.jobs());
    let (mut fates, mut done) = (vec![MutantStatus::Survived; mutants.len()], 0);
    while let Some((index, status)) = running.try_next().await? {
        fates[index] = status;
        done += 1;
        jury.session.engine.progress("judging mutants", done, mutants.len() as u64);
    }
    Ok(fates)
}

/// Under the problem's own limits: a mutant that is slower but in time is not killed.
async fn judge(
    jury: &Jury<'_>,
    subject: &Subject<'_>,
    mutant: &Mutant<'_>,
) -> Result<MutantStatus> {
    let program = match jury.session.build(&mutant.source()).await {
        Ok(program) => program,
        Err(BuildError::Failed(error)) => return Err(error),
        Err(_) => return Ok(MutantStatus::NotCompiled),
    };
    if program.binary_digest().is_some_and(|binary| Some(binary) == subject.program.binary_digest())
    {
        return Ok(MutantStatus::Identical);
    }
    for (place, test) in subject.order() {
        let result =
            jury.session.test(&program, &jury.problem.task.tests[test], Dialogue::Never).await;
        let record = &mut lock(&subject.records)[place];
        record.runs += 1;
        record.kills += u32::from(result.verdict != Verdict::Ac);
        match result.verdict {
            Verdict::Ac => {}
            Verdict::Je => {
                return Ok(MutantStatus::JudgeError { test: result.name, message: result.message });
            }
            verdict => return Ok(MutantStatus::Killed { test: result.name, verdict }),
        }
    }
    Ok(MutantStatus::Survived)
}
