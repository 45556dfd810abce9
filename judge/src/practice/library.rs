//! Copies what a C or C++ program includes from the user's library into the program. The compiler's
//! sandbox then shows nothing more, and the cache key covers every header.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use judge_model::code::Include;
use judge_model::{Explain, Result, Source, SourceFile, code, text};

#[derive(Default)]
pub(crate) struct Search {
    /// Where a file was found or looked for: a change in any may change the program.
    pub places: Vec<PathBuf>,
    /// Of files that a compiler outside the sandbox would take, and this one cannot.
    pub warnings: Vec<String>,
}

/// `path` is where the source was read, and `folders` are real paths.
pub(crate) fn attach(source: &mut Source, path: &Path, folders: &[PathBuf]) -> Result<Search> {
    let path = std::path::absolute(path).at(path)?;
    let is_folder = path.is_dir();
    let top = if is_folder { &path } else { path.parent().unwrap_or(&path) };
    let mut origins = Vec::from_iter(source.files.iter().map(|file| top.join(&file.path)));
    let real = |place: &PathBuf| fs::canonicalize(place).unwrap_or_else(|_| place.clone());
    let paths = source.files.iter().map(|file| file.path.clone());
    let mut placed: HashMap<PathBuf, String> = origins.iter().map(real).zip(paths).collect();
    let mut search = Search { places: origins.clone(), ..Search::default() };
    let (own, mut next) = (source.files.len(), 0);
    while let Some(file) = source.files.get(next).cloned() {
        for include in code::includes(&file.contents) {
            let beside = include.is_quoted.then(|| origins[next].with_file_name(&include.name));
            // A program that is a folder is its own first include folder.
            let tops =
                is_folder.then_some(top).into_iter().chain(folders.iter().map(PathBuf::as_path));
            let places =
                Vec::from_iter(beside.into_iter().chain(tops.map(|it| it.join(&include.name))));
            let found = places.iter().find(|place| place.is_file()).map(real);
            let is_beside = include.is_quoted && places[0].is_file();
            search.places.extend(places.into_iter().chain([top.join(&include.name)]));
            let Some(found) = found else { continue };
            let target = match placed.get(&found) {
                Some(target) => target.clone(),
                None if is_within(folders, &found)
                    || is_beside && is_code_near(&include, &found) =>
                {
                    let target = free_place(source, &include, &file.path);
                    let header = SourceFile::read(&found, &target)?;
                    source.files.push(SourceFile { executable: false, ..header });
                    source.check()?;
                    placed.insert(found.clone(), target.clone());
                    origins.push(found);
                    target
                }
                None => {
                    let (name, folder) =
                        (found.display(), found.parent().unwrap_or(&found).display());
                    search.warnings.push(format!(
                        "{name} is left out of the build; add --compile-flags '-I {folder}'"
                    ));
                    // Nothing else of that name may stand in for it.
                    format!("left-out/{}", text::leaf(&include.name))
                }
            };
            let is_there = |place: &String| source.files.iter().any(|it| it.path == *place);
            let taken = include.places(&file.path).find(is_there);
            if taken.as_ref().map_or(is_there(&target), |taken| *taken != target) {
                let file = &mut source.files[next];
                let up = "../".repeat(file.path.matches('/').count());
                file.contents = include.redirected(&file.contents, &format!("{up}{target}")).into();
            }
        }
        next += 1;
    }
    // A library's source file may have a `main` of its own, to test it with.
    if !is_folder && source.files.len() > own {
        source.entry.get_or_insert_with(|| source.files[0].path.clone());
    }
    Ok(search)
}

/// Code such as `../lib/add.h` needs no flag. Any other file does, since it may be a test.
fn is_code_near(include: &Include, found: &Path) -> bool {
    let is_hidden = |name: &str| name.starts_with('.') && name != "." && name != "..";
    Path::new(&include.name).is_relative()
        && !include.name.split('/').any(is_hidden)
        && SourceFile::is_includable_at(found)
}

/// Hidden files are settings and keys, never headers.
fn is_within(folders: &[PathBuf], file: &Path) -> bool {
    let is_visible =
        |rest: &Path| rest.iter().all(|name| !name.as_encoded_bytes().starts_with(b"."));
    folders.iter().any(|folder| file.strip_prefix(folder).is_ok_and(is_visible))
}

/// Where the compiler looks first, unless another file is there or that is outside the program.
fn free_place(source: &Source, include: &Include, from: &str) -> String {
    let is_free = |place: &String| {
        let (place, paths) = (Path::new(place), source.files.iter().map(|it| Path::new(&it.path)));
        !paths.into_iter().any(|path| path.starts_with(place) || place.starts_with(path))
    };
    let apart = || format!("library-{}/{}", source.files.len(), text::leaf(&include.name));
    include.places(from).next().filter(is_free).unwrap_or_else(apart)
}
