//! Brings a new or older store to today's format, whose version is SQLite's `user_version`.

use std::fs::{self, File};
use std::path::Path;

use judge_model::{Error, Explain, Result};
use rusqlite::{Connection, Transaction, TransactionBehavior};

use super::packages;

/// The script at index N turns version N into N + 1. A released one never changes.
const MIGRATIONS: [&str; 2] = [include_str!("migrations/1.sql"), include_str!("migrations/2.sql")];
/// Version 1 kept each upload as `NAME.zip` in this folder beside the database.
const PACKAGE_FOLDER: &str = "problems";

/// Each step is one transaction, so a crash leaves a version that the next start goes on from.
pub(super) fn migrate(database: &Connection, path: &Path) -> Result<()> {
    let version: i64 =
        database.pragma_query_value(None, "user_version", |row| row.get(0)).at(path)?;
    let Some(done) = usize::try_from(version).ok().filter(|&done| done <= MIGRATIONS.len()) else {
        let cause = format!(
            "its format is version {version}, and this judge reads up to {}; use a newer judge",
            MIGRATIONS.len()
        );
        return Err(Error::at(path, cause));
    };
    for (index, script) in MIGRATIONS.iter().enumerate().skip(done) {
        let step = Transaction::new_unchecked(database, TransactionBehavior::Immediate).at(path)?;
        step.execute_batch(script).at(path)?;
        // Only beside a store that version 1 wrote are these its uploads.
        if done == 1 && index == 1 {
            import_packages(&step, &path.with_file_name(PACKAGE_FOLDER))?;
        }
        step.pragma_update(None, "user_version", index as i64 + 1).at(path)?;
        step.commit().at(path)?;
    }
    Ok(())
}

/// The zips stay where they are, since the operator may keep their own there too.
fn import_packages(database: &Connection, folder: &Path) -> Result<()> {
    if !folder.is_dir() {
        return Ok(());
    }
    for entry in fs::read_dir(folder).at(folder)? {
        let path = entry.at(folder)?.path();
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(name) = file_name.strip_suffix(".zip").filter(|_| path.is_file()) {
            packages::put(database, name, File::open(&path).at(&path)?).at(&path)?;
        }
    }
    Ok(())
}
