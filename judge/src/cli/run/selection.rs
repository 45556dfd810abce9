//! Finds the tests that `--test` names.

use std::collections::BTreeSet;
use std::path::Path;

use globset::{Glob, GlobMatcher};
use judge_formats::Problem;
use judge_model::{Error, Result, text};

/// A pattern may name a whole test or group, or leave out leading groups and the `.in`.
pub(crate) fn select(problem: &Problem, patterns: &[String]) -> Result<Vec<usize>> {
    let names = Vec::from_iter(problem.task.tests.iter().map(|test| test.name.as_str()));
    let mut selected = BTreeSet::from_iter((0..names.len()).filter(|_| patterns.is_empty()));
    for pattern in patterns {
        let mut found = Vec::from_iter((0..names.len()).filter(|&test| names[test] == pattern));
        if found.is_empty() {
            let short = pattern.trim_end_matches('/');
            let glob = glob("--test", pattern, short.strip_suffix(".in").unwrap_or(short))?;
            let matches = |name| Path::new(name).ancestors().any(|path| glob.is_match(path));
            found.extend((0..names.len()).filter(|&test| matches(names[test])));
        }
        if found.is_empty() {
            let hint =
                text::nearest(pattern, names).map(|name| format!("; did you mean `{name}`?"));
            let (name, hint) = (&problem.task.name, hint.unwrap_or_default());
            return Err(Error::input(format!("no test of {name} matches `{pattern}`{hint}")));
        }
        selected.extend(found);
    }
    if selected.is_empty() {
        return Err(Error::at(&problem.root, "the problem has no tests"));
    }
    Ok(Vec::from_iter(selected))
}

/// Matches the paths that end in `pattern`. Errors quote the flag as it was typed.
pub(crate) fn glob(flag: &str, typed: &str, pattern: &str) -> Result<GlobMatcher> {
    let refusal = |error: globset::Error| Error::input(format!("{flag} {typed}: {}", error.kind()));
    Ok(Glob::new(&format!("**/{pattern}")).map_err(refusal)?.compile_matcher())
}
