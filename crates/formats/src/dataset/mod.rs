//! Problems and samples in JSONL, as evaluations of models hold them.

mod layouts;
mod rows;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use judge_model::{Digest, Error, Key, Result, Submission, Task, text};
use layouts::Fields;
use rows::{Line, Lines};
use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde_json::Value;

use crate::problem::Problem;
use crate::problem::overrides::Overrides;

const MAX_PROBLEM_MIB: u64 = 512;
const MAX_SAMPLE_MIB: u64 = 64;
const MAX_CODE_LIST: usize = 10_000;
/// How much of the problems' lines is kept as tasks.
const KEPT_BYTES: u64 = 32 << 20;

pub fn is_named_like_one(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    let name = name.trim_end_matches(".gz");
    !path.is_dir() && [".jsonl", ".ndjson", ".json"].iter().any(|end| name.ends_with(end))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Ids {
    task_id: Value,
    question_id: Value,
    problem_id: Value,
    id: Value,
    name: Value,
}

fn id_of(lines: &Lines, line: Line, bytes: &[u8]) -> Result<Value> {
    const NO_ID: &str = "it has no `task_id`, `question_id`, `problem_id`, `id` or `name`";
    let Ids { task_id, question_id, problem_id, id, name } = lines.parse(line, bytes)?;
    let mut all = [task_id, question_id, problem_id, id, name].into_iter();
    all.find(|id| id.is_string() || id.is_number()).ok_or_else(|| lines.error(line, NO_ID))
}

/// `7` and `"7"` are one problem.
pub fn id_text(id: &Value) -> String {
    id.as_str().map_or_else(|| id.to_string(), str::to_owned)
}

pub struct Problems {
    lines: Lines,
    /// Each id's line, and any other line with that id.
    index: HashMap<String, (Line, Option<u64>)>,
    kept: HashMap<u64, Result<Arc<Entry>>>,
    kept_bytes: u64,
    overrides: Overrides,
    /// Of the lines that have no id.
    pub errors: Vec<Error>,
}

pub struct Entry {
    pub task: Arc<Task>,
    /// Covers all that decides a verdict on it.
    pub digest: Digest,
    /// What a `completion` continues.
    prompt: String,
}

impl Problems {
    /// `scratch` is a folder with room for the unpacked file.
    pub fn open(path: &Path, scratch: &Path, overrides: Overrides) -> Result<Self> {
        let lines = Lines::open(path, scratch, MAX_PROBLEM_MIB)?;
        let (mut index, mut errors) = (HashMap::new(), Vec::new());
        for &line in &lines.all {
            match lines.bytes(line).and_then(|bytes| id_of(&lines, line, &bytes)) {
                Ok(id) => {
                    let known = index.entry(id_text(&id));
                    known.and_modify(|(_, twin)| *twin = Some(line.number)).or_insert((line, None));
                }
                Err(error) => errors.push(error),
            }
        }
        match errors.first().filter(|_| index.is_empty()) {
            Some(error) => Err(error.clone()),
            None => {
                Ok(Self { lines, index, kept: HashMap::new(), kept_bytes: 0, overrides, errors })
            }
        }
    }

    pub fn count(&self) -> usize {
        self.index.len()
    }

    pub fn get(&mut self, id: &Value) -> Result<Arc<Entry>> {
        let id = id_text(id);
        let name = text::one_line(&id, 200);
        let line = match self.index.get(&id) {
            None => return Err(Error::at(&self.lines.path, format!("has no problem {name}"))),
            Some(&(line, Some(twin))) => {
                return Err(self.lines.error(line, format!("line {twin} is called {name} too")));
            }
            Some(&(line, None)) => line,
        };
        if let Some(known) = self.kept.get(&line.number) {
            return known.clone();
        }
        if self.kept_bytes + line.length > KEPT_BYTES {
            (self.kept, self.kept_bytes) = Default::default();
        }
        let entry = self.read(line, &name).map(Arc::new);
        self.kept_bytes += line.length;
        self.kept.insert(line.number, entry.clone());
        entry
    }

    fn read(&self, line: Line, name: &str) -> Result<Entry> {
        let bytes = self.lines.bytes(line)?;
        let mut key = Key::new("data set problem");
        key.add(bytes.trim_ascii());
        let mut fields: Fields = self.lines.parse(line, &bytes)?;
        drop(bytes);
        let prompt = fields.prompt.take().as_deref().and_then(layouts::text).unwrap_or_default();
        let task =
            fields.into_task(name, &prompt).map_err(|cause| self.lines.error(line, cause))?;
        let mut problem = Problem { task, ..Problem::default() };
        let applied = self.overrides.rules.apply(&mut problem).and_then(|()| problem.task.check());
        applied.map_err(|error| self.lines.error(line, error))?;
        let task = problem.task;
        key.add(task.rules_digest());
        key.add_value((&task.build, &task.tests[0].settings.checker_args));
        let continues = matches!(task.kind, judge_model::Kind::Unit { .. });
        let prompt = if continues { prompt } else { String::new() };
        Ok(Entry { task: task.into(), digest: key.finish(), prompt })
    }
}

pub struct Samples(Lines);

pub struct Sample {
    pub line: u64,
    /// Null if the line has none.
    pub task_id: Value,
    pub code: Result<Code>,
}

pub struct Code {
    text: String,
    is_completion: bool,
    language: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Programs {
    solution: Option<String>,
    completion: Option<String>,
    code: Option<String>,
    code_list: Option<CodeList>,
    language: Option<String>,
}

/// Its length is checked as it is read, since three bytes of a line can make a whole sample.
#[derive(Default)]
struct CodeList(Vec<String>);

impl<'de> Deserialize<'de> for CodeList {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for CodeList {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a list of programs")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(program) = items.next_element()? {
            if self.0.len() == MAX_CODE_LIST {
                return Err(de::Error::custom(format!(
                    "a `code_list` may have at most {MAX_CODE_LIST} programs; split it over several lines"
                )));
            }
            self.0.push(program);
        }
        Ok(self)
    }
}

impl Samples {
    pub fn open(path: &Path, scratch: &Path) -> Result<Self> {
        Lines::open(path, scratch, MAX_SAMPLE_MIB).map(Self)
    }

    /// How many lines are not blank.
    pub fn lines(&self) -> usize {
        self.0.all.len()
    }

    /// The samples of each such line.
    pub fn by_line(&self) -> impl Iterator<Item = Vec<Sample>> {
        self.0.all.iter().map(|&line| {
            let mut task_id = Value::Null;
            let codes = self.0.bytes(line).and_then(|bytes| {
                task_id = id_of(&self.0, line, &bytes)?;
                self.codes(line, &bytes)
            });
            let codes = match codes {
                Ok(codes) => codes.into_iter().map(Ok).collect(),
                Err(error) => vec![Err(error)],
            };
            let sample = |code| Sample { line: line.number, task_id: task_id.clone(), code };
            codes.into_iter().map(sample).collect()
        })
    }

    fn codes(&self, line: Line, bytes: &[u8]) -> Result<Vec<Code>> {
        let Programs { solution, completion, code, code_list, language } =
            self.0.parse(line, bytes)?;
        let is_completion = solution.is_none() && completion.is_some();
        let texts = solution
            .or(completion)
            .or(code)
            .map_or(code_list.unwrap_or_default().0, |text| vec![text]);
        if texts.is_empty() {
            return Err(self
                .0
                .error(line, "it has no `completion`, `solution`, `code` or `code_list`"));
        }
        let code = |text| Code { text, is_completion, language: language.clone() };
        Ok(texts.into_iter().map(code).collect())
    }
}

impl Code {
    pub fn submission(&self, problem: &Entry) -> Submission {
        let prompt = if self.is_completion { &*problem.prompt } else { "" };
        // `python3` also names PyPy, where that is preferred.
        let language = self.language.clone().filter(|name| !name.eq_ignore_ascii_case("python"));
        let name = if language.is_none() { "solution.py" } else { "solution" };
        let language = language.or(Some("python3".to_owned()));
        Submission { language, ..Submission::file(name, format!("{prompt}{}", self.text)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_list_past_its_limit_is_one_error() {
        let folder = tempfile::tempdir().unwrap();
        let line = |count| serde_json::json!({"task_id": 1, "code_list": vec![""; count]});
        let path = folder.path().join("samples.jsonl");
        std::fs::write(&path, format!("{}\n{}\n", line(10_000), line(10_001))).unwrap();
        let lines = Vec::from_iter(Samples::open(&path, folder.path()).unwrap().by_line());
        assert_eq!(lines[0].iter().filter(|sample| sample.code.is_ok()).count(), 10_000);
        let [Sample { code: Err(error), .. }] = &lines[1][..] else { panic!("it was read") };
        assert!(error.to_string().contains(":2: a `code_list` may have at most 10000"), "{error}");
    }
}
