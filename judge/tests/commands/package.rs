//! A small, sound package in C that the tests of `verify` break in one way each.

use serde_json::Value;

use crate::support::Scratch;

pub(crate) const METADATA: &str = "problem_format_version: 2025-09\nname: Sum\nuuid: 3f0c2b1e-7a54-4c1d-9e66-0d5b8a2f4c10\nlimits:\n  time_limit: 1\n";

/// Accepts exactly two numbers from 0 to 99, written plainly.
pub(crate) const VALIDATOR: &str = r#"#include <stdio.h>
#include <string.h>
int main(void) {
    char text[64] = "", plain[64];
    int a = -1, b = -1;
    fread(text, 1, 63, stdin);
    sscanf(text, "%d %d", &a, &b);
    sprintf(plain, "%d %d\n", a, b);
    if (!strcmp(text, plain) && a >= 0 && a < 100 && b >= 0 && b < 100) return 42;
    fputs("expected two numbers below 100\n", stderr);
    return 43;
}
"#;

/// A solution that reads `a` and `b` and prints the expression.
pub(crate) fn printing(expression: &str) -> String {
    format!(
        "#include <stdio.h>\n#include <stdlib.h>\nint main(void) {{\n    int a, b;\n    scanf(\"%d %d\", &a, &b);\n    printf(\"%d\\n\", {expression});\n}}\n"
    )
}

/// A checker that returns the expression, with `a`, `b` and `answer` from the
/// test, `got` from the output, and `clean` if that was one number and no more.
pub(crate) fn checker(expression: &str) -> String {
    format!(
        r#"#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {{
    int a, b, answer = -1, got = -1;
    char more;
    fscanf(fopen(argv[1], "r"), "%d %d", &a, &b);
    fscanf(fopen(argv[2], "r"), "%d", &answer);
    int clean = scanf("%5d %c", &got, &more) == 1;
    return {expression};
}}
"#
    )
}

pub(crate) fn add_test(scratch: &Scratch, name: &str, a: u32, b: u32) {
    scratch.write(&format!("{name}.in"), format!("{a} {b}\n"));
    scratch.write(&format!("{name}.ans"), format!("{}\n", a + b));
}

pub(crate) fn write(scratch: &Scratch, folder: &str) {
    let write = |path: &str, text: &str| scratch.write(&format!("{folder}/{path}"), text);
    write("problem.yaml", METADATA);
    write("statement/problem.en.md", "Add two numbers.\n");
    write("input_validators/validate.c", VALIDATOR);
    write("data/invalid_input/large.in", "100 1\n");
    write("submissions/accepted/plus.c", &printing("a + b"));
    write("submissions/accepted/swapped.c", &printing("b + a"));
    write("submissions/wrong_answer/or.c", &printing("a | b"));
    add_test(scratch, &format!("{folder}/data/sample/1"), 1, 2);
    add_test(scratch, &format!("{folder}/data/secret/1"), 3, 3);
    add_test(scratch, &format!("{folder}/data/secret/2"), 99, 99);
}

/// A scratch folder with the package in `sum`.
pub(crate) fn sum() -> Scratch {
    let scratch = Scratch::new();
    write(&scratch, "sum");
    scratch
}

/// The JSON of `judge verify sum`, which must exit with the code.
#[track_caller]
pub(crate) fn verified(scratch: &Scratch, code: i32) -> Value {
    scratch.judge(&["verify", "sum", "--json"]).exits(code).json()
}

/// Each finding as `KIND CULPRIT`.
pub(crate) fn found(findings: &Value) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let findings = findings.as_array().unwrap().iter();
    findings.map(|finding| text(&finding["kind"]) + " " + &text(&finding["culprit"])).collect()
}

#[track_caller]
pub(crate) fn solution<'a>(document: &'a Value, name: &str) -> &'a Value {
    let mut solutions = document["solutions"].as_array().unwrap().iter();
    solutions.find(|solution| solution["name"] == name).unwrap()
}
