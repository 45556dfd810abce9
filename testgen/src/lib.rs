//! Seeded test generators with shrinking.
