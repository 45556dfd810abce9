//! Runs a legacy package's own grader.

use super::outcome::Outcome;
use crate::data::Data;
use crate::digest::Key;
use crate::engine::{Call, Engine, Program};
use crate::error::{Error, Result};
use crate::source::Source;
use crate::text;
use crate::verdict::Verdict;

const CACHE_KIND: &str = "grades";

pub(super) struct Grader<'a> {
    engine: &'a Engine,
    source: Option<&'a Source>,
    /// Built when the cache first lacks an answer.
    program: Option<Program>,
}

impl<'a> Grader<'a> {
    pub fn new(engine: &'a Engine, source: Option<&'a Source>) -> Self {
        Self { engine, source, program: None }
    }

    pub async fn grade(&mut self, group: &str, args: &[String], items: &[Outcome]) -> Outcome {
        let group = if group.is_empty() { "data" } else { group };
        let line = |item: &Outcome| format!("{} {}\n", item.verdict.icpc(), item.score);
        let (verdict, score) = match self.ask(args, items.iter().map(line).collect()).await {
            Ok(answer) => answer,
            Err(error) => return Outcome::failed(Verdict::Je, format!("{group}: {error}")),
        };
        // The grader knows four verdicts; the item that it agrees with says more.
        let cause = items.iter().find(|item| item.verdict.icpc() == verdict.icpc());
        match cause {
            _ if verdict == Verdict::Ac => Outcome::accepted(score),
            Some(cause) => Outcome::caused_by(Some(cause), score),
            None => Outcome {
                score,
                ..Outcome::failed(verdict, format!("{group}: the grader says {verdict}"))
            },
        }
    }

    async fn ask(&mut self, args: &[String], input: String) -> Result<(Verdict, f64)> {
        let source = self.source.ok_or_else(|| Error::judge("the package has no grader"))?;
        let key = Key::new(CACHE_KIND).add(source.digest()).add_debug(args).add(&input).finish();
        if let Some(answer) = self.engine.cache().read(CACHE_KIND, key) {
            return Ok(answer);
        }
        let program = match &mut self.program {
            Some(program) => program,
            unbuilt => {
                let built = self.engine.build(source).await;
                unbuilt.insert(built.map_err(|error| error.of_helper(&source.name))?)
            }
        };
        let call = Call {
            args: args.to_vec(),
            stdin: Data::bytes(input),
            output_mib: 8,
            ..Call::default()
        };
        let run = self.engine.execute(program, call).await?;
        let blame = |what: String| Error::judge(format!("the grader {} {what}", source.name));
        if let Some((_, cause)) = run.fault {
            return Err(blame(text::with_last_words(&format!("failed: {cause}"), &run.stderr)));
        }
        let output = run.stdout.head(4096)?;
        let answer = parse(&output).ok_or_else(|| {
            blame(format!(
                "printed `{}`, not a verdict and a score",
                text::one_line(output.trim_ascii(), 80)
            ))
        })?;
        self.engine.cache().write(CACHE_KIND, key, &answer);
        Ok(answer)
    }
}

fn parse(output: &[u8]) -> Option<(Verdict, f64)> {
    use Verdict::{Ac, Je, Mle, Ole, Rte, Tle, Wa};
    let words: Vec<_> = str::from_utf8(output).ok()?.split_whitespace().collect();
    let [code, score] = words[..] else {
        return None;
    };
    let verdict =
        [Ac, Wa, Tle, Rte, Mle, Ole, Je].into_iter().find(|verdict| verdict.code() == code)?;
    Some((verdict, score.parse().ok().filter(|score: &f64| score.is_finite())?))
}
