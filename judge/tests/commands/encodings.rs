//! Text is read as people save it, and all other bytes are left alone.

use crate::support::{Scratch, have};

const CP1252: [&str; 2] = ["--encoding", "windows-1252"];

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn sources_and_tests_may_be_utf16_or_end_their_lines_in_cr() {
    let source = "#include <stdio.h>\n// é\nint main() { char line[9]; \
        while (fgets(line, 9, stdin)) printf(\"<%s\", line); }\n";
    let savings: [fn(&str) -> Vec<u8>; 2] =
        [|text| utf16(&text.replace('\n', "\r\n")), |text| text.replace('\n', "\r").into()];
    for save in savings {
        let scratch = Scratch::new();
        scratch.write("p/1.in", save("é\nb\n")).write("p/1.ans", save("<é\n<b\n"));
        scratch.write("s.c", save(source)).result("s.c", &[]).is("AC", "");
    }
}

#[test]
fn a_failure_that_another_encoding_may_explain_names_the_file_and_the_flag() {
    let scratch = Scratch::new();
    scratch.write("p/1.in", "1\n").write("p/1.ans", b"caf\xe9\n").write("s.sh", "echo café");
    scratch
        .judge(&["run", "p", "s.sh"])
        .exits(1)
        .says("answer file is not UTF-8")
        .says("--encoding");
    scratch.result("s.sh", &CP1252).is("AC", "");

    scratch.write("same.sh", b"echo caf\xe9").result("same.sh", &[]).is("AC", "");
    scratch.write("p/1.ans", "café\r\n").result("same.sh", &[]).is("WA", "same.sh is not UTF-8");
    scratch.result("same.sh", &CP1252).is("AC", "");
    scratch.judge(&["run", "p", "s.sh", "--encoding", "klingon"]).exits(2).says("windows-1252");
}

#[test]
fn a_compiler_that_refuses_another_encoding_gets_utf8_once_it_is_named() {
    if have(&["python3"]) {
        let scratch = Scratch::new();
        scratch.batch().write("s.py", b"caf\xe9 = 'ok'\nprint(caf\xe9)\n");
        scratch.result("s.py", &[]).is("CE", "s.py is not UTF-8; save it as UTF-8");
        scratch.judge(&["run", "p", "s.py"]).exits(1).says("try --encoding windows-1252");
        scratch.result("s.py", &CP1252).is("AC", "");
    }
}

#[test]
fn exact_bytes_and_a_late_nul_keep_a_test_as_it_is() {
    let scratch = Scratch::new();
    scratch.write("count.sh", "wc -c").write("p/1.in", "\u{feff}a\r\nb").write("p/1.ans", "7");
    scratch.result("count.sh", &[]).is("WA", "`3`");
    scratch.result("count.sh", &["--exact-bytes"]).is("AC", "");
    scratch.write("p/1.in", "a\r\n".repeat(100_000) + "\0").write("p/1.ans", "300001");
    scratch.result("count.sh", &[]).is("AC", "");
}

#[test]
fn the_next_pass_gets_what_the_checker_wrote_byte_for_byte() {
    let scratch = Scratch::new();
    scratch.write(
        "p/problem.yaml",
        "problem_format_version: 2025-09\nname: P\ntype: multi-pass\nlimits: {time_limit: 9}\n",
    );
    scratch.write("p/data/secret/1.in", "1\n").write("p/data/secret/1.ans", "");
    scratch.write_executable(
        "p/output_validator/run",
        r#"#!/bin/sh
read -r size
case $(head -c 1 "$1")$size in
12) printf '\357\273\277a\r\nb' > "$3/nextpass.in" ;;
*7) ;;
*) exit 43 ;;
esac
exit 42
"#,
    );
    scratch.write("count.sh", "wc -c").result("count.sh", &[]).is("AC", "");
}

#[test]
fn a_pack_is_utf8_whatever_its_source_was() {
    let scratch = Scratch::new();
    scratch.write("p/1.in", utf16("é\r\n")).write("p/1.ans", b"\xe9\r");
    scratch.judge(&[&["gen", "p", "--out", "o"], &CP1252[..]].concat()).exits(0);
    assert_eq!(
        ["in", "ans"].map(|end| scratch.read(&format!("o/data/secret/01.{end}"))),
        ["é\n"; 2]
    );
}
