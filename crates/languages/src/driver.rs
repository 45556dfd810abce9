//! Says so when a submission does not fit the task's driver: a grader or a stub.

use judge_model::code::{self, Syntax};
use judge_model::{SourceFile, text};

use crate::error::BuildError;

/// Starts the line that goes before the compiler's words.
pub const EXPLANATION: &str = "judge: error: ";

#[derive(Clone)]
pub struct Driver {
    pub path: String,
    /// The driver, and the other files that the task adds.
    pub files: Vec<SourceFile>,
    /// The submission, if the driver imports it as a Python module.
    pub module: Option<SourceFile>,
}

impl Driver {
    pub fn explain(&self, words: String) -> BuildError {
        let path = &self.path;
        let is_tasks = |line: &&str| {
            let names = |file: &SourceFile| {
                let place = line.trim_start_matches("./").strip_prefix(text::leaf(&file.path));
                place.is_some_and(|rest| rest.starts_with([':', '(']))
            };
            self.files.iter().any(names)
        };
        let undefined = words.lines().filter_map(|line| {
            let symbol = line.split_once("undefined reference to `")?.1.trim_end_matches('\'');
            let name = symbol.split(['(', '[']).next()?.rsplit("::").next()?;
            self.files
                .iter()
                .any(|file| has_word(&code::bare(&file.contents), name))
                .then_some(symbol)
        });
        let mut errors =
            words.lines().filter(|line| line.contains(" error: ") || line.contains(" Error: "));
        let is_unknown = |line: &str| {
            line.contains("cannot find symbol") || line.contains("Identifier not found")
        };
        let cause = if words.contains("multiple definition of `main'")
            || words.contains("\"UNIT\" expected")
        {
            format!("has a main of its own, but {path} has the main: hand in only the functions")
        } else if let Some(symbol) = undefined.into_iter().next() {
            format!("does not define `{symbol}`, which {path} calls")
        } else if errors.next().filter(is_tasks).is_some_and(is_unknown) {
            format!("lacks a class or a function that {path} calls")
        } else {
            return BuildError::Compile(words);
        };
        BuildError::Compile(format!("{EXPLANATION}the solution {cause}\n{words}"))
    }

    /// Python would find out only as it runs.
    pub fn missing_name(&self) -> Option<BuildError> {
        let module = self.module.as_ref()?;
        let own = code::uncommented(&module.contents, Syntax::Script);
        let own = Vec::from_iter(own.split("\"\"\"").step_by(2)).join(" ");
        let driver = self.files.iter().find(|file| file.path == self.path)?;
        let driver = code::uncommented(&driver.contents, Syntax::Script);
        let stem = text::stem(&module.path);
        // Only lines at the top level: a driver may try an import, and do without.
        let imported =
            driver.lines().filter_map(|line| line.strip_prefix(&format!("from {stem} import ")));
        let imported = imported.flat_map(|names| names.split(',')).map(first_word);
        let prefix = format!("{stem}.");
        let called = driver.match_indices(&prefix).filter_map(|(at, _)| {
            let (name, before) = (first_word(&driver[at + prefix.len()..]), &driver[..at]);
            let is_call = driver[at + prefix.len()..].strip_prefix(name)?.starts_with('(');
            (is_call && !before.ends_with(|c| is_in_word(c) || c == '.')).then_some(name)
        });
        let mut wanted = imported.chain(called).filter(|name| !name.is_empty());
        let missing = wanted.find(|name| !has_word(&own, name) && !own.contains("import *"))?;
        let cause = format!(
            "{EXPLANATION}the solution does not define `{missing}`, which {} calls",
            self.path
        );
        Some(BuildError::Compile(text::printable(cause)))
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn first_word(text: &str) -> &str {
    text.trim_start_matches([' ', '(']).split(|c| !is_in_word(c)).next().unwrap_or_default()
}

fn has_word(code: &str, word: &str) -> bool {
    code.split(|c| !is_in_word(c)).any(|own| own == word)
}
