//! A built program, and one run of it in the sandbox.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::OnceLock;

use judge_languages::Layout;
use judge_model::{
    Data, Digest, Explain, Key, Result, SourceFile, Submission, Text, Verdict, text,
};
use judge_sandbox::{Cell, Entry, Launch, PooledProgram, View};

use super::descriptors::{memory_file, private_copy};
use super::host;
use super::limits::RunLimits;
use crate::language::{EXECUTABLE, Language};
use judge_store::Stored;

/// A program that is ready to run.
pub struct Program {
    pub name: String,
    pub language: String,
    /// Covers the source, the compiler and the flags.
    pub digest: Digest,
    pub(crate) command: Vec<String>,
    pub(crate) argv0: Option<String>,
    pub(crate) env: Vec<String>,
    pub(crate) view: View,
    /// Paths in the program's folder that also appear in the working folder, under their last names.
    pub(crate) links: Vec<String>,
    /// The same for small files, which are copied, so that the program can write to them.
    pub(crate) copies: Vec<SourceFile>,
    pub(crate) source_names: Vec<String>,
    /// What the task's referees find in their working folder.
    pub(crate) submitted: Vec<SourceFile>,
    /// The submission and its files' places, if unit tests run it, for their other runs.
    pub(crate) under_test: Option<Box<(Submission, Layout)>>,
    /// Whether it may open `/dev/stdout` or the like, and so needs pipes.
    pub(crate) may_reopen_streams: bool,
    /// The name of a source that is not UTF-8.
    pub(crate) foreign_source: Option<String>,
    /// Words to follow a failure that the sandbox's level may have caused.
    pub(crate) missing_layer: Option<String>,
    pub(crate) runtime: Language,
    /// It shares cells only with programs for which this is equal.
    pub(crate) cell_kind: Digest,
    /// Whether it is CPython, which need not start anew for each run.
    pub(crate) is_warm: bool,
    /// Whether it is a script whose syntax check was left out.
    pub(crate) is_unchecked: bool,
    /// By test, if it is no program but the outputs of one.
    pub(crate) outputs: Option<BTreeMap<String, Data>>,
    pooled: OnceLock<PooledProgram>,
    /// Keeps its files from being evicted.
    pub(crate) stored: Vec<Stored>,
}

/// What one run needs besides the program.
pub(crate) struct Invocation {
    /// The first arguments: names in the working folder, passed as absolute paths.
    pub paths: Vec<String>,
    pub args: Vec<String>,
    pub stdin: Option<OwnedFd>,
    /// In place of a file in memory.
    pub stderr: Option<OwnedFd>,
    pub entries: Vec<(String, Entry)>,
    pub fifos: Vec<(String, OwnedFd)>,
    pub limits: RunLimits,
    pub keep_folder: bool,
    pub merge_stderr: bool,
    /// Whether a report will show its memory. If not, only the limit matters.
    pub reports_memory: bool,
}

impl Program {
    pub(crate) fn new(name: &str, digest: Digest, command: Vec<String>, view: View) -> Self {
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
            submitted: Vec::new(),
            under_test: None,
            runtime: Language::default(),
            cell_kind: digest,
            is_warm: false,
            is_unchecked: false,
            outputs: None,
            pooled: OnceLock::new(),
            copies: Vec::new(),
            stored: Vec::new(),
            may_reopen_streams: false,
            foreign_source: None,
            missing_layer: None,
        }
    }

    /// The hash of the machine code, where the command is one compiled file.
    pub fn binary_digest(&self) -> Option<Digest> {
        let [command] = &self.command[..] else {
            return None;
        };
        let binary = self.view.program.as_ref()?.join(command.strip_prefix("{program}/")?);
        fs::read(binary).ok().map(|bytes| Digest::of(&bytes))
    }

    /// This program with `args`, and then the command of `inner`, for it to start in its own sandbox.
    pub fn around(&self, args: &[&str], inner: &Self) -> Self {
        let folder = inner.view.program.clone().unwrap_or_default();
        let placed = |word: &String| word.replace("{program}", &literal(&folder.to_string_lossy()));
        let mut command = self.command.clone();
        command.extend(args.iter().map(|arg| literal(arg)).chain(inner.command.iter().map(placed)));
        let mut view = self.view.clone();
        view.readable.extend(inner.view.readable.iter().chain(&inner.view.program).cloned());
        view.readable.sort();
        view.readable.dedup();
        let digest = Key::new("around").add_value((self.digest, args, inner.digest)).finish();
        let name = |entry: &str| entry.split('=').next().map(str::to_owned);
        let mut env = Vec::from_iter(inner.env.iter().map(placed));
        let is_new = |own: &&String| inner.env.iter().all(|entry| name(entry) != name(own));
        env.extend(self.env.iter().filter(is_new).cloned());
        Self { env, links: self.links.clone(), ..Self::new(&self.name, digest, command, view) }
    }

    /// Fails if its files were changed or deleted in the cache.
    pub(crate) fn check_cache(&self) -> Result<()> {
        self.stored.iter().try_for_each(Stored::check)
    }

    pub(crate) fn can_save_memory(&self) -> bool {
        self.is_warm || !self.runtime.low_memory_env.is_empty()
    }

    /// Whether its runtime reports a stack overflow, if the stack is small enough to overflow.
    pub(crate) fn can_have_small_stack(&self) -> bool {
        self.runtime.low_memory_stack_percent.is_some()
    }

    pub(crate) fn how_to_flush(&self) -> &str {
        let any = "fflush(stdout) in C, std::endl in C++ or flush() in Rust";
        self.runtime.flush.as_deref().unwrap_or(any)
    }

    pub(crate) fn missing_layer_after(&self, verdict: Verdict) -> Option<&str> {
        self.missing_layer.as_deref().filter(|_| matches!(verdict, Verdict::Wa | Verdict::Rte))
    }

    pub(super) fn pooled(&self) -> &PooledProgram {
        self.pooled.get_or_init(|| {
            PooledProgram::new(self.view.clone(), self.cell_kind.to_string().as_bytes())
        })
    }

    pub(super) fn launch(&self, cell: &Cell, job: Invocation, stdio: [OwnedFd; 3]) -> Launch {
        const MAX_RUNTIME_STACK_KIB: u64 = 1 << 20;
        let limits = job.limits.limits();
        let heap_mib = job.limits.heap_mib();
        let host_stack_kib = host::stack_kib().unwrap_or(u64::MAX);
        let mut stack_kib = limits.stack_kib.min(MAX_RUNTIME_STACK_KIB).min(host_stack_kib);
        if let Some(percent) = self.runtime.low_memory_stack_percent
            && job.limits.has_small_stack
        {
            stack_kib = stack_kib.min(limits.memory_kib / 100 * u64::from(percent));
        }
        let fill = |word: &String| {
            if !word.contains('{') {
                word.clone()
            } else {
                word.replace("{heap_mib}", &heap_mib.to_string())
                    // A little less than there is, so that the runtime notices an overflow before the kernel does.
                    .replace("{stack_kib}", &(stack_kib / 32 * 31).to_string())
                    .replace("{program}", &literal(&cell.program_folder().to_string_lossy()))
                    .replace("{work}", &literal(&cell.working_folder().to_string_lossy()))
                    .replace(BRACE, "{")
            }
        };
        let mut args: Vec<String> = self.command.iter().map(fill).collect();
        let executable = args.first().cloned().unwrap_or_default();
        if let (Some(name), Some(first)) = (&self.argv0, args.first_mut()) {
            first.clone_from(name);
        }
        if let Some(quick) = &self.runtime.quick_start
            && job.limits.starts_quickly
        {
            args.splice(1..1, quick.flags.iter().cloned());
        }
        args.extend(
            job.paths
                .iter()
                .map(|name| cell.working_folder().join(name).to_string_lossy().into_owned()),
        );
        args.extend(job.args);

        let mut entries = job.entries;
        for target in &self.links {
            let name = text::leaf(target);
            let mut taken = entries.iter().map(|(path, _)| path).chain(&job.paths);
            if !taken.any(|path| Path::new(path).starts_with(name)) {
                entries.push((name.to_owned(), Entry::Link(cell.program_folder().join(target))));
            }
        }
        let mut env = Vec::from_iter(self.env.iter().map(fill));
        env.extend(["LANG=C.UTF-8", "USER=nobody", "LOGNAME=nobody"].map(str::to_owned));
        if job.limits.saves_memory {
            env.extend(
                self.runtime
                    .low_memory_env
                    .iter()
                    .map(|(name, value)| format!("{name}={}", fill(value))),
            );
        }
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
            may_fork: self.is_warm && !job.limits.saves_memory && job.fifos.is_empty(),
            needs_exact_peak: job.reports_memory,
            fifos: job.fifos,
        }
    }
}

const BRACE: &str = "{brace}";

/// Text, such as a file's name, as part of a command in which no placeholder is found.
pub(crate) fn literal(text: &str) -> String {
    text.replace('{', BRACE)
}

impl Invocation {
    pub(crate) fn new(limits: RunLimits) -> Self {
        Self {
            paths: Vec::new(),
            args: Vec::new(),
            stdin: None,
            stderr: None,
            entries: Vec::new(),
            fifos: Vec::new(),
            limits,
            keep_folder: false,
            merge_stderr: false,
            reports_memory: true,
        }
    }

    /// Places the files whose paths are still free.
    pub(crate) fn with_sources(mut self, files: &[SourceFile]) -> Result<Self> {
        for source in files {
            let mut taken = self
                .entries
                .iter()
                .map(|(path, _)| path)
                .chain(self.fifos.iter().map(|(name, _)| name));
            if taken.any(|path| Path::new(path).starts_with(&source.path)) {
                continue;
            }
            let mut file = memory_file()?;
            let mode = fs::Permissions::from_mode(if source.executable { 0o755 } else { 0o644 });
            file.write_all(&source.contents)
                .and_then(|()| file.set_permissions(mode))
                .cannot("hold a source in memory")?;
            self.entries.push((source.path.clone(), Entry::File(file.into())));
        }
        Ok(self)
    }

    /// Its path is the next argument.
    pub(crate) fn give_fifo(&mut self, name: String, handle: OwnedFd) {
        self.paths.push(name.clone());
        self.fifos.push((name, handle));
    }

    pub(crate) async fn place(&mut self, path: &str, data: &Data, text: Text) -> Result<()> {
        self.entries.push((path.to_owned(), Entry::File(private_copy(data, text).await?)));
        Ok(())
    }
}
