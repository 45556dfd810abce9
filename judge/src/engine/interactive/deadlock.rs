//! Tells a deadlock from a pause, and says what to do about it.

use std::time::{Duration, Instant};

use judge_sandbox::{Exit, Stillness, Timestamp, Wait};

use crate::engine::program::Ran;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Standoff {
    BothRead,
    /// The same, but with a timer pending, so that only the wall limit settled it.
    BothReadForTooLong,
    BothWrite,
    InteractorHangs,
}

#[derive(Default)]
pub(super) struct Watch {
    /// When the interactor fell still, the last look, and for how long both have waited since.
    waiting: Option<(Timestamp, Instant, Duration)>,
}

impl Watch {
    pub fn observe(
        &mut self,
        solution: Stillness,
        interactor: Stillness,
        wall_limit: Duration,
    ) -> Option<Standoff> {
        /// A longer gap between looks means that one side was awake.
        const LONGEST_LOOK: Duration = Duration::from_millis(30);
        let standoff = match (solution.wait, interactor.wait) {
            (Wait::Input, Wait::Input) => Standoff::BothRead,
            (Wait::Output, Wait::Output) => Standoff::BothWrite,
            (Wait::Input | Wait::Output, Wait::Other) if !interactor.timed => {
                Standoff::InteractorHangs
            }
            _ => return None,
        };
        // Both were asleep at one moment with nothing to wake them, so they always will be.
        let overlap = solution.since.max(interactor.since) <= solution.until.min(interactor.until);
        if overlap && !solution.timed && !interactor.timed {
            return Some(standoff);
        }
        let waited = match self.waiting {
            Some((since, looked, waited)) if since == interactor.since => {
                waited + looked.elapsed().min(LONGEST_LOOK)
            }
            _ => Duration::ZERO,
        };
        self.waiting = Some((interactor.since, Instant::now(), waited));
        (waited > wall_limit).then_some(if standoff == Standoff::BothRead {
            Standoff::BothReadForTooLong
        } else {
            standoff
        })
    }
}

/// `late` is what the solution wrote only after its input was closed.
pub(super) fn advice(standoff: Standoff, late: &[u8], solution: &Ran<'_>) -> String {
    if standoff == Standoff::BothWrite {
        return "you keep printing without reading the replies, and both pipes are full".to_owned();
    }
    let runtime = &solution.program().runtime;
    let flush = runtime
        .flush
        .as_deref()
        .unwrap_or("fflush(stdout) in C, std::endl in C++");
    if let Some(line) = late
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii)
        .find(|line| !line.is_empty())
    {
        return format!(
            "you printed `{}` but did not flush; use {flush}",
            text::one_line(line, 60)
        );
    }
    let mut advice = "you are waiting for input, but it is your turn".to_owned();
    if standoff == Standoff::BothReadForTooLong {
        advice += " (nothing came within the wall limit)";
    }
    let flushes_at_exit = runtime.flushes_at_exit || runtime.id.is_empty();
    if !(flushes_at_exit && matches!(solution.usage.exit, Exit::Code(_))) {
        advice += &format!("; if you have printed something, flush it with {flush}");
    }
    advice
}
