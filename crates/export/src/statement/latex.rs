//! Renders the LaTeX that statements commonly use. Any other command is shown as it is written.

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};
use pulldown_latex::config::DisplayMode;

use super::formula::mathml;

/// Commands that only lay out the page, and how many arguments go with each.
const DROPPED: [(&str, usize); 3] = [
    (
        "noindent medskip smallskip bigskip newpage clearpage pagebreak nopagebreak centering hline \
         toprule midrule bottomrule small footnotesize normalsize large Large vfill hfill quad \
         center bf it tt text textrm textnormal mbox caption Example Examples",
        0,
    ),
    ("problemname vspace hspace label cline", 1),
    ("multicolumn multirow setlength", 2),
];
/// Commands whose argument gets these tags.
const TAGGED: [(&str, &str, &str); 6] = [
    ("section", "<h2>", "</h2><p>"),
    ("subsection subsubsection paragraph", "<h3>", "</h3><p>"),
    ("emph textit", "<em>", "</em>"),
    ("textbf", "<strong>", "</strong>"),
    ("texttt t", "<code>", "</code>"),
    ("underline", "<u>", "</u>"),
];
/// Polygon's commands and BAPCtools' environments.
const HEADINGS: [(&str, &str); 5] = [
    ("InputFile Input", "<h2>Input</h2><p>"),
    ("OutputFile Output", "<h2>Output</h2><p>"),
    ("Interaction", "<h2>Interaction</h2><p>"),
    ("Scoring", "<h2>Scoring</h2><p>"),
    ("Note Notes", "<h2>Notes</h2><p>"),
];
const SIGNS: [(&str, &str); 7] = [
    ("---", "—"),
    ("--", "–"),
    ("``", "“"),
    ("''", "”"),
    ("`", "‘"),
    ("~", "\u{a0}"),
    ("\\,", "\u{202f}"),
];
const FORMULAS: [(&str, &str, DisplayMode); 4] = [
    ("$$", "$$", DisplayMode::Block),
    ("\\[", "\\]", DisplayMode::Block),
    ("$", "$", DisplayMode::Inline),
    ("\\(", "\\)", DisplayMode::Inline),
];
const ROW: &str = "<tr><td>";

/// Spells out the author's commands that take no argument, such as a constraint's `\maxn`.
pub(super) fn expand(source: &str) -> String {
    const MAX_BYTES: usize = 1 << 20;
    let (mut done, mut rest) = (String::new(), source.to_owned());
    while let Some((before, after)) = rest.split_once("\\newcommand") {
        done += before;
        let mut reader = Reader { rest: after, ..Reader::default() };
        let name = reader.argument();
        let is_plain = name.starts_with('\\') && reader.rest.starts_with('{');
        let is_comment = done.rsplit('\n').next().is_some_and(|line| line.contains('%'));
        let body = reader.argument();
        let uses = reader.rest.match_indices(name).filter(|_| is_plain && !is_comment);
        let (mut expanded, mut copied) = (String::new(), 0);
        for (at, _) in uses {
            let goes_on =
                reader.rest[at + name.len()..].starts_with(|c: char| c.is_ascii_alphabetic());
            if !goes_on && done.len() + expanded.len() + reader.rest.len() < MAX_BYTES {
                expanded += &format!("{}{{{body}}}", &reader.rest[copied..at]);
                copied = at + name.len();
            }
        }
        rest = expanded + &reader.rest[copied..];
    }
    done + &rest
}

/// What comes before the samples, and what after.
pub(super) fn events(source: &str) -> [Vec<Event<'_>>; 2] {
    let mut reader = Reader { rest: source, ..Reader::default() };
    reader.tag("<p>");
    while !reader.rest.is_empty() {
        reader.step();
    }
    let after = reader.events.split_off(reader.samples_at.unwrap_or(reader.events.len()));
    [reader.events, after]
}

#[derive(Default)]
struct Reader<'a> {
    rest: &'a str,
    events: Vec<Event<'a>>,
    /// What each open brace ends with.
    groups: Vec<Event<'a>>,
    tables: usize,
    samples_at: Option<usize>,
}

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

impl<'a> Reader<'a> {
    fn step(&mut self) {
        if let Some(&(_, close, mode)) = FORMULAS.iter().find(|(open, ..)| self.take(open)) {
            let formula = mathml(self.until(close), mode);
            return self.events.push(formula);
        }
        if let Some((_, sign)) = SIGNS.iter().find(|(typed, _)| self.take(typed)) {
            return self.text(sign);
        }
        match self.character() {
            "\\" => self.command(),
            "%" => {
                self.until("\n");
                self.end_line();
            }
            "\n" => {
                self.text("\n");
                self.end_line();
            }
            "{" => self.groups.push(Event::Text("".into())),
            "}" => self.events.extend(self.groups.pop()),
            "&" if self.tables > 0 => self.tag("<td>"),
            other => self.text(other),
        }
    }

    fn end_line(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t']);
        if self.rest.starts_with('\n') && self.tables == 0 {
            self.rest = self.rest.trim_start();
            self.tag("<p>");
        }
    }

    fn command(&mut self) {
        let letters = self.rest.bytes().take_while(u8::is_ascii_alphabetic).count();
        let name = if letters == 0 { self.character() } else { self.advance(letters) };
        if let Some((_, arguments)) = DROPPED.iter().find(|(names, _)| is_among(names, name)) {
            self.take("*");
            return self.skip(*arguments);
        }
        if let Some((_, open, close)) = TAGGED.iter().find(|(names, ..)| is_among(names, name))
            && (self.take("{") || self.take("*{"))
        {
            self.groups.push(Event::InlineHtml((*close).into()));
            return self.tag(open);
        }
        match name {
            "begin" => self.begin(),
            "end" => self.end(),
            "item" => self.tag("<li>"),
            "par" => self.tag("<p>"),
            "\\" | "newline" => self.tag(if self.tables > 0 { ROW } else { "<br>" }),
            "dots" | "ldots" => self.text("…"),
            "iffalse" => drop(self.until("\\fi")),
            "nextsample" | "remainingsamples" => self.mark_samples(),
            "includegraphics" => self.image(),
            "illustration" => {
                self.skip(1);
                self.image();
                self.skip(1);
            }
            "verb" => {
                let delimiter = self.character();
                let code = self.until(delimiter);
                self.events.push(Event::Code(code.into()));
            }
            _ if letters == 0 && "%&#_${} \n".contains(name) => self.text(name),
            _ if self.heading(name) => {}
            _ => {
                let has_argument = self.take("{");
                self.events.push(Event::Text(format!("\\{name}").into()));
                if has_argument {
                    self.text("{");
                    self.groups.push(Event::Text("}".into()));
                }
            }
        }
    }

    fn begin(&mut self) {
        let name = self.argument();
        let end = format!("\\end{{{name}}}");
        match name.trim_end_matches('*') {
            "itemize" | "description" => self.tag("<ul>"),
            "enumerate" => self.tag("<ol>"),
            "problem" => self.skip(5),
            "wrapfigure" => self.skip(2),
            "minipage" => self.skip(1),
            "figure" | "table" => drop(self.take("[").then(|| self.until("]"))),
            "comment" => drop(self.until(&end)),
            "example" => {
                self.until(&end);
                self.mark_samples();
            }
            "tabular" => {
                self.skip(1);
                self.tables += 1;
                self.tag("<table>");
                self.tag(ROW);
            }
            "verbatim" | "lstlisting" => {
                let code = self.until(&end);
                self.tag("<pre>");
                self.text(code.trim_matches('\n'));
                self.tag("</pre><p>");
            }
            "equation" | "align" | "gather" => {
                let formula = format!("\\begin{{{name}}}{}{end}", self.until(&end));
                self.events.push(mathml(&formula, DisplayMode::Block));
            }
            name if self.heading(name) => {}
            _ => self.tag("<p>"),
        }
    }

    fn end(&mut self) {
        match self.argument() {
            "itemize" | "description" => self.tag("</ul><p>"),
            "enumerate" => self.tag("</ol><p>"),
            "tabular" if self.tables > 0 => {
                // The last row's `\\` starts no other.
                let is_blank =
                    |it: &Event| matches!(it, Event::Text(text) if text.trim().is_empty());
                while self.events.pop_if(|last| is_blank(last)).is_some() {}
                self.events.pop_if(|last| *last == Event::InlineHtml(ROW.into()));
                self.tables -= 1;
                self.tag("</table><p>");
            }
            _ => {}
        }
    }

    fn image(&mut self) {
        let (dest_url, [title, id]) = (self.argument().trim().into(), ["", ""].map(Into::into));
        let start = Event::Start(Tag::Image { link_type: LinkType::Inline, dest_url, title, id });
        self.events.extend([start, Event::End(TagEnd::Image)]);
    }

    fn heading(&mut self, name: &str) -> bool {
        let heading = HEADINGS.iter().find(|(names, _)| is_among(names, name));
        heading.map(|(_, heading)| self.tag(heading)).is_some()
    }

    fn mark_samples(&mut self) {
        self.tag("<p>");
        self.samples_at.get_or_insert(self.events.len());
    }

    fn skip(&mut self, arguments: usize) {
        for _ in 0..arguments {
            self.argument();
        }
    }

    /// What the next braces hold, after any options in brackets.
    fn argument(&mut self) -> &'a str {
        self.rest = self.rest.trim_start();
        if self.take("[") {
            self.until("]");
        }
        if !self.take("{") {
            return "";
        }
        let mut depth = 1;
        let end = self.rest.bytes().position(|byte| {
            depth += i32::from(byte == b'{') - i32::from(byte == b'}');
            depth == 0
        });
        let argument = self.advance(end.unwrap_or(self.rest.len()));
        self.take("}");
        argument
    }

    fn until(&mut self, end: &str) -> &'a str {
        let before;
        (before, self.rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        before
    }

    fn take(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    fn character(&mut self) -> &'a str {
        self.advance(self.rest.chars().next().map_or(0, char::len_utf8))
    }

    fn advance(&mut self, bytes: usize) -> &'a str {
        let before;
        (before, self.rest) = self.rest.split_at(bytes);
        before
    }

    fn text(&mut self, text: &'a str) {
        self.events.push(Event::Text(text.into()));
    }

    fn tag(&mut self, tag: &'static str) {
        self.events.push(Event::InlineHtml(tag.into()));
    }
}
