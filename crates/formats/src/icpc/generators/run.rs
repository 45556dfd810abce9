//! Runs one generator, twice to see that it repeats itself, and caches what it makes.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use judge_engine::{Call, Engine, Execution};
use judge_model::{Data, Digest, Error, Key, Result, Source, Verdict, text};

use super::case;
use super::case::{CaseRule, Command};
use crate::icpc::package::Package;
use crate::jury::generate::{LazyGenerator, stored};
use crate::problem::mentions;

/// Lies in a cache entry whose second run differed from the first.
const UNSTEADY: &str = "unsteady";

/// How programs ask for the time in whole seconds.
const CLOCK_CALLS: [&str; 6] = ["time(", "time (", "date +", "as_secs", "Unix()", "srand()"];

/// The files of a case, by extension.
pub(super) type Files = Vec<(&'static str, Data)>;

pub(super) struct Maker {
    pub generator: LazyGenerator,
    /// It may seed itself from the clock, and was not yet tried in two different seconds.
    may_read_clock: AtomicBool,
}

pub(super) struct Made {
    pub files: Files,
    pub is_steady: bool,
}

impl Maker {
    pub(super) fn new(source: Source) -> Self {
        let mentions_time = mentions(&source, &CLOCK_CALLS);
        let shown = format!("generators/{}", source.name);
        Self { generator: LazyGenerator::new(source, shown), may_read_clock: mentions_time.into() }
    }

    pub(super) async fn make(
        &self,
        package: &Package,
        case: &CaseRule,
        command: &Command,
    ) -> Result<Made> {
        let (engine, attempts) = (&package.reader.engine, case.inherited.retries.unwrap_or(1));
        let mut key = Key::new("generated");
        key.add(self.generator.digest).add_value((command.args_for(0), attempts));
        let make = async {
            let blame = |cause| {
                Error::judge(
                    case.place.note(format!("`{}` for {} {cause}", command.text, case.name)),
                )
            };
            let (attempt, mut files) =
                self.first_success(package, command, attempts).await?.map_err(blame)?;
            self.let_the_clock_move().await;
            let again = self.run(package, command, attempt).await?;
            if again.fault.is_some()
                || digests(engine, &files)? != digests(engine, &files_of(again)?)?
            {
                files.push((UNSTEADY, Data::empty()));
            }
            Ok(files)
        };
        let folder = stored(engine, key.finish(), make).await?;
        let found = case::extensions().map(|extension| (extension, folder.join(extension)));
        let files = found
            .filter(|(_, path)| path.exists())
            .map(|(extension, path)| (extension, Data::File(path)));
        Ok(Made { files: files.collect(), is_steady: !folder.join(UNSTEADY).exists() })
    }

    /// The attempt that worked with its files, or how the last one failed.
    async fn first_success(
        &self,
        package: &Package,
        command: &Command,
        attempts: u32,
    ) -> Result<Result<(u32, Files), String>> {
        let mut failure = String::new();
        for attempt in 0..attempts {
            let run = self.run(package, command, attempt).await?;
            if let Some((verdict, cause)) = &run.fault {
                failure = text::with_last_words(&format!("failed: {cause}"), &run.stderr);
                if *verdict == Verdict::Tle {
                    break;
                }
                continue;
            }
            let files = files_of(run)?;
            if files.iter().any(|(extension, _)| *extension == "in") {
                return Ok(Ok((attempt, files)));
            }
            failure = "printed nothing and wrote no testcase.in".to_owned();
        }
        Ok(Err(failure))
    }

    async fn run(&self, package: &Package, command: &Command, attempt: u32) -> Result<Execution> {
        let mut call =
            Call { args: command.args_for(attempt), collect_files: true, ..Call::default() };
        call.time = package.config.generator_time.unwrap_or(call.time);
        self.generator.run(&package.reader.engine, call).await
    }

    /// `srand(time(0))` repeats itself within a second, so one rerun waits for the next.
    async fn let_the_clock_move(&self) {
        if self.may_read_clock.swap(false, Ordering::Relaxed) {
            let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
            tokio::time::sleep(Duration::from_millis(1020 - u64::from(now.subsec_millis()))).await;
        }
    }
}

/// A written `testcase.in` comes before what was printed.
fn files_of(run: Execution) -> Result<Files> {
    let written = |extension| {
        let file =
            run.files.iter().find(|(name, _)| name.strip_prefix("testcase.") == Some(extension));
        file.map(|(_, data)| (extension, data.clone()))
    };
    let mut files: Files = case::extensions().filter_map(written).collect();
    if written("in").is_none() && run.stdout.size()? > 0 {
        files.push(("in", run.stdout));
    }
    Ok(files)
}

fn digests(engine: &Engine, files: &Files) -> Result<Vec<(&'static str, Digest)>> {
    files.iter().map(|(extension, data)| Ok((*extension, engine.store().digest(data)?))).collect()
}
