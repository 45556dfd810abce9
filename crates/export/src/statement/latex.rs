//! Renders the LaTeX that statements commonly use. Any other command is shown as it is written.

use std::collections::BTreeSet;

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};
use pulldown_latex::config::DisplayMode;

use super::formula::mathml;
use super::placement::Mark;
use super::{Piece, macros};

pub(super) const SAMPLE_MARKS: [(&str, Mark); 2] =
    [("\\nextsample", Mark::Next), ("\\remainingsamples", Mark::Remaining)];

/// Commands that only lay out the page, and how many arguments go with each.
const DROPPED: [(&str, usize); 3] = [
    (
        "noindent medskip smallskip bigskip newpage clearpage pagebreak nopagebreak centering hline \
         toprule midrule bottomrule small footnotesize normalsize large Large vfill hfill quad \
         center bf it tt em sf rm bgroup egroup qquad relax text textrm textnormal mbox caption Example Examples",
        0,
    ),
    ("problemname href textcolor vspace hspace label cline", 1),
    ("multicolumn multirow setlength", 2),
];
/// Commands whose argument gets these tags.
const TAGGED: [(&str, &str, &str); 10] = [
    ("section", "<h2>", "</h2><p>"),
    ("subsection subsubsection paragraph", "<h3>", "</h3><p>"),
    ("emph textit textsl", "<em>", "</em>"),
    ("textbf", "<strong>", "</strong>"),
    ("texttt t", "<code>", "</code>"),
    ("underline", "<u>", "</u>"),
    ("textsuperscript", "<sup>", "</sup>"),
    ("textsubscript", "<sub>", "</sub>"),
    ("footnote", " <small>(", ")</small>"),
    ("url textsc textsf", "<span>", "</span>"),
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
const ACCENTS: [(&str, char); 7] = [
    ("`", '\u{300}'),
    ("'", '\u{301}'),
    ("^", '\u{302}'),
    ("~", '\u{303}'),
    ("\"", '\u{308}'),
    ("v", '\u{30c}'),
    ("c", '\u{327}'),
];
const FORMULAS: [(&str, &str, DisplayMode); 4] = [
    ("$$", "$$", DisplayMode::Block),
    ("\\[", "\\]", DisplayMode::Block),
    ("$", "$", DisplayMode::Inline),
    ("\\(", "\\)", DisplayMode::Inline),
];
const ROW: &str = "<tr><td>";

/// Also gives the commands that are not understood.
pub(super) fn events(source: &str) -> (Vec<Piece<'_>>, BTreeSet<String>) {
    let mut reader = Reader { rest: source, ..Reader::default() };
    reader.tag("<p>");
    while !reader.rest.is_empty() {
        reader.step();
    }
    reader.pieces.push((reader.events, None));
    (reader.pieces, reader.unknown_commands)
}

#[derive(Default)]
struct Reader<'a> {
    rest: &'a str,
    events: Vec<Event<'a>>,
    /// What each open brace ends with.
    groups: Vec<Event<'a>>,
    tables: usize,
    /// What came before `events`.
    pieces: Vec<Piece<'a>>,
    unknown_commands: BTreeSet<String>,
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
            "textbackslash" => self.text("\\"),
            "ensuremath" => {
                let formula = mathml(self.argument(), DisplayMode::Inline);
                self.events.push(formula);
            }
            "iffalse" => drop(self.until("\\fi")),
            "nextsample" => self.mark(Mark::Next),
            "remainingsamples" => self.mark(Mark::Remaining),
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
            _ if self.accent(name) => {}
            _ => {
                self.unknown_commands.insert(format!("\\{name}"));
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
                self.mark(Mark::Remaining);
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

    /// Draws `\'e` and `\"{o}`, and says whether the command was such an accent.
    fn accent(&mut self, name: &str) -> bool {
        let Some((_, combining)) = ACCENTS.iter().find(|(sign, _)| *sign == name) else {
            return false;
        };
        let letter = macros::group(&mut self.rest).unwrap_or_else(|| self.character());
        if letter.is_empty() {
            self.events.push(Event::Text(name.to_owned().into()));
        } else {
            self.events.push(Event::Text(format!("{letter}{combining}").into()));
        }
        true
    }

    fn heading(&mut self, name: &str) -> bool {
        let heading = HEADINGS.iter().find(|(names, _)| is_among(names, name));
        heading.map(|(_, heading)| self.tag(heading)).is_some()
    }

    fn mark(&mut self, mark: Mark) {
        self.pieces.push((std::mem::take(&mut self.events), Some(mark)));
        self.tag("<p>");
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
        macros::group(&mut self.rest).unwrap_or_default()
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
