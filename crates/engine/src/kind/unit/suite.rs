//! One run of a harness gives many results, and a run that dies is followed by another.

use judge_model::decide::Fault;
use judge_model::{Advice, Detail, Framework, Kind, Result, TestResult, Text, Verdict, text};
use judge_sandbox::{Stop, Usage};

use super::command;
use super::protocol::{Answer, Order};
use crate::kind::pass::RunContext;
use crate::retry::Tries;
use crate::run::{
    FinishedRun, Invocation, blame_full_disk, lacks_library, milliseconds, private_copy,
};

/// Every run starts from all its tests without a result, whichever are asked for: a test may
/// depend on what another left behind, and must have one verdict through every door.
pub(super) struct Suite {
    /// The indices of the tests that it runs, in order.
    tests: Vec<usize>,
    /// One for each of the task's tests.
    pub results: Vec<Option<TestResult>>,
    /// Those of the test at which runs die, which is `None` before the first test.
    tries: Tries<(Option<usize>, TestResult)>,
    retried: Option<usize>,
    /// Whether a run has died, so that later tests did not find what the earlier ones left behind.
    pub has_restarted: bool,
}

impl Suite {
    pub(super) fn new(context: RunContext<'_>, tests: Vec<usize>) -> Self {
        let tries = Tries::new(context.program, context.limits);
        let results = vec![None; context.task.tests.len()];
        Self { tests, results, tries, retried: None, has_restarted: false }
    }

    pub(super) async fn result(&mut self, context: RunContext<'_>, index: usize) -> TestResult {
        loop {
            if let Some(result) = &self.results[index] {
                // Damage to the cache may be the cause of a failure.
                if result.verdict != Verdict::Ac
                    && let Err(error) = context.program.check_cache()
                {
                    return TestResult::unrun("", Verdict::Je, error.to_string());
                }
                return result.clone();
            }
            if let Err(error) = self.run(context).await {
                let result = TestResult::unrun("", Verdict::Je, text::printable(error.to_string()));
                self.settle_all(&result);
            }
        }
    }

    /// Gives at least one more test its result, unless it calls for another try.
    async fn run(&mut self, context: RunContext<'_>) -> Result<()> {
        let (RunContext { runner, program, task, .. }, limits) = (context, self.tries.limits);
        // The limits that save memory are for the one test that needed them.
        let only = self.retried.take().filter(|_| limits.saves_memory || limits.has_small_stack);
        let mut asked = self.tests.clone();
        asked.retain(|&test| self.results[test].is_none() && only.is_none_or(|only| only == test));
        let order = Order::new(&task.tests, &asked)?;
        let stdin = Some(private_copy(&order.data, Text::Exact).await?);
        let _slot = runner.slot().await;
        let by_command = match &task.kind {
            Kind::Unit(assignment) if assignment.framework == Framework::Command => {
                Some(assignment)
            }
            _ => None,
        };
        let job =
            Invocation { stdin, keep_folder: by_command.is_some(), ..Invocation::new(limits) };
        let run = runner.run(program, job).await?;

        let Answer { endings, unfinished } = match by_command {
            Some(assignment) => command::answer(&run, assignment, &task.tests, &asked)?,
            None => order.read(&run.stdout.head(limits.output_bytes())?, &asked)?,
        };
        let has_progressed = !endings.is_empty();
        self.has_restarted |= endings.len() < asked.len();
        let used_ms: f64 = endings.iter().map(|ending| ending.cpu_ms).sum();
        for ending in endings {
            let mut result =
                result_of(context, ending.verdict, ending.message, ending.detail, &run.usage);
            (result.cpu_ms, result.wall_ms) = (ending.cpu_ms, ending.cpu_ms);
            (result.award, result.advice) = (ending.award, ending.advice);
            result.check = ending.check;
            // The module that Python could not find is the student's own.
            result.unsure &= ending.advice != Some(Advice::MissingFile);
            // A wrong answer under the small stack gives way to the try that was over the limit.
            if only == Some(ending.test) {
                let settled = self.tries.settle((only, result.clone()), ending.verdict, None);
                result = settled.map_or(result, |(_, settled)| settled);
            }
            self.results[ending.test] = Some(result);
        }

        let (fault, stderr) = fault_of(&run);
        // A run is stopped a tenth past the limit, so the test had the whole limit to itself.
        let had_all_time =
            run.usage.stop == Some(Stop::Cpu) && used_ms <= milliseconds(limits.time) / 10.0;
        if has_progressed {
            self.tries = Tries::new(program, context.limits);
        }
        let is_blamed = !has_progressed || unfinished.is_some() && had_all_time;
        if !is_blamed {
            return Ok(());
        }
        let result = result_of(context, fault.verdict, fault.message.clone(), stderr, &run.usage);
        let Some((blamed, mut result)) =
            self.tries.settle((unfinished, result), fault.verdict, Some(fault))
        else {
            self.retried = unfinished;
            return Ok(());
        };
        result.unsure |= self.tries.was_repeated;
        self.tries = Tries::new(program, context.limits);
        match blamed {
            Some(test) => self.results[test] = Some(result),
            None => {
                result.message.insert_str(0, "before any test, it ");
                result.advice =
                    Some(Advice::FailsOnImport).filter(|_| result.verdict != Verdict::Je);
                self.settle_all(&result);
            }
        }
        Ok(())
    }

    fn settle_all(&mut self, result: &TestResult) {
        for open in &mut self.results {
            open.get_or_insert_with(|| result.clone());
        }
    }
}

fn result_of(
    context: RunContext<'_>,
    mut verdict: Verdict,
    mut message: String,
    stderr: String,
    usage: &Usage,
) -> TestResult {
    blame_full_disk(&mut verdict, &mut message, usage);
    let missing_layer = context.program.missing_layer_after(verdict);
    message.extend(missing_layer);
    let mut result = TestResult::unrun("", verdict, message);
    (result.cpu_ms, result.wall_ms) = (milliseconds(usage.cpu), milliseconds(usage.wall));
    result.memory_kib = usage.memory_kib;
    result.unsure |= lacks_library(&stderr) || missing_layer.is_some();
    result.detail = (!stderr.is_empty()).then(|| Box::new(Detail { stderr, ..Detail::default() }));
    result
}

fn fault_of(run: &FinishedRun<'_>) -> (Fault, String) {
    let stderr = run.stderr();
    let early = || Fault::new(Verdict::Rte, "exited without a result");
    (run.explained_fault(&stderr).unwrap_or_else(early), stderr)
}
