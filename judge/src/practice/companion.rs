//! A problem as the Competitive Companion extension sends it, and the folder that it becomes.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use judge_formats::files::yaml;
use judge_formats::plain::described::{FILE_NAME as TESTS_FILE, url_of};
use judge_model::{Error, Explain, Result, text};
use serde::Deserialize;
use serde_json::Value;

use judge_formats::plain::save::save_files;

const MAX_SAMPLES: usize = 1000;
const MAX_NAME_CHARS: usize = 50;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Sent {
    pub name: String,
    #[serde(default)]
    url: String,
    /// The site and the contest, as in `Codeforces - Round 1`.
    #[serde(default)]
    group: String,
    /// In milliseconds.
    time_limit: Option<f64>,
    /// In megabytes, which judges count in powers of two.
    memory_limit: Option<f64>,
    pub interactive: Option<bool>,
    pub tests: Vec<Sample>,
    input: Option<IoChannel>,
    output: Option<IoChannel>,
}

#[derive(Deserialize)]
pub(crate) struct Sample {
    input: String,
    output: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct IoChannel {
    r#type: String,
    file_name: Option<String>,
}

impl Sent {
    pub(crate) fn parse(body: &[u8]) -> Result<Self> {
        let refusal = |cause| {
            Error::input(text::one_line(
                format!("not a problem from Competitive Companion: {cause}"),
                300,
            ))
        };
        let sent: Self =
            serde_json::from_slice(body).map_err(|error| refusal(error.to_string()))?;
        if sent.tests.len() > MAX_SAMPLES {
            return Err(refusal(format!("it has over {MAX_SAMPLES} samples")));
        }
        let is_path = |name: &&str| name.contains(['/', '\0']) || name.trim_matches('.').is_empty();
        if let Some(name) = sent.files().into_iter().flatten().find(is_path) {
            return Err(refusal(format!("`{name}` is not the name of a file")));
        }
        if let [Some(input), Some(output)] = sent.files()
            && input == output
        {
            return Err(refusal(format!("`{input}` is both its input and its output")));
        }
        Ok(sent)
    }

    fn files(&self) -> [Option<&str>; 2] {
        [&self.input, &self.output]
            .map(|stream| stream.as_ref().filter(|it| it.r#type == "file")?.file_name.as_deref())
    }

    /// Adds what its folder lacks, and changes no file that is there.
    pub(crate) fn write(&self, top: &Path, template: Option<&Path>) -> Result<PathBuf> {
        let folder = self.folder(top)?;
        if let Some(template) = template {
            start_source(&folder, template)?;
        }
        for (number, Sample { input, output }) in (1..).zip(&self.tests) {
            let (input, answer) = (as_file(input), as_file(output));
            let name = format!("sample-{number}");
            // Its answer may have been corrected.
            if !fs::read(folder.join(format!("{name}.in"))).is_ok_and(|old| old == input.as_bytes())
            {
                save_files(&folder, &name, input.as_bytes(), Some(answer.as_bytes()))?;
            }
        }
        Ok(folder)
    }

    /// The one that it got before, or else a new one.
    fn folder(&self, top: &Path) -> Result<PathBuf> {
        let top = &if self.group.trim().is_empty() {
            top.to_owned()
        } else {
            top.join(slug(&self.group))
        };
        fs::create_dir_all(top).at(top)?;
        let (slug, mut number) = (slug(&self.name), 0);
        loop {
            number += 1;
            let folder =
                top.join(if number == 1 { slug.clone() } else { format!("{slug}-{number}") });
            match folder.symlink_metadata() {
                Ok(found) if found.is_dir() && url_of(&folder).as_ref() == Some(&self.url) => {
                    return Ok(folder);
                }
                Ok(_) => {}
                Err(_) => {
                    fs::create_dir(&folder).at(&folder)?;
                    let file = folder.join(TESTS_FILE);
                    return fs::write(&file, self.description()?).at(file).map(|()| folder);
                }
            }
        }
    }

    fn description(&self) -> Result<String> {
        let [input_file, output_file] = self.files();
        let within = |limit: Option<f64>, most: f64| limit.filter(|it| (1.0..=most).contains(it));
        let lines = [
            ("name", Value::from(text::one_line(&self.name, 200))),
            ("url", self.url.clone().into()),
            ("time_limit", within(self.time_limit, 86_400_000.0).map(|ms| ms / 1000.0).into()),
            (
                "memory_limit",
                within(self.memory_limit, 1_048_576.0).map(|mib| mib.ceil() as u64).into(),
            ),
            ("input_file", input_file.into()),
            ("output_file", output_file.into()),
            ("files_only", input_file.or(output_file).map(|_| true).into()),
            ("interactive", self.interactive.unwrap_or(false).into()),
        ];
        let stated = lines.into_iter().filter(|(_, value)| !value.is_null());
        yaml::to_text(&Value::from_iter(stated))
    }
}

/// Pages hold non-breaking spaces where the judge's files have blanks.
fn as_file(sample: &str) -> String {
    let mut text = sample.replace(['\u{a0}', '\u{2007}', '\u{202f}'], " ");
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    text
}

/// Copies the template to `sol.cpp` or the like, unless that is there.
fn start_source(folder: &Path, template: &Path) -> Result<()> {
    let extension = template.extension().unwrap_or_default();
    // Java's compiler wants the file to be named after its class.
    let name =
        if extension == "java" { template.file_stem().unwrap_or_default() } else { "sol".as_ref() };
    let source = folder.join(name).with_extension(extension);
    let contents = fs::read(template).at(template)?;
    match fs::File::create_new(&source) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        file => file.and_then(|mut file| file.write_all(&contents)).at(source),
    }
}

/// `A. Two Sum` gives `a-two-sum`.
fn slug(name: &str) -> String {
    let lower = name.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let slug = String::from_iter(Vec::from_iter(words).join("-").chars().take(MAX_NAME_CHARS));
    if slug.is_empty() { "problem".to_owned() } else { slug.trim_end_matches('-').to_owned() }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(64))]

        #[test]
        fn any_problem_gets_one_folder_right_below_the_top(
            name in r"(\.\./|/|\PC|\n){0,90}",
            url in r"\PC{1,40}",
        ) {
            let top = tempfile::tempdir().unwrap();
            let body = json!({"name": name, "url": url, "tests": []}).to_string();
            let sent = Sent::parse(body.as_bytes()).unwrap();
            let folder = sent.write(top.path(), None).unwrap();
            prop_assert_eq!(folder.parent(), Some(top.path()));
            prop_assert_eq!(sent.write(top.path(), None).unwrap(), folder);
        }
    }
}
