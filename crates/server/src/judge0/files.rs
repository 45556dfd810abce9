//! The zip of additional files, which is unpacked in memory.

use std::io::{Cursor, Read};

use judge_model::{SourceFile, text};
use zip::ZipArchive;

use crate::config::MAX_FILES;

pub(super) const MAX_EXTRACT_KIB: u64 = 10_240;

/// The paths are yet to be checked.
pub(super) fn unzip(zip: &[u8]) -> Result<Vec<SourceFile>, String> {
    let unreadable = |cause: &dyn std::fmt::Display| format!("is not a readable zip ({cause})");
    let mut archive = ZipArchive::new(Cursor::new(zip)).map_err(|cause| unreadable(&cause))?;
    if archive.len() > MAX_FILES {
        return Err(format!("may hold at most {MAX_FILES} entries"));
    }
    let (mut files, mut folders, mut left) = (Vec::new(), Vec::new(), MAX_EXTRACT_KIB << 10);
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(|cause| unreadable(&cause))?;
        let name = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
        let path = name.trim_start_matches("./");
        // macOS names these after the sources, so they would be compiled.
        if path.split('/').any(|name| name == "__MACOSX" || name.starts_with("._")) {
            continue;
        }
        if name.ends_with('/') {
            folders.extend((!matches!(path, "" | "/")).then(|| path.to_owned()));
            continue;
        }
        if entry.is_symlink() {
            return Err(format!("holds a symbolic link, {}", text::one_line(name, 120)));
        }
        let executable = entry.unix_mode().is_some_and(|mode| mode & 0o111 != 0);
        let mut contents = Vec::new();
        entry.take(left + 1).read_to_end(&mut contents).map_err(|cause| unreadable(&cause))?;
        let too_large = || format!("may unpack to at most {MAX_EXTRACT_KIB} KiB");
        left = left.checked_sub(contents.len() as u64).ok_or_else(too_large)?;
        files.push(SourceFile { executable, ..SourceFile::new(path, contents) });
    }
    // The engine knows a folder only by its files. The innermost go first.
    folders.sort();
    for folder in folders.into_iter().rev() {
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
