//! Says so where a failure may come from a file that was saved in another encoding.

use judge_model::code::{self, Syntax};
use judge_model::{Data, Source, SourceFile, Test, TestResult, Text, Verdict, is_header, text};

use crate::build::BuildError;
use crate::engine::Engine;
use crate::run::Program;

/// Starts the line that follows the compiler's words.
const NOTE: &str = "judge: ";

pub(crate) fn explain_build(
    built: Result<Program, BuildError>,
    text: Text,
    source: &Source,
) -> Result<Program, BuildError> {
    let doubt = |file: &SourceFile| {
        let doubt = text.doubt(&Data::Bytes(file.contents.clone()))?;
        Some(format!("{} {doubt}", text::one_line(&file.path, 100)))
    };
    match built {
        Err(BuildError::Compile(words)) => {
            let named = source
                .files
                .iter()
                .filter(|file| source.files.len() == 1 || words.contains(text::leaf(&file.path)));
            let note = named.filter_map(doubt).next().map(|doubt| format!("\n{NOTE}{doubt}"));
            Err(BuildError::Compile(words + &note.unwrap_or_default()))
        }
        Ok(mut program) => {
            // Once it has compiled its comments do not matter, but Python reads them as it runs.
            let matters = |file: &&SourceFile| {
                let is_code = program.runtime.owns(file) || is_header(file.path.as_ref());
                let syntax = if file.extension() == "sh" { Syntax::Script } else { Syntax::C };
                is_code
                    && !file.contents.is_ascii()
                    && (file.extension().starts_with("py")
                        || !code::uncommented(&file.contents, syntax).is_ascii())
            };
            program.doubt = source.files.iter().filter(matters).find_map(doubt);
            Ok(program)
        }
        other => other,
    }
}

/// The line that [`explain_build`] added.
pub(crate) fn note_in(words: &str) -> Option<&str> {
    words.rsplit_once('\n')?.1.strip_prefix(NOTE)
}

pub(crate) fn explain_failure(
    engine: &Engine,
    text: Text,
    program: &Program,
    test: &Test,
    result: &mut TestResult,
) {
    if !matches!(result.verdict, Verdict::Wa | Verdict::Rte) {
        return;
    }
    let doubt = |(role, data): (&str, &Data)| {
        let doubt = text.doubt(data)?;
        engine.warn(&format!("{} {doubt}", data.location().display()));
        Some(format!("the {role} file {doubt}"))
    };
    let of_test = [("answer", &test.answer), ("input", &test.input)].into_iter().find_map(doubt);
    result
        .message
        .extend(of_test.as_ref().or(program.doubt.as_ref()).map(|doubt| format!(" ({doubt})")));
}
