//! The `tests` key of `tests.yaml`: points, visibility, arguments and files, by name or pattern.

use std::path::Path;
use std::sync::Arc;

use globset::Glob;
use judge_model::scoring::Scoring;
use judge_model::{Data, Result, inside, text};

use crate::files::boundary::Boundary;
use crate::files::yaml::Yaml;
use crate::problem::Problem;

const KEYS: [&str; 5] = ["points", "visible", "args", "files", "outputs"];

/// Each file's name in the working folder, and its path from the top of the tests.
fn named_files(yaml: &Yaml) -> Result<Vec<(&str, &Yaml)>> {
    if yaml.is_map() {
        Ok(yaml.entries()?.iter().map(|(name, path)| (&**name, path)).collect())
    } else {
        yaml.items().iter().map(|path| Ok((text::leaf(path.text()?), path))).collect()
    }
}

/// The files that it names, which are no tests whatever they are called.
pub(super) fn paths(tests: &Yaml) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    for (_, rule) in tests.entries()? {
        for files in rule.get("files").into_iter().chain(rule.get("outputs")) {
            for (_, path) in named_files(files)? {
                paths.extend(inside(path.text()?.as_ref()).map(|it| it.to_string_lossy().into()));
            }
        }
    }
    Ok(paths)
}

/// Whether a key of `tests` means the test of this name: by that name, its folder or a pattern.
pub(crate) fn matcher(pattern: &str) -> impl Fn(&str) -> bool {
    let glob = Glob::new(pattern).map(|glob| glob.compile_matcher());
    move |name| {
        name.strip_prefix(pattern).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            || glob.as_ref().is_ok_and(|glob| glob.is_match(name))
    }
}

/// Of two rules for one test, the later wins.
pub(super) fn apply(problem: &mut Problem, tests: &Yaml, has_referee: bool) -> Result<()> {
    let (root, mut points) = (problem.root.clone(), vec![None; problem.task.tests.len()]);
    for (pattern, rule) in tests.entries()? {
        rule.refuse_unknown_keys(&KEYS)?;
        let is_meant = matcher(pattern);
        if !problem.task.tests.iter().any(|test| is_meant(&test.name)) {
            let names =
                Vec::from_iter(problem.task.tests.iter().map(|test| &*test.name)).join(", ");
            return Err(rule.error(format!(
                "`{pattern}` names none of the tests ({}); a test needs an input and an answer file, which may be empty",
                text::one_line(names, 200)
            )));
        }
        if let Some(outputs) = rule.get("outputs").filter(|it| has_referee || !it.is_map()) {
            return Err(if has_referee {
                outputs.error(
                    "output files cannot be checked together with a checker or an interactor",
                )
            } else {
                outputs.expected("lines of `file that is written: file with its answer`")
            });
        }
        let own = rule.get("points").map(|it| it.number_in(0.0, 1e6)).transpose()?;
        let visible = rule.get("visible").map(Yaml::flag).transpose()?;
        let args = rule.get("args").map(arguments).transpose()?;
        let read = |key| rule.get(key).map(|files| data(&root, files)).transpose();
        let (files, outputs) = (read("files")?, read("outputs")?);
        for (test, points) in problem.task.tests_mut().iter_mut().zip(&mut points) {
            if is_meant(&test.name) {
                let settings = Arc::make_mut(&mut test.settings);
                (*points, settings.public) = (own.or(*points), visible.unwrap_or(settings.public));
                if let Some(args) = &args {
                    settings.args.clone_from(args);
                }
                for (list, new) in
                    [(&mut settings.files, &files), (&mut settings.outputs, &outputs)]
                {
                    for (name, data) in new.iter().flatten() {
                        list.retain(|(old, _)| old != name);
                        list.push((name.clone(), data.clone()));
                    }
                }
            }
        }
    }
    if points.iter().any(Option::is_some) {
        let points = Vec::from_iter(points.iter().map(|stated| stated.unwrap_or(1.0)));
        problem.task.scoring = Some(Scoring::weighted(&points));
    }
    let is_sound = if problem.task.tests.is_empty() { Ok(()) } else { problem.task.check() };
    is_sound.map_err(|error| tests.error(error))
}

fn arguments(yaml: &Yaml) -> Result<Vec<String>> {
    let words = if yaml.is_list() {
        yaml.texts()?
    } else {
        text::shell_words(yaml.text()?).ok_or_else(|| yaml.error("a quote is not closed"))?
    };
    if words.iter().any(|word| word.contains('\0')) {
        Err(yaml.error("an argument cannot hold a NUL"))
    } else {
        Ok(words)
    }
}

fn data(root: &Path, files: &Yaml) -> Result<Vec<(String, Data)>> {
    let read = |(name, path): (&str, &Yaml)| {
        let typed = path.text()?;
        let file = inside(typed.as_ref()).map(|plain| root.join(plain)).filter(|it| it.is_file());
        let file = file.ok_or_else(|| path.error(format!("the folder has no file `{typed}`")))?;
        Boundary::of(root)?.check(&file)?;
        Ok((name.to_owned(), Data::File(file)))
    };
    named_files(files)?.into_iter().map(read).collect()
}
