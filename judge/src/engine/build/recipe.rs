//! The commands that build and run one source.

use std::path::{Path, PathBuf};

use judge_sandbox::View;

use super::language::{Buffer, EXECUTABLE, Language, has_scripts, interpreter, shebang};
use super::toolchain::{Toolchain, is_program};
use super::{BuildError, layout};
use crate::digest::{Digest, Key};
use crate::engine::{Engine, Program};
use crate::source::{Source, SourceFile};

const BINARY: &str = "solution.bin";

#[derive(Clone)]
pub(super) struct Recipe {
    pub language: Option<Language>,
    pub files: Vec<SourceFile>,
    toolchain: Toolchain,
    main: String,
    /// The words for `{flags}`.
    flags: Vec<String>,
    /// Empty if there is nothing to do.
    compile: Vec<String>,
    run: Vec<String>,
}

impl Recipe {
    pub async fn new(engine: &Engine, source: &Source, sanitize: bool) -> Result<Self, BuildError> {
        let unavailable =
            |cause: String| BuildError::Unavailable(format!("{}: {cause}", source.name));
        let language = engine.languages.of(source)?;
        let files = layout::tidy(source, language)?;
        let mut recipe = Self {
            language: language.cloned(),
            toolchain: Toolchain::bare(),
            main: String::new(),
            flags: Vec::new(),
            compile: Vec::new(),
            run: vec!["{program}/{main}".to_owned()],
            files,
        };
        if let Some(language) = language {
            let missing =
                |cause| unavailable(format!("{} is not installed: {cause}", language.name));
            recipe.toolchain = engine.toolchain(language).await.map_err(missing)?;
            let main = layout::main_file(&recipe.files, source.entry.as_deref(), language);
            recipe.main = main
                .ok_or_else(|| unavailable(format!("it has no {} file", language.name)))?
                .path
                .clone();
            recipe.flags = if sanitize { language.sanitize.clone() } else { Vec::new() };
            (recipe.compile, recipe.run) = (language.compile.clone(), language.run.clone());
        } else if has_scripts(source) {
            recipe.main = "run".to_owned();
            if let Some(build) = recipe.file("build") {
                recipe.compile = script_command(build, "./build");
            }
        } else {
            recipe.main = recipe.files[0].path.clone();
        }
        if sanitize && recipe.flags.is_empty() {
            engine.warn(&format!(
                "{}: --sanitize adds checks only to C, C++ and Rust sources",
                source.name
            ));
        }
        if language.is_none_or(|language| language.id == "shell") {
            recipe.add_mentioned_tools(engine).await.map_err(unavailable)?;
        }
        if let Some(missing) = recipe.missing_interpreter() {
            return Err(unavailable(format!("its interpreter {missing} is not installed")));
        }
        Ok(recipe)
    }

    /// What the `#!` line of a script in no known language names, if the sandbox will not find it.
    fn missing_interpreter(&self) -> Option<String> {
        let script = self.file(&self.main).filter(|_| self.language.is_none())?;
        let first = *shebang(&script.contents)?.first()?;
        if !first.ends_with("/env") {
            return (!is_program(Path::new(first))).then(|| first.to_owned());
        }
        let folders = self.toolchain.search_path();
        interpreter(script)
            .filter(|name| !folders.iter().any(|folder| is_program(&folder.join(name))))
    }

    /// A script gets the toolchains whose tools it names.
    async fn add_mentioned_tools(&mut self, engine: &Engine) -> Result<(), String> {
        let scripts = self.files.iter().filter(|file| file.executable || file.extension() == "sh");
        let scripts: String =
            scripts.filter_map(|file| str::from_utf8(&file.contents).ok()).collect();
        let words: Vec<&str> =
            scripts.split(|c: char| !(c.is_alphanumeric() || "+_-.".contains(c))).collect();
        for language in engine.languages() {
            let mut names = language.tools.iter().chain(language.run.first()).chain([&language.id]);
            if !names.any(|name| words.contains(&name.as_str())) {
                continue;
            }
            match engine.toolchain(language).await {
                Ok(toolchain) => self.toolchain.absorb(&toolchain),
                // Only at the start of a line is it sure to be a command.
                Err(cause)
                    if scripts
                        .lines()
                        .any(|line| line.starts_with(&format!("{} ", language.tools[0]))) =>
                {
                    return Err(format!("{} is not installed: {cause}", language.name));
                }
                Err(_) => {}
            }
        }
        Ok(())
    }

    fn file(&self, path: &str) -> Option<&SourceFile> {
        self.files.iter().find(|file| file.path == path)
    }

    pub fn key(&self, source: &Source) -> Digest {
        let mut key = Key::new("program");
        key.add(source.digest()).add(self.toolchain.identity).add(env!("CARGO_PKG_VERSION"));
        key.add_debug((&self.language, &self.flags)).finish()
    }

    pub fn compiler(&self) -> Option<Program> {
        let (main, files) = (format!("./{}", self.main), self.owned_files());
        let words = self.compile.iter().flat_map(|word| match word.as_str() {
            "{flags}" => self.flags.clone(),
            "{files}" => files.clone(),
            _ => vec![self.fill(word, &main)],
        });
        (!self.compile.is_empty())
            .then(|| self.command("the compiler", Digest::of(b""), words.collect(), None))
    }

    pub fn program(
        self,
        source: &Source,
        digest: Digest,
        folder: PathBuf,
    ) -> Result<Program, BuildError> {
        let mut words: Vec<String> =
            self.run.iter().map(|word| self.fill(word, &self.main)).collect();
        if let Some(word) = words.iter_mut().find(|word| *word == "{class}") {
            let class = layout::main_class(&folder, source.entry.as_deref(), &self.main);
            *word = class.ok_or_else(|| {
                BuildError::Compile(format!("{}: no class has a `main` method", source.name))
            })?;
        }
        if self.language.is_none() && self.main == "run" {
            let run = SourceFile::read(&folder.join("run"), "run");
            let run = run.map_err(|_| {
                BuildError::Compile(format!(
                    "{}: there is no `run` file after `build`",
                    source.name
                ))
            })?;
            words = script_command(&run, "{program}/run");
        }
        // Code is found through its path; data files and scripts expect to be in the working folder.
        let is_code = |file: &SourceFile| {
            self.language
                .as_ref()
                .is_some_and(|language| language.owns(file) && language.id != "shell")
                || file.extension().starts_with('h')
        };
        let mut links = Vec::new();
        if self.files.len() > 1 && !self.files.iter().all(is_code) || has_scripts(source) {
            links.extend(
                std::fs::read_dir(&folder)
                    .into_iter()
                    .flatten()
                    .flatten()
                    .filter_map(|entry| entry.file_name().into_string().ok()),
            );
        }
        let mut program = self.command(&source.name, digest, words, Some(folder));
        program.language =
            self.language.as_ref().map_or(EXECUTABLE, |language| &language.id).to_owned();
        program.source_names = self.files.iter().map(|file| file.path.clone()).collect();
        program.runtime =
            self.language.unwrap_or(Language { buffer: Buffer::Plain, ..Language::default() });
        program.runtime.buffer = program.runtime.buffer_of(&self.files);
        program.links = links;
        Ok(program)
    }

    /// The recipe for the precompiled header that this source could use, and its cache key.
    pub fn header(&self) -> Option<(Self, Digest)> {
        let language = self.language.as_ref()?;
        let header = language.precompile.as_ref()?;
        let is_used = self
            .files
            .iter()
            .any(|file| memchr::memmem::find(&file.contents, header.as_bytes()).is_some());
        let is_gcc = self.toolchain.tool.to_str().is_some_and(|tool| !tool.contains("clang"));
        // The plain header beside it serves where GCC cannot use the compiled one.
        let files = vec![SourceFile::new(header, format!("#include_next <{header}>\n"))];
        let mut compile: Vec<String> = self
            .compile
            .iter()
            .take_while(|word| *word != "-o" && *word != "{files}")
            .cloned()
            .collect();
        compile.retain(|word| word != "-I.");
        compile.extend(
            ["-w", "-x", "c++-header", header, "-o", &format!("{header}.gch")].map(str::to_owned),
        );
        let key = Key::new("header")
            .add(self.toolchain.identity)
            .add_debug((&compile, &self.flags))
            .finish();
        (is_used && is_gcc).then(|| (Self { files, compile, ..self.clone() }, key))
    }

    pub fn use_header(&mut self, folder: &Path) {
        self.flags.extend(["-isystem".to_owned(), folder.to_string_lossy().into_owned()]);
        self.toolchain.readable.push(folder.to_owned());
    }

    /// Led by `./`, so that no name reads as an option.
    fn owned_files(&self) -> Vec<String> {
        let owned = self
            .files
            .iter()
            .filter(|file| self.language.as_ref().is_some_and(|language| language.owns(file)));
        let is_included = |file: &SourceFile| {
            let directive = format!("#include \"{}\"", file.path);
            self.files
                .iter()
                .any(|other| memchr::memmem::find(&other.contents, directive.as_bytes()).is_some())
        };
        owned.filter(|file| !is_included(file)).map(|file| format!("./{}", file.path)).collect()
    }

    fn fill(&self, word: &str, main: &str) -> String {
        word.replace("{tool}", &self.toolchain.tool.to_string_lossy())
            .replace("{binary}", BINARY)
            .replace("{main}", main)
    }

    fn command(
        &self,
        name: &str,
        digest: Digest,
        mut words: Vec<String>,
        folder: Option<PathBuf>,
    ) -> Program {
        let path = self.toolchain.search_path();
        if let Some(first) = words.first_mut().filter(|first| !first.contains('/'))
            && let Some(found) = self
                .toolchain
                .path
                .iter()
                .chain(&path)
                .map(|folder| folder.join(&first))
                .find(|file| is_program(file))
        {
            *first = found.to_string_lossy().into_owned();
        }
        let mut program = Program::new(
            name,
            digest,
            words,
            View { program: folder, readable: self.toolchain.readable.clone() },
        );
        program.env = vec![format!(
            "PATH={}",
            std::env::join_paths(path).unwrap_or_default().to_string_lossy()
        )];
        program.env.extend(
            self.language
                .iter()
                .flat_map(|language| &language.env)
                .map(|(name, value)| format!("{name}={value}")),
        );
        program
    }
}

/// A script without a `#!` line is for the shell, as the ICPC format has it.
fn script_command(script: &SourceFile, path: &str) -> Vec<String> {
    let starts_itself =
        script.contents.starts_with(b"#!") || script.contents.starts_with(b"\x7fELF");
    (!starts_itself).then_some("/bin/sh").into_iter().chain([path]).map(str::to_owned).collect()
}
