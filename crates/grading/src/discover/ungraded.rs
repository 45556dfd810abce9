//! What lies among the submissions and is not graded, and which of it a teacher wants to hear of.

use std::collections::HashMap;

use judge_model::{ignored_files, text};
use serde::Serialize;

/// What a repository or a project holds beside its code, in lower case.
const ORDINARY_STEMS: &str = "authors changelog contributing copying gradlew licence license \
    makefile mvnw notice readme";
const ORDINARY_NAMES: &str = "build.gradle cargo.lock cargo.toml cmakelists.txt \
    desktop.ini go.mod go.sum gradle-wrapper.properties gradle.properties package-lock.json \
    package.json package.bluej pom.xml pyproject.toml pytest.ini requirements.txt settings.gradle \
    setup.cfg tox.ini";
/// Any other hidden folder may hold work.
const ORDINARY_HIDDEN: &str = "__MACOSX .DS_Store Thumbs.db .classpath .devcontainer .editorconfig .gradle .idea \
    .ipynb_checkpoints .mvn .mypy_cache .project .pytest_cache .replit .ruff_cache .settings \
    .venv .vs .vscode";
const ORDINARY_EXTENSIONS: &str = "class ctxt iml o";
/// From this many files of one name on, they share a line.
const MANY: usize = 3;

/// Something among the submissions that is not graded.
#[derive(Clone, Debug, Serialize)]
pub struct UngradedFile {
    pub path: String,
    pub reason: String,
    /// The fault is this machine's, not the student's.
    #[serde(skip)]
    pub unreadable: bool,
    #[serde(skip)]
    pub(super) review: Review,
}

/// When a stray has its student's submissions marked for review.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Review {
    Always,
    IfPointsAreLost,
    Never,
}

impl std::fmt::Display for UngradedFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.path, self.reason)
    }
}

impl UngradedFile {
    /// Whether it is what any project holds, and cannot be somebody's work.
    pub(super) fn is_ordinary(&self) -> bool {
        let name = text::leaf(&self.path);
        let is_among = |list: &str, word: &str| {
            list.split_whitespace().any(|known| known.eq_ignore_ascii_case(word))
        };
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        self.review == Review::Never
            && (name.starts_with("._")
                || name.starts_with(".git")
                || is_among(ORDINARY_HIDDEN, name)
                || ignored_files::is_tool_folder(name)
                || is_among(ORDINARY_STEMS, text::stem(name))
                || is_among(ORDINARY_NAMES, name)
                || is_among(ORDINARY_EXTENSIONS, extension))
    }
}

/// A line for each file, but only one for a harmless file that many have, such as the starter's data.
pub(crate) fn list_ungraded(files: &[UngradedFile]) -> Vec<String> {
    fn kind(file: &UngradedFile) -> Option<(&str, &str)> {
        (file.review == Review::Never).then(|| (text::leaf(&file.path), &*file.reason))
    }
    let mut counts = HashMap::new();
    for kind in files.iter().filter_map(kind) {
        *counts.entry(kind).or_insert(0) += 1;
    }
    counts.retain(|_, count| *count >= MANY);
    let (mut lines, mut unlisted) = (Vec::new(), counts.clone());
    for file in files {
        match kind(file).filter(|kind| counts.contains_key(kind)) {
            None => lines.push(file.to_string()),
            Some((name, reason)) => {
                if let Some(count) = unlisted.remove(&(name, reason)) {
                    lines.push(format!("{name} {reason} ({count} files of this name)"));
                }
            }
        }
    }
    lines
}
