//! Shortens a JVM's start with an archive of the JDK's classes that solutions commonly load.

use std::path::PathBuf;

use judge_model::{Limits, SourceFile};

use super::recipe::Recipe;
use super::{BuildError, compile};
use crate::engine::Engine;
use crate::run::{Program, literal};

/// A JVM that cannot use an archive starts without it, but by default says so on stdout.
const LOG_TO_STDERR: [&str; 2] = ["-Xlog:disable", "-Xlog:all=warning:stderr"];

/// The archive is made once for each JDK. Without one, starting is only slower.
pub(super) async fn attach(engine: &Engine, recipe: &Recipe, program: &mut Program) {
    let files = vec![
        SourceFile::new("dump.sh", include_str!("dump.sh")),
        SourceFile::new("Typical.java", include_str!("Typical.java")),
    ];
    let command = ["/bin/sh", "dump.sh"].into_iter().chain(LOG_TO_STDERR).map(str::to_owned);
    let dump = recipe.with_same_tools(files, command.collect());
    let make = async |folder: PathBuf| {
        engine.progress("archiving classes, once for this JDK", 0, 0);
        match compile::cold(engine, &dump, compile::run_limits(&Limits::default()), folder).await {
            // The entry stays empty, so that an old JDK is not asked each time.
            Ok(_) | Err(BuildError::Compile(_)) => Ok(()),
            Err(error) => Err(error),
        }
    };
    let Ok(stored) = engine.store().get_or_make("class-archives", dump.key(), make).await else {
        return;
    };
    let archive = stored.path().join("classes.jsa");
    if let Some(path) = archive.to_str().filter(|path| archive.exists() && !path.contains(':')) {
        let flags = LOG_TO_STDERR.map(str::to_owned).into_iter();
        let flags = flags.chain([format!("-XX:SharedArchiveFile={}", literal(path))]);
        // First, so that the language's own flags win.
        program.command.splice(1..1, flags);
        program.view.readable.push(archive);
        program.stored.push(stored);
    }
}
