//! Where a statement's samples go.

use serde::Serialize;

/// A piece of a statement, in reading order.
#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// HTML in a rendered statement, and else the author's source.
    #[serde(rename = "html")]
    Text(String),
    /// An index into the problem's samples.
    Sample(usize),
}

/// An author's request for samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mark {
    Next,
    Remaining,
}

/// Cuts the source at these marks. Each piece comes with the mark that ends it.
pub(super) fn split<'a>(
    mut source: &'a str,
    marks: &[(&str, Mark)],
) -> Vec<(&'a str, Option<Mark>)> {
    const MAX_MARKS: usize = 1000;
    let mut pieces = Vec::new();
    while pieces.len() < MAX_MARKS {
        let found = marks.iter().filter_map(|&(word, mark)| Some((source.find(word)?, word, mark)));
        let Some((at, word, mark)) = found.min_by_key(|(at, ..)| *at) else { break };
        pieces.push((&source[..at], Some(mark)));
        source = &source[at + word.len()..];
    }
    pieces.push((source, None));
    pieces
}

/// Puts that many samples at the marks, and those that are left at the end.
pub(super) fn place(
    pieces: impl IntoIterator<Item = (String, Option<Mark>)>,
    samples: usize,
) -> Vec<Part> {
    let mut waiting = (0..samples).map(Part::Sample);
    let mut parts = Vec::new();
    for (text, mark) in pieces {
        if !text.trim().is_empty() {
            parts.push(Part::Text(text));
        }
        match mark {
            Some(Mark::Next) => parts.extend(waiting.next()),
            Some(Mark::Remaining) | None => parts.extend(&mut waiting),
        }
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mark_takes_its_samples_and_the_end_takes_the_rest() {
        let placed = |source, samples| {
            let pieces = split(source, &[("+", Mark::Next), ("*", Mark::Remaining)]);
            let parts = place(pieces.into_iter().map(|(it, mark)| (it.to_owned(), mark)), samples);
            String::from_iter(parts.into_iter().map(|part| match part {
                Part::Text(text) => text,
                Part::Sample(index) => index.to_string(),
            }))
        };
        assert_eq!(placed("a+b+c", 3), "a0b1c2");
        assert_eq!(placed("a+b*c+d", 3), "a0b12cd");
        assert_eq!(placed("a+b+c", 1), "a0bc");
        assert_eq!(placed("a", 2), "a01");
    }
}
