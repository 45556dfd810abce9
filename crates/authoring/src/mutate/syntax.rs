//! Parses solutions, and knows which parts of them are worth mutating.

use tree_sitter::{Node, Parser, Tree};

/// Statements that only tune input and output, or check the solution itself.
const HOUSEKEEPING: [&str; 15] = [
    "assert",
    "static_assert",
    "debug_assert",
    "ios::sync_with_stdio",
    "ios_base::sync_with_stdio",
    "cin.sync_with_stdio",
    "cin.tie",
    "cout.tie",
    "cin.exceptions",
    "cerr",
    "fprintf(stderr",
    "eprint",
    "dbg!",
    "\"",
    "'",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Grammar {
    /// C too.
    Cpp,
    Rust,
    Python,
}

impl Grammar {
    /// For an id from the language table.
    pub(super) fn of(language: &str) -> Option<Self> {
        match language {
            "c" | "cpp" => Some(Self::Cpp),
            "rust" => Some(Self::Rust),
            "python" | "pypy" => Some(Self::Python),
            _ => None,
        }
    }

    pub(super) fn owns(self, extension: &str) -> bool {
        let extensions: &[&str] = match self {
            Self::Cpp => &["c", "cc", "cpp", "cxx", "c++", "h", "hh", "hpp"],
            Self::Rust => &["rs"],
            Self::Python => &["py", "py3"],
        };
        extensions.iter().any(|known| known.eq_ignore_ascii_case(extension))
    }

    pub(super) fn parse(self, code: &[u8]) -> Option<Tree> {
        let language = match self {
            Self::Cpp => tree_sitter_cpp::LANGUAGE,
            Self::Rust => tree_sitter_rust::LANGUAGE,
            Self::Python => tree_sitter_python::LANGUAGE,
        };
        let mut parser = Parser::new();
        parser.set_language(&language.into()).ok()?;
        parser.parse(code, None)
    }
}

/// A node, with what is dear to look up from it.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub node: Node<'a>,
    pub parent: Node<'a>,
    pub code: &'a [u8],
}

impl<'a> Site<'a> {
    pub(super) fn text(&self) -> &'a str {
        self.text_of(self.node)
    }

    pub(super) fn text_of(&self, node: Node<'_>) -> &'a str {
        node.utf8_text(self.code).unwrap_or("")
    }

    pub(super) fn field(&self, name: &str) -> &'a str {
        self.node.child_by_field_name(name).map_or("", |child| self.text_of(child))
    }

    /// Whether no mistake in it could change what the solution prints.
    fn is_inert(&self) -> bool {
        match self.node.kind() {
            "attribute_item"
            | "inner_attribute_item"
            | "use_declaration"
            | "preproc_include"
            | "static_assert_declaration"
            | "assert_statement"
            | "type" => true,
            "mod_item" => self.field("name") == "tests",
            "comparison_operator" => self.text().starts_with("__name__"),
            "return_statement" => self.ends_main(),
            "expression_statement" => {
                let text = self.text().trim_start_matches("std::");
                HOUSEKEEPING.iter().any(|start| text.starts_with(start))
            }
            _ => false,
        }
    }

    fn ends_main(&self) -> bool {
        self.node.next_named_sibling().is_none()
            && self.parent.parent().is_some_and(|function| self.is_main(function))
    }

    pub(super) fn is_main(&self, function: Node<'_>) -> bool {
        let name = function
            .child_by_field_name("declarator")
            .and_then(|declarator| declarator.child_by_field_name("declarator"));
        function.kind() == "function_definition"
            && name.is_some_and(|name| self.text_of(name) == "main")
    }
}

/// Every node that is not inert, in the order of the text. It does not recurse, so any depth is fine.
pub(super) fn sites<'a>(tree: &'a Tree, code: &'a [u8]) -> Vec<Site<'a>> {
    let root = tree.root_node();
    let mut pending = vec![Site { node: root, parent: root, code }];
    let mut sites = Vec::new();
    let mut cursor = tree.walk();
    while let Some(site) = pending.pop() {
        if !site.is_inert() {
            let first = pending.len();
            let children = site.node.children(&mut cursor);
            pending.extend(children.map(|node| Site { node, parent: site.node, code }));
            pending[first..].reverse();
            sites.push(site);
        }
    }
    sites
}
