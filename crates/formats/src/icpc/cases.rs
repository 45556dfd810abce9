//! Walks `data/` in judging order, for the tests and the validators' cases.

use std::sync::Arc;

use judge_model::{Data, Error, Result, Test, TestSettings};

use super::package::Package;
use super::reader::refuse_misspelling;
use super::settings;
use super::tree::Folder;
use crate::files::yaml::Yaml;
use crate::problem::{CaseKind, ValidatorCase};

/// A folder of tests, as scoring sees it.
pub(super) struct Node {
    /// The path from `data/`.
    pub name: String,
    pub yaml: Option<Yaml>,
    pub children: Vec<Child>,
}

pub(super) enum Child {
    Test(usize),
    Folder(Box<Node>),
}

#[derive(Default)]
pub(super) struct Cases {
    pub tests: Vec<Test>,
    pub validator_cases: Vec<ValidatorCase>,
    /// The tests that have no answer yet.
    pub unanswered: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Jury,
    InvalidInput,
    InvalidOutput,
    ValidOutput,
}

pub(super) fn collect(package: &Package, data: &Folder) -> Result<(Cases, Node)> {
    let mut walk = Walk { package, cases: Cases::default() };
    let checker_args = package.config.validator_flags.clone();
    let settings = Arc::new(TestSettings { checker_args, ..TestSettings::default() });
    let root = walk.folder(data, String::new(), &settings, Purpose::Jury)?;
    Ok((walk.cases, root))
}

struct Walk<'a> {
    package: &'a Package,
    cases: Cases,
}

impl Walk<'_> {
    fn folder(
        &mut self,
        folder: &Folder,
        name: String,
        parent: &Arc<TestSettings>,
        purpose: Purpose,
    ) -> Result<Node> {
        let yaml = settings::group_file(self.package, folder)?;
        let mut parent = parent.clone();
        if name.eq_ignore_ascii_case("sample") {
            Arc::make_mut(&mut parent).public = true;
        }
        let settings = settings::inherit(self.package, &parent, yaml.as_ref())?;
        let mut children = Vec::new();
        for (child, subfolder) in self.in_order(folder)? {
            let path =
                if name.is_empty() { child.to_owned() } else { [&name, "/", child].concat() };
            let Some(subfolder) = subfolder else {
                let test = match self.case(folder, child, path, &settings, purpose) {
                    case if purpose == Purpose::Jury => case?,
                    case => self.package.reader.if_readable(case).flatten(),
                };
                children.extend(test.map(Child::Test));
                continue;
            };
            let purpose =
                if name.is_empty() { self.purpose_of(child, subfolder) } else { Some(purpose) };
            if let Some(purpose) = purpose {
                let node = match self.folder(subfolder, path, &settings, purpose) {
                    node if purpose == Purpose::Jury => Some(node?),
                    node => self.package.reader.if_readable(node),
                };
                let node = node.filter(|node| !node.children.is_empty());
                children.extend(node.map(|node| Child::Folder(node.into())));
            }
        }
        Ok(Node { name, yaml, children })
    }

    /// The tests and subfolders, sorted together by name.
    fn in_order<'f>(&self, folder: &'f Folder) -> Result<Vec<(&'f str, Option<&'f Folder>)>> {
        let mut children = Vec::new();
        for name in folder.names() {
            match name.rsplit_once('.') {
                Some((test, "in")) => children.push((test, None)),
                Some((test, "ans"))
                    if !folder.has(&format!("{test}.in"))
                        && !folder.has(&format!("{test}.interaction")) =>
                {
                    self.package.reader.alert(format!(
                        "{}: ignored, since there is no {test}.in",
                        folder.path.join(name).display()
                    ));
                }
                Some((_, end)) if end.starts_with(['y', 'Y']) => {
                    for meant in settings::GROUP_FILES {
                        refuse_misspelling(&folder.path, name, meant)?;
                    }
                }
                Some((test, end @ ("IN" | "In" | "ANS" | "Ans"))) => {
                    let cause = format!(
                        "the extension must be in lower case: {test}.{}",
                        end.to_lowercase()
                    );
                    return Err(Error::at(folder.path.join(name), cause));
                }
                _ => {}
            }
        }
        let groups = folder.folders.iter().filter(|(name, _)| !name.ends_with(".files"));
        children.extend(groups.map(|(name, group)| (name.as_str(), Some(group))));
        children.sort_by_key(|(name, _)| *name);
        Ok(children)
    }

    fn purpose_of(&self, name: &str, folder: &Folder) -> Option<Purpose> {
        match name.to_ascii_lowercase().trim_end_matches('s') {
            "sample" | "secret" => return Some(Purpose::Jury),
            "invalid_input" => return Some(Purpose::InvalidInput),
            "invalid_output" => return Some(Purpose::InvalidOutput),
            "valid_output" => return Some(Purpose::ValidOutput),
            "invalid_answer" | "testing_tool_test" | "fuzz" | "bad" => {
                self.package.reader.warn(format!("data/{name}: this extension of BAPCtools is not supported, and its cases are not checked"));
            }
            _ if folder.all_files("").iter().any(|(name, _)| name.ends_with(".in")) => {
                self.package.reader.alert(format!(
                    "data/{name}: ignored, since tests belong in data/sample or data/secret"
                ));
            }
            _ => {}
        }
        None
    }

    /// Adds one case, and gives its index if it is a test for solutions.
    fn case(
        &mut self,
        folder: &Folder,
        stem: &str,
        name: String,
        group: &Arc<TestSettings>,
        purpose: Purpose,
    ) -> Result<Option<usize>> {
        let file = |extension: &str| folder.file(&format!("{stem}.{extension}"));
        let needed = |extension: &str| {
            file(extension).ok_or_else(|| {
                Error::at(folder.path.join(format!("{stem}.{extension}")), "the file is missing")
            })
        };
        let settings = settings::of_test(self.package, folder, stem, group)?;
        let (input, answer) = (needed("in")?, file("ans"));
        let kind = match purpose {
            Purpose::Jury => {
                let index = self.cases.tests.len();
                self.cases.unanswered.extend(answer.is_none().then_some(index));
                self.cases.tests.push(Test {
                    name,
                    input,
                    answer: answer.unwrap_or_else(Data::empty),
                    settings,
                });
                return Ok(Some(index));
            }
            Purpose::InvalidInput => CaseKind::InvalidInput,
            Purpose::InvalidOutput => CaseKind::InvalidOutput(needed("out")?),
            Purpose::ValidOutput => CaseKind::ValidOutput(needed("out")?),
        };
        let answer = if purpose == Purpose::InvalidInput { Data::empty() } else { needed("ans")? };
        let test = Test { name, input, answer, settings };
        self.cases.validator_cases.push(ValidatorCase { test, kind });
        Ok(None)
    }
}
