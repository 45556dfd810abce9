//! Has pandoc turn Markdown into LaTeX for a pack, in the sandbox. An error is the end of a sentence.

use std::time::Duration;

use judge_engine::{Call, Engine, execute, installed_tool};
use judge_model::{Data, text};

use super::markdown::{SAMPLE_MARKS, with_dollars, without_html};
use super::placement::Mark;

const MARKDOWN: &str = "commonmark+tex_math_dollars+pipe_tables-raw_html";
/// Words that no statement has, and that pandoc leaves as they are.
const NEXT_SAMPLE: &str = "ONESAMPLEGOESHERE";
const SAMPLES: &str = "SAMPLESGOHERE";

async fn run(engine: &Engine, input: String, args: &[&str]) -> Result<String, String> {
    let pandoc = installed_tool(engine, "pandoc").ok_or("pandoc is not installed")?;
    let mut call = Call { stdin: Data::bytes(input), output_mib: 16, ..Call::default() };
    call.args =
        args.iter().chain(&["--wrap=none", "--columns=9999"]).map(|&it| it.to_owned()).collect();
    call.time = Duration::from_secs(20);
    let run = execute(engine, &pandoc, call).await.map_err(|error| error.to_string())?;
    if let Some((_, cause)) = run.fault {
        let said = run.stderr.lines().filter(|line| !line.starts_with('['));
        return Err(text::one_line(
            format!("pandoc {cause}: {}", Vec::from_iter(said).join(" ")),
            300,
        ));
    }
    let output = run.stdout.read_clean().map_err(|error| error.to_string())?;
    Ok(text::decode(&output).into_owned())
}

/// The body of a statement, for BAPCtools' class too, which has no `longtable` or `booktabs`.
/// The legacy version has no commands that place samples.
pub(crate) async fn to_latex(
    engine: &Engine,
    markdown: &str,
    places_samples: bool,
) -> Result<String, String> {
    const LEFT_OUT: [&str; 6] = [
        "\\tightlist",
        "\\toprule",
        "\\bottomrule",
        "\\endhead",
        "\\endfirsthead",
        "\\endlastfoot",
    ];
    const REPLACED: [(&str, &str); 6] = [
        ("\\begin{longtable}[]", "\\begin{center}\\begin{tabular}"),
        ("\\end{longtable}", "\\end{tabular}\\end{center}"),
        ("\\subsection{", "\\section*{"),
        ("\\subsubsection{", "\\subsection*{"),
        ("\\section{", "\\section*{"),
        ("\\pandocbounded{", "{"),
    ];
    let markdown =
        SAMPLE_MARKS.iter().fold(without_html(&with_dollars(markdown)), |text, (word, mark)| {
            text.replace(word, if *mark == Mark::Next { NEXT_SAMPLE } else { SAMPLES })
        });
    let latex =
        run(engine, markdown, &["--from", MARKDOWN, "--to=latex", "--no-highlight"]).await?;
    let [next, remaining] =
        if places_samples { ["\\nextsample", "\\remainingsamples"] } else { ["", ""] };
    let latex =
        latex.replace(NEXT_SAMPLE, next).replacen(SAMPLES, remaining, 1).replace(SAMPLES, "");
    let lines =
        latex.lines().filter(|line| !LEFT_OUT.iter().any(|it| line.trim_start().starts_with(it)));
    let lines = lines.map(|line| if line.starts_with("\\midrule") { "\\hline" } else { line });
    let latex = String::from_iter(lines.flat_map(|line| [line, "\n"]));
    Ok(REPLACED.iter().fold(latex, |text, (from, to)| text.replace(from, to)))
}
