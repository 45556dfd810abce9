//! Picks the files that an assignment's own commands expect out of a submission.

use std::path::Path;

use judge_model::{Assignment, SourceFile, text};

use super::{Placed, without_clashes};
use crate::error::BuildError;

/// Nothing else is taken, since a `GNUmakefile` or a header could stand in for the teacher's.
pub(super) fn arrange(
    files: &[Placed],
    assignment: &Assignment,
) -> Result<Vec<Placed>, BuildError> {
    let mut placed = Vec::new();
    let mut place = |one: &Placed, path: String| {
        placed.push(Placed {
            origin: one.origin.clone(),
            file: SourceFile { path, ..one.file.clone() },
        });
    };
    for wanted in &assignment.student_files {
        if wanted.ends_with('/') {
            // An XML file could pass for the report.
            for one in files.iter().filter(|one| !one.origin.ends_with(".xml")) {
                if let Some(start) = format!("/{}", one.origin).find(&format!("/{wanted}")) {
                    place(one, one.origin[start..].to_owned());
                }
            }
        } else if let Some(one) = meant_as(wanted, files, &assignment.student_files) {
            place(one, wanted.clone());
        }
    }
    let placed = without_clashes(placed, &assignment.files);
    if placed.is_empty() {
        let names = Vec::from_iter(files.iter().map(|one| &*one.origin)).join(", ");
        let (wanted, names) = (assignment.student_files.join(", "), text::one_line(names, 300));
        return Err(BuildError::compile(format!(
            "the tests need {wanted}, but there is only {names}"
        )));
    }
    Ok(placed)
}

/// By its path, then by its name in any letter case, and then as the only file where one is wanted.
fn meant_as<'a>(wanted: &str, files: &'a [Placed], all_wanted: &[String]) -> Option<&'a Placed> {
    let has_name = |one: &&Placed| {
        text::leaf(&one.origin).eq_ignore_ascii_case(text::leaf(wanted))
            && !all_wanted.iter().any(|other| Path::new(&one.origin).ends_with(other))
    };
    let is_only = |one: &&Placed| {
        files.len() == 1
            && all_wanted.len() == 1
            && Path::new(&one.origin).extension() == Path::new(wanted).extension()
    };
    let by_path = files.iter().find(|one| Path::new(&one.origin).ends_with(wanted));
    by_path.or_else(|| files.iter().find(has_name)).or_else(|| files.iter().find(is_only))
}
