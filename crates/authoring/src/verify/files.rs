//! Reads the package's files for duplicate tests, and for text that its format forbids.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::path::Path;

use judge_engine::{Memo, blocking};
use judge_formats::files::manifest;
use judge_model::{Data, Digest, Flaws, Key, Result, Test, text};

use super::{Audit, Finding, Kind, group_of};

pub(super) async fn check(audit: &Audit<'_>) -> Result<()> {
    let problem = audit.problem;
    let memo = audit.memo("files");
    let mut flawed = FlawCounts::default();
    let mut last_with: HashMap<Digest, &Test> = HashMap::new();
    for test in problem.task.tests.iter() {
        let mut read = async |data: &Data, extension: &str| {
            let (digest, flaws) = scan(audit, &memo, data).await?;
            flawed.add(flaws, || audit.file_name(data, &test.name, extension));
            Result::<_>::Ok(digest)
        };
        let (input, answer) = (read(&test.input, "in").await?, read(&test.answer, "ans").await?);
        if test.input.location().is_symlink() {
            continue;
        }
        // A later copy is compared with the last, which may be in its own group.
        if let Some(earlier) = last_with.insert(identity(audit, test, input, answer)?, test) {
            report_duplicate(audit, earlier, test);
        }
    }
    if problem.is_icpc() {
        add_other_files(audit, &mut flawed);
        flawed.report(audit);
    }
    compare_with_manifest(audit).await;
    Ok(())
}

/// A pack may well be edited, so a difference is only a warning.
async fn compare_with_manifest(audit: &Audit<'_>) {
    let root = audit.problem.root.clone();
    let message = match blocking(move || manifest::differences(&root)).await {
        Ok(differences) if differences.is_empty() => return,
        Ok(differences) => {
            let summary = manifest::summary(&differences);
            format!("since `judge gen` wrote the pack, {summary}")
        }
        Err(error) => error.to_string(),
    };
    audit.found(Finding::new(Kind::ChangedPack, manifest::FILE_NAME, message));
}

/// The hash of the data as programs get it, and what had to be normalized for that.
async fn scan(audit: &Audit<'_>, memo: &Memo, data: &Data) -> Result<(Digest, Flaws)> {
    let (raw, text) = (audit.engine.store().digest(data)?, audit.problem.task.text);
    let work = async || {
        let data = data.clone();
        blocking(move || {
            let flaws = text.write(&data, &mut io::sink())?;
            if flaws == Flaws::default() {
                return Ok(None);
            }
            let mut hasher = blake3::Hasher::new();
            text.write(&data, &mut hasher)?;
            let clean = Digest::from(hasher.finalize());
            Ok(Some((clean, flaws.bom, flaws.crlf, flaws.no_last_newline)))
        })
        .await
    };
    Ok(match memo.recall(Key::new("mended").add(raw).add_value(text).finish(), work).await? {
        None => (raw, Flaws::default()),
        Some((clean, bom, crlf, no_last_newline)) => (clean, Flaws { bom, crlf, no_last_newline }),
    })
}

/// Equal for two tests that no solution can tell apart.
fn identity(audit: &Audit<'_>, test: &Test, input: Digest, answer: Digest) -> Result<Digest> {
    let settings = &test.settings;
    let mut key = Key::new("test");
    key.add(input).add_value((&settings.args, &settings.checker_args));
    for (path, data) in &settings.files {
        key.add(path).add(audit.engine.store().digest(data)?);
    }
    // An interactor may keep its secret in the answer file.
    if !audit.is_batch() {
        key.add(answer);
    }
    Ok(key.finish())
}

fn report_duplicate(audit: &Audit<'_>, earlier: &Test, test: &Test) {
    let base_name = |test: &'_ Test| test.name[group_of(&test.name).len()..].to_owned();
    let is_shared = group_of(&earlier.name) != group_of(&test.name)
        && (audit.problem.task.scoring.is_some()
            || earlier.input.location() == test.input.location()
            || base_name(earlier) == base_name(test));
    if !is_shared {
        let same = format!("has the same input as {}", earlier.name);
        audit.found(Finding::that(Kind::DuplicateTest, &test.name, same).on(&test.name));
    }
}

fn add_other_files(audit: &Audit<'_>, flawed: &mut FlawCounts) {
    let problem = audit.problem;
    // What cannot be read as text is for its loader or compiler to refuse.
    let flaws_of = |data: &Data| Flaws {
        // No tool minds that, except in a test.
        no_last_newline: false,
        ..problem.task.text.write(data, &mut io::sink()).unwrap_or_default()
    };
    let metadata = Data::File(problem.root.join("problem.yaml"));
    for data in problem.statement.iter().chain([&metadata]) {
        flawed.add(flaws_of(data), || audit.file_name(data, "statement", "txt"));
    }
    let helpers = problem.input_validators.iter().chain(&problem.task.checkers);
    let helpers = helpers.chain(problem.task.interactor()).map(|helper| &helper.source);
    for source in helpers.chain(problem.solutions.iter().map(|solution| &solution.source)) {
        for file in &source.files {
            let name = || {
                if Path::new(&source.name).ends_with(&file.path) {
                    source.name.clone()
                } else {
                    format!("{} of {}", file.path, source.name)
                }
            };
            flawed.add(flaws_of(&Data::Bytes(file.contents.clone())), name);
        }
    }
}

/// For each flaw, the first file that has it and how many do.
#[derive(Default)]
struct FlawCounts {
    first_and_count: BTreeMap<Kind, (String, usize)>,
    /// Tests may share a file.
    seen: HashSet<Digest>,
}

impl FlawCounts {
    fn add(&mut self, flaws: Flaws, name: impl FnOnce() -> String) {
        if flaws == Flaws::default() {
            return;
        }
        let name = name();
        if !self.seen.insert(Digest::of(name.as_bytes())) {
            return;
        }
        let kinds = [
            (flaws.bom, Kind::Bom),
            (flaws.crlf, Kind::Crlf),
            (flaws.no_last_newline, Kind::NoLastNewline),
        ];
        for (_, kind) in kinds.into_iter().filter(|(has, _)| *has) {
            self.first_and_count.entry(kind).or_insert_with(|| (name.clone(), 0)).1 += 1;
        }
    }

    fn report(self, audit: &Audit<'_>) {
        for (kind, (first, count)) in self.first_and_count {
            let flaw = match kind {
                Kind::Bom => "a byte-order mark",
                Kind::Crlf => "CRLF line ends",
                _ => "no newline at the end",
            };
            let have = match count - 1 {
                0 => "has".to_owned(),
                others => format!("and {} have", text::count(others, "other file")),
            };
            let predicate = format!("{have} {flaw}, which the format forbids");
            audit.found(Finding::that(kind, &first, predicate));
        }
    }
}
