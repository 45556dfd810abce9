//! Turns the results of tests into the verdict and score of a solution.

use super::gate::Gate;
use super::model::{Aggregation, Group, Item, ScoreMode, Scoring, Style};
use super::outcome::{self, Outcome, combine, exceeds, first_failure, tidy};
use crate::error::Result;
use crate::report::{GroupResult, Report, TestResult};
use crate::verdict::Verdict;

/// Fills the report in from results that come in test order with their tests' indices, and gives
/// warnings. Results that the [`Gate`] would have skipped change nothing. The score stays open if a
/// test that it depends on is missing. `grader` runs a package's own, on arguments and an input.
pub async fn grade<F: Future<Output = Result<(Verdict, f64)>>>(
    report: &mut Report,
    scoring: Option<&Scoring>,
    results: Vec<(usize, TestResult)>,
    mut grader: impl FnMut(Vec<String>, String) -> F,
) -> Vec<String> {
    let failure = results.iter().find(|(_, result)| result.verdict != Verdict::Ac);
    let mut whole =
        failure.map_or(Outcome::accepted(0.0), |(_, test)| Outcome::of_failed_test(test));
    let mut warnings = Vec::new();
    if let Some(scoring) = scoring {
        let mut tally = Tally::new(scoring, &results);
        for id in (0..scoring.groups.len()).rev() {
            tally.groups[id] = tally.judge_group(id, &mut grader).await;
        }
        tally.forget_unreached();
        if let Standing::Final(root) = &tally.groups[0]
            && (scoring.style == Style::Legacy || root.verdict == Verdict::Je)
        {
            whole = root.clone();
        }
        report.groups = (1..scoring.groups.len()).map(|id| tally.group_result(id)).collect();
        report.score = tally.total().filter(|_| whole.verdict != Verdict::Je);
        report.max_score = scoring.max_score().map(tidy);
        warnings = tally.warnings;
    } else if results.iter().any(|(_, test)| test.verdict == Verdict::Ac && test.award.is_some()) {
        let warning = "the checker gives points, but the problem has no scores: a test that it accepts counts in full";
        warnings.push(warning.to_owned());
    }
    (report.verdict, report.message) = (whole.verdict, whole.message);
    report.tests = results.into_iter().map(|(_, result)| result).collect();
    warnings
}

/// What is known of a test or a group.
#[derive(Clone, Debug)]
enum Standing {
    /// None of its tests was judged.
    Unrun,
    /// Some were not, and the score depends on them.
    Partial(Verdict),
    /// It scores 0, since a group that it requires has failed.
    Blocked,
    Final(Outcome),
}

struct Tally<'a> {
    scoring: &'a Scoring,
    gate: Gate<'a>,
    warnings: Vec<String>,
    /// The results that count, by test.
    tests: Vec<Option<&'a TestResult>>,
    groups: Vec<Standing>,
    /// How many items of each group count.
    reached: Vec<usize>,
}

impl<'a> Tally<'a> {
    fn new(scoring: &'a Scoring, results: &'a [(usize, TestResult)]) -> Self {
        let items = scoring.groups.iter().flat_map(|group| &group.items);
        let ends =
            items.map(|item| if let Item::Test { index, .. } = item { index + 1 } else { 0 });
        let count = ends.max().unwrap_or(0);
        let (mut gate, mut tests) = (Gate::new(Some(scoring), count), vec![None; count]);
        for (index, result) in results {
            tests[*index] = gate.wants(*index).then_some(result);
            gate.record(*index, result);
        }
        Self {
            scoring,
            gate,
            warnings: Vec::new(),
            tests,
            groups: vec![Standing::Unrun; scoring.groups.len()],
            reached: vec![0; scoring.groups.len()],
        }
    }

    /// The group's children must be judged already.
    async fn judge_group<F: Future<Output = Result<(Verdict, f64)>>>(
        &mut self,
        id: usize,
        grader: &mut impl FnMut(Vec<String>, String) -> F,
    ) -> Standing {
        let group = &self.scoring.groups[id];
        if self.gate.blocks(id) {
            return Standing::Blocked;
        }
        let (items, complete) = self.items(id);
        let failure = first_failure(&items);
        if let Some(error) = items.iter().find(|item| item.verdict == Verdict::Je) {
            return Standing::Final(error.clone());
        }
        let is_lost = failure.is_some() && group.aggregation == Aggregation::AllOrNothing;
        if !complete && items.is_empty() {
            return Standing::Unrun;
        }
        if !is_lost && (!complete || group.requires.iter().any(|&other| self.lacks_tests(other))) {
            return Standing::Partial(failure.map_or(Verdict::Ac, |failure| failure.verdict));
        }
        let outcome = match &group.aggregation {
            Aggregation::Unscored => Outcome::caused_by(failure, 0.0),
            Aggregation::AllOrNothing => outcome::all_or_nothing(group, &items),
            Aggregation::Sum => Outcome::caused_by(failure, combine(ScoreMode::Sum, &items)),
            Aggregation::Min => Outcome::caused_by(failure, combine(ScoreMode::Min, &items)),
            Aggregation::Default(flags) => outcome::default_grader(*flags, &items),
            Aggregation::Domjudge { mode, accept_score } => {
                outcome::domjudge(*mode, *accept_score, &items)
            }
            Aggregation::Custom(args) => {
                let line = |item: &Outcome| format!("{} {}\n", item.verdict.icpc(), item.score);
                let answer = grader(args.clone(), items.iter().map(line).collect());
                outcome::custom_grader(group, answer.await, &items)
            }
        };
        Standing::Final(self.within_range(group, outcome))
    }

    /// The outcomes of the items that count, and whether that is all of them.
    fn items(&mut self, id: usize) -> (Vec<Outcome>, bool) {
        let group = &self.scoring.groups[id];
        let (mut outcomes, mut complete) = (Vec::new(), true);
        let has_groups = group.items.iter().any(|item| matches!(item, Item::Group(_)));
        for item in &group.items {
            self.reached[id] += 1;
            let (standing, is_scored) = match *item {
                Item::Test { index, points } => {
                    let score =
                        |result| Outcome::of_test(self.scoring.style, group, points, result);
                    (self.tests[index].map(score).map_or(Standing::Unrun, Standing::Final), true)
                }
                Item::Group(child) => {
                    let is_scored = self.scoring.groups[child].aggregation != Aggregation::Unscored;
                    (self.groups[child].clone(), is_scored)
                }
            };
            complete &= !is_scored || matches!(standing, Standing::Final(_) | Standing::Blocked);
            let (outcome, is_final) = match standing {
                Standing::Unrun => continue,
                Standing::Partial(verdict) => (Outcome::failed(verdict, String::new()), false),
                Standing::Blocked => {
                    (Outcome::failed(self.first_failed_verdict(), String::new()), true)
                }
                Standing::Final(outcome) => (outcome, true),
            };
            let stops = is_final && group.stops_at_failure && !outcome.is_accepted();
            let is_awarded = match *item {
                // A program that fails by itself has its checker's score replaced by 0.
                Item::Test { index, .. } => {
                    !has_groups
                        && self.tests[index].is_some_and(|result| {
                            result.award.is_some()
                                || !matches!(result.verdict, Verdict::Ac | Verdict::Wa)
                        })
                }
                Item::Group(_) => is_scored,
            };
            outcomes.push(Outcome { is_awarded, ..outcome });
            if stops {
                break;
            }
        }
        (outcomes, complete)
    }

    /// Stands for a blocked group, which has no verdict of its own.
    fn first_failed_verdict(&self) -> Verdict {
        let mut verdicts = self.tests.iter().flatten().map(|result| result.verdict);
        verdicts
            .find(|verdict| !matches!(verdict, Verdict::Ac | Verdict::Je))
            .unwrap_or(Verdict::Wa)
    }

    fn lacks_tests(&self, id: usize) -> bool {
        self.scoring.groups[id].items.iter().any(|item| match *item {
            Item::Test { index, .. } => self.tests[index].is_none(),
            Item::Group(child) => self.lacks_tests(child),
        })
    }

    fn within_range(&mut self, group: &Group, outcome: Outcome) -> Outcome {
        let too_high = group.max_score.is_some_and(|most| exceeds(outcome.score, most));
        let too_low = group.min_score.is_some_and(|least| exceeds(least, outcome.score));
        let name = group.title();
        match self.scoring.style {
            Style::Strict | Style::Draft if too_high => {
                let cause = format!(
                    "{name}: the score {} is above the group's maximum",
                    tidy(outcome.score)
                );
                return Outcome::failed(Verdict::Je, cause);
            }
            Style::Legacy if (too_high || too_low) && outcome.is_accepted() => {
                let score = tidy(outcome.score);
                self.warnings
                    .push(format!("{name}: the score {score} is outside the group's `range`"));
            }
            _ => {}
        }
        outcome
    }

    /// Clears the groups that come after their parent stopped, in case they were run anyway.
    fn forget_unreached(&mut self) {
        for (id, group) in self.scoring.groups.iter().enumerate() {
            for item in &group.items[self.reached[id]..] {
                if let Item::Group(child) = *item {
                    let is_blocked = matches!(self.groups[id], Standing::Blocked);
                    self.groups[child] =
                        if is_blocked { Standing::Blocked } else { Standing::Unrun };
                    self.reached[child] = 0;
                }
            }
        }
    }

    fn total(&self) -> Option<f64> {
        match &self.groups[0] {
            // The legacy format ignores the score of a rejected solution.
            Standing::Final(whole)
                if self.scoring.style == Style::Legacy && !whole.is_accepted() =>
            {
                (!self.scoring.minimize).then_some(0.0)
            }
            Standing::Final(whole) => Some(tidy(whole.score)),
            _ => None,
        }
    }

    fn group_result(&self, id: usize) -> GroupResult {
        let group = &self.scoring.groups[id];
        let (verdict, score) = match &self.groups[id] {
            Standing::Unrun => (None, None),
            Standing::Partial(verdict) => (Some(*verdict), None),
            Standing::Blocked => (None, Some(0.0)),
            Standing::Final(outcome) if outcome.verdict == Verdict::Je => (Some(Verdict::Je), None),
            Standing::Final(outcome) => (Some(outcome.verdict), Some(tidy(outcome.score))),
        };
        let is_scored = group.aggregation != Aggregation::Unscored;
        GroupResult {
            name: group.name.clone(),
            verdict,
            score: score.filter(|_| is_scored),
            max_score: group.max_score.filter(|_| is_scored).map(tidy),
        }
    }
}
