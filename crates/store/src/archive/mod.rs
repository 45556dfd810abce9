//! Unpacks zips, into the cache or into memory, and trusts neither their names nor their headers.

mod folder;
mod members;
mod memory;

use std::path::Path;

pub use folder::{Unpacked, unpack, unpack_leniently};
pub use memory::{InMemory, unpack_in_memory};
use serde::{Deserialize, Serialize};

/// How much a zip may hold once it is unpacked.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct ZipLimits {
    pub total_mib: u64,
    pub file_mib: u64,
    pub entries: usize,
}

impl ZipLimits {
    pub const PACKAGE: Self = Self { total_mib: 4096, file_mib: 4096, entries: 250_000 };
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Skipped {
    /// As the zip spells it, so not yet safe to print.
    pub name: String,
    /// Completes "the entry …".
    pub cause: String,
}

impl Skipped {
    /// Why a zip with this entry is refused.
    fn refusal(&self) -> String {
        format!("the entry {} {}", judge_model::text::one_line(&self.name, 120), self.cause)
    }
}

/// The ICPC format also calls its zips `.kpp`.
pub fn has_zip_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("zip") || extension.eq_ignore_ascii_case("kpp")
}
