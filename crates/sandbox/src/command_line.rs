//! Hides the caller's command line, which programs can read in `/proc` where there are no namespaces.

use std::ffi::c_char;

unsafe extern "C" {
    /// `argv[0]`, in glibc and in musl.
    static program_invocation_name: *mut c_char;
}

/// Erases this process's arguments, but for the first `kept` of them. From then on
/// [`std::env::args`] gives empty strings in their places, so no other thread may be reading them.
pub fn hide_command_line(kept: usize) {
    let sizes = Vec::from_iter(std::env::args_os().map(|argument| argument.len() + 1));
    let (shown, hidden) = sizes.split_at(kept.min(sizes.len()));
    // SAFETY: the kernel lays the arguments end to end from `argv[0]`, each with its NUL, in memory
    // that stays writable. Those erased by an earlier call only count for less.
    unsafe {
        program_invocation_name.add(shown.iter().sum()).write_bytes(0, hidden.iter().sum());
    }
}
