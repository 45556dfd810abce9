//! Tells a deadlock from a pause.

use std::time::{Duration, Instant};

use judge_sandbox::{Stillness, Timestamp};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stuck {
    ForEver,
    /// A timer is pending, so that only the wall limit settled it.
    ForTooLong,
}

#[derive(Default)]
pub(crate) struct Watch {
    /// When the last side fell still, the last look, and for how long all have waited since.
    waiting: Option<(Timestamp, Instant, Duration)>,
    /// Until when all were known to be still, at the last look.
    confirmed: Option<Timestamp>,
}

impl Watch {
    /// Takes the latest report of each side that is still running, the referee's last.
    pub(crate) fn observe(&mut self, sides: &[Stillness], wall_limit: Duration) -> Option<Stuck> {
        /// A longer gap between looks means that one side was awake.
        const LONGEST_LOOK: Duration = Duration::from_millis(30);
        let (referee, until) = (sides.last()?, sides.iter().map(|side| side.until).min()?);
        // All were asleep at one moment with nothing to wake them, so they always will be.
        if sides.iter().all(|side| side.since <= until && !side.timed) {
            return Some(Stuck::ForEver);
        }
        // A side that has woken says nothing, so its last report proves no further wait.
        if self.confirmed.replace(until) == Some(until) {
            return None;
        }
        let waited = match self.waiting {
            Some((since, looked, waited)) if since == referee.since => {
                waited + looked.elapsed().min(LONGEST_LOOK)
            }
            _ => Duration::ZERO,
        };
        self.waiting = Some((referee.since, Instant::now(), waited));
        (waited > wall_limit).then_some(Stuck::ForTooLong)
    }
}

#[cfg(test)]
mod tests {
    use judge_sandbox::Wait;

    use super::*;

    #[test]
    fn only_fresh_reports_of_both_sides_add_up_to_a_wait() {
        let since = Timestamp::now();
        let report = || {
            std::thread::sleep(Duration::from_millis(1));
            let until = Timestamp::now();
            Stillness { since, until, wait: Wait::Input, timed: true, closed_stdout: false }
        };
        let (old, mut watch, limit) = (report(), Watch::default(), Duration::ZERO);
        for _ in 0..3 {
            assert_eq!(watch.observe(&[old, report()], limit), None);
            assert_eq!(watch.observe(&[report(), old], limit), None);
        }
        assert_eq!(watch.observe(&[report(), report()], limit), Some(Stuck::ForTooLong));
    }
}
