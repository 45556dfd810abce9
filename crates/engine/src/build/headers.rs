//! The headers that a C or C++ program takes from outside its folder, which may be installed or edited.

use std::path::{Path, PathBuf};

use judge_languages::Layout;
use judge_model::{Digest, SourceFile, code};

use crate::language::Toolchain;
use judge_store::file_stamp;

const MAX_HEADERS: usize = 2000;

pub(super) struct Outside {
    /// The system's headers change together, so there only those that the source names are looked at.
    pub stamps: Vec<Option<Digest>>,
    /// Those that are not the system's.
    pub files: Vec<SourceFile>,
}

pub(super) fn outside(layout: &Layout, toolchain: &Toolchain) -> Outside {
    let given = layout.language.iter().flat_map(|language| &language.readable);
    let beside = toolchain.readable.iter().filter(|folder| folder.ends_with("include"));
    let folders = given.chain(beside).cloned().chain(["/usr/local/include".into()]);
    let folders = Vec::from_iter(folders.filter_map(|folder| folder.canonicalize().ok()));
    // A submission must not make the judge read what the compiler cannot.
    let is_open = |header: &PathBuf| folders.iter().any(|folder| header.starts_with(folder));
    let names = layout.includes().into_iter().map(|(_, include)| PathBuf::from(include.name));
    let (mut wanted, mut seen, mut stamps) = (Vec::from_iter(names), Vec::new(), Vec::new());
    let mut files = Vec::new();
    while let Some(name) = wanted.pop().filter(|_| seen.len() < MAX_HEADERS) {
        stamps.push(file_stamp(&Path::new("/usr/include").join(&name)));
        for header in folders.iter().filter_map(|folder| folder.join(&name).canonicalize().ok()) {
            if is_open(&header) && !seen.contains(&header) {
                let file = SourceFile::read(&header, "").ok();
                for include in file.iter().flat_map(|file| code::includes(&file.contents)) {
                    wanted.extend([header.with_file_name(&include.name), include.name.into()]);
                }
                stamps.push(file_stamp(&header));
                seen.push(header);
                files.extend(file);
            }
        }
    }
    Outside { stamps, files }
}
