//! What a testlib checker or interactor means by its exit code and its last message.
//!
//! The code alone is not enough: `_pc(N)` exits with N, as do the other outcomes.
//! `adapter/output_validator.sh` in `judge-formats` reads the same way.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Accepted,
    Rejected,
    /// It blames the problem.
    Failed,
    /// From `quitp`.
    Points(f64),
    /// From `_pc`.
    Percent(u32),
}

const POINTS: &str = "points ";
const PARTIAL: &str = "partially correct (";

/// `None` if it has left the protocol.
pub fn outcome(code: i32, stderr: &str) -> Option<Outcome> {
    let (plain, openings): (_, &[&str]) = match code {
        0 => (Some(Outcome::Accepted), &["ok "]),
        1 | 2 | 4 | 8 => {
            (Some(Outcome::Rejected), &["wrong answer ", "wrong output format ", "unexpected eof "])
        }
        3 => (Some(Outcome::Failed), &["FAIL "]),
        _ => (None, &[]),
    };
    let at_start = |line: &str| {
        if openings.iter().any(|opening| line.starts_with(opening)) {
            plain
        } else {
            award(code, line)
        }
    };
    // Debugging output may lack its newline. A rejection may quote the solution, so it is not searched.
    let within = |line: &str| {
        let mut starts = line.match_indices('p').filter(|_| code == 0 || plain.is_none());
        starts.find_map(|(start, _)| award(code, &line[start..]))
    };
    let lines = || stderr.lines().rev();
    lines().find_map(at_start).or_else(|| lines().find_map(within)).or(plain)
}

/// The points or percentage at the start of the text, if testlib would exit with this code after it.
fn award(code: i32, text: &str) -> Option<Outcome> {
    if let Some(rest) = text.strip_prefix(POINTS).filter(|_| code == 7) {
        let points = rest.split_ascii_whitespace().next()?.parse().ok();
        return points.filter(|points: &f64| points.is_finite()).map(Outcome::Points);
    }
    let rest = text.strip_prefix(PARTIAL)?;
    let (digits, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    let percent: u32 = digits.parse().ok().filter(|_| rest.starts_with(')'))?;
    ((percent % 256) as i32 == code).then_some(Outcome::Percent(percent))
}

#[cfg(test)]
mod tests {
    use Outcome::*;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_last_message_that_fits_the_code_decides() {
        for (code, stderr, expected) in [
            (0, "", Some(Accepted)),
            (0, "ok so far\npartially correct (0) none\n", Some(Percent(0))),
            (0, "1 2 3 partially correct (0) \n", Some(Percent(0))),
            (0, "ok found partially correct (0)\n", Some(Accepted)),
            (1, "partially correct (1) \n", Some(Percent(1))),
            (1, "found partially correct (1)\n", Some(Rejected)),
            (1, "wrong answer found\npartially correct (99)\n", Some(Rejected)),
            (3, "FAIL no answer\n", Some(Failed)),
            (7, "partially correct (7) points 3\n", Some(Percent(7))),
            (7, "points 9\npoints 2.5 of\nthe points 4\n", Some(Points(2.5))),
            (7, "n=3 points 2 for points 4\n", Some(Points(2.0))),
            (7, "points points_info=x\n", None),
            (7, "points inf\n", None),
            (50, "wrong answer\n", None),
        ] {
            assert_eq!(outcome(code, stderr), expected, "{code} {stderr:?}");
        }
    }

    proptest! {
        #[test]
        fn no_earlier_or_quoted_text_changes_the_outcome(
            before in r"(ok |points |partially correct \(|wrong answer |FAIL |[0-9]{1,12}|[-)é.e \n]){0,12}",
            quoted in r"(ok |points |partially correct \(|[0-8]|[)é ]){0,8}",
            number in 0_u32..300,
        ) {
            for (code, message, expected) in [
                (0, "ok".to_owned(), Accepted),
                (1, "wrong answer".to_owned(), Rejected),
                (2, "wrong output format".to_owned(), Rejected),
                (3, "FAIL".to_owned(), Failed),
                (7, format!("points {number}.5"), Points(f64::from(number) + 0.5)),
                (number as i32 % 256, format!("partially correct ({number})"), Percent(number)),
            ] {
                let stderr = format!("{before}\n{message} {quoted}\n");
                prop_assert_eq!(outcome(code, &stderr), Some(expected));
                prop_assert!(outcome(code, &before).is_some() || code > 4);
            }
        }
    }
}
