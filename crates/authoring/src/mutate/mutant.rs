//! A mutant: a solution with one mistake planted in one of its files.

use std::collections::HashSet;

use judge_model::{Digest, Key, Source, SourceFile, text};

use super::change::{Change, Mistake};
use super::operators;
use super::syntax::Grammar;

/// A larger file is a library or a table, not a solution.
pub(super) const MAX_FILE_BYTES: usize = 128 << 10;

pub(super) struct Mutant<'a> {
    pub original: &'a Source,
    pub file: &'a SourceFile,
    pub change: Change,
}

/// Every distinct mutant of the source, in the order of its text.
pub(super) fn all(original: &Source, grammar: Grammar) -> Vec<Mutant<'_>> {
    let mut mutants = Vec::new();
    for file in &original.files {
        let is_code = original.files.len() == 1 || grammar.owns(file.extension());
        if !is_code || file.contents.len() > MAX_FILE_BYTES {
            continue;
        }
        let mut changes = operators::changes(grammar, &file.contents);
        changes.sort_by_key(|change| change.spans[0].start);
        let mut seen = HashSet::from([Digest::of(&file.contents)]);
        let planted = changes.into_iter().map(|change| Mutant { original, file, change });
        mutants.extend(planted.filter(|mutant| seen.insert(Digest::of(&mutant.contents()))));
    }
    mutants
}

impl Mutant<'_> {
    pub(super) fn contents(&self) -> Vec<u8> {
        let mut contents = self.file.contents.to_vec();
        for span in self.change.spans.iter().rev() {
            contents.splice(span.clone(), self.change.text.bytes());
        }
        contents
    }

    pub(super) fn source(&self) -> Source {
        let mut source = self.original.clone();
        source.overwrite(SourceFile { contents: self.contents().into(), ..self.file.clone() });
        source
    }

    /// From 1.
    pub(super) fn line(&self) -> usize {
        memchr::memchr_iter(b'\n', &self.file.contents[..self.change.spans[0].start]).count() + 1
    }

    /// Its place in the random order that `seed` fixes.
    pub(super) fn lot(&self, seed: u64) -> Digest {
        let mut key = Key::new("mutant");
        key.add(seed.to_le_bytes())
            .add(&self.original.name)
            .add(&self.file.path)
            .add_value(&self.change);
        key.finish()
    }

    pub(super) fn summary(&self) -> String {
        let before = text::one_line(&self.file.contents[self.change.spans[0].clone()], 40);
        let everywhere = if self.change.spans.len() > 1 { " everywhere" } else { "" };
        let (kind, after) = (self.change.mistake.words(), text::one_line(&self.change.text, 40));
        match self.change.mistake {
            Mistake::DroppedStatement => format!("{kind}: `{before}`"),
            _ => format!("{kind}: `{before}` becomes `{after}`{everywhere}"),
        }
    }

    /// A unified diff, safe for a terminal.
    pub(super) fn diff(&self) -> String {
        let shown = |bytes: &[u8]| text::printable(text::decode(bytes).replace("\r\n", "\n"));
        let (before, after) = (shown(&self.file.contents), shown(&self.contents()));
        let diff = similar::TextDiff::from_lines(&before, &after);
        diff.unified_diff().context_radius(1).missing_newline_hint(false).to_string()
    }
}
