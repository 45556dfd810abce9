//! Says so where a failure may come from a file that was saved in another encoding.

use judge_model::{Data, SourceFile, Test, TestResult, Text, Verdict, text};

use crate::run::Program;

/// The name of the first of the files that is not UTF-8.
pub(crate) fn foreign_source<'a>(
    text: Text,
    files: impl IntoIterator<Item = &'a SourceFile>,
) -> Option<String> {
    let mut files = files.into_iter();
    let file = files.find(|file| text.lacks_encoding(&Data::Bytes(file.contents.clone())))?;
    Some(text::one_line(&file.path, 100))
}

pub(crate) fn hint(file: &str) -> String {
    format!("{file} is not UTF-8; save it as UTF-8, or name its encoding")
}

pub(crate) fn may_explain(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::Wa | Verdict::Rte | Verdict::Ce)
}

pub(crate) fn add_hint(text: Text, program: &Program, test: &Test, result: &mut TestResult) {
    if !may_explain(result.verdict) {
        return;
    }
    let files = [("the answer file", &test.answer), ("the input file", &test.input)];
    let of_test = files.into_iter().find(|(_, data)| text.lacks_encoding(data));
    result.not_utf8 = of_test.is_some();
    if let Some(file) = of_test.map(|(file, _)| file).or(program.foreign_source.as_deref()) {
        result.message += &format!(" ({})", hint(file));
    }
}
