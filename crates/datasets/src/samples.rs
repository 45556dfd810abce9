//! A file of samples.

use std::path::Path;

use judge_model::{Error, Result};

use super::entry::{Code, Form};
use super::ids::{self, Id};
use super::json::{Json, Object};
use super::rows::{Row, Rows};

const MAX_SAMPLE_MIB: u64 = 64;
const MAX_CODE_LIST: usize = 10_000;
/// How far into a row that cannot be read its id is looked for.
const MAX_SEARCHED_BYTES: u64 = 1 << 20;
const CODE_FIELDS: [&str; 4] = ["solution", "completion", "code", "code_list"];
const REPLY_FIELDS: [&str; 3] = ["response", "output", "output_list"];
const LIST_SUFFIX: &str = "_list";

pub struct Samples {
    rows: Rows,
    /// Whether the code is to be taken out of whole replies.
    extracts: bool,
    /// Whether each row belongs to the problem at the same place.
    goes_by_place: bool,
}

pub struct Sample {
    /// Its line, or its place in the JSON list.
    pub line: u64,
    pub id: Option<Id>,
    pub code: Result<Code, SampleError>,
    /// Its fields and their JSON. Of lists that go with a `code_list`, it has its own item.
    pub fields: Vec<(String, String)>,
}

pub enum SampleError {
    /// The model gave nothing that could be run, which is a failure like any other.
    Unreadable(String),
    /// The row does not say what to judge.
    Unclear(Error),
}

impl Samples {
    /// Where no row has an id, there must be one for each of the `problems`.
    pub fn open(path: &Path, scratch: &Path, problems: usize, extracts: bool) -> Result<Self> {
        let rows = Rows::open(path, scratch, MAX_SAMPLE_MIB)?;
        let mut samples = Self { rows, extracts, goes_by_place: false };
        if samples.ids().all(|id| id.is_none()) {
            if samples.rows() != problems {
                let cause = format!(
                    "{}; without ids, there must be a row for each of the {problems} problems, not {}",
                    ids::MISSING,
                    samples.rows()
                );
                return Err(samples.rows.error(samples.rows.all[0], cause));
            }
            samples.goes_by_place = true;
        }
        Ok(samples)
    }

    /// How many rows are not blank.
    pub fn rows(&self) -> usize {
        self.rows.all.len()
    }

    /// The id of each row.
    pub fn ids(&self) -> impl Iterator<Item = Option<Id>> {
        (0..self.rows()).map(|place| {
            let bytes = self.rows.bytes(self.rows.all[place]).unwrap_or_default();
            self.id(place, Object::parse(&bytes).ok().as_ref())
        })
    }

    /// The samples of each row.
    pub fn by_row(&self) -> impl Iterator<Item = Vec<Sample>> {
        (0..self.rows()).map(|place| self.samples(place))
    }

    fn id(&self, place: usize, row: Option<&Object<'_>>) -> Option<Id> {
        match row {
            _ if self.goes_by_place => Some(Id::of_place(place)),
            Some(row) => Id::of(row),
            None => Id::in_damaged(&self.rows.head(self.rows.all[place], MAX_SEARCHED_BYTES).ok()?),
        }
    }

    fn samples(&self, place: usize) -> Vec<Sample> {
        let row = self.rows.all[place];
        let bytes = self.rows.bytes(row);
        let object = match &bytes {
            Ok(bytes) => as_object(bytes).map_err(|cause| self.rows.error(row, cause)),
            Err(error) => Err(error.clone()),
        };
        let id = self.id(place, object.as_ref().ok());
        let sample = |(code, fields)| Sample { line: row.number, id: id.clone(), code, fields };
        let error = match object {
            Ok(object) if id.is_some() => match self.codes(row, &object) {
                Ok(codes) => return codes.into_iter().map(sample).collect(),
                Err(error) => SampleError::Unclear(error),
            },
            Ok(_) => SampleError::Unclear(self.rows.error(row, ids::MISSING)),
            // Nobody can tell how many samples a damaged list held.
            Err(error) if id.is_some() && !self.mentions_list(row) => {
                SampleError::Unreadable(error.to_string())
            }
            Err(error) => SampleError::Unclear(error),
        };
        vec![sample((Err(error), Vec::new()))]
    }

    fn mentions_list(&self, row: Row) -> bool {
        let head = self.rows.head(row, MAX_SEARCHED_BYTES).unwrap_or_default();
        memchr::memmem::find(&head, format!("{LIST_SUFFIX}\":").as_bytes()).is_some()
    }

    fn codes(&self, row: Row, object: &Object<'_>) -> Result<Vec<CodeAndFields>> {
        let error = |cause: String| self.rows.error(row, cause);
        let replies = if self.extracts { &REPLY_FIELDS[..] } else { &[] };
        let mut names = CODE_FIELDS.iter().chain(replies).copied();
        let name = names.clone().find(|name| object.has(name));
        let name = name.or_else(|| names.find(|name| object.field(name).is_some()));
        let missing = "it has no `completion`, `solution`, `code` or `code_list`";
        let name = name.ok_or_else(|| match REPLY_FIELDS.iter().find(|name| object.has(name)) {
            Some(reply) => {
                error(format!("{missing}; to judge its `{reply}`, ask to extract the code"))
            }
            None => error(missing.to_owned()),
        })?;
        let language = Some(object.text("language").map_err(error)?).filter(|it| !it.is_empty());
        let form = match name {
            _ if self.extracts => Form::Reply,
            "completion" => Form::Completion,
            _ => Form::Program,
        };
        let code = |value: Json<'_>| match value.bytes() {
            Some(text) => Ok(Code { text, form, language: language.clone() }),
            None if value.0 == "null" => Err(SampleError::Unreadable("the code is null".into())),
            None => Err(SampleError::Unreadable("the code is not text".into())),
        };
        let value = object.field(name).unwrap_or(Json("null"));
        if !name.ends_with(LIST_SUFFIX) || value.0 == "null" {
            let fields = object.0.iter().map(|(name, value)| (name.clone(), value.0.to_owned()));
            return Ok(vec![(code(value), fields.collect())]);
        }
        let programs = value.items(MAX_CODE_LIST + 1);
        let programs = programs.map_err(|cause| error(format!("`{name}` is {cause}")))?;
        if !(1..=MAX_CODE_LIST).contains(&programs.len()) {
            return Err(error(format!("a `{name}` must have from 1 to {MAX_CODE_LIST} programs")));
        }
        let fields = fields_of_each(object, programs.len());
        Ok(programs.into_iter().map(code).zip(fields).collect())
    }
}

type CodeAndFields = (Result<Code, SampleError>, Vec<(String, String)>);

/// A row that is a bare list or text holds only code.
fn as_object(bytes: &[u8]) -> Result<Object<'_>, String> {
    let json = Json(str::from_utf8(bytes).map_err(|_| "it is not UTF-8")?.trim());
    match json.0.bytes().next() {
        Some(b'[') => Ok(Object(vec![("code_list".to_owned(), json)])),
        Some(b'"') if json.bytes().is_some() => Ok(Object(vec![("code".to_owned(), json)])),
        _ => json.object(),
    }
}

/// `code_list` gives each sample its `code`, `output_list` its `output`, and so on.
fn fields_of_each(row: &Object<'_>, count: usize) -> Vec<Vec<(String, String)>> {
    /// What is common to the samples is left out past this size, since each would get a copy.
    const MAX_COPIED_BYTES: usize = 32 << 20;
    let (mut all, mut room) = (vec![Vec::new(); count], MAX_COPIED_BYTES);
    for (name, value) in &row.0 {
        // LiveCodeBench's `metadata` goes with its lists.
        let single = name.strip_suffix(LIST_SUFFIX).or((name == "metadata").then_some(name));
        let items = single.and_then(|_| value.items(count + 1).ok());
        match single.zip(items.filter(|items| items.len() == count)) {
            Some((single, items)) if single == name || row.field(single).is_none() => {
                for (fields, item) in all.iter_mut().zip(items) {
                    fields.push((single.to_owned(), item.0.to_owned()));
                }
            }
            _ => {
                if let Some(left) = room.checked_sub((name.len() + value.0.len() + 48) * count) {
                    room = left;
                    all.iter_mut().for_each(|own| own.push((name.clone(), value.0.to_owned())));
                }
            }
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For each sample, its code, or else `failure` or `error`.
    fn read(text: &str, problems: usize) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("samples.jsonl");
        std::fs::write(&path, text).unwrap();
        let samples = Samples::open(&path, folder.path(), problems, false).unwrap();
        let told = |sample: Sample| match sample.code {
            Ok(code) => format!("{} {}", sample.id.unwrap().text(), code.text.escape_ascii()),
            Err(SampleError::Unreadable(_)) => format!("{} failure", sample.id.unwrap().text()),
            Err(SampleError::Unclear(_)) => "error".to_owned(),
        };
        samples.by_row().flatten().map(told).collect()
    }

    #[test]
    fn what_a_model_spoils_is_a_failure_and_leaves_its_neighbours_alone() {
        let table: [(&str, &[&str]); 8] = [
            (r#"{"id": 1, "code": null}"#, &["1 failure"]),
            (r#"{"id": 1, "solution": null, "completion": "a", "logprob": -Infinity}"#, &["1 a"]),
            (
                r#"{"id": 1, "code_list": ["a", null, NaN, "b"]}"#,
                &["1 a", "1 failure", "1 failure", "1 b"],
            ),
            (r#"{"task_id": "x", "completion": "cut sho"#, &["x failure"]),
            (r#"{"task_id": "x", "code_list": ["cut sho"#, &["error"]),
            (r#"{"id": 1, "program": "a"}"#, &["error"]),
            (r#"[["a", "b"]]"#, &["0 a", "0 b"]),
            (r#"{"code": "a"}"#, &["0 a"]),
        ];
        for (text, expected) in table {
            assert_eq!(read(text, 1), expected, "{text}");
        }
    }

    #[test]
    fn a_code_list_past_its_limit_is_one_error() {
        let row =
            |count| serde_json::json!({"task_id": 1, "code_list": vec![""; count]}).to_string();
        assert_eq!(read(&row(10_000), 1).len(), 10_000);
        assert_eq!(read(&row(10_001), 1), ["error"]);
    }
}
