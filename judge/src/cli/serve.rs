//! `judge serve`.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::value_parser;
use judge_engine::{Backend, Event};
use judge_model::{Error, Result, SCHEMA};
use judge_server::{Config, Server, log};
use serde_json::json;

use super::args::{ProblemFlags, mebibytes, seconds};
use super::worker::AccessFlags;
use super::{Context, Status};
use crate::environment;
use judge_queue::Workers;

const EXAMPLES: &str = "\
Environment:
  JUDGE_TOKEN        the token that clients must send, or several with spaces between them
  JUDGE_ADMIN_TOKEN  the operator's token, to list, delete, upload, rejudge and see full reports

Examples:
  judge serve                       the bundled problems, at http://127.0.0.1:2358
  judge serve hw1/ hw2.zip --data /var/lib/judge
  judge serve hw1/ --nats nats://queue.example.org
  JUDGE_TOKEN=… judge serve --listen 0.0.0.0:2358 --callback-host app.example.org";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Bundled problems, packages, folders of packages, or a data set's problems in JSONL [default: the bundled problems]
    #[arg(value_name = "PROBLEM")]
    problems: Vec<PathBuf>,
    /// HOST:PORT, or a port of 127.0.0.1; port 0 picks a free one
    #[arg(long, value_name = "ADDRESS", value_parser = address, default_value = "127.0.0.1:2358")]
    listen: SocketAddr,
    /// The folder for submissions and uploaded problems [default: ~/.local/state/judge]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Send the work to the workers on this NATS server
    #[arg(long, value_name = "URL", env = "JUDGE_NATS", hide_env_values = true)]
    nats: Option<String>,
    #[command(flatten)]
    reach: ReachFlags,
    #[command(flatten)]
    load: LoadFlags,
    #[command(flatten)]
    flags: ProblemFlags,
    #[command(flatten)]
    access: AccessFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Network access")]
struct ReachFlags {
    /// Allow a public server without JUDGE_TOKEN, so that anyone can run programs on it
    #[arg(long)]
    allow_anonymous: bool,
    /// Accept this host name, as well as localhost and IP addresses; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = host)]
    host: Vec<String>,
    /// Allow cross-origin requests (CORS) from this origin, such as https://example.org, or '*' for all; may be repeated
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',', value_parser = origin)]
    allow_origin: Vec<String>,
    /// Allow Judge0 callbacks to this HOST or HOST:PORT; may be repeated
    #[arg(long, value_name = "HOST", value_delimiter = ',', value_parser = host)]
    callback_host: Vec<String>,
    /// Run behind a reverse proxy: require JUDGE_TOKEN, and take a client's address from the end of X-Forwarded-For
    #[arg(long)]
    behind_proxy: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Load and storage")]
struct LoadFlags {
    /// The most unfinished submissions; one client address may have half
    #[arg(long, value_name = "N", default_value = "2000", value_parser = value_parser!(u32).range(1..=100_000))]
    queue: u32,
    /// The most open connections; one client address may have half
    #[arg(long, value_name = "N", default_value = "1024", value_parser = value_parser!(u32).range(1..=100_000))]
    connections: u32,
    /// How long a client may take to send a request or to read a response
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "30")]
    client_timeout: Duration,
    /// How long to keep judging the queue after SIGTERM or Ctrl-C
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "30")]
    drain: Duration,
    /// Delete finished submissions at this age
    #[arg(long, value_name = "DAYS", value_parser = days, default_value = "30")]
    keep_days: Duration,
    /// Delete the oldest submissions when the database grows past this size
    #[arg(long, value_name = "MIB", value_parser = mebibytes, default_value = "2G")]
    keep_size: u64,
    /// The most CPU time that a Judge0 submission may ask for
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "15")]
    max_time: Duration,
    /// The most memory that a Judge0 submission may ask for
    #[arg(long, value_name = "MIB", value_parser = mebibytes, default_value = "512")]
    max_memory: u64,
    /// The output limit of a Judge0 submission [default: 1, or up to 4 if it asks]
    #[arg(long, value_name = "MIB", value_parser = value_parser!(u64).range(1..=64))]
    max_output: Option<u64>,
    /// The largest request body, and the largest response that lists several submissions
    #[arg(long, value_name = "MIB", default_value = "64", value_parser = value_parser!(u64).range(1..=512))]
    max_body: u64,
    /// The most submissions in one Judge0 batch
    #[arg(long, value_name = "N", default_value = "20", value_parser = value_parser!(u32).range(1..=500))]
    max_batch: u32,
}

pub(super) async fn main(args: Args, context: &Context) -> Result<Status> {
    let queue = args.nats.clone().map(|url| args.access.clone().server(url));
    let config = config(args)?;
    let mut engine = context.engine_config();
    engine.on_event = Arc::new(|event| match event {
        Event::Warning(message) => log("warning", json!({"message": message})),
        Event::Note(message) => log("note", json!({"message": message})),
        _ => {}
    });
    let engine = super::start_engine(engine).await?;
    let backend: Arc<dyn Backend> = match queue {
        Some(queue) => Arc::new(Workers::for_service(&queue, &engine).await?),
        None => Arc::new(engine.clone()),
    };
    let server = Server::start(&engine, backend, config).await?;
    let (console, address) = (&context.console, server.address());
    let announce = async {
        let (url, sandbox) = (format!("http://{address}"), engine.sandbox_level());
        console.line(format!("serving on {url}"));
        console.document(&json!({"schema": SCHEMA, "url": url, "sandbox": sandbox}));
    };
    // In this order, so that a signal is heard by the time anyone knows the address.
    tokio::join!(biased; server.run(async || drop(super::interrupt::interruption().await)), announce);
    Ok(Status::Passed)
}

fn config(Args { problems, listen, data, reach, load, flags, .. }: Args) -> Result<Config> {
    let data = data.or_else(environment::usual_state);
    let config = Config {
        listen,
        data: data.ok_or_else(|| {
            Error::input(
                "there is no home folder to keep the database in; name a folder with --data",
            )
        })?,
        problems,
        overrides: flags.overrides()?,
        tokens: secrets("JUDGE_TOKEN")?,
        admin_tokens: secrets("JUDGE_ADMIN_TOKEN")?,
        hosts: reach.host,
        origins: reach.allow_origin,
        callback_hosts: reach.callback_host,
        is_behind_proxy: reach.behind_proxy,
        queue: load.queue as usize,
        connections: load.connections as usize,
        client_timeout: load.client_timeout,
        drain: load.drain,
        keep: load.keep_days,
        keep_mib: load.keep_size,
        max_time: load.max_time,
        max_memory_mib: load.max_memory,
        max_output_mib: load.max_output,
        max_body_mib: load.max_body,
        max_batch: load.max_batch as usize,
    };
    if config.tokens.iter().any(|token| config.admin_tokens.contains(token)) {
        return Err(Error::input("JUDGE_TOKEN and JUDGE_ADMIN_TOKEN must differ"));
    }
    let is_public = config.is_behind_proxy || !config.is_on_loopback();
    if is_public && config.tokens.is_empty() && !reach.allow_anonymous {
        let door = if config.is_behind_proxy { "the proxy".to_owned() } else { listen.to_string() };
        return Err(Error::input(format!(
            "anyone who reaches {door} could run programs here; set JUDGE_TOKEN to a secret token, or pass --allow-anonymous"
        )));
    }
    Ok(config)
}

/// A header holds only ASCII, so no client could send any other secret.
fn secrets(variable: &str) -> Result<Vec<String>> {
    match std::env::var_os(variable).unwrap_or_default().to_str().filter(|text| text.is_ascii()) {
        Some(text) => Ok(text.split_whitespace().map(str::to_owned).collect()),
        None => Err(Error::input(format!("{variable} may hold only ASCII"))),
    }
}

fn address(text: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = text.trim_start_matches(':').parse::<u16>() {
        return Ok(([127, 0, 0, 1], port).into());
    }
    let found = text.to_socket_addrs().into_iter().flatten().min_by_key(SocketAddr::is_ipv6);
    found.ok_or_else(|| "expected an address such as 127.0.0.1:2358, [::]:2358 or 2358".to_owned())
}

fn host(text: &str) -> Result<String, String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.:[]".contains(c);
    match text.trim() {
        host if !host.is_empty() && host.chars().all(is_plain) => Ok(host.to_owned()),
        _ => Err("expected a host such as example.org or example.org:8080, with no scheme".into()),
    }
}

fn origin(text: &str) -> Result<String, String> {
    let origin = text.trim().trim_end_matches('/');
    let is_origin = origin.split_once("://").is_some_and(|(_, site)| host(site).is_ok());
    let expected = || "expected an origin such as https://example.org, or *".to_owned();
    (is_origin || origin == "*").then(|| origin.to_owned()).ok_or_else(expected)
}

fn days(text: &str) -> Result<Duration, String> {
    let days = text.trim().parse::<f64>().ok().filter(|days| *days > 0.0 && *days <= 36_500.0);
    let expected = || "expected a number of days above 0, such as 30 or 0.5".to_owned();
    days.map(|days| Duration::from_secs_f64(days * 86_400.0)).ok_or_else(expected)
}
