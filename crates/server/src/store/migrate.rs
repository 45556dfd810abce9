//! Brings a new or older store to today's format, whose version is SQLite's `user_version`.

use std::fs::{self, File};
use std::path::Path;

use judge_model::{Error, Explain, Result};
use rusqlite::Connection;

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
        let step =
            format!("BEGIN IMMEDIATE; {script} PRAGMA user_version = {}; COMMIT;", index + 1);
        database.execute_batch(&step).at(path)?;
    }
    import_packages(database, &path.with_file_name(PACKAGE_FOLDER))
}

/// A zip is deleted only once the database has it for good.
fn import_packages(database: &Connection, folder: &Path) -> Result<()> {
    if !folder.exists() {
        return Ok(());
    }
    for entry in fs::read_dir(folder).at(folder)? {
        let path = entry.at(folder)?.path();
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(name) = file_name.strip_suffix(".zip").filter(|_| path.is_file()) {
            let transaction = database.unchecked_transaction().at(&path)?;
            packages::put(&transaction, name, File::open(&path).at(&path)?).at(&path)?;
            transaction.commit().at(&path)?;
            fs::remove_file(&path).at(&path)?;
        }
    }
    // A zip that came back after a power cut would replace a later upload.
    File::open(folder).and_then(|folder| folder.sync_all()).at(folder)?;
    // It stays if it holds anything else.
    let _ = fs::remove_dir(folder);
    Ok(())
}
