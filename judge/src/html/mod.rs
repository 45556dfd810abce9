//! Self-contained report pages.
