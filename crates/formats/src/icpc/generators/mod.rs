//! BAPCtools' `generators.yaml`: makes the cases that `data/` lacks, into the cache.

mod answers;
mod case;
mod rules;
mod run;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use answers::Solvers;
use case::{CaseRule, Command};
use judge_model::{Data, Result, Source, Test};
use rules::Rules;
use run::{Files, Made, Maker};

use super::package::Package;
use super::tree::Folder;
use crate::files::yaml::Yaml;
use crate::jury::parallel::in_parallel;
use crate::problem::{Generator, Problem, marks};

pub(super) struct Recipe {
    rules: Rules,
    /// By the first word of a command. One that cannot be read matters only if it must run.
    makers: HashMap<String, Result<Maker>>,
}

impl Recipe {
    pub(super) fn read(package: &Package) -> Result<Option<Self>> {
        let Some(yaml) = package.reader.yaml(marks::GENERATORS)? else {
            return Ok(None);
        };
        let rules = Rules::read(package, &yaml)?;
        let mut makers = HashMap::new();
        for case in &rules.cases {
            if let Some(Command { program, .. }) = &case.command {
                let read = || read_generator(package, &yaml, program, &case.place).map(Maker::new);
                makers.entry(program.clone()).or_insert_with(read);
            }
        }
        Ok(Some(Self { rules, makers }))
    }

    /// Adds all that is missing, except the answers that take a solution, and says
    /// which generators are not deterministic.
    pub(super) async fn make_inputs(
        &self,
        package: &Package,
        data: &mut Folder,
    ) -> Result<Vec<String>> {
        for (path, contents) in &self.rules.group_files {
            data.offer(path, Data::bytes(case::yaml_text(contents)?));
            data.set_origin(path, contents);
        }
        let missing: Vec<_> =
            self.rules.cases.iter().filter(|case| !is_complete(data, &case.name)).collect();
        let jobs = missing.iter().map(|case| self.make(package, case));
        let made = in_parallel(&package.reader.engine, "generating inputs", jobs).await?;
        let (mut unsteady, mut faults) = (HashSet::new(), Vec::new());
        for (case, Made { files, is_steady }) in missing.into_iter().zip(made) {
            if let Some(command) = case
                .command
                .as_ref()
                .filter(|command| !is_steady && unsteady.insert(&command.program))
            {
                let fault = format!(
                    "`{}` is not deterministic: two runs gave different files for {}",
                    command.text, case.name
                );
                faults.push(package.reader.announce(&case.place.note(fault)));
            }
            self.offer(package, data, &case.name, files)?;
        }
        self.link(package, data)?;
        for (name, case) in self.cases_by_name() {
            if let Some(settings) = &case.settings {
                data.set_origin(&format!("{name}.yaml"), settings);
            }
        }
        Ok(faults)
    }

    async fn make(&self, package: &Package, case: &CaseRule) -> Result<Made> {
        let mut made = match &case.command {
            Some(command) => {
                let maker = self.makers[&command.program].as_ref().map_err(Clone::clone)?;
                maker.make(package, case, command).await?
            }
            None => Made { files: Vec::new(), is_steady: true },
        };
        // The first file with an extension stands.
        made.files = [case.literals.clone(), self.copied(package, case)?, made.files].concat();
        if !made.files.iter().any(|(extension, _)| extension.starts_with("in")) {
            return Err(case
                .place
                .error(format!("{} has no input; give `generate`, `copy` or `in`", case.name)));
        }
        Ok(made)
    }

    fn copied(&self, package: &Package, case: &CaseRule) -> Result<Files> {
        let Some(stem) = &case.copy else {
            return Ok(Vec::new());
        };
        let stem = in_generators(stem.strip_suffix(".in").unwrap_or(stem), &case.place)?;
        let mut files = Vec::new();
        for extension in case::extensions() {
            let found =
                package.reader.find(&format!("{stem}.{extension}"))?.filter(|path| path.is_file());
            files.extend(found.map(|path| (extension, Data::File(path))));
        }
        if files.is_empty() {
            return Err(case.place.error(format!("there is no {stem}.in to copy")));
        }
        Ok(files)
    }

    /// Adds the files that the case lacks, unless they go with another input than the one it has.
    fn offer(
        &self,
        package: &Package,
        data: &mut Folder,
        name: &str,
        mut files: Files,
    ) -> Result<()> {
        let made = files.iter().find(|(extension, _)| *extension == "in");
        if let (Some(present), Some((_, made))) = (data.find(&format!("{name}.in")), made)
            && package.reader.engine.store().digest(&present)?
                != package.reader.engine.store().digest(made)?
        {
            files.retain(|(extension, _)| *extension == "yaml");
        }
        for (extension, file) in files {
            data.offer(&format!("{name}.{extension}"), file);
        }
        Ok(())
    }

    /// Fills in the `link`s and `include`s whose targets exist by now.
    fn link(&self, package: &Package, data: &mut Folder) -> Result<()> {
        for case in &self.rules.cases {
            for (link, target) in &case.links {
                if let Some(file) = data.find(&format!("{}.{target}", case.name)) {
                    data.offer(&format!("{}.{link}", case.name), file);
                }
            }
        }
        for (name, case) in &self.rules.includes {
            if !is_complete(data, name) {
                let original = &self.rules.cases[*case].name;
                let file =
                    |extension| Some((extension, data.find(&format!("{original}.{extension}"))?));
                let files = ["in", "ans", "yaml"]
                    .into_iter()
                    .chain(name.contains("valid_output").then_some("out"));
                let files = files.filter_map(file).collect();
                self.offer(package, data, name, files)?;
            }
        }
        Ok(())
    }

    /// Adds to `data` the answers of these tests that a solution can make.
    pub(super) async fn make_answers(
        &self,
        package: &Package,
        problem: &Problem,
        unanswered: &[usize],
        data: &mut Folder,
    ) -> Result<()> {
        let cases = self.cases_by_name();
        let mut solvers = Solvers::new(package, problem);
        let mut wanted = Vec::new();
        for test in unanswered.iter().map(|&index| &problem.task.tests[index]) {
            let case = cases.get(test.name.as_str());
            let solution = case.map_or(&self.rules.top, |case| &case.inherited).solution.as_ref();
            if problem.task.interactor().is_some() || problem.task.passes.is_some() {
                data.offer(&format!("{}.ans", test.name), Data::empty());
            } else if (case.is_some() || solution.is_some()) && solvers.prepare(solution)? {
                wanted.push((test, solution));
            }
        }
        let jobs = wanted.iter().map(|(test, solution)| solvers.answer(*solution, test));
        let answers = in_parallel(&package.reader.engine, "generating answers", jobs).await?;
        for ((test, _), answer) in wanted.iter().zip(answers) {
            data.offer(&format!("{}.ans", test.name), answer);
        }
        self.link(package, data)
    }

    fn cases_by_name(&self) -> HashMap<&str, &CaseRule> {
        let own = self.rules.cases.iter().map(|case| (case.name.as_str(), case));
        let included = self
            .rules
            .includes
            .iter()
            .map(|(name, case)| (name.as_str(), &self.rules.cases[*case]));
        own.chain(included).collect()
    }

    /// The distinct commands of these tests that take a seed.
    pub(super) fn generators(&self, tests: &[Test]) -> Vec<Generator> {
        let (cases, mut seen) = (self.cases_by_name(), HashSet::new());
        let generator = |test: &Test| {
            let command = cases
                .get(test.name.as_str())?
                .command
                .as_ref()
                .filter(|command| command.uses_seed())?;
            let source = self.makers[&command.program].as_ref().ok()?.generator.source.clone();
            let is_new = seen.insert((&command.program, &command.args));
            is_new.then(|| Generator::Command {
                source,
                args: command.args.clone(),
                settings: test.settings.clone(),
            })
        };
        tests.iter().filter_map(generator).collect()
    }
}

fn is_complete(data: &Folder, name: &str) -> bool {
    let has = |extension: &str| data.find(&format!("{name}.{extension}")).is_some();
    let top = name.split('/').next().unwrap_or_default();
    has("in")
        && (top.starts_with("invalid_input") || has("ans"))
        && (!top.contains("valid_output") || has("out"))
}

/// The path from the package's root of something named from `generators/`.
fn in_generators(name: &str, place: &Yaml) -> Result<String> {
    let path = judge_model::inside(&Path::new("generators").join(name));
    let path = path.ok_or_else(|| {
        place.error(format!("`{name}` must be a path from generators/, inside the package"))
    })?;
    Ok(path.to_string_lossy().into_owned())
}

/// A file or folder, or the files that the top-level `generators` lists under this name.
fn read_generator(package: &Package, yaml: &Yaml, name: &str, place: &Yaml) -> Result<Source> {
    let read = |name: &str, place: &Yaml| {
        let path = in_generators(name, place)?;
        package.reader.find(&path)?.ok_or_else(|| place.error(format!("there is no {path}")))?;
        package.program(&path)
    };
    let Some(list) = yaml.get("generators").and_then(|lists| lists.get(name)) else {
        return read(name, place);
    };
    let mut source = Source::new(name, Vec::new());
    for item in list.items() {
        read(item.text()?, item)?.files.into_iter().for_each(|file| source.overwrite(file));
    }
    let has_main = source
        .files
        .iter()
        .any(|file| file.path.to_lowercase().trim_start_matches('_').starts_with("main"));
    let first = source.files.first().filter(|file| !has_main && file.extension() == "py");
    source.entry = first.map(|file| file.path.clone());
    Ok(source)
}
