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

/// Lets the engine, which looks for `build` and `run`, start Judge0's Bash scripts.
pub(super) fn adapt_scripts(files: &mut Vec<SourceFile>) -> Result<(), String> {
    if files.iter().any(|file| file.path.split('/').next() == Some("build")) {
        return Err("may hold nothing called `build`; let the `compile` script make it".into());
    }
    let find = |files: &[SourceFile], name: &str| {
        let with = |path: String| files.iter().position(|file| file.path == path);
        with(format!("{name}.sh")).or_else(|| with(name.to_owned()))
    };
    let run = find(files, "run").ok_or("holds no `run` script at its top level")?;
    let script = |name: &str, first: &str, script: &SourceFile| SourceFile {
        executable: true,
        ..SourceFile::new(name, [b"#!/bin/bash\n", first.as_bytes(), &script.contents].concat())
    };
    let run = script("run", "", &files[run]);
    // It gets out of the way of a script that makes a `build` folder.
    let build = find(files, "compile").map(|at| script("build", "rm -f build; ", &files[at]));
    files.retain(|file| file.path != "run");
    files.extend(build.into_iter().chain([run]));
    Ok(())
}
