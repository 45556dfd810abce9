//! The files that `problem.xml` names: kept inside the package, and read as programs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use judge_model::code::{self, Syntax};
use judge_model::{Result, Source, SourceFile, is_header, text};

use super::xml::Element;
use crate::files::boundary::Boundary;
use crate::problem::warnings::Warnings;

/// The start of a Polygon source type, its language here, and its ICPC code. First match wins.
const LANGUAGES: [(&str, &str, &str); 17] = [
    ("cpp", "cpp", "cpp"),
    ("c.", "c", "c"),
    ("python.2", "python2", "python2"),
    ("python.pypy2", "python2", "python2"),
    ("python.pypy3", "pypy", "python3"),
    // By its alias, so that `--pypy` applies.
    ("python", "python3", "python3"),
    ("javascript", "javascript", "javascript"),
    ("java", "java", "java"),
    ("csharp", "csharp", "csharp"),
    ("pas.dpr", "delphi", "pascal"),
    ("pas", "pascal", "pascal"),
    ("perl", "perl", "perl"),
    ("php", "php", "php"),
    ("ruby", "ruby", "ruby"),
    ("kotlin", "kotlin", "kotlin"),
    ("rust", "rust", "rust"),
    ("go", "go", "go"),
];

/// The end of a C++ type, as in `cpp.gcc14-64-msys2-g++23`, and its standard here.
const STANDARDS: [(&str, &str); 10] = [
    ("g++", "cpp11"),
    ("++0x", "cpp11"),
    ("++11", "cpp11"),
    ("++14", "cpp14"),
    (".ms", "cpp14"),
    (".visual", "cpp14"),
    ("++17", "cpp17"),
    (".ms2017", "cpp17"),
    ("++20", "cpp20"),
    ("++23", "cpp23"),
];
/// Every package has such resources, for typesetting its statements.
const STATEMENT_EXTENSIONS: [&str; 3] = [".sty", ".tex", ".ftl"];

pub(super) struct Files<'a> {
    root: &'a Path,
    boundary: Boundary,
}

impl<'a> Files<'a> {
    pub(super) fn of(root: &'a Path) -> Result<Self> {
        let boundary = Boundary::of(root)?;
        Ok(Self { root, boundary })
    }

    /// Where a path that `element` gives would be, whether or not the file is there.
    pub(super) fn place(&self, element: Element<'_>, path: &str) -> Result<PathBuf> {
        let relative = judge_model::inside(Path::new(&path.replace('\\', "/")));
        let outside = || element.error(format!("the path {path} leads outside the package"));
        let place = self.root.join(relative.ok_or_else(outside)?);
        if place.symlink_metadata().is_ok() && !self.boundary.check(&place)?.is_file() {
            return Err(element.error(format!("{path} is not a regular file")));
        }
        Ok(place)
    }

    pub(super) fn existing(&self, element: Element<'_>, path: &str) -> Result<PathBuf> {
        match self.place(element, path)? {
            place if place.exists() => Ok(place),
            _ => Err(element.error(format!("{path} is missing from the package"))),
        }
    }

    /// The program in the element's `<source>`, with the headers that it includes.
    pub(super) fn program(&self, element: Element<'_>) -> Result<Source> {
        let element = element.child("source")?;
        let path = element.require("path")?;
        let mut source = self.boundary.read_source(&self.existing(element, &path)?)?;
        source.name = path;
        let kind = element.get("type").unwrap_or_default().to_ascii_lowercase();
        let standard =
            STANDARDS.iter().find(|(end, _)| kind.starts_with("cpp") && kind.ends_with(end));
        let language = language(element, "type").map(|(id, _)| id);
        source.language = standard.map(|&(_, name)| name).or(language).map(str::to_owned);
        Ok(source)
    }

    /// A checker, interactor, validator or generator, which may use the package's resources.
    pub(super) fn tool(&self, problem: Element<'_>, element: Element<'_>) -> Result<Source> {
        let mut source = self.program(element)?;
        let main = source.files[0].clone();
        let mut code = Vec::new();
        for resource in problem.all("files/resources/file") {
            // The program itself will say so if it misses one.
            let place = resource.require("path").and_then(|path| self.existing(resource, &path));
            let Ok(place) = place else { continue };
            let name = file_name(&place);
            let is_code = is_header(&place)
                || place.extension().is_some_and(|end| end == "py" || end == main.extension())
                || language(resource, "type").is_some();
            if is_code {
                code.push((name, place));
            } else if resource.first("assets/asset").is_none()
                && !STATEMENT_EXTENSIONS.iter().any(|end| name.ends_with(end))
            {
                source.overwrite(SourceFile::read(&place, name)?);
                source.check()?;
            }
        }
        // What a resource uses comes too.
        let mut next = 0;
        while let Some(user) = source.files.get(next).cloned() {
            next += 1;
            let uses = user_of(&user);
            for (name, place) in code.extract_if(.., |(name, _)| uses(name)) {
                if source.files.iter().all(|file| file.path != name) {
                    source.files.push(SourceFile::read(&place, name)?);
                    source.check()?;
                }
            }
        }
        if source.files.len() > 1 && main.extension() == "py" {
            source.entry = Some(main.path);
        }
        Ok(source)
    }

    /// The resources that are built with every solution, such as a grader, by ICPC language code.
    pub(super) fn includes(
        &self,
        problem: Element<'_>,
        warnings: &mut Warnings,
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
                None => warnings.warn(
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

/// Tells whether the file includes a resource, or names it as a Python module.
fn user_of(file: &SourceFile) -> impl Fn(&str) -> bool {
    let includes = code::includes(&file.contents);
    let script =
        (file.extension() == "py").then(|| code::uncommented(&file.contents, Syntax::Script));
    move |resource| match resource.strip_suffix(".py") {
        Some(module) => script.as_ref().is_some_and(|script| script.contains(module)),
        None => includes.iter().any(|one| text::leaf(&one.name) == resource),
    }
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
