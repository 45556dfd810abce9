//! Holds one test, or one step of it, to its time limit while both programs go on running.
//!
//! The submission is charged for its own CPU time, and for the time in which both sides slept. It
//! also has to unpack the tests' arguments and look for changes in them, which it would not in one
//! process. The tester's time in packing them is the measure of what it is let off for that. No work
//! that the submission itself can cause counts, so it cannot earn time.

use std::time::{Duration, Instant};

use judge_model::Verdict;
use judge_model::decide::Fault;
use judge_model::text;
use judge_sandbox::Clock;

/// The submission unpacks, looks and answers where the tester only packs.
const WORK_FACTOR: u32 = 3;
/// The most that the submission is let off, as a multiple of its limit.
const MAX_ALLOWANCE: u32 = 4;
/// After this multiple of its limit in real time, a program that neither runs nor sleeps is stopped.
const MAX_REAL_TIME: u32 = 30;
/// Sleep is sampled, and the clocks are not read at one moment, so this much of it may be none.
const SLEEP_NOISE: Duration = Duration::from_millis(250);

#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub submission: Clock,
    pub tester: Clock,
    /// The clocks were read between these two moments, which are far apart while a side starts.
    pub asked: Instant,
    pub answered: Instant,
}

impl Reading {
    /// The submission's fault, if the time since `start` is over its limit or the tester's.
    /// `work` is the tester's time in packing arguments.
    pub(super) fn fault_since(
        &self,
        start: &Self,
        limit: Duration,
        work: Duration,
        testers_limit: Duration,
    ) -> Option<Fault> {
        let time = |duration: Duration| text::millis(duration.as_secs_f64() * 1000.0);
        let real = self.answered - start.asked;
        let cpu = self.submission.cpu.saturating_sub(start.submission.cpu);
        let testers = self.tester.cpu.saturating_sub(start.tester.cpu);
        let asleep = |reading: &Self| reading.submission.asleep + reading.tester.asleep;
        // While they take turns, exactly one of them sleeps.
        let idle = asleep(self).saturating_sub(asleep(start)).saturating_sub(real);
        let allowance = work.saturating_mul(WORK_FACTOR).min(limit.saturating_mul(MAX_ALLOWANCE));
        let allowed = limit.saturating_add(allowance);
        let patience = limit.saturating_add(testers_limit).saturating_mul(MAX_REAL_TIME);
        let message = if cpu <= allowed && cpu + idle > allowed && idle > SLEEP_NOISE {
            format!(
                "exceeded the limit of {} while sleeping, with {} of CPU time",
                time(limit),
                time(cpu)
            )
        } else if cpu > allowed {
            format!(
                "was stopped after {} of CPU time, over the limit of {}",
                time(cpu),
                time(limit)
            )
        } else if testers > testers_limit.max(limit) {
            format!("kept the tests busy for more than {}", time(testers_limit.max(limit)))
        } else if real > patience {
            let message =
                format!("gave no answer in {}, with {} of CPU time", time(real), time(cpu));
            return Some(Fault { is_starved: true, ..Fault::new(Verdict::Tle, message) });
        } else {
            return None;
        };
        Some(Fault::new(Verdict::Tle, message))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_submission_is_charged_for_its_own_side_and_for_a_common_sleep() {
        // In seconds: real time, each side's CPU time and sleep, the time in packing arguments,
        // and what is said under a limit of 3.
        let table = [
            (2, [2, 0], [0, 2], 0, None),
            (4, [4, 0], [0, 4], 0, Some("was stopped")),
            (40, [2, 0], [0, 40], 0, None),
            (15, [1, 14], [14, 1], 0, None),
            (12, [6, 6], [6, 6], 2, None),
            (12, [6, 6], [6, 6], 0, Some("was stopped")),
            (32, [16, 16], [16, 16], 16, Some("was stopped")),
            (4, [0, 4], [0, 4], 0, Some("exceeded the limit")),
            (21, [0, 21], [21, 0], 0, Some("kept the tests")),
            (700, [0, 0], [0, 700], 0, Some("gave no answer")),
        ];
        let (seconds, now) = (Duration::from_secs, Instant::now());
        let clock = |[cpu, asleep]: [u64; 2]| Clock { cpu: seconds(cpu), asleep: seconds(asleep) };
        let start = Reading {
            submission: Clock::default(),
            tester: Clock::default(),
            asked: now,
            answered: now,
        };
        for (real, submission, tester, work, expected) in table {
            let end = Reading {
                submission: clock(submission),
                tester: clock(tester),
                asked: now,
                answered: now + seconds(real),
            };
            let fault = end.fault_since(&start, seconds(3), seconds(work), seconds(20));
            let said = fault.map(|fault| fault.message);
            assert_eq!(said.is_some(), expected.is_some(), "{real}: {said:?}");
            assert!(said.unwrap_or_default().starts_with(expected.unwrap_or_default()), "{real}");
        }
    }

    #[test]
    fn the_testers_wait_for_a_slow_start_is_no_common_sleep() {
        let (seconds, now, none) = (Duration::from_secs, Instant::now(), Clock::default());
        let started = now + seconds(5);
        let start = Reading { submission: none, tester: none, asked: now, answered: started };
        let tester = Clock { asleep: seconds(5), ..none };
        let end = Reading { submission: none, tester, asked: started, answered: started };
        assert!(end.fault_since(&start, seconds(1), Duration::ZERO, seconds(20)).is_none());
    }
}
