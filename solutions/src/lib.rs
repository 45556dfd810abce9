//! Reference, brute-force and wrong solutions to the problems that judge ships.
