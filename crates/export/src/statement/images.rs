//! Puts a statement's images into its page, so that the page needs no other file.

use std::fmt;
use std::path::{Path, PathBuf};

use base64::Engine as _;
use judge_model::inside;
use pulldown_cmark::{Event, Tag, TagEnd};

use judge_formats::Problem;
use judge_formats::files::boundary::Boundary;

const MAX_MIB: u64 = 32;
/// A browser runs no script in an SVG that it shows as an image.
const TYPES: [(&str, &str); 6] = [
    ("png", "png"),
    ("jpg", "jpeg"),
    ("jpeg", "jpeg"),
    ("svg", "svg+xml"),
    ("gif", "gif"),
    ("webp", "webp"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LostImage {
    Missing,
    Remote,
    /// A PDF or the like, which LaTeX can show.
    NotForBrowsers,
    TooLarge,
}

impl fmt::Display for LostImage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => f.write_str("is not in the statement's folder"),
            Self::Remote => f.write_str("is on the web; put it in the statement's folder"),
            Self::NotForBrowsers => f.write_str("is not a PNG, JPEG, SVG, GIF or WebP"),
            Self::TooLarge => write!(f, "takes the statement's images past {MAX_MIB} MiB"),
        }
    }
}

pub(super) struct Images {
    folders: Vec<PathBuf>,
    boundary: Option<Boundary>,
    bytes_left: u64,
    pub lost: Vec<(String, LostImage)>,
}

impl Images {
    pub(super) fn of(problem: &Problem) -> Self {
        // An ICPC statement with constants is no file.
        let folders = if problem.is_icpc() {
            ["statement", "problem_statement"].map(|name| problem.root.join(name)).into()
        } else {
            Vec::from_iter(
                problem
                    .statement
                    .as_ref()
                    .and_then(|it| it.location().parent())
                    .map(Path::to_owned),
            )
        };
        let boundary = Boundary::of(&problem.root).ok();
        Self { folders, boundary, bytes_left: MAX_MIB << 20, lost: Vec::new() }
    }

    /// An image that cannot be had becomes its description.
    pub(super) fn embed<'a>(&mut self, events: Vec<Event<'a>>) -> Vec<Event<'a>> {
        let mut open = Vec::new();
        let embed = |event| match event {
            Event::Start(Tag::Image { link_type, dest_url, title, id }) => {
                let read = self.read(&dest_url);
                open.push(read.is_ok());
                match read {
                    Ok(url) => {
                        Event::Start(Tag::Image { link_type, dest_url: url.into(), title, id })
                    }
                    Err(why) => {
                        self.lost.push((dest_url.to_string(), why));
                        Event::Text("[image: ".into())
                    }
                }
            }
            Event::End(TagEnd::Image) if open.pop() == Some(false) => Event::Text("]".into()),
            other => other,
        };
        events.into_iter().map(embed).collect()
    }

    /// The image as a `data:` address.
    fn read(&mut self, name: &str) -> Result<String, LostImage> {
        if name.contains("://") || name.starts_with("//") {
            return Err(LostImage::Remote);
        }
        let file = self.find(name).ok_or(LostImage::Missing)?;
        let extension = file.extension().unwrap_or_default();
        let found = TYPES.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known));
        let (_, subtype) = found.ok_or(LostImage::NotForBrowsers)?;
        let size = file.metadata().map_err(|_| LostImage::Missing)?.len();
        self.bytes_left = self.bytes_left.checked_sub(size).ok_or(LostImage::TooLarge)?;
        let bytes = std::fs::read(&file).map_err(|_| LostImage::Missing)?;
        Ok(format!(
            "data:image/{subtype};base64,{}",
            base64::prelude::BASE64_STANDARD.encode(bytes)
        ))
    }

    /// LaTeX may leave out the extension.
    fn find(&self, name: &str) -> Option<PathBuf> {
        let name = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
        let endings = ["", ".png", ".jpg", ".jpeg", ".svg", ".pdf", ".eps"];
        let names = endings.iter().filter_map(|end| inside(format!("{name}{end}").as_ref()));
        let paths = names.flat_map(|name| self.folders.iter().map(move |it| it.join(&name)));
        let mut real = paths.filter_map(|path| self.boundary.as_ref()?.check(&path).ok());
        real.find(|path| path.is_file())
    }
}
