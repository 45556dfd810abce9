//! Rebuilds when a solution is added, which `include_dir!` cannot notice by itself.

fn main() {
    for problem in ["clone", "lonewolf", "portal"] {
        println!("cargo::rerun-if-changed={problem}");
    }
}
