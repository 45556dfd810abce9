//! What contestants may read of a problem: its statement as HTML, and its samples.

mod formula;
mod images;
mod latex;
mod macros;
mod markdown;
pub(crate) mod pandoc;
mod placement;
mod samples;

use std::collections::BTreeSet;

use images::Images;
pub use images::LostImage;
use judge_model::{Result, text};
pub use placement::Part;
use pulldown_cmark::Event;
pub use samples::{Sample, Shown, samples};

use judge_formats::Problem;

/// A statement as its author wrote it.
pub enum Text {
    Markdown(String),
    Latex(String),
}

pub struct Rendered {
    /// The HTML holds no markup of the author's.
    pub parts: Vec<Part>,
    /// The LaTeX commands that are shown as they are written.
    pub unknown_commands: BTreeSet<String>,
    /// Each image that is not in the page: its name, and why.
    pub lost_images: Vec<(String, LostImage)>,
}

impl Text {
    /// A bundled problem's own text reads better than the LaTeX of its package.
    pub fn of(problem: &Problem, bundled: Option<&str>) -> Result<Option<Self>> {
        if let Some(bundled) = bundled.and_then(judge_problems::find) {
            return Ok(Some(Self::Markdown(bundled.prose().to_owned())));
        }
        let Some(file) = &problem.statement else { return Ok(None) };
        let source = text::decode(&file.read_clean()?).into_owned();
        let extension = file.location().extension().unwrap_or_default();
        let is_latex = extension == "tex" || source.contains("\\problemname");
        Ok(Some(if is_latex { Self::Latex(source) } else { Self::Markdown(source) }))
    }

    /// The source as it is written, with that many samples in place of its marks.
    pub fn with_samples(&self, samples: usize) -> Vec<Part> {
        let pieces = match self {
            Self::Markdown(source) => placement::split(source, &markdown::SAMPLE_MARKS),
            Self::Latex(source) => placement::split(source, &latex::SAMPLE_MARKS),
        };
        placement::place(pieces.into_iter().map(|(text, mark)| (text.to_owned(), mark)), samples)
    }

    /// `samples` is how many the problem shows.
    pub fn render(&self, problem: &Problem, samples: usize) -> Rendered {
        let plain;
        let (pieces, unknown_commands) = match self {
            Self::Markdown(source) => {
                plain = markdown::without_html(&markdown::with_dollars(source));
                (markdown::events(&plain), BTreeSet::new())
            }
            Self::Latex(source) => {
                plain = macros::expand(source);
                latex::events(&plain)
            }
        };
        let mut images = Images::of(problem);
        let pieces = pieces.into_iter().map(|(events, mark)| (html(images.embed(events)), mark));
        let parts = placement::place(pieces, samples);
        Rendered { parts, unknown_commands, lost_images: images.lost }
    }
}

impl Rendered {
    /// All the HTML before the first sample, and all after it, for a reader that keeps the samples together.
    pub fn around_samples(&self) -> [Option<String>; 2] {
        let first = self.parts.iter().position(|part| matches!(part, Part::Sample(_)));
        let (before, after) = self.parts.split_at(first.unwrap_or(self.parts.len()));
        [before, after].map(|parts| {
            let texts = parts.iter().filter_map(|part| match part {
                Part::Text(html) => Some(html.clone()),
                Part::Sample(_) => None,
            });
            texts.reduce(|all, html| all + &html)
        })
    }
}

/// A stretch of a statement, with the mark that ends it.
type Piece<'a> = (Vec<Event<'a>>, Option<placement::Mark>);

fn html(events: Vec<Event>) -> String {
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    html.replace("<p></p>\n", "")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn rendered(text: &Text) -> [String; 2] {
        text.render(&Problem::default(), 1).around_samples().map(Option::unwrap_or_default)
    }

    fn of_markdown(source: &str) -> [String; 2] {
        rendered(&Text::Markdown(source.to_owned()))
    }

    fn of_latex(source: &str) -> [String; 2] {
        rendered(&Text::Latex(source.to_owned()))
    }

    #[test]
    fn formulas_are_drawn_in_either_notation_but_not_in_code() {
        let [html, _] =
            of_markdown("\\( a_1 * b_2 \\mod m \\) `\\(c\\)` \\[1\\]\n\n\\[\nx + y\n\\]\n\n$$z$$");
        assert!(html.contains("<msub><mi>a</mi>") && html.contains("<mi>mod</mi>"), "{html}");
        assert!(html.contains("<code>\\(c\\)</code> [1]"), "{html}");
        assert_eq!(html.matches("<math display=\"block\"><mrow>").count(), 2, "{html}");
    }

    #[test]
    fn each_mark_places_a_sample() {
        let sources = [
            Text::Markdown("a\n\n{{nextsample}}\n\nb\n\n{{nextsample}}\n\nc".to_owned()),
            Text::Latex("a \\nextsample b \\nextsample c".to_owned()),
        ];
        for text in sources {
            for parts in [text.render(&Problem::default(), 2).parts, text.with_samples(2)] {
                use Part::{Sample, Text};
                assert!(matches!(parts[..], [Text(_), Sample(0), Text(_), Sample(1), Text(_)]));
            }
        }
    }

    #[test]
    fn markdown_brings_no_markup_of_its_own_and_no_comment() {
        let [html, _] = of_markdown(
            "<script>1</script>\n\nA <b onclick=x>[link](javascript:x) ![cat](http://a/c.png) \
             $\\text{<img src=x>}$ $a<b$ $\\operatorname{<img>}$ $\\nope <img>$\n\n<!--\n{{nextsample}}\njury\n--> End",
        );
        for forbidden in ["<script", "<b ", "javascript:", "<img", "<<", "http://a", "jury"] {
            assert!(!html.contains(forbidden), "{forbidden} in {html}");
        }
        for wanted in ["[image: cat]", "<mi>b</mi>", "End"] {
            assert!(html.contains(wanted), "no {wanted} in {html}");
        }
    }

    #[test]
    fn latex_keeps_its_structure_and_what_is_not_understood() {
        let [before, after] = of_latex(
            "\\begin{problem}{A}{in}{out}{1 s}{9 MB}% jury\n\\textbf{5\\% \\odd{of} it}---\\verb|<a>|\n\n\
             \\InputFile\\begin{tabular}{|l|l|}\\hline a & b \\\\ \\hline\n\\end{tabular}\
             \\Example\\begin{example}\\exmp{1}{2}\\end{example}\\begin{itemize}\\item \\(n\\)\\end{itemize}",
        );
        let expected = "<p><strong>5% \\odd{of} it</strong>—<code>&lt;a&gt;</code>\n<p>\
            <h2>Input</h2><p><table><tr><td> a <td> b </table><p>";
        assert_eq!(before, expected);
        assert_eq!(after, "<p><ul><li> <math display=\"inline\"><mi>n</mi></math></ul><p>");
    }

    proptest! {
        #[test]
        fn no_source_gets_a_tag_through(
            source in r"(<img>|[$${}&%é\n\[\\]|\\(verb|t|newcommand|operatorname|text|nextsample)|\\(begin|end)\{(tabular|verbatim|align)\}){0,16}",
        ) {
            let html = [of_latex(&source), of_markdown(&source)];
            prop_assert!(!html.concat().concat().contains("<img"), "{html:?}");
        }
    }
}
