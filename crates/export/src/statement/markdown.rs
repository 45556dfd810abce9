//! Renders Markdown without the author's own markup.

use pulldown_cmark::{Event, Options, Parser, Tag};
use pulldown_latex::config::DisplayMode;

use super::Piece;
use super::formula::{MAX_BYTES, mathml};
use super::placement::{Mark, split};

pub(super) const SAMPLE_MARKS: [(&str, Mark); 3] = [
    ("{{sample}}", Mark::Remaining),
    ("{{nextsample}}", Mark::Next),
    ("{{remainingsamples}}", Mark::Remaining),
];

const OPTIONS: Options =
    Options::ENABLE_TABLES.union(Options::ENABLE_MATH).union(Options::ENABLE_STRIKETHROUGH);

/// The same Markdown without its comments, which may be meant for the jury, and with all other HTML
/// escaped, since `a<b and c>d` is a tag too.
pub(super) fn without_html(source: &str) -> String {
    let (mut plain, mut done) = (String::new(), 0);
    for (event, range) in Parser::new_ext(source, OPTIONS).into_offset_iter() {
        if !matches!(event, Event::Html(_) | Event::InlineHtml(_)) {
            continue;
        }
        for (at, _) in source[range.clone()].match_indices('<') {
            let at = range.start + at;
            if at < done {
                continue;
            }
            plain += &source[done..at];
            done = match source[at..].strip_prefix("<!--") {
                Some(rest) => {
                    rest.find("-->").map_or(source.len(), |end| at + end + "<!---->".len())
                }
                None => {
                    plain += "\\<";
                    at + 1
                }
            };
        }
    }
    plain + &source[done..]
}

/// The same Markdown with `\(…\)` as `$…$`, and `\[…\]` as `$$…$$` where it has its lines to itself.
/// Within a line, `\[1\]` is how Markdown writes plain brackets.
pub(super) fn with_dollars(source: &str) -> String {
    let events = Parser::new_ext(source, OPTIONS).into_offset_iter();
    let literal = Vec::from_iter(events.filter_map(|(event, range)| match event {
        Event::Code(_) | Event::InlineMath(_) | Event::DisplayMath(_) => Some(range),
        Event::Start(Tag::CodeBlock(_)) => Some(range),
        _ => None,
    }));
    let (mut rewritten, mut done) = (String::new(), 0);
    for (at, _) in source.match_indices('\\') {
        let next_literal = literal.get(literal.partition_point(|range| range.end <= at));
        if at < done || next_literal.is_some_and(|range| range.contains(&at)) {
            continue;
        }
        if let Some((formula, end)) = formula_at(source, at) {
            rewritten += &source[done..at];
            rewritten += &formula;
            done = end;
        }
    }
    rewritten + &source[done..]
}

/// The formula that starts there, between dollars, and where it ends.
fn formula_at(source: &str, at: usize) -> Option<(String, usize)> {
    let (close, dollars) = match source.get(at..at + 2)? {
        _ if source[..at].ends_with('\\') => return None,
        "\\(" => ("\\)", "$"),
        "\\[" => ("\\]", "$$"),
        _ => return None,
    };
    let near = &source.as_bytes()[at + 2..source.len().min(at + MAX_BYTES)];
    let length = near.windows(2).position(|pair| pair == close.as_bytes())?;
    let (formula, end) = (&source[at + 2..at + 2 + length], at + length + 4);
    let (before, after) =
        (source[..at].trim_end_matches(' '), source[end..].trim_start_matches(' '));
    let stands_alone = (before.is_empty() || before.ends_with('\n'))
        && (after.is_empty() || after.starts_with('\n'));
    if formula.contains("\n\n") || formula.trim().is_empty() || dollars == "$$" && !stands_alone {
        return None;
    }
    Some((format!("{dollars}{}{dollars}", formula.trim().replace('\n', " ")), end))
}

pub(super) fn events(source: &str) -> Vec<Piece<'_>> {
    let pieces = split(source, &SAMPLE_MARKS).into_iter();
    pieces.map(|(text, mark)| (sanitized(text), mark)).collect()
}

/// The author's HTML becomes text, and a link that is not to the web a dead one.
fn sanitized(source: &str) -> Vec<Event<'_>> {
    let sanitize = |event| match event {
        Event::Html(markup) | Event::InlineHtml(markup) => Event::Text(markup),
        Event::Start(Tag::Link { dest_url, .. })
            if !dest_url.starts_with("https://") && !dest_url.starts_with("http://") =>
        {
            Event::InlineHtml("<a>".into())
        }
        Event::InlineMath(formula) => mathml(&formula, DisplayMode::Inline),
        Event::DisplayMath(formula) => mathml(&formula, DisplayMode::Block),
        other => other,
    };
    Parser::new_ext(source, OPTIONS).map(sanitize).collect()
}
