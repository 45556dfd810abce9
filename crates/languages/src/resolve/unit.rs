//! Which of a submission's files lie beside a task's unit tests, and where.

use judge_model::{Error, SourceFile, Task, code, litter, text};

use crate::error::BuildError;
use crate::jvm;
use crate::table::Language;
use crate::table::Languages;

/// The class that a task's files for JUnit start at.
pub(super) const HARNESS_CLASS: &str = "judge.harness.Runner";

/// The tests decide the language, whatever else was handed in.
pub fn language<'a>(languages: &'a Languages, task: &Task) -> Result<&'a Language, Error> {
    let named = task.build.languages.first().and_then(|code| languages.named(code));
    named.ok_or_else(|| Error::at(&task.name, "its unit tests are in no known language"))
}

/// The submission's files as the tests must find them, with the main one first.
pub(super) fn arrange(
    mut files: Vec<SourceFile>,
    language: &Language,
    modules: &[String],
    included: &[SourceFile],
) -> Result<Vec<SourceFile>, BuildError> {
    files.retain(|file| !has_no_say(file));
    files.sort_by_key(|file| (!language.owns(file), file.path.matches('/').count()));
    let top = top(&files, language, modules);
    // What lies in the top folder wins over a namesake further out.
    files.sort_by_key(|file| !file.path.starts_with(&top));
    let mut placed: Vec<SourceFile> = Vec::new();
    for mut file in files {
        file.path = file.path.strip_prefix(&top).unwrap_or(&file.path).to_owned();
        if file.extension().eq_ignore_ascii_case("java") {
            file.path = jvm::java_path(&file);
        }
        let clashes = |other| file.clashes_with(other);
        // Python would import `test_x/` or `test_x.so` before `test_x.py`.
        let hides = |other: &SourceFile| {
            let rest = other.path.strip_suffix(".py").and_then(|stem| file.path.strip_prefix(stem));
            rest.is_some_and(|rest| rest.starts_with('/') || rest.ends_with(".so"))
        };
        let is_reserved = ["org/junit/", "org/opentest4j/", "judge/harness/", "__init__.py"]
            .iter()
            .any(|start| file.path.starts_with(start));
        if !(placed.iter().chain(included).any(clashes)
            || included.iter().any(hides)
            || is_reserved)
        {
            placed.push(file);
        }
    }
    placed.sort_by_key(|file| !language.owns(file));
    if !placed.first().is_some_and(|file| language.owns(file)) {
        return Err(BuildError::Compile(format!("there is no {} file to test", language.name)));
    }
    if let [module] = modules {
        name_module(&mut placed, language, module)?;
    }
    Ok(placed)
}

/// Settings and plug-ins of the frameworks, what was built elsewhere, and the student's own tests.
fn has_no_say(file: &SourceFile) -> bool {
    let name = text::leaf(&file.path);
    let is_built = |part: &str| {
        litter::is_tool_folder(part) || litter::is_hidden_or_litter(part) || part == "META-INF"
    };
    let stands_in_junits_way = || {
        let code = code::bare(&file.contents);
        let words = Vec::from_iter(code.split(|c: char| !c.is_alphanumeric() && c != '_'));
        let words = Vec::from_iter(words.into_iter().filter(|word| !word.is_empty()));
        // In the tests' own package, these would win over JUnit's.
        let is_rival = |pair: &[&str]| {
            matches!(pair, ["class" | "interface" | "enum" | "record", "Assertions"])
        };
        matches!(name, "Test.java" | "module-info.java")
            || code.replace("org.junit.jupiter.", "").contains("org.junit.")
            || name.contains("Test") && code.contains("org.junit.")
            || words.windows(2).any(is_rival)
    };
    matches!(name, "conftest.py" | "junit-platform.properties")
        || file.path.split('/').any(is_built)
        || matches!(file.extension(), "class" | "jar" | "pyc")
        || file.extension() == "java" && stands_in_junits_way()
}

/// The folder, with a slash after it, that holds a module which the tests import, or else all the code.
fn top(files: &[SourceFile], language: &Language, modules: &[String]) -> String {
    let code = || files.iter().filter(|file| language.owns(file)).map(|file| &*file.path);
    let folders = |path: &str| {
        let ends = path.match_indices('/').map(|(end, _)| end + 1);
        Vec::from_iter([0].into_iter().chain(ends).map(|end| path[..end].to_owned()))
    };
    let holding = |as_package: bool| {
        code().find_map(|path| {
            folders(path).into_iter().find(|folder| {
                let mut rests =
                    modules.iter().filter_map(|it| path[folder.len()..].strip_prefix(it));
                rests.any(|rest| if as_package { rest.starts_with('/') } else { rest == ".py" })
            })
        })
    };
    let is_package = code().any(|path| {
        modules.iter().any(|module| format!("/{path}").ends_with(&format!("/{module}/__init__.py")))
    });
    let common = || {
        let mut tops = folders(code().next()?).into_iter();
        tops.rfind(|top| code().all(|path| path.starts_with(top)))
    };
    holding(is_package).or_else(|| holding(true)).or_else(common).unwrap_or_default()
}

/// Puts the module first. A file that can only be meant as it gets its name too.
fn name_module(
    files: &mut Vec<SourceFile>,
    language: &Language,
    module: &str,
) -> Result<(), BuildError> {
    let (path, package) = (format!("{module}.py"), format!("{module}/"));
    let is_it = |file: &SourceFile| {
        file.path == path || file.path.starts_with(&package) && language.owns(file)
    };
    if let Some(found) = files.iter().position(is_it) {
        files.swap(0, found);
        return Ok(());
    }
    let code = Vec::from_iter(files.iter().filter(|file| language.owns(file)));
    let stem = |file: &SourceFile| text::stem(text::leaf(&file.path)).to_owned();
    let alike = Vec::from_iter(code.iter().filter(|file| text::alike(&stem(file), module)));
    let no_tests = Vec::from_iter(code.iter().filter(|file| !stem(file).starts_with("test_")));
    let (([only], _) | ([], [only])) = (&alike[..], &no_tests[..]) else {
        let names = Vec::from_iter(code.iter().map(|file| &*file.path)).join(", ");
        let names = text::one_line(names, 300);
        return Err(BuildError::Compile(format!(
            "the tests need {path}, but there is only {names}"
        )));
    };
    let copy = SourceFile { path, ..SourceFile::clone(only) };
    files.insert(0, copy);
    Ok(())
}

/// Without the lines that the compiler quotes from the task's files, which may be hidden tests.
pub fn without_quotes(words: &str, included: &[SourceFile]) -> String {
    let texts = Vec::from_iter(included.iter().map(|file| text::printable(&file.contents)));
    let is_quoted = |line: &str| texts.iter().any(|text| text.lines().any(|it| it.trim() == line));
    let mut was_quote = false;
    let kept = words.lines().filter(|line| {
        let is_caret = was_quote && line.trim() == "^";
        was_quote = line.trim().len() > 1 && is_quoted(line.trim());
        !was_quote && !is_caret
    });
    Vec::from_iter(kept).join("\n")
}
