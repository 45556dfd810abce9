//! What a program that embeds the judge can count on.

use std::path::Path;
use std::process::{Command, ExitCode};
use std::sync::Arc;
use std::time::Duration;

use judge::engine::{
    Config, Data, Engine, ErrorKind, Event, ExecRequest, Judgement, Plan, Session, Submission,
    Task, Test, TestSettings, Verdict,
};
use judge::formats::{Overrides, load};

use crate::block_on;
use crate::support::programs::{processes_named, unique_name, wait_until};
use crate::support::{Outcome, Scratch};

pub(crate) const FORGET_HOOK: &str = "JUDGE_TEST_FORGET_HOOK";

pub(crate) const TESTS: &[(&str, fn())] = &[
    ("a_file_is_judged_on_a_bundled_problem", a_file_is_judged_on_a_bundled_problem),
    ("events_come_in_order_and_end_in_the_report", events_come_in_order_and_end_in_the_report),
    ("dropping_a_judgement_kills_its_program", dropping_a_judgement_kills_its_program),
    ("exec_keeps_limits_of_its_own", exec_keeps_limits_of_its_own),
    ("a_task_takes_flags_and_compares_lines", a_task_takes_flags_and_compares_lines),
    ("languages_have_versions_and_judge0_ids", languages_have_versions_and_judge0_ids),
    ("errors_tell_their_kind", errors_tell_their_kind),
    ("a_forgotten_hook_is_an_error", a_forgotten_hook_is_an_error),
    ("a_task_keeps_its_tests_in_a_full_cache", a_task_keeps_its_tests_in_a_full_cache),
];

fn echo_task(tests: usize) -> Task {
    let test = |number: usize| {
        let text = Data::bytes(number.to_string());
        Test::new(number.to_string(), text.clone(), text)
    };
    let mut task = Task::new("echo", (0..tests).map(test).collect());
    task.limits.time = Duration::from_secs(60);
    task
}

fn shareable<T: Send + Sync + 'static>(value: T) -> T {
    value
}

/// The call that CHANGELOG.md shows.
fn a_file_is_judged_on_a_bundled_problem() {
    let scratch = Scratch::new();
    let solution = scratch.c("s.c", r#"hear(); say("1 3 5");"#).path("s.c");
    block_on(async {
        let engine = Engine::start(judge::config()).await.unwrap();
        let problem = load(&engine, Path::new("lonewolf"), &Overrides::default()).await.unwrap();
        let (session, submission) =
            (Session::new(&engine, problem.task), Submission::read(&solution).unwrap());
        let report = session.judge(submission, Plan::default()).report().await.unwrap();
        let verdicts = Vec::from_iter(report.tests.iter().map(|test| test.verdict));
        assert_eq!(verdicts, [Verdict::Ac, Verdict::Wa]);
    });
}

fn events_come_in_order_and_end_in_the_report() {
    block_on(async {
        let engine = shareable(Engine::start(Config::default()).await.unwrap());
        let session = shareable(Session::new(&engine, echo_task(9)));
        let source = Submission::file("a.sh", "read n; [ $n = 5 ] || echo $n");
        let mut judgement: Judgement = shareable(session.judge(source, Plan::default()));
        drop((session, engine));
        let mut seen = Vec::new();
        while let Some(event) = judgement.next().await {
            seen.push(match event {
                Event::Progress { label, .. } => label,
                Event::Test(index, result) => format!("{index} {}", result.verdict),
                Event::Done(report) => format!("done {}", report.unwrap().verdict),
                _ => continue,
            });
        }
        assert_eq!(
            seen,
            ["compiling a.sh", "0 AC", "1 AC", "2 AC", "3 AC", "4 AC", "5 WA", "done WA"]
        );
    });
}

fn dropping_a_judgement_kills_its_program() {
    let name = unique_name();
    let source = format!(
        "#include <sys/prctl.h>\n#include <unistd.h>\nint main(void) {{ prctl(PR_SET_NAME, \"{name}\"); sleep(300); }}"
    );
    block_on(async {
        let mut config = Config::default();
        config.jobs = Some(1);
        let mut task = echo_task(1);
        task.limits.time = Duration::from_secs(300);
        let session = Session::new(&Engine::start(config).await.unwrap(), task);
        let until = async |is_running: bool| {
            let name = name.clone();
            let wait = move || {
                wait_until("it changed", || processes_named(&name).is_empty() != is_running)
            };
            tokio::task::spawn_blocking(wait).await.unwrap();
        };
        let judgement = session.judge(Submission::file("a.c", source), Plan::default());
        until(true).await;
        drop(judgement);
        until(false).await;
        // The only job slot is free again.
        let next = session.judge(Submission::file("a.sh", "cat"), Plan::default());
        assert_eq!(next.report().await.unwrap().verdict, Verdict::Ac);
    });
}

fn errors_tell_their_kind() {
    let scratch = Scratch::new();
    scratch.write(
        "languages.yaml",
        "- {id: rare, extensions: [rare], tools: [no-such-tool], run: [x]}",
    );
    scratch
        .write("p/problem.yaml", "limits: {time_limit: 1}\n")
        .write("p/generators/g.sh", "exit 1\n");
    scratch.write("p/generators/generators.yaml", "data: {secret: {data: {a: g.sh}}}\n");
    block_on(async {
        let mut config = Config::default();
        config.languages = Some(scratch.path("nowhere.yaml"));
        assert_eq!(Engine::start(config.clone()).await.err().unwrap().kind(), ErrorKind::BadConfig);
        config.languages = Some(scratch.path("languages.yaml"));
        let engine = Engine::start(config).await.unwrap();
        let judged = async |task: Task, name: &str, plan| {
            let judgement = Session::new(&engine, task).judge(Submission::file(name, "cat"), plan);
            judgement.report().await.unwrap_err().kind()
        };
        let all = Plan::default;
        assert_eq!(judged(echo_task(1), "a.rare", all()).await, ErrorKind::MissingToolchain);
        for name in ["a.unknown", "../a.sh", "/a.sh", ""] {
            assert_eq!(judged(echo_task(1), name, all()).await, ErrorKind::BadSubmission);
        }
        assert_eq!(
            Submission::read(Path::new("missing.c")).unwrap_err().kind(),
            ErrorKind::BadSubmission
        );
        assert_eq!(judged(echo_task(0), "a.sh", all()).await, ErrorKind::BadProblem);
        let files = vec![("../x".to_owned(), Data::empty())];
        let mut test = Test::new("1", Data::empty(), Data::empty());
        test.settings = Arc::new(TestSettings { files, ..TestSettings::default() });
        assert_eq!(
            judged(Task::new("escape", vec![test]), "a.sh", all()).await,
            ErrorKind::BadProblem
        );
        let beyond = Plan { tests: Some(vec![1]), ..all() };
        assert_eq!(judged(echo_task(1), "a.sh", beyond).await, ErrorKind::BadConfig);
        for (problem, kind) in [("nonsense", ErrorKind::BadProblem), ("p", ErrorKind::JudgeFault)] {
            let loaded = load(&engine, &scratch.path(problem), &Overrides::default()).await;
            assert_eq!(loaded.unwrap_err().kind(), kind);
        }
    });
}

pub(crate) fn start_without_hook() -> ExitCode {
    println!("{}", block_on(Engine::start(Config::default())).err().unwrap());
    ExitCode::SUCCESS
}

fn a_forgotten_hook_is_an_error() {
    let mut forgetful = Command::new(std::env::current_exe().unwrap());
    Outcome::of(forgetful.env(FORGET_HOOK, "")).exits(0).says("must call `serve_if_helper`");
}

fn a_task_keeps_its_tests_in_a_full_cache() {
    let scratch = Scratch::with_own_cache();
    block_on(async {
        let mut config = judge::config();
        (config.cache, config.cache_max_mib) = (Some(scratch.path(".cache")), 0);
        let engine = Engine::start(config).await.unwrap();
        // On another task of the runtime, to show that loading is `Send`.
        let (loader, name) = (engine.clone(), Path::new("lonewolf"));
        let loading = tokio::spawn(async move { load(&loader, name, &Overrides::default()).await });
        let session = Session::new(&engine, loading.await.unwrap().unwrap().task);
        let size =
            || scratch.judge(&["cache", "clean", "--json"]).json()["bytes"].as_u64().unwrap();
        let while_kept = size();
        let judgement =
            session.judge(Submission::file("a.sh", "read n; echo 1 3 5"), Plan::default());
        assert_eq!(judgement.report().await.unwrap().tests[0].verdict, Verdict::Ac);
        drop(session);
        assert!(size() < while_kept / 2);
    });
}

fn exec_keeps_limits_of_its_own() {
    block_on(async {
        let engine = Engine::start(Config::default()).await.unwrap();
        let exec = async |script: &str, adjust: fn(&mut ExecRequest)| {
            let mut request = ExecRequest::new(Submission::file("s.sh", script));
            request.limits.time = Duration::from_secs(60);
            adjust(&mut request);
            let sent = serde_json::from_value(serde_json::to_value(request).unwrap()).unwrap();
            let engine = engine.clone();
            tokio::spawn(async move { engine.exec(sent).await }).await.unwrap()
        };
        let merged = exec("echo a; echo b >&2", |it| it.merge_stderr = true).await.unwrap();
        assert_eq!((&merged.stdout[..], &merged.stderr[..]), (&b"a\nb\n"[..], &b""[..]));
        let stack = exec("ulimit -s", |it| it.stack_kib = Some(4096)).await.unwrap();
        assert_eq!(stack.stdout, b"4096\n");
        let slept =
            exec("sleep 30", |it| it.wall = Some(Duration::from_millis(300))).await.unwrap();
        assert_eq!((slept.verdict, slept.exit_code), (Verdict::Tle, None));
        let many = "exec sh -c 'for i in $(seq 20); do sleep 30 & done'";
        let crowd = exec(many, |it| it.processes = Some(4)).await.unwrap();
        assert_eq!(crowd.verdict, Verdict::Rte);
        assert_eq!(exec(many, |_| {}).await.unwrap().verdict, Verdict::Ac);
        let outside = exec("", |it| it.files = vec![("../a".to_owned(), Data::empty())]).await;
        assert_eq!(outside.unwrap_err().kind(), ErrorKind::BadSubmission);
    });
}

fn a_task_takes_flags_and_compares_lines() {
    block_on(async {
        let engine = Engine::start(Config::default()).await.unwrap();
        let source = Submission::file("s.c", "int puts(const char *); int main() { puts(WORD); }");
        for (word, verdict) in [("0 ", Verdict::Ac), (" 0", Verdict::Wa)] {
            let mut task = echo_task(1);
            task.build.flags = vec![format!("-DWORD={word:?}")];
            Arc::make_mut(&mut task.tests_mut()[0].settings).checker_args =
                vec!["match_lines".into()];
            let judgement = Session::new(&engine, task).judge(source.clone(), Plan::default());
            assert_eq!(judgement.report().await.unwrap().verdict, verdict);
        }
    });
}

fn languages_have_versions_and_judge0_ids() {
    let scratch = Scratch::new();
    let entry = |id, more| {
        format!("- {{id: {id}, extensions: [{id}], tools: [bash], run: [bash]{more}}}\n")
    };
    scratch.write("table.yaml", entry("shell", "") + &entry("own", ", judge0_ids: [48, 900]"));
    let mut config = Config::default();
    config.languages = Some(scratch.path("table.yaml"));
    let installed =
        block_on(async { Engine::start(config).await.unwrap().installed_languages().await });
    let find = |id| installed.iter().find(|language| language.id == id).unwrap();
    assert_eq!(find("own").judge0_ids, [48, 900]);
    let of_c = &find("c").judge0_ids;
    assert!(of_c.starts_with(&[50, 49]) && !of_c.contains(&48), "{of_c:?}");
    assert_eq!(find("shell").judge0_ids, [46]);
    let said = Outcome::of(Command::new("bash").args(["-c", "echo $BASH_VERSION"])).stdout;
    assert_eq!(find("shell").version.as_deref(), said.split('(').next());
    for language in installed.iter().filter(|language| !language.judge0_ids.is_empty()) {
        assert!(language.version.is_some(), "{language:?}");
    }
}
