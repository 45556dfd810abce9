//! Files the package's solutions by the verdicts that are expected of them.

use std::collections::BTreeSet;

use judge_engine::{BuildError, Plan};
use judge_model::Verdict::{Ac, Rte, Tle, Wa};
use judge_model::{Result, Source, Verdict};

use super::Conversion;
use super::config::Config;
use super::layout::Layout;
use judge_formats::problem::Reference;
use judge_formats::problem::expectation::{Rule, ScoreRule};

type Verdicts = BTreeSet<Verdict>;

const ALL: [Verdict; 4] = [Ac, Wa, Tle, Rte];
/// What each standard folder permits and requires, the strictest first.
const FOLDERS: [(&str, &[Verdict], &[Verdict]); 6] = [
    ("accepted", &[Ac], &ALL),
    ("wrong_answer", &[Ac, Wa], &[Wa]),
    ("time_limit_exceeded", &[Ac, Tle], &[Tle]),
    ("run_time_error", &[Ac, Rte], &[Rte]),
    ("brute_force", &[Ac, Tle, Rte], &[Tle, Rte]),
    ("rejected", &ALL, &[Wa, Tle, Rte]),
];
/// For solutions that may pass or fail.
const MIXED: (&str, &[Verdict], &[Verdict]) = ("mixed", &ALL, &ALL);

/// A solution's rules in the four verdicts that ICPC packages know.
struct Demand {
    permitted: Verdicts,
    required: Verdicts,
}

impl Demand {
    fn of<'a>(rules: impl IntoIterator<Item = &'a Rule>) -> Self {
        let known = |verdicts: &[Verdict]| -> Verdicts {
            let is_open = verdicts.is_empty() || verdicts.contains(&Verdict::Ce);
            let listed = if is_open { &ALL } else { verdicts };
            listed
                .iter()
                .map(|verdict| verdict.icpc())
                .filter(|verdict| ALL.contains(verdict))
                .collect()
        };
        let (mut permitted, mut required) = (known(&[]), known(&[]));
        for rule in rules {
            permitted = &permitted & &known(&rule.permitted);
            // Short of the best score, or of AC as a whole, means that some test fails.
            let fails = matches!(rule.score, Some(ScoreRule::NotBest(_))).then_some(&ALL[1..]);
            let overall = Some(&rule.overall[..]).filter(|overall| !overall.contains(&Ac));
            for verdicts in
                [Some(&rule.required[..]), overall, fails].into_iter().flatten().map(known)
            {
                if verdicts.is_subset(&required) {
                    required = verdicts;
                }
            }
        }
        Self { permitted, required }
    }

    /// The strictest folder whose demands follow from this one.
    fn folder(&self) -> (&'static str, &'static [Verdict], &'static [Verdict]) {
        let within =
            |own: &Verdicts, folder: &[Verdict]| own.iter().all(|verdict| folder.contains(verdict));
        let fits = |(_, permitted, required): &(_, &[_], &[_])| {
            within(&self.permitted, permitted) && within(&self.required, required)
        };
        FOLDERS.into_iter().find(fits).unwrap_or(MIXED)
    }

    /// The keys that demand more than the folder does.
    fn beyond(&self, (_, permitted, required): (&str, &[Verdict], &[Verdict])) -> Config {
        let mut config = Config::default();
        for (key, own, given) in
            [("permitted", &self.permitted, permitted), ("required", &self.required, required)]
        {
            if own.len() < given.len() {
                config.set(key, Vec::from_iter(own.iter().map(|verdict| verdict.code())));
            }
        }
        config
    }
}

fn whole_demand(solution: &Reference) -> Demand {
    Demand::of(solution.rules.iter().filter(|rule| rule.tests.is_none()))
}

pub(super) async fn write(conversion: &mut Conversion<'_>, layout: &Layout) -> Result<()> {
    let mut config = Config::default();
    for solution in &conversion.problem.solutions {
        if conversion.is_legacy() {
            write_legacy(conversion, layout, solution).await?;
            continue;
        }
        let folder = whole_demand(solution).folder().0;
        let name = conversion.add_program(&format!("submissions/{folder}"), &solution.source);
        let keys = current_keys(conversion, layout, solution);
        config.nest(&format!("{folder}/{name}"), &keys);
    }
    if conversion.tree.under(&format!("submissions/{}/", MIXED.0)).next().is_some() {
        config.nest(MIXED.0, Config::default().set("permitted", ALL.map(Verdict::code)));
    }
    conversion.add_config("submissions/submissions.yaml", &config)
}

fn current_keys(conversion: &mut Conversion<'_>, layout: &Layout, solution: &Reference) -> Config {
    let demand = whole_demand(solution);
    let mut keys = demand.beyond(demand.folder());
    let Source { entry, language, .. } = &solution.source;
    keys.set_some("model_solution", solution.is_model.then_some(true));
    keys.set_some("entrypoint", entry.as_deref());
    keys.set_some("language", language.as_ref().filter(|language| *language == "python2"));
    let whole = || solution.rules.iter().filter(|rule| rule.tests.is_none());
    keys.set_some("message", whole().find_map(|rule| rule.message.as_deref()));
    let score = whole().find_map(|rule| match rule.score {
        Some(ScoreRule::Between { group: None, low, high }) => {
            (low.is_finite() && high.is_finite()).then_some([low, high])
        }
        _ => None,
    });
    keys.set_some("score", score);
    for rule in &solution.rules {
        let Some(tests) = &rule.tests else { continue };
        let groups = groups_of(layout, tests);
        let mut demand = Demand::of([rule]);
        if groups.len() != 1 && demand.required.len() < ALL.len() || groups.is_empty() {
            let what = format!("what {} expects of {}", rule.origin, solution.source.name);
            conversion.lacks(what, "it is left out");
            demand.required = ALL.into();
        }
        for group in groups {
            if !keys.0.contains_key(group) {
                keys.nest(group, &demand.beyond(MIXED));
            }
        }
    }
    keys
}

/// The groups that hold these tests and no others; none unless they hold them all.
fn groups_of<'a>(layout: &'a Layout, tests: &[usize]) -> Vec<&'a str> {
    let groups = layout.cases.chunk_by(|a, b| a.group == b.group);
    let inside: Vec<_> = groups
        .filter(|cases| cases.iter().all(|case| tests.binary_search(&case.test).is_ok()))
        .collect();
    let covered: BTreeSet<_> = inside.iter().copied().flatten().map(|case| case.test).collect();
    let names = inside.iter().map(|cases| cases[0].group.as_str());
    names.filter(|_| covered.len() == tests.len()).collect()
}

async fn write_legacy(
    conversion: &mut Conversion<'_>,
    layout: &Layout,
    solution: &Reference,
) -> Result<()> {
    let is_scored = conversion.problem.task.scoring.is_some();
    let folder = match whole_demand(solution).folder().0 {
        "accepted" => Ok("accepted"),
        "mixed" => Err("it may pass or fail".to_owned()),
        "rejected" | "brute_force" => folder_by_running(conversion, layout, solution).await?,
        _ if is_scored => folder_by_running(conversion, layout, solution).await?,
        folder => Ok(folder),
    };
    let name = &solution.source.name;
    match folder {
        Ok(folder) => {
            drop(conversion.add_program(&format!("submissions/{folder}"), &solution.source))
        }
        Err(why) => {
            conversion.note(format!("{name} is left out, as no legacy folder fits it: {why}"))
        }
    }
    if solution.rules.iter().any(|rule| rule.tests.is_some() || rule.message.is_some()) {
        conversion
            .lacks("verdicts by group or expected messages", "only a solution's folder is kept");
    }
    Ok(())
}

/// The legacy version has no folder for "fails somehow", so this one sees how the solution fails.
async fn folder_by_running(
    conversion: &Conversion<'_>,
    layout: &Layout,
    solution: &Reference,
) -> Result<Result<&'static str, String>> {
    let jury = &conversion.jury;
    let program = match jury.session.build(&solution.source).await {
        Ok(program) => program,
        Err(BuildError::Failed(error)) => return Err(error),
        Err(_) => return Ok(Err("it cannot be built here, so its verdict is unknown".to_owned())),
    };
    let plan = Plan { all: true, reuse: true, ..Plan::default() };
    let results = jury.session.tests(&program, &plan, |_, _| {}).await;
    let verdicts: Vec<_> = results.iter().map(|(_, result)| result.verdict.icpc()).collect();
    let report =
        jury.session.report(&program.name, &program.language, results, verdicts.len()).await;
    let passed = |test: &usize| verdicts.get(*test) == Some(&Ac);
    let mut free_subtasks =
        layout.subtasks.iter().filter(|subtask| subtask.needs.is_empty() && !subtask.is_gate);
    let passes_a_subtask = free_subtasks.any(|subtask| {
        if subtask.each_test {
            subtask.tests.iter().any(passed)
        } else {
            subtask.tests.iter().all(passed)
        }
    });
    // A legacy score ignores the samples, and so does the verdict that goes with it.
    let counted =
        layout.cases.iter().filter(|case| report.score.is_none() || case.group != "sample");
    let first = counted.filter_map(|case| verdicts.get(case.test)).find(|verdict| **verdict != Ac);
    let worst = [Rte, Tle, Wa].into_iter().find(|verdict| verdicts.contains(verdict));
    Ok(match (first, worst) {
        _ if report.score.is_some() && report.score == report.max_score => {
            Err("it earns every point".to_owned())
        }
        _ if passes_a_subtask || report.score.is_some_and(|score| score > 0.0) => {
            Ok("partially_accepted")
        }
        (Some(Wa), Some(Wa)) => Ok("wrong_answer"),
        (Some(Tle), Some(Tle)) => Ok("time_limit_exceeded"),
        (Some(Rte), Some(Rte)) => Ok("run_time_error"),
        (Some(first), Some(worst)) => Err(format!("it gets {first} first and {worst} later")),
        _ => Err("it does not fail here".to_owned()),
    })
}
