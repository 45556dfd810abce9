//! Which class starts what the JVM's compilers built.

use std::path::Path;

use judge_languages::jvm::package;
use judge_model::{SourceFile, text};
use zip::ZipArchive;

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
