//! Writes problem packages.
