//! The dialogue in the ICPC form, within a fixed size.

use std::collections::VecDeque;

use judge_model::text;

const HEX_BYTES_PER_LINE: usize = 32;

/// One direction of one channel.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Speaker {
    is_solution: bool,
    /// Which of several processes is at the solution's end.
    process: Option<usize>,
    /// A manager's channel need not carry text.
    may_be_binary: bool,
}

impl Speaker {
    pub(crate) const INTERACTOR: Self =
        Self { is_solution: false, process: None, may_be_binary: false };
    pub(crate) const SOLUTION: Self = Self { is_solution: true, ..Self::INTERACTOR };

    pub(crate) fn over_fifo(is_solution: bool, process: Option<usize>) -> Self {
        Self { is_solution, process, may_be_binary: true }
    }
}

pub(crate) struct Transcript {
    lines: VecDeque<String>,
    bytes: usize,
    skipped: u64,
    max_lines: usize,
    max_line_chars: usize,
    unfinished: Option<(Speaker, Vec<u8>)>,
    /// Those that have said something that is no text, and are shown in hex from then on.
    binary: Vec<Speaker>,
    pub has_referee_spoken: bool,
}

impl Transcript {
    const MAX_BYTES: usize = 16 << 20;

    pub(crate) fn whole() -> Self {
        Self::keeping(500_000, 100_000)
    }

    pub(crate) fn tail() -> Self {
        Self::keeping(10, 200)
    }

    fn keeping(max_lines: usize, max_line_chars: usize) -> Self {
        Self {
            lines: VecDeque::new(),
            bytes: 0,
            skipped: 0,
            max_lines,
            max_line_chars,
            unfinished: None,
            binary: Vec::new(),
            has_referee_spoken: false,
        }
    }

    pub(super) fn record(&mut self, speaker: Speaker, bytes: &[u8]) {
        if bytes.is_empty() {
            return;
        }
        self.has_referee_spoken |= !speaker.is_solution;
        if self.unfinished.as_ref().is_some_and(|(other, _)| *other != speaker) {
            self.end_line();
        }
        if speaker.may_be_binary && !self.binary.contains(&speaker) && !is_text(bytes) {
            self.binary.push(speaker);
        }
        if self.binary.contains(&speaker) {
            for &byte in bytes {
                let (_, line) = self.unfinished.get_or_insert((speaker, Vec::new()));
                line.push(byte);
                if line.len() >= HEX_BYTES_PER_LINE {
                    self.end_line();
                }
            }
            return;
        }
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let (_, line) = self.unfinished.get_or_insert((speaker, Vec::new()));
            let room = (4 * self.max_line_chars + 4).saturating_sub(line.len());
            line.extend(piece.iter().take(room));
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
    }

    /// The solution's last line, if it is the last of all and has no newline.
    pub(crate) fn open_line(&self) -> Option<&[u8]> {
        let (_, line) = self.unfinished.as_ref().filter(|open| open.0.is_solution)?;
        Some(line)
    }

    pub(crate) fn clear(&mut self) {
        *self = Self::keeping(self.max_lines, self.max_line_chars);
    }

    pub(crate) fn next_pass(&mut self) {
        self.end_line();
        self.push("---".to_owned());
    }

    /// The lines, and how many earlier ones were dropped.
    pub(crate) fn finish(mut self) -> (Vec<String>, u64) {
        self.end_line();
        (self.lines.into(), self.skipped)
    }

    fn end_line(&mut self) {
        let Some((speaker, line)) = self.unfinished.take() else { return };
        let shown = if self.binary.contains(&speaker) {
            let word = |word: &[u8]| word.iter().map(|byte| format!("{byte:02x}")).collect();
            format!("hex {}", line.chunks(4).map(word).collect::<Vec<String>>().join(" "))
        } else {
            let line = line.strip_suffix(b"\n").unwrap_or(&line);
            text::one_line(line.strip_suffix(b"\r").unwrap_or(line), self.max_line_chars)
        };
        let process = speaker.process.map(|process| format!("{process}: ")).unwrap_or_default();
        self.push(format!("{}{process}{shown}", if speaker.is_solution { '>' } else { '<' }));
    }

    fn push(&mut self, line: String) {
        self.bytes += line.len();
        self.lines.push_back(line);
        while self.lines.len() > self.max_lines || self.bytes > Self::MAX_BYTES {
            self.bytes -= self.lines.pop_front().map_or(self.bytes, |line| line.len());
            self.skipped += 1;
        }
    }
}

/// The last character may be cut short.
fn is_text(bytes: &[u8]) -> bool {
    !str::from_utf8(bytes).is_err_and(|error| error.error_len().is_some())
        && bytes.iter().all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace())
}
