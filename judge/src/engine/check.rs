//! Asks a checker or an interactor, in the ICPC protocol or testlib's, and reads its word.

use judge_sandbox::{Entry, Stop};

use super::compare::{self, Comparison};
use super::decide::Word;
use super::descriptors::{Form, private_copy};
use super::facts::Allowance;
use super::program::Job;
use super::ran::Ran;
use super::{Judging, Program, blocking_if_large};
use crate::data::Data;
use crate::error::{Error, Result};
use crate::problem::{Protocol, Test};
use crate::report::{Award, Detail, Difference};
use crate::text;
use crate::verdict::Verdict;

const INPUT: &str = "testcase.in";
const ANSWER: &str = "testcase.ans";
const OUTPUT: &str = "testcase.out";
const FEEDBACK: &str = "feedback/";
const MAX_MESSAGE: u64 = 8 << 10;

/// What the checkers say of an output: AC, WA or JE.
pub(crate) struct Checked {
    pub verdict: Verdict,
    pub message: String,
    pub award: Option<Award>,
    pub detail: Detail,
}

/// A built checker or interactor.
pub(super) struct Referee {
    pub program: Program,
    pub protocol: Protocol,
    /// "checker" or "interactor".
    pub role: &'static str,
    /// Whether the problem has scores.
    pub is_scored: bool,
}

/// A referee's word, and all that came with it.
#[derive(Default)]
pub(super) struct Opinion {
    /// `None` if the judge stopped it.
    pub word: Option<Word>,
    pub whole_message: String,
    pub award: Option<Award>,
    pub queries: Option<u64>,
    pub difference: Option<Difference>,
    /// The referee's own, if it is broken.
    pub stderr: String,
    /// What it left for the next pass.
    pub next_input: Option<Data>,
    pub feedback: Vec<(String, Data)>,
    /// A testlib interactor's file for the checker.
    pub output: Option<Data>,
}

/// What a referee is told of one pass.
pub(super) struct Case<'a> {
    pub test: &'a Test,
    pub input: Data,
    pub feedback: Vec<(String, Data)>,
}

impl<'a> Case<'a> {
    pub fn first(test: &'a Test) -> Self {
        Self { test, input: test.input.clone(), feedback: Vec::new() }
    }
}

impl Judging<'_> {
    /// Runs the checkers of a problem that is not interactive on a given output.
    pub(crate) async fn check(&self, test: &Test, output: &Data) -> Checked {
        let opinion = async {
            let referees = self.referees().await?;
            let _slot = self.engine.slot().await;
            self.ask_checkers(&referees.checkers, &Case::first(test), output).await
        };
        let opinion = opinion.await.unwrap_or_else(|error| Opinion {
            word: Some(Word::Broken(error.to_string())),
            ..Opinion::default()
        });
        let (verdict, message) = super::decide::decide(super::decide::Facts {
            word: opinion.word.clone(),
            ..Default::default()
        });
        Checked { verdict, award: opinion.award, detail: opinion.into_detail(&message), message }
    }

    /// All must accept; the first that does not has the word.
    pub(super) async fn ask_checkers(
        &self,
        checkers: &[Referee],
        case: &Case<'_>,
        output: &Data,
    ) -> Result<Opinion> {
        if checkers.is_empty() {
            return compare_tokens(case.test, output).await;
        }
        let mut opinion = Opinion::default();
        for checker in checkers {
            let mut job = self.referee_job(checker, case).await?;
            match checker.protocol {
                Protocol::Icpc => job.stdin = Some(private_copy(output, Form::AsItIs).await?),
                Protocol::Testlib => job.place(OUTPUT, output, Form::AsItIs).await?,
            }
            let earlier_award = opinion.award;
            opinion = checker.read(&self.engine.run(&checker.program, job).await?)?;
            opinion.award = opinion.award.or(earlier_award);
            if !matches!(opinion.word, Some(Word::Accept(_))) {
                break;
            }
        }
        Ok(opinion)
    }

    pub(super) async fn referee_job(&self, referee: &Referee, case: &Case<'_>) -> Result<Job> {
        let limits = &self.limits;
        // It may pass on all that the solution printed, to the checker or to the next pass.
        let output_mib = limits.validation_output_mib.max(limits.output_mib);
        let mut job = Job::new(Allowance::new(
            limits.validation_time,
            limits.validation_memory_mib,
            output_mib,
        ));
        job.place(INPUT, &case.input, Form::Clean).await?;
        job.place(ANSWER, &case.test.answer, Form::Clean).await?;
        job.args.clone_from(&case.test.settings.checker_args);
        job.keep_folder = true;
        job.paths = match referee.protocol {
            Protocol::Icpc => vec![INPUT, ANSWER, FEEDBACK],
            Protocol::Testlib => vec![INPUT, OUTPUT, ANSWER],
        };
        job.entries.push((FEEDBACK.to_owned(), Entry::Folder));
        for (path, data) in &case.feedback {
            job.place(path, data, Form::AsItIs).await?;
        }
        Ok(job)
    }
}

async fn compare_tokens(test: &Test, output: &Data) -> Result<Opinion> {
    let comparison = Comparison::from_args(&test.settings.checker_args).map_err(Error::Judge)?;
    let (answer, output) = (test.answer.clone(), output.clone());
    let mismatch =
        blocking_if_large(output.size()?, move || compare::compare(&answer, &output, comparison))
            .await?;
    Ok(match mismatch {
        None => Opinion { word: Some(Word::Accept(String::new())), ..Opinion::default() },
        Some((message, difference)) => Opinion {
            word: Some(Word::Reject(message)),
            difference: Some(difference),
            ..Opinion::default()
        },
    })
}

impl Referee {
    pub fn read(&self, ran: &Ran<'_>) -> Result<Opinion> {
        if ran.usage.stop == Some(Stop::Asked) {
            return Ok(Opinion::default());
        }
        let mut opinion = Opinion::default();
        let accepted = match (self.protocol, ran.exit_code()) {
            (_, None) => Err(ran.fault().map_or_else(String::new, |fault| fault.message)),
            (Protocol::Icpc, Some(code)) => read_icpc(ran, code, &mut opinion)?,
            (Protocol::Testlib, Some(code)) => read_testlib(self, ran, code, &mut opinion)?,
        };
        let line = opinion.whole_message.lines().map(str::trim).rfind(|line| !line.is_empty());
        let line = line.map(|line| text::one_line(line, 300));
        opinion.word =
            Some(match accepted {
                Ok(true) => Word::Accept(line.unwrap_or_default()),
                Ok(false) => Word::Reject(line.unwrap_or_else(|| {
                    format!("rejected by the {}, which gave no reason", self.role)
                })),
                Err(cause) => {
                    opinion.stderr = ran.stderr();
                    Word::Broken(format!(
                        "the {} {} {cause}",
                        self.role,
                        text::one_line(&self.program.name, 100)
                    ))
                }
            });
        Ok(opinion)
    }
}

/// Whether it accepted, or how it left its protocol.
type Said = std::result::Result<bool, String>;

fn read_icpc(ran: &Ran<'_>, code: i32, opinion: &mut Opinion) -> Result<Said> {
    opinion.feedback = ran.files(|path| path.starts_with(FEEDBACK))?;
    let is_next =
        |(path, _): &mut (String, Data)| path.strip_prefix(FEEDBACK) == Some("nextpass.in");
    opinion.next_input = opinion.feedback.extract_if(.., is_next).map(|(_, data)| data).last();
    let file = |name: &str| {
        let (_, data) =
            opinion.feedback.iter().find(|(path, _)| path.strip_prefix(FEEDBACK) == Some(name))?;
        let bytes = data.head(MAX_MESSAGE).ok()?;
        Some(text::printable(bytes.trim_ascii()).replace("\\r\n", "\n"))
    };
    let messages = [file("judgemessage.txt"), file("teammessage.txt"), Some(ran.stderr())];
    opinion.whole_message =
        messages.into_iter().flatten().find(|message| !message.is_empty()).unwrap_or_default();
    opinion.queries = file("queries.txt").and_then(|count| count.parse().ok());

    let number = |name: &str, text: String| {
        let value = text.parse::<f64>().ok().filter(|value| value.is_finite());
        value.ok_or_else(|| {
            format!("wrote `{}` to {name}, which is no number", text::one_line(&text, 40))
        })
    };
    let award = match (file("score.txt"), file("score_multiplier.txt")) {
        (Some(_), Some(_)) => Err("wrote both score.txt and score_multiplier.txt".to_owned()),
        (Some(score), None) => number("score.txt", score).map(|score| Some(Award::Score(score))),
        (None, Some(factor)) => {
            number("score_multiplier.txt", factor).map(|factor| Some(Award::Multiplier(factor)))
        }
        (None, None) => Ok(None),
    };
    Ok(award.and_then(|award| {
        opinion.award = award;
        match code {
            42 => Ok(true),
            43 if opinion.next_input.is_some() => {
                Err("rejected the output but asked for another pass".to_owned())
            }
            43 => Ok(false),
            _ => Err(format!("exited with code {code}, not 42 or 43")),
        }
    }))
}

fn read_testlib(
    referee: &Referee,
    ran: &Ran<'_>,
    code: i32,
    opinion: &mut Opinion,
) -> Result<Said> {
    opinion.whole_message = ran.stderr().trim().to_owned();
    if referee.role == "interactor" {
        opinion.output = Some(
            ran.files(|path| path == OUTPUT)?.pop().map_or_else(Data::empty, |(_, data)| data),
        );
    }
    Ok(match code {
        0 => Ok(true),
        1 | 2 | 4 | 8 => Ok(false),
        3 => Err(format!(
            "reports a fault in the problem: {}",
            text::one_line(&opinion.whole_message, 300)
        )),
        7 => {
            let mut words =
                opinion.whole_message.split_whitespace().skip_while(|word| *word != "points");
            let points = words
                .nth(1)
                .and_then(|points| points.parse::<f64>().ok())
                .filter(|points| points.is_finite());
            opinion.award = points.map(Award::Score);
            // Where no score would show it, 0 points must not pass for right.
            points
                .map(|points| referee.is_scored || points > 0.0)
                .ok_or_else(|| "exited with code 7 but printed no `points`".to_owned())
        }
        _ => Err(format!("exited with code {code}, which testlib's protocol does not have")),
    })
}

impl Opinion {
    pub fn into_detail(self, message: &str) -> Detail {
        let adds_something =
            self.whole_message.trim() != message && self.whole_message != self.stderr;
        let checker_message = if adds_something { self.whole_message } else { String::new() };
        Detail {
            difference: self.difference,
            stderr: self.stderr,
            checker_message,
            ..Detail::default()
        }
    }
}
