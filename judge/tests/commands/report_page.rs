//! The HTML report in a real Chromium.

use serde_json::{Value, json};

use crate::support::browser::Browser;
use crate::support::class::{GRADE, classroom, half_right, right};

const MARKUP: &str = "<img src=x onerror=document.title='hacked'>";

impl Browser {
    fn names(&mut self) -> Value {
        let rows = "[...document.querySelectorAll('.results tbody tr:not([hidden])')]";
        self.evaluate(&format!("{rows}.map(row => row.cells[0].textContent)"))
    }

    fn filtered(&mut self, name: &str, verdict: &str) -> Value {
        for (id, value) in [("name", name), ("verdict", verdict)] {
            let field = format!("document.getElementById('{id}')");
            let typed = "new Event('input', {bubbles: true})";
            self.evaluate(&format!("{field}.value = '{value}'; {field}.dispatchEvent({typed})"));
        }
        self.names()
    }

    fn fits_a_phone(&mut self) -> bool {
        let phone = json!({"width": 360, "height": 640, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", phone);
        self.evaluate("document.documentElement.scrollWidth <= 360") == true
    }

    fn sorted_by(&mut self, column: &str) -> Value {
        let buttons = "[...document.querySelectorAll('th button')]";
        self.evaluate(&format!("{buttons}.find(b => b.textContent === '{column}').click()"));
        self.names()
    }
}

#[test]
fn a_large_class_with_loud_failures_gets_a_page_of_bounded_size() {
    let scratch = classroom();
    for number in 5..=50 {
        scratch.write(&format!("sum/{number}.in"), format!("{number} 0\n"));
        scratch.write(&format!("sum/{number}.ans"), "1\n");
    }
    let loud = crate::support::class::program(
        r#"for (int i = 0; i < 999; i++) fputs("noise\n", stderr);"#,
    );
    for number in 0..100 {
        scratch.write(&format!("class/s{number}/main.c"), &loud);
    }
    let grade = crate::support::class::with(&GRADE, &["--feedback", "none"]);
    scratch.judge(&grade).exits(0).says("100 WA.").says("Tests run: 50,");
    let page = scratch.read("out/report.html");
    assert!(page.len() < 9 << 20, "{} bytes", page.len());
    assert_eq!(page.matches("class=\"run\"").count(), 5000);
    assert_eq!(page.matches("The JSON results hold all of it").count(), 100);
    assert_eq!(scratch.read("out/results.json").matches("\"stderr\"").count(), 5000);
}

#[test]
fn the_report_sorts_filters_and_shows_markup_as_text() {
    if !crate::support::have(&["chromium"]) {
        return;
    }
    let scratch = classroom();
    let output = format!("</pre></script>{MARKUP}");
    let prints =
        crate::support::class::program(&format!(r#"puts("{output}"); fputs("{output}", stderr);"#));
    scratch
        .write(&format!("class/{MARKUP}.c"), prints)
        .write(&format!("class/{MARKUP}.txt"), "")
        .write(&format!("sum/z\"{MARKUP}.in"), "1 1\n")
        .write(&format!("sum/z\"{MARKUP}.ans"), "2\n")
        .write("class/s10.c", half_right())
        .write("class/s9.c", right())
        .write("class/s8.c", format!("#error \"{output}\"\n"));
    scratch.judge(&GRADE).exits(0);
    let mut page = Browser::open(&format!("file://{}", scratch.path("out/report.html").display()));

    assert_eq!(page.evaluate("document.title"), "Results: sum");
    assert_eq!(page.evaluate("[document.images.length, document.scripts.length]"), json!([0, 1]));
    let blocks = "[...document.querySelectorAll('pre')].map(block => block.textContent)";
    let blocks: Vec<String> = serde_json::from_value(page.evaluate(blocks)).unwrap();
    assert!(blocks.contains(&output), "{blocks:?}");
    assert!(blocks.iter().any(|block| block.contains("#error") && block.contains(&output)));
    let colour = "getComputedStyle(document.querySelector('.c.WA')).backgroundColor";
    assert_eq!(page.evaluate(colour), "rgb(210, 53, 47)");
    assert_eq!(page.evaluate("document.querySelectorAll('svg .dots').length"), 2);

    assert_eq!(page.sorted_by("Submission"), json!([MARKUP, "s8", "s9", "s10"]));
    assert_eq!(page.sorted_by("Score"), json!([MARKUP, "s8", "s10", "s9"]));
    assert_eq!(page.sorted_by("Score"), json!(["s9", "s10", MARKUP, "s8"]));

    page.evaluate("document.querySelector('.c.WA').click()");
    let shown = page.evaluate("document.querySelector('details[open] :target').innerText");
    assert!(shown.as_str().unwrap().contains("Input\n3 10\n"), "{shown}");

    assert_eq!(page.filtered("", "WA"), json!(["s10", MARKUP]));
    assert!(page.complaints.is_empty(), "{:?}", page.complaints);

    // Were markup ever to get through, the policy would still stop it.
    let inject = "document.head.append(Object.assign(document.createElement('script'), \
                  {text: 'document.title = 1'})); document.title";
    assert_eq!(page.evaluate(inject), "Results: sum");
}

#[test]
fn names_and_verdicts_are_filtered_apart_and_accents_do_not_count() {
    if !crate::support::have(&["chromium"]) {
        return;
    }
    let scratch = classroom();
    let right = "read a b; echo $((a + b))";
    scratch
        .write("class/Wanda Łoś.sh", right)
        .write("class/Jose\u{301} Sørby.sh", format!("{right} # his"));
    scratch.write("class/Josef.sh", "echo 11").write("class/Silent.sh", "true");
    scratch.judge(&GRADE).exits(0);
    let mut page = Browser::open(&format!("file://{}", scratch.path("out/report.html").display()));
    assert_eq!(page.filtered("wa", ""), json!(["Wanda Łoś"]));
    assert_eq!(page.filtered("los", ""), json!(["Wanda Łoś"]));
    assert_eq!(page.filtered("sorby jose", ""), json!(["Jose\u{301} Sørby"]));
    assert_eq!(page.filtered("JOSÉ", "WA"), json!(["Josef"]));
    assert_eq!(page.filtered("", "review"), json!(["Silent review"]));
    assert_eq!(page.filtered("review", ""), json!([]));
    page.filtered("", "");
    assert!(page.fits_a_phone() && page.complaints.is_empty(), "{:?}", page.complaints);
}

#[test]
fn a_students_page_gives_points_and_plain_words_with_visible_tests_first() {
    if !crate::support::have(&["chromium", "python3"]) {
        return;
    }
    let scratch = classroom();
    scratch.write(
        "sum/tests.yaml",
        "tests: {1: {points: 0}, 3: {visible: true}, 4: {visible: true, points: 2.5}}",
    );
    scratch.write(
        "class/half.sh",
        format!("read a b; [ $a = 4 ] || [ $a = 2 ] && echo $((a + b)) || echo \"{MARKUP}\""),
    );
    scratch.write("class/imports.py", "from math import sqroot\n");
    scratch.judge(&GRADE).exits(0);
    let open = |name: &str| {
        Browser::open(&format!("file://{}", scratch.path("out/feedback").join(name).display()))
    };
    let mut page = open("half.html");
    let heads =
        "[...document.querySelectorAll('.head')].map(it => it.innerText.replaceAll('\\n', ' '))";
    let expected = [
        "✗ 3 Gave a wrong answer 0 / 1",
        "✓ 4 Passed 2.5 / 2.5",
        "✗ 1 Gave a wrong answer 0 / 0",
        "✓ 2 Passed 1 / 1",
    ];
    assert_eq!(page.evaluate(heads), json!(expected));
    let blocks = "[...document.querySelectorAll('pre')].map(it => it.textContent.trim())";
    assert_eq!(page.evaluate(blocks), json!(["3 10", "13", MARKUP]));
    assert!(page.fits_a_phone() && page.complaints.is_empty(), "{:?}", page.complaints);
    drop(page);

    let words = open("imports.html").evaluate("document.body.innerText");
    assert_eq!(words.as_str().unwrap().matches("cannot import name").count(), 1, "{words}");
    let table =
        "student,id,problem,score,3,4,1,2\nhalf,,sum,3.5,0,2.5,0,1\nimports,,sum,0,0,0,0,0\n";
    assert_eq!(scratch.read("out/tests.csv"), table);
}
