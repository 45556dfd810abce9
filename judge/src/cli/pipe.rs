//! `judge pipe`, the child of the Python module. It is no part of the manual, and changes with the module.
//!
//! Each line of stdin is a data set's `Request`. Each line of stdout is the `number` of one, from 0,
//! and its outcome or an `error`. The first line gives `jobs`. It ends as soon as stdin does.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{BufRead, Write};
use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use judge_datasets::json::Object;
use judge_datasets::{Entry, Request, Wanted};
use judge_engine::{Engine, Plan, Session};
use judge_formats::Overrides;
use judge_grading::dataset::SampleResult;
use judge_model::{Digest, Error, Explain, Result};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::args::ProblemFlags;
use super::{Context, Status};

/// How much of the rows is kept as tasks.
const KEPT_BYTES: usize = 32 << 20;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    flags: ProblemFlags,
}

struct Judge {
    engine: Engine,
    overrides: Overrides,
    /// By the digest of the row, and the size of those rows together.
    kept: RefCell<(HashMap<Digest, Arc<Entry>>, usize)>,
}

pub(super) async fn main(args: Args, context: &Context) -> Result<Status> {
    let overrides = args.flags.overrides()?;
    let judge = Judge {
        engine: context.engine_for_untrusted().await?,
        overrides,
        kept: RefCell::default(),
    };
    say(&json!({"jobs": judge.engine.jobs()}))?;
    let (sender, mut lines) = mpsc::unbounded_channel();
    std::thread::spawn(move || {
        let mut lines = std::io::stdin().lock().split(b'\n').map_while(Result::ok).enumerate();
        lines.try_for_each(|line| sender.send(line))
    });
    let mut running = FuturesUnordered::new();
    loop {
        tokio::select! {
            line = lines.recv() => match line {
                Some((number, line)) => running.push(judge.answer(number, line)),
                None => return Ok(Status::Passed),
            },
            Some(answer) = running.next() => say(&answer)?,
        }
    }
}

impl Judge {
    async fn answer(&self, number: usize, line: Vec<u8>) -> Value {
        match self.judge(&line).await {
            Ok(outcome) => json!({"number": number, "outcome": outcome}),
            Err(error) => json!({"number": number, "error": error.to_string()}),
        }
    }

    async fn judge(&self, line: &[u8]) -> Result<SampleResult> {
        let request = Object::parse(line).and_then(|it| Request::of(&it)).map_err(Error::input)?;
        let Wanted::Row(row) = request.problem else {
            return Err(Error::input(
                "only a server can look up a problem by its id; pass the whole row",
            ));
        };
        let entry = self.entry(row.as_bytes())?;
        let session = Session::new(&self.engine, entry.task.clone());
        let submission = entry.submission(&request.code);
        session.language_of(&submission)?;
        let plan = Plan { all: !request.fails_fast, ..Plan::default() };
        Ok(SampleResult::of(session.judge(submission, plan).report().await, &entry))
    }

    fn entry(&self, row: &[u8]) -> Result<Arc<Entry>> {
        let ((entries, bytes), digest) = (&mut *self.kept.borrow_mut(), Digest::of(row));
        if let Some(known) = entries.get(&digest) {
            return Ok(known.clone());
        }
        if *bytes + row.len() > KEPT_BYTES {
            entries.clear();
            *bytes = 0;
        }
        let entry = Arc::new(Entry::read(row, None, &self.overrides)?);
        entries.insert(digest, entry.clone());
        *bytes += row.len();
        Ok(entry)
    }
}

fn say(line: &Value) -> Result<()> {
    std::io::stdout().write_all(format!("{line}\n").as_bytes()).cannot("answer")
}
