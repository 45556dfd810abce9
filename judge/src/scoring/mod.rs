//! Turns the results of tests into the verdict and score of a solution.

mod gate;
mod grader;
mod model;
mod outcome;

pub(crate) use gate::Gate;
pub(crate) use model::*;
pub(crate) use outcome::tidy;

use crate::engine::{Event, Judging};
use crate::error::Result;
use crate::report::{GroupResult, TestResult};
use crate::verdict::Verdict;
use grader::Grader;
use outcome::{Outcome, combine, exceeds, first_failure};

#[derive(Clone, Debug)]
pub(crate) struct Grade {
    pub verdict: Verdict,
    /// Why the verdict is not AC.
    pub message: String,
    /// `None` also when a test that it depends on was not selected.
    pub score: Option<f64>,
    pub max_score: Option<f64>,
    pub groups: Vec<GroupResult>,
}

/// Grades results that come in test order with their tests' indices. Results
/// that the [`Gate`] would have skipped change nothing.
pub(crate) async fn grade(judging: &Judging<'_>, results: &[(usize, TestResult)]) -> Result<Grade> {
    let failure =
        results.iter().map(|(_, result)| result).find(|result| result.verdict != Verdict::Ac);
    let plain = failure.map_or_else(|| Outcome::accepted(0.0), Outcome::of_failed_test);
    let Some(scoring) = &judging.problem.scoring else {
        let Outcome { verdict, message, .. } = plain;
        return Ok(Grade { verdict, message, score: None, max_score: None, groups: Vec::new() });
    };
    let mut tally = Tally::new(judging, scoring, results);
    for id in (0..scoring.groups.len()).rev() {
        tally.groups[id] = tally.judge_group(id).await;
    }
    tally.forget_unreached();
    let groups = (1..scoring.groups.len()).map(|id| tally.group_result(id)).collect();
    let score = tally.total();
    let Outcome { verdict, message, .. } = match tally.groups.swap_remove(0) {
        Standing::Final(whole)
            if scoring.style == Style::Legacy || whole.verdict == Verdict::Je =>
        {
            whole
        }
        _ => plain,
    };
    let score = score.filter(|_| verdict != Verdict::Je);
    Ok(Grade { verdict, message, score, max_score: scoring.max_score().map(tidy), groups })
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
    judging: &'a Judging<'a>,
    scoring: &'a Scoring,
    gate: Gate<'a>,
    grader: Grader<'a>,
    /// The results that count, by test.
    tests: Vec<Option<&'a TestResult>>,
    groups: Vec<Standing>,
    /// How many items of each group count.
    reached: Vec<usize>,
}

impl<'a> Tally<'a> {
    fn new(
        judging: &'a Judging<'a>,
        scoring: &'a Scoring,
        results: &'a [(usize, TestResult)],
    ) -> Self {
        let mut gate = Gate::new(judging.problem);
        let mut tests = vec![None; judging.problem.tests.len()];
        for (index, result) in results {
            tests[*index] = gate.wants(*index).then_some(result);
            gate.record(*index, result);
        }
        Self {
            judging,
            scoring,
            gate,
            grader: Grader::new(judging.engine, scoring.grader.as_ref()),
            tests,
            groups: vec![Standing::Unrun; scoring.groups.len()],
            reached: vec![0; scoring.groups.len()],
        }
    }

    /// The group's children must be judged already.
    async fn judge_group(&mut self, id: usize) -> Standing {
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
            Aggregation::Custom(args) => self.grader.grade(&group.name, args, &items).await,
        };
        Standing::Final(self.within_range(group, outcome))
    }

    /// The outcomes of the items that count, and whether that is all of them.
    fn items(&mut self, id: usize) -> (Vec<Outcome>, bool) {
        let group = &self.scoring.groups[id];
        let (mut outcomes, mut complete) = (Vec::new(), true);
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
            outcomes.push(outcome);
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

    fn within_range(&self, group: &Group, outcome: Outcome) -> Outcome {
        let too_high = group.max_score.is_some_and(|most| exceeds(outcome.score, most));
        let too_low = group.min_score.is_some_and(|least| exceeds(least, outcome.score));
        let name = if group.name.is_empty() { "data" } else { &group.name };
        match self.scoring.style {
            Style::Strict | Style::Draft if too_high => {
                let cause = format!(
                    "{name}: the score {} is above the group's maximum",
                    tidy(outcome.score)
                );
                return Outcome::failed(Verdict::Je, cause);
            }
            Style::Legacy if (too_high || too_low) && outcome.is_accepted() => {
                let warning = format!(
                    "{name}: the score {} is outside the group's `range`",
                    tidy(outcome.score)
                );
                self.judging.engine.emit(Event::Warning(&warning));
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
