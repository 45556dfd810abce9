//! Files in memory, which carry data into and out of the sandbox.

use std::fs::File;
use std::io;
use std::io::Seek;
use std::os::fd::{AsFd, OwnedFd};

use judge_model::{Data, Explain, Flaws, Result, Text};
use rustix::fs::{MemfdFlags, SealFlags};

use judge_store::blocking_if_large;

const SMALL_BYTES: u64 = 16 << 10;

pub(crate) fn memory_file() -> Result<File> {
    let file = rustix::fs::memfd_create("data", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING);
    Ok(file.cannot("make a file in memory")?.into())
}

/// A sealed copy. A descriptor of the real file would tell the program the
/// test's name, and let it change the file's mode or open it again for writing.
pub(crate) async fn private_copy(data: &Data, text: Text) -> Result<OwnedFd> {
    sealed(data, move |data, file| text.write_input(data, file)).await
}

/// The same with a newline after the last line, without which a validator would refuse the rest.
pub(crate) async fn private_lines(data: &Data, text: Text) -> Result<OwnedFd> {
    sealed(data, move |data, file| text.write(data, file)).await
}

async fn sealed(
    data: &Data,
    write: impl FnOnce(&Data, &mut File) -> Result<Flaws> + Send + 'static,
) -> Result<OwnedFd> {
    let (mut data, size) = (data.clone(), data.size()?);
    // Normalizing reads the data three times, and opening a small file costs more than reading it.
    if size <= SMALL_BYTES {
        data = Data::bytes(data.head(u64::MAX)?);
    }
    blocking_if_large(size, move || {
        let mut file = memory_file()?;
        write(&data, &mut file)?;
        let seals = SealFlags::FUTURE_WRITE | SealFlags::GROW | SealFlags::SHRINK | SealFlags::SEAL;
        let sealed = rustix::fs::fcntl_add_seals(&file, seals).map_err(io::Error::from);
        sealed.and_then(|()| file.rewind()).cannot("seal a file in memory")?;
        Ok(file.into())
    })
    .await
}

pub(crate) fn duplicate(descriptor: impl AsFd) -> Result<OwnedFd> {
    descriptor.as_fd().try_clone_to_owned().cannot("copy a descriptor")
}
