//! Says which runs bound the time limit, and what limits would do.

use judge_formats::problem::TimedRun;
use judge_model::text::{self, millis};

use super::table::wrapped;
use crate::cli::render::{BOLD, styled};
use judge_authoring::verify::Verification;

pub(super) fn lines(verification: &Verification) -> Vec<String> {
    let (bounds, mut lines) = (&verification.time_bounds, Vec::new());
    let mut explain = |bound: String, run: &TimedRun, takes: &str| {
        let why = format!("{} {takes} {} on {}", run.solution, millis(run.cpu_ms), run.test);
        lines.push(format!("  {bound}:"));
        lines.extend(wrapped(text::one_line(why, 400).split(' ').map(str::to_owned), " ", "    "));
    };
    if let Some((run, least)) = bounds.lower.as_ref().zip(bounds.least_ms) {
        let margin = bounds.ac_to_time_limit;
        explain(
            format!("at least {}, {margin} times the longest run that must fit", millis(least)),
            run,
            "takes",
        );
    }
    if let Some((slow, most)) = bounds.upper.as_ref().zip(bounds.most_ms) {
        let margin = bounds.time_limit_to_tle;
        let takes = if slow.at_least { "takes at least" } else { "takes" };
        explain(
            format!(
                "at most {}, so that every slow solution needs {margin} times it",
                millis(most)
            ),
            &slow.run,
            takes,
        );
    }
    let suggestion = match bounds.suggested_ms {
        Some((least, Some(most))) if least == most => millis(least),
        Some((least, Some(most))) => format!("{} to {}", millis(least), millis(most)),
        Some((least, None)) => {
            format!("{} or more, as no slow solution sets an upper bound", millis(least))
        }
        None => {
            "no limit keeps both margins; make the tests harder for the slow solutions".to_owned()
        }
    };
    lines.extend(bounds.lower.is_some().then(|| format!("  suggested: {suggestion}")));
    if let Some(pin) = &bounds.pin {
        let within = if pin.file.ends_with(".yaml") { " under `limits`" } else { "" };
        lines.push(format!("  the limit was derived on this machine; to fix it at this value, put this in {}{within}:", pin.file));
        lines.push(format!("    {}", pin.line));
    }
    if !lines.is_empty() {
        lines.insert(0, styled(BOLD, "time limit"));
    }
    lines
}
