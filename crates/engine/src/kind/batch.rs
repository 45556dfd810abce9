//! A submission that reads an input and writes an output.

use judge_model::{Data, Result};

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
    let uses_only_files = context.task.uses_only_files;
    let stdin = if uses_only_files && input_file.is_some() { &Data::empty() } else { &input.data };
    job.stdin = Some(private_copy(stdin, input.data_as).await?);
    if let Some(name) = input_file {
        job.place(name, &input.data, input.data_as).await?;
    }
    let outputs = &input.test.settings.outputs;
    job.keep_folder = output_file.is_some() || !outputs.is_empty();
    let run = context.runner.run(context.program, job).await?;
    let named = run.files(|path| Some(path) == output_file)?.pop();
    let written = run.files(|path| outputs.iter().any(|(wanted, _)| wanted == path))?;
    let mut pass = Pass::of_run(&run);
    if uses_only_files && output_file.is_some() {
        pass.output = Data::empty();
    }
    Ok(Pass { output: named.map_or(pass.output, |(_, data)| data), written, ..pass })
}
