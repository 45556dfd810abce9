//! Reads what a referee said, in each of the protocols.

use std::io::{self, Read};

use judge_model::testlib::{self, Outcome};
use judge_model::{Award, Data, Explain, Result, text};

use super::{CheckerReport, FEEDBACK, OUTPUT, Referee, Role};
use crate::run::FinishedRun;

/// How much of a long message is kept from its start, and from its end.
const MESSAGE_PART: usize = 4 << 10;
/// testlib's own message has at most 32,000 bytes.
const TESTLIB_TAIL: u64 = 1 << 20;
const CMS_STOCK_TEXTS: [(&str, &str); 3] = [
    ("success", "Output is correct"),
    ("partial", "Output is partially correct"),
    ("wrong", "Output isn't correct"),
];
/// How the message of TPS's testlib starts when it reports a fault in the task, with a score of 0.
const CMS_FAILURE: &str = "Judge Failure";

/// Whether it accepted, or how it left its protocol.
type Said = std::result::Result<bool, String>;

pub(super) fn read_icpc(
    referee: &Referee,
    run: &FinishedRun<'_>,
    code: i32,
    report: &mut CheckerReport,
) -> Result<Said> {
    report.feedback = run.files(|path| path.starts_with(FEEDBACK))?;
    let is_next =
        |(path, _): &mut (String, Data)| path.strip_prefix(FEEDBACK) == Some("nextpass.in");
    report.next_input = report.feedback.extract_if(.., is_next).map(|(_, data)| data).last();
    let file = |name: &str| {
        let (_, data) =
            report.feedback.iter().find(|(path, _)| path.strip_prefix(FEEDBACK) == Some(name))?;
        // Only the jury's message may show which words the package looks for.
        let expected =
            if name == "judgemessage.txt" { &referee.expected_messages[..] } else { &[] };
        Some(excerpt(data.head(u64::MAX).ok()?.trim_ascii(), expected).replace("\\r\n", "\n"))
    };
    let messages = [file("judgemessage.txt"), file("teammessage.txt"), Some(run.stderr())];
    report.whole_message =
        messages.into_iter().flatten().find(|message| !message.is_empty()).unwrap_or_default();
    report.team_message = file("teammessage.txt").unwrap_or_default();
    report.queries = file("queries.txt").and_then(|count| count.parse().ok());

    let number = |name: &str, text: String| {
        let value = text.parse::<f64>().ok().filter(|value| value.is_finite());
        value.ok_or_else(|| {
            format!("wrote `{}` to {name}, which is not a number", text::one_line(&text, 40))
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
        report.award = award;
        match code {
            42 => Ok(true),
            43 if report.next_input.is_some() => {
                Err("rejected the output but asked for another pass".to_owned())
            }
            43 => Ok(false),
            0 | 1 => Err(format!(
                "exited with code {code}, not 42 or 43; if 0 accepts and 1 rejects, name the protocol `testlib`"
            )),
            _ => Err(format!("exited with code {code}, not 42 or 43")),
        }
    }))
}

/// The start and the end of a long message, and those of the expected texts that lie between.
fn excerpt(message: &[u8], expected: &[String]) -> String {
    let left_out = message.len().saturating_sub(2 * MESSAGE_PART);
    if left_out == 0 {
        return text::printable(message);
    }
    let [start, end] =
        [&message[..MESSAGE_PART], &message[MESSAGE_PART + left_out..]].map(text::printable);
    let lost = expected.iter().filter(|text| {
        !start.contains(*text)
            && !end.contains(*text)
            && memchr::memmem::find(message, text.as_bytes()).is_some()
    });
    let lost: String = lost.map(|text| format!(" {} …", text::printable(text))).collect();
    format!("{start}\n… {left_out} bytes left out …{lost}\n{end}")
}

pub(super) fn read_testlib(
    referee: &Referee,
    run: &FinishedRun<'_>,
    code: i32,
    report: &mut CheckerReport,
) -> Result<Said> {
    report.whole_message = run.stderr().trim().to_owned();
    if referee.role == Role::Interactor {
        report.output = Some(
            run.files(|path| path == OUTPUT)?.pop().map_or_else(Data::empty, |(_, data)| data),
        );
    }
    let (stderr, mut tail) = (&run.lease.stderr, Vec::new());
    let mut skipped = stderr.reader()?.take(stderr.size()?.saturating_sub(TESTLIB_TAIL));
    io::copy(&mut skipped, &mut io::sink())
        .and_then(|_| skipped.into_inner().read_to_end(&mut tail))
        .cannot("read a checker's message")?;
    Ok(match testlib::outcome(code, &String::from_utf8_lossy(&tail)) {
        Some(Outcome::Accepted | Outcome::Percent(100)) => Ok(true),
        Some(Outcome::Rejected | Outcome::Percent(0)) => Ok(false),
        Some(Outcome::Failed) => Err(format!(
            "reports a fault in the problem: {}",
            text::one_line(&report.whole_message, 300)
        )),
        Some(Outcome::Points(points)) => {
            report.award = Some(Award::Score(points));
            // Where no score would show it, 0 points must not pass for right.
            Ok(referee.is_scored || points > 0.0)
        }
        Some(Outcome::Percent(percent @ ..100)) => {
            report.award = Some(Award::Multiplier(f64::from(percent) / 100.0));
            Ok(referee.is_scored)
        }
        Some(Outcome::Percent(percent)) => {
            Err(format!("gave _pc({percent}), which is not a percentage; use quitp for points"))
        }
        None if code == 7 => Err("exited with code 7 but printed no number of `points`".to_owned()),
        None => Err(format!("exited with code {code}, which testlib's protocol does not have")),
    })
}

pub(super) fn read_cms(
    referee: &Referee,
    run: &FinishedRun<'_>,
    code: i32,
    report: &mut CheckerReport,
) -> Result<Said> {
    if code != 0 {
        return Ok(Err(format!("exited with code {code}")));
    } else if referee.leaves_verdict_to_checker {
        return Ok(Ok(true));
    }
    let stderr = run.stderr().replace("\\r\n", "\n");
    let mut lines = stderr.lines().map(str::trim);
    let first = lines.next().unwrap_or_default();
    let asked = first.strip_prefix("translate:").map(str::trim);
    let stock = CMS_STOCK_TEXTS.iter().find(|(code, _)| Some(*code) == asked);
    let lines = lines.map(|line| line.strip_prefix("ADMIN_MESSAGE:").unwrap_or(line).trim());
    let first = stock.map_or(first, |(_, text)| text);
    let lines = Vec::from_iter([first].into_iter().chain(lines).filter(|line| !line.is_empty()));
    report.whole_message = lines.join(": ");
    if first.starts_with(CMS_FAILURE) {
        report.gives_up = true;
        let words = text::one_line(&report.whole_message, 300);
        return Ok(Err(format!("reports a fault in the problem: {words}")));
    }
    // CMS shows contestants this line, and no other.
    first.clone_into(&mut report.team_message);
    let printed = run.stdout.head(1000)?;
    let printed = String::from_utf8_lossy(&printed);
    let score = printed.lines().next().unwrap_or_default().trim();
    Ok(match score.parse::<f64>() {
        Ok(0.0) => Ok(false),
        Ok(1.0) => Ok(true),
        Ok(share @ 0.0..1.0) => {
            report.award = Some(Award::Multiplier(share));
            Ok(referee.is_scored)
        }
        _ if score.is_empty() => Err("printed no score".to_owned()),
        _ => Err(format!(
            "printed `{}`, which is not a score from 0 to 1",
            text::one_line(score, 40)
        )),
    })
}
