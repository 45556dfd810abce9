//! Tells which protocol a program that includes `testlib.h` speaks, and gives it the header.

use std::sync::Arc;

use judge_model::code::Include;
use judge_model::{Protocol, Source, SourceFile, code, is_header, text};

use crate::problem::mentions;

pub const HEADER: &str = "testlib.h";
pub const HOME: &str = "https://github.com/MikeMirzayanov/testlib";

fn includes_of(file: &SourceFile) -> impl Iterator<Item = Include> + use<> {
    let includes = code::includes(&file.contents).into_iter();
    includes.filter(|include| text::leaf(&include.name) == HEADER)
}

/// The protocol of a checker, interactor or validator, as far as its source tells.
pub fn protocol(source: &Source) -> Protocol {
    if source.files.iter().flat_map(includes_of).next().is_none() {
        return Protocol::Icpc;
    }
    let code_of = |is_testlib: bool| {
        let files = source.files.iter().filter(|it| (text::leaf(&it.path) == HEADER) == is_testlib);
        String::from_iter(
            files.map(|file| code::uncommented(&file.contents, code::Syntax::C) + "\n"),
        )
    };
    let (own, header) = (code_of(false), code_of(true));
    let words = |code: &str| {
        let words = code.split(|c: char| !(c.is_alphanumeric() || c == '_'));
        Vec::from_iter(words.filter(|word| !word.is_empty()).map(str::to_owned))
    };
    let (own_words, all_words) = (words(&own), words(&(own.clone() + &header)));
    let says =
        |words: &[String], wanted: &[&str]| words.iter().any(|word| wanted.contains(&&**word));
    // TPS's variant always exits with 0, which would accept everything.
    if says(&all_words, &["registerChecker", "registerManager"]) {
        return Protocol::Cms;
    }
    let has_scripts = source.files.iter().any(|file| matches!(&*file.path, "build" | "run"));
    let is_patched = says(&all_words, &["judgemessage"])
        || all_words.windows(2).any(|pair| pair == ["OK_EXIT_CODE", "42"]);
    let lets_testlib_start = !own.contains("/dev/stdin")
        && says(&own_words, &["registerTestlibCmd", "registerInteraction", "registerValidation"]);
    let ends_by_itself = !lets_testlib_start && says(&own_words, &["42"]);
    if has_scripts || is_patched || ends_by_itself { Protocol::Icpc } else { Protocol::Testlib }
}

/// Whether it can give an output a part of the points.
pub fn gives_points(source: &Source) -> bool {
    mentions(source, &["quitp", "_points", "points ", "_pc(", "partially correct"])
}

/// Adds the header to a program that includes it and lacks it, wherever its `#include` looks.
pub(crate) fn supply(source: &mut Source, header: impl FnOnce() -> Option<Arc<[u8]>>) {
    let is_lacking = |file: &SourceFile, include: &Include| {
        !include.places(&file.path).any(|place| source.files.iter().any(|it| it.path == place))
    };
    let lacking = source.files.iter().enumerate().flat_map(|(at, file)| {
        includes_of(file).filter(|include| is_lacking(file, include)).map(move |it| (at, it))
    });
    let lacking = Vec::from_iter(lacking);
    let Some(header) = (!lacking.is_empty()).then(header).flatten() else { return };
    for (at, include) in lacking {
        let file = &mut source.files[at];
        // Other tools look for it only beside the file.
        file.contents = include.redirected(&file.contents, HEADER).into();
        let beside =
            format!("{}{HEADER}", &file.path[..file.path.len() - text::leaf(&file.path).len()]);
        source.overwrite(SourceFile::new(beside, &header));
    }
}

/// The checker and then the interactor of a folder that holds both, as Polygon's problems have them.
pub(crate) fn apart(folder: Source) -> Vec<Source> {
    let calling = |call: &str| {
        let mut mains = folder.files.iter().filter(|file| !is_header(file.path.as_ref()));
        mains.find(|file| code::bare(&file.contents).contains(call))
    };
    let (Some(checker), Some(interactor)) =
        (calling("registerTestlibCmd"), calling("registerInteraction"))
    else {
        return vec![folder];
    };
    if checker.path == interactor.path || protocol(&folder) != Protocol::Testlib {
        return vec![folder];
    }
    let headers = folder.files.iter().filter(|file| is_header(file.path.as_ref()));
    let alone = |main: &SourceFile| {
        Source::new(
            &main.path,
            [main.clone()].into_iter().chain(headers.clone().cloned()).collect(),
        )
    };
    vec![alone(checker), alone(interactor)]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_header(main: &str, header: &str) -> Source {
        let mut source = Source::file("check.cpp", main);
        supply(&mut source, || Some(header.as_bytes().into()));
        source
    }

    #[test]
    fn only_an_unchanged_header_means_testlibs_protocol() {
        let main = "#include \"testlib.h\"\n// return 42;\n";
        for (main, header, expected) in [
            (main, "#define OK_EXIT_CODE 0", Protocol::Testlib),
            (main, "#  define OK_EXIT_CODE\t (42)", Protocol::Icpc),
            ("#include <testlib.h>\nregisterTestlibCmd (c, v); return 42;", "", Protocol::Testlib),
            (main, "open(folder + \"/judgemessage.txt\");", Protocol::Icpc),
            (main, "void registerChecker(int);", Protocol::Cms),
            ("#include <testlib.h>\nint main() { return ok ? 42 : 43; }", "", Protocol::Icpc),
            ("// #include <testlib.h>\n", "", Protocol::Icpc),
        ] {
            assert_eq!(protocol(&with_header(main, header)), expected, "{main} with {header}");
        }
    }

    #[test]
    fn the_header_goes_beside_the_file_however_that_includes_it() {
        for include in ["<testlib.h>", "\"../testlib.h\"", "\"lib/testlib.h\"", "\"testlib.h\""] {
            let source = with_header(&format!("#include {include}\r\n"), "header");
            let files = source.files.iter().map(|file| (&*file.path, &*file.contents));
            let main = &b"#include \"testlib.h\"\r\n"[..];
            assert_eq!(Vec::from_iter(files), [("check.cpp", main), (HEADER, b"header")]);
        }
    }
}
