//! Finds out whether a program in a dialogue is asleep, and what would wake it.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::{FileExt, MetadataExt};

use super::fifos::{Fifos, FileId, id_of};
use super::procfs::{self, Process, Thread};
use crate::{FifoUse, Stillness, Timestamp, Wait, kernel};

pub(super) struct Listener<'a> {
    /// Name prefixes of threads that only keep house for a runtime.
    quiet_threads: &'a [String],
    stdin: FileId,
    stdout: FileId,
    fifos: &'a Fifos<'a>,
    /// The threads' context switches at the last poll, and since when they have stood.
    unchanged: Option<(u64, Timestamp)>,
}

/// What one thread is blocked in.
#[derive(Clone, Copy)]
struct Blocked {
    wait: Wait,
    timed: bool,
    fifo: Option<usize>,
    is_opening: bool,
}

const UNTIMED: Blocked = Blocked { wait: Wait::Other, timed: false, fifo: None, is_opening: false };
const ON_A_TIMER: Blocked = Blocked { timed: true, ..UNTIMED };

impl<'a> Listener<'a> {
    pub(super) fn new(
        quiet_threads: &'a [String],
        stdio: &[OwnedFd; 3],
        fifos: &'a Fifos<'a>,
    ) -> io::Result<Self> {
        Ok(Self {
            quiet_threads,
            stdin: id_of(&stdio[0])?,
            stdout: id_of(&stdio[1])?,
            fifos,
            unchanged: None,
        })
    }

    pub(super) fn listen(&mut self, processes: &[Process]) -> Option<(Stillness, Option<FifoUse>)> {
        let before = self.unchanged.take();
        let until = Timestamp::now();
        let mut threads = Vec::new();
        for process in processes {
            threads.extend(
                process
                    .threads
                    .iter()
                    .filter(|thread| self.matters(thread))
                    .map(|thread| (process, thread)),
            );
        }
        if threads.is_empty()
            || threads.iter().any(|(_, thread)| matches!(thread.state, b'R' | b'D'))
        {
            return None;
        }
        let mut switches = DefaultHasher::new();
        let (mut whole, mut fifos) = (UNTIMED, FifoUse::default());
        for (process, thread) in threads {
            let file =
                |name| procfs::read(&format!("/proc/{}/task/{}/{name}", process.pid, thread.id));
            let blocked = match file("syscall") {
                Some(call) => self.by_call(process, &call)?,
                // Then only the wall limit can settle a deadlock.
                None if !kernel::shows_waits() => Blocked { wait: Wait::Input, ..ON_A_TIMER },
                None => by_kernel_function(&file("wchan").unwrap_or_default()),
            };
            // Read last, so that a thread that woke during the look shows a change.
            let status = file("status")?;
            if procfs::field(&status, "State:") == Some("R") {
                return None;
            }
            (thread.id, procfs::field(&status, "voluntary_ctxt_switches:")).hash(&mut switches);
            if !kernel::shows_waits() {
                process.own_cpu.hash(&mut switches);
            }
            whole.wait = whole.wait.max(blocked.wait);
            whole.timed |= blocked.timed || expects_alarm(&status);
            fifos.awaited.extend(blocked.fifo);
            fifos.is_opening |= blocked.is_opening;
        }
        let switches = switches.finish();
        let since = before
            .filter(|before| before.0 == switches)
            .map_or_else(Timestamp::now, |before| before.1);
        self.unchanged = Some((switches, since));

        let open = processes
            .iter()
            .map(|process| self.open_files(process))
            .collect::<Option<Vec<_>>>()
            .map(|lists| lists.concat());
        let has_timer = open.iter().flatten().any(|(name, _)| name.contains("timerfd"))
            || processes.iter().any(|process| {
                procfs::read(&format!("/proc/{}/timers", process.pid))
                    .is_some_and(|timers| !timers.is_empty())
            });
        let is_closed = |id| open.as_ref().is_some_and(|open| open.iter().all(|file| file.1 != id));
        let closed = self.fifos.ids().enumerate().filter(|&(_, id)| is_closed(id));
        fifos.closed = closed.map(|(index, _)| index).collect();
        let stillness = Stillness {
            since,
            until,
            wait: whole.wait,
            timed: whole.timed || has_timer,
            closed_stdout: is_closed(self.stdout),
        };
        Some((stillness, (!self.fifos.is_empty()).then_some(fifos)))
    }

    /// Each with the kernel's name for it; `None` if they cannot be seen.
    fn open_files(&self, process: &Process) -> Option<Vec<(String, FileId)>> {
        if process.threads.iter().all(|thread| thread.state == b'Z') {
            return Some(Vec::new());
        }
        let is_handle = |entry: &fs::DirEntry| {
            let number = entry.file_name().to_str().and_then(|name| name.parse().ok());
            number.is_some_and(|number| self.fifos.is_handle(number))
        };
        let describe = |entry: fs::DirEntry| {
            let (name, file) =
                (fs::read_link(entry.path()).ok()?, fs::metadata(entry.path()).ok()?);
            Some((name.to_string_lossy().into_owned(), (file.dev(), file.ino())))
        };
        let entries = fs::read_dir(process.path("fd")).ok()?.flatten();
        entries.filter(|entry| !is_handle(entry)).map(describe).collect()
    }

    fn matters(&self, thread: &Thread) -> bool {
        thread.state != b'Z'
            && !self.quiet_threads.iter().any(|prefix| thread.name.starts_with(prefix))
    }

    /// Reads a line of `/proc/PID/syscall`. `None` if the thread is running after all.
    fn by_call(&self, process: &Process, line: &str) -> Option<Blocked> {
        let mut words = line.split_whitespace();
        let call: libc::c_long = words.next()?.parse().ok()?;
        let args: Vec<u64> = words
            .filter_map(|word| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok())
            .collect();
        let arg = |index: usize| args.get(index).copied().unwrap_or(0);
        let millis = |index| arg(index) as i32 >= 0;
        let on_pipe = |stream, wait| {
            let file = fs::metadata(process.path(&format!("fd/{}", arg(0) as i32)));
            let id = file.ok().map(|file| (file.dev(), file.ino()));
            let fifo = self.fifos.ids().position(|fifo| Some(fifo) == id);
            let is_ours = fifo.is_some() || id == Some(stream);
            if is_ours { Blocked { wait, fifo, ..UNTIMED } } else { UNTIMED }
        };
        // The sets of `poll` and `select` lie in the program's memory; one that has any is taken to hold stdin.
        let polling = |count: u64, timed| Blocked {
            wait: if count > 0 { Wait::Input } else { Wait::Other },
            timed,
            ..UNTIMED
        };
        Some(match call {
            libc::SYS_read | libc::SYS_readv | libc::SYS_splice => on_pipe(self.stdin, Wait::Input),
            libc::SYS_write | libc::SYS_writev => on_pipe(self.stdout, Wait::Output),
            libc::SYS_openat => self.in_open(process, arg(1), arg(2)),
            libc::SYS_futex => Blocked { timed: arg(3) != 0, ..UNTIMED },
            libc::SYS_wait4 | libc::SYS_waitid | libc::SYS_rt_sigsuspend => UNTIMED,
            libc::SYS_ppoll => polling(arg(1), arg(2) != 0),
            libc::SYS_pselect6 => polling(arg(0), arg(4) != 0),
            libc::SYS_epoll_pwait => self.in_epoll(process, arg(0), millis(3)),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_open => self.in_open(process, arg(0), arg(1)),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_pause => UNTIMED,
            #[cfg(target_arch = "x86_64")]
            libc::SYS_poll => polling(arg(1), millis(2)),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_select => polling(arg(0), arg(4) != 0),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_epoll_wait => self.in_epoll(process, arg(0), millis(3)),
            _ => ON_A_TIMER,
        })
    }

    fn in_open(&self, process: &Process, path_address: u64, flags: u64) -> Blocked {
        let mut path = [0; 4096];
        let read =
            File::open(process.path("mem")).and_then(|it| it.read_at(&mut path, path_address));
        let path = path[..read.unwrap_or(0)].split(|&byte| byte == 0).next();
        let reads = flags as i32 & libc::O_ACCMODE == libc::O_RDONLY;
        let wait = if reads { Wait::Input } else { Wait::Output };
        match path.and_then(|path| self.fifos.at_path(path)) {
            None => ON_A_TIMER,
            fifo => Blocked { wait, fifo, is_opening: true, ..UNTIMED },
        }
    }

    fn in_epoll(&self, process: &Process, descriptor: u64, timed: bool) -> Blocked {
        let watched = procfs::read(&process.path(&format!("fdinfo/{}", descriptor as i32)))
            .unwrap_or_default();
        let wait = [(self.stdout, Wait::Output), (self.stdin, Wait::Input)]
            .into_iter()
            .chain(self.fifos.ids().map(|fifo| (fifo, Wait::Input)))
            .find(|((_, inode), _)| watched.contains(&format!(" ino:{inode:x} ")))
            .map_or(Wait::Other, |(_, wait)| wait);
        Blocked { wait, timed, ..UNTIMED }
    }
}

/// For hosts that hide a thread's system call, as Yama can. Timeouts do not show here.
fn by_kernel_function(name: &str) -> Blocked {
    match name {
        _ if name.contains("pipe_read") => Blocked { wait: Wait::Input, ..UNTIMED },
        _ if name.contains("pipe_write") => Blocked { wait: Wait::Output, ..UNTIMED },
        _ if name.contains("poll") || name.contains("select") => {
            Blocked { wait: Wait::Input, ..ON_A_TIMER }
        }
        "wait_for_partner" | "fifo_open" => {
            Blocked { wait: Wait::Input, is_opening: true, ..UNTIMED }
        }
        "do_wait" => UNTIMED,
        _ => ON_A_TIMER,
    }
}

/// A pending `alarm` shows nowhere, but a handler for it does.
fn expects_alarm(status: &str) -> bool {
    let caught =
        procfs::field(status, "SigCgt:").and_then(|mask| u64::from_str_radix(mask, 16).ok());
    caught.is_some_and(|mask| mask & (1 << (libc::SIGALRM - 1)) != 0)
}
