//! Judging through the library, from a program that is not the `judge` binary.

mod support;

use judge::{Error, Judge, Verdict};

fn main() {
    judge::serve_if_helper();
    // What cargo-nextest asks of a test without the usual harness.
    let has = |flag: &str| std::env::args().any(|arg| arg == flag);
    if has("--list") || has("--ignored") {
        return print!("{}", if has("--ignored") { "" } else { "library: test\n" });
    }
    let scratch = support::Scratch::new();
    if std::env::var_os("JUDGE_CACHE_DIR").is_none() {
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        return assert!(
            again.env("JUDGE_CACHE_DIR", scratch.path("cache")).status().unwrap().success()
        );
    }
    scratch.c("s.c", r#"hear(); say("1 3 5");"#);
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let judge = Judge::new().await.unwrap();
        let report = judge.run("lonewolf", scratch.path("s.c")).await.unwrap();
        assert_eq!(
            report.tests.iter().map(|test| test.verdict).collect::<Vec<_>>(),
            [Verdict::Ac, Verdict::Wa]
        );
        assert!(matches!(judge.run("nonsense", scratch.path("s.c")).await, Err(Error::Input(_))));
    });
}
