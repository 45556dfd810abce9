//! Spells out the commands that an author defines in LaTeX, such as a constraint's `\maxn`.

const DEFINERS: [&str; 4] = ["\\newcommand", "\\renewcommand", "\\providecommand", "\\def"];
/// Past this size a statement's commands are left as they are.
const MAX_BYTES: usize = 1 << 20;
const MAX_DEFINITIONS: usize = 1000;

struct Definition<'a> {
    name: &'a str,
    arguments: usize,
    body: &'a str,
}

/// The source without its definitions, and with each one's body wherever it is used later.
pub(super) fn expand(source: &str) -> String {
    let mut done = String::new();
    let mut rest = source.to_owned();
    for _ in 0..MAX_DEFINITIONS {
        let found = DEFINERS.iter().filter_map(|word| Some((find_command(&rest, word)?, word)));
        let Some((at, word)) = found.min() else { break };
        done += &rest[..at];
        let mut after = &rest[at + word.len()..];
        let is_comment = done.rsplit('\n').next().is_some_and(|line| line.contains('%'));
        rest = match Definition::read(&mut after) {
            Some(definition) if !is_comment => definition.apply(after),
            _ => after.to_owned(),
        };
    }
    done + &rest
}

impl<'a> Definition<'a> {
    /// Reads `{\name}[2]{body}` or `\name#1#2{body}` off the start of the text.
    fn read(text: &mut &'a str) -> Option<Self> {
        *text = text.trim_start_matches('*');
        let name = group(text).or_else(|| command(text))?.trim();
        let (head, _) = text.split_once('{')?;
        let arguments = match head.trim().strip_prefix('[') {
            Some(count) => count.strip_suffix(']')?.parse().ok().filter(|count| *count <= 9)?,
            None => head.matches('#').count(),
        };
        *text = &text[head.len()..];
        let body = group(text)?;
        name.starts_with('\\').then_some(Self { name, arguments, body })
    }

    fn apply(&self, mut text: &str) -> String {
        let mut expanded = String::new();
        while let Some(at) = find_command(text, self.name) {
            expanded += &text[..at];
            text = &text[at + self.name.len()..];
            let mut body = self.body.to_owned();
            for number in 1..=self.arguments {
                let (place, value) = (format!("#{number}"), group(&mut text).unwrap_or_default());
                if body.matches(&place).count() * value.len() < MAX_BYTES {
                    body = body.replace(&place, value);
                }
            }
            if expanded.len() + body.len() + text.len() > MAX_BYTES {
                break;
            }
            expanded += &format!("{{{body}}}");
        }
        expanded + text
    }
}

/// Where the command first stands, and not only the start of a longer one.
pub(super) fn find_command(text: &str, name: &str) -> Option<usize> {
    let mut places = text.match_indices(name).map(|(at, _)| at);
    places.find(|at| !text[at + name.len()..].starts_with(|c: char| c.is_ascii_alphabetic()))
}

fn command<'a>(text: &mut &'a str) -> Option<&'a str> {
    let letters = text.strip_prefix('\\')?.bytes().take_while(u8::is_ascii_alphabetic).count();
    let (name, rest) = text.split_at(1 + letters);
    *text = rest;
    Some(name)
}

/// Takes what the braces at the start of the text hold.
pub(super) fn group<'a>(text: &mut &'a str) -> Option<&'a str> {
    let inside = text.trim_start().strip_prefix('{')?;
    let mut depth = 1;
    let end = inside.bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    });
    *text = end.map_or("", |end| &inside[end + 1..]);
    Some(&inside[..end.unwrap_or(inside.len())])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_authors_commands_are_spelled_out() {
        let source =
            "%\\newcommand{\\n}{1}\n\\def\\n{10^5}\\newcommand{\\f}[2]{#2+#1}$\\n\\ne\\f{2}{\\n}$";
        assert_eq!(expand(source), "%\n${10^5}\\ne{{10^5}+2}$");
    }

    #[test]
    fn commands_that_multiply_each_other_stop_growing() {
        let names = Vec::from_iter(('a'..='z').map(|letter| format!("\\x{letter}")));
        let levels = names.windows(2).map(|it| format!("\\def{}{{{}}}", it[1], it[0].repeat(9)));
        assert!(expand(&(String::from_iter(levels) + "\\xz")).len() <= MAX_BYTES);
    }
}
