//! Reads the JUnit XML that most test frameworks can write.

use judge_model::{Verdict, text};
use roxmltree::{Document, Node};
use serde::{Deserialize, Serialize};

const MAX_DETAIL_CHARS: usize = 6000;

/// One `testcase` of a report.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReportedCase {
    pub name: String,
    pub verdict: Verdict,
    pub is_skipped: bool,
    pub ms: f64,
    pub message: String,
    pub detail: String,
}

/// The cases in their order, or `None` if it is no whole report.
pub fn reported_cases(xml: &[u8]) -> Option<Vec<ReportedCase>> {
    // Frameworks copy a program's bytes into their reports, though XML allows no control characters.
    let is_forbidden = |c: char| {
        c < ' ' && !c.is_ascii_whitespace() || matches!(c, '\x0c' | '\u{fffe}' | '\u{ffff}')
    };
    let xml = text::decode(xml).replace(is_forbidden, "?");
    let document = Document::parse(xml.trim_start()).ok()?;
    let root = document.root_element();
    let cases = root.descendants().filter(|node| node.has_tag_name("testcase"));
    matches!(root.tag_name().name(), "testsuites" | "testsuite").then(|| cases.map(case).collect())
}

fn case(node: Node<'_, '_>) -> ReportedCase {
    let attribute = |name| node.attribute(name).unwrap_or_default();
    let child = |name| node.children().find(|child| child.has_tag_name(name));
    let (class, name) = (attribute("classname"), attribute("name"));
    // Catch2 calls the class `PROGRAM.global` where there is none, and CTest repeats the name.
    let has_class = !(class.is_empty() || class == name || class.ends_with(".global"));
    let is_skipped = child("skipped").is_some()
        || matches!(attribute("status"), "notrun" | "disabled" | "skipped")
        || matches!(attribute("result"), "skipped" | "suppressed");
    let (verdict, cause) = match (child("error"), child("failure")) {
        (Some(error), _) => (Verdict::Rte, Some(error)),
        (None, Some(failure)) => (Verdict::Wa, Some(failure)),
        _ if is_skipped || matches!(attribute("status"), "fail" | "failed") => (Verdict::Wa, None),
        _ => (Verdict::Ac, None),
    };
    let body = cause.and_then(|cause| cause.text()).unwrap_or_default().trim();
    let stated = cause.and_then(|cause| cause.attribute("message")).filter(|it| !it.is_empty());
    let skip = is_skipped.then_some("it was skipped, which is no pass");
    let printed = child("system-out").and_then(|out| out.text()).filter(|_| cause.is_some());
    let detail = format!("{body}\n{}", printed.unwrap_or_default().trim());
    let seconds = attribute("time").parse().ok().filter(|it: &f64| (0.0..1e6).contains(it));
    ReportedCase {
        name: if has_class { format!("{class}.{name}") } else { name.to_owned() },
        verdict,
        is_skipped: is_skipped && cause.is_none(),
        ms: seconds.unwrap_or(0.0) * 1000.0,
        message: text::one_line(stated.or(skip).unwrap_or(body), 300),
        detail: text::printable(String::from_iter(detail.trim().chars().take(MAX_DETAIL_CHARS))),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const REPORT: &str = "\u{feff}<?xml version='1.0'?>\r\n<testsuites><testsuite>\
        <testcase classname='Stack' name='Push' time='0.25'/>\
        <testcase classname='a.out.global' name='pops/twice'><failure message='1 == 2'>at\x01 x</failure></testcase>\
        <testcase classname='crash' name='crash'><error>SIGSEGV</error></testcase>\
        <testcase name='off' status='notrun'/><testcase name='later'><skipped/></testcase>\
        </testsuite></testsuites>";

    #[test]
    fn each_frameworks_way_to_say_a_result_is_read() {
        let cases = reported_cases(REPORT.as_bytes()).unwrap();
        let line = |it: &ReportedCase| {
            format!("{} {} {} {}", it.name, it.verdict, it.is_skipped, it.detail)
        };
        let expected = [
            "Stack.Push AC false ",
            "pops/twice WA false at? x",
            "crash RTE false SIGSEGV",
            "off WA true ",
            "later WA true ",
        ];
        assert_eq!(Vec::from_iter(cases.iter().map(line)), expected);
        assert_eq!((cases[0].ms, &*cases[1].message), (250.0, "1 == 2"));
        assert!(reported_cases(b"<project><testcase name='a'/></project>").is_none());
    }

    proptest! {
        #[test]
        fn a_report_that_a_crash_cut_short_passes_nothing(length in 0..REPORT.len()) {
            prop_assert!(reported_cases(&REPORT.as_bytes()[..length]).is_none());
        }
    }
}
