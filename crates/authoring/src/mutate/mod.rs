//! Measures how strong a pack's tests are: plants mistakes in its accepted solutions,
//! judges each mutant, and looks for inputs that catch those which the tests miss.

mod change;
mod holes;
mod killing;
mod literals;
mod mutant;
mod operators;
mod outcome;
mod syntax;

use std::time::Duration;

use holes::Prober;
use judge_formats::jury::Jury;
use judge_formats::problem::Reference;
use judge_model::{Error, Result};
use killing::Subject;
pub use outcome::{Hole, MutantResult, MutantStatus, MutationReport};
use syntax::Grammar;

use crate::stress::Bench;

pub struct Options {
    /// Indices of the tests that make up the pack.
    pub tests: Vec<usize>,
    pub max_mutants: usize,
    pub seed: u64,
    /// The search for each survivor.
    pub stress_runs: u64,
    pub stress_time: Duration,
}

pub async fn mutate(
    bench: &Bench<'_>,
    solutions: &[&Reference],
    options: &Options,
) -> Result<MutationReport> {
    let subjects = subjects(bench.jury, solutions, &options.tests).await?;
    let each = subjects.iter().flat_map(|subject| {
        mutant::all(subject.source, subject.grammar)
            .into_iter()
            .map(move |mutant| (subject, mutant))
    });
    let mut mutants: Vec<_> = each.enumerate().collect();
    let possible = mutants.len();
    mutants.sort_by_cached_key(|(_, (_, mutant))| mutant.lot(options.seed));
    mutants.truncate(options.max_mutants);
    mutants.sort_by_key(|(order, _)| *order);
    let mutants: Vec<_> = mutants.into_iter().map(|(_, mutant)| mutant).collect();

    let fates = killing::judge_all(bench.jury, &mutants).await?;
    let total =
        fates.iter().filter(|status| matches!(status, MutantStatus::Survived)).count() as u64;
    let (mut prober, mut results, mut done) = (Prober::new(bench, options), Vec::new(), 0);
    for ((subject, mutant), mut status) in mutants.iter().zip(fates) {
        if matches!(status, MutantStatus::Survived) {
            bench.jury.session.engine.progress(
                "looking for inputs that catch the survivors",
                done,
                total,
            );
            status = prober.probe(subject, mutant).await?;
            done += 1;
        }
        results.push(MutantResult::new(mutant, status));
    }
    let solutions = subjects.iter().map(|subject| subject.source.name.clone()).collect();
    Ok(MutationReport { solutions, possible, mutants: results, holes: prober.holes })
}

/// The solutions that can be mutated here and that pass every test as they are.
async fn subjects<'a>(
    jury: &Jury<'_>,
    solutions: &[&'a Reference],
    tests: &[usize],
) -> Result<Vec<Subject<'a>>> {
    let installed = jury.session.engine.toolchains().installed().await;
    let (mut subjects, mut left_out) = (Vec::new(), Vec::new());
    for Reference { source, .. } in solutions {
        let language = jury.session.language_of(source).unwrap_or_default();
        let subject = match Grammar::of(&language) {
            None => Err("only C, C++, Rust and Python can be mutated".to_owned()),
            Some(_) if !installed.contains(&language) => {
                Err(format!("{language} is not installed"))
            }
            Some(grammar) => Subject::baseline(jury, source, grammar, tests).await?,
        };
        match subject {
            Ok(subject) => subjects.push(subject),
            Err(cause) => left_out.push(format!("{} is left out: {cause}", source.name)),
        }
    }
    if subjects.is_empty() {
        let cause = left_out.first().map_or("it has no accepted solution", String::as_str);
        return Err(Error::input(format!(
            "{}: nothing to mutate: {cause}",
            jury.problem.task.name
        )));
    }
    left_out.iter().for_each(|warning| jury.session.engine.warn(warning));
    Ok(subjects)
}
