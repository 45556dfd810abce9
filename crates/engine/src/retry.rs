//! Decides when a run is tried again, and under which limits. Every kind of run goes by this.

use judge_model::Verdict;
use judge_model::decide::Fault;

use crate::run::{Program, RunLimits};

/// The tries of one run. `T` is what a try yields.
///
/// Each remedy is tried at most once, in this order: a larger heap for a runtime that gave up, two
/// ways to use less memory, a plain repeat where the machine may have been at fault, and a full start
/// after a quick one has crashed.
pub(crate) struct Tries<T> {
    /// Those of the next try, or of the one that stands.
    pub limits: RunLimits,
    /// Whether a fault was in doubt, so that another run might end otherwise.
    pub was_repeated: bool,
    can_save_memory: bool,
    can_have_small_stack: bool,
    /// A crash that stands unless the full start under way crashes too, and so words it better.
    quick_crash: Option<T>,
    /// The try that was over the memory limit, while one that uses less is under way.
    over_memory: Option<(T, Fault, RunLimits)>,
}

impl<T> Tries<T> {
    pub(crate) fn new(program: &Program, limits: RunLimits) -> Self {
        Self {
            limits,
            was_repeated: false,
            can_save_memory: program.can_save_memory(),
            can_have_small_stack: program.can_have_small_stack(),
            quick_crash: None,
            over_memory: None,
        }
    }

    /// Takes a try, its verdict and the fault that the verdict rests on, if any. Gives the try that
    /// stands, or `None` if the program is to run again.
    pub(crate) fn settle(
        &mut self,
        mut attempt: T,
        verdict: Verdict,
        fault: Option<Fault>,
    ) -> Option<T> {
        // A program that crashes only now and then gets no second chance.
        if let Some(crash) = self.quick_crash.take() {
            return Some(if verdict == Verdict::Rte { attempt } else { crash });
        }
        // A program that catches the overflow may answer wrongly only because of the small stack.
        if verdict == Verdict::Wa
            && self.limits.has_small_stack
            && let Some((earlier, _, limits)) = self.over_memory.take()
        {
            self.limits = limits;
            return Some(earlier);
        }
        let Some(mut fault) = fault else { return Some(attempt) };
        // A program that needs the memory spends its time collecting garbage.
        if let Some(earlier) = self.over_memory.take()
            && fault.verdict == Verdict::Tle
        {
            (attempt, fault, self.limits) = earlier;
        }
        let (limits, is_over_memory) = (self.limits, fault.verdict == Verdict::Mle);
        if fault.is_heap_full && !limits.has_roomy_heap {
            self.limits.has_roomy_heap = true;
        } else if is_over_memory && self.can_save_memory {
            self.can_save_memory = false;
            self.limits.saves_memory = true;
            self.over_memory = Some((attempt, fault, limits));
        } else if is_over_memory && self.can_have_small_stack {
            self.can_have_small_stack = false;
            self.limits.has_small_stack = true;
            self.over_memory = Some((attempt, fault, limits));
        } else if fault.is_doubtful() && !self.was_repeated {
            self.was_repeated = true;
        } else if fault.verdict == Verdict::Rte && limits.starts_quickly {
            self.limits.starts_quickly = false;
            self.quick_crash = (!fault.lacks_full_start).then_some(attempt);
        } else {
            return Some(attempt);
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// The index of the try that stands, which must be settled by the last of the faults.
    fn standing(can_use_less: bool, faults: &[Option<Fault>]) -> (usize, Tries<usize>) {
        standing_under(RunLimits::new(Duration::from_secs(1), 256, 1), can_use_less, faults)
    }

    fn standing_under(
        limits: RunLimits,
        can_use_less: bool,
        faults: &[Option<Fault>],
    ) -> (usize, Tries<usize>) {
        let mut tries = Tries {
            limits,
            was_repeated: false,
            can_save_memory: can_use_less,
            can_have_small_stack: can_use_less,
            quick_crash: None,
            over_memory: None,
        };
        let (last, earlier) = faults.split_last().unwrap();
        let mut settle = |index, fault: &Option<Fault>| {
            let verdict = fault.as_ref().map_or(Verdict::Ac, |fault| fault.verdict);
            // A wrong answer is the checker's word, and no fault of the run.
            tries.settle(index, verdict, fault.clone().filter(|_| verdict != Verdict::Wa))
        };
        for (index, fault) in earlier.iter().enumerate() {
            assert_eq!(settle(index, fault), None, "try {index}");
        }
        (settle(earlier.len(), last).unwrap(), tries)
    }

    fn fault(verdict: Verdict) -> Option<Fault> {
        Some(Fault::new(verdict, ""))
    }

    #[test]
    fn a_plain_fault_stands_at_once() {
        for verdict in [Verdict::Rte, Verdict::Tle, Verdict::Ole, Verdict::Mle] {
            assert_eq!(standing(false, &[fault(verdict)]).0, 0);
        }
    }

    #[test]
    fn a_full_heap_gets_a_larger_one_once() {
        let full = Some(Fault { is_heap_full: true, ..Fault::new(Verdict::Mle, "") });
        let (index, tries) = standing(false, &[full.clone(), full]);
        assert_eq!((index, tries.limits.has_roomy_heap), (1, true));
    }

    #[test]
    fn saving_memory_never_turns_mle_into_tle() {
        let (index, tries) = standing(true, &[Verdict::Mle, Verdict::Tle, Verdict::Tle].map(fault));
        assert_eq!(index, 0);
        assert!(!tries.limits.saves_memory && !tries.limits.has_small_stack);
        assert_eq!(standing(true, &[fault(Verdict::Mle), None]).0, 1);
        assert_eq!(standing(true, &[Verdict::Mle, Verdict::Mle, Verdict::Rte].map(fault)).0, 2);
    }

    #[test]
    fn a_small_stack_never_turns_mle_into_wa() {
        assert_eq!(standing(true, &[Verdict::Mle, Verdict::Wa].map(fault)).0, 1);
        let (index, tries) = standing(true, &[Verdict::Mle, Verdict::Mle, Verdict::Wa].map(fault));
        assert_eq!((index, tries.limits.has_small_stack), (1, false));
        assert_eq!(standing(true, &[fault(Verdict::Mle), fault(Verdict::Mle), None]).0, 2);
    }

    #[test]
    fn a_full_start_undoes_only_a_crash_that_the_quick_one_caused() {
        let quick =
            RunLimits { starts_quickly: true, ..RunLimits::new(Duration::from_secs(1), 256, 1) };
        let lacking = Some(Fault { lacks_full_start: true, ..Fault::new(Verdict::Rte, "") });
        let (index, tries) = standing_under(quick, false, &[lacking, None]);
        assert_eq!((index, tries.limits.starts_quickly), (1, false));
        assert_eq!(standing_under(quick, false, &[fault(Verdict::Rte), None]).0, 0);
        assert_eq!(standing_under(quick, false, &[Verdict::Rte, Verdict::Rte].map(fault)).0, 1);
        assert_eq!(standing_under(quick, false, &[fault(Verdict::Tle)]).0, 0);
    }

    #[test]
    fn a_fault_in_doubt_is_repeated_once() {
        let narrow = Some(Fault { is_narrow: true, ..Fault::new(Verdict::Tle, "") });
        let (index, tries) = standing(false, &[narrow.clone(), narrow]);
        assert_eq!((index, tries.was_repeated), (1, true));
    }
}
