//! `judge listen`.

use std::path::{Path, PathBuf};

use judge_model::{Result, SCHEMA, text};
use serde_json::json;

use super::Status;
use super::console::Console;
use crate::practice::companion::Sent;
use crate::practice::listener::Listener;
use judge_formats::plain::save::prepare_folder;

const EXAMPLES: &str = "\
Example:
  judge listen round       then click the extension's button on a problem's or a contest's page
  cd round/a-watermelon
  judge run sol.cpp";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Each problem becomes a folder in this one
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// One of the ports that the extension sends to; 0 takes a free one
    #[arg(long, value_name = "N", default_value_t = 10045)]
    port: u16,
}

pub(super) async fn main(args: Args, console: &Console) -> Result<Status> {
    let listener = Listener::bind(args.port).await?;
    prepare_folder(&args.folder)?;
    let port = listener.port;
    console.line(format_args!("listening on http://localhost:{port}; Ctrl-C ends it"));
    console.document(&json!({"schema": SCHEMA, "port": port}));
    let console = console.clone();
    let take = move |body: Result<&[u8]>| {
        let written = body.and_then(|body| write(body, &args.folder, &console));
        written.inspect_err(|error| console.error(&error.to_string()))
    };
    listener.serve(take).await;
    Ok(Status::Passed)
}

fn write(body: &[u8], parent: &Path, console: &Console) -> Result<()> {
    let sent = Sent::parse(body)?;
    let folder = sent.write(parent)?;
    let (folder, samples) = (folder.to_string_lossy(), sent.tests.len());
    let remark = if sent.interactive == Some(true) { ", interactive" } else { "" };
    let name = text::one_line(&sent.name, 100);
    console.line(text::printable(format!(
        "{folder}: {name}, {}{remark}",
        text::count(samples, "sample")
    )));
    console
        .document(&json!({"schema": SCHEMA, "name": name, "folder": folder, "samples": samples}));
    Ok(())
}
