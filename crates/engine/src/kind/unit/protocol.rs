//! What a framework's harness reads and reports.
//!
//! It reads a secret and then `INDEX\tINPUT` for each test, a line each. It answers with lines
//! `SECRET\tINDEX\tEVENT\tCPU_MS\tMESSAGE\tDETAIL`. Within a field, U+001F is a line break.
//!
//! A test begins with the event `start` and ends with `pass`, `fail`, `timeout` or `error`. Between
//! them may come `score`, `advice`, `check` and `cause`, each with its value as the message. `broken` says
//! that the machine lacks something.
//!
//! A harness whose output the submission could read back never writes the secret. In its place
//! stands the SHA-256, in hexadecimal, of the rest of the line followed by the secret.

use std::hash::{BuildHasher, RandomState};

use judge_model::{Advice, Award, Check, Data, Error, Key, Result, Test, Verdict, text};
use serde::Deserialize;
use serde::de::IntoDeserializer;
use sha2::{Digest, Sha256};

const BREAK: u8 = 0x1f;
const MAX_DETAIL_BYTES: usize = 6000;

pub(super) struct Order {
    secret: String,
    pub data: Data,
}

/// All that one run reported.
#[derive(Default)]
pub(super) struct Answer {
    pub endings: Vec<Ending>,
    /// The test that had started and not ended.
    pub unfinished: Option<usize>,
}

pub(super) struct Ending {
    pub test: usize,
    pub verdict: Verdict,
    pub cpu_ms: f64,
    pub message: String,
    pub detail: String,
    pub award: Option<Award>,
    pub advice: Option<Advice>,
    pub cause: Option<Cause>,
    pub check: Option<Check>,
}

impl Ending {
    pub(super) fn new(test: usize, verdict: Verdict) -> Self {
        let (message, detail) = (String::new(), String::new());
        let (award, advice, cause, check) = (None, None, None, None);
        Self { test, verdict, cpu_ms: 0.0, message, detail, award, advice, cause, check }
    }
}

/// In a sealed run, what may explain why a test does not end as it did in one process.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Cause {
    /// Nothing: the test only compares what functions return, and that was plain data.
    PlainValues,
    /// The submission gave the test a value that equals whatever it is compared with.
    EqualsAnything,
    OwnObject,
    ImportsTests,
    /// The test never reached the submission.
    Untouched,
}

impl Order {
    pub(super) fn new(tests: &[Test], indices: &[usize]) -> Result<Self> {
        let random = || RandomState::new().hash_one(0);
        let secret = Key::new("secret").add_value([random(), random()]).finish().to_string();
        let mut order = format!("{secret}\n").into_bytes();
        for &index in indices {
            let input = tests[index].input.head(u64::MAX)?.into_iter();
            order.extend(format!("{index}\t").bytes());
            order.extend(input.map(|byte| if byte == b'\n' { BREAK } else { byte }));
            order.push(b'\n');
        }
        Ok(Self { secret, data: Data::bytes(order) })
    }

    /// Takes the first ending of each test that was asked for. `indices` is sorted.
    pub(super) fn read(&self, said: &[u8], indices: &[usize]) -> Result<Answer> {
        let (mut answer, mut has_ended) = (Answer::default(), vec![false; indices.len()]);
        let (mut award, mut advice, mut cause, mut check) = (None, None, None, None);
        for line in said.split(|&byte| byte == b'\n') {
            let Some(event) = Event::of(line, &self.secret) else { continue };
            let Event { test, kind, cpu_ms, message, detail } = event;
            if kind == b"broken" {
                return Err(Error::judge(message));
            }
            let Some(place) = indices.binary_search(&test).ok().filter(|&at| !has_ended[at]) else {
                continue;
            };
            match kind {
                b"start" => answer.unfinished = Some(test),
                b"score" => {
                    award =
                        message.parse().ok().filter(|it: &f64| it.is_finite()).map(Award::Score);
                }
                b"advice" => advice = named(&message),
                b"check" => check = named(&message),
                b"cause" => cause = named(&message),
                _ => {
                    let verdict = match kind {
                        b"pass" => Verdict::Ac,
                        b"fail" => Verdict::Wa,
                        b"timeout" => Verdict::Tle,
                        _ => Verdict::Rte,
                    };
                    let (award, advice, cause) = (award.take(), advice.take(), cause.take());
                    let check = check.take();
                    let ending = Ending {
                        test,
                        verdict,
                        cpu_ms,
                        message,
                        detail,
                        award,
                        advice,
                        cause,
                        check,
                    };
                    answer.endings.push(ending);
                    answer.unfinished = None;
                    has_ended[place] = true;
                }
            }
        }
        Ok(answer)
    }
}

fn named<'a, T: Deserialize<'a>>(name: &'a str) -> Option<T> {
    T::deserialize(IntoDeserializer::<serde::de::value::Error>::into_deserializer(name)).ok()
}

struct Event<'a> {
    test: usize,
    kind: &'a [u8],
    cpu_ms: f64,
    message: String,
    detail: String,
}

impl<'a> Event<'a> {
    fn of(line: &'a [u8], secret: &str) -> Option<Self> {
        let (proof, rest) = line.split_at(line.iter().position(|&byte| byte == b'\t')?);
        let signature = || {
            let hash = Sha256::new().chain_update(rest).chain_update(secret).finalize();
            String::from_iter(hash.iter().map(|byte| format!("{byte:02x}")))
        };
        if proof != secret.as_bytes() && proof != signature().as_bytes() {
            return None;
        }
        let mut fields = rest.splitn(6, |&byte| byte == b'\t');
        let mut next = || fields.next();
        let (_, test, kind, cpu_ms) = (next()?, next()?, next()?, next()?);
        let unescaped = |field: &[u8]| {
            let bytes = field.iter().take(MAX_DETAIL_BYTES);
            Vec::from_iter(bytes.map(|&byte| if byte == BREAK { b'\n' } else { byte }))
        };
        Some(Self {
            test: str::from_utf8(test).ok()?.parse().ok()?,
            kind,
            cpu_ms: f64::from(str::from_utf8(cpu_ms).ok()?.parse::<u32>().ok()?),
            message: text::one_line(unescaped(next()?), 300),
            detail: text::printable(unescaped(next()?)),
        })
    }
}
