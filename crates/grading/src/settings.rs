//! What a grading is told.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use judge_engine::{Engine, MinSandbox, Session};
use judge_model::Submission;

/// What each student's page shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feedback {
    /// The evidence on sample tests, and none of the secret tests' data.
    Public,
    /// The evidence on every test, the secret tests' data included.
    Full,
    /// No pages.
    None,
}

/// More words for the students' compiler.
#[derive(Clone, Debug)]
pub struct CompileFlags {
    /// A language's id. Without one, the flags are for whichever compiler the class needs.
    pub language: Option<String>,
    pub words: Vec<String>,
}

pub struct Settings {
    pub submissions: PathBuf,
    /// Later downloads, in their order.
    pub also: Vec<PathBuf>,
    pub roster: Option<PathBuf>,
    pub grade_column: Option<String>,
    pub out: PathBuf,
    /// By language id.
    pub time_factors: Vec<(String, f64)>,
    pub compile_flags: Vec<CompileFlags>,
    pub feedback: Feedback,
    /// Whether the CSV files start with a byte-order mark.
    pub excel: bool,
    /// The warnings that were shown so far, for the report.
    pub warnings: Arc<Mutex<Vec<String>>>,
    /// Whether to go on from the results in the journal.
    pub reuse: bool,
    /// Whether a data set's sample stops at its first failing test.
    pub fail_fast: bool,
    pub server: Option<judge_queue::Server>,
}

impl Settings {
    /// `None` where the compiler is not this machine's, so that results of any count.
    pub(crate) async fn toolchain(&self, session: &Session, source: &Submission) -> Option<String> {
        match self.server {
            None => session.build_key(source).await.map(|key| key.to_string()),
            Some(_) => None,
        }
    }

    pub(crate) fn min_sandbox(&self, engine: &Engine) -> MinSandbox {
        match self.server {
            None => engine.min_sandbox(),
            Some(_) => engine.min_sandbox_of_workers(),
        }
    }

    /// The last one given; PyPy has Python's unless it has its own.
    pub(crate) fn time_factor(&self, language: &str) -> f64 {
        let given = |wanted| self.time_factors.iter().rfind(|(id, _)| id == wanted);
        let factor = given(language).or_else(|| given("python").filter(|_| language == "pypy"));
        factor.map_or(1.0, |(_, factor)| *factor)
    }
}
