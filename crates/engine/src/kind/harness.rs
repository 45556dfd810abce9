//! What the engine's Python harnesses share: their folder in the cache, and how they are started.

use std::fs;
use std::path::Path;

use judge_model::{Digest, Explain, Key, Result};
use judge_sandbox::View;

use crate::engine::Engine;
use crate::language::{Language, Toolchain, Warmth};
use crate::run::{Program, literal, open_to_all};

/// The paths and texts of these modules, in the package of that name beside the calling file.
macro_rules! package {
    ($package:literal: $($name:literal)*) => {
        &[$((concat!($package, "/", $name, ".py"), include_str!(concat!($package, "/", $name, ".py")))),*]
    };
}
pub(super) use package;

/// Paths and texts.
pub(crate) type Files = &'static [(&'static str, &'static str)];

pub(super) struct Harness {
    parts: &'static [Files],
    /// Covers the parts.
    pub digest: Digest,
}

impl Harness {
    pub(super) fn new(parts: &'static [Files]) -> Self {
        Self { parts, digest: Key::new("harness").add_value(parts).finish() }
    }

    /// One of its scripts with one argument. The caller adds the run's files and its kind of cell.
    pub(super) fn program(
        &self,
        engine: &Engine,
        (language, toolchain): (&Language, &Toolchain),
        name: &str,
        [script, argument]: [&str; 2],
    ) -> Result<Program> {
        let write = |folder: &Path| self.write(folder);
        let stored = engine.store().get_or_make_now("programs", self.digest, write)?;
        let view =
            View { program: Some(stored.path().to_owned()), readable: toolchain.readable.clone() };
        let tool = literal(&toolchain.tool.to_string_lossy());
        let command = vec![tool, format!("{{program}}/{script}"), argument.to_owned()];
        let mut program = Program::new(name, self.digest, command, view);
        let path = std::env::join_paths(toolchain.search_path()).unwrap_or_default();
        // With one seed, a set of texts has the same order in every process.
        program.env = vec![format!("PATH={}", path.to_string_lossy()), "PYTHONHASHSEED=0".into()];
        program.env.extend(language.env.iter().map(|(name, value)| format!("{name}={value}")));
        program.language.clone_from(&language.id);
        program.runtime = language.clone();
        program.is_warm = language.warm == Some(Warmth::CPython);
        program.stored.push(stored);
        Ok(program)
    }

    fn write(&self, folder: &Path) -> Result<()> {
        let write = |(path, text): &(&str, &str)| {
            let file = folder.join(path);
            fs::create_dir_all(file.parent().unwrap_or(folder))?;
            fs::write(&file, text).and_then(|()| open_to_all(folder, &file))
        };
        self.parts.iter().copied().flatten().try_for_each(write).cannot("write to the cache")
    }
}
