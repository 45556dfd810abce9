//! Lays a student's files where Python tests import or open them.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use judge_model::{Assignment, SourceFile, text};

use super::{Placed, common_folder, folders, without_clashes};
use crate::error::BuildError;
use crate::outline::Outline;
use crate::table::Language;

const PACKAGE_FILE: &str = "__init__.py";

/// Whether the file is the one that the tests expect at this path, or a part of a package in its place.
pub fn provides(file: &SourceFile, expected: &str) -> bool {
    let within = expected.strip_suffix(".py").and_then(|package| file.path.strip_prefix(package));
    file.path == expected || within.is_some_and(|it| it.starts_with('/') && it.ends_with(".py"))
}

pub(super) fn arrange(
    mut files: Vec<Placed>,
    language: &Language,
    assignment: &Assignment,
    entry: Option<&str>,
) -> Result<Vec<Placed>, BuildError> {
    let expected = &assignment.student_files[..];
    let (from, to) = anchor(&files, expected).unwrap_or_else(|| {
        let home = expected.first().and_then(|path| folders(path).next_back());
        (common_folder(&files, language), home.unwrap_or_default().to_owned())
    });
    // What lies in the student's top folder wins over a namesake further out.
    files.sort_by_key(|one| !one.file.path.starts_with(&from));
    for Placed { file, .. } in &mut files {
        if let Some(rest) = file.path.strip_prefix(&from) {
            file.path = format!("{to}{rest}");
        }
        // Uploads lose their modes, or gain them from the file system that they passed through.
        file.executable = file.contents.starts_with(b"#!") || file.contents.starts_with(b"\x7fELF");
    }
    let modules = TeachersModules::of(assignment);
    let is_expected = |one: &Placed| expected.iter().any(|path| provides(&one.file, path));
    files.retain(|one| is_expected(one) || !modules.would_lose_to(&one.file.path));
    let mut files = without_clashes(files, &assignment.files);
    match expected {
        [only] => name_only_file(&mut files, language, only, entry),
        several => several.iter().for_each(|path| fetch_namesake(&mut files, path)),
    }
    files.sort_by_key(|one| (!is_expected(one), !language.owns(&one.file)));
    if files.first().is_some_and(|one| is_expected(one) || expected.is_empty()) {
        return Ok(files);
    }
    let code = files.iter().filter(|one| language.owns(&one.file));
    let names = text::one_line(Vec::from_iter(code.map(|one| &*one.origin)).join(", "), 300);
    let needed = text::one_line(expected.join(", "), 300);
    Err(BuildError::compile(if names.is_empty() {
        format!("there is no {} file to test: the tests need {needed}", language.name)
    } else {
        format!("the tests need {needed}, but there is only {names}")
    }))
}

/// One of the student's folders and the assignment's folder that it stands for, by the file whose
/// path ends most like an expected one. Of a module's namesakes, a package goes first and a mere folder last.
fn anchor(files: &[Placed], expected: &[String]) -> Option<(String, String)> {
    let mut candidates = Vec::new();
    for path in files.iter().map(|one| &one.file.path) {
        candidates.push((1, path.clone()));
        for folder in folders(path).skip(1).filter(|_| path.ends_with(".py")) {
            let rank = if path[folder.len()..] == *PACKAGE_FILE { 0 } else { 2 };
            candidates.push((rank, format!("{}.py", folder.trim_end_matches('/'))));
        }
    }
    let mut matches = Vec::new();
    for (rank, own) in &candidates {
        for path in expected.iter().filter(|path| text::leaf(path) != PACKAGE_FILE) {
            let names = own.rsplit('/').zip(path.rsplit('/'));
            let shared = names.take_while(|(one, other)| one == other);
            if let Some(length) =
                shared.map(|(name, _)| name.len() + 1).sum::<usize>().checked_sub(1)
            {
                let (from, to) = (&own[..own.len() - length], &path[..path.len() - length]);
                matches.push((
                    (*rank, to.len(), Reverse(length), from.matches('/').count()),
                    from,
                    to,
                ));
            }
        }
    }
    let (_, from, to) = matches.into_iter().min_by_key(|(order, ..)| *order)?;
    Some((from.to_owned(), to.to_owned()))
}

/// What the tests may import from the folders on their module path.
struct TeachersModules<'a> {
    roots: BTreeSet<&'a str>,
    /// Each module's name, and the path of its file or folder.
    modules: BTreeSet<(&'a str, &'a str)>,
    assignment: &'a Assignment,
}

impl<'a> TeachersModules<'a> {
    fn of(assignment: &'a Assignment) -> Self {
        let roots = assignment.test_files.iter().flat_map(|path| folders(path));
        let roots = BTreeSet::from_iter(roots.chain(["", "src/"]));
        let code = assignment.files.iter().filter(|file| file.extension() == "py");
        let modules = code.flat_map(|file| roots.iter().filter_map(|it| module_in(it, &file.path)));
        Self { modules: modules.collect(), roots, assignment }
    }

    /// Whether Python could import a student's file at this path in place of one of the teacher's.
    fn would_lose_to(&self, path: &str) -> bool {
        if !path.ends_with(".py") && !path.ends_with(".so") {
            return false;
        }
        let Assignment { files, student_files, .. } = self.assignment;
        if let Some(package) = path.strip_suffix(PACKAGE_FILE) {
            let is_teachers = files.iter().any(|file| file.path.starts_with(package));
            let is_students = student_files.iter().any(|own| own.starts_with(package));
            if package.is_empty() || is_teachers && !is_students {
                return true;
            }
        }
        let is_rival = |(name, place): (&str, &str)| {
            self.modules.iter().any(|own| own.0 == name) && !self.modules.contains(&(name, place))
        };
        let hides = |own: &SourceFile| {
            let rest = own.path.strip_suffix(".py").and_then(|stem| path.strip_prefix(stem));
            rest.is_some_and(|rest| rest.starts_with(['/', '.']))
        };
        self.roots.iter().filter_map(|root| module_in(root, path)).any(is_rival)
            || files.iter().any(hides)
    }
}

/// The name by which the file, or its package, is imported from the folder, and where that lies.
fn module_in<'a>(root: &str, path: &'a str) -> Option<(&'a str, &'a str)> {
    let entry = path.strip_prefix(root)?.split('/').next()?;
    let name = entry.split('.').next().filter(|_| entry != PACKAGE_FILE)?;
    Some((name, &path[..root.len() + entry.len()]))
}

/// Puts the one file of an expected name, in whichever folder and letter case, at its path too.
fn fetch_namesake(files: &mut Vec<Placed>, expected: &str) {
    if text::leaf(expected) == PACKAGE_FILE || files.iter().any(|it| provides(&it.file, expected)) {
        return;
    }
    let is_namesake =
        |one: &&Placed| text::leaf(&one.origin).eq_ignore_ascii_case(text::leaf(expected));
    if let [only] = Vec::from_iter(files.iter().filter(is_namesake))[..] {
        files.push(copy_at(only, expected));
    }
}

/// Where the tests expect one file, a file that can only be meant as it gets its name.
fn name_only_file(
    files: &mut Vec<Placed>,
    language: &Language,
    expected: &str,
    entry: Option<&str>,
) {
    // The file that was named is judged, and never a neighbour that it happens to import.
    if let Some(named) = files.iter().position(|one| Some(&*one.origin) == entry)
        && !provides(&files[named].file, expected)
    {
        let named = copy_at(&files.remove(named), expected);
        files.retain(|one| !provides(&one.file, expected));
        files.push(named);
    }
    if files.iter().any(|one| provides(&one.file, expected)) {
        return;
    }
    let extension = expected.rsplit_once('.').map(|(_, extension)| extension);
    let code = Vec::from_iter(files.iter().filter(|one| Some(one.file.extension()) == extension));
    let outline =
        |one: &&Placed| Outline::in_language(language, &one.file.path, &one.file.contents);
    let outlines = Vec::from_iter(code.iter().map(outline));
    let is_test = |file: &Outline| file.stem().starts_with("test_");
    let is_helper = |file: &Outline| outlines.iter().any(|user| user.uses(file) && !is_test(user));
    let those = |is_wanted: &dyn Fn(&Outline) -> bool| {
        Vec::from_iter((0..code.len()).filter(|&index| is_wanted(&outlines[index])))
    };
    let alike = those(&|file| text::alike(file.stem(), text::stem(text::leaf(expected))));
    let outermost = those(&|file| !is_test(file) && !is_helper(file));
    if let (&[only], _) | (&[], &[only]) = (&alike[..], &outermost[..]) {
        files.push(copy_at(code[only], expected));
    }
}

fn copy_at(one: &Placed, path: &str) -> Placed {
    let file = SourceFile { path: path.to_owned(), ..one.file.clone() };
    Placed { origin: one.origin.clone(), file }
}
