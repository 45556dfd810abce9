//! `judge cache`.

use judge_engine::Store;
use judge_model::{Result, SCHEMA, text};
use serde_json::json;

use super::Status;
use super::console::Console;
use crate::environment;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  judge cache         show its folder and its size\n  judge cache clean   empty it"
)]
pub(super) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Remove every cached program, test and result
    Clean,
}

pub(super) fn main(args: &Args, console: &Console) -> Result<Status> {
    let config = environment::config();
    let cache = Store::open(config.cache.as_deref(), config.cache_max_mib)?;
    let size = |bytes: u64| text::kibibytes(bytes >> 10);
    let path = cache.root().to_string_lossy();
    let freed = args.action.as_ref().map(|Action::Clean| cache.clean());
    let (bytes, max_bytes) = (cache.size(), config.cache_max_mib.saturating_mul(1 << 20));
    match freed {
        Some(freed) => {
            console.line(format_args!("freed {} in {}", size(freed), text::printable(&*path)))
        }
        None => console.line(format_args!(
            "{}: {} of at most {}",
            text::printable(&*path),
            size(bytes),
            size(max_bytes)
        )),
    }
    console.document(&json!({"schema": SCHEMA, "path": path, "bytes": bytes, "max_bytes": max_bytes, "freed_bytes": freed}));
    Ok(Status::Passed)
}
