//! A file of problems. Each is read when a sample asks for it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use judge_model::{Error, Result, text};

use super::entry::Entry;
use super::ids::{self, Id};
use super::json::Object;
use super::layouts::Layout;
use super::rows::Rows;
use judge_formats::Overrides;

const MAX_PROBLEM_MIB: u64 = 512;
/// How much of the problems' rows is kept as tasks.
const KEPT_BYTES: u64 = 32 << 20;

/// A problem is known by its place in the file, from 0.
pub struct Problems {
    rows: Rows,
    /// By place; `None` for a row that has no id.
    names: Vec<Option<String>>,
    /// By id, the first row that has it and any other. Every id of a row is there under its field's
    /// name, and the first one under an empty name too.
    index: HashMap<(&'static str, String), (usize, Option<usize>)>,
    /// Why the tests of a row would not be run in full.
    refusals: HashMap<usize, String>,
    kept: HashMap<usize, Result<Arc<Entry>>>,
    kept_bytes: u64,
    overrides: Overrides,
    /// Of the rows that have no id.
    pub errors: Vec<Error>,
}

impl Problems {
    /// `scratch` is a folder with room for the unpacked file.
    pub fn open(path: &Path, scratch: &Path, overrides: Overrides) -> Result<Self> {
        let rows = Rows::open(path, scratch, MAX_PROBLEM_MIB)?;
        let mut problems = Self {
            names: vec![None; rows.all.len()],
            rows,
            index: HashMap::new(),
            refusals: HashMap::new(),
            kept: HashMap::new(),
            kept_bytes: 0,
            overrides,
            errors: Vec::new(),
        };
        let (mut unnamed, mut errors) = (Vec::new(), Vec::new());
        for place in 0..problems.names.len() {
            match problems.survey(place) {
                Ok(()) if problems.names[place].is_none() => unnamed.push(place),
                Ok(()) => {}
                Err(error) => errors.push((place, error)),
            }
        }
        let has_ids = !problems.index.is_empty();
        for place in unnamed {
            if has_ids {
                errors.push((place, problems.error(place, ids::MISSING)));
            } else {
                problems.name(place, Id::of_place(place));
            }
        }
        errors.sort_by_key(|(place, _)| *place);
        problems.errors = errors.into_iter().map(|(_, error)| error).collect();
        match problems.errors.first() {
            Some(error) if problems.index.is_empty() => Err(error.clone()),
            _ => Ok(problems),
        }
    }

    fn survey(&mut self, place: usize) -> Result<()> {
        let bytes = self.rows.bytes(self.rows.all[place])?;
        let row = Object::parse(&bytes).map_err(|cause| self.error(place, cause))?;
        if let Err(cause) = Layout::of(&row) {
            self.refusals.insert(place, cause);
        }
        for id in Id::all_of(&row) {
            self.name(place, id);
        }
        Ok(())
    }

    fn name(&mut self, place: usize, id: Id) {
        let mut fields = vec![id.field];
        if self.names[place].is_none() {
            self.names[place] = Some(id.text());
            fields.push("");
        }
        fields.dedup();
        for field in fields {
            let known = self.index.entry((field, id.text()));
            known.and_modify(|(_, twin)| *twin = Some(place)).or_insert((place, None));
        }
    }

    /// Each problem's place and id.
    pub fn names(&self) -> impl Iterator<Item = (usize, &str)> {
        self.names.iter().enumerate().filter_map(|(place, name)| Some((place, name.as_deref()?)))
    }

    /// How many rows the file has, with an id or not.
    pub fn rows(&self) -> usize {
        self.names.len()
    }

    pub fn find(&self, id: &Id) -> Result<usize> {
        let under = |field| self.index.get(&(field, id.text()));
        let name = text::one_line(id.text(), 200);
        let found = match id.value.as_u64() {
            Some(place) if id.field.is_empty() => return Ok(place as usize),
            _ => under(id.field).or_else(|| under("")),
        };
        match found {
            None => Err(Error::at(&self.rows.path, format!("has no problem {name}"))),
            Some(&(place, Some(twin))) => {
                let twin = self.rows.place(self.rows.all[twin]);
                Err(self.error(place, format!("{twin} is called {name} too")))
            }
            Some(&(place, None)) => Ok(place),
        }
    }

    /// Fails if the problem's tests would not be run in full.
    pub fn check_layout(&self, place: usize) -> Result<()> {
        let Some(cause) = self.refusals.get(&place) else { return Ok(()) };
        let others = match self.refusals.len() - 1 {
            0 => String::new(),
            count => format!(" ({} cannot be judged either)", text::count(count, "other row")),
        };
        Err(self.error(place, format!("{}: {cause}{others}", self.shown_name(place))))
    }

    pub fn get(&mut self, place: usize) -> Result<Arc<Entry>> {
        if let Some(known) = self.kept.get(&place) {
            return known.clone();
        }
        let length = self.rows.all[place].length;
        if self.kept_bytes + length > KEPT_BYTES {
            self.kept.clear();
            self.kept_bytes = 0;
        }
        let entry = self.read(place).map(Arc::new);
        self.kept_bytes += length;
        self.kept.insert(place, entry.clone());
        entry
    }

    fn read(&self, place: usize) -> Result<Entry> {
        let bytes = self.rows.bytes(self.rows.all[place])?;
        let entry = Entry::read(&bytes, Some(&self.shown_name(place)), &self.overrides);
        entry.map_err(|cause| self.error(place, cause))
    }

    fn shown_name(&self, place: usize) -> String {
        text::one_line(self.names[place].as_deref().unwrap_or_default(), 200)
    }

    fn error(&self, place: usize, cause: impl std::fmt::Display) -> Error {
        self.rows.error(self.rows.all[place], cause)
    }
}
