//! Copies the memory that a sleeping program has written, where its output buffers are.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;

use super::procfs::{self, Process};

const MAX_COPIED: usize = 32 << 20;
/// Sanitizers reserve terabytes, whose page map alone would take too long.
const MAX_MAPPED: usize = 16 << 30;
/// In a page map entry, the page is present or swapped out.
const IN_USE: u64 = 0b11 << 62;

/// Fails if there is too much of it, or the host hides it.
pub(super) fn copy(processes: &[Process], mut to: File) -> io::Result<()> {
    let too_much = || io::Error::from(io::ErrorKind::FileTooLarge);
    let page_size = rustix::param::page_size();
    let (mut room, mut mapped) = (MAX_COPIED, 0);
    let mut page = vec![0; page_size];
    let mut entries = [0; 4096];
    for process in processes {
        let (memory, page_map) =
            (File::open(process.path("mem"))?, File::open(process.path("pagemap"))?);
        let maps = std::fs::read_to_string(process.path("maps"))?;
        let writable =
            maps.lines().filter_map(|line| procfs::address_range(line.split_once(" rw-p ")?.0));
        for (start, end) in writable {
            mapped += end - start;
            if mapped > MAX_MAPPED {
                return Err(too_much());
            }
            for first in (start..end).step_by(entries.len() / 8 * page_size) {
                page_map.read_at(&mut entries, (first / page_size * 8) as u64)?;
                let addresses = (first..end).step_by(page_size);
                for (address, entry) in addresses.zip(entries.as_chunks().0) {
                    if u64::from_ne_bytes(*entry) & IN_USE != 0 {
                        room = room.checked_sub(page_size).ok_or_else(too_much)?;
                        memory.read_exact_at(&mut page, address as u64)?;
                        to.write_all(&page)?;
                    }
                }
            }
        }
    }
    Ok(())
}
