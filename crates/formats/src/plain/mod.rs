//! A folder of input and answer files.

mod beside;
pub mod cph;
pub mod described;
mod naming;
pub(crate) mod per_test;
pub mod save;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use beside::Solution;
use judge_model::links::Visits;
use judge_model::{
    Data, Error, Explain, Remedy, Result, Task, Test, TestSettings, ignored_files, text,
};
use naming::{Role, natural_order};
use walkdir::{DirEntry, WalkDir};

use crate::files::boundary::Boundary;
use crate::files::manifest;
use crate::files::yaml::Yaml;
use crate::problem::marks::is_package;
use crate::problem::overrides::Overrides;
use crate::problem::rules::Rules;
use crate::problem::{Format, Problem};

const MAX_DEPTH: usize = 6;
const MAX_FILES: usize = 1_000_000;
pub(super) const MEMORY_MIB: u64 = 1024;
const LEAST_OUTPUT_MIB: u64 = 64;

struct Found {
    /// Relative to the root.
    path: String,
    name: String,
    role: Role,
}

#[derive(Default)]
struct Survey {
    /// Those that may be tests.
    files: Vec<Found>,
    /// Whether the way to any of them may lead through a link.
    has_links: bool,
    /// Their tests come with rules of their own.
    packages: Vec<PathBuf>,
}

/// The packages below a folder that has no tests outside them, sorted.
pub(super) fn only_packages(root: &Path) -> Vec<PathBuf> {
    let Survey { files, mut packages, .. } = survey(root, &mut Vec::new()).unwrap_or_default();
    packages.retain(|_| files.iter().all(|file| file.role != Role::Input));
    packages.sort();
    packages
}

/// Reads the tests under `root`. Answers may be missing where there is a checker or an interactor.
/// The caller's own rules are left for it to apply.
pub(crate) fn load(root: &Path, overrides: &Overrides) -> Result<Problem> {
    let mut problem =
        Problem { format: Format::Plain, root: root.to_owned(), ..Problem::default() };
    let Survey { mut files, has_links, packages } = survey(root, &mut problem.warnings)?;
    for package in packages.iter().filter(|package| !package.join(manifest::FILE_NAME).exists()) {
        problem.warnings.push(format!("{} is skipped, since it is a package", package.display()));
    }
    let yaml = described::read(root)?;
    if yaml.is_none() && root.join(described::FILE_NAME).exists() {
        let (file, keys) = (described::FILE_NAME, described::own_keys().join(", "));
        problem.warnings.push(format!("{file} is not read, as it sets none of {keys}"));
    }
    let key = |key| yaml.as_ref()?.get(key);
    if let Some(tests) = key("tests") {
        drop_data_files(&mut files, &per_test::paths(tests)?);
    }
    let mut holds_contest = false;
    let mut from_cph = cph::Saved::default();
    let solution = overrides.solution.as_ref().and_then(|it| Solution::beside(root, it));
    if let Some(solution) = &solution {
        from_cph = cph::read(root, &solution.name)?;
        let note = solution.keep_own_tests(&mut files);
        holds_contest = note.is_some();
        problem.notes.extend(note);
        let has_other_tests = !from_cph.tests.is_empty() || holds_contest;
        problem.warnings.extend(solution.drop_scratch_files(&mut files, has_other_tests));
    }
    let rules = own_rules(root, yaml.as_ref(), &from_cph, overrides)?;
    if let Some(solution) = solution.as_ref().filter(|_| holds_contest && rules.has_referee()) {
        problem.warnings.push(format!(
            "this folder holds several problems, and {} is judged by the checker or interactor \
             of its {}; if that is another problem's, give that problem a folder of its own",
            solution.name,
            described::FILE_NAME
        ));
    }
    let compares_tokens = !rules.has_referee() && !overrides.rules.has_referee();
    let has_interactor = rules.interactor.is_some() || overrides.rules.interactor.is_some();
    let is_interactive = key("interactive").map(Yaml::flag).transpose()?.or(from_cph.interactive);

    files.sort_unstable_by(|a, b| {
        natural_order(&a.name, &b.name).then_with(|| (a.role, &a.path).cmp(&(b.role, &b.path)))
    });
    let pairs = pair_up(&files, &mut problem.warnings);
    let may_be_empty = overrides.purpose.allows_no_tests && packages.is_empty();
    if pairs.is_empty() && from_cph.tests.is_empty() && !may_be_empty {
        return Err(no_tests(&problem, has_interactor || is_interactive == Some(true), overrides));
    }
    if is_interactive == Some(true) && !has_interactor {
        let error =
            Error::at(root, "the problem is interactive, and its samples are only dialogues");
        return Err(error.with_remedy(Remedy::NameInteractor));
    }
    if !compares_tokens {
        problem.warnings.extend(empty_answers_warning(&pairs));
    } else if !overrides.purpose.allows_unanswered {
        require_answers(root, &pairs)?;
    }
    if has_links {
        let boundary = Boundary::of(root)?;
        for file in pairs.iter().flat_map(|&(input, answer)| [Some(input), answer]).flatten() {
            boundary.check(&root.join(&file.path))?;
        }
    }
    add_tests(&mut problem, &pairs, from_cph.tests, compares_tokens)?;
    problem.title = key("name").map(|it| it.text().map(str::to_owned)).transpose()?;
    if let Some(tests) = key("tests") {
        per_test::apply(&mut problem, tests, !compares_tokens)?;
    }
    rules.apply(&mut problem)?;
    problem.warnings.extend(solution.and_then(|it| it.unused_files(&problem.task)));
    Ok(problem)
}

/// Leaves out the files that `tests.yaml` names as data. A test's own input may be one too, and stays.
fn drop_data_files(files: &mut Vec<Found>, data: &[String]) {
    let is_test =
        |name: &str| files.iter().any(|file| file.name == name && !data.contains(&file.path));
    let named = files.iter().filter(|file| data.contains(&file.path));
    let loose = Vec::from_iter(named.filter(|it| !is_test(&it.name)).map(|it| it.path.clone()));
    files.retain(|file| !loose.contains(&file.path));
}

/// What the folder states, over the user's defaults.
fn own_rules(
    root: &Path,
    yaml: Option<&Yaml>,
    from_cph: &cph::Saved,
    overrides: &Overrides,
) -> Result<Rules> {
    let stated = yaml.map(|yaml| described::rules(root, yaml, &overrides.rules)).transpose()?;
    let mut rules =
        stated.unwrap_or_default().over(from_cph.limits().over(overrides.defaults.clone()));
    if overrides.rules.has_referee() {
        rules.forget_comparison();
    }
    Ok(rules)
}

fn no_tests(problem: &Problem, is_interactive: bool, overrides: &Overrides) -> Error {
    let root = &problem.root;
    if is_interactive {
        Error::at(root, "this problem is interactive and has no tests")
            .with_remedy(Remedy::AddHiddenInput)
    } else if let Some(note) = problem.notes.first() {
        Error::at(root, format!("there are no tests for this solution ({note})"))
            .with_remedy(Remedy::AddTests)
    } else if overrides.solution.is_some() {
        Error::at(root, "there are no tests in this folder, such as 1.in with 1.ans")
            .with_remedy(Remedy::AddTests)
    } else {
        Error::at(
            root,
            "this is not a problem: it has no problem.yaml, no problem.xml and no tests such as 1.in with 1.ans",
        )
    }
}

/// Where no input has an answer, the checker or interactor plainly needs none.
fn empty_answers_warning(pairs: &[(&Found, Option<&Found>)]) -> Option<String> {
    let lacking = Vec::from_iter(pairs.iter().filter(|(_, answer)| answer.is_none()));
    let (input, _) = lacking.first().filter(|_| lacking.len() < pairs.len())?;
    let more = and_more(lacking.len(), "input");
    Some(format!("{} has no answer, and is judged with an empty one{more}", input.path))
}

fn add_tests(
    problem: &mut Problem,
    pairs: &[(&Found, Option<&Found>)],
    from_cph: Vec<cph::SavedTest>,
    compares_tokens: bool,
) -> Result<()> {
    let root = &problem.root;
    problem.default_settings = Arc::new(TestSettings {
        checker_args: Vec::from_iter(compares_tokens.then(|| "case_sensitive".to_owned())),
        ..TestSettings::default()
    });
    let mut tests = make_tests(root, pairs, &problem.default_settings);
    let mut has_answer = Vec::from_iter(pairs.iter().map(|(_, answer)| answer.is_some()));
    for (number, cph::SavedTest { input, output }) in (1..).zip(from_cph) {
        has_answer.push(!output.trim().is_empty());
        let test = Test::new(format!("cph-{number}"), Data::bytes(input), Data::bytes(output));
        tests.push(Test { settings: problem.default_settings.clone(), ..test });
    }
    if compares_tokens {
        problem.unanswered = (0..tests.len()).filter(|&test| !has_answer[test]).collect();
    }
    let full_path = root.canonicalize().at(root)?;
    problem.task = Task::new(full_path.file_name().unwrap_or_default().to_string_lossy(), tests);
    problem.task.limits.output_mib = room_for_answers(&problem.task.tests)?;
    problem.task.limits.memory_mib = MEMORY_MIB;
    Ok(())
}

/// Whether a file at this path from a plain folder's top can change the problem.
pub fn may_be_part(path: &str) -> bool {
    path == described::FILE_NAME || naming::classify(path).is_some()
}

/// An output limit for a format that states none, in MiB: twice the largest
/// answer, as a right output may have more blanks or digits.
pub(super) fn room_for_answers(tests: &[Test]) -> Result<u64> {
    tests.iter().try_fold(LEAST_OUTPUT_MIB, |room, test| {
        Ok(room.max(2 * test.answer.size()?.div_ceil(1 << 20)))
    })
}

fn survey(root: &Path, warnings: &mut Vec<String>) -> Result<Survey> {
    let walk = WalkDir::new(root).follow_links(true).max_depth(MAX_DEPTH);
    let (mut files, mut has_links, mut packages) = (Vec::new(), false, Vec::new());
    let is_searched = |entry: &DirEntry| {
        if !is_wanted(entry) {
            return false;
        }
        if entry.depth() > 0 && entry.file_type().is_dir() && is_package(entry.path()) {
            packages.push(entry.path().to_owned());
            return false;
        }
        true
    };
    let mut visits = Visits::default();
    for (seen, entry) in walk.into_iter().filter_entry(is_searched).enumerate() {
        if seen > MAX_FILES {
            let cause = format!("a folder of tests may hold at most {MAX_FILES} files");
            return Err(Error::at(root, cause));
        }
        match entry {
            Ok(entry) => {
                has_links |= entry.path_is_symlink();
                if entry.file_type().is_dir() {
                    visits.enter(root, entry.path())?;
                }
                if entry.file_type().is_file() {
                    files.extend(classify(root, entry.path(), warnings)?);
                } else if entry.file_type().is_dir() && entry.depth() == MAX_DEPTH {
                    let path = entry.path().display();
                    warnings
                        .push(format!("{path} is skipped, since it is {MAX_DEPTH} folders deep"));
                }
            }
            Err(error) => match (error.path().unwrap_or(root), error.io_error()) {
                // A broken link matters only if it stands for a test.
                (link, _) if link.is_symlink() => {
                    has_links = true;
                    files.extend(classify(root, link, warnings)?);
                }
                (path, Some(cause)) => return Err(Error::at(path, cause)),
                (_, None) => {}
            },
        }
    }
    Ok(Survey { files, has_links, packages })
}

fn classify(root: &Path, file: &Path, warnings: &mut Vec<String>) -> Result<Option<Found>> {
    let relative = file.strip_prefix(root).at(root)?;
    let path = relative.to_string_lossy().into_owned();
    if path == "task.yaml" {
        warnings.push(
            "task.yaml is not read, as neither gen/GEN nor input/input0.txt lies beside it".into(),
        );
    }
    match naming::classify(&path).filter(|_| !is_compiled_program(file)) {
        Some((role, _)) if role != Role::Bare && relative.to_str().is_none() => {
            Err(Error::at(file, "the name is not UTF-8; rename the file"))
        }
        found => Ok(found.map(|(role, name)| Found { path, name, role })),
    }
}

/// Leaves out hidden files, editors' leftovers and build folders.
fn is_wanted(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() == 0
        || !(ignored_files::is_hidden_or_ignored(&name) || ignored_files::is_tool_folder(&name))
}

fn is_compiled_program(file: &Path) -> bool {
    let head = || Data::File(file.to_owned()).head(4);
    file.ends_with("a.out") && head().is_ok_and(|head| head == b"\x7fELF")
}

/// Gives each input its answer. The files come sorted by name and then by role.
fn pair_up<'a>(
    files: &'a [Found],
    warnings: &mut Vec<String>,
) -> Vec<(&'a Found, Option<&'a Found>)> {
    let has_sure_inputs = files.iter().any(|file| file.role == Role::Input);
    let mut pairs = Vec::new();
    let (mut no_input, mut no_answer) = (Vec::new(), Vec::new());
    for group in files.chunk_by(|a, b| a.name.eq_ignore_ascii_case(&b.name)) {
        let (inputs, answers) =
            group.split_at(group.partition_point(|file| file.role <= Role::Bare));
        let before = pairs.len();
        for input in inputs {
            let answer = answers.iter().min_by_key(|answer| distance(input, answer, inputs.len()));
            match (input.role, answer) {
                (Role::Bare, _) if answer.is_none() || pairs.len() > before => {}
                (Role::LikelyInput, None) if has_sure_inputs => no_answer.push(input),
                _ => pairs.push((input, answer)),
            }
        }
        no_input.extend(answers.first().filter(|_| pairs.len() == before));
    }
    for (unpaired, lack) in [(no_input, "input"), (no_answer, "answer")] {
        if let Some(first) = unpaired.first() {
            let more = and_more(unpaired.len(), "file");
            warnings.push(format!("{} has no {lack} and is left out{more}", first.path));
        }
    }
    pairs
}

/// Where inputs share a name, as `1.in` and `input1.txt` do, each takes the answer spelled like it.
fn distance(input: &Found, answer: &Found, rivals: usize) -> (bool, usize) {
    let distance = match rivals {
        1 => 0,
        _ => strsim::levenshtein(&input.path, &answer.path),
    };
    (input.name != answer.name, distance)
}

fn require_answers(root: &Path, pairs: &[(&Found, Option<&Found>)]) -> Result<()> {
    let mut lacking = pairs.iter().filter(|(_, answer)| answer.is_none());
    let Some((input, _)) = lacking.next() else {
        return Ok(());
    };
    let stem = text::leaf(&input.name);
    let expected = match input.role {
        Role::Input => format!(" {stem}.ans or {stem}.out"),
        _ => String::new(),
    };
    let more = and_more(lacking.count() + 1, "input");
    let error = Error::at(root.join(&input.path), format!("no answer file{expected}{more}"));
    Err(error.with_remedy(Remedy::AddAnswerOrReferee))
}

fn and_more(total: usize, noun: &str) -> String {
    match total {
        1 => String::new(),
        _ => format!(" (likewise {})", text::count(total - 1, &format!("other {noun}"))),
    }
}

fn make_tests(
    root: &Path,
    pairs: &[(&Found, Option<&Found>)],
    hidden: &Arc<TestSettings>,
) -> Vec<Test> {
    let public = Arc::new(TestSettings { public: true, ..TestSettings::clone(hidden) });
    let mut tests = Vec::with_capacity(pairs.len());
    for namesakes in pairs.chunk_by(|a, b| a.0.name == b.0.name) {
        for (input, answer) in namesakes {
            let is_unique = namesakes.len() == 1 && !input.name.is_empty();
            let name = if is_unique { &input.name } else { &input.path };
            let is_sample = name.split(|c: char| !c.is_alphabetic()).any(|word| {
                matches!(&*word.to_lowercase(), "sample" | "samples" | "example" | "examples")
            });
            tests.push(Test {
                name: name.clone(),
                input: Data::File(root.join(&input.path)),
                answer: answer
                    .map_or_else(Data::empty, |answer| Data::File(root.join(&answer.path))),
                settings: if is_sample { &public } else { hidden }.clone(),
            });
        }
    }
    tests
}
