//! The page in a real Chromium, at a phone's width and a desk's, by keyboard and by mouse.

use serde_json::{Value, json};

use super::{ENDLESS, SUM, with_problem};
use crate::support::browser::Browser;
use crate::support::class::wait_until;
use crate::support::service::{OPERATOR, Service};
use crate::support::{Scratch, have};

const PHONE: u32 = 360;
const DESK: u32 = 1280;
const CONTROL: u8 = 2;
const SHIFT: u8 = 8;

struct Page {
    browser: Browser,
    width: u32,
}

impl Page {
    fn open(url: &str, width: u32) -> Self {
        let mut browser = Browser::open(url);
        let screen = json!({"width": width, "height": 740, "deviceScaleFactor": 1, "mobile": width == PHONE});
        browser.call("Emulation.setDeviceMetricsOverride", screen);
        Self { browser, width }
    }

    fn evaluate(&mut self, script: &str) -> Value {
        self.browser.evaluate(script)
    }

    fn press(&mut self, key: &str, modifiers: u8) {
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Escape" => (27, ""),
            "Enter" => (13, "\r"),
            _ => (0, key),
        };
        for kind in ["keyDown", "keyUp"] {
            let event = json!({
                "type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text, "modifiers": modifiers,
            });
            self.browser.call("Input.dispatchKeyEvent", event);
        }
    }

    #[track_caller]
    fn tab_to(&mut self, id: &str) {
        let is_there = (0..30).any(|_| {
            self.press("Escape", 0);
            self.press("Tab", 0);
            self.evaluate("document.activeElement.id") == id
        });
        assert!(is_there, "Tab does not reach {id}");
    }

    /// Replaces the field's text.
    fn type_in(&mut self, id: &str, text: &str) {
        self.evaluate(&format!(
            "document.getElementById('{id}').focus(); document.activeElement.select()"
        ));
        self.browser.call("Input.insertText", json!({"text": text}));
    }

    fn choose(&mut self, id: &str, value: &str) {
        self.evaluate(&format!("{id}.value = '{value}'; {id}.dispatchEvent(new Event('change'))"));
    }

    fn choose_file(&mut self, scratch: &Scratch, name: &str) {
        let mut input = self.browser.call("Runtime.evaluate", json!({"expression": "file"}));
        let files =
            json!({"objectId": input["result"]["objectId"].take(), "files": [scratch.path(name)]});
        self.browser.call("DOM.setFileInputFiles", files);
    }

    fn double_click(&mut self, id: &str) {
        let corner = self.evaluate(&format!(
            "{id}.scrollIntoView({{block: 'nearest'}}); {id}.getBoundingClientRect().toJSON()"
        ));
        let [x, y] = ["x", "y"].map(|axis| corner[axis].as_f64().unwrap() + 9.0);
        for count in [1, 2] {
            for kind in ["mousePressed", "mouseReleased"] {
                let event =
                    json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": count});
                self.browser.call("Input.dispatchMouseEvent", event);
            }
        }
    }

    fn send(&mut self, script: &str) {
        self.choose("language", "shell");
        self.type_in("source", script);
        self.press("Enter", CONTROL);
    }

    fn reload(&mut self) {
        self.evaluate("document.body.remove()");
        self.browser.call("Page.reload", json!({}));
    }

    fn go(&mut self, address: &str) {
        self.evaluate(&format!("location.hash = {}", json!(address)));
    }

    /// Gives all the text that shows by then.
    #[track_caller]
    fn wait_for(&mut self, text: &str) -> String {
        let mut shown = String::new();
        wait_until(&format!("the page shows {text}"), || {
            let all = self.evaluate("document.body?.innerText ?? ''");
            shown = all.as_str().unwrap_or_default().to_owned();
            shown.contains(text)
        });
        let overflow = self.evaluate("document.documentElement.scrollWidth").as_u64().unwrap();
        assert!(overflow <= self.width.into(), "{overflow} pixels wide with {text}");
        shown
    }

    #[track_caller]
    fn has_no_verdict_beside(&mut self, code: &str) {
        wait_until(&format!("the editor holds {code}"), || {
            self.evaluate("window.source?.value") == code
        });
        assert_eq!(self.evaluate("result.hidden"), true);
    }

    /// Requests that fail are logged too, and the tests cause some.
    #[track_caller]
    fn threw_nothing(&mut self) {
        self.browser.complaints.retain(|it| it["params"]["entry"]["source"] != "network");
        assert!(self.browser.complaints.is_empty(), "{:?}", self.browser.complaints);
    }
}

#[test]
fn a_solution_is_submitted_and_its_verdicts_arrive() {
    if !have(&["chromium"]) {
        return;
    }
    let scratch = with_problem();
    scratch
        .write(
            "talk/problem.yaml",
            "problem_format_version: 2025-09\ntype: interactive\nlanguages: [bash]\nlimits: {time_limit: 300}\n",
        )
        .write("talk/statement/problem.en.md", "$$a + b + c = d$$\n")
        .write("talk/data/sample/1.in", "")
        .write("talk/data/sample/1.ans", "")
        .write("talk/data/sample/1.interaction", "<ping\n>pong\n")
        .write("talk/output_validator/talk.sh", "echo ping; read said; exit 43\n")
        .write("upload/task.yaml", "output_only: true\n")
        .write("upload/input/input0.txt", "")
        .write("upload/output/output0.txt", "7\n")
        .write("output_0.txt", "7\n")
        .write("right.SH", "\u{feff}read a b\r\necho $((a + b))\r\n");
    let service = Service::of(
        Service::command(&scratch, &["sum", "talk", "upload"]).env("JUDGE_TOKEN", "sesame"),
    );
    let page = &mut Page::open(&service.url(), PHONE);

    page.wait_for("This server's secret");
    for (secret, answer) in
        [(" ", "Type the secret"), ("barley", "not the secret"), ("sesame", "Sample 1")]
    {
        page.type_in("secret", secret);
        page.press("Enter", 0);
        page.wait_for(answer);
    }
    let shown = page.wait_for("Sample 1");
    assert!(shown.contains("Input\n1 2") && shown.contains("That is <b>all</b>."), "{shown}");

    page.choose_file(&scratch, "right.SH");
    wait_until("the file is read", || page.evaluate("language.value") == "shell");
    page.tab_to("submit");
    page.press("Enter", 0);
    assert!(page.wait_for("2 of 2 tests passed").contains("secret/1\nAccepted"));

    page.send(&format!("echo '<img src=x>{}'", "w".repeat(200)));
    let shown = page.wait_for("0 of 2 tests passed");
    assert!(shown.contains("Expected") && shown.contains("1 <img src=x>"), "{shown}");
    assert_eq!(page.evaluate("document.images.length"), 0);
    page.send("echo so far; exit 1");
    assert!(page.wait_for("0 of 2 tests passed").contains("Your output\nso far"));

    page.send(&format!("read a b; [ $a = 1 ] && echo 3 || {ENDLESS}"));
    page.wait_for("1 of 2 tests judged");
    page.tab_to("cancel");
    page.press("Enter", 0);
    page.wait_for("Cancelled");

    page.type_in("source", SUM);
    page.evaluate("own.open = true");
    page.type_in("input", "20 22");
    page.press("Enter", CONTROL);
    assert!(page.wait_for("Ran on your input").contains("Your output\n42"));

    page.choose("problem", "talk");
    page.wait_for("ping\npong");
    assert_eq!(page.evaluate("language.length + language.value"), "1shell");
    assert_eq!(page.evaluate("document.querySelector('math').clientHeight < 40"), true);
    page.send("read said; echo pang");
    page.wait_for("ping\npang");
    page.reload();
    page.wait_for("ping\npang");

    page.choose("problem", "upload");
    page.wait_for("output-only");
    page.choose_file(&scratch, "output_0.txt");
    page.tab_to("submit");
    page.press("Enter", 0);
    assert!(page.wait_for("100 of 100 points").contains("submitted: output_0.txt"));
    page.threw_nothing();
}

#[test]
fn code_is_kept_and_a_verdict_stands_only_beside_its_own() {
    if !have(&["chromium"]) {
        return;
    }
    let scratch = with_problem();
    scratch.write("twin/1.in", "1 2\n").write("twin/1.ans", "3\n").write("junk.sh", b"\xe9\xe9");
    let service = Service::start(&scratch, &["sum", "twin"]);
    let page = &mut Page::open(&service.url(), DESK);
    page.wait_for("Sample 1");

    page.choose("language", "shell");
    page.type_in("source", SUM);
    page.reload();
    page.has_no_verdict_beside(SUM);
    page.double_click("submit");
    page.wait_for("2 of 2 tests passed");
    assert_eq!(service.call("GET /api/v1/submissions", &[OPERATOR], "").is(200)["total"], 1);
    let address = page.evaluate("location.hash").as_str().unwrap().to_owned();

    page.type_in("source", "echo unsent");
    page.has_no_verdict_beside("echo unsent");
    page.evaluate("history.back()");
    page.wait_for("2 of 2 tests passed");
    assert_eq!(page.evaluate("source.value"), SUM);
    page.evaluate("history.forward()");
    page.has_no_verdict_beside("echo unsent");

    page.go(&address.replace("#sum", "#twin"));
    page.wait_for("2 of 2 tests passed");
    assert_eq!(page.evaluate("[location.hash, source.value]"), json!([address, SUM]));
    page.choose_file(&scratch, "junk.sh");
    page.wait_for("junk.sh is not text");
    page.has_no_verdict_beside(SUM);
    page.evaluate("earlier.open = true");
    page.wait_for("Unsent draft");
    page.evaluate("entries.querySelector('button').click()");
    page.has_no_verdict_beside("echo unsent");

    for (address, complaint) in [
        ("#%E0", "address is malformed"),
        ("#sum/..", "part of this address is malformed"),
        ("#nope", "no problem called “nope”"),
        ("#sum/00000000-0000-0000-0000-000000000000", "no such submission"),
    ] {
        page.go(address);
        page.wait_for(complaint);
        assert_eq!(page.evaluate("result.hidden"), true);
    }

    let other = &mut Page::open(&format!("{}/{address}", service.url()), DESK);
    assert!(other.wait_for("2 of 2 tests passed").contains("its code is not shown"));
    assert_eq!(other.evaluate("solution.hidden"), true);

    page.go(&address);
    page.wait_for("2 of 2 tests passed");
    let port = service.address.port().to_string();
    drop(service);
    page.evaluate("submit.click()");
    page.wait_for("cannot be reached");
    page.has_no_verdict_beside(SUM);

    page.evaluate("sessionStorage.setItem('secret', 'old')");
    let mut command = scratch.command(&["serve", "sum", "--listen", &port, "--data", "data"]);
    let _service = Service::of(command.env("JUDGE_TOKEN", "new").env_remove("JUDGE_NATS"));
    page.reload();
    page.wait_for("The secret has changed");
    page.type_in("secret", "new");
    page.press("Enter", 0);
    page.has_no_verdict_beside(SUM);
    page.threw_nothing();
}

#[test]
fn the_editor_indents_and_numbers_lines() {
    if !have(&["chromium"]) {
        return;
    }
    let scratch = with_problem();
    let service = Service::start(&scratch, &["sum"]);
    let page = &mut Page::open(&service.url(), DESK);
    page.wait_for("Sample 1");
    page.tab_to("source");
    for key in ["f", "{", "Enter", "a", "Enter", "Tab", "b", "Enter", "}"] {
        page.press(key, 0);
    }
    assert_eq!(page.evaluate("source.value"), "f{\n    a\n        b\n    }");
    assert_eq!(page.evaluate("numbers.innerText"), "1\n2\n3\n4");
    page.evaluate("source.select()");
    page.press("Tab", SHIFT);
    assert_eq!(page.evaluate("source.value"), "f{\na\n    b\n}");
    page.evaluate("document.execCommand('undo')");
    assert_eq!(page.evaluate("source.value"), "f{\n    a\n        b\n    }");
    page.press("Escape", 0);
    page.press("Tab", 0);
    assert_eq!(page.evaluate("document.activeElement.id"), "submit");
    page.threw_nothing();
}

#[test]
fn a_rows_function_is_solved_from_its_starter_code() {
    if !have(&["chromium", "python3"]) {
        return;
    }
    let case = |input, output| json!([{"input": input, "output": output}]).to_string();
    let starter = "class Solution:\n    def add(self, a, b):\n        ";
    let function = json!({
        "question_id": "sums/1", "question_title": "Add", "question_content": "Give a + b, if a<b.",
        "starter_code": starter, "metadata": r#"{"func_name": "add"}"#,
        "public_test_cases": case("1\n2", "3"), "private_test_cases": case("7654321\n9", "7654330"),
    });
    let program = json!({"question_id": "echo", "public_test_cases": case("a", "a")});
    let scratch = Scratch::new();
    scratch.write("rows.jsonl", format!("{function}\n{program}\n"));
    let service = Service::start(&scratch, &["rows.jsonl"]);
    let page = &mut Page::open(&service.url(), DESK);
    page.wait_for("Give a + b, if a<b.");
    page.has_no_verdict_beside(starter);
    page.choose("language", "python");
    for (body, outcome) in [
        ("print(a, file=sys.stderr); return a * b", "Expected\n3"),
        ("print(a); return a + b", "2 of 2 tests passed"),
    ] {
        page.type_in("source", &format!("{starter}{body}"));
        page.press("Enter", CONTROL);
        page.wait_for("tests passed");
        assert!(!page.wait_for(outcome).contains("7654321"));
    }
    page.threw_nothing();

    let own = json!({"problem": "echo", "source": "print(input() * 2)", "input": "ab"});
    let done = service.post("/api/v1/submissions?wait=true", own).is(201);
    assert_eq!(done["report"]["stdout"], "abab\n");
}
