//! Describes the installed languages, with the versions that their tools report.

use std::io;
use std::time::Duration;

use futures_util::future::join_all;
use judge_model::Key;
use serde::{Deserialize, Serialize};

use super::toolchain::{Toolchain, Toolchains};
use judge_languages::Language;

/// Some tools start a JVM to tell their version.
const VERSION_TIMEOUT: Duration = Duration::from_secs(30);

/// A language whose tools this machine has.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct InstalledLanguage {
    pub id: String,
    pub name: String,
    pub extensions: Vec<String>,
    /// The name of its compiler or interpreter, such as `g++`.
    pub tool: String,
    /// As the tool reports it, such as `12.2.0`.
    pub version: Option<String>,
    /// The numbers by which clients of Judge0 ask for it.
    pub judge0_ids: Vec<u32>,
    /// Whether a build may add flags for its compiler.
    pub takes_flags: bool,
    /// What Judge0 calls it, if not by its name.
    #[serde(default)]
    pub judge0_name: Option<String>,
    /// What Judge0 calls its main file, without the extension, if not `main` or `script`.
    #[serde(default)]
    pub judge0_file: Option<String>,
}

impl Toolchains {
    pub(crate) async fn describe(&self) -> Vec<InstalledLanguage> {
        let all = self.languages.all().iter().map(|language| self.describe_one(language));
        join_all(all).await.into_iter().flatten().collect()
    }

    async fn describe_one(&self, language: &Language) -> Option<InstalledLanguage> {
        let toolchain = self.of(language).await.ok()?;
        let file = toolchain.tool.file_name().unwrap_or_default().to_string_lossy();
        let tool = language.tools.iter().filter(|tool| file.contains(*tool));
        Some(InstalledLanguage {
            id: language.id.clone(),
            name: language.name.clone(),
            extensions: language.extensions.clone(),
            tool: tool.max_by_key(|tool| tool.len()).map_or(&*file, |tool| tool).to_owned(),
            version: self.version(language, &toolchain).await,
            judge0_ids: language.judge0_ids.clone().unwrap_or_default(),
            takes_flags: language.takes_flags(),
            judge0_name: language.judge0_name.clone(),
            judge0_file: language.judge0_file.clone(),
        })
    }

    /// Those of the flags that the language's compiler knows.
    pub(crate) async fn known_flags(&self, language: &Language, flags: &[String]) -> Vec<String> {
        let mut known = Vec::new();
        for flag in flags {
            if self.knows(language, flag).await == Some(true) {
                known.push(flag.clone());
            }
        }
        known
    }

    async fn knows(&self, language: &Language, flag: &str) -> Option<bool> {
        let toolchain = self.of(language).await.ok()?;
        let key = Key::new("flag").add(toolchain.identity).add(flag).finish();
        if let Some(known) = self.store.read("toolchains", key) {
            return Some(known);
        }
        let args = [flag, "-Werror", "-E", "-xc", "/dev/null"].map(str::to_owned);
        let is_known = match self.output(&toolchain.tool, &args, VERSION_TIMEOUT).await {
            Ok(_) => true,
            Err(error) if error.kind() == io::ErrorKind::Other => false,
            Err(_) => return None,
        };
        self.store.write("toolchains", key, &is_known);
        Some(is_known)
    }

    async fn version(&self, language: &Language, toolchain: &Toolchain) -> Option<String> {
        let args = language.version.clone().unwrap_or_else(|| vec!["--version".to_owned()]);
        let key = Key::new("version").add(toolchain.identity).add_value(&args).finish();
        if let Some(known) = self.store.read("toolchains", key) {
            return known;
        }
        let output = self.output(&toolchain.tool, &args, VERSION_TIMEOUT).await.ok()?;
        let version = version_in(&(output.stdout + &output.stderr));
        self.store.write("toolchains", key, &version);
        version
    }
}

/// The first number with a dot in it; or else, as of a JDK's first release, a number that is the last word.
fn version_in(said: &str) -> Option<String> {
    let numbers = said.split(|c: char| !c.is_ascii_digit() && c != '.');
    let dotted = numbers.map(|number| number.trim_matches('.')).find(|number| number.contains('.'));
    let last = || said.split_whitespace().last().filter(|word| word.parse::<u32>().is_ok());
    dotted.or_else(last).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_is_found_among_other_numbers() {
        for (said, version) in [
            ("x86_64-linux-gnu-g++-12 (Debian 12.2.0-14) 12.2.0", "12.2.0"),
            ("go version go1.19.8 linux/amd64", "1.19.8"),
            ("This is perl 5, version 36, subversion 0 (v5.36.0)", "5.36.0"),
            ("javac 21\n", "21"),
        ] {
            assert_eq!(version_in(said).as_deref(), Some(version));
        }
        assert_eq!(version_in("no such option."), None);
    }
}
