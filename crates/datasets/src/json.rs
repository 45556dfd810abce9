//! JSON as Python's `json.dumps` writes it, taken apart a level at a time.
//!
//! A value stays text, so no number loses a digit, and `NaN`, `Infinity` and lone surrogates survive.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserializer as _, MapAccess, SeqAccess, Visitor};
use serde_json::Deserializer;
use serde_json::value::RawValue;

/// The cause of an error is for a message that names the row.
pub type Parsed<T> = Result<T, String>;

const MAX_FIELDS: usize = 10_000;
const MAX_TESTS: usize = 100_000;

/// The text of one value.
#[derive(Clone, Copy, Debug)]
pub struct Json<'a>(pub &'a str);

/// An object's fields, in their order.
#[derive(Default)]
pub struct Object<'a>(pub Vec<(String, Json<'a>)>);

impl<'a> Object<'a> {
    pub fn parse(bytes: &'a [u8]) -> Parsed<Self> {
        Json(str::from_utf8(bytes).map_err(|_| "it is not UTF-8")?.trim()).object()
    }

    /// A field that is null counts as missing.
    pub fn get(&self, name: &str) -> Option<Json<'a>> {
        self.field(name).filter(|value| value.0 != "null")
    }

    pub fn field(&self, name: &str) -> Option<Json<'a>> {
        self.0.iter().rfind(|(own, _)| own == name).map(|(_, value)| *value)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Empty if the field is missing.
    pub fn text(&self, name: &str) -> Parsed<String> {
        let Some(value) = self.get(name) else { return Ok(String::new()) };
        value.text().ok_or_else(|| format!("`{name}` is not text"))
    }

    /// Empty if the field is missing.
    pub(super) fn list(&self, name: &str) -> Parsed<Vec<Json<'a>>> {
        let Some(value) = self.get(name) else { return Ok(Vec::new()) };
        value.tests().map_err(|cause| format!("`{name}` cannot be read: {cause}"))
    }

    pub(super) fn texts(&self, name: &str) -> Parsed<Vec<String>> {
        let texts = self.list(name)?.into_iter().map(Json::text).collect::<Option<_>>();
        texts.ok_or_else(|| format!("`{name}` is not a list of texts"))
    }
}

impl<'a> Json<'a> {
    pub fn object(self) -> Parsed<Object<'a>> {
        if !self.0.starts_with('{') {
            return Err("not a JSON object".to_owned());
        }
        let parts = self.parts(2 * MAX_FIELDS + 1)?;
        if parts.len() > 2 * MAX_FIELDS {
            return Err(format!("an object may have at most {MAX_FIELDS} fields"));
        }
        let field = |pair: &[Json<'a>]| (pair[0].text().unwrap_or_default(), pair[1]);
        Ok(Object(parts.chunks_exact(2).map(field).collect()))
    }

    /// Up to `most` of a list's items. The rest are only checked.
    pub fn items(self, most: usize) -> Parsed<Vec<Self>> {
        if self.0.starts_with('[') { self.parts(most) } else { Err("not a JSON list".to_owned()) }
    }

    /// The items of a list that has one for each test.
    pub(super) fn tests(self) -> Parsed<Vec<Self>> {
        let items = self.items(MAX_TESTS + 1)?;
        if items.len() > MAX_TESTS {
            return Err(format!("a list may have at most {MAX_TESTS} tests"));
        }
        Ok(items)
    }

    /// `None` if it is no string, or has a lone surrogate.
    pub fn text(self) -> Option<String> {
        serde_json::from_str(self.0).ok()
    }

    /// A string's bytes, which are not UTF-8 where it has a lone surrogate.
    pub fn bytes(self) -> Option<Vec<u8>> {
        Deserializer::from_str(self.0).deserialize_bytes(Bytes).ok()
    }

    /// The value itself, or the JSON that it holds as a string. An empty string stands for `empty`.
    pub(super) fn unquoted(self, empty: &'static str) -> Cow<'a, str> {
        match self.text() {
            Some(inner) if inner.trim().is_empty() => empty.into(),
            Some(inner) => inner.trim().to_owned().into(),
            None => self.0.into(),
        }
    }

    /// A list's items, or an object's names and values in turn.
    fn parts(self, most: usize) -> Parsed<Vec<Self>> {
        let strict = without_non_finite(self.0);
        let mut reader = Deserializer::from_str(&strict);
        let parts = reader.deserialize_any(Parts(most)).and_then(|it| reader.end().map(|()| it));
        let parts = parts.map_err(|error| error.to_string().replace("line 1 ", ""))?;
        let own = |part: &RawValue| {
            let start = part.get().as_ptr().addr() - strict.as_ptr().addr();
            Json(&self.0[start..start + part.get().len()])
        };
        Ok(parts.into_iter().map(own).collect())
    }
}

/// Puts a number of the same length in the place of each `NaN` and `Infinity`.
fn without_non_finite(json: &str) -> Cow<'_, str> {
    let mentions = |word: &str| memchr::memmem::find(json.as_bytes(), word.as_bytes()).is_some();
    if !mentions("NaN") && !mentions("Infinity") {
        return json.into();
    }
    let (mut strict, mut strings) = (json.to_owned(), Strings::default());
    for (at, byte) in json.bytes().enumerate() {
        if strings.is_outside(byte) && matches!(byte, b'N' | b'I') {
            let word = ["NaN", "Infinity"].into_iter().find(|word| json[at..].starts_with(word));
            if let Some(word) = word {
                strict.replace_range(at..at + word.len(), &"10000000"[..word.len()]);
            }
        }
    }
    strict.into()
}

/// Follows JSON byte by byte, to know what lies in a string.
#[derive(Default)]
pub(super) struct Strings {
    is_inside: bool,
    is_escaped: bool,
}

impl Strings {
    /// A quote counts as inside.
    pub(crate) fn is_outside(&mut self, byte: u8) -> bool {
        if self.is_escaped {
            self.is_escaped = false;
        } else if byte == b'"' {
            self.is_inside = !self.is_inside;
        } else if self.is_inside {
            self.is_escaped = byte == b'\\';
        } else {
            return true;
        }
        false
    }
}

struct Parts(usize);

impl<'de> Visitor<'de> for Parts {
    type Value = Vec<&'de RawValue>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list or an object")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut parts = Vec::new();
        while let Some(item) = items.next_element()? {
            if parts.len() < self.0 {
                parts.push(item);
            }
        }
        Ok(parts)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
        let mut parts = Vec::new();
        while let Some((name, value)) = fields.next_entry()? {
            if parts.len() < self.0 {
                parts.extend::<[&RawValue; 2]>([name, value]);
            }
        }
        Ok(parts)
    }
}

struct Bytes;

impl Visitor<'_> for Bytes {
    type Value = Vec<u8>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Vec<u8>, E> {
        Ok(bytes.to_vec())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn what_python_writes_is_read_as_it_stands() {
        let row = br#"{"a": NaN, "b": [-Infinity, "NaN\"", 1e999], "c": "\ud83d", "a": Infinity}"#;
        let row = Object::parse(row).unwrap();
        assert_eq!(row.get("a").unwrap().0, "Infinity");
        let items = Vec::from_iter(row.list("b").unwrap().iter().map(|item| item.0));
        assert_eq!(items, ["-Infinity", r#""NaN\"""#, "1e999"]);
        assert_eq!(row.get("c").unwrap().bytes().unwrap(), b"\xed\xa0\xbd");
        assert!(row.text("c").is_err());
        assert!(Object::parse(br#"{"a": Nan}"#).is_err());
    }

    proptest! {
        #[test]
        fn strings_come_back_whatever_they_hold(texts in prop::collection::vec(r#"(NaN|Infinity|["\\,é\]]){0,5}"#, 0..5)) {
            let quoted = texts.iter().map(|text| serde_json::to_string(text).unwrap() + ", ");
            let list = format!("[{}NaN]", String::from_iter(quoted));
            let items = Json(&list).items(usize::MAX).unwrap();
            prop_assert_eq!(Vec::from_iter(items.iter().filter_map(|item| item.text())), texts);
        }
    }
}
