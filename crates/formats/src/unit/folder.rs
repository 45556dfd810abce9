//! The files of an assignment as the teacher keeps them: one file of tests, or a folder.

use std::fs;
use std::path::{Path, PathBuf};

use judge_model::{
    Data, Error, Explain, Result, Source, SourceFile, Text, ignored_files, inside, text,
};
use walkdir::{DirEntry, WalkDir};

use super::marks::{self, Mark};
use crate::files::boundary::Boundary;
use crate::files::yaml::Yaml;
use crate::plain::described;
use crate::problem::marks::NOT_A_PROBLEM;

pub(super) const SOLUTION: &str = "solution/";
/// Where Gradescope starts an autograder.
const AUTOGRADER: &str = "run_autograder";
const KEYS: [&str; 7] =
    ["name", "url", "time_limit", "memory_limit", "output_limit", "student_files", "tests"];
/// The keys of `tests.yaml` that go with `command`.
const COMMAND_KEYS: [&str; 4] = ["command", "build", "results", "hidden_files"];
const MAX_DEPTH: usize = 16;
const MAX_SEARCHED_FILES: usize = 20_000;
const SEARCHED_BYTES: u64 = 1 << 20;

pub(super) struct Folder {
    /// What messages call it.
    pub path: PathBuf,
    pub root: PathBuf,
    pub name: String,
    /// Whether one file of tests was named. `files` then has only what that imports or names.
    pub is_single: bool,
    pub language: TestLanguage,
    /// All but the solution. Starter code is among them.
    pub files: Vec<SourceFile>,
    pub test_files: Vec<String>,
    /// By their paths within `solution/`.
    pub solution: Vec<SourceFile>,
    /// The marks in comments, each with its file and line.
    pub marks: Vec<(String, usize, Mark)>,
    pub yaml: Option<Yaml>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TestLanguage {
    Python,
    Java,
    /// Any language, with the `command` of `tests.yaml`.
    Command,
}

pub(crate) fn is_test_file(path: &Path) -> bool {
    path.is_file() && TestLanguage::of(&path.to_string_lossy()).is_some()
}

/// Whether there is a file of unit tests at any depth of the folder.
pub(crate) fn holds_tests(folder: &Path) -> bool {
    let mut files = walk(folder).flatten().take(MAX_SEARCHED_FILES);
    files.any(|entry| {
        let head = || Data::File(entry.path().to_owned()).head(SEARCHED_BYTES).unwrap_or_default();
        let name = entry.file_name().to_string_lossy();
        TestLanguage::of(&name).is_some()
            && entry.file_type().is_file()
            && has_tests(&name, &head())
    })
}

/// Whether its `tests.yaml` says what only an assignment's can.
pub(crate) fn is_declared(folder: &Path) -> bool {
    Yaml::read(&folder.join(described::FILE_NAME))
        .is_ok_and(|it| it.get("student_files").is_some() || has_command(&it))
}

/// Other tools' files of this name may have a `command` too, but beside keys of their own.
fn has_command(yaml: &Yaml) -> bool {
    let is_ours = || {
        yaml.unknown_keys(&all_keys()).is_ok_and(|keys| keys.iter().all(|key| key.meant.is_some()))
    };
    yaml.get("command").is_some() && (yaml.get("student_files").is_some() || is_ours())
}

fn all_keys() -> Vec<&'static str> {
    [&KEYS[..], &COMMAND_KEYS].concat()
}

impl TestLanguage {
    fn of(path: &str) -> Option<Self> {
        match &*path.rsplit_once('.')?.1.to_lowercase() {
            "py" => Some(Self::Python),
            "java" => Some(Self::Java),
            _ => None,
        }
    }
}

impl Folder {
    pub(super) fn of_file(path: &Path, reading: Text) -> Result<Self> {
        let full = std::path::absolute(path).at(path)?;
        let root = full.parent().unwrap_or(&full).to_owned();
        let name = full.file_name().unwrap_or_default().to_string_lossy();
        let language = TestLanguage::of(&name).ok_or_else(|| Error::at(path, NOT_A_PROBLEM))?;
        let is_python = language == TestLanguage::Python;
        let stem = text::stem(&name);
        let own = format!("{stem}.{}", if is_python { "py" } else { "java" });
        let tests = SourceFile::read(path, &own)?;
        if !text::decode(&tests.contents).to_lowercase().contains("test") {
            return Err(Error::at(path, NOT_A_PROBLEM));
        }
        let mut folder = Self {
            path: path.to_owned(),
            name: subject(stem).to_owned(),
            root,
            is_single: true,
            language,
            files: vec![tests],
            test_files: vec![own],
            solution: Vec::new(),
            marks: Vec::new(),
            yaml: None,
        };
        folder.read_marks(reading)?;
        if is_python {
            folder.add_imports_of(&full)?;
            if folder.root.join("conftest.py").is_file() {
                folder.add_file("conftest.py")?;
                folder.add_imports_of(&folder.root.join("conftest.py"))?;
            }
        }
        for (file, line, mark) in folder.marks.clone() {
            let Mark::File(name) = mark else { continue };
            let plain = inside(name.as_ref()).filter(|plain| folder.root.join(plain).is_file());
            let cause = format!("there is no file {name} in the tests' folder");
            let plain = plain.ok_or_else(|| Error::at_line(&folder.shown(&file), line, cause))?;
            folder.add_file(&plain.to_string_lossy())?;
        }
        folder.normalize(reading)?;
        Ok(folder)
    }

    pub(super) fn read(path: &Path, reading: Text) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let root = autograder_within(path).unwrap_or_else(|| path.to_owned());
        let boundary = Boundary::of(path)?;
        let mut all = Source::new(root.to_string_lossy(), Vec::new());
        for entry in walk(&root) {
            let entry = entry.at(&root)?;
            if entry.file_type().is_file() {
                let within = entry.path().strip_prefix(&root).at(&root)?.to_string_lossy();
                all.files.push(SourceFile::read(&boundary.check(entry.path())?, within)?);
                all.check()?;
            }
        }
        let is_solution = |file: &mut SourceFile| file.path.starts_with(SOLUTION);
        let mut solution = Vec::from_iter(all.files.extract_if(.., is_solution));
        for file in &mut solution {
            file.path.drain(..SOLUTION.len());
        }
        let yaml = own_yaml(&root)?;
        all.files.retain(|file| yaml.is_none() || file.path != described::FILE_NAME);
        let by_command = yaml.as_ref().is_some_and(has_command).then_some(TestLanguage::Command);
        let tests = all
            .files
            .iter()
            .filter(|file| by_command.is_none() && has_tests(&file.path, &file.contents));
        let test_files = Vec::from_iter(tests.map(|file| file.path.clone()));
        let mut languages = test_files.iter().filter_map(|path| TestLanguage::of(path));
        let language = languages
            .next()
            .or(by_command)
            .ok_or_else(|| Error::at(path, "it holds no unit tests"))?;
        if languages.any(|other| other != language) {
            let cause = "it holds tests in both Python and Java; give each a folder of its own";
            return Err(Error::at(path, cause));
        }
        let mut folder = Self {
            path: root.clone(),
            root,
            name,
            is_single: false,
            language,
            files: all.files,
            test_files,
            solution,
            marks: Vec::new(),
            yaml,
        };
        folder.read_marks(reading)?;
        folder.normalize(reading)?;
        Ok(folder)
    }

    /// What messages call one of its files.
    pub(super) fn shown(&self, file: &str) -> PathBuf {
        if !self.is_single {
            self.path.join(file)
        } else if self.test_files[0] == file {
            self.path.clone()
        } else {
            self.path.with_file_name(file)
        }
    }

    /// The paths that `tests.yaml` says students hand in.
    pub(super) fn stated_student_files(&self) -> Result<Vec<String>> {
        let Some(list) = self.yaml.as_ref().and_then(|yaml| yaml.get("student_files")) else {
            return Ok(Vec::new());
        };
        let plain = |typed: String| match inside(typed.as_ref()) {
            Some(path) => Ok(path.to_string_lossy().into_owned()),
            None => Err(list.error(format!("`{typed}` leads out of the folder"))),
        };
        list.texts()?.into_iter().map(plain).collect()
    }

    fn add_file(&mut self, path: &str) -> Result<()> {
        if self.files.iter().all(|file| file.path != path) {
            let real = Boundary::of(&self.root)?.check(&self.root.join(path))?;
            self.files.push(SourceFile::read(&real, path)?);
        }
        Ok(())
    }

    fn add_imports_of(&mut self, file: &Path) -> Result<()> {
        Source::read(file)?.files.iter().skip(1).try_for_each(|module| self.add_file(&module.path))
    }

    fn read_marks(&mut self, reading: Text) -> Result<()> {
        let opener = if self.language == TestLanguage::Java { "//" } else { "#" };
        for file in self.files.iter().filter(|file| self.test_files.contains(&file.path)) {
            let contents = reading.read(&Data::Bytes(file.contents.clone()))?;
            let found = marks::in_comments(&text::decode(&contents), opener)
                .map_err(|(line, cause)| Error::at_line(&self.shown(&file.path), line, cause))?;
            self.marks
                .extend(found.into_iter().map(|(line, mark)| (file.path.clone(), line, mark)));
        }
        Ok(())
    }

    /// Makes clean text of the sources. Data stays as it is.
    fn normalize(&mut self, reading: Text) -> Result<()> {
        for file in self.files.iter_mut().chain(&mut self.solution) {
            if TestLanguage::of(&file.path).is_some() || file.contents.starts_with(b"#!") {
                file.contents = reading.read(&Data::Bytes(file.contents.clone()))?.into();
            }
        }
        Ok(())
    }
}

/// Hidden files may be the settings of a tool that the tests run. Hidden folders belong to tools.
fn walk(folder: &Path) -> impl Iterator<Item = walkdir::Result<DirEntry>> {
    let is_wanted = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_tools = name.starts_with('.')
            || ignored_files::is_tool_folder(&name)
            || entry.path().join("pyvenv.cfg").exists();
        let is_left_out =
            ignored_files::is_ignored(&name) || entry.file_type().is_dir() && is_tools;
        entry.depth() == 0 || !is_left_out
    };
    let entries = WalkDir::new(folder).follow_links(true).max_depth(MAX_DEPTH).sort_by_file_name();
    entries.into_iter().filter_entry(is_wanted)
}

/// By the names that the frameworks look for, and a sign of a test within.
fn has_tests(path: &str, contents: &[u8]) -> bool {
    let (stem, code) = (text::stem(text::leaf(path)), text::decode(contents));
    let has_any = |signs: &[&str]| signs.iter().any(|sign| code.contains(sign));
    match TestLanguage::of(path) {
        Some(TestLanguage::Python) => {
            (stem.starts_with("test") || stem.ends_with("_test") || stem.ends_with("_tests"))
                && has_any(&["def test", "TestCase", "class Test", "load_tests"])
        }
        Some(TestLanguage::Java) => has_any(&["org.junit", "junit.framework"]),
        Some(TestLanguage::Command) | None => false,
    }
}

/// The one folder right below that Gradescope would be given, such as `src`.
fn autograder_within(folder: &Path) -> Option<PathBuf> {
    if folder.join(AUTOGRADER).exists() || folder.join(described::FILE_NAME).exists() {
        return None;
    }
    let entries = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    let mut found = entries.filter(|path| path.join(AUTOGRADER).is_file() && holds_tests(path));
    found.next().filter(|_| found.next().is_none())
}

/// `None` if there is no `tests.yaml`, or if it is data for the tests.
fn own_yaml(root: &Path) -> Result<Option<Yaml>> {
    let path = root.join(described::FILE_NAME);
    if !is_declared(root) && described::read(root)?.is_none() {
        return Ok(None);
    }
    let yaml = Yaml::read(&path)?;
    yaml.refuse_unknown_keys(&if has_command(&yaml) { all_keys() } else { KEYS.to_vec() })?;
    Ok(Some(yaml))
}

/// `stats` for `test_stats` and `stats_test`, and `Stats` for `StatsTest`.
fn subject(stem: &str) -> &str {
    let ends = ["_tests", "_test", "Tests", "Test"].iter().find_map(|end| stem.strip_suffix(end));
    let starts = || ["tests_", "test_", "Test"].iter().find_map(|start| stem.strip_prefix(start));
    ends.or_else(starts).filter(|name| !name.is_empty()).unwrap_or(stem)
}
