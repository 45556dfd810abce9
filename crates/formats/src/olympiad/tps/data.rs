//! `gen/data`: the commands that make the tests, and the subtasks that share them.

use std::collections::{BTreeMap, BTreeSet};

use judge_model::text;

use crate::olympiad::draft::MAX_TESTS;

const MAX_SETS: usize = 1000;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Listing {
    pub tests: Vec<Line>,
    /// Indices into `tests`, by name.
    pub subtasks: BTreeMap<String, BTreeSet<usize>>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Line {
    pub number: usize,
    /// The name that TPS gives the test.
    pub test: String,
    /// At least one.
    pub words: Vec<String>,
}

pub(super) fn parse(listing: &str, is_output_only: bool) -> Result<Listing, String> {
    let (mut tests, mut subtasks) = (Vec::new(), Vec::new());
    let mut sets = BTreeMap::<String, BTreeSet<usize>>::new();
    // The set being listed, how its tests' names start, and how many it has made.
    let mut open: Option<(String, String, usize)> = None;
    for (number, line) in (1..).zip(listing.lines()) {
        let fault = |cause: &str| text::one_line(format!("line {number}: {cause}"), 200);
        let words = text::shell_words(line).ok_or_else(|| fault("a quote is not closed"))?;
        let Some((first, rest)) = words.split_first().filter(|(first, _)| !first.starts_with('#'))
        else {
            continue;
        };
        match (first.as_str(), &mut open) {
            ("@subtask" | "@testset", _) => {
                let name = rest.first().ok_or_else(|| fault("the name is missing"))?;
                let prefix =
                    if first == "@subtask" { subtasks.len().to_string() } else { name.clone() };
                subtasks.extend((first == "@subtask").then(|| name.clone()));
                if sets.insert(name.clone(), BTreeSet::new()).is_some() {
                    return Err(fault(&format!("{name} appears twice")));
                }
                open = Some((name.clone(), prefix, 0));
            }
            (_, None) => return Err(fault("it comes before the first @subtask or @testset")),
            ("@include", Some((name, ..))) => {
                for other in rest {
                    let unknown =
                        || fault(&format!("no @subtask or @testset {other} comes before it"));
                    let included = sets.get(other).ok_or_else(unknown)?.clone();
                    sets.entry(name.clone()).or_default().extend(included);
                }
            }
            _ if first.starts_with('@') => return Err(fault(&format!("{first} is not known"))),
            (_, Some((name, prefix, made))) => {
                *made += 1;
                sets.entry(name.clone()).or_default().insert(tests.len());
                let test = if is_output_only {
                    format!("{:02}", tests.len() + 1)
                } else {
                    format!("{prefix}-{made:02}")
                };
                tests.push(Line { number, test, words });
            }
        }
        if tests.len() > MAX_TESTS || sets.len() > MAX_SETS {
            return Err(fault(&format!(
                "there may be at most {MAX_TESTS} tests in {MAX_SETS} sets"
            )));
        }
    }
    if tests.is_empty() {
        return Err("it lists no test".to_owned());
    }
    sets.retain(|name, _| subtasks.contains(name));
    Ok(Listing { tests, subtasks: sets })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn including_is_transitive_and_a_shared_test_is_listed_once() {
        let text = "@subtask a\nmanual 1.in\n# no\n@testset t\ng 'x y'\n@subtask b\n@include t a\ng 2\n\n@subtask c\n@include b\n";
        let Listing { tests, subtasks } = parse(text, false).unwrap();
        assert_eq!(Vec::from_iter(tests.iter().map(|line| &*line.test)), ["0-01", "t-01", "1-01"]);
        assert_eq!(tests[1].words, ["g", "x y"]);
        assert_eq!(Vec::from_iter(subtasks.values().map(BTreeSet::len)), [1, 3, 3]);
        assert_eq!(
            parse("@subtask a\n@include b\n", false).unwrap_err(),
            "line 2: no @subtask or @testset b comes before it"
        );
    }

    proptest! {
        #[test]
        fn subtasks_hold_only_tests_that_are_listed(lines in prop::collection::vec("(@subtask|@testset|@include|g|#|@x|') ?[a-c]?", 0..12)) {
            let listing = parse(&format!("@subtask s\ng\n{}", lines.join("\n")), false).unwrap_or_default();
            prop_assert!(listing.subtasks.values().flatten().all(|&test| test < listing.tests.len()));
            prop_assert!(listing.tests.iter().all(|line| !line.words.is_empty()));
        }
    }
}
