//! Builds a program as a submission is built, and runs it as on a test, but with no problem.

use judge_model::compare::{Comparison, compare};
use judge_model::{Error, ExecRequest, ExecResult, Report, Result, Task, Verdict};
use judge_sandbox::Exit;

use crate::build::{self, BuildError};
use crate::engine::Engine;
use crate::execute::Call;
use crate::retry::Tries;
use crate::run::{FinishedRun, Program, RunLimits, blame_full_disk, milliseconds};
use crate::session::Session;
use judge_store::blocking_if_large;

impl Engine {
    /// Builds a program and runs it once, with no problem. CE and JE are verdicts, not errors.
    /// Dropping the future kills the program.
    pub async fn exec(&self, mut request: ExecRequest) -> Result<ExecResult> {
        request.check()?;
        let (source, mut task) = (&request.source, Task::default());
        (task.limits, task.text) = (request.limits, request.text);
        task.build.flags.clone_from(&request.flags);
        let session = Session::new(self, task);
        let unrun = |report: Report| {
            let mut result = ExecResult::unrun(report.verdict, report.message);
            result.compiler_output = report.compiler_output;
            result.language = session.language_of(source).unwrap_or_default();
            result
        };
        let failed = |error: Error| {
            let mut result =
                unrun(session.unrun_report(&source.name, Verdict::Je, error.to_string()));
            result.cannot_execute = error.cannot_execute();
            result
        };
        let unbuilt = |error| match error {
            BuildError::Compile(error) => {
                Ok(unrun(session.compile_error_report(&source.name, error)))
            }
            BuildError::Failed(error) => Ok(failed(error)),
            BuildError::Unavailable(error) => Err(error),
        };
        let builder = session.skipping_syntax_check();
        let built = match request.judge0_id {
            Some(id) => build::judge0::build(self, &request, id).await,
            None => builder.build(source).await.map(|program| (program, Vec::new())),
        };
        let (program, own_files) = match built {
            Ok(built) => built,
            Err(error) => return unbuilt(error),
        };
        request.files.retain(|(path, _)| own_files.iter().all(|(own, _)| own != path));
        request.files.extend(own_files);
        let result = run(self, &program, &request).await.unwrap_or_else(failed);
        if program.is_unchecked
            && result.verdict != Verdict::Ac
            && let Err(error) = Box::pin(session.build_quietly(source)).await
        {
            return unbuilt(error);
        }
        Ok(result)
    }
}

async fn run(engine: &Engine, program: &Program, request: &ExecRequest) -> Result<ExecResult> {
    let call = Call {
        args: request.args.clone(),
        stdin: request.stdin.clone(),
        files: request.files.clone(),
        time: request.limits.time,
        memory_mib: request.limits.memory_mib,
        output_mib: request.limits.output_mib,
        ..Call::default()
    };
    let _slot = engine.runner.slot().await;
    let mut limits = RunLimits::new(call.time, call.memory_mib, call.output_mib);
    limits.own_wall = request.wall;
    limits.own_stack_kib = request.stack_kib;
    limits.tasks = request.processes.unwrap_or(limits.tasks);
    let mut tries = Tries::new(program, limits);
    loop {
        let mut job = call.invocation().await?;
        job.merge_stderr = request.merge_stderr;
        job.limits = tries.limits;
        let run = engine.runner.run(program, job).await?;
        let fault = run.fault();
        let result = result_of(engine, run, request).await?;
        let verdict = result.verdict;
        if let Some(result) = tries.settle(result, verdict, fault) {
            return Ok(result);
        }
    }
}

async fn result_of(
    engine: &Engine,
    run: FinishedRun<'_>,
    request: &ExecRequest,
) -> Result<ExecResult> {
    let failure = match (run.explained_fault(&run.stderr()), request.expected.clone()) {
        (Some(fault), _) => Some((fault.verdict, fault.message)),
        (None, Some(expected)) => {
            let (output, text) = (run.stdout.clone(), request.text);
            let size = output.size()? + expected.size()?;
            let compare = move || compare(&expected, &output, Comparison::lines(), text);
            blocking_if_large(size, compare).await?.map(|(message, _)| (Verdict::Wa, message))
        }
        (None, None) => None,
    };
    let (mut verdict, mut message) = failure.unwrap_or((Verdict::Ac, String::new()));
    blame_full_disk(&mut verdict, &mut message, &run.usage);
    if verdict != Verdict::Ac {
        run.program().check_cache()?;
    }
    message.extend(run.program().missing_layer_after(verdict));
    let (mut result, room) = (ExecResult::unrun(verdict, message), run.lease.limits.output_bytes());
    result.language.clone_from(&run.program().language);
    result.compiler_output = build::warnings(engine, run.program());
    result.stdout = run.stdout.head(room)?;
    if !request.merge_stderr {
        result.stderr = run.lease.stderr.head(room - result.stdout.len() as u64)?;
    }
    match run.usage.exit {
        Exit::Code(code) => result.exit_code = Some(code),
        Exit::Signal(signal) => result.signal = Some(signal),
    }
    (result.cpu_ms, result.wall_ms) = (milliseconds(run.usage.cpu), milliseconds(run.usage.wall));
    result.memory_kib = run.usage.memory_kib;
    Ok(result)
}
