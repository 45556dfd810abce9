//! Renders Markdown without the author's own markup.

use pulldown_cmark::{Event, Options, Parser, Tag};
use pulldown_latex::config::DisplayMode;

use super::formula::mathml;

pub(super) const SAMPLE_MARKS: [&str; 3] = ["{{sample}}", "{{nextsample}}", "{{remainingsamples}}"];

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

/// What comes before the samples, and what after.
pub(super) fn events(source: &str) -> [Vec<Event<'_>>; 2] {
    let first = SAMPLE_MARKS.iter().filter_map(|mark| source.find(mark)).min();
    let (before, after) = source.split_at(first.unwrap_or(source.len()));
    [before, after].map(tamed)
}

/// The author's HTML becomes text, and a link that is not to the web a dead one.
fn tamed(source: &str) -> Vec<Event<'_>> {
    let tame = |event| {
        Some(match event {
            Event::Text(text) if SAMPLE_MARKS.contains(&text.trim()) => return None,
            Event::Html(markup) | Event::InlineHtml(markup) => Event::Text(markup),
            Event::Start(Tag::Link { dest_url, .. })
                if !dest_url.starts_with("https://") && !dest_url.starts_with("http://") =>
            {
                Event::InlineHtml("<a>".into())
            }
            Event::InlineMath(formula) => mathml(&formula, DisplayMode::Inline),
            Event::DisplayMath(formula) => mathml(&formula, DisplayMode::Block),
            other => other,
        })
    };
    Parser::new_ext(source, OPTIONS).filter_map(tame).collect()
}
