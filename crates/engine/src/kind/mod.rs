//! How each kind of task builds a submission, and runs one pass of it on a test.

mod batch;
mod communication;
mod dialogue;
mod harness;
mod interactive;
mod output_only;
mod pass;
mod play;
pub(crate) mod sealed;
pub(crate) mod submission;
mod two_steps;
pub(crate) mod unit;

pub(crate) use dialogue::Transcript;
pub(crate) use interactive::add_to_advice;
use judge_model::{Error, Kind, Result};
pub(crate) use pass::{Pass, RunContext};
pub(crate) use play::play;

use crate::referee::PassInput;

/// Runs the submission, and any interactor or manager. The checkers are not asked yet.
pub(crate) async fn run(
    context: RunContext<'_>,
    input: &PassInput<'_>,
    transcript: Option<&mut Transcript>,
) -> Result<Pass> {
    if let Some(outputs) = &context.program.outputs {
        return output_only::look_up(outputs, input.test, context.task.text);
    }
    match &context.task.kind {
        Kind::Batch { input_file, output_file } | Kind::OutputOnly { input_file, output_file } => {
            batch::run(context, input, input_file.as_deref(), output_file.as_deref()).await
        }
        Kind::Interactive(_) => interactive::run(context, input, transcript).await,
        &Kind::Communication { processes, opens_fifos, .. } => {
            Box::pin(communication::run(context, input, processes, opens_fifos, transcript)).await
        }
        Kind::TwoSteps => Box::pin(two_steps::run(context, input)).await,
        Kind::Unit { .. } | Kind::Sealed { .. } => {
            Err(Error::input("unit tests take no input, and give no output"))
        }
    }
}
