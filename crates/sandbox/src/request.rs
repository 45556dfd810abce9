//! What the caller asks of the sandbox.

use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A run that stays [paused](crate::Cell::pause) for longer is killed, which frees its memory.
pub const MAX_PAUSE: Duration = Duration::from_secs(30 * 60);

/// What a cell's program may read, besides [`system_paths`](crate::system_paths).
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct View {
    /// The program's own folder, seen at [`Cell::program_folder`](crate::Cell::program_folder).
    pub program: Option<PathBuf>,
    /// Absolute paths, such as a toolchain's, seen where they are. Missing ones are skipped.
    pub readable: Vec<PathBuf>,
}

/// The limits of one run, over its whole process tree.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    /// User and system time.
    pub cpu: Duration,
    /// CPU time plus time asleep. Waiting for a core, or for the other side of
    /// a dialogue, does not count.
    pub wall: Duration,
    /// Real time, whatever it was spent on.
    pub deadline: Duration,
    /// Resident memory.
    pub memory_kib: u64,
    /// The first thread's stack, until the program raises it; the host's hard limit may be lower.
    pub stack_kib: u64,
    /// Stdout, stderr and files together.
    pub output_bytes: u64,
    /// Processes and threads.
    pub tasks: u32,
}

/// One run.
#[derive(Debug)]
pub struct Launch {
    /// The file to execute, absolute or relative to the working folder.
    pub executable: String,
    /// The arguments, from `argv[0]`.
    pub args: Vec<String>,
    /// `NAME=value`. The sandbox adds only `HOME` and `TMPDIR`, both the working folder, if they are not set.
    pub env: Vec<String>,
    /// Stdin, stdout and stderr.
    pub stdio: [OwnedFd; 3],
    /// What the fresh working folder holds, by relative path.
    pub entries: Vec<(String, Entry)>,
    /// FIFOs that other cells may share, under these names in the working folder. Give `O_PATH`
    /// descriptors: they count as neither end, so that opening and closing work as on any FIFO.
    /// One may name a pipe, which opens without waiting.
    pub fifos: Vec<(String, OwnedFd)>,
    /// The limits.
    pub limits: Limits,
    /// The one core to run on.
    pub core: Option<usize>,
    /// `Some` if stdin and stdout are pipes to another program. It lists name
    /// prefixes of the runtime's housekeeping threads, which never speak.
    pub dialogue: Option<Vec<String>>,
    /// Whether to hand back the working folder.
    pub keep_folder: bool,
    /// Whether the executable is CPython. A script, or the built-in syntax check, then runs in a
    /// fork of an interpreter that stays in the cell, if the layers keep that one out of its reach.
    pub may_fork: bool,
    /// Whether [`Usage::memory_kib`](crate::Usage::memory_kib) must be right even where it is surely
    /// within the limit. If not, it may leave processes out, which spares most of the cost of watching
    /// a compiler, and it is at least the launcher's few MiB.
    pub needs_exact_peak: bool,
}

/// Something in the working folder.
#[derive(Debug)]
pub enum Entry {
    /// A copy of this file, from its start, with its execute bit.
    File(OwnedFd),
    /// An empty folder.
    Folder,
    /// A symlink to this path.
    Link(PathBuf),
}
