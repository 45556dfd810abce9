//! Unit tests: one run of a harness gives many results, and a run that dies is followed by another.
//!
//! The harness reads a secret and then `INDEX\tINPUT` for each test, a line each. It answers with
//! lines `SECRET\tINDEX\tEVENT\tCPU_MS\tMESSAGE\tDETAIL`. Within a field, U+001F is a line break.
//! An event is `start`, and then `pass`, `fail`, `error` or `syntax`; or `broken`, if the machine lacks something.

mod build;

use std::hash::{BuildHasher, RandomState};

pub(super) use build::{build, layout};
use judge_model::decide::Fault;
use judge_model::{Data, Detail, Error, Key, Result, Test, TestResult, Text, Verdict, text};
use judge_sandbox::{Stop, Usage};
use tokio::sync::Mutex;

use crate::kind::pass::RunContext;
use crate::retry::Tries;
use crate::run::{
    FinishedRun, Invocation, blame_full_disk, lacks_library, milliseconds, private_copy,
};
use crate::schedule::{self, Plan};

const BREAK: u8 = 0x1f;
const MAX_DETAIL_BYTES: usize = 6000;

/// Results come in test order with their indices, to `show` as well.
pub(crate) async fn judge(
    context: RunContext<'_>,
    plan: &Plan,
    show: impl FnMut(usize, &TestResult),
) -> Vec<(usize, TestResult)> {
    let suite = Suite::new(context, &context.task.tests);
    schedule::in_order(context.task, plan, 1, |index| Box::pin(suite.result(index)), show).await
}

/// Every run starts from all the tests without a result, whichever are asked for: a test may
/// depend on what another left behind, and must have one verdict through every door.
struct Suite<'a> {
    context: RunContext<'a>,
    tests: &'a [Test],
    state: Mutex<State>,
}

struct State {
    results: Vec<Option<TestResult>>,
    /// Those of the test at which runs die, which is `None` before the first test.
    tries: Tries<(Option<usize>, TestResult)>,
    retried: Option<usize>,
}

struct Event<'a> {
    test: usize,
    kind: &'a [u8],
    cpu_ms: f64,
    message: String,
    detail: String,
}

impl<'a> Suite<'a> {
    fn new(context: RunContext<'a>, tests: &'a [Test]) -> Self {
        let tries = Tries::new(context.program, context.limits);
        let state = State { results: vec![None; tests.len()], tries, retried: None };
        Self { context, tests, state: Mutex::new(state) }
    }

    async fn result(&self, index: usize) -> TestResult {
        let mut state = self.state.lock().await;
        loop {
            if let Some(result) = &state.results[index] {
                let mut result = result.clone();
                // Damage to the cache may be the cause of a failure.
                if result.verdict != Verdict::Ac
                    && let Err(error) = self.context.program.check_cache()
                {
                    result = TestResult::unrun("", Verdict::Je, error.to_string());
                }
                result.name.clone_from(&self.tests[index].name);
                return result;
            }
            if let Err(error) = self.run(&mut state).await {
                let result = TestResult::unrun("", Verdict::Je, text::printable(error.to_string()));
                state.settle_all(&result);
            }
        }
    }

    /// Gives at least one more test its result, unless it calls for another try.
    async fn run(&self, state: &mut State) -> Result<()> {
        let (RunContext { runner, program, .. }, limits) = (self.context, state.tries.limits);
        let random = || RandomState::new().hash_one(0);
        let secret = Key::new("secret").add_value([random(), random()]).finish().to_string();
        let mut order = format!("{secret}\n").into_bytes();
        // The limits that save memory are for the one test that needed them.
        let only = state.retried.take().filter(|_| limits.saves_memory || limits.has_small_stack);
        let is_asked = |index| state.is_open(index) && only.is_none_or(|only| only == index);
        for (index, test) in self.tests.iter().enumerate().filter(|it| is_asked(it.0)) {
            let input = test.input.head(u64::MAX)?.into_iter();
            order.extend(format!("{index}\t").bytes());
            order.extend(input.map(|byte| if byte == b'\n' { BREAK } else { byte }));
            order.push(b'\n');
        }
        let stdin = Some(private_copy(&Data::bytes(order), Text::Exact).await?);
        let _slot = runner.slot().await;
        let run = runner.run(program, Invocation { stdin, ..Invocation::new(limits) }).await?;

        let said = run.stdout.head(limits.output_bytes())?;
        let (mut started, mut ended, mut used_ms) = (None, 0, 0.0);
        for event in said.split(|&byte| byte == b'\n').filter_map(|line| Event::of(line, &secret)) {
            let verdict = match event.kind {
                b"broken" => return Err(Error::judge(event.message)),
                _ if !state.is_open(event.test) => continue,
                b"start" => {
                    started = Some(event.test);
                    continue;
                }
                b"pass" => Verdict::Ac,
                b"fail" => Verdict::Wa,
                b"syntax" => Verdict::Ce,
                _ => Verdict::Rte,
            };
            let mut result = self.result_of(verdict, event.message, event.detail, &run.usage);
            (result.cpu_ms, result.wall_ms) = (event.cpu_ms, event.cpu_ms);
            state.results[event.test] = Some(result);
            (started, ended, used_ms) = (None, ended + 1, used_ms + event.cpu_ms);
        }

        let (fault, stderr) = fault_of(&run);
        // A run is stopped a tenth past the limit, so the test had the whole limit to itself.
        let had_all_time =
            run.usage.stop == Some(Stop::Cpu) && used_ms <= milliseconds(limits.time) / 10.0;
        if ended > 0 {
            state.tries = Tries::new(program, self.context.limits);
        }
        let is_blamed = ended == 0 || started.is_some() && had_all_time;
        if !is_blamed {
            return Ok(());
        }
        let result = self.result_of(fault.verdict, fault.message.clone(), stderr, &run.usage);
        let Some((started, mut result)) =
            state.tries.settle((started, result), fault.verdict, Some(fault))
        else {
            state.retried = started;
            return Ok(());
        };
        result.unsure |= state.tries.was_repeated;
        state.tries = Tries::new(program, self.context.limits);
        match started {
            Some(test) => state.results[test] = Some(result),
            None => {
                result.message.insert_str(0, "before any test, it ");
                state.settle_all(&result);
            }
        }
        Ok(())
    }

    fn result_of(
        &self,
        mut verdict: Verdict,
        mut message: String,
        stderr: String,
        usage: &Usage,
    ) -> TestResult {
        blame_full_disk(&mut verdict, &mut message, usage);
        let missing_layer = self.context.program.missing_layer_after(verdict);
        message.extend(missing_layer);
        let mut result = TestResult::unrun("", verdict, message);
        (result.cpu_ms, result.wall_ms) = (milliseconds(usage.cpu), milliseconds(usage.wall));
        result.memory_kib = usage.memory_kib;
        result.unsure |= lacks_library(&stderr) || missing_layer.is_some();
        result.detail =
            (!stderr.is_empty()).then(|| Box::new(Detail { stderr, ..Detail::default() }));
        result
    }
}

fn fault_of(run: &FinishedRun<'_>) -> (Fault, String) {
    let stderr = run.stderr();
    let early = || Fault::new(Verdict::Rte, "exited without a result");
    (run.explained_fault(&stderr).unwrap_or_else(early), stderr)
}

impl State {
    fn is_open(&self, test: usize) -> bool {
        matches!(self.results.get(test), Some(None))
    }

    fn settle_all(&mut self, result: &TestResult) {
        for open in &mut self.results {
            open.get_or_insert_with(|| result.clone());
        }
    }
}

impl<'a> Event<'a> {
    fn of(line: &'a [u8], secret: &str) -> Option<Self> {
        let mut fields = line.strip_prefix(secret.as_bytes())?.splitn(6, |&byte| byte == b'\t');
        let mut next = || fields.next();
        let (_, test, kind, cpu_ms) = (next()?, next()?, next()?, next()?);
        let unescaped = |field: &[u8]| {
            let bytes = field.iter().take(MAX_DETAIL_BYTES);
            Vec::from_iter(bytes.map(|&byte| if byte == BREAK { b'\n' } else { byte }))
        };
        Some(Self {
            test: str::from_utf8(test).ok()?.parse().ok()?,
            kind,
            cpu_ms: f64::from(str::from_utf8(cpu_ms).ok()?.parse::<u32>().ok()?),
            message: text::one_line(unescaped(next()?), 300),
            detail: text::printable(unescaped(next()?)),
        })
    }
}
