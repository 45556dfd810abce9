//! All that is asked of the store about submissions.

use std::net::IpAddr;

use judge_model::Result;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use rusqlite::{Connection, OptionalExtension, Params, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Store;
use crate::record::{Job, Outcome, Record, now};

const RECORDS: &str = "SELECT id, job, outcome, created, started, finished FROM submissions";
/// The oldest that finished by a time, and are owed no callback.
const DELETE_OLDEST: &str = "DELETE FROM submissions WHERE number IN (SELECT number
    FROM submissions WHERE finished <= ? AND callback_due IS NULL ORDER BY finished LIMIT ?)";

/// Which submissions to list, the newest first.
pub(crate) struct Listing {
    pub of_judge0: bool,
    pub problem: Option<String>,
    pub skip: i64,
    pub take: i64,
}

pub(crate) enum Callback {
    /// With how often it has failed.
    Due(Box<Record>, u32),
    /// When the next one is due, if any is owed.
    Later(Option<i64>),
}

impl Store {
    pub(crate) async fn insert(&self, id: String, client: IpAddr, job: Job) -> Result<()> {
        let sql = "INSERT INTO submissions (id, problem, client, places, created, job)
            VALUES (?, ?, ?, ?, ?, ?)";
        self.write(move |database| {
            let (client, places) = (client.to_string(), job.places() as i64);
            let values = params![id, job.problem(), client, places, now(), Json(&job)];
            change(database, sql, values).map(drop)
        })
        .await
    }

    pub(crate) async fn get(&self, id: &str) -> Result<Option<Record>> {
        let id = id.to_owned();
        self.read(move |database| get(database, &id)).await
    }

    /// A page of ids, and how many there are in all.
    pub(crate) async fn list(&self, listing: Listing) -> Result<(Vec<String>, i64)> {
        let Listing { of_judge0, problem, skip, take } = listing;
        let chosen =
            "FROM submissions WHERE (problem IS NULL) = ?1 AND (?2 IS NULL OR problem = ?2)";
        self.read(move |database| {
            let sql = format!("SELECT id {chosen} ORDER BY number DESC LIMIT ?3 OFFSET ?4");
            let mut page = database.prepare_cached(&sql)?;
            let ids = page.query_map((of_judge0, &problem, take, skip), |row| row.get(0))?;
            let count = format!("SELECT count(*) {chosen}");
            Ok((ids.collect::<Result<_, _>>()?, value(database, &count, (of_judge0, &problem))?))
        })
        .await
    }

    /// The id, client and places of each, the oldest first.
    pub(crate) async fn unfinished(&self) -> Result<Vec<(String, String, u32)>> {
        let sql =
            "SELECT id, client, places FROM submissions WHERE finished IS NULL ORDER BY number";
        self.read(|database| database.prepare(sql)?.query_map([], |row| row.try_into())?.collect())
            .await
    }

    /// `outcome` is an [`Outcome`] that the caller keeps, to try again with.
    pub(crate) async fn finish(
        &self,
        id: &str,
        started: Option<i64>,
        outcome: std::sync::Arc<Outcome>,
        owes_callback: bool,
    ) -> Result<()> {
        let sql = "UPDATE submissions SET started = ?, finished = ?, verdict = ?, callback_due = ?,
            outcome = ? WHERE id = ? AND finished IS NULL";
        let (id, max_bytes) = (id.to_owned(), self.max_bytes);
        self.write(move |database| {
            let (now, verdict) = (now(), outcome.verdict().map(|verdict| verdict.code()));
            while used_bytes(database)? > max_bytes && change(database, DELETE_OLDEST, [now, 1])? {}
            let due = owes_callback.then_some(now);
            change(database, sql, params![started, now, verdict, due, Json(outcome), id]).map(drop)
        })
        .await
    }

    /// Forgets the result, and marks the job as a rejudge. Whether there was a result.
    pub(crate) async fn reopen(&self, id: String) -> Result<bool> {
        let sql = "UPDATE submissions SET started = NULL, finished = NULL, verdict = NULL,
            outcome = NULL, job = json_set(job, '$.judge.is_rejudge', json('true'))
            WHERE id = ? AND finished IS NOT NULL";
        self.write(move |database| change(database, sql, [id])).await
    }

    /// Whether it was there, and finished.
    pub(crate) async fn delete(&self, id: String) -> Result<bool> {
        let sql = "DELETE FROM submissions WHERE id = ? AND finished IS NOT NULL";
        self.write(move |database| change(database, sql, [id])).await
    }

    /// Deletes what finished by then, a little at a time so that other calls get through.
    pub(crate) async fn expire(&self, by: i64) -> Result<()> {
        while self.write(move |database| change(database, DELETE_OLDEST, [by, 100])).await? {}
        Ok(())
    }

    pub(crate) async fn used_bytes(&self) -> Result<i64> {
        self.read(used_bytes).await
    }

    pub(crate) async fn callbacks_owed(&self) -> Result<i64> {
        let sql = "SELECT count(*) FROM submissions WHERE callback_due IS NOT NULL";
        self.read(|database| value(database, sql, [])).await
    }

    /// One that is due falls due again after `lease_ms`, unless it is settled by then.
    pub(crate) async fn claim_callback(&self, lease_ms: i64) -> Result<Callback> {
        let first = "SELECT id, callback_due, callback_failures FROM submissions
            WHERE callback_due IS NOT NULL ORDER BY callback_due LIMIT 1";
        self.write(move |database| {
            let first: Option<(String, i64, u32)> =
                database.prepare_cached(first)?.query_row([], |row| row.try_into()).optional()?;
            match first {
                Some((id, due, failures)) if due <= now() => {
                    set_callback(database, &id, Some(now() + lease_ms), failures)?;
                    let record = get(database, &id)?.ok_or(rusqlite::Error::QueryReturnedNoRows)?;
                    Ok(Callback::Due(record.into(), failures))
                }
                later => Ok(Callback::Later(later.map(|(_, due, _)| due))),
            }
        })
        .await
    }

    pub(crate) async fn settle_callback(
        &self,
        id: String,
        due: Option<i64>,
        failures: u32,
    ) -> Result<()> {
        self.write(move |database| set_callback(database, &id, due, failures)).await
    }
}

fn get(database: &Connection, id: &str) -> rusqlite::Result<Option<Record>> {
    let record = |row: &Row| {
        let (id, Json(job), outcome, created, started, finished): (_, _, Option<_>, _, _, _) =
            row.try_into()?;
        Ok(Record { id, job, outcome: outcome.map(|Json(it)| it), created, started, finished })
    };
    database.prepare_cached(&format!("{RECORDS} WHERE id = ?"))?.query_row([id], record).optional()
}

fn set_callback(
    database: &Connection,
    id: &str,
    due: Option<i64>,
    failures: u32,
) -> rusqlite::Result<()> {
    let sql = "UPDATE submissions SET callback_due = ?, callback_failures = ? WHERE id = ?";
    change(database, sql, (due, failures, id)).map(drop)
}

/// Uploaded packages are left out, since deleting submissions cannot make up for them.
fn used_bytes(database: &Connection) -> rusqlite::Result<i64> {
    let pragma = |sql| value(database, sql, []);
    let pages = pragma("PRAGMA page_count")? - pragma("PRAGMA freelist_count")?;
    let packages = value(database, "SELECT coalesce(sum(bytes), 0) FROM packages", [])?;
    Ok(pages * pragma("PRAGMA page_size")? - packages)
}

fn value(database: &Connection, sql: &str, values: impl Params) -> rusqlite::Result<i64> {
    database.prepare_cached(sql)?.query_row(values, |row| row.get(0))
}

/// Whether any row changed.
fn change(database: &Connection, sql: &str, values: impl Params) -> rusqlite::Result<bool> {
    Ok(database.prepare_cached(sql)?.execute(values)? > 0)
}

struct Json<T>(T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, to: Assign) -> rusqlite::Result<()> {
        let text = serde_json::to_string(&self.0);
        text.map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?.to_sql(to)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}
