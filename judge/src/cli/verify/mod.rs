//! `judge verify`.

mod junit;
mod page;
mod print;
mod subtasks;
mod table;
mod time_limit;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use globset::{Glob, GlobBuilder};
use judge_engine::Engine;
use judge_formats::problem::Reference;
use judge_formats::{Overrides, Problem, Purpose};
use judge_model::{Error, Result, SCHEMA, text};
use serde::Serialize;

use super::args::ProblemFlags;
use super::console::Console;
use super::{Context, Status, remedy};
use judge_authoring::verify;
use judge_authoring::verify::{Options, Row, Scope, Soundness, Verification};

const EXAMPLES: &str = "\
Examples:
  judge verify portal                        a bundled problem
  judge verify .                             the package in this folder
  judge verify sum.zip --html sum.html       also write the results as a page
  judge verify sum --solution 'accepted/*'   only some of the solutions
  judge verify sum --test 'secret/large*'    only some of the tests
  judge verify contest/                      every package and zip in a folder
  judge verify . --strict --junit out.xml    for CI

The exit status is 1 if the package has a fault, or with --strict a warning.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A bundled problem, a package's folder or zip, or a contest's folder or zip of packages
    problem: PathBuf,
    /// Run only the solutions whose path, folder or file name matches; may be repeated
    #[arg(long, value_name = "GLOB", value_parser = glob)]
    solution: Vec<Glob>,
    /// Use only the tests with this name, in this group or matching this pattern; may be repeated
    #[arg(long, value_name = "GLOB")]
    test: Vec<String>,
    /// Multiply the stated time limit, on a machine that is slower than the jury's
    #[arg(long, value_name = "N", value_parser = factor)]
    time_factor: Option<f64>,
    /// Also write the results as one HTML page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    flags: ProblemFlags,
}

/// One problem of a contest.
#[derive(Serialize)]
#[serde(untagged)]
enum Member {
    Verified(Box<Verification>),
    Failed {
        problem: String,
        status: Soundness,
        error: String,
        #[serde(skip)]
        exit: Status,
    },
}

#[derive(Serialize)]
struct Contest<'a> {
    schema: u32,
    status: Soundness,
    problems: &'a [Member],
}

pub(super) async fn main(args: Args, context: &Context) -> Result<Status> {
    let engine = context.engine().await?.for_many_programs();
    let console = &context.console;
    let packages = judge_formats::load::contest::packages(&engine, &args.problem)?;
    let members = if packages.is_empty() {
        let mut problem = judge_formats::load(&engine, &args.problem, &args.overrides()?).await?;
        let scope = args.narrow(&mut problem)?;
        let solutions = args.select(&problem);
        if solutions.is_empty() {
            args.refuse_globs(problem.solutions.iter().map(|solution| &*solution.source.name))?;
        }
        let verification = args.verify(&engine, console, &problem, &solutions, scope).await?;
        print::verification(console, &verification, false);
        console.document(&verification);
        vec![Member::Verified(verification.into())]
    } else {
        verify_contest(&args, &engine, console, &packages).await?
    };
    if let Some(path) = &args.html {
        page::write(path, &members)?;
    }
    if let Some(path) = &args.junit {
        junit::write(path, &members, args.strict)?;
    }
    let status = members.iter().map(Member::exit).max().unwrap_or(Status::Passed);
    if status == Status::Passed && args.strict && members.iter().any(Member::has_warnings) {
        console.line("failed by --strict; fix the warnings, or silence them in judge.yaml");
        return Ok(Status::Failed);
    }
    let is_unchecked = |member: &Member| member.status() == Soundness::Unchecked;
    if status == Status::Passed && args.strict && members.iter().any(is_unchecked) {
        console.line("failed by --strict; add an accepted solution or an input validator to check");
        return Ok(Status::Failed);
    }
    Ok(status)
}

async fn verify_contest(
    args: &Args,
    engine: &Engine,
    console: &Console,
    packages: &[PathBuf],
) -> Result<Vec<Member>> {
    let overrides = args.overrides()?;
    let mut members = Vec::new();
    let mut any_selected = false;
    for path in packages {
        let verified = async {
            let mut problem = judge_formats::load(engine, path, &overrides).await?;
            let scope = args.narrow(&mut problem)?;
            let solutions = args.select(&problem);
            any_selected |= !solutions.is_empty();
            args.verify(engine, console, &problem, &solutions, scope).await
        };
        members.push(match verified.await {
            Ok(verification) => {
                print::verification(console, &verification, true);
                console.line("");
                Member::Verified(verification.into())
            }
            Err(error) => {
                let member = Member::failed(path, &error);
                console.error(&format!("{}: {}", member.name(), remedy::with_advice(&error)));
                member
            }
        });
    }
    if !any_selected {
        args.refuse_globs([])?;
    }
    print::contest(console, &members);
    console.document(&Contest {
        schema: SCHEMA,
        status: members.iter().map(Member::status).max().unwrap_or(Soundness::Unchecked),
        problems: &members,
    });
    Ok(members)
}

fn factor(text: &str) -> Result<f64, &'static str> {
    let factor = text.trim().parse().ok().filter(|factor| (0.01..=100.0).contains(factor));
    factor.ok_or("expected a number from 0.01 to 100, such as 2 or 1.5")
}

fn glob(text: &str) -> Result<Glob, globset::Error> {
    let text = text.trim_start_matches("./").trim_end_matches('/');
    let text = text.rsplit_once("submissions/").map_or(text, |(_, inside)| inside);
    GlobBuilder::new(text).case_insensitive(true).build()
}

impl Args {
    fn overrides(&self) -> Result<Overrides> {
        let purpose = Purpose { shows_warnings: true, needs_all_parts: true, ..Purpose::default() };
        Ok(Overrides { purpose, ..self.flags.overrides()? })
    }

    fn narrow(&self, problem: &mut Problem) -> Result<Scope> {
        let mut scope = Scope::default();
        if !self.test.is_empty() {
            let tests = super::run::select(problem, &self.test)?;
            scope.keep_tests(problem, &tests);
        }
        if let Some(factor) = self.time_factor {
            scope.stretch_time(problem, factor);
        }
        Ok(scope)
    }

    async fn verify(
        &self,
        engine: &Engine,
        console: &Console,
        problem: &Problem,
        solutions: &[&Reference],
        scope: Scope,
    ) -> Result<Verification> {
        // A terminal has a progress bar, and a log would stay empty until the end.
        let is_log = !std::io::stdout().is_terminal();
        let on_solution = &|row: &Row| {
            if is_log {
                print::progress(console, &problem.task.name, row);
            }
        };
        let options = Options { scope, whole_reports: self.html.is_some(), on_solution };
        verify::verify(engine, problem, solutions, options).await
    }

    fn select<'a>(&self, problem: &'a Problem) -> Vec<&'a Reference> {
        let matchers = Vec::from_iter(self.solution.iter().map(Glob::compile_matcher));
        let is_selected = |solution: &&Reference| {
            let name = &*solution.source.name;
            let mut names = name.split('/').chain([name]);
            matchers.is_empty() || names.any(|name| matchers.iter().any(|glob| glob.is_match(name)))
        };
        problem.solutions.iter().filter(is_selected).collect()
    }

    /// For when no solution was selected: fails if `--solution` is the reason.
    fn refuse_globs<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let Some(glob) = self.solution.first() else {
            return Ok(());
        };
        let names = names.into_iter().flat_map(|name| name.split('/').chain([name]));
        let hint = text::nearest(glob.glob(), names).map(|name| format!("; did you mean {name}?"));
        let hint = hint.unwrap_or_default();
        Err(Error::input(format!("no solution matches --solution {glob}{hint}")))
    }
}

impl Member {
    fn failed(path: &Path, error: &Error) -> Self {
        Self::Failed {
            problem: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            status: Soundness::Error,
            error: remedy::with_advice(error),
            exit: error.into(),
        }
    }

    fn name(&self) -> &str {
        match self {
            Self::Verified(verification) => &verification.problem,
            Self::Failed { problem, .. } => problem,
        }
    }

    fn status(&self) -> Soundness {
        match self {
            Self::Verified(verification) => verification.status,
            Self::Failed { status, .. } => *status,
        }
    }

    fn has_warnings(&self) -> bool {
        matches!(self, Self::Verified(verification) if !verification.warnings.is_empty())
    }

    fn exit(&self) -> Status {
        match self {
            Self::Failed { exit, .. } => *exit,
            _ if self.status() == Soundness::Unsound => Status::Failed,
            _ => Status::Passed,
        }
    }
}
