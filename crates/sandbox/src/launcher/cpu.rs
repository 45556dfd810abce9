//! The CPU time of a process tree.
//!
//! The kernel adds a child's time to its parent's, but forgets it if the parent ignores SIGCHLD or
//! sets `SA_NOCLDWAIT`. Only for such a run do the polls' readings stand in for the exact sum.

use std::collections::HashMap;
use std::time::Duration;

use super::procfs::Process;
use super::reaper::Reaped;

/// One poll can miss a child that is being reaped; so many in a row cannot.
const SURE_AFTER_POLLS: u32 = 5;

#[derive(Default)]
pub(super) struct CpuMeter {
    /// The last reading of each process, by its id and start.
    seen: HashMap<(u32, u64), Reading>,
    /// The processes that were running at the last poll.
    running: Vec<(u32, u64)>,
    /// What processes used after their last readings, or without any: a poll's interval for each
    /// that ran and was then gone. Of children that live a third of an interval, a third are met.
    unseen: Duration,
    /// The most page faults that the kernel has known of beyond the readings. Unlike time they
    /// are exact, and this surplus shrinks only when a process is forgotten.
    surplus: i64,
    polls_short: u32,
    forgets: bool,
}

struct Reading {
    cpu: Duration,
    faults: u64,
}

impl CpuMeter {
    /// The time so far, `interval` after the last poll.
    pub(super) fn poll(
        &mut self,
        processes: &[Process],
        reaped: &Reaped,
        interval: Duration,
    ) -> Duration {
        let id = |process: &Process| (process.pid, process.started);
        let gone = self.running.iter().filter(|&&ran| processes.iter().all(|it| id(it) != ran));
        if let gone @ 1.. = gone.count() as u32 {
            let cores = rustix::thread::sched_getaffinity(None).map_or(1, |cores| cores.count());
            self.unseen += interval * gone.min(cores);
        }
        let runs = |process: &&Process| process.threads.iter().any(|thread| thread.state == b'R');
        self.running = processes.iter().filter(runs).map(id).collect();
        let reading = |it: &Process| (id(it), Reading { cpu: it.own_cpu, faults: it.own_faults });
        self.seen.extend(processes.iter().map(reading));

        // One that is being reaped already counts for its parent.
        let counted = processes.iter().filter(|it| it.threads.iter().any(|it| it.state != b'X'));
        let faults: u64 = counted.map(|it| it.own_faults + it.children_faults).sum();
        let surplus = self.surplus_of(reaped.page_faults + faults);
        self.polls_short = if surplus < self.surplus { self.polls_short + 1 } else { 0 };
        self.surplus = self.surplus.max(surplus);
        self.forgets |= self.polls_short >= SURE_AFTER_POLLS
            || processes.iter().any(|process| process.ignores_children);
        let in_tree: Duration = processes.iter().map(|it| it.own_cpu + it.children_cpu).sum();
        self.at_least(reaped.cpu + in_tree)
    }

    /// The time of a run whose every process is gone.
    pub(super) fn total(mut self, reaped: &Reaped) -> Duration {
        self.forgets |= self.surplus_of(reaped.page_faults) < self.surplus;
        self.at_least(reaped.cpu)
    }

    fn surplus_of(&self, known_faults: u64) -> i64 {
        known_faults as i64 - self.seen.values().map(|reading| reading.faults as i64).sum::<i64>()
    }

    fn at_least(&self, known: Duration) -> Duration {
        let seen: Duration = self.seen.values().map(|reading| reading.cpu).sum();
        known.max(if self.forgets { seen + self.unseen } else { seen })
    }
}
