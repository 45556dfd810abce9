//! The problems on offer: those that the command line names, and those that were uploaded.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use judge_datasets::is_named_like_one;
use judge_engine::{Engine, Session, blocking};
use judge_export::statement::{self, Rendered};
use judge_formats::load::contest;
use judge_formats::problem::redaction::Redaction;
use judge_formats::{Overrides, Problem};
use judge_model::{Error, Explain, Result, lock};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::config::Config;
use crate::monitor::log;
use crate::rows::Rows;
use crate::store::Store;
use crate::summary::summary;
use crate::{disks, own_input};

pub(crate) struct Catalog {
    engine: Engine,
    store: Arc<Store>,
    overrides: Overrides,
    /// Holds the zips that are being uploaded or unpacked.
    drafts: PathBuf,
    problems: Mutex<BTreeMap<String, Arc<ServedProblem>>>,
    /// Those that were damaged in the cache, and could not be loaded again.
    broken: Mutex<BTreeSet<String>>,
    /// Held while a problem is replaced or deleted, so that the store and `problems` agree.
    changing: tokio::sync::Mutex<()>,
    pub rows: Rows,
}

/// A zip on its way into the catalog. Dropping it deletes it.
pub(crate) struct Draft {
    zip: PathBuf,
    _folder: TempDir,
}

pub(crate) struct ServedProblem {
    pub problem: Problem,
    pub session: Session,
    pub redaction: Redaction,
    /// What a list shows of it.
    pub summary: Value,
    /// The summary with the statement and the samples.
    pub whole: Value,
    /// What the command line calls it; `None` for an upload.
    pub path: Option<PathBuf>,
}

impl Catalog {
    pub(crate) async fn open(engine: &Engine, store: &Arc<Store>, config: &Config) -> Result<Self> {
        let (files, packages): (Vec<_>, Vec<_>) =
            config.problems.iter().partition(|path| is_named_like_one(path));
        let catalog = Self {
            engine: engine.clone(),
            store: store.clone(),
            overrides: config.overrides.clone(),
            drafts: config.data.join(".drafts"),
            problems: Mutex::default(),
            broken: Mutex::default(),
            changing: Default::default(),
            rows: Rows::open(engine, &files, config)?,
        };
        // A server that was killed may have left some.
        let _ = fs::remove_dir_all(&catalog.drafts);
        let bundled = judge_problems::all().iter().map(|problem| problem.name().into());
        let mut paths = Vec::from_iter(bundled.filter(|_| config.problems.is_empty()));
        for path in packages {
            let members = contest::packages(&catalog.engine, path)?;
            paths.extend(if members.is_empty() { vec![path.clone()] } else { members });
        }
        for path in paths {
            log("preparing", json!({"problem": path.to_string_lossy()}));
            let offered = catalog.load(&path, None).await?;
            let name = offered.session.task.name.clone();
            if catalog.add(offered).is_some() || catalog.rows.has(&name) {
                return Err(Error::at(path, format!("another problem is called {name} too")));
            }
        }
        catalog.load_uploads().await?;
        Ok(catalog)
    }

    /// One that no longer loads must not keep the server, and so its deletion, out of reach.
    async fn load_uploads(&self) -> Result<()> {
        for name in self.store.package_names().await? {
            if self.get(&name).is_some() || self.rows.has(&name) {
                self.engine.warn(&format!("{name} was given when the server started, so the uploaded problem of that name is not served"));
                continue;
            }
            // Its waiting submissions must not end as JE because a disk is full.
            let draft = self.stored_draft(&name).await?;
            match self.load_draft(&name, &draft).await {
                Ok(offered) => drop(self.add(offered)),
                Err(error) if disks::is_low(&self.engine) => return Err(error),
                Err(error) => self.engine.warn(&format!("{name} is not served: {error}")),
            }
        }
        Ok(())
    }

    pub(crate) fn get(&self, name: &str) -> Option<Arc<ServedProblem>> {
        lock(&self.problems).get(name).cloned()
    }

    pub(crate) fn summaries(&self) -> Vec<Value> {
        let problems = lock(&self.problems);
        problems
            .values()
            .map(|offered| &offered.summary)
            .chain(&self.rows.summaries)
            .cloned()
            .collect()
    }

    pub(crate) fn broken(&self) -> Vec<String> {
        lock(&self.broken).iter().cloned().collect()
    }

    /// An empty zip for a problem of this name, and the way to fill it.
    pub(crate) fn draft(&self, name: &str) -> Result<(Draft, File)> {
        let folder = fs::create_dir_all(&self.drafts).and_then(|()| TempDir::new_in(&self.drafts));
        let folder = folder.cannot("keep the package")?;
        let zip = folder.path().join(format!("{name}.zip"));
        let file = File::create(&zip).cannot("keep the package")?;
        Ok((Draft { zip, _folder: folder }, file))
    }

    /// Fails if the zip cannot be judged on.
    pub(crate) async fn load_draft(&self, name: &str, draft: &Draft) -> Result<Arc<ServedProblem>> {
        let as_sent = |message: String| message.replace(&*draft.zip.to_string_lossy(), name);
        self.load(&draft.zip, Some(name)).await.map_err(|error| error.map(as_sent))
    }

    /// Stores the zip that the problem was loaded from, and offers it in place of any other.
    pub(crate) async fn adopt(&self, offered: Arc<ServedProblem>, draft: Draft) -> Result<()> {
        let zip = File::open(&draft.zip).cannot("keep the package")?;
        let _changing = self.changing.lock().await;
        self.store.put_package(&offered.session.task.name, zip).await?;
        self.add(offered);
        Ok(())
    }

    /// Deletes an upload, and says whether there was one.
    pub(crate) async fn remove(&self, name: &str) -> Result<bool> {
        let _changing = self.changing.lock().await;
        let was_there = self.store.delete_package(name).await?;
        if was_there {
            lock(&self.problems).remove(name);
            lock(&self.broken).remove(name);
        }
        Ok(was_there)
    }

    /// Loads the problem again, if its files in the cache were changed or deleted.
    pub(crate) async fn repair(&self, name: &str) {
        let _changing = self.changing.lock().await;
        let Some(old) = self.get(name) else { return };
        let session = old.session.clone();
        let Err(damage) = blocking(move || session.check_cache()).await else {
            lock(&self.broken).remove(name);
            return;
        };
        log("preparing", json!({"problem": name, "message": damage.to_string()}));
        match self.reload(name, &old).await {
            Ok(offered) => drop(self.add(offered)),
            Err(error) => {
                log("error", json!({"problem": name, "message": error.to_string()}));
                lock(&self.broken).insert(name.to_owned());
            }
        }
    }

    async fn reload(&self, name: &str, old: &ServedProblem) -> Result<Arc<ServedProblem>> {
        let Some(path) = &old.path else {
            return self.load_draft(name, &self.stored_draft(name).await?).await;
        };
        let offered = self.load(path, None).await?;
        if offered.session.task.name != name {
            return Err(Error::at(path, format!("is no longer the problem {name}")));
        }
        Ok(offered)
    }

    async fn stored_draft(&self, name: &str) -> Result<Draft> {
        let (draft, file) = self.draft(name)?;
        self.store.copy_package(name, file).await?;
        Ok(draft)
    }

    fn add(&self, offered: Arc<ServedProblem>) -> Option<Arc<ServedProblem>> {
        let name = offered.session.task.name.clone();
        lock(&self.broken).remove(&name);
        lock(&self.problems).insert(name, offered)
    }

    async fn load(&self, path: &Path, upload: Option<&str>) -> Result<Arc<ServedProblem>> {
        let (engine, path, overrides) =
            (self.engine.clone(), path.to_owned(), self.overrides.clone());
        let upload = upload.map(str::to_owned);
        let runtime = tokio::runtime::Handle::current();
        // Reading and preparing do much file work between their awaits.
        let load = async move {
            let mut problem = judge_formats::load(&engine, &path, &overrides).await?;
            let is_uploaded = upload.is_some();
            problem.task.name = upload.unwrap_or_else(|| problem.task.name.clone());
            problem.task.check()?;
            let session = Session::new(&engine, problem.task.clone());
            session.prepare().await?;
            let summary = summary(&problem.task, problem.title.as_deref());
            let mut whole = summary.clone();
            let bundled = judge_formats::load::bundled_name(&path, &overrides);
            let statement = statement::Text::of(&problem, bundled)?;
            let samples = statement::samples(&problem)?;
            let rendered = statement.map(|text| text.render(&problem, samples.len()));
            let html = rendered.as_ref().map(Rendered::around_samples).unwrap_or_default();
            [whole["statement_html"], whole["notes_html"]] = html.map(Value::from);
            whole["statement_parts"] = json!(rendered.map(|rendered| rendered.parts));
            whole["samples"] = json!(samples);
            whole["takes_input"] = own_input::is_taken(&problem.task).into();
            whole["example_input"] = own_input::example(&problem.task)?.into();
            Ok(Arc::new(ServedProblem {
                session,
                redaction: Redaction::new(&problem.task),
                summary,
                whole,
                path: (!is_uploaded).then_some(path),
                problem,
            }))
        };
        blocking(move || runtime.block_on(load)).await
    }
}
