//! Takes a program's output through a pipe. Output goes to a file as a rule, which is faster, but
//! opening `/dev/stdout` again would empty that file.

use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;

use judge_model::SourceFile;
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;

/// Parts of a stream's path, as a program spells them when it puts the path together.
const PATH_PARTS: [&str; 8] =
    ["/fd/", "/stdout", "/stderr", "\"dev\"", "'dev'", "\"dev/", "'dev/", "/proc/self/fd"];

/// Whether the program may open one of its streams by name. A mistaken yes costs only time.
pub(crate) fn may_reopen_streams(files: &[SourceFile]) -> bool {
    files.iter().any(|file| may_name_stream(&file.contents))
}

/// Whether a source or an argument may hold the path of stdout or stderr.
pub(super) fn may_name_stream(text: &[u8]) -> bool {
    // Many programs read `/dev/stdin`, which is safe to open again.
    let mut devices = memchr::memmem::find_iter(text, "/dev");
    devices.any(|at| !text[at..].starts_with(b"/dev/stdin"))
        || PATH_PARTS.iter().any(|part| memchr::memmem::find(text, part.as_bytes()).is_some())
}

/// The end for the program, and the work of copying what it writes to `file`. That ends one byte
/// past `limit`, and the program's next write then fails.
pub(super) fn to(
    mut file: File,
    limit: u64,
) -> io::Result<(OwnedFd, impl Future<Output = io::Result<u64>>)> {
    let (sender, receiver) = pipe::pipe()?;
    let end = File::from(sender.into_blocking_fd()?);
    // The program may be another user, who opens the pipe anew.
    end.set_permissions(Permissions::from_mode(0o622))?;
    let copy = async move {
        let mut receiver = receiver.take(limit + 1);
        let mut buffer = vec![0; 64 << 10];
        let mut copied = 0;
        loop {
            let count = receiver.read(&mut buffer).await?;
            if count == 0 {
                return Ok(copied);
            }
            file.write_all(&buffer[..count])?;
            copied += count as u64;
        }
    };
    Ok((end.into(), copy))
}
