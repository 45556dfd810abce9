//! What a list shows of a problem.

use judge_model::Task;
use serde_json::{Value, json};

pub(crate) fn summary(task: &Task, title: Option<&str>) -> Value {
    json!({
        "name": task.name,
        "title": title.unwrap_or(&task.name),
        "kind": task.kind.name(),
        "interactive": task.interactor().is_some(),
        "io_files": task.io_files(),
        "time_limit_ms": task.limits.time.as_secs_f64() * 1000.0,
        "memory_limit_mib": task.limits.memory_mib,
        "tests_total": task.tests.len(),
    })
}
