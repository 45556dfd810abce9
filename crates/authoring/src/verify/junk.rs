//! Feeds junk to the checker or the interactor, to see whether it accepts it or crashes.

use futures_util::future::try_join_all;
use judge_engine::{BuildError, Dialogue, build};
use judge_model::{Award, Data, Key, Result, Source, Test, TestResult, Verdict};

use super::findings::{because, listed};
use super::{Audit, Finding, Kind};

const LARGEST_ANSWER: u64 = 1 << 20;
const HUGE_DIGITS: usize = 1 << 19;
const BINARY: &[u8] = b"\x00\xff\xfe\x01\x80\x1b\xc3\x28\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Junk {
    Empty,
    Binary,
    Huge,
    Truncated,
    TrailingText,
}

impl Junk {
    const ALL: [Self; 5] =
        [Self::Empty, Self::Binary, Self::Huge, Self::Truncated, Self::TrailingText];

    fn description(self) -> &'static str {
        match self {
            Self::Empty => "empty output",
            Self::Binary => "binary output",
            Self::Huge => "a number of half a million digits",
            Self::Truncated => "output that is cut short",
            Self::TrailingText => "text after the answer",
        }
    }

    /// `None` where this would be no junk, or the same as another.
    fn output(self, answer: &[u8]) -> Option<Vec<u8>> {
        let tokens = answer.trim_ascii();
        match self {
            Self::Empty => (!tokens.is_empty()).then(Vec::new),
            Self::Binary => Some(BINARY.to_vec()),
            Self::Huge => Some([&b"9".repeat(HUGE_DIGITS)[..], b"\n"].concat()),
            Self::Truncated => {
                let last_blank = tokens.iter().rposition(u8::is_ascii_whitespace)?;
                Some(tokens[..last_blank].to_vec())
            }
            Self::TrailingText => Some([answer, b"~trailing~ #text#\n"].concat()),
        }
    }

    /// A shell script that says it to an interactor, without starting another process.
    fn script(self) -> Option<String> {
        let body = match self {
            Self::Empty => "exit 0".to_owned(),
            Self::Binary => {
                let octal = BINARY.iter().map(|byte| format!("\\{byte:03o}"));
                format!("printf '{}'", octal.collect::<String>())
            }
            Self::Huge => {
                format!("n=9\nwhile [ ${{#n}} -lt {HUGE_DIGITS} ]; do n=$n$n; done\necho $n")
            }
            Self::Truncated => "printf '?'".to_owned(),
            Self::TrailingText => return None,
        };
        Some(format!("#!/bin/sh\n{body}\n"))
    }
}

/// The verdict on some junk, and the message with it.
type Said = (Verdict, String);

pub(super) async fn probe(audit: &Audit<'_>) -> Result<()> {
    if audit.problem.task.checkers.is_empty() && audit.problem.task.interactor().is_none() {
        return Ok(());
    }
    let memo = audit.memo("junk");
    let samples = samples(audit);
    let pairs =
        Junk::ALL.into_iter().flat_map(|junk| samples.iter().map(move |&test| (junk, test)));
    let attempts = pairs.map(async |(junk, test)| {
        let key = Key::new(junk.description()).add(audit.jury.session.test_key(test)?).finish();
        let said = memo.recall(key, async || feed(audit, junk, test).await);
        Result::<_>::Ok(said.await?.map(|said| (junk, test, said)))
    });
    let attempts = Vec::from_iter(try_join_all(attempts).await?.into_iter().flatten());
    for (verdict, kind, verb) in
        [(Verdict::Ac, Kind::JunkAccepted, "accepts"), (Verdict::Je, Kind::JunkCrash, "fails on")]
    {
        let mut hits = Vec::from_iter(attempts.iter().filter(|(_, _, said)| said.0 == verdict));
        hits.dedup_by_key(|(junk, ..)| *junk);
        if let Some((_, test, (_, message))) = hits.first() {
            let junk = listed(hits.iter().map(|(junk, ..)| junk.description()), "and");
            let predicate = format!("{verb} {junk} (on {}{})", test.name, because(message));
            audit.found(Finding::that(kind, &audit.checker_name(), predicate).on(&test.name));
        }
    }
    Ok(())
}

/// The first and the last test of a modest size, which tend to be the least alike.
fn samples<'a>(audit: &Audit<'a>) -> Vec<&'a Test> {
    let is_modest = |test: &&Test| test.answer.size().is_ok_and(|size| size <= LARGEST_ANSWER);
    let mut modest = audit.problem.task.tests.iter().filter(is_modest);
    modest.next().into_iter().chain(modest.next_back()).collect()
}

async fn feed(audit: &Audit<'_>, junk: Junk, test: &Test) -> Result<Option<Said>> {
    let TestResult { verdict, message, award, .. } = if audit.is_batch() {
        let Some(output) = junk.output(&audit.problem.task.text.read(&test.answer)?) else {
            return Ok(None);
        };
        audit.jury.session.check(test, &Data::bytes(output)).await
    } else {
        let Some(script) = junk.script() else {
            return Ok(None);
        };
        let program = match build(audit.engine, &Source::file("junk.sh", script)).await {
            Ok(program) => program,
            Err(BuildError::Failed(error)) => return Err(error),
            Err(_) => return Ok(None),
        };
        audit.jury.session.test(&program, test, Dialogue::Never).await
    };
    // Accepting with no points is how some checkers reject.
    let earns_nothing = matches!(award, Some(Award::Score(0.0) | Award::Multiplier(0.0)));
    Ok((verdict != Verdict::Ac || !earns_nothing).then_some((verdict, message)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_could_be_right_is_not_junk() {
        assert_eq!(Junk::Empty.output(b" \n"), None);
        assert_eq!(Junk::Empty.output(b"0\n").unwrap(), b"");
        // Half of a number may be within a tolerance, so only whole tokens are cut.
        assert_eq!(Junk::Truncated.output(b"0.50000\n"), None);
        assert_eq!(Junk::Truncated.output(b"2\n1 2\n").unwrap(), b"2\n1");
    }
}
