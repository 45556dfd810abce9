//! Writes lines of numbers.

use std::fmt::Write;

/// Appends `numbers` as one line, separated by single spaces.
pub(crate) fn push_line(text: &mut String, numbers: &[u64]) {
    let mut separator = "";
    for number in numbers {
        text.push_str(separator);
        write!(text, "{number}").expect("writing to a String cannot fail");
        separator = " ";
    }
    text.push('\n');
}

/// The length of `numbers` on one line, and the numbers on the next.
pub(crate) fn counted_line(numbers: &[u64]) -> String {
    let mut text = format!("{}\n", numbers.len());
    push_line(&mut text, numbers);
    text
}
