//! CodeContests: three groups of inputs and outputs, with the contest's own limits.

use std::sync::Arc;
use std::time::Duration;

use judge_model::{Data, Kind, Task, Test, TestSettings};
use serde::Deserialize;

use super::paired;
use crate::json::{Json, Object, Parsed};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Seconds {
    seconds: u32,
    nanos: u32,
}

pub(super) fn fill(row: &Object<'_>, task: &mut Task) -> Parsed<()> {
    let checker_args = ["equal_decimals", "float_absolute_tolerance", "1e-5"].map(str::to_owned);
    for group in ["public", "private", "generated"] {
        let Some(columns) = row.get(&format!("{group}_tests")) else { continue };
        let settings = Arc::new(TestSettings {
            public: group == "public",
            checker_args: checker_args.to_vec(),
            ..TestSettings::default()
        });
        let unreadable = |cause| format!("`{group}_tests` cannot be read: {cause}");
        let columns = columns.unquoted("{}");
        let columns = Json(&columns).object().map_err(unreadable)?;
        let pairs = paired(columns.texts("input")?, columns.texts("output")?)?;
        for ((input, output), number) in pairs.zip(1..) {
            let test =
                Test::new(format!("{group}/{number}"), Data::bytes(input), Data::bytes(output));
            task.tests_mut().push(Test { settings: settings.clone(), ..test });
        }
    }
    let stated = row.get("time_limit").map_or("{}".into(), |it| it.unquoted("{}"));
    let Seconds { seconds, nanos } = serde_json::from_str(&stated)
        .map_err(|cause| format!("`time_limit` cannot be read: {cause}"))?;
    let stated = Duration::new(seconds.min(3600).into(), nanos);
    task.limits.time = if stated.is_zero() { Duration::from_secs(10) } else { stated };
    let bytes = row.get("memory_limit_bytes").map_or(Ok(0), |it| it.0.parse::<u64>());
    if let bytes @ 1.. = bytes.map_err(|_| "`memory_limit_bytes` is not a whole number")? {
        task.limits.memory_mib = bytes.div_ceil(1 << 20).clamp(32, 1 << 20);
    }
    let file = |name| row.text(name).map(|name| Some(name).filter(|name| !name.is_empty()));
    task.kind = Kind::Batch { input_file: file("input_file")?, output_file: file("output_file")? };
    Ok(())
}
