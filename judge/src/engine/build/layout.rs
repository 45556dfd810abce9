//! Arranges a source's files the way that its compiler wants them, and finds where it starts.

use std::path::Path;

use super::BuildError;
use super::language::{Language, shebang};
use crate::data::Data;
use crate::source::{Source, SourceFile};
use crate::text;

/// The files as clean text, with extensions in the table's spelling.
pub(super) fn tidy(
    source: &Source,
    language: Option<&Language>,
) -> Result<Vec<SourceFile>, BuildError> {
    let mut files = source.files.clone();
    for file in &mut files {
        let spelling = language.and_then(|language| language.spelling(file.extension()));
        let is_script = shebang(&file.contents).is_some() || matches!(&*file.path, "build" | "run");
        if spelling.is_some() || is_script {
            let clean = Data::Bytes(file.contents.clone()).read_clean();
            let utf16 = |_| {
                BuildError::Compile(format!("{}: the file is UTF-16; save it as UTF-8", file.path))
            };
            file.contents = clean.map_err(utf16)?.into();
            file.executable |= is_script;
        }
        if let Some(spelling) = spelling {
            file.path =
                Path::new(&file.path).with_extension(spelling).to_string_lossy().into_owned();
        }
    }
    if let (Some(language), [file]) = (language, files.as_mut_slice())
        && !language.owns(file)
    {
        file.path = format!("{}.{}", file.path, language.extensions[0]);
    }
    match (language.map(|language| &*language.id), files.as_mut_slice()) {
        (Some("java"), files) => name_java_files(files),
        // Go passes over names such as `_a.go` and `a_test.go`.
        (Some("go"), [file]) if file.path.starts_with('_') || file.path.ends_with("_test.go") => {
            "main.go".clone_into(&mut file.path);
        }
        _ => {}
    }
    Ok(files)
}

/// javac wants a public class in a file of its name, which uploads rarely keep.
fn name_java_files(files: &mut [SourceFile]) {
    for index in 0..files.len() {
        let file = &files[index];
        let Some(class) = public_class(&String::from_utf8_lossy(&file.contents))
            .filter(|_| file.extension() == "java")
        else {
            continue;
        };
        let path = Path::new(&file.path)
            .with_file_name(format!("{class}.java"))
            .to_string_lossy()
            .into_owned();
        if files.iter().all(|other| other.path != path) {
            files[index].path = path;
        }
    }
}

fn public_class(text: &str) -> Option<String> {
    let outermost = outermost_java(text);
    let mut words = outermost
        .split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '$'))
        .filter(|word| !word.is_empty());
    words.find(|word| *word == "public")?;
    words.find(|word| matches!(*word, "class" | "interface" | "enum" | "record"))?;
    words.next().map(str::to_owned)
}

/// The code outside all braces, comments and literals.
fn outermost_java(source: &str) -> String {
    let mut depth = 0_usize;
    let outside = |c| {
        depth = match c {
            '{' => depth + 1,
            '}' => depth.saturating_sub(1),
            _ => depth,
        };
        if depth == 0 { c } else { ' ' }
    };
    text::bare_code(source).chars().map(outside).collect()
}

/// The file that starts the program.
pub(super) fn main_file<'a>(
    files: &'a [SourceFile],
    entry: Option<&str>,
    language: &Language,
) -> Option<&'a SourceFile> {
    let rank = |file: &&SourceFile| {
        let path = Path::new(&file.path);
        let stem = path.file_stem().unwrap_or_default();
        let marked = language.main_marker.as_ref().is_some_and(|marker| {
            memchr::memmem::find(&file.contents, marker.as_bytes()).is_some()
        });
        let is_entry = entry.is_some_and(|entry| entry == file.path || stem == entry);
        (
            !is_entry,
            stem != "__main__",
            !stem.eq_ignore_ascii_case("main"),
            path.components().count(),
            !marked,
        )
    };
    files.iter().filter(|file| language.owns(file)).min_by_key(rank)
}

/// The JVM class that starts the program built in `folder`.
pub(super) fn main_class(folder: &Path, entry: Option<&str>, main_file: &str) -> Option<String> {
    if let Ok(jar) = std::fs::File::open(folder.join("main.jar")) {
        return entry.map(str::to_owned).or_else(|| class_in_manifest(jar));
    }
    let has_main = |bytes: &[u8]| {
        [&b"\x00\x04main"[..], b"([Ljava/lang/String;)V"]
            .iter()
            .all(|part| memchr::memmem::find(bytes, part).is_some())
    };
    let class_of = |found: walkdir::DirEntry| {
        let name = found
            .path()
            .strip_prefix(folder)
            .ok()?
            .to_str()?
            .strip_suffix(".class")?
            .replace('/', ".");
        has_main(&std::fs::read(found.path()).ok()?).then_some(name)
    };
    let stem = Path::new(main_file).file_stem()?.to_str()?;
    let classes = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .filter_map(class_of);
    classes.min_by_key(|name| {
        let short = name.rsplit('.').next().unwrap_or(name);
        (entry != Some(name), short != stem, short != "Main", name.contains('$'))
    })
}

fn class_in_manifest(jar: std::fs::File) -> Option<String> {
    let mut archive = zip::ZipArchive::new(jar).ok()?;
    let manifest = std::io::read_to_string(archive.by_name("META-INF/MANIFEST.MF").ok()?)
        .ok()?
        .replace("\r\n ", "");
    manifest.lines().find_map(|line| line.strip_prefix("Main-Class: ")).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_top_level_public_class_names_the_file() {
        let text = "// public class A\n/* public class B */ class C { char c = '\\''; String s = \"}\"; public class D {} }\npublic final class E{}";
        assert_eq!(public_class(text).as_deref(), Some("E"));
        assert_eq!(public_class("class Main { public static class Pair {} }"), None);
    }
}
