//! The zips of uploaded problems, which are streamed in and out.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Write};

use judge_model::Result;
use rusqlite::blob::ZeroBlob;
use rusqlite::{Connection, MAIN_DB};

use super::Store;

const BUFFER_BYTES: usize = 1 << 20;

impl Store {
    pub(crate) async fn package_names(&self) -> Result<Vec<String>> {
        let sql = "SELECT name FROM packages ORDER BY name";
        self.read(|database| database.prepare(sql)?.query_map([], |row| row.get(0))?.collect())
            .await
    }

    /// Replaces any other of this name.
    pub(crate) async fn put_package(&self, name: &str, zip: File) -> Result<()> {
        let name = name.to_owned();
        self.write(move |database| put(database, &name, zip)).await
    }

    pub(crate) async fn copy_package(&self, name: &str, to: File) -> Result<()> {
        let name = name.to_owned();
        self.read(move |database| {
            let sql = "SELECT rowid FROM packages WHERE name = ?";
            let row = database.query_row(sql, [name], |row| row.get(0))?;
            let mut zip = database.blob_open(MAIN_DB, "packages", "zip", row, true)?;
            let mut to = BufWriter::with_capacity(BUFFER_BYTES, to);
            io::copy(&mut zip, &mut to).and_then(|_| to.flush()).map_err(as_sql_error)
        })
        .await
    }

    /// Whether there was one.
    pub(crate) async fn delete_package(&self, name: &str) -> Result<bool> {
        let name = name.to_owned();
        let sql = "DELETE FROM packages WHERE name = ?";
        self.write(move |database| Ok(database.execute(sql, [name])? > 0)).await
    }
}

pub(super) fn put(database: &Connection, name: &str, zip: File) -> rusqlite::Result<()> {
    let bytes = zip.metadata().map_err(as_sql_error)?.len();
    let sql = "REPLACE INTO packages (name, bytes, zip) VALUES (?, ?, ?)";
    database.execute(sql, (name, bytes.cast_signed(), ZeroBlob(bytes)))?;
    let row = database.last_insert_rowid();
    let mut blob = database.blob_open(MAIN_DB, "packages", "zip", row, false)?;
    io::copy(&mut BufReader::with_capacity(BUFFER_BYTES, zip), &mut blob).map_err(as_sql_error)?;
    blob.close()
}

/// This variant shows only the error that it wraps.
fn as_sql_error(error: io::Error) -> rusqlite::Error {
    rusqlite::Error::ToSqlConversionFailure(error.into())
}
