//! Writes a bundled problem into the cache as an ordinary ICPC package.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use judge_engine::{Call, Engine, Program, blocking, build, execute};
use judge_model::{Data, Digest, Error, Explain, Key, Result, Source, SourceFile};
use judge_problems::{Bundled, PackageFile, TestSpec};

use crate::files::manifest::{Change, Difference, Manifest, differences};
use crate::files::yaml;
use crate::jury::parallel::in_parallel;

const KIND: &str = "bundled";
const REFERENCE: &str = "submissions/accepted/reference.rs";
const WRITE: &str = "write to the cache";

/// The folder of the problem's package with the random tests of `seed`, named after the problem.
pub(crate) async fn materialize(engine: &Engine, name: &str, seed: u64) -> Result<PathBuf> {
    let (bundled, key) = find(name, Some(seed))?;
    let make = |draft: PathBuf| async move {
        let root = draft.join(name);
        let reference = build_reference(engine, &write_files(bundled, &root)?).await?;
        let tests = bundled.tests().into_iter();
        let jobs = tests.map(|test| write_test(engine, &root, test, seed, reference.as_ref()));
        in_parallel(engine, &format!("generating the tests of {name}"), jobs).await.map(drop)
    };
    Ok(engine.store().keep(engine.store().get_or_make(KIND, key, make).await?).join(name))
}

/// Like [`materialize`], with only the samples.
pub(crate) fn without_tests(engine: &Engine, name: &str) -> Result<PathBuf> {
    let (bundled, key) = find(name, None)?;
    let make = |draft: &Path| write_files(bundled, &draft.join(name)).map(drop);
    Ok(engine.store().keep(engine.store().get_or_make_now(KIND, key, make)?).join(name))
}

fn find(name: &str, seed: Option<u64>) -> Result<(&'static Bundled, Digest)> {
    let bundled = judge_problems::find(name)
        .ok_or_else(|| Error::input(format!("no bundled problem is called {name}")))?;
    let key = Key::new(KIND).add(judge_problems::fingerprint()).add_value((name, seed)).finish();
    Ok((bundled, key))
}

fn write_files(bundled: &Bundled, root: &Path) -> Result<Vec<PackageFile>> {
    let files = bundled.files();
    for file in &files {
        write(&root.join(&file.path), &file.contents, file.executable)?;
    }
    Ok(files)
}

/// The bundled problem from which `judge gen` wrote the pack at `root`, if it did.
pub(crate) fn origin(root: &Path) -> Option<&'static str> {
    let name = Manifest::read(root).ok()??.bundled?;
    judge_problems::find(&name).map(|bundled| bundled.name())
}

/// Whether the folder holds nothing but what `judge gen` wrote from this bundled problem.
pub(super) fn is_untouched_pack(root: &Path, name: &str) -> bool {
    let is_removal = |difference: &Difference| difference.change == Change::Removed;
    origin(root) == Some(name) && differences(root).is_ok_and(|found| found.iter().all(is_removal))
}

/// `None` for an interactive problem, whose answer files are empty.
async fn build_reference(engine: &Engine, files: &[PackageFile]) -> Result<Option<Program>> {
    if files.iter().any(|file| file.path.ends_with(".interaction")) {
        return Ok(None);
    }
    let file = files.iter().find(|file| file.path == REFERENCE);
    let file = file.ok_or_else(|| Error::judge(format!("a bundled problem lacks {REFERENCE}")))?;
    let source = Source::new(REFERENCE, vec![SourceFile::new("reference.rs", &file.contents)]);
    let built = build(engine, &source).await;
    built.map(Some).map_err(|error| error.of_helper(REFERENCE))
}

async fn write_test(
    engine: &Engine,
    root: &Path,
    test: TestSpec,
    seed: u64,
    reference: Option<&Program>,
) -> Result<()> {
    let name = test.name().to_owned();
    let [input, answer, settings] =
        ["in", "ans", "yaml"].map(|extension| root.join(format!("data/{name}.{extension}")));
    let description = yaml::to_text(&serde_json::json!({"description": test.description()}))?;
    write(&settings, description.as_bytes(), false)?;
    let path = input.clone();
    blocking(move || write(&path, test.generate(seed).as_bytes(), false)).await?;

    let mut answer = File::create(answer).cannot(WRITE)?;
    if let Some(reference) = reference {
        let call = Call { stdin: Data::File(input), ..Call::default() };
        let run = execute(engine, reference, call).await?;
        if let Some((_, cause)) = run.fault {
            return Err(Error::judge(format!("the reference failed on {name}: {cause}")));
        }
        io::copy(&mut run.stdout.reader()?, &mut answer).cannot(WRITE)?;
    }
    Ok(())
}

fn write(path: &Path, contents: &[u8], executable: bool) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path)).cannot(WRITE)?;
    let mode = if executable { 0o755 } else { 0o644 };
    let file = File::options().write(true).create_new(true).mode(mode).open(path);
    file.and_then(|mut file| file.write_all(contents)).cannot(WRITE)
}
