//! Checks that a package is sound.
