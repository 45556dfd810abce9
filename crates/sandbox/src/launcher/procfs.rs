//! Reads `/proc`. A process may end at any moment, so anything may be missing.

use std::fs;
use std::io::Read;
use std::time::Duration;

use crate::kernel;

pub(super) struct Process {
    pub pid: u32,
    /// Tells it from an earlier process with the same id.
    pub started: u64,
    pub own_cpu: Duration,
    /// That of the children it has reaped.
    pub children_cpu: Duration,
    pub own_faults: u64,
    pub children_faults: u64,
    pub ignores_children: bool,
    pub resident_kib: u64,
    pub thread_ids: Vec<u32>,
    /// Those that were read.
    pub threads: Vec<Thread>,
}

/// Which threads of a process to read. A JVM has twenty, and each costs as much as a process.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Threads {
    All,
    /// One that runs shows that the process is not asleep, and how much memory it has.
    UntilOneRuns,
}

pub(super) struct Thread {
    pub id: u32,
    pub name: String,
    /// As `ps` shows it: R, S, D, T or Z.
    pub state: u8,
}

pub(super) fn read(path: &str) -> Option<String> {
    let mut bytes = Vec::with_capacity(2048);
    // Through `take`, which does not ask for the size first.
    fs::File::open(path).ok()?.take(u64::MAX).read_to_end(&mut bytes).ok()?;
    Some(
        String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()),
    )
}

/// The first word after `name` at the start of a line.
pub(super) fn field<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()
}

pub(super) fn numbers_in(folder: &str) -> Vec<u32> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

/// The kernel shows such a thread as if it waited for a disk, though its child decides for how long.
fn waits_for_vfork(pid: u32, thread: u32) -> bool {
    let file = |name| read(&format!("/proc/{pid}/task/{thread}/{name}")).unwrap_or_default();
    let call = file("syscall").split_whitespace().next().and_then(|word| word.parse().ok());
    match call {
        Some(libc::SYS_clone | libc::SYS_clone3) => true,
        #[cfg(target_arch = "x86_64")]
        Some(libc::SYS_vfork) => true,
        Some(_) => false,
        None => ["vfork", "kernel_clone"].iter().any(|name| file("wchan").contains(name)),
    }
}

/// Parents come first, so that a child reaped meanwhile is not counted twice.
///
/// `list_all` gives every process that can be among them. Once all those are found, no more threads
/// are asked for their children.
pub(super) fn with_descendants(
    mut pids: Vec<u32>,
    threads: Threads,
    list_all: Option<&impl Fn() -> Vec<u32>>,
) -> Vec<Process> {
    let (mut processes, mut all) = (Vec::new(), None);
    let mut next = 0;
    while let Some(&pid) = pids.get(next) {
        next += 1;
        let Some(mut process) = process(pid, threads) else { continue };
        for thread in &mut process.threads {
            if thread.state == b'D' && waits_for_vfork(pid, thread.id) {
                thread.state = b'S';
            }
        }
        if process.thread_ids.len() > 1 && all.is_none() {
            all = list_all.map(|list| list());
        }
        if !all.as_ref().is_some_and(|all| all.iter().all(|pid| pids.contains(pid))) {
            let found = children_of_threads(pid, process.thread_ids.iter().copied());
            let fresh: Vec<u32> = found.into_iter().filter(|child| !pids.contains(child)).collect();
            pids.extend(fresh);
        }
        processes.push(process);
    }
    processes
}

/// The children of a process with one thread.
pub(super) fn children(pid: u32) -> Vec<u32> {
    children_of_threads(pid, [pid])
}

fn children_of_threads(pid: u32, threads: impl IntoIterator<Item = u32>) -> Vec<u32> {
    static LISTED: std::sync::LazyLock<bool> =
        std::sync::LazyLock::new(|| fs::exists("/proc/thread-self/children").unwrap_or(false));
    if !*LISTED {
        let is_child = |other: &u32| {
            Stat::read(&format!("/proc/{other}/stat"))
                .is_some_and(|stat| stat.number(4) == u64::from(pid))
        };
        return numbers_in("/proc").into_iter().filter(is_child).collect();
    }
    let lists: String = threads
        .into_iter()
        .filter_map(|thread| read(&format!("/proc/{pid}/task/{thread}/children")))
        .collect();
    lists.split_whitespace().filter_map(|child| child.parse().ok()).collect()
}

fn process(pid: u32, wanted: Threads) -> Option<Process> {
    let stat = Stat::read(&format!("/proc/{pid}/stat"))?;
    let ticks = |first: usize| {
        let ticks = stat.number(first) + stat.number(first + 1);
        Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second())
    };
    let mut resident_pages = stat.number(24);
    let (mut thread_ids, mut threads) = (vec![pid], vec![stat.thread(pid)]);
    if stat.number(20) > 1 {
        thread_ids = numbers_in(&format!("/proc/{pid}/task"));
        for &id in thread_ids.iter().filter(|&&id| id != pid) {
            if wanted == Threads::UntilOneRuns && threads.last().is_some_and(|it| it.state == b'R')
            {
                break;
            }
            let Some(stat) = Stat::read(&format!("/proc/{pid}/task/{id}/stat")) else { continue };
            // The process shows no memory once its first thread has exited.
            resident_pages = resident_pages.max(stat.number(24));
            threads.push(stat.thread(id));
        }
    }
    Some(Process {
        pid,
        started: stat.number(22),
        own_cpu: ticks(14),
        children_cpu: ticks(16),
        own_faults: stat.number(10),
        children_faults: stat.number(11),
        ignores_children: stat.number(33) & (1 << (libc::SIGCHLD - 1)) != 0,
        resident_kib: resident_pages * rustix::param::page_size() as u64 / 1024,
        thread_ids,
        threads,
    })
}

struct Stat {
    name: String,
    /// From the third field on.
    fields: String,
}

impl Stat {
    fn read(path: &str) -> Option<Self> {
        let text = read(path)?;
        // The name may hold anything, parentheses included.
        let (head, fields) = text.rsplit_once(") ")?;
        Some(Self { name: head.split_once('(')?.1.to_owned(), fields: fields.to_owned() })
    }

    /// By its number in proc_pid_stat(5).
    fn number(&self, field: usize) -> u64 {
        self.fields.split(' ').nth(field - 3).and_then(|text| text.parse().ok()).unwrap_or(0)
    }

    fn thread(&self, id: u32) -> Thread {
        Thread { id, name: self.name.clone(), state: self.fields.bytes().next().unwrap_or(b'R') }
    }
}

impl Process {
    /// A file of a thread that is still alive.
    pub(super) fn path(&self, name: &str) -> String {
        let alive = self.threads.iter().find(|thread| thread.state != b'Z');
        format!("/proc/{}/task/{}/{name}", self.pid, alive.map_or(self.pid, |thread| thread.id))
    }

    /// Its resident memory, with each shared page split among the processes that map it.
    /// `None` if the kernel does not tell.
    pub(super) fn proportional_kib(&self) -> Option<u64> {
        if !kernel::splits_shared_pages() {
            return None;
        }
        match fs::read_to_string(self.path("smaps_rollup")) {
            Ok(rollup) => field(&rollup, "Pss:")?.parse().ok(),
            // It has ended, and the pages that it shared now count for the others.
            Err(error) if matches!(error.raw_os_error(), Some(libc::ENOENT | libc::ESRCH)) => {
                Some(0)
            }
            Err(_) => None,
        }
    }
}

pub(super) fn address_range(text: &str) -> Option<(usize, usize)> {
    let (start, end) = text.split_once('-')?;
    Some((usize::from_str_radix(start, 16).ok()?, usize::from_str_radix(end, 16).ok()?))
}

/// Whatever the user's shell left open must not reach a program.
pub(super) fn close_inherited_descriptors() {
    for descriptor in numbers_in("/proc/self/fd").into_iter().filter(|&descriptor| descriptor > 2) {
        // SAFETY: runs before this process opens anything of its own.
        unsafe { libc::close(descriptor as i32) };
    }
}
