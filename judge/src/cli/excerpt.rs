//! The start of an input or an output, for a terminal or for JSON.

use judge_model::{Data, Result, Text, text};
use serde::Serialize;

use crate::cli::console::Console;
use crate::cli::render;

const MAX_BYTES: u64 = 64 << 10;
/// A text within both of these is shown whole.
const WHOLE_LINES: usize = 100;
const WHOLE_BYTES: u64 = 4 << 10;
/// How much of a larger one is shown.
const CUT_LINES: usize = 15;
const CUT_CHARS: usize = 200;

#[derive(Serialize)]
pub(in crate::cli) struct Excerpt {
    /// At most the first 64 KiB.
    text: String,
    pub bytes: u64,
}

impl Excerpt {
    pub(super) fn of(data: &Data) -> Result<Self> {
        let text = String::from_utf8_lossy(&data.head(MAX_BYTES)?).into_owned();
        Ok(Self { text, bytes: data.size()? })
    }

    /// The start of a test's file, decoded as the task says.
    pub(super) fn of_test_data(data: &Data, reading: Text) -> Result<Self> {
        let head = reading.read(&Data::bytes(data.head(MAX_BYTES)?))?;
        Ok(Self { text: String::from_utf8_lossy(&head).into_owned(), bytes: data.size()? })
    }

    /// Whether `show` leaves nothing out.
    pub(super) fn fits(&self) -> bool {
        self.bytes <= WHOLE_BYTES && self.text.lines().count() <= WHOLE_LINES
    }

    pub(super) fn show(&self, console: &Console, heading: &str) {
        self.show_with(console, heading, |_, line| line);
    }

    /// The same with the lines' numbers, and a mark at the one that differs.
    pub(super) fn show_numbered(&self, console: &Console, heading: &str, differing: Option<u64>) {
        let width = self.shown_lines().len().to_string().len();
        self.show_with(console, heading, |number, line| {
            render::numbered(number, width, differing == Some(number), &line)
        });
    }

    /// Says that what was shown is not all.
    pub(super) fn cut_note(&self) -> String {
        format!("… cut; {} bytes in all", self.bytes)
    }

    fn show_with(&self, console: &Console, heading: &str, dress: impl Fn(u64, String) -> String) {
        let mut lines =
            Vec::from_iter((1..).zip(self.shown_lines()).map(|(at, line)| dress(at, line)));
        if !self.fits() {
            lines.push(self.cut_note());
        } else if self.text.trim().is_empty() {
            lines = vec!["(nothing)".to_owned()];
        }
        render::block(console, heading, lines.join("\n"));
    }

    fn shown_lines(&self) -> Vec<String> {
        if self.fits() {
            self.text.lines().map(str::to_owned).collect()
        } else {
            self.text.lines().take(CUT_LINES).map(|line| text::one_line(line, CUT_CHARS)).collect()
        }
    }
}
