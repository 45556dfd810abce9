//! One sample and its problem, as a training loop sends them.

use super::entry::{Code, Form};
use super::json::{Object, Parsed};

const FIELDS: [&str; 5] = ["problem", "source", "language", "extract", "fail_fast"];

pub struct Request<'a> {
    pub problem: Wanted<'a>,
    pub code: Code,
    /// Whether to stop at the first failing test.
    pub fails_fast: bool,
}

pub enum Wanted<'a> {
    /// The JSON of a row.
    Row(&'a str),
    Id(String),
}

impl<'a> Wanted<'a> {
    pub fn of(request: &Object<'a>) -> Option<Self> {
        let problem = request.get("problem")?;
        if problem.0.starts_with('{') {
            return Some(Self::Row(problem.0));
        }
        Some(Self::Id(problem.text().unwrap_or_else(|| problem.0.to_owned())))
    }
}

impl<'a> Request<'a> {
    pub fn of(request: &Object<'a>) -> Parsed<Self> {
        if let Some((name, _)) = request.0.iter().find(|(name, _)| !FIELDS.contains(&&**name)) {
            let (name, known) = (judge_model::text::one_line(name, 40), FIELDS.join("`, `"));
            return Err(format!("with a data set's row, `{name}` is not among `{known}`"));
        }
        let switch = |name| match request.get(name).map(|value| value.0) {
            None | Some("false") => Ok(false),
            Some("true") => Ok(true),
            Some(_) => Err(format!("`{name}` must be true or false")),
        };
        let text = match request.field("source") {
            // A model that gave nothing has failed, as with an empty program.
            Some(source) if source.0 == "null" => Some(Vec::new()),
            source => source.and_then(|source| source.bytes()),
        };
        let code = Code {
            text: text.ok_or("`source` must be the code, as text")?,
            form: if switch("extract")? { Form::Reply } else { Form::Either },
            language: Some(request.text("language")?).filter(|name| !name.is_empty()),
        };
        let problem = Wanted::of(request).ok_or("`problem` is missing")?;
        Ok(Self { problem, code, fails_fast: switch("fail_fast")? })
    }
}
