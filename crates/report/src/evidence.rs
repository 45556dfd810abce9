//! The data and the output of one test, as both kinds of page show them.

use askama::Template;
use judge_model::Detail;
use judge_model::compare::Difference;

use super::Case;

/// Texts of up to this many lines are compared by eye.
const SHORT_LINES: usize = 12;

/// Its own template escapes every text, so a page takes it as it is.
#[derive(Template)]
#[template(path = "evidence.html")]
pub(super) struct Evidence<'a> {
    pub case: Option<&'a Case>,
    pub detail: &'a Detail,
    /// Whether the reader wrote the program.
    pub is_own: bool,
    pub shows_stderr: bool,
}

impl Evidence<'_> {
    fn output_heading(&self) -> &'static str {
        if self.is_own { "Your output" } else { "Output" }
    }

    fn expected_heading(&self) -> &'static str {
        let is_pattern = self.case.is_some_and(|case| case.is_pattern);
        if is_pattern { "Pattern that the output must match" } else { "Expected output" }
    }

    fn expected(&self) -> Option<&str> {
        let of_call = Some(&*self.detail.expected).filter(|it| !it.is_empty());
        self.case.and_then(|case| case.expected.as_deref()).or(of_call)
    }

    fn shows_output(&self) -> bool {
        self.case.is_some() || !self.detail.input.is_empty()
    }

    /// The lines around the difference, unless they add nothing to the texts above them.
    fn difference(&self) -> Option<&Difference> {
        let difference = self.detail.difference.as_ref()?;
        let is_short = |text: &str| !text.ends_with('…') && text.lines().count() <= SHORT_LINES;
        let is_shown_whole = self.expected().is_some_and(|expected| {
            // The difference in an output file is not in the output.
            let mut lines = difference.expected_context.iter();
            lines.all(|line| expected.contains(&line.text))
                && is_short(expected)
                && is_short(&self.detail.output)
        });
        (!is_shown_whole).then_some(difference)
    }
}
