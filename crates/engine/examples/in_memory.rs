//! Judges a string against tests in memory: `cargo run --example in_memory`.

use judge_engine::{Config, Data, Engine, Plan, Result, Session, Submission, Task, Test};

const SOLUTION: &str = r#"
#include <stdio.h>
int main(void) { int a, b; scanf("%d %d", &a, &b); printf("%d\n", a + b); }
"#;

fn main() -> Result<()> {
    judge_engine::serve_if_helper();
    judge()
}

#[tokio::main(flavor = "current_thread")]
async fn judge() -> Result<()> {
    let tests = [("small", "1 2", "3"), ("large", "2000000000 2000000000", "4000000000")];
    let tests =
        tests.map(|(name, input, answer)| Test::new(name, Data::bytes(input), Data::bytes(answer)));

    let engine = Engine::start(Config::default()).await?;
    let session = Session::new(&engine, Task::new("sum", tests.into()));
    let judgement = session.judge(Submission::file("sum.c", SOLUTION), Plan::default());
    let report = judgement.report().await?;
    println!("{}: {}", report.verdict, report.message);
    Ok(())
}
