//! The table of languages, and which of them a source is written in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use judge_model::{Data, Error, ErrorKind, Explain, Result, Source, SourceFile, text};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::conventions::{Conventions, Imports};
use crate::jvm;

/// The id of anything that runs without a language: a binary, or a folder with a `run` script.
pub const EXECUTABLE: &str = "executable";
/// Judge0's ids for plain text, for an executable, and for a program with scripts.
const JUDGE0_NON_LANGUAGES: [u32; 3] = [43, 44, 89];
/// `languages.yaml`, as `build.rs` wrote it.
const BUILT_IN: &str = include_str!(concat!(env!("OUT_DIR"), "/languages.json"));

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    pub id: String,
    pub name: String,
    pub aliases: Vec<String>,
    pub extensions: Vec<String>,
    pub yields: bool,
    pub never_holds: Vec<String>,
    pub tools: Vec<String>,
    pub locate: Vec<String>,
    pub needs: Vec<String>,
    pub readable: Vec<PathBuf>,
    pub compile: Vec<String>,
    pub sanitize: Vec<String>,
    pub standards: BTreeMap<String, String>,
    pub newer_standard: Option<String>,
    pub precompile: Option<String>,
    pub run: Vec<String>,
    pub env: BTreeMap<String, String>,
    #[serde(alias = "frugal_env")]
    pub low_memory_env: BTreeMap<String, String>,
    pub low_memory_stack_percent: Option<u8>,
    pub warm: Option<Warmth>,
    pub quick_start: Option<QuickStart>,
    pub main_marker: Option<String>,
    pub sample: Option<String>,
    pub out_of_memory: Option<String>,
    pub quiet_threads: Vec<String>,
    pub flush: Option<String>,
    pub buffer: Buffer,
    pub buffered_by: Vec<String>,
    pub install: String,
    sources: Option<Conventions>,
    // These change no build, so they are not part of its key.
    #[serde(skip_serializing)]
    pub known_compiler: Option<KnownCompiler>,
    #[serde(skip_serializing)]
    pub run_checks_syntax: bool,
    #[serde(skip_serializing)]
    pub checks_syntax_first_for: Vec<String>,
    #[serde(skip_serializing)]
    pub version: Option<Vec<String>>,
    #[serde(skip_serializing)]
    pub judge0_ids: Option<Vec<u32>>,
    #[serde(skip_serializing)]
    pub judge0_name: Option<String>,
    #[serde(skip_serializing)]
    pub judge0_file: Option<String>,
    #[serde(skip_serializing)]
    pub judge0_compile: Option<Vec<String>>,
    #[serde(skip_serializing)]
    pub judge0_flags: BTreeMap<u32, Vec<String>>,
    #[serde(skip_serializing)]
    pub judge0_optional_flags: Vec<String>,
    #[serde(skip_serializing)]
    pub judge0_run: Option<Vec<String>>,
}

/// How a runtime's start-up is shortened.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Warmth {
    /// Each run is a fork of a running interpreter.
    CPython,
    /// The JDK's classes come from an archive.
    Jvm,
}

/// How an interpreter starts without parts that most programs never use.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct QuickStart {
    pub flags: Vec<String>,
    /// A program that holds one of these texts starts in full.
    pub not_for: Vec<String>,
    /// What stderr says when a program misses one of those parts after all.
    pub lacks: Vec<String>,
}

/// A compiler whose work the engine knows how to shorten.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum KnownCompiler {
    /// It is kept running between programs.
    Javac,
    /// It is kept running too.
    Kotlinc,
    /// Its standard library is compiled once.
    Go,
}

/// How a runtime holds output that is not yet flushed, which says how to look for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Buffer {
    /// As the very bytes, flushed at exit.
    Plain,
    /// As separate strings, flushed at exit and on SIGINT.
    Pieces,
    /// It may be lost at exit.
    #[default]
    Hidden,
    /// The source shows that nothing holds output back.
    #[serde(skip_deserializing)]
    Absent,
    /// The source sets up a hidden buffer and has no way to flush it but to close it.
    #[serde(skip_deserializing)]
    NeverFlushed,
}

impl Language {
    /// What a program in no language has for one.
    pub fn of_executables() -> Self {
        Self { buffer: Buffer::Plain, ..Self::default() }
    }

    pub fn conventions(&self) -> &Conventions {
        static OF_SCRIPTS: LazyLock<Conventions> = LazyLock::new(Conventions::default);
        self.sources.as_ref().unwrap_or(&OF_SCRIPTS)
    }

    /// The id that it shares with the languages whose files can be parts of the same program.
    pub fn family(&self) -> &str {
        self.conventions().family.as_ref().unwrap_or(&self.id)
    }

    pub fn has_headers(&self) -> bool {
        self.conventions().imports == Imports::Headers || self.precompile.is_some()
    }

    /// The file's path, with its extension as the table spells it.
    pub(crate) fn respelled(&self, file: &SourceFile) -> String {
        match self.spelling(file.extension()) {
            Some(spelling) => format!("{}.{spelling}", text::stem(&file.path)),
            None => file.path.clone(),
        }
    }

    /// Where the compiler wants the file.
    pub(crate) fn path_for(&self, file: &SourceFile) -> String {
        if self.conventions().named_after_class && self.owns(file) {
            return jvm::java_path(file);
        }
        self.respelled(file)
    }

    /// Takes from the built-in entry that it replaces what is true of the language, whoever builds it.
    fn inherit(&mut self, built_in: Self) {
        if self.standards.is_empty() {
            self.standards = built_in.standards;
        }
        self.sources = self.sources.take().or(built_in.sources);
        self.judge0_ids = self.judge0_ids.take().or(built_in.judge0_ids);
        self.judge0_name = self.judge0_name.take().or(built_in.judge0_name);
        self.judge0_file = self.judge0_file.take().or(built_in.judge0_file);
    }

    /// Whether the entry does nothing but give a built-in language more of Judge0's ids.
    fn only_adds_ids(&self) -> bool {
        self.tools.is_empty()
    }

    /// Its id, its aliases, among which are its ICPC codes, and its standards.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let others = self.aliases.iter().chain(self.standards.keys());
        std::iter::once(&self.id).chain(others).map(String::as_str)
    }

    /// The compiler's flag for the standard, if this name is that of one.
    pub fn standard(&self, name: &str) -> Option<&String> {
        self.standards.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|it| it.1)
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.names().any(|known| known.eq_ignore_ascii_case(name))
    }

    /// A hidden buffer cannot be looked into, but the source may settle the matter.
    pub fn buffer_of(&self, files: &[SourceFile]) -> Buffer {
        if self.buffer != Buffer::Hidden || self.buffered_by.is_empty() {
            return self.buffer;
        }
        let bare = |file: &SourceFile| self.conventions().syntax.bare(&file.contents);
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

    pub fn takes_flags(&self) -> bool {
        self.compile.iter().any(|word| word == "{flags}")
    }

    pub fn owns(&self, file: &SourceFile) -> bool {
        self.spelling(file.extension()).is_some()
    }

    /// The text, if any, that shows the file to be in another language with the same extension.
    fn foreign_sign(&self, file: &SourceFile) -> Option<&str> {
        let is_held =
            |sign: &&String| memchr::memmem::find(&file.contents, sign.as_bytes()).is_some();
        let is_named = || interpreter(file).is_some_and(|name| runs_on(self, &name));
        let mut signs = self.never_holds.iter().filter(|_| self.owns(file) && !is_named());
        signs.find(is_held).map(|sign| sign.trim())
    }

    /// The extension as the table spells it. Case matters only between `.c` and `.C`.
    pub fn spelling(&self, extension: &str) -> Option<&str> {
        let same = |known: &&String| {
            *known == extension || extension.len() > 1 && known.eq_ignore_ascii_case(extension)
        };
        self.extensions.iter().find(same).map(String::as_str)
    }
}

pub struct Languages(Vec<Language>);

impl Languages {
    /// The user's languages, then the built-in ones that they do not replace.
    pub fn load(own: Option<&Path>, prefer_pypy: bool, cold: bool) -> Result<Self> {
        let mut table = Vec::new();
        if let Some(path) = own {
            let text = Data::File(path.to_owned()).read_clean()?;
            table = parse(&String::from_utf8_lossy(&text)).at(path)?;
        }
        let built_in: Vec<Language> =
            serde_json::from_str(BUILT_IN).cannot("read the built-in languages")?;
        let owners = table.iter().flat_map(|own| judge0_ids(own).iter().map(move |id| (*id, own)));
        let owners = BTreeMap::from_iter(owners.map(|(id, own)| (id, own.id.clone())));
        let mut additions = Vec::from_iter(table.extract_if(.., |own| own.only_adds_ids()));
        for mut language in built_in {
            if let Some(ids) = &mut language.judge0_ids {
                ids.retain(|id| owners.get(id).is_none_or(|owner| *owner == language.id));
            }
            if let Some(at) = additions.iter().position(|own| own.id == language.id) {
                let ids = additions.remove(at).judge0_ids.unwrap_or_default();
                let known = language.judge0_ids.get_or_insert_default();
                known.extend(Vec::from_iter(ids.into_iter().filter(|id| !known.contains(id))));
            }
            match table.iter_mut().find(|own| own.id == language.id) {
                Some(own) => own.inherit(language),
                None => table.push(language),
            }
        }
        if let Some((Language { id, .. }, path)) = additions.first().zip(own) {
            let cause = format!(
                "`{id}` is not a built-in language, so it needs `extensions`, `tools` and `run`"
            );
            return Err(Error::at(path, cause));
        }
        if cold {
            for language in &mut table {
                language.warm = None;
                language.quick_start = None;
            }
        }
        if prefer_pypy {
            table.sort_by_key(|language| language.id != "pypy");
        }
        Ok(Self(table))
    }

    pub fn all(&self) -> &[Language] {
        &self.0
    }

    pub(crate) fn family_of_headers(&self) -> &str {
        let mut languages = self.0.iter();
        let first = languages.find(|it| it.conventions().imports == Imports::Headers);
        first.map_or("", Language::family)
    }

    /// By its id, an ICPC code or other alias, in any case.
    pub fn named(&self, name: &str) -> Option<&Language> {
        self.0.iter().find(|language| language.is_called(name))
    }

    /// The id for a name that a user typed, which may be `executable`.
    pub fn id_for(&self, name: &str) -> Option<String> {
        let exact = self.0.iter().find(|language| language.id.eq_ignore_ascii_case(name));
        let id = exact.or_else(|| self.named(name)).map(|language| language.id.clone());
        id.or_else(|| name.eq_ignore_ascii_case(EXECUTABLE).then(|| EXECUTABLE.to_owned()))
    }

    /// The id of the source's language, installed or not, or `executable`.
    pub fn id_of(&self, source: &Source) -> Result<&str> {
        Ok(self.of(source)?.map_or(EXECUTABLE, |language| &language.id))
    }

    /// The language of most of the source's files, or `None` if it runs without one.
    pub fn of(&self, source: &Source) -> Result<Option<&Language>> {
        let unavailable = |cause: &str| {
            Err(Error::new(ErrorKind::BadSubmission, format!("{}: {cause}", source.name)))
        };
        if let Some(name) = source.language.as_deref().filter(|name| *name != EXECUTABLE) {
            return match self.named(name) {
                Some(language) => Ok(Some(language)),
                None => unavailable(&self.why_not_named(name)),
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
                    unavailable("not executable, and it has no extension to tell its language")
                }
                (None, [file]) => unavailable(&self.why_unknown(file)),
                (None, _) => unavailable("no file in the folder is in a known language"),
            },
        }
    }

    /// `c++20` is taken for an attempt at one of a language's standards.
    fn why_not_named(&self, name: &str) -> String {
        let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit()).replace("gnu", "c");
        match self.named(&unversioned).filter(|language| !language.standards.is_empty()) {
            Some(language) => {
                let standards =
                    Vec::from_iter(language.standards.keys().map(String::as_str)).join(", ");
                format!(
                    "the language `{name}` is not known; the standards of {} are {standards}",
                    language.name
                )
            }
            None => {
                format!("the language `{name}` is not known; `judge doctor` lists the languages")
            }
        }
    }

    fn why_unknown(&self, file: &SourceFile) -> String {
        match self.0.iter().find_map(|language| Some((language, language.foreign_sign(file)?))) {
            Some((Language { id, name, .. }, sign)) => {
                format!(
                    "it contains `{sign}`, so it does not look like {name}; if it is, give its language as `{id}`"
                )
            }
            None => format!(
                "not executable, and no language is known for `.{}` files",
                file.extension()
            ),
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
        // A name of several languages chooses nothing: `python3` is what people write for PyPy too.
        let is_shared = |name: &str| self.0.iter().filter(|it| it.is_called(name)).count() > 1;
        let claim = |language: &Language| {
            let owned = || {
                files
                    .iter()
                    .filter(|file| language.owns(file) && language.foreign_sign(file).is_none())
            };
            let named = owned()
                .filter_map(interpreter)
                .any(|name| !is_shared(&name) && runs_on(language, &name));
            let count = owned().count();
            (count > 0 && !language.yields, count, named)
        };
        self.0
            .iter()
            .rev()
            .max_by_key(|language| claim(language))
            .filter(|language| claim(language).1 > 0)
    }
}

fn judge0_ids(language: &Language) -> &[u32] {
    language.judge0_ids.as_deref().unwrap_or_default()
}

fn runs_on(language: &Language, interpreter: &str) -> bool {
    language.run.first().is_some_and(|first| first == "{tool}")
        && language.tools.iter().any(|tool| tool == interpreter)
}

pub(crate) fn has_scripts(source: &Source) -> bool {
    source.files.iter().any(|file| file.path == "build" || file.path == "run")
}

/// The words of a `#!` line.
pub fn shebang(contents: &[u8]) -> Option<Vec<&str>> {
    let line =
        text::without_bom(contents).strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?;
    Some(str::from_utf8(line).ok()?.split_whitespace().collect())
}

/// The name of the program on a `#!` line, looking through `env`.
pub fn interpreter(file: &SourceFile) -> Option<String> {
    let mut names = shebang(&file.contents)?
        .into_iter()
        .filter_map(|word| Path::new(word).file_name()?.to_str());
    names.find(|name| *name != "env" && !name.starts_with('-')).map(str::to_owned)
}

fn parse(text: &str) -> Result<Vec<Language>, String> {
    let table: Option<Vec<Language>> =
        serde_saphyr::from_str(text).map_err(|error| error.without_snippet().to_string())?;
    let mut table = table.unwrap_or_default();
    let keys: Option<Vec<BTreeMap<String, IgnoredAny>>> =
        serde_saphyr::from_str(text).map_err(|error| error.without_snippet().to_string())?;
    let entries = table.iter_mut().zip(keys.unwrap_or_default());
    for (position, (language, keys)) in entries.enumerate() {
        if keys.keys().eq(["id", "judge0_ids"]) {
            continue;
        }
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
    let mut seen = BTreeSet::from(JUDGE0_NON_LANGUAGES);
    match table.iter().flat_map(judge0_ids).find(|id| !seen.insert(**id)) {
        Some(id) => Err(format!("the Judge0 id {id} is taken")),
        None => Ok(table),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_table_is_sound_and_leaves_nothing_to_fill_in() {
        let checked = parse(include_str!("languages.yaml")).unwrap();
        let loaded = Languages::load(None, false, false).unwrap();
        assert_eq!(format!("{checked:?}"), format!("{:?}", loaded.all()));
    }
}
