//! Writes a tree and its manifest as a folder or a zip. The same tree gives the same bytes.

use std::fs;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::Path;

use judge_model::{Explain, Result, Text};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use super::tree::{PackFile, Tree};
use judge_formats::files::manifest::{FILE_NAME, Hashing, Manifest};

const BUFFER_BYTES: usize = 64 << 10;

/// Errors name `shown`, the place that the user chose. A repeated test becomes a link.
pub(super) fn folder(
    tree: &Tree,
    text: Text,
    mut manifest: Manifest,
    root: &Path,
    shown: &Path,
) -> Result<()> {
    let repeats = tree.repeats();
    for (path, entry) in &tree.0 {
        let place = root.join(path);
        fs::create_dir_all(place.parent().unwrap_or(root)).at(shown)?;
        let hash = if let Some(first) = repeats.get(path) {
            symlink(relative(path, first), place).at(shown)?;
            manifest.sha256.get(first).cloned().unwrap_or_default()
        } else {
            let mode = if entry.executable { 0o777 } else { 0o666 };
            let file = File::options().write(true).create_new(true).mode(mode).open(place);
            hashed(path, entry, text, file.at(shown)?, shown)?
        };
        manifest.sha256.insert(path.clone(), hash);
    }
    fs::write(root.join(FILE_NAME), json(&manifest)?).at(shown)
}

/// The files lie at the top of the zip, so its bytes do not depend on its name.
pub(super) fn zip(
    tree: &Tree,
    text: Text,
    mut manifest: Manifest,
    file: &Path,
    shown: &Path,
) -> Result<()> {
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .last_modified_time(DateTime::default())
        .unix_permissions(0o644);
    let mut zip = ZipWriter::new(BufWriter::new(File::create_new(file).at(shown)?));
    for (path, entry) in &tree.0 {
        let options = options
            .unix_permissions(if entry.executable { 0o755 } else { 0o644 })
            .large_file(entry.data.size()? > i32::MAX as u64);
        zip.start_file(path, options).at(shown)?;
        let hash = hashed(path, entry, text, &mut zip, shown)?;
        manifest.sha256.insert(path.clone(), hash);
    }
    zip.start_file(FILE_NAME, options).at(shown)?;
    zip.write_all(json(&manifest)?.as_bytes()).at(shown)?;
    let file = zip.finish().at(shown)?.into_inner().at(shown)?;
    file.sync_all().at(shown)
}

fn hashed(
    path: &str,
    entry: &PackFile,
    text: Text,
    to: impl Write,
    shown: &Path,
) -> Result<String> {
    let to = BufWriter::with_capacity(BUFFER_BYTES, to);
    let mut hashing = Hashing::new(to);
    let written = entry.write(path, text, &mut hashing);
    // A full disk fails again here, and is then blamed on the pack and not on the source.
    let probe = if written.is_err() { &b"\n"[..] } else { b"" };
    hashing.write_all(probe).and_then(|()| hashing.flush()).at(shown)?;
    written.map(|()| hashing.finish())
}

fn json(manifest: &Manifest) -> Result<String> {
    Ok(serde_json::to_string_pretty(manifest).cannot("write the manifest")? + "\n")
}

/// The target of a link at `from` that leads to `to`.
fn relative(from: &str, to: &str) -> String {
    let shared = from.split('/').zip(to.split('/')).take_while(|(a, b)| a == b).count();
    let up = from.split('/').skip(shared + 1).map(|_| "..");
    up.chain(to.split('/').skip(shared)).collect::<Vec<_>>().join("/")
}
