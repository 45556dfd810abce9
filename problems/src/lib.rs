//! The problem packages that judge ships.
