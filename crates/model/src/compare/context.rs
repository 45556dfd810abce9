//! The lines around a difference, cut to what fits on a screen.

use std::io;
use std::io::Read;

use super::difference::ContextLine;
use super::tokens::Token;
use crate::text;

const WINDOW: u64 = 4096;
const LINES_BEFORE: usize = 2;
const LINES_AFTER: usize = 1;
const WIDTH: usize = 72;
/// How much of a long line is shown before the token.
const LEAD: usize = 30;

pub(super) fn around(mut text: impl Read, token: &Token) -> io::Result<Vec<ContextLine>> {
    let start = token.offset.saturating_sub(WINDOW);
    io::copy(&mut text.by_ref().take(start), &mut io::sink())?;
    let mut window = Vec::new();
    text.take(2 * WINDOW).read_to_end(&mut window)?;
    if window.is_empty() {
        return Ok(Vec::new());
    }
    let (before, after) = window.split_at(window.len().min((token.offset - start) as usize));
    let is_newline = |byte: &u8| *byte == b'\n';
    let mut earlier: Vec<&[u8]> = before.split(is_newline).collect();
    let lead = earlier.pop().unwrap_or_default();
    // The first line in the window may have begun before it.
    let whole = earlier.get(usize::from(start > 0)..).unwrap_or_default();
    let earlier = &whole[whole.len().saturating_sub(LINES_BEFORE)..];
    let mut later = after.strip_suffix(b"\n").unwrap_or(after).split(is_newline);

    let cut = lead.len().saturating_sub(LEAD);
    let own = [
        if cut > 0 { "…".as_bytes() } else { b"" },
        &lead[cut..],
        later.next().unwrap_or_default(),
    ]
    .concat();
    let lines = earlier.iter().copied().chain([&own[..]]).chain(later.take(LINES_AFTER));
    let numbered =
        (token.line - earlier.len() as u64..).zip(lines).map(|(number, line)| ContextLine {
            number,
            text: text::one_line(line.strip_suffix(b"\r").unwrap_or(line), WIDTH),
            differs: number == token.line,
        });
    Ok(numbered.collect())
}
