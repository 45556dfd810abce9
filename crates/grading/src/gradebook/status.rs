//! What the `Status` column of Moodle's worksheet says about a student's work.
//!
//! Moodle writes the state of the latest attempt and then some remarks, with ` - ` between them,
//! in the teacher's language: `No submission - Extension granted until: 15 March 2027, 9:00 AM`.

use judge_model::text;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum State {
    Nothing,
    Draft,
    Submitted,
    Reopened,
    Unreadable,
}

/// Each language's words for nothing, a draft, submitted work and a reopened attempt.
const WORDS: [[&str; 4]; 10] = [
    ["No submission", "Draft (not submitted)", "Submitted for grading", "Reopened"],
    ["Keine Abgabe", "Entwurf (nicht abgegeben)", "Zur Bewertung abgegeben", "Erneut geöffnet"],
    ["Pas de travail remis", "Brouillon (non remis)", "Remis pour évaluation", "Rouvert"],
    ["Sin entrega", "Borrador (no enviado)", "Enviado para calificar", "Reabierto"],
    ["Nenhum envio", "Rascunho (não enviado)", "Enviado para avaliação", "Reaberto"],
    ["Consegna mancante", "Bozza (non consegnato)", "Consegnato per la valutazione", "Riaperto"],
    [
        "Geen ingestuurde opdracht",
        "Kladwerk (nog niet ingestuurd)",
        "Opdracht ingestuurd om te beoordelen",
        "Heropend",
    ],
    ["Ingen inlämning", "Utkast (ej inlämnad)", "Inlämnad för betygssättning", "Återöppnad"],
    [
        "Belum mengajukan tugas",
        "Draf (belum dikirim)",
        "Terkirim dan siap dinilai",
        "Dibuka kembali",
    ],
    ["Nėra darbų", "Juodraštis (nepateiktas)", "Pateikta vertinimui", "Vėl atidarytas"],
];
const STATES: [State; 4] = [State::Nothing, State::Draft, State::Submitted, State::Reopened];

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Status {
    pub state: State,
    pub has_extension: bool,
    /// The work was late, or is overdue. An extension counts as the due date.
    pub is_past_due: bool,
    /// The cell, safe to print.
    pub words: String,
}

impl Status {
    pub(super) fn read(cell: &str) -> Self {
        let mut parts = cell.split(" - ");
        let first = parts.next().unwrap_or_default();
        let mut known = WORDS.iter().flat_map(|words| words.iter().zip(STATES));
        let state = known.find(|(words, _)| text::alike(words, first));
        // In any language, only an extension has a year, and only a delay has other numbers.
        let remarks = Vec::from_iter(parts.filter(|part| part.contains(char::is_numeric)));
        Self {
            state: state.map_or(State::Unreadable, |(_, state)| state),
            has_extension: remarks.iter().any(|remark| has_year(remark)),
            is_past_due: remarks.first().is_some_and(|remark| !has_year(remark)),
            words: text::one_line(cell, 200),
        }
    }

    /// Why a student whose work was not found must not get a 0, if there is a reason.
    pub(super) fn excuse(&self) -> Option<String> {
        let words = &self.words;
        match self.state {
            State::Nothing if self.has_extension && !self.is_past_due => {
                Some(format!("the student has an extension (`{words}`)"))
            }
            State::Nothing => None,
            State::Draft => Some("Moodle has a draft of theirs that was not found".to_owned()),
            State::Submitted => Some("Moodle has work of theirs that was not found".to_owned()),
            State::Reopened => Some("the student was given another attempt in Moodle".to_owned()),
            State::Unreadable if words.is_empty() => {
                Some("no status was found for them in the worksheet".to_owned())
            }
            State::Unreadable => Some(format!("Moodle's status `{words}` is not understood")),
        }
    }
}

fn has_year(remark: &str) -> bool {
    remark.split(|c: char| !c.is_numeric()).any(|number| number.chars().count() == 4)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_student_who_surely_handed_in_nothing_has_no_excuse() {
        let until = "Extension granted until: Monday, 15 March 2027, 9:00 AM";
        for (cell, state, has_excuse) in [
            ("No submission".to_owned(), State::Nothing, false),
            (
                "no submission - Assignment is overdue by: 2 days 3 hours".into(),
                State::Nothing,
                false,
            ),
            (format!("No submission - {until}"), State::Nothing, true),
            (format!("No submission - Not marked - {until}"), State::Nothing, true),
            (
                format!("No submission - Assignment is overdue by: 1 day - {until}"),
                State::Nothing,
                false,
            ),
            ("Keine Abgabe - Verlängert bis: 15. März 2027 - 09:00".into(), State::Nothing, true),
            ("Zur Bewertung abgegeben - 2 Tage zu spät".into(), State::Submitted, true),
            ("Brouillon (non remis)".into(), State::Draft, true),
            ("Reopened".into(), State::Reopened, true),
            ("提出なし".into(), State::Unreadable, true),
            (String::new(), State::Unreadable, true),
        ] {
            let status = Status::read(&cell);
            assert_eq!((status.state, status.excuse().is_some()), (state, has_excuse), "{cell}");
        }
    }
}
