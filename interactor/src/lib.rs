//! A strict token reader and the ICPC exit protocol, for interactors, checkers and validators.
//!
//! [`interact`] is the `main` of an interactor and [`validate_input`] that of an input
//! validator. The library needs only `std`, so a problem package can carry its source
//! ([`LIBRARY_SOURCES`]) and build it with bare `rustc`.

#![deny(unsafe_code)]
#![warn(missing_docs)]

// Lets the programs below name the library as they do when built alone.
extern crate self as judge_interactor;

mod kit;
#[path = "../programs/lonewolf.rs"]
pub mod lonewolf;

pub use kit::*;

/// The library as it is exported, by file name. `judge_interactor.rs` is the crate root.
pub const LIBRARY_SOURCES: &[(&str, &str)] = &[
    ("judge_interactor.rs", include_str!("kit/mod.rs")),
    ("dialogue.rs", include_str!("kit/dialogue.rs")),
    ("input.rs", include_str!("kit/input.rs")),
    ("integer.rs", include_str!("kit/integer.rs")),
    ("protocol.rs", include_str!("kit/protocol.rs")),
    ("quote.rs", include_str!("kit/quote.rs")),
    ("tokens.rs", include_str!("kit/tokens.rs")),
];

/// The source of [`lonewolf`].
pub const LONEWOLF_SOURCE: &str = include_str!("../programs/lonewolf.rs");
