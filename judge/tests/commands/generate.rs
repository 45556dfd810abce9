//! `judge gen`: what it writes, and what it leaves alone.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::support::{Outcome, Scratch};

const MANIFEST: &str = "judge-manifest.json";
const DOUBLE: &str =
    "#include <stdio.h>\nint main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", 2 * n); }\n";
const SQUARE: &str =
    "#include <stdio.h>\nint main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", n * n); }\n";
const POSITIVE: &str = "#include <stdio.h>\nint main(void) { int n; return scanf(\"%d\", &n) == 1 && n > 0 ? 42 : 43; }\n";
const HEADER: &str =
    "problem_format_version: 2025-09\nname: Double\nuuid: d0\nlimits: {time_limit: 1}\n";

fn package() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("p/problem.yaml", HEADER)
        .write("p/statement/problem.en.tex", "\\problemname{Double}\n")
        .write("p/data/sample/1.in", "2\n")
        .write("p/data/sample/1.ans", "4\n")
        .write("p/data/secret/1.in", "3\n")
        .write("p/data/secret/1.ans", "6\n")
        .write("p/input_validators/positive.c", POSITIVE)
        .write("p/submissions/accepted/double.c", DOUBLE);
    scratch
}

fn generate(scratch: &Scratch, out: &str) -> Outcome {
    scratch.judge(&["gen", "p", "--out", out])
}

/// The SHA-256 of every file under the folder.
fn hashes(scratch: &Scratch, folder: &str) -> BTreeMap<String, String> {
    let root = scratch.path(folder);
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let hash = |path: std::path::PathBuf| {
        let hash = Sha256::digest(fs::read(&path).unwrap());
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap().to_owned();
        (name, hash.iter().map(|byte| format!("{byte:02x}")).collect())
    };
    files.filter(|path| path.is_file()).map(hash).collect()
}

fn score(scratch: &Scratch, problem: &str, solution: &str) -> Option<f64> {
    scratch.judge(&["run", problem, solution, "--json"]).json()["score"].as_f64()
}

#[test]
fn a_seed_fixes_the_bytes_of_a_bundled_pack() {
    let scratch = Scratch::with_own_cache();
    let pack = |out, seed| {
        scratch.judge(&["gen", "lonewolf", "--out", out, "--seed", seed, "--no-cache"]).exits(0);
        hashes(&scratch, out)
    };
    let (mut first, again, other) = (pack("a", "7"), pack("b", "7"), pack("c", "8"));
    assert_eq!(first, again);
    assert!(first.keys().eq(other.keys()));
    assert!(first.iter().any(|(path, hash)| path.ends_with(".in") && other[path] != *hash));

    first.remove(MANIFEST);
    let manifest: Value = serde_json::from_str(&scratch.read(&format!("a/{MANIFEST}"))).unwrap();
    assert_eq!(manifest["sha256"], serde_json::json!(first));
    assert_eq!((&manifest["schema"], &manifest["seed"]), (&1.into(), &7.into()));
    scratch.judge(&["run", "a", "a/submissions/accepted/reference.rs"]).exits(0);
}

#[test]
fn a_pack_named_like_its_bundled_problem_is_written_anew_until_it_is_edited() {
    let scratch = Scratch::new();
    let seed_of = |out, seed| {
        let outcome = scratch.judge(&["gen", "lonewolf", "--out", out, "--seed", seed, "--json"]);
        outcome.exits(0).json()["seed"].as_u64()
    };
    assert_eq!([seed_of("lonewolf", "0"), seed_of("lonewolf", "1")], [Some(0), Some(1)]);
    scratch.write("lonewolf/notes.txt", "mine\n");
    assert_eq!(seed_of("copy", "0"), Some(1));
    assert_eq!(scratch.read("copy/notes.txt"), "mine\n");
}

#[test]
fn only_a_bundled_batch_pack_excuses_its_empty_answer_to_bapctools() {
    let scratch = package();
    scratch.write("p/data/secret/1.ans", "").write("p/.bapctools.yaml", "password: mine\n");
    for (problem, is_excused) in [("portal", true), ("lonewolf", false), ("p", false)] {
        let out = format!("{problem}-pack");
        scratch.judge(&["gen", problem, "--out", &out]).exits(0);
        assert_eq!(scratch.path(&out).join(".bapctools.yaml").exists(), is_excused, "{problem}");
    }
}

#[test]
fn a_zip_is_reproducible_and_can_be_verified_and_replaced() {
    let scratch = package();
    for out in ["a.zip", "deep/er/B.ZIP", "a.zip"] {
        generate(&scratch, out).exits(0);
    }
    assert_eq!(
        fs::read(scratch.path("a.zip")).unwrap(),
        fs::read(scratch.path("deep/er/B.ZIP")).unwrap()
    );
    let outcome = scratch.judge(&["verify", "a.zip"]).exits(0);
    assert!(!outcome.stdout.contains("wrote the pack"), "{}", outcome.stdout);
}

#[test]
fn text_is_written_clean_unless_its_flaws_are_the_point() {
    let scratch = package();
    scratch
        .write("p/data/secret/1.in", "\u{feff}3\r\n")
        .write("p/data/secret/1.ans", "6")
        .write("p/statement/problem.en.tex", "a\r\nb")
        .write("p/statement/figure.pdf", "%PDF\r\n")
        .write("p/data/invalid_input/crlf.in", "0\r\n");
    generate(&scratch, "out").exits(0);
    for (path, text) in [
        ("data/secret/1.in", "3\n"),
        ("data/secret/1.ans", "6\n"),
        ("statement/problem.en.tex", "a\nb\n"),
        ("statement/figure.pdf", "%PDF\r\n"),
        ("data/invalid_input/crlf.in", "0\r\n"),
    ] {
        assert_eq!(scratch.read(&format!("out/{path}")), text);
    }
}

#[test]
fn generated_tests_go_into_the_pack_and_not_into_the_package() {
    let scratch = package();
    let echo = "#include <stdio.h>\nint main(int argc, char **argv) { puts(argv[1]); }\n";
    let rules = "solution: /submissions/accepted/double.c\ndata:\n  secret:\n    data:\n      big: echo.c 21\n";
    scratch.write("p/generators/echo.c", echo).write("p/generators/generators.yaml", rules);
    let before = hashes(&scratch, "p");
    generate(&scratch, "out").exits(0);
    assert_eq!(scratch.read("out/data/secret/big.ans"), "42\n");
    assert_eq!(hashes(&scratch, "p"), before);
}

#[test]
fn an_invalid_input_stops_the_pack_and_keeps_the_old_one() {
    let scratch = package();
    generate(&scratch, "packs/out").exits(0);
    let before = hashes(&scratch, "packs");
    scratch.write("p/data/secret/1.in", "-3\n");
    generate(&scratch, "packs/out").exits(1).says("secret/1 is refused by").says("positive");
    assert_eq!(hashes(&scratch, "packs"), before);
    assert_eq!(fs::read_dir(scratch.path("packs")).unwrap().count(), 1);
}

#[test]
fn what_is_not_a_pack_is_never_replaced() {
    let scratch = package();
    scratch.write("mine/notes/.todo", "keep").write("file", "keep").write("mine.zip", "keep");
    let before = hashes(&scratch, "");
    for out in ["mine", "file", "mine.zip", "p", "."] {
        generate(&scratch, out).exits(2).says("is not a pack");
    }
    assert_eq!(hashes(&scratch, ""), before);
}

#[test]
fn a_pack_is_replaced_only_while_nothing_would_be_lost() {
    let scratch = package();
    generate(&scratch, "out").exits(0);
    fs::remove_file(scratch.path("out/problem.yaml")).unwrap();
    fs::remove_dir_all(scratch.path("p/data/sample")).unwrap();
    generate(&scratch, "out").exits(0);
    assert!(scratch.path("out/problem.yaml").exists() && !scratch.path("out/data/sample").exists());

    scratch.write("out/data/secret/1.in", "03\n").write("out/.notes", "mine");
    let before = hashes(&scratch, "out");
    let changes = ".notes was added, data/secret/1.in was changed";
    generate(&scratch, "out").exits(2).says(changes);
    assert_eq!(hashes(&scratch, "out"), before);
    scratch.judge(&["verify", "out"]).exits(0).says(changes);
}

#[test]
fn the_current_folder_stays_the_same_folder() {
    let scratch = package();
    fs::create_dir(scratch.path("here")).unwrap();
    let inode = || rustix::fs::stat(scratch.path("here")).unwrap().st_ino;
    let before = inode();
    for _ in 0..2 {
        let mut command = scratch.command(&["gen", "../p", "--out", "."]);
        Outcome::of(command.current_dir(scratch.path("here"))).exits(0);
        assert_eq!(inode(), before);
    }
    generate(&scratch, "elsewhere").exits(0);
    assert_eq!(hashes(&scratch, "here"), hashes(&scratch, "elsewhere"));
}

#[test]
fn a_pack_inside_the_package_is_not_packed_again() {
    let scratch = package();
    generate(&scratch, "p/out").exits(0);
    generate(&scratch, "out").exits(0);
    assert_eq!(hashes(&scratch, "p/out"), hashes(&scratch, "out"));
}

#[test]
fn an_unwritable_place_is_refused_before_the_problem_is_read() {
    let scratch = Scratch::new();
    scratch.write("file", "");
    let outcome = scratch.judge(&["gen", "no-such-problem", "--out", "file/out"]).exits(2);
    assert_eq!(outcome.stderr, "error: file/out: cannot be written: Not a directory\n");
}

#[test]
fn a_linked_test_stays_a_link_and_a_shared_header_becomes_a_copy() {
    let scratch = package();
    scratch.write("shared.h", "int shared;\n");
    symlink("../../shared.h", scratch.path("p/statement/shared.h")).unwrap();
    for name in ["in", "ans"] {
        symlink(format!("../sample/1.{name}"), scratch.path(&format!("p/data/secret/2.{name}")))
            .unwrap();
    }
    generate(&scratch, "out").exits(0);
    assert_eq!(
        fs::read_link(scratch.path("out/data/secret/2.ans")).unwrap().to_str(),
        Some("../sample/1.ans")
    );
    assert!(!scratch.path("out/statement/shared.h").is_symlink());
    generate(&scratch, "out").exits(0);
}

#[test]
fn a_plain_folder_keeps_its_order_case_and_limits() {
    let scratch = Scratch::new();
    for (name, answer) in [("10", "20"), ("2", "4"), ("sample é", "6")] {
        scratch.write(&format!("t/{name}.in"), "2").write(&format!("t/{name}.out"), answer);
    }
    let outcome = scratch.judge(&["gen", "t", "--out", "out", "--time-limit", "0.5"]);
    outcome.exits(0).says("lacks an input validator");
    let answers = ["secret/02", "secret/03-10", "sample/01-sample__"]
        .map(|name| scratch.read(&format!("out/data/{name}.ans")));
    assert_eq!(answers, ["4\n", "20\n", "6\n"]);
    assert!(scratch.read("out/data/secret/test_group.yaml").contains("case_sensitive"));
    scratch.write("double.c", DOUBLE);
    assert_eq!(scratch.judge(&["run", "out", "double.c", "--json"]).json()["time_limit_ms"], 500.0);
}

#[test]
fn scores_survive_the_way_to_the_legacy_version() {
    let scratch = package();
    fs::remove_dir_all(scratch.path("p/data/secret")).unwrap();
    scratch
        .write("p/problem.yaml", format!("{HEADER}type: scoring\n"))
        .write("p/submissions/wrong_answer/square.c", SQUARE);
    for (group, config, inputs) in [
        ("a", "max_score: 10", &[2][..]),
        ("b", "max_score: 20", &[2, 3]),
        ("c", "max_score: 30\nrequire_pass: secret/b", &[2]),
        ("d", "max_score: 40\nscore_aggregation: sum\nrequire_pass: secret/a", &[3, 2]),
    ] {
        scratch.write(&format!("p/data/secret/{group}/test_group.yaml"), config);
        for (index, n) in inputs.iter().enumerate() {
            let case = format!("p/data/secret/{group}/{index}");
            scratch
                .write(&format!("{case}.in"), n.to_string())
                .write(&format!("{case}.ans"), (2 * n).to_string());
        }
    }
    scratch.judge(&["gen", "p", "--out", "old", "--format", "legacy"]).exits(0);
    scratch.judge(&["verify", "old"]).exits(0);
    for problem in ["p", "old"] {
        assert_eq!(
            score(&scratch, problem, "old/submissions/partially_accepted/square.c"),
            Some(30.0)
        );
        assert_eq!(score(&scratch, problem, "old/submissions/accepted/double.c"), Some(100.0));
    }
}

#[test]
fn a_package_survives_the_round_trip_between_versions() {
    let scratch = package();
    scratch
        .write(
            "p/problem.yaml",
            format!("{HEADER}credits: The jury\nsource: {{name: Cup, url: cup.example}}\n"),
        )
        .write("p/data/secret/test_group.yaml", "output_validator_args: [float_tolerance, '0.1']\n")
        .write("p/data/secret/1.ans", "6.01\n")
        .write("p/data/secret/1.yaml", "description: 'odd: three'\n")
        .write("p/submissions/rejected/square.c", SQUARE);
    scratch.judge(&["gen", "p", "--out", "old", "--format", "legacy"]).exits(0);
    scratch.judge(&["gen", "old", "--out", "new", "--format", "2025-09"]).exits(0);
    for pack in ["old", "new"] {
        scratch.judge(&["verify", pack]).exits(0).says("wrong_answer/square.c");
        let config = scratch.read(&format!("{pack}/problem.yaml"));
        assert!(config.contains("The jury") && config.contains("cup.example"), "{config}");
    }
    assert_eq!(scratch.read("new/data/secret/1.yaml"), "description: \"odd: three\"\n");
}

#[test]
fn what_would_be_judged_wrongly_is_refused_by_name() {
    let scratch = package();
    scratch.write("p/data/secret/1.yaml", "args: [fast]\n");
    let outcome = scratch.judge(&["gen", "p", "--out", "old", "--format", "legacy"]);
    outcome.exits(2).says("no equivalent of the arguments or files that secret/1 gives");
    assert!(!scratch.path("old").exists());
}

#[test]
fn a_pack_never_spoils_its_own_source() {
    let scratch = package();
    generate(&scratch, "p/data/secret/more").exits(2).says("part of the package's data/");
    generate(&scratch, "pack").exits(0);
    let before = hashes(&scratch, "pack");
    let onto_itself = ["gen", "pack", "--out", "pack", "--format", "legacy"];
    scratch.judge(&onto_itself).exits(2).says("would replace it");
    assert_eq!(hashes(&scratch, "pack"), before);

    scratch.write("tests/1.in", "2\n").write("tests/1.ans", "4\n").write("double.c", DOUBLE);
    scratch.judge(&["gen", "tests", "--out", "tests/pack"]).exits(0);
    assert_eq!(scratch.judge(&["run", "tests", "double.c", "--json"]).json()["tests_total"], 1);
}

#[test]
fn a_misspelt_limit_is_named_in_every_command() {
    let scratch = package();
    for (right, wrong) in [("time_limit", "time_limt"), ("limits", "limts")] {
        scratch.write("p/problem.yaml", HEADER.replace(right, wrong));
        scratch.judge(&["run", "p", "p/submissions/accepted/double.c"]).exits(0).says(wrong);
    }
}

#[test]
fn a_flag_that_changes_verdicts_is_never_dropped() {
    let scratch = Scratch::new();
    scratch.write("p/problem.yaml", "name: P\n");
    for folder in ["p/data/secret", "plain"] {
        scratch.write(&format!("{folder}/1.in"), "1\n").write(&format!("{folder}/1.ans"), "a b\n");
    }
    let flags = [
        "--match=lines",
        "--ignore-case",
        "--ignore-exit-status",
        "--omit-prompts",
        "--input-file=a",
    ];
    for (problem, flag) in ["p", "plain"].into_iter().flat_map(|it| flags.map(|flag| (it, flag))) {
        scratch.judge(&["gen", problem, "--out", "pack", flag]).exits(2);
        assert!(!scratch.path("pack").exists(), "{problem} {flag}");
    }
    scratch.judge(&["gen", "p", "--out", "pack", "--match=exact"]).exits(2).says("drop --match");
    scratch.judge(&["gen", "plain", "--out", "pack", "--match=exact"]).exits(0);
    scratch.write("spaced.sh", "echo 'a  b'").judge(&["run", "pack", "spaced.sh"]).exits(1);
}
