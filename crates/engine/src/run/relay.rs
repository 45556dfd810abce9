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
/// These lead to no stream. Many programs read the first, and a static C library names the others.
const OTHER_PATHS: [&str; 4] = ["/dev/stdin", "/dev/null", "/dev/full", "/devices/"];

/// Whether the program may open one of its streams by name. A mistaken yes costs only time.
pub(crate) fn may_reopen_streams(files: &[SourceFile]) -> bool {
    files.iter().any(|file| may_name_stream(&file.contents))
}

/// Whether a source or an argument may hold the path of stdout or stderr.
pub(super) fn may_name_stream(text: &[u8]) -> bool {
    let is_other = |at: usize| OTHER_PATHS.iter().any(|it| text[at..].starts_with(it.as_bytes()));
    !memchr::memmem::find_iter(text, "/dev").all(is_other)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_path_that_may_lead_to_a_stream_asks_for_pipes() {
        for text in ["/dev/stdout", "'/dev/' + name", "/dev/null /dev/fd/1", "join('/dev', name)"] {
            assert!(may_name_stream(text.as_bytes()), "{text}");
        }
        for text in ["", "/dev/stdin", "/dev/full\0/dev/null\0/sys/devices/system/cpu/online"] {
            assert!(!may_name_stream(text.as_bytes()), "{text}");
        }
    }
}
