//! Writes a problem as a complete ICPC package: `judge gen`.

pub(crate) mod manifest;
