//! The machine's own limits (`ulimit`), and the failures that are theirs and not a program's.

use std::sync::LazyLock;
use std::time::Duration;

use judge_model::text;
use judge_sandbox::{Exit, Stop, Usage};
use rustix::process::{Resource, Rlimit, Signal, getrlimit};

use super::limits::RunLimits;

/// What runtimes and compilers say, in lower case, when they cannot start a thread or a process.
const NO_TASK: &str = "resource temporarily unavailable|thread_create|start new thread|native thread\
    |new os thread|create thread|cannot fork|eagain";
const NO_MEMORY: &str = "cannot allocate|not allocate|to allocate|not reserve|to reserve|out of memory\
    |memoryerror|bad_alloc|memory exhausted|allocation|failed to map|insufficient memory|enomem\
    |initialization of vm|segmentation fault|fatal process oom";
const NO_STACK: &str = "stackoverflow|stack overflow|call stack size|recursionerror|segmentation fault\
    |maximum limit|cannot modify limit";

/// One of the limits that this process was started under.
pub struct HostLimit {
    resource: Resource,
    pub name: &'static str,
    /// Its option of `ulimit`.
    pub flag: &'static str,
    values: Rlimit,
}

/// How a limit bears on a run.
#[derive(PartialEq, PartialOrd)]
enum Effect {
    None,
    /// It stops only some programs, and those show it.
    Visible,
    /// It is below what the run is promised, and a program may fail by it without a word.
    Silent,
}

pub fn host_limits() -> &'static [HostLimit] {
    static ALL: LazyLock<[HostLimit; 7]> = LazyLock::new(|| {
        let all = [
            (Resource::As, "address space", "-v"),
            (Resource::Data, "data size", "-d"),
            (Resource::Stack, "hard stack", "-Hs"),
            (Resource::Fsize, "file size", "-f"),
            (Resource::Cpu, "CPU time", "-t"),
            (Resource::Nproc, "process", "-u"),
            (Resource::Nofile, "open file", "-n"),
        ];
        all.map(|(resource, name, flag)| HostLimit {
            resource,
            name,
            flag,
            values: getrlimit(resource),
        })
    });
    &*ALL
}

impl HostLimit {
    /// What binds programs: in bytes, in seconds, or a count.
    pub fn hard(&self) -> Option<u64> {
        self.values.maximum
    }

    /// What binds the judge itself, where that is less and may matter.
    pub fn soft(&self) -> Option<u64> {
        let matters = !matches!(self.resource, Resource::Stack | Resource::Nofile);
        self.values.current.filter(|_| matters && self.values.current != self.hard())
    }

    pub fn show(&self, value: u64) -> String {
        match self.resource {
            Resource::Cpu => format!("{value} s"),
            Resource::Nproc | Resource::Nofile => value.to_string(),
            _ if value < 1 << 20 => format!("{value} bytes"),
            _ => text::kibibytes(value >> 10),
        }
    }

    /// Whether it can stop a compiler or a solution that keeps to the usual limits.
    pub fn is_low(&self) -> bool {
        self.is_low_at(self.hard()) || self.is_low_at(self.soft())
    }

    fn is_low_at(&self, value: Option<u64>) -> bool {
        self.effect_at(value, &RunLimits::new(Duration::from_secs(60), 2048, 2048)) > Effect::None
    }

    fn effect(&self, limits: &RunLimits) -> Effect {
        self.effect_at(self.hard(), limits)
    }

    fn effect_at(&self, value: Option<u64>, limits: &RunLimits) -> Effect {
        let Some(value) = value else { return Effect::None };
        let (asked, tasks) = (limits.limits(), u64::from(limits.tasks));
        match self.resource {
            // Programs reserve more than they use, and the JVM, Node, Go and sanitizers far more.
            Resource::As | Resource::Data if value >> 10 < 2 * asked.memory_kib => Effect::Silent,
            Resource::As | Resource::Data => Effect::Visible,
            Resource::Stack if value >> 10 < asked.stack_kib => Effect::Visible,
            Resource::Fsize if value <= asked.output_bytes => Effect::Visible,
            Resource::Cpu if value <= asked.cpu.as_secs() => Effect::Visible,
            // The user's other processes count against it too.
            Resource::Nproc if value < 2 * tasks => Effect::Silent,
            Resource::Nproc if value <= 1024 + tasks => Effect::Visible,
            Resource::Nofile if value < 1024 => Effect::Silent,
            _ => Effect::None,
        }
    }

    /// Whether a program that meets this limit says such words, given in lower case.
    fn is_named_in(&self, words: &str) -> bool {
        let signs: &[&str] = match self.resource {
            // Each thread reserves its stack.
            Resource::As | Resource::Data => &[NO_MEMORY, NO_TASK],
            Resource::Stack => &[NO_STACK],
            Resource::Fsize => &["file too large|file size limit|efbig"],
            Resource::Cpu => &["time limit exceeded|killed signal"],
            Resource::Nproc => &[NO_TASK],
            _ => &["too many open files|emfile|error 24"],
        };
        signs.iter().flat_map(|signs| signs.split('|')).any(|sign| words.contains(sign))
    }

    /// Whether a program that meets this limit ends so.
    fn shows_in(&self, usage: &Usage) -> bool {
        let by =
            |signal: Signal| usage.stop.is_none() && usage.exit == Exit::Signal(signal.as_raw());
        let hard = self.hard().unwrap_or(u64::MAX);
        match self.resource {
            // Node waits for ever for a thread that it could not start.
            Resource::As | Resource::Data | Resource::Nproc if usage.stop == Some(Stop::Wall) => {
                true
            }
            Resource::As | Resource::Data | Resource::Stack => by(Signal::SEGV) || by(Signal::BUS),
            // A program that ignores the signal ends well, with its output cut short.
            Resource::Fsize => by(Signal::XFSZ) || usage.output_bytes >= hard,
            Resource::Cpu => by(Signal::KILL) || by(Signal::XCPU),
            _ => false,
        }
    }

    fn describe(&self, value: u64) -> String {
        format!("this machine's {} limit (ulimit {}) is {}", self.name, self.flag, self.show(value))
    }

    fn as_cause(&self) -> String {
        let limit = self.describe(self.hard().unwrap_or(u64::MAX));
        format!(", perhaps because {limit}; raise it and judge again")
    }
}

fn binding(limits: &RunLimits) -> impl Iterator<Item = &'static HostLimit> {
    host_limits().iter().filter(|limit| limit.effect(limits) > Effect::None)
}

/// The host's hard limit on the stack, if it has one.
pub(super) fn stack_kib() -> Option<u64> {
    Some(host_limits().iter().find(|limit| limit.resource == Resource::Stack)?.hard()? >> 10)
}

pub(crate) fn warnings(limits: &RunLimits) -> impl Iterator<Item = String> {
    binding(limits).filter_map(|limit| {
        let limit = limit.describe(limit.hard()?);
        Some(format!(
            "{limit}, so a correct program may fail; a failure that it may have caused is JE"
        ))
    })
}

/// Words to follow a failure that a limit may have caused, going by how the run ended and what it `said`.
pub(crate) fn cause(
    limits: &RunLimits,
    usage: &Usage,
    said: impl Fn() -> String,
) -> Option<String> {
    let said = std::cell::LazyCell::new(|| said().to_lowercase());
    let is_cause = |limit: &&HostLimit| limit.shows_in(usage) || limit.is_named_in(&said);
    binding(limits).find(is_cause).map(HostLimit::as_cause)
}

/// The same for a failure that shows no cause: there is one if a limit is below what the run is promised.
pub(crate) fn silent_cause(limits: &RunLimits) -> Option<String> {
    binding(limits).find(|limit| limit.effect(limits) == Effect::Silent).map(HostLimit::as_cause)
}

/// The same for a tool that the judge itself starts, under its soft limits.
pub(crate) fn own_cause() -> Option<String> {
    let stops_tools = |limit: &&HostLimit| limit.resource != Resource::Stack && limit.is_low();
    let limit = host_limits().iter().find(stops_tools)?;
    Some(format!(", perhaps because {}", limit.describe(limit.values.current?)))
}
