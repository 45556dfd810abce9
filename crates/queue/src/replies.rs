//! The replies to one job. They wait in a stream, so they outlast the worker and the sender.

use std::collections::HashSet;

use async_nats::Subscriber;
use async_nats::jetstream::stream::RawMessageErrorKind;
use futures_util::StreamExt;
use judge_engine::Event;
use judge_model::{Digest, Explain, Result};

use crate::link::Queue;
use crate::message::{Finished, Job, Reply, Request};
use crate::pieces::{self, Pieces};
use crate::subject;

pub(crate) fn subject_of(job: &Job) -> String {
    subject(&format!("results.{}.{}", job.sender, job.id))
}

pub(crate) fn all_subjects(sender: Digest) -> String {
    subject(&format!("results.{sender}.*"))
}

/// Where a worker says that there is more to read. A lost notice only delays the reading.
fn notice_subject(job: &Job) -> String {
    subject(&format!("replied.{}.{}", job.sender, job.id))
}

/// Returns once the server has stored them.
pub(crate) async fn send(queue: &Queue, job: &Job, replies: &[Reply]) -> Result<()> {
    const ACTION: &str = "send results to the NATS server";
    for piece in pieces::cut(&queue.client, &replies)? {
        let publish = || async {
            let sent = queue.jetstream.publish(subject_of(job), piece.clone().into());
            sent.await.cannot(ACTION)?.await.cannot(ACTION)
        };
        queue.persist(publish).await?;
    }
    let _ = queue.client.publish(notice_subject(job), "".into()).await;
    Ok(())
}

pub(crate) struct Reader<'a> {
    queue: &'a Queue,
    subject: String,
    notices: Subscriber,
    /// Where in the stream to read on.
    sequence: u64,
    pieces: Pieces,
    /// A second try starts from the first test again, and no test is shown twice.
    next_test: usize,
    /// The tests that a reply must have if it has any. An earlier process may have asked for others.
    wanted: Vec<usize>,
}

impl<'a> Reader<'a> {
    pub(crate) async fn open(queue: &'a Queue, job: &Job) -> Result<Self> {
        let notices = queue.client.subscribe(notice_subject(job)).await;
        let wanted = match &job.request {
            Request::Judge { plan, .. } if !job.is_live => plan.tests.clone().unwrap_or_default(),
            _ => Vec::new(),
        };
        Ok(Self {
            wanted,
            queue,
            subject: subject_of(job),
            notices: notices.cannot("listen to the NATS server")?,
            sequence: 1,
            pieces: Pieces::default(),
            next_test: 0,
        })
    }

    /// Starts again, as the stream may be a new one on a server that lost its store.
    pub(crate) fn rewind(&mut self) {
        self.sequence = 1;
        self.pieces = Pieces::default();
    }

    pub(crate) async fn wait_for_notice(&mut self) -> Result<()> {
        let notice = self.notices.next().await.ok_or("the connection is closed");
        notice.map(drop).cannot("listen to the NATS server")
    }

    /// Shows the replies that are stored by now, and gives the last one if it is among them.
    pub(crate) async fn read(
        &mut self,
        show: &mut impl FnMut(Event),
    ) -> Result<Option<Result<Finished>>> {
        while let Some(piece) = self.next_piece().await? {
            let replies: Vec<Reply> = self.pieces.add(&piece).unwrap_or_default();
            if lacks_a_test(&replies, &self.wanted) {
                continue;
            }
            for reply in replies {
                match reply {
                    Reply::Origin(origin) => show(Event::Origin(origin)),
                    Reply::Test(index, _) if index < self.next_test => {}
                    Reply::Test(index, result) => {
                        self.next_test = index + 1;
                        show(Event::Test(index, result));
                    }
                    Reply::Done(finished) => return Ok(Some(finished)),
                }
            }
        }
        Ok(None)
    }

    async fn next_piece(&mut self) -> Result<Option<Vec<u8>>> {
        let (results, subject, sequence) = (&self.queue.results, &self.subject, self.sequence);
        let fetch = || async move {
            match results.get_first_raw_message_by_subject(subject, sequence).await {
                Err(error) if error.kind() == RawMessageErrorKind::NoMessageFound => Ok(None),
                found => found.map(Some).cannot("read the results"),
            }
        };
        let Some(message) = self.queue.persist(fetch).await? else { return Ok(None) };
        self.sequence = message.sequence + 1;
        Ok(Some(message.payload.into()))
    }
}

fn lacks_a_test(replies: &[Reply], wanted: &[usize]) -> bool {
    let mut tests = HashSet::new();
    for reply in replies {
        if let Reply::Test(index, _) = reply {
            tests.insert(*index);
        }
    }
    !tests.is_empty() && !wanted.iter().all(|index| tests.contains(index))
}

#[cfg(test)]
mod tests {
    use judge_model::{TestResult, Verdict};

    use super::*;

    #[test]
    fn an_earlier_reply_serves_only_if_it_has_every_wanted_test() {
        let test = |index| Reply::Test(index, TestResult::unrun("", Verdict::Ac, String::new()));
        assert!(!lacks_a_test(&[test(0), test(1), test(2)], &[1, 2]));
        assert!(lacks_a_test(&[test(2)], &[1, 2]));
        // A program that does not compile has no tests.
        assert!(!lacks_a_test(&[], &[1, 2]));
    }
}
