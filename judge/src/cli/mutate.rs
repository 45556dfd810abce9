//! `judge mutate`.

use super::{Context, Status};
use crate::error::{Error, Result};

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) async fn main(_args: Args, _context: &Context) -> Result<Status> {
    Err(Error::input("this command is not built yet"))
}
