//! Tests, numbered in the order in which they are judged.

use crate::Choices;

type Recipe = Box<dyn Fn(&mut Choices) -> String + Send + Sync>;

/// One secret test of a pack, not yet generated.
pub struct TestSpec {
    name: String,
    /// Seeds its random choices, so that inserting a test changes the bytes of no other.
    label: String,
    description: String,
    recipe: Recipe,
}

impl TestSpec {
    /// The path under `data/` without an extension, such as `secret/007`. Contestants see it,
    /// so it tells nothing of the data.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the generator calls it, such as `wolf-last`.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// What the test is for, in one line.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The input that this test has in the pack with the given seed.
    pub fn generate(&self, seed: u64) -> String {
        Choices::seeded(seed, &self.label).unrecorded(&self.recipe)
    }
}

/// Collects the tests of one problem.
#[derive(Default)]
pub(crate) struct Pack {
    tests: Vec<TestSpec>,
}

impl Pack {
    pub(crate) fn add(
        &mut self,
        label: &str,
        description: &str,
        recipe: impl Fn(&mut Choices) -> String + Send + Sync + 'static,
    ) {
        self.tests.push(TestSpec {
            name: format!("secret/{:03}", self.tests.len() + 1),
            label: label.to_owned(),
            description: description.to_owned(),
            recipe: Box::new(recipe),
        });
    }

    /// Adds a test that is the same for every seed. A `/` in `lines` breaks the line.
    pub(crate) fn add_fixed(&mut self, label: &str, description: &str, lines: &'static str) {
        self.add(label, description, move |_| lines.replace(" / ", "\n") + "\n");
    }

    pub(crate) fn finish(self) -> Vec<TestSpec> {
        self.tests
    }
}
