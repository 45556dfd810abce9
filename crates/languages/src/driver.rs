//! Says so when a submission does not fit the task's driver: a grader or a stub.

use judge_model::{SourceFile, code, text};

use crate::error::CompileError;

#[derive(Clone)]
pub struct Driver {
    pub path: String,
    /// The driver, and the other files that the task adds.
    pub files: Vec<SourceFile>,
}

impl Driver {
    /// Reads the compiler's words for the usual ways in which a solution does not fit.
    pub fn explain(&self, error: CompileError) -> CompileError {
        let (path, words) = (&self.path, &error.output);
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
            return error;
        };
        error.explained(&format!("the solution {cause}"))
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn has_word(code: &str, word: &str) -> bool {
    code.split(|c| !is_in_word(c)).any(|own| own == word)
}
