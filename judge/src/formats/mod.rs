//! Loaders: each reads one format and yields the same [`Problem`].

pub(crate) mod boundary;
mod bundled;
pub(crate) mod contest;
mod generators;
mod icpc;
mod overrides;
mod plain;
pub(crate) mod polygon;
mod time_limit;
pub(crate) mod yaml;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

pub(crate) use overrides::Overrides;

use crate::archive::has_zip_extension;
use crate::engine::{Engine, Event};
use crate::error::{Error, Explain, Result};
use crate::problem::{Generator, Problem};
use crate::{archive, text};

/// Any of these makes a folder an ICPC package.
const ICPC_MARKS: [&str; 5] =
    ["problem.yaml", "domjudge-problem.ini", "data/secret", "data/sample", generators::FILE];

/// Loads a bundled name, a folder or a zip, generating missing tests into the cache.
pub(crate) async fn load(
    engine: &Engine,
    problem: &Path,
    overrides: &Overrides,
) -> Result<Problem> {
    let mut problem = match bundled_name(problem, overrides) {
        Some(name) => {
            let root = bundled::materialize(engine, name, overrides.seed).await?;
            let mut problem = icpc::load(engine, &root, overrides).await?;
            problem.generators = vec![Generator::Bundled(name)];
            problem
        }
        None => load_path(engine, problem, overrides).await?,
    };
    overrides.apply(&mut problem)?;
    if problem.timing.derived && !overrides.describe_only && !overrides.skip_time_limit {
        problem.limits.time = time_limit::derive(engine, &problem).await?;
    }
    Ok(problem)
}

/// Whether the folder is an ICPC or Polygon package, as the members of a contest are.
fn is_package(path: &Path) -> bool {
    is_icpc(path) || path.join(polygon::DESCRIPTOR).exists()
}

fn is_icpc(folder: &Path) -> bool {
    ICPC_MARKS.iter().any(|mark| fs::symlink_metadata(folder.join(mark)).is_ok())
}

/// The bundled problem of this name, unless the name is also the path of a problem.
pub(crate) fn bundled_name(path: &Path, overrides: &Overrides) -> Option<&'static str> {
    let name = judge_problems::find(path.to_str()?)?.name();
    let is_problem = path.is_dir() && (is_package(path) || plain::load(path, overrides).is_ok());
    let is_own_pack = overrides.sees_through_packs && bundled::is_untouched_pack(path, name);
    (!is_problem || is_own_pack).then_some(name)
}

async fn load_path(engine: &Engine, path: &Path, overrides: &Overrides) -> Result<Problem> {
    let root = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Err(unknown(path)),
        Err(error) => return Err(Error::at(path, error)),
        Ok(found) if found.is_dir() => fs::canonicalize(path).at(path)?,
        Ok(found) if found.is_file() && has_zip_extension(path) => archive::unpack(engine, path)?,
        Ok(_) if path.ends_with("problem.yaml") || path.ends_with(polygon::DESCRIPTOR) => {
            fs::canonicalize(folder_of(path)).at(path)?
        }
        Ok(_) => {
            return Err(Error::at(
                path,
                "not a problem: expected a bundled name, a folder or a zip",
            ));
        }
    };
    // Messages call the package what the user did, even when it is a copy in the cache.
    let as_typed = |message: String| match path.is_dir() || has_zip_extension(path) {
        true => {
            message.replace(&*root.to_string_lossy(), path.to_string_lossy().trim_end_matches('/'))
        }
        false => message,
    };
    let loaded = match load_folder(engine, &root, overrides).await {
        Err(error) if !is_package(&root) => match &plain::only_packages(&root)[..] {
            [] => Err(error),
            [only] => load_folder(engine, only, overrides).await,
            several => Err(holds_several(&root, several)),
        },
        loaded => loaded,
    };
    loaded.map_err(|error| error.map(as_typed))
}

fn holds_several(folder: &Path, packages: &[PathBuf]) -> Error {
    let names = packages.iter().filter_map(|package| package.strip_prefix(folder).ok()?.to_str());
    let names = text::one_line(Vec::from_iter(names).join(", "), 200);
    Error::at(folder, format!("holds {} packages ({names}); name one of them", packages.len()))
}

async fn load_folder(engine: &Engine, root: &Path, overrides: &Overrides) -> Result<Problem> {
    if !is_icpc(root) {
        let problem = match root.join(polygon::DESCRIPTOR).exists() {
            true => polygon::load(engine, root, overrides).await?,
            false => plain::load(root, overrides)?,
        };
        for warning in problem.warnings.iter().filter(|_| !overrides.shows_warnings) {
            engine.emit(Event::Warning(warning));
        }
        return Ok(problem);
    }
    // DOMjudge's oldest layout keeps the tests beside its ini file.
    if ["problem.yaml", "data", "generators"].iter().all(|part| !root.join(part).exists()) {
        return icpc::with_side_files(engine, plain::load(root, overrides)?);
    }
    let mut problem = icpc::load(engine, root, overrides).await?;
    if let Some(name) = bundled::origin(root) {
        problem.generators.push(Generator::Bundled(name));
    }
    Ok(problem)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
}

/// Suggests the nearest bundled name, or folder or zip beside the path.
fn unknown(path: &Path) -> Error {
    let typed = path.file_name().unwrap_or_default().to_string_lossy();
    let entries = fs::read_dir(folder_of(path)).into_iter().flatten().flatten().take(10_000);
    let siblings =
        entries.filter(|entry| entry.path().is_dir() || has_zip_extension(&entry.path()));
    let siblings: Vec<_> =
        siblings.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    let bundled: Vec<_> = judge_problems::all().iter().map(|problem| problem.name()).collect();
    let hint = match text::nearest(
        &typed,
        siblings.iter().map(String::as_str).chain(bundled.iter().copied()),
    ) {
        Some(name) if bundled.contains(&name) => format!("did you mean {name}?"),
        Some(name) => format!("did you mean {}?", path.with_file_name(name).display()),
        None => format!("the bundled ones are {}", bundled.join(", ")),
    };
    Error::at(path, format!("no such problem, folder or zip; {hint}"))
}
