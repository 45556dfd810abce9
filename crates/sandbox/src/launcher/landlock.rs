//! Landlock: programs read the given paths, and write only in their own folders.

use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, AccessNet, PathBeneath, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};

use super::Doing;

/// Rights that came later are not asked for, since nothing has been tried with them.
const NEWEST: u32 = 6;

/// Rights that this `version` lacks are left out; seccomp and the broker cover for them.
pub(super) fn ruleset<'a>(
    version: u32,
    readable: impl Iterator<Item = &'a PathBuf>,
    writable: &[&Path],
    fifos: &[BorrowedFd<'_>],
) -> io::Result<OwnedFd> {
    let missing = || io::Error::other("the kernel does not offer it");
    if version == 0 {
        return Err(missing());
    }
    let abi = ABI::from(version.min(NEWEST) as i32);
    let build = || -> Result<Option<OwnedFd>, RulesetError> {
        let mut ruleset = Ruleset::default().handle_access(AccessFs::from_all(abi))?;
        if !AccessNet::from_all(abi).is_empty() {
            ruleset = ruleset.handle_access(AccessNet::from_all(abi))?;
        }
        if !Scope::from_all(abi).is_empty() {
            ruleset = ruleset.scope(Scope::from_all(abi))?;
        }
        let mut ruleset = ruleset
            .create()?
            .add_rules(path_beneath_rules(readable, AccessFs::from_read(abi)))?
            .add_rules(path_beneath_rules(
                writable.iter().chain([&Path::new("/dev/null")]),
                AccessFs::from_all(abi),
            ))?;
        for fifo in fifos {
            ruleset = ruleset.add_rule(PathBeneath::new(fifo, AccessFs::from_file(abi)))?;
        }
        Ok(ruleset.into())
    };
    build().doing("make a Landlock ruleset")?.ok_or_else(missing)
}
