//! Problems that are rows of a data set: those of the files on the command line, and those that a client sends.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use judge_datasets::json::{Json, Object};
use judge_datasets::{Entry, Problems, Request, Wanted};
use judge_engine::Engine;
use judge_model::{Data, Error, Result, Task, lock, text};
use serde_json::{Value, json};

use crate::config::{Config, MAX_SOURCE_BYTES};
use crate::own_input;
use crate::record::{Job, OnRow};
use crate::summary::summary;

const MAX_SAMPLES: usize = 10;
const MAX_SAMPLE_BYTES: u64 = 64 << 10;

/// A row is read again when it is needed, since a file may be larger than the memory.
pub(crate) struct Rows {
    engine: Engine,
    files: Vec<Mutex<Problems>>,
    /// By id, the file and the place in it.
    places: HashMap<String, (usize, usize)>,
    /// What a list shows of each.
    pub summaries: Vec<Value>,
}

impl Rows {
    pub(crate) fn open(engine: &Engine, paths: &[&PathBuf], config: &Config) -> Result<Self> {
        let mut rows = Self {
            engine: engine.clone(),
            files: Vec::new(),
            places: HashMap::new(),
            summaries: Vec::new(),
        };
        paths.iter().try_for_each(|path| rows.add_file(path, config))?;
        Ok(rows)
    }

    /// A row that is broken is left out, with a warning.
    fn add_file(&mut self, path: &Path, config: &Config) -> Result<()> {
        let mut problems = Problems::open(path, &config.data, config.overrides.clone())?;
        let places = Vec::from_iter(problems.names().map(|(place, _)| place));
        places.iter().try_for_each(|&place| problems.check_layout(place))?;
        let mut errors = problems.errors.clone();
        for place in places {
            match problems.get(place) {
                Ok(entry) => {
                    let name = &entry.task.name;
                    if self.places.insert(name.clone(), (self.files.len(), place)).is_some() {
                        return Err(Error::at(
                            path,
                            format!("another problem is called {name} too"),
                        ));
                    }
                    self.summaries.push(summary(&entry.task, title(&entry)));
                }
                Err(error) => errors.push(error),
            }
        }
        if let Some(first) = errors.first() {
            let rows = text::count(errors.len(), "row");
            self.engine.warn(&format!("{rows} cannot be served; the first is {first}"));
        }
        self.files.push(problems.into());
        Ok(())
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.places.contains_key(name)
    }

    fn get(&self, name: &str) -> Option<Arc<Entry>> {
        let &(file, place) = self.places.get(name)?;
        lock(&self.files[file]).get(place).ok()
    }

    /// Its summary with what a person needs to solve it, and its task.
    pub(crate) fn whole(&self, name: &str) -> Option<(Value, Arc<Task>)> {
        let entry = self.get(name)?;
        let (task, description) = (entry.task.clone(), &entry.description);
        let mut whole = summary(&task, title(&entry));
        whole["statement_html"] = json!("");
        whole["notes_html"] = json!("");
        whole["statement_text"] = json!(description.statement);
        whole["starter_code"] = json!(description.starter_code);
        whole["samples"] = samples(&task).collect();
        whole["takes_input"] = own_input::is_taken(&task).into();
        whole["example_input"] = own_input::example(&task).ok().flatten().into();
        Some((whole, task))
    }

    /// `None` unless the body has a row as its problem, or the id of one.
    pub(crate) fn job_for(&self, body: &[u8], config: &Config) -> Option<Result<Job>> {
        let mut body = Object::parse(text::without_bom(body)).ok()?;
        let input = body.get("input");
        body.0.retain(|(name, _)| name != "input");
        let (entry, row) = match Wanted::of(&body)? {
            Wanted::Id(name) => (Ok(self.get(&name)?), None),
            Wanted::Row(row) => (read_sent(row, config).map(Arc::new), Some(row.to_owned())),
        };
        Some(entry.and_then(|entry| self.job(&entry, &body, row, input)))
    }

    fn job(
        &self,
        entry: &Entry,
        body: &Object<'_>,
        row: Option<String>,
        input: Option<Json<'_>>,
    ) -> Result<Job> {
        let input = input.map(|it| it.text().ok_or_else(|| Error::input("`input` must be text")));
        let input = input.transpose()?;
        if let Some(input) = &input {
            own_input::admit(&entry.task, input)?;
        }
        let request = Request::of(body).map_err(Error::input)?;
        let submission = entry.submission(&request.code);
        if submission.files.iter().any(|file| file.contents.len() > MAX_SOURCE_BYTES) {
            let mib = MAX_SOURCE_BYTES >> 20;
            return Err(Error::input(format!("a program may have at most {mib} MiB")));
        }
        judge_engine::Session::new(&self.engine, entry.task.clone()).language_of(&submission)?;
        let (problem, on_row) =
            (entry.task.name.clone(), OnRow { row, fails_fast: request.fails_fast });
        Ok(Job::Judge { problem, submission, is_rejudge: false, on_row: Some(on_row), input })
    }

    pub(crate) fn task_of(&self, name: &str, on_row: &OnRow, config: &Config) -> Result<Arc<Task>> {
        if let Some(row) = &on_row.row {
            return Ok(read_sent(row, config)?.task);
        }
        let gone = || Error::judge(format!("the problem {name} is no longer served"));
        Ok(self.get(name).ok_or_else(gone)?.task.clone())
    }
}

fn title(entry: &Entry) -> Option<&str> {
    Some(entry.description.title.as_str()).filter(|title| !title.is_empty())
}

fn samples(task: &Task) -> impl Iterator<Item = Value> {
    let shown = |data: &Data| text::printable(data.head(MAX_SAMPLE_BYTES).unwrap_or_default());
    let public = task.tests.iter().filter(|test| test.settings.public).take(MAX_SAMPLES);
    public.map(
        move |it| json!({"name": it.name, "input": shown(&it.input), "answer": shown(&it.answer)}),
    )
}

/// A client's own row, which may not ask for more than the operator allows.
fn read_sent(row: &str, config: &Config) -> Result<Entry> {
    let entry = Entry::read(row.as_bytes(), None, &config.overrides);
    let entry = entry.map_err(|error| Error::input(format!("`problem`: {error}")))?;
    let (limits, rules) = (entry.task.limits, &config.overrides.rules);
    let (seconds, mib) = (config.max_time.as_secs_f64(), config.max_sample_memory_mib());
    if rules.time_limit.is_none() && limits.time > config.max_time
        || rules.memory_limit_mib.is_none() && limits.memory_mib > mib
    {
        let cause =
            format!("`problem`: this server allows a test at most {seconds} s and {mib} MiB");
        return Err(Error::input(cause));
    }
    Ok(entry)
}
