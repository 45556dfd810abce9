//! Finds out a problem's format, and has it read and prepared.

mod bundled;
pub mod contest;
mod order;
mod tolerance;

use std::path::{Path, PathBuf};
use std::{fs, io};

use judge_engine::Engine;
use judge_model::{Error, ErrorKind, Explain, Result, text};

use crate::files::archive::{self, has_zip_extension};
use crate::jury::time_limit;
use crate::problem::marks::{self, is_icpc, is_package};
use crate::problem::overrides::Overrides;
use crate::problem::{Generator, Problem};
use crate::{icpc, olympiad, plain, polygon, unit};

/// A problem that has been read. Nothing of it has been run.
pub struct Package {
    contents: Contents,
    /// Keeps the cache's entries that the problem uses.
    engine: Engine,
    overrides: Overrides,
    /// Its folder, which may be a copy in the cache, and what the user called it.
    place: (PathBuf, PathBuf),
}

enum Contents {
    Bundled(&'static str),
    Icpc(Box<icpc::Contents>),
    Polygon(Box<polygon::Contents>),
    Olympiad(Box<olympiad::Contents>),
    Plain(Box<Problem>),
    Unit(Box<unit::Contents>),
}

/// Reads and prepares a problem.
pub async fn load(engine: &Engine, problem: &Path, overrides: &Overrides) -> Result<Problem> {
    read(engine, problem, overrides)?.prepare().await
}

/// Reads a bundled name, a folder, a zip or a file of unit tests. A zip is unpacked into the engine's cache.
pub fn read(engine: &Engine, problem: &Path, overrides: &Overrides) -> Result<Package> {
    let (engine, mut place) = (engine.scoped(), Default::default());
    let contents = match bundled_name(problem, overrides) {
        Some(name) => Contents::Bundled(name),
        None if unit::is_test_file(problem) => {
            let read = unit::Contents::read(problem, overrides);
            Contents::Unit(read.map_err(|error| error.blame(ErrorKind::BadProblem))?.into())
        }
        None => {
            let root = root_of(&engine, problem)?;
            let is_named = problem.is_dir() || has_zip_extension(problem);
            place = (root.clone(), if is_named { problem } else { &root }.to_owned());
            let contents =
                read_folder(&engine, &root, overrides).or_else(
                    |error| match &plain::only_packages(&root)[..] {
                        [only] if !is_package(&root) => read_folder(&engine, only, overrides),
                        several @ [_, _, ..] if !is_package(&root) => {
                            Err(holds_several(&root, several))
                        }
                        _ => Err(error),
                    },
                );
            contents.map_err(|error| as_typed(error, &place))?
        }
    };
    Ok(Package { contents, engine, overrides: overrides.clone(), place })
}

impl Package {
    /// The problem as it lies there: tests may be missing, and its time limit may be yet to derive.
    pub fn describe(self) -> Result<Problem> {
        let Self { contents, engine, overrides, place } = self;
        let problem = match contents {
            Contents::Bundled(name) => {
                let root = bundled::without_tests(&engine, name)?;
                icpc::Contents::read(&engine, &root, &overrides)?.describe()
            }
            Contents::Icpc(package) => package.describe(),
            Contents::Polygon(package) => Ok(package.problem),
            Contents::Olympiad(package) => Ok(package.describe()),
            Contents::Plain(problem) => Ok(*problem),
            Contents::Unit(file) => Ok(file.describe()),
        };
        finish(problem.map_err(|error| as_typed(error, &place))?, &engine, &overrides)
    }

    /// Generates the missing tests into the cache, and derives the time limit if none is stated.
    pub async fn prepare(self) -> Result<Problem> {
        let Self { contents, engine, overrides, place } = self;
        let problem = match contents {
            Contents::Bundled(name) => {
                let root = bundled::materialize(&engine, name, overrides.seed).await?;
                let problem = icpc::Contents::read(&engine, &root, &overrides)?.prepare().await;
                problem.map(|problem| Problem {
                    generators: vec![Generator::Bundled(name)],
                    ..problem
                })
            }
            Contents::Icpc(package) => package.prepare().await.map(|mut problem| {
                problem.generators.extend(bundled::origin(&problem.root).map(Generator::Bundled));
                problem
            }),
            Contents::Polygon(mut package) => {
                package.problem.task.text = overrides.rules.text;
                package.prepare(&engine).await
            }
            Contents::Olympiad(package) => Box::pin(package.prepare(&engine, &overrides)).await,
            Contents::Plain(problem) => Ok(*problem),
            Contents::Unit(file) => Box::pin(file.prepare(&engine)).await,
        };
        let mut problem =
            finish(problem.map_err(|error| as_typed(error, &place))?, &engine, &overrides)?;
        if let Some(warning) = tolerance::warning(&problem.task) {
            if !overrides.purpose.shows_warnings {
                engine.warn(&warning);
            }
            problem.warnings.push(warning);
        }
        if problem.timing.derived && !overrides.purpose.skips_time_limit {
            time_limit::derive(&engine, &mut problem).await?;
        }
        Ok(problem)
    }
}

fn finish(mut problem: Problem, engine: &Engine, overrides: &Overrides) -> Result<Problem> {
    if !problem.is_icpc() && !overrides.purpose.shows_warnings {
        problem.warnings.iter().for_each(|warning| engine.warn(warning));
    }
    order::put_samples_first(&mut problem);
    problem.task.keeps = Some(engine.store().kept());
    overrides.rules.apply(&mut problem).map(|()| problem)
}

/// The bundled problem of this name, unless the name is also the path of a problem.
pub fn bundled_name(path: &Path, overrides: &Overrides) -> Option<&'static str> {
    let name = judge_problems::find(path.to_str()?)?.name();
    let is_problem = path.is_dir()
        && (is_package(path)
            || plain::load(path, overrides).is_ok_and(|it| !it.task.tests.is_empty()));
    let is_own_pack = overrides.purpose.prefers_bundled && bundled::is_untouched_pack(path, name);
    (!is_problem || is_own_pack).then_some(name)
}

fn root_of(engine: &Engine, path: &Path) -> Result<PathBuf> {
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(unknown(path)),
        Err(error) => Err(Error::at(path, error)),
        Ok(found) if found.is_dir() => fs::canonicalize(path).at(path),
        Ok(found) if found.is_file() && has_zip_extension(path) => {
            archive::unpack(engine.store(), path)
        }
        Ok(_) if marks::MAIN_FILES.iter().any(|name| path.ends_with(name)) => {
            fs::canonicalize(folder_of(path)).at(path)
        }
        Ok(_) => Err(Error::at(path, marks::NOT_A_PROBLEM)),
    }
}

fn read_folder(engine: &Engine, root: &Path, overrides: &Overrides) -> Result<Contents> {
    // DOMjudge's oldest layout keeps the tests beside its ini file.
    let is_flat =
        || ["problem.yaml", "data", "generators"].iter().all(|part| !root.join(part).exists());
    // Every key has a default, so an emptied file would silently change limits and tolerances.
    marks::check_file(root, "problem.yaml")?;
    // An ICPC package is known by its folders, whatever other tools have left beside them.
    if !is_icpc(root) || is_flat() {
        marks::check_whole(root)?;
    }
    Ok(if is_icpc(root) && is_flat() {
        Contents::Plain(icpc::with_side_files(engine, plain::load(root, overrides)?)?.into())
    } else if is_icpc(root) {
        Contents::Icpc(icpc::Contents::read(engine, root, overrides)?.into())
    } else if root.join(marks::POLYGON).exists() {
        Contents::Polygon(polygon::Contents::read(root, overrides)?.into())
    } else if let Some(format) = marks::olympiad_format(root) {
        Contents::Olympiad(olympiad::Contents::read(root, format, overrides)?.into())
    } else {
        read_loose_folder(root, overrides)?
    })
}

/// Input and answer files go before unit tests, unless `tests.yaml` says that it is an assignment.
fn read_loose_folder(root: &Path, overrides: &Overrides) -> Result<Contents> {
    let assignment = || Ok(Contents::Unit(unit::Contents::read(root, overrides)?.into()));
    if unit::is_declared(root) {
        return assignment();
    }
    match plain::load(root, overrides) {
        Ok(mut problem) => {
            if unit::holds_tests(root) {
                let warning = "the folder's input and answer files are its tests, and its unit tests \
                    are not run; to run those instead, list `student_files` in tests.yaml";
                problem.warnings.push(warning.to_owned());
            }
            Ok(Contents::Plain(problem.into()))
        }
        Err(_) if plain::only_packages(root).is_empty() && unit::holds_tests(root) => assignment(),
        Err(error) => Err(error),
    }
}

/// Messages call the package what the user did, even when it is a copy in the cache.
fn as_typed(error: Error, (root, typed): &(PathBuf, PathBuf)) -> Error {
    let (root, typed) = (root.to_string_lossy(), typed.to_string_lossy());
    error
        .blame(ErrorKind::BadProblem)
        .map(|message| message.replace(&*root, typed.trim_end_matches('/')))
}

fn holds_several(folder: &Path, packages: &[PathBuf]) -> Error {
    let names = packages.iter().filter_map(|package| package.strip_prefix(folder).ok()?.to_str());
    let names = text::one_line(Vec::from_iter(names).join(", "), 200);
    Error::at(folder, format!("holds {} packages ({names}); name one of them", packages.len()))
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
        None => format!("the bundled problems are {}", bundled.join(", ")),
    };
    Error::at(path, format!("no such problem, folder or zip; {hint}"))
}
