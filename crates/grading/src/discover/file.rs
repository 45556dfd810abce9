//! One file that a student handed in.

use judge_languages::{Languages, Outline};
use judge_model::{Data, SourceFile, text};

use super::downloads;
use super::names::is_named_like_source;
use super::tree::{Kind, Node, Tree};
use super::ungraded::Review;

pub(super) const NOT_CODE: &str = "is not a program in a known language";
pub(super) const OLD_BUILD: &str = "is a prebuilt program, and there is source code";
const ARCHIVES: &str = "7z bz2 gz jar rar tar tgz xz zipx zst";
const NOTEBOOKS: &str = "ipynb mlx qmd rmd";
const OTHER_LANGUAGES: &str = "adb asm bas bat clj cob dart erl ex exe exs f90 fs groovy hs jl \
    jsx kts lisp lua m ml nim pl ps1 pyc pyw r rkt scala scm sql swift ts tsx vb zig";
const SIGNS_OF_CODE: [&str; 6] =
    ["#include", "print(", "input(", " main(", "console.log(", "sys.stdin"];
const NO_TEXT_IN_RECEIPT: &str = "There is no student submission text data";
const TYPED: &str = "is online text, which is not graded";

#[derive(Clone, Debug)]
pub(super) struct File {
    /// From the top of what the student handed in.
    pub path: String,
    pub node: Node,
    pub bytes: u64,
    /// `None` for data, which is listed among the strays and still lies beside the program.
    pub code: Option<Outline>,
    /// As much of it as decides what the program is.
    pub head: SourceFile,
    /// It belongs to another problem's program, and is here only to be imported.
    pub is_borrowed: bool,
}

impl File {
    pub(super) fn read(tree: &mut Tree<'_>, path: String, node: Node) -> Option<Self> {
        let data = Data::File(node.path.clone());
        let read =
            data.size().and_then(|size| Ok((size, data.head(Outline::SEARCHED_BYTES as u64)?)));
        let (bytes, head) = read.map_err(|error| tree.unreadable(&node, &error)).ok()?;
        let code = Outline::of(tree.languages, &path, &head);
        if code.is_none() {
            let name = text::leaf(&path);
            match unread_by_name(tree.languages, name).or_else(|| unread_by_text(name, &head)) {
                Some(reason) => tree.leave_out(&node, Review::Always, reason),
                None => tree.stray(&node, NOT_CODE),
            }
        }
        // A script that builds or runs the program may have no `#!` line.
        let matters = code.is_some() || !path.contains('.');
        let head = SourceFile::new(&path, if matters { &head[..] } else { &[] });
        let head = SourceFile { executable: code.is_some() && is_started_directly(&head), ..head };
        Some(Self { path, node, bytes, code, head, is_borrowed: false })
    }

    pub(super) fn is_source(&self) -> bool {
        self.code.as_ref().is_some_and(|code| !code.is_header())
    }

    pub(super) fn is(&self, what: fn(&Outline) -> bool) -> bool {
        self.code.as_ref().is_some_and(what)
    }

    pub(super) fn relates(&self, other: &Self, how: fn(&Outline, &Outline) -> bool) -> bool {
        self.code.as_ref().zip(other.code.as_ref()).is_some_and(|(own, other)| how(own, other))
    }
}

/// Uploads lose their modes, and such a file of code needs its own back. Any other source stays
/// as it is, since a linter may object to an executable one.
pub(super) fn is_started_directly(file: &SourceFile) -> bool {
    let is_script = matches!(file.extension(), "" | "sh") || file.contents.starts_with(b"#!");
    is_script || file.contents.starts_with(b"\x7fELF")
}

pub(super) fn is_binary(languages: &Languages, node: &Node) -> bool {
    if node.kind != Kind::File {
        return false;
    }
    let head = Data::File(node.path.clone()).head(64).unwrap_or_default();
    Outline::of(languages, &node.name, &head).is_some_and(|code| code.is_binary())
}

/// Why a file that may hold somebody's program is not read, if its name tells.
pub(super) fn unread_by_name(languages: &Languages, name: &str) -> Option<&'static str> {
    let (stem, extension) = name.rsplit_once('.')?;
    let is_among = |list: &str| list.split(' ').any(|known| known.eq_ignore_ascii_case(extension));
    Some(match name {
        "onlinetext.html" | "text.html" => TYPED,
        "link.html" => "is a link, which is not followed",
        _ if is_among(ARCHIVES) => "is an archive, and only zips are opened",
        _ if is_among(NOTEBOOKS) => "is a notebook, which is not run",
        _ if is_among(OTHER_LANGUAGES) => NOT_CODE,
        // A compiler's own by-products are called `main.c.o` and `main.c.d`.
        _ if is_named_like_source(languages, stem) && extension.len() > 1 => {
            "is not a program, because of its second extension"
        }
        _ => return None,
    })
}

fn unread_by_text(name: &str, head: &[u8]) -> Option<&'static str> {
    let contents = text::decode(head);
    if downloads::is_receipt(name) {
        return (!contents.contains(NO_TEXT_IN_RECEIPT))
            .then_some("may hold online text, which is not graded");
    }
    let is_text = name.rsplit_once('.').is_none_or(|(_, extension)| {
        ["txt", "rtf"].iter().any(|known| known.eq_ignore_ascii_case(extension))
    });
    let is_code =
        is_text && !head.contains(&0) && SIGNS_OF_CODE.iter().any(|sign| contents.contains(sign));
    is_code.then_some("looks like code, but its name tells no language")
}
