//! Holds the manual to the product. `JUDGE_UPDATE_SNAPSHOTS=1` rewrites the pages instead.

mod commands;
#[path = "../support/snapshot.rs"]
mod snapshot;

use std::path::Path;

use libtest_mimic::{Arguments, Trial};

fn main() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs");
    let reference = docs.join("reference/commands.md");
    let trials =
        vec![Trial::test("commands", move || snapshot::compare(&reference, &commands::page()))];
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
