//! Judging from another Rust program.

use std::path::Path;

use crate::engine::{Dialogue, Engine, Judging, Plan, Settings};
use crate::error::Error;
use crate::formats::{self, Overrides};
use crate::report::Report;
use crate::source::Source;

/// Judges solutions as `judge run` does, on a tokio runtime with I/O and time enabled.
///
/// The program's `main` must start with [`serve_if_helper`](crate::serve_if_helper).
///
/// ```no_run
/// # async fn example() -> Result<(), judge::Error> {
/// let judge = judge::Judge::new().await?;
/// let report = judge.run("lonewolf", "wolf.cpp").await?;
/// println!("{} in the {} sandbox: {}", report.verdict, report.sandbox, report.message);
/// # Ok(())
/// # }
/// ```
pub struct Judge(Engine);

impl Judge {
    /// Uses every sandbox layer that the host allows, the user's cache and one job for each core.
    pub async fn new() -> Result<Self, Error> {
        Engine::start(Settings::default(), |_| {}).await.map(Self)
    }

    /// Judges an executable or a source on a bundled problem, a package or a folder of tests.
    pub async fn run(
        &self,
        problem: impl AsRef<Path>,
        solution: impl AsRef<Path>,
    ) -> Result<Report, Error> {
        let source = Source::read(solution.as_ref())?;
        let problem = formats::load(&self.0, problem.as_ref(), &Overrides::default()).await?;
        let plan = Plan { dialogue: Dialogue::OnFailure, ..Plan::default() };
        Judging::new(&self.0, &problem).solution(&source, &plan).await
    }
}
