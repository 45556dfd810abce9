//! Several processes that talk to a manager: who is blamed, deadlocks, and the transcript.

use serde_json::Value;

use crate::support::{Scratch, have};

/// Each solution is this, with a body that has `in`, `out`, `self` and the number `n` that it was sent.
const AROUND: &str = r#"#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#define SAY(x) (fprintf(out, "%d\n", x), fflush(out))
int main(int argc, char **argv) {
    int self = atoi(argv[argc - 1]), n = 0;
    FILE *in = argc > 2 ? fopen(argv[1], "r") : stdin, *out = argc > 2 ? fopen(argv[2], "w") : stdout;
    if (fscanf(in, "%d", &n) != 1) return 0;
    BODY
}
"#;
const WAYS: [&str; 2] = ["fifo_io", "std_io"];

/// A task `p` with two processes, and a test for each input.
pub(crate) fn task(scratch: &Scratch, way: &str, inputs: &[&str]) {
    let yaml =
        format!("name: p\ntime_limit: 1\nmemory_limit: 256\nnum_processes: 2\nuser_io: {way}\n");
    scratch
        .write("p/task.yaml", yaml)
        .write("p/check/manager.c", include_str!("../programs/manager.c"));
    for (index, input) in inputs.iter().enumerate() {
        scratch.write(&format!("p/input/input{index}.txt"), format!("{input}\n"));
    }
}

pub(crate) fn solution(body: &str) -> String {
    AROUND.replace("BODY", body)
}

fn tests(way: &str, inputs: &[&str], source: &str, flags: &[&str]) -> Vec<Value> {
    let scratch = Scratch::new();
    task(&scratch, way, inputs);
    scratch.write("s.c", source);
    let report = scratch.judge(&[&["run", "p", "s.c", "--json"], flags].concat()).json();
    assert_eq!(report["tests"].as_array().map(Vec::len), Some(inputs.len()), "{report:#}");
    report["tests"].as_array().unwrap().clone()
}

#[track_caller]
fn each_way(input: &str, body: &str, times: usize, verdict: &str, words: &str) {
    for way in WAYS {
        for test in tests(way, &vec![input; times], &solution(body), &[]) {
            assert_eq!(test["verdict"], verdict, "{way}: {body}: {test:#}");
            assert!(test["message"].as_str().unwrap().contains(words), "{way}: {body}: {test:#}");
        }
    }
}

#[test]
fn the_first_cause_gets_the_blame_on_every_run() {
    let races = [
        ("SAY(n + 1);", "AC", "Output is correct"),
        ("if (self) abort(); SAY(n + 1);", "RTE", "process 1 was killed by SIGABRT"),
        ("SAY(n + 1); return self ? 0 : 5;", "RTE", "process 0 exited with code 5"),
        ("SAY(n + 2); abort();", "WA", "process 0 should have said 8"),
        (
            "SAY(n + 1 + self); assert(fscanf(in, \"%d\", &n) == 1);",
            "WA",
            "process 1 should have said 9",
        ),
        ("SAY(n + 2); for (time_t end = time(0) + 20; time(0) < end;);", "WA", "process 0 should"),
        ("fclose(out); usleep(30000); return 4;", "RTE", "process 0 exited with code 4"),
        ("return 0;", "WA", "process 0 should have said"),
        ("SAY(n + 1); usleep(20000); SAY(0);", "AC", ""),
    ];
    for (body, verdict, words) in races {
        each_way("7", body, 10, verdict, words);
    }
}

#[test]
fn a_process_that_ends_before_it_opens_anything_is_to_blame() {
    for (source, verdict) in
        [("int main(void) { return 0; }", "WA"), ("int main(void) { return 1; }", "RTE")]
    {
        for way in WAYS {
            for test in tests(way, &["7", "7 pipe"], source, &[]) {
                assert_eq!(test["verdict"], verdict, "{way}: {test:#}");
            }
        }
    }
}

#[test]
fn a_second_run_is_no_second_chance() {
    // Only a FIFO with a name can have lost it.
    let is_first = "struct stat it; fstat(fileno(in), &it); int is_first = !it.st_nlink;";
    for (body, verdict) in [
        ("if (is_first) abort(); SAY(n + 1);", "RTE"),
        ("SAY(n + 1 + is_first); usleep(200000);", "WA"),
        ("SAY(n + 2 - is_first);", "AC"),
    ] {
        for flags in [&[][..], &["--transcript"]] {
            let test =
                &tests("fifo_io", &["7"], &solution(&format!("{is_first} {body}")), flags)[0];
            assert_eq!(test["verdict"], verdict, "{body}: {test:#}");
        }
    }
}

#[test]
fn a_channel_that_the_manager_closes_ends_the_input() {
    each_way("7 close", "while (fgetc(in) != EOF); SAY(n + 1);", 2, "AC", "");
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn the_time_limit_holds_for_the_sum() {
    let body = "while (clock() < CLOCKS_PER_SEC * 7 / 10); SAY(n + 1);";
    each_way("7", body, 1, "TLE", "the processes together used");
    each_way(
        "7",
        "if (self) while (clock() < 20 * CLOCKS_PER_SEC); SAY(n + 1);",
        1,
        "TLE",
        "process 1 was stopped",
    );
}

#[test]
fn a_deadlock_says_who_waits_for_whom() {
    let body = r#"fprintf(out, "%d\n", n + 1); if (!self) fflush(out); fscanf(in, "%d", &n);"#;
    let account =
        "the manager waits to read from process 1, and process 1 waits to read from the manager";
    each_way("7", body, 1, "ILE", account);
}

#[test]
fn fifos_that_are_opened_in_the_wrong_order_are_a_deadlock() {
    let backwards = r#"#include <stdio.h>
        int main(int argc, char **argv) { fopen(argv[2], "w"); fopen(argv[1], "r"); }"#;
    let account = "the manager waits to open the FIFO to process 0, and process 0 waits to open the FIFO to the manager";
    for flags in [&[][..], &["--transcript"]] {
        let test = &tests("fifo_io", &["7"], backwards, flags)[0];
        assert_eq!(test["verdict"], "ILE", "{test:#}");
        assert!(test["message"].as_str().unwrap().starts_with(account), "{test:#}");
    }
    let scratch = Scratch::new();
    task(&scratch, "fifo_io", &["7"]);
    scratch.write("p/sol/stub.c", backwards).write("s.c", "int unused;");
    scratch
        .judge(&["run", "p", "s.c"])
        .exits(3)
        .says("the stub and check/manager.c are deadlocked")
        .says(account);
}

#[test]
fn a_broken_manager_is_a_judge_error() {
    each_way("7 hang", "SAY(n + 1);", 1, "JE", "hangs");
    each_way("7 xit", "SAY(n + 1);", 1, "JE", "exited with code 3");
}

#[test]
fn the_transcript_shows_each_channel_and_binary_ones_in_hex() {
    for way in WAYS {
        let test = &tests(way, &["7 quarter"], &solution("SAY(n + 1);"), &["--transcript"])[0];
        assert_eq!(
            test["detail"]["dialogue"],
            serde_json::json!(["<0: 7", ">0: 8", "<1: 8", ">1: 9"])
        );
        assert_eq!(test["award"]["multiplier"], 0.25);
        let test = &tests(way, &["7 binary"], &solution(""), &["--transcript"])[0];
        assert_eq!(test["detail"]["dialogue"][0], "<0: hex 00010203 ff370a");
    }
}

#[test]
fn a_process_reaches_neither_the_input_nor_another_process() {
    let body = r#"
        assert(!fopen("input.txt", "r") && getchar() == EOF && !fopen("from-process-0", "r"));
        assert(!fopen("note", "r") && !fopen("/tmp/note-of-a-process", "r"));
        fclose(fopen("note", "w"));
        fclose(fopen("/tmp/note-of-a-process", "w"));
        SAY(n + 1);"#;
    if Scratch::new().has_full_sandbox() {
        assert_eq!(tests("fifo_io", &["7"], &solution(body), &[])[0]["verdict"], "AC");
    }
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn stubs_in_other_languages_open_the_fifos_too() {
    if !have(&["python3", "javac"]) {
        return;
    }
    let scratch = Scratch::new();
    task(&scratch, "fifo_io", &["7"]);
    let python = "import sys\nimport p\nsaid, reply = open(sys.argv[1]), open(sys.argv[2], 'w')\n\
        print(p.after(int(said.readline())), file=reply, flush=True)\n";
    let java = "import java.io.*;\nclass stub { public static void main(String[] args) throws Exception {\n\
        var in = new BufferedReader(new FileReader(args[0])); var out = new PrintStream(args[1]);\n\
        out.println(p.after(Integer.parseInt(in.readLine()))); out.flush(); } }";
    scratch.write("p/sol/stub.py", python).write("a.py", "def after(n): return n + 1\n");
    scratch
        .write("p/sol/stub.java", java)
        .write("a.java", "class p { static int after(int n) { return n + 1; } }");
    for solution in ["a.py", "a.java"] {
        scratch.judge(&["run", "p", solution, "--time-limit", "30"]).exits(0).says("score 100");
    }
}

#[test]
fn only_one_process_on_its_own_streams_fits_in_a_pack() {
    let scratch = Scratch::new();
    task(&scratch, "std_io", &["7", "7 quarter"]);
    scratch
        .judge(&["gen", "p", "--out", "pack"])
        .exits(2)
        .says("several processes of one solution");
    scratch.write("p/task.yaml", "time_limit: 10\nuser_io: std_io\n");
    scratch.write("right.c", solution("SAY(n + 1);")).write("wrong.c", solution("SAY(n);"));
    scratch.judge(&["gen", "p", "--out", "pack"]).exits(0);
    scratch
        .write("p/input/input0.txt", "7 close\n")
        .write("reads.c", solution("while (fgetc(in) != EOF); SAY(n + 1);"));
    scratch.judge(&["gen", "p", "--out", "closing"]).exits(0);
    scratch.judge(&["run", "closing", "reads.c", "--test", "secret/*/01*"]).exits(0);
    for problem in ["p", "pack"] {
        assert_eq!(scratch.judge(&["run", problem, "right.c", "--json"]).json()["score"], 62.5);
        scratch.judge(&["run", problem, "wrong.c"]).exits(1).says("should have said 8");
    }
}
