//! Judge, generate and verify programming problems: one binary, no root, no set-up.
