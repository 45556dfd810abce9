//! Runs shell commands in cells, both unconfined and with every layer that the host allows.

use std::fs::File;
use std::io::{Seek, Write, read_to_string};
use std::time::Duration;

use judge_sandbox::{
    Cell, Entry, Event, Exit, Launch, Limits, Pool, PooledProgram, Sandbox, Stop, Usage, View,
};
use libtest_mimic::{Arguments, Trial};

const ROOMY: Limits = Limits {
    cpu: Duration::from_secs(60),
    wall: Duration::from_secs(60),
    deadline: Duration::from_secs(120),
    memory_kib: 256 << 10,
    stack_kib: 8 << 10,
    output_bytes: 1 << 20,
    tasks: 64,
};

fn main() -> std::process::ExitCode {
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    assert!(!judge_sandbox::can_launch());
    judge_sandbox::serve_if_launcher();
    let mut trials = Vec::new();
    macro_rules! add {
        ($($test:ident),*) => {$(
            for level in ["unconfined", "strongest"] {
                trials.push(Trial::test(format!("{}::{level}", stringify!($test)), move || {
                    runtime().block_on(async {
                        let is_strong = level == "strongest";
                        let sandbox = if is_strong { Sandbox::strongest(Vec::new()).await.unwrap() } else { Sandbox::unconfined() };
                        $test(sandbox.cell(&View::default()).await.unwrap()).await;
                    });
                    Ok(())
                }));
            }
        )*};
    }
    add!(
        endings_are_reported,
        each_limit_stops_a_run,
        each_run_starts_afresh,
        a_run_can_be_killed,
        no_entry_leads_outside
    );
    trials.push(Trial::test("a_pool_lends_a_cell_to_programs_of_one_kind", move || {
        runtime().block_on(a_pool_lends_a_cell_to_programs_of_one_kind());
        Ok(())
    }));
    trials.push(Trial::test("the_first_cell_shows_its_paths_to_no_other_program", move || {
        runtime().block_on(the_first_cell_shows_its_paths_to_no_other_program());
        Ok(())
    }));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn launch(script: &str, limits: Limits, output: &File) -> Launch {
    let null = || File::options().read(true).write(true).open("/dev/null").unwrap().into();
    let out = || output.try_clone().unwrap().into();
    Launch {
        executable: "/bin/sh".to_owned(),
        args: ["sh", "-c", script].map(str::to_owned).into(),
        env: vec!["PATH=/usr/bin:/bin".to_owned()],
        stdio: [null(), out(), null()],
        entries: Vec::new(),
        limits,
        core: None,
        dialogue: None,
        keep_folder: false,
        fifos: Vec::new(),
        may_fork: false,
        needs_exact_peak: true,
    }
}

async fn run(cell: &mut Cell, script: &str, change: impl FnOnce(&mut Launch)) -> (Usage, String) {
    let mut output = tempfile::tempfile().unwrap();
    let mut launch = launch(script, ROOMY, &output);
    change(&mut launch);
    let (usage, _) = cell.run(launch).await.unwrap();
    output.rewind().unwrap();
    (usage, read_to_string(output).unwrap())
}

async fn endings_are_reported(mut cell: Cell) {
    let (usage, said) = run(&mut cell, "echo hi; exit 7", |_| {}).await;
    assert_eq!(
        (usage.exit, usage.stop, usage.output_bytes, &*said),
        (Exit::Code(7), None, 3, "hi\n")
    );
    assert_eq!(run(&mut cell, "kill -TERM $$", |_| {}).await.0.exit, Exit::Signal(15));
    let missing = Launch {
        executable: "missing".to_owned(),
        ..launch("", ROOMY, &tempfile::tempfile().unwrap())
    };
    assert_eq!(cell.run(missing).await.unwrap_err().kind(), std::io::ErrorKind::NotFound);
}

async fn each_limit_stops_a_run(mut cell: Cell) {
    let short = Duration::from_millis(100);
    let spin = "i=0; while [ $i -lt 20000000 ]; do i=$((i + 1)); done";
    let (usage, _) = run(&mut cell, spin, |launch| launch.limits.cpu = short).await;
    assert!(usage.stop == Some(Stop::Cpu) && usage.cpu >= short, "{usage:?}");
    let (usage, _) = run(&mut cell, "sleep 60", |launch| launch.limits.wall = short).await;
    assert_eq!(usage.stop, Some(Stop::Wall));
    let hog = "x=$(head -c 60000000 /dev/zero | tr '\\0' x); sleep 60";
    let (usage, _) = run(&mut cell, hog, |launch| launch.limits.memory_kib = 16 << 10).await;
    assert!(usage.stop == Some(Stop::Memory) && usage.memory_kib > 16 << 10, "{usage:?}");
    let (usage, said) = run(&mut cell, "head -c 9000000 /dev/zero", |_| {}).await;
    assert!(usage.output_bytes > ROOMY.output_bytes && said.len() < 2 << 20, "{usage:?}");
}

async fn each_run_starts_afresh(mut cell: Cell) {
    let mut given = tempfile::tempfile().unwrap();
    given.write_all(b"given").unwrap();
    let place =
        |launch: &mut Launch| launch.entries.push(("a/b".to_owned(), Entry::File(given.into())));
    assert_eq!(run(&mut cell, "cat a/b; echo > left; sleep 60 &", place).await.1, "given");
    let (usage, said) = run(&mut cell, "ls -A", |_| {}).await;
    assert_eq!((usage.exit, usage.output_bytes, &*said), (Exit::Code(0), 0, ""));
}

async fn a_run_can_be_killed(mut cell: Cell) {
    cell.start(launch("sleep 60", ROOMY, &tempfile::tempfile().unwrap())).await.unwrap();
    cell.kill().await.unwrap();
    let Event::Ended(usage, _) = cell.next_event().await.unwrap() else { panic!("it did not end") };
    assert_eq!(usage.stop, Some(Stop::Asked));
    assert_eq!(run(&mut cell, "echo again", |_| {}).await.1, "again\n");
}

async fn no_entry_leads_outside(mut cell: Cell) {
    let outside = tempfile::tempdir().unwrap();
    let mut launch = launch("true", ROOMY, &tempfile::tempfile().unwrap());
    launch.entries.push(("link".to_owned(), Entry::Link(outside.path().to_owned())));
    launch.entries.push(("./link/made".to_owned(), Entry::Folder));
    let error = cell.run(launch).await.unwrap_err();
    assert!(error.to_string().contains("leads out of the folder"), "{error}");
    assert!(!outside.path().join("made").exists());
}

async fn a_pool_lends_a_cell_to_programs_of_one_kind() {
    let pool = Pool::new(Sandbox::strongest(Vec::new()).await.unwrap(), 2);
    let layers = pool.sandbox().layers();
    let folders = [("a", 1), ("b", 1), ("large", 20 << 20)].map(|(name, size)| {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), vec![0; size]).unwrap();
        folder
    });
    // Returns what the program sees in its folder, and what tells its cell from the others.
    let visit = async |index: usize, kind: &str| {
        let view = View { program: Some(folders[index].path().to_owned()), readable: Vec::new() };
        let mut cell = pool.lend(&PooledProgram::new(view, kind.as_bytes())).await.unwrap();
        let script = format!("ls {}; stat -c %y /etc/passwd; pwd", cell.program_folder().display());
        let said = run(&mut cell, &script, |_| {}).await.1;
        pool.take_back(cell);
        said.split_once('\n').map(|(files, cell)| (files.to_owned(), cell.to_owned())).unwrap()
    };
    let (first, second) = (visit(0, "one").await, visit(1, "one").await);
    assert_eq!((&*first.0, &*second.0), ("a", "b"));
    assert_eq!(first.1 == second.1, layers.seccomp);
    // A file's time moves in ticks.
    std::thread::sleep(Duration::from_millis(20));
    assert_ne!(visit(1, "other").await.1, second.1);
    let large = visit(2, "third").await;
    assert_eq!((&*large.0, &visit(2, "third").await), ("large", &large));
    assert_ne!(visit(1, "one").await.1, second.1, "the pool kept more than two");
}

async fn the_first_cell_shows_its_paths_to_no_other_program() {
    let tools = tempfile::tempdir().unwrap();
    std::fs::write(tools.path().join("tool"), "shown").unwrap();
    let readable = vec![tools.path().to_owned()];
    let pool = Pool::new(Sandbox::strongest(readable.clone()).await.unwrap(), 2);
    let layers = pool.sandbox().layers();
    let script = format!("cat {}/tool", tools.path().display());
    for (readable, is_shown) in
        [(Vec::new(), !layers.namespaces && !layers.landlock), (readable, true)]
    {
        let program = PooledProgram::new(View { program: None, readable }, b"one");
        let mut cell = pool.lend(&program).await.unwrap();
        assert_eq!(run(&mut cell, &script, |_| {}).await.1 == "shown", is_shown);
        pool.take_back(cell);
    }
}
