//! Hands a job to the backend.

use judge_engine::{Dialogue, Plan};
use judge_model::{Error, ErrorKind, Result, Submission, TestResult, Verdict};
use tokio::sync::watch;

use crate::record::{Guarded, Job, Outcome};
use crate::service::{Progress, Service};

pub(crate) async fn perform(
    service: &Service,
    job: Job,
    progress: &watch::Sender<Progress>,
) -> Result<Outcome> {
    match job {
        Job::Exec(request) => request.run(&*service.backend).await.map(Outcome::Ran),
        Job::Judge { problem, submission, .. } => {
            judge(service, &problem, submission, progress).await
        }
    }
}

async fn judge(
    service: &Service,
    problem: &str,
    submission: Submission,
    progress: &watch::Sender<Progress>,
) -> Result<Outcome> {
    let gone = || Error::judge(format!("the problem {problem} is no longer served"));
    let offered = service.catalog.get(problem).ok_or_else(gone)?;
    let (session, redaction, name) =
        (&offered.session, &offered.redaction, submission.name.clone());
    let mut position = 0;
    // A JE may go away in another try, so it and all after it are held back until the end.
    let show = |_, result: TestResult| {
        let is_next = position == progress.borrow().tests.len();
        position += 1;
        if is_next && result.verdict != Verdict::Je {
            let result = Guarded::new(result, |result| redaction.of_test(result));
            progress.send_modify(|progress| progress.tests.push(result));
        }
    };
    let plan = Plan { dialogue: Dialogue::OnFailure, ..Plan::default() };
    let report = match service.backend.judge(session, submission, plan).follow(show).await {
        Err(error) if error.kind() == ErrorKind::BadSubmission => {
            session.unrun_report(&name, Verdict::Ce, error.to_string())
        }
        report => report?,
    };
    Ok(Outcome::Judged(Guarded::new(report, |report| redaction.of_report(report)).into()))
}
