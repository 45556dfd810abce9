//! The little YAML that a package's configuration needs.

use std::fmt;
use std::fmt::Display;

/// A map whose values are already YAML, in the order of writing.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Config(pub Vec<(String, String)>);

impl Config {
    pub fn set(&mut self, key: &str, value: impl Display) -> &mut Self {
        self.0.push((key.to_owned(), format!(" {value}")));
        self
    }

    /// Does nothing without a value.
    pub fn set_some(&mut self, key: &str, value: Option<impl Display>) {
        self.0.extend(value.map(|value| (key.to_owned(), format!(" {value}"))));
    }

    /// Does nothing if `inner` is empty.
    pub fn nest(&mut self, key: &str, inner: &Self) -> &mut Self {
        if !inner.is_empty() {
            let lines = inner.to_string();
            let indented = lines.lines().flat_map(|line| ["\n  ", line]);
            self.0.push((key.to_owned(), indented.collect()));
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Display for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(key, value)| writeln!(f, "{key}:{value}"))
    }
}

pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

pub(super) fn list(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quoted: Vec<_> = texts.into_iter().map(|text| quoted(text.as_ref())).collect();
    format!("[{}]", quoted.join(", "))
}
