//! Turns a pack's Markdown statements into LaTeX: the legacy version has no other kind, and
//! BAPCtools reads no other.

use judge_engine::Engine;
use judge_model::{Data, Result, text};

use super::Version;
use super::tree::Tree;
use crate::statement::pandoc;
use judge_formats::icpc::Package;
use judge_formats::{Overrides, Problem};

/// Returns notes on what could not be done. The Markdown stays, under a name that no tool reads.
pub(super) async fn from_markdown(
    engine: &Engine,
    problem: &Problem,
    version: Version,
    tree: &mut Tree,
) -> Result<Vec<String>> {
    let is_legacy = version == Version::Legacy;
    let folder = if is_legacy { "problem_statement" } else { "statement" };
    let (start, mut notes) = (format!("{folder}/problem"), Vec::new());
    let languages = tree.under(&start).filter_map(|(rest, _)| rest.strip_suffix(".md"));
    let languages = languages.filter(|it| it.is_empty() || it.starts_with('.'));
    for language in Vec::from_iter(languages.map(str::to_owned)) {
        let [markdown, latex] = ["md", "tex"].map(|kind| format!("{start}{language}.{kind}"));
        if tree.0.contains_key(&latex) {
            continue;
        }
        let own = tree.0[&markdown].clone();
        let quiet = Overrides::quiet();
        let package = Package::open(engine, &problem.root, &quiet)?;
        let source =
            package.config.constants.expand_text(&text::decode(&own.data.read_clean()?))?;
        let has_image = |body: &str| {
            [".svg}", ".gif}", ".webp}"].iter().any(|end| body.to_lowercase().contains(end))
        };
        let body = match pandoc::to_latex(engine, &source, !is_legacy).await {
            Ok(body) if has_image(&body) => Err("LaTeX shows only PNG and JPEG images".to_owned()),
            body => body,
        };
        match body {
            Ok(body) => {
                let yaml = package.reader.yaml("problem.yaml")?;
                let own_title = yaml
                    .as_ref()
                    .and_then(|it| it.get("name")?.get(language.get(1..)?)?.text().ok());
                let title =
                    text::latex_escaped(own_title.or(problem.title.as_deref()).unwrap_or_default());
                tree.add(latex, Data::bytes(format!("\\problemname{{{title}}}\n\n{body}")));
                tree.0.remove(&markdown);
                tree.0.entry(format!("{folder}/source{language}.md")).or_insert(own);
            }
            Err(cause) => {
                let reader = if is_legacy { "ICPC legacy" } else { "BAPCtools" };
                notes.push(format!("{markdown} stays Markdown, which {reader} lacks: {cause}"));
            }
        }
    }
    Ok(notes)
}
