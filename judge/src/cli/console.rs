//! The terminal: results on stdout, progress and warnings on stderr.

use std::collections::HashSet;
use std::fmt::Display;
use std::io;
use std::io::{IsTerminal, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use judge_engine::Event;
use judge_model::{lock, text};
use serde::Serialize;

#[derive(Clone, Default)]
pub(super) struct Console {
    /// Stdout is kept for one JSON document.
    pub json: bool,
    shows_progress: bool,
    bar: Arc<Mutex<Option<ProgressBar>>>,
    warned: Arc<Mutex<HashSet<String>>>,
    stdout_failure: Arc<Mutex<Option<io::Error>>>,
}

impl Console {
    pub(super) fn new(json: bool) -> Self {
        Self { json, shows_progress: io::stderr().is_terminal(), ..Self::default() }
    }

    /// Prints a line of results, except under `--json`. Text from programs,
    /// packages and file names must have gone through [`text::printable`].
    pub(super) fn line(&self, line: impl Display) {
        if !self.json {
            let line = format!("{line}\n");
            self.above_bar(|| self.note_failure(anstream::stdout().write_all(line.as_bytes())));
        }
    }

    /// Prints the command's one document, only under `--json`.
    pub(super) fn document(&self, document: &impl Serialize) {
        if self.json {
            self.end_progress();
            let mut out = std::io::BufWriter::new(std::io::stdout().lock());
            let written = serde_json::to_writer(&mut out, document).map_err(io::Error::from);
            self.note_failure(written.and_then(|()| writeln!(out)).and_then(|()| out.flush()));
        }
    }

    /// Passes on what a program wrote: the very bytes, but escaped for a terminal.
    pub(super) fn relay(&self, stdout: &[u8], stderr: &[u8]) {
        fn relay(bytes: &[u8], mut to: impl Write + IsTerminal) -> io::Result<()> {
            if !to.is_terminal() {
                return to.write_all(bytes).and_then(|()| to.flush());
            }
            text::printable(bytes).lines().try_for_each(|line| writeln!(to, "{line}"))
        }
        self.end_progress();
        self.note_failure(relay(stdout, io::stdout()));
        let _ = relay(stderr, io::stderr());
    }

    /// Why results were lost on their way to stdout, if any were.
    pub(super) fn stdout_failure(&self) -> Option<io::Error> {
        lock(&self.stdout_failure).take()
    }

    /// A reader that has had enough, as under `| head`, is no failure.
    fn note_failure(&self, written: io::Result<()>) {
        if let Some(error) = written.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe)
        {
            lock(&self.stdout_failure).get_or_insert(error);
        }
    }

    /// A line on stderr that is neither a result nor a warning.
    pub(super) fn note(&self, message: &str) {
        self.above_bar(|| drop(writeln!(anstream::stderr(), "{}", text::printable(message))));
    }

    pub(super) fn warn(&self, message: &str) {
        if lock(&self.warned).insert(message.to_owned()) {
            self.labelled("warning", AnsiColor::Yellow, message);
        }
    }

    /// Lets each warning be shown once more.
    pub(super) fn forget_warnings(&self) {
        lock(&self.warned).clear();
    }

    pub(super) fn error(&self, message: &str) {
        self.end_progress();
        self.labelled("error", AnsiColor::Red, message);
    }

    /// Shows a bar with the time left on a terminal, or a spinner if `total` is 0.
    pub(super) fn progress(&self, label: &str, done: u64, total: u64) {
        if !self.shows_progress {
            return;
        }
        let mut slot = lock(&self.bar);
        let bar = slot.get_or_insert_with(|| {
            let bar = ProgressBar::no_length();
            bar.enable_steady_tick(Duration::from_millis(100));
            bar
        });
        // A step within counted work, such as compiling, must not reset the time left.
        if total == 0 && bar.length().is_some_and(|length| bar.position() < length) {
            return;
        }
        if bar.length() != Some(total) {
            let template = match total {
                0 => "{spinner} {wide_msg}",
                _ => "{bar:24} {pos}/{len}, {eta} left  {wide_msg}",
            };
            bar.set_style(
                ProgressStyle::with_template(template)
                    .unwrap_or_else(|_| ProgressStyle::default_bar()),
            );
            bar.set_length(total);
            bar.reset();
        }
        bar.set_message(text::one_line(label, 120));
        bar.set_position(done);
    }

    pub(super) fn end_progress(&self) {
        if let Some(bar) = lock(&self.bar).take() {
            bar.finish_and_clear();
        }
    }

    pub(super) fn event(&self, event: Event) {
        match event {
            Event::Warning(message) => self.warn(&message),
            Event::Note(line) => self.note(&line),
            Event::Progress { label, done, total } => self.progress(&label, done, total),
            _ => {}
        }
    }

    fn labelled(&self, label: &str, colour: AnsiColor, message: &str) {
        let style = Style::new().bold().fg_color(Some(colour.into()));
        let message = text::printable(message);
        self.above_bar(|| drop(writeln!(anstream::stderr(), "{style}{label}:{style:#} {message}")));
    }

    fn above_bar(&self, print: impl FnOnce()) {
        match &*lock(&self.bar) {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}
