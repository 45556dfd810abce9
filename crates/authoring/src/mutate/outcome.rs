//! What became of each mutant.

use judge_model::{Test, Verdict};
use serde::Serialize;

use super::change::Mistake;
use super::mutant::Mutant;

pub struct MutationReport {
    pub solutions: Vec<String>,
    /// How many mutants there are, of which `mutants` were tried.
    pub possible: usize,
    pub mutants: Vec<MutantResult>,
    pub holes: Vec<Hole>,
}

/// A test that the pack lacks.
pub struct Hole {
    pub test: Test,
    /// Where the input came from, before it was shrunk.
    pub origin: String,
}

#[derive(Serialize)]
pub struct MutantResult {
    pub solution: String,
    pub file: String,
    pub line: usize,
    pub mistake: Mistake,
    pub summary: String,
    #[serde(flatten)]
    pub status: MutantStatus,
    pub diff: String,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum MutantStatus {
    NotCompiled,
    /// It compiles to the same program as the original.
    Identical,
    Killed {
        test: String,
        verdict: Verdict,
    },
    /// It passed every test, and nothing was searched.
    Survived,
    /// It passed every test and so many more inputs.
    PossiblyEquivalent {
        inputs: usize,
    },
    /// It passed every test, and fails on the hole with that index.
    Hole {
        hole: usize,
        verdict: Verdict,
        message: String,
    },
    /// The checker or interactor failed on what the mutant did.
    JudgeError {
        test: String,
        message: String,
    },
}

impl MutantResult {
    pub(super) fn new(mutant: &Mutant<'_>, status: MutantStatus) -> Self {
        Self {
            solution: mutant.original.name.clone(),
            file: mutant.file.path.clone(),
            line: mutant.line(),
            mistake: mutant.change.mistake,
            summary: mutant.summary(),
            status,
            diff: mutant.diff(),
        }
    }
}
