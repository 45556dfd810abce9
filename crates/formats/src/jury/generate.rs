//! What every format's generated tests need: programs built on demand, and their files in the cache.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_engine::{
    BuildError, Call, Engine, Execution, Program, Session, blocking, build, execute,
};
use judge_model::{Data, Digest, Error, Explain, Key, Result, Source, Test};
use tokio::sync::OnceCell;

/// A generator that is built only if the cache lacks something that it makes.
pub(crate) struct LazyGenerator {
    pub source: Arc<Source>,
    pub digest: Digest,
    /// What messages call it.
    shown: String,
    program: OnceCell<Result<Program>>,
}

impl LazyGenerator {
    pub(crate) fn new(source: Source, shown: String) -> Self {
        Self { digest: source.digest(), source: source.into(), shown, program: OnceCell::new() }
    }

    pub(crate) async fn run(&self, engine: &Engine, call: Call) -> Result<Execution> {
        let built = || async {
            build(engine, &self.source).await.map_err(|error| error.of_helper(&self.shown))
        };
        execute(engine, self.program.get_or_init(built).await.as_ref().map_err(Error::clone)?, call)
            .await
    }
}

/// Makes answers with the first of some solutions that can be built here.
pub(crate) struct Solver {
    pub candidates: Vec<Source>,
    key: Digest,
    program: OnceCell<Result<Program, (usize, BuildError)>>,
    session: Session,
}

impl Solver {
    pub(crate) fn new(session: &Session, candidates: Vec<Source>) -> Self {
        let mut key = Key::new("solver");
        key.add_value((&candidates, &session.task.build, &session.task.kind));
        Self { candidates, key: key.finish(), program: OnceCell::new(), session: session.clone() }
    }

    /// `unbuilt` words the error of a solution, by its name, that cannot be built.
    pub(crate) async fn answer(
        &self,
        test: &Test,
        unbuilt: impl Fn(&str, BuildError) -> Error,
    ) -> Result<Data> {
        let make = async {
            let built = self.program.get_or_init(|| self.build()).await.as_ref();
            let program = built
                .map_err(|(which, error)| unbuilt(&self.candidates[*which].name, error.clone()))?;
            Ok(vec![("answer", self.session.answer(program, test).await?)])
        };
        let key = self.session.input_key(test)?.add(self.key).finish();
        Ok(Data::File(stored(&self.session.engine, key, make).await?.join("answer")))
    }

    async fn build(&self) -> Result<Program, (usize, BuildError)> {
        let mut which = 0;
        loop {
            match self.session.build(&self.candidates[which]).await {
                Err(BuildError::Unavailable(_)) if which + 1 < self.candidates.len() => which += 1,
                built => return built.map_err(|error| (which, error)),
            }
        }
    }
}

/// The folder in the cache that holds the files of `make`, which runs only if there is none yet.
pub(crate) async fn stored<N: AsRef<Path> + Send + 'static>(
    engine: &Engine,
    key: Digest,
    make: impl Future<Output = Result<Vec<(N, Data)>>>,
) -> Result<PathBuf> {
    let fill = |folder: PathBuf| async move {
        let files = make.await?;
        blocking(move || files.iter().try_for_each(|(name, data)| copy(data, &folder.join(name))))
            .await
    };
    Ok(engine.store().keep(engine.store().get_or_make("generated", key, fill).await?))
}

fn copy(data: &Data, to: &Path) -> Result<()> {
    let mut file =
        io::BufWriter::with_capacity(1 << 16, File::create(to).cannot("write to the cache")?);
    io::copy(&mut data.reader()?, &mut file).and_then(|_| file.flush()).cannot("write to the cache")
}
