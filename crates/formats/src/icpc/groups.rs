//! Reads the scoring of test groups, in each of its three dialects.

use judge_model::scoring::{
    Aggregation, GraderFlags, Group, Item, ScoreMode, Scoring, Style, VerdictMode,
};
use judge_model::{Error, Result};

use super::cases::{Child, Node};
use super::package::Package;
use super::programs;
use super::settings::{LEGACY_SCORING_KEYS, SCORING_KEYS};
use crate::files::yaml::Yaml;
use crate::problem::Format;

const MAX_SCORE: f64 = 1e15;

pub(super) fn scoring(package: &Package, root: &Node) -> Result<Option<Scoring>> {
    if !package.config.scoring {
        let keys =
            [&SCORING_KEYS[..], &["scoring", "accept_score", "grader_flags", "grading"]].concat();
        if let Some(value) = find_key(root, &keys) {
            let cause = "scoring is ignored, since problem.yaml does not say `type: scoring`";
            package.reader.alert(value.note(cause));
        }
        return Ok(None);
    }
    let scoring = match style(package, root) {
        Style::Legacy => legacy(package, root)?,
        style => Modern { package, scoring: Scoring::new(style, None), required: Vec::new() }
            .read(root)?,
    };
    Ok(Some(scoring))
}

/// Goes by the keys in use, since real packages mix the versions.
fn style(package: &Package, root: &Node) -> Style {
    let dialects = [
        (&SCORING_KEYS[..], Style::Strict),
        (&["scoring"], Style::Draft),
        (&LEGACY_SCORING_KEYS, Style::Legacy),
    ];
    let mut in_use =
        dialects.into_iter().filter_map(|(keys, style)| Some((find_key(root, keys)?, style)));
    let style = in_use.next().map(|(_, style)| style);
    if let Some((value, _)) = in_use.next() {
        package.reader.alert(
            value.note("ignored, since other keys score this package by a newer format version"),
        );
    }
    style.unwrap_or(if package.config.format == Format::IcpcLegacy {
        Style::Legacy
    } else {
        Style::Strict
    })
}

pub(super) fn find_key<'n>(node: &'n Node, keys: &[&str]) -> Option<&'n Yaml> {
    let own = keys.iter().find_map(|key| node.yaml.as_ref()?.get(key));
    own.or_else(|| {
        node.children.iter().find_map(|child| match child {
            Child::Folder(folder) => find_key(folder, keys),
            Child::Test(_) => None,
        })
    })
}

fn legacy(package: &Package, root: &Node) -> Result<Scoring> {
    let mut scoring = Scoring {
        groups: Vec::new(),
        minimize: package.config.minimize,
        ..Scoring::new(Style::Legacy, None)
    };
    add_legacy_group(package, &mut scoring, root, &[])?;
    if scoring.groups.iter().any(|group| matches!(group.aggregation, Aggregation::Custom(_))) {
        scoring.grader = Some(programs::grader(package)?);
    }
    Ok(scoring)
}

/// `above` holds the files of the enclosing groups, the nearest first.
fn add_legacy_group(
    package: &Package,
    scoring: &mut Scoring,
    node: &Node,
    above: &[&Yaml],
) -> Result<usize> {
    let files: Vec<_> = node.yaml.iter().chain(above.iter().copied()).collect();
    let key = |key: &str| files.iter().find_map(|file| file.entry(key));
    let value = |name: &str| key(name).filter(|value| !value.is_null());
    let is_custom = value("grading")
        .map_or(Ok(false), |value| value.choice(&[("default", false), ("custom", true)]))?;
    let aggregation = match key("grader_flags") {
        flags if is_custom => Aggregation::Custom(flags.map_or(Ok(Vec::new()), Yaml::words)?),
        Some(flags) => Aggregation::Default(grader_flags(package, flags, node.name.is_empty())?),
        None => Aggregation::Default(GraderFlags::default()),
    };
    let (min_score, max_score) = value("range").map_or(Ok((None, None)), range)?;
    let points = value("accept_score").map_or(Ok(1.0), score)?;
    let id = scoring.groups.len();
    scoring.groups.push(Group {
        min_score,
        reject_score: value("reject_score").map_or(Ok(0.0), score)?,
        stops_at_failure: value("on_reject")
            .map_or(Ok(true), |value| value.choice(&[("break", true), ("continue", false)]))?,
        ..Group::new(&node.name, aggregation, max_score)
    });
    for child in &node.children {
        let item = match child {
            Child::Test(index) => Item::Test { index: *index, points: Some(points) },
            Child::Folder(folder) => {
                Item::Group(add_legacy_group(package, scoring, folder, &files)?)
            }
        };
        scoring.groups[id].items.push(item);
    }
    Ok(id)
}

pub(super) fn grader_flags(package: &Package, value: &Yaml, is_root: bool) -> Result<GraderFlags> {
    let mut flags = GraderFlags::default();
    for word in value.words()? {
        match word.as_str() {
            "worst_error" | "no_errors" => flags.verdict = VerdictMode::WorstError,
            "first_error" => flags.verdict = VerdictMode::FirstError,
            "always_accept" => flags.verdict = VerdictMode::AlwaysAccept,
            "sum" => flags.score = ScoreMode::Sum,
            "avg" => flags.score = ScoreMode::Average,
            "min" => flags.score = ScoreMode::Min,
            "max" => flags.score = ScoreMode::Max,
            // Groups inherit the flag, but only the root has a sample to ignore.
            "ignore_sample" => flags.ignore_sample = is_root,
            "accept_if_any_accepted" => flags.accept_if_any_accepted = true,
            _ => package
                .reader
                .alert(value.note(format!("the unknown grader flag `{word}` is ignored"))),
        }
    }
    Ok(flags)
}

/// Bounded, so that no sum of them is infinite.
pub(super) fn score(value: &Yaml) -> Result<f64> {
    value.number_in(-MAX_SCORE, MAX_SCORE)
}

/// The two ends; an infinite one is `None`.
pub(super) fn range(value: &Yaml) -> Result<(Option<f64>, Option<f64>)> {
    let ends: Vec<_> = value.words()?.iter().map(|word| word.parse::<f64>()).collect();
    match ends[..] {
        [Ok(low), Ok(high)] if low <= high => {
            Ok((low.is_finite().then_some(low), high.is_finite().then_some(high)))
        }
        _ => Err(value.expected("a range of two numbers, such as `0 100`")),
    }
}

/// Reads 2025-09's keys, or the draft's `scoring:` map.
struct Modern<'a> {
    package: &'a Package,
    scoring: Scoring,
    /// Each group's `require_pass`, until all groups are known.
    required: Vec<(usize, &'a Yaml)>,
}

enum Member<'n> {
    Test(usize),
    Group(&'n Node),
}

impl<'a> Modern<'a> {
    fn read(mut self, root: &'a Node) -> Result<Scoring> {
        let mut most = Some(0.0);
        for child in &root.children {
            let Child::Folder(node) = child else {
                return Err(Error::at(
                    self.package.reader.path("data"),
                    "a scoring problem's tests belong in data/sample or data/secret",
                ));
            };
            if node.name.to_ascii_lowercase().starts_with("sample") {
                let id =
                    self.scoring.add_group(0, Group::new(&node.name, Aggregation::Unscored, None));
                for member in members(node, &|_| false) {
                    if let Member::Test(index) = member {
                        self.scoring.add_test(id, index, None);
                    }
                }
            } else {
                let own = self.stated_max(node)?.unwrap_or(Some(100.0));
                self.add(0, node, own)?;
                most = most.zip(own).map(|(most, own)| most + own);
            }
        }
        self.scoring.groups[0].max_score = most;
        self.resolve_requirements()?;
        Ok(self.scoring)
    }

    fn key(&self, node: &'a Node, key: &str, draft_key: &str) -> Option<&'a Yaml> {
        let yaml = node.yaml.as_ref()?;
        match self.scoring.style {
            Style::Draft => yaml.get("scoring")?.get(draft_key),
            _ => yaml.get(key),
        }
    }

    /// `Some(None)` is `unbounded`.
    fn stated_max(&self, node: &'a Node) -> Result<Option<Option<f64>>> {
        let read = |value: &Yaml| match value.text() {
            Ok("unbounded") => Ok(None),
            _ => value.number_in(0.0, MAX_SCORE).map(Some),
        };
        self.key(node, "max_score", "score").map(read).transpose()
    }

    fn aggregation(&self, node: &'a Node, is_secret: bool) -> Result<Aggregation> {
        let choices = [
            ("pass-fail", &Aggregation::AllOrNothing),
            ("sum", &Aggregation::Sum),
            ("min", &Aggregation::Min),
        ];
        match self.key(node, "score_aggregation", "aggregation") {
            Some(value) => value.choice(&choices).cloned(),
            None if is_secret => Ok(Aggregation::Sum),
            None => Ok(Aggregation::AllOrNothing),
        }
    }

    fn add(&mut self, parent: usize, node: &'a Node, most: Option<f64>) -> Result<()> {
        let aggregation = self.aggregation(node, parent == 0)?;
        if aggregation == Aggregation::AllOrNothing && most.is_none() {
            return Err(Error::at(
                self.package.reader.path("data").join(&node.name),
                "a pass-fail group needs a `max_score`",
            ));
        }
        let is_draft = self.scoring.style == Style::Draft;
        let is_group = |folder: &Node| (is_draft && parent == 0) || folder.yaml.is_some();
        // Below a group of 2025-09, a file that sets no score only holds arguments.
        let scores =
            |folder: &Node| find_key(folder, &[&SCORING_KEYS[..], &["scoring"]].concat()).is_some();
        let members = members(node, &|folder| is_group(folder) && (parent == 0 || scores(folder)));
        let share = match aggregation {
            Aggregation::Sum => self.share(node, &members, most)?,
            _ => most,
        };
        let mut group = Group::new(&node.name, aggregation, most);
        let only_tests = members.iter().all(|member| matches!(member, Member::Test(_)));
        group.stops_at_failure |= group.aggregation == Aggregation::Min && only_tests;
        let id = self.scoring.add_group(parent, group);
        let required = self.key(node, "require_pass", "require_pass").or(self.key(
            node,
            "require-pass",
            "require-pass",
        ));
        self.required.extend(required.map(|names| (id, names)));
        for member in members {
            match member {
                Member::Test(index) => self.scoring.add_test(id, index, share),
                Member::Group(child) => {
                    self.add(id, child, self.stated_max(child)?.unwrap_or(share))?
                }
            }
        }
        Ok(())
    }

    /// What each member that states no maximum gets of what the others leave.
    fn share(&self, node: &Node, members: &[Member<'a>], most: Option<f64>) -> Result<Option<f64>> {
        let Some(most) = most else { return Ok(None) };
        let (mut stated, mut others) = (0.0, 0);
        for member in members {
            let Member::Group(child) = member else {
                others += 1;
                continue;
            };
            let own = self.stated_max(child)?;
            stated += own.flatten().unwrap_or(0.0);
            others += u32::from(own.is_none());
            if own.is_none() && self.scoring.style == Style::Strict {
                let cause = format!(
                    "data/{}: with no `max_score`, it gets an equal part of what is left",
                    child.name
                );
                // A generated group has no folder, but its settings have a place.
                let is_generated =
                    !self.package.reader.path(&format!("data/{}", child.name)).exists();
                let place = child.yaml.as_ref().filter(|_| is_generated);
                self.package.reader.warn(place.map_or(cause.clone(), |yaml| yaml.note(&cause)));
            }
        }
        if stated > most || (others == 0 && stated < most) {
            self.package.reader.alert(format!(
                "data/{}: its groups are worth {stated}, but its own maximum is {most}",
                node.name
            ));
        }
        Ok(Some((most - stated).max(0.0) / f64::from(others.max(1))))
    }

    fn resolve_requirements(&mut self) -> Result<()> {
        for &(id, names) in &self.required {
            for name in names.texts()? {
                let name = name.trim_start_matches("data/").trim_end_matches('/');
                let named = |group: &Group| {
                    group.name == name || group.name.strip_prefix("secret/") == Some(name)
                };
                let groups = &mut self.scoring.groups;
                match groups.iter().position(named) {
                    Some(other)
                        if other < id
                            && !groups[id]
                                .name
                                .starts_with(&format!("{}/", groups[other].name)) =>
                    {
                        groups[id].requires.push(other);
                    }
                    Some(_) => {
                        return Err(names.error(format!(
                            "the required group `{name}` must come before this one"
                        )));
                    }
                    // A problem need not have samples.
                    None if name == "sample" => {}
                    None => {
                        return Err(names.error(format!(
                            "the required group `{name}` does not exist or has no tests"
                        )));
                    }
                }
            }
        }
        Ok(())
    }
}

/// The node's tests and groups; a folder that is no group gives up its own.
fn members<'n>(node: &'n Node, is_group: &dyn Fn(&Node) -> bool) -> Vec<Member<'n>> {
    let mut found = Vec::new();
    for child in &node.children {
        match child {
            Child::Test(index) => found.push(Member::Test(*index)),
            Child::Folder(folder) if is_group(folder) => found.push(Member::Group(folder)),
            Child::Folder(folder) => found.extend(members(folder, is_group)),
        }
    }
    found
}
