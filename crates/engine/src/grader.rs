//! Runs a legacy package's own grader.

use judge_model::{Data, Error, Key, Result, Source, Verdict, text};

use crate::build::{BuildError, build};
use crate::engine::Engine;
use crate::execute::{Call, execute};

const KIND: &str = "grades";

/// The verdict and score that it gives for these lines of results.
pub(crate) async fn ask(
    engine: &Engine,
    grader: Option<&Source>,
    args: Vec<String>,
    input: String,
) -> Result<(Verdict, f64)> {
    let source = grader.ok_or_else(|| Error::judge("the package has no grader"))?;
    let key = Key::new(KIND).add(source.digest()).add_value((&args, &input)).finish();
    if let Some(answer) = engine.store().read(KIND, key) {
        return Ok(answer);
    }
    let blame = |what: String| Error::judge(format!("the grader {} {what}", source.name));
    let program = build(engine, source).await.map_err(|error| match error {
        // A report's message has one line, so it takes the compiler's words on that one.
        BuildError::Compile(words) => {
            let words = Vec::from_iter(words.output.split_whitespace()).join(" ");
            blame(format!("does not compile: {}", text::one_line(words, 400)))
        }
        other => other.of_helper(&source.name),
    })?;
    let call = Call { args, stdin: Data::bytes(input), output_mib: 8, ..Call::default() };
    let run = execute(engine, &program, call).await?;
    if let Some((_, cause)) = run.fault {
        return Err(blame(text::with_last_words(&format!("failed: {cause}"), &run.stderr)));
    }
    let output = run.stdout.head(4096)?;
    let answer = parse(&output).ok_or_else(|| {
        let said = text::one_line(output.trim_ascii(), 80);
        blame(format!("printed `{said}`, not a verdict and a score"))
    })?;
    engine.store().write(KIND, key, &answer);
    Ok(answer)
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
