//! A contestant's own flags, headers and settings.

use super::sum;
use crate::support::Outcome;

fn printing(includes: &str, expression: &str) -> String {
    format!(
        "#include <stdio.h>\n{includes}\nint main(void) {{ printf(\"%d\\n\", {expression}); }}\n"
    )
}

#[test]
fn a_library_beside_the_source_is_found_and_a_test_is_not() {
    let scratch = sum();
    scratch.write("s.c", printing("#include <lib/all>", "THREE"));
    scratch
        .write("lib/all", "#include \"lib/three.hpp\"\n")
        .write("lib/three.hpp", "#define THREE 3\n");
    scratch.judge(&["run", "s.c"]).exits(0);
    scratch.write("answer", "3\n").write("peek.c", printing("", "\n#include \"answer\"\n"));
    scratch.judge(&["run", "peek.c"]).exits(1).says("CE");
}

#[test]
fn a_changed_header_is_built_again_however_it_is_reached() {
    let scratch = sum();
    scratch.write(
        ".lib/math/sum.c",
        "#pragma once\n#include \"../base/one.h\"\nstatic int sum(void) { return ONE + 2; }\n",
    );
    scratch.write(
        "s.c",
        printing(
            "#include <math/sum.c>\n#include \".lib/math/sum.c\"\n#include <base/one.h>",
            "sum()",
        ),
    );
    for (one, code) in [(1, 0), (5, 1), (1, 0)] {
        scratch.write(".lib/base/one.h", format!("#pragma once\nenum {{ ONE = {one} }};\n"));
        let outcome = scratch
            .judge(&["run", "s.c", "--compile-flags", "-Wall -I .lib", "--json"])
            .exits(code);
        assert_eq!(outcome.json()["tests"].as_array().unwrap().len(), 1);
    }
    Outcome::of(scratch.command(&["run", "s.c"]).env("CPATH", scratch.path(".lib"))).exits(0);
}

#[test]
fn flags_and_limits_add_up_from_the_user_the_folder_and_the_command() {
    let scratch = sum();
    scratch
        .write("s.c", printing("#include <a.h>", "A + B + C"))
        .write(".lib/a.h", "#define A 1\n");
    scratch.write(
        ".config/judge/judge.yaml",
        "include: ../../.lib\ntime_limit: 3\nmemory_limit: 99\n",
    );
    scratch.write("judge.yaml", "\u{feff}compile_flags: -DB=1\r\ntime_limit: 4\r\nlanguage: c\r\n");
    let run = ["run", "s.c", "--compile-flags=-DC=1", "--json"];
    let report = scratch.judge(&run).exits(0).says("settings: ").json();
    assert_eq!(
        (report["time_limit_ms"].as_f64(), report["memory_limit_mib"].as_u64()),
        (Some(4000.0), Some(99))
    );
    scratch.write("tests.yaml", "time_limit: 5\n");
    assert_eq!(scratch.judge(&run).json()["time_limit_ms"], 5000.0);
    assert_eq!(scratch.judge(&[&run[..], &["--no-settings"]].concat()).json()["verdict"], "CE");
    scratch.write("bare", printing("", "3")).write("other.sh", "echo 3");
    for source in ["bare", "other.sh"] {
        scratch.judge(&["run", source]).exits(0);
    }
    for (slip, cause) in [
        ("compile_flag: -O3", "compile_flags"),
        ("compile_flags: {cp: -O3}", "no language is called `cp`"),
    ] {
        scratch.write("judge.yaml", slip).judge(&run).exits(2).says(cause);
    }
}

#[test]
fn a_strangers_settings_open_nothing_and_change_no_grade() {
    let scratch = crate::package::sum();
    scratch
        .write("tests/1.in", "1 2\n")
        .write("tests/1.ans", "3\n")
        .write("private/key.h", "#error hush\n");
    scratch.write("class/ann/s.c", printing("#ifndef N\n#define N 0\n#endif", "N"));
    let in_folder = |folder: &str, args: &[&str]| {
        Outcome::of(scratch.command(args).current_dir(scratch.path(folder)))
    };
    std::os::unix::fs::symlink("../../private", scratch.path("class/ann/link")).unwrap();
    for way in ["include: ../../private", "include: link", "compile_flags: -I../../private"] {
        scratch.write("class/ann/judge.yaml", way);
        in_folder("class/ann", &["run", "../../tests", "s.c"])
            .exits(2)
            .says("outside this file's folder");
    }
    scratch.write("class/ann/judge.yaml", "include: .\ntime_limit: 60");
    scratch.write(
        "class/ann/peek.c",
        "#include <link/../../private/key.h>\n#include <../../private/key.h>\n",
    );
    let peeked = in_folder("class/ann", &["run", "../../tests", "peek.c", "--json"]);
    assert!(
        peeked.json()["time_limit_ms"] == 2000.0 && !peeked.stdout.contains("hush"),
        "{}",
        peeked.stdout
    );
    for stray in ["class/ann/peek.c", "class/ann/link"] {
        std::fs::remove_file(scratch.path(stray)).unwrap();
    }

    for folder in ["class/ann", "class", "sum"] {
        scratch.write(&format!("{folder}/judge.yaml"), "compile_flags: -DN=3");
    }
    in_folder("class", &["grade", "../tests", ".", "--out", "../out"]);
    assert!(scratch.read("out/results.csv").contains(",WA,"));
    in_folder("sum", &["run", ".", "../class/ann/s.c", "--test", "sample"]).exits(1);
}

#[test]
fn of_two_headers_with_one_name_the_compilers_choice_is_taken() {
    let scratch = sum();
    scratch
        .write("math.h", "#error mine\n")
        .write("v.h", "#define V 0\n")
        .write("w.inc", "#define V 0\n");
    for (folder, value) in [(".first", 3), (".last", 0)] {
        for name in ["v.h", "w.inc"] {
            scratch.write(&format!("{folder}/{name}"), format!("#define V {value}\n"));
        }
    }
    let run = |includes: &str| {
        scratch.write("s.c", printing(includes, "V"));
        scratch.judge(&["run", "s.c", "--compile-flags=-isystem .last -I.first -Wall"])
    };
    run("#include <math.h>\n#include <v.h>\nstatic int idle;").exits(0).says("-Wunused-variable");
    run("#include \"v.h\"").exits(1).says("WA");
    run("#include \"w.inc\"").exits(1).says("WA");
    scratch.write("w.txt", "#define V 3\n");
    run("#include \"w.txt\"").exits(1).says("CE").says("w.txt is left out of the build");
}

#[test]
fn a_bundle_that_lacks_a_file_fails() {
    let scratch = sum();
    scratch.write("sol.c", "#include \"stdio.h\"\n#include \"add.c\"\n");
    scratch.judge(&["bundle", "sol.c"]).exits(1).says("it still includes add.c");
    scratch.write("add.c", "int add;\n");
    let bundled = scratch.judge(&["bundle", "sol.c"]).exits(0).stdout;
    assert_eq!(bundled, "#include \"stdio.h\"\nint add;\n");
}

#[test]
fn a_bundle_passes_without_the_library() {
    let scratch = sum();
    scratch.write(".lib/math/base.h", "#pragma once\nstatic int base(int a) { return a; }\n");
    scratch.write(
        ".lib/math/add.h",
        "#include \"base.h\"\nstatic int add(int a, int b) { return base(a) + b; }\n",
    );
    let source = "#include <stdio.h>\n#ifdef LOCAL\n#include <math/base.h>\n#endif\n#include <math/add.h>\n\
        #include <math/base.h>\nint main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", add(a, b)); }";
    scratch.write("sol.c", source);
    let bundled = scratch.judge(&["bundle", "sol.c", "--compile-flags=-I.lib"]).exits(0).stdout;
    scratch.write("submit.c", bundled);
    scratch.judge(&["run", "submit.c"]).exits(0);
    scratch.judge(&["run", "submit.c", "--compile-flags=-DLOCAL"]).exits(0);
    scratch.write("sol.sh", "echo 3").judge(&["bundle", "sol.sh"]).exits(2).says("only a C or C++");
}
