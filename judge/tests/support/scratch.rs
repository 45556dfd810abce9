//! Drives the real `judge` binary in a scratch folder.
// Each test binary uses its own part of this.
#![allow(dead_code)]

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const JUDGE: &str = env!("CARGO_BIN_EXE_judge");

pub(crate) struct Scratch {
    folder: TempDir,
    cache: PathBuf,
}

pub(crate) struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    /// Shares a cache with the other tests, so that each program compiles once.
    pub(crate) fn new() -> Self {
        Self { folder: TempDir::new().unwrap(), cache: cache_of_this_build() }
    }

    /// For tests that look at what is cached.
    pub(crate) fn with_own_cache() -> Self {
        let folder = TempDir::new().unwrap();
        Self { cache: folder.path().join(".cache"), folder }
    }

    pub(crate) fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub(crate) fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub(crate) fn write_executable(&self, relative: &str, contents: impl AsRef<[u8]>) -> &Self {
        self.write(relative, contents);
        fs::set_permissions(self.path(relative), fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    pub(crate) fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// The first file of this name within the folder.
    pub(crate) fn find(&self, folder: &str, name: &str) -> PathBuf {
        let mut entries = walkdir::WalkDir::new(self.path(folder)).into_iter().flatten();
        entries.find(|entry| entry.file_name() == name).unwrap().into_path()
    }

    /// Copies the files of a folder, with their modes.
    pub(crate) fn copy_from(&self, folder: &Path) -> &Self {
        for entry in walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap) {
            let copy = self.folder.path().join(entry.path().strip_prefix(folder).unwrap());
            if entry.file_type().is_dir() {
                fs::create_dir_all(copy).unwrap();
            } else {
                fs::copy(entry.path(), copy).unwrap();
            }
        }
        self
    }

    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(JUDGE);
        command.args(args);
        command
    }

    /// A line for the shell, which finds this build as `judge`.
    pub(crate) fn shell(&self, line: &str) -> Command {
        let mut path = Path::new(JUDGE).parent().unwrap().as_os_str().to_owned();
        path.push(":");
        path.push(std::env::var_os("PATH").unwrap_or_default());
        let mut command = self.program("sh");
        command.args(["-c", line]).env("PATH", path);
        command
    }

    fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).stdin(Stdio::null());
        command.env("JUDGE_CACHE_DIR", &self.cache).env("JUDGE_LANGUAGES", "").env("NO_COLOR", "1");
        command.env("XDG_CONFIG_HOME", self.path(".config"));
        command
    }

    pub(crate) fn judge(&self, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(args))
    }
}

/// No test may pass on what another build of `judge` left, so those caches are removed.
pub(crate) fn cache_of_this_build() -> PathBuf {
    let caches = Path::new(env!("CARGO_TARGET_TMPDIR")).join("caches");
    let built = Path::new(JUDGE).metadata().unwrap().modified().unwrap();
    let own =
        caches.join(built.duration_since(std::time::UNIX_EPOCH).unwrap().as_nanos().to_string());
    for other in fs::read_dir(&caches).into_iter().flatten().flatten() {
        if other.path() != own {
            let _ = fs::remove_dir_all(other.path());
        }
    }
    own
}

impl Outcome {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that stdout or stderr contains the text.
    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        let found = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(found, "no {text:?} in\nstdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| {
            panic!("{error}\nstdout:\n{}\nstderr:\n{}", self.stdout, self.stderr)
        })
    }
}

/// Whether the programs are on `PATH`. If not, the caller skips its test and this says so.
pub(crate) fn have(programs: &[&str]) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let on_path =
        |program: &&str| std::env::split_paths(&path).any(|folder| folder.join(program).is_file());
    match programs.iter().find(|program| !on_path(program)) {
        Some(missing) => skip(&format!("{missing} is not installed")),
        None => return true,
    }
    false
}

/// Reports a skipped test, or fails it where `JUDGE_TEST_NO_SKIP` is set, as in CI.
pub(crate) fn skip(reason: &str) {
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    assert!(std::env::var_os("JUDGE_TEST_NO_SKIP").is_none(), "{test} cannot run: {reason}");
    // Written directly, since the test harness hides `eprintln!`.
    let _ = writeln!(std::io::stderr(), "skipped {test}: {reason}");
}
