//! Shrinks a failing input by editing the choices that made it.
//!
//! The passes are plain loops in an `async` function, used as a coroutine: it is suspended
//! whenever it needs a verdict, and [`Shrinker::candidate`] resumes it. No runtime is involved.

mod passes;
mod search;

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Waker};

use crate::Generator;
use search::{Mailbox, Search};

/// Proposes ever smaller inputs, and learns from the caller which of them still fail.
///
/// Call [`candidate`](Self::candidate) and [`report`](Self::report) in turn. The caller may
/// stop at any time: [`best`](Self::best) is always an input that failed.
pub struct Shrinker {
    /// `None` once every pass is done.
    passes: Option<Pin<Box<dyn Future<Output = ()> + Send + Sync>>>,
    mailbox: Arc<Mailbox>,
    on_trial: Option<String>,
    best: String,
}

impl Shrinker {
    /// Starts from the failing input that `generator` made with `size` and these choices.
    pub fn new(generator: Generator, size: u64, recorded: Vec<u64>) -> Self {
        let mailbox = Arc::new(Mailbox::default());
        let (search, best) = Search::start(generator, size, recorded, Arc::clone(&mailbox));
        Shrinker { passes: Some(Box::pin(passes::run(search))), mailbox, on_trial: None, best }
    }

    /// The next input to try, or `None` when there is no more to gain.
    ///
    /// An input is returned again until it is reported on, and never after.
    pub fn candidate(&mut self) -> Option<String> {
        if self.on_trial.is_none() {
            let mut context = Context::from_waker(Waker::noop());
            if self.passes.as_mut()?.as_mut().poll(&mut context).is_ready() {
                self.passes = None;
            }
            self.on_trial = self.mailbox.take_input();
        }
        self.on_trial.clone()
    }

    /// Tells whether the last candidate fails as the original did.
    pub fn report(&mut self, still_fails: bool) {
        if let Some(input) = self.on_trial.take() {
            self.mailbox.put_verdict(still_fails);
            if still_fails {
                self.best = input;
            }
        }
    }

    /// The smallest input that is known to fail.
    pub fn best(&self) -> &str {
        &self.best
    }
}
