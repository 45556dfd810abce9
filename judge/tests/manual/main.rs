//! Holds the manual to the product. `JUDGE_UPDATE_SNAPSHOTS=1` rewrites the pages instead.

mod commands;
mod guide;
#[path = "../support/snapshot.rs"]
mod snapshot;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::Path;

use libtest_mimic::{Arguments, Trial};

fn main() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs");
    let reference = docs.join("reference/commands.md");
    let mut trials =
        vec![Trial::test("commands", move || snapshot::compare(&reference, &commands::page()))];
    for entry in fs::read_dir(docs.join("guides")).unwrap() {
        let page = entry.unwrap().path();
        let name = format!("guide::{}", page.file_stem().unwrap().display());
        trials.push(Trial::test(name, move || {
            snapshot::compare(&page, &guide::follow(&fs::read_to_string(&page)?))
        }));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
