//! Where the JVM's compilers want a file, and which class starts what they built.

use std::path::Path;

use judge_model::{SourceFile, code, text};
use zip::ZipArchive;

/// javac wants a public class in a file of its name, in its package's folder. Uploads rarely keep either.
pub(super) fn java_path(file: &SourceFile) -> String {
    let name = public_class(&file.contents);
    let name = name.as_deref().unwrap_or(text::stem(text::leaf(&file.path)));
    format!("{}{name}.java", package(&file.contents).replace('.', "/"))
}

/// With a dot after it, unless there is none.
fn package(contents: &[u8]) -> String {
    let code = code::bare(contents);
    let declared = code.lines().find_map(|line| line.trim_start().strip_prefix("package "));
    let name = declared.and_then(|rest| rest.split(';').next()).unwrap_or_default();
    let parts = name.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '$'));
    parts.filter(|part| !part.is_empty()).map(|part| format!("{part}.")).collect()
}

fn public_class(contents: &[u8]) -> Option<String> {
    let outermost = outermost(contents);
    let mut words = outermost
        .split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '$'))
        .filter(|word| !word.is_empty());
    words.find(|word| *word == "public")?;
    words.find(|word| matches!(*word, "class" | "interface" | "enum" | "record"))?;
    words.next().map(str::to_owned)
}

/// The code outside all braces, comments and literals.
fn outermost(contents: &[u8]) -> String {
    let mut depth = 0_usize;
    let outside = |c| {
        depth = match c {
            '{' => depth + 1,
            '}' => depth.saturating_sub(1),
            _ => depth,
        };
        if depth == 0 { c } else { ' ' }
    };
    code::bare(contents).chars().map(outside).collect()
}

/// The class that starts the program built in `folder`: `entry`, or else the one of its main file.
pub(super) fn main_class(folder: &Path, entry: Option<&str>, main: &SourceFile) -> Option<String> {
    let (package, stem) = (package(&main.contents), text::stem(text::leaf(&main.path)));
    if let Ok(jar) = std::fs::File::open(folder.join("main.jar")) {
        // With several `main` functions, the manifest names none.
        let (first, rest) = stem.split_at_checked(1).unwrap_or(("", stem));
        let own = format!("{package}{}{rest}Kt", first.to_uppercase());
        let exists =
            |jar: &ZipArchive<_>| jar.index_for_name(&(own.replace('.', "/") + ".class")).is_some();
        let mut jar = ZipArchive::new(jar).ok()?;
        return entry
            .map(str::to_owned)
            .or_else(|| class_in_manifest(&mut jar))
            .or_else(|| exists(&jar).then(|| own.clone()));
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
    let classes = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .filter_map(class_of);
    classes.min_by_key(|name| {
        let short = name.rsplit('.').next().unwrap_or(name);
        (
            entry != Some(name),
            *name != format!("{package}{stem}"),
            short != stem,
            short != "Main",
            name.contains('$'),
        )
    })
}

fn class_in_manifest(archive: &mut ZipArchive<std::fs::File>) -> Option<String> {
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
        assert_eq!(public_class(text.as_bytes()).as_deref(), Some("E"));
        assert_eq!(public_class(b"class Main { public static class Pair {} }"), None);
    }
}
