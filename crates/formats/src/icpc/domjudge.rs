//! Scoring as DOMjudge reads the legacy keys: nothing is inherited, and `accept_score` is for a whole group.

use judge_model::scoring::{Aggregation, Group, Item, Scoring, Style};
use judge_model::{Result, Source};

use super::cases::{Child, Node};
use super::groups::{find_key, grader_flags, range, score};
use super::package::Package;
use super::settings::SCORING_KEYS;
use super::verdicts;

const FLAGS: [&str; 5] = ["sum", "avg", "min", "max", "ignore_sample"];

/// The keys are those of Kattis, so only a solution's `@EXPECTED_SCORE@` tells whose rules hold.
/// A package that needs something which DOMjudge lacks was not made for it.
pub(super) fn is_meant(package: &Package, root: &Node, solutions: &[Source]) -> bool {
    let foreign = [&SCORING_KEYS[..], &["scoring", "grading", "reject_score"]].concat();
    package.config.scoring
        && root.yaml.is_some()
        && solutions.iter().any(|source| verdicts::commented_score(source).is_some())
        && find_key(root, &foreign).is_none()
        && has_only_known_flags(root)
}

fn has_only_known_flags(node: &Node) -> bool {
    let flags = node.yaml.as_ref().and_then(|yaml| yaml.get("grader_flags")?.words().ok());
    flags.unwrap_or_default().iter().all(|flag| FLAGS.contains(&flag.as_str()))
        && node.children.iter().all(|child| match child {
            Child::Folder(folder) => has_only_known_flags(folder),
            Child::Test(_) => true,
        })
}

pub(super) fn scoring(package: &Package, root: &Node, has_checker: bool) -> Result<Scoring> {
    let mut reader = Reader { package, has_checker, groups: Vec::new() };
    reader.add(root, true)?;
    Ok(Scoring { groups: reader.groups, ..Scoring::new(Style::Domjudge, None) })
}

struct Reader<'a> {
    package: &'a Package,
    has_checker: bool,
    groups: Vec<Group>,
}

impl Reader<'_> {
    /// A folder counts if it and all those above it have a file of settings.
    fn add(&mut self, node: &Node, may_count: bool) -> Result<usize> {
        let id = self.groups.len();
        self.groups.push(Group::new(&node.name, Aggregation::Unscored, None));
        let yaml = node.yaml.as_ref().filter(|_| may_count);
        if may_count && yaml.is_none() && node.name != "sample" {
            let cause = "it has no testdata.yaml, so by DOMjudge's rules it earns nothing";
            self.package.reader.alert(format!("data/{}: {cause}", node.name));
        }
        let value = |key| yaml?.get(key);
        let flags = value("grader_flags").map(|flags| grader_flags(self.package, flags, id == 0));
        let flags = flags.transpose()?.unwrap_or_default();
        let mut inner = Vec::new();
        for child in &node.children {
            let item = match child {
                Child::Test(index) => Item::Test { index: *index, points: None },
                Child::Folder(folder) => {
                    let is_ignored = flags.ignore_sample && folder.name == "sample";
                    let child = self.add(folder, yaml.is_some() && !is_ignored)?;
                    let Group { aggregation, max_score, .. } = &self.groups[child];
                    inner.extend((*aggregation != Aggregation::Unscored).then_some(*max_score));
                    Item::Group(child)
                }
            };
            self.groups[id].items.push(item);
        }
        if yaml.is_some() {
            let accept_score = value("accept_score").map(score).transpose()?;
            let stated = value("range").map(range).transpose()?.and_then(|(_, high)| high);
            let group = &mut self.groups[id];
            group.max_score = if !inner.is_empty() {
                let maxima = inner.iter().copied().collect::<Option<Vec<_>>>();
                maxima.map(|most| flags.score.combine(most)).or(stated)
            } else if self.has_checker {
                stated.or(accept_score)
            } else {
                accept_score.or(Some(0.0))
            };
            // After a failure, only a checker's scores could still count.
            group.stops_at_failure = inner.is_empty() && !self.has_checker;
            let accept_score = accept_score.unwrap_or(0.0);
            group.aggregation = Aggregation::Domjudge { mode: flags.score, accept_score };
        }
        Ok(id)
    }
}
