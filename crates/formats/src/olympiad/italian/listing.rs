//! `gen/GEN`: a line for each test, and comments that start subtasks.

use judge_model::text;

use crate::olympiad::subtasks::Subtask;

const MAX_SUBTASKS: usize = 100;

#[derive(Debug, Default)]
pub(super) struct Listing {
    pub tests: Vec<Source>,
    /// Each holds the tests of those that it depends on, too.
    pub subtasks: Vec<Subtask>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Source {
    Copy(String),
    Arguments(Vec<String>),
}

pub(super) fn usual_name(place: usize) -> String {
    format!("subtask{}", place + 1)
}

pub(super) fn parse(listing: &str) -> Result<Listing, String> {
    let (Listing { mut tests, mut subtasks }, mut dependencies) = (Listing::default(), Vec::new());
    let fault = |number, cause: &str| text::one_line(format!("line {number}: {cause}"), 200);
    for (number, line) in (1..).zip(listing.lines()) {
        let (command, comment) = line.split_once('#').unwrap_or((line, ""));
        let (key, value) = comment.split_once(':').unwrap_or_default();
        let value = value.split('#').next().unwrap_or_default().trim();
        let source = match (key.trim(), subtasks.len().checked_sub(1)) {
            _ if !command.trim().is_empty() => {
                Source::Arguments(command.split_whitespace().map(str::to_owned).collect())
            }
            ("COPY", _) => Source::Copy(value.to_owned()),
            ("ST", None) if !tests.is_empty() => {
                return Err(fault(number, "tests come before the first #ST"));
            }
            ("ST", _) if subtasks.len() == MAX_SUBTASKS => {
                return Err(fault(
                    number,
                    &format!("there may be at most {MAX_SUBTASKS} subtasks"),
                ));
            }
            ("ST", _) => {
                let points =
                    value.parse().map_err(|_| fault(number, "expected points after #ST:"))?;
                subtasks.push(Subtask {
                    name: usual_name(subtasks.len()),
                    points,
                    ..Subtask::default()
                });
                continue;
            }
            ("STNAME" | "STDEP", None) => return Err(fault(number, "it must follow a #ST line")),
            ("STNAME", Some(last)) => {
                value.clone_into(&mut subtasks[last].name);
                continue;
            }
            ("STDEP", Some(last)) => {
                dependencies.extend(value.split_whitespace().map(|name| (number, last, name)));
                continue;
            }
            _ if is_misspelt(comment) => {
                return Err(fault(
                    number,
                    "expected #ST:, #STNAME:, #STDEP: or #COPY:; a comment starts with `# `",
                ));
            }
            _ => continue,
        };
        if let Some(subtask) = subtasks.last_mut() {
            subtask.tests.insert(tests.len());
        }
        tests.push(source);
    }
    let mut needs = vec![vec![false; subtasks.len()]; subtasks.len()];
    for (number, user, name) in dependencies {
        let named = Vec::from_iter(
            (0..subtasks.len()).filter(|&it| name == "*" || subtasks[it].name == name),
        );
        if named.is_empty() {
            return Err(fault(number, &format!("no subtask is named {name}")));
        }
        named.into_iter().for_each(|used| needs[user][used] = true);
    }
    let own = subtasks.clone();
    for (start, subtask) in subtasks.iter_mut().enumerate() {
        let mut reached = vec![start];
        for step in 0.. {
            let Some(&user) = reached.get(step) else { break };
            subtask.tests.extend(&own[user].tests);
            reached.extend(Vec::from_iter(
                (0..own.len()).filter(|used| needs[user][*used] && !reached.contains(used)),
            ));
        }
    }
    Ok(Listing { tests, subtasks })
}

/// Whether it is too like a directive to pass for a comment.
fn is_misspelt(comment: &str) -> bool {
    let word = comment.split([' ', ':', '\t']).next().unwrap_or_default().to_uppercase();
    word == "ST" || word == "COPY" || word.starts_with("STDEP") || word.starts_with("STNAME")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_subtask_holds_the_tests_of_those_that_it_depends_on() {
        let text = "# N: size\n#ST: 10\n#STNAME: a\n#STDEP: b\n#COPY: x.txt # why\n#ST:20\n#STNAME: b\n1 2 # edge\n\n# ST: 70\n#STDEP: a\n3\n";
        let Listing { tests, subtasks } = parse(text).unwrap();
        assert_eq!(
            tests[..2],
            [Source::Copy("x.txt".into()), Source::Arguments(vec!["1".into(), "2".into()])]
        );
        let summary = subtasks.iter().map(|it| (&*it.name, it.points, it.tests.len()));
        assert_eq!(
            Vec::from_iter(summary),
            [("a", 10.0, 2), ("b", 20.0, 1), ("subtask3", 70.0, 3)]
        );
    }

    proptest! {
        #[test]
        fn where_there_are_subtasks_they_hold_every_test(lines in prop::collection::vec("(#ST: 5|#STNAME: [ab]|#STDEP: [ab*]|#COPY: x|7|# x||#ST:)", 0..12)) {
            let Listing { tests, subtasks } = parse(&format!("#ST: 1\n{}", lines.join("\n"))).unwrap_or_default();
            let held = std::collections::BTreeSet::from_iter(subtasks.iter().flat_map(|it| it.tests.clone()));
            prop_assert!(held.into_iter().eq(0..tests.len()));
        }
    }
}
