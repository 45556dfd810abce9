//! One problem of a data set, and the submission that a model's code is on it.

use std::sync::Arc;

use judge_model::{Digest, Error, Key, Kind, Result, Submission, Task, text};

use super::description::Description;
use super::extract;
use super::ids::Id;
use super::json::Object;
use super::layouts::{Layout, Prompt};
use judge_formats::problem::rules::Rules;
use judge_formats::{Overrides, Problem};

pub struct Entry {
    pub task: Arc<Task>,
    /// Covers all that decides a verdict on it.
    pub digest: Digest,
    /// Whether its tests are `base` and `plus`, of which the first has a score of its own.
    pub has_base_score: bool,
    pub description: Description,
    prompt: Prompt,
}

#[derive(Clone, Debug)]
pub struct Code {
    /// Not UTF-8 where the JSON had a lone surrogate.
    pub text: Vec<u8>,
    pub form: Form,
    /// Python, if none is named.
    pub language: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// It continues the prompt, where the layout has one.
    Completion,
    Program,
    /// A program if it defines the prompt's function, and else a completion.
    Either,
    /// A model's whole reply, with either in it.
    Reply,
}

impl Entry {
    /// Without a `name`, the row's id serves. An error does not name the row.
    pub fn read(bytes: &[u8], name: Option<&str>, overrides: &Overrides) -> Result<Self> {
        let row = Object::parse(bytes).map_err(Error::input)?;
        let own_name =
            Id::of(&row).map_or("problem".to_owned(), |id| text::one_line(id.text(), 200));
        let layout = Layout::of(&row).map_err(Error::input)?;
        let mut task = Task::new(name.unwrap_or(&own_name), Vec::new());
        task.limits.output_mib = 64;
        task.blames_starved_program = true;
        let prompt = layout.fill(&row, &mut task, &overrides.rules).map_err(Error::input)?;
        refuse_unfit_rules(layout, &task, &overrides.rules)?;
        let mut problem = Problem::default();
        problem.task = task;
        overrides.rules.apply(&mut problem)?;
        let task = problem.task;
        task.check()?;
        let mut key = Key::new("data set problem");
        key.add(bytes.trim_ascii()).add(task.rules_digest());
        key.add_value((&task.build, &task.tests[0].settings.checker_args));
        let has_base_score = matches!(layout, Layout::EvalPlus | Layout::MbppPlusAsCode);
        let description = Description::of(&row, &prompt);
        Ok(Self { task: task.into(), digest: key.finish(), has_base_score, description, prompt })
    }

    pub fn submission(&self, code: &Code) -> Submission {
        let is_python = |name: &&str| ["python", "python3", "py"].contains(&&*name.to_lowercase());
        let other = code.language.as_deref().map(str::trim).filter(|name| !is_python(name));
        let program = match code.form {
            Form::Reply => {
                let mut names = vec![self.prompt.defined_name.as_str()];
                names.extend(self.prompt.called_names.iter().map(String::as_str));
                let own = extract::code(&code.text, &names, other.unwrap_or("python"));
                self.program(&own, code.form)
            }
            _ => self.program(&code.text, code.form),
        };
        let name = if other.is_none() { "solution.py" } else { "solution" };
        // `python3` also names PyPy, where that is preferred.
        let language = Some(other.unwrap_or("python3").to_owned());
        Submission { language, ..Submission::file(name, program) }
    }

    fn program(&self, own: &[u8], form: Form) -> Vec<u8> {
        let Prompt { text: prompt, defined_name, is_preamble, .. } = &self.prompt;
        let prompt = prompt.as_bytes();
        // Only a continuation can start with a space, and it does not define the function again.
        let bare = extract::without_first_space(own);
        let is_whole =
            prompt.is_empty() || *is_preamble || extract::definition(bare, defined_name).is_some();
        let may_lose_space = matches!(form, Form::Either | Form::Reply);
        let own = if is_whole && may_lose_space { bare } else { own };
        let lines = || own.split(|&byte| byte == b'\n').filter(|it| !it.trim_ascii().is_empty());
        let is_continuation = match form {
            _ if prompt.is_empty() => return own.to_vec(),
            _ if *is_preamble => return [prompt, b"\n", own].concat(),
            Form::Program => return own.to_vec(),
            Form::Completion => true,
            Form::Either | Form::Reply => {
                matches!(lines().next(), Some([b' ' | b'\t', ..]))
                    || extract::definition(own, defined_name).is_none()
            }
        };
        if is_continuation {
            return [prompt, own].concat();
        }
        // An import from `__future__` must stay before the prompt's code.
        let (first, rest) = own.split_at(extract::end_of_future_imports(own));
        let end = extract::definition(prompt, defined_name).unwrap_or(prompt.len());
        [first, &prompt[..end], b"\n", rest].concat()
    }
}

fn refuse_unfit_rules(layout: Layout, task: &Task, rules: &Rules) -> Result<()> {
    if !matches!(task.kind, Kind::Sealed { .. }) {
        return Ok(());
    }
    if rules.has_referee() {
        return Err(Error::input("tests that call a function take no checker or interactor"));
    }
    let compares = rules.tolerance.is_some() || rules.matching.is_some() || rules.ignores_case;
    if compares && !matches!(layout, Layout::Apps | Layout::LiveCodeBench) {
        let cause = "a tolerance, a way to match or ignoring case is for comparing outputs, but these tests compare for themselves";
        return Err(Error::input(cause));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn read(row: &Value) -> Result<Entry> {
        Entry::read(row.to_string().as_bytes(), None, &Overrides::default())
    }

    #[test]
    fn a_row_with_no_inputs_is_refused() {
        let mut row = json!({"entry_point": "f", "canonical_solution": "", "base_input": [], "plus_input": {}});
        assert!(read(&row).is_err_and(|error| error.to_string().contains("tests nothing")));
        row["base_input"] = json!([[]]);
        assert!(read(&row).is_ok());
    }

    #[test]
    fn one_space_before_a_reply_is_no_indentation() {
        let program = |row: Value, reply: &str| {
            String::from_utf8(read(&row).unwrap().program(reply.as_bytes(), Form::Reply)).unwrap()
        };
        let row = json!({"prompt": "def f():\n", "entry_point": "f", "test": "def check(f): f()"});
        assert_eq!(program(row.clone(), " import a\ndef f(): 1"), "\nimport a\ndef f(): 1");
        assert_eq!(program(row, " return 1"), "def f():\n return 1");
        assert_eq!(program(json!({"inputs": [""], "outputs": ["1"]}), " print(1)"), "print(1)");
    }

    #[test]
    fn an_import_from_the_future_keeps_the_prompts_helpers() {
        let row =
            json!({"prompt": "h = 1\ndef f():\n", "entry_point": "f", "test": "def check(f): f()"});
        let entry = read(&row).unwrap();
        for first in ["from __future__ import annotations\n", "from __future__ import (\n a,\n)\n"]
        {
            let program = entry.program(format!("{first}def f(): h").as_bytes(), Form::Reply);
            assert_eq!(String::from_utf8(program).unwrap(), format!("{first}h = 1\n\ndef f(): h"));
        }
    }
}
