//! Names the deadlocks of two sides, and says what to do about it.

use std::time::Duration;

use judge_model::text;
use judge_sandbox::{Stillness, Wait};

use super::unflushed::Unflushed;
use crate::kind::dialogue::{Stuck, Transcript, Watch};
use crate::run::Program;

const YOUR_TURN: &str = "you are waiting for input, but it is your turn";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Deadlock {
    BothRead,
    /// The same, but with a timer pending, so that only the wall limit settled it.
    BothReadForTooLong,
    BothWrite,
    InteractorHangs,
}

impl Deadlock {
    pub(super) fn seen(
        watch: &mut Watch,
        solution: Stillness,
        interactor: Stillness,
        wall_limit: Duration,
    ) -> Option<Self> {
        let deadlock = match (solution.wait, interactor.wait) {
            (Wait::Input, Wait::Input) => Self::BothRead,
            (Wait::Output, Wait::Output) => Self::BothWrite,
            (Wait::Input | Wait::Output, Wait::Other) if !interactor.timed => Self::InteractorHangs,
            _ => return None,
        };
        Some(match (watch.observe(&[solution, interactor], wall_limit)?, deadlock) {
            (Stuck::ForTooLong, Self::BothRead) => Self::BothReadForTooLong,
            _ => deadlock,
        })
    }
}

pub(super) fn advice(deadlock: Deadlock, unflushed: &Unflushed, solution: &Program) -> String {
    let flush = solution.how_to_flush();
    let when = if deadlock == Deadlock::BothReadForTooLong {
        " (nothing came within the wall limit)"
    } else {
        ""
    };
    match unflushed {
        _ if deadlock == Deadlock::BothWrite => {
            "you keep printing without reading the replies, and both pipes are full".to_owned()
        }
        Unflushed::Line(line) => {
            format!("you printed `{}` but did not flush; use {flush}", text::one_line(line, 60))
        }
        Unflushed::Everything => {
            format!("you printed through a buffered writer but did not flush; use {flush}")
        }
        Unflushed::Nothing => format!("{YOUR_TURN}{when}"),
        Unflushed::Unknown => {
            format!("{YOUR_TURN}{when}; if you have printed something, flush it with {flush}")
        }
    }
}

/// Adds what only the dialogue shows to the advice on a deadlock that no missing flush explains.
pub(crate) fn add_to_advice(advice: &mut String, dialogue: &Transcript) {
    if let Some(line) = dialogue.open_line() {
        *advice += &format!("; your last line `{}` has no newline", text::one_line(line, 60));
    } else if !dialogue.has_referee_spoken {
        *advice += "; the interactor has sent nothing, so it may be the one that does not flush";
    }
}
