//! Chooses the tests of a solution that lies among them, in a contestant's own folder.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use judge_model::code::Lexer;
use judge_model::{Data, Task, text};

use super::Found;
use super::naming::{self, Role};

/// What templates and editors redirect a program to.
const SCRATCH_INPUTS: [&str; 2] = ["input.txt", "in.txt"];
const SCRATCH_OUTPUTS: [&str; 2] = ["output.txt", "out.txt"];
/// What lies beside sources without being one.
const NOT_SOURCES: [&str; 14] = [
    "txt", "yaml", "json", "toml", "md", "pdf", "html", "zip", "exe", "o", "bin", "class", "h",
    "hpp",
];
/// Tests are named so in a folder of one problem too, which may well have a source of that name.
const NOT_PROBLEMS: [&str; 8] =
    ["gen", "generator", "brute", "random", "test", "tests", "sample", "samples"];
const SEPARATORS: [char; 5] = ['_', '-', '.', ' ', '/'];
const SOURCE_BYTES_SEEN: u64 = 1 << 20;

pub(super) struct Solution {
    pub name: String,
    code: String,
    /// The names of all the folder's sources, in lower case and without their extensions.
    stems: BTreeSet<String>,
}

impl Solution {
    /// `None` unless the path is that of a file right in `root`.
    pub(super) fn beside(root: &Path, path: &Path) -> Option<Self> {
        let folder = std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?;
        if folder != root || !path.is_file() {
            return None;
        }
        let name = path.file_name()?.to_str()?.to_owned();
        let entries = fs::read_dir(root).ok()?.flatten().filter(|entry| entry.path().is_file());
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        let sources = names.filter(|name| is_source(name)).chain([name.clone()]);
        let stems = sources.map(|name| text::stem(&name).to_lowercase()).collect();
        let code = Data::File(path.to_owned()).head(SOURCE_BYTES_SEEN).ok()?;
        // A comment may name a test's file without the program opening it.
        let is_script = [".py", ".rb", ".sh", ".pl"].iter().any(|ending| name.ends_with(ending));
        let lexer = if is_script { Lexer::script() } else { Lexer::c() };
        Some(Self { name, code: lexer.uncommented(&code), stems })
    }

    /// Leaves out the other problems' tests where the folder holds a whole contest, and says so.
    pub(super) fn keep_own_tests(&self, files: &mut Vec<Found>) -> Option<String> {
        let inputs = files.iter().filter(|file| file.role < Role::Bare);
        let names = Vec::from_iter(inputs.map(|file| file.name.to_lowercase()));
        let stem = text::stem(&self.name).to_lowercase();
        let contest = Contest::of(&stem, &self.stems, &names)?;
        let foreign = names.iter().filter(|name| contest.is_foreign(name)).count();
        files.retain(|file| !contest.is_foreign(&file.name.to_lowercase()));
        let tests = text::count(foreign, "test");
        (foreign > 0)
            .then(|| format!("left out: {tests} named after other problems than {}", self.name))
    }

    /// Leaves out the files that the solution reads and writes when it is run by hand, since such an
    /// output is only what some version of it printed. Returns a warning if there is a doubt.
    pub(super) fn drop_scratch_files(
        &self,
        files: &mut Vec<Found>,
        has_other_tests: bool,
    ) -> Option<String> {
        let is_scratch = |file: &&Found| {
            matches!(file.role, Role::Answer(_))
                && !file.path.contains('/')
                && (SCRATCH_OUTPUTS.contains(&&*file.path) || self.names(&file.path))
        };
        let output =
            files.iter().find(is_scratch).map(|file| (file.name.clone(), file.path.clone()));
        let has_other_tests = has_other_tests
            || files.iter().any(|file| {
                file.role < Role::Bare && file.name != output.as_ref().map_or("", |(name, _)| name)
            });
        let Some((name, path)) = output else {
            if has_other_tests && !has_answer(files, "") {
                files.retain(|file| !SCRATCH_INPUTS.contains(&&*file.path));
            }
            return None;
        };
        let is_own_output = SCRATCH_OUTPUTS.contains(&&*path) && self.names(&path);
        if !has_other_tests && !is_own_output {
            let is_taken = files.iter().filter(|it| it.name == name).count() == 2;
            return is_taken.then(|| {
                format!(
                    "{path} is used as an answer file; if it is only what {} printed, delete it",
                    self.name
                )
            });
        }
        files.retain(|file| file.path != path);
        if has_answer(files, &name) {
            return None;
        }
        if has_other_tests {
            files.retain(|file| file.name != name || file.path.contains('/'));
            // Only the usual names are certain enough to go without a word.
            return (!SCRATCH_OUTPUTS.contains(&&*path)).then(|| {
                format!(
                    "{path} is not an answer file, since {} writes it; its test is left out",
                    self.name
                )
            });
        }
        Some(format!(
            "{path} is not an answer file, since {} writes it; add a test with its answer",
            self.name
        ))
    }

    /// A warning if the problem names files that the code does not seem to open.
    pub(super) fn unused_files(&self, task: &Task) -> Option<String> {
        // A name may be put together, as in `name + ".in"`.
        let is_named = |file: &&str| {
            let ending = file.rfind('.').map_or(*file, |dot| &file[dot..]);
            self.code.contains(file) || self.names(ending)
        };
        if task.io_files().iter().all(is_named) {
            return None;
        }
        let (name, files) = (&self.name, text::one_line(task.io_files().join(" and "), 200));
        Some(if task.uses_only_files {
            format!(
                "this problem takes {files} in place of stdin and stdout, which {name} does not seem to open"
            )
        } else {
            format!(
                "{name} does not seem to open {files}, and would fail on a judge that demands them; to fail here too, write `files_only: true` in tests.yaml"
            )
        })
    }

    /// Whether the code has the file's name as a string.
    fn names(&self, file: &str) -> bool {
        ['"', '\''].iter().any(|quote| self.code.contains(&format!("{quote}{file}{quote}")))
    }
}

fn has_answer(files: &[Found], name: &str) -> bool {
    files.iter().any(|file| file.name == name && matches!(file.role, Role::Answer(_)))
}

fn is_source(name: &str) -> bool {
    let Some((stem, extension)) = name.rsplit_once('.') else { return false };
    !stem.is_empty() && !NOT_SOURCES.contains(&extension) && naming::classify(name).is_none()
}

/// A folder in which tests are named after sources. All names are in lower case.
struct Contest<'a> {
    /// The sources that have numbered tests.
    problems: BTreeSet<&'a str>,
    /// The one that is being solved.
    own: &'a str,
}

impl<'a> Contest<'a> {
    /// `None` if the folder holds one problem.
    fn of(solution: &'a str, stems: &'a BTreeSet<String>, tests: &[String]) -> Option<Self> {
        let mut problems = BTreeSet::new();
        for test in tests {
            let numbered = stems.iter().filter(|stem| {
                !NOT_PROBLEMS.contains(&stem.as_str()) && is_numbered_after(test, stem)
            });
            problems.extend(numbered.max_by_key(|stem| stem.len()).map(String::as_str));
        }
        // `a_brute.cpp` solves the problem of `a.cpp`.
        let is_prefix = |problem: &&&str| rest_after(solution, problem).is_some();
        let own = problems.iter().filter(is_prefix).max_by_key(|problem| problem.len()).copied();
        let is_contest = match own {
            Some(_) => true,
            // Otherwise it may be `brute.cpp` beside `milk.cpp`.
            None => {
                problems.len() > 1 || is_label(solution) && problems.iter().any(|it| is_label(it))
            }
        };
        let own = own.unwrap_or(solution);
        problems.insert(own);
        is_contest.then_some(Self { problems, own })
    }

    fn is_foreign(&self, test: &str) -> bool {
        let is_owner = |problem: &&&str| {
            is_numbered_after(test, problem)
                || tails(test).any(|it| rest_after(it, problem).is_some())
        };
        match self.problems.iter().filter(is_owner).max_by_key(|problem| problem.len()) {
            Some(owner) => *owner != self.own,
            // `c_1.in` is problem C's, even before there is a `c.cpp`.
            None => {
                let label = text::leaf(test).split_once(SEPARATORS).map(|(label, _)| label);
                is_label(self.own)
                    && label.is_some_and(|it| is_label(it) && is_numbered_after(test, it))
            }
        }
    }
}

/// The path, and what is left of it after each of its folders.
fn tails(path: &str) -> impl Iterator<Item = &str> {
    [path].into_iter().chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]))
}

/// What follows the stem, if the name starts with it as a whole word.
fn rest_after<'a>(name: &'a str, stem: &str) -> Option<&'a str> {
    let rest = name.strip_prefix(stem)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix(SEPARATORS) }
}

/// Whether the test is `a`, `a1` or `a_1` for the stem `a`, or lies in a folder `a`.
fn is_numbered_after(test: &str, stem: &str) -> bool {
    let ends_in_digit = stem.ends_with(|c: char| c.is_ascii_digit());
    tails(test).filter_map(|tail| tail.strip_prefix(stem)).any(|rest| {
        let number = match rest.strip_prefix(SEPARATORS) {
            Some(number) => number,
            None if ends_in_digit => return false,
            None => rest,
        };
        rest.starts_with('/') || number.bytes().all(|byte| byte.is_ascii_digit())
    })
}

/// A contest's name for a problem: `b`, or `b2`.
fn is_label(name: &str) -> bool {
    matches!(name.as_bytes(), [b'a'..=b'z'] | [b'a'..=b'z', b'1'..=b'9'])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The paths that are left for the first of the files, whose code is given.
    fn chosen(files: &str, code: &str) -> String {
        let paths = Vec::from_iter(files.split(' '));
        let sources = paths.iter().filter(|path| is_source(path));
        let stems = sources.map(|path| text::stem(path).to_lowercase()).collect();
        let solution = Solution { name: paths[0].to_owned(), code: code.to_owned(), stems };
        let mut found = Vec::from_iter(paths.iter().filter_map(|path| {
            let (role, name) = naming::classify(path)?;
            Some(Found { path: (*path).to_owned(), name, role })
        }));
        solution.keep_own_tests(&mut found);
        solution.drop_scratch_files(&mut found, false);
        Vec::from_iter(found.into_iter().map(|file| file.path)).join(" ")
    }

    #[test]
    fn tests_that_are_named_after_a_source_belong_to_it() {
        for (files, left) in [
            ("B.py A.py A_input0.txt B_input0.txt mine.in", "B_input0.txt mine.in"),
            ("B.cpp A.cpp tests/A_1.in tests/B_1.in C_1.in A-wa.in", "tests/B_1.in"),
            ("b.cpp a.cpp a1.in b1.in a/1.in b/sample.in", "b1.in b/sample.in"),
            ("C1.cpp C2.cpp C.cpp C1_1.in C2_1.in C_1.in", "C1_1.in"),
            ("A_brute.py A.cpp B.cpp A_1.in B_1.in", "A_1.in"),
            ("two_sum.py paths.py two_sum_1.in paths_1.in", "two_sum_1.in"),
            ("B.py A.py A_1.in", ""),
        ] {
            assert_eq!(chosen(files, ""), left, "{files}");
        }
    }

    #[test]
    fn a_folder_of_one_problem_keeps_every_test() {
        for (sources, tests) in [
            ("brute.cpp milk.cpp", "milk_1.in 2.in"),
            ("sol.cpp sol2.cpp", "1.in sol-wa.in sol2-wa.in"),
            ("1.py 2.py", "1.in 2.in 10.in"),
            ("a.cpp gen.py", "sample-1.in t_1.in"),
            ("a.cpp gen.py test.cpp", "a_1.in gen_1.in test/1.in"),
        ] {
            assert_eq!(chosen(&format!("{sources} {tests}"), ""), tests);
        }
    }

    #[test]
    fn a_templates_scratch_files_are_no_test() {
        for (files, code, left) in [
            ("s.py input.txt output.txt 1.in 1.ans", "", "1.in 1.ans"),
            ("s.py input.txt 1.in 1.ans", "", "1.in 1.ans"),
            ("s.py input.txt output.txt expected.txt 1.in", "", "input.txt expected.txt 1.in"),
            ("s.py input.txt output.txt", "open('output.txt')", "input.txt"),
            ("s.py input.txt output.txt", "", "input.txt output.txt"),
            ("s.py milk.in milk.out 1.in 1.ans", "open('milk.out')", "1.in 1.ans"),
        ] {
            assert_eq!(chosen(files, code), left, "{files}");
        }
    }
}
