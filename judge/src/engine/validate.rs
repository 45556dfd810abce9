//! Runs a problem's input validators.

use std::path::Path;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};

use super::descriptors::{Form, private_copy};
use super::facts::Allowance;
use super::program::Job;
use super::{BuildError, Judging, Program};
use crate::digest::{Digest, Key};
use crate::error::Result;
use crate::problem::{Protocol, Test, ValidatorArgs};
use crate::text;

const BOUNDS_FILE: &str = "bounds-hit.txt";

/// What the input validators say of an input.
pub(crate) struct Validation {
    /// The first validator that refused it, and why.
    pub refusal: Option<Refusal>,
    /// By variable, where a validator reports them and they were asked for.
    pub bounds: Vec<Bound>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Refusal {
    pub validator: String,
    pub message: String,
    /// It died of a signal or a limit, and did not exit.
    pub crashed: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Bound {
    pub variable: String,
    pub min_hit: bool,
    pub max_hit: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ValidateAs {
    /// Do not mend CRLF, a BOM or the last newline: for inputs that are meant to be invalid.
    pub raw: bool,
    pub with_bounds: bool,
}

pub(super) struct Validator {
    program: Program,
    valid_codes: &'static [i32],
    /// The option that makes it write which bounds an input reached.
    bounds_option: Option<&'static str>,
}

impl Judging<'_> {
    /// Runs every input validator that can be built here; the rest get a warning.
    pub(crate) async fn validate(&self, test: &Test, how: ValidateAs) -> Result<Validation> {
        let validators = self.validators().await?;
        let _slot = self.engine.slot().await;
        let mut bounds = Vec::new();
        for Validator { program, valid_codes, bounds_option } in validators {
            let mut job = Job::new(Allowance::new(
                self.limits.validation_time.max(super::Call::default().time),
                4096,
                64,
            ));
            job.stdin = Some(
                private_copy(&test.input, if how.raw { Form::AsItIs } else { Form::Clean }).await?,
            );
            if program.language != "ctd" {
                job.args =
                    [arguments(&test.settings.validator_args, &program.name), &test.settings.args]
                        .concat();
            }
            if let Some(option) = bounds_option.filter(|_| how.with_bounds) {
                job.args.extend([option.to_owned(), BOUNDS_FILE.to_owned()]);
                job.keep_folder = true;
            }
            for (path, data) in &test.settings.files {
                job.place(path, data, Form::AsItIs).await?;
            }
            let ran = self.engine.run(program, job).await?;
            if !ran.exit_code().is_some_and(|code| valid_codes.contains(&code)) {
                let said = [ran.stderr(), text::printable(ran.stdout.head(1000)?)]
                    .into_iter()
                    .find(|said| !said.trim().is_empty());
                let ending = ran
                    .fault()
                    .map_or_else(|| "exited with code 0, not 42".to_owned(), |fault| fault.message);
                let message = said.map_or(ending, |said| said.trim().to_owned());
                let refusal = Refusal {
                    validator: program.name.clone(),
                    message,
                    crashed: ran.exit_code().is_none(),
                };
                return Ok(Validation { refusal: Some(refusal), bounds });
            }
            for (_, report) in ran.files(|path| path == BOUNDS_FILE)? {
                bounds.extend(text::printable(report.head(1 << 20)?).lines().filter_map(bound));
            }
        }
        Ok(Validation { refusal: None, bounds })
    }

    /// Covers the validators that can be built here, and the test's input and arguments.
    pub(crate) async fn validation_key(&self, test: &Test) -> Result<Digest> {
        let mut key = Key::new("validation");
        for Validator { program, .. } in self.validators().await? {
            key.add(program.digest)
                .add(&program.name)
                .add_debug(arguments(&test.settings.validator_args, &program.name));
        }
        self.add_input(&mut key, test)?;
        Ok(key.finish())
    }

    async fn validators(&self) -> Result<&[Validator]> {
        let build = async || {
            let helpers = &self.problem.input_validators;
            let programs =
                join_all(helpers.iter().map(|helper| self.engine.build(&helper.source))).await;
            let mut validators = Vec::new();
            for (helper, program) in helpers.iter().zip(programs) {
                let program = match program {
                    Ok(program) => program,
                    Err(BuildError::Unavailable(line)) => {
                        self.engine.warn(&format!("skipped the input validator {line}"));
                        continue;
                    }
                    Err(error) => {
                        return Err(
                            error.of_helper(&format!("the input validator {}", helper.source.name))
                        );
                    }
                };
                let knows = |option: &&str| {
                    helper.source.files.iter().any(|file| {
                        memchr::memmem::find(&file.contents, option.as_bytes()).is_some()
                    })
                };
                let bounds_option =
                    ["--bounds-file", "--testOverviewLogFileName"].into_iter().find(knows);
                let valid_codes: &[i32] = match helper.protocol {
                    _ if program.language == "ctd" => &[0, 42],
                    Protocol::Icpc => &[42],
                    Protocol::Testlib => &[0],
                };
                validators.push(Validator { program, valid_codes, bounds_option });
            }
            Ok(validators)
        };
        self.built_validators.get_or_init(build).await.as_deref().map_err(Clone::clone)
    }
}

fn arguments<'a>(args: &'a ValidatorArgs, validator: &str) -> &'a [String] {
    match args {
        ValidatorArgs::All(args) => args,
        ValidatorArgs::ByName(by_name) => {
            let path = Path::new(validator);
            let names = [Some(path.as_os_str()), path.file_name(), path.file_stem()];
            names
                .into_iter()
                .find_map(|name| by_name.get(name?.to_str()?))
                .map_or(&[], Vec::as_slice)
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
