//! Makes the missing answers with the solutions that `generators.yaml` names.

use std::collections::HashMap;

use tokio::sync::OnceCell;

use super::run::store;
use crate::data::Data;
use crate::digest::{Digest, Key};
use crate::engine::{BuildError, Judging, Program};
use crate::error::{Error, Result};
use crate::formats::icpc::Package;
use crate::formats::yaml::Yaml;
use crate::problem::{Problem, Test};
use crate::source::{self, Source};

const CACHE_KIND: &str = "answers";

pub(super) struct Solvers<'a> {
    package: &'a Package<'a>,
    judging: Judging<'a>,
    /// By the path in `solution:`; `None` is the package's best accepted one.
    solvers: HashMap<Option<String>, Solver>,
}

struct Solver {
    /// The first that can be built here is used.
    candidates: Vec<Source>,
    key: Digest,
    program: OnceCell<Result<Program>>,
}

impl<'a> Solvers<'a> {
    pub fn new(package: &'a Package<'a>, problem: &'a Problem) -> Self {
        Self { package, judging: Judging::new(package.engine, problem), solvers: HashMap::new() }
    }

    /// Reads the solution, and says whether there is one.
    pub fn prepare(&mut self, solution: Option<&Yaml>) -> Result<bool> {
        let name = path_of(solution)?;
        if !self.solvers.contains_key(&name) {
            let problem = self.judging.problem;
            let candidates = match solution {
                None => problem.accepted().iter().map(|solution| solution.source.clone()).collect(),
                Some(none) if none.is_null() => Vec::new(),
                Some(path) => vec![self.named(path)?],
            };
            let mut key = Key::new(CACHE_KIND);
            key.add_debug(candidates.iter().map(Source::digest).collect::<Vec<_>>());
            for (language, files) in &problem.includes {
                key.add(language).add(Source::new("", files.clone()).digest());
            }
            self.solvers.insert(
                name.clone(),
                Solver { candidates, key: key.finish(), program: OnceCell::new() },
            );
        }
        Ok(!self.solvers[&name].candidates.is_empty())
    }

    fn named(&self, place: &Yaml) -> Result<Source> {
        let path = place.text()?.trim().trim_matches('/');
        let mut known = self.judging.problem.solutions.iter().map(|solution| &solution.source);
        if let Some(source) =
            known.find(|source| path.strip_prefix("submissions/") == Some(&source.name))
        {
            return Ok(source.clone());
        }
        if path.is_empty()
            || source::inside(path.as_ref()).is_none()
            || self.package.find(path)?.is_none()
        {
            return Err(place.error(format!("the solution /{path} is not in the package")));
        }
        self.package.program(path)
    }

    /// The solution must have been prepared.
    pub async fn answer(&self, solution: Option<&Yaml>, test: &Test) -> Result<Data> {
        let (engine, solver) = (self.judging.engine, &self.solvers[&path_of(solution)?]);
        let mut key = Key::new(CACHE_KIND);
        key.add(solver.key).add(engine.digest(&test.input)?).add_debug(&test.settings.args);
        for (name, data) in &test.settings.files {
            key.add(name).add(engine.digest(data)?);
        }
        if let Some(folder) = engine.cache().get(CACHE_KIND, key.finish()) {
            return Ok(Data::File(folder.join("ans")));
        }
        let name_the_file = |error: Error| {
            error.map(|cause| format!("data/{}.ans cannot be generated: {cause}", test.name))
        };
        let program = solver.program.get_or_init(|| self.build(solver)).await;
        let program = program.as_ref().map_err(|error| name_the_file(error.clone()))?;
        let answer = self.judging.answer(program, test).await.map_err(name_the_file)?;
        let folder = store(engine, CACHE_KIND, key.finish(), vec![("ans", answer)]).await?;
        Ok(Data::File(folder.join("ans")))
    }

    async fn build(&self, solver: &Solver) -> Result<Program> {
        let mut failure = Error::input("there is no solution");
        for source in &solver.candidates {
            match self.judging.build(source).await {
                Ok(program) => return Ok(program),
                Err(error @ BuildError::Unavailable(_)) => failure = error.of_helper(&source.name),
                Err(error) => return Err(error.of_helper(&source.name)),
            }
        }
        Err(failure)
    }
}

fn path_of(solution: Option<&Yaml>) -> Result<Option<String>> {
    solution.map(|path| path.text().map(str::to_owned)).transpose()
}
