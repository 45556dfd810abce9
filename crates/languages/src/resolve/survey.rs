//! Finds a source's language, and the file at which its program starts.

use judge_model::{Result, Source, SourceFile, litter};

use super::outline::Outline;
use super::programs::Programs;
use crate::table::{Language, Languages, has_scripts};

/// Which of a source's files are code, and where its program starts.
pub struct Survey<'a> {
    pub language: Option<&'a Language>,
    pub outlines: Vec<Outline>,
    /// An index into `outlines`; `None` where there is no choice of files.
    pub start: Option<usize>,
}

impl<'a> Survey<'a> {
    pub fn new(languages: &'a Languages, source: &Source, problem: &str) -> Result<Self> {
        let plain = languages.of(source);
        let named = plain.clone().ok().flatten().filter(|_| source.language.is_some());
        let is_executable = source.language.is_some() && named.is_none();
        if source.files.len() < 2 || is_executable || named.is_none() && has_scripts(source) {
            return Ok(Self { language: plain?, outlines: Vec::new(), start: None });
        }
        let outline = |file: &SourceFile| match named {
            Some(language) if language.owns(file) => {
                Some(Outline::in_language(language, &file.path, &file.contents))
            }
            _ => Outline::of(languages, &file.path, &file.contents)
                .filter(|outline| named.is_none() || outline.is_header()),
        };
        let own =
            source.files.iter().filter(|file| !file.path.split('/').any(litter::is_tool_folder));
        let outlines = Vec::from_iter(own.filter_map(outline));
        let entry = source.entry.as_deref().unwrap_or_default();
        let is_entry = |file: &Outline| {
            file.path == entry || !file.is_header() && Some(file.stem()) == entry.rsplit('.').next()
        };
        let exact = outlines.iter().position(|file| file.path == entry);
        let start = exact.or_else(|| outlines.iter().position(is_entry));
        let start = start.or_else(|| Programs::among(&outlines, problem).likeliest());
        let language = match start.and_then(|start| outlines[start].language.as_deref()) {
            Some(id) => languages.all().iter().find(|language| language.id == id),
            None => plain?,
        };
        Ok(Self { language, outlines, start })
    }
}
