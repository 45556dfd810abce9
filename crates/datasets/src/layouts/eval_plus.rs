//! HumanEval+ and MBPP+: lists of inputs, on which the canonical solution gives the answers.

use judge_model::{Data, Task, Test};
use serde_json::json;

use super::{Prompt, Way, seal};
use crate::json::{Object, Parsed};

const MEMORY_MIB: u64 = 4096;

/// JSON has made lists of MBPP+'s tuples and sets. By the problems' numbers, a Python expression
/// that makes the arguments `a` what they were.
const CONVERSIONS: [(&[u32], &str); 13] = [
    (
        &[
            2, 116, 132, 143, 222, 261, 273, 394, 399, 421, 424, 429, 470, 560, 579, 596, 616, 630,
            726, 740, 744, 809,
        ],
        "[tuple(it) for it in a]",
    ),
    (
        &[63, 64, 70, 94, 120, 237, 272, 299, 400, 409, 417, 438, 473, 614, 780],
        "[list(map(tuple, it)) for it in a]",
    ),
    (&[75, 413, 444, 753], "[list(map(tuple, a[0])), a[1]]"),
    (&[106, 750], "[a[0], tuple(a[1])]"),
    (&[115], "[[set(it) if it and type(it) is list else {} for it in a[0]]]"),
    (&[124], "[float(a[0]), complex(a[1])]"),
    (&[250, 405, 446, 617, 720, 763, 808], "[tuple(a[0]), a[1]]"),
    (&[252], "[complex(a[0])]"),
    (&[259, 401, 445], "[tuple(map(tuple, it)) for it in a]"),
    (&[278], "[tuple(tuple(it) if type(it) is list else it for it in a[0])]"),
    (&[307], "[tuple(a[0]), a[1], a[2]]"),
    (&[580, 615, 791], "tuple(convert(*it) if type(it) is list else it for it in a)"),
    (&[722], "[{key: tuple(it) for key, it in a[0].items()}, *a[1:]]"),
];

/// By function, a Python expression that says whether `value` is right, or is `None` to leave that
/// to the usual comparison with `expected`.
const MBPP_RULES: [(&[&str], &str); 6] = [
    (&["are_equivalent"], "True"),
    (&["sum_div"], "value == 0 or None"),
    // The height may be taken as that of the pyramid, and not of its side.
    (
        &["surface_Area"],
        "value == expected or abs(value - round(a[0] ** 2 + 2 * a[0] * math.sqrt((a[0] / 2) ** 2 + a[1] ** 2))) <= tolerance or None",
    ),
    // The shorter number may be padded with zeros.
    (
        &["digit_distance_nums"],
        "value == expected or value == sum(abs(int(x) - int(y)) for x, y in zip(*(str(n).zfill(max(len(str(m)) for m in a)) for n in a))) or None",
    ),
    (
        &[
            "similar_elements",
            "find_char_long",
            "common_in_nested_lists",
            "extract_singly",
            "larg_nnum",
            "intersection_array",
            "find_dissimilar",
            "Diff",
        ],
        "set(value) == set(expected)",
    ),
    // The reference gives a match of a regular expression, or `None`.
    (
        &["check_str", "text_match_three", "text_starta_endb"],
        "(value if type(value) is bool else value is not None) == (expected is not None)",
    ),
];
const HUMAN_EVAL_RULES: [(&[&str], &str); 1] = [(
    &["find_zero"],
    "abs(sum(factor * math.pow(value, power) for power, factor in enumerate(a[0]))) <= tolerance",
)];

pub(super) fn fill(row: &Object<'_>, task: &mut Task) -> Parsed<Prompt> {
    for name in ["entry_point", "canonical_solution", "base_input", "plus_input"] {
        if !row.has(name) {
            return Err(format!("it is in EvalPlus's layout, but has no `{name}`"));
        }
    }
    let (prompt, function) = (row.text("prompt")?, row.text("entry_point")?);
    let tolerance = row.get("atol").map_or(Ok(0.0), |it| it.0.parse::<f64>());
    let tolerance = tolerance.ok().filter(|it| it.is_finite()).ok_or("`atol` is not a number")?;
    let id = row.text("task_id").unwrap_or_default();
    let setup = json!({
        "function": function,
        "reference": prompt.clone() + &row.text("canonical_solution")?,
        "tolerance": tolerance,
        "rules": rules(&id, &function),
    });
    seal(task, Way::Reference, setup);
    task.limits.memory_mib = MEMORY_MIB;
    task.limits.validation_memory_mib = MEMORY_MIB;
    let mut has_inputs = false;
    for name in ["base", "plus"] {
        let inputs = row.get(&format!("{name}_input")).map_or("[]", |inputs| inputs.0);
        // MBPP+ has `{}` for no inputs.
        let inputs = if inputs == "{}" { "[]" } else { inputs };
        if !inputs.starts_with('[') {
            return Err(format!("`{name}_input` is not a list"));
        }
        has_inputs |= !inputs[1..].trim_start().starts_with(']');
        task.tests_mut().push(Test::new(name, Data::bytes(inputs), Data::empty()));
    }
    if !has_inputs {
        return Err("`base_input` and `plus_input` are both empty, so it tests nothing".to_owned());
    }
    Ok(Prompt { text: prompt, defined_name: function, ..Prompt::default() })
}

/// Python that defines `convert` and `accepts`, where the problem needs them.
fn rules(id: &str, function: &str) -> String {
    let in_mbpp = id.strip_prefix("Mbpp/").and_then(|number| number.parse::<u32>().ok());
    let mut code = String::new();
    let conversion =
        CONVERSIONS.iter().find(|(own, _)| in_mbpp.is_some_and(|it| own.contains(&it)));
    if let Some((_, conversion)) = conversion {
        code += &format!("def convert(*a): return {conversion}\n");
    }
    let special = if in_mbpp.is_some() { &MBPP_RULES[..] } else { &HUMAN_EVAL_RULES };
    if let Some((_, rule)) = special.iter().find(|(own, _)| own.contains(&function)) {
        code +=
            &format!("import math\ndef accepts(value, expected, a, tolerance): return {rule}\n");
    }
    code
}
