//! What the engine tells its caller.

use std::pin::Pin;
use std::task::{Context, Poll};

use futures_util::Stream;
use judge_model::{Error, Origin, Report, Result, TestResult};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::JoinSet;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// The same one may come more than once.
    Warning(String),
    /// A line for a log.
    Note(String),
    /// A `total` of 0 means that the end is not known.
    Progress { label: String, done: u64, total: u64 },
    /// From a worker, before any test: what the results are made with there.
    Origin(Origin),
    /// The result of the test at this index in the task. Results come in test order.
    Test(usize, TestResult),
    /// The last event of a judgement. CE and JE are verdicts, not errors.
    Done(Result<Box<Report>>),
}

/// One submission being judged, as a stream of events that ends in [`Event::Done`].
/// The work goes on however slowly they are read. Dropping this kills the programs.
pub struct Judgement {
    events: UnboundedReceiver<Event>,
    _work: JoinSet<()>,
}

impl Judgement {
    #[doc(hidden)]
    pub fn start<F>(work: impl FnOnce(UnboundedSender<Event>) -> F) -> Self
    where
        F: Future<Output = Result<Report>> + Send + 'static,
    {
        let (sender, events) = unbounded_channel();
        let (work, mut tasks) = (work(sender.clone()), JoinSet::new());
        tasks.spawn(async move { drop(sender.send(Event::Done(work.await.map(Box::new)))) });
        Self { events, _work: tasks }
    }

    /// The next event; `None` after the last.
    pub async fn next(&mut self) -> Option<Event> {
        self.events.recv().await
    }

    /// Waits for the end.
    pub async fn report(self) -> Result<Report> {
        self.follow(|_, _| {}).await
    }

    /// Waits for the end, and shows each test's result on the way.
    pub async fn follow(mut self, mut show: impl FnMut(usize, TestResult)) -> Result<Report> {
        loop {
            match self.next().await {
                Some(Event::Test(index, result)) => show(index, result),
                Some(Event::Done(report)) => return report.map(|report| *report),
                Some(_) => {}
                None => return Err(Error::judge("the judgement ended without a report")),
            }
        }
    }
}

impl Stream for Judgement {
    type Item = Event;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Event>> {
        self.events.poll_recv(context)
    }
}
