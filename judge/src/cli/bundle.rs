//! `judge bundle`.

use std::path::PathBuf;

use judge_engine::{Engine, SandboxMode};
use judge_model::{Error, Result, SCHEMA, SourceFile, text};
use serde_json::json;

use super::preferences::BuildFlags;
use super::{Context, Status};
use crate::practice::bundle::bundle;

const EXAMPLES: &str = "\
Examples:
  judge bundle sol.cpp > submit.cpp
  judge bundle sol.cpp --compile-flags '-I ~/ac-library' | xclip -selection clipboard";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A C or C++ source file
    source: PathBuf,
    #[command(flatten)]
    build: BuildFlags,
}

pub(super) async fn main(args: Args, context: &Context) -> Result<Status> {
    // Nothing is run.
    let mut config = context.engine_config();
    config.sandbox = SandboxMode::Off;
    let (engine, console) = (Engine::start(config).await?, &context.console);
    let preferences = args.build.read(&engine, console, None)?;
    let source = preferences.source(&engine, &args.source, None)?.source;
    let language = engine.languages().of(&source)?.filter(|language| language.has_headers());
    let Some(language) = language.filter(|_| !args.source.is_dir()) else {
        return Err(Error::at(&args.source, "only a C or C++ source file can be bundled"));
    };
    if source.files[0].contents.is_empty() {
        return Err(Error::at(
            &args.source,
            "is empty; if you redirected the bundle to this same file, restore it and choose another",
        ));
    }
    let bundle = bundle(&source)?;
    for file in
        source.files.iter().filter(|it| language.owns(it) && !bundle.used.contains(&it.path))
    {
        console.warn(&format!("{} is not in the bundle, since nothing includes it", file.path));
    }
    let missing = Vec::from_iter(
        bundle.missing.iter().filter(|name| !SourceFile::may_be_system_header(name)),
    );
    for name in &missing {
        console.error(&format!(
            "the bundle is incomplete: it still includes {name}; if that file is yours, name its folder with -I in --compile-flags"
        ));
    }
    if console.json {
        let text = text::decode(&bundle.contents);
        console.document(
            &json!({"schema": SCHEMA, "source": text, "files": bundle.used, "missing": missing}),
        );
    } else {
        console.relay(&bundle.contents, b"");
    }
    Ok(if missing.is_empty() { Status::Passed } else { Status::Failed })
}
