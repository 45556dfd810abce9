//! Tells whether an entry's files are still what was made.
//!
//! Syncing each entry would cost milliseconds. A write is lost only with the kernel that held it,
//! so it is enough to hash the files again after a boot, and whenever one of them was touched.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::LazyLock;

use judge_model::{Digest, Key};
use serde::{Deserialize, Serialize};

/// The folder in an entry that holds what was made.
pub(super) const FILES: &str = "files";
const SEAL: &str = "seal";

static BOOT: LazyLock<Vec<u8>> =
    LazyLock::new(|| fs::read("/proc/sys/kernel/random/boot_id").unwrap_or_default());

#[derive(Serialize, Deserialize)]
struct Seal {
    /// Files that appear later, such as Python's outside the sandbox, are no damage.
    paths: Vec<String>,
    contents: Digest,
    stamps: Digest,
}

pub(super) fn write(entry: &Path) -> io::Result<()> {
    let (root, mut paths) = (entry.join(FILES), Vec::new());
    for found in walkdir::WalkDir::new(&root) {
        let found = found?;
        let path = found.path().strip_prefix(&root).ok().and_then(Path::to_str);
        paths.extend(path.filter(|_| !found.file_type().is_dir()).map(str::to_owned));
    }
    let seal = Seal { stamps: stamps(entry, &paths)?, contents: contents(entry, &paths)?, paths };
    fs::write(entry.join(SEAL), serde_json::to_vec(&seal)?)
}

pub(super) fn is_whole(entry: &Path) -> bool {
    let check = || -> io::Result<bool> {
        let seal: Seal = serde_json::from_slice(&fs::read(entry.join(SEAL))?)?;
        let stamps = stamps(entry, &seal.paths)?;
        if stamps != seal.stamps {
            if contents(entry, &seal.paths)? != seal.contents {
                return Ok(false);
            }
            // On a full disk this fails, and the files are hashed again next time.
            let _ = renew(entry, &Seal { stamps, ..seal });
        }
        Ok(entry.join(FILES).is_dir())
    };
    check().unwrap_or(false)
}

/// Like [`is_whole`] for one of the entry's files. It is quick if that is older than the seal.
pub(super) fn is_file_whole(entry: &Path, file: &Path) -> bool {
    let changed = |path: &Path| path.metadata().map(|it| (it.ctime(), it.ctime_nsec()));
    match (changed(file), changed(&entry.join(SEAL))) {
        (Ok(file), Ok(seal)) => file <= seal || is_whole(entry),
        _ => false,
    }
}

fn renew(entry: &Path, seal: &Seal) -> io::Result<()> {
    let renewed = tempfile::NamedTempFile::new_in(entry)?;
    fs::write(&renewed, serde_json::to_vec(seal)?)?;
    renewed.persist(entry.join(SEAL))?;
    Ok(())
}

fn stamps(entry: &Path, paths: &[String]) -> io::Result<Digest> {
    digest(Key::new("stamps").add(&*BOOT), entry, paths, |key, _, file| {
        key.add_value((file.len(), file.ctime(), file.ctime_nsec()));
        Ok(())
    })
}

fn contents(entry: &Path, paths: &[String]) -> io::Result<Digest> {
    digest(&mut Key::new("contents"), entry, paths, |key, path, file| {
        if file.is_file() {
            key.add(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize().as_bytes())
        } else {
            key.add(fs::read_link(path)?.as_os_str().as_encoded_bytes())
        }
        .add_value(file.mode() & 0o100);
        Ok(())
    })
}

fn digest(
    key: &mut Key,
    entry: &Path,
    paths: &[String],
    add: fn(&mut Key, &Path, fs::Metadata) -> io::Result<()>,
) -> io::Result<Digest> {
    for path in paths {
        let path = entry.join(FILES).join(path);
        add(key, &path, path.symlink_metadata()?)?;
    }
    Ok(key.finish())
}
