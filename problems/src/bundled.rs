//! What a bundled problem consists of.

use judge_solutions::Solutions;
use judge_testgen::{Generator, TestSpec};

use crate::program::Program;

/// A problem that is part of the binary.
pub struct Bundled {
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    pub(crate) summary: &'static str,
    pub(crate) uuid: &'static str,
    pub(crate) time_limit_seconds: u32,
    pub(crate) memory_mib: u32,
    /// Markdown without a title, in which `{{sample}}` marks the sample's place.
    pub(crate) statement: &'static str,
    pub(crate) sample_input: &'static str,
    pub(crate) kind: Kind,
    /// Inputs that the validator must refuse, by name.
    pub(crate) invalid_inputs: &'static [(&'static str, &'static str)],
    pub(crate) validator: Program,
    pub(crate) solutions: Solutions,
    pub(crate) reference_id: &'static str,
    pub(crate) tests: fn() -> Vec<TestSpec>,
    pub(crate) generator: Generator,
}

pub(crate) enum Kind {
    Batch {
        sample_answer: &'static str,
        /// Checks the form of answer files. It is an extension of BAPCtools, which warns without one.
        answer_validator: &'static str,
        /// Outputs for the sample that must be refused, by name.
        invalid_outputs: &'static [(&'static str, &'static str)],
        /// Outputs for the sample that must be accepted, by name.
        valid_outputs: &'static [(&'static str, &'static str)],
    },
    Interactive {
        /// In the format of an `.interaction` file: `<` from the judge, `>` to it.
        sample_dialogue: &'static str,
        interactor: Program,
    },
}

impl Bundled {
    /// The name on the command line, such as `lonewolf`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The name in prose, such as `Lone Wolf`.
    pub fn title(&self) -> &'static str {
        self.title
    }

    /// The task in one line.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// The statement as Markdown without its title and limits; `{{sample}}` marks the sample's place.
    pub fn prose(&self) -> &'static str {
        self.statement
    }

    /// The secret tests, in the lexicographic order of their names.
    pub fn tests(&self) -> Vec<TestSpec> {
        (self.tests)()
    }

    /// The generator of random inputs for stress tests.
    pub fn generator(&self) -> Generator {
        self.generator
    }
}
