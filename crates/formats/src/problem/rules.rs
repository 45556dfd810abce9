//! The rules of judging that a user can state, on the command line or in `tests.yaml`.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use judge_model::compare::{Comparison, IGNORE_CASE};
use judge_model::{Error, Helper, Kind, Match, Protocol, Result, Text};

use crate::files::yaml::Yaml;
use crate::harness;
use crate::problem::{Format, Generator, Problem};

/// The keys of `tests.yaml` about a folder's own programs.
pub(crate) const PROGRAM_KEYS: [&str; 6] =
    ["checker", "interactor", "protocol", "generator", "reference", "validator"];

/// Rules of judging. What is left unset stays as the problem has it.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub time_limit: Option<Duration>,
    pub memory_limit_mib: Option<u64>,
    pub output_limit_mib: Option<u64>,
    pub checker: Option<Helper>,
    pub interactor: Option<Helper>,
    /// For the checker and the interactor that `tests.yaml` names. Those above have their own.
    pub protocol: Option<Protocol>,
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
    /// The solution must use those files, as on USACO.
    pub uses_only_files: bool,
    /// How the bytes of sources and tests are read.
    pub text: Text,
}

impl Rules {
    /// The keys that [`read`](Self::read) understands.
    pub(crate) const KEYS: [&str; 11] = [
        "time_limit",
        "memory_limit",
        "output_limit",
        "tolerance",
        "match",
        "ignore_case",
        "ignore_exit_status",
        "omit_prompts",
        "input_file",
        "output_file",
        "files_only",
    ];

    /// The rules that a map states, apart from those that name a program.
    pub(crate) fn read(yaml: &Yaml) -> Result<Self> {
        let switch = |key| yaml.get(key).map_or(Ok(false), Yaml::flag);
        let name = |key| yaml.get(key).map(|it| it.text().map(str::to_owned)).transpose();
        let matches = Match::ALL.map(|(name, matching, _)| (name, matching));
        Ok(Self {
            time_limit: yaml.get("time_limit").map(Yaml::seconds).transpose()?,
            memory_limit_mib: yaml.get("memory_limit").map(Yaml::mebibytes).transpose()?,
            output_limit_mib: yaml.get("output_limit").map(Yaml::mebibytes).transpose()?,
            checker: None,
            interactor: None,
            protocol: None,
            tolerance: yaml.get("tolerance").map(|it| it.number_in(0.0, 1.0)).transpose()?,
            matching: yaml.get("match").map(|it| it.choice(&matches)).transpose()?,
            ignores_case: switch("ignore_case")?,
            ignores_exit_status: switch("ignore_exit_status")?,
            omits_prompts: switch("omit_prompts")?,
            input_file: name("input_file")?,
            output_file: name("output_file")?,
            uses_only_files: switch("files_only")?,
            text: Text::default(),
        })
    }

    /// These rules, with `others` for what they leave unset.
    pub fn over(self, mut others: Self) -> Self {
        if self.has_referee() {
            others.forget_comparison();
        }
        Self {
            time_limit: self.time_limit.or(others.time_limit),
            memory_limit_mib: self.memory_limit_mib.or(others.memory_limit_mib),
            output_limit_mib: self.output_limit_mib.or(others.output_limit_mib),
            checker: self.checker.or(others.checker),
            interactor: self.interactor.or(others.interactor),
            protocol: self.protocol.or(others.protocol),
            tolerance: self.tolerance.or(others.tolerance),
            matching: self.matching.or(others.matching),
            ignores_case: self.ignores_case || others.ignores_case,
            ignores_exit_status: self.ignores_exit_status || others.ignores_exit_status,
            omits_prompts: self.omits_prompts || others.omits_prompts,
            input_file: self.input_file.or(others.input_file),
            output_file: self.output_file.or(others.output_file),
            uses_only_files: self.uses_only_files || others.uses_only_files,
            text: self.text,
        }
    }

    /// Drops the rules for comparing tokens, which a checker or an interactor replaces.
    pub(crate) fn forget_comparison(&mut self) {
        self.tolerance = None;
        self.matching = None;
        self.ignores_case = false;
    }

    /// Whether a checker or an interactor is named.
    pub fn has_referee(&self) -> bool {
        self.checker.is_some() || self.interactor.is_some()
    }

    pub fn apply(&self, problem: &mut Problem) -> Result<()> {
        let limits = &mut problem.task.limits;
        limits.time = self.time_limit.unwrap_or(limits.time);
        limits.memory_mib = self.memory_limit_mib.unwrap_or(limits.memory_mib);
        limits.output_mib = self.output_limit_mib.unwrap_or(limits.output_mib);
        problem.timing.derived &= self.time_limit.is_none();
        problem.task.text = self.text;
        if self.has_referee() && matches!(problem.task.kind, Kind::Unit { .. }) {
            return Err(Error::at(&problem.task.name, "unit tests take no checker or interactor"));
        }
        self.replace_helpers(problem)?;
        self.name_files(problem)?;
        problem.task.uses_only_files |= self.uses_only_files;
        self.set_leniency(problem)?;
        self.set_comparison(problem)
    }

    fn set_leniency(&self, problem: &mut Problem) -> Result<()> {
        let is_batch = matches!(problem.task.kind, Kind::Batch { .. });
        if (self.ignores_exit_status || self.omits_prompts) && !is_batch {
            let cause = "only a batch problem can ignore the exit status or omit prompts";
            return Err(Error::at(&problem.task.name, cause));
        }
        problem.task.ignores_exit_status |= self.ignores_exit_status;
        if self.omits_prompts {
            problem.task.build.python_harness.get_or_insert_with(harness::without_prompts);
        }
        Ok(())
    }

    fn set_comparison(&self, problem: &mut Problem) -> Result<()> {
        let rule = match self {
            Self { tolerance: Some(_), .. } => "a tolerance",
            Self { matching: Some(_), .. } => "a way to match",
            Self { ignores_case: true, .. } => "ignoring case",
            _ => return Ok(()),
        };
        let judge = match problem.task.kind {
            Kind::Unit { .. } => Some("unit tests"),
            _ => problem.task.referees().next().map(|_| "a checker or an interactor"),
        };
        if let Some(judge) = judge {
            let name = &problem.task.name;
            return Err(Error::input(format!(
                "{rule} is for comparing tokens, but {name} has {judge}"
            )));
        }
        edit_checker_args(problem, |args| {
            if let Some(matching) = self.matching {
                *args = matching.laid_over(args);
            }
            if self.ignores_case {
                args.push(IGNORE_CASE.to_owned());
            }
            if let Some(tolerance) = self.tolerance {
                set_tolerance(args, tolerance);
            }
        });
        for test in problem.task.tests.iter() {
            let comparison = Comparison::from_args(&test.settings.checker_args)
                .map_err(|cause| Error::at(&problem.task.name, cause))?;
            // A broken pattern must stop the work before it costs any program a test.
            if comparison.is_pattern() {
                let files = test.settings.outputs.iter().map(|(_, answer)| answer);
                for answer in files.chain([&test.answer]) {
                    comparison.check_pattern(answer, self.text)?;
                }
            }
        }
        Ok(())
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
                problem.task.name
            )));
        };
        *input_file = self.input_file.clone().or(input_file.take());
        *output_file = self.output_file.clone().or(output_file.take());
        if input_file == output_file {
            return Err(Error::input("the input file and the output file must differ"));
        }
        Ok(())
    }

    fn replace_helpers(&self, problem: &mut Problem) -> Result<()> {
        let protocol =
            |problem: &Problem| problem.task.referees().next().map(|helper| helper.protocol);
        let before = protocol(problem);
        if let Some(interactor) = &self.interactor {
            problem.task.checkers.retain(|checker| {
                (checker.protocol, interactor.protocol) == (Protocol::Testlib, Protocol::Testlib)
            });
            let (processes, opens_fifos) = match problem.task.kind {
                Kind::Communication { processes, opens_fifos, .. } => (processes, opens_fifos),
                _ => (1, false),
            };
            problem.task.kind = match interactor.clone() {
                manager @ Helper { protocol: Protocol::Cms, .. } => {
                    Kind::Communication { manager, processes, opens_fifos }
                }
                interactor => Kind::Interactive(interactor),
            };
        }
        if let Some(checker) = &self.checker {
            if problem
                .task
                .interactor()
                .is_some_and(|interactor| interactor.protocol == Protocol::Icpc)
            {
                return Err(Error::input(
                    "a checker has nothing to check: an ICPC interactor gives the verdict itself",
                ));
            }
            problem.task.checkers = vec![checker.clone()];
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
    for settings in tests.chain(generators).chain([&mut problem.default_settings]) {
        // The old settings are kept, so that no new ones take their address.
        let (_, new) = edited.entry(Arc::as_ptr(settings)).or_insert_with(|| {
            let mut new = settings.clone();
            edit(&mut Arc::make_mut(&mut new).checker_args);
            (settings.clone(), new)
        });
        *settings = new.clone();
    }
}
