//! What differs between the kernels that offer the same layers.

use std::path::Path;
use std::sync::LazyLock;

/// The first version of Landlock that can allow moving a file to another folder (Linux 5.19).
pub(crate) const LANDLOCK_MOVES: u32 = 2;
/// The first that covers truncating (Linux 6.2).
pub(crate) const LANDLOCK_TRUNCATES: u32 = 3;
/// The first that keeps signals inside (Linux 6.12).
pub(crate) const LANDLOCK_SIGNALS: u32 = 6;

/// The version of the kernel's Landlock, or 0 if it has none.
pub fn landlock_version() -> u32 {
    const ASK_VERSION: usize = 1;
    // SAFETY: with this flag the call reads no attributes and makes no descriptor.
    let version =
        unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0_usize, 0_usize, ASK_VERSION) };
    version.try_into().unwrap_or(0)
}

/// Whether the kernel tells each process's share of the pages that several map. gVisor does not.
pub fn splits_shared_pages() -> bool {
    static DOES: LazyLock<bool> = LazyLock::new(|| is_in_proc("smaps_rollup"));
    *DOES
}

/// Whether the kernel tells what a sleeping thread waits for. gVisor does not.
pub fn shows_waits() -> bool {
    static DOES: LazyLock<bool> = LazyLock::new(|| is_in_proc("syscall") || is_in_proc("wchan"));
    *DOES
}

/// Whether the kernel can keep huge pages from programs. gVisor cannot.
pub fn can_withhold_huge_pages() -> bool {
    rustix::thread::transparent_huge_pages_are_disabled().is_ok()
}

fn is_in_proc(name: &str) -> bool {
    Path::new("/proc/self").join(name).exists()
}
