//! Names the flag with which a failing solution might pass.

use judge_engine::Dialogue;
use judge_formats::jury::Jury;
use judge_model::compare::{Comparison, compare};
use judge_model::{Data, Difference, Kind, Report, Source, Test, TestResult, Verdict, text};

const TOLERANCES: [&str; 3] = ["1e-9", "1e-6", "1e-4"];

pub(super) async fn of(
    jury: &Jury<'_>,
    source: &Source,
    test: &Test,
    failure: &TestResult,
) -> Vec<String> {
    let name = text::one_line(&test.name, 200);
    let mut hints = Vec::new();
    if jury.passes_under_pypy(source, test, failure.verdict).await {
        hints.push(format!("test {name} passes under PyPy, which many judges use; try --pypy"));
    }
    let uses_no_files =
        matches!(jury.session.task.kind, Kind::Batch { input_file: None, output_file: None });
    let input_file = named_file(source, &[".in", "input.txt", ".inp"]).filter(|_| uses_no_files);
    let output_file = named_file(source, &[".out", "output.txt"]).filter(|_| uses_no_files);
    let difference = failure.detail.as_ref().and_then(|detail| detail.difference.as_ref());
    let may_be_rounding = failure.verdict == Verdict::Wa
        && jury.session.task.referees().next().is_none()
        && difference.is_some_and(has_fraction);
    if !(may_be_rounding || input_file.is_some() || output_file.is_some())
        || failure.verdict == Verdict::Je
    {
        return hints;
    }
    let Ok(program) = jury.session.build(source).await else { return hints };
    let (_, output) = jury.session.test_with_output(&program, test, Dialogue::Never).await;
    if output.size().is_ok_and(|size| size == 0) {
        let flags = [("--input-file", &input_file), ("--output-file", &output_file)];
        let flags =
            flags.iter().filter_map(|(flag, file)| Some(format!("{flag} {}", file.as_ref()?)));
        let hint = |file| {
            format!(
                "it printed nothing, and its source names {file}; try {}",
                Vec::from_iter(flags).join(" ")
            )
        };
        hints.extend(input_file.as_ref().or(output_file.as_ref()).map(hint));
    } else if may_be_rounding && let Some(tolerance) = least_tolerance(jury, test, &output) {
        hints.push(format!(
            "test {name} would pass with --tolerance {tolerance}; use it if the statement allows that error"
        ));
    }
    hints
}

/// The verdict's own message says which file is not UTF-8.
pub(super) fn on_encoding(jury: &Jury<'_>, source: &Source, report: &Report) -> Option<String> {
    let mut sources = source.files.iter().map(|file| Data::Bytes(file.contents.clone()));
    let may_help = matches!(report.verdict, Verdict::Wa | Verdict::Rte | Verdict::Ce)
        && (report.tests.iter().any(|test| test.not_utf8)
            || sources.any(|file| jury.session.task.text.lacks_encoding(&file)));
    may_help.then(|| "to read files that are not UTF-8, try --encoding windows-1252".to_owned())
}

fn has_fraction(difference: &Difference) -> bool {
    let mut tokens = difference.expected.iter().chain(&difference.found);
    tokens.any(|token| token.contains(['.', 'e', 'E']))
}

/// The first string in the code that is a file's name and ends so. One that is only the ending is
/// joined to another, as in `freopen((name + ".in").c_str(), …)`.
fn named_file(source: &Source, endings: &[&str]) -> Option<String> {
    let code = text::decode(&source.files.first()?.contents);
    let is_name = |word: &&str| {
        word.len() < 100 && word.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    let lines =
        code.lines().filter(|line| !["//", "#"].iter().any(|it| line.trim_start().starts_with(it)));
    let mut strings =
        lines.flat_map(|line| line.split(['"', '\'']).skip(1).step_by(2)).filter(is_name);
    let found = strings.find(|word| endings.iter().any(|ending| word.ends_with(ending)))?;
    Some(if found.starts_with('.') { format!("NAME{found}") } else { found.to_owned() })
}

fn least_tolerance(jury: &Jury<'_>, test: &Test, output: &Data) -> Option<&'static str> {
    let own = Comparison::from_args(&test.settings.checker_args).ok()?;
    let is_passed_with = |tolerance: &&str| {
        let mut args = test.settings.checker_args.clone();
        args.extend(["float_tolerance", tolerance].map(str::to_owned));
        let mismatch = Comparison::from_args(&args)
            .ok()
            .map(|it| compare(&test.answer, output, it, jury.session.task.text));
        matches!(mismatch, Some(Ok(None)))
    };
    // A problem that states its tolerance has settled the matter.
    TOLERANCES.into_iter().filter(|_| own.tolerance() == 0.0).find(is_passed_with)
}
