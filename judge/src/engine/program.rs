//! A built program, and one run of it in the sandbox.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use judge_sandbox::{Cell, Entry, Exit, Launch, Usage, View};
use rustix::fs::{MemfdFlags, SealFlags};
use rustix::process::Resource;

use super::build::{EXECUTABLE, Language, open_to_all};
use super::facts::{Allowance, Fault};
use super::{Engine, blocking_if_large};
use crate::data::Data;
use crate::digest::Digest;
use crate::error::{Error, Explain, Result};
use crate::source::SourceFile;
use crate::verdict::Verdict;
use crate::{lock, text};

/// A program that is ready to run. Keep it for many runs: it holds warm sandboxes.
pub(crate) struct Program {
    pub name: String,
    pub language: String,
    /// Covers the source, the compiler and the flags.
    pub digest: Digest,
    pub(super) command: Vec<String>,
    pub(super) argv0: Option<String>,
    pub(super) env: Vec<String>,
    pub(super) view: View,
    /// Entries of the program's folder that also appear in the working folder.
    pub(super) links: Vec<String>,
    pub(super) source_names: Vec<String>,
    pub(super) runtime: Language,
    idle: Mutex<Vec<Cell>>,
}

/// What one run needs besides the program.
pub(super) struct Job {
    /// The first arguments: names in the working folder, passed as absolute paths.
    pub paths: Vec<&'static str>,
    pub args: Vec<String>,
    pub stdin: Option<OwnedFd>,
    pub entries: Vec<(String, Entry)>,
    pub allowance: Allowance,
    pub keep_folder: bool,
    pub merge_stderr: bool,
}

/// A sandbox on loan from its program. It goes back only after a run has ended in it.
pub(super) struct Lease<'a> {
    program: &'a Program,
    cell: Option<Cell>,
    is_idle: bool,
    allowance: Allowance,
    stderr: Data,
}

/// A run that has ended.
pub(super) struct Ran<'a> {
    pub usage: Usage,
    /// Empty in a dialogue.
    pub stdout: Data,
    folder: Option<OwnedFd>,
    /// Keeps the next run from emptying the folder.
    lease: Lease<'a>,
}

impl Program {
    pub(super) fn new(name: &str, digest: Digest, command: Vec<String>, view: View) -> Self {
        Self {
            name: name.to_owned(),
            language: EXECUTABLE.to_owned(),
            digest,
            command,
            argv0: None,
            env: Vec::new(),
            view,
            links: Vec::new(),
            source_names: Vec::new(),
            runtime: Language::default(),
            idle: Mutex::default(),
        }
    }

    /// The hash of the machine code, where the command is one compiled file.
    pub(crate) fn binary_digest(&self) -> Option<Digest> {
        let [command] = &self.command[..] else {
            return None;
        };
        let binary = self
            .view
            .program
            .as_ref()?
            .join(command.strip_prefix("{program}/")?);
        fs::read(binary).ok().map(|bytes| Digest::of(&bytes))
    }

    fn launch(&self, cell: &Cell, job: Job, stdio: [OwnedFd; 3]) -> Launch {
        /// What the JVM and V8 need beside their heaps.
        const RUNTIME_MIB: u64 = 48;
        const MAX_RUNTIME_STACK_KIB: u64 = 1 << 20;
        let limits = job.allowance.limits();
        let memory_mib = job.allowance.memory_mib;
        let host_stack_kib = host_stack_kib().unwrap_or(u64::MAX);
        let fill = |word: &String| match word.contains('{') {
            false => word.clone(),
            true => word
                .replace(
                    "{heap_mib}",
                    &memory_mib
                        .saturating_sub(RUNTIME_MIB)
                        .max(memory_mib / 2)
                        .max(8)
                        .to_string(),
                )
                // A little less than there is, so that the runtime notices an overflow before the kernel does.
                .replace(
                    "{stack_kib}",
                    &(limits
                        .stack_kib
                        .min(MAX_RUNTIME_STACK_KIB)
                        .min(host_stack_kib)
                        / 32
                        * 31)
                        .to_string(),
                )
                .replace("{program}", &cell.program_folder().to_string_lossy()),
        };
        let mut args: Vec<String> = self.command.iter().map(fill).collect();
        let executable = args.first().cloned().unwrap_or_default();
        if let (Some(name), Some(first)) = (&self.argv0, args.first_mut()) {
            first.clone_from(name);
        }
        args.extend(job.paths.iter().map(|name| {
            cell.working_folder()
                .join(name)
                .to_string_lossy()
                .into_owned()
        }));
        args.extend(job.args);

        let mut entries = job.entries;
        for name in &self.links {
            if !entries
                .iter()
                .any(|(path, _)| Path::new(path).starts_with(name))
            {
                entries.push((name.clone(), Entry::Link(cell.program_folder().join(name))));
            }
        }
        let env = self
            .env
            .iter()
            .cloned()
            .chain(["LANG=C.UTF-8".to_owned()])
            .collect();
        Launch {
            executable,
            args,
            env,
            stdio,
            entries,
            limits,
            core: None,
            dialogue: None,
            keep_folder: job.keep_folder,
        }
    }
}

/// The host's hard limit on the stack, if it has one.
pub(super) fn host_stack_kib() -> Option<u64> {
    static LIMIT: std::sync::LazyLock<Option<u64>> =
        std::sync::LazyLock::new(|| rustix::process::getrlimit(Resource::Stack).maximum);
    LIMIT.map(|bytes| bytes >> 10)
}

impl Job {
    pub fn new(allowance: Allowance) -> Self {
        Self {
            paths: Vec::new(),
            args: Vec::new(),
            stdin: None,
            entries: Vec::new(),
            allowance,
            keep_folder: false,
            merge_stderr: false,
        }
    }

    pub fn with_sources(mut self, files: &[SourceFile]) -> Result<Self> {
        for source in files {
            let mut file = memory_file()?;
            let mode = fs::Permissions::from_mode(if source.executable { 0o755 } else { 0o644 });
            file.write_all(&source.contents)
                .and_then(|()| file.set_permissions(mode))
                .cannot("hold a source in memory")?;
            self.entries
                .push((source.path.clone(), Entry::File(file.into())));
        }
        Ok(self)
    }

    pub async fn place(&mut self, path: &str, data: &Data, form: Form) -> Result<()> {
        self.entries.push((
            path.to_owned(),
            Entry::File(private_copy(data, form).await?),
        ));
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    AsItIs,
    /// With CRLF, a BOM and the last newline mended.
    Clean,
}

pub(super) fn memory_file() -> Result<File> {
    let file = rustix::fs::memfd_create("data", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING);
    Ok(file.cannot("make a file in memory")?.into())
}

/// A sealed copy. A descriptor of the real file would tell the program the
/// test's name, and let it change the file's mode or open it again for writing.
pub(super) async fn private_copy(data: &Data, form: Form) -> Result<OwnedFd> {
    let data = data.clone();
    blocking_if_large(data.size()?, move || {
        let mut file = memory_file()?;
        match form {
            Form::Clean => drop(data.write_clean(&mut file)?),
            Form::AsItIs => drop(
                io::copy(
                    &mut io::BufReader::with_capacity(64 << 10, data.reader()?),
                    &mut file,
                )
                .at(data.location())?,
            ),
        }
        let seals = SealFlags::FUTURE_WRITE | SealFlags::GROW | SealFlags::SHRINK | SealFlags::SEAL;
        let sealed = rustix::fs::fcntl_add_seals(&file, seals).map_err(io::Error::from);
        sealed
            .and_then(|()| file.rewind())
            .cannot("seal a file in memory")?;
        Ok(file.into())
    })
    .await
}

impl Engine {
    /// Runs a program to its end, with its output in memory. The caller holds a slot.
    pub(super) async fn run<'a>(&self, program: &'a Program, job: Job) -> Result<Ran<'a>> {
        let stdout = memory_file()?;
        let mut lease = self
            .launch(program, job, duplicate(&stdout)?, |_| {})
            .await?;
        loop {
            if let judge_sandbox::Event::Ended(usage, folder) = lease.next_event().await? {
                return Ok(Ran {
                    stdout: Data::Open(Arc::new(stdout)),
                    ..lease.ended(usage, folder)
                });
            }
        }
    }

    pub(super) async fn launch<'a>(
        &self,
        program: &'a Program,
        mut job: Job,
        stdout: OwnedFd,
        adjust: impl FnOnce(&mut Launch),
    ) -> Result<Lease<'a>> {
        let warm = lock(&program.idle).pop();
        let mut cell = match warm {
            Some(cell) => cell,
            None => self
                .sandbox
                .cell(&program.view)
                .await
                .cannot("start the sandbox")?,
        };
        let stderr = if job.merge_stderr {
            duplicate(&stdout)?.into()
        } else {
            memory_file()?
        };
        let stdin = match job.stdin.take() {
            Some(stdin) => stdin,
            None => private_copy(&Data::empty(), Form::AsItIs).await?,
        };
        let allowance = job.allowance;
        let mut launch = program.launch(&cell, job, [stdin, stdout, duplicate(&stderr)?]);
        adjust(&mut launch);
        cell.start(launch).await.cannot("use the sandbox")?;
        Ok(Lease {
            program,
            cell: Some(cell),
            is_idle: false,
            allowance,
            stderr: Data::Open(Arc::new(stderr)),
        })
    }
}

pub(super) fn duplicate(descriptor: impl std::os::fd::AsFd) -> Result<OwnedFd> {
    descriptor
        .as_fd()
        .try_clone_to_owned()
        .cannot("copy a descriptor")
}

impl<'a> Lease<'a> {
    pub fn program(&self) -> &'a Program {
        self.program
    }

    pub fn cell(&mut self) -> Result<&mut Cell> {
        self.cell
            .as_mut()
            .ok_or_else(|| Error::judge("the sandbox is gone"))
    }

    pub async fn next_event(&mut self) -> Result<judge_sandbox::Event> {
        let name = &self.program.name;
        self.cell()?
            .next_event()
            .await
            .or_else(|error| match error.raw_os_error() {
                Some(_) => Err(error).cannot(&format!("execute {name}")),
                None => Err(error).cannot(&format!("run {name} in the sandbox")),
            })
    }

    pub fn ended(mut self, usage: Usage, folder: Option<OwnedFd>) -> Ran<'a> {
        self.is_idle = true;
        Ran {
            usage,
            stdout: Data::empty(),
            folder,
            lease: self,
        }
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        if self.is_idle {
            lock(&self.program.idle).extend(self.cell.take());
        }
    }
}

impl Ran<'_> {
    pub fn program(&self) -> &Program {
        self.lease.program
    }

    pub fn fault(&self) -> Option<Fault> {
        let fault = self.lease.allowance.fault(&self.usage)?;
        // A runtime whose heap is capped gives up before its resident set passes the limit.
        let marker = self.program().runtime.out_of_memory.as_ref();
        if fault.verdict == Verdict::Rte
            && marker.is_some_and(|marker| self.stderr().contains(marker))
        {
            return Some(Fault::new(
                Verdict::Mle,
                format!(
                    "ran out of heap within the limit of {} MiB",
                    self.lease.allowance.memory_mib
                ),
            ));
        }
        Some(fault)
    }

    /// The exit code, if it ended by itself within its limits.
    pub fn exit_code(&self) -> Option<i32> {
        let within_limits = self.usage.stop.is_none()
            && self
                .fault()
                .is_none_or(|fault| fault.verdict == Verdict::Rte);
        match self.usage.exit {
            Exit::Code(code) if within_limits => Some(code),
            _ => None,
        }
    }

    /// The start and the end of stderr, escaped.
    pub fn stderr(&self) -> String {
        const PART: u64 = 3000;
        let Data::Open(file) = &self.lease.stderr else {
            return String::new();
        };
        let part = |offset, size: u64| {
            let mut bytes = vec![0; size as usize];
            let _ = file.read_exact_at(&mut bytes, offset);
            text::printable(bytes)
        };
        match self.lease.stderr.size().unwrap_or(0) {
            size if size <= 2 * PART => part(0, size),
            size => format!(
                "{}\n… {} bytes left out …\n{}",
                part(0, PART),
                size - 2 * PART,
                part(size - PART, PART)
            ),
        }
    }

    /// Every process is dead by now, so nothing in here can change while it is read.
    fn folder_path(&self) -> Option<PathBuf> {
        Some(format!("/proc/self/fd/{}/.", self.folder.as_ref()?.as_raw_fd()).into())
    }

    /// Regular files and symlinks, by path from the working folder. No link is followed.
    fn walk(&self) -> impl Iterator<Item = (PathBuf, walkdir::DirEntry)> {
        self.folder_path().into_iter().flat_map(|root| {
            let entries = walkdir::WalkDir::new(&root)
                .max_depth(32)
                .sort_by_file_name()
                .into_iter()
                .flatten();
            entries.filter_map(move |entry| {
                let relative = entry.path().strip_prefix(&root).ok()?.to_owned();
                (entry.file_type().is_file() || entry.file_type().is_symlink())
                    .then_some((relative, entry))
            })
        })
    }

    /// A copy of each regular file in the working folder whose path `wanted` takes.
    pub fn files(&self, wanted: impl Fn(&str) -> bool) -> Result<Vec<(String, Data)>> {
        let mut files = Vec::new();
        for (path, entry) in self.walk().filter(|(_, entry)| entry.file_type().is_file()) {
            if let Some(path) = path.to_str().filter(|path| wanted(path))
                && let Ok(mut file) = File::open(entry.path())
            {
                let mut copy = memory_file()?;
                io::copy(&mut file, &mut copy).cannot("read a program's file")?;
                files.push((path.to_owned(), Data::Open(Arc::new(copy))));
            }
        }
        Ok(files)
    }

    /// Copies what a build left, without the hidden folders where tools keep their caches.
    pub fn copy_folder(&self, to: &Path) -> Result<()> {
        let is_hidden = |path: &Path| {
            path.parent().is_some_and(|folders| {
                folders
                    .iter()
                    .any(|name| name.as_encoded_bytes().starts_with(b".") || name == "__pycache__")
            })
        };
        let copy = |(path, entry): (PathBuf, walkdir::DirEntry)| -> io::Result<()> {
            let target = to.join(&path);
            let folder = target.parent().unwrap_or(to);
            fs::create_dir_all(folder)?;
            if entry.file_type().is_file() {
                return fs::copy(entry.path(), &target).and_then(|_| open_to_all(to, &target));
            }
            // The judge reads this folder later, so only a link to a neighbour is safe to keep.
            let link = fs::read_link(entry.path())?;
            let goes_down = link.components().all(|part| {
                matches!(
                    part,
                    std::path::Component::Normal(_) | std::path::Component::CurDir
                )
            });
            if goes_down {
                std::os::unix::fs::symlink(link, &target)
            } else {
                Ok(())
            }
        };
        self.walk()
            .filter(|(path, _)| !is_hidden(path))
            .try_for_each(copy)
            .cannot("store a built program")
    }
}
