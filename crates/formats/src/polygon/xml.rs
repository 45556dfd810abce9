//! XML elements whose errors give the file and line.

use std::fmt::Display;
use std::path::Path;

use judge_model::{Data, Error, Result, text};
use roxmltree::{Document, Node, ParsingOptions};

use crate::files::yaml::read_text;

/// The parser recurses, so deeper text is refused before it gets there.
const MAX_DEPTH: usize = 64;
/// The parser's time and memory grow with the square of these two.
const MAX_ATTRIBUTES: usize = 64;
const MAX_NAMESPACES: usize = 64;
const MAX_NODES: u32 = 1_000_000;

#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    node: Node<'a, 'a>,
    file: &'a Path,
    /// The offset of each newline, since the parser would count them anew for every message.
    line_ends: &'a [usize],
}

/// Parses the file and hands its root, which must be called `root`, to `read`.
pub(super) fn read<T>(
    file: &Path,
    root: &str,
    read: impl FnOnce(Element<'_>) -> Result<T>,
) -> Result<T> {
    parse(&read_text(&Data::File(file.to_owned()), file)?, file, |element| {
        if !element.node.has_tag_name(root) {
            return Err(element.error(format!("expected <{root}> as the outermost element")));
        }
        read(element)
    })
}

fn parse<T>(whole: &str, file: &Path, read: impl FnOnce(Element<'_>) -> Result<T>) -> Result<T> {
    // Editors let blank lines slip in before the declaration, which XML forbids.
    let declared_late = whole.trim_start().strip_prefix("<?xml ");
    let text = match declared_late.and_then(|rest| rest.find("?>")) {
        Some(_) => whole.replacen("<?xml ", "<?was ", 1),
        None => whole.to_owned(),
    };
    let fault = |line: usize, cause: &dyn Display| Error::input(located(file, line, cause));
    if let Some((at, excess)) = excess(&text) {
        return Err(fault(text[..at].matches('\n').count() + 1, &excess));
    }
    let options = ParsingOptions { nodes_limit: MAX_NODES, ..ParsingOptions::default() };
    let document = Document::parse_with_options(&text, options).map_err(|error| {
        use roxmltree::Error::{UnclosedRootNode, UnexpectedEndOfStream};
        let line = match error {
            UnclosedRootNode | UnexpectedEndOfStream => text.lines().count(),
            _ => error.pos().row as usize,
        };
        fault(line, &format!("bad XML: {error}"))
    })?;
    let line_ends = &Vec::from_iter(memchr::memchr_iter(b'\n', text.as_bytes()));
    read(Element { node: document.root_element(), file, line_ends })
}

fn located(file: &Path, line: usize, message: impl Display) -> String {
    text::one_line(format!("{}:{line}: {message}", file.display()), 1000)
}

/// The offset of the first element that is past a limit, and which limit.
fn excess(text: &str) -> Option<(usize, String)> {
    let (mut rest, mut depth, mut namespaces) = (text, 0_usize, 0);
    loop {
        rest = &rest[rest.find('<')? + 1..];
        let opaque = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")];
        if let Some((start, end)) = opaque.iter().find(|(start, _)| rest.starts_with(start)) {
            rest = rest[start.len()..].split_once(end)?.1;
        } else if rest.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else {
            let (end, attributes) = measure_tag(rest);
            let (tag, after) = rest.split_at(end);
            depth += usize::from(!tag.ends_with('/'));
            namespaces += tag.matches("xmlns").count();
            let excess = if depth > MAX_DEPTH {
                format!("nested more than {MAX_DEPTH} deep")
            } else if namespaces > MAX_NAMESPACES {
                format!("more than {MAX_NAMESPACES} namespace declarations")
            } else if attributes > MAX_ATTRIBUTES {
                format!("an element has more than {MAX_ATTRIBUTES} attributes")
            } else {
                rest = after;
                continue;
            };
            return Some((text.len() - rest.len(), excess));
        }
    }
}

/// Where the tag ends, and how many attributes it has.
fn measure_tag(tag: &str) -> (usize, usize) {
    let (mut quote, mut attributes) = (None, 0);
    let end = tag.bytes().position(|byte| {
        match quote {
            Some(open) if open == byte => quote = None,
            None if byte == b'"' || byte == b'\'' => quote = Some(byte),
            None if byte == b'=' => attributes += 1,
            _ => {}
        }
        quote.is_none() && byte == b'>'
    });
    (end.unwrap_or(tag.len()), attributes)
}

impl Element<'_> {
    /// `FILE:LINE: message`.
    pub(super) fn note(self, message: impl Display) -> String {
        let above = self.line_ends.partition_point(|&end| end < self.node.range().start);
        located(self.file, above + 1, message)
    }

    pub(super) fn error(self, message: impl Display) -> Error {
        Error::input(self.note(message))
    }

    /// Every element at the end of a path such as `files/resources/file`.
    pub(super) fn all(self, path: &str) -> Vec<Self> {
        path.split('/').fold(vec![self], |parents, name| {
            let children = parents.iter().flat_map(|parent| parent.node.children());
            let named = children.filter(|node| node.has_tag_name(name));
            named.map(|node| Self { node, ..self }).collect()
        })
    }

    pub(super) fn first(self, path: &str) -> Option<Self> {
        self.all(path).into_iter().next()
    }

    pub(super) fn child(self, path: &str) -> Result<Self> {
        let lacking = || self.error(format!("<{}> lacks <{path}>", self.node.tag_name().name()));
        self.first(path).ok_or_else(lacking)
    }

    /// The attribute's value, unless it is absent or blank.
    pub(super) fn get(self, attribute: &str) -> Option<String> {
        let value = self.node.attribute(attribute)?.trim();
        (!value.is_empty()).then(|| value.to_owned())
    }

    pub(super) fn require(self, attribute: &str) -> Result<String> {
        let name = self.node.tag_name().name();
        let lacking = || self.error(format!("<{name}> lacks the attribute {attribute}"));
        self.get(attribute).ok_or_else(lacking)
    }

    pub(super) fn is(self, attribute: &str, value: &str) -> bool {
        self.get(attribute).is_some_and(|found| found.eq_ignore_ascii_case(value))
    }

    pub(super) fn text(self) -> String {
        let texts = self.node.children().filter(Node::is_text);
        let whole: String = texts.filter_map(|node| node.text()).collect();
        whole.trim().to_owned()
    }

    /// Reads `text`, which is this element's or one of its attributes', as a number.
    pub(super) fn number(self, text: &str, low: f64, high: f64) -> Result<f64> {
        let number = text.parse().ok().filter(|number| (low..=high).contains(number));
        number.ok_or_else(|| {
            self.error(format!("expected a number from {low} to {high}, found `{text}`"))
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn refusal(text: &str) -> String {
        let limit = |root: Element<'_>| root.child("limit")?.require("ms");
        parse(text, Path::new("p.xml"), limit).unwrap_err().to_string()
    }

    #[test]
    fn errors_give_the_file_and_line() {
        assert!(refusal("<a>\n<b>\n</a>").starts_with("p.xml:3: bad XML"));
        assert!(refusal("<a>\n<b/>\n").starts_with("p.xml:2: bad XML"));
        assert_eq!(
            refusal("\n<?xml version='1.0'?>\n<a>\n<limit/></a>"),
            "p.xml:4: <limit> lacks the attribute ms"
        );
    }

    #[test]
    fn deep_nesting_is_refused_however_it_is_dressed() {
        for level in ["<a>", "<a b='/>'>", "<a><!--></a>-->", "<a><![CDATA[</a>]]>"] {
            assert!(refusal(&level.repeat(100_000)).contains("nested more than 64 deep"));
        }
        assert_eq!(excess(&"<a/><b></b>".repeat(100)), None);
    }

    #[test]
    fn crowds_of_attributes_and_namespaces_are_refused() {
        let many = |name| String::from_iter((0..30_000).map(|n| format!(" {name}{n}='u'")));
        assert!(refusal(&format!("<a{}", many("b"))).ends_with("more than 64 attributes"));
        for text in [format!("<a{}/>", many("xmlns:n")), "<a xmlns:n='u'/>".repeat(100)] {
            assert!(refusal(&text).ends_with("more than 64 namespace declarations"));
        }
    }

    proptest! {
        #[test]
        fn any_text_gets_a_located_error(text in "(<|>|/|a|é|'|\n|<!--|-->|<\\?xml |\\?>){0,16}") {
            prop_assert!(refusal(&text).starts_with("p.xml:"));
        }
    }
}
