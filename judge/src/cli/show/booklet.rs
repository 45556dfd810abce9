//! Statements as one page that needs no other file, and prints with a problem to a sheet.

use std::path::Path;

use askama::Template;
use judge_export::statement::{Part, Sample, Shown};
use judge_model::{Explain, Result};

#[derive(Template)]
#[template(path = "booklet.html")]
pub(crate) struct Booklet {
    pub title: String,
    pub sheets: Vec<Sheet>,
}

pub(crate) struct Sheet {
    /// Its letter in a contest.
    pub label: Option<String>,
    pub title: String,
    pub limits: String,
    /// Their texts are safe HTML.
    pub parts: Vec<Part>,
    pub samples: Vec<Sample>,
}

impl Booklet {
    pub(super) fn write(&self, path: &Path) -> Result<()> {
        std::fs::write(path, self.render().at(path)?).at(path)
    }

    /// Each run of lines by one side, and whether that side is the solution.
    fn turns(dialogue: &str) -> Vec<(bool, String)> {
        let lines = Vec::from_iter(dialogue.lines());
        let turn = |lines: &[&str]| {
            let said = lines.iter().map(|line| line.strip_prefix(['<', '>']).unwrap_or(line));
            (lines[0].starts_with('>'), Vec::from_iter(said).join("\n"))
        };
        lines.chunk_by(|a, b| a.get(..1) == b.get(..1)).map(turn).collect()
    }
}
