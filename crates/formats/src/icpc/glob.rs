//! The patterns of `submissions.yaml`: `*` within a name, and `{a,b}`.

use globset::{GlobBuilder, GlobSet};
use judge_model::Result;

use crate::files::yaml::Yaml;

const MAX_BYTES: usize = 4096;

pub(super) struct Glob(GlobSet);

impl Glob {
    /// Errors point at `place`.
    pub(super) fn new(pattern: &str, place: &Yaml) -> Result<Self> {
        if pattern.len() > MAX_BYTES || pattern.matches('{').count() > 64 {
            return Err(place.error("the pattern is too long"));
        }
        let pattern = pattern.trim().trim_end_matches('/');
        // Blanks around alternatives mean nothing.
        let pieces = pattern.split_inclusive(['{', ',', '}']).map(|piece| {
            let (text, mark) = piece.split_at(piece.trim_end_matches(['{', ',', '}']).len());
            let parts: Vec<_> = text.trim().split('*').map(globset::escape).collect();
            parts.join("*") + mark
        });
        let glob = GlobBuilder::new(&pieces.collect::<String>())
            .literal_separator(true)
            .empty_alternates(true)
            .build();
        let set = glob.and_then(|glob| GlobSet::builder().add(glob).build());
        set.map(Self)
            .map_err(|error| place.error(format!("bad pattern `{pattern}`: {}", error.kind())))
    }

    pub(super) fn names(&self, path: &str) -> bool {
        self.0.is_match(path)
    }

    /// Whether it names the path or a folder above it.
    pub(super) fn covers(&self, path: &str) -> bool {
        self.names(path) || path.match_indices('/').any(|(end, _)| self.names(&path[..end]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_cover_whole_names_and_their_contents() {
        let covers =
            |pattern, path| Glob::new(pattern, &Yaml::empty("a".as_ref())).unwrap().covers(path);
        assert!(covers("secret/*{ 4 }{,1}{2}", "secret/42/big"));
        assert!(covers("accepted/", "accepted/a.py"));
        assert!(covers("wa/a.{py,cpp}", "wa/a.cpp"));
        assert!(!covers("wa/a", "wa/a.cpp"));
        assert!(!covers("*/c.py", "a/b/c.py"));
        assert!(!covers("wa/[ab].py", "wa/a.py"));
    }
}
