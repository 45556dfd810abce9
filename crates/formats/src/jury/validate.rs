//! Runs a problem's input validators.

use std::path::Path;

use futures_util::future::join_all;
use judge_engine::{BuildError, Call, Engine, Program, build, execute};
use judge_model::{Data, Helper, Key, Protocol, Result, Task, Test, Text, ValidatorArgs, text};
use serde::{Deserialize, Serialize};

/// task-maker's name for the input, which its validators are given as a file.
pub(crate) const INPUT_FILE: &str = "tm_validation_file";
const BOUNDS_FILE: &str = "bounds-hit.txt";

/// What the input validators say of an input.
pub struct Validation {
    /// The first validator that refused it, and why.
    pub refusal: Option<Refusal>,
    /// By variable, where a validator reports them and they were asked for.
    pub bounds: Vec<Bound>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Refusal {
    pub validator: String,
    pub message: String,
    /// It died of a signal or a limit, and not of an `assert`.
    pub crashed: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bound {
    pub variable: String,
    pub min_hit: bool,
    pub max_hit: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ValidateAs {
    /// Do not normalize CRLF, a BOM or the last newline: for inputs that are meant to be invalid.
    pub raw: bool,
    pub with_bounds: bool,
}

/// The input validators that can be built here.
pub(crate) struct Validators(Vec<Validator>);

struct Validator {
    program: Program,
    valid_codes: &'static [i32],
    /// The option that makes it write which bounds an input reached.
    bounds_option: Option<&'static str>,
}

impl Validators {
    pub(crate) async fn run(
        &self,
        engine: &Engine,
        task: &Task,
        test: &Test,
        how: ValidateAs,
    ) -> Result<Validation> {
        let mut bounds = Vec::new();
        for (Validator { program, valid_codes, bounds_option }, args) in self.calls(test) {
            let mut call = Call {
                stdin: test.input.clone(),
                stdin_as: if how.raw { Text::Exact } else { task.text },
                files: test.settings.files.clone(),
                time: task.limits.validation_time.max(Call::default().time),
                memory_mib: 4096,
                output_mib: 64,
                ..Call::default()
            };
            if program.language != "ctd" {
                call.args = [args, &test.settings.args].concat();
            }
            if args.iter().any(|arg| arg == INPUT_FILE) {
                let input = Data::bytes(call.stdin_as.read(&test.input)?);
                call.files.push((INPUT_FILE.to_owned(), input));
            }
            if let Some(option) = bounds_option.filter(|_| how.with_bounds) {
                call.args.extend([option.to_owned(), BOUNDS_FILE.to_owned()]);
                call.collect_files = true;
            }
            let run = execute(engine, program, call).await?;
            if !run.code.is_some_and(|code| valid_codes.contains(&code)) {
                let crashed = run.has_crashed();
                let mut said = [run.stderr, text::printable(run.stdout.head(1000)?)].into_iter();
                let ending = run
                    .fault
                    .map_or_else(|| "exited with code 0, not 42".to_owned(), |(_, cause)| cause);
                let message = said
                    .find(|said| !said.trim().is_empty())
                    .map_or(ending, |said| said.trim().to_owned());
                let refusal = Refusal { validator: program.name.clone(), message, crashed };
                return Ok(Validation { refusal: Some(refusal), bounds });
            }
            for (_, report) in run.files.iter().filter(|(path, _)| path == BOUNDS_FILE) {
                bounds.extend(text::printable(report.head(1 << 20)?).lines().filter_map(bound));
            }
        }
        Ok(Validation { refusal: None, bounds })
    }

    fn calls<'a>(&'a self, test: &'a Test) -> Vec<(&'a Validator, &'a [String])> {
        let of = |it: &'a Validator| {
            arguments(&test.settings.validator_args, &it.program.name)
                .into_iter()
                .map(move |args| (it, args))
        };
        self.0.iter().flat_map(of).collect()
    }

    /// Adds the validators, and the arguments that each gets for the test.
    pub(crate) fn add_to(&self, key: &mut Key, test: &Test) {
        for (Validator { program, .. }, args) in self.calls(test) {
            key.add(program.digest).add_value((&program.name, args));
        }
    }

    /// Those that cannot be built here get a warning.
    pub(crate) async fn build(engine: &Engine, helpers: &[Helper]) -> Result<Self> {
        let programs = join_all(helpers.iter().map(|helper| build(engine, &helper.source))).await;
        let mut validators = Vec::new();
        for (helper, program) in helpers.iter().zip(programs) {
            let program = match program {
                Ok(program) => program,
                Err(BuildError::Unavailable(line)) => {
                    engine.warn(&format!("skipped the input validator {line}"));
                    continue;
                }
                Err(error) => {
                    return Err(
                        error.of_helper(&format!("the input validator {}", helper.source.name))
                    );
                }
            };
            let knows =
                |option: &&str| {
                    helper.source.files.iter().any(|file| {
                        memchr::memmem::find(&file.contents, option.as_bytes()).is_some()
                    })
                };
            let bounds_option =
                ["--bounds-file", "--testOverviewLogFileName"].into_iter().find(knows);
            // Its arguments are its own affair.
            let bounds_option = bounds_option.filter(|_| helper.protocol != Protocol::Cms);
            let valid_codes: &[i32] = match helper.protocol {
                _ if program.language == "ctd" => &[0, 42],
                Protocol::Icpc => &[42],
                // One in an ICPC package may have been made to end as that format asks.
                Protocol::Testlib => &[0, 42],
                Protocol::Cms => &[0],
            };
            validators.push(Validator { program, valid_codes, bounds_option });
        }
        Ok(Self(validators))
    }
}

/// A list for each run of the validator.
pub fn arguments<'a>(args: &'a ValidatorArgs, validator: &str) -> Vec<&'a [String]> {
    match args {
        ValidatorArgs::All(args) => vec![args],
        ValidatorArgs::Calls(calls) => {
            calls.iter().filter(|(name, _)| name == validator).map(|(_, args)| &args[..]).collect()
        }
        ValidatorArgs::ByName(by_name) => {
            let path = Path::new(validator);
            let names = [Some(path.as_os_str()), path.file_name(), path.file_stem()];
            let args = names.into_iter().find_map(|name| by_name.get(name?.to_str()?));
            vec![args.map_or(&[], Vec::as_slice)]
        }
    }
}

/// Reads `"n": min-value-hit max-value-hit`, as testlib writes it.
fn bound(line: &str) -> Option<Bound> {
    let (variable, hits) = line.strip_prefix('"')?.split_once("\":")?;
    Some(Bound {
        variable: variable.to_owned(),
        min_hit: hits.contains("min-value-hit"),
        max_hit: hits.contains("max-value-hit"),
    })
}
