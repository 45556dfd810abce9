//! Links the binary at a fixed address.
//!
//! The binary starts again for every sandbox and every built-in interactor.
//! Relocating it takes a millisecond each time and dirties a megabyte, which
//! each program forked from it would be billed for as peak memory.

fn main() {
    let setting = |name| std::env::var(name).unwrap_or_default();
    if setting("CARGO_CFG_TARGET_ENV") == "gnu"
        && !setting("CARGO_CFG_TARGET_FEATURE").contains("crt-static")
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
