//! Compiles C++ with a precompiled header, which GCC loads in place of parsing the same text again.
//!
//! There are two kinds. The standard header is shared by all programs with the same flags, and GCC
//! finds it at its `#include`. A prelude is a source's own first lines, for when pragmas come before
//! the standard header or a large library comes after it; those lines are then left out of the source.
//!
//! The result stands only if it is what a plain compile would give. In any doubt, a plain one decides.

mod choice;
mod flags;
mod prelude;

use std::fs;
use std::path::Path;

use choice::{DEPENDENCIES, Header, NAME};
use judge_languages::BuildError;
use judge_model::{Limits, SourceFile};
use judge_sandbox::Entry;

use super::compile::{self, MAX_OUTPUT_BYTES};
use super::prebuild::{Demand, Prebuild, Prebuilt};
use super::recipe::Recipe;
use crate::engine::Engine;
use crate::run::{RunLimits, literal};

/// One header may take this part of the cache at most.
const SHARE_OF_CACHE: u64 = 4;
/// The standard header is larger than this, so a smaller share is not worth a try.
const MIN_MIB: u64 = 48;

/// The compiler's words, or `None` if the program must be compiled plainly.
pub(super) async fn compile(
    engine: &Engine,
    recipe: &Recipe,
    limits: RunLimits,
    folder: &Path,
    is_second_try: bool,
) -> Option<Result<String, BuildError>> {
    let mut header_limits = compile::run_limits(&Limits::default());
    header_limits.output_mib =
        header_limits.output_mib.min(engine.store().max_mib() / SHARE_OF_CACHE);
    if !engine.store().is_shared() || header_limits.output_mib < MIN_MIB {
        return None;
    }
    for header in choice::headers_for(recipe) {
        let prebuild = Prebuild {
            kind: "headers",
            label: "precompiling a header, once for these flags",
            recipe: header.recipe.clone(),
            limits: header_limits,
            // Most second tries are of a program with a mistake, and not of one in the newer standard.
            demand: if is_second_try { Demand::Doubtful } else { header.demand },
        };
        // A warning in the header would be missing from the program's.
        if let Some(built) = prebuild.get(engine).await.filter(|built| built.summary.was_silent) {
            return with_header(engine, recipe, &header, &built, limits, folder).await;
        }
    }
    None
}

async fn with_header(
    engine: &Engine,
    plain: &Recipe,
    header: &Header,
    built: &Prebuilt,
    limits: RunLimits,
    folder: &Path,
) -> Option<Result<String, BuildError>> {
    let (sources, place) = (&plain.layout.files, built.stored.path());
    let (mut recipe, mut files, mut link) = (plain.clone(), sources.clone(), None);
    recipe.show(place.to_owned());
    if let Some([prelude, rest]) = &header.split_source {
        files.retain(|file| file.path != rest.path);
        files.extend([prelude.clone(), rest.clone()]);
        recipe.add_flags(["-include".to_owned(), format!("./{NAME}")]);
        let name = format!("{NAME}.gch");
        link = Some((name.clone(), Entry::Link(place.join(name))));
    } else if hides_system_header(sources, &fs::read_to_string(place.join(DEPENDENCIES)).ok()?) {
        return None;
    } else {
        recipe.add_flags(["-isystem".to_owned(), literal(place.to_str()?)]);
    }
    let compiler = recipe.compiler()?;
    let mut job = compile::invocation(&files, limits).ok()?;
    job.entries.extend(link);
    let _slot = engine.runner.slot().await;
    let run = engine.runner.run(&compiler, job).await.ok()?;

    // A plain compile does the header's work too, but for writing it, which is about half.
    let is_within_limits = run.usage.cpu + built.summary.cpu / 2 <= limits.time
        && run.usage.memory_kib + built.summary.memory_kib / 2 <= limits.memory_kib();
    let output = run.stdout.head(2 * MAX_OUTPUT_BYTES as u64).ok()?;
    let words = as_without_header(str::from_utf8(&output).ok()?, header)?;
    match run.exit_code().filter(|_| is_within_limits)? {
        0 => {
            let kept = compile::keep(&run, sources, folder).and_then(|()| {
                let _ = fs::remove_file(folder.join(NAME));
                compile::write_all(folder, sources)
            });
            Some(kept.map(|()| words).map_err(BuildError::from))
        }
        // A prelude is not read quite as the source's own lines are, so its refusal never stands.
        1 if header.split_source.is_none()
            && compile::points_into(&words, sources)
            && !compile::was_killed(&run, &words, sources)
            && built.stored.check().is_ok() =>
        {
            Some(Err(BuildError::compile(words)))
        }
        _ => None,
    }
}

/// Whether a file of the program, such as its own `math.h`, stands in for one that the header read.
fn hides_system_header(files: &[SourceFile], dependencies: &str) -> bool {
    // A folder that is searched has a name like `include` or `12`, and one within it like `debug`.
    let is_searched = |folder: &str| {
        let name = folder.rsplit('/').next().unwrap_or_default();
        name == "include" || name.contains(|c: char| !c.is_ascii_lowercase())
    };
    dependencies.split_whitespace().any(|read| {
        let folders =
            files.iter().filter_map(|file| read.strip_suffix(&file.path)?.strip_suffix('/'));
        folders.into_iter().any(is_searched)
    })
}

/// The compiler's output with the program's own lines at the ends of "In file included from".
/// `None` if the header shows in any other way.
fn as_without_header(output: &str, header: &Header) -> Option<String> {
    let mut output = output.to_owned();
    for (index, place) in header.places.iter().enumerate() {
        let end = format!("from ./{NAME}:{}:\n", index + 1);
        output = output.replace(&end, &format!("from {place}:\n"));
    }
    let words = compile::words_of(output.as_bytes());
    // GCC shows a missing `#include` beside the source's others, which a prelude has taken away.
    let shows_prelude = header.split_source.is_some() && words.contains("+#include");
    let signs = ["precompiled", "PCH", "internal compiler error"];
    let shows_header = signs.iter().any(|sign| words.contains(sign));
    (!shows_prelude && !shows_header).then_some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_file_that_an_include_would_find_hides_a_system_header() {
        let read = "a.o: /usr/include/math.h \\\n /usr/include/c++/12/debug/debug.h /usr/include/c++/12/set";
        for (path, hides) in [("math.h", true), ("set", true), ("debug.h", false), ("h.h", false)] {
            assert_eq!(hides_system_header(&[SourceFile::new(path, "")], read), hides, "{path}");
        }
    }
}
