//! Carries out an order from `serve` on a worker, for as long as somebody listens.

use async_nats::RequestErrorKind;
use futures_util::StreamExt;
use judge_engine::Event;
use judge_model::Result;

use super::job::{HEARTBEAT, Worker};
use super::message::{Answer, Order};
use super::pieces;

const EVENTS_AT_ONCE: usize = 256;
const UNHEARD: &str = "dropped: nobody waits for it";

impl Worker<'_> {
    /// Says what became of the job.
    pub async fn obey(&self, inbox: &str, order: Order, tries: i64) -> Result<String> {
        if !self.is_heard(inbox).await {
            return Ok(UNHEARD.to_owned());
        }
        let hang_up = async {
            tokio::time::sleep(HEARTBEAT).await;
            while self.is_heard(inbox).await {
                tokio::time::sleep(HEARTBEAT).await;
            }
        };
        let last = tokio::select! {
            last = self.attempt(tries, self.fulfil(inbox, order)) => last?,
            () = hang_up => Ok(None),
        };
        let Some(last) = last.unwrap_or_else(|error| Some(Answer::Failed(error))) else {
            return Ok(UNHEARD.to_owned());
        };
        let summary = match &last {
            Answer::Judged(report) => report.verdict.to_string(),
            Answer::Ran(result) => result.verdict.to_string(),
            _ => "an error".to_owned(),
        };
        let is_told = self.tell(inbox, vec![last]).await;
        Ok(if is_told { format!("done: {summary}") } else { UNHEARD.to_owned() })
    }

    /// Gives the last answer, or none if an earlier one was lost.
    async fn fulfil(&self, inbox: &str, order: Order) -> Result<Option<Answer>> {
        let (session, submission, plan) = match order {
            Order::Exec(request) => {
                let result = self.engine.exec(*request).await;
                return Ok(Some(result.map_or_else(Answer::Failed, Answer::Ran)));
            }
            Order::Judge { task, submission, plan } => {
                (self.session(task).await?, submission, plan)
            }
        };
        let mut batches = session.judge(submission, plan).ready_chunks(EVENTS_AT_ONCE);
        while let Some(events) = batches.next().await {
            let (mut tests, mut last) = (Vec::new(), None);
            for event in events {
                match event {
                    Event::Test(index, result) => tests.push(Answer::Test(index, result)),
                    Event::Done(report) => {
                        last = Some(report.map_or_else(Answer::Failed, Answer::Judged))
                    }
                    _ => {}
                }
            }
            if !tests.is_empty() && !self.tell(inbox, tests).await {
                return Ok(None);
            }
            if last.is_some() {
                return Ok(last);
            }
        }
        Err(judge_model::Error::judge("the judgement ended without a report"))
    }

    /// Only a sure sign counts, since a busy server may be slow to answer.
    async fn is_heard(&self, inbox: &str) -> bool {
        let ping = async_nats::Request::new().timeout(Some(HEARTBEAT));
        let answer = self.queue.client.send_request(inbox.to_owned(), ping).await;
        !answer.is_err_and(|error| error.kind() == RequestErrorKind::NoResponders)
    }

    /// Each piece waits for its receipt, so that a large output cannot flood the listener.
    async fn tell(&self, inbox: &str, answers: Vec<Answer>) -> bool {
        let Ok(pieces) = pieces::cut(&self.queue.client, &answers) else { return false };
        for piece in pieces {
            if self.queue.client.request(inbox.to_owned(), piece.into()).await.is_err() {
                return false;
            }
        }
        true
    }
}
