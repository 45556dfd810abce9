//! Hashes every source that decides the bytes of a pack.
//!
//! The sources are embedded at build time and hashed on demand. A build script could not
//! do it: once packaged, a crate cannot see the files of its siblings.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use include_dir::{Dir, DirEntry, include_dir};

use crate::all;

const OWN_SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src");

/// Hexadecimal digits that change whenever a generated pack might, for keying a cache.
pub fn fingerprint() -> &'static str {
    static FINGERPRINT: LazyLock<String> = LazyLock::new(|| {
        let mut hasher = DefaultHasher::new();
        hash_folder(&OWN_SOURCES, &mut hasher);
        hash_folder(&judge_testgen::SOURCES, &mut hasher);
        for file in all().iter().flat_map(|problem| problem.files()) {
            (file.path, file.contents, file.executable).hash(&mut hasher);
        }
        format!("{:016x}", hasher.finish())
    });
    &FINGERPRINT
}

fn hash_folder(folder: &Dir, hasher: &mut DefaultHasher) {
    for entry in folder.entries() {
        match entry {
            DirEntry::Dir(inner) => hash_folder(inner, hasher),
            DirEntry::File(file) => (file.path(), file.contents()).hash(hasher),
        }
    }
}
