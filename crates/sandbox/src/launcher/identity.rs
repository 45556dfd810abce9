//! Leaving root, whom the process limit does not bind and who owns too much.

use std::io;

use rustix::process::{Gid, Uid};
use rustix::thread::{CapabilitiesSecureBits, CapabilitySet, CapabilitySets};

use super::Doing;
use crate::Layers;

pub(super) const NOBODY: u32 = 65534;
/// Far above the ids that distributions hand out.
const UNUSED_IDS: u32 = 1_900_000_000;

/// The ids that exist in this user namespace, as first id and count.
pub(super) fn own_ranges(map: &str) -> Vec<(u64, u64)> {
    let text = std::fs::read_to_string(format!("/proc/self/{map}"));
    let range = |line: &str| {
        let mut fields = line.split_whitespace();
        Some((fields.next()?.parse().ok()?, fields.nth(1)?.parse().ok()?))
    };
    // A kernel without user namespaces has no map, and every id.
    text.map_or(vec![(0, u32::MAX.into())], |text| text.lines().filter_map(range).collect())
}

pub(super) fn can_become(id: u32) -> bool {
    let needed = CapabilitySet::SETUID | CapabilitySet::SETGID | CapabilitySet::SETPCAP;
    let exists = |map| {
        own_ranges(map).iter().any(|&(first, count)| (first..first + count).contains(&id.into()))
    };
    rustix::process::geteuid().is_root()
        && rustix::thread::capabilities(None).is_ok_and(|held| held.effective.contains(needed))
        && exists("uid_map")
        && exists("gid_map")
}

/// In namespaces the launcher keeps its capabilities, to mount, and programs
/// lose them at `execve`. Without, both keep just one, so that toolchains under
/// `/root` stay within reach.
pub(super) fn leave_root(layers: Layers) -> io::Result<()> {
    // Without namespaces an id of its own keeps each cell's processes counted apart.
    let own_id = (!layers.namespaces).then(|| UNUSED_IDS + std::process::id());
    let new_id = own_id.into_iter().chain([NOBODY]).find(|&id| can_become(id));
    if let Some(id) = new_id {
        switch_to(id).doing("leave root")?;
    }
    if layers.namespaces {
        return Ok(());
    }
    let held = rustix::thread::capabilities(None)?.permitted;
    let mut choices = [CapabilitySet::DAC_READ_SEARCH, CapabilitySet::DAC_OVERRIDE];
    if layers.landlock {
        choices.reverse();
    }
    let kept = choices.into_iter().find(|&choice| new_id.is_some() && held.contains(choice));
    let set = kept.unwrap_or(CapabilitySet::empty());
    rustix::thread::set_capabilities(
        None,
        CapabilitySets { effective: set, permitted: set, inheritable: set },
    )
    .doing("drop capabilities")?;
    kept.map_or(Ok(()), |kept| {
        rustix::thread::configure_capability_in_ambient_set(kept, true).doing("keep a capability")
    })
}

fn switch_to(id: u32) -> rustix::io::Result<()> {
    let (user, group) = (Uid::from_raw(id), Gid::from_raw(id));
    rustix::thread::set_capabilities_secure_bits(CapabilitiesSecureBits::NO_SETUID_FIXUP)?;
    // Refused where an outer namespace has fixed the groups.
    let _ = rustix::thread::set_thread_groups(&[]);
    rustix::thread::set_thread_res_gid(group, group, group)?;
    rustix::thread::set_thread_res_uid(user, user, user)
}
