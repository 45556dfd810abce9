//! Finds out whether a deadlocked solution has printed something that it did not flush.
//!
//! The end of its input makes most programs exit and flush. But a program that
//! read once too often may also go on to print something new, so the late
//! output counts only if it can be shown to be older than the deadlock.

use std::time::Duration;

use judge_model::{Error, Result};
use judge_sandbox::{Exit, Timestamp};

use super::wiring::Wiring;
use crate::kind::dialogue::Side;
use crate::language::Buffer;

/// How long the solution gets to exit and flush.
const LAST_WORDS: Duration = Duration::from_millis(500);
const MAX_LINE: usize = 4096;

pub(super) enum Unflushed {
    Line(Vec<u8>),
    /// Its source never flushes, and what that holds back cannot be seen.
    Everything,
    Nothing,
    Unknown,
}

pub(super) async fn find(
    solution: &mut Side<'_>,
    interactor: &mut Side<'_>,
    wiring: &mut Wiring<'_, '_>,
) -> Result<Unflushed> {
    let buffer = solution.program.runtime.buffer;
    if buffer == Buffer::Absent {
        return Ok(Unflushed::Nothing);
    }
    let unknown =
        if buffer == Buffer::NeverFlushed { Unflushed::Everything } else { Unflushed::Unknown };
    let memory = if buffer == Buffer::Pieces { None } else { solution.memory().await? };
    // An interrupt ends Python where it waits, before it can print anything new.
    let mut open_input =
        (buffer == Buffer::Pieces).then(|| wiring.hold_solution_input()).transpose()?;
    interactor.kill().await?;
    let mut last_words = wiring.last_words()?;
    if open_input.is_some() {
        solution.interrupt().await?;
    }
    let interrupted = Timestamp::now();

    let mut late = Vec::new();
    let listen = async {
        while !late.contains(&b'\n') && late.len() < MAX_LINE && solution.ended.is_none() {
            tokio::select! {
                biased;
                read = last_words.read(&mut late) => read?,
                ended = solution.update() => drop(ended?),
            }
            // It caught the interrupt, or reads in another thread.
            open_input.take_if(|_| solution.still.is_some_and(|still| still.since > interrupted));
        }
        Ok::<_, Error>(())
    };
    tokio::time::timeout(LAST_WORDS, listen).await.unwrap_or(Ok(()))?;
    last_words.read_ready(&mut late);

    let Some(line) =
        late.split_inclusive(|&byte| byte == b'\n').find(|line| !line.trim_ascii().is_empty())
    else {
        let has_flushed = solution.ended.as_ref().is_some_and(|run| match run.usage.exit {
            Exit::Code(_) => matches!(buffer, Buffer::Plain | Buffer::Pieces),
            Exit::Signal(signal) => {
                buffer == Buffer::Pieces && signal == rustix::process::Signal::INT.as_raw()
            }
        });
        return Ok(if has_flushed { Unflushed::Nothing } else { unknown });
    };
    let is_older = match memory {
        Some(memory) => Some(holds(&memory.head(u64::MAX)?, line)),
        None => (buffer == Buffer::Pieces).then_some(true),
    };
    Ok(match is_older {
        Some(true) => Unflushed::Line(line.trim_ascii().to_vec()),
        // Anything older would have come out first.
        Some(false) if buffer == Buffer::Plain => Unflushed::Nothing,
        _ => unknown,
    })
}

/// As it is, or in UTF-16, as the JVM's writers keep it.
fn holds(memory: &[u8], line: &[u8]) -> bool {
    let text = String::from_utf8_lossy(line);
    let wide = Vec::from_iter(text.encode_utf16().flat_map(u16::to_ne_bytes));
    [line, &wide].iter().any(|form| memchr::memmem::find(memory, form).is_some())
}
