//! The problems on offer: those that the command line names, and those that were uploaded.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use judge_engine::{Engine, Session, blocking};
use judge_export::statement;
use judge_formats::load::contest;
use judge_formats::problem::redaction::Redaction;
use judge_formats::{Overrides, Problem};
use judge_model::{Error, Explain, Result, lock};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::config::Config;
use crate::monitor::log;

pub(crate) struct Catalog {
    engine: Engine,
    overrides: Overrides,
    /// Holds `NAME.zip` for each upload.
    folder: PathBuf,
    problems: Mutex<BTreeMap<String, Arc<Offered>>>,
}

pub(crate) struct Offered {
    pub session: Session,
    pub redaction: Redaction,
    /// What a list shows of it.
    pub summary: Value,
    /// The summary with the statement and the samples.
    pub whole: Value,
    pub is_uploaded: bool,
}

impl Catalog {
    pub async fn open(engine: &Engine, config: &Config) -> Result<Self> {
        let folder = config.data.join("problems");
        let (engine, overrides) = (engine.clone(), config.overrides.clone());
        let catalog = Self { engine, overrides, folder, problems: Mutex::default() };
        let bundled = judge_problems::all().iter().map(|problem| problem.name().into());
        let mut paths = Vec::from_iter(bundled.filter(|_| config.problems.is_empty()));
        for path in &config.problems {
            let members = contest::packages(&catalog.engine, path)?;
            paths.extend(if members.is_empty() { vec![path.clone()] } else { members });
        }
        for path in paths {
            log("preparing", json!({"problem": path.to_string_lossy()}));
            let offered = catalog.load(&path, None).await?;
            let name = offered.session.task.name.clone();
            if catalog.add(offered).is_some() {
                return Err(Error::at(path, format!("another problem is called {name} too")));
            }
        }
        catalog.load_uploads().await?;
        Ok(catalog)
    }

    /// One that no longer loads must not keep the server, and so its deletion, out of reach.
    async fn load_uploads(&self) -> Result<()> {
        fs::create_dir_all(&self.folder).at(&self.folder)?;
        for entry in fs::read_dir(&self.folder).at(&self.folder)? {
            let entry = entry.at(&self.folder)?;
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            match name.strip_suffix(".zip") {
                Some(name) if self.get(name).is_some() => {
                    self.engine.warn(&format!("the command line's {name} hides the uploaded one"));
                }
                Some(name) => match self.load(&path, Some(name)).await {
                    Ok(offered) => drop(self.add(offered)),
                    Err(error) => self.engine.warn(&format!("{name} is not served: {error}")),
                },
                None if name.starts_with(".draft") => drop(fs::remove_dir_all(path)),
                None => {}
            }
        }
        Ok(())
    }

    pub fn get(&self, name: &str) -> Option<Arc<Offered>> {
        lock(&self.problems).get(name).cloned()
    }

    pub fn summaries(&self) -> Vec<Value> {
        lock(&self.problems).values().map(|offered| offered.summary.clone()).collect()
    }

    /// A folder for an upload on its way in.
    pub fn draft(&self) -> Result<TempDir> {
        TempDir::with_prefix_in(".draft", &self.folder).cannot("keep the package")
    }

    /// Offers the zip under this name, in place of any other, if it can be judged on.
    pub async fn adopt(&self, name: &str, zip: &Path) -> Result<Arc<Offered>> {
        let as_sent = |message: String| message.replace(&*zip.to_string_lossy(), name);
        let offered = self.load(zip, Some(name)).await.map_err(|error| error.map(as_sent))?;
        fs::rename(zip, self.folder.join(format!("{name}.zip"))).cannot("keep the package")?;
        self.add(offered.clone());
        Ok(offered)
    }

    /// Deletes an upload, and says whether there was one.
    pub fn remove(&self, name: &str) -> Result<bool> {
        match fs::remove_file(self.folder.join(format!("{name}.zip"))) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(false),
            removed => removed.cannot("delete the package")?,
        }
        lock(&self.problems).remove(name);
        Ok(true)
    }

    fn add(&self, offered: Arc<Offered>) -> Option<Arc<Offered>> {
        lock(&self.problems).insert(offered.session.task.name.clone(), offered)
    }

    async fn load(&self, path: &Path, upload: Option<&str>) -> Result<Arc<Offered>> {
        let (engine, path, overrides) =
            (self.engine.clone(), path.to_owned(), self.overrides.clone());
        let upload = upload.map(str::to_owned);
        let runtime = tokio::runtime::Handle::current();
        // Reading and preparing do much file work between their awaits.
        let load = async move {
            let mut problem = judge_formats::load(&engine, &path, &overrides).await?;
            let is_uploaded = upload.is_some();
            problem.name = upload.unwrap_or_else(|| problem.name.clone());
            problem.check()?;
            let session = Session::new(&engine, problem.task.clone());
            session.prepare().await?;
            let summary = summary(&problem);
            let mut whole = summary.clone();
            let bundled = judge_formats::load::bundled_name(&path, &overrides);
            let statement = statement::Text::of(&problem, bundled)?;
            let html = statement.map(|text| text.render(&problem).html).unwrap_or_default();
            [whole["statement_html"], whole["notes_html"]] = html.map(Value::from);
            whole["samples"] = json!(statement::samples(&problem)?);
            Ok(Arc::new(Offered {
                session,
                redaction: Redaction::new(&problem),
                summary,
                whole,
                is_uploaded,
            }))
        };
        blocking(move || runtime.block_on(load)).await
    }
}

fn summary(problem: &Problem) -> Value {
    json!({
        "name": problem.name,
        "title": problem.title.as_ref().unwrap_or(&problem.name),
        "kind": problem.kind.name(),
        "interactive": problem.interactor().is_some(),
        "io_files": problem.io_files(),
        "time_limit_ms": problem.limits.time.as_secs_f64() * 1000.0,
        "memory_limit_mib": problem.limits.memory_mib,
        "tests_total": problem.tests.len(),
    })
}
