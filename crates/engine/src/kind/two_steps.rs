//! A submission that runs twice, and passes one file from the first run to the second.

use judge_model::{Data, Result, Text};

use super::pass::{Pass, RunContext};
use crate::referee::PassInput;
use crate::run::private_copy;

const CARRIER: &str = "intermediate.data";

pub(super) async fn run(context: RunContext<'_>, input: &PassInput<'_>) -> Result<Pass> {
    let (first, carried) = step(context, input, 0, Data::empty()).await?;
    if first.facts.fault.is_some() {
        return Ok(first);
    }
    let (mut second, _) = step(context, input, 1, carried).await?;
    let usage = &mut second.usage;
    (usage.cpu, usage.wall) = (usage.cpu.max(first.usage.cpu), usage.wall.max(first.usage.wall));
    usage.memory_kib = usage.memory_kib.max(first.usage.memory_kib);
    second.stderr.insert_str(0, &first.stderr);
    Ok(second)
}

/// Also returns what the first step leaves in the file.
async fn step(
    context: RunContext<'_>,
    input: &PassInput<'_>,
    step: usize,
    carried: Data,
) -> Result<(Pass, Data)> {
    let mut job = context.invocation(input.test).await?;
    job.args.splice(..0, [step.to_string(), CARRIER.to_owned()]);
    job.place(CARRIER, &carried, Text::Exact).await?;
    if step == 0 {
        (job.stdin, job.keep_folder) =
            (Some(private_copy(&input.data, input.data_as).await?), true);
    }
    let run = context.runner.run(context.program, job).await?;
    let mut pass = Pass::of_run(&run);
    if let Some(fault) = &mut pass.facts.fault {
        fault.message = format!("the {} step {}", ["first", "second"][step], fault.message);
    }
    let left = run.files(|path| path == CARRIER)?.pop();
    Ok((pass, left.map_or_else(Data::empty, |(_, data)| data)))
}
