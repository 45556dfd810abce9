//! The package readers get packages with random damage. They may refuse one, but never panic,
//! and what they accept must be a task that can be judged.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer search of it.

use std::io::{Cursor, Write};
use std::path::Path;

use judge::engine::{Config, Engine, ErrorKind, Report, TestResult, Verdict, scoring};
use judge::formats::{Overrides, read};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::TestRunner;

use crate::block_on;
use crate::support::Scratch;

pub(crate) const TESTS: &[(&str, fn())] = &[
    ("readers::current", || survives_damage(CURRENT)),
    ("readers::legacy", || survives_damage(LEGACY)),
    ("readers::domjudge", || survives_damage(DOMJUDGE)),
    ("readers::generators", || survives_damage(GENERATORS)),
    ("readers::polygon", || survives_damage(POLYGON)),
    ("readers::zip", a_zip_survives_damage),
];

type Files = &'static [(&'static str, &'static str)];

const CURRENT: Files = &[
    (
        "problem.yaml",
        "problem_format_version: 2025-09\ntype: [scoring]\nname: {en: A}\nlanguages: [c]\nlimits: {time_limit: 1, memory: 64, time_resolution: 0.5, time_multipliers: {ac_to_time_limit: 2}}\nconstants: {n: 3_0, k: {value: 0x5, tex: V}}\n",
    ),
    (
        "data/secret/test_group.yaml",
        "max_score: 100\nscore_aggregation: sum\ninput_validator_args: {v: [a]}\n",
    ),
    (
        "data/secret/a/test_group.yaml",
        "max_score: {{n}}\nargs: &x [1]\noutput_validator_args: *x\n",
    ),
    ("data/secret/b/test_group.yaml", "score_aggregation: min\nrequire_pass: [secret/a, sample]\n"),
    ("data/secret/b/1.yaml", "hint: h\nfull_feedback: true\n"),
    (
        "submissions/submissions.yaml",
        "'accepted/{a,b}*':\n  score: [1, 2]\n  language: c\n  secret/a: {permitted: [AC], score: 3, message: m, use_for_time_limit: lower}\n",
    ),
    (
        "submissions/accepted/a.c",
        "#include \"a.h\" // {{k.tex}} @EXPECTED_RESULTS@: CORRECT, TLE\n",
    ),
];
const LEGACY: Files = &[
    (
        "problem.yaml",
        "type: scoring\nvalidation: default\nvalidator_flags: float_tolerance 1e-6\ngrading: {objective: min}\nlimits: {time_multiplier: 3}\n",
    ),
    ("domjudge-problem.ini", "name = 'A'\ntimelimit=\"2\" ; s\n"),
    (".timelimit", "1.5\n"),
    ("data/testdata.yaml", "on_reject: continue\nrange: 0 100\ngrader_flags: ignore_sample\n"),
    (
        "data/secret/testdata.yaml",
        "grader_flags: first_error accept_if_any_accepted\ngrading: default\n",
    ),
    (
        "data/secret/a/testdata.yaml",
        "accept_score: 40\nreject_score: 0\nrange: -inf 40\ngrader_flags: min\ninput_validator_flags: {name: v, flags: n=1}\n",
    ),
];
const DOMJUDGE: Files = &[
    ("problem.yaml", "type: scoring\n"),
    ("data/testdata.yaml", "grader_flags: sum ignore_sample\n"),
    ("data/secret/testdata.yaml", "grader_flags: avg\nrange: 0 9\n"),
    ("data/secret/a/testdata.yaml", "accept_score: 40\n"),
    ("submissions/partial/a.sh", "# @EXPECTED_SCORE@: 40\n# @EXPECTED_RESULTS@: WRONG-ANSWER\n"),
];
const GENERATORS: Files = &[
    ("problem.yaml", "problem_format_version: 2025-09\nconstants: {n: 2}\n"),
    (
        "generators/generators.yaml",
        "solution: /submissions/accepted/a.py\nrandom_salt: s\ngenerators: {g: [g.py]}\ndata:\n  sample:\n    data:\n      - one: {in: '1', ans: {link: in}}\n      - '': {copy: manual/a}\n  secret:\n    test_group.yaml: {args: [1]}\n    retries: 2\n    include: [one]\n    data:\n      - r: {generate: 'g {seed:1} {count} {{n}} \"{name}\"', count: -1..=3}\n      - s: {generate: 'g.py {count}', count: [7, 9]}\n      - t:\n          data: {u: g.py 1}\n",
    ),
    ("generators/g.py", "print(1)\n"),
];
const POLYGON: Files = &[
    ("problem.xml", include_str!("../polygon/sum/problem.xml")),
    ("files/check.c", "#include \"codes.h\"\n"),
];
/// What the damage is made of, beside the package's own words.
const WORDS: &[&str] = &[
    "",
    "0",
    "-1",
    "1e308",
    "-1e308",
    "1e-320",
    "nan",
    "inf",
    "255",
    "9223372036854775807",
    "-9223372036854775808",
    "99999999999999999999",
    "é",
    "\u{feff}",
    "\0",
    "\r",
    "\n",
    "  ",
    "..",
    "/",
    "\\",
    "'",
    "\"",
    "[",
    "]",
    "{",
    "}",
    "{{",
    "*",
    "&x ",
    "*x",
    "<<",
    ": ",
    "- ",
    "~",
    "%",
    "%999d",
    "<",
    ">",
    "unbounded",
    "custom",
    "interactive",
    "multi-pass",
    "scoring",
    "sample",
];

/// Which file and which of its words; what stands there instead, or else which other word.
type Edit = (Index, Index, Option<&'static str>, Index);

fn runner() -> TestRunner {
    TestRunner::new(ProptestConfig::with_cases(200))
}

fn damaged(text: &str, (_, place, word, other): &Edit) -> String {
    let is_inside = |c: char| c.is_alphanumeric() || "_-.".contains(c);
    let chars = Vec::from_iter(text.chars());
    let words = chars.chunk_by(|&a, &b| is_inside(a) && is_inside(b)).map(String::from_iter);
    let mut words = Vec::from_iter(words.chain([String::new()]));
    *place.get_mut(&mut words) = word.map_or_else(|| other.get(&words).clone(), str::to_owned);
    words.concat()
}

fn survives_damage(files: Files) {
    let scratch = Scratch::new();
    let others: &[&str] = match files[0].0 {
        "problem.xml" => &[
            "tests/01",
            "files/codes.h",
            "files/print.c",
            "files/validate.c",
            "files/tests/01",
            "files/tests/02",
            "solutions/sum.c",
            "solutions/not_four.c",
        ],
        _ => {
            &["data/sample/1.in", "data/secret/a/1.in", "data/secret/a/2.in", "data/secret/b/1.in"]
        }
    };
    for path in others {
        scratch.write(&format!("p/{path}"), "1\n");
    }
    let engine = block_on(Engine::start(Config::default())).unwrap();
    let attempt = |edits: &[Edit]| {
        for (index, (path, text)) in files.iter().enumerate() {
            let own = edits.iter().filter(|edit| edit.0.index(files.len()) == index);
            let text = own.fold(text.to_string(), |text, edit| damaged(&text, edit));
            scratch.write(&format!("p/{path}"), text);
        }
        try_to_read(&engine, &scratch.path("p"))
    };
    assert_eq!(attempt(&[]), Ok(()));
    let edit = (any::<Index>(), any::<Index>(), prop::option::of(select(WORDS)), any::<Index>());
    let search = runner().run(&prop::collection::vec(edit, 1..4), |edits| {
        let _refusal = attempt(&edits);
        Ok(())
    });
    search.unwrap();
}

fn a_zip_survives_damage() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default();
    for name in ["t/1.in", "t/1.ans", "t/3.in", "t/3.ans"] {
        zip.start_file(name, options).unwrap();
        zip.write_all(name.as_bytes()).unwrap();
    }
    zip.add_symlink("t/2.txt", "../t/1.in", options).unwrap();
    let (whole, scratch) = (zip.finish().unwrap().into_inner(), Scratch::new());
    let engine = block_on(Engine::start(Config::default())).unwrap();
    let attempt = |bytes: &[u8]| try_to_read(&engine, &scratch.write("p.zip", bytes).path("p.zip"));
    assert_eq!(attempt(&whole), Ok(()));
    let byte = prop_oneof![any::<u8>(), select(&b"\0\xff/.1"[..])];
    let search = runner().run(&prop::collection::vec((any::<Index>(), byte), 1..5), |edits| {
        let mut bytes = whole.clone();
        edits.iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = *byte);
        let _refusal = attempt(&bytes);
        Ok(())
    });
    search.unwrap();
}

/// Gives the refusal, which must blame the package.
fn try_to_read(engine: &Engine, path: &Path) -> Result<(), String> {
    let problem = read(engine, path, &Overrides::default()).and_then(|package| package.describe());
    let problem = problem.map_err(|error| {
        assert_eq!(error.kind(), ErrorKind::BadProblem, "{error}");
        error.to_string()
    })?;
    problem.task.check().unwrap();
    for failing in [0, 2, usize::MAX] {
        let verdict = |test| if test == failing { Verdict::Wa } else { Verdict::Ac };
        let result = |test| (test, TestResult::unrun("t", verdict(test), String::new()));
        let results = (0..problem.task.tests.len()).map(result).collect();
        let mut report = Report::new("p", "s", Verdict::Ac);
        let grader = async |_, _| Ok((Verdict::Ac, 0.0));
        block_on(scoring::grade(&mut report, problem.task.scoring.as_ref(), results, grader));
        assert!(report.score.is_none_or(f64::is_finite), "{:?}", report.score);
    }
    Ok(())
}
