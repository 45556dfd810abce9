//! The programs that start a submission in the sandbox, where it is not run by itself.

use judge_model::SourceFile;

const PYTHON_NAME: &str = "__judge__.py";

/// The script that starts a Python submission.
pub fn python(code: &str) -> SourceFile {
    SourceFile::new(PYTHON_NAME, code)
}

pub(crate) fn without_prompts() -> SourceFile {
    python(include_str!("prompts.py"))
}
