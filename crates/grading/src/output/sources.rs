//! `sources/`: a folder of code for each student, as plagiarism checkers want them.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use judge_model::{Explain, Result};

use super::feedback::file_stem;
use crate::results::Results;

const FOLDER: &str = "sources";
/// Beside the folder, which holds only students. It shows that the folder is ours to replace.
const SIGN: &str = ".sources";

/// Why the folder cannot be written, if it holds somebody's files.
pub(crate) fn obstacle(out: &Path, inputs: &[&Path]) -> Option<String> {
    let folder = fs::canonicalize(out.join(FOLDER)).ok()?;
    let is_input = inputs.iter().flat_map(fs::canonicalize).any(|input| input.starts_with(&folder));
    (is_input || !out.join(SIGN).exists()).then(|| {
        format!("{} is left as it is, since it holds files of yours", out.join(FOLDER).display())
    })
}

pub(crate) fn write(out: &Path, results: &Results<'_>) -> Result<()> {
    let folder = out.join(FOLDER);
    fs::write(out.join(SIGN), "").at(out)?;
    if folder.exists() {
        fs::remove_dir_all(&folder).at(&folder)?;
    }
    let mut taken = HashSet::new();
    for own in results.submissions.by_student() {
        let student = folder.join(file_stem(&own[0].submission.who, &mut taken));
        for entry in own {
            let problem = file_stem(&entry.report.problem, &mut HashSet::new());
            let top =
                if results.problems.len() > 1 { student.join(problem) } else { student.clone() };
            for file in entry
                .submission
                .code()
                .iter()
                .filter(|it| judge_model::inside(it.path.as_ref()).is_some())
            {
                let path = top.join(&file.path);
                // A name that this file system refuses must not cost the class its results.
                let _ = fs::create_dir_all(path.parent().unwrap_or(&top));
                match fs::write(&path, &file.contents) {
                    Err(error) if error.kind() == std::io::ErrorKind::StorageFull => {
                        Err(error).at(&path)?
                    }
                    _ => {}
                }
            }
        }
    }
    Ok(())
}
