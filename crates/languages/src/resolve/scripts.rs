//! Tells a folder that its `build` and `run` scripts start from one that holds an old build.

use judge_model::code::Lexer;
use judge_model::{Source, text};

use super::starts::is_named_like_tool;
use crate::outline::{Outline, Rank, is_binary};

pub(super) enum Scripts {
    Absent,
    /// They start the program.
    InCharge,
    /// There is source code, but all that `run` does is to start this binary.
    StartBinary(String),
}

pub(super) fn of(source: &Source, outlines: &[Outline], is_submission: bool) -> Scripts {
    let file = |name: &str| source.files.iter().find(|file| file.path == name);
    let script = |name: &str| file(name).filter(|file| !is_binary(&file.contents));
    if script("build").is_some() {
        return Scripts::InCharge;
    }
    let sources = || outlines.iter().filter(|file| file.rank == Rank::Source && !file.is_header());
    let Some(run) = script("run") else {
        let is_whole_program = file("run").is_some() && sources().next().is_none();
        return if is_whole_program { Scripts::InCharge } else { Scripts::Absent };
    };
    let code = Lexer::script().uncommented(&run.contents);
    let words = Vec::from_iter(code.split(|c: char| !c.is_alphanumeric() && !"._-+*".contains(c)));
    let is_named = |file: &&Outline| words.contains(&text::leaf(&file.path));
    let builds = words.iter().any(|word| word.starts_with("*.") || word.ends_with("make"))
        || sources().any(|file| is_named(&file));
    let has_solution = sources().any(|file| !is_named_like_tool(file));
    if builds || !is_submission || !has_solution {
        return Scripts::InCharge;
    }
    let binary = outlines.iter().filter(|file| file.is_binary()).find(is_named);
    // The JVM is given a class by its name alone.
    let is_started = |path: &&str| {
        words.contains(&text::leaf(path)) || words.contains(&text::stem(text::leaf(path)))
    };
    let object = || old_objects(source, outlines).into_iter().find(is_started);
    match binary.map(|binary| binary.path.as_str()).or_else(object) {
        Some(path) => Scripts::StartBinary(path.to_owned()),
        None => Scripts::InCharge,
    }
}

/// The object files and classes whose source is there too.
pub(super) fn old_objects<'a>(source: &'a Source, outlines: &[Outline]) -> Vec<&'a str> {
    let mut paths = Vec::new();
    for file in source.files.iter().filter(|file| matches!(file.extension(), "o" | "class")) {
        let stem = text::stem(text::leaf(&file.path));
        if outlines.iter().any(|code| code.is_compiled_source() && code.stem() == stem) {
            paths.push(file.path.as_str());
        }
    }
    paths
}
