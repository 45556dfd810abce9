//! Runs a program under limits without root, and reports what it used.
