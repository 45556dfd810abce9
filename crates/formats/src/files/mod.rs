//! The files of a package, whatever its format: zips, links, YAML and a pack's list of hashes.

pub mod archive;
pub mod boundary;
pub mod manifest;
pub mod yaml;
