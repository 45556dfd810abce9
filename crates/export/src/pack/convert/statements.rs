//! Writes the statements, and the examples that they show in place of a sample.

use judge_model::{Data, Result};

use super::layout::Layout;
use super::{Conversion, safe_name};
use judge_formats::polygon;
use judge_formats::polygon::Statement;
use judge_formats::problem::Format;

/// A statement's language code, and the problem's name in it where that is known.
pub(super) type Names = Vec<(String, Option<String>)>;

pub(super) fn write(conversion: &mut Conversion<'_>, layout: &Layout) -> Result<Names> {
    let folder = if conversion.is_legacy() { "problem_statement" } else { "statement" };
    let names = match conversion.problem.format {
        Format::Polygon => from_polygon(conversion, folder, layout)?,
        _ => from_icpc(conversion, folder)?,
    };
    if names.is_empty() {
        conversion.note(format!(
            "the pack lacks {folder}/problem.en.tex, which other ICPC tools require"
        ));
    }
    Ok(names)
}

fn from_icpc(conversion: &mut Conversion<'_>, folder: &str) -> Result<Names> {
    let original = conversion.original;
    let mut names = Names::new();
    for (path, entry) in original.under("problem_statement/").chain(original.under("statement/")) {
        let path = match path {
            "problem.tex" | "problem.md" | "problem.pdf" => path.replacen('.', ".en.", 1),
            _ => path.to_owned(),
        };
        if let ["problem", language, "tex" | "md" | "pdf"] = path.split('.').collect::<Vec<_>>()[..]
        {
            if names.iter().all(|(known, _)| known != language) {
                names.push((language.to_owned(), None));
            }
            let uses_constants =
                memchr::memmem::find(&entry.data.head(1 << 20)?, b"\\constant{").is_some();
            if conversion.is_legacy() && uses_constants {
                conversion
                    .lacks("constants in a statement", &format!("replace \\constant in {path}"));
            }
        }
        conversion.tree.0.insert(format!("{folder}/{path}"), entry.clone());
    }
    Ok(names)
}

fn from_polygon(conversion: &mut Conversion<'_>, folder: &str, layout: &Layout) -> Result<Names> {
    let statements = polygon::statements(&conversion.problem.root)?;
    let mut names = Names::new();
    // In reverse, so that where languages have figures of one name the first language's stay.
    for statement in statements.iter().rev() {
        let Some(code) = statement.code else {
            conversion.note(format!(
                "the {} statement is left out: its language code is not known",
                statement.language
            ));
            continue;
        };
        conversion.tree.add_text(format!("{folder}/problem.{code}.tex"), &statement.tex);
        for (name, path) in statement.files.iter().filter(|(name, _)| !name.starts_with("example."))
        {
            conversion.tree.add(format!("{folder}/{}", safe_name(name)), Data::File(path.clone()));
        }
        names.insert(0, (code.to_owned(), Some(statement.title.clone())));
    }
    if let Some(first) = statements.first() {
        shown_examples(conversion, first, layout)?;
    }
    for part in polygon::extras(&conversion.problem.root)? {
        conversion.note(format!("the package's {part} are not carried over"));
    }
    Ok(names)
}

/// Polygon lets a statement show other text than a sample holds, as interactive problems must.
fn shown_examples(
    conversion: &mut Conversion<'_>,
    statement: &Statement,
    layout: &Layout,
) -> Result<()> {
    let words = |data: &Data| -> Result<Vec<u8>> {
        let mut bytes = data.read_clean()?;
        bytes.retain(|byte| !byte.is_ascii_whitespace());
        Ok(bytes)
    };
    for case in layout.cases.iter().filter(|case| case.group == "sample") {
        let test = &conversion.problem.task.tests[case.test];
        for (suffix, extension, own) in [("", "in", &test.input), (".a", "ans", &test.answer)] {
            let name = format!("example.{}{suffix}", test.name);
            let Some((_, path)) = statement.files.iter().find(|(found, _)| *found == name) else {
                continue;
            };
            let shown = Data::File(path.clone());
            if words(&shown)? == words(own)? {
                continue;
            }
            if conversion.is_legacy() {
                conversion.lacks(
                    "an example that differs from its sample",
                    "the statement shows the sample",
                );
                continue;
            }
            for purpose in ["statement", "download"] {
                conversion
                    .tree
                    .add(format!("data/{}.{extension}.{purpose}", case.path), shown.clone());
            }
        }
    }
    Ok(())
}
