//! The messages between a cell and its launcher, one to a packet, with descriptors beside them.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::PathBuf;

use rustix::net::{
    AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, ReturnFlags,
    SendAncillaryBuffer, SendAncillaryMessage, SendFlags, SocketFlags, SocketType,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Clock, FifoUse, Layers, Limits, Stillness, Usage, View};

/// Below the kernel's limit of 253 a packet.
pub(crate) const MAX_DESCRIPTORS: usize = 128;
pub(crate) const MAX_REQUEST: usize = 192 << 10;
pub(crate) const MAX_REPLY: usize = 8 << 10;

#[derive(Serialize, Deserialize)]
pub(crate) struct Setup {
    pub layers: Layers,
    pub landlock_version: u32,
    pub view: View,
    pub temp_folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Request {
    /// Only descriptors, for the next run.
    Hold,
    /// Its descriptors, after those held, are one for each file, one for each FIFO, and the standard streams.
    Run(Box<Run>),
    /// Puts another program in place of the last. Its descriptors are one for each file.
    Load(Load),
    /// The working folder that was handed back is no longer needed.
    Clear,
    Kill,
    Interrupt,
    /// Its descriptor is the file to copy to.
    CopyMemory,
    Clock,
    Pause,
    Resume,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Load {
    /// In namespaces, where no more of the host can be shown.
    Copy(Vec<(String, EntryKind)>),
    InPlace(Option<PathBuf>),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Run {
    pub executable: String,
    pub args: Vec<String>,
    pub env: Vec<String>,
    pub entries: Vec<(String, EntryKind)>,
    /// The names of the FIFOs in the working folder.
    pub fifos: Vec<String>,
    pub limits: Limits,
    pub core: Option<usize>,
    pub dialogue: Option<Vec<String>>,
    pub keep_folder: bool,
    /// The executable is CPython, and may be forked from one that is already running.
    pub may_fork: bool,
    pub needs_exact_peak: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum EntryKind {
    File,
    Folder,
    Link(PathBuf),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Reply {
    Ready {
        working_folder: PathBuf,
        has_broker: bool,
    },
    Still(Stillness, Option<FifoUse>),
    MemoryCopied(bool),
    Clock(Clock),
    Ended(Usage),
    /// Everything was set up, but `execve` gave this error number.
    CannotExecute(i32),
    Failed(Failure),
}

/// A step that the launcher could not take, and lived to report.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Failure {
    pub message: String,
    /// The machine was out of processes or memory, which says nothing of what it allows.
    pub is_shortage: bool,
}

impl std::fmt::Display for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

pub(crate) fn send(
    socket: impl AsFd,
    message: &impl Serialize,
    descriptors: &[BorrowedFd<'_>],
) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    if bytes.len() > MAX_REQUEST {
        return Err(io::Error::other("the command line or the list of files is too long"));
    }
    send_bytes(socket, &bytes, descriptors)
}

pub(crate) fn send_bytes(
    socket: impl AsFd,
    bytes: &[u8],
    descriptors: &[BorrowedFd<'_>],
) -> io::Result<()> {
    if descriptors.is_empty() {
        // The launcher's filter refuses `sendmsg` on its usual descriptor.
        rustix::io::retry_on_intr(|| rustix::net::send(&socket, bytes, SendFlags::NOSIGNAL))?;
        return Ok(());
    }
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_DESCRIPTORS))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(descriptors));
    rustix::io::retry_on_intr(|| {
        rustix::net::sendmsg(&socket, &[IoSlice::new(bytes)], &mut control, SendFlags::NOSIGNAL)
    })?;
    Ok(())
}

pub(crate) fn socket_pair() -> io::Result<(OwnedFd, OwnedFd)> {
    let (family, kind) = (AddressFamily::UNIX, SocketType::SEQPACKET);
    Ok(rustix::net::socketpair(family, kind, SocketFlags::CLOEXEC, None)?)
}

/// Fails with `UnexpectedEof` once the other side is gone.
pub(crate) fn receive<T: DeserializeOwned>(
    socket: impl AsFd,
    buffer: &mut [u8],
    descriptors: &mut Vec<OwnedFd>,
) -> io::Result<T> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_DESCRIPTORS))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let packet = rustix::io::retry_on_intr(|| {
        rustix::net::recvmsg(
            &socket,
            &mut [IoSliceMut::new(buffer)],
            &mut control,
            RecvFlags::CMSG_CLOEXEC,
        )
    })?;
    for message in control.drain() {
        if let RecvAncillaryMessage::ScmRights(received) = message {
            descriptors.extend(received);
        }
    }
    if packet.bytes == 0 {
        return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "the sandbox's launcher is gone"));
    }
    if packet.flags.intersects(ReturnFlags::TRUNC | ReturnFlags::CTRUNC) {
        return Err(io::Error::other("too many open files"));
    }
    postcard::from_bytes(&buffer[..packet.bytes]).map_err(io::Error::other)
}
