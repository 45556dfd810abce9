//! What senders and workers say to each other.

use judge_engine::Plan;
use judge_model::{Digest, Error, ExecRequest, ExecResult, Origin, Report, Submission, TestResult};
use serde::{Deserialize, Serialize};

/// What a message in the queue holds.
#[derive(Serialize, Deserialize)]
pub(crate) enum Envelope {
    Job(Box<Job>),
    /// The object that holds a job too large for one message.
    Stored(Digest),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Job {
    /// These two name the subject that the replies go to.
    pub sender: Digest,
    pub id: Digest,
    pub request: Request,
    /// Whether each test's result is sent as it comes, and not all of them at the end.
    pub is_live: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Request {
    /// `task` is the object that holds it as JSON. The data of each test is an object of its own.
    Judge {
        task: Digest,
        submission: Submission,
        plan: Plan,
    },
    Exec(Box<ExecRequest>),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Reply {
    Origin(Origin),
    Test(usize, TestResult),
    /// The last reply to a job.
    Done(Result<Finished, Error>),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Finished {
    Judged(Box<Report>),
    Ran(ExecResult),
}
