//! Reference, brute-force and wrong solutions to the problems that judge ships.
//!
//! Each solution is one file, `PROBLEM/EXPECTED_VERDICT/NAME.EXT`. All are embedded as
//! source, and the references are compiled in as well.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

use include_dir::{Dir, include_dir};

#[path = "../clone/accepted/reference.rs"]
mod clone_reference;
#[path = "../lonewolf/accepted/reference.rs"]
mod lonewolf_reference;
#[path = "../portal/accepted/reference.rs"]
mod portal_reference;

/// The solutions to one problem.
pub struct Solutions {
    /// Their sources, in one folder for each expected verdict.
    pub sources: Dir<'static>,
    /// The `main` of `accepted/reference.rs`.
    pub reference: fn(),
}

/// The solutions to Lone Wolf.
pub const LONEWOLF: Solutions = Solutions {
    sources: include_dir!("$CARGO_MANIFEST_DIR/lonewolf"),
    reference: lonewolf_reference::main,
};

/// The solutions to Portal.
pub const PORTAL: Solutions = Solutions {
    sources: include_dir!("$CARGO_MANIFEST_DIR/portal"),
    reference: portal_reference::main,
};

/// The solutions to Clone.
pub const CLONE: Solutions = Solutions {
    sources: include_dir!("$CARGO_MANIFEST_DIR/clone"),
    reference: clone_reference::main,
};
