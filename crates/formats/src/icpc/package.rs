//! A package's files, with the settings of its `problem.yaml`.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use judge_engine::Engine;
use judge_model::{Result, Source, SourceFile};
use walkdir::WalkDir;

use super::config::Config;
use super::reader::Reader;
use crate::jury::testlib::{self, HEADER};
use crate::problem::overrides::Overrides;

pub struct Package {
    pub reader: Reader,
    pub config: Config,
    testlib: OnceLock<Option<Arc<[u8]>>>,
}

impl Package {
    pub fn open(engine: &Engine, root: &Path, overrides: &Overrides) -> Result<Self> {
        let reader = Reader::new(engine, root, overrides)?;
        Ok(Self { config: Config::read(&reader)?, reader, testlib: OnceLock::new() })
    }

    /// One of the package's programs, with the constants filled in, and `testlib.h` if it needs that.
    pub fn program(&self, relative: &str) -> Result<Source> {
        let source = self.reader.boundary.read_source(&self.reader.path(relative))?;
        let mut source = self.config.constants.expand_source(source)?;
        testlib::supply(&mut source, || self.testlib.get_or_init(|| self.find_testlib()).clone());
        Ok(source)
    }

    /// The copy nearest the package's top, or else the contest's, or one on the include path.
    fn find_testlib(&self) -> Option<Arc<[u8]>> {
        let walk = WalkDir::new(&self.reader.root).max_depth(3).sort_by_file_name().into_iter();
        let walk = walk.filter_entry(|entry| entry.path() != self.reader.path("data")).flatten();
        let own = walk.filter(|entry| entry.file_name() == HEADER).min_by_key(|it| it.depth());
        let near =
            own.map(|it| it.into_path()).into_iter().chain([self.reader.path("..").join(HEADER)]);
        let installed = self.reader.engine.toolchains().include_path().into_iter();
        let mut places = near
            .filter_map(|path| self.reader.boundary.check(&path).ok())
            .chain(installed.map(|folder| folder.join(HEADER)));
        let found = places.find_map(|path| SourceFile::read(&path, HEADER).ok());
        if found.is_none() {
            self.reader.alert(format!(
                "{HEADER} is not in the package, its contest's folder or CPATH; get it from {}",
                testlib::HOME
            ));
        }
        found.map(|file| file.contents)
    }
}
