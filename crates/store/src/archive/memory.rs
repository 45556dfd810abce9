//! Unpacks a small zip that came with a submission.

use std::io::Cursor;

use judge_model::SourceFile;

use super::ZipLimits;
use super::members::{self, Kind, Listing};

#[derive(Default)]
pub struct InMemory {
    pub files: Vec<SourceFile>,
    /// The paths of the folders that have an entry of their own.
    pub folders: Vec<String>,
}

/// Passes over the entries that have an ignored name in their path, and refuses a zip with a link
/// or any other bad entry. An error is the cause.
pub fn unpack_in_memory(
    zip: &[u8],
    limits: ZipLimits,
    is_ignored: fn(&str) -> bool,
) -> Result<InMemory, String> {
    let Listing { mut archive, members, skipped } =
        members::list(|| Ok(Cursor::new(zip)), limits, is_ignored)?;
    if let Some(entry) = skipped.first() {
        return Err(entry.refusal());
    }
    let mut unpacked = InMemory::default();
    for member in members {
        let path = member.path.to_string_lossy().into_owned();
        match member.kind {
            Kind::Folder if path.is_empty() => {}
            Kind::Folder => unpacked.folders.push(path),
            Kind::Link => return Err(member.skipped("is a symbolic link").refusal()),
            Kind::File { executable } => {
                let mut contents = Vec::new();
                let copied = member.copy(&mut archive, &mut contents);
                copied.map_err(|error| member.failed(&error).refusal())?;
                unpacked.files.push(SourceFile { executable, ..SourceFile::new(path, contents) });
            }
        }
    }
    Ok(unpacked)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use zip::write::SimpleFileOptions;

    use super::*;

    const LIMITS: ZipLimits = ZipLimits { total_mib: 1, file_mib: 1, entries: 3 };

    fn unpacked(files: &[(&str, usize)]) -> Result<Vec<String>, String> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, size) in files {
            zip.start_file(*name, SimpleFileOptions::default()).unwrap();
            zip.write_all(&vec![0; *size]).unwrap();
        }
        let zip = zip.finish().unwrap().into_inner();
        let unpacked = unpack_in_memory(&zip, LIMITS, |name| name == "skip")?;
        Ok(unpacked.files.into_iter().map(|file| file.path).collect())
    }

    #[test]
    fn paths_are_made_plain_and_each_limit_holds() {
        assert_eq!(unpacked(&[("./a", 1), ("b\\c", 0), ("skip/d", 1)]).unwrap(), ["a", "b/c"]);
        for (files, cause) in [
            (&[("a", 0), ("b", 0), ("c", 0), ("d", 0)][..], "at most 3 entries"),
            (&[("a", 1 << 20), ("b", 1)], "at most 1 MiB"),
            (&[("../a", 1)], "leads outside"),
        ] {
            assert!(unpacked(files).unwrap_err().contains(cause), "{cause}");
        }
    }
}
