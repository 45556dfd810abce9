//! The libraries that JUnit tests run with: the assignment's own jars, and then the system's.

use std::io::Cursor;
use std::path::PathBuf;

use judge_model::{Error, ErrorKind, Result, SourceFile, code};
use zip::ZipArchive;

const SYSTEM_FOLDER: &str = "/usr/share/java";
/// The one system jar that goes before the assignment's, which may have an older version of it.
pub const FIRST: &str = "junit4";

struct Library {
    /// Its name in the system's folder.
    jar: &'static str,
    /// A jar of the assignment's that has this folder takes its place.
    folder: &'static str,
    /// A source that holds one of these needs it. With none, it is always needed.
    signs: &'static [&'static str],
}

const fn library(
    jar: &'static str,
    folder: &'static str,
    signs: &'static [&'static str],
) -> Library {
    Library { jar, folder, signs }
}

/// What is left of `org.junit.` once the names of JUnit 5 are taken out.
const JUNIT_4: &[&str] = &["org.junit.", "junit.framework."];
const MOCKITO: &[&str] = &["org.mockito."];
const TRUTH: &str = "com.google.common.truth.";
const LIBRARIES: [Library; 20] = [
    library("junit-jupiter-api", "org/junit/jupiter/api/", &[]),
    library("junit-jupiter-engine", "org/junit/jupiter/engine/", &[]),
    library("junit-jupiter-params", "org/junit/jupiter/params/", &[]),
    library("junit-platform-commons", "org/junit/platform/commons/", &[]),
    library("junit-platform-engine", "org/junit/platform/engine/", &[]),
    library("junit-platform-launcher", "org/junit/platform/launcher/", &[]),
    library("opentest4j", "org/opentest4j/", &[]),
    library("apiguardian-api", "org/apiguardian/", &[]),
    library("junit-vintage-engine", "org/junit/vintage/", JUNIT_4),
    // The system's launcher needs JUnit 4.13, which brought this folder and runs all older tests.
    library(FIRST, "org/junit/function/", JUNIT_4),
    library("univocity-parsers", "com/univocity/", &["Csv"]),
    library("junit-platform-suite-api", "org/junit/platform/suite/api/", &["suite.api."]),
    library("hamcrest", "org/hamcrest/collection/", &["org.hamcrest.", "org.junit."]),
    library("assertj-core", "org/assertj/core/", &["org.assertj."]),
    library("mockito-core", "org/mockito/", MOCKITO),
    library("objenesis", "org/objenesis/", MOCKITO),
    library("byte-buddy", "net/bytebuddy/dynamic/", &["org.mockito.", "org.assertj."]),
    library("truth", "com/google/common/truth/", &[TRUTH]),
    library("guava", "com/google/common/base/", &["com.google.common."]),
    library("gson", "com/google/gson/", &["com.google.gson."]),
];
/// So many of them make up JUnit itself. The lack of any other shows as an import that fails.
const JUNIT_JARS: usize = 10;

/// The names of the system's jars that the sources need besides the jars among the files.
pub fn needed<'a>(files: impl Iterator<Item = &'a SourceFile>) -> Result<Vec<String>> {
    let (mut sources, mut entries) = (String::new(), Vec::new());
    for file in files {
        if file.extension() == "java" {
            sources += &code::bare(&file.contents);
        } else if file.extension() == "jar" {
            entries.extend(entries_of(file)?);
        }
    }
    let sources = sources.replace("org.junit.jupiter.", "").replace("org.junit.platform.", "");
    // Truth's failures are JUnit 4's.
    let sources = sources.replace(TRUTH, &format!("{TRUTH} org.junit."));
    let mut names = Vec::new();
    for (index, Library { jar, folder, signs }) in LIBRARIES.iter().enumerate() {
        let is_used = signs.is_empty() || signs.iter().any(|sign| sources.contains(sign));
        let is_brought = entries.iter().any(|entry| entry.starts_with(folder));
        if is_used && !is_brought && (index < JUNIT_JARS || system_path(jar).is_file()) {
            names.push((*jar).to_owned());
        }
    }
    Ok(names)
}

fn entries_of(jar: &SourceFile) -> Result<Vec<String>> {
    let unreadable = |cause| Error::at(&jar.path, format!("this jar cannot be read: {cause}"));
    let archive = ZipArchive::new(Cursor::new(&jar.contents[..])).map_err(unreadable)?;
    Ok(archive.file_names().flatten().map(String::from).collect())
}

fn system_path(name: &str) -> PathBuf {
    PathBuf::from(format!("{SYSTEM_FOLDER}/{name}.jar"))
}

/// Where the jar lies on this machine, which may be a worker that lacks it.
pub fn installed(name: &str) -> Result<PathBuf> {
    let path = system_path(name);
    if LIBRARIES.iter().any(|library| library.jar == name) && path.is_file() {
        return Ok(path);
    }
    let is_junit = LIBRARIES[..JUNIT_JARS].iter().any(|library| library.jar == name);
    let remedy = if is_junit { "install junit5" } else { "install it" };
    let cause = format!(
        "the tests need {}, which is not there: {remedy}, or put the jar in the assignment's lib/ folder",
        path.display()
    );
    Err(Error::new(ErrorKind::MissingToolchain, cause))
}
