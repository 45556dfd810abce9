//! Which cores there are, and which one an interactive pair runs on.

use std::collections::HashSet;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::sync::LazyLock;

use rustix::thread::CpuSet;

/// The cores that we may use, with one of each set of hyperthreads first, and how many those are.
static ALLOWED: LazyLock<(Vec<usize>, usize)> = LazyLock::new(|| {
    let allowed = rustix::thread::sched_getaffinity(None).unwrap_or_default();
    let mut seen = HashSet::new();
    let (mut first, siblings): (Vec<_>, Vec<_>) =
        (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).partition(|core| {
            let siblings = std::fs::read_to_string(format!(
                "/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list"
            ));
            seen.insert(siblings.unwrap_or_else(|_| core.to_string()))
        });
    let physical = first.len();
    first.extend(siblings);
    (first, physical)
});

/// The physical cores, within the affinity mask and any CPU quota.
pub(crate) fn physical() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).min(ALLOWED.1)
}

/// A core that no other `judge` process is using, or one of the least crowded.
///
/// The claim is a name in the abstract socket namespace: it is seen by all
/// users, leaves no file, and ends with the process.
pub(crate) struct Claim {
    pub core: usize,
    _name: UnixDatagram,
}

pub(crate) fn claim() -> Option<Claim> {
    const MAX_CROWD: usize = 64;
    let (cores, physical) = &*ALLOWED;
    // The scheduler has found this core good enough for the judge, which now waits.
    let here = rustix::thread::sched_getcpu();
    let order = || cores[..*physical].iter().filter(|&&core| core == here).chain(cores);
    (0..MAX_CROWD).flat_map(|crowd| order().map(move |&core| (crowd, core))).find_map(
        |(crowd, core)| {
            let address =
                SocketAddr::from_abstract_name(format!("judge-core-{core}-{crowd}")).ok()?;
            Some(Claim { core, _name: UnixDatagram::bind_addr(&address).ok()? })
        },
    )
}
