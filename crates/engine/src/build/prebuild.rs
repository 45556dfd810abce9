//! Builds once what makes many later builds faster, and decides when that is worth it.

use std::path::PathBuf;
use std::time::Duration;

use judge_languages::BuildError;
use judge_model::{Digest, Explain, Key};
use serde::{Deserialize, Serialize};

use super::compile;
use super::recipe::Recipe;
use crate::config::Workload;
use crate::engine::Engine;
use crate::run::RunLimits;
use judge_store::Stored;

/// The file that a build which succeeded leaves in its entry.
const SUMMARY: &str = ".summary.json";
const REQUESTS: &str = "prebuild-requests";

/// A precompiled header, a standard library or the like.
pub(super) struct Prebuild {
    /// Its kind of entry in the cache.
    pub kind: &'static str,
    /// What the user is told while it is built.
    pub label: &'static str,
    pub recipe: Recipe,
    pub limits: RunLimits,
    pub demand: Demand,
}

/// How sure it is that later builds will use it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Demand {
    /// The build that asks for it would do the same work itself.
    Certain,
    /// Most programs in the language can use it.
    Common,
    /// Its author's next program will use it.
    Personal,
    /// It depends on files that its author may be editing, or it takes minutes.
    Doubtful,
}

pub(super) struct Prebuilt {
    pub stored: Stored,
    pub summary: Summary,
}

/// How its own build went.
#[derive(Serialize, Deserialize)]
pub(super) struct Summary {
    pub cpu: Duration,
    pub memory_kib: u64,
    pub was_silent: bool,
}

impl Prebuild {
    /// `None` if it cannot be built, is not worth building yet, or is being built in the background.
    pub(super) async fn get(self, engine: &Engine) -> Option<Prebuilt> {
        let key = self.key();
        let stored = match engine.store().find(self.kind, key) {
            Some(stored) => stored,
            None if !self.is_due(engine, key) => return None,
            None if self.demand == Demand::Certain || engine.workload == Workload::OneProgram => {
                engine.progress(self.label, 0, 0);
                let make = |folder| async {
                    let _slot = engine.runner.slot().await;
                    self.make(engine, folder).await
                };
                engine.store().get_or_make(self.kind, key, make).await.ok()?
            }
            None => {
                self.start_in_background(engine, key);
                return None;
            }
        };
        let summary = std::fs::read(stored.path().join(SUMMARY)).ok()?;
        Some(Prebuilt { summary: serde_json::from_slice(&summary).ok()?, stored })
    }

    fn key(&self) -> Digest {
        let mut key = Key::new(self.kind);
        key.add(self.recipe.key()).add_value((self.recipe.compile_words(), self.limits.output_mib));
        key.add_value(&self.recipe.compile_env).finish()
    }

    /// Counts this request. On a server, one stranger's odd flags must not fill the cache.
    fn is_due(&self, engine: &Engine, key: Digest) -> bool {
        let needed: u32 = match (engine.workload, self.demand) {
            (Workload::OneProgram, Demand::Doubtful) => 2,
            (Workload::ManyPrograms, Demand::Personal | Demand::Doubtful) => 3,
            _ => return true,
        };
        let requests = engine.store().read(REQUESTS, key).unwrap_or(0_u32).saturating_add(1);
        engine.store().write(REQUESTS, key, &requests);
        requests >= needed
    }

    /// Only one is built at a time. One that finds no room is asked for again by a later program.
    fn start_in_background(self, engine: &Engine, key: Digest) {
        let Ok(turn) = engine.background.clone().try_acquire_owned() else { return };
        let engine = engine.clone();
        tokio::spawn(async move {
            let _turn = turn;
            let make = |folder| async {
                // With one job, taking its slot would hold up every verdict.
                let _slot = if engine.jobs() > 1 { engine.runner.slot().await } else { None };
                self.make(&engine, folder).await
            };
            let _ = engine.store().get_or_make(self.kind, key, make).await;
        });
    }

    async fn make(&self, engine: &Engine, folder: PathBuf) -> Result<(), BuildError> {
        let compiled =
            match compile::without_slot(engine, &self.recipe, self.limits, folder.clone()).await {
                Ok(compiled) => compiled,
                // The entry stays empty, so that the build is not tried each time.
                Err(BuildError::Compile(_)) => return Ok(()),
                Err(error) => return Err(error),
            };
        let summary = Summary {
            cpu: compiled.usage.map_or(Duration::ZERO, |usage| usage.cpu),
            memory_kib: compiled.usage.map_or(0, |usage| usage.memory_kib),
            was_silent: compiled.words.is_empty(),
        };
        let summary = serde_json::to_vec(&summary).cannot("describe a build")?;
        Ok(compile::write(&folder, SUMMARY, &summary)?)
    }
}
