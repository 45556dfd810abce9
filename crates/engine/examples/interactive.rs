//! Follows the events of an interactive run: `cargo run --example interactive`.

use judge_engine::{
    Config, Data, Dialogue, Engine, Event, Helper, Kind, Plan, Protocol, Result, Session, Source,
    Submission, Task, Test,
};

/// Its first argument is the test's input. Exit 42 accepts and 43 rejects.
const INTERACTOR: &str = r#"
read secret < "$1"
for turn in 1 2 3 4; do
    read guess
    if [ "$guess" -eq "$secret" ]; then echo correct; exit 42; fi
    if [ "$guess" -lt "$secret" ]; then echo higher; else echo lower; fi
done
exit 43
"#;

const SOLUTION: &str = r#"
guess=8 step=4
while echo $guess && read reply && [ $reply != correct ]; do
    if [ $reply = higher ]; then guess=$((guess + step)); else guess=$((guess - step)); fi
    step=$((step / 2))
done
"#;

fn main() -> Result<()> {
    judge_engine::serve_if_helper();
    judge()
}

#[tokio::main(flavor = "current_thread")]
async fn judge() -> Result<()> {
    let tests = ["8", "11"].map(|secret| Test::new(secret, Data::bytes(secret), Data::empty()));
    let mut task = Task::new("guess", tests.into());
    let source = Source::file("interactor.sh", INTERACTOR);
    task.kind = Kind::Interactive(Helper { source, protocol: Protocol::Icpc });

    let session = Session::new(&Engine::start(Config::default()).await?, task);
    let plan = Plan { dialogue: Dialogue::Whole, ..Plan::default() };
    let mut judgement = session.judge(Submission::file("halve.sh", SOLUTION), plan);
    while let Some(event) = judgement.next().await {
        match event {
            Event::Progress { label, .. } => println!("{label}"),
            Event::Warning(message) => println!("warning: {message}"),
            Event::Test(_, result) => {
                let dialogue = result.detail.unwrap_or_default().dialogue.join(" ");
                println!("test {}: {}  {dialogue}", result.name, result.verdict);
            }
            Event::Done(report) => println!("verdict: {}", report?.verdict),
            _ => {}
        }
    }
    Ok(())
}
