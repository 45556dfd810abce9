//! From the download back to the gradebook: rosters, late work, overrides and what the teacher sees.

use std::fs::File;
use std::io::Read;

use crate::support::Scratch;
use crate::support::class::{GRADE, classroom, results, rows, with};

const RIGHT: &str = "read a b; echo $((a + b))\n";
const HALF: &str = "read a b; echo $((a < 3 ? a + b : 0))\n";
const WORKSHEET: &str = "\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,Last modified (grade),Feedback comments
Participant 11,Student Öne,s1@example.org,Submitted for grading,,20.00,Yes,-,\"Seen, and \"\"fine\"\"\"
Participant 12,Student Two,s2@example.org,Submitted for grading,,20.00,Yes,-,
Participant 13,Student Two,s3@example.org,No submission,,20.00,Yes,-,
Participant 14,Student_Four,s4@example.org,No submission,15.00,20.00,Yes,-,
";

fn moodle_class() -> Scratch {
    let scratch = classroom();
    scratch.write("class/Student Öne_11_assignsubmission_file/a.sh", RIGHT);
    scratch.write("class/Student Two_12_assignsubmission_file/a.sh", HALF);
    scratch.write("roster.csv", WORKSHEET);
    scratch
}

fn grade(more: &[&'static str]) -> Vec<&'static str> {
    with(&with(&GRADE, &["--roster", "roster.csv"]), more)
}

fn marks(scratch: &Scratch, separator: u8, column: usize) -> Vec<String> {
    let mut table = csv::ReaderBuilder::new()
        .delimiter(separator)
        .from_path(scratch.path("out/gradebook.csv"))
        .unwrap();
    table.records().map(|row| row.unwrap()[column].to_owned()).collect()
}

/// The name and the id in each entry of the zip.
fn feedback_folders(scratch: &Scratch) -> Vec<String> {
    let zip = zip::ZipArchive::new(File::open(scratch.path("out/feedback.zip")).unwrap()).unwrap();
    let name =
        |at| zip.name_for_index(at).unwrap().unwrap().split("_assign").next().unwrap().to_owned();
    (0..zip.len()).map(name).collect()
}

#[test]
fn moodles_worksheet_comes_back_with_the_marks_and_a_zip_of_feedback() {
    let scratch = moodle_class();
    scratch
        .judge(&grade(&[]))
        .exits(0)
        .says("Student_Four keeps the mark 15.00")
        .says("3 of 4 marks");
    let filled = ["20.00", "10.00", "0.00"].iter().fold(WORKSHEET.to_owned(), |sheet, mark| {
        sheet.replacen(",,20.00", &format!(",{mark},20.00"), 1)
    });
    assert_eq!(scratch.read("out/gradebook.csv"), filled);
    let expected = [
        "Student Two 12 50 3: line 1: expected `13`, found `0`",
        "Student Two 13 0 nothing was handed in",
        "Student Öne 11 100 ",
        "Student_Four 14 0 nothing was handed in",
    ];
    assert_eq!(rows(&scratch, &["student", "id", "score", "message"]), expected);

    let mut zip =
        zip::ZipArchive::new(File::open(scratch.path("out/feedback.zip")).unwrap()).unwrap();
    assert_eq!(zip.len(), 2);
    let mut page = String::new();
    let entry = zip.by_name("Student Two_12_assignsubmission_file_feedback.html");
    entry.unwrap().read_to_string(&mut page).unwrap();
    assert!(page.contains("50 / 100") && !page.contains("Öne"));
}

#[test]
fn a_worksheet_is_read_however_it_was_saved() {
    let scratch = moodle_class();
    let plain = WORKSHEET.replace("\"Seen, and \"\"fine\"\"\"", "");
    let with_commas = plain.replace(',', ";").replace(".00", ",00");
    let german = with_commas
        .replace("Participant ", "Teilnehmer/in")
        .replace("Identifier", "ID")
        .replace("Grade", "Bewertung")
        .replace("Full name", "Name");
    let utf16 = format!("\u{feff}{}", plain.replace(',', "\t"));
    for (saved, separator, first) in [
        (
            format!("\u{feff}Lab 1\r\n\r\n{}\r\n,,\r\n", plain.replace('\n', "\r\n")).into_bytes(),
            b',',
            "20.00",
        ),
        (format!("sep=;\n{with_commas}").into_bytes(), b';', "20,00"),
        (german.into_bytes(), b';', "20,00"),
        (utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(), b'\t', "20.00"),
    ] {
        scratch.write("roster.csv", saved);
        scratch.judge(&grade(&[])).exits(0);
        assert_eq!(marks(&scratch, separator, 4)[..2], [first, &first.replace('2', "1")]);
    }
    for (saved, cause) in [
        (plain.chars().map(|c| c as u8).collect(), "roster.csv: is not UTF-8"),
        (b"PK\x03\x04".to_vec(), "save the table as CSV"),
        (b"a,b\n1,2\n".to_vec(), "has no header with"),
        (
            plain.replace("Participant 13", "Participant 12").into_bytes(),
            "roster.csv:4: the id 12 is listed twice",
        ),
        (plain.replace("20.00", "Pass").into_bytes(), "a scale cannot be filled in"),
    ] {
        scratch.write("roster.csv", saved);
        scratch.judge(&grade(&[])).exits(2).says(cause);
    }
}

#[test]
fn a_match_in_doubt_is_reported_and_nobody_gets_a_mark_for_it() {
    let scratch = classroom();
    scratch.write("roster.csv", WORKSHEET).write("class/student-two.sh", RIGHT);
    scratch.write("class/öne_student.sh", HALF).write("class/stranger.sh", RIGHT);
    let outcome = scratch.judge(&grade(&[])).exits(0).says("stranger is not on the roster");
    outcome.says("student-two may be Student Two (12) or Student Two (13)");
    assert_eq!(marks(&scratch, b',', 4), ["10.00", "", "", "15.00"]);

    scratch.write("class/s1.sh", RIGHT).write("class/s3.sh", RIGHT);
    scratch.judge(&grade(&[])).exits(0).says("s1 is one of several who may be Student Öne");
    assert_eq!(marks(&scratch, b',', 4), ["", "", "20.00", "15.00"]);
}

#[test]
fn a_groups_work_marks_each_member() {
    let scratch = classroom();
    let rows = "Participant 1,S One,Submitted for grading,Team 1.1,,10\n\
        Participant 2,S Two,Submitted for grading,Team 1.1,,10\n\
        Participant 3,S Three,No submission,Team 11,,10\n\
        Participant 4,S Four,Submitted for grading,Solo,,10\n\
        Participant 5,S Five,Submitted for grading,Default group,,10\n";
    scratch.write("class/Team 1.1_3_assignsubmission_file/a.sh", HALF);
    scratch.write("class/Solo_1_assignsubmission_file/a.sh", RIGHT);
    scratch.write("class/Default group_assignsubmission_file/a.sh", RIGHT);
    for header in [
        "Identifier,Full name,Status,Group,Grade,Maximum Grade",
        "ID,Name,Status,Gruppe,Bewertung,Bestwertung",
    ] {
        scratch.write("roster.csv", format!("{header}\n{rows}"));
        scratch.judge(&grade(&[])).exits(0).says("feedback.zip has no page for S Five");
        assert_eq!(marks(&scratch, b',', 4), ["5.00", "5.00", "0.00", "10.00", "10.00"]);
        assert_eq!(feedback_folders(&scratch), ["S Four_1", "Team 1 1_3"]);
    }

    // Older versions of Moodle give each member a copy, and take feedback under the member's id.
    std::fs::remove_dir_all(scratch.path("class")).unwrap();
    scratch.write("class/Team 1.1-S Two_2_assignsubmission_file_/a.sh", RIGHT);
    scratch.write("class/The Four_4_assignsubmission_file/a.sh", RIGHT);
    scratch.judge(&grade(&[])).exits(0).says("The Four is not on the roster");
    assert_eq!(feedback_folders(&scratch), ["S Two_2"]);
}

#[test]
fn moodles_status_decides_who_may_get_a_zero() {
    let scratch = classroom();
    let students = [
        ("Zur Bewertung abgegeben - 2 Tage zu spät", Some(RIGHT), "10.00", "late "),
        ("Entwurf (nicht abgegeben)", Some(HALF), "5.00", "draft Moodle has this work as a draft"),
        ("Zur Bewertung abgegeben", None, "", " Moodle has work of theirs"),
        ("Keine Abgabe - Verlängert bis: 15. März 2027", None, "", " the student has an extension"),
        ("Erneut geöffnet", None, "", " the student was given another attempt"),
        ("Erneut geöffnet", Some(HALF), "", " the student was given another attempt"),
        ("Keine Abgabe - Abgabeende überschritten seit: 2 Tage", None, "0.00", " "),
        ("Unbekannt", None, "", " Moodle's status `Unbekannt` is not understood"),
        ("Unbekannt", Some("true"), "", ""),
    ];
    let mut sheet = "ID,Status,Bewertung,Bestwertung,Änderbar,Geändert\n".to_owned();
    for (id, (status, code, ..)) in (1..).zip(students) {
        sheet += &format!("Teilnehmer/in{id},{status},,10,Ja,-\n");
        if let Some(code) = code {
            scratch.write(&format!("class/Teilnehmerin_{id}_assignsubmission_file/a.sh"), code);
        }
    }
    scratch.write("roster.csv", sheet);
    scratch.judge(&grade(&[])).exits(0).says("not understood for 2 of 9 students");
    assert_eq!(marks(&scratch, b',', 2), students.map(|(_, _, mark, _)| mark));
    for (row, (.., start)) in rows(&scratch, &["notes", "review"]).iter().zip(students) {
        assert!(row.starts_with(start) && (row == start || !start.ends_with(' ')), "{row}");
    }
}

#[test]
fn canvas_gets_only_the_new_marks() {
    let scratch = classroom();
    let export = "\
Student,ID,SIS Login ID,Section,Quiz (71),Lab 1 (72),Current Score (2027)
,,,,,Manual Posting,
    Points Possible,,,,5.00,8.00,(read only)
\"One, Student\",101,s1,A,4.00,,80.00
\"Two, Student\",102,s2,A,,1.00,
\"Three, Student\",103,s3,A,,EX,
\"Four, Student\",104,s4,A,,,
";
    scratch.write("roster.csv", export);
    scratch
        .write("class/s1@example.org.sh", RIGHT)
        .write("class/twostudent_LATE_102_5002_a.sh", HALF);
    scratch.write("class/threestudent_103_5003_a.sh", RIGHT);
    scratch
        .judge(&grade(&[]))
        .exits(2)
        .says("any of `Quiz (71)`, `Lab 1 (72)`; name one with --grade-column");
    scratch.judge(&grade(&["--grade-column", "lab 1"])).exits(0).says("One, Student");
    let import = "\
Student,ID,SIS Login ID,Section,Lab 1 (72)
    Points Possible,,,,8.00
\"One, Student\",101,s1,A,8.00
\"Two, Student\",102,s2,A,4.00
\"Four, Student\",104,s4,A,0.00
";
    assert_eq!(scratch.read("out/gradebook.csv"), import);
    assert!(!scratch.path("out/feedback.zip").exists());
    scratch.write("roster.csv", export.replace(",102,", ",102.0,").replace(',', "\t"));
    scratch.judge(&grade(&["--grade-column", "lab 1"])).exits(0);
    assert_eq!(marks(&scratch, b',', 4), ["8.00", "8.00", "4.00", "0.00"]);
    scratch.write("roster.csv", export.replace("8.00", "0.00"));
    scratch.judge(&grade(&["--grade-column", "lab 1"])).exits(2).says("is worth 0 points");
}

#[test]
fn late_work_replaces_that_students_earlier_work() {
    let scratch = moodle_class();
    scratch
        .write("late/Student Two_12_assignsubmission_file/new.sh", RIGHT)
        .write("late/s3.sh", HALF);
    scratch.write("late/Student Öne_11_assignsubmission_file/sorry.pdf", "");
    scratch.judge(&grade(&["--also", "late"])).exits(0).says("the earlier work is kept");
    assert_eq!(marks(&scratch, b',', 4), ["20.00", "20.00", "10.00", "15.00"]);

    scratch.write("later/two-student.sh", "echo 11");
    scratch.judge(&with(&GRADE, &["--also", "late", "--also", "later"])).exits(0);
    let expected = [
        "s3 50 late",
        "Student Two 25 late; replaces late/Student Two_12_assignsubmission_file/new.sh",
        "Student Öne 100 ",
    ];
    assert_eq!(rows(&scratch, &["student", "score", "notes"]), expected);
}

#[test]
fn an_overridden_score_survives_regrading_and_shows_in_the_report() {
    let scratch = moodle_class();
    scratch.write(
        "out/overrides.csv",
        "\u{feff}Student;Score;Reason\r\n12;87,5;style\r\nstudent four;10;\r\n",
    );
    for more in [&[][..], &["--fresh"]] {
        scratch.judge(&grade(more)).exits(0);
        assert_eq!(marks(&scratch, b',', 4), ["20.00", "17.50", "0.00", "2.00"]);
    }
    assert!(
        scratch
            .read("out/report.html")
            .contains("the score is overridden (the tests gave 50): style")
    );
    assert!(scratch.read("out/totals.csv").contains("Student Two (12),87.5,87.5"));
    assert_eq!(results(&scratch, "out")["submissions"][0]["score_of_tests"], 50.0);
    for (line, cause) in [
        (
            "Student Two,1",
            "overrides.csv:2: `Student Two` may be Student Two (12) or Student Two (13)",
        ),
        ("Studnet Öne,1", "did you mean Student Öne?"),
        ("11,101", "`101` is not a score from 0 to 100"),
        ("11,8,5", "more cells than the header"),
        ("11,1\nStudent Öne,2", "overrides.csv:3: Student Öne has a score on an earlier line"),
    ] {
        scratch.write("out/overrides.csv", format!("student,score\n{line}\n"));
        scratch.judge(&grade(&[])).exits(2).says(cause);
    }
}

#[test]
fn an_override_of_earlier_work_is_marked_until_its_line_changes() {
    let scratch = classroom();
    let is_marked = |more: &[&str]| {
        scratch.judge(&with(&GRADE, more)).exits(0);
        rows(&scratch, &["review"])[0].contains("may be for earlier work")
    };
    scratch.write("class/ann.sh", HALF).write("out/overrides.csv", "student,score\nann,60\n");
    assert!(!is_marked(&[]));
    scratch.write("class/ann.sh", RIGHT);
    assert!(is_marked(&[]) && is_marked(&["--fresh"]));
    assert_eq!(rows(&scratch, &["verdict", "score"]), ["AC 60"]);
    scratch.write("out/overrides.csv", "student,score,reason\nann,60,too late\n");
    assert!(!is_marked(&[]) && !is_marked(&[]));

    // Without a journal, late work is the only sign.
    std::fs::remove_file(scratch.path("out/journal.jsonl")).unwrap();
    scratch.write("late/ann.sh", HALF);
    assert!(is_marked(&["--also", "late"]) && is_marked(&["--also", "late"]));
}

#[test]
fn the_teacher_sees_the_sources_and_who_handed_in_the_same() {
    let scratch = classroom();
    scratch.write("class/s1.sh", RIGHT).write("class/s2/mine.sh", RIGHT.replace('\n', " \r\n\r\n"));
    scratch
        .write("class/s2/report.pdf", "")
        .write("class/s3/a.sh", HALF)
        .write("class/s3/b.ipynb", "");
    scratch.judge(&GRADE).exits(0).says("on sum: s1, s2\n");
    let page = scratch.read("out/report.html");
    assert!(page.contains("echo $((a + b))") && page.find(">s3</a>") < page.find(">s1</a>"));
    assert_eq!(page.matches(">identical</mark>").count(), 2);
    assert!(!scratch.read("out/feedback/s1.html").contains("identical"));
    let listing = || {
        let files =
            walkdir::WalkDir::new(scratch.path("out/sources")).sort_by_file_name().into_iter();
        let files = files.map(Result::unwrap).filter(|entry| entry.file_type().is_file());
        Vec::from_iter(files.map(|entry| {
            entry.path().strip_prefix(scratch.path("out/sources")).unwrap().display().to_string()
        }))
    };
    assert_eq!(listing(), ["s1/s1.sh", "s2/mine.sh", "s3/a.sh"]);
    std::fs::remove_file(scratch.path("class/s1.sh")).unwrap();
    scratch.judge(&GRADE).exits(0);
    assert_eq!(listing(), ["s2/mine.sh", "s3/a.sh"]);

    scratch.write("other/sources/mine.txt", "kept");
    scratch.judge(&["grade", "sum", "class", "--out", "other"]).exits(0).says("is left as it is");
    assert_eq!(scratch.read("other/sources/mine.txt"), "kept");
}

#[test]
fn work_that_the_roster_cannot_place_takes_nobodys_mark() {
    let scratch = moodle_class();
    scratch
        .write("late/Student Two.sh", RIGHT)
        .write("late/Student Öne_99_assignsubmission_file/a.sh", HALF);
    scratch.judge(&grade(&["--also", "late", "--also", "class"])).exits(0);
    assert_eq!(marks(&scratch, b',', 4), ["20.00", "10.00", "", "15.00"]);
    assert!(!scratch.read("out/results.csv").contains("replaces class"));

    // The worksheet is that of `sum`, and the ids on `twin` are others.
    scratch.write("twin/1.in", "1 1\n").write("twin/1.ans", "2\n");
    for (folder, code) in [
        ("sum/Student Öne_11", RIGHT),
        ("sum/Student Two_12", RIGHT),
        ("sum/Student Four_77", RIGHT),
        ("twin/Student O\u{308}ne_21", "echo 0"),
        ("twin/Student Two_22", RIGHT),
    ] {
        scratch.write(&format!("both/{folder}_assignsubmission_file/a.sh"), code);
    }
    let both = ["grade", "sum", "twin", "both", "--out", "out", "--roster", "roster.csv"];
    scratch.judge(&both).exits(0).says("Student Four is not on the roster under the id 77");
    assert_eq!(marks(&scratch, b',', 4), ["10.00", "", "", "15.00"]);
    scratch.judge(&GRADE).exits(0).says("gradebook.csv is from an earlier grading");
}

#[test]
fn nobody_gets_a_zero_while_their_work_may_exist() {
    let scratch = classroom();
    scratch.write("class/team1_101_5001_a.sh", RIGHT);
    let rows = "Points Possible,,8\n\"One, Student A.\",101,1\n\"Two, Student\",102,\n";
    scratch.write("roster.csv", format!("Student,ID,Lab (7)\n{rows}"));
    scratch.judge(&grade(&[])).exits(0).says("who alone gets the mark").says("changes 1 mark");
    assert_eq!(marks(&scratch, b',', 2), ["8", "8.00"]);

    let scratch = classroom();
    scratch.write("class/Participant_1_assignsubmission_file/a.sh", RIGHT);
    let rows = "Participant1,Remis pour évaluation,,20,Oui,1 mars,-\n\
        Participant2,Remis pour évaluation,,20,Oui,2 mars,-\n\
        Participant3,Pas de travail remis,,20,Oui,-,-\nParticipant4,Rien,,20,Oui,-,-\n";
    scratch.write(
        "roster.csv",
        format!("Identifiant,Statut,Note,Maximum,Modifiable,Remis le,Noté le\n{rows}"),
    );
    scratch.judge(&grade(&[])).exits(0).says("Moodle has work of theirs");
    assert_eq!(marks(&scratch, b',', 2), ["20.00", "", "0.00", ""]);
}
