//! Has pandoc turn LaTeX into Markdown and back, in the sandbox. An error is the end of a sentence.

use std::collections::BTreeSet;
use std::time::Duration;

use judge_engine::{Call, Engine, execute, installed_tool};
use judge_model::{Data, text};

use super::markdown::{SAMPLE_MARKS, without_html};

const MARKDOWN: &str = "commonmark+tex_math_dollars+pipe_tables-raw_html";
/// A word that no statement has, and that pandoc leaves as it is.
const SAMPLES: &str = "SAMPLESGOHERE";
/// What the classes of problemtools, BAPCtools and Polygon define, and what only lays out the page.
const DEFINITIONS: &str = r"
\newcommand{\problemname}[1]{}\newenvironment{problem}[5]{}{}
\newcommand{\illustration}[3]{\includegraphics{#2}\par\emph{#3}\par}
\newenvironment{Input}{\section{Input}}{}\newenvironment{Output}{\section{Output}}{}
\newenvironment{Interaction}{\section{Interaction}}{}
\newcommand{\InputFile}{\section{Input}}\newcommand{\OutputFile}{\section{Output}}
\newcommand{\Interaction}{\section{Interaction}}\newcommand{\Scoring}{\section{Scoring}}
\newcommand{\Note}{\section{Notes}}\newcommand{\Notes}{\section{Notes}}
\newcommand{\Example}{}\newcommand{\Examples}{}\newcommand{\exmp}[2]{}\newcommand{\exmpfile}[2]{}
\newenvironment{example}{\par SAMPLESGOHERE\par}{}
\newcommand{\nextsample}{\par SAMPLESGOHERE\par}\newcommand{\remainingsamples}{\nextsample}
\newcommand{\t}[1]{\texttt{#1}}
";
const LAYOUT: &str = "bgroup egroup centering noindent vspace hspace smallskip medskip bigskip newpage clearpage \
    pagebreak nopagebreak small footnotesize normalsize large Large vfill hfill label setlength";

async fn run(engine: &Engine, input: String, args: &[&str]) -> Result<(String, String), String> {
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
    Ok((text::decode(&output).into_owned(), run.stderr))
}

/// Also gives the commands that were left out.
pub(super) async fn to_markdown(
    engine: &Engine,
    latex: &str,
) -> Result<(String, Vec<String>), String> {
    let args = ["--from=latex", "--to", MARKDOWN, "--shift-heading-level-by=1", "--verbose"];
    let (markdown, log) = run(engine, DEFINITIONS.replace('\n', "") + latex, &args).await?;
    if markdown.contains("[TABLE]") {
        return Err("pandoc cannot write one of its tables".to_owned());
    }
    let skipped = log.split("Skipped '\\").skip(1).filter_map(|rest| {
        let name = rest.split(|c: char| !c.is_ascii_alphabetic()).next()?;
        let is_harmless = name == "end" || LAYOUT.split_whitespace().any(|known| known == name);
        let shown = if name == "begin" { rest.split_inclusive('}').next()? } else { name };
        (!is_harmless && !name.is_empty()).then(|| format!("\\{shown}"))
    });
    let unread = log.split("Could not load include file ").skip(1);
    let unread =
        unread.filter_map(|rest| Some(format!("the file {}", rest.split_whitespace().next()?)));
    let skipped = BTreeSet::from_iter(skipped.chain(unread)).into_iter().collect();
    Ok((markdown.replace(SAMPLES, SAMPLE_MARKS[0]), skipped))
}

/// The body of a statement, for BAPCtools' class too, which has no `longtable` or `booktabs`.
/// `samples` is the command that shows them.
pub(crate) async fn to_latex(
    engine: &Engine,
    markdown: &str,
    samples: &str,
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
        SAMPLE_MARKS.iter().fold(without_html(markdown), |text, mark| text.replace(mark, SAMPLES));
    let (latex, _) =
        run(engine, markdown, &["--from", MARKDOWN, "--to=latex", "--no-highlight"]).await?;
    let latex = latex.replacen(SAMPLES, samples, 1).replace(SAMPLES, "");
    let lines =
        latex.lines().filter(|line| !LEFT_OUT.iter().any(|it| line.trim_start().starts_with(it)));
    let lines = lines.map(|line| if line.starts_with("\\midrule") { "\\hline" } else { line });
    let latex = String::from_iter(lines.flat_map(|line| [line, "\n"]));
    Ok(REPLACED.iter().fold(latex, |text, (from, to)| text.replace(from, to)))
}
