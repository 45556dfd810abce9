//! Makes the missing answers with the solutions that `generators.yaml` names.

use std::collections::HashMap;

use judge_engine::Session;
use judge_model::{Data, Result, Source, Test};

use crate::files::yaml::Yaml;
use crate::icpc::package::Package;
use crate::jury::generate::Solver;
use crate::problem::Problem;

pub(super) struct Solvers<'a> {
    package: &'a Package,
    problem: &'a Problem,
    session: Session,
    /// By the path in `solution:`; `None` is the package's best accepted one.
    solvers: HashMap<Option<String>, Solver>,
}

impl<'a> Solvers<'a> {
    pub(super) fn new(package: &'a Package, problem: &'a Problem) -> Self {
        let session = Session::new(&package.reader.engine, problem.task.clone());
        Self { package, problem, session, solvers: HashMap::new() }
    }

    /// Reads the solution, and says whether there is one.
    pub(super) fn prepare(&mut self, solution: Option<&Yaml>) -> Result<bool> {
        let name = path_of(solution)?;
        if !self.solvers.contains_key(&name) {
            let candidates = match solution {
                None => {
                    self.problem.accepted().iter().map(|solution| solution.source.clone()).collect()
                }
                Some(none) if none.is_null() => Vec::new(),
                Some(path) => vec![self.named(path)?],
            };
            self.solvers.insert(name.clone(), Solver::new(&self.session, candidates));
        }
        Ok(!self.solvers[&name].candidates.is_empty())
    }

    fn named(&self, place: &Yaml) -> Result<Source> {
        let path = place.text()?.trim().trim_matches('/');
        let mut known = self.problem.solutions.iter().map(|solution| &solution.source);
        if let Some(source) =
            known.find(|source| path.strip_prefix("submissions/") == Some(&source.name))
        {
            return Ok(source.clone());
        }
        if path.is_empty()
            || judge_model::inside(path.as_ref()).is_none()
            || self.package.reader.find(path)?.is_none()
        {
            return Err(place.error(format!("the solution /{path} is not in the package")));
        }
        self.package.program(path)
    }

    /// The solution must have been prepared.
    pub(super) async fn answer(&self, solution: Option<&Yaml>, test: &Test) -> Result<Data> {
        let answer =
            self.solvers[&path_of(solution)?].answer(test, |name, error| error.of_helper(name));
        let name_the_file = |cause| format!("data/{}.ans cannot be generated: {cause}", test.name);
        answer.await.map_err(|error| error.map(name_the_file))
    }
}

fn path_of(solution: Option<&Yaml>) -> Result<Option<String>> {
    solution.map(|path| path.text().map(str::to_owned)).transpose()
}
