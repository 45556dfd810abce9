//! Reads `generators.yaml` into a flat list of cases, named and seeded as BAPCtools does.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use judge_model::Result;

use super::case;
use super::case::{CaseRule, Inherited, is_case};
use crate::files::yaml::Yaml;
use crate::icpc::package::Package;

const MAX_CASES: usize = 200_000;
const GROUP_KEYS: &[&str] = &[
    "data",
    "include",
    "test_group.yaml",
    "testdata.yaml",
    "solution",
    "random_salt",
    "retries",
    "type",
];
const ROOT_KEYS: &[&str] = &["generators", "version"];
/// In the order in which their cases are numbered.
const TOP_FOLDERS: &[&str] = &[
    "sample",
    "secret",
    "invalid_output",
    "invalid_answer",
    "invalid_input",
    "valid_output",
    "testing_tool_test",
    "fuzz",
    "invalid_outputs",
    "invalid_answers",
    "invalid_inputs",
    "valid_outputs",
];

#[derive(Default)]
pub(super) struct Rules {
    pub cases: Vec<CaseRule>,
    /// Further names of cases, each with the case's index.
    pub includes: Vec<(String, usize)>,
    /// The text of each `test_group.yaml`, by its path from `data/`.
    pub group_files: Vec<(String, Yaml)>,
    /// What the top of the file sets.
    pub top: Inherited,
}

impl Rules {
    pub(super) fn read(package: &Package, yaml: &Yaml) -> Result<Self> {
        let mut reader = Reader {
            package,
            rules: Self { top: Inherited::default().amend(yaml)?, ..Self::default() },
            width: digits(numbered_cases(yaml)?),
            numbered: 0,
            keys: HashMap::new(),
            names: HashSet::new(),
        };
        if let Some(data) = yaml.get("data").filter(|data| data.is_list()) {
            return Err(
                data.error("the top `data` must be a map, with keys such as `sample` and `secret`")
            );
        }
        reader.group("", yaml, &Inherited::default())?;
        Ok(reader.rules)
    }
}

struct Reader<'a> {
    package: &'a Package,
    rules: Rules,
    /// Of the numbers of cases, which run through the whole file.
    width: usize,
    numbered: usize,
    /// What each key stands for in an `include`.
    keys: HashMap<&'a str, Vec<Span>>,
    names: HashSet<String>,
}

/// The cases and includes of one entry, as ranges in [`Rules`].
#[derive(Clone)]
struct Span {
    cases: Range<usize>,
    includes: Range<usize>,
}

impl<'a> Reader<'a> {
    /// `prefix` is empty or ends in a slash.
    fn group(&mut self, prefix: &str, yaml: &'a Yaml, above: &Inherited) -> Result<()> {
        let known = [GROUP_KEYS, if prefix.is_empty() { ROOT_KEYS } else { &[] }].concat();
        self.package.reader.warn_all(yaml.ignored_keys(&known)?);
        let inherited = above.amend(yaml)?;
        for file in ["test_group.yaml", "testdata.yaml"] {
            if let Some(contents) = yaml.get(file) {
                self.rules.group_files.push((format!("{prefix}{file}"), contents.clone()));
            }
        }
        // Resolved first, so that a group cannot include its own cases.
        let included = self.included(yaml)?;
        let is_numbered = yaml.get("data").is_some_and(Yaml::is_list);
        let children = self.children(yaml, prefix.is_empty())?;
        let group_width = digits(children.iter().filter(|(_, child)| !is_case(child)).count());
        let mut groups = 0;
        for (key, child) in children {
            let (cases, includes) = (self.rules.cases.len(), self.rules.includes.len());
            if is_case(child) {
                self.cases(prefix, key, child, is_numbered, &inherited)?;
            } else {
                groups += 1;
                let name = legal(numbered(is_numbered.then_some(groups), group_width, key), child)?;
                self.group(&format!("{prefix}{name}/"), child, &inherited)?;
            }
            let span = Span {
                cases: cases..self.rules.cases.len(),
                includes: includes..self.rules.includes.len(),
            };
            self.keys.entry(key).or_default().push(span);
        }
        self.include(prefix, included, yaml)
    }

    /// The entries of `data`, in the order that numbers them.
    fn children(&self, yaml: &'a Yaml, is_top: bool) -> Result<Vec<(&'a str, &'a Yaml)>> {
        let Some(data) = yaml.get("data") else {
            return Ok(Vec::new());
        };
        let mut children = Vec::new();
        for item in data.items() {
            if data.is_list() && item.entries()?.len() != 1 {
                return Err(item.error(
                    "a numbered entry must have exactly one key; indent its settings further",
                ));
            }
            children.extend(item.entries()?.iter().map(|(key, child)| (key.as_str(), child)));
        }
        if is_top {
            self.package.reader.alert_all(data.ignored_keys(TOP_FOLDERS)?);
            children.retain(|(key, _)| TOP_FOLDERS.contains(key));
            children.sort_by_key(|(key, _)| TOP_FOLDERS.iter().position(|top| top == key));
            children.retain(|(_, child)| !child.is_null());
        } else if !data.is_list() {
            children.sort_by_key(|(key, _)| *key);
        }
        Ok(children)
    }

    fn cases(
        &mut self,
        prefix: &str,
        key: &str,
        yaml: &Yaml,
        is_numbered: bool,
        above: &Inherited,
    ) -> Result<()> {
        let counts = case::counts(yaml)?;
        let padding = padding(&counts);
        let entry = CaseRule::read(self.package, yaml, above)?;
        for count in counts {
            self.numbered += usize::from(is_numbered);
            let mut name = numbered(is_numbered.then_some(self.numbered), self.width, key);
            if yaml.get("count").is_some() {
                name += &format!("-{count:0padding$}");
            }
            let name = format!("{prefix}{}", legal(name, yaml)?);
            self.claim(&name, yaml)?;
            self.rules.cases.push(entry.for_count(self.package, name, count)?);
        }
        Ok(())
    }

    fn included(&self, yaml: &Yaml) -> Result<Vec<usize>> {
        let mut cases = Vec::new();
        for item in yaml.get("include").map_or(&[][..], Yaml::items) {
            let key = item.text()?;
            let span = match self.keys.get(key).map(Vec::as_slice) {
                Some([span]) => span.clone(),
                Some(_) => {
                    return Err(
                        item.error(format!("`{key}` is the key of several cases or groups"))
                    );
                }
                None => {
                    return Err(
                        item.error(format!("`{key}` is not the key of an earlier case or group"))
                    );
                }
            };
            cases.extend(span.cases);
            cases.extend(self.rules.includes[span.includes].iter().map(|(_, case)| case));
            cases.sort_unstable();
            cases.dedup();
        }
        Ok(cases)
    }

    fn include(&mut self, prefix: &str, cases: Vec<usize>, place: &Yaml) -> Result<()> {
        for case in cases {
            let base = judge_model::text::leaf(&self.rules.cases[case].name);
            let name = format!("{prefix}{base}");
            self.claim(&name, place)?;
            self.rules.includes.push((name, case));
        }
        Ok(())
    }

    fn claim(&mut self, name: &str, place: &Yaml) -> Result<()> {
        if !self.names.insert(name.to_owned()) {
            return Err(place.error(format!("two cases are named {name}")));
        }
        if self.names.len() > MAX_CASES {
            return Err(place.error(format!("more than {MAX_CASES} cases")));
        }
        Ok(())
    }
}

fn numbered_cases(group: &Yaml) -> Result<usize> {
    let Some(data) = group.get("data") else {
        return Ok(0);
    };
    let mut total = 0;
    for item in data.items() {
        for (_, child) in item.entries()? {
            if !is_case(child) {
                total += numbered_cases(child)?;
            } else if data.is_list() {
                total += case::counts(child)?.len();
            }
        }
    }
    Ok(total)
}

fn digits(number: impl ToString) -> usize {
    number.to_string().len()
}

/// Consecutive counts are padded to one width.
fn padding(counts: &[i64]) -> usize {
    let ends = counts.iter().min().zip(counts.iter().max());
    let consecutive = ends.filter(|(low, high)| high.abs_diff(**low) == counts.len() as u64 - 1);
    consecutive.map_or(0, |(low, high)| digits(low).max(digits(high)))
}

fn numbered(number: Option<usize>, width: usize, key: &str) -> String {
    match number {
        Some(number) if key.is_empty() => format!("{number:0width$}"),
        Some(number) => format!("{number:0width$}-{key}"),
        None => key.to_owned(),
    }
}

fn legal(name: String, place: &Yaml) -> Result<String> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let is_legal = name.starts_with(is_word)
        && name.len() <= 240
        && name.chars().all(|c| is_word(c) || ".-".contains(c));
    if !is_legal || name == "test_group" || name.ends_with(".in") {
        return Err(place.error(format!(
            "`{name}` cannot name a case or group; use ASCII letters, digits and `_.-`"
        )));
    }
    Ok(name)
}
