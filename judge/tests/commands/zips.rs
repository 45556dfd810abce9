//! Problems that come as zips, well made or not.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::{Outcome, Scratch};

const PRINT_ONE: &str = "#include <stdio.h>\nint main(void) { puts(\"1\"); }\n";
const TEST: [(&str, &str); 2] = [("1.in", ""), ("1.ans", "1\n")];
/// Where the unpacked size lies in a local and in a central header, by signature.
const SIZE_FIELDS: [(&[u8], usize); 2] = [(b"PK\x03\x04", 22), (b"PK\x01\x02", 24)];

/// Contents that start with `-> ` make a link, and with `#!` an executable.
pub(crate) fn zip(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in entries {
        let mode = if contents.starts_with("#!") { 0o755 } else { 0o644 };
        let options = SimpleFileOptions::default().unix_permissions(mode);
        if let Some(target) = contents.strip_prefix("-> ") {
            zip.add_symlink(name, target, options).unwrap();
        } else {
            zip.start_file(name, options).unwrap();
            zip.write_all(contents.as_bytes()).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

fn with_sizes(mut zip: Vec<u8>, size: u32) -> Vec<u8> {
    for (signature, offset) in SIZE_FIELDS {
        let headers: Vec<_> = memchr::memmem::find_iter(&zip, signature).collect();
        for header in headers {
            zip[header + offset..][..4].copy_from_slice(&size.to_le_bytes());
        }
    }
    zip
}

fn run(zip: impl AsRef<[u8]>) -> Outcome {
    let scratch = Scratch::new();
    scratch.write("one.c", PRINT_ONE).write("p.zip", zip);
    scratch.judge(&["run", "p.zip", "one.c", "--json"])
}

#[test]
fn a_wrapping_folder_and_macos_litter_are_stripped() {
    let entries = [
        ("sum/problem.yaml", "name: Sum\n"),
        ("sum/.timelimit", "1\n"),
        ("sum\\data\\secret\\1.in", ""),
        ("sum/data/secret/1.ans", "1\n"),
        ("sum/data/secret/2.in", "-> 1.in"),
        ("sum/data/secret/2.ans", "-> ../secret/1.ans"),
        ("__MACOSX/sum/data/secret/._1.in", "litter"),
        (".DS_Store", "litter"),
    ];
    let report = run(zip(&entries)).exits(0).json();
    assert_eq!(report["problem"], "sum");
    assert_eq!(report["tests"].as_array().unwrap().len(), 2);
}

#[test]
fn executable_bits_are_kept() {
    let scratch = Scratch::new();
    let entries = [
        ("problem.yaml", "name: Sum\n"),
        ("data/secret/1.in", ""),
        ("data/secret/1.ans", ""),
        ("attachments/tool", "#!/bin/sh\n"),
    ];
    scratch.write("p.zip", zip(&entries));
    scratch.judge(&["gen", "p.zip", "--out", "p"]).exits(0);
    let is_executable =
        |path| rustix::fs::access(scratch.path(path), rustix::fs::Access::EXEC_OK).is_ok();
    assert!(is_executable("p/attachments/tool") && !is_executable("p/problem.yaml"));
}

#[test]
fn a_changed_zip_is_unpacked_again() {
    run(zip(&TEST)).exits(0);
    run(zip(&[("1.in", ""), ("1.ans", "2\n")])).exits(1);
}

#[test]
fn entries_and_links_that_lead_outside_are_refused() {
    let ways_out: [&[(&str, &str)]; 7] = [
        &[("../x", "")],
        &[("a\\..\\..\\x", "")],
        &[("/nowhere/x", "")],
        &[("x", "-> ../nowhere")],
        &[("x", "-> /nowhere")],
        &[("a/top", "-> .."), ("x", "-> a/top/../nowhere")],
        &[("x", "-> y"), ("y", "-> x")],
    ];
    for entries in ways_out {
        run(zip(&[&TEST, entries].concat()))
            .exits(2)
            .says("p.zip: the entry")
            .says("leads outside the zip");
    }
    let through_a_link = [("a", "-> .."), ("a/x", "")];
    run(zip(&[TEST, through_a_link].concat())).exits(2).says("the entry a clashes");
}

#[test]
fn sizes_are_refused_whether_the_headers_tell_them_or_not() {
    run(with_sizes(zip(&TEST), 3 << 30)).exits(2).says("at most 4096 MiB");
    let large = "0".repeat(1 << 20);
    run(with_sizes(zip(&[("1.in", &large)]), 10)).exits(2).says("the entry 1.in is damaged");
}

#[test]
fn what_is_no_zip_is_named() {
    let whole = zip(&TEST);
    for broken in [&whole[..whole.len() / 2], b"", b"text"] {
        run(broken).exits(2).says("p.zip: not a readable zip");
    }
}

#[test]
fn packages_keep_their_rules_beside_other_files_and_each_other() {
    let package = |name: &str| {
        [
            ("problem.yaml", "validator_flags: float_tolerance 0.1\n"),
            ("data/secret/1.in", "0\n"),
            ("data/secret/1.ans", "1.01\n"),
            ("submissions/accepted/one.c", PRINT_ONE),
        ]
        .map(|(path, text)| (format!("{name}/{path}"), text))
    };
    let zip_of = |names: &[&str]| {
        let files = Vec::from_iter(names.iter().flat_map(|name| package(name)));
        let files = files.iter().map(|(path, text)| (&**path, *text));
        zip(&Vec::from_iter(files.chain([("README.txt", "hello")])))
    };
    let scratch = Scratch::new();
    scratch
        .write("one.c", PRINT_ONE)
        .write("a.zip", zip_of(&["a"]))
        .write("ab.zip", zip_of(&["a", "b"]));
    scratch.judge(&["run", "a.zip", "one.c"]).exits(0);
    scratch.judge(&["run", "ab.zip", "one.c"]).exits(2).says("ab.zip: holds 2 packages (a, b)");
    let contest = scratch.judge(&["verify", "ab.zip", "--json"]).exits(0).json();
    assert_eq!(contest["problems"][1]["problem"], "b");
}

#[test]
fn a_name_for_two_different_files_is_refused() {
    let twice = |answer| {
        let mut bytes = zip(&[TEST[0], ("2.ans", answer), TEST[1]]);
        for at in Vec::from_iter(memchr::memmem::find_iter(&bytes, b"2.ans")) {
            bytes[at] = b'1';
        }
        run(bytes)
    };
    twice("2\n").exits(2).says("the entry 1.ans is in the zip twice");
    twice("1\n").exits(0);
}
