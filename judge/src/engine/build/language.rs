//! The table of languages, and which of them a source is written in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::BuildError;
use crate::data::{BOM, Data};
use crate::error::{Explain, Result};
use crate::source::{Source, SourceFile};
use crate::text;

/// The id of anything that runs without a language: a binary, or a folder with a `run` script.
pub(crate) const EXECUTABLE: &str = "executable";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Language {
    pub id: String,
    pub name: String,
    pub aliases: Vec<String>,
    pub extensions: Vec<String>,
    pub tools: Vec<String>,
    pub locate: Vec<String>,
    pub needs: Vec<String>,
    pub readable: Vec<PathBuf>,
    pub compile: Vec<String>,
    pub sanitize: Vec<String>,
    pub precompile: Option<String>,
    pub run: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub main_marker: Option<String>,
    pub sample: Option<String>,
    pub out_of_memory: Option<String>,
    pub quiet_threads: Vec<String>,
    pub flush: Option<String>,
    pub buffer: Buffer,
    pub buffered_by: Vec<String>,
    pub install: String,
}

/// How a runtime holds output that is not yet flushed, which says how to look for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Buffer {
    /// As the very bytes, flushed at exit.
    Plain,
    /// As separate strings, flushed at exit and on SIGINT.
    Pieces,
    /// It may be lost at exit.
    #[default]
    Hidden,
    /// The source shows that nothing holds output back.
    #[serde(skip)]
    Absent,
    /// The source sets up a hidden buffer and has no way to flush it but to close it.
    #[serde(skip)]
    NeverFlushed,
}

impl Language {
    /// Its id and aliases, among which are its ICPC codes.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.id).chain(&self.aliases).map(String::as_str)
    }

    /// A hidden buffer cannot be looked into, but the source may settle the matter.
    pub fn buffer_of(&self, files: &[SourceFile]) -> Buffer {
        if self.buffer != Buffer::Hidden || self.buffered_by.is_empty() {
            return self.buffer;
        }
        let bare = |file: &SourceFile| text::bare_code(&String::from_utf8_lossy(&file.contents));
        let code: String = files.iter().filter(|file| self.owns(file)).map(bare).collect();
        // `true` turns on a Java writer's flushing at each line.
        let may_flush = ["flush", "Flush", ",true)"];
        let dense = code.replace(char::is_whitespace, "");
        if !self.buffered_by.iter().any(|name| code.contains(name)) {
            Buffer::Absent
        } else if may_flush.iter().any(|sign| dense.contains(sign)) {
            Buffer::Hidden
        } else {
            Buffer::NeverFlushed
        }
    }

    pub fn owns(&self, file: &SourceFile) -> bool {
        self.spelling(file.extension()).is_some()
    }

    /// The extension as the table spells it. Case matters only between `.c` and `.C`.
    pub fn spelling(&self, extension: &str) -> Option<&str> {
        let same = |known: &&String| {
            *known == extension || extension.len() > 1 && known.eq_ignore_ascii_case(extension)
        };
        self.extensions.iter().find(same).map(String::as_str)
    }
}

pub(crate) struct Languages(Vec<Language>);

impl Languages {
    /// The user's languages, then the built-in ones that they do not replace.
    pub fn load(prefer_pypy: bool) -> Result<Self> {
        let mut table = Vec::new();
        if let Some(path) = user_table() {
            let text = Data::File(path.clone()).read_clean()?;
            table = parse(&String::from_utf8_lossy(&text)).at(&path)?;
        }
        let mut built_in =
            parse(include_str!("languages.yaml")).cannot("read the built-in languages")?;
        built_in.retain(|language| table.iter().all(|own: &Language| own.id != language.id));
        table.extend(built_in);
        if prefer_pypy {
            table.sort_by_key(|language| language.id != "pypy");
        }
        Ok(Self(table))
    }

    pub fn all(&self) -> &[Language] {
        &self.0
    }

    pub fn named(&self, name: &str) -> Option<&Language> {
        self.0
            .iter()
            .find(|language| language.names().any(|known| known.eq_ignore_ascii_case(name)))
    }

    /// The source's language, or `None` if it runs without one.
    pub fn of(&self, source: &Source) -> Result<Option<&Language>, BuildError> {
        let unavailable =
            |cause: &str| Err(BuildError::Unavailable(format!("{}: {cause}", source.name)));
        if let Some(name) = source.language.as_deref().filter(|name| *name != EXECUTABLE) {
            return match self.named(name) {
                Some(language) => Ok(Some(language)),
                None => unavailable(&format!(
                    "the language `{name}` is not known; `judge doctor` lists those that are"
                )),
            };
        }
        let is_binary = |file: &SourceFile| file.contents.starts_with(b"\x7fELF");
        match source.files.as_slice() {
            [] => unavailable("the folder is empty"),
            [file] if is_binary(file) && file.executable => Ok(None),
            [file] if is_binary(file) => unavailable("not executable; run `chmod +x` on it"),
            _ if has_scripts(source) => Ok(None),
            files => match (self.by_extension(files), files) {
                (Some(language), _) => Ok(Some(language)),
                (None, [file]) if file.executable && interpreter(file).is_some() => {
                    Ok(self.by_interpreter(file))
                }
                (None, [file]) if file.executable && file.extension().is_empty() => {
                    unavailable("neither a Linux program nor a script with a `#!` line")
                }
                (None, [file]) if file.extension().is_empty() => {
                    unavailable("not executable, and no extension tells its language")
                }
                (None, [file]) => unavailable(&format!(
                    "not executable, and no language is known for `.{}` files",
                    file.extension()
                )),
                (None, _) => unavailable("no file in the folder is in a known language"),
            },
        }
    }

    /// `python` and `python3.12` both mean the installed Python, since the sandbox shows no other.
    fn by_interpreter(&self, script: &SourceFile) -> Option<&Language> {
        let name = interpreter(script)?;
        let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let find = |name: &str| self.0.iter().find(|language| runs_on(language, name));
        find(&name).or_else(|| find(&format!("{unversioned}3")))
    }

    /// The language with the most files. Of those that share an extension, a `#!` line chooses.
    fn by_extension(&self, files: &[SourceFile]) -> Option<&Language> {
        let claim = |language: &Language| {
            let owned = || files.iter().filter(|file| language.owns(file));
            // `python3` is what people write for PyPy too, so it chooses nothing.
            let named = owned()
                .filter_map(interpreter)
                .any(|name| name != "python3" && runs_on(language, &name));
            (owned().count(), named)
        };
        self.0
            .iter()
            .rev()
            .max_by_key(|language| claim(language))
            .filter(|language| claim(language).0 > 0)
    }
}

fn runs_on(language: &Language, interpreter: &str) -> bool {
    language.run.first().is_some_and(|first| first == "{tool}")
        && language.tools.iter().any(|tool| tool == interpreter)
}

pub(super) fn has_scripts(source: &Source) -> bool {
    source.files.iter().any(|file| file.path == "build" || file.path == "run")
}

/// The words of a `#!` line.
pub(super) fn shebang(contents: &[u8]) -> Option<Vec<&str>> {
    let line = contents
        .strip_prefix(BOM)
        .unwrap_or(contents)
        .strip_prefix(b"#!")?
        .split(|&byte| byte == b'\n')
        .next()?;
    Some(str::from_utf8(line).ok()?.split_whitespace().collect())
}

/// The name of the program on a `#!` line, looking through `env`.
pub(super) fn interpreter(file: &SourceFile) -> Option<String> {
    let mut names = shebang(&file.contents)?
        .into_iter()
        .filter_map(|word| Path::new(word).file_name()?.to_str());
    names.find(|name| *name != "env" && !name.starts_with('-')).map(str::to_owned)
}

fn user_table() -> Option<PathBuf> {
    if let Some(chosen) = std::env::var_os("JUDGE_LANGUAGES") {
        return (!chosen.is_empty()).then(|| chosen.into());
    }
    let folder = std::env::var_os("XDG_CONFIG_HOME")
        .map(PathBuf::from)
        .filter(|folder| folder.is_absolute());
    let folder = folder.or_else(|| Some(Path::new(&std::env::var_os("HOME")?).join(".config")))?;
    Some(folder.join("judge/languages.yaml")).filter(|path| path.is_file())
}

fn parse(text: &str) -> Result<Vec<Language>, String> {
    let table: Option<Vec<Language>> =
        serde_saphyr::from_str(text).map_err(|error| error.without_snippet().to_string())?;
    let mut table = table.unwrap_or_default();
    for (position, language) in table.iter_mut().enumerate() {
        if language.id.is_empty()
            || language.extensions.is_empty()
            || language.tools.is_empty()
            || language.run.is_empty()
        {
            return Err(format!(
                "language {} needs `id`, `extensions`, `tools` and `run`",
                position + 1
            ));
        }
        if language.name.is_empty() {
            language.name.clone_from(&language.id);
        }
        if language.install.is_empty() {
            language.install = format!("install {}", language.tools[0]);
        }
    }
    Ok(table)
}
