//! `judge worker`, and the flags that name a NATS server.

use std::path::PathBuf;
use std::time::Duration;

use judge_engine::{Engine, Event};
use judge_model::{Error, Result, SCHEMA};

use super::args::{mebibytes, seconds};
use super::{Context, Status};
use judge_queue::Server;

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
    /// Judge only these languages, separated by commas [default: all that are installed]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    languages: Vec<String>,
    /// How long a worker may be unresponsive before its job goes to another
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "10")]
    lease: Duration,
    #[command(flatten)]
    access: AccessFlags,
}

#[derive(Clone, clap::Args)]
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
    /// The queue's storage limit on each server, such as 500M or 4G [default: no limit, or 1G where one is required]
    #[arg(long, value_name = "MIB", value_parser = mebibytes, requires = "nats")]
    nats_storage: Option<u64>,
}

impl AccessFlags {
    pub(super) fn server(self, url: String) -> Server {
        // Another `judge` on this machine may run programs without namespaces.
        if url.contains('@') {
            super::hide_arguments();
        }
        Server {
            url,
            credentials: self.nats_creds,
            authority: self.nats_ca,
            identity: self.nats_cert.zip(self.nats_key),
            storage_mib: self.nats_storage,
        }
    }
}

pub(super) async fn main(args: Args, context: &Context) -> Result<Status> {
    if args.lease < MIN_LEASE {
        return Err(Error::input("--lease must be at least 2 seconds"));
    }
    let (console, spinner) = (&context.console, context.console.clone());
    // The engine's spinner would otherwise outlast the job.
    let end_spinner = move |event| {
        if let Event::Note(_) = event {
            spinner.end_progress()
        }
    };
    let engine = context.engine_for_untrusted().await?.with_listener(end_spinner);
    let languages = languages(&engine, &args.languages).await?;
    let server = args.access.server(args.nats);
    let announce = || {
        let (version, sandbox) = (env!("CARGO_PKG_VERSION"), engine.sandbox_level());
        console.note(&format!("worker {version} is ready for {}", languages.join(", ")));
        console.document(&serde_json::json!({
            "schema": SCHEMA, "languages": languages, "jobs": engine.jobs(), "sandbox": sandbox,
        }));
    };
    let stop = async { drop(super::interrupt::interruption().await) };
    judge_queue::serve(&engine, &server, &languages, args.lease, announce, stop).await?;
    Ok(Status::Passed)
}

async fn languages(engine: &Engine, chosen: &[String]) -> Result<Vec<String>> {
    let mut languages = engine.toolchains().installed().await;
    let mut ids = Vec::new();
    for name in chosen {
        let id = engine.languages().id_for(name.trim()).filter(|id| languages.contains(id));
        ids.push(id.ok_or_else(|| {
            let here = languages.join(", ");
            Error::input(format!("--languages: {name} is not installed here; choose from {here}"))
        })?);
    }
    languages.retain(|id| ids.is_empty() || ids.contains(id));
    Ok(languages)
}
