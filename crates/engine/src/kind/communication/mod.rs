//! Runs copies of a solution against a manager, each in a sandbox of its own.
//!
//! Programs that open their FIFOs first meet over real ones, where a wrong order of opening is the
//! deadlock that it is under CMS. But there one side's failure fails the other, and their order is
//! a race. So a test on which something fails runs again over pipes of which the judge holds
//! spare ends, where the manager learns of a process's end only if that was no fault. That run only
//! says who is to blame: it never turns a failure into a pass.

mod channels;
mod conversation;
mod deadlock;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use channels::{Link, reopen};
use conversation::{Conversation, Ending};
use futures_util::future::{try_join, try_join_all};
use judge_model::decide::{CheckerVerdict, decide};
use judge_model::{Data, Error, Result, Verdict};
use rustix::fs::OFlags;

use super::dialogue::{PipeTasks, Relay, Side, Transcript};
use super::pass::{Pass, RunContext};
use crate::referee::PassInput;
use crate::run::{Invocation, Program, cores, duplicate, memory_file};

#[derive(Clone, Copy)]
struct Communication<'a> {
    context: RunContext<'a>,
    input: &'a PassInput<'a>,
    processes: usize,
    opens_fifos: bool,
}

pub(super) async fn run(
    context: RunContext<'_>,
    input: &PassInput<'_>,
    processes: usize,
    opens_fifos: bool,
    mut transcript: Option<&mut Transcript>,
) -> Result<Pass> {
    let communication = Communication { context, input, processes, opens_fifos };
    if !opens_fifos {
        return communication.over_pipes(transcript).await;
    }
    let (first, ending) =
        communication.converse(Link::bare(processes)?, PipeTasks::new(None), true).await?;
    if ending == Ending::StuckInOpen || ending == Ending::Clear && transcript.is_none() {
        return Ok(first);
    }
    let second = communication.over_pipes(transcript.as_deref_mut()).await?;
    let [one, other] = [&first, &second].map(|pass| decide(pass.facts.clone()).0);
    let is_settled = ending == Ending::Clear
        || other == Verdict::Ac
            && !matches!(one, Verdict::Ac | Verdict::Je)
            && ending != Ending::OnlyWroteLate;
    // A dialogue that went another way would mislead.
    if let Some(transcript) = transcript
        && is_settled
        && one != other
    {
        transcript.clear();
    }
    Ok(if is_settled { first } else { second })
}

impl<'a> Communication<'a> {
    async fn over_pipes(self, transcript: Option<&mut Transcript>) -> Result<Pass> {
        let relay = transcript.map(|transcript| Mutex::new(Relay::new(transcript)));
        let mut pipe_tasks = PipeTasks::new(relay.as_ref());
        let links = Link::held(self.processes, relay.as_ref(), &mut pipe_tasks)?;
        Ok(self.converse(links, pipe_tasks, false).await?.0)
    }

    async fn converse(
        self,
        links: Vec<Link>,
        pipe_tasks: PipeTasks<'_, '_>,
        is_bare: bool,
    ) -> Result<(Pass, Ending)> {
        let RunContext { runner, referees, program, limits, .. } = self.context;
        let referee = referees.interactor.as_ref().ok_or_else(|| Error::judge("no manager"))?;
        let mut manager = referee.invocation(self.input).await?;
        // As much as CMS gives it.
        let of_all = (limits.time + Duration::from_secs(1)).saturating_mul(self.processes as u32);
        manager.limits.time = manager.limits.time.max(of_all);
        manager.limits.patience = limits.wall().saturating_mul(2 * self.processes as u32);
        let (mut jobs, mut stdouts) = (Vec::new(), Vec::new());
        for (index, Link { to_manager, to_process }) in links.iter().enumerate() {
            let (from, to) = (format!("from-process-{index}"), format!("to-process-{index}"));
            manager.give_fifo(from, duplicate(&to_manager.reading_end)?);
            manager.give_fifo(to, duplicate(&to_process.writing_end)?);
            let mut job = self.context.invocation(self.input.test).await?;
            job.limits.patience = manager.limits.time + of_all;
            job.args.splice(..0, (self.processes > 1).then(|| index.to_string()));
            let stdout = if self.opens_fifos {
                job.give_fifo("from-manager".to_owned(), duplicate(&to_process.reading_end)?);
                job.give_fifo("to-manager".to_owned(), duplicate(&to_manager.writing_end)?);
                stdouts.push(memory_file()?);
                duplicate(&stdouts[index])?
            } else {
                job.stdin = Some(reopen(&to_process.reading_end, OFlags::RDONLY)?);
                reopen(&to_manager.writing_end, OFlags::WRONLY)?
            };
            jobs.push((job, stdout));
        }

        // The time limit holds for the sum, so one core and one job's slot are enough for all.
        let claim = cores::claim();
        let start = |program: &'a Program, job: Invocation, stdout| {
            runner.launch(program, job, stdout, |launch| {
                launch.core = claim.as_ref().map(|claim| claim.core);
                launch.dialogue = Some(program.runtime.quiet_threads.clone());
            })
        };
        let printed = Arc::new(memory_file()?);
        let (manager, processes) = try_join(
            start(&referee.program, manager, duplicate(&printed)?),
            try_join_all(jobs.into_iter().map(|(job, stdout)| start(program, job, stdout))),
        )
        .await?;
        let mut conversation = Conversation::new(
            self.context,
            referee,
            (Side::new(manager), Data::Open(printed)),
            processes.into_iter().map(Side::new).zip(links),
            pipe_tasks,
            is_bare,
        );
        let ending = conversation.run().await?;
        let mut pass = conversation.conclude();
        let has_printed = stdouts.iter().any(|file| file.metadata().is_ok_and(|it| it.len() > 0));
        if let Some(CheckerVerdict::Reject(cause)) = &mut pass.facts.checker
            && has_printed
            && self.context.task.build.includes.is_empty()
        {
            *cause +=
                "; the manager does not read stdout, but the FIFO that the second argument names";
        }
        Ok((pass, ending))
    }
}
