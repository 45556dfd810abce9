//! Reads, prepares and writes problem packages: ICPC's, Polygon's, olympiad tasks, plain folders
//! and the bundled ones.
//!
//! [`read`] runs nothing. [`Package::prepare`] then generates missing tests and derives the time
//! limit, and gives a [`Problem`], whose task a session can judge. [`load`] does both.
//! What these docs do not show serves the other `judge` crates, and may change in any release.
#![forbid(unsafe_code)]

#[doc(hidden)]
pub mod archive;
mod boundary;
mod bundled;
#[doc(hidden)]
pub mod contest;
#[doc(hidden)]
pub mod dataset;
mod expectation;
mod generate;
mod harness;
mod icpc;
mod jury;
mod load;
#[doc(hidden)]
pub mod manifest;
mod marks;
mod olympiad;
mod overrides;
#[doc(hidden)]
pub mod pack;
mod parallel;
mod plain;
mod polygon;
mod problem;
mod redaction;
#[doc(hidden)]
pub mod settings;
mod slips;
#[doc(hidden)]
pub mod statement;
#[doc(hidden)]
pub mod testlib;
mod time_limit;
mod tolerance;
mod unit;
mod validate;
mod yaml;

pub use load::{Package, load, read};
pub use overrides::Overrides;
pub use problem::Problem;
#[doc(hidden)]
pub use {
    expectation::{Rule, ScoreRule, Share, TimeBound},
    jury::Jury,
    load::bundled_name,
    marks::is_package,
    plain::{
        described::{FILE_NAME as TESTS_FILE, url_of},
        may_be_part,
    },
    problem::{CaseKind, Format, Generator, Reference, TimedRun, ValidatorCase},
    redaction::Redaction,
    validate::{Bound, Refusal, ValidateAs},
};
