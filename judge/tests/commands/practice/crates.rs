//! Rust solutions that use crates.

use super::sum;
use crate::support::{Outcome, Scratch, have};

const SOLUTION: &str = "use my_io::total;\nfn main() { println!(\"{}\", total()); }\n";

/// A project whose one dependency needs another.
fn project() -> Scratch {
    let scratch = sum();
    let manifest = |name: &str, dependency: &str| {
        format!(
            "[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[dependencies]\n{dependency}\n"
        )
    };
    scratch
        .write("own/Cargo.toml", manifest("own", "my-io = { path = \"../my-io\" }\n[workspace]"));
    scratch.write("own/src/main.rs", SOLUTION).write("sol.rs", SOLUTION);
    scratch.write("my-io/Cargo.toml", manifest("my-io", "inner = { path = \"../inner\" }"));
    scratch.write("my-io/src/lib.rs", "pub fn total() -> u32 { inner::THREE }");
    scratch.write("inner/Cargo.toml", manifest("inner", ""));
    scratch.write("inner/src/lib.rs", "pub static THREE: u32 = 3;");
    scratch
}

#[test]
fn cargo_is_run_only_on_a_project_that_the_user_names() {
    if !have(&["cargo", "rustc"]) {
        return;
    }
    let scratch = project();
    let judge = |args: &[&str]| Outcome::of(scratch.command(args).env_remove("CARGO_TARGET_DIR"));
    judge(&["run", ".", "own/src/main.rs"]).exits(1).says("the crate my_io is not built");
    assert!(!scratch.path("own/target").exists());
    judge(&["run", "sol.rs", "--crates", "own"]).exits(0);
    judge(&["run", ".", "own/src/main.rs"]).exits(0);
    let flags = "--compile-flags=--extern my_io -L own/target/release/deps";
    judge(&["run", "sol.rs", flags]).exits(0);
}
