//! One problem as a task, in the layout of HumanEval, APPS, LiveCodeBench or CodeContests.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use judge_model::{Data, Kind, Task, Test, TestSettings};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::harness;

/// Numbers stay text, so that none loses a digit.
type Json = Box<RawValue>;
type Parsed<T> = Result<T, String>;

const MAX_UNPACKED_MIB: u64 = 1024;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Fields {
    pub prompt: Option<Json>,
    test: Option<Json>,
    entry_point: Option<String>,

    input_output: Option<Json>,
    inputs: Option<Vec<Json>>,
    outputs: Option<Vec<Json>>,
    fn_name: Option<String>,

    public_test_cases: Option<Json>,
    private_test_cases: Option<Json>,
    metadata: Option<Json>,

    public_tests: Option<Columns>,
    private_tests: Option<Columns>,
    generated_tests: Option<Columns>,
    time_limit: Option<Json>,
    memory_limit_bytes: Option<u64>,
    input_file: Option<String>,
    output_file: Option<String>,
}

#[derive(Deserialize)]
struct Columns {
    input: Vec<String>,
    output: Vec<String>,
}

#[derive(Deserialize)]
struct Case {
    input: Json,
    output: Json,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    func_name: Option<String>,
}

#[derive(Deserialize)]
struct Seconds {
    seconds: u32,
    #[serde(default)]
    nanos: u32,
}

impl Fields {
    /// The time limits are those of each data set's own harness.
    pub fn into_task(mut self, name: &str, prompt: &str) -> Parsed<Task> {
        let mut task = Task::new(name, Vec::new());
        task.limits.output_mib = 64;
        let seconds = Duration::from_secs;
        if let Some((test, entry)) = self.test.as_ref().zip(self.entry_point.as_ref()) {
            let (test, entry) = (text(test).ok_or("`test` is not text")?, entry.trim());
            let input = Data::bytes(format!("{entry}\n{}\n{test}", helpers(prompt, entry)));
            task.tests_mut().push(Test::new("check", input, Data::empty()));
            (task.kind, task.limits.time) = (Kind::Unit { modules: Vec::new() }, seconds(3));
            task.build.languages = vec!["python3".to_owned()];
            task.build.python_harness = Some(harness::human_eval());
        } else if self.public_test_cases.is_some() || self.private_test_cases.is_some() {
            let mut cases = Vec::new();
            for list in self.public_test_cases.iter().chain(&self.private_test_cases) {
                cases.extend(live_code_bench_cases(list)?);
            }
            let metadata = self.metadata.as_deref().map(|it| embedded::<Metadata>(it, "metadata"));
            add_cases(&mut task, &cases, metadata.transpose()?.unwrap_or_default().func_name)?;
            task.limits.time = seconds(6);
        } else if self.input_output.is_some() || self.inputs.is_some() {
            if let Some(inner) = &self.input_output {
                self = embedded(inner, "input_output")?;
            }
            let pairs = paired(self.inputs.unwrap_or_default(), self.outputs.unwrap_or_default())?;
            let cases = Vec::from_iter(pairs.map(|(input, output)| Case { input, output }));
            add_cases(&mut task, &cases, self.fn_name)?;
            task.limits.time = seconds(4);
        } else {
            self.add_code_contests(&mut task)?;
        }
        Ok(task)
    }

    fn add_code_contests(self, task: &mut Task) -> Parsed<()> {
        let lists = [
            ("public", self.public_tests),
            ("private", self.private_tests),
            ("generated", self.generated_tests),
        ];
        if lists.iter().all(|(_, list)| list.is_none()) {
            return Err("no tests: it needs `test` with `entry_point`, `input_output`, `public_test_cases` or `public_tests`".to_owned());
        }
        let settings = compared_by(&["equal_decimals", "float_absolute_tolerance", "1e-5"]);
        for (group, list) in lists.into_iter().filter_map(|(name, list)| Some((name, list?))) {
            for ((input, output), number) in paired(list.input, list.output)?.zip(1..) {
                let name = format!("{group}/{number}");
                let test = Test::new(name, Data::bytes(input), Data::bytes(output));
                task.tests_mut().push(Test { settings: settings.clone(), ..test });
            }
        }
        let stated =
            self.time_limit.map(|it| embedded::<Seconds>(&it, "time_limit")).transpose()?;
        let stated = stated.map(|it| Duration::new(it.seconds.min(3600).into(), it.nanos));
        task.limits.time = stated.filter(|it| !it.is_zero()).unwrap_or(Duration::from_secs(10));
        if let Some(bytes @ 1..) = self.memory_limit_bytes {
            task.limits.memory_mib = bytes.div_ceil(1 << 20).clamp(32, 1 << 20);
        }
        let [input_file, output_file] =
            [self.input_file, self.output_file].map(|name| name.filter(|name| !name.is_empty()));
        task.kind = Kind::Batch { input_file, output_file };
        Ok(())
    }
}

/// The functions that the prompt defines first. The test has its own, since a sample can replace them.
fn helpers<'a>(prompt: &'a str, entry: &str) -> &'a str {
    let before = prompt.split_once(&format!("\ndef {entry}(")).map_or("", |(before, _)| before);
    let is_decorated = before.lines().next_back().is_some_and(|line| line.starts_with('@'));
    if before.contains("def ") && !is_decorated { before } else { "" }
}

fn add_cases(task: &mut Task, cases: &[Case], function: Option<String>) -> Parsed<()> {
    let function = function.filter(|name| !name.is_empty());
    // APPS wraps the values of some problems in a list, and does not say of which.
    let is_wrapped =
        |case: &Case| serde_json::from_str::<[&RawValue; 1]>(case.output.get()).is_ok();
    let settings = compared_by(match &function {
        Some(_) if cases.iter().all(is_wrapped) => &["match_json", "may_unwrap"],
        Some(_) => &["match_json"],
        None => &["case_sensitive", "equal_decimals"],
    });
    for (Case { input, output }, number) in cases.iter().zip(1..) {
        let pair = match (&function, text(input)) {
            (None, _) => lines(input).zip(lines(output)),
            // A line of JSON for each argument, and the value as JSON in a string.
            (Some(name), Some(arguments)) => {
                let arguments =
                    Vec::from_iter(arguments.lines().filter(|it| !it.trim().is_empty()));
                Some(format!("{name}\n[{}]", arguments.join(","))).zip(text(output))
            }
            (Some(name), None) => Some((format!("{name}\n{input}"), output.to_string())),
        };
        let (input, output) =
            pair.ok_or_else(|| format!("the data of test {number} is not text"))?;
        let arguments = input.split_once('\n').filter(|_| function.is_some());
        if arguments.is_some_and(|(_, list)| serde_json::from_str::<Vec<&RawValue>>(list).is_err())
        {
            return Err(format!("the arguments of test {number} are not a list of JSON values"));
        }
        let test = Test::new(number.to_string(), Data::bytes(input), Data::bytes(output));
        task.tests_mut().push(Test { settings: settings.clone(), ..test });
    }
    if function.is_some() {
        task.build.languages = vec!["python3".to_owned()];
        task.build.python_harness = Some(harness::function_call());
    }
    Ok(())
}

fn compared_by(args: &[&str]) -> Arc<TestSettings> {
    let checker_args = args.iter().map(|&arg| arg.to_owned()).collect();
    Arc::new(TestSettings { checker_args, ..TestSettings::default() })
}

fn paired<T>(inputs: Vec<T>, outputs: Vec<T>) -> Parsed<impl Iterator<Item = (T, T)>> {
    match inputs.len() == outputs.len() {
        true => Ok(inputs.into_iter().zip(outputs)),
        false => Err(format!("it has {} inputs but {} outputs", inputs.len(), outputs.len())),
    }
}

pub(super) fn text(json: &RawValue) -> Option<String> {
    serde_json::from_str(json.get()).ok()
}

/// A text, or a list of its lines.
fn lines(json: &RawValue) -> Option<String> {
    text(json).or_else(|| Some(serde_json::from_str::<Vec<String>>(json.get()).ok()?.join("\n")))
}

/// The value itself, or JSON of it in a string.
fn embedded<T: DeserializeOwned>(json: &RawValue, field: &str) -> Parsed<T> {
    let inner = text(json).map(|inner| if inner.trim().is_empty() { "{}".into() } else { inner });
    serde_json::from_str(inner.as_deref().unwrap_or(json.get()))
        .map_err(|error| format!("`{field}` cannot be read: {error}"))
}

/// Private cases may be a pickled string, deflated and in base64. Nothing is unpickled: the string is cut out.
fn live_code_bench_cases(list: &RawValue) -> Parsed<Vec<Case>> {
    let Some(packed) = text(list).and_then(|text| BASE64_STANDARD.decode(text).ok()) else {
        return embedded(list, "test_cases");
    };
    if packed.is_empty() {
        return Ok(Vec::new());
    }
    let (mut pickle, inflated) = (Vec::new(), flate2::read::ZlibDecoder::new(&*packed));
    let read = inflated.take(MAX_UNPACKED_MIB << 20).read_to_end(&mut pickle);
    let string = match &pickle[..] {
        [0x80, _, 0x95, _, _, _, _, _, _, _, _, rest @ ..] | [0x80, _, rest @ ..] => match rest {
            [0x8c, length, rest @ ..] => rest.get(..usize::from(*length)),
            [b'X', a, b, c, d, rest @ ..] => {
                rest.get(..u32::from_le_bytes([*a, *b, *c, *d]) as usize)
            }
            _ => None,
        },
        _ => None,
    };
    let cases = string.filter(|_| read.is_ok()).and_then(|it| serde_json::from_slice(it).ok());
    cases
        .ok_or_else(|| format!("its packed test cases are damaged, or over {MAX_UNPACKED_MIB} MiB"))
}
