//! The files that `problem.xml` names: kept inside the package, and read as programs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::xml::Element;
use crate::error::Result;
use crate::formats::boundary::Boundary;
use crate::source::{self, Source, SourceFile};

/// The start of a Polygon source type, its language here, and its ICPC code. First match wins.
const LANGUAGES: [(&str, &str, &str); 11] = [
    ("cpp", "cpp", "cpp"),
    ("c.", "c", "c"),
    ("python.2", "python2", "python2"),
    ("python.pypy2", "python2", "python2"),
    ("python.pypy3", "pypy", "python3"),
    ("python", "python", "python3"),
    ("javascript", "javascript", "javascript"),
    ("java", "java", "java"),
    ("kotlin", "kotlin", "kotlin"),
    ("rust", "rust", "rust"),
    ("go", "go", "go"),
];

pub(super) struct Files<'a> {
    root: &'a Path,
    boundary: Boundary,
}

impl<'a> Files<'a> {
    pub fn of(root: &'a Path) -> Result<Self> {
        let boundary = Boundary::of(root)?;
        Ok(Self { root, boundary })
    }

    /// Where a path that `element` gives would be, whether or not the file is there.
    pub fn place(&self, element: Element<'_>, path: &str) -> Result<PathBuf> {
        let relative = source::inside(Path::new(&path.replace('\\', "/")));
        let outside = || element.error(format!("the path {path} leads outside the package"));
        let place = self.root.join(relative.ok_or_else(outside)?);
        if place.symlink_metadata().is_ok() && !self.boundary.check(&place)?.is_file() {
            return Err(element.error(format!("{path} is not a regular file")));
        }
        Ok(place)
    }

    pub fn existing(&self, element: Element<'_>, path: &str) -> Result<PathBuf> {
        match self.place(element, path)? {
            place if place.exists() => Ok(place),
            _ => Err(element.error(format!("{path} is missing from the package"))),
        }
    }

    /// The program in the element's `<source>`, with the headers that it includes.
    pub fn program(&self, element: Element<'_>) -> Result<Source> {
        let element = element.child("source")?;
        let path = element.require("path")?;
        let mut source = self.boundary.read_source(&self.existing(element, &path)?)?;
        source.name = path;
        source.language = language(element, "type").map(|(id, _)| id.to_owned());
        Ok(source)
    }

    /// A checker, interactor, validator or generator, which may use the package's resources.
    pub fn tool(&self, problem: Element<'_>, element: Element<'_>) -> Result<Source> {
        let mut source = self.program(element)?;
        let main = source.files[0].clone();
        for resource in problem.all("files/resources/file") {
            let place = self.place(resource, &resource.require("path")?)?;
            let name = file_name(&place);
            let is_known = source.files.iter().any(|file| file.path == name);
            if !is_known && is_used_by(&name, &source) && place.exists() {
                source.files.push(SourceFile::read(&place, name)?);
            }
        }
        if source.files.len() > 1 && main.extension() == "py" {
            source.entry = Some(main.path);
        }
        Ok(source)
    }

    /// The resources that are built with every solution, such as a grader, by ICPC language code.
    pub fn includes(
        &self,
        problem: Element<'_>,
        warnings: &mut Vec<String>,
    ) -> Result<BTreeMap<String, Vec<SourceFile>>> {
        let mut includes = BTreeMap::<_, Vec<_>>::new();
        for resource in problem.all("files/resources/file") {
            let assets = resource.all("assets/asset");
            if !assets.iter().any(|asset| asset.is("name", "solution")) {
                continue;
            }
            let path = resource.require("path")?;
            let place = self.existing(resource, &path)?;
            let is_header = resource.get("type").is_some_and(|kind| kind.starts_with("h."));
            let code = language(resource, "for-types").or_else(|| language(resource, "type"));
            match code.map(|(_, code)| code).or(is_header.then_some("cpp")) {
                Some(code) => {
                    let file = SourceFile::read(&place, file_name(&place))?;
                    includes.entry(code.to_owned()).or_default().push(file);
                }
                None => warnings.push(
                    resource.note(format!("{path} is left out: its language is not supported")),
                ),
            }
        }
        Ok(includes)
    }
}

fn language(element: Element<'_>, attribute: &str) -> Option<(&'static str, &'static str)> {
    let kind = element.get(attribute)?.to_ascii_lowercase();
    let known = LANGUAGES.iter().find(|(start, ..)| kind.starts_with(start));
    known.map(|&(_, id, code)| (id, code))
}

/// Whether the program names this resource as a header, or as a Python module.
fn is_used_by(resource: &str, source: &Source) -> bool {
    let mention = match (source.files[0].extension(), resource.rsplit_once('.')) {
        ("py", Some((module, "py"))) => module,
        (_, Some((_, "h" | "hh" | "hpp" | "hxx"))) => resource,
        _ => return false,
    };
    let mentions =
        |file: &SourceFile| memchr::memmem::find(&file.contents, mention.as_bytes()).is_some();
    source.files.iter().any(mentions)
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Fills the number into the element's pattern, such as `tests/%02d.a`.
pub(super) fn numbered(pattern: Element<'_>, number: usize) -> Result<String> {
    let text = pattern.text();
    let filled = text.split_once('%').and_then(|(before, rest)| {
        let (width, after) = rest.split_once('d')?;
        let width = usize::from(format!("0{width}").parse::<u8>().ok()?);
        Some(format!("{before}{number:0width$}{after}"))
    });
    filled.ok_or_else(|| {
        pattern.error(format!("expected a pattern such as tests/%02d, found `{text}`"))
    })
}
