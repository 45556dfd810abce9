//! `judge run --watch`.

use std::cell::RefCell;
use std::io::IsTerminal;
use std::path::Path;

use judge_engine::Engine;
use judge_formats::plain;
use judge_model::{Error, Result, SCHEMA, Verdict, text};
use serde_json::json;

use super::{Args, Run, select};
use crate::cli::render::{DIM, styled};
use crate::cli::{Context, Status, remedy, report_error};
use crate::practice::watcher::Watcher;

/// Ends only by a signal. A mistake in a file is shown, and the next save may fix it.
pub(super) async fn main(args: &Args, context: &Context, engine: &Engine) -> Result<Status> {
    if args.input.as_deref() == Some(Path::new("-")) {
        return Err(Error::input(
            "--watch needs a file for --input, since stdin can be read only once",
        ));
    }
    let engine = &engine.for_saves();
    let (console, mut watcher) = (&context.console, Watcher::new()?);
    let last_failure = RefCell::new(None);
    loop {
        watch_what_is_named(args, &mut watcher)?;
        if !args.solution().exists() {
            let name = text::printable(args.solution().as_os_str().as_encoded_bytes());
            console.line(styled(
                DIM,
                format_args!("waiting for {name} to be saved; press Ctrl-C to stop"),
            ));
            console.document(&json!({"schema": SCHEMA, "waiting_for": name}));
            watcher.next_save().await?;
            continue;
        }
        console.forget_warnings();
        let read =
            args.build.read(engine, console, Some(&args.problem())).and_then(|preferences| {
                Ok((
                    preferences.source(engine, args.solution(), args.language.as_ref())?,
                    preferences,
                ))
            });
        for place in read.iter().flat_map(|(prepared, _)| &prepared.places) {
            watcher.add_file(place)?;
        }
        let round = async {
            let (prepared, preferences) = read?;
            let problem = args.load(engine, console, &preferences, &prepared.source).await?;
            judge(&Run::new(args, context, engine, &problem, &preferences, prepared), &last_failure)
                .await
        };
        let round_and_wait = async {
            if let Err(error) = round.await {
                console.error(&remedy::with_advice(&error));
                report_error(console, &error);
            }
            console.line(styled(DIM, "waiting for a save; press Ctrl-C to stop"));
            std::future::pending::<()>().await;
        };
        // Dropping a round kills its programs.
        tokio::select! {
            biased;
            saved = watcher.next_save() => saved?,
            () = round_and_wait => {}
        }
        console.end_progress();
        // A terminal keeps the earlier rounds above the screen.
        console.line(if std::io::stdout().is_terminal() { "\x1b[2J\x1b[H" } else { "" });
    }
}

fn watch_what_is_named(args: &Args, watcher: &mut Watcher) -> Result<()> {
    let problem = args.problem();
    let programs =
        [Some(args.solution()), args.flags.checker.as_ref(), args.flags.interactor.as_ref()];
    let settings = args.build.files();
    watcher.add_file(Path::new("judge.yaml"))?;
    for path in
        programs.into_iter().chain([args.input.as_ref()]).flatten().chain(settings.iter().flatten())
    {
        if path.is_dir() { watcher.add_tree(path, |_| true)? } else { watcher.add_file(path)? }
    }
    if problem.is_file() {
        watcher.add_file(&problem)
    } else if judge_formats::problem::marks::is_package(&problem) {
        // A report that is written into the package must not start the next round.
        watcher.add_tree(&problem, |path| {
            !path.ends_with(".html")
                && (path.contains('/') || path.ends_with(".yaml") || path.ends_with(".xml"))
        })
    } else if problem.is_dir() {
        for referee in plain::described::referee_paths(&problem) {
            watcher.add_file(&referee)?;
        }
        let from_cph = problem.join(plain::cph::FOLDER);
        if from_cph.is_dir() {
            watcher.add_hidden_files(&from_cph)?;
        }
        watcher.add_tree(&problem, plain::may_be_part)
    } else {
        Ok(())
    }
}

/// Tries the test that failed last before the others, and stops there if it still fails.
async fn judge(run: &Run<'_>, last_failure: &RefCell<Option<String>>) -> Result<()> {
    let (args, tests) = (run.args, &run.jury.problem.task.tests);
    let mut document = None;
    if args.input.is_none() && !run.runs_all {
        let selected = select(run.jury.problem, &args.test)?;
        let has_failed =
            |test: &&usize| last_failure.borrow().as_ref() == Some(&tests[**test].name);
        if let Some(&test) = selected.iter().skip(1).find(has_failed) {
            document =
                Some(run.judge(vec![test]).await?).filter(|it| it.report.verdict != Verdict::Ac);
            if let Some(document) = &mut document {
                document.report.tests_total = selected.len();
            }
        }
    }
    let document = match document {
        Some(document) => document,
        None => run.whole().await?,
    };
    if document.report.verdict != Verdict::Ce {
        let failure = document.report.tests.iter().find(|result| result.verdict != Verdict::Ac);
        last_failure.replace(failure.map(|result| result.name.clone()));
    }
    run.conclude(&document).map(drop)
}
