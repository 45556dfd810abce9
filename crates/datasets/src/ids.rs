//! How a row names its problem.

use serde_json::Value;

use super::json::Object;

/// In the order in which they count.
const FIELDS: [&str; 5] = ["task_id", "question_id", "problem_id", "id", "name"];

pub(super) const MISSING: &str = "it has no `task_id`, `question_id`, `problem_id`, `id` or `name`";

#[derive(Clone, Debug)]
pub struct Id {
    /// Empty for a place in the file.
    pub(super) field: &'static str,
    /// A string or a number.
    pub value: Value,
}

impl Id {
    pub(super) fn all_of<'a>(row: &'a Object<'_>) -> impl Iterator<Item = Self> + 'a {
        FIELDS.into_iter().filter_map(|field| Self::read(field, row.get(field)?.0.as_bytes()))
    }

    pub(super) fn of(row: &Object<'_>) -> Option<Self> {
        Self::all_of(row).next()
    }

    /// The id that a row has before the place where it breaks.
    pub(super) fn in_damaged(row: &[u8]) -> Option<Self> {
        FIELDS.into_iter().find_map(|field| {
            let name = format!("\"{field}\"");
            let after = &row[memchr::memmem::find(row, name.as_bytes())? + name.len()..];
            let value = after.trim_ascii_start().strip_prefix(b":")?;
            // A number that ends the row may have been cut short.
            Self::read(field, value).filter(|id| id.value.is_string() || value.contains(&b','))
        })
    }

    /// That of the row at this place, from 0.
    pub(super) fn of_place(place: usize) -> Self {
        Self { field: "", value: place.into() }
    }

    fn read(field: &'static str, json: &[u8]) -> Option<Self> {
        let first = *json.trim_ascii_start().first()?;
        if !matches!(first, b'"' | b'-' | b'0'..=b'9') {
            return None;
        }
        let value = serde_json::Deserializer::from_slice(json).into_iter().next()?.ok()?;
        Some(Self { field, value })
    }

    /// `7` and `"7"` are one problem.
    pub fn text(&self) -> String {
        self.value.as_str().map_or_else(|| self.value.to_string(), str::to_owned)
    }
}
