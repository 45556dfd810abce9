//! `judge show`.

mod booklet;

use std::path::{Path, PathBuf};

use judge_engine::{Engine, SandboxMode};
use judge_export::statement::{self, Part, Sample, Shown, Text};
use judge_formats::load::contest;
use judge_formats::{Overrides, Problem};
use judge_model::{Result, SCHEMA, text};
use serde_json::{Value, json};

use self::booklet::{Booklet, Sheet};
use super::console::Console;
use super::render::{self, BOLD, styled};
use super::{Context, Status};

const EXAMPLES: &str = "\
Examples:
  judge show lonewolf                       in the terminal
  judge show sum --html sum.html            as a page that needs no other file
  judge show contest --html booklet.html    as a booklet in which each problem starts a page";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A bundled problem, a package's folder or zip, or a contest's folder or zip of packages
    problem: PathBuf,
    /// Write one HTML page instead
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub(super) async fn main(args: Args, context: &Context) -> Result<Status> {
    // Only a page needs anything run: what makes the samples and the time limit.
    let engine = if args.html.is_some() {
        context.engine().await?
    } else {
        let mut config = context.engine_config();
        config.sandbox = SandboxMode::Off;
        Engine::start(config).await?
    };
    let console = &context.console;
    let packages = contest::packages(&engine, &args.problem)?;
    let (title, members) = if packages.len() > 1 {
        let contest::Booklet { title, problems } = contest::Booklet::of(&args.problem, packages)?;
        (Some(title), Vec::from_iter(problems.into_iter().map(|(label, path)| (Some(label), path))))
    } else {
        (None, vec![(None, args.problem.clone())])
    };
    let (mut documents, mut sheets) = (Vec::new(), Vec::new());
    for (label, path) in members {
        let mut problem = judge_formats::read(&engine, &path, &Overrides::default())?.describe()?;
        if args.html.is_some() && (problem.timing.derived || whole_samples(&problem)?.is_empty()) {
            problem = judge_formats::load(&engine, &path, &Overrides::quiet()).await?;
        }
        let bundled = judge_formats::load::bundled_name(&path, &Overrides::default());
        let (source, samples) = (source(&problem, bundled)?, whole_samples(&problem)?);
        documents.push(document(&problem, source.as_deref(), &samples));
        if args.html.is_some() {
            sheets.push(Sheet { label, ..sheet(&engine, &problem, bundled, samples)? });
        } else {
            let parts = match (bundled, Text::of(&problem, None)?) {
                (None, Some(text)) => text.with_samples(samples.len()),
                // A bundled problem's text has its sample in it.
                (Some(_), _) => Vec::from_iter(source.map(Part::Text)),
                (None, None) => Text::Markdown("(It has no statement in text form.)".to_owned())
                    .with_samples(samples.len()),
            };
            print(console, &problem, &parts, &samples);
        }
    }
    if let Some(path) = &args.html {
        write(console, path, title.clone(), sheets)?;
    }
    match title {
        Some(title) => {
            console.document(&json!({"schema": SCHEMA, "title": title, "problems": documents}))
        }
        None => console.document(&documents[0]),
    }
    Ok(Status::Passed)
}

/// None, if the answers are yet to be generated.
fn whole_samples(problem: &Problem) -> Result<Vec<Sample>> {
    let mut samples = statement::samples(problem)?;
    let is_answered = |sample: &Sample| !matches!(&sample.shown, Shown::Files { answer, .. } if answer.is_empty());
    if !samples.iter().any(is_answered) {
        samples.clear();
    }
    Ok(samples)
}

fn source(problem: &Problem, bundled: Option<&str>) -> Result<Option<String>> {
    Ok(match (bundled.and_then(judge_problems::find), &problem.statement) {
        (Some(bundled), _) => Some(bundled.statement()),
        (None, Some(file)) => Some(text::printable(file.read_clean()?)),
        (None, None) => None,
    })
}

fn time_limit_ms(problem: &Problem) -> Option<f64> {
    let is_known = !problem.timing.derived || problem.time_limit_set_by.is_some();
    is_known.then_some(problem.task.limits.time.as_secs_f64() * 1000.0)
}

fn document(problem: &Problem, source: Option<&str>, samples: &[Sample]) -> Value {
    json!({
        "schema": SCHEMA,
        "problem": problem.task.name,
        "title": problem.title,
        "kind": problem.task.kind.name(),
        "time_limit_ms": time_limit_ms(problem),
        "memory_limit_mib": problem.task.limits.memory_mib,
        "statement": source,
        "samples": samples,
    })
}

fn print(console: &Console, problem: &Problem, parts: &[Part], samples: &[Sample]) {
    let time = time_limit_ms(problem)
        .map_or_else(|| "time limit from its solutions".to_owned(), text::millis);
    let (name, kind) =
        (styled(BOLD, text::one_line(&problem.task.name, 100)), problem.task.kind.name());
    console.line(format_args!("{name}: {kind}, {time}, {} MiB", problem.task.limits.memory_mib));
    for part in parts {
        match *part {
            Part::Text(ref source) => {
                console.line(format_args!(
                    "\n{}",
                    text::printable(source.trim_matches('\n').trim_end())
                ));
            }
            Part::Sample(index) => print_sample(console, index + 1, &samples[index]),
        }
    }
}

fn print_sample(console: &Console, number: usize, sample: &Sample) {
    console.line(format_args!("\n{}", styled(BOLD, format_args!("Sample {number}"))));
    match &sample.shown {
        Shown::Dialogue { dialogue } => {
            render::block(console, "dialogue (< to you, > from you)", dialogue);
        }
        Shown::Files { input, answer } => {
            render::block(console, "input", input);
            render::block(console, "output", answer);
        }
    }
}

fn sheet(
    engine: &Engine,
    problem: &Problem,
    bundled: Option<&str>,
    samples: Vec<Sample>,
) -> Result<Sheet> {
    let name = &problem.task.name;
    let mut parts = Vec::from_iter((0..samples.len()).map(Part::Sample));
    if let Some(text) = Text::of(problem, bundled)? {
        let rendered = text.render(problem, samples.len());
        if !rendered.unknown_commands.is_empty() {
            let commands =
                text::one_line(Vec::from_iter(rendered.unknown_commands).join(", "), 300);
            engine.warn(&format!("{name}: this LaTeX is shown as it is written: {commands}"));
        }
        for (image, why) in rendered.lost_images {
            engine.warn(&text::one_line(format!("{name}: the image {image} {why}"), 300));
        }
        parts = rendered.parts;
    } else {
        engine.warn(&format!("{name} has no statement in Markdown or LaTeX"));
    }
    if samples.is_empty() {
        engine.warn(&format!("{name} has no sample to show"));
    }
    if problem.timing.derived {
        engine.warn(&format!(
            "{name} states no time limit; the page has the one derived on this machine"
        ));
    }
    let kind = Some(problem.task.kind.name())
        .filter(|kind| *kind != "batch")
        .map(|kind| format!(", {kind}"));
    let (seconds, memory) =
        (problem.task.limits.time.as_secs_f64(), problem.task.limits.memory_mib);
    let limits =
        format!("Time limit {seconds} s, memory limit {memory} MiB{}", kind.unwrap_or_default());
    let title = problem.title.as_ref().unwrap_or(name).clone();
    Ok(Sheet { label: None, title, limits, parts, samples })
}

fn write(console: &Console, path: &Path, title: Option<String>, sheets: Vec<Sheet>) -> Result<()> {
    let count = text::count(sheets.len(), "statement");
    Booklet { title: title.unwrap_or_else(|| sheets[0].title.clone()), sheets }.write(path)?;
    console.end_progress();
    console.line(text::printable(format!("wrote {}: {count}", path.display())));
    Ok(())
}
