//! Reads a task's files, and gathers the files of each of its programs.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use judge_model::{
    Data, Error, Explain, Helper, Protocol, Result, Source, SourceFile, code, ignored_files,
    is_header, text,
};
use serde::de::DeserializeOwned;

use crate::files::boundary::Boundary;
use crate::files::yaml::read_text;

/// What building leaves beside a source, and what lies among sources without being one.
const NOT_SOURCES: [&str; 12] =
    ["exe", "o", "d", "class", "jar", "pyc", "ppu", "txt", "in", "out", "md", "json"];

/// Italian tasks link a generator to `echo`, and a validator to `true`.
const LINKED_TOOLS: [&str; 4] = ["echo", "true", "cat", "printf"];

pub(super) struct Folder {
    pub root: PathBuf,
    boundary: Boundary,
    /// Headers that every program can include, by their paths from the root.
    pub shared_headers: BTreeMap<String, SourceFile>,
}

impl Folder {
    pub(super) fn open(root: &Path) -> Result<Self> {
        Ok(Self {
            root: root.to_owned(),
            boundary: Boundary::of(root)?,
            shared_headers: BTreeMap::new(),
        })
    }

    /// A dead link counts, so that it gets named.
    pub(super) fn has(&self, path: &str) -> bool {
        fs::symlink_metadata(self.root.join(path)).is_ok()
    }

    pub(super) fn error(&self, path: &str, cause: impl std::fmt::Display) -> Error {
        Error::at(self.root.join(path), cause)
    }

    pub(super) fn file(&self, path: &str) -> Result<Data> {
        let full = self.root.join(path);
        if let Some(link) = full.ancestors().find(|it| it.is_symlink() && !it.exists()) {
            return Err(dead_link(link));
        }
        if self.boundary.check(&full)?.is_file() {
            Ok(Data::File(full))
        } else {
            Err(self.error(path, "not a file"))
        }
    }

    pub(super) fn text(&self, path: &str) -> Result<String> {
        read_text(&self.file(path)?, &self.root.join(path))
    }

    pub(super) fn json<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        serde_json::from_str(&self.text(path)?)
            .map_err(|cause| self.error(path, text::one_line(cause.to_string(), 300)))
    }

    /// The paths of what a folder holds, sorted; none if there is no such folder.
    pub(super) fn list(&self, folder: &str) -> Result<Vec<String>> {
        let full = self.root.join(folder);
        if full.is_symlink() && !full.exists() {
            return Err(dead_link(&full));
        } else if !full.is_dir() {
            return Ok(Vec::new());
        }
        let mut paths = Vec::new();
        for entry in fs::read_dir(self.boundary.check(&full)?).at(&full)? {
            let name = entry.at(&full)?.file_name().to_string_lossy().into_owned();
            paths.extend(
                (!ignored_files::is_hidden_or_ignored(&name)).then(|| format!("{folder}/{name}")),
            );
        }
        paths.sort();
        Ok(paths)
    }

    /// The files of a folder that may be a program's source.
    pub(super) fn sources(&self, folder: &str) -> Result<Vec<String>> {
        let mut paths = self.list(folder)?;
        paths.retain(|path| {
            let extension = Path::new(path).extension().and_then(|it| it.to_str());
            extension.is_some_and(|it| !NOT_SOURCES.contains(&it))
                && !is_header(path.as_ref())
                && !self.root.join(path).is_dir()
        });
        Ok(paths)
    }

    /// The first of these paths that is a source but for its extension, or else a file as it is.
    pub(super) fn find(&self, stems: &[&str]) -> Result<Option<String>> {
        for stem in stems {
            let mut found =
                self.sources(stem.rsplit_once('/').map_or(".", |(folder, _)| folder))?;
            found.retain(|path| text::stem(text::leaf(path)) == text::leaf(stem));
            if let [one, other, ..] = &found[..] {
                return Err(self.error(one, format!("{other} has the same name; keep one of them")));
            } else if let Some(only) = found.pop() {
                return Ok(Some(only));
            }
        }
        let is_file = |stem: &&&str| self.has(stem) && !self.root.join(stem).is_dir();
        Ok(stems.iter().find(is_file).map(|stem| (*stem).to_owned()))
    }

    pub(super) fn helper(&self, path: &str, protocol: Protocol) -> Result<Helper> {
        Ok(Helper { source: self.program(path)?, protocol })
    }

    /// A source with all that it includes or imports, laid out as in the task if it reaches outside its folder.
    pub(super) fn program(&self, path: &str) -> Result<Source> {
        self.program_of(&[path])
    }

    /// The first file is the one that the program is named after.
    pub(super) fn program_of(&self, paths: &[&str]) -> Result<Source> {
        let mut files =
            paths.iter().map(|path| self.source_file(path)).collect::<Result<Vec<_>>>()?;
        let mut next = 0;
        while let Some(file) = files.get(next).cloned() {
            next += 1;
            for path in self.used_by(&file)? {
                if files.iter().all(|known| known.path != path) {
                    let shared = self.shared_headers.get(&path).cloned();
                    files.push(shared.map_or_else(|| self.source_file(&path), Ok)?);
                }
            }
            Source::new(paths[0], files.clone()).check()?;
        }
        let top = &paths[0][..paths[0].len() - text::leaf(paths[0]).len()];
        if files.iter().all(|file| file.path.starts_with(top)) {
            files.iter_mut().for_each(|file| drop(file.path.drain(..top.len())));
        }
        let entry = (files.len() > 1).then(|| files[paths.len() - 1].path.clone());
        Ok(Source { entry, ..Source::new(paths[0], files) })
    }

    /// The tool of the system that the path is a link to, if it is one that is safe to stand in for.
    pub(super) fn linked_tool(&self, path: &str) -> Option<&'static str> {
        let target = fs::read_link(self.root.join(path)).ok()?;
        let is_target = |tool: &&str| {
            ["/bin", "/usr/bin"].iter().any(|bin| Path::new(bin).join(tool) == target)
        };
        LINKED_TOOLS.into_iter().find(is_target)
    }

    pub(super) fn source_file(&self, path: &str) -> Result<SourceFile> {
        if let Some(tool) = self.linked_tool(path) {
            // Without `exec`, the shell would run its own `echo`, which reads backslashes.
            let script = SourceFile::new(path, format!("#!/bin/sh\nexec {tool} \"$@\"\n"));
            return Ok(SourceFile { executable: true, ..script });
        }
        let file = SourceFile::read(self.file(path)?.location(), path)?;
        let is_path = |text: &str| text.starts_with("../") && !text.contains(char::is_whitespace);
        if str::from_utf8(&file.contents).is_ok_and(is_path) {
            let cause = "holds only a path, so it was a link; run `git config core.symlinks true` and check it out again";
            return Err(self.error(path, cause));
        }
        // Repositories and zips lose their modes.
        Ok(SourceFile { executable: file.executable || file.extension().is_empty(), ..file })
    }

    fn used_by(&self, file: &SourceFile) -> Result<Vec<String>> {
        if file.extension() == "py" {
            let code = code::uncommented(&file.contents, code::Syntax::Script);
            let imports = code.lines().filter(|line| line.contains("import "));
            let words = Vec::from_iter(imports.flat_map(|line| line.split([' ', ',', '.'])));
            let mut modules = self.sources(file.path.rsplit_once('/').map_or(".", |it| it.0))?;
            modules.retain(|path| {
                path.ends_with(".py") && words.contains(&text::stem(text::leaf(path)))
            });
            return Ok(modules);
        }
        let mut used = Vec::new();
        for include in code::includes(&file.contents) {
            let is_there = |path: &String| {
                self.shared_headers.contains_key(path)
                    || self.has(path) && !self.root.join(path).is_dir()
            };
            match include.places(&file.path).find(is_there) {
                None if include.is_quoted && include.name == "testlib.h" => {
                    let cause = "includes testlib.h, which is missing; put a copy beside it, or if it is \
                        in a submodule, run `git submodule update --init`";
                    return Err(self.error(&file.path, cause));
                }
                found => used.extend(found),
            }
        }
        Ok(used)
    }
}

fn dead_link(link: &Path) -> Error {
    let target = fs::read_link(link).unwrap_or_default();
    let is_declared = |folder: &Path| {
        let modules = fs::read_to_string(folder.join(".gitmodules")).unwrap_or_default();
        let mut paths = modules.lines().filter_map(|line| line.trim().strip_prefix("path"));
        paths
            .any(|path| target.iter().any(|part| part == text::leaf(path.trim_matches([' ', '=']))))
    };
    let remedy = if link.ancestors().any(is_declared) {
        "which lies in a submodule that is not checked out; run `git submodule update --init`"
    } else {
        "which is missing; restore it, or put a copy in the link's place"
    };
    Error::at(link, format!("a link to {}, {remedy}", target.display()))
}
