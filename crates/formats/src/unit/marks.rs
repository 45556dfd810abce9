//! What a teacher writes in a test file for the judge: `# judge: points=2 hidden`.

use judge_model::text;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Mark {
    Points(f64),
    Hidden,
    /// A file beside the test file that the tests need.
    File(String),
    /// A module that students hand in, though it is installed or never imported.
    Module(String),
    TimeLimit(f64),
}

impl Mark {
    pub(super) fn parse(word: &str) -> Result<Self, String> {
        let (key, value) = word.split_once('=').unwrap_or((word, ""));
        let number = |low: f64, high: f64| {
            let number = value.trim().parse().ok().filter(|it| (low..=high).contains(it));
            number.ok_or_else(|| format!("`{key}` needs a number from {low} to {high}: {key}=2"))
        };
        match (&*key.trim().to_lowercase(), value) {
            ("points" | "point" | "weight", _) => number(0.0, 1e6).map(Self::Points),
            ("time_limit", _) => number(0.001, 86_400.0).map(Self::TimeLimit),
            ("hidden", "") => Ok(Self::Hidden),
            ("module", name) if !name.is_empty() && !name.contains('/') => {
                Ok(Self::Module(name.trim_end_matches(".py").to_owned()))
            }
            ("file", name) if !name.is_empty() => Ok(Self::File(name.to_owned())),
            _ => Err(format!(
                "`{}` is not one of points=N, hidden, file=NAME, module=NAME and time_limit=SECONDS",
                text::one_line(word, 60)
            )),
        }
    }

    pub(super) fn is_for_a_test(&self) -> bool {
        matches!(self, Self::Points(_) | Self::Hidden)
    }
}

/// The marks in a file's comments, each with its line; or the line of a bad one, and why.
pub(super) fn in_comments(code: &str, opener: &str) -> Result<Vec<(usize, Mark)>, (usize, String)> {
    let mut marks = Vec::new();
    for (line, number) in code.lines().zip(1..) {
        let after_label = |(at, _): (usize, &str)| {
            let (label, words) = line[at + opener.len()..].split_once(':')?;
            label.trim().eq_ignore_ascii_case("judge").then_some(words)
        };
        let Some(words) = line.match_indices(opener).find_map(after_label) else { continue };
        let words = Vec::from_iter(words.split('=').map(str::trim)).join("=");
        let words =
            text::shell_words(&words).ok_or((number, "a quote is not closed".to_owned()))?;
        for word in words.iter().map(|word| word.trim_matches(',')).filter(|it| !it.is_empty()) {
            marks.push((number, Mark::parse(word).map_err(|cause| (number, cause))?));
        }
    }
    Ok(marks)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_are_read_as_people_type_them() {
        let code = "#Judge: Points = 2.5, hidden\ndef f():  # judge: file='a b.csv'\n# judged: x";
        let expected =
            [(1, Mark::Points(2.5)), (1, Mark::Hidden), (2, Mark::File("a b.csv".into()))];
        assert_eq!(in_comments(code, "#").unwrap(), expected);
        for bad in ["2 points", "points", "points=-1", "points=nan", "hiden", "hidden=no", "'"] {
            assert_eq!(in_comments(&format!("\n// judge: {bad}"), "//").unwrap_err().0, 2, "{bad}");
        }
    }
}
