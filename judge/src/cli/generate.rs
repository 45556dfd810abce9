//! `judge gen`.

use std::path::{Path, PathBuf};

use judge_engine::Engine;
use judge_export::pack;
use judge_export::pack::{InvalidInput, Target, Version, Written};
use judge_formats::files::{archive, manifest};
use judge_formats::jury::Jury;
use judge_formats::load::contest;
use judge_formats::{Overrides, Problem, Purpose};
use judge_model::{Error, Result, SCHEMA, Text, text};
use serde_json::{Value, json};

use super::args::{Choices, ProblemFlags, choice};
use super::console::Console;
use super::{Context, Status, remedy};

const EXAMPLES: &str = "\
Examples:
  judge gen portal --out portal                    a bundled problem as an ICPC package
  judge gen portal --out portal.zip --seed 7       other random tests, zipped
  judge gen portal --out portal --format legacy    the version that problemtools reads
  judge gen contest/sum --out sum                  a package with the tests of its generators.yaml
  judge gen contest --out packs --zip              a zip for each package in a folder
  judge gen polygon.zip --out sum                  a Polygon package as an ICPC package
  judge gen tests --out sum --time-limit 1         a folder of .in and .ans files

The options for limits and checking apply only to problems that are not ICPC packages.";
const VERSIONS: Choices<Version> = &[
    ("2025-09", Version::Current, "The current version, which BAPCtools reads"),
    ("legacy", Version::Legacy, "The older version, which problemtools reads"),
];
const INVALID_INPUTS_SHOWN: usize = 10;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A bundled problem, a package's folder or zip, a contest's folder of packages, or a folder of input and answer files
    problem: PathBuf,
    /// Where to write the package; a zip if it ends in .zip
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Write a zip of each package
    #[arg(long)]
    zip: bool,
    /// The seed of a bundled problem's random tests [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The version of the ICPC format [default: an ICPC package's own, else 2025-09]
    #[arg(long, value_name = "VERSION", ignore_case = true, value_parser = choice(VERSIONS))]
    format: Option<Version>,
    #[command(flatten)]
    flags: ProblemFlags,
}

pub(super) async fn main(args: Args, context: &Context) -> Result<Status> {
    let (engine, console) = (context.engine().await?.for_many_programs(), &context.console);
    let packages = contest::packages(&engine, &args.problem)?;
    if packages.len() < 2 {
        let mut out = args.out.clone();
        if args.zip && !archive::has_zip_extension(&out) {
            out.as_mut_os_string().push(".zip");
        }
        let (status, document) = generate(&args, &engine, console, &args.problem, &out).await?;
        console.document(&document);
        return Ok(status);
    }
    let (mut worst, mut documents) = (Status::Passed, Vec::new());
    for (package, out) in packages.iter().zip(places(&args, &packages)?) {
        let (status, document) =
            generate(&args, &engine, console, package, &out).await.unwrap_or_else(|error| {
                let problem = package.file_name().unwrap_or_default().to_string_lossy();
                let message = remedy::with_advice(&error);
                console.error(&format!("{problem}: {message}"));
                ((&error).into(), json!({"problem": problem, "written": false, "error": message}))
            });
        worst = worst.max(status);
        documents.push(document);
    }
    console.document(
        &json!({"schema": SCHEMA, "written": worst == Status::Passed, "problems": documents}),
    );
    Ok(worst)
}

/// Where each problem of a contest goes.
fn places(args: &Args, packages: &[PathBuf]) -> Result<Vec<PathBuf>> {
    if archive::has_zip_extension(&args.out) {
        let cause = "a contest's packs go into a folder; add --zip for a zip of each";
        return Err(Error::at(&args.out, cause));
    }
    if args
        .out
        .canonicalize()
        .is_ok_and(|out| args.problem.canonicalize().is_ok_and(|it| it == out))
    {
        return Err(Error::at(
            &args.out,
            "the packs would be written inside the contest's folder; choose another --out",
        ));
    }
    let mut places = Vec::new();
    for package in packages {
        let name = if package.is_dir() { package.file_name() } else { package.file_stem() };
        let mut name = name.unwrap_or_default().to_owned();
        name.push(if args.zip { ".zip" } else { "" });
        let place = args.out.join(name);
        if places.contains(&place) {
            return Err(Error::at(package, "another package of the contest has the same name"));
        }
        places.push(place);
    }
    Ok(places)
}

async fn generate(
    args: &Args,
    engine: &Engine,
    console: &Console,
    path: &Path,
    out: &Path,
) -> Result<(Status, Value)> {
    let target = Target::claim(out)?;
    let purpose = Purpose {
        // Only the legacy version files solutions by how they fare.
        skips_time_limit: args.format != Some(Version::Legacy),
        shows_warnings: true,
        needs_all_parts: true,
        // Else a second `gen portal --out portal` would copy the first, whatever its seed.
        prefers_bundled: true,
        ..Purpose::default()
    };
    let overrides =
        Overrides { seed: args.seed.unwrap_or_default(), purpose, ..args.flags.overrides()? };
    let problem = judge_formats::load(engine, path, &overrides).await?;
    refuse_lost_flags(&args.flags, &problem, path)?;
    let warn = |warning: &str| {
        if path == args.problem {
            console.warn(warning)
        } else {
            console.warn(&format!("{}: {warning}", problem.task.name))
        }
    };
    problem.warnings.iter().chain(&problem.unsteady_generators).for_each(|it| warn(it));

    let invalid = pack::invalid_inputs(engine, &problem).await?;
    if !invalid.is_empty() {
        return Ok((Status::Failed, report_invalid(console, &problem, &invalid)));
    }
    let is_verified = Jury::new(engine, &problem).was_found_sound(false).await?;
    let written = pack::write(engine, &problem, args.format, overrides.seed, target).await?;
    console.end_progress();
    if args.seed.is_some() && args.seed != written.seed {
        warn("--seed has no effect: only a bundled problem's tests depend on it");
    }
    written.notes.iter().for_each(|note| warn(note));
    if problem.task.text == Text::Exact {
        warn("the pack has the exact bytes, but cannot say so; judge it with --exact-bytes too");
    }
    if problem.timing.derived {
        warn(
            "the pack has no time limit, so each tool derives its own; `judge verify` prints the line to add to problem.yaml",
        );
    }
    let has_parts_to_verify =
        !(problem.solutions.is_empty() && problem.input_validators.is_empty());
    if has_parts_to_verify
        && !is_verified
        && judge_formats::load::bundled_name(path, &overrides).is_none()
    {
        warn("this package has not passed `judge verify` since its last change");
    }
    let mut document = report_written(console, out, &problem, &written);
    document["verified"] = is_verified.into();
    Ok((Status::Passed, document))
}

/// A pack that dropped a flag would give other verdicts than the user asked for.
fn refuse_lost_flags(flags: &ProblemFlags, problem: &Problem, path: &Path) -> Result<()> {
    for (flag, _) in flags.given() {
        let cause = match &*flag {
            // These say how the files are read, and the pack is written from what was read.
            "--encoding" | "--exact-bytes" => continue,
            _ if problem.is_icpc() => format!(
                "an ICPC package keeps its own limits and checker; drop {flag} and edit the pack"
            ),
            "--input-file" | "--output-file" | "--files-only" => {
                format!("an ICPC package has only stdin and stdout; drop {flag}")
            }
            // The conversion keeps each of the others, or refuses it.
            _ => continue,
        };
        return Err(Error::at(path, cause));
    }
    Ok(())
}

fn report_invalid(console: &Console, problem: &Problem, invalid: &[InvalidInput]) -> Value {
    console.end_progress();
    for InvalidInput { test, refusal } in invalid.iter().take(INVALID_INPUTS_SHOWN) {
        let (validator, message) = (&refusal.validator, &refusal.message);
        console.line(text::one_line(format!("{test} is refused by {validator}: {message}"), 400));
    }
    let count = text::count(invalid.len(), "invalid input");
    console.line(format!("{count}, so nothing was written"));
    json!({
        "schema": SCHEMA,
        "problem": problem.task.name,
        "written": false,
        "invalid_inputs": invalid,
    })
}

fn report_written(console: &Console, out: &Path, problem: &Problem, written: &Written) -> Value {
    let out = out.to_string_lossy();
    let seed = written.seed.map_or_else(String::new, |seed| format!(" from seed {seed}"));
    console.line(text::printable(format!(
        "wrote {out}: {} as an ICPC {} package, {}{seed}, {} with hashes in {}",
        problem.task.name,
        written.format,
        text::count(problem.task.tests.len(), "test"),
        text::count(written.files, "file"),
        manifest::FILE_NAME,
    )));
    json!({
        "schema": SCHEMA,
        "problem": problem.task.name,
        "written": true,
        "out": out,
        "format": written.format,
        "seed": written.seed,
        "tests": problem.task.tests.len(),
        "files": written.files,
        "nondeterministic_generators": problem.unsteady_generators,
        "notes": written.notes,
    })
}
