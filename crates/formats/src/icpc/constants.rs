//! The `{{name}}` and `{{name.variant}}` constants of `problem.yaml`.

use std::borrow::Cow;
use std::collections::HashMap;

use judge_model::{Error, Result, Source};

use crate::files::yaml::Yaml;

const MAX_GROWTH: usize = 1 << 20;
const MAX_NAME_BYTES: usize = 256;

#[derive(Debug, Default)]
pub struct Constants(HashMap<Vec<u8>, String>);

impl Constants {
    pub fn read(yaml: Option<&Yaml>) -> Result<Self> {
        let mut constants = Self::default();
        for (name, value) in yaml.map_or(Ok(&[][..]), Yaml::entries)? {
            let mut main = value;
            if value.is_map() {
                main = value
                    .entry("value")
                    .ok_or_else(|| value.error(format!("the constant `{name}` has no `value`")))?;
                for (variant, value) in value.entries()? {
                    constants.define(format!("{name}.{variant}"), value.text()?);
                }
            }
            // A variant is a spelling, but this is a value, which must compile in any language.
            let numeral = main.as_numeral();
            let main = numeral.as_deref().unwrap_or(main.text()?);
            constants.define(format!("{name}.value"), main);
            constants.define(name.clone(), main);
        }
        Ok(constants)
    }

    fn define(&mut self, name: String, value: &str) {
        self.0.insert(name.into_bytes(), value.to_owned());
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Replaces the constants that are defined; any other `{{...}}` stays.
    pub fn expand<'t>(&self, text: &'t [u8]) -> Result<Cow<'t, [u8]>> {
        if self.is_empty() {
            return Ok(text.into());
        }
        let (mut expanded, mut done) = (Vec::new(), 0);
        for start in memchr::memchr_iter(b'{', text) {
            let Some(rest) = text[start..].strip_prefix(b"{{") else {
                continue;
            };
            let in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_.".contains(byte);
            let (name, after) =
                rest.split_at(rest.iter().take(MAX_NAME_BYTES).take_while(in_name).count());
            if let Some(value) = self.0.get(name).filter(|_| after.starts_with(b"}}")) {
                expanded.extend_from_slice(&text[done..start]);
                expanded.extend_from_slice(value.as_bytes());
                done = start + name.len() + 4;
            }
            if expanded.len() > done + MAX_GROWTH {
                return Err(Error::at(
                    "problem.yaml",
                    "its constants add more than 1 MiB to one file",
                ));
            }
        }
        if done == 0 {
            return Ok(text.into());
        }
        expanded.extend_from_slice(&text[done..]);
        Ok(expanded.into())
    }

    pub fn expand_text(&self, text: &str) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.expand(text.as_bytes())?).into_owned())
    }

    /// Leaves binary files as they are.
    pub fn expand_source(&self, mut source: Source) -> Result<Source> {
        for file in &mut source.files {
            if let Cow::Owned(expanded) = self.expand(&file.contents)?
                && !file.contents.contains(&0)
            {
                file.contents = expanded.into();
            }
        }
        Ok(source)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_defined_constants_are_replaced() {
        let yaml = Yaml::parse("n: 1.50\nk: {value: 5, tex: V}", "a".as_ref()).unwrap();
        let constants = Constants::read(Some(&yaml)).unwrap();
        assert_eq!(
            constants.expand_text("{{{n}}, {{k}}{{k.tex}}} {{n.value}} {{m}} {{ n }} {{n").unwrap(),
            "{1.50, 5V} 1.50 {{m}} {{ n }} {{n"
        );
    }
}
