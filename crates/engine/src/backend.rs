//! Where programs are built and run.

use futures_util::future::BoxFuture;
use judge_model::{ExecRequest, ExecResult, Result, Submission};

use crate::engine::Engine;
use crate::event::Judgement;
use crate::language::InstalledLanguage;
use crate::schedule::Plan;
use crate::session::Session;

/// This machine's engine, or workers. Whether to try again after an error is up to the caller.
pub trait Backend: Send + Sync {
    /// How many submissions keep it busy.
    fn width(&self) -> usize;
    /// Asked once, at the start.
    fn languages(&self) -> BoxFuture<'_, Vec<InstalledLanguage>>;
    fn judge(&self, session: &Session, submission: Submission, plan: Plan) -> Judgement;
    fn exec(&self, request: ExecRequest) -> BoxFuture<'_, Result<ExecResult>>;
}

impl Backend for Engine {
    fn width(&self) -> usize {
        self.jobs()
    }

    fn languages(&self) -> BoxFuture<'_, Vec<InstalledLanguage>> {
        Box::pin(self.installed_languages())
    }

    fn judge(&self, session: &Session, submission: Submission, plan: Plan) -> Judgement {
        session.judge(submission, plan)
    }

    fn exec(&self, request: ExecRequest) -> BoxFuture<'_, Result<ExecResult>> {
        Box::pin(Engine::exec(self, request))
    }
}
