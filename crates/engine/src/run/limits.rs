//! A run's limits, and what is wrong with a run measured against them.

use std::time::Duration;

use judge_model::decide::Fault;
use judge_model::{Verdict, text};
use judge_sandbox::{Exit, Limits, Stop, Usage};

#[derive(Clone, Copy, Debug)]
pub(crate) struct RunLimits {
    pub time: Duration,
    pub memory_mib: u64,
    pub output_mib: u64,
    pub tasks: u32,
    /// In place of those that follow from the time and the memory.
    pub own_wall: Option<Duration>,
    pub own_stack_kib: Option<u64>,
    /// How long the other side of a dialogue may keep it waiting.
    pub patience: Duration,
    /// Let a runtime's heap grow past the memory limit, so that resident memory alone decides.
    pub has_roomy_heap: bool,
    /// Have a runtime collect its garbage early, or start cold, at a cost in time.
    pub saves_memory: bool,
    /// Give a runtime a stack that endless recursion overflows before it fills the memory.
    pub has_small_stack: bool,
    /// Use the language's quick start, if it has one.
    pub starts_quickly: bool,
    /// Whether a run that neither ends nor gets its CPU time is TLE, and not JE.
    pub blames_starved_program: bool,
}

impl RunLimits {
    pub(crate) fn new(time: Duration, memory_mib: u64, output_mib: u64) -> Self {
        let patience = Duration::ZERO;
        Self {
            time,
            memory_mib,
            output_mib,
            tasks: 256,
            patience,
            has_roomy_heap: false,
            saves_memory: false,
            has_small_stack: false,
            starts_quickly: false,
            blames_starved_program: false,
            own_wall: None,
            own_stack_kib: None,
        }
    }

    /// As a rule it fits the limit, so that garbage is collected before it counts.
    pub(crate) fn heap_mib(&self) -> u64 {
        /// What the JVM and V8 need beside their heaps.
        const RUNTIME_MIB: u64 = 48;
        let limit = self.memory_mib.min(1 << 30);
        if self.has_roomy_heap {
            limit + limit / 6
        } else {
            limit.saturating_sub(RUNTIME_MIB).max(limit / 2)
        }
        .max(8)
    }

    pub(crate) fn wall(&self) -> Duration {
        self.own_wall.unwrap_or(self.time.saturating_mul(2).saturating_add(Duration::from_secs(1)))
    }

    pub(crate) fn output_bytes(&self) -> u64 {
        self.output_mib.min(1 << 30) << 20
    }

    pub(crate) fn memory_kib(&self) -> u64 {
        self.memory_mib.min(1 << 30) << 10
    }

    /// A run may go a little past its time limit, to show by how much it missed.
    fn time_with_grace(&self) -> Duration {
        self.time.saturating_add(self.time / 10)
    }

    pub(crate) fn limits(&self) -> Limits {
        Limits {
            cpu: self.time_with_grace(),
            wall: self.wall(),
            deadline: self.wall().saturating_add(self.patience).saturating_mul(30),
            memory_kib: self.memory_kib(),
            // Every thread reserves as much, which the kernel refuses past the size of the machine.
            stack_kib: self.memory_kib().min(2 << 20).min(self.own_stack_kib.unwrap_or(u64::MAX)),
            output_bytes: self.output_bytes(),
            tasks: self.tasks,
        }
    }

    /// The final facts decide, in the order MLE, OLE, TLE, RTE. A kill that the judge asked for is no fault.
    pub(crate) fn fault(&self, usage: &Usage) -> Option<Fault> {
        let time = |duration: Duration| text::millis(duration.as_secs_f64() * 1000.0);
        let limit = time(self.time);
        let fault = match (usage.stop, usage.exit) {
            _ if usage.memory_kib > self.memory_kib() => {
                let used = text::kibibytes(usage.memory_kib);
                let mut words =
                    format!("used {used} of memory, over the limit of {} MiB", self.memory_mib);
                if usage.repeats_shared_pages {
                    words += " (on this machine, shared memory is counted for each process)";
                }
                Fault::new(Verdict::Mle, words)
            }
            (_, exit)
                if usage.output_bytes > self.output_bytes()
                    || exit == Exit::Signal(rustix::process::Signal::XFSZ.as_raw()) =>
            {
                self.too_much_output()
            }
            (Some(Stop::Cpu), _) => Fault::new(
                Verdict::Tle,
                format!(
                    "was stopped after {} of CPU time, over the limit of {limit}",
                    time(usage.cpu)
                ),
            ),
            _ if usage.cpu > self.time => Fault {
                is_narrow: usage.cpu <= self.time_with_grace(),
                ..Fault::new(
                    Verdict::Tle,
                    format!(
                        "used {} of CPU time, {} over the limit of {limit}",
                        time(usage.cpu),
                        time(usage.cpu - self.time)
                    ),
                )
            },
            (Some(Stop::Wall), _) => Fault::new(
                Verdict::Tle,
                format!(
                    "exceeded the wall limit of {} while sleeping, with {} of CPU time",
                    time(self.wall()),
                    time(usage.cpu)
                ),
            ),
            (Some(Stop::Deadline), _) if self.blames_starved_program => Fault {
                is_starved: true,
                ..Fault::new(
                    Verdict::Tle,
                    format!(
                        "did not end in {}, with {} of CPU time",
                        time(usage.wall),
                        time(usage.cpu)
                    ),
                )
            },
            (Some(Stop::Deadline), _) => Fault {
                is_starved: true,
                ..Fault::new(
                    Verdict::Je,
                    format!(
                        "got only {} of CPU time in {}: the machine is too busy",
                        time(usage.cpu),
                        time(usage.wall)
                    ),
                )
            },
            (Some(Stop::Tasks), _) => Fault::new(
                Verdict::Rte,
                format!("started more than {} processes and threads", self.tasks),
            ),
            (Some(_), _) | (None, Exit::Code(0)) => return None,
            // A shell exits so when its last command was killed.
            (None, Exit::Code(code)) => Fault {
                is_killed: is_kill(code - 128),
                ..Fault::new(Verdict::Rte, format!("exited with code {code}"))
            },
            (None, Exit::Signal(signal)) => Fault {
                is_killed: is_kill(signal),
                ..Fault::new(Verdict::Rte, format!("was killed by {}", signal_name(signal)))
            },
        };
        Some(fault)
    }

    pub(crate) fn too_much_output(&self) -> Fault {
        Fault::new(
            Verdict::Ole,
            format!(
                "wrote more than the output limit of {} MiB (stdout, stderr and files together)",
                self.output_mib
            ),
        )
    }
}

pub(crate) fn milliseconds(time: Duration) -> f64 {
    (time.as_micros() / 10) as f64 / 100.0
}

/// Whether it is a signal by which the kernel, a daemon or an operator ends a process.
fn is_kill(signal: i32) -> bool {
    use rustix::process::Signal;
    signal == Signal::KILL.as_raw() || signal == Signal::TERM.as_raw()
}

fn signal_name(signal: i32) -> String {
    use rustix::process::Signal;
    let known = [
        (Signal::SEGV, "SIGSEGV (invalid memory access)"),
        (Signal::ABORT, "SIGABRT (abort, a failed assertion or an uncaught exception)"),
        (Signal::FPE, "SIGFPE (division by zero or the like)"),
        (Signal::BUS, "SIGBUS (invalid memory access)"),
        (Signal::ILL, "SIGILL (illegal instruction)"),
        (Signal::TRAP, "SIGTRAP"),
        (Signal::PIPE, "SIGPIPE (a write to a closed pipe)"),
        (Signal::SYS, "SIGSYS (a forbidden system call)"),
        (Signal::KILL, "SIGKILL"),
        (Signal::TERM, "SIGTERM"),
        (Signal::INT, "SIGINT"),
        (Signal::HUP, "SIGHUP"),
        (Signal::QUIT, "SIGQUIT"),
        (Signal::ALARM, "SIGALRM"),
        (Signal::USR1, "SIGUSR1"),
        (Signal::USR2, "SIGUSR2"),
    ];
    let name = known.iter().find(|(known, _)| known.as_raw() == signal);
    name.map_or_else(|| format!("signal {signal}"), |(_, name)| (*name).to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_final_facts_decide_in_order() {
        let limits = RunLimits::new(Duration::from_secs(1), 1, 1);
        let verdict = |usage: &Usage| limits.fault(usage).map(|fault| fault.verdict);
        let mut usage = Usage {
            exit: Exit::Signal(11),
            stop: None,
            cpu: Duration::from_millis(1001),
            wall: Duration::from_secs(9),
            memory_kib: 1025,
            output_bytes: (1 << 20) + 1,
            free_disk_bytes: None,
            repeats_shared_pages: false,
        };
        assert_eq!(verdict(&usage), Some(Verdict::Mle));
        usage.memory_kib -= 1;
        assert_eq!(verdict(&usage), Some(Verdict::Ole));
        usage.output_bytes -= 1;
        assert_eq!(
            limits.fault(&usage).unwrap().message,
            "used 1.00 s of CPU time, 1.0 ms over the limit of 1.00 s"
        );
        usage.cpu = limits.time;
        assert_eq!(verdict(&usage), Some(Verdict::Rte));
        usage.stop = Some(Stop::Asked);
        assert_eq!(verdict(&usage), None);
    }

    #[test]
    fn only_a_narrow_miss_or_starvation_is_worth_another_run() {
        let limits = RunLimits::new(Duration::from_secs(1), 1, 1);
        let flags_under = |limits: RunLimits, stop, millis| {
            let cpu = Duration::from_millis(millis);
            let usage = Usage {
                exit: Exit::Code(0),
                stop,
                cpu,
                wall: cpu,
                memory_kib: 0,
                output_bytes: 0,
                free_disk_bytes: None,
                repeats_shared_pages: false,
            };
            limits.fault(&usage).map(|fault| (fault.verdict, fault.is_narrow, fault.is_starved))
        };
        let flags = |stop, millis| flags_under(limits, stop, millis);
        assert_eq!(flags(None, 1050), Some((Verdict::Tle, true, false)));
        assert_eq!(flags(Some(Stop::Cpu), 1110), Some((Verdict::Tle, false, false)));
        assert_eq!(flags(Some(Stop::Wall), 5), Some((Verdict::Tle, false, false)));
        assert_eq!(flags(Some(Stop::Deadline), 5), Some((Verdict::Je, false, true)));
        let strict = RunLimits { blames_starved_program: true, ..limits };
        assert_eq!(flags_under(strict, Some(Stop::Deadline), 5), Some((Verdict::Tle, false, true)));
    }
}
