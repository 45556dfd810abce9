//! Hands a job to the backend.

use judge_engine::{Dialogue, Plan, Session};
use judge_formats::problem::redaction::Redaction;
use judge_model::{Error, ErrorKind, Result, Submission, TestResult, Verdict};
use tokio::sync::watch;

use crate::own_input;
use crate::record::{Guarded, Job, Outcome};
use crate::service::{Progress, Service};

pub(crate) async fn perform(
    service: &Service,
    job: Job,
    progress: &watch::Sender<Progress>,
) -> Result<Outcome> {
    let (engine, backend) = (&service.engine, &*service.backend);
    match job {
        Job::Exec(request) => request.run(backend).await.map(Outcome::Ran),
        Job::Judge { problem, submission, on_row: Some(on_row), input, .. } => {
            let task = service.catalog.rows.task_of(&problem, &on_row, &service.config)?;
            if let Some(input) = input {
                return own_input::run(
                    engine,
                    backend,
                    &own_input::problem_of_row(&task),
                    submission,
                    input,
                )
                .await;
            }
            let mut redaction = Redaction::new(&task);
            // Whoever sent the row has its tests.
            redaction.shows_secret_tests = on_row.row.is_some();
            let plan = Plan { all: !on_row.fails_fast, ..Plan::default() };
            let session = Session::new(&service.engine, task);
            judge(service, &session, &redaction, plan, submission, progress).await
        }
        Job::Judge { problem, submission, input, .. } => {
            let gone = || Error::judge(format!("the problem {problem} is no longer served"));
            let offered = service.catalog.get(&problem).ok_or_else(gone)?;
            if let Some(input) = input {
                return own_input::run(engine, backend, &offered.problem, submission, input).await;
            }
            let plan = Plan { dialogue: Dialogue::OnFailure, ..Plan::default() };
            judge(service, &offered.session, &offered.redaction, plan, submission, progress).await
        }
    }
}

async fn judge(
    service: &Service,
    session: &Session,
    redaction: &Redaction,
    plan: Plan,
    submission: Submission,
    progress: &watch::Sender<Progress>,
) -> Result<Outcome> {
    let name = submission.name.clone();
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
    let report = match service.backend.judge(session, submission, plan).follow(show).await {
        Err(error) if error.kind() == ErrorKind::BadSubmission => {
            session.unrun_report(&name, Verdict::Ce, error.to_string())
        }
        report => report?,
    };
    Ok(Outcome::Judged(Guarded::new(report, |report| redaction.of_report(report)).into()))
}
