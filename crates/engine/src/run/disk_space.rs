//! Failures that a full disk may have caused. Without namespaces, a run's working folder lies in
//! the machine's temporary folder.

use judge_model::{Verdict, text};
use judge_sandbox::Usage;

/// With less than this, a write was probably refused, whatever the program made of that.
const FULL_BYTES: u64 = 64 << 10;
/// With less than this, a program can fill the disk and empty it again between two polls.
const LOW_BYTES: u64 = 8 << 20;

/// Words to follow a run's end, if the disk rather than the program may be to blame for it.
/// `verdict` is AC for a run that shows no fault.
pub(super) fn cause(verdict: Verdict, usage: &Usage) -> Option<String> {
    let free = usage.free_disk_bytes?;
    let needed = match verdict {
        Verdict::Ac => FULL_BYTES,
        Verdict::Wa | Verdict::Rte | Verdict::Ile => LOW_BYTES,
        _ => return None,
    };
    (free < needed).then(|| {
        format!(
            ", perhaps because the temporary folder's disk has only {} free; \
             make room or set TMPDIR, and judge again",
            text::kibibytes(free >> 10)
        )
    })
}

/// Turns a failure into JE if the disk may have caused it. A program need not notice a failed write.
pub(crate) fn blame_full_disk(verdict: &mut Verdict, message: &mut String, usage: &Usage) {
    if *verdict != Verdict::Ac
        && let Some(cause) = cause(*verdict, usage)
    {
        *verdict = Verdict::Je;
        message.push_str(&cause);
    }
}
