//! The guesses that may change a verdict.

use std::fmt;

use judge_model::text;

const MAX_LISTED_CHARS: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub enum Doubt {
    /// These files could have been meant, and are no part of the program that starts in `main`.
    LeftOut { files: Vec<String>, main: String },
    /// The driver imports one file, and `main` is taken for it though one of the `others` may be meant.
    Module { main: String, others: Vec<String> },
    /// Both are in the build, and one is named like a copy of the other.
    TwoVersions { file: String, copy: String },
    /// The `run` script would have started an old build, so the source was built without it.
    ScriptStartsBinary { binary: String },
    /// The problem has a driver only for other languages, which these are the codes of.
    NoDriver { language: String, others: Vec<String> },
    /// The program failed, and this source or test is in another encoding.
    NotUtf8 { file: String },
    /// None of the files is what the assignment's tests expect.
    NothingToTest,
    /// The tests ran with the teacher's version of this file, which differs.
    TeachersFile { file: String },
    /// The results of these unit tests may not be what the submission's logic deserves.
    Tests { names: Vec<String>, cause: &'static str },
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |names: &str| text::one_line(names, MAX_LISTED_CHARS);
        match self {
            Self::LeftOut { files, main } => {
                let (main, files) = (shown(main), shown(&files.join(", ")));
                write!(f, "{main} was chosen as the program, which leaves out {files}")
            }
            Self::Module { main, others } => {
                let (main, others) = (shown(main), shown(&others.join(", ")));
                write!(f, "{main} was chosen as the file that the driver imports, and not {others}")
            }
            Self::TwoVersions { file, copy } => {
                write!(f, "{} may be another version of {}", shown(copy), shown(file))
            }
            Self::ScriptStartsBinary { binary } => write!(
                f,
                "the script `run` starts the prebuilt {}, so the source is built without it",
                shown(binary)
            ),
            Self::NoDriver { language, others } => write!(
                f,
                "it is in {language}, so it ran without the problem's driver for {}",
                others.join(", ")
            ),
            Self::NothingToTest => f.write_str("no file has the name that the tests expect"),
            Self::TeachersFile { file } => {
                write!(f, "{} differs from the teacher's file, which the tests used", shown(file))
            }
            Self::Tests { names, cause } => {
                let count = text::count(names.len(), "test");
                write!(f, "{cause} ({count}: {})", text::one_line(names.join(", "), 80))
            }
            Self::NotUtf8 { file } => {
                write!(
                    f,
                    "{} is not UTF-8, and may have been read in the wrong encoding",
                    shown(file)
                )
            }
        }
    }
}
