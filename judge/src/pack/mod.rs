//! Writes a problem as a complete ICPC package: `judge gen`.
//!
//! An ICPC package that keeps its version is copied, with its generated tests.
//! Any other is written anew from the [`Problem`], by [`convert`].

mod convert;
pub(crate) mod manifest;
mod target;
mod tree;
mod write;

use serde::Serialize;

use crate::engine::{Engine, Event, Judging, Refusal, ValidateAs, blocking};
use crate::error::Result;
use crate::parallel::in_parallel;
use crate::problem::{Format, Generator, Problem, Test};
use manifest::Manifest;
pub(crate) use target::Target;
use tree::Tree;

/// The versions of the ICPC format that can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Version {
    /// The current version, which BAPCtools reads
    #[value(name = "2025-09")]
    Current,
    /// The older version, which problemtools reads
    Legacy,
}

impl Version {
    fn name(self) -> &'static str {
        match self {
            Self::Current => "2025-09",
            Self::Legacy => "legacy",
        }
    }
}

/// What was written.
pub(crate) struct Written {
    /// The pack's `problem_format_version`.
    pub format: &'static str,
    /// That of a bundled problem's random tests.
    pub seed: Option<u64>,
    pub files: usize,
    /// What is left out or has no equivalent, a line each.
    pub notes: Vec<String>,
}

/// A test whose input a validator refuses.
#[derive(Serialize)]
pub(crate) struct InvalidInput {
    pub test: String,
    #[serde(flatten)]
    pub refusal: Refusal,
}

pub(crate) fn is_icpc(problem: &Problem) -> bool {
    !matches!(problem.format, Format::Plain | Format::Polygon)
}

pub(crate) async fn invalid_inputs(
    engine: &Engine,
    problem: &Problem,
) -> Result<Vec<InvalidInput>> {
    if problem.input_validators.is_empty() {
        return Ok(Vec::new());
    }
    let judging = Judging::new(engine, problem);
    let check = async |test: &Test| {
        let refusal = judging.validate(test, ValidateAs::default()).await?.refusal;
        let test = test.name.clone();
        Ok(refusal.map(|refusal| InvalidInput { test, refusal }))
    };
    let jobs = problem.tests.iter().map(check);
    let checked = in_parallel(engine, "validating inputs", jobs).await?;
    Ok(checked.into_iter().flatten().collect())
}

/// Writes the pack in `version`, or else in the package's own, and puts it in place.
pub(crate) async fn write(
    engine: &Engine,
    problem: &Problem,
    version: Option<Version>,
    seed: u64,
    target: Target,
) -> Result<Written> {
    let kept_format = match (problem.format, version) {
        (Format::IcpcDraft, None) => Some("2023-07-draft"),
        (Format::IcpcLegacy, None | Some(Version::Legacy)) => Some(Version::Legacy.name()),
        (Format::Icpc2025, None | Some(Version::Current)) => Some(Version::Current.name()),
        _ => None,
    };
    target.keep_apart_from(&problem.root, kept_format.is_none())?;
    let mut notes = Vec::new();
    let mut tree = Tree::default();
    if is_icpc(problem) {
        tree = Tree::of_package(&problem.root, target.path(), &mut notes)?;
        for (path, data) in &problem.generated {
            tree.add(path, data.clone());
        }
    }
    let format = match kept_format {
        Some(format) => format,
        None => {
            let version = version.unwrap_or(Version::Current);
            tree = convert::to(version, engine, problem, &tree, &mut notes).await?;
            version.name()
        }
    };
    let manifest = blank_manifest(problem, seed);
    if manifest.bundled.is_some() && format == Version::Current.name() {
        excuse_empty_answers(problem, &mut tree);
    }
    let written = Written { format, seed: manifest.seed, files: tree.0.len() + 1, notes };
    let (label, done, total) = ("writing the pack", 0, 0);
    engine.emit(Event::Progress { label, done, total });
    let write = if target.is_zip() { write::zip } else { write::folder };
    let (draft, shown) = (target.draft(), target.shown().to_owned());
    blocking(move || write(&tree, manifest, &draft, &shown)).await?;
    target.install()?;
    Ok(written)
}

/// BAPCtools fails a batch package over an empty answer, unless the package's own settings allow it.
fn excuse_empty_answers(problem: &Problem, tree: &mut Tree) {
    const SETTINGS: &str = "# One test rightly prints nothing, which these checks take for a mistake.\n\
        no_test_case_sanity_checks: true\n";
    let is_empty = |test: &Test| test.answer.size().is_ok_and(|size| size == 0);
    if problem.interactor.is_none() && problem.tests.iter().any(is_empty) {
        tree.add_text(".bapctools.yaml", SETTINGS);
    }
}

fn blank_manifest(problem: &Problem, seed: u64) -> Manifest {
    let bundled = problem.generators.iter().find_map(|generator| match generator {
        Generator::Bundled(name) => Some((*name).to_owned()),
        Generator::Command { .. } => None,
    });
    // A copy of a pack has the tests of the seed that the pack was written with.
    let earlier = Manifest::read(&problem.root).ok().flatten();
    Manifest {
        schema: manifest::SCHEMA,
        problem: problem.name.clone(),
        seed: earlier.map_or(bundled.is_some().then_some(seed), |earlier| earlier.seed),
        bundled,
        sha256: manifest::Hashes::new(),
    }
}
