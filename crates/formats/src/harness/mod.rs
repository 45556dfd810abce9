//! The programs that start a submission in the sandbox, where it is not run by itself.

use judge_model::SourceFile;

pub(crate) const PYTHON_NAME: &str = "__judge__.py";

/// The script that starts a Python submission.
pub fn python(code: &str) -> SourceFile {
    SourceFile::new(PYTHON_NAME, code)
}

pub(crate) fn without_prompts() -> SourceFile {
    python(include_str!("prompts.py"))
}

/// Calls one of its functions, with arguments that are the same in JSON and in Python.
pub(crate) fn python_tests(function: &str, arguments: &serde_json::Value) -> SourceFile {
    python(&format!("{}\n{function}(*{arguments})\n", include_str!("unit.py")))
}

pub(crate) fn junit() -> SourceFile {
    SourceFile::new("Runner.java", include_str!("Runner.java"))
}
