//! The zip of additional files, which is unpacked in memory.

use judge_engine::archive::{InMemory, ZipLimits, unpack_in_memory};
use judge_model::SourceFile;

use crate::config::MAX_FILES;

pub(super) const MAX_EXTRACT_KIB: u64 = 10_240;

pub(super) fn unzip(zip: &[u8]) -> Result<Vec<SourceFile>, String> {
    let mib = MAX_EXTRACT_KIB >> 10;
    let limits = ZipLimits { total_mib: mib, file_mib: mib, entries: MAX_FILES };
    // macOS names these after the sources, so they would be compiled.
    let is_from_macos = |name: &str| name == "__MACOSX" || name.starts_with("._");
    let InMemory { mut files, mut folders } = unpack_in_memory(zip, limits, is_from_macos)
        .map_err(|cause| format!("is not a readable zip within the limits ({cause})"))?;
    // The engine knows a folder only by its files. The innermost go first.
    folders.sort();
    for folder in folders.into_iter().rev() {
        let folder = folder + "/";
        if !files.iter().any(|file| file.path.starts_with(&folder)) {
            files.push(SourceFile::new(folder + ".keep", ""));
        }
    }
    Ok(files)
}

/// Puts a multi-file program's `run` script first, and takes `run.sh` and `compile.sh` for the
/// scripts of those names, as later releases of Judge0 do.
pub(super) fn find_scripts(files: &mut Vec<SourceFile>) -> Result<(), String> {
    for name in ["compile", "run"] {
        let find = |path: &str| files.iter().find(|file| file.path == path);
        if let Some(script) = find(&format!("{name}.sh")).or_else(|| find(name)) {
            let script = SourceFile { path: name.to_owned(), executable: true, ..script.clone() };
            files.retain(|file| file.path != name);
            files.insert(0, script);
        }
    }
    if files.first().is_none_or(|file| file.path != "run") {
        return Err("holds no `run` script at its top level".into());
    }
    Ok(())
}
