//! What the tester has said so far: a line of JSON for each event, on a descriptor that only it has.

use std::os::unix::fs::FileExt;
use std::time::Duration;

use judge_model::{Data, Detail, Explain, Result, TestResult, Verdict, text};
use serde::Deserialize;

use crate::run::lacks_library;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Event {
    /// Unless `total_seconds` is 0, the test has steps, which may take that long together.
    Start {
        test: usize,
        total_seconds: u32,
    },
    /// The submission's file has run to its end.
    Loaded(()),
    /// The time limit starts anew, and is at least so many seconds.
    Step(f64),
    /// The tester has spent so many more seconds on packing the tests' own arguments.
    Work(f64),
    Result(Box<Said>),
    Lost(Loss),
    Broken(String),
    Crashed(String),
}

#[derive(Deserialize)]
struct Said {
    verdict: Verdict,
    #[serde(default)]
    message: String,
    #[serde(flatten)]
    detail: Detail,
}

/// The submission did not answer.
#[derive(Default, Deserialize)]
pub(super) struct Loss {
    /// Empty if its side of the channel was closed.
    pub cause: String,
    pub input: String,
}

pub(super) struct Log {
    file: Data,
    offset: u64,
    pub results: Vec<(usize, TestResult)>,
    /// The test that has started, and has no result.
    pub current: Option<usize>,
    /// Grows whenever the time limit starts anew.
    pub step: u64,
    pub least_step_time: Duration,
    pub total_time: Option<Duration>,
    /// The tester's time in packing arguments, in the current step and in the current test.
    pub step_work: Duration,
    pub test_work: Duration,
    pub is_loaded: bool,
    pub loss: Option<Loss>,
    /// Why the problem's own code cannot run.
    pub broken: Option<String>,
    /// An error in the tester itself.
    pub crashed: Option<String>,
}

impl Log {
    pub(super) fn new(file: Data) -> Self {
        Self {
            file,
            offset: 0,
            results: Vec::new(),
            current: None,
            step: 0,
            least_step_time: Duration::ZERO,
            total_time: None,
            step_work: Duration::ZERO,
            test_work: Duration::ZERO,
            is_loaded: false,
            loss: None,
            broken: None,
            crashed: None,
        }
    }

    /// Takes in the lines that are new and whole.
    pub(super) fn read(&mut self) -> Result<()> {
        let Data::Open(file) = &self.file else { return Ok(()) };
        let mut bytes = vec![0; self.file.size()?.saturating_sub(self.offset) as usize];
        file.read_exact_at(&mut bytes, self.offset).cannot("read the tests' results")?;
        for line in bytes.split_inclusive(|&byte| byte == b'\n').filter(|it| it.ends_with(b"\n")) {
            self.offset += line.len() as u64;
            // Other lines are the interpreter's, from before the tester began.
            if let Ok(event) = serde_json::from_slice(line) {
                self.take(event);
            }
        }
        Ok(())
    }

    fn take(&mut self, event: Event) {
        match event {
            Event::Start { test, total_seconds } => {
                self.current = Some(test);
                self.step += 1;
                self.least_step_time = Duration::ZERO;
                (self.step_work, self.test_work) = (Duration::ZERO, Duration::ZERO);
                self.total_time =
                    (total_seconds > 0).then(|| Duration::from_secs(total_seconds.into()));
            }
            Event::Loaded(()) => self.is_loaded = true,
            Event::Step(seconds) => {
                self.step += 1;
                self.least_step_time = Duration::try_from_secs_f64(seconds).unwrap_or_default();
                self.step_work = Duration::ZERO;
            }
            Event::Work(seconds) => {
                let work = Duration::try_from_secs_f64(seconds).unwrap_or_default();
                self.step_work = self.step_work.saturating_add(work);
                self.test_work = self.test_work.saturating_add(work);
            }
            Event::Result(said) => {
                self.step += 1;
                self.results.extend(self.current.take().map(|test| (test, said.into_result())));
            }
            Event::Lost(loss) => self.loss = Some(loss),
            Event::Broken(cause) => self.broken = Some(cause),
            Event::Crashed(cause) => self.crashed = Some(cause),
        }
    }
}

impl Said {
    fn into_result(self) -> TestResult {
        let mut result = TestResult::unrun("", self.verdict, text::one_line(self.message, 300));
        let Detail { input, expected, output, stderr, .. } = self.detail;
        let [input, expected, output] =
            [input, expected, output].map(|it| text::excerpt(it.as_bytes()));
        result.unsure = lacks_library(&stderr);
        let detail = Detail {
            input,
            expected,
            output,
            stderr: text::printable(stderr),
            ..Detail::default()
        };
        result.detail = (detail != Detail::default()).then(|| Box::new(detail));
        result
    }
}
