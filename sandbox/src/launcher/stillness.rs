//! Finds out whether a program in a dialogue is asleep, and what would wake it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::fd::OwnedFd;

use super::procfs::{self, Process, Thread};
use crate::{Stillness, Timestamp, Wait};

pub struct Listener<'a> {
    /// Name prefixes of threads that only keep house for a runtime.
    quiet_threads: &'a [String],
    stdin: u64,
    stdout: u64,
    /// The threads' context switches at the last poll, and since when they have stood.
    unchanged: Option<(u64, Timestamp)>,
}

/// What one thread is blocked in.
#[derive(Clone, Copy)]
struct Blocked {
    wait: Wait,
    timed: bool,
}

const ON_A_TIMER: Blocked = Blocked { wait: Wait::Other, timed: true };

impl<'a> Listener<'a> {
    pub fn new(quiet_threads: &'a [String], stdio: &[OwnedFd; 3]) -> io::Result<Self> {
        let inode = |stream| rustix::fs::fstat(stream).map(|stat| stat.st_ino);
        Ok(Self {
            quiet_threads,
            stdin: inode(&stdio[0])?,
            stdout: inode(&stdio[1])?,
            unchanged: None,
        })
    }

    pub fn listen(&mut self, processes: &[Process]) -> Option<Stillness> {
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
        let mut whole = Blocked { wait: Wait::Other, timed: false };
        for (process, thread) in threads {
            let file =
                |name| procfs::read(&format!("/proc/{}/task/{}/{name}", process.pid, thread.id));
            let blocked = match file("syscall") {
                Some(call) => self.by_call(process, &call)?,
                None => by_kernel_function(&file("wchan").unwrap_or_default()),
            };
            // Read last, so that a thread that woke during the look shows a change.
            let status = file("status")?;
            if procfs::field(&status, "State:") == Some("R") {
                return None;
            }
            (thread.id, procfs::field(&status, "voluntary_ctxt_switches:")).hash(&mut switches);
            whole.wait = whole.wait.max(blocked.wait);
            whole.timed |= blocked.timed || expects_alarm(&status);
        }
        let switches = switches.finish();
        let since = before
            .filter(|before| before.0 == switches)
            .map_or_else(Timestamp::now, |before| before.1);
        self.unchanged = Some((switches, since));

        let open: Option<Vec<String>> = processes
            .iter()
            .map(open_files)
            .collect::<Option<Vec<_>>>()
            .map(|lists| lists.concat());
        let has_timer = open.iter().flatten().any(|file| file.contains("timerfd"))
            || processes.iter().any(|process| {
                procfs::read(&format!("/proc/{}/timers", process.pid))
                    .is_some_and(|timers| !timers.is_empty())
            });
        Some(Stillness {
            since,
            until,
            wait: whole.wait,
            timed: whole.timed || has_timer,
            closed_stdout: open.is_some_and(|open| !open.contains(&pipe_name(self.stdout))),
        })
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
        let on_pipe = |inode, wait| {
            let file = std::fs::read_link(process.path(&format!("fd/{}", arg(0) as i32)));
            let is_ours = file.is_ok_and(|file| file.as_os_str() == &*pipe_name(inode));
            Blocked { wait: if is_ours { wait } else { Wait::Other }, timed: false }
        };
        // The sets of `poll` and `select` lie in the program's memory; one that has any is taken to hold stdin.
        let polling = |count: u64, timed| Blocked {
            wait: if count > 0 { Wait::Input } else { Wait::Other },
            timed,
        };
        let untimed = Blocked { wait: Wait::Other, timed: false };
        Some(match call {
            libc::SYS_read | libc::SYS_readv | libc::SYS_splice => on_pipe(self.stdin, Wait::Input),
            libc::SYS_write | libc::SYS_writev => on_pipe(self.stdout, Wait::Output),
            libc::SYS_futex => Blocked { timed: arg(3) != 0, ..untimed },
            libc::SYS_wait4 | libc::SYS_waitid | libc::SYS_rt_sigsuspend => untimed,
            libc::SYS_ppoll => polling(arg(1), arg(2) != 0),
            libc::SYS_pselect6 => polling(arg(0), arg(4) != 0),
            libc::SYS_epoll_pwait => self.in_epoll(process, arg(0), millis(3)),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_pause => untimed,
            #[cfg(target_arch = "x86_64")]
            libc::SYS_poll => polling(arg(1), millis(2)),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_select => polling(arg(0), arg(4) != 0),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_epoll_wait => self.in_epoll(process, arg(0), millis(3)),
            _ => ON_A_TIMER,
        })
    }

    fn in_epoll(&self, process: &Process, descriptor: u64, timed: bool) -> Blocked {
        let watched = procfs::read(&process.path(&format!("fdinfo/{}", descriptor as i32)))
            .unwrap_or_default();
        let wait = [(self.stdout, Wait::Output), (self.stdin, Wait::Input)]
            .into_iter()
            .find(|(inode, _)| watched.contains(&format!(" ino:{inode:x} ")))
            .map_or(Wait::Other, |(_, wait)| wait);
        Blocked { wait, timed }
    }
}

/// For hosts that hide a thread's system call, as Yama can. Timeouts do not show here.
fn by_kernel_function(name: &str) -> Blocked {
    match name {
        _ if name.contains("pipe_read") => Blocked { wait: Wait::Input, timed: false },
        _ if name.contains("pipe_write") => Blocked { wait: Wait::Output, timed: false },
        _ if name.contains("poll") || name.contains("select") => {
            Blocked { wait: Wait::Input, timed: true }
        }
        "do_wait" => Blocked { wait: Wait::Other, timed: false },
        _ => ON_A_TIMER,
    }
}

/// A pending `alarm` shows nowhere, but a handler for it does.
fn expects_alarm(status: &str) -> bool {
    let caught =
        procfs::field(status, "SigCgt:").and_then(|mask| u64::from_str_radix(mask, 16).ok());
    caught.is_some_and(|mask| mask & (1 << (libc::SIGALRM - 1)) != 0)
}

/// `None` if they cannot be seen.
fn open_files(process: &Process) -> Option<Vec<String>> {
    if process.threads.iter().all(|thread| thread.state == b'Z') {
        return Some(Vec::new());
    }
    let entries = std::fs::read_dir(process.path("fd")).ok()?.flatten();
    entries
        .map(|entry| Some(std::fs::read_link(entry.path()).ok()?.to_string_lossy().into_owned()))
        .collect()
}

fn pipe_name(inode: u64) -> String {
    format!("pipe:[{inode}]")
}
