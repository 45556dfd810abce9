//! The list of hashes by which a pack is recognised and checked.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Read, Write};
use std::path::Path;
use std::{fmt, io};

use judge_model::{Error, Explain, Result, text};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

pub const FILE_NAME: &str = "judge-manifest.json";
pub const SCHEMA: u32 = 1;
/// Starts the name of a pack that is still being written.
pub const DRAFT_PREFIX: &str = ".judge-draft-";
const MAX_BYTES: u64 = 256 << 20;

/// SHA-256 in hexadecimal, by path inside the pack.
pub type Hashes = BTreeMap<String, String>;

#[derive(Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub schema: u32,
    pub problem: String,
    /// The bundled problem that the pack was written from, and the seed of its tests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bundled: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    pub sha256: Hashes,
}

/// A file that is not as `judge gen` wrote it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    pub path: String,
    pub change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Added,
    Changed,
    Removed,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let change = match self.change {
            Change::Added => "added",
            Change::Changed => "changed",
            Change::Removed => "removed",
        };
        write!(f, "{} was {change}", text::one_line(&self.path, 200))
    }
}

impl Manifest {
    /// `None` if the folder is not a pack.
    pub fn read(root: &Path) -> Result<Option<Self>> {
        let path = root.join(FILE_NAME);
        if !path.is_file() {
            return Ok(None);
        }
        Self::parse(File::open(&path).at(&path)?, &path).map(Some)
    }

    pub fn parse(from: impl Read, shown: &Path) -> Result<Self> {
        let document: serde_json::Value =
            serde_json::from_reader(BufReader::new(from.take(MAX_BYTES))).at(shown)?;
        if document["schema"].as_u64() > Some(SCHEMA.into()) {
            return Err(Error::at(
                shown,
                "written by a later release of judge; upgrade judge to read it",
            ));
        }
        serde_json::from_value(document).at(shown)
    }

    /// How the files that were found differ from the list, by path.
    pub fn compare(&self, found: &Hashes) -> Vec<Difference> {
        let present = found.iter().filter_map(|(path, hash)| match self.sha256.get(path) {
            None if path == FILE_NAME => None,
            None => Some((path, Change::Added)),
            Some(listed) => (listed != hash).then_some((path, Change::Changed)),
        });
        let absent = self.sha256.keys().filter(|path| !found.contains_key(*path));
        let changes: BTreeMap<_, _> =
            present.chain(absent.map(|path| (path, Change::Removed))).collect();
        let difference =
            |(path, change): (&String, Change)| Difference { path: path.clone(), change };
        changes.into_iter().map(difference).collect()
    }

    /// Hashes only what is listed, and so never reads through a link that was added.
    pub fn compare_folder(&self, root: &Path) -> Result<Vec<Difference>> {
        let is_draft = |entry: &walkdir::DirEntry| {
            entry.depth() == 1 && entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX)
        };
        let mut found = Hashes::new();
        for entry in
            WalkDir::new(root).min_depth(1).into_iter().filter_entry(|entry| !is_draft(entry))
        {
            let entry = entry.at(root)?;
            if entry.file_type().is_dir() {
                continue;
            }
            let file = entry.path();
            let path = file.strip_prefix(root).at(root)?.to_string_lossy().into_owned();
            let hash = if self.sha256.contains_key(&path) && file.is_file() {
                File::open(file).and_then(sha256).at(file)?
            } else {
                String::new()
            };
            found.insert(path, hash);
        }
        Ok(self.compare(&found))
    }
}

/// The files of the pack at `root` that differ from its manifest; none if it has no manifest.
pub fn differences(root: &Path) -> Result<Vec<Difference>> {
    Manifest::read(root)?.map_or(Ok(Vec::new()), |manifest| manifest.compare_folder(root))
}

/// The first few differences, on one line.
pub fn summary(differences: &[Difference]) -> String {
    const SHOWN: usize = 3;
    let mut parts: Vec<_> = differences.iter().take(SHOWN).map(ToString::to_string).collect();
    if differences.len() > SHOWN {
        parts.push(format!("and {} more", differences.len() - SHOWN));
    }
    parts.join(", ")
}

pub fn sha256(mut from: impl Read) -> io::Result<String> {
    let mut hashing = Hashing::new(io::sink());
    io::copy(&mut from, &mut hashing)?;
    Ok(hashing.finish())
}

/// Hashes what it passes on.
pub struct Hashing<W> {
    to: W,
    hasher: Sha256,
}

impl<W> Hashing<W> {
    pub fn new(to: W) -> Self {
        Self { to, hasher: Sha256::new() }
    }

    pub fn finish(self) -> String {
        let hash = self.hasher.finalize();
        hash.iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.to.write(bytes)?;
        self.hasher.update(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.to.flush()
    }
}
