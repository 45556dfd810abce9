//! YAML as a tree whose every value knows its file and line.
//!
//! Scalars keep their spelling: `1e-6`, `007` and `no` reach a program as written.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use judge_model::{Data, Error, Explain, Result, text};
use serde::Serialize;
use serde_json::Value as Json;
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, StrInput};

const MAX_MIB: u64 = 16;
const MAX_DEPTH: usize = 64;
/// Counts an alias as all that it stands for.
const MAX_VALUES: usize = 1_000_000;
const MAX_NOTES: usize = 100;

#[derive(Clone, Debug)]
pub struct Yaml {
    file: Arc<Path>,
    line: usize,
    value: Value,
    /// Its key came earlier in the same map, with another value.
    is_repeat: bool,
}

#[derive(Clone, Debug)]
enum Value {
    Null,
    Text { text: Arc<str>, quoted: bool },
    List(Arc<[Yaml]>),
    Map(Arc<[(String, Yaml)]>),
}

pub struct UnknownKey<'a> {
    key: &'a str,
    value: &'a Yaml,
    /// The known key that it is most like.
    pub meant: Option<&'a str>,
}

impl UnknownKey<'_> {
    pub fn warning(&self) -> String {
        self.note("is ignored")
    }

    fn note(&self, predicate: &str) -> String {
        let hint = self.meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
        self.value.note(format!("the unknown key `{}` {predicate}{hint}", self.key))
    }
}

/// Reads a configuration file as text, without a BOM or CRLF.
pub fn read_text(data: &Data, shown: &Path) -> Result<String> {
    if matches!(data, Data::File(path) if path.exists() && !path.is_file()) {
        return Err(Error::at(shown, "not a regular file"));
    }
    if data.size()? > MAX_MIB << 20 {
        return Err(Error::at(shown, format!("larger than {MAX_MIB} MiB")));
    }
    // A name in Latin-1 is no reason to refuse a package.
    Ok(String::from_utf8_lossy(&data.read_clean()?).into_owned())
}

impl Yaml {
    pub fn read(file: &Path) -> Result<Self> {
        Self::parse(&read_text(&Data::File(file.to_owned()), file)?, file)
    }

    /// Parses text that errors will say came from `file`.
    pub fn parse(text: &str, file: &Path) -> Result<Self> {
        let mut reader = Reader {
            parser: Parser::new_from_str(text),
            here: Self::empty(file),
            anchors: HashMap::new(),
            values: 0,
        };
        let document = reader.value(0)?.unwrap_or_else(|| Self::empty(file));
        match reader.value(0)? {
            Some(second) if !second.is_null() => Err(second.error("a second YAML document")),
            _ => Ok(document),
        }
    }

    /// What an empty file holds.
    pub fn empty(file: &Path) -> Self {
        Self { file: file.into(), line: 1, value: Value::Null, is_repeat: false }
    }

    /// `FILE:LINE: message`.
    pub fn note(&self, message: impl Display) -> String {
        let note = format!("{}:{}: {message}", self.file.display(), self.line);
        text::one_line(note, 1000)
    }

    pub fn error(&self, message: impl Display) -> Error {
        Error::input(self.note(message))
    }

    pub fn expected(&self, what: &str) -> Error {
        let found = match &self.value {
            Value::Null => "nothing".to_owned(),
            Value::Text { text, .. } => format!("`{}`", text::one_line(text.as_bytes(), 60)),
            Value::List(_) => "a list".to_owned(),
            Value::Map(_) => "a map".to_owned(),
        };
        self.error(format!("expected {what}, found {found}"))
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    pub fn is_list(&self) -> bool {
        matches!(self.value, Value::List(_))
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    /// The key's value, even if it is null.
    pub fn entry(&self, key: &str) -> Option<&Self> {
        let Value::Map(entries) = &self.value else {
            return None;
        };
        let entry = entries.iter().find(|(name, _)| name == key);
        entry.map(|(_, value)| value)
    }

    /// The key's value, unless it is absent or null.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entry(key).filter(|value| !value.is_null())
    }

    /// A map's entries in the file's order; null has none.
    pub fn entries(&self) -> Result<&[(String, Self)]> {
        match &self.value {
            Value::Map(entries) => Ok(entries),
            Value::Null => Ok(&[]),
            _ => Err(self.expected("a map of `key: value` lines")),
        }
    }

    /// A list's items; any other value is a list of one, and null of none.
    pub fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            Value::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub fn text(&self) -> Result<&str> {
        match &self.value {
            Value::Text { text, .. } => Ok(text),
            Value::Null => Ok(""),
            _ => Err(self.expected("text")),
        }
    }

    /// The texts of [`items`](Self::items).
    pub fn texts(&self) -> Result<Vec<String>> {
        let texts = self.items().iter().map(|item| item.text());
        texts.map(|text| text.map(str::to_owned)).collect()
    }

    /// A list's texts, or the words of one text.
    pub fn words(&self) -> Result<Vec<String>> {
        if self.is_list() {
            return self.texts();
        }
        Ok(self.text()?.split_whitespace().map(str::to_owned).collect())
    }

    pub fn number(&self) -> Result<f64> {
        let number = self.text().ok().and_then(|text| {
            let digits = text.trim().replace('_', "");
            digits.parse::<f64>().ok()
        });
        let finite = number.filter(|number| number.is_finite());
        finite.ok_or_else(|| self.expected("a number"))
    }

    pub fn number_in(&self, low: f64, high: f64) -> Result<f64> {
        match self.number()? {
            number if (low..=high).contains(&number) => Ok(number),
            _ => Err(self.expected(&format!("a number from {low} to {high}"))),
        }
    }

    pub fn seconds(&self) -> Result<Duration> {
        self.number_in(0.001, 86_400.0).map(Duration::from_secs_f64)
    }

    pub fn mebibytes(&self) -> Result<u64> {
        Ok(self.number_in(1.0, 1_048_576.0)?.ceil() as u64)
    }

    /// For a file of our own, where a key that is passed over would be a silent guess.
    pub fn refuse_unknown_keys(&self, known: &[&str]) -> Result<()> {
        if let Some(unknown) = self.unknown_keys(known)?.first() {
            return Err(Error::input(unknown.note("is not allowed")));
        }
        self.repeated_keys().into_iter().next().map_or(Ok(()), |note| Err(Error::input(note)))
    }

    pub fn flag(&self) -> Result<bool> {
        match self.text().map(str::to_ascii_lowercase).as_deref() {
            Ok("true" | "yes" | "on") => Ok(true),
            Ok("false" | "no" | "off") => Ok(false),
            _ => Err(self.expected("true or false")),
        }
    }

    /// The meaning of the word, among the choices.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        let word = self.text().unwrap_or_default().trim();
        let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        found.map(|(_, meaning)| *meaning).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
            self.expected(&format!("one of {}", names.join(", ")))
        })
    }

    /// The keys that are not among the known ones.
    pub fn unknown_keys<'a>(&'a self, known: &[&'a str]) -> Result<Vec<UnknownKey<'a>>> {
        let unknown = self.entries()?.iter().filter(|(key, _)| !known.contains(&key.as_str()));
        let described = unknown.take(MAX_NOTES).map(|(key, value)| UnknownKey {
            key,
            value,
            meant: text::nearest(key, known.iter().copied()),
        });
        Ok(described.collect())
    }

    /// A warning for each key that is not among the known ones.
    pub fn ignored_keys(&self, known: &[&str]) -> Result<Vec<String>> {
        Ok(self.unknown_keys(known)?.iter().map(UnknownKey::warning).collect())
    }

    /// A note for each key, here or further in, that replaced another value.
    pub fn repeated_keys(&self) -> Vec<String> {
        let of_entry = |(key, value): &(String, Self)| {
            let note =
                || value.note(format!("the key `{key}` appears again; the last value is used"));
            value.is_repeat.then(note).into_iter().chain(value.repeated_keys())
        };
        match &self.value {
            Value::Map(entries) => entries.iter().flat_map(of_entry).take(MAX_NOTES).collect(),
            Value::List(items) => {
                items.iter().flat_map(Self::repeated_keys).take(MAX_NOTES).collect()
            }
            _ => Vec::new(),
        }
    }

    /// An unquoted number as a program would spell it: `200_000` is 200000, and `010` is 10.
    pub fn as_numeral(&self) -> Option<String> {
        let Value::Text { text, quoted: false } = &self.value else { return None };
        let is_numeric =
            text.trim_start_matches(['+', '-']).starts_with(|c: char| c.is_ascii_digit());
        let plain = Some(text.replace('_', "")).filter(|_| is_numeric)?;
        let in_base = |(prefix, base)| i128::from_str_radix(plain.strip_prefix(prefix)?, base).ok();
        match [("0x", 16), ("0o", 8), ("0b", 2), ("", 10)].into_iter().find_map(in_base) {
            Some(whole) => Some(whole.to_string()),
            None => plain.parse::<f64>().is_ok().then_some(plain),
        }
    }

    /// The value as data to write elsewhere. A number whose spelling may matter, such as the
    /// argument `007`, stays text.
    pub fn to_value(&self) -> Json {
        match &self.value {
            Value::Null => Json::Null,
            Value::Text { text, quoted } => match serde_json::from_str::<Json>(text) {
                Ok(value @ (Json::Number(_) | Json::Bool(_)))
                    if !quoted && !value.is_f64() && value.to_string().as_str() == &**text =>
                {
                    value
                }
                _ => Json::from(&**text),
            },
            Value::List(items) => items.iter().map(Self::to_value).collect(),
            Value::Map(entries) => {
                entries.iter().map(|(key, value)| (key.clone(), value.to_setting())).collect()
            }
        }
    }

    /// The same for a key's value, where `200_000` and `1.50` are numbers and `yes` is true.
    pub fn to_setting(&self) -> Json {
        if let Value::Text { text, quoted: false } = &self.value {
            let numeral = self.as_numeral().filter(|_| !text.contains(['e', 'E']));
            if let Some(number) = numeral.and_then(|numeral| numeral.parse().ok()) {
                return Json::Number(number);
            } else if let Ok(switch) = self.flag() {
                return Json::Bool(switch);
            }
        }
        self.to_value()
    }

    /// This value, which was copied out of `origin`, with the file and the lines that it has there.
    pub fn placed_at(&self, origin: &Self) -> Self {
        let value = match &self.value {
            Value::List(items) => {
                let place = |(at, item): (usize, &Self)| {
                    item.placed_at(origin.items().get(at).unwrap_or(origin))
                };
                Value::List(items.iter().enumerate().map(place).collect())
            }
            Value::Map(entries) => {
                let place = |(key, value): &(String, Self)| {
                    (key.clone(), value.placed_at(origin.entry(key).unwrap_or(origin)))
                };
                Value::Map(entries.iter().map(place).collect())
            }
            scalar => scalar.clone(),
        };
        Self { file: origin.file.clone(), line: origin.line, value, is_repeat: self.is_repeat }
    }
}

/// The value as the text of a YAML file.
pub fn to_text(value: &impl Serialize) -> Result<String> {
    // A block's last line break depends on its reader, and a quoted text's does not.
    let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
    serde_saphyr::to_string_with_options(value, options).cannot("write YAML")
}

struct Reader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    /// A null at the line of the last event.
    here: Yaml,
    anchors: HashMap<usize, Anchored>,
    values: usize,
}

struct Anchored {
    node: Yaml,
    values: usize,
}

impl Reader<'_> {
    /// The next value, or `None` at the end of the list, map or text that holds it.
    fn value(&mut self, depth: usize) -> Result<Option<Yaml>> {
        loop {
            let (event, span) = match self.parser.next_event() {
                Some(Ok(next)) => next,
                Some(Err(error)) => {
                    self.here.line = error.marker().line();
                    return Err(self.here.error(format!("bad YAML: {}", error.info())));
                }
                None => return Ok(None),
            };
            self.here.line = span.start.line();
            let (mut node, before) = (self.here.clone(), self.values);
            let anchor = match event {
                Event::Scalar { value, style, anchor_id, .. } => {
                    node.value = scalar(&value, !matches!(style, ScalarStyle::Plain { .. }));
                    // Long text weighs more, so that aliases cannot multiply it without end.
                    self.values += value.len() / 64;
                    anchor_id
                }
                Event::SequenceStart { anchor_id, .. } => {
                    node.value = Value::List(self.children(depth)?.into());
                    anchor_id
                }
                Event::MappingStart { anchor_id, .. } => {
                    node.value = map(self.children(depth)?)?;
                    anchor_id
                }
                Event::Alias { anchor_id, .. } => {
                    let target = self.anchors.get(&anchor_id);
                    let target =
                        target.ok_or_else(|| node.error("an alias inside its own value"))?;
                    if depth + height(&target.node) > MAX_DEPTH {
                        return Err(self.too_deep());
                    }
                    node.value = target.node.value.clone();
                    self.values += target.values;
                    0
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } | Event::StreamEnd { .. } => {
                    return Ok(None);
                }
                _ => continue,
            };
            self.values += 1;
            if self.values > MAX_VALUES {
                return Err(node.error(format!("more than {MAX_VALUES} values")));
            }
            if anchor != 0 {
                let (node, values) = (node.clone(), self.values - before);
                self.anchors.insert(anchor, Anchored { node, values });
            }
            return Ok(Some(node));
        }
    }

    fn children(&mut self, depth: usize) -> Result<Vec<Yaml>> {
        if depth == MAX_DEPTH {
            return Err(self.too_deep());
        }
        std::iter::from_fn(|| self.value(depth + 1).transpose()).collect()
    }

    fn too_deep(&self) -> Error {
        self.here.error(format!("nested more than {MAX_DEPTH} deep"))
    }
}

fn height(node: &Yaml) -> usize {
    let below = match &node.value {
        Value::List(items) => items.iter().map(height).max(),
        Value::Map(entries) => entries.iter().map(|(_, value)| height(value)).max(),
        _ => None,
    };
    below.map_or(0, |below| below + 1)
}

fn scalar(text: &str, quoted: bool) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" if !quoted => Value::Null,
        _ => Value::Text { text: text.into(), quoted },
    }
}

/// Pairs keys with values, and folds in the maps under the merge key `<<`.
fn map(children: Vec<Yaml>) -> Result<Value> {
    let (mut entries, mut merged) = (Vec::<(String, Yaml)>::new(), Vec::new());
    let mut places = HashMap::new();
    let mut children = children.into_iter();
    while let (Some(key), Some(mut value)) = (children.next(), children.next()) {
        let name = key.text().map_err(|_| key.expected("a key"))?.to_owned();
        value.line = key.line;
        if name == "<<" {
            for other in value.items() {
                merged.extend_from_slice(other.entries()?);
            }
        } else if let Some(&place) = places.get(&name) {
            let (_, earlier): &mut (_, Yaml) = &mut entries[place];
            let is_same =
                value.text().is_ok_and(|text| earlier.text().is_ok_and(|old| old == text));
            *earlier = Yaml { is_repeat: earlier.is_repeat || !is_same, ..value };
        } else {
            places.insert(name.clone(), entries.len());
            entries.push((name, value));
        }
    }
    entries.extend(merged.into_iter().filter(|(name, _)| places.insert(name.clone(), 0).is_none()));
    Ok(Value::Map(entries.into()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn parse(text: &str) -> Result<Yaml> {
        Yaml::parse(text, Path::new("a.yaml"))
    }

    fn refusal(text: &str) -> String {
        parse(text).unwrap_err().to_string()
    }

    #[test]
    fn scalars_keep_their_spelling() {
        let words = parse("[1e-6, 007, no, 1.50, '~']").unwrap().words();
        assert_eq!(words.unwrap(), ["1e-6", "007", "no", "1.50", "~"]);
    }

    #[test]
    fn arguments_keep_their_spelling_when_written() {
        let written = to_text(&parse("[1e-6, 007, no, 1.50, '~', 1_0, 5]").unwrap().to_value());
        let words = parse(&written.unwrap()).unwrap().words();
        assert_eq!(words.unwrap(), ["1e-6", "007", "no", "1.50", "~", "1_0", "5"]);
    }

    #[test]
    fn errors_give_the_file_and_line() {
        assert!(refusal("a: 1\nb: c: d\n").starts_with("a.yaml:2: bad YAML"));
        let number = parse("\na: soon").unwrap().get("a").unwrap().number();
        assert_eq!(number.unwrap_err().to_string(), "a.yaml:2: expected a number, found `soon`");
    }

    #[test]
    fn the_last_of_a_repeated_key_stands() {
        let yaml = parse("a: 1\nb: [{c: 1, c: 1}]\na: 2").unwrap();
        assert_eq!(yaml.to_value(), json!({"a": 2, "b": [{"c": 1}]}));
        let note = "a.yaml:3: the key `a` appears again; the last value is used";
        assert_eq!(yaml.repeated_keys(), [note]);
    }

    #[test]
    fn only_unquoted_numbers_are_numerals() {
        let yaml =
            parse("[200_000, -1_0, +5, 010, 0x1F, 1_0.50, 1e5, '1_0', a_1, 1_a, _1]").unwrap();
        let numerals = Vec::from_iter(yaml.items().iter().filter_map(Yaml::as_numeral));
        assert_eq!(numerals, ["200000", "-10", "5", "10", "31", "10.50", "1e5"]);
    }

    #[test]
    fn aliases_and_merges_are_resolved() {
        let yaml = parse("a: &x {p: 1, q: 2}\nb: {<<: *x, q: 3}").unwrap();
        assert_eq!(yaml.get("b").unwrap().to_value(), json!({"q": 3, "p": 1}));
    }

    #[test]
    fn bombs_are_refused() {
        let level = |n: usize| format!("k{0}: &k{0} [*k{n}, *k{n}, *k{n}]\n", n + 1);
        let laughs: String = (0..30).map(level).collect();
        assert!(refusal(&format!("k0: &k0 x\n{laughs}")).contains("more than 1000000 values"));
        assert!(refusal(&("- ".repeat(100) + "x")).contains("nested more than 64 deep"));
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(2000))]

        #[test]
        fn what_parses_survives_being_written(text in r#"[-a1 :,\n\[\]{}"'&*|#~.]{0,24}"#) {
            if let Ok(yaml) = parse(&text) {
                let value = json!([yaml.to_value()]);
                prop_assert_eq!(parse(&to_text(&value).unwrap()).unwrap().to_value(), value);
            }
        }
    }
}
