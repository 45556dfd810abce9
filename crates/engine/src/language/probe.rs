//! Asks a tool outside the sandbox about itself. A version manager's shim may hang, as on a download.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{Pid, Signal, kill_process_group};

const POLL: Duration = Duration::from_millis(2);
const MAX_OUTPUT_BYTES: u64 = 1 << 20;

pub(super) struct Output {
    pub stdout: String,
    pub stderr: String,
}

/// Dropping it before it has ended kills it, with all that it started.
struct Group(Child);

/// What the command printed, if it ended well. The error's kind is `TimedOut` if it did not end.
pub(super) async fn output(mut command: Command, timeout: Duration) -> io::Result<Output> {
    // A pipe would stay open for as long as any daemon that the tool leaves behind.
    let stdout = File::from(memfd_create("stdout", MemfdFlags::CLOEXEC)?);
    let stderr = File::from(memfd_create("stderr", MemfdFlags::CLOEXEC)?);
    command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let mut group = Group(command.process_group(0).spawn()?);
    let deadline = Instant::now() + timeout;
    loop {
        match group.0.try_wait()? {
            Some(status) if status.success() => {
                return Ok(Output { stdout: text_of(stdout)?, stderr: text_of(stderr)? });
            }
            Some(status) => return Err(io::Error::other(status.to_string())),
            None if Instant::now() > deadline => return Err(io::ErrorKind::TimedOut.into()),
            None if stdout.metadata()?.len() + stderr.metadata()?.len() > MAX_OUTPUT_BYTES => {
                return Err(io::ErrorKind::FileTooLarge.into());
            }
            None => tokio::time::sleep(POLL).await,
        }
    }
}

fn text_of(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

impl Drop for Group {
    fn drop(&mut self) {
        // Until the leader is reaped, its id cannot be another's.
        if matches!(self.0.try_wait(), Ok(None)) {
            let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
            let _ = self.0.wait();
        }
    }
}
