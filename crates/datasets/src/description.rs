//! What a row tells a person who is to solve it.

use super::json::Object;
use super::layouts::Prompt;

/// Each text is empty if the row has none.
#[derive(Debug, PartialEq)]
pub struct Description {
    pub title: String,
    /// Plain text.
    pub statement: String,
    pub starter_code: String,
}

impl Description {
    pub(super) fn of(row: &Object<'_>, prompt: &Prompt) -> Self {
        let first = |names: &[&str]| {
            let mut texts = names.iter().filter_map(|name| row.get(name)?.text());
            texts.find(|text| !text.trim().is_empty()).unwrap_or_default()
        };
        let mut statement =
            first(&["question_content", "problem_description", "question", "description"]);
        // MBPP names its function only in the tests, so its own prompt shows one too.
        if let Some(tests) = row.get("test_list") {
            let example = tests.items(1).ok().and_then(|tests| tests.first()?.text());
            statement =
                format!("{}\n\n{}", first(&["text", "prompt"]), example.unwrap_or_default());
        }
        let mut starter_code = first(&["starter_code"]);
        if starter_code.is_empty() && !prompt.is_preamble {
            starter_code.clone_from(&prompt.text);
        }
        Self { title: first(&["question_title", "title", "name"]), statement, starter_code }
    }
}
