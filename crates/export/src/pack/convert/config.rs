//! The keys of one of a pack's YAML files.

use serde::Serialize;
use serde_json::{Map, Value, json};

/// A map in the order of writing.
#[derive(Clone, Default, PartialEq, Serialize)]
pub(super) struct Config(pub Map<String, Value>);

impl Config {
    pub(super) fn set(&mut self, key: &str, value: impl Serialize) -> &mut Self {
        self.0.insert(key.to_owned(), json!(value));
        self
    }

    /// Does nothing without a value.
    pub(super) fn set_some(&mut self, key: &str, value: Option<impl Serialize>) {
        if let Some(value) = value {
            self.set(key, value);
        }
    }

    /// Writes a whole number without a fraction, since other tools take only those in some keys.
    pub(super) fn set_number(&mut self, key: &str, number: f64) -> &mut Self {
        if number.fract() == 0.0 && number.abs() < 1e15 {
            self.set(key, number as i64)
        } else {
            self.set(key, number)
        }
    }

    /// Does nothing if `inner` is empty.
    pub(super) fn nest(&mut self, key: &str, inner: &Self) -> &mut Self {
        if inner.is_empty() { self } else { self.set(key, inner) }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
