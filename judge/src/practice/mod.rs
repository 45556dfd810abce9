//! A contestant's daily loop: problems from the browser, their own library, and files that change.

pub(crate) mod bundle;
pub(crate) mod companion;
pub(crate) mod crates;
pub(crate) mod library;
pub(crate) mod listener;
pub(crate) mod watcher;
