//! The tests that the editor extension cph keeps for a source, in `.cph/.NAME_HASH.prob`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use judge_model::{Data, Explain, Result};
use serde::Deserialize;

use crate::files::boundary::Boundary;
use crate::files::yaml::read_text;
use crate::problem::rules::Rules;

pub const FOLDER: &str = ".cph";

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Saved {
    pub tests: Vec<SavedTest>,
    pub interactive: Option<bool>,
    /// In milliseconds.
    time_limit: Option<f64>,
    memory_limit: Option<f64>,
    src_path: Option<PathBuf>,
}

#[derive(Deserialize)]
pub(super) struct SavedTest {
    pub input: String,
    /// Blank if the user has given none.
    #[serde(default)]
    pub output: String,
}

/// A folder that was moved has several files for one source. The one for its present path counts,
/// or else the newest.
pub(super) fn read(root: &Path, source: &str) -> Result<Saved> {
    let entries = fs::read_dir(root.join(FOLDER)).into_iter().flatten().flatten();
    let own = entries.filter(|entry| is_for(&entry.file_name().to_string_lossy(), source));
    let mut paths = Vec::from_iter(own.map(|entry| entry.path()));
    paths.sort_by_cached_key(|path| path.metadata().and_then(|it| it.modified()).ok());
    let mut newest = None;
    for path in paths.into_iter().rev() {
        Boundary::of(root)?.check(&path)?;
        let json = read_text(&Data::File(path.clone()), &path)?;
        let mut saved: Saved = serde_json::from_str(&json).at(&path)?;
        // The extension starts each problem with an empty test.
        saved.tests.retain(|test| !(test.input.is_empty() && test.output.is_empty()));
        if saved.src_path.as_ref() == Some(&root.join(source)) {
            return Ok(saved);
        }
        newest.get_or_insert(saved);
    }
    Ok(newest.unwrap_or_default())
}

/// Versions differ in whether the name has the leading dot and the hash.
fn is_for(file: &str, source: &str) -> bool {
    let rest = file.trim_start_matches('.').strip_prefix(source);
    let Some(hash) = rest.and_then(|rest| rest.strip_suffix(".prob")) else { return false };
    hash.is_empty()
        || hash.strip_prefix('_').is_some_and(|it| it.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

impl Saved {
    pub(super) fn limits(&self) -> Rules {
        let time = self.time_limit.filter(|ms| (1.0..=86_400_000.0).contains(ms));
        let memory = self.memory_limit.filter(|mib| (1.0..=1_048_576.0).contains(mib));
        Rules {
            time_limit: time.map(|ms| Duration::from_secs_f64(ms / 1000.0)),
            memory_limit_mib: memory.map(|mib| mib.ceil() as u64),
            ..Rules::default()
        }
    }
}
