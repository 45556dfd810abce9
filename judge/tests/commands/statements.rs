//! Statements in the terminal, in a browser and in a pack.

use serde_json::json;

use crate::package::{self, found, sum, verified};
use crate::support::browser::Browser;
use crate::support::{Scratch, have};

const IMAGE: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" width="30" height="9"><script>top.hacked = 1</script></svg>"#;

fn page(scratch: &Scratch, problem: &str) -> Browser {
    scratch.judge(&["show", problem, "--html", "page.html"]).exits(0);
    Browser::open(&format!("file://{}", scratch.path("page.html").display()))
}

#[test]
fn the_terminal_shows_the_samples() {
    let scratch = sum();
    scratch.judge(&["show", "sum"]).exits(0).says("input:\n    1 2\n  output:\n    3\n");
    let samples = &scratch.judge(&["show", "sum", "--json"]).json()["samples"];
    assert_eq!(*samples, json!([{"name": "sample/1", "input": "1 2\n", "answer": "3\n"}]));
}

#[test]
fn a_booklet_has_mathematics_images_and_samples_and_runs_no_script() {
    if !have(&["chromium"]) {
        return;
    }
    let scratch = Scratch::new();
    package::write(&scratch, "contest/a");
    scratch.judge(&["new", "contest/b", "--interactive"]).exits(0);
    scratch.write("contest/problems.yaml", "- {id: b, label: <P>}\n- {id: a, label: Q}\n");
    let statement =
        "Add $a^2$.<script>hacked = 1</script><img src=x onerror='hacked = 1'>\n\n![](a%20b.svg)\n";
    scratch
        .write("contest/a/statement/problem.en.md", statement)
        .write("contest/a/statement/a b.svg", IMAGE);
    scratch.write("contest/a/data/sample/1.ans", "</pre>\n");
    let mut browser = page(&scratch, "contest");
    let mut all = |selector: &str, value: &str| {
        browser
            .evaluate(&format!("[...document.querySelectorAll('{selector}')].map(it => {value})"))
    };
    assert_eq!(all("article h1", "it.innerText"), json!(["<P>. Higher or Lower", "Q. Sum"]));
    assert_eq!(all("article", "getComputedStyle(it).breakBefore"), json!(["page", "page"]));
    assert_eq!(all(".written", "it.innerText"), json!(["5", "8", "7"]));
    assert_eq!(all("#problem-2 pre", "it.textContent"), json!(["1 2\n", "</pre>\n"]));
    assert_eq!(all("#problem-2 msup", "it.textContent"), json!(["a2"]));
    assert_eq!(all("img", "it.naturalWidth"), json!([30]));
    assert_eq!(browser.evaluate("typeof hacked"), "undefined");
    assert_eq!(browser.complaints, [json!(null); 0]);
}

#[test]
fn latex_is_drawn_with_its_authors_commands_and_can_read_no_file() {
    if !have(&["chromium"]) {
        return;
    }
    let scratch = sum();
    std::fs::remove_file(scratch.path("sum/statement/problem.en.md")).unwrap();
    scratch.write("secret.tex", "classified").write("sum/statement/plot.svg", IMAGE);
    let latex = format!(
        "\\problemname{{Sum}}\\newcommand{{\\loud}}[1]{{\\textbf{{#1}}}}\\loud{{Add}} \\input{{{}}} \\odd\n\n\
         \\includegraphics{{plot}}\\begin{{Input}}$n$ <b>\\end{{Input}}",
        scratch.path("secret.tex").display()
    );
    scratch.write("sum/statement/problem.en.tex", latex);
    scratch.judge(&["show", "sum", "--html", "page.html"]).says("as it is written: \\input, \\odd");
    assert!(!scratch.read("page.html").contains("classified"));
    let parts = "[...document.querySelectorAll('strong, b, h2, img, math')].map(it => it.localName + it.textContent)";
    assert_eq!(
        page(&scratch, "sum").evaluate(parts),
        json!(["strongAdd", "img", "h2Input", "mathn"])
    );
}

#[test]
fn a_pack_has_its_markdown_as_latex() {
    if !have(&["pandoc"]) {
        return;
    }
    let scratch = sum();
    let markdown =
        "Add 5% of $n$.<!-- jury -->\n\na<b and c>d\n\n## Input\n\n| a |\n| - |\n| 1 |\n";
    scratch.write("sum/statement/problem.en.md", markdown);
    for (version, folder) in [("legacy", "problem_statement"), ("2025-09", "statement")] {
        scratch.judge(&["gen", "sum", "--out", version, "--format", version]).exits(0);
        let latex = scratch.read(&format!("{version}/{folder}/problem.en.tex"));
        assert!(latex.starts_with("\\problemname{Sum}\n\nAdd 5\\% of \\(n\\).\n"), "{latex}");
        assert!(
            latex.contains("\\section*{Input}") && latex.contains("\\begin{tabular}"),
            "{latex}"
        );
        assert!(
            latex.contains("b and c") && !latex.contains("rule") && !latex.contains("jury"),
            "{latex}"
        );
        assert_eq!(scratch.read(&format!("{version}/{folder}/source.en.md")), markdown);
    }
}

#[test]
fn verify_misses_a_statement_a_sample_and_an_image() {
    let scratch = sum();
    scratch.write("sum/outside.png", "").write("sum/statement/here.png", "");
    let images =
        "![](here.png) ![](gone.png) ![](../outside.png) ![](https://example.invalid/a.png)\n";
    scratch.write("sum/statement/problem.en.md", images);
    let lost = ["gone.png", "../outside.png", "https://example.invalid/a.png"];
    assert_eq!(
        found(&verified(&scratch, 0)["warnings"]),
        lost.map(|it| format!("missing-image {it}"))
    );
    for folder in ["sum/statement", "sum/data/sample"] {
        std::fs::remove_dir_all(scratch.path(folder)).unwrap();
    }
    let warnings = found(&verified(&scratch, 0)["warnings"]);
    assert_eq!(warnings, ["missing-statement statement", "missing-sample data/sample"]);
    scratch.write("sum/statement/problem.en.pdf", "%PDF");
    assert_eq!(found(&verified(&scratch, 0)["warnings"]), ["missing-sample data/sample"]);
}

#[test]
fn the_terminal_and_the_page_place_each_sample_at_its_mark() {
    let scratch = sum();
    scratch.write("sum/data/sample/9.in", "70 7\n").write("sum/data/sample/9.ans", "77\n");
    let statement = "Alpha\n\n{{nextsample}}\n\nBeta\n\n{{nextsample}}\n\nGamma\n";
    scratch.write("sum/statement/problem.en.md", statement);
    let terminal = scratch.judge(&["show", "sum"]).exits(0).stdout;
    scratch.judge(&["show", "sum", "--html", "page.html"]).exits(0);
    for shown in [terminal, scratch.read("page.html")] {
        let places = ["Alpha", "Sample", "Beta", "70 7", "Gamma"].map(|it| shown.find(it).unwrap());
        assert!(places.is_sorted() && !shown.contains("nextsample"), "{shown}");
    }
}
