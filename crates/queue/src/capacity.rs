//! What the workers that are up can do.

use std::time::Duration;

use async_nats::Subscriber;
use futures_util::StreamExt;
use judge_engine::InstalledLanguage;
use judge_model::{Explain, Result};
use serde::{Deserialize, Serialize};
use tokio::sync::OnceCell;
use tokio::time::{Instant, timeout_at};

use crate::pieces::{self, Pieces};
use crate::{Queue, route, subject};

const ACTION: &str = "ask the workers for their languages";
/// How long workers get to say that they are there.
const ROLL_CALL: Duration = Duration::from_secs(1);
/// And then to ask their compilers for versions.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Capacity {
    /// Of the languages that are taken, `executable` among them.
    pub ids: Vec<String>,
    pub languages: Vec<InstalledLanguage>,
    /// How many jobs can be held at once.
    pub jobs: usize,
}

pub(crate) fn question_subject() -> String {
    subject("capacity")
}

/// Answers each question twice: at once with nothing, and then with this worker's part.
pub(crate) async fn answer(queue: &Queue, mut questions: Subscriber, ids: &[String], room: usize) {
    // Found once. If that took longer than a roll call each time, questions would pile up for ever.
    let found = OnceCell::new();
    let find = async || {
        let mut languages = queue.engine.installed_languages().await;
        languages.retain(|language| ids.contains(&language.id));
        Capacity { ids: ids.to_vec(), languages, jobs: room }
    };
    while let Some(question) = questions.next().await {
        let Some(inbox) = question.reply else { continue };
        let _ = queue.client.publish(inbox.clone(), "".into()).await;
        let own = found.get_or_init(find).await;
        for piece in pieces::cut(&queue.client, own).unwrap_or_default() {
            let _ = queue.client.publish(inbox.clone(), piece.into()).await;
        }
    }
}

/// Waits until there is a worker.
pub(crate) async fn gather(queue: &Queue) -> Result<Capacity> {
    let mut capacity = ask(queue).await?;
    if capacity.jobs == 0 {
        queue.engine.note(&route::waiting_for("a worker"));
    }
    while capacity.jobs == 0 {
        capacity = ask(queue).await?;
    }
    Ok(capacity)
}

async fn ask(queue: &Queue) -> Result<Capacity> {
    let (client, inbox, asked) = (&queue.client, queue.client.new_inbox(), Instant::now());
    let mut answers = client.subscribe(inbox.clone()).await.cannot(ACTION)?;
    client.publish_with_reply(question_subject(), inbox, "".into()).await.cannot(ACTION)?;
    let (mut all, mut pieces, mut awaited) = (Capacity::default(), Pieces::default(), 0);
    let end = |awaited| asked + if awaited > 0 { PATIENCE } else { ROLL_CALL };
    while let Ok(Some(message)) = timeout_at(end(awaited), answers.next()).await {
        // The server's word that nobody listens is empty too.
        awaited += i32::from(message.payload.is_empty() && message.status.is_none());
        if let Some(mut one) = pieces.add::<Capacity>(&message.payload) {
            one.languages.retain(|language| !all.ids.contains(&language.id));
            all.languages.extend(one.languages);
            all.ids.extend(one.ids);
            all.jobs += one.jobs;
            awaited -= 1;
        }
    }
    Ok(all)
}
