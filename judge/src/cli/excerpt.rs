//! The start of an input or an output, for a terminal or for JSON.

use judge_model::{Data, Result, text};
use serde::Serialize;

use crate::cli::console::Console;
use crate::cli::render;

const MAX_BYTES: u64 = 64 << 10;
const MAX_LINES: usize = 30;
const MAX_CHARS: usize = 200;

#[derive(Serialize)]
pub(in crate::cli) struct Excerpt {
    /// At most the first 64 KiB.
    text: String,
    pub bytes: u64,
}

impl Excerpt {
    pub fn of(data: &Data) -> Result<Self> {
        let text = String::from_utf8_lossy(&data.head(MAX_BYTES)?).into_owned();
        Ok(Self { text, bytes: data.size()? })
    }

    /// Whether `show` leaves nothing out.
    pub fn fits(&self) -> bool {
        self.text.lines().count() <= MAX_LINES
            && self.text.lines().all(|line| line.len() <= MAX_CHARS)
    }

    pub fn show(&self, console: &Console, heading: &str) {
        let mut lines: Vec<_> =
            self.text.lines().take(MAX_LINES).map(|line| text::one_line(line, MAX_CHARS)).collect();
        if !self.fits() {
            lines.push(format!("… {} bytes in all", self.bytes));
        } else if self.text.trim().is_empty() {
            lines = vec!["(nothing)".to_owned()];
        }
        render::block(console, heading, lines.join("\n"));
    }
}
