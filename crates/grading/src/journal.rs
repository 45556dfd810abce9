//! The durable store of a grading: a file of JSON lines that only ever grows.
//!
//! The first line names the format. Each later one is a [`Record`], written
//! with one call, and the last record with a key stands. So a kill can at worst
//! tear the last line, which the next start cuts off. Only an index stays in memory.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use judge_engine::MinSandbox;
use judge_model::{Digest, Error, Explain, Key, Origin, Remedy, Result, TestResult, Verdict};
use serde::{Deserialize, Serialize};

use crate::sample::SampleResult;

pub(crate) const FILE: &str = "journal.jsonl";
const FORMAT: &str = "judge-journal";
const VERSION: u32 = 1;
const STANDINGS_KEY: &str = "standings";
/// Bounds what a power cut loses. A kill loses nothing that was written.
const SYNC_EVERY: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
    #[serde(default)]
    id: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    key: String,
    #[serde(flatten)]
    pub origin: Origin,
    #[serde(flatten)]
    pub fact: Fact,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Fact {
    Test(TestResult),
    /// The submission got CE or JE before any test.
    Unrun {
        verdict: Verdict,
        words: String,
        /// A CE's cause in one line. Older journals lack it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        message: Option<String>,
    },
    /// How the last whole grading ended.
    Standings(Vec<Standing>),
    Sample(Box<SampleResult>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Standing {
    pub problem: String,
    pub label: String,
    pub verdict: Verdict,
    pub score: Option<f64>,
    /// The name of the student's page in `feedback/`.
    pub feedback: String,
    #[serde(flatten)]
    pub provenance: Provenance,
}

/// Which work a standing and its override were for, as hashes. Older journals lack it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Provenance {
    pub student: String,
    /// All that the student handed in for the problem.
    pub work: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overridden: Option<OverrideOrigin>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct OverrideOrigin {
    /// The score and the reason.
    pub line: String,
    /// The work that the teacher had seen when the line was written; empty if that is not known.
    pub work: String,
}

pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    id: String,
    length: u64,
    index: HashMap<Digest, Place>,
    /// Records from this offset on are this run's.
    run_start: u64,
    /// Whether earlier runs' results count.
    reuse: bool,
    min_sandbox: MinSandbox,
    synced: Instant,
    pub damaged_lines: usize,
}

struct Place {
    offset: u64,
    length: usize,
    toolchain: Digest,
    /// Another run might give another result.
    unsure: bool,
    /// It was made under a weaker sandbox than this run's.
    is_weaker: bool,
}

impl Journal {
    /// Opens or starts the journal of a results folder, and keeps other processes out.
    pub(crate) fn open(folder: &Path, reuse: bool, min_sandbox: MinSandbox) -> Result<Self> {
        let path = folder.join(FILE);
        let options = File::options().read(true).append(true).create(true).clone();
        let file = options.open(&path).at(&path)?;
        if let Err(std::fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::at(folder, "another `judge grade` is writing here"));
        }
        let mut journal = Self {
            path,
            file,
            id: String::new(),
            length: 0,
            index: HashMap::new(),
            run_start: 0,
            reuse,
            min_sandbox,
            synced: Instant::now(),
            damaged_lines: 0,
        };
        journal.load()?;
        if journal.length == 0 {
            journal.start(folder)?;
        }
        journal.run_start = journal.length;
        Ok(journal)
    }

    /// Stays the same across restarts, and differs between gradings and copies of one.
    pub(crate) fn identity(&self) -> Digest {
        let place = std::fs::canonicalize(&self.path).unwrap_or_default();
        Key::new("grading").add(&self.id).add(place.as_os_str().as_encoded_bytes()).finish()
    }

    /// Whether there is a result to go by: one of this run, or a sure one
    /// from before that was made with `toolchain`, if that is given.
    pub(crate) fn has(&self, key: Digest, toolchain: Option<&str>) -> bool {
        self.index.get(&slot(&key.to_string())).is_some_and(|place| {
            let same_tools = toolchain.is_none_or(|toolchain| slot(toolchain) == place.toolchain);
            let still_holds = !place.unsure && !place.is_weaker && same_tools;
            place.offset >= self.run_start || (self.reuse && still_holds)
        })
    }

    pub(crate) fn get(&self, key: Digest) -> Result<Option<Record>> {
        self.read(&key.to_string())
    }

    pub(crate) fn put(&mut self, key: Digest, origin: &Origin, fact: Fact) -> Result<()> {
        self.append(key.to_string(), origin.clone(), fact)
    }

    pub(crate) fn standings(&self) -> Result<Vec<Standing>> {
        Ok(match self.read(STANDINGS_KEY)?.map(|record| record.fact) {
            Some(Fact::Standings(standings)) => standings,
            _ => Vec::new(),
        })
    }

    pub(crate) fn set_standings(&mut self, standings: Vec<Standing>) -> Result<()> {
        if standings != self.standings()? {
            let fact = Fact::Standings(standings);
            self.append(STANDINGS_KEY.to_owned(), Origin::default(), fact)?;
        }
        self.sync()
    }

    pub(crate) fn sync(&mut self) -> Result<()> {
        self.file.sync_data().at(&self.path)?;
        self.synced = Instant::now();
        Ok(())
    }

    fn load(&mut self) -> Result<()> {
        let mut reader = BufReader::new(self.file.try_clone().at(&self.path)?);
        let mut line = Vec::new();
        while reader.read_until(b'\n', &mut line).at(&self.path)? > 0 {
            let is_whole = line.ends_with(b"\n");
            if self.length == 0 && (is_whole || !line.starts_with(b"{")) {
                self.id = self.check_header(&line)?;
            } else if !is_whole {
                return self.file.set_len(self.length).at(&self.path);
            } else if let Ok(record) = serde_json::from_slice(&line) {
                self.note(&record, line.len());
            } else {
                self.damaged_lines += 1;
            }
            self.length += line.len() as u64;
            line.clear();
        }
        Ok(())
    }

    fn check_header(&self, line: &[u8]) -> Result<String> {
        let header = serde_json::from_slice::<Header>(line).ok();
        let cause = match header.filter(|header| header.format == FORMAT) {
            Some(header) if header.version <= VERSION => return Ok(header.id),
            Some(header) => {
                format!("has format version {}, which needs a newer judge", header.version)
            }
            None => "is not a journal of `judge grade`".to_owned(),
        };
        Err(Error::at(&self.path, cause).with_remedy(Remedy::ChooseAnotherResultsFolder))
    }

    fn start(&mut self, folder: &Path) -> Result<()> {
        let unique = (SystemTime::now(), std::process::id());
        self.id = Key::new("journal").add_value(unique).finish().to_string();
        self.length = self.write_line(&Header {
            format: FORMAT.to_owned(),
            version: VERSION,
            id: self.id.clone(),
        })? as u64;
        // Some file systems cannot sync a folder, and the file is there all the same.
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
        Ok(())
    }

    fn append(&mut self, key: String, origin: Origin, fact: Fact) -> Result<()> {
        let record = Record { key, origin, fact };
        let length = self.write_line(&record)?;
        self.note(&record, length);
        self.length += length as u64;
        if self.synced.elapsed() > SYNC_EVERY {
            self.sync()?;
        }
        Ok(())
    }

    fn write_line(&mut self, value: &impl Serialize) -> Result<usize> {
        let mut line = serde_json::to_vec(value).cannot("encode a result")?;
        line.push(b'\n');
        // On a full disk, half a line must not run into the next.
        let written = self.file.write_all(&line);
        written.inspect_err(|_| drop(self.file.set_len(self.length))).at(&self.path)?;
        Ok(line.len())
    }

    /// Indexes the record that starts at the present end.
    fn note(&mut self, record: &Record, length: usize) {
        let place = Place {
            offset: self.length,
            length,
            toolchain: slot(&record.origin.toolchain),
            is_weaker: !self.min_sandbox.admits(&record.origin.sandbox, &record.origin.layers),
            unsure: match &record.fact {
                Fact::Test(result) => result.unsure || result.verdict == Verdict::Je,
                // It may build once something is installed, and the cache knows when it will not.
                Fact::Unrun { .. } => true,
                Fact::Standings(_) => false,
                Fact::Sample(outcome) => outcome.unsure,
            },
        };
        self.index.insert(slot(&record.key), place);
    }

    fn read(&self, key: &str) -> Result<Option<Record>> {
        let Some(place) = self.index.get(&slot(key)) else {
            return Ok(None);
        };
        let mut line = vec![0; place.length];
        self.file.read_exact_at(&mut line, place.offset).at(&self.path)?;
        serde_json::from_slice(&line).map(Some).at(&self.path)
    }
}

/// A text of the file in a form that is small and has no heap part.
fn slot(text: &str) -> Digest {
    Digest::of(text.as_bytes())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{Index, select};

    use super::*;

    /// Written by version 0.1.0. Never edit it: every release must still read it.
    const FIRST_FORMAT: &str = include_str!("../tests/journal-1.jsonl");

    fn open(contents: &[u8]) -> (tempfile::TempDir, Result<Journal>) {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(FILE), contents).unwrap();
        let journal = Journal::open(folder.path(), true, MinSandbox::default());
        (folder, journal)
    }

    #[test]
    fn the_first_format_still_opens() {
        let (_folder, journal) = open(FIRST_FORMAT.as_bytes());
        let journal = journal.unwrap();
        assert_eq!(journal.damaged_lines, 0);
        let mut facts = Vec::new();
        for line in FIRST_FORMAT.lines().skip(1) {
            let key = serde_json::from_str::<Record>(line).unwrap().key;
            facts.push(match journal.read(&key).unwrap().unwrap().fact {
                Fact::Test(result) => {
                    let found = result.detail.and_then(|detail| detail.difference?.found);
                    format!("{} {}", result.verdict, found.unwrap_or_default())
                }
                Fact::Unrun { verdict, words, .. } => {
                    format!("{verdict} {}", words.contains("error"))
                }
                Fact::Standings(all) => format!("{:?} {}", all[0].score, all[1].label),
                Fact::Sample(outcome) => outcome.message,
            });
        }
        facts.sort();
        assert_eq!(facts, ["AC ", "CE true", "Some(50.0) student-02", "WA 7"]);
    }

    #[test]
    fn a_cut_at_any_byte_keeps_the_whole_lines_before_it() {
        let key = Digest::of(b"new");
        for cut in 0..FIRST_FORMAT.len() {
            let kept = &FIRST_FORMAT.as_bytes()[..cut];
            let (folder, journal) = open(kept);
            let result = TestResult::unrun("1", Verdict::Wa, String::new());
            let fact = Fact::Test(result);
            journal.unwrap().put(key, &Origin::default(), fact).unwrap();
            let journal = Journal::open(folder.path(), true, MinSandbox::default()).unwrap();
            let lines = kept.iter().filter(|&&byte| byte == b'\n').count();
            assert_eq!((journal.index.len(), journal.damaged_lines), (lines.max(1), 0));
            assert!(journal.has(key, Some("")) && !journal.has(key, Some("other")));
        }
    }

    #[test]
    fn foreign_and_newer_files_are_refused_untouched() {
        for (contents, cause) in [
            ("my notes", "is not a journal"),
            ("{\"format\":\"judge-journal\",\"version\":2}\n", "needs a newer judge"),
        ] {
            let (folder, journal) = open(contents.as_bytes());
            assert!(journal.err().unwrap().to_string().contains(cause));
            assert_eq!(std::fs::read_to_string(folder.path().join(FILE)).unwrap(), contents);
        }
    }

    /// What a disk, an editor or a merge may put in place of some bytes.
    fn damage() -> impl Strategy<Value = (Index, usize, Vec<u8>)> {
        const WORDS: [&str; 13] = [
            "",
            "\n",
            "\r\n",
            "\0\0\0",
            "\u{feff}",
            "\"",
            "\\ud800",
            "null",
            "-1",
            "1e999",
            "}\n{",
            "\"standings\"",
            FIRST_FORMAT,
        ];
        let bytes = prop_oneof![
            select(&WORDS[..]).prop_map(Vec::from),
            prop::collection::vec(any::<u8>(), 0..4),
            (0..300_usize).prop_map(|depth| b"[".repeat(depth)),
        ];
        (any::<Index>(), prop_oneof![0..6_usize, 0..400_usize], bytes)
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(100))]

        #[test]
        fn damage_costs_only_the_lines_that_it_touches(
            damages in prop::collection::vec(damage(), 1..5),
        ) {
            let mut contents = Vec::from(FIRST_FORMAT);
            for (place, length, bytes) in damages {
                let start = place.index(contents.len() + 1);
                contents.splice(start..contents.len().min(start + length), bytes);
            }
            let (folder, journal) = open(&contents);
            let lines = Vec::from_iter(contents.split_inclusive(|&byte| byte == b'\n'));
            let is_intact = |line: &&str| lines.contains(&line.as_bytes());
            let mut originals = FIRST_FORMAT.split_inclusive('\n');
            let header = originals.next().map(str::as_bytes);
            let Ok(mut journal) = journal else {
                prop_assert_ne!(lines.first().copied(), header);
                prop_assert_eq!(std::fs::read(folder.path().join(FILE)).unwrap(), contents);
                return Ok(());
            };
            let key = Digest::of(b"new");
            let fact = Fact::Test(TestResult::unrun("1", Verdict::Wa, String::new()));
            journal.put(key, &Origin::default(), fact).unwrap();
            let damaged_lines = journal.damaged_lines;
            drop(journal);
            let journal = Journal::open(folder.path(), true, MinSandbox::default()).unwrap();
            prop_assert_eq!(journal.damaged_lines, damaged_lines);
            prop_assert!(journal.get(key).unwrap().is_some() && journal.standings().is_ok());
            for line in originals.filter(is_intact) {
                let key = serde_json::from_str::<Record>(line).unwrap().key;
                prop_assert!(journal.read(&key).unwrap().is_some(), "{line}");
            }
        }
    }
}
