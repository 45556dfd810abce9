//! `judge doctor`.

use judge_engine::{Engine, Layer, host_limits, kernel, remedy, risk};
use judge_model::{Result, SCHEMA, Verdict, text};
use serde_json::{Value, json};

use super::console::Console;
use super::render::{BOLD, coloured, styled};
use super::{Context, Status};

pub(super) async fn main(context: &Context) -> Result<Status> {
    let (engine, console) = (context.engine().await?, &context.console);
    console.line(format_args!("{} {}", styled(BOLD, "Sandbox:"), engine.sandbox_level()));
    let layers = Layer::ALL.map(|it| layer(&engine, console, it));
    let risk = risk(engine.sandbox().layers());
    if let Some(risk) = &risk {
        console.line(format_args!(
            "  At this level {risk}. By default `grade`, `serve` and `worker` refuse it."
        ));
    }

    console.line(format_args!("\n{}", styled(BOLD, "Measuring:")));
    let measuring = measuring(console);

    console.line(format_args!("\n{}", styled(BOLD, "Limits:")));
    let limits = limits(console);

    console.line(format_args!("\n{}", styled(BOLD, "Languages:")));
    let mut languages = Vec::new();
    for language in engine.languages().all() {
        let tool = engine
            .toolchains()
            .of(language)
            .await
            .map(|toolchain| toolchain.tool.to_string_lossy().into_owned());
        row(console, &language.id, tool.is_ok(), tool.as_ref().unwrap_or_else(|advice| advice));
        languages.push(json!({
            "id": language.id,
            "name": language.name,
            "extensions": language.extensions,
            "available": tool.is_ok(),
            "tool": tool.as_ref().ok(),
            "advice": tool.as_ref().err(),
        }));
    }

    let cache = engine.store().root().to_string_lossy();
    console.line(format_args!(
        "\n{} {}\n{} {}",
        styled(BOLD, "Jobs:"),
        engine.jobs(),
        styled(BOLD, "Cache:"),
        text::printable(&*cache)
    ));
    console.document(&json!({
        "schema": SCHEMA,
        "sandbox": engine.sandbox_level(),
        "layers": layers,
        "risk": risk,
        "landlock_version": kernel::landlock_version(),
        "measuring": measuring,
        "limits": limits,
        "languages": languages,
        "jobs": engine.jobs(),
        "cache": cache,
    }));
    Ok(Status::Passed)
}

fn layer(engine: &Engine, console: &Console, layer: Layer) -> Value {
    let purpose = match layer {
        Layer::Namespaces => "hides files, processes and the network",
        Layer::Landlock => "confines reading and writing",
        Layer::Seccomp => "blocks sockets, tracing and uncounted memory",
    };
    let in_force = engine.sandbox().layers().has(layer);
    let refusal = engine.sandbox().refusals().iter().find(|refusal| refusal.layer == layer);
    let advice = refusal.map(|refusal| format!("{}. {}", refusal.cause, remedy(layer)));
    let is_superfluous = !in_force && engine.sandbox_level() == "full";
    let remark = match &advice {
        Some(advice) => advice,
        None if in_force => purpose,
        None if is_superfluous => {
            "not used: its version 1 forbids moving files, and the namespaces confine them"
        }
        None => "turned off",
    };
    row(console, layer.id(), in_force || is_superfluous, remark);
    json!({"name": layer.id(), "available": in_force, "advice": advice})
}

fn measuring(console: &Console) -> Vec<Value> {
    let abilities = [
        (
            "memory",
            kernel::splits_shared_pages(),
            "shared memory is counted once",
            "no smaps_rollup in /proc, so shared memory is counted for each process",
        ),
        (
            "pages",
            kernel::can_withhold_huge_pages(),
            "programs get no huge pages",
            "huge pages cannot be turned off, so a sparse table may count for much more than it holds",
        ),
        (
            "deadlocks",
            kernel::shows_waits(),
            "are found at once",
            "no syscall or wchan in /proc, so a deadlock lasts until the wall limit",
        ),
    ];
    let rows = abilities.map(|(name, is_there, benefit, lack)| {
        row(console, name, is_there, if is_there { benefit } else { lack });
        json!({"name": name, "available": is_there, "advice": (!is_there).then_some(lack)})
    });
    rows.into()
}

fn limits(console: &Console) -> Vec<Value> {
    let rows = host_limits().iter().map(|limit| {
        let (name, flag, is_low) = (limit.name, limit.flag, limit.is_low());
        let mut remark = limit.hard().map_or("unlimited".to_owned(), |hard| limit.show(hard));
        remark.extend(limit.soft().map(|soft| format!(", but {} for judge itself", limit.show(soft))));
        let mark = if is_low { coloured(Verdict::Tle, "low    ") } else { coloured(Verdict::Ac, "ok     ") };
        console.line(format_args!("  ulimit {flag:5}{mark}  {name} limit: {remark}"));
        json!({"name": name, "flag": flag, "hard": limit.hard(), "soft": limit.soft(), "low": is_low})
    });
    rows.collect()
}

fn row(console: &Console, name: &str, is_there: bool, remark: &str) {
    let mark =
        if is_there { coloured(Verdict::Ac, "ok     ") } else { coloured(Verdict::Tle, "missing") };
    console.line(format_args!("  {:12}{mark}  {}", text::printable(name), text::printable(remark)));
}
