//! The files of a package, whatever its format: zips, links, YAML and a pack's list of hashes.

pub mod boundary;
pub mod manifest;
pub mod yaml;

pub use judge_engine::archive;
