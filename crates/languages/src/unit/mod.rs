//! Which of a submission's files lie beside a task's unit tests, and where.

use judge_model::{Error, Source, SourceFile, Task, code, ignored_files, text};

use crate::error::BuildError;
use crate::outline::Outline;
use crate::table::Language;
use crate::table::Languages;

/// The class that a task's files for JUnit start at.
pub(crate) const HARNESS_CLASS: &str = "judge.harness.Runner";

/// The tests decide the language, whatever else was handed in.
pub fn language<'a>(languages: &'a Languages, task: &Task) -> Result<&'a Language, Error> {
    let named = task.build.languages.first().and_then(|code| languages.named(code));
    named.ok_or_else(|| Error::at(&task.name, "its unit tests are in no known language"))
}

/// One of the submission's files, where the tests must find it.
pub(crate) struct Placed {
    /// Its path in the submission.
    pub origin: String,
    pub file: SourceFile,
}

/// The submission's files as the tests must find them, with the main one first.
pub(crate) fn arrange(
    source: &Source,
    language: &Language,
    modules: &[String],
    included: &[SourceFile],
) -> Result<Vec<Placed>, BuildError> {
    let mut files = Vec::new();
    for file in source.files.iter().filter(|file| !has_no_say(file)) {
        let path = language.respelled(file);
        files.push(Placed { origin: file.path.clone(), file: SourceFile { path, ..file.clone() } });
    }
    files.sort_by_key(|Placed { file, .. }| (!language.owns(file), file.path.matches('/').count()));
    let top = top(&files, language, modules);
    // What lies in the top folder wins over a namesake further out, and so does the file that is
    // named after its class.
    files.sort_by_cached_key(|Placed { file, .. }| {
        let is_misnamed = text::leaf(&language.path_for(file)) != text::leaf(&file.path);
        (!file.path.starts_with(&top), is_misnamed)
    });
    let included = Vec::from_iter(
        included.iter().map(|file| SourceFile { path: language.path_for(file), ..file.clone() }),
    );
    let mut placed: Vec<Placed> = Vec::new();
    for Placed { origin, mut file } in files {
        file.path = file.path.strip_prefix(&top).unwrap_or(&file.path).to_owned();
        file.path = language.path_for(&file);
        let clashes = |other| file.clashes_with(other);
        // Python would import `test_x/` or `test_x.so` before `test_x.py`.
        let hides = |other: &SourceFile| {
            let rest = other.path.strip_suffix(".py").and_then(|stem| file.path.strip_prefix(stem));
            rest.is_some_and(|rest| rest.starts_with('/') || rest.ends_with(".so"))
        };
        let is_reserved = ["org/junit/", "org/opentest4j/", "judge/harness/", "__init__.py"]
            .iter()
            .any(|start| file.path.starts_with(start));
        if !(placed.iter().map(|other| &other.file).chain(&included).any(clashes)
            || included.iter().any(hides)
            || is_reserved)
        {
            placed.push(Placed { origin, file });
        }
    }
    placed.sort_by_key(|one| !language.owns(&one.file));
    if !placed.first().is_some_and(|one| language.owns(&one.file)) {
        return Err(BuildError::compile(format!("there is no {} file to test", language.name)));
    }
    if let [module] = modules {
        name_module(&mut placed, language, module, source.entry.as_deref())?;
    }
    Ok(placed)
}

/// Settings and plug-ins of the frameworks, what was built elsewhere, and the student's own tests.
pub(crate) fn has_no_say(file: &SourceFile) -> bool {
    let name = text::leaf(&file.path);
    let is_built = |part: &str| {
        ignored_files::is_tool_folder(part)
            || ignored_files::is_hidden_or_ignored(part)
            || part == "META-INF"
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
fn top(files: &[Placed], language: &Language, modules: &[String]) -> String {
    let code = || files.iter().filter(|one| language.owns(&one.file)).map(|one| &*one.file.path);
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
    files: &mut Vec<Placed>,
    language: &Language,
    module: &str,
    entry: Option<&str>,
) -> Result<(), BuildError> {
    let (path, package) = (format!("{module}.py"), format!("{module}/"));
    // The file that was named is judged, and never a neighbour that it happens to import.
    if let Some(named) = files.iter().position(|one| Some(&*one.origin) == entry)
        && !files[named].file.path.starts_with(&package)
    {
        let mut named = files.remove(named);
        files.retain(|one| one.file.path != path && !one.file.path.starts_with(&package));
        named.file.path = path;
        files.insert(0, named);
        return Ok(());
    }
    let is_it = |Placed { file, .. }: &Placed| {
        file.path == path || file.path.starts_with(&package) && language.owns(file)
    };
    if let Some(found) = files.iter().position(is_it) {
        files.swap(0, found);
        return Ok(());
    }
    let code = Vec::from_iter(files.iter().filter(|one| language.owns(&one.file)));
    let outline =
        |one: &&Placed| Outline::in_language(language, &one.file.path, &one.file.contents);
    let outlines = Vec::from_iter(code.iter().map(outline));
    let is_test = |file: &Outline| file.stem().starts_with("test_");
    let is_helper = |file: &Outline| outlines.iter().any(|user| user.uses(file) && !is_test(user));
    let those = |is_wanted: &dyn Fn(&Outline) -> bool| {
        Vec::from_iter((0..code.len()).filter(|&index| is_wanted(&outlines[index])))
    };
    let alike = those(&|file| text::alike(file.stem(), module));
    let outermost = those(&|file| !is_test(file) && !is_helper(file));
    let ((&[only], _) | (&[], &[only])) = (&alike[..], &outermost[..]) else {
        let names = Vec::from_iter(code.iter().map(|one| &*one.file.path)).join(", ");
        let names = text::one_line(names, 300);
        return Err(BuildError::compile(format!(
            "the tests need {path}, but there is only {names}"
        )));
    };
    let file = SourceFile { path, ..code[only].file.clone() };
    files.insert(0, Placed { origin: code[only].origin.clone(), file });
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
