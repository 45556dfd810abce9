//! Renders a statement's one source as Markdown and as LaTeX.
//!
//! The source keeps to paragraphs, `##` headings, `-` lists, code spans, bold text and formulas
//! that also read well without their dollars.

use crate::Bundled;
use crate::bundled::Kind;

const SAMPLE_MARK: &str = "{{sample}}";

impl Bundled {
    /// The statement with its title, limits and sample, as Markdown that reads well as it is.
    pub fn statement(&self) -> String {
        markdown(self)
    }
}

fn markdown(problem: &Bundled) -> String {
    let Bundled { title, time_limit_seconds, memory_mib, .. } = problem;
    let (kind, sample) = match problem.kind {
        Kind::Batch { sample_answer, .. } => (
            "",
            format!(
                "## Sample input\n\n```\n{}```\n\n## Sample output\n\n```\n{sample_answer}```",
                problem.sample_input
            ),
        ),
        Kind::Interactive { sample_dialogue, .. } => {
            (" Interactive.", format!("## Sample\n\n```\n{}```", two_columns(sample_dialogue)))
        }
    };
    let body = problem.statement.replace('$', "").replace(SAMPLE_MARK, &sample);
    format!(
        "# {title}\n\nTime limit: {time_limit_seconds} s. Memory limit: {memory_mib} MiB.{kind}\n\n{body}"
    )
}

fn two_columns(dialogue: &str) -> String {
    let mut columns = "judge   you\n".to_owned();
    for line in dialogue.lines() {
        let indent = if line.starts_with('>') { "        " } else { "" };
        columns += &format!("{indent}{}\n", &line[1..]);
    }
    columns
}

/// The sample is left out, as the tools that typeset a package add it themselves.
pub(crate) fn tex(problem: &Bundled) -> String {
    let mut blocks = vec![format!("\\problemname{{{}}}", problem.title)];
    let source = problem.statement.trim_end().split("\n\n");
    blocks.extend(source.filter(|&block| block != SAMPLE_MARK).map(tex_block));
    blocks.join("\n\n") + "\n"
}

fn tex_block(block: &str) -> String {
    if let Some(heading) = block.strip_prefix("## ") {
        format!("\\section*{{{heading}}}")
    } else if let Some(list) = block.strip_prefix("- ") {
        let items = tex_inline(list).replace("\n- ", "\n\\item ");
        format!("\\begin{{itemize}}\n\\item {items}\n\\end{{itemize}}")
    } else {
        tex_inline(block)
    }
}

fn tex_inline(text: &str) -> String {
    let mut text = enclose(&enclose(text, "`", "texttt"), "**", "textbf");
    for (plain, tex) in [("≤", "$\\le$"), ("−", "$-$"), ("<<", "<{}<")] {
        text = text.replace(plain, tex);
    }
    text
}

/// Turns the text between each pair of `delimiter`s into the argument of `command`.
fn enclose(text: &str, delimiter: &str, command: &str) -> String {
    let parts = text.split(delimiter).enumerate();
    parts
        .map(|(index, part)| match index % 2 {
            0 => part.to_owned(),
            _ => format!("\\{command}{{{part}}}"),
        })
        .collect()
}
