//! What an ended run used, and what it left behind.

use std::fs::File;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use judge_languages::crash;
use judge_model::decide::Fault;
use judge_model::{Data, Explain, Result, Verdict, ignored_files, text};
use judge_sandbox::{Exit, Stop, Usage};

use super::descriptors::memory_file;
use super::lease::Lease;
use super::program::Program;
use super::{disk_space, host};

pub(crate) struct FinishedRun<'a> {
    pub usage: Usage,
    /// Empty in a dialogue.
    pub stdout: Data,
    pub folder: Option<OwnedFd>,
    /// Keeps the next run from emptying the folder.
    pub lease: Lease<'a>,
}

impl<'a> FinishedRun<'a> {
    pub(crate) fn new(mut lease: Lease<'a>, usage: Usage, folder: Option<OwnedFd>) -> Self {
        lease.is_idle = true;
        Self { usage, stdout: Data::empty(), folder, lease }
    }

    /// Its fault; for a crash, with the line and the error that stderr names.
    pub(crate) fn explained_fault(&self, stderr: &str) -> Option<Fault> {
        let mut fault = self.fault()?;
        if fault.verdict == Verdict::Rte {
            fault.message += &crash::describe(stderr, &self.program().source_names);
            if self.lease.limits.has_small_stack {
                fault.message += " (with a smaller stack, after it had exceeded the memory limit)";
            }
            if let Some(cause) =
                host::silent_cause(&self.lease.limits).filter(|_| !crash::names_error(stderr))
            {
                return Some(Fault::new(Verdict::Je, fault.message + &cause));
            }
        }
        Some(fault)
    }

    pub(crate) fn program(&self) -> &Program {
        self.lease.program
    }

    pub(crate) fn fault(&self) -> Option<Fault> {
        let fault = self.lease.limits.fault(&self.usage);
        if let Some(cause) = self.hosts_cause(fault.as_ref()) {
            let what = match fault {
                Some(fault) if fault.verdict != Verdict::Ole => fault.message,
                _ => "could not write all its output".to_owned(),
            };
            return Some(Fault::new(Verdict::Je, what + &cause));
        }
        let mut fault = fault?;
        // A runtime whose heap is capped gives up before its resident set passes the limit.
        let marker = self.program().runtime.out_of_memory.as_ref();
        let has_crashed = self.usage.stop.is_none() && self.usage.exit != Exit::Code(0);
        if has_crashed
            && matches!(fault.verdict, Verdict::Rte | Verdict::Tle)
            && marker.is_some_and(|marker| self.stderr().contains(marker))
        {
            let limit = self.lease.limits.memory_mib;
            let message = format!("asked for more heap than the limit of {limit} MiB can hold");
            return Some(Fault { is_heap_full: true, ..Fault::new(Verdict::Mle, message) });
        }
        if let Some(quick) = self.program().runtime.quick_start.as_ref().filter(|_| has_crashed) {
            let stderr = self.stderr();
            fault.lacks_full_start = quick.lacks.iter().any(|sign| stderr.contains(sign));
        }
        Some(fault)
    }

    /// A limit of the machine's that may have ended the run before it passed one of its own.
    fn hosts_cause(&self, fault: Option<&Fault>) -> Option<String> {
        let (limits, usage) = (&self.lease.limits, &self.usage);
        let verdict = fault.map(|fault| fault.verdict);
        if let Some(cause) = disk_space::cause(verdict.unwrap_or(Verdict::Ac), usage) {
            return Some(cause);
        }
        match verdict {
            // The JVM explains on stdout why it cannot start.
            Some(Verdict::Rte) => host::cause(limits, usage, || {
                self.stderr() + &text::printable(self.stdout.head(300).unwrap_or_default())
            }),
            Some(Verdict::Ole) if usage.output_bytes > limits.output_bytes() => None,
            Some(Verdict::Tle) if usage.stop == Some(Stop::Wall) => {
                host::cause(limits, usage, String::new)
            }
            None | Some(Verdict::Ole) => host::cause(limits, usage, String::new),
            Some(_) => None,
        }
    }

    /// Whether it failed by a kill that the judge did not send.
    pub(crate) fn was_killed(&self) -> bool {
        self.fault().is_some_and(|fault| fault.is_killed)
    }

    /// The exit code, if it ended by itself within its limits.
    pub(crate) fn exit_code(&self) -> Option<i32> {
        let within_limits = self.usage.stop.is_none()
            && self.fault().is_none_or(|fault| fault.verdict == Verdict::Rte);
        match self.usage.exit {
            Exit::Code(code) if within_limits => Some(code),
            _ => None,
        }
    }

    /// The start and the end of stderr, escaped.
    pub(crate) fn stderr(&self) -> String {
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
            let entries = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().flatten();
            entries.filter_map(move |entry| {
                let relative = entry.path().strip_prefix(&root).ok()?.to_owned();
                (entry.file_type().is_file() || entry.file_type().is_symlink())
                    .then_some((relative, entry))
            })
        })
    }

    /// A copy of each regular file in the working folder whose path `wanted` takes.
    pub(crate) fn files(&self, wanted: impl Fn(&str) -> bool) -> Result<Vec<(String, Data)>> {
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
    pub(crate) fn copy_folder(&self, to: &Path) -> Result<()> {
        let is_hidden = |path: &Path| {
            let mut folders = path.parent().into_iter().flatten();
            folders.any(|name| ignored_files::is_hidden_or_ignored(&name.to_string_lossy()))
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
                matches!(part, std::path::Component::Normal(_) | std::path::Component::CurDir)
            });
            if goes_down { std::os::unix::fs::symlink(link, &target) } else { Ok(()) }
        };
        self.walk()
            .filter(|(path, _)| !is_hidden(path))
            .try_for_each(copy)
            .cannot("store a built program")
    }
}

/// Lets a sandbox under another user id reach and run the file.
pub(crate) fn open_to_all(folder: &Path, file: &Path) -> io::Result<()> {
    let mut inside = file.ancestors().take_while(|path| path.starts_with(folder));
    inside.try_for_each(|path| fs::set_permissions(path, fs::Permissions::from_mode(0o755)))
}
