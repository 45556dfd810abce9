//! A submission that reads an input and writes an output.

use judge_model::Result;

use super::pass::{Pass, RunContext};
use crate::referee::PassInput;
use crate::run::private_copy;

pub(super) async fn run(
    context: RunContext<'_>,
    input: &PassInput<'_>,
    input_file: Option<&str>,
    output_file: Option<&str>,
) -> Result<Pass> {
    let mut job = context.invocation(input.test).await?;
    job.stdin = Some(private_copy(&input.data, input.data_as).await?);
    if let Some(name) = input_file {
        job.place(name, &input.data, input.data_as).await?;
    }
    let outputs = &input.test.settings.outputs;
    job.keep_folder = output_file.is_some() || !outputs.is_empty();
    let run = context.runner.run(context.program, job).await?;
    let named = run.files(|path| Some(path) == output_file)?.pop();
    let written = run.files(|path| outputs.iter().any(|(wanted, _)| wanted == path))?;
    let pass = Pass::of_run(&run);
    Ok(Pass { output: named.map_or(pass.output, |(_, data)| data), written, ..pass })
}
