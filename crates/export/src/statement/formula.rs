//! Formulas as MathML, which a browser shows without a script or a font.

use pulldown_cmark::Event;
use pulldown_latex::config::{DisplayMode, RenderConfig};
use pulldown_latex::event::{Content, Event as Part};

use super::macros;

/// The converter's time grows with the square of the nesting.
pub(super) const MAX_BYTES: usize = 4096;
/// What amsmath and the classes for statements have, and the converter lacks.
const DEFINITIONS: &str =
    r"\def\mod{\quad\bmod\,}\def\pod#1{\quad(#1)}\def\lcm{\operatorname{lcm}}";

/// A formula that cannot be converted is shown as it is written.
pub(super) fn mathml(formula: &str, display_mode: DisplayMode) -> Event<'static> {
    let expanded = macros::expand(&format!("{DEFINITIONS}{formula}"));
    if expanded.len() > MAX_BYTES {
        return Event::Code(formula.to_owned().into());
    }
    let (storage, mut markup) = (pulldown_latex::Storage::new(), String::new());
    let parts: Result<Vec<_>, _> = pulldown_latex::Parser::new(&expanded, &storage).collect();
    let config = RenderConfig { display_mode, ..RenderConfig::default() };
    // The converter escapes neither an operator's name nor a lone `<`.
    let is_markup =
        |part: &Part| matches!(part, Part::Content(Content::Function(name)) if name.contains('<'));
    let written = parts.ok().filter(|parts| !parts.iter().any(is_markup)).and_then(|parts| {
        let parts = parts.into_iter().map(Ok::<_, std::convert::Infallible>);
        pulldown_latex::push_mathml(&mut markup, parts, config).ok()
    });
    if written.is_some() && display_mode == DisplayMode::Block {
        // Under a style sheet's `display: block`, each child of `math` would get a line of its own.
        markup = markup.replacen('>', "><mrow>", 1).replace("</math>", "</mrow></math>");
    }
    match written {
        Some(()) => Event::InlineHtml(markup.replace("<<", "&lt;<").into()),
        None => Event::Code(formula.to_owned().into()),
    }
}
