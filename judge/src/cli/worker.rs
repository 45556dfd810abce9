//! `judge worker`, and the flags that name a NATS server.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::args::seconds;
use super::console::Console;
use super::{Context, Status};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::grade::Notice;
use crate::grade::queue::{self, Server};
use crate::report::SCHEMA;

const EXAMPLES: &str = "\
Examples:
  judge worker --nats nats://queue.example.org
  judge worker --nats tls://queue.example.org --nats-creds worker.creds
  judge worker --nats localhost --languages c,cpp --jobs 4";
const MIN_LEASE: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The server: nats://[USER:PASSWORD@]HOST[:PORT], nats://TOKEN@HOST or tls://HOST
    #[arg(long, value_name = "URL", env = "JUDGE_NATS", hide_env_values = true)]
    nats: String,
    /// Take only these languages [default: all that are installed]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    languages: Vec<String>,
    /// How long the job of a silent worker waits before another gets it
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "10")]
    lease: Duration,
    #[command(flatten)]
    access: AccessFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Access to the NATS server")]
pub(super) struct AccessFlags {
    /// A .creds file, or a file with an NKey seed
    #[arg(long, value_name = "FILE", requires = "nats")]
    nats_creds: Option<PathBuf>,
    /// Require TLS, and trust this certificate authority (PEM)
    #[arg(long, value_name = "FILE", requires = "nats")]
    nats_ca: Option<PathBuf>,
    /// A client certificate (PEM)
    #[arg(long, value_name = "FILE", requires_all = ["nats", "nats_key"])]
    nats_cert: Option<PathBuf>,
    /// The client certificate's key (PEM)
    #[arg(long, value_name = "FILE", requires = "nats_cert")]
    nats_key: Option<PathBuf>,
}

impl AccessFlags {
    pub fn server(self, url: String, console: &Console) -> Server {
        let console = console.clone();
        Server {
            url,
            credentials: self.nats_creds,
            authority: self.nats_ca,
            identity: self.nats_cert.zip(self.nats_key),
            on_change: Arc::new(move |message| console.note(message)),
        }
    }
}

pub(super) async fn main(args: Args, context: &Context) -> Result<Status> {
    if args.lease < MIN_LEASE {
        return Err(Error::input("--lease must be at least 2 seconds"));
    }
    let engine = context.strict_engine().await?;
    let console = &context.console;
    let languages = languages(&engine, &args.languages).await?;
    let server = args.access.server(args.nats, console);
    let observer = |notice: Notice<'_>| match notice {
        Notice::Note(line) => {
            // The engine's spinner would otherwise outlast the job.
            console.end_progress();
            console.note(line);
        }
        Notice::Ready => {
            let version = env!("CARGO_PKG_VERSION");
            console.note(&format!("worker {version} is ready for {}", languages.join(", ")));
            let sandbox = engine.sandbox_level();
            console.document(&serde_json::json!({
                "schema": SCHEMA, "languages": languages, "jobs": engine.jobs(), "sandbox": sandbox,
            }));
        }
        Notice::Progress { .. } => {}
    };
    let stop = async { drop(super::interruption().await) };
    queue::serve(&engine, &server, &languages, args.lease, &observer, stop).await?;
    Ok(Status::Passed)
}

async fn languages(engine: &Engine, chosen: &[String]) -> Result<Vec<String>> {
    let mut languages = engine.installed_languages().await;
    let mut ids = Vec::new();
    for name in chosen {
        let id = engine.language_id(name.trim()).filter(|id| languages.contains(id));
        ids.push(id.ok_or_else(|| {
            let here = languages.join(", ");
            Error::input(format!("--languages: {name} is not among those installed ({here})"))
        })?);
    }
    languages.retain(|id| ids.is_empty() || ids.contains(id));
    Ok(languages)
}
