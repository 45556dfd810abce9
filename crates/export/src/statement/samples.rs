//! The samples that a statement shows.

use std::collections::BTreeSet;

use judge_model::{Data, Result, Test, text};
use serde::Serialize;

use judge_formats::problem::{Format, Problem};

const MAX_SAMPLES: usize = 10;
const MAX_SAMPLE_BYTES: u64 = 64 << 10;

#[derive(Serialize)]
pub struct Sample {
    pub name: String,
    #[serde(flatten)]
    pub shown: Shown,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Shown {
    /// Lines to the solution start with `<`, and its own with `>`.
    Dialogue {
        dialogue: String,
    },
    Files {
        input: String,
        answer: String,
    },
}

/// An interactor's input is not what the solution reads, so only a written dialogue is shown.
pub fn samples(problem: &Problem) -> Result<Vec<Sample>> {
    let shown = |data: &Data| -> Result<String> {
        let head = problem.task.text.read(&Data::bytes(data.head(MAX_SAMPLE_BYTES)?))?;
        let mark = if data.size()? > MAX_SAMPLE_BYTES { "…" } else { "" };
        Ok(text::printable(head) + mark)
    };
    let public = problem.task.tests.iter().filter(|test| test.settings.public);
    let mut cases: Vec<(String, Option<&Test>)> =
        public.map(|test| (test.name.clone(), Some(test))).collect();
    for name in dialogue_names(problem) {
        if cases.iter().all(|(known, _)| *known != name) {
            cases.push((name, None));
        }
    }
    let mut samples = Vec::new();
    for (name, test) in cases {
        let beside = |extension: &str| problem.data_file(&format!("{name}.{extension}"));
        let shown = match (beside("interaction"), test) {
            _ if samples.len() == MAX_SAMPLES => break,
            (Some(dialogue), _) => Shown::Dialogue { dialogue: shown(&dialogue)? },
            (None, Some(test))
                if problem.task.interactor().is_none() || beside("in.statement").is_some() =>
            {
                let answer = beside("ans.statement")
                    .or_else(|| beside("out").filter(|_| problem.format == Format::Icpc2025));
                Shown::Files {
                    input: shown(beside("in.statement").as_ref().unwrap_or(&test.input))?,
                    answer: shown(answer.as_ref().unwrap_or(&test.answer))?,
                }
            }
            (None, _) => continue,
        };
        samples.push(Sample { name, shown });
    }
    Ok(samples)
}

/// A dialogue needs no test behind it.
fn dialogue_names(problem: &Problem) -> BTreeSet<String> {
    let entries =
        std::fs::read_dir(problem.root.join("data/sample")).into_iter().flatten().flatten();
    let paths = entries.map(|entry| format!("data/sample/{}", entry.file_name().display()));
    let paths = paths.chain(problem.generated.iter().map(|(path, _)| path.clone()));
    let name = |path: String| {
        Some(format!("sample/{}", path.strip_prefix("data/sample/")?.strip_suffix(".interaction")?))
    };
    paths.filter_map(name).collect()
}
