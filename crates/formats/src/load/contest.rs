//! Finds the problems of a contest.

use std::fs;
use std::path::{Path, PathBuf};

use judge_engine::Engine;
use judge_model::{Explain, Result};

use crate::files::archive;
use crate::files::archive::has_zip_extension;
use crate::files::yaml::Yaml;
use crate::problem::marks::is_package;
use crate::{Overrides, plain, unit};

/// The packages and zips in a folder or zip that is no package itself.
pub fn packages(engine: &Engine, path: &Path) -> Result<Vec<PathBuf>> {
    if !(path.is_file() && has_zip_extension(path)) {
        return members(path);
    }
    let members = members(&archive::unpack(engine.store(), path)?)?;
    // A zip of one package and a README is that package.
    Ok(if matches!(&members[..], [only] if only.is_dir()) { Vec::new() } else { members })
}

/// Whether it is a folder that can be read as plain tests.
pub fn holds_tests(folder: &Path, overrides: &Overrides) -> bool {
    folder.is_dir() && plain::load(folder, overrides).is_ok()
}

fn members(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() || is_package(folder) {
        return Ok(Vec::new());
    }
    let mut packages = Vec::new();
    for entry in fs::read_dir(folder).at(folder)? {
        let entry = entry.at(folder)?;
        let path = entry.path();
        // A folder of tests may still hold the zip that they came in.
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("in")) {
            return Ok(Vec::new());
        }
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        if !is_hidden && (is_package(&path) || (has_zip_extension(&path) && path.is_file())) {
            packages.push(path);
        }
    }
    // An assignment may hold the zip that Gradescope was given.
    if packages.iter().all(|path| path.is_file()) && unit::holds_tests(folder) {
        packages.clear();
    }
    packages.sort();
    Ok(packages)
}

/// A contest's name, and its packages with their labels.
pub struct Booklet {
    pub title: String,
    pub problems: Vec<(String, PathBuf)>,
}

impl Booklet {
    /// Takes the name from `contest.yaml`, and the order and labels from `problems.yaml`, where a
    /// contest has them. Otherwise the packages are lettered in the order of their names.
    pub fn of(contest: &Path, mut packages: Vec<PathBuf>) -> Result<Self> {
        let folder =
            packages.first().and_then(|first| first.parent()).unwrap_or(contest).to_owned();
        let read = |name: &str| {
            let path = folder.join(name);
            path.is_file().then(|| Yaml::read(&path)).transpose()
        };
        let (about, listed) = (read("contest.yaml")?, read("problems.yaml")?);
        let text = |yaml: &Yaml, key: &str| Some(yaml.get(key)?.text().ok()?.to_owned());
        let listed = listed.as_ref().map_or(&[][..], Yaml::items);
        let place = |package: &PathBuf| {
            let id = package.file_stem().and_then(|stem| stem.to_str());
            listed.iter().position(|entry| text(entry, "id").as_deref() == id)
        };
        packages.sort_by_key(|package| place(package).unwrap_or(usize::MAX));
        let labelled = packages.into_iter().zip(0..).map(|(package, number): (_, u32)| {
            let letter = char::from_digit(number + 10, 36).map(|it| it.to_uppercase().to_string());
            let stated = place(&package).and_then(|at| text(&listed[at], "label"));
            (stated.or(letter).unwrap_or_else(|| (number + 1).to_string()), package)
        });
        let own_name = fs::canonicalize(contest).at(contest)?;
        let own_name = own_name.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let title = about.and_then(|about| text(&about, "name")).unwrap_or(own_name);
        Ok(Self { title, problems: labelled.collect() })
    }
}
