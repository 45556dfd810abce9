//! The arguments that a group or a single test sets, and that those below it inherit.

use std::collections::BTreeMap;
use std::sync::Arc;

use judge_model::{Result, TestSettings, ValidatorArgs, text};

use super::package::Package;
use super::tree::Folder;
use crate::files::yaml;
use crate::files::yaml::Yaml;
use crate::problem::Format;

pub(super) const GROUP_FILES: [&str; 2] = ["test_group.yaml", "testdata.yaml"];
pub(super) const LEGACY_SCORING_KEYS: [&str; 6] =
    ["on_reject", "grading", "grader_flags", "accept_score", "reject_score", "range"];
pub(super) const SCORING_KEYS: [&str; 3] = ["max_score", "score_aggregation", "require_pass"];
const OTHER_KEYS: &[&str] = &[
    "args",
    "full_feedback",
    "hint",
    "description",
    "scoring",
    "input_validator_args",
    "input_validator_flags",
    "output_validator_args",
    "output_validator_flags",
    "answer_validator_args",
    "input_visualizer_args",
    "output_visualizer_args",
    "static_validator_args",
    "static_validation_score",
    "static_validation",
];

/// The folder's `test_group.yaml` or `testdata.yaml`.
pub(super) fn group_file(package: &Package, folder: &Folder) -> Result<Option<Yaml>> {
    let [current, old] = GROUP_FILES;
    let about_old = |cause: String| match folder.origin(old) {
        Some(origin) => origin.note(format!("{old}: {cause}")),
        None => format!("{}: {cause}", folder.path.join(old).display()),
    };
    if folder.has(old) && folder.has(current) {
        package.reader.alert(about_old(format!("ignored, since {current} is in the same folder")));
    } else if folder.has(old) && package.config.format == Format::Icpc2025 {
        package.reader.warn(about_old(format!("this format version calls it {current}")));
    }
    read(package, folder, if folder.has(current) { current } else { old }, true)
}

/// One test's own settings, from `NAME.yaml`, `NAME.hint` and `NAME.files/`.
pub(super) fn of_test(
    package: &Package,
    folder: &Folder,
    name: &str,
    group: &Arc<TestSettings>,
) -> Result<Arc<TestSettings>> {
    let file = format!("{name}.yaml");
    let own = if GROUP_FILES.contains(&file.as_str()) {
        None
    } else {
        read(package, folder, &file, false)?
    };
    let mut settings = inherit(package, group, own.as_ref())?;
    let hint = match (
        own.as_ref().and_then(|own| own.get("hint")),
        folder.file(&format!("{name}.hint")),
    ) {
        (Some(hint), _) => hint.text().unwrap_or_default().to_owned(),
        (None, Some(file)) => yaml::read_text(&file, file.location())?,
        (None, None) => String::new(),
    };
    if !hint.trim().is_empty() {
        Arc::make_mut(&mut settings).hint = text::printable(hint.trim());
    }
    if let Some(files) = folder.folders.get(&format!("{name}.files")) {
        Arc::make_mut(&mut settings).files = files.all_files("");
    }
    Ok(settings)
}

fn read(
    package: &Package,
    folder: &Folder,
    name: &str,
    with_constants: bool,
) -> Result<Option<Yaml>> {
    let Some(data) = folder.file(name) else {
        return Ok(None);
    };
    // A message must point at a file that the author wrote, which may be the one that was copied.
    let is_in_package = data.location().starts_with(&package.reader.root);
    let path = if is_in_package { data.location().to_owned() } else { folder.path.join(name) };
    let mut text = yaml::read_text(&data, &path)?;
    if with_constants {
        text = package.config.constants.expand_text(&text)?;
    }
    let yaml = match folder.origin(name) {
        Some(origin) => {
            let parsed = Yaml::parse(&text, name.as_ref());
            parsed.map_err(|error| origin.error(error))?.placed_at(origin)
        }
        None => Yaml::parse(&text, &path)?,
    };
    let known = [OTHER_KEYS, &SCORING_KEYS, &LEGACY_SCORING_KEYS].concat();
    let mut notes = yaml.ignored_keys(&known)?;
    if let Some(scoring) = yaml.get("scoring") {
        let unknown =
            scoring.ignored_keys(&["score", "aggregation", "require_pass", "require-pass"]);
        notes.extend(
            unknown.or_else(
                |error| if package.config.scoring { Err(error) } else { Ok(Vec::new()) },
            )?,
        );
    }
    package.reader.alert_all(yaml.repeated_keys());
    package.reader.alert_all(notes);
    Ok(Some(yaml))
}

/// The parent's settings with the keys of `own` in their place.
pub(super) fn inherit(
    package: &Package,
    parent: &Arc<TestSettings>,
    own: Option<&Yaml>,
) -> Result<Arc<TestSettings>> {
    let mut settings = parent.clone();
    for (key, value) in own.map_or(Ok(&[][..]), Yaml::entries)? {
        match key.as_str() {
            "args" => Arc::make_mut(&mut settings).args = value.words()?,
            "full_feedback" => Arc::make_mut(&mut settings).public = value.flag()?,
            "input_validator_args" | "input_validator_flags" => {
                let args = package.reader.unless_needed(validator_args(value))?;
                Arc::make_mut(&mut settings).validator_args = args.unwrap_or_default();
            }
            "output_validator_args" | "output_validator_flags" => {
                let own = value.entry("flags").unwrap_or(value).words()?;
                Arc::make_mut(&mut settings).checker_args =
                    [package.config.validator_flags.clone(), own].concat();
            }
            _ => {}
        }
    }
    Ok(settings)
}

fn validator_args(value: &Yaml) -> Result<ValidatorArgs> {
    if !value.items().iter().any(Yaml::is_map) {
        return Ok(ValidatorArgs::All(value.words()?));
    }
    let mut by_name = BTreeMap::new();
    for map in value.items() {
        if let (Some(name), Some(flags)) = (map.get("name"), map.entry("flags")) {
            by_name.insert(name.text()?.to_owned(), flags.words()?);
            continue;
        }
        for (name, args) in map.entries()? {
            by_name.insert(name.clone(), args.words()?);
        }
    }
    Ok(ValidatorArgs::ByName(by_name))
}
