//! Arguments that several commands share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::engine::Engine;
use crate::error::Result;
use crate::formats::{self, Overrides};
use crate::problem::{Helper, Problem, Protocol};
use crate::source::Source;

/// The flags that change how a problem is judged.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Limits and checking")]
pub(super) struct ProblemFlags {
    /// CPU time per test, such as 1, 1.5, 2s or 500ms
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub time_limit: Option<Duration>,
    /// Resident memory, such as 256, 256M or 1G
    #[arg(long, value_name = "MIB", value_parser = mebibytes)]
    pub memory_limit: Option<u64>,
    /// Stdout, stderr and files together
    #[arg(long, value_name = "MIB", value_parser = mebibytes)]
    pub output_limit: Option<u64>,
    /// Check outputs with this program
    #[arg(long, value_name = "PROGRAM")]
    pub checker: Option<PathBuf>,
    /// Let this program talk to the solution
    #[arg(long, value_name = "PROGRAM")]
    pub interactor: Option<PathBuf>,
    /// What the checker and interactor speak [default: testlib if the source includes testlib.h, else icpc]
    #[arg(long, ignore_case = true)]
    pub protocol: Option<Protocol>,
    /// Accept numbers within this absolute or relative error
    #[arg(long, value_name = "ERROR", value_parser = non_negative, conflicts_with = "checker")]
    pub tolerance: Option<f64>,
}

impl ProblemFlags {
    pub fn overrides(&self) -> Result<Overrides> {
        let helper =
            |path: &Option<PathBuf>| path.as_deref().map(|path| self.helper(path)).transpose();
        Ok(Overrides {
            time_limit: self.time_limit,
            memory_limit_mib: self.memory_limit,
            output_limit_mib: self.output_limit,
            checker: helper(&self.checker)?,
            interactor: helper(&self.interactor)?,
            tolerance: self.tolerance,
            ..Overrides::default()
        })
    }

    pub async fn load(&self, engine: &Engine, problem: &Path) -> Result<Problem> {
        formats::load(engine, problem, &self.overrides()?).await
    }

    /// The flags as they could be typed again.
    pub fn words(&self) -> Vec<String> {
        let given = [
            ("--time-limit", self.time_limit.map(|time| time.as_secs_f64().to_string())),
            ("--memory-limit", self.memory_limit.map(|mib| mib.to_string())),
            ("--output-limit", self.output_limit.map(|mib| mib.to_string())),
            ("--checker", self.checker.as_deref().map(path_word)),
            ("--interactor", self.interactor.as_deref().map(path_word)),
            ("--protocol", self.protocol.map(|protocol| format!("{protocol:?}").to_lowercase())),
            ("--tolerance", self.tolerance.map(|error| error.to_string())),
        ];
        let pairs = given.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?]));
        pairs.flatten().collect()
    }

    /// Reads a checker, interactor or validator that the user named.
    pub fn helper(&self, path: &Path) -> Result<Helper> {
        let source = Source::read(path)?;
        let includes_testlib = source.files.iter().any(|file| {
            let mut lines = str::from_utf8(&file.contents).into_iter().flat_map(str::lines);
            file.path.ends_with("testlib.h")
                || lines.any(|line| {
                    line.trim_start_matches(['\u{feff}', ' ', '\t']).starts_with('#')
                        && line.contains("include")
                        && line.contains("testlib.h")
                })
        });
        let found = if includes_testlib { Protocol::Testlib } else { Protocol::Icpc };
        Ok(Helper { source, protocol: self.protocol.unwrap_or(found) })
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

fn mebibytes(text: &str) -> Result<u64, String> {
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
