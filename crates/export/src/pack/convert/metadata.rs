//! Writes `problem.yaml`.

use std::time::Duration;

use judge_model::{Key, Kind, Limits, Protocol, Result};

use serde_json::{Value, json};

use super::Conversion;
use super::config::Config;
use super::statements::Names;
use super::subtasks::has_partial_points;
use super::test_data::{as_flags, shared_checker_args};
use judge_formats::Problem;
use judge_formats::files::yaml::{Yaml, read_text};

pub(super) fn write(conversion: &mut Conversion<'_>, names: &Names) -> Result<()> {
    let old = match conversion.original.0.get("problem.yaml") {
        Some(entry) => {
            Yaml::parse(&read_text(&entry.data, entry.data.location())?, entry.data.location())?
        }
        None => Yaml::empty("problem.yaml".as_ref()),
    };
    let mut config = Config::default();
    if conversion.is_legacy() {
        legacy_keys(conversion, &old, &mut config);
    } else {
        current_keys(conversion.problem, &old, names, &mut config);
    }
    let uuid = old.get("uuid").map(Yaml::to_value);
    config.set("uuid", uuid.unwrap_or_else(|| derived_uuid(conversion.problem).into()));
    for key in ["license", "rights_owner"] {
        config.set_some(key, old.get(key).map(Yaml::to_value));
    }
    config.nest("limits", &limits(conversion));
    conversion.add_config("problem.yaml", &config)
}

fn title(problem: &Problem) -> String {
    problem.title.as_ref().unwrap_or(&problem.task.name).clone()
}

fn current_keys(problem: &Problem, old: &Yaml, names: &Names, config: &mut Config) {
    let kinds = [
        Some(if problem.task.scoring.is_some() { "scoring" } else { "pass-fail" }),
        problem.task.interactor().map(|_| "interactive"),
        problem.task.passes.map(|_| "multi-pass"),
        matches!(problem.task.kind, Kind::OutputOnly { .. }).then_some("submit-answer"),
    ];
    config.set("problem_format_version", "2025-09");
    config.set("type", Vec::from_iter(kinds.into_iter().flatten()));
    let mut by_language = Config::default();
    for (code, name) in names {
        let stated = old.get("name").and_then(|name| name.get(code)).map(Yaml::to_value);
        let name = stated.or_else(|| name.as_deref().map(Value::from));
        by_language.set(code, name.unwrap_or_else(|| title(problem).into()));
    }
    match &names[..] {
        [] => config.set("name", title(problem)),
        _ => config.nest("name", &by_language),
    };
    config.set_some("credits", old.get("credits").or(old.get("author")).map(Yaml::to_value));
    let source = old.get("source").map(Yaml::to_value).map(|name| match old.get("source_url") {
        Some(url) => json!({"name": name, "url": url.to_value()}),
        None => name,
    });
    config.set_some("source", source);
    config.set_some("keywords", old.get("keywords").and_then(|words| words.words().ok()));
    if !problem.task.build.languages.is_empty() {
        config.set("languages", &problem.task.build.languages);
    }
    config.set_some("allow_file_writing", old.get("allow_file_writing").map(Yaml::to_setting));
    for key in ["version", "embargo_until", "constants"] {
        config.set_some(key, old.get(key).map(Yaml::to_value));
    }
}

fn legacy_keys(conversion: &mut Conversion<'_>, old: &Yaml, config: &mut Config) {
    let problem = conversion.problem;
    config.set("name", title(problem));
    if problem.task.scoring.is_some() {
        config.set("type", "scoring");
    }
    let words = [
        (problem.task.interactor().is_some() || !problem.task.checkers.is_empty(), "custom"),
        (problem.task.interactor().is_some(), "interactive"),
        (has_partial_points(problem), "score"),
    ];
    let words: Vec<_> =
        words.iter().filter_map(|&(applies, word)| applies.then_some(word)).collect();
    if !words.is_empty() {
        config.set("validation", words.join(" "));
    }
    let shared = shared_checker_args(problem).filter(|args| !args.is_empty());
    config.set_some("validator_flags", shared.and_then(as_flags));
    let credits = old.get("credits").or(old.get("author"));
    let authors = credits
        .and_then(|credits| if credits.is_map() { credits.get("authors") } else { Some(credits) });
    let url = old.get("source").and_then(|source| source.items().first()?.get("url"));
    config.set_some("author", authors.map(|authors| joined(authors, ", ")));
    config.set_some("source", old.get("source").map(|source| joined(source, ", ")));
    config.set_some("source_url", url.or(old.get("source_url")).map(Yaml::to_value));
    config.set_some("keywords", old.get("keywords").map(|keywords| joined(keywords, " ")));
    for key in ["version", "embargo_until", "allow_file_writing"] {
        if old.get(key).is_some() {
            conversion.lacks(format_args!("the key {key}"), "it is left out");
        }
    }
    if credits.is_some_and(|credits| {
        credits.entries().is_ok_and(|roles| roles.iter().any(|(role, _)| role != "authors"))
    }) {
        conversion.lacks("credits other than the authors", "they are left out");
    }
}

/// The items of a list, or their `name`s, as one text.
fn joined(value: &Yaml, separator: &str) -> String {
    let names =
        value.items().iter().filter_map(|item| item.get("name").unwrap_or(item).text().ok());
    names.collect::<Vec<_>>().join(separator)
}

/// The same for every pack of the problem, in the version of UUIDs that is left to applications.
fn derived_uuid(problem: &Problem) -> String {
    let digest =
        Key::new("uuid").add(&problem.task.name).add(json!(title(problem)).to_string()).finish();
    let mut bytes = uuid::Bytes::default();
    bytes.copy_from_slice(digest.as_ref());
    // The packs that exist have these bits clear, and a problem must keep its UUID.
    bytes[8] &= 0x0f;
    uuid::Builder::from_custom_bytes(bytes).into_uuid().to_string()
}

fn limits(conversion: &mut Conversion<'_>) -> Config {
    let problem = conversion.problem;
    let mut config = timing(conversion);
    let mut own = problem.task.limits;
    // The adapter keeps a copy of the output in the feedback folder.
    if problem.task.checkers.iter().any(|checker| checker.protocol != Protocol::Icpc) {
        own.validation_output_mib = own.validation_output_mib.max(own.output_mib + 1);
    }
    config.set("memory", own.memory_mib).set("output", own.output_mib);
    let whole_seconds = |time: Duration| time.as_secs_f64().ceil() as u64;
    let others = |limits: Limits| {
        [
            ("code", limits.code_kib),
            ("compilation_time", Some(whole_seconds(limits.compilation_time))),
            ("compilation_memory", Some(limits.compilation_memory_mib)),
            ("validation_time", Some(whole_seconds(limits.validation_time))),
            ("validation_memory", Some(limits.validation_memory_mib)),
            ("validation_output", Some(limits.validation_output_mib)),
        ]
    };
    for ((key, value), (_, usual)) in others(own).into_iter().zip(others(Limits::default())) {
        config.set_some(key, value.filter(|_| value != usual));
    }
    config.set_some("validation_passes", problem.task.passes);
    config
}

/// A limit that was derived on this machine is not written down: only the margins that give it.
fn timing(conversion: &mut Conversion<'_>) -> Config {
    let (limits, timing) = (&conversion.problem.task.limits, &conversion.problem.timing);
    let has_margins = conversion.problem.is_icpc();
    let seconds = limits.time.as_secs_f64();
    let mut config = Config::default();
    if conversion.is_legacy() {
        if has_margins {
            config
                .set_number("time_multiplier", timing.ac_to_time_limit)
                .set_number("time_safety_margin", timing.time_limit_to_tle);
        }
        if !timing.derived {
            conversion.tree.add_text(".timelimit", &seconds.to_string());
            conversion.lacks(
                "a stated time limit",
                "it is in .timelimit, but problemtools derives its own",
            );
        }
        return config;
    }
    let mut resolution = timing.resolution;
    if !timing.derived {
        config.set("time_limit", seconds);
        // The limit must be a multiple of the resolution.
        if !limits.time.as_micros().is_multiple_of(resolution.as_micros()) {
            resolution = limits.time;
        }
    }
    if resolution != Duration::from_secs(1) {
        config.set("time_resolution", resolution.as_secs_f64());
    }
    if has_margins {
        let mut margins = Config::default();
        margins.set("ac_to_time_limit", timing.ac_to_time_limit);
        margins.set("time_limit_to_tle", timing.time_limit_to_tle);
        config.nest("time_multipliers", &margins);
    }
    config
}
