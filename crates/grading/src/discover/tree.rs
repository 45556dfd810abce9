//! The submissions as a tree in which a zip is a folder and no link is followed.

use std::fs;
use std::path::{Path, PathBuf};

use judge_engine::{Languages, Store};
use judge_formats::files::archive;
use judge_formats::files::archive::ZipLimits;
use judge_model::{Error, Explain, Result, ignored_files, text};

use super::names;
use super::ungraded::{Review, UngradedFile};
use crate::{folder, journal};

const CLASS_ZIP: ZipLimits = ZipLimits { total_mib: 4096, file_mib: 1024, entries: 250_000 };
const STUDENT_ZIP: ZipLimits = ZipLimits { total_mib: 64, file_mib: 64, entries: 10_000 };
const MAX_STUDENT_FILES: usize = 2000;
const MAX_NAME_CHARS: usize = 255;

#[derive(Clone, Debug)]
pub struct Node {
    /// Safe to print, as is `shown`.
    pub name: String,
    /// The path from the top of the submissions.
    pub shown: String,
    pub path: PathBuf,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    File,
    Folder,
    Zip,
    /// Cannot be used, for this reason.
    Unusable(&'static str),
}

pub(super) struct Tree<'a> {
    pub languages: &'a Languages,
    pub store: &'a Store,
    /// Canonical paths that hold no submission: the problems and the results.
    pub excluded: Vec<PathBuf>,
    pub strays: Vec<UngradedFile>,
    pub warnings: Vec<String>,
}

impl Node {
    pub fn root(path: &Path) -> Result<Self> {
        let kind = match fs::metadata(path).at(path)?.is_dir() {
            true => Kind::Folder,
            false if archive::has_zip_extension(path) => Kind::Zip,
            false => return Err(Error::at(path, "expected a folder or a zip of submissions")),
        };
        Ok(Self { name: String::new(), shown: String::new(), path: path.to_owned(), kind })
    }

    pub fn has_children(&self) -> bool {
        matches!(self.kind, Kind::Folder | Kind::Zip)
    }

    /// The name without a file's extension.
    pub fn stem(&self) -> &str {
        match self.kind {
            Kind::Folder => &self.name,
            _ => text::stem(&self.name),
        }
    }

    fn below(&self, name: &str) -> String {
        match self.shown.as_str() {
            "" => name.to_owned(),
            shown => format!("{shown}/{name}"),
        }
    }
}

impl Tree<'_> {
    pub(super) fn stray(&mut self, node: &Node, reason: impl Into<String>) {
        self.leave_out(node, Review::Never, reason);
    }

    pub(super) fn leave_out(&mut self, node: &Node, review: Review, reason: impl Into<String>) {
        let (path, reason) = (node.shown.clone(), reason.into());
        self.strays.push(UngradedFile { path, reason, unreadable: false, review });
    }

    pub(super) fn unreadable(&mut self, node: &Node, error: &Error) {
        let message = error.to_string();
        let place = format!("{}: ", node.path.display());
        let cause = text::one_line(message.strip_prefix(&place).unwrap_or(&message), 200);
        self.strays.push(UngradedFile {
            path: node.shown.clone(),
            reason: format!("cannot be read: {cause}"),
            unreadable: node.kind != Kind::Zip || fs::File::open(&node.path).is_err(),
            review: Review::Always,
        });
    }

    /// What a folder or zip of many students' work holds.
    pub(super) fn class(&mut self, node: &Node) -> Result<Vec<Node>> {
        self.children(node, CLASS_ZIP)
    }

    /// What a folder or zip holds that may be one student's. It lists no stray.
    pub(super) fn peek(&mut self, node: &Node) -> Vec<Node> {
        let known = self.strays.len();
        let children = self.children(node, STUDENT_ZIP).unwrap_or_default();
        self.strays.truncate(known);
        children
    }

    /// Every file of one student below `node`, each with its path from there.
    pub(super) fn files(&mut self, node: Node, path: String) -> Vec<(String, Node)> {
        let (top, known_strays) = (node.clone(), self.strays.len());
        let mut files = Vec::new();
        let mut pending = vec![(path, node, false)];
        while let Some((path, node, in_zip)) = pending.pop() {
            match node.kind {
                Kind::File => files.push((path, node)),
                Kind::Unusable(reason) => self.leave_out(&node, Review::Always, reason),
                Kind::Zip if in_zip => {
                    self.leave_out(&node, Review::Always, "is a zip within a student's zip")
                }
                Kind::Folder if node.shown != top.shown && is_tools(&node) => {
                    self.stray(&node, "is a folder that a tool made");
                }
                Kind::Folder | Kind::Zip => match self.children(&node, STUDENT_ZIP) {
                    Ok(children) => pending.extend(children.into_iter().rev().map(|child| {
                        let path = Path::new(&path).join(&child.name).display().to_string();
                        (path, child, in_zip || node.kind == Kind::Zip)
                    })),
                    Err(error) => self.unreadable(&node, &error),
                },
            }
            if files.len().max(self.strays.len() - known_strays) > MAX_STUDENT_FILES {
                self.strays.truncate(known_strays);
                self.leave_out(
                    &top,
                    Review::Always,
                    format!("holds more than {MAX_STUDENT_FILES} files"),
                );
                return Vec::new();
            }
        }
        files
    }

    /// Sorted by name. What is hidden or excluded goes to the strays.
    fn children(&mut self, parent: &Node, limits: ZipLimits) -> Result<Vec<Node>> {
        let folder = match parent.kind {
            Kind::Zip => self.unzip(parent, limits)?,
            _ => fs::canonicalize(&parent.path).at(&parent.path)?,
        };
        let entries = fs::read_dir(folder).and_then(Iterator::collect);
        let mut entries: Vec<fs::DirEntry> = entries.at(&parent.path)?;
        entries.sort_by_key(fs::DirEntry::file_name);
        let mut children = Vec::new();
        for entry in entries {
            let name = text::one_line(entry.file_name().as_encoded_bytes(), MAX_NAME_CHARS);
            let node = Node {
                shown: parent.below(&name),
                name,
                path: entry.path(),
                kind: kind_of(&entry),
            };
            if self.excluded.contains(&node.path) || holds_results(&node) {
                self.stray(&node, "holds a problem or the results");
            } else if ignored_files::is_hidden_or_ignored(&node.name)
                && !ignored_files::is_tool_folder(&node.name)
            {
                let is_code = !ignored_files::is_ignored(&node.name)
                    && names::is_named_like_source(self.languages, &node.name);
                let review = if is_code { Review::IfPointsAreLost } else { Review::Never };
                self.leave_out(&node, review, "is hidden");
            } else {
                children.push(node);
            }
        }
        Ok(children)
    }

    fn unzip(&mut self, zip: &Node, limits: ZipLimits) -> Result<PathBuf> {
        let unpacked = archive::unpack_leniently(self.store, &zip.path, limits)?;
        let skipped = unpacked.skipped.into_iter().map(|skipped| UngradedFile {
            path: zip.below(&text::one_line(&skipped.name, MAX_NAME_CHARS)),
            reason: skipped.cause,
            unreadable: false,
            review: Review::Always,
        });
        self.strays.extend(skipped);
        Ok(unpacked.folder)
    }
}

/// A virtual environment may have any name.
fn is_tools(folder: &Node) -> bool {
    ignored_files::is_tool_folder(&folder.name) || folder.path.join("pyvenv.cfg").is_file()
}

fn holds_results(node: &Node) -> bool {
    node.kind == Kind::Folder
        && [journal::FILE, folder::RESULTS].iter().all(|name| node.path.join(name).is_file())
}

fn kind_of(entry: &fs::DirEntry) -> Kind {
    match entry.file_type() {
        Ok(kind) if kind.is_dir() => Kind::Folder,
        Ok(kind) if kind.is_symlink() => Kind::Unusable("is a link, and links are not followed"),
        Ok(kind) if !kind.is_file() => Kind::Unusable("is not a regular file"),
        _ if archive::has_zip_extension(&entry.path()) => Kind::Zip,
        _ => Kind::File,
    }
}
