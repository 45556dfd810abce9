//! A submission as it is stored.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use chrono::{DateTime, SecondsFormat};
use judge_model::{ExecResult, Report, SourceFile, Submission, Verdict};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::judge0;

/// Its JSON is part of the store's format.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Job {
    /// Through Judge0's API.
    Exec(Box<judge0::Request>),
    Judge {
        problem: String,
        submission: Submission,
        /// Set by the store when it is reopened.
        #[serde(default)]
        is_rejudge: bool,
        /// Where the problem is a data set's row.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        on_row: Option<OnRow>,
        /// The client's own, in place of the problem's tests.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        input: Option<String>,
    },
}

/// How a submission on a row is judged. Its JSON is part of the store's format.
#[derive(Serialize, Deserialize)]
pub(crate) struct OnRow {
    /// The row's JSON, if the client sent it.
    pub row: Option<String>,
    pub fails_fast: bool,
}

/// Its JSON is part of the store's format.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Ran(ExecResult),
    Judged(Box<Guarded<Report>>),
    Cancelled,
    /// The server could not have it judged.
    Failed(String),
}

/// What the operator sees, and what others do. That is settled at once, since a problem may be replaced.
#[derive(Serialize, Deserialize)]
pub(crate) struct Guarded<T> {
    full: T,
    public: T,
}

impl<T: Clone> Guarded<T> {
    pub(crate) fn new(full: T, hide_secrets: impl FnOnce(&mut T)) -> Self {
        let mut public = full.clone();
        hide_secrets(&mut public);
        Self { full, public }
    }

    pub(crate) fn seen_by(&self, is_operator: bool) -> &T {
        if is_operator { &self.full } else { &self.public }
    }
}

pub(crate) struct Record {
    pub id: String,
    pub job: Job,
    pub outcome: Option<Outcome>,
    /// Milliseconds since 1970.
    pub created: i64,
    pub started: Option<i64>,
    pub finished: Option<i64>,
}

impl Job {
    pub(crate) fn problem(&self) -> Option<&str> {
        match self {
            Self::Exec(_) => None,
            Self::Judge { problem, .. } => Some(problem),
        }
    }

    pub(crate) fn callback_url(&self) -> Option<&str> {
        match self {
            Self::Exec(request) => request.callback_url.as_deref(),
            Self::Judge { .. } => None,
        }
    }

    /// A large one takes several places in the queue, which so bounds the disk too.
    pub(crate) fn places(&self) -> usize {
        let bytes = match self {
            Self::Exec(request) => request.size(),
            Self::Judge { submission, on_row, input, .. } => {
                let files: usize = submission.files.iter().map(|file| file.contents.len()).sum();
                let row = on_row.as_ref().and_then(|it| it.row.as_ref());
                files + row.map_or(0, String::len) + input.as_ref().map_or(0, String::len)
            }
        };
        1 + bytes / (256 << 10)
    }
}

impl Outcome {
    pub(crate) fn verdict(&self) -> Option<Verdict> {
        match self {
            Self::Ran(result) => Some(result.verdict),
            Self::Judged(report) => Some(report.full.verdict),
            Self::Cancelled => None,
            Self::Failed(_) => Some(Verdict::Je),
        }
    }

    /// The cause, if its verdict or a test's is JE.
    pub(crate) fn judge_error(&self) -> Option<&str> {
        let cause = match self {
            Self::Ran(result) => &result.message,
            Self::Judged(report) if report.full.verdict != Verdict::Je => {
                let test = report.full.tests.iter().find(|test| test.verdict == Verdict::Je)?;
                return Some(&test.message);
            }
            Self::Judged(report) => &report.full.message,
            Self::Cancelled => return None,
            Self::Failed(cause) => cause,
        };
        (self.verdict() == Some(Verdict::Je)).then_some(cause)
    }
}

impl Record {
    /// What a list shows of it.
    pub(crate) fn summary(&self) -> Value {
        let status = match (&self.outcome, self.started) {
            (Some(Outcome::Cancelled), _) => "cancelled",
            (Some(_), _) => "done",
            (None, Some(_)) => "running",
            (None, None) => "queued",
        };
        let score = match &self.outcome {
            Some(Outcome::Judged(report)) => report.public.score,
            _ => None,
        };
        json!({
            "id": self.id,
            "problem": self.job.problem(),
            "has_input": matches!(self.job, Job::Judge { input: Some(_), .. }),
            "status": status,
            "verdict": self.outcome.as_ref().and_then(Outcome::verdict),
            "score": score,
            "created_at": timestamp(self.created),
            "started_at": self.started.map(timestamp),
            "finished_at": self.finished.map(timestamp),
        })
    }

    /// The summary with the report, and for the operator with the files.
    pub(crate) fn whole(&self, is_operator: bool) -> Value {
        let mut whole = self.summary();
        let Job::Judge { problem, submission, input, .. } = &self.job else { return whole };
        match &self.outcome {
            Some(Outcome::Judged(report)) => whole["report"] = json!(report.seen_by(is_operator)),
            Some(Outcome::Failed(cause)) => {
                let mut report = Report::new(problem, &submission.name, Verdict::Je);
                report.message = if is_operator { cause } else { Verdict::Je.meaning() }.to_owned();
                whole["report"] = json!(report);
            }
            _ => {}
        }
        if is_operator {
            let file = |file: &SourceFile| match str::from_utf8(&file.contents) {
                Ok(text) => json!({"path": file.path, "text": text}),
                Err(_) => {
                    json!({"path": file.path, "base64": BASE64_STANDARD.encode(&file.contents)})
                }
            };
            whole["files"] = submission.files.iter().map(file).collect();
            if let Some(input) = input {
                whole["input"] = json!(input);
            }
        }
        whole
    }

    /// `None` unless it came through Judge0's API.
    pub(crate) fn into_judge0(self) -> Option<judge0::View> {
        let Job::Exec(request) = self.job else { return None };
        let result = self.outcome.and_then(|outcome| match outcome {
            Outcome::Ran(result) => Some(result),
            Outcome::Failed(cause) => Some(ExecResult::unrun(Verdict::Je, cause)),
            Outcome::Judged(_) | Outcome::Cancelled => None,
        });
        Some(judge0::View {
            token: self.id,
            request,
            result,
            has_started: self.started.is_some(),
            created_at: timestamp(self.created),
            finished_at: self.finished.map(timestamp),
        })
    }
}

pub(crate) fn now() -> i64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as i64)
}

pub(crate) fn timestamp(ms: i64) -> String {
    let time = DateTime::from_timestamp_millis(ms).unwrap_or_default();
    time.to_rfc3339_opts(SecondsFormat::Millis, true)
}
