//! Which precompiled headers a C++ program could use with no change in its meaning.

use judge_languages::Layout;
use judge_model::SourceFile;
use judge_model::code::{self, Lexer, TokenKind};

use super::flags;
use super::prelude::{self, Kind, Line};
use crate::build::prebuild::Demand;
use crate::build::recipe::Recipe;

/// The header's name in the compiler's messages, and a prelude's file.
pub(super) const NAME: &str = "precompiled-prelude.h";
/// Where the standard header's build lists the files that it read.
pub(super) const DEPENDENCIES: &str = "dependencies";
/// Less code than this compiles faster than a header of its own loads.
const MIN_LIBRARY_BYTES: usize = 20_000;

pub(super) struct Header {
    /// Builds it.
    pub recipe: Recipe,
    pub demand: Demand,
    /// For each of its lines, the place in the program that it stands for, as `./a.cpp:3`.
    pub places: Vec<String>,
    /// For a prelude, its file and the rest of the source. `None` for the standard header.
    pub split_source: Option<[SourceFile; 2]>,
}

/// The better one first.
pub(super) fn headers_for(recipe: &Recipe) -> Vec<Header> {
    let layout = &recipe.layout;
    let standard = layout.language.as_ref().and_then(|language| language.precompile.as_deref());
    let is_gcc = recipe.tool().to_str().is_some_and(|tool| !tool.contains("clang"));
    let Some(standard) = standard.filter(|_| is_gcc) else { return Vec::new() };
    if layout.files.iter().any(|file| file.path.starts_with(NAME)) {
        return Vec::new();
    }
    // Every unit would be given the prelude, so only a program of one can have it.
    let source = match &layout.units[..] {
        [unit] if !unit.contains('/') => layout.files.iter().find(|file| file.path == *unit),
        _ => None,
    };
    let lines = source.map_or(Vec::new(), |source| prelude::of(&source.contents));
    // GCC loads a precompiled header only before all code, and with the macros that it was made with.
    let is_in_the_way = |line: &Line<'_>| match line.kind {
        Kind::Macro(name) => flags::is_for_the_system(name),
        _ => true,
    };
    let at = lines.iter().position(|line| line.kind == Kind::Include(standard));
    let is_blocked = at.is_some_and(|at| lines[..at].iter().any(is_in_the_way));
    let mut headers =
        Vec::from_iter(source.and_then(|it| of_prelude(recipe, it, &lines, standard, is_blocked)));
    if !is_blocked {
        headers.extend(of_standard(recipe, standard));
    }
    headers
}

/// The standard header alone, which all programs with the same flags share.
fn of_standard(recipe: &Recipe, standard: &str) -> Option<Header> {
    let layout = &recipe.layout;
    let includes = layout.includes();
    let users = Vec::from_iter(includes.iter().filter(|(_, include)| include.name == standard));
    let mut flags = flags::for_header(&layout.flags, &[]).filter(|_| !users.is_empty())?;
    let demand = if flags.is_empty() { Demand::Common } else { Demand::Personal };
    flags.extend(["-w", "-MD", "-MF", DEPENDENCIES].map(str::to_owned));
    // This plain header serves where GCC cannot use the compiled one beside it.
    let text = format!("#line 1 \"./{NAME}\"\n#include_next <{standard}>\n");
    let mut header = recipe.of_header(vec![SourceFile::new(standard, text)], standard, flags);
    header.drop_word("-I.");
    let places = match users[..] {
        [(path, _)] => Vec::from_iter(only_mention(layout, path, standard)),
        _ => Vec::new(),
    };
    Some(Header { recipe: header, demand, places, split_source: None })
}

/// The place of the one line of a compiled file that holds the text.
fn only_mention(layout: &Layout, path: &str, text: &str) -> Option<String> {
    let is_unit = |file: &&SourceFile| file.path == path && layout.units.contains(&file.path);
    let code = String::from_utf8_lossy(&layout.files.iter().find(is_unit)?.contents);
    let mut mentions = code.lines().enumerate().filter(|(_, line)| line.contains(text));
    let (index, _) = mentions.next()?;
    let is_sure = mentions.next().is_none() && !code.contains("#line") && !code.contains('\r');
    is_sure.then(|| format!("./{path}:{}", index + 1))
}

/// The source's own prelude, if it holds a large library or `is_blocked` from the standard header.
fn of_prelude(
    recipe: &Recipe,
    source: &SourceFile,
    lines: &[Line<'_>],
    standard: &str,
    is_blocked: bool,
) -> Option<Header> {
    let layout = &recipe.layout;
    let mut text: String = lines.iter().map(|line| format!("{}\n", line.text)).collect();
    let has_pragma = lines.iter().any(|line| line.kind == Kind::Pragma);
    if has_pragma {
        // The source repeats the pragmas. GCC would add them to those that the header remembers,
        // and take a function declared before and defined after for two versions of it.
        text.push_str("#pragma GCC reset_options\n");
    }
    let prelude = SourceFile::new(NAME, text);
    let own_library = included_by(&prelude, &layout.files);
    let is_outside_library = |line: &Line<'_>| match line.kind {
        Kind::Include(name) => {
            let top = name.split_once('/').map(|(top, _)| top);
            let is_own = own_library.iter().any(|file| file.path == name);
            !is_own && top.is_some_and(|top| !["bits", "sys", "."].contains(&top))
        }
        _ => false,
    };
    let library_bytes: usize = own_library.iter().map(|file| file.contents.len()).sum();
    let has_library = library_bytes >= MIN_LIBRARY_BYTES || lines.iter().any(is_outside_library);
    if !layout.is_submission || !has_library && !is_blocked {
        return None;
    }
    let rest = prelude::without(&source.contents, lines);
    let rest = SourceFile { contents: rest.into(), ..source.clone() };
    let others = || layout.files.iter().filter(|file| file.path != source.path);
    if layout.files.iter().any(|file| may_include(file, &source.path)) {
        return None;
    }
    if has_pragma {
        let has_standard = lines.iter().any(|line| line.kind == Kind::Include(standard));
        let is_later = |file: &&SourceFile| own_library.iter().all(|own| own.path != file.path);
        let mut later = others().filter(is_later).chain([&rest]);
        if layout.files.iter().any(names_option_macro)
            || later.any(|file| includes_new_header(file, &layout.files, has_standard))
        {
            return None;
        }
    }
    // All the other files come along, as any of them could stand in for one of the system's.
    let files = Vec::from_iter(others().cloned().chain([prelude.clone()]));
    let own_code = Vec::from_iter(files.iter().map(|file| &*file.contents));
    let flags = flags::for_header(&layout.flags, &own_code)?;
    let header = recipe.of_header(files, &format!("./{NAME}"), flags);
    let outside = header.outside_headers();
    if own_library.iter().copied().chain(&outside).any(leaves_state)
        || has_pragma && outside.iter().any(names_option_macro)
    {
        return None;
    }
    Some(Header {
        recipe: header,
        demand: if own_library.is_empty() { Demand::Personal } else { Demand::Doubtful },
        places: lines.iter().map(|line| format!("./{}:{}", source.path, line.number)).collect(),
        split_source: Some([prelude, rest]),
    })
}

/// The files that `first` includes, directly or not.
fn included_by<'a>(first: &SourceFile, files: &'a [SourceFile]) -> Vec<&'a SourceFile> {
    let places_in = |file: &SourceFile| {
        let includes = code::includes(&file.contents);
        Vec::from_iter(includes.iter().flat_map(|include| include.places(&file.path)))
    };
    let (mut wanted, mut found) = (places_in(first), Vec::<&SourceFile>::new());
    while let Some(place) = wanted.pop() {
        if let Some(file) = files.iter().find(|file| file.path == place)
            && found.iter().all(|known| known.path != place)
        {
            wanted.extend(places_in(file));
            found.push(file);
        }
    }
    found
}

/// Whether the header sets what a precompiled one forgets, as `#pragma pack` does, or asks who includes it.
fn leaves_state(header: &SourceFile) -> bool {
    const SIGNS: [&str; 6] =
        ["pragma", "_Pragma", "__INCLUDE_LEVEL__", "__BASE_FILE__", "__DATE__", "__TIME"];
    let code = code::bare(&header.contents).replace("pragma once", "");
    SIGNS.iter().any(|sign| code.contains(sign)) || has_computed_include(&code)
}

/// Whether a macro names one of the code's headers, as in `#include __FILE__`.
fn has_computed_include(bare_code: &str) -> bool {
    bare_code.lines().any(|line| {
        let directive = line.trim_start().strip_prefix('#').unwrap_or_default().trim_start();
        let name = directive.strip_prefix("include").unwrap_or_default();
        let name = name.strip_prefix("_next").unwrap_or(name).trim_start();
        name.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '\\')
    })
}

/// Whether the file could include the source, which it would find without its prelude.
fn may_include(file: &SourceFile, source: &str) -> bool {
    let is_source = |include: &code::Include| include.name.rsplit('/').next() == Some(source);
    code::includes(&file.contents).iter().any(is_source)
        || has_computed_include(&code::bare(&file.contents))
}

/// Whether the file includes a system header that the prelude may not have read. Such a header can
/// read the macros of [`names_option_macro`], as `<immintrin.h>` and `<experimental/simd>` do.
fn includes_new_header(file: &SourceFile, own: &[SourceFile], has_standard: bool) -> bool {
    let is_harmless = |include: &code::Include| {
        let name = &include.name;
        let is_own = |place: &String| own.iter().any(|file| file.path == *place);
        let is_usual = !name.contains(['.', '/'])
            || name.starts_with("ext/pb_ds/")
            || ["bits/stdc++.h", "ext/rope"].contains(&name.as_str());
        has_standard && is_usual || Vec::from_iter(include.places(&file.path)).iter().any(is_own)
    };
    !code::includes(&file.contents).iter().all(is_harmless)
}

/// Whether the file names a macro such as `__FAST_MATH__`. GCC may define it for a pragma in a
/// precompiled header, where it would not for the same pragma in the source.
fn names_option_macro(file: &SourceFile) -> bool {
    const UNAFFECTED: [&str; 9] = [
        "__VA_",
        "__LINE__",
        "__FILE__",
        "__FUNCTION__",
        "__PRETTY_",
        "__COUNTER__",
        "__GNUC",
        "__SIZEOF_",
        "__APPLE__",
    ];
    let is_affected = |word: &str| {
        let is_macro = word.strip_prefix("__").is_some_and(|it| it.starts_with(char::is_uppercase));
        is_macro && !UNAFFECTED.iter().any(|start| word.starts_with(start))
    };
    let code = String::from_utf8_lossy(&file.contents);
    let mut words = Lexer::c().tokens(&code).filter(|token| token.kind == TokenKind::Word);
    words.any(|word| is_affected(word.text))
}
