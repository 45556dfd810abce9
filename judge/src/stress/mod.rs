//! Searches for a failing input and shrinks it.
