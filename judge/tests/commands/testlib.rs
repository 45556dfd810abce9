//! testlib's programs in an ICPC package, and in the pack that is written of it.

use crate::package::{METADATA, found, printing, solution, sum, verified};
use crate::support::{Outcome, Scratch, have};

pub(crate) const HEADER: &str = include_str!("../programs/small_testlib.h");

fn program(include: &str, body: &str) -> String {
    format!("#include {include}\nint main(int argc, char** argv) {{ {body} }}\n")
}

#[test]
fn one_copy_of_the_header_serves_from_anywhere_and_a_missing_one_is_named() {
    if !have(&["g++"]) {
        return;
    }
    let scratch = sum();
    let check = "registerTestlibCmd(argc, argv); quitf(ans.readInt() == ouf.readInt() ? _ok : _wa, \"seen\");";
    scratch.write("sum/output_validator/check.cpp", program("<testlib.h>", check));
    // A copy that is installed on this machine would be found.
    if !["/usr/include", "/usr/local/include"]
        .iter()
        .any(|it| std::path::Path::new(it).join("testlib.h").exists())
    {
        let mut bare = scratch.command(&["verify", "sum"]);
        Outcome::of(bare.env_remove("CPATH").env_remove("CPLUS_INCLUDE_PATH"))
            .exits(1)
            .says("testlib.h is not in the package");
    }
    for place in ["library/testlib.h", "sum/generators/testlib.h"] {
        scratch.write(place, HEADER);
        let mut run = scratch.command(&["run", "sum", "sum/submissions/wrong_answer/or.c"]);
        Outcome::of(run.env("CPATH", scratch.path("library"))).exits(1).says("wrong answer seen");
        std::fs::remove_file(scratch.path(place)).unwrap();
    }
}

#[test]
fn an_answer_validator_may_use_it_too() {
    if !have(&["g++"]) {
        return;
    }
    let scratch = sum();
    let validate =
        "registerValidation(argc, argv); inf.readInt(0, 100); inf.readEoln(); inf.readEof();";
    scratch.write("sum/answer_validators/small.cpp", program("\"testlib.h\"", validate));
    scratch.write("sum/testlib.h", HEADER).judge(&["gen", "sum", "--out", "pack"]).exits(0);
    for package in ["sum", "pack"] {
        let document = scratch.judge(&["verify", package, "--json"]).json();
        assert_eq!(found(&document["warnings"]), ["answer-refused data/secret/2.ans"]);
    }
}

#[test]
fn a_checkers_points_are_the_same_in_the_pack() {
    if !have(&["g++"]) {
        return;
    }
    let scratch = sum();
    let check = "registerTestlibCmd(argc, argv); if (ans.readInt() != ouf.readInt()) quitp(10); quitf(_ok, \"\");";
    scratch.write("sum/output_validator/check.cpp", program("\"../testlib.h\"", check));
    scratch
        .write("sum/testlib.h", HEADER)
        .write("sum/problem.yaml", format!("{METADATA}type: scoring\n"));
    scratch.write("half.c", printing("a == 99 ? 0 : a + b"));
    scratch.judge(&["gen", "sum", "--out", "pack"]).exits(0);
    assert!(scratch.path("pack/output_validator/run").exists());
    for package in ["sum", "pack"] {
        assert_eq!(scratch.judge(&["run", package, "half.c", "--json"]).json()["score"], 60.0);
    }
    scratch
        .judge(&["gen", "sum", "--out", "old", "--format", "legacy"])
        .exits(2)
        .says("gives scores");
}

#[test]
fn a_checker_beside_an_interactor_has_the_last_word() {
    if !have(&["g++"]) {
        return;
    }
    let scratch = Scratch::new();
    let interact = "registerInteraction(argc, argv); std::cout << \"3 3\" << std::endl; \
        fprintf(tout, \"%d\\n\", ouf.readInt()); quitf(_ok, \"\");";
    let check =
        "registerTestlibCmd(argc, argv); quitf(ouf.readInt() == 6 ? _ok : _wa, \"checked\");";
    scratch.write("sum/output_validator/interactor.cpp", program("\"testlib.h\"", interact));
    scratch.write("sum/output_validator/check.cpp", program("\"testlib.h\"", check));
    scratch
        .write("sum/testlib.h", HEADER)
        .write("sum/problem.yaml", format!("{METADATA}type: interactive\n"));
    scratch.write("sum/data/secret/1.in", "\n").write("sum/data/secret/1.ans", "");
    scratch.write("sum/submissions/accepted/plus.c", printing("a + b"));
    scratch.write("sum/submissions/wrong_answer/or.c", printing("a | b"));
    assert_eq!(solution(&verified(&scratch, 0), "wrong_answer/or.c")["verdict"], "WA");
    scratch.judge(&["gen", "sum", "--out", "pack"]).exits(0);
    scratch.judge(&["verify", "pack"]).exits(0);
}
