//! Landlock: programs read the given paths, and write only in their own folders.

use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, Ruleset, RulesetAttr,
    RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
};

use super::Doing;

/// Rights that an older kernel lacks are left out; seccomp covers for them.
const NEWEST: ABI = ABI::V6;

pub fn ruleset<'a>(
    readable: impl Iterator<Item = &'a PathBuf>,
    writable: &[&Path],
) -> io::Result<OwnedFd> {
    let build = || -> Result<Option<OwnedFd>, RulesetError> {
        let ruleset = Ruleset::default()
            .handle_access(AccessFs::from_all(NEWEST))?
            .handle_access(AccessNet::from_all(NEWEST))?
            .scope(Scope::from_all(NEWEST))?
            .create()?
            .add_rules(path_beneath_rules(readable, AccessFs::from_read(NEWEST)))?
            .add_rules(path_beneath_rules(
                writable.iter().chain([&Path::new("/dev/null")]),
                AccessFs::from_all(NEWEST),
            ))?;
        Ok(ruleset.into())
    };
    build()
        .doing("make a Landlock ruleset")?
        .ok_or_else(|| io::Error::other("the kernel does not offer it"))
}

/// Whether Landlock keeps signals inside, as from Linux 6.12.
pub fn scopes_signals() -> bool {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement).scope(Scope::Signal).is_ok()
}
