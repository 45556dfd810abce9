//! `judge listen`.

use std::path::{Path, PathBuf};

use judge_model::{Error, Result, SCHEMA, text};
use serde_json::json;

use super::console::Console;
use super::{Status, preferences};
use crate::practice::companion::Sent;
use crate::practice::listener::Listener;
use judge_formats::plain::save::prepare_folder;

const EXAMPLES: &str = "\
Example:
  judge listen --template ~/template.cpp    then click the extension's button in the browser
  cd codeforces-beta-round-4/a-watermelon
  judge run sol.cpp";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Where to save the samples, as DIR/CONTEST/PROBLEM/
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// The port to listen on, which the extension must know; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 10045)]
    port: u16,
    /// Copy this source file into each problem's folder [default: `template` in judge.yaml]
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,
}

pub(super) async fn main(args: Args, console: &Console) -> Result<Status> {
    let template = match args.template {
        Some(template) => Some(template),
        None => preferences::template()?,
    };
    if let Some(template) = template.as_ref().filter(|template| !template.is_file()) {
        return Err(Error::at(template, "the template is not a file"));
    }
    let listener = Listener::bind(args.port).await?;
    prepare_folder(&args.folder)?;
    let port = listener.port;
    console.line(format_args!("listening on http://localhost:{port}; press Ctrl-C to stop"));
    console.document(&json!({"schema": SCHEMA, "port": port}));
    let console = console.clone();
    let take = move |body: Result<&[u8]>| {
        let written =
            body.and_then(|body| write(body, &args.folder, template.as_deref(), &console));
        written.inspect_err(|error| console.error(&error.to_string()))
    };
    listener.serve(take).await;
    Ok(Status::Passed)
}

fn write(body: &[u8], parent: &Path, template: Option<&Path>, console: &Console) -> Result<()> {
    let sent = Sent::parse(body)?;
    let folder = sent.write(parent, template)?;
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
