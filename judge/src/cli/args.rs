//! Arguments that several commands share.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use judge_engine::{Engine, blocking};
use judge_formats::{Overrides, Problem, Rules};
use judge_model::{Data, Error, Explain, Helper, Match, Protocol, Result, Source, Text};
use serde::{Serialize, Serializer};
use serde_json::Value;

/// The words that a flag takes, each with its value and its help.
pub(super) type Choices<T> = &'static [(&'static str, T, &'static str)];

const PROTOCOLS: Choices<Protocol> = &[
    ("icpc", Protocol::Icpc, "Exit code 42 accepts, and 43 rejects"),
    ("testlib", Protocol::Testlib, "Exit code 0 accepts, and 1 or 2 rejects"),
    ("cms", Protocol::Cms, "The checker or manager prints a score from 0 to 1"),
];

pub(super) fn choice<T: Copy + Send + Sync>(
    choices: Choices<T>,
) -> impl TypedValueParser<Value = T> {
    let words = choices.iter().map(|(word, _, help)| PossibleValue::new(word).help(help));
    PossibleValuesParser::new(words).try_map(|typed| {
        let found = choices.iter().find(|(word, ..)| word.eq_ignore_ascii_case(&typed));
        found.map(|(_, value, _)| *value).ok_or("not one of the choices")
    })
}

// The flags that change how a problem is judged. A doc comment would replace each command's own.
#[derive(clap::Args, Clone, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Limits and checking")]
pub(super) struct ProblemFlags {
    /// The CPU time limit for each test, such as 1, 1.5, 2s or 500ms
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    #[serde(serialize_with = "in_seconds")]
    pub time_limit: Option<Duration>,
    /// The limit on resident memory, such as 256, 256M or 1G
    #[arg(long, value_name = "MIB", value_parser = mebibytes)]
    pub memory_limit: Option<u64>,
    /// The limit on stdout, stderr and written files together
    #[arg(long, value_name = "MIB", value_parser = mebibytes)]
    pub output_limit: Option<u64>,
    /// Check outputs with this program
    #[arg(long, value_name = "PROGRAM")]
    #[serde(serialize_with = "as_word")]
    pub checker: Option<PathBuf>,
    /// Make the problem interactive, with this program as the interactor
    #[arg(long, value_name = "PROGRAM")]
    #[serde(serialize_with = "as_word")]
    pub interactor: Option<PathBuf>,
    /// How the checker or interactor is called [default: icpc; testlib if it includes testlib.h; cms if that is TPS's testlib.h]
    #[arg(long, ignore_case = true, value_parser = choice(PROTOCOLS))]
    #[serde(serialize_with = "protocol_name")]
    pub protocol: Option<Protocol>,
    /// Accept numbers within this absolute or relative error
    #[arg(long, value_name = "ERROR", value_parser = non_negative, conflicts_with = "checker")]
    pub tolerance: Option<f64>,
    /// How to compare the output with the answer [default: tokens]
    #[arg(long = "match", value_name = "HOW", ignore_case = true, value_parser = choice(&Match::ALL), conflicts_with = "checker")]
    #[serde(rename = "match", serialize_with = "match_name")]
    matching: Option<Match>,
    /// Ignore letter case when comparing
    #[arg(long, conflicts_with = "checker")]
    ignore_case: bool,
    /// Judge the output even if the program exits with a code other than 0
    #[arg(long)]
    ignore_exit_status: bool,
    /// Leave the prompts of Python's input() out of the output
    #[arg(long)]
    omit_prompts: bool,
    /// The solution may read the input from a file of this name
    #[arg(long, value_name = "NAME")]
    input_file: Option<String>,
    /// The solution may write its output to a file of this name
    #[arg(long, value_name = "NAME")]
    output_file: Option<String>,
    /// The solution must use --input-file and --output-file, and not stdin and stdout
    #[arg(long)]
    files_only: bool,
    /// The encoding of sources and tests that have no byte-order mark, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "LABEL", value_parser = encoding)]
    encoding: Option<String>,
    /// Do not normalize line endings or byte-order marks in sources and tests
    #[arg(long, conflicts_with = "encoding")]
    exact_bytes: bool,
}

impl ProblemFlags {
    pub(super) fn overrides(&self) -> Result<Overrides> {
        self.rules().map(Overrides::from)
    }

    pub(super) fn rules(&self) -> Result<Rules> {
        let helper =
            |path: &Option<PathBuf>| path.as_deref().map(|path| self.helper(path)).transpose();
        Ok(Rules {
            time_limit: self.time_limit,
            memory_limit_mib: self.memory_limit,
            output_limit_mib: self.output_limit,
            checker: helper(&self.checker)?,
            interactor: helper(&self.interactor)?,
            protocol: self.protocol,
            tolerance: self.tolerance,
            matching: self.matching,
            ignores_case: self.ignore_case,
            ignores_exit_status: self.ignore_exit_status,
            omits_prompts: self.omit_prompts,
            input_file: self.input_file.clone(),
            output_file: self.output_file.clone(),
            uses_only_files: self.files_only,
            text: if self.exact_bytes {
                Text::Exact
            } else {
                self.encoding.as_deref().and_then(Text::saved_in).unwrap_or_default()
            },
        })
    }

    pub(super) async fn load(&self, engine: &Engine, problem: &Path) -> Result<Problem> {
        judge_formats::load(engine, problem, &self.overrides()?).await
    }

    /// Each flag that was given, with its value unless it is a switch.
    pub(super) fn given(&self) -> Vec<(String, Option<String>)> {
        let Ok(Value::Object(fields)) = serde_json::to_value(self) else { return Vec::new() };
        let given = fields.into_iter().filter_map(|(name, value)| {
            let value = match value {
                Value::Null | Value::Bool(false) => return None,
                Value::Bool(true) => None,
                Value::String(text) => Some(text),
                number => Some(number.to_string()),
            };
            Some((format!("--{name}"), value))
        });
        given.collect()
    }

    /// The flags as they could be typed again.
    pub(super) fn words(&self) -> Vec<String> {
        self.given().into_iter().flat_map(|(flag, value)| [Some(flag), value]).flatten().collect()
    }

    /// Reads a checker, interactor or validator that the user named.
    pub(super) fn helper(&self, path: &Path) -> Result<Helper> {
        let source = Source::read(path)?;
        let found = judge_formats::jury::testlib::protocol(&source);
        Ok(Helper { source, protocol: self.protocol.unwrap_or(found) })
    }
}

fn in_seconds<S: Serializer>(time: &Option<Duration>, to: S) -> Result<S::Ok, S::Error> {
    time.map(|time| time.as_secs_f64().to_string()).serialize(to)
}

fn as_word<S: Serializer>(path: &Option<PathBuf>, to: S) -> Result<S::Ok, S::Error> {
    path.as_deref().map(path_word).serialize(to)
}

fn protocol_name<S: Serializer>(protocol: &Option<Protocol>, to: S) -> Result<S::Ok, S::Error> {
    protocol.map(|protocol| format!("{protocol:?}").to_lowercase()).serialize(to)
}

fn match_name<S: Serializer>(matching: &Option<Match>, to: S) -> Result<S::Ok, S::Error> {
    matching.map(Match::name).serialize(to)
}

/// A file that the user named, or stdin for `-`.
pub(super) async fn read_input(input: &Path) -> Result<Data> {
    const MAX_STDIN: u64 = 1 << 30;
    let reader: Box<dyn Read + Send> = match input.to_str() {
        Some("-") => Box::new(std::io::stdin()),
        _ if input.metadata().at(input)?.is_file() => return Ok(Data::File(input.to_owned())),
        _ => Box::new(std::fs::File::open(input).at(input)?),
    };
    // Off the runtime's thread, so that Ctrl-C works while the user types.
    let read = move || {
        let mut bytes = Vec::new();
        reader.take(MAX_STDIN + 1).read_to_end(&mut bytes).map(|_| bytes)
    };
    match blocking(read).await.at(input)? {
        bytes if bytes.len() as u64 > MAX_STDIN => {
            Err(Error::at(input, "an input from a pipe may have at most 1 GiB"))
        }
        bytes => Ok(Data::bytes(bytes)),
    }
}

/// The path as an argument that cannot pass for a flag.
pub(super) fn path_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    if text.starts_with('-') { format!("./{text}") } else { text.into_owned() }
}

/// Splits "1.5 s" into the number and its unit in lower case.
fn quantity(text: &str) -> Option<(f64, String)> {
    let text = text.trim().to_lowercase();
    let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let value =
        number.trim().parse::<f64>().ok().filter(|value| value.is_finite() && *value > 0.0)?;
    Some((value, text[number.len()..].to_owned()))
}

pub(super) fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = quantity(text).and_then(|(value, unit)| match unit.as_str() {
        "" | "s" | "sec" | "secs" | "second" | "seconds" => Some(value),
        "ms" => Some(value / 1000.0),
        "m" | "min" => Some(value * 60.0),
        _ => None,
    });
    match seconds {
        Some(seconds @ 0.001..=86_400.0) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err("expected a time from 1 ms to 24 hours, such as 1, 1.5, 2s or 500ms".to_owned()),
    }
}

pub(super) fn mebibytes(text: &str) -> Result<u64, String> {
    let mib = quantity(text).and_then(|(value, unit)| match unit.as_str() {
        "" | "m" | "mb" | "mib" => Some(value),
        "g" | "gb" | "gib" => Some(value * 1024.0),
        _ => None,
    });
    match mib {
        Some(mib @ 1.0..=1_048_576.0) => Ok(mib.ceil() as u64),
        _ => Err("expected a size from 1 MiB to 1024 GiB, such as 256, 256M or 1G".to_owned()),
    }
}

pub(super) fn encoding(label: &str) -> Result<String, String> {
    let examples =
        "expected an encoding such as windows-1252, iso-8859-2, gbk, shift_jis or utf-16le";
    Text::saved_in(label).map(|_| label.to_owned()).ok_or_else(|| examples.to_owned())
}

fn non_negative(text: &str) -> Result<f64, String> {
    let value = text.trim().parse::<f64>().ok().filter(|value| value.is_finite() && *value >= 0.0);
    value.ok_or_else(|| "expected a number such as 1e-6 or 0.001".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_as_people_type_them() {
        for text in ["1", "1.0", "1s", "1 S", "1000ms", "1e0"] {
            assert_eq!(seconds(text), Ok(Duration::from_secs(1)), "{text}");
        }
        for text in ["", "0", "-1", "nan", "inf", "1,5", "1e99", "s"] {
            assert!(seconds(text).is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_are_read_as_people_type_them() {
        for text in ["1024", "1024.0", "1024M", "1024 MiB", "1g"] {
            assert_eq!(mebibytes(text), Ok(1024), "{text}");
        }
        assert!(mebibytes("0").is_err() && mebibytes("268435456").is_err());
    }
}
