//! A built program, and one run of it in the sandbox.

use std::fs;
use std::io::Write;
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::{Arc, Mutex};

use judge_sandbox::{Cell, Entry, Launch, Usage, View};
use rustix::process::Resource;

use super::Engine;
use super::build::{EXECUTABLE, Language};
use super::descriptors::{Form, duplicate, memory_file, private_copy};
use super::facts::Allowance;
use super::ran::Ran;
use crate::data::Data;
use crate::digest::Digest;
use crate::error::{Error, Explain, Result};
use crate::lock;
use crate::source::SourceFile;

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
    pub program: &'a Program,
    cell: Option<Cell>,
    is_idle: bool,
    pub allowance: Allowance,
    pub stderr: Data,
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
        let binary = self.view.program.as_ref()?.join(command.strip_prefix("{program}/")?);
        fs::read(binary).ok().map(|bytes| Digest::of(&bytes))
    }

    fn launch(&self, cell: &Cell, job: Job, stdio: [OwnedFd; 3]) -> Launch {
        const MAX_RUNTIME_STACK_KIB: u64 = 1 << 20;
        let limits = job.allowance.limits();
        let heap_mib = job.allowance.heap_mib();
        let host_stack_kib = host_stack_kib().unwrap_or(u64::MAX);
        let fill = |word: &String| match word.contains('{') {
            false => word.clone(),
            true => word
                .replace("{heap_mib}", &heap_mib.to_string())
                // A little less than there is, so that the runtime notices an overflow before the kernel does.
                .replace(
                    "{stack_kib}",
                    &(limits.stack_kib.min(MAX_RUNTIME_STACK_KIB).min(host_stack_kib) / 32 * 31)
                        .to_string(),
                )
                .replace("{program}", &cell.program_folder().to_string_lossy()),
        };
        let mut args: Vec<String> = self.command.iter().map(fill).collect();
        let executable = args.first().cloned().unwrap_or_default();
        if let (Some(name), Some(first)) = (&self.argv0, args.first_mut()) {
            first.clone_from(name);
        }
        args.extend(
            job.paths
                .iter()
                .map(|name| cell.working_folder().join(name).to_string_lossy().into_owned()),
        );
        args.extend(job.args);

        let mut entries = job.entries;
        for name in &self.links {
            if !entries.iter().any(|(path, _)| Path::new(path).starts_with(name)) {
                entries.push((name.clone(), Entry::Link(cell.program_folder().join(name))));
            }
        }
        let env = self.env.iter().cloned().chain(["LANG=C.UTF-8".to_owned()]).collect();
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
            self.entries.push((source.path.clone(), Entry::File(file.into())));
        }
        Ok(self)
    }

    pub async fn place(&mut self, path: &str, data: &Data, form: Form) -> Result<()> {
        self.entries.push((path.to_owned(), Entry::File(private_copy(data, form).await?)));
        Ok(())
    }
}

impl Engine {
    /// Runs a program to its end, with its output in memory. The caller holds a slot.
    pub(super) async fn run<'a>(&self, program: &'a Program, job: Job) -> Result<Ran<'a>> {
        let stdout = memory_file()?;
        let mut lease = self.launch(program, job, duplicate(&stdout)?, |_| {}).await?;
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
            None => self.sandbox.cell(&program.view).await.cannot("start the sandbox")?,
        };
        let stderr = if job.merge_stderr { duplicate(&stdout)?.into() } else { memory_file()? };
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

impl<'a> Lease<'a> {
    pub fn cell(&mut self) -> Result<&mut Cell> {
        self.cell.as_mut().ok_or_else(|| Error::judge("the sandbox is gone"))
    }

    pub async fn next_event(&mut self) -> Result<judge_sandbox::Event> {
        let name = &self.program.name;
        self.cell()?.next_event().await.or_else(|error| match error.raw_os_error() {
            Some(_) => Err(error).cannot(&format!("execute {name}")),
            None => Err(error).cannot(&format!("run {name} in the sandbox")),
        })
    }

    pub fn ended(mut self, usage: Usage, folder: Option<OwnedFd>) -> Ran<'a> {
        self.is_idle = true;
        Ran { usage, stdout: Data::empty(), folder, lease: self }
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        if self.is_idle {
            lock(&self.program.idle).extend(self.cell.take());
        }
    }
}
