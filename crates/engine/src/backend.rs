//! Where programs are built and run.

use futures_util::future::BoxFuture;
use judge_model::{ExecRequest, ExecResult, Origin, Result, Submission};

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

impl Engine {
    /// That of a result which this engine makes.
    pub fn origin(&self, toolchain: String) -> Origin {
        let in_force = self.sandbox_layers().into_iter().filter(|(_, in_force)| *in_force);
        Origin {
            toolchain,
            sandbox: self.sandbox_level().to_owned(),
            layers: in_force.map(|(id, _)| id.to_owned()).collect(),
        }
    }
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
