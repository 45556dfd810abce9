//! Which data set a row is laid out like, and the task that follows that data set's own harness.

mod cases;
mod code;
mod code_contests;
mod eval_plus;

use std::time::Duration;

use judge_model::{Kind, Task};
use serde::Serialize;
use serde_json::{Value, json};

use super::json::{Json, Object, Parsed};
use judge_formats::problem::rules::Rules;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    HumanEval,
    LeetCode,
    Mbpp,
    /// MBPP+ with its inputs written out in a `test`.
    MbppPlusAsCode,
    EvalPlus,
    LiveCodeBench,
    Apps,
    CodeContests,
}

/// What goes before a sample's code.
#[derive(Default)]
pub(super) struct Prompt {
    pub text: String,
    /// The function or class that the sample must define, if that is known.
    pub defined_name: String,
    /// Other names that the tests may call, by which a reply's code is told from its examples.
    pub called_names: Vec<String>,
    /// Whether it is only imports and helpers, which go before a whole program too.
    pub is_preamble: bool,
}

/// Fields that say how to judge, in ways that no layout here has.
const OTHER_JUDGES: [&str; 6] =
    ["checker", "generated_checker", "interactor", "special_judge", "test_runner", "assert_case"];

impl Layout {
    /// Fails with the reason if the row's tests would not be run in full.
    pub(crate) fn of(row: &Object<'_>) -> Parsed<Self> {
        refuse_other_judges(row)?;
        if row.has("tests") && (row.has("stop_tokens") || row.has("language")) {
            return Err("it is in MultiPL-E's layout, whose `tests` cannot be run here".to_owned());
        }
        if row.has("labels") && row.has("content") {
            return Err(
                "it is in SandboxFusion's layout, whose tests depend on its `labels`".into()
            );
        }
        let any = |names: &[&str]| names.iter().any(|name| row.has(name));
        let layout = if any(&["base_input", "plus_input"]) {
            Self::EvalPlus
        } else if row.has("test_list") {
            if row.has("test") { Self::MbppPlusAsCode } else { Self::Mbpp }
        } else if row.has("test") {
            code::layout_of_check(row)?
        } else if any(&["public_test_cases", "private_test_cases"]) {
            Self::LiveCodeBench
        } else if any(&["input_output", "inputs"]) {
            Self::Apps
        } else if any(&["public_tests", "private_tests", "generated_tests"]) {
            Self::CodeContests
        } else {
            return Err(
                "it is in no known layout: it needs `test` with `entry_point`, `test_list`, \
                `base_input`, `input_output`, `public_test_cases` or `public_tests`"
                    .to_owned(),
            );
        };
        if matches!(layout, Self::EvalPlus | Self::Mbpp | Self::MbppPlusAsCode) {
            code::refuse_other_language(row)?;
        }
        if row.has("tests") && layout != Self::CodeContests {
            return Err("its `tests` belong to no known layout, and would not be run".to_owned());
        }
        Ok(layout)
    }

    /// Gives the task its kind, its tests and the limits of the layout's own harness.
    pub(crate) fn fill(self, row: &Object<'_>, task: &mut Task, rules: &Rules) -> Parsed<Prompt> {
        let (seconds, prompt) = match self {
            Self::HumanEval => (3, code::check(row, task, false)?),
            Self::LeetCode => (10, code::check(row, task, true)?),
            Self::Mbpp => (3, code::assertions(row, task)?),
            Self::MbppPlusAsCode => (10, code::assertions(row, task)?),
            Self::EvalPlus => (1, eval_plus::fill(row, task)?),
            Self::LiveCodeBench => (6, cases::live_code_bench(row, task, rules)?),
            Self::Apps => (4, cases::apps(row, task, rules)?),
            Self::CodeContests => {
                return code_contests::fill(row, task).map(|()| Prompt::default());
            }
        };
        task.limits.time = Duration::from_secs(seconds);
        Ok(prompt)
    }
}

fn refuse_other_judges(row: &Object<'_>) -> Parsed<()> {
    let is_set = |value: Json<'_>| !["\"\"", "false", "[]", "{}", "0"].contains(&value.0);
    match OTHER_JUDGES.iter().find(|name| row.get(name).is_some_and(is_set)) {
        Some(name) => Err(format!("its `{name}` belongs to no known layout, and would not be run")),
        None => Ok(()),
    }
}

/// Which of the engine's modules runs sealed tests, and so what their inputs and answers are.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Way {
    /// Python code that raises nothing if the submission is right, and no answer.
    Code,
    /// A function's arguments and its value, in JSON.
    Values,
    /// A JSON list of lists of arguments, on which a reference solution gives the answers.
    Reference,
}

fn seal(task: &mut Task, way: Way, mut setup: Value) {
    setup["way"] = json!(way);
    task.kind = Kind::Sealed { setup: setup.to_string(), has_reference: way == Way::Reference };
    task.build.languages = vec!["python3".to_owned()];
}

fn paired<T>(inputs: Vec<T>, outputs: Vec<T>) -> Parsed<impl Iterator<Item = (T, T)>> {
    if inputs.len() != outputs.len() {
        return Err(format!("it has {} inputs but {} outputs", inputs.len(), outputs.len()));
    }
    Ok(inputs.into_iter().zip(outputs))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_known_by_its_fields_or_refused_by_name() {
        let check = "def check(f): pass";
        let table = [
            (json!({"test": check, "entry_point": "f"}), "HumanEval"),
            (json!({"test": check, "entry_point": "f", "plus_input": []}), "EvalPlus"),
            (
                json!({"test": check, "entry_point": "S().f", "input_output": [], "starter_code": ""}),
                "LeetCode",
            ),
            (json!({"test_list": [], "checker": ""}), "Mbpp"),
            (
                json!({"test": "class T(unittest.TestCase): pass", "entry_point": "f"}),
                "BigCodeBench",
            ),
            (json!({"test": "assert f()", "entry_point": "f"}), "does not define `check`"),
            (json!({"test": check}), "no `entry_point`"),
            (
                json!({"test": "fn main() {}", "entry_point": "f", "language": "rs"}),
                "its tests are in rs",
            ),
            (json!({"tests": check, "stop_tokens": []}), "MultiPL-E"),
            (json!({"inputs": [], "checker": "int main"}), "its `checker`"),
            (json!({"question": "?"}), "no known layout"),
        ];
        for (row, expected) in table {
            let row = row.to_string();
            let layout = Layout::of(&Object::parse(row.as_bytes()).unwrap());
            assert!(format!("{layout:?}").contains(expected), "{row}: {layout:?}");
        }
    }
}
