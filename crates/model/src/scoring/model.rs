//! How a scoring problem's tests are grouped, and what each is worth.

use serde::{Deserialize, Serialize};

use crate::source::Source;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scoring {
    pub style: Style,
    /// A tree: the first is the whole problem, and a parent comes before its children.
    pub groups: Vec<Group>,
    /// For the groups with [`Aggregation::Custom`].
    pub grader: Option<Source>,
    /// Whether a lower score is better.
    pub minimize: bool,
}

/// What a checker's score means, and who decides the verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Style {
    /// Legacy ICPC: the score replaces the test's points, and the graders decide
    /// the verdict. In every other style it is that of the first failing test.
    Legacy,
    /// ICPC's `scoring:` maps: the score multiplies the test's points.
    Draft,
    /// ICPC 2025-09: a score or a multiplier, and a misplaced one is a judge error.
    Strict,
    /// Polygon: the checker's points replace the test's. CMS: its fraction multiplies them.
    Points,
    /// Polygon: the checker's points are a percentage of the test's.
    Percent,
    /// DOMjudge's reading of the legacy keys: the score is the test's, even if it is rejected.
    Domjudge,
    /// Unit tests: a score that a test sets for itself counts, however the test ends.
    PartialCredit,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Group {
    /// Such as `secret/group1`; empty for the whole problem.
    pub name: String,
    /// In judging order. Each test of the problem is in some group, and may be in several.
    pub items: Vec<Item>,
    pub aggregation: Aggregation,
    /// `None` is unbounded.
    pub max_score: Option<f64>,
    /// The lower end of a legacy `range`.
    pub min_score: Option<f64>,
    /// The score of a failed test.
    pub reject_score: f64,
    /// Indices of the groups that must pass whole, or else this one scores 0.
    pub requires: Vec<usize>,
    /// Whether the items after the first that fails are left out.
    pub stops_at_failure: bool,
    /// For [`Aggregation::AllOrNothing`].
    #[serde(default, skip_serializing_if = "ShareRule::is_least")]
    pub shares: ShareRule,
}

/// How the shares that a group's tests earn give the group's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum ShareRule {
    /// CMS's `GroupMin`.
    #[default]
    Least,
    /// CMS's `GroupMul`.
    Product,
    /// CMS's `GroupThreshold`: all of the points if no share is above this, and else none.
    Threshold(f64),
}

impl ShareRule {
    pub fn is_least(&self) -> bool {
        *self == Self::Least
    }

    pub(super) fn combine(self, mut shares: impl Iterator<Item = f64>) -> f64 {
        match self {
            Self::Least => shares.fold(1.0, f64::min),
            Self::Product => shares.product(),
            Self::Threshold(most) => f64::from(shares.all(|share| share <= most)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Item {
    /// An index into the problem's tests, and what passing it earns; `None` is unbounded.
    Test { index: usize, points: Option<f64> },
    /// An index into [`Scoring::groups`].
    Group(usize),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Aggregation {
    /// Judged but worth nothing, as samples are.
    Unscored,
    /// The group's `max_score` if every test passes (`pass-fail`, `complete-group`).
    /// A Polygon or CMS checker's points scale it by the least share that a test earned.
    AllOrNothing,
    /// Also Polygon's `each-test`.
    Sum,
    Min,
    /// The legacy default grader.
    Default(GraderFlags),
    /// The package's own grader, with these arguments.
    Custom(Vec<String>),
    /// DOMjudge combines the scores of the inner groups, or else those that the checker gave.
    /// With neither, the group earns `accept_score` once if every test passes.
    Domjudge {
        mode: ScoreMode,
        accept_score: f64,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GraderFlags {
    pub verdict: VerdictMode,
    pub score: ScoreMode,
    pub ignore_sample: bool,
    pub accept_if_any_accepted: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum VerdictMode {
    #[default]
    WorstError,
    FirstError,
    AlwaysAccept,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ScoreMode {
    #[default]
    Sum,
    Average,
    Min,
    Max,
}

impl ScoreMode {
    /// No scores make 0.
    pub fn combine(self, scores: Vec<f64>) -> f64 {
        let (count, scores) = (scores.len(), scores.into_iter());
        match self {
            Self::Sum => scores.sum(),
            Self::Average => scores.sum::<f64>() / count.max(1) as f64,
            Self::Min => scores.reduce(f64::min).unwrap_or(0.0),
            Self::Max => scores.reduce(f64::max).unwrap_or(0.0),
        }
    }
}

impl Scoring {
    /// A problem whose score is the sum of the tests and groups that are then put in group 0.
    pub fn new(style: Style, max_score: Option<f64>) -> Self {
        Self {
            style,
            groups: vec![Group::new("", Aggregation::Sum, max_score)],
            grader: None,
            minimize: false,
        }
    }

    /// Each test earns its own points.
    pub fn weighted(points: &[f64]) -> Self {
        let total = (points.iter().sum::<f64>() * 1e9).round() / 1e9;
        let mut scoring = Self::new(Style::Points, Some(total));
        (0..).zip(points).for_each(|(index, &points)| scoring.add_test(0, index, Some(points)));
        scoring
    }

    /// Makes the group the last item of its parent, and returns its index.
    pub fn add_group(&mut self, parent: usize, group: Group) -> usize {
        let index = self.groups.len();
        self.groups.push(group);
        self.groups[parent].items.push(Item::Group(index));
        index
    }

    /// Makes the test the last item of the group.
    pub fn add_test(&mut self, group: usize, index: usize, points: Option<f64>) {
        self.groups[group].items.push(Item::Test { index, points });
    }

    /// Whether the groups hold each of that many tests in order, and each other as a tree.
    pub(crate) fn is_tree_over(&self, tests: usize) -> bool {
        let (mut tests_held, mut groups_held) = (Vec::new(), vec![0]);
        for (id, group) in self.groups.iter().enumerate() {
            let mut last = None;
            for item in &group.items {
                match *item {
                    Item::Test { index, .. } if last.replace(index) >= Some(index) => return false,
                    Item::Test { index, .. } => tests_held.push(index),
                    Item::Group(child) if child > id => groups_held.push(child),
                    Item::Group(_) => return false,
                }
            }
        }
        tests_held.sort_unstable();
        tests_held.dedup();
        groups_held.sort_unstable();
        let mut required = self.groups.iter().flat_map(|group| &group.requires);
        tests_held.into_iter().eq(0..tests)
            && groups_held.into_iter().eq(0..self.groups.len())
            && required.all(|&id| id < self.groups.len())
    }

    pub fn max_score(&self) -> Option<f64> {
        self.groups[0].max_score
    }

    /// The score that no solution can beat, if there is one.
    pub fn best_score(&self) -> Option<f64> {
        if self.minimize { self.groups[0].min_score } else { self.max_score() }
    }
}

impl Group {
    pub fn new(name: impl Into<String>, aggregation: Aggregation, max_score: Option<f64>) -> Self {
        Self {
            name: name.into(),
            items: Vec::new(),
            stops_at_failure: aggregation == Aggregation::AllOrNothing,
            aggregation,
            max_score,
            min_score: None,
            reject_score: 0.0,
            requires: Vec::new(),
            shares: ShareRule::Least,
        }
    }

    pub(super) fn title(&self) -> &str {
        if self.name.is_empty() { "data" } else { &self.name }
    }
}
