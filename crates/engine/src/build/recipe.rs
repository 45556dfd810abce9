//! The commands that build and run one source.

use std::path::{Path, PathBuf};

use judge_languages::{BuildError, Layout};
use judge_model::code::Syntax;
use judge_model::{Digest, Error, ErrorKind, Key, Source, SourceFile, code, is_header, text};
use judge_sandbox::{Layers, View};

use super::{headers, jvm};
use crate::engine::Engine;
use crate::language::{EXECUTABLE, Language, Toolchain, Warmth, interpreter, is_program, shebang};
use crate::run::{Program, host, literal, may_reopen_streams};
use judge_store::Stored;

const BINARY: &str = "solution.bin";
/// Data files are copied into the working folder, up to this much; the rest are linked.
const MAX_COPIED_BYTES: usize = 1 << 20;
const MAX_COPIED_FILES: usize = 64;
/// Go ignores a `go.mod` that lies in `$TMPDIR`, which is the working folder as a rule.
const MODULE_TMPDIR: &str = ".tmp";

#[derive(Clone)]
pub(super) struct Recipe {
    pub layout: Layout,
    toolchain: Toolchain,
    /// The words for `{flags}`.
    flags: Vec<String>,
    /// The flag for a second try, unless the source asked for a standard.
    newer_standard: Option<String>,
    /// Empty if there is nothing to do.
    compile: Vec<String>,
    /// More variables for the compiler alone, as `NAME=value`.
    pub compile_env: Vec<String>,
    run: Vec<String>,
    /// The sandbox's layers, if they let a compiler or a program out, to read the answers for one.
    /// What is built or run under them then has keys of its own.
    open_layers: Option<Layers>,
    /// Whether a file such as `go.mod` lies at the top.
    has_module_file: bool,
}

impl Recipe {
    pub(super) async fn new(
        engine: &Engine,
        source: &Source,
        layout: Layout,
        sanitize: bool,
    ) -> Result<Self, BuildError> {
        let unavailable =
            |cause: String| BuildError::unavailable(ErrorKind::MissingToolchain, source, cause);
        let language = layout.language.clone();
        let layers = engine.sandbox().layers();
        let mut module_files =
            engine.languages().all().iter().filter_map(|it| it.conventions().module_file.as_ref());
        let mut recipe = Self {
            has_module_file: module_files
                .any(|name| layout.files.iter().any(|it| it.path == *name)),
            open_layers: (!layers.exposures().is_empty()).then_some(layers),
            toolchain: Toolchain::bare(),
            flags: Vec::new(),
            newer_standard: None,
            compile: Vec::new(),
            compile_env: Vec::new(),
            run: vec!["{program}/{main}".to_owned()],
            layout,
        };
        if let Some(language) = &language {
            let on_path = || engine.toolchains().on_path(&language.tools).into_iter().next();
            let missing = |cause| match host::own_cause().zip(on_path()) {
                Some((cause, tool)) => {
                    Error::judge(format!("{} does not start{cause}", tool.display())).into()
                }
                None => unavailable(format!("{} is not installed: {cause}", language.name)),
            };
            recipe.toolchain = engine.toolchains().of(language).await.map_err(missing)?;
            recipe.flags = if sanitize { language.sanitize.clone() } else { Vec::new() };
            (recipe.compile, recipe.run) = (language.compile.clone(), language.run.clone());
            recipe.add_harness();
        } else if let Some(build) = recipe.file("build") {
            recipe.compile = script_command(build, "./build");
        }
        if sanitize && recipe.flags.is_empty() {
            engine.warn(&format!(
                "{}: sanitizers work only for C, C++ and Rust sources",
                source.name
            ));
        }
        let standard = |name: &Option<String>| language.as_ref()?.standard(name.as_ref()?).cloned();
        match standard(&source.language) {
            Some(flag) => recipe.flags.push(flag),
            None => {
                recipe.newer_standard =
                    language.as_ref().and_then(|it| standard(&it.newer_standard))
            }
        }
        if language.is_none_or(|language| language.conventions().calls_tools) {
            recipe.add_mentioned_tools(engine).await.map_err(unavailable)?;
        }
        if let Some(missing) = recipe.missing_interpreter() {
            return Err(unavailable(format!("its interpreter {missing} is not installed")));
        }
        Ok(recipe)
    }

    fn add_harness(&mut self) {
        let main = self.run.iter().position(|word| word == "{program}/{main}");
        if let Some((at, harness)) = main.zip(self.layout.harness.as_ref()) {
            self.run.insert(at, format!("{{program}}/{}", literal(harness)));
            if self.layout.harness_checks_syntax {
                let script = format!("./{}", literal(harness));
                self.compile = ["{tool}", &script, "--check", "{main}"].map(str::to_owned).into();
            }
        }
    }

    /// What the `#!` line of a script in no known language names, if the sandbox will not find it.
    fn missing_interpreter(&self) -> Option<String> {
        let script = self.file(&self.layout.main).filter(|_| self.layout.language.is_none())?;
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
        let scripts =
            self.layout.files.iter().filter(|file| file.executable || file.extension() == "sh");
        let scripts = scripts.filter(|file| str::from_utf8(&file.contents).is_ok());
        let code = |file: &SourceFile| {
            interpreter(file).unwrap_or_default()
                + "\n"
                + &code::uncommented(&file.contents, Syntax::Script)
        };
        let scripts: String = scripts.map(code).collect();
        let words: Vec<&str> =
            scripts.split(|c: char| !(c.is_alphanumeric() || "+_-.".contains(c))).collect();
        for language in engine.languages().all() {
            let mut names = language.tools.iter().chain(language.run.first()).chain([&language.id]);
            if !names.any(|name| words.contains(&name.as_str())) {
                continue;
            }
            match engine.toolchains().of(language).await {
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
        self.layout.files.iter().find(|file| file.path == path)
    }

    /// Covers all that the outcome of the build depends on.
    pub(super) fn key(&self) -> Digest {
        let Layout { language, files, main, units, class, .. } = &self.layout;
        let mut key = Key::new("program");
        key.add(Source::new("", files.clone()).digest()).add(self.toolchain.identity);
        key.add_value((env!("CARGO_PKG_VERSION"), language, main, units, class, &self.flags));
        key.add_value(&self.newer_standard);
        key.add_value(&self.layout.flags);
        if let Some(layers) = self.open_layers {
            key.add_value(layers);
        }
        key.add_value(headers::outside(&self.layout, &self.toolchain).stamps).finish()
    }

    /// Whether the source itself runs, so that a compiler that accepts it has nothing to add.
    pub(super) fn only_checks(&self) -> bool {
        self.layout.language.is_some() && self.run.iter().any(|word| word == "{program}/{main}")
    }

    /// The same under the language's newer standard, unless the task's flags choose one.
    pub(super) fn newer(&self) -> Option<Self> {
        if self.layout.flags.iter().any(|flag| flag.starts_with("-std=")) {
            return None;
        }
        let mut newer = self.clone();
        newer.flags.push(newer.newer_standard.take()?);
        Some(newer)
    }

    /// Drops the compile step if a run would fail wherever that does. Returns whether it did.
    pub(super) fn leave_out_syntax_check(&mut self) -> bool {
        let Some(language) = &self.layout.language else { return false };
        let is_needless = self.compiles()
            && self.layout.harness.is_none()
            && language.run_checks_syntax
            && !self.holds_any(&language.checks_syntax_first_for);
        if is_needless {
            self.compile.clear();
        }
        is_needless
    }

    /// Whether one of the texts is in one of the files, even in a comment.
    fn holds_any(&self, texts: &[String]) -> bool {
        let is_held = |text: &String| {
            let finder = memchr::memmem::Finder::new(text);
            self.layout.files.iter().any(|file| finder.find(&file.contents).is_some())
        };
        texts.iter().any(is_held)
    }

    pub(super) fn compiles(&self) -> bool {
        !self.compile.is_empty()
    }

    pub(super) fn compile_words(&self) -> &[String] {
        &self.compile
    }

    pub(super) fn tool(&self) -> &Path {
        &self.toolchain.tool
    }

    /// Whether the sandbox keeps programs from reading outside it.
    pub(super) fn is_contained(&self) -> bool {
        self.open_layers.is_none()
    }

    /// They come before the task's own.
    pub(super) fn add_flags(&mut self, flags: impl IntoIterator<Item = String>) {
        self.flags.extend(flags);
    }

    pub(super) fn drop_word(&mut self, word: &str) {
        self.compile.retain(|own| own != word);
    }

    /// Lets the compiler read the path.
    pub(super) fn show(&mut self, path: PathBuf) {
        self.toolchain.readable.push(path);
    }

    /// The headers that it includes from the user's own folders and the toolchain's.
    pub(super) fn outside_headers(&self) -> Vec<SourceFile> {
        headers::outside(&self.layout, &self.toolchain).files
    }

    pub(super) fn compiler(&self) -> Option<Program> {
        // Led by `./`, so that no name reads as an option.
        let path = |path: &String| format!("./{path}");
        let words = self.compile.iter().flat_map(|word| match word.as_str() {
            "{flags}" => {
                let own = self.layout.flags.iter().map(|flag| literal(flag));
                self.flags.iter().cloned().chain(own).collect()
            }
            "{files}" => self.layout.units.iter().map(|unit| literal(&path(unit))).collect(),
            _ => vec![self.fill(word, &path(&self.layout.main))],
        });
        if !self.compiles() {
            return None;
        }
        let mut compiler = self.command("the compiler", Digest::of(b""), words.collect(), None);
        compiler.env.extend_from_slice(&self.compile_env);
        Some(compiler)
    }

    pub(super) fn program(
        &self,
        name: &str,
        digest: Digest,
        stored: Stored,
    ) -> Result<Program, BuildError> {
        let (Layout { language, files, main, class, .. }, folder) = (&self.layout, stored.path());
        let lacks = |what: &str| BuildError::compile(format!("{name}: {what}"));
        let mut words = Vec::from_iter(self.run.iter().map(|word| self.fill(word, main)));
        if let Some(word) = words.iter_mut().find(|word| *word == "{class}") {
            let class =
                self.file(main).and_then(|main| jvm::main_class(folder, class.as_deref(), main));
            *word = literal(&class.ok_or_else(|| lacks("no class has a `main` method"))?);
        }
        let is_linked = self.run.iter().any(|word| word.contains("{binary}"));
        if !self.layout.flags.is_empty() && is_linked && !folder.join(BINARY).exists() {
            return Err(lacks("with these flags the compiler makes no program"));
        }
        let is_scripted = language.is_none() && main == "run";
        if is_scripted {
            let run = SourceFile::read(&folder.join("run"), "run");
            words = script_command(
                &run.map_err(|_| lacks("there is no `run` file after `build`"))?,
                "{program}/run",
            );
        }
        let mut program = self.command(name, digest, words, Some(folder.to_owned()));
        // Code is found through its path; data files and scripts expect to be in the working folder.
        let is_code = |file: &SourceFile| {
            language.as_ref().is_some_and(|language| {
                language.owns(file) && !language.conventions().loads_from_working_folder
            }) || is_header(Path::new(&file.path))
        };
        let is_searched = self.layout.is_under_test;
        if files.len() > 1 && !files.iter().all(is_code) || is_scripted || is_searched {
            let beside = Path::new(main).parent().filter(|it| *it != Path::new("") && !is_searched);
            for inside in [Path::new("")].into_iter().chain(beside) {
                let entries =
                    std::fs::read_dir(folder.join(inside)).into_iter().flatten().flatten();
                program.links.extend(
                    entries.filter_map(|entry| {
                        Some(inside.join(entry.file_name()).to_str()?.to_owned())
                    }),
                );
            }
            let data = files.iter().filter(|file| {
                !is_code(file) && self.compile.first().is_none_or(|_| language.is_some())
            });
            let mut room = MAX_COPIED_BYTES;
            for file in data
                .filter(|file| !file.executable && program.links.contains(&file.path))
                .take(MAX_COPIED_FILES)
            {
                if let Some(left) = room.checked_sub(file.contents.len()) {
                    room = left;
                    program.copies.push(SourceFile {
                        path: text::leaf(&file.path).to_owned(),
                        ..file.clone()
                    });
                }
            }
        }
        program.language = language.as_ref().map_or(EXECUTABLE, |language| &language.id).to_owned();
        let paths = files.iter().map(|file| file.path.clone());
        program.source_names =
            paths.filter(|it| Some(it) != self.layout.harness.as_ref()).collect();
        program.links.retain(|link| Some(link) != self.layout.harness.as_ref());
        program.runtime = language.clone().unwrap_or_else(Language::of_executables);
        program.runtime.buffer = program.runtime.buffer_of(files);
        program.runtime.quick_start.take_if(|quick| self.holds_any(&quick.not_for));
        program.may_reopen_streams = may_reopen_streams(files);
        program.stored.push(stored);
        Ok(program)
    }

    /// The recipe that precompiles `header`, one of `files`, with `flags` in place of the task's.
    pub(super) fn of_header(
        &self,
        files: Vec<SourceFile>,
        header: &str,
        flags: Vec<String>,
    ) -> Self {
        let options = self.compile.iter().take_while(|word| *word != "-o" && *word != "{files}");
        let mut compile = Vec::from_iter(options.cloned());
        compile.extend(
            ["-x", "c++-header", header, "-o", &format!("{header}.gch")].map(str::to_owned),
        );
        let layout = Layout {
            language: self.layout.language.clone(),
            files,
            flags,
            is_submission: self.layout.is_submission,
            ..Layout::default()
        };
        Self { layout, compile, newer_standard: None, has_module_file: false, ..self.clone() }
    }

    pub(super) fn starts_jvm(&self) -> bool {
        self.layout.language.as_ref().is_some_and(|language| language.warm == Some(Warmth::Jvm))
            && self.run.first().is_some_and(|word| word == "java")
    }

    /// Another build, which has nothing of this one's source.
    pub(super) fn with_same_tools(&self, files: Vec<SourceFile>, compile: Vec<String>) -> Self {
        Self {
            layout: Layout { files, ..Layout::default() },
            toolchain: self.toolchain.clone(),
            open_layers: self.open_layers,
            has_module_file: false,
            flags: Vec::new(),
            newer_standard: None,
            compile,
            compile_env: Vec::new(),
            run: Vec::new(),
        }
    }

    fn fill(&self, word: &str, main: &str) -> String {
        word.replace("{tool}", &literal(&self.toolchain.tool.to_string_lossy()))
            .replace("{binary}", BINARY)
            .replace("{stem}", &literal(text::stem(main)))
            .replace("{main}", &literal(main))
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
        let language = self.layout.language.as_ref();
        program.is_warm = language.is_some_and(|it| it.warm == Some(Warmth::CPython));
        let kind = (self.toolchain.identity, language.map(|it| &it.id), self.layout.is_submission);
        program.cell_kind = Key::new("cell").add_value(kind).finish();
        program.env = vec![format!(
            "PATH={}",
            std::env::join_paths(path).unwrap_or_default().to_string_lossy()
        )];
        let mut variables = language.map(|it| it.env.clone()).unwrap_or_default();
        if let Some(language) = language.filter(|_| self.layout.is_module) {
            variables.extend(language.conventions().module_env.clone());
        }
        if self.has_module_file {
            variables.insert("TMPDIR".to_owned(), format!("{{work}}/{MODULE_TMPDIR}"));
            program.copies.push(SourceFile::new(format!("{MODULE_TMPDIR}/.keep"), ""));
        }
        program.env.extend(variables.iter().map(|(name, value)| format!("{name}={value}")));
        program
    }
}

/// A script without a `#!` line is for the shell, as the ICPC format has it.
fn script_command(script: &SourceFile, path: &str) -> Vec<String> {
    let starts_itself =
        script.contents.starts_with(b"#!") || script.contents.starts_with(b"\x7fELF");
    (!starts_itself).then_some("/bin/sh").into_iter().chain([path]).map(str::to_owned).collect()
}
