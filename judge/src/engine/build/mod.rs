//! Turns a source into a program, compiling it in the sandbox and caching the result.

mod language;
mod layout;
mod recipe;
mod toolchain;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use judge_sandbox::View;
use tokio::sync::OnceCell;

pub(crate) use language::{Buffer, EXECUTABLE, Language, Languages};
pub(crate) use toolchain::Toolchain;
pub(super) use toolchain::identity;

use super::facts::Allowance;
use super::program::{Job, Program};
use super::{Engine, Event};
use crate::digest::Key;
use crate::error::{Error, Explain};
use crate::problem::Limits;
use crate::source::{Source, SourceFile};
use crate::{lock, text};
use recipe::Recipe;

/// The start of the `argv[0]` that makes the binary run a built-in program.
pub(crate) const BUILTIN: &str = "judge-builtin:";
const MAX_COMPILER_OUTPUT: u64 = 16 << 10;

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum BuildError {
    /// The compiler's words.
    #[error("{0}")]
    Compile(String),
    /// The language is not installed, not known or not allowed; one line that names the file.
    #[error("{0}")]
    Unavailable(String),
    #[error(transparent)]
    Failed(#[from] Error),
}

impl BuildError {
    /// For one of the problem's own programs, whose failure is never the contestant's.
    pub fn of_helper(self, name: &str) -> Error {
        match self {
            Self::Compile(words) => Error::Judge(format!("{name} does not compile:\n{words}")),
            Self::Unavailable(line) => Error::Input(line),
            Self::Failed(error) => error,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct BuildOptions {
    pub sanitize: bool,
    pub time: Duration,
    pub memory_mib: u64,
}

impl From<&Limits> for BuildOptions {
    fn from(limits: &Limits) -> Self {
        Self {
            sanitize: false,
            time: limits.compilation_time,
            memory_mib: limits.compilation_memory_mib,
        }
    }
}

impl Engine {
    /// The id of the source's language, installed or not, or `executable`.
    pub(crate) fn language_of(&self, source: &Source) -> Result<String, BuildError> {
        Ok(self.languages.of(source)?.map_or(EXECUTABLE, |language| &language.id).to_owned())
    }

    /// The id for a language's id, ICPC code or other alias, in any case.
    pub(crate) fn language_id(&self, name: &str) -> Option<String> {
        let exact =
            self.languages.all().iter().find(|language| language.id.eq_ignore_ascii_case(name));
        let id = exact.or_else(|| self.languages.named(name)).map(|language| language.id.clone());
        id.or_else(|| name.eq_ignore_ascii_case(EXECUTABLE).then(|| EXECUTABLE.to_owned()))
    }

    pub(crate) fn languages(&self) -> &[Language] {
        self.languages.all()
    }

    /// The ids of the languages that can be built here, `executable` included.
    pub(crate) async fn installed_languages(&self) -> Vec<String> {
        let mut ids = vec![EXECUTABLE.to_owned()];
        for language in self.languages() {
            if self.toolchain(language).await.is_ok() {
                ids.push(language.id.clone());
            }
        }
        ids
    }

    /// The language's tools with those that they need, or else what is missing.
    pub(crate) async fn toolchain(&self, language: &Language) -> Result<Toolchain, String> {
        let mut toolchain = self.own_tools(language).await?;
        for needed in language.needs.iter().filter_map(|id| self.languages.named(id)) {
            toolchain.absorb(&self.own_tools(needed).await?);
        }
        Ok(toolchain)
    }

    async fn own_tools(&self, language: &Language) -> Result<Toolchain, String> {
        let search = lock(&self.toolchains).entry(language.id.clone()).or_default().clone();
        let found = search.get_or_init(|| Toolchain::find(language, &self.cache)).await.clone();
        found.ok_or_else(|| format!("no {} on PATH; {}", language.tools[0], language.install))
    }

    /// Builds one of the problem's own programs, or takes it from the cache. Knows
    /// `build` and `run` scripts, executables, built-in programs and `.ctd` files.
    pub(crate) async fn build(&self, source: &Source) -> Result<Program, BuildError> {
        self.build_with(source, (&Limits::default()).into()).await
    }

    pub(super) async fn build_with(
        &self,
        source: &Source,
        options: BuildOptions,
    ) -> Result<Program, BuildError> {
        if let Some(program) = self.builtin(source).filter(|_| !options.sanitize) {
            return Ok(program);
        }
        let mut recipe = Recipe::new(self, source, options.sanitize).await?;
        let key = recipe.key(source);
        let folder = match self.cache.get("programs", key) {
            Some(folder) => folder,
            None => {
                let refusal_key = Key::new("refusal")
                    .add(key)
                    .add_debug((options.time, options.memory_mib))
                    .finish();
                if let Some(words) = self.cache.read("compile-errors", refusal_key) {
                    return Err(BuildError::Compile(words));
                }
                self.precompile(&mut recipe).await;
                self.emit(Event::Progress {
                    label: &format!("compiling {}", source.name),
                    done: 0,
                    total: 0,
                });
                match self.compile(&recipe, options).await {
                    Ok(draft) => self.cache.publish(draft, "programs", key)?,
                    Err(BuildError::Compile(words)) => {
                        self.check_compiler(&recipe, source, options).await?;
                        // Words that point into a file are about the source, and not about the moment.
                        if recipe
                            .files
                            .iter()
                            .any(|file| words.contains(&format!("{}:", file.path)))
                        {
                            self.cache.write("compile-errors", refusal_key, &words);
                        }
                        return Err(BuildError::Compile(words));
                    }
                    Err(error) => return Err(error),
                }
            }
        };
        recipe.program(source, key, folder)
    }

    fn builtin(&self, source: &Source) -> Option<Program> {
        let files: Vec<_> =
            source.files.iter().map(|file| (&*file.path, &*file.contents)).collect();
        let id = judge_problems::builtin_for(&files)?;
        let binary = self.own_binary()?;
        let view = View { program: None, readable: vec![binary.clone()] };
        let mut program =
            Program::new(&source.name, source.digest(), vec![binary.to_str()?.to_owned()], view);
        program.language = self.language_of(source).ok()?;
        program.argv0 = Some(format!("{BUILTIN}{id}"));
        Some(program)
    }

    /// This binary, where a sandbox that has left root can still execute it.
    fn own_binary(&self) -> Option<PathBuf> {
        let binary = std::env::current_exe().ok()?;
        let is_usable = |metadata: fs::Metadata| {
            metadata.permissions().mode() & 0o005 == 0o005 || !rustix::process::geteuid().is_root()
        };
        if binary.metadata().is_ok_and(is_usable) {
            return Some(binary);
        }
        let key = identity(Path::new("/proc/self/exe"))?;
        let folder = self.cache.get("programs", key).or_else(|| {
            let draft = self.cache.draft().ok()?;
            store(draft.path(), "judge", &fs::read("/proc/self/exe").ok()?).ok()?;
            self.cache.publish(draft, "programs", key).ok()
        });
        Some(folder?.join("judge"))
    }

    /// Leaves the sources and what was made of them in a draft.
    async fn compile(
        &self,
        recipe: &Recipe,
        options: BuildOptions,
    ) -> Result<tempfile::TempDir, BuildError> {
        let draft = self.cache.draft()?;
        let Some(compiler) = recipe.compiler() else {
            for file in &recipe.files {
                store(draft.path(), &file.path, &file.contents).cannot("write to the cache")?;
            }
            return Ok(draft);
        };
        let allowance =
            Allowance { tasks: 1024, ..Allowance::new(options.time, options.memory_mib, 2048) };
        let job = Job {
            keep_folder: true,
            merge_stderr: true,
            ..Job::new(allowance).with_sources(&recipe.files)?
        };
        let _slot = self.slot().await;
        let ran = self.run(&compiler, job).await?;
        if let Some(fault) = ran.fault() {
            let mut words =
                text::printable(ran.stdout.head(MAX_COMPILER_OUTPUT)?).trim_end().to_owned();
            if words.is_empty() || ran.exit_code().is_none() {
                words = format!("{words}\nthe compiler {}", fault.message).trim_start().to_owned();
            }
            return Err(if fault.is_starved {
                Error::Judge(words).into()
            } else {
                BuildError::Compile(words)
            });
        }
        ran.copy_folder(draft.path())?;
        Ok(draft)
    }

    /// A compiler that fails on an empty program is the machine's fault, not the contestant's.
    async fn check_compiler(
        &self,
        recipe: &Recipe,
        source: &Source,
        options: BuildOptions,
    ) -> Result<(), BuildError> {
        let Some((language, sample)) = recipe
            .language
            .as_ref()
            .and_then(|language| Some((language, language.sample.as_ref()?)))
        else {
            return Ok(());
        };
        let file = SourceFile::new(format!("Main.{}", language.extensions[0]), sample);
        let sample =
            Source { language: Some(language.id.clone()), ..Source::new("sample", vec![file]) };
        let recipe = Recipe::new(self, &sample, options.sanitize).await?;
        let key =
            Key::new("compiler works").add(recipe.key(&sample)).add(self.sandbox_level()).finish();
        if self.cache.get("toolchains", key).is_none() {
            if let Err(error) = self.compile(&recipe, (&Limits::default()).into()).await {
                let (name, cause) = (&source.name, text::one_line(error.to_string(), 400));
                return Err(Error::Judge(format!(
                    "{name}: the {} compiler fails even on an empty program: {cause}",
                    language.name
                ))
                .into());
            }
            self.cache.write("toolchains", key, &true);
        }
        Ok(())
    }

    /// Points the recipe at a precompiled header. Without one, compiling is only slower.
    async fn precompile(&self, recipe: &mut Recipe) {
        let Some((header, key)) = recipe.header().filter(|_| self.cache.is_shared()) else {
            return;
        };
        let build = async || {
            if let Some(folder) = self.cache.get("headers", key) {
                return Some(folder);
            }
            self.emit(Event::Progress {
                label: "precompiling a header, once for this compiler",
                done: 0,
                total: 0,
            });
            let draft = self.compile(&header, (&Limits::default()).into()).await.ok()?;
            self.cache.publish(draft, "headers", key).ok()
        };
        let once: Arc<OnceCell<_>> = lock(&self.headers).entry(key).or_default().clone();
        if let Some(folder) = once.get_or_init(build).await {
            recipe.use_header(folder);
        }
    }
}

/// Writes a program's file so that a sandbox under another user id can run it.
pub(super) fn store(
    folder: &Path,
    path: impl AsRef<Path>,
    contents: impl AsRef<[u8]>,
) -> std::io::Result<()> {
    let file = folder.join(path);
    fs::create_dir_all(file.parent().unwrap_or(folder))?;
    fs::write(&file, contents)?;
    open_to_all(folder, &file)
}

pub(super) fn open_to_all(folder: &Path, file: &Path) -> std::io::Result<()> {
    let mut inside = file.ancestors().take_while(|path| path.starts_with(folder));
    inside.try_for_each(|path| fs::set_permissions(path, fs::Permissions::from_mode(0o755)))
}
