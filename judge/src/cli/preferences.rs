//! A contestant's own settings, as `run` and `stress` apply them.

use std::path::{Path, PathBuf};

use judge_engine::Engine;
use judge_formats::problem::settings::{
    Settings, Switches, expand_home, nearest_file, split_flags,
};
use judge_formats::{Overrides, Problem, Purpose, Rules};
use judge_model::{Error, Explain, Result, Source, Task, text};

use super::console::Console;
use crate::environment;
use crate::practice::crates::{self, Crates};
use crate::practice::library;

const RUST: &str = "rust";

#[derive(clap::Args)]
pub(super) struct BuildFlags {
    /// Extra flags for the solution's compiler, quoted as in a shell, such as '-DLOCAL -I ~/library'
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    compile_flags: Option<String>,
    /// Let Rust solutions use the dependencies of the Cargo project in this folder, which Cargo builds offline
    #[arg(long, value_name = "DIR")]
    crates: Option<PathBuf>,
    /// Ignore the settings in judge.yaml
    #[arg(long)]
    no_settings: bool,
}

pub(super) struct Preferences {
    settings: Settings,
    flags: Vec<String>,
    /// The user named the Cargo project themselves, and no file that may have come with a download.
    may_build_crates: bool,
}

/// A program with what it takes from the user's library.
pub(super) struct Prepared {
    pub source: Source,
    /// The words for its compiler, after the problem's own.
    flags: Vec<String>,
    /// Where its files were found or looked for.
    pub places: Vec<PathBuf>,
}

impl BuildFlags {
    /// The user's file and the current folder's.
    pub(super) fn files(&self) -> [Option<PathBuf>; 2] {
        let here = std::env::current_dir().ok().and_then(|folder| nearest_file(&folder));
        [environment::user_settings(), here].map(|file| file.filter(|_| !self.no_settings))
    }

    /// `problem` is the path that was typed for it.
    pub(super) fn read(
        &self,
        engine: &Engine,
        console: &Console,
        problem: Option<&Path>,
    ) -> Result<Preferences> {
        let (home, [users, folders]) = (std::env::home_dir().unwrap_or_default(), self.files());
        let mut settings = Settings::default();
        let mut may_build_crates = false;
        for (file, home) in [(&users, Some(&*home)), (&folders, None)] {
            let Some(file) =
                file.as_ref().filter(|file| home.is_some() || users.as_ref() != Some(file))
            else {
                continue;
            };
            let mut own = Settings::read(file, home)?;
            let mut languages = own.compile_flags.keys().chain(&own.language);
            if let Some(unknown) = languages.find(|name| engine.languages().named(name).is_none()) {
                return Err(Error::at(
                    file,
                    format!("no language is called `{unknown}`; `judge doctor` lists them"),
                ));
            }
            if home.is_none() {
                // It may be a student's, and so has no say over another's tests.
                let problem = problem.and_then(|path| path.canonicalize().ok());
                if problem.zip(file.parent()).is_some_and(|(tests, top)| !tests.starts_with(top)) {
                    own.rules = Rules::default();
                    own.switches.sanitize = None;
                    own.switches.pypy = None;
                }
                console.note(&format!("settings: {}", file.display()));
            }
            if own.crates.is_some() {
                may_build_crates = home.is_some();
            }
            settings = own.over(settings);
        }
        let words = text::shell_words(self.compile_flags.as_deref().unwrap_or_default());
        let (flags, folders) = split_flags(
            words.ok_or_else(|| Error::input("--compile-flags: a quote is not closed"))?,
        );
        let mut include = Vec::new();
        for name in folders {
            let folder = expand_home(&name, &home);
            include.push(folder.canonicalize().at(folder)?);
        }
        let inherited =
            engine.toolchains().include_path().into_iter().filter_map(|it| it.canonicalize().ok());
        // The compiler sees the system's headers itself.
        let inherited = inherited.filter(|folder| {
            !folder.starts_with("/usr/include") && folder != Path::new("/usr/local/include")
        });
        settings.include = include.into_iter().chain(settings.include).chain(inherited).collect();
        if let Some(folder) = &self.crates {
            settings.crates = Some(folder.canonicalize().at(folder)?);
            may_build_crates = true;
        }
        Ok(Preferences { settings, flags, may_build_crates })
    }

    /// The flags as they could be typed again.
    pub(super) fn words(&self) -> Vec<String> {
        let flags = self.compile_flags.iter().map(|flags| format!("--compile-flags={flags}"));
        let flags =
            flags.chain(self.crates.iter().map(|folder| format!("--crates={}", folder.display())));
        flags.chain(self.no_settings.then(|| "--no-settings".to_owned())).collect()
    }
}

/// The template for new sources that the settings name, the current folder's before the user's.
pub(super) fn template() -> Result<Option<PathBuf>> {
    let home = std::env::home_dir().unwrap_or_default();
    let users = environment::user_settings();
    let here = std::env::current_dir().ok().and_then(|folder| nearest_file(&folder));
    let here = here.filter(|file| Some(file) != users.as_ref());
    let [here, users] = [(here, None), (users, Some(&*home))]
        .map(|(file, home)| file.map(|file| Settings::read(&file, home)).transpose());
    Ok(here?.unwrap_or_default().over(users?.unwrap_or_default()).template)
}

impl Preferences {
    /// How a contestant's problem is loaded: with the settings under the given rules.
    pub(super) fn under(&self, rules: Rules) -> Overrides {
        let defaults = self.settings.rules.clone();
        let purpose = Purpose { allows_unanswered: true, ..Purpose::default() };
        Overrides { rules, defaults, purpose, ..Overrides::default() }
    }

    /// Reads a program with what it takes from the library.
    pub(super) fn source(
        &self,
        engine: &Engine,
        path: &Path,
        language: Option<&String>,
    ) -> Result<Prepared> {
        let mut source = Source { language: language.cloned(), ..Source::read(path)? };
        let languages = engine.languages();
        let fits = |name: &&String| {
            languages.named(name).is_some_and(|it| source.files.iter().any(|file| it.owns(file)))
                || !path.is_dir() && languages.id_of(&source).is_err()
        };
        source.language =
            source.language.clone().or(self.settings.language.as_ref().filter(fits).cloned());
        if self.settings.switches.pypy == Some(true)
            && source.language.is_none()
            && languages.id_of(&source).is_ok_and(|id| id == "python")
        {
            source.language = Some("pypy".to_owned());
        }
        let language = languages.id_of(&source).ok().and_then(|id| languages.named(id));
        let mut prepared = Prepared { flags: self.flags.clone(), places: Vec::new(), source };
        if language.is_some_and(|language| language.has_headers()) {
            let search = library::attach(&mut prepared.source, path, &self.settings.include)?;
            search.warnings.iter().for_each(|warning| engine.warn(warning));
            prepared.places = search.places;
        } else if !path.is_dir() {
            let imported = prepared.source.files.iter().skip(1);
            prepared.places = imported
                .flat_map(|file| std::path::absolute(path.with_file_name(&file.path)))
                .collect();
        }
        if language.is_some_and(|language| language.id == RUST) {
            self.attach_crates(engine, path, &mut prepared)?;
        }
        Ok(prepared)
    }

    fn attach_crates(&self, engine: &Engine, path: &Path, prepared: &mut Prepared) -> Result<()> {
        let home = std::env::home_dir().unwrap_or_default();
        let mut found = Crates::default();
        let own = self.settings.compile_flags.get(RUST).into_iter().flatten().cloned();
        prepared.flags.splice(..0, own);
        found.take_from(&mut prepared.flags, |path| expand_home(path, &home))?;
        if let Some(folder) = self.settings.crates.clone().or_else(|| crates::project_around(path))
        {
            found.add_project(&folder, &prepared.source, self.may_build_crates)?;
        }
        found.warnings.iter().for_each(|warning| engine.warn(warning));
        prepared.places.extend(found.places());
        prepared.flags.extend(found.attach(&mut prepared.source)?);
        Ok(())
    }

    pub(super) fn switches(&self) -> Switches {
        self.settings.switches
    }

    pub(super) fn has_flags(&self) -> bool {
        !(self.flags.is_empty() && self.settings.compile_flags.is_empty())
    }

    /// The problem's task, with the user's flags for this program after its own.
    pub(super) fn task(&self, problem: &Problem, program: &Prepared) -> Task {
        let mut task = problem.task.clone();
        // Those for Rust are among the program's, with the crates that they name copied in.
        for (language, flags) in self.settings.compile_flags.iter().filter(|(id, _)| *id != RUST) {
            task.build
                .flags_by_language
                .entry(language.clone())
                .or_default()
                .extend_from_slice(flags);
        }
        task.build.flags.extend_from_slice(&program.flags);
        task
    }
}
