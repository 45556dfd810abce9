//! The statements, and their LaTeX as ICPC tools expect it.

use std::fs;
use std::path::{Path, PathBuf};

use judge_model::{Data, Explain, Result, text};

use super::files::{Files, file_name};
use super::xml;
use super::xml::Element;
use crate::files::boundary::Boundary;
use crate::files::yaml::read_text;
use crate::problem::marks;

const LANGUAGE_CODES: [(&str, &str); 32] = [
    ("english", "en"),
    ("russian", "ru"),
    ("chinese", "zh"),
    ("arabic", "ar"),
    ("armenian", "hy"),
    ("azerbaijani", "az"),
    ("bulgarian", "bg"),
    ("croatian", "hr"),
    ("czech", "cs"),
    ("dutch", "nl"),
    ("french", "fr"),
    ("georgian", "ka"),
    ("german", "de"),
    ("greek", "el"),
    ("hebrew", "he"),
    ("hungarian", "hu"),
    ("indonesian", "id"),
    ("italian", "it"),
    ("japanese", "ja"),
    ("kazakh", "kk"),
    ("korean", "ko"),
    ("persian", "fa"),
    ("polish", "pl"),
    ("portuguese", "pt"),
    ("romanian", "ro"),
    ("serbian", "sr"),
    ("spanish", "es"),
    ("thai", "th"),
    ("turkish", "tr"),
    ("ukrainian", "uk"),
    ("uzbek", "uz"),
    ("vietnamese", "vi"),
];

/// Polygon's headings, and what they become; the examples' go, as ICPC tools add their own.
const HEADINGS: [(&str, &str); 9] = [
    ("\\InputFile", "Input"),
    ("\\OutputFile", "Output"),
    ("\\Interaction", "Interaction"),
    ("\\Scoring", "Scoring"),
    ("\\Note", "Note"),
    ("\\Notes", "Notes"),
    ("\\Example", ""),
    ("\\Examples", ""),
    ("\\end{problem}", ""),
];

/// The statement in one language.
pub struct Statement {
    /// As Polygon names it: `english`.
    pub language: String,
    /// The ISO 639 code, if the language is a known one.
    pub code: Option<&'static str>,
    pub title: String,
    /// The body, without the examples.
    pub tex: String,
    /// The other files of its folder, by name: figures, and examples such as `example.01.a`.
    pub files: Vec<(String, PathBuf)>,
}

/// The LaTeX statements of the package at `root`, the English one first.
pub fn statements(root: &Path) -> Result<Vec<Statement>> {
    let files = Files::of(root)?;
    xml::read(&root.join(marks::POLYGON), "problem", |problem| {
        let mut statements = Vec::new();
        for (language, path) in sources(&files, problem)? {
            let title = title(problem, &language).unwrap_or_else(|| file_name(root));
            let code = LANGUAGE_CODES.iter().find(|(name, _)| name.eq_ignore_ascii_case(&language));
            statements.push(Statement {
                code: code.map(|&(_, code)| code),
                tex: to_icpc(&read_text(&Data::File(path.clone()), &path)?, &title),
                files: beside(&Boundary::of(root)?, &path)?,
                language,
                title,
            });
        }
        Ok(statements)
    })
}

/// The parts that the package has for its authors and readers, which judging does not use.
pub fn extras(root: &Path) -> Result<Vec<&'static str>> {
    let parts = [
        ("tutorials/tutorial", "tutorials"),
        ("files/attachments/file", "attachments"),
        ("stresses/list/stress", "stress tests"),
    ];
    xml::read(&root.join(marks::POLYGON), "problem", |problem| {
        let present = parts.iter().filter(|(path, _)| problem.first(path).is_some());
        Ok(present.map(|&(_, part)| part).collect())
    })
}

/// The language and file of each LaTeX statement that is there, the English one first.
pub(super) fn sources(files: &Files<'_>, problem: Element<'_>) -> Result<Vec<(String, PathBuf)>> {
    let mut sources = Vec::new();
    for element in problem.all("statements/statement") {
        if element.is("type", "application/x-tex") {
            let path = files.place(element, &element.require("path")?)?;
            let language = element.get("language").unwrap_or_else(|| "english".to_owned());
            sources.extend(path.exists().then_some((language, path)));
        }
    }
    sources.sort_by_key(|(language, _)| language != "english");
    Ok(sources)
}

/// The problem's name in the language, or else its first.
pub(super) fn title(problem: Element<'_>, language: &str) -> Option<String> {
    let names = problem.all("names/name");
    let wanted = names.iter().find(|name| name.is("language", language));
    wanted.or(names.first())?.get("value")
}

fn beside(boundary: &Boundary, statement: &Path) -> Result<Vec<(String, PathBuf)>> {
    let folder = statement.parent().unwrap_or(statement);
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).at(folder)? {
        let path = entry.at(folder)?.path();
        let name = file_name(&path);
        let is_wanted =
            path != statement && name != "problem-properties.json" && !name.starts_with('.');
        if is_wanted && boundary.check(&path)?.is_file() {
            files.push((name, path));
        }
    }
    Ok(files)
}

fn to_icpc(tex: &str, title: &str) -> String {
    let mut lines = vec![format!("\\problemname{{{}}}", text::latex_escaped(title))];
    let mut in_examples = false;
    for line in tex.lines() {
        let command = line.trim();
        in_examples |= command.starts_with("\\begin{example");
        match HEADINGS.iter().find(|(heading, _)| *heading == command) {
            _ if in_examples => in_examples = !command.contains("\\end{example"),
            _ if command.starts_with("\\begin{problem}") => {}
            Some((_, "")) => {}
            Some((_, heading)) => lines.push(format!("\\section*{{{heading}}}")),
            None => lines.push(line.replace("\\t{", "\\texttt{")),
        }
    }
    lines.join("\n").trim_end().to_owned() + "\n"
}
