//! Writes a problem as a complete ICPC package: `judge gen`.
//!
//! An ICPC package that keeps its version is copied, with its generated tests.
//! Any other, and one that mixes the versions, is written anew from the [`Problem`], by [`convert`].

mod adapter;
mod convert;
mod copy;
mod latex;
mod target;
mod tree;
mod write;

use judge_engine::{Engine, blocking};
use judge_model::{Result, Test};
use serde::Serialize;
pub use target::Target;
use tree::Tree;

use judge_formats::files::archive::has_zip_extension;
use judge_formats::files::manifest::{self, Manifest};
use judge_formats::jury::Jury;
use judge_formats::jury::parallel::in_parallel;
use judge_formats::jury::validate::{Refusal, ValidateAs};
use judge_formats::problem::{Format, Generator, Problem, marks};

/// The versions of the ICPC format that can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    /// The current version, which BAPCtools reads.
    Current,
    /// The older version, which problemtools reads.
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
pub struct Written {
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
pub struct InvalidInput {
    pub test: String,
    #[serde(flatten)]
    pub refusal: Refusal,
}

pub async fn invalid_inputs(engine: &Engine, problem: &Problem) -> Result<Vec<InvalidInput>> {
    if problem.input_validators.is_empty() {
        return Ok(Vec::new());
    }
    let jury = Jury::new(engine, problem);
    let check = async |test: &Test| {
        let refusal = jury.validate(test, ValidateAs::default()).await?.refusal;
        let test = test.name.clone();
        Ok(refusal.map(|refusal| InvalidInput { test, refusal }))
    };
    let jobs = problem.task.tests.iter().map(check);
    let checked = in_parallel(engine, "validating inputs", jobs).await?;
    Ok(checked.into_iter().flatten().collect())
}

/// Writes the pack in `version`, or else in the package's own, and puts it in place.
pub async fn write(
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
    if problem.is_icpc() {
        tree = Tree::of_package(&problem.root, &target.path, &mut notes)?;
        for (path, data) in &problem.generated {
            tree.add(path, data.clone());
        }
    }
    let format = match kept_format {
        Some(format) => {
            let is_in_place = target.keep_apart_from(&problem.root, true).is_err();
            tree = in_own_version(engine, problem, tree, is_in_place, &mut notes).await?;
            format
        }
        None => {
            let version = version.unwrap_or(Version::Current);
            tree = convert::to(version, engine, problem, &tree, &mut notes).await?;
            version.name()
        }
    };
    if let Some(version) =
        [Version::Legacy, Version::Current].into_iter().find(|it| it.name() == format)
    {
        notes.extend(latex::from_markdown(engine, problem, version, &mut tree).await?);
    }
    let manifest = blank_manifest(problem, seed);
    if format == Version::Current.name() {
        add_bapctools_settings(problem, manifest.bundled.is_some(), &mut tree);
    }
    let written = Written { format, seed: manifest.seed, files: tree.0.len() + 1, notes };
    engine.progress("writing the pack", 0, 0);
    let write = if has_zip_extension(&target.shown) { write::zip } else { write::folder };
    let (draft, shown, text) = (target.draft(), target.shown.clone(), problem.task.text);
    blocking(move || write(&tree, text, manifest, &draft, &shown)).await?;
    target.install()?;
    Ok(written)
}

async fn in_own_version(
    engine: &Engine,
    problem: &Problem,
    mut tree: Tree,
    is_in_place: bool,
    notes: &mut Vec<String>,
) -> Result<Tree> {
    let is_legacy = problem.format == Format::IcpcLegacy;
    if let Some(part) = copy::foreign_part(problem, &tree) {
        let version = if is_legacy { Version::Legacy } else { Version::Current };
        let foreign = format!("{part} is not of ICPC {}", version.name());
        let mut losses = vec![format!("{foreign}, so the package is converted")];
        let anew = if is_in_place {
            None
        } else {
            convert::to(version, engine, problem, &tree, &mut losses).await.ok()
        };
        if let Some(anew) = anew {
            notes.extend(losses);
            return Ok(anew);
        }
        notes.push(format!("{foreign}, and other tools may miss it; change it in the package"));
    }
    copy::complete_programs(engine, problem, &mut tree)?;
    Ok(tree)
}

fn add_bapctools_settings(problem: &Problem, is_bundled: bool, tree: &mut Tree) {
    let mut settings = String::new();
    let is_empty = |test: &Test| test.answer.size().is_ok_and(|size| size == 0);
    if is_bundled && problem.task.interactor().is_none() && problem.task.tests.iter().any(is_empty)
    {
        settings += "# One test rightly prints nothing, which these checks take for a mistake.\n\
            no_test_case_sanity_checks: true\n";
    }
    if tree.0.contains_key(marks::GENERATORS) {
        settings += "# The tests are all here. Generating would delete those that generators.yaml does not list.\n\
            no_generate: true\n";
    }
    if !settings.is_empty() {
        tree.add_text(".bapctools.yaml", &settings);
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
        problem: problem.task.name.clone(),
        seed: earlier.map_or(bundled.is_some().then_some(seed), |earlier| earlier.seed),
        bundled,
        sha256: manifest::Hashes::new(),
    }
}
