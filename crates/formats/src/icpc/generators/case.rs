//! One case of `generators.yaml`: its command and seed, and the files that it spells out.

use judge_model::{Data, Result};
use sha2::{Digest, Sha512};

use crate::files::yaml::{self, Yaml};
use crate::icpc::package::Package;

/// The text files of a case, by extension.
const TEXT_FILES: [&str; 9] = [
    "in",
    "ans",
    "out",
    "in.statement",
    "ans.statement",
    "in.download",
    "ans.download",
    "interaction",
    "yaml",
];
const PICTURES: [&str; 5] = ["png", "jpg", "jpeg", "svg", "pdf"];
const SOURCES: [&str; 4] = ["generate", "copy", "count", "match"];
const MAX_COUNT: i64 = 100;
const MAX_COMMAND_BYTES: usize = 65_536;
const SEEDS: u32 = 1 << 31;

#[derive(Clone)]
pub(super) struct CaseRule {
    /// The path from `data/`, without an extension.
    pub name: String,
    /// Where the file defines it.
    pub place: Yaml,
    pub command: Option<Command>,
    /// A path from `generators/`, without an extension.
    pub copy: Option<String>,
    /// What its `.yaml` file is written from.
    pub settings: Option<Yaml>,
    pub literals: Vec<(&'static str, Data)>,
    /// Extensions that stand for another of the case's files.
    pub links: Vec<(&'static str, &'static str)>,
    pub inherited: Inherited,
}

#[derive(Clone)]
pub(super) struct Command {
    /// As written, with the constants and the count filled in.
    pub text: String,
    pub program: String,
    /// With `{seed}` wherever the seed goes.
    pub args: Vec<String>,
    pub seed: u32,
}

/// What a group hands down to all below it.
#[derive(Clone, Debug, Default)]
pub(super) struct Inherited {
    /// A null value asks for no solution at all.
    pub solution: Option<Yaml>,
    pub salt: String,
    pub retries: Option<u32>,
}

impl Inherited {
    pub(super) fn amend(&self, yaml: &Yaml) -> Result<Self> {
        let retries =
            yaml.get("retries").map(|value| value.number_in(1.0, 10_000.0)).transpose()?;
        Ok(Self {
            solution: yaml.entry("solution").or(self.solution.as_ref()).cloned(),
            salt: yaml.get("random_salt").map_or(Ok(self.salt.as_str()), Yaml::text)?.to_owned(),
            retries: retries.map(|retries| retries as u32).or(self.retries),
        })
    }
}

fn keys() -> Vec<&'static str> {
    [&SOURCES[..], &TEXT_FILES, &["solution", "random_salt", "retries"]].concat()
}

pub(super) fn extensions() -> impl Iterator<Item = &'static str> {
    TEXT_FILES.into_iter().chain(PICTURES)
}

/// Whether the entry is a case, and not a group.
pub(super) fn is_case(yaml: &Yaml) -> bool {
    !yaml.is_map() || SOURCES.iter().chain(&TEXT_FILES).any(|key| yaml.entry(key).is_some())
}

/// The values of `count`: a number, a list or `A..=B`.
pub(super) fn counts(yaml: &Yaml) -> Result<Vec<i64>> {
    let Some(count) = yaml.get("count") else {
        return Ok(vec![1]);
    };
    let whole = |text: &str| text.trim().parse::<i64>().ok();
    let values: Option<Vec<_>> = if count.is_list() {
        count.texts()?.iter().map(|text| whole(text)).collect()
    } else {
        let (low, high) = count.text()?.split_once("..=").unwrap_or(("1", count.text()?));
        whole(low)
            .zip(whole(high))
            .map(|(low, high)| (low..=high).take(MAX_COUNT as usize + 1).collect())
    };
    let values = values.filter(|values| (1..=MAX_COUNT as usize).contains(&values.len()));
    values.ok_or_else(|| {
        count.expected(&format!("a count of 1 to {MAX_COUNT} cases, such as 5, [2, 7] or 3..=9"))
    })
}

/// The contents of a `.yaml` file that is written in place.
pub(super) fn yaml_text(value: &Yaml) -> Result<String> {
    if !value.is_map() {
        return Ok(with_last_newline(value.text()?));
    }
    yaml::to_text(&value.to_value())
}

fn with_last_newline(text: &str) -> String {
    let end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    [text, end].concat()
}

impl CaseRule {
    /// What all the cases of an entry share.
    pub(super) fn read(package: &Package, yaml: &Yaml, above: &Inherited) -> Result<Self> {
        let copy = yaml.get("copy").map(Yaml::text).transpose()?;
        let mut case = Self {
            name: String::new(),
            place: yaml.clone(),
            command: None,
            copy: copy.map(str::to_owned),
            settings: None,
            literals: Vec::new(),
            links: Vec::new(),
            inherited: above.amend(yaml)?,
        };
        if yaml.is_map() {
            package.reader.warn_all(yaml.ignored_keys(&keys())?);
        }
        for extension in TEXT_FILES {
            if let Some(value) = yaml.get(extension) {
                case.spell_out(extension, value)?;
            }
        }
        if let Some(patterns) = yaml.get("match") {
            package.reader.warn(patterns.note("`match` is not supported, and so not checked"));
        }
        Ok(case)
    }

    /// The entry's case for one value of its `count`.
    pub(super) fn for_count(&self, package: &Package, name: String, count: i64) -> Result<Self> {
        let (mut case, yaml) = (Self { name, ..self.clone() }, &self.place);
        let Some(command) = Some(yaml).filter(|yaml| !yaml.is_map()).or(yaml.get("generate"))
        else {
            return Ok(case);
        };
        let mut text = package.config.constants.expand_text(command.text()?)?;
        if text.len() > MAX_COMMAND_BYTES {
            return Err(
                command.error(format!("a command may be at most {MAX_COMMAND_BYTES} bytes long"))
            );
        }
        if yaml.get("count").is_some() {
            text = text.replace("{count}", &count.to_string());
        }
        // A bare `manual/a.in` is the old way to say `copy`.
        if !yaml.is_map() && !text.contains(' ') && text.ends_with(".in") {
            case.copy = Some(text);
        } else {
            case.command = Some(Command::new(&text, &self.inherited.salt, count, command)?);
        }
        Ok(case)
    }

    fn spell_out(&mut self, extension: &'static str, value: &Yaml) -> Result<()> {
        match value.get("link") {
            Some(target) => {
                self.links.push((extension, target.choice(&TEXT_FILES.map(|name| (name, name)))?))
            }
            None if extension == "yaml" => {
                self.literals.push((extension, Data::bytes(yaml_text(value)?)));
                self.settings = Some(value.clone());
            }
            None => self.literals.push((extension, Data::bytes(with_last_newline(value.text()?)))),
        }
        Ok(())
    }
}

impl Command {
    fn new(text: &str, salt: &str, count: i64, place: &Yaml) -> Result<Self> {
        let words = split(text).ok_or_else(|| place.error("the command has an unclosed quote"))?;
        let (program, args) = words
            .split_first()
            .ok_or_else(|| place.expected("a command, or a map with `generate`, `copy` or `in`"))?;
        Ok(Self {
            text: text.trim().to_owned(),
            program: program.clone(),
            args: args.iter().map(|arg| plain_seeds(&arg.replace("{name}", "testcase"))).collect(),
            seed: seed(text, salt, count),
        })
    }

    pub(super) fn uses_seed(&self) -> bool {
        self.args.iter().any(|arg| arg.contains("{seed}"))
    }

    /// The arguments of a first or later attempt.
    pub(super) fn args_for(&self, attempt: u32) -> Vec<String> {
        let seed = ((self.seed + attempt) % SEEDS).to_string();
        self.args.iter().map(|arg| arg.replace("{seed}", &seed)).collect()
    }
}

/// Splits as a shell does, except that `#` starts no comment: grids are drawn with it.
fn split(text: &str) -> Option<Vec<String>> {
    let words = shlex::split(&text.replace('#', "\u{e000}"))?;
    Some(words.iter().map(|word| word.replace('\u{e000}', "#")).collect())
}

/// Turns each `{seed:N}` into `{seed}`.
fn plain_seeds(arg: &str) -> String {
    let mut pieces = arg.split("{seed:");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_seed = rest.len() < piece.len() && rest.starts_with('}');
        plain.extend(if is_seed { ["{seed", rest] } else { ["{seed:", piece] });
    }
    plain
}

fn seed(command: &str, salt: &str, count: i64) -> u32 {
    let count = if count == 1 { String::new() } else { format!(":{}", i128::from(count) - 1) };
    let hash = Sha512::digest([salt, &count, command.trim()].concat());
    u32::from_be_bytes([hash[60], hash[61], hash[62], hash[63]]) % SEEDS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeds_are_those_of_bapctools() {
        assert_eq!(seed(" stdout.py {seed}\n", "", 1), 162_981_470);
        assert_eq!(seed("stdout.py {seed} 2", "", 2), 1_581_952_888);
    }

    #[test]
    fn commands_are_split_and_filled_in() {
        let place = Yaml::empty("a".as_ref());
        let command =
            Command::new("g.py 'a b' #.# -s={seed:12} {name}.x {seed:}", "", 1, &place).unwrap();
        assert_eq!(command.args, ["a b", "#.#", "-s={seed}", "testcase.x", "{seed:}"]);
    }
}
