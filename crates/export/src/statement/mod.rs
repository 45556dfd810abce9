//! What contestants may read of a problem: its statement as HTML, and its samples.

mod formula;
mod images;
mod latex;
mod markdown;
pub(crate) mod pandoc;
mod samples;

use images::Images;
pub use images::LostImage;
use judge_engine::Engine;
use judge_model::{Result, text};
use pulldown_cmark::Event;
pub use samples::{Sample, Shown, samples};

use judge_formats::Problem;

/// A statement as its author wrote it.
pub enum Text {
    Markdown(String),
    Latex(String),
}

pub struct Rendered {
    /// What comes before the samples, and what after. It holds no markup of the author's.
    pub html: [Option<String>; 2],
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

    /// Has pandoc read LaTeX, of which it knows more, if it is installed. Warns of what it leaves out.
    pub async fn through_pandoc(self, engine: &Engine, problem: &str) -> Self {
        let Self::Latex(source) = &self else { return self };
        match pandoc::to_markdown(engine, source).await {
            Ok((markdown, skipped)) => {
                if !skipped.is_empty() {
                    let skipped = text::one_line(skipped.join(", "), 300);
                    engine.warn(&format!("{problem}: pandoc left out {skipped}"));
                }
                Self::Markdown(markdown)
            }
            Err(cause) => {
                engine.warn(&format!("{problem}: only common LaTeX is understood, as {cause}"));
                self
            }
        }
    }

    pub fn render(&self, problem: &Problem) -> Rendered {
        let mut images = Images::of(problem);
        let mut render = |part: Vec<Event>| html(images.embed(part));
        let html = match self {
            Self::Markdown(source) => {
                markdown::events(&markdown::without_html(source)).map(&mut render)
            }
            Self::Latex(source) => latex::events(&latex::expand(source)).map(&mut render),
        };
        Rendered { html, lost_images: images.lost }
    }
}

fn html(events: Vec<Event>) -> Option<String> {
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    Some(html.replace("<p></p>\n", "")).filter(|html| !html.is_empty())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn rendered(parts: [Vec<Event>; 2]) -> [String; 2] {
        let mut images = Images::of(&Problem::default());
        parts.map(|part| html(images.embed(part)).unwrap_or_default())
    }

    #[test]
    fn markdown_brings_no_markup_of_its_own_and_no_comment() {
        let [html, _] = rendered(markdown::events(&markdown::without_html(
            "<script>1</script>\n\nA <b onclick=x>[link](javascript:x) ![cat](http://a/c.png) \
             $\\text{<img src=x>}$ $a<b$ $\\operatorname{<img>}$ $\\nope <img>$\n\n<!--\n{{nextsample}}\njury\n--> End",
        )));
        for forbidden in ["<script", "<b ", "javascript:", "<img", "<<", "http://a", "jury"] {
            assert!(!html.contains(forbidden), "{forbidden} in {html}");
        }
        for wanted in ["[image: cat]", "<mi>b</mi>", "End"] {
            assert!(html.contains(wanted), "no {wanted} in {html}");
        }
    }

    #[test]
    fn latex_keeps_its_structure_and_what_is_not_understood() {
        let [before, after] = rendered(latex::events(
            "\\begin{problem}{A}{in}{out}{1 s}{9 MB}% jury\n\\textbf{5\\% \\odd{of} it}---\\verb|<a>|\n\n\
             \\InputFile\\begin{tabular}{|l|l|}\\hline a & b \\\\ \\hline\n\\end{tabular}\
             \\Example\\begin{example}\\exmp{1}{2}\\end{example}\\begin{itemize}\\item \\(n\\)\\end{itemize}",
        ));
        let expected = "<p><strong>5% \\odd{of} it</strong>—<code>&lt;a&gt;</code>\n<p>\
            <h2>Input</h2><p><table><tr><td> a <td> b </table><p><p>";
        assert_eq!(before, expected);
        assert_eq!(after, "<ul><li> <math display=\"inline\"><mi>n</mi></math></ul><p>");
    }

    #[test]
    fn an_authors_constants_are_spelled_out() {
        let source =
            "%\\newcommand{\\n}{1}\n\\newcommand{\\n}{10^5}\\newcommand{\\f}[1]{#1}$\\n\\ne\\f{2}$";
        assert_eq!(latex::expand(source), "%\n${10^5}\\ne\\f{2}$");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn no_source_gets_a_tag_through(
            source in r"(<img>|[$${}&%é\n\[\\]|\\(verb|t|newcommand|operatorname|text|nextsample)|\\(begin|end)\{(tabular|verbatim|align)\}){0,16}",
        ) {
            let html = [latex::events(&latex::expand(&source)), markdown::events(&markdown::without_html(&source))].map(rendered);
            prop_assert!(!html.concat().concat().contains("<img"), "{html:?}");
        }
    }
}
