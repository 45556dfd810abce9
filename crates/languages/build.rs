//! Turns the built-in languages into JSON. Reading the YAML would add a millisecond to each start.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

const TABLE: &str = "src/languages.yaml";

fn main() -> Result<(), Box<dyn Error>> {
    let table: serde_json::Value = serde_saphyr::from_str(&fs::read_to_string(TABLE)?)?;
    fs::write(Path::new(&env::var("OUT_DIR")?).join("languages.json"), table.to_string())?;
    println!("cargo::rerun-if-changed={TABLE}");
    Ok(())
}
