//! What `grade`, `serve` and workers say to each other.

use judge_engine::Plan;
use judge_model::{Digest, Error, ExecRequest, ExecResult, Report, Submission, TestResult};
use serde::{Deserialize, Serialize};

use crate::journal::Origin;
use crate::work::Finding;

/// What a job's message holds.
#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    Grade(Assignment),
    Serve {
        inbox: String,
        order: Order,
    },
    /// The object that holds a request too large for one message.
    Stored(Digest),
}

/// One submission on some tests of one task.
#[derive(Serialize, Deserialize)]
pub(super) struct Assignment {
    /// Whose it is, and so where its results go.
    pub grading: Digest,
    pub id: Digest,
    /// The objects that hold them as JSON. The data of each test is an object of its own.
    pub task: Digest,
    pub submission: Digest,
    pub tests: Vec<usize>,
}

/// What a job found.
#[derive(Serialize, Deserialize)]
pub(super) struct Reply {
    pub job: Digest,
    pub origin: Origin,
    pub findings: Vec<Finding>,
}

/// What `serve` asks of a worker.
#[derive(Serialize, Deserialize)]
pub(super) enum Order {
    Judge { task: Digest, submission: Submission, plan: Plan },
    Exec(Box<ExecRequest>),
}

/// Any but a test's result is the last one to an order.
#[derive(Serialize, Deserialize)]
pub(super) enum Answer {
    Test(usize, TestResult),
    Judged(Box<Report>),
    Ran(ExecResult),
    Failed(Error),
}
