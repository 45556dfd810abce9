//! What a client sends to have a program judged on a problem.

use judge_engine::{EXECUTABLE, InstalledLanguage, OUTPUTS, Session};
use judge_model::{Error, ErrorKind, Result, SourceFile, Submission, text};
use serde::Deserialize;

use crate::config::{MAX_FILES, MAX_SOURCE_BYTES};
use crate::input;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Submitted {
    pub problem: String,
    language: Option<String>,
    source: Option<String>,
    files: Option<Vec<File>>,
    entry: Option<String>,
    pub input: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    path: String,
    text: Option<String>,
    base64: Option<String>,
}

impl Submitted {
    /// The submission, if it can be built here.
    pub(crate) fn check(
        self,
        session: &Session,
        installed: &[InstalledLanguage],
    ) -> Result<Submission> {
        let find = |name: &str| {
            let id = session.engine.languages().id_for(name.trim());
            installed.iter().find(|it| Some(&it.id) == id.as_ref()).ok_or_else(|| {
                let ids = Vec::from_iter(installed.iter().map(|it| &*it.id)).join(", ");
                refuse(format!(
                    "the language {} is not available; choose from {ids}",
                    text::one_line(name, 40)
                ))
            })
        };
        let language = self.language.as_deref().filter(|name| *name != EXECUTABLE).map(find);
        let files = match (self.source, self.files, language.transpose()?) {
            (Some(source), None, Some(language)) => {
                let extension = language.extensions.first().unwrap_or(&language.id);
                vec![SourceFile::new(format!("solution.{extension}"), source)]
            }
            (Some(_), None, None) => return Err(refuse("a `source` needs its `language`")),
            (None, Some(files), _) => files.into_iter().map(File::read).collect::<Result<_>>()?,
            _ => return Err(refuse("send either `source` or `files`")),
        };
        let bytes: usize = files.iter().map(|file| file.path.len() + file.contents.len()).sum();
        if files.len() > MAX_FILES || bytes > MAX_SOURCE_BYTES {
            let mib = MAX_SOURCE_BYTES >> 20;
            return Err(refuse(format!(
                "a program may have at most {MAX_FILES} files and {mib} MiB"
            )));
        }
        input::check_lengths(&files).map_err(refuse)?;
        if files.iter().all(|file| file.contents.trim_ascii().is_empty()) {
            return Err(refuse("the program is empty"));
        }
        if self.entry.as_ref().is_some_and(|entry| entry.len() > 1024) {
            return Err(refuse("`entry` may have at most 1024 bytes"));
        }
        let name = if let [only] = &files[..] {
            text::one_line(&only.path, 120)
        } else {
            "solution".into()
        };
        let language = self.language.map(|name| name.trim().to_owned());
        let submission = Submission { name, files, language, entry: self.entry };
        submission.check()?;
        match session.language_of(&submission)? {
            id if id == EXECUTABLE || id == OUTPUTS => Ok(submission),
            id => find(&id).map(|_| submission),
        }
    }
}

impl File {
    fn read(self) -> Result<SourceFile> {
        let fault = |cause| refuse(format!("{}: {cause}", text::one_line(&self.path, 120)));
        let contents = match (self.text, self.base64) {
            (Some(text), None) => text.into_bytes(),
            (None, Some(code)) => input::base64(&code).ok_or_else(|| fault("not Base64"))?,
            _ => return Err(fault("send either `text` or `base64`")),
        };
        Ok(SourceFile::new(self.path, contents))
    }
}

fn refuse(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::BadSubmission, cause)
}
