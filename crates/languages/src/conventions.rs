//! How a language's sources are written and laid out: the `sources` key of its entry in the table.

use std::collections::BTreeMap;

use judge_model::code::Lexer;
use judge_model::text;
use serde::{Deserialize, Serialize};

/// The default suits a language of scripts. docs/reference/languages.md explains each key.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Conventions {
    pub family: Option<String>,
    pub syntax: Lexer,
    pub main_function: Option<String>,
    pub program_lines: Vec<String>,
    pub module_lines: Vec<String>,
    pub imports: Imports,
    pub import_lines: Vec<String>,
    pub links_all_files: bool,
    pub calls_tools: bool,
    pub loads_from_working_folder: bool,
    pub named_after_class: bool,
    pub imported_by_name: bool,
    pub skipped_names: Vec<String>,
    pub build_products: Vec<String>,
    pub module_file: Option<String>,
    pub module_env: BTreeMap<String, String>,
}

/// How a file names the files that it uses.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Imports {
    /// On its `import_lines`.
    Lines,
    /// By `#include`.
    Headers,
    /// By the names of their classes, anywhere.
    Classes,
}

impl Default for Conventions {
    fn default() -> Self {
        let list = |texts: &[&str]| texts.iter().map(|&text| text.to_owned()).collect();
        Self {
            family: None,
            syntax: Lexer::script().clone(),
            main_function: None,
            program_lines: list(&["main(", "solve(", "print("]),
            module_lines: Vec::new(),
            imports: Imports::Lines,
            import_lines: list(&["^import ", "^from ", "require("]),
            links_all_files: false,
            calls_tools: false,
            loads_from_working_folder: false,
            named_after_class: false,
            imported_by_name: false,
            skipped_names: Vec::new(),
            build_products: Vec::new(),
            module_file: None,
            module_env: BTreeMap::new(),
        }
    }
}

impl Conventions {
    /// Whether a file says by itself that it is a program or a module, as in compiled languages.
    pub fn needs_main(&self) -> bool {
        self.main_function.is_some() || !self.module_lines.is_empty()
    }

    pub(crate) fn is_import(&self, line: &str) -> bool {
        self.import_lines.iter().any(|sign| match sign.strip_prefix('^') {
            Some(start) => line.trim_start().starts_with(start),
            None => line.contains(sign),
        })
    }

    pub(crate) fn skips(&self, path: &str) -> bool {
        fits_any(&self.skipped_names, path)
    }

    pub(crate) fn is_build_product(&self, path: &str) -> bool {
        fits_any(&self.build_products, path)
    }
}

/// A pattern is a file's name, in which one `*` may stand for anything.
fn fits_any(patterns: &[String], path: &str) -> bool {
    let name = text::leaf(path);
    patterns.iter().any(|pattern| match pattern.split_once('*') {
        Some((start, end)) => name.starts_with(start) && name.ends_with(end),
        None => name == pattern,
    })
}
