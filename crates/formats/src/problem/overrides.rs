//! What the user changes in a problem.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use judge_model::compare::{Comparison, IGNORE_CASE};
use judge_model::{Error, Helper, Kind, Match, Protocol, Result, Text};

use crate::harness;
use crate::problem::{Format, Generator, Problem};

/// What the user lays over a problem.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub time_limit: Option<Duration>,
    pub memory_limit_mib: Option<u64>,
    pub output_limit_mib: Option<u64>,
    pub checker: Option<Helper>,
    pub interactor: Option<Helper>,
    /// Absolute or relative, for the token comparison.
    pub tolerance: Option<f64>,
    /// How output is compared where there is no checker.
    pub matching: Option<Match>,
    pub ignores_case: bool,
    pub ignores_exit_status: bool,
    /// Python's `input` prints no prompt.
    pub omits_prompts: bool,
    /// Files that a solution may use in place of stdin and stdout.
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    /// For a plain folder that states none.
    pub usual_time_limit: Option<Duration>,
    pub usual_memory_limit_mib: Option<u64>,
    /// A plain folder's input without an answer is no error: the caller never judges it.
    pub allows_unanswered: bool,
    /// Nor is a plain folder without tests: the caller brings an input.
    pub allows_no_tests: bool,
    pub text: Text,
    /// The seed of a bundled problem's random tests.
    pub seed: u64,
    /// The caller does not judge against the time limit, so do not derive one.
    pub skip_time_limit: bool,
    /// The caller shows the problem's warnings, so send none of them as events.
    pub shows_warnings: bool,
    /// The caller works on the package itself, so a slip in its solutions or validators is an error.
    pub needs_all_parts: bool,
    /// A bundled name means that problem even where an untouched pack of it has the name.
    pub sees_through_packs: bool,
}

impl Overrides {
    pub(crate) fn apply(&self, problem: &mut Problem) -> Result<()> {
        let limits = &mut problem.limits;
        limits.time = self.time_limit.unwrap_or(limits.time);
        limits.memory_mib = self.memory_limit_mib.unwrap_or(limits.memory_mib);
        limits.output_mib = self.output_limit_mib.unwrap_or(limits.output_mib);
        problem.timing.derived &= self.time_limit.is_none();
        problem.text = self.text;
        let has_helper = self.checker.is_some() || self.interactor.is_some();
        if has_helper && matches!(problem.kind, Kind::Unit { .. }) {
            return Err(Error::at(&problem.name, "unit tests take no checker or interactor"));
        }
        self.replace_helpers(problem)?;
        self.name_files(problem)?;
        self.forgive(problem)?;
        self.compare(problem)
    }

    fn forgive(&self, problem: &mut Problem) -> Result<()> {
        let is_batch = matches!(problem.kind, Kind::Batch { .. });
        if (self.ignores_exit_status || self.omits_prompts) && !is_batch {
            let cause = "only a batch problem can ignore the exit status or omit prompts";
            return Err(Error::at(&problem.name, cause));
        }
        problem.ignores_exit_status |= self.ignores_exit_status;
        if self.omits_prompts {
            problem.build.python_harness.get_or_insert_with(harness::without_prompts);
        }
        Ok(())
    }

    fn compare(&self, problem: &mut Problem) -> Result<()> {
        let flag = match self {
            Self { tolerance: Some(_), .. } => "--tolerance",
            Self { matching: Some(_), .. } => "--match",
            Self { ignores_case: true, .. } => "--ignore-case",
            _ => return Ok(()),
        };
        let judge = match problem.kind {
            Kind::Unit { .. } => Some("unit tests"),
            _ => problem.referees().next().map(|_| "a checker or an interactor"),
        };
        if let Some(judge) = judge {
            let name = &problem.name;
            return Err(Error::input(format!(
                "{flag} is for comparing tokens, but {name} has {judge}"
            )));
        }
        edit_checker_args(problem, |args| {
            if let Some(matching) = self.matching {
                *args = matching.laid_over(args);
            }
            args.extend(self.ignores_case.then(|| IGNORE_CASE.to_owned()));
            self.tolerance.into_iter().for_each(|tolerance| set_tolerance(args, tolerance));
        });
        let mut all =
            problem.tests.iter().map(|it| Comparison::from_args(&it.settings.checker_args));
        all.find_map(Result::err).map_or(Ok(()), |cause| Err(Error::at(&problem.name, cause)))
    }

    fn name_files(&self, problem: &mut Problem) -> Result<()> {
        let mut names = self.input_file.iter().chain(&self.output_file);
        if names.clone().next().is_none() {
            return Ok(());
        }
        if let Some(name) =
            names.find(|name| name.contains(['/', '\0']) || name.trim_matches('.').is_empty())
        {
            return Err(Error::input(format!(
                "`{}` is not the name of a file",
                name.escape_debug()
            )));
        }
        let Kind::Batch { input_file, output_file } = &mut problem.task.kind else {
            return Err(Error::input(format!(
                "only a batch problem can name files; {} is not one",
                problem.name
            )));
        };
        *input_file = self.input_file.clone().or(input_file.take());
        *output_file = self.output_file.clone().or(output_file.take());
        match input_file == output_file {
            true => Err(Error::input("the input file and the output file must differ")),
            false => Ok(()),
        }
    }

    fn replace_helpers(&self, problem: &mut Problem) -> Result<()> {
        let protocol = |problem: &Problem| problem.referees().next().map(|helper| helper.protocol);
        let before = protocol(problem);
        if let Some(interactor) = &self.interactor {
            problem.checkers.retain(|checker| {
                (checker.protocol, interactor.protocol) == (Protocol::Testlib, Protocol::Testlib)
            });
            let (processes, opens_fifos) = match problem.kind {
                Kind::Communication { processes, opens_fifos, .. } => (processes, opens_fifos),
                _ => (1, false),
            };
            problem.kind = match interactor.clone() {
                manager @ Helper { protocol: Protocol::Cms, .. } => {
                    Kind::Communication { manager, processes, opens_fifos }
                }
                interactor => Kind::Interactive(interactor),
            };
        }
        if let Some(checker) = &self.checker {
            if problem.interactor().is_some_and(|interactor| interactor.protocol == Protocol::Icpc)
            {
                return Err(Error::input(
                    "--checker has nothing to check: an ICPC interactor gives the verdict itself",
                ));
            }
            problem.checkers = vec![checker.clone()];
        }
        // The package's arguments were meant for another kind of program.
        let is_polygons = problem.format == Format::Polygon && self.checker.is_some();
        if protocol(problem) != before || is_polygons {
            edit_checker_args(problem, Vec::clear);
        }
        Ok(())
    }
}

fn set_tolerance(args: &mut Vec<String>, tolerance: f64) {
    // Only tokens can be compared as numbers.
    for arg in args.iter_mut().filter(|arg| *arg == "tokens_by_line") {
        "case_sensitive".clone_into(arg);
    }
    while let Some(flag) = args.iter().position(|arg| arg.starts_with("float_")) {
        args.drain(flag..args.len().min(flag + 2));
    }
    args.extend(["float_tolerance".to_owned(), format!("{tolerance:e}")]);
}

/// Tests that shared their settings still do.
fn edit_checker_args(problem: &mut Problem, edit: impl Fn(&mut Vec<String>)) {
    let mut edited = HashMap::new();
    let cases = problem.validator_cases.iter_mut().map(|case| &mut case.test);
    let tests = problem.task.tests_mut().iter_mut().chain(cases).map(|test| &mut test.settings);
    let generators = problem.generators.iter_mut().filter_map(|generator| match generator {
        Generator::Command { settings, .. } => Some(settings),
        Generator::Bundled(_) => None,
    });
    for settings in tests.chain(generators) {
        // The old settings are kept, so that no new ones take their address.
        let (_, new) = edited.entry(Arc::as_ptr(settings)).or_insert_with(|| {
            let mut new = settings.clone();
            edit(&mut Arc::make_mut(&mut new).checker_args);
            (settings.clone(), new)
        });
        *settings = new.clone();
    }
}
