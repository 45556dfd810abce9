//! APPS and LiveCodeBench: inputs and outputs, for a whole program or for a function.

use std::io::Read;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use judge_model::{Data, SourceFile, Task, Test, TestSettings};
use serde_json::{Value, json};

use super::{Prompt, Way, paired, refuse_other_judges, seal};
use crate::json::{Json, Object, Parsed};
use judge_formats::harness;
use judge_formats::problem::rules::Rules;

const MAX_UNPACKED_MIB: u64 = 1024;

/// An input and its output.
type Case<'a> = (Json<'a>, Json<'a>);

#[derive(Clone, Copy, PartialEq)]
enum Harness {
    Apps,
    LiveCodeBench,
}

pub(super) fn apps(row: &Object<'_>, task: &mut Task, rules: &Rules) -> Parsed<Prompt> {
    let text = row.get("input_output").map(|inner| inner.unquoted("{}"));
    let inner = text.as_deref().map(|text| Json(text).object()).transpose();
    let inner = inner.map_err(|cause| format!("`input_output` cannot be read: {cause}"))?;
    let row = inner.as_ref().unwrap_or(row);
    refuse_other_judges(row)?;
    let cases = Vec::from_iter(paired(row.list("inputs")?, row.list("outputs")?)?);
    let function = row.text("fn_name")?;
    // LiveCodeBench's harness turns its rows into these, with the arguments as text.
    let has_texts = !function.is_empty() && cases.iter().all(|case| case.0.0.starts_with('"'));
    let harness = if has_texts { Harness::LiveCodeBench } else { Harness::Apps };
    harness.add(&cases, &function, task, rules)
}

pub(super) fn live_code_bench(row: &Object<'_>, task: &mut Task, rules: &Rules) -> Parsed<Prompt> {
    let metadata = row.get("metadata").map_or("{}".into(), |it| it.unquoted("{}"));
    let metadata = Json(&metadata).object();
    let metadata = metadata.map_err(|cause| format!("`metadata` cannot be read: {cause}"))?;
    let function = metadata.text("func_name")?;
    let mut lists = Vec::new();
    for name in ["public_test_cases", "private_test_cases"] {
        lists.extend(row.get(name).map(unpacked).transpose()?.map(|list| (name, list)));
    }
    let (mut cases, mut samples) = (Vec::new(), 0);
    for (name, list) in &lists {
        let unreadable = |cause: String| format!("`{name}` cannot be read: {cause}");
        for case in Json(list).tests().map_err(unreadable)? {
            let case = case.object().map_err(unreadable)?;
            if function.is_empty() && case.text("testtype")? == "functional" {
                return Err("its tests call a function, but `metadata` has no `func_name`".into());
            }
            let pair = case.get("input").zip(case.field("output"));
            cases.push(pair.ok_or_else(|| unreadable("a case lacks `input` or `output`".into()))?);
        }
        if *name == "public_test_cases" {
            samples = cases.len();
        }
    }
    let prompt = Harness::LiveCodeBench.add(&cases, &function, task, rules)?;
    for test in &mut task.tests_mut()[..samples] {
        Arc::make_mut(&mut test.settings).public = true;
    }
    Ok(prompt)
}

impl Harness {
    fn add(
        self,
        cases: &[Case<'_>],
        function: &str,
        task: &mut Task,
        rules: &Rules,
    ) -> Parsed<Prompt> {
        let mut settings = TestSettings::default();
        if function.is_empty() {
            let comparison =
                if self == Self::Apps { "match_apps" } else { "match_live_code_bench" };
            settings.checker_args = vec![comparison.to_owned(), "equal_decimals".to_owned()];
            task.build.python_harness = Some(in_scope(&self.scope(), rules.omits_prompts));
            task.build.harness_checks_syntax = true;
            task.build.preloads_python = true;
        } else {
            let setup = json!({"function": function, "scope": self.scope(), "options": self.options(cases)});
            seal(task, Way::Values, setup);
        }
        let settings = Arc::new(settings);
        for (&case, number) in cases.iter().zip(1..) {
            let data = if function.is_empty() { streams(case) } else { call(case) };
            let (input, answer) = data.map_err(|cause| format!("test {number}: {cause}"))?;
            let test = Test::new(format!("{number}"), Data::bytes(input), Data::bytes(answer));
            task.tests_mut().push(Test { settings: settings.clone(), ..test });
        }
        let defined_name = if function.is_empty() { "" } else { "Solution" }.to_owned();
        Ok(Prompt { defined_name, called_names: vec![function.to_owned()], ..Prompt::default() })
    }

    /// What the harness imports for a solution, in its order, and the limits that it sets.
    fn scope(self) -> Value {
        if self == Self::Apps {
            let imports = "import sys, time, itertools, collections, math, fractions, random, heapq\n\
                from itertools import accumulate, combinations, permutations, product\n\
                from collections import ChainMap, Counter, OrderedDict, defaultdict, deque\n\
                from functools import lru_cache\n\
                from math import ceil, cos, exp, fabs, floor, gcd, log, log2, sin, sqrt, tan\n\
                from typing import List, Tuple\n\
                from heapq import *\n\
                from sys import stdin, stdout\n";
            let if_used = json!({"np": "import numpy as np"});
            return json!({"imports": imports, "imports_if_used": if_used, "digit_limit": 0});
        }
        let modules = "string re datetime collections heapq bisect copy math random statistics \
            itertools functools operator io sys json";
        let starred = modules.split(' ').chain(["builtins", "typing"]);
        let mut imports = String::from_iter(starred.map(|name| format!("from {name} import *\n")));
        imports += &format!("import {}\n", modules.replace(' ', ", "));
        json!({"imports": imports, "recursion_limit": 50_000, "digit_limit": 50_000})
    }

    /// What the harness forgives in a function's value.
    fn options(self, cases: &[Case<'_>]) -> Vec<&'static str> {
        if self == Self::LiveCodeBench {
            return Vec::new();
        }
        let mut options = vec!["integer_keys", "rows_may_be_tuples"];
        // APPS wraps the values of some problems in a list, and does not say of which.
        if cases.iter().all(|(_, output)| output.items(2).is_ok_and(|items| items.len() == 1)) {
            options.push("may_unwrap");
        }
        options
    }
}

/// A program's stdin and stdout.
fn streams((input, output): Case<'_>) -> Parsed<(Vec<u8>, Vec<u8>)> {
    let text = |json: Json<'_>| {
        json.bytes().or_else(|| {
            let lines = json.items(usize::MAX).ok()?.into_iter().map(Json::bytes);
            Some(lines.collect::<Option<Vec<_>>>()?.join(&b'\n'))
        })
    };
    text(input).zip(text(output)).ok_or_else(|| "its data is not text".to_owned())
}

/// The list of a function's arguments and its value, in JSON.
fn call((input, output): Case<'_>) -> Parsed<(Vec<u8>, Vec<u8>)> {
    let (arguments, value) = match input.text() {
        // A line of JSON for each argument, and the value as JSON in a string.
        Some(lines) => {
            let lines = Vec::from_iter(lines.lines().filter(|line| !line.trim().is_empty()));
            (format!("[{}]", lines.join(",")), output.text().ok_or("its output is not text")?)
        }
        None => (input.0.to_owned(), output.0.to_owned()),
    };
    Json(&arguments).items(0).map_err(|_| "its arguments are not a list of JSON values")?;
    if !Json(&format!("[{value}]")).items(2).is_ok_and(|items| items.len() == 1) {
        return Err("its output is not JSON".to_owned());
    }
    Ok((arguments.into(), value.into()))
}

/// Private cases may be a pickled string, deflated and in base64. Nothing is unpickled: the string is cut out.
fn unpacked(list: Json<'_>) -> Parsed<String> {
    let text = list.unquoted("[]");
    let Ok(packed) = BASE64_STANDARD.decode(&*text) else { return Ok(text.into_owned()) };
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
    match string.map(str::from_utf8) {
        Some(Ok(cases)) if read.is_ok() => Ok(cases.trim().to_owned()),
        _ => Err(format!("its packed test cases are damaged, or over {MAX_UNPACKED_MIB} MiB")),
    }
}

/// `scope` holds only texts, numbers and objects, which are the same in JSON and in Python.
fn in_scope(scope: &serde_json::Value, omits_prompts: bool) -> SourceFile {
    harness::python(&format!(
        "{}\nmain({scope}, {})\n",
        include_str!("in_scope.py"),
        u8::from(omits_prompts)
    ))
}
