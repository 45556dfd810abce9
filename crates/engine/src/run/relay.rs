//! Takes a program's output through a pipe. Output goes to a file as a rule, which is faster, but
//! opening `/dev/stdout` again would empty that file.

use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;

use judge_model::SourceFile;
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;

/// Whether the program may open one of its streams by name. A mistaken yes costs only time.
pub(crate) fn may_reopen_streams(files: &[SourceFile]) -> bool {
    let holds = |file: &SourceFile, sign: &str| {
        memchr::memmem::find(&file.contents, sign.as_bytes()).is_some()
    };
    // Many programs read `/dev/stdin`, which is safe to open again.
    let names_other_device = |file: &SourceFile| {
        let mut places = memchr::memmem::find_iter(&file.contents, "/dev");
        places.any(|at| !file.contents[at..].starts_with(b"/dev/stdin"))
    };
    files.iter().any(|file| names_other_device(file) || holds(file, "/fd/"))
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
