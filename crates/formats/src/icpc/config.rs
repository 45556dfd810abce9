//! `problem.yaml`, and the files in which other tools keep a time limit.

use std::path::Path;
use std::time::Duration;

use judge_model::{Error, Limits, Result, text};

use super::constants::Constants;
use super::reader::Reader;
use crate::files::yaml::Yaml;
use crate::problem::{Format, Timing};

const KEYS: &[&str] = &[
    "problem_format_version",
    "type",
    "name",
    "uuid",
    "version",
    "credits",
    "author",
    "source",
    "source_url",
    "license",
    "rights_owner",
    "embargo_until",
    "limits",
    "keywords",
    "languages",
    "allow_file_writing",
    "constants",
    "validation",
    "validator_flags",
    "grading",
    "scoring",
    "ans_is_output",
    "verified",
    "comment",
];
/// Misspelling one of these changes verdicts.
const JUDGING_KEYS: [&str; 8] = [
    "constants",
    "grading",
    "languages",
    "limits",
    "scoring",
    "type",
    "validation",
    "validator_flags",
];
const LIMIT_KEYS: &[&str] = &[
    "time_limit",
    "time_resolution",
    "time_multipliers",
    "time_multiplier",
    "time_safety_margin",
    "memory",
    "output",
    "code",
    "compilation_time",
    "compilation_memory",
    "validation_time",
    "validation_memory",
    "validation_output",
    "validation_passes",
    "generator_time",
    "visualizer_time",
];
const MAX_SECONDS: f64 = 86_400.0;
const MAX_SIZE: f64 = 1_048_576.0;

#[derive(Debug, Default)]
pub struct Config {
    pub format: Format,
    pub title: Option<String>,
    pub interactive: bool,
    pub submits_answers: bool,
    pub passes: Option<u32>,
    pub scoring: bool,
    pub minimize: bool,
    /// Whether there is an output validator; `None` leaves that to the folders.
    pub custom_validation: Option<bool>,
    pub validator_flags: Vec<String>,
    pub limits: Limits,
    /// `derived` says that the package states no time limit.
    pub timing: Timing,
    pub generator_time: Option<Duration>,
    pub languages: Vec<String>,
    pub constants: Constants,
    /// A DOMjudge script that the package names, and that only that server has.
    pub special_script: Option<String>,
}

#[derive(Clone, Copy)]
enum Trait {
    Plain,
    Custom,
    Scoring,
    Interactive,
    MultiPass,
    SubmitAnswer,
}

const TRAITS: &[(&str, Trait)] = &[
    ("pass-fail", Trait::Plain),
    ("scoring", Trait::Scoring),
    ("interactive", Trait::Interactive),
    ("multi-pass", Trait::MultiPass),
    ("submit-answer", Trait::SubmitAnswer),
    ("default", Trait::Plain),
    ("custom", Trait::Custom),
    ("score", Trait::Scoring),
    ("multipass", Trait::MultiPass),
];

impl Config {
    pub fn read(package: &Reader) -> Result<Self> {
        let found = package.yaml("problem.yaml")?;
        let yaml = found.clone().unwrap_or_else(|| Yaml::empty(Path::new("problem.yaml")));
        for unknown in yaml.unknown_keys(KEYS)? {
            if unknown.meant.is_some_and(|key| JUDGING_KEYS.contains(&key)) {
                package.alert(unknown.warning());
            } else {
                package.warn(unknown.warning());
            }
        }
        let mut config = Self {
            format: format(&yaml)?,
            title: package.if_readable(title(&yaml)).flatten(),
            constants: Constants::read(yaml.get("constants"))?,
            languages: yaml.get("languages").map_or(Ok(Vec::new()), Yaml::words)?,
            validator_flags: yaml.get("validator_flags").map_or(Ok(Vec::new()), Yaml::words)?,
            ..Self::default()
        };
        config.languages.retain(|code| code != "all");
        if found.is_none() {
            package.warn("there is no problem.yaml, so the defaults apply");
        } else if config.format == Format::IcpcLegacy {
            config.custom_validation = Some(false);
        }
        config.read_traits(&yaml)?;
        if let Some(objective) =
            ["grading", "scoring"].iter().find_map(|key| yaml.get(key)?.get("objective"))
        {
            config.minimize = objective.choice(&[("max", false), ("min", true)])?;
        }
        config.read_limits(package, yaml.get("limits").unwrap_or(&Yaml::empty(Path::new(""))))?;
        config.read_side_files(package)?;
        Ok(config)
    }

    /// Reads `type` and the older `validation`, which real packages mix.
    fn read_traits(&mut self, yaml: &Yaml) -> Result<()> {
        for (key, choices) in [("type", &TRAITS[..5]), ("validation", TRAITS)] {
            let Some(value) = yaml.get(key) else { continue };
            for word in switched_on(value)? {
                let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&word));
                match found.map(|(_, meaning)| *meaning) {
                    Some(Trait::Plain) => {}
                    Some(Trait::Custom) => self.custom_validation = Some(true),
                    Some(Trait::Scoring) => self.scoring = true,
                    Some(Trait::Interactive) => self.interactive = true,
                    Some(Trait::MultiPass) => self.passes = Some(2),
                    Some(Trait::SubmitAnswer) => self.submits_answers = true,
                    None => {
                        let hint = text::nearest(&word, choices.iter().map(|(name, _)| *name))
                            .map_or_else(String::new, |near| format!("; did you mean `{near}`?"));
                        return Err(value.error(format!("unknown {key} `{word}`{hint}")));
                    }
                }
            }
        }
        if self.interactive || self.passes.is_some() {
            if self.submits_answers {
                return Err(
                    yaml.error("a submit-answer problem cannot be interactive or multi-pass")
                );
            }
            self.custom_validation = Some(true);
        }
        Ok(())
    }

    fn read_limits(&mut self, package: &Reader, yaml: &Yaml) -> Result<()> {
        package.alert_all(yaml.ignored_keys(LIMIT_KEYS)?);
        let time = |key| yaml.get(key).map(seconds).transpose();
        let size = |key| {
            yaml.get(key).map(|value| Ok(value.number_in(1.0, MAX_SIZE)?.ceil() as u64)).transpose()
        };
        let usual = Limits::default();
        self.limits = Limits {
            time: time("time_limit")?.unwrap_or(usual.time),
            memory_mib: size("memory")?.unwrap_or(usual.memory_mib),
            output_mib: size("output")?.unwrap_or(usual.output_mib),
            code_kib: size("code")?,
            compilation_time: time("compilation_time")?.unwrap_or(usual.compilation_time),
            compilation_memory_mib: size("compilation_memory")?
                .unwrap_or(usual.compilation_memory_mib),
            validation_time: time("validation_time")?.unwrap_or(usual.validation_time),
            validation_memory_mib: size("validation_memory")?
                .unwrap_or(usual.validation_memory_mib),
            validation_output_mib: size("validation_output")?
                .unwrap_or(usual.validation_output_mib),
        };
        self.generator_time = package.if_readable(time("generator_time")).flatten();
        if let (Some(passes), Some(value)) = (&mut self.passes, yaml.get("validation_passes")) {
            *passes = value.number_in(1.0, 10_000.0)? as u32;
        }
        let multipliers = yaml.get("time_multipliers");
        if let Some(multipliers) = multipliers {
            let unknown = multipliers.ignored_keys(&["ac_to_time_limit", "time_limit_to_tle"]);
            package.alert_all(unknown.unwrap_or_else(|_| {
                vec![multipliers.note("`time_multipliers` is ignored, since it is not a map; did you mean `time_multiplier`?")]
            }));
        }
        let factor = |key, legacy_key, usual| {
            let value = multipliers.and_then(|map| map.get(key)).or(yaml.get(legacy_key));
            let factor = value.map_or(Ok(usual), |value| value.number_in(1.0, 10_000.0));
            factor.unwrap_or_else(|error| {
                package.alert(format!("{error}; {usual} is used"));
                usual
            })
        };
        let usual = match self.format {
            Format::IcpcLegacy => {
                Timing { ac_to_time_limit: 5.0, time_limit_to_tle: 2.0, ..Timing::default() }
            }
            _ => Timing::default(),
        };
        self.timing = Timing {
            ac_to_time_limit: factor("ac_to_time_limit", "time_multiplier", usual.ac_to_time_limit),
            time_limit_to_tle: factor(
                "time_limit_to_tle",
                "time_safety_margin",
                usual.time_limit_to_tle,
            ),
            resolution: time("time_resolution")?.unwrap_or(usual.resolution),
            derived: yaml.get("time_limit").is_none(),
        };
        Ok(())
    }

    fn read_side_files(&mut self, package: &Reader) -> Result<()> {
        const INI: &str = "domjudge-problem.ini";
        if let Some(text) = package.text(".timelimit")? {
            self.offer_time_limit(package, &package.path(".timelimit"), text.trim())?;
        }
        for (number, line) in (1..).zip(package.text(INI)?.unwrap_or_default().lines()) {
            let Some((key, value)) = line.split_once('=') else {
                continue;
            };
            let place = package.path(&format!("{INI}:{number}"));
            match (key.trim().to_ascii_lowercase().as_str(), ini_value(value)) {
                (_, "") => {}
                ("timelimit", value) => self.offer_time_limit(package, &place, value)?,
                ("name", value) if self.title.is_none() => {
                    self.title = Some(text::one_line(value, 200))
                }
                ("special_run" | "special_compare", value) => {
                    self.special_script = Some(value.to_owned())
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The first time limit found stands.
    fn offer_time_limit(&mut self, package: &Reader, place: &Path, text: &str) -> Result<()> {
        let limit = parse_seconds(text).ok_or_else(|| {
            Error::at(
                place,
                format!("expected a time limit in seconds, found `{}`", text::one_line(text, 40)),
            )
        })?;
        if std::mem::take(&mut self.timing.derived) {
            self.limits.time = limit;
        } else if limit != self.limits.time {
            package.warn(format!(
                "{}: {limit:?} is ignored; the time limit is {:?}",
                place.display(),
                self.limits.time
            ));
        }
        Ok(())
    }
}

fn format(yaml: &Yaml) -> Result<Format> {
    let Some(version) = yaml.get("problem_format_version") else {
        return Ok(Format::IcpcLegacy);
    };
    match version.text()?.trim() {
        "legacy" | "legacy-icpc" => Ok(Format::IcpcLegacy),
        "2023-07-draft" | "2023-07" | "draft" => Ok(Format::IcpcDraft),
        "2025-09" | "2025-09-draft" => Ok(Format::Icpc2025),
        other => Err(version.error(format!(
            "format version `{other}` is not supported; legacy, 2023-07-draft and 2025-09 are"
        ))),
    }
}

fn title(yaml: &Yaml) -> Result<Option<String>> {
    let name = match yaml.get("name") {
        Some(names) if names.is_map() => {
            names.get("en").or(names.entries()?.first().map(|(_, name)| name))
        }
        name => name,
    };
    name.map(|name| Ok(text::one_line(name.text()?.trim(), 200))).transpose()
}

/// The words of a text or list, or the keys of a map that are true.
fn switched_on(value: &Yaml) -> Result<Vec<String>> {
    if !value.is_map() {
        return value.words();
    }
    let mut words = Vec::new();
    for (key, switch) in value.entries()? {
        words.extend(switch.flag()?.then(|| key.clone()));
    }
    Ok(words)
}

fn seconds(value: &Yaml) -> Result<Duration> {
    let time = value.text().ok().and_then(parse_seconds);
    time.ok_or_else(|| value.expected(&format!("seconds, from 0.001 to {MAX_SECONDS}")))
}

fn parse_seconds(text: &str) -> Option<Duration> {
    let seconds: f64 = text.trim().trim_end_matches('s').trim_end().parse().ok()?;
    (0.001..=MAX_SECONDS).contains(&seconds).then(|| Duration::from_secs_f64(seconds))
}

/// Without its quotes or a comment after it.
fn ini_value(text: &str) -> &str {
    let text = text.trim();
    let value = match text.chars().next() {
        Some(quote @ ('"' | '\'')) => text[1..].split(quote).next(),
        _ => text.split(';').next(),
    };
    value.unwrap_or(text).trim()
}
