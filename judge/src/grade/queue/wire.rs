//! What travels between `grade` and workers.
//!
//! A worker never loads a package. It gets the problem as `grade` loaded it,
//! with generated tests, a derived time limit and the user's flags in place.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::data::Data;
use crate::digest::Digest;
use crate::engine::{Engine, Judging};
use crate::error::{Error, Result};
use crate::grade::journal::Origin;
use crate::grade::work::Finding;
use crate::problem::{Helper, Limits, Problem, Protocol, Test, TestSettings};
use crate::source::{self, Source, SourceFile};

/// One program on some tests of one problem.
#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    /// Whose it is, and so where its results go.
    pub grading: Digest,
    pub id: Digest,
    /// The object that holds the [`Package`].
    pub package: Digest,
    pub program: Program,
    pub tests: Vec<usize>,
}

/// Some or all of what a job found.
#[derive(Serialize, Deserialize)]
pub(super) struct Reply {
    pub job: Digest,
    pub origin: Origin,
    pub findings: Vec<Finding>,
}

/// All of a problem that decides the result of a test. Scoring stays with `grade`.
#[derive(Serialize, Deserialize)]
pub(super) struct Package {
    name: String,
    limits: Limits,
    interactor: Option<(Program, Protocol)>,
    checkers: Vec<(Program, Protocol)>,
    passes: Option<u32>,
    input_file: Option<String>,
    output_file: Option<String>,
    tests: Vec<Case>,
    includes: BTreeMap<String, Vec<File>>,
    languages: Vec<String>,
    /// Every object that the rest names.
    pub objects: Vec<Digest>,
}

#[derive(Serialize, Deserialize)]
struct Case {
    name: String,
    input: Digest,
    answer: Digest,
    public: bool,
    args: Vec<String>,
    files: Vec<(String, Digest)>,
    checker_args: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Program {
    name: String,
    files: Vec<File>,
    pub language: Option<String>,
    entry: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct File {
    path: String,
    contents: Digest,
    executable: bool,
}

/// Replaces data by its hash, and gathers what has to be sent.
pub(super) struct Packer<'a> {
    engine: &'a Engine,
    pub objects: BTreeMap<Digest, Data>,
}

/// Puts the fetched files back in place of their hashes.
pub(super) struct Unpacker(pub BTreeMap<Digest, PathBuf>);

impl Program {
    pub fn objects(&self) -> Vec<Digest> {
        self.files.iter().map(|file| file.contents).collect()
    }
}

impl<'a> Packer<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        let objects = BTreeMap::new();
        Self { engine, objects }
    }

    pub fn data(&mut self, data: &Data) -> Result<Digest> {
        let digest = self.engine.digest(data)?;
        self.objects.insert(digest, data.clone());
        Ok(digest)
    }

    pub fn program(&mut self, source: &Source) -> Result<Program> {
        Ok(Program {
            name: source.name.clone(),
            files: self.files(&source.files)?,
            language: source.language.clone(),
            entry: source.entry.clone(),
        })
    }

    pub fn package(&mut self, judging: &Judging<'_>) -> Result<Package> {
        let problem = judging.problem;
        let mut includes = BTreeMap::new();
        for (language, files) in &problem.includes {
            includes.insert(language.clone(), self.files(files)?);
        }
        let mut helper = |helper: &Helper| Ok((self.program(&helper.source)?, helper.protocol));
        Ok(Package {
            name: problem.name.clone(),
            limits: judging.limits,
            interactor: problem.interactor.as_ref().map(&mut helper).transpose()?,
            checkers: problem.checkers.iter().map(helper).collect::<Result<_>>()?,
            passes: problem.passes,
            input_file: problem.input_file.clone(),
            output_file: problem.output_file.clone(),
            tests: problem.tests.iter().map(|test| self.case(test)).collect::<Result<_>>()?,
            includes,
            languages: problem.languages.clone(),
            objects: self.objects.keys().copied().collect(),
        })
    }

    fn case(&mut self, test: &Test) -> Result<Case> {
        let settings = &test.settings;
        let file = |(path, data): &(String, Data)| Ok((path.clone(), self.data(data)?));
        Ok(Case {
            files: settings.files.iter().map(file).collect::<Result<_>>()?,
            name: test.name.clone(),
            input: self.data(&test.input)?,
            answer: self.data(&test.answer)?,
            public: settings.public,
            args: settings.args.clone(),
            checker_args: settings.checker_args.clone(),
        })
    }

    fn files(&mut self, files: &[SourceFile]) -> Result<Vec<File>> {
        let pack = |file: &SourceFile| {
            Ok(File {
                path: file.path.clone(),
                contents: self.data(&Data::Bytes(file.contents.clone()))?,
                executable: file.executable,
            })
        };
        files.iter().map(pack).collect()
    }
}

impl Unpacker {
    pub fn source(&self, program: &Program) -> Result<Source> {
        Ok(Source {
            name: program.name.clone(),
            files: self.files(&program.files)?,
            language: program.language.clone(),
            entry: program.entry.clone(),
        })
    }

    pub fn problem(&self, package: Package) -> Result<Problem> {
        let helper = |(program, protocol): (Program, Protocol)| {
            let source = self.source(&program)?;
            Ok(Helper { source, protocol })
        };
        let include = |(language, files): (String, Vec<File>)| Ok((language, self.files(&files)?));
        let relative = |path: Option<String>| path.as_deref().map(relative).transpose();
        Ok(Problem {
            name: package.name,
            limits: package.limits,
            interactor: package.interactor.map(helper).transpose()?,
            checkers: package.checkers.into_iter().map(helper).collect::<Result<_>>()?,
            passes: package.passes,
            input_file: relative(package.input_file)?,
            output_file: relative(package.output_file)?,
            tests: package.tests.into_iter().map(|case| self.test(case)).collect::<Result<_>>()?,
            includes: package.includes.into_iter().map(include).collect::<Result<_>>()?,
            languages: package.languages,
            ..Problem::default()
        })
    }

    fn test(&self, case: Case) -> Result<Test> {
        let data = |digest| Ok(Data::File(self.path(digest)?.to_owned()));
        let file = |(path, digest): (String, Digest)| Ok((relative(&path)?, data(digest)?));
        Ok(Test {
            name: case.name,
            input: data(case.input)?,
            answer: data(case.answer)?,
            settings: Arc::new(TestSettings {
                public: case.public,
                args: case.args,
                files: case.files.into_iter().map(file).collect::<Result<_>>()?,
                checker_args: case.checker_args,
                ..TestSettings::default()
            }),
        })
    }

    fn files(&self, files: &[File]) -> Result<Vec<SourceFile>> {
        let unpack = |file: &File| {
            Ok(SourceFile {
                executable: file.executable,
                ..SourceFile::read(self.path(file.contents)?, relative(&file.path)?)?
            })
        };
        files.iter().map(unpack).collect()
    }

    fn path(&self, digest: Digest) -> Result<&Path> {
        let path = self.0.get(&digest).map(PathBuf::as_path);
        path.ok_or_else(|| Error::input(format!("the job lacks the file {digest}")))
    }
}

/// A job is data from another machine, and must not place a file outside its folder.
fn relative(path: &str) -> Result<String> {
    let inside = source::inside(Path::new(path)).map(|path| path.display().to_string());
    inside.ok_or_else(|| Error::at(path, "leads outside the job's folder"))
}
