//! The names that Moodle, Canvas and Blackboard give to what students hand in.

pub(super) mod canvas;

/// Blackboard's time of an attempt, with 0 for any digit.
const TIME_SHAPE: &str = "0000-00-00-00-00-00";

/// Who handed something in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Student {
    pub name: String,
    /// Moodle's or Canvas's number, which tells namesakes apart.
    pub id: Option<String>,
    /// Moodle numbers students afresh for each problem; Canvas does not.
    pub has_lasting_id: bool,
}

/// What such a name says.
#[derive(Debug, PartialEq)]
pub(super) struct Download<'a> {
    pub student: Student,
    pub late: bool,
    /// The name that the student gave the file; empty for a folder or a receipt.
    pub file: &'a str,
    /// Canvas's number for the upload, which rises with time.
    pub upload: Option<u64>,
    /// Blackboard's time of the attempt, which sorts as text.
    pub attempt: Option<&'a str>,
    /// How else the name can be read.
    pub doubt: Option<String>,
}

impl Student {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), id: None, has_lasting_id: false }
    }
}

impl<'a> Download<'a> {
    pub(super) fn new(student: Student, file: &'a str) -> Self {
        Self { student, late: false, file, upload: None, attempt: None, doubt: None }
    }
}

/// Whether the name alone looks like one of theirs.
pub(super) fn is_download(name: &str) -> bool {
    matches!(read(&[name])[..], [Some(_)])
}

/// Whether it is the file in which Blackboard describes an attempt.
pub(super) fn is_receipt(name: &str) -> bool {
    blackboard(name).is_some_and(|(.., file)| file.is_empty())
}

/// What each of a folder's names says.
pub(super) fn read<'a>(names: &[&'a str]) -> Vec<Option<Download<'a>>> {
    let heads = Vec::from_iter(names.iter().filter_map(|name| Some(blackboard(name)?.0)));
    let title = shared_title(&heads);
    let from_blackboard = |name: &'a str| {
        let (head, time, file) = blackboard(name)?;
        let user = if title.is_empty() { head.rsplit('_').next()? } else { &head[title.len()..] };
        Some(Download { attempt: Some(time), ..Download::new(Student::named(user), file) })
    };
    let read = |(name, from_canvas): (&&'a str, Option<Download<'a>>)| {
        moodle(name).or_else(|| from_blackboard(name)).or(from_canvas)
    };
    names.iter().zip(canvas::read(names)).map(read).collect()
}

/// `Full Name_ID_assignsubmission_file`, then perhaps `_` and the file. The default group has no ID.
fn moodle(name: &str) -> Option<Download<'_>> {
    let (who, rest) = name.split_once("_assignsubmission_")?;
    let student = match who.rsplit_once('_').filter(|(_, id)| is_digits(id)) {
        Some((name, id)) => Student { id: Some(id.to_owned()), ..Student::named(name) },
        None => Student::named(who),
    };
    let file = rest.split_once('_').map_or("", |(_, file)| file);
    (!student.name.is_empty()).then(|| Download::new(student, file))
}

/// `TITLE_USER_attempt_TIME`, then `_FILE` or `.txt`. Gives `TITLE_USER`, the time and the file.
fn blackboard(name: &str) -> Option<(&str, &str, &str)> {
    name.match_indices("_attempt_").find_map(|(at, word)| {
        let (head, (time, rest)) =
            (&name[..at], name[at + word.len()..].split_at_checked(TIME_SHAPE.len())?);
        let shape = time.chars().map(|c| if c.is_ascii_digit() { '0' } else { c });
        let file = if rest == ".txt" { "" } else { rest.strip_prefix('_')? };
        let has_user = head.rsplit_once('_').is_some_and(|(_, user)| !user.is_empty());
        (has_user && shape.eq(TIME_SHAPE.chars())).then_some((head, time, file))
    })
}

/// Title and user may both hold underscores, but the title is what all the names begin with.
fn shared_title<'a>(heads: &[&'a str]) -> &'a str {
    let first = heads.first().copied().unwrap_or_default();
    let mut titles = first.rmatch_indices('_').map(|(end, _)| &first[..=end]);
    titles.find(|title| heads.iter().all(|head| head.starts_with(title))).unwrap_or_default()
}

pub(super) fn is_digits(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// `student|id|file`, with `!` if it is late and `?` if it is in doubt.
    fn folder(names: &[&str]) -> Vec<String> {
        let describe = |found: Download<'_>| {
            let marks = "!".repeat(found.late.into()) + &"?".repeat(found.doubt.is_some().into());
            let Student { name, id, .. } = found.student;
            format!("{name}|{}|{}{marks}", id.unwrap_or_default(), found.file)
        };
        read(names).into_iter().map(|found| found.map(describe).unwrap_or_default()).collect()
    }

    #[test]
    fn downloads_are_told_from_ordinary_names() {
        for (name, expected) in [
            ("Student One_17_assignsubmission_file", "Student One|17|"),
            ("Student One_17_assignsubmission_file_", "Student One|17|"),
            ("Default group_assignsubmission_file", "Default group||"),
            ("P_4_assignsubmission_file_my_sum.py", "P|4|my_sum.py"),
            ("onestudent_101_5001_my_sum.py", "onestudent|101|my_sum.py"),
            ("onestudent_LATE_101_5001_a.c", "onestudent|101|a.c!"),
            ("team_a_LATE_101_5001_a.c", "team_a|101|a.c!"),
            ("LATE_anon_x7Yq_5001_a.c", "anon|x7Yq|a.c!"),
            ("onestudent_101_text.html", "onestudent|101|text.html"),
            ("Lab_1_s07_attempt_2024-03-01-10-00-59_my_sum.py", "s07||my_sum.py"),
            ("Lab_1_s07_attempt_2024-03-01-10-00-59.txt", "s07||"),
        ] {
            assert_eq!(folder(&[name]), [expected]);
        }
        for names in [
            &["student_01.py", "lab_1_2_x.py", "hw_2024_01_x.py", "a_b_c_d.c"][..],
            &["hw_1_2024001_s1.py", "hw_1_2024002_s2.py"],
            &["s_one_2024_10_hw.py", "s_two_2024_10_hw.py"],
            &["my_second_attempt_2024.py", "_assignsubmission_file"],
        ] {
            assert_eq!(folder(names).concat(), "", "{names:?}");
        }
    }

    #[test]
    fn a_folders_other_names_decide_between_readings() {
        assert_eq!(
            folder(&["s1_7_5001_a.py", "team_12_102_5003_a.py", "s2_103_5004_2024001_a.py"]),
            ["s1|7|a.py", "team_12|102|a.py", "s2|103|2024001_a.py"]
        );
        assert_eq!(
            folder(&["team_1_101_5001_a.py", "team_2_102_5002_a.py"]),
            ["team_1|101|a.py?", "team_2|102|a.py?"]
        );
        assert_eq!(
            folder(&["s1_7_5001_a.py", "Team_A_102_5003_a.py", "My_Lab_2024_10_a.py"]),
            ["s1|7|a.py", "Team_A|102|a.py", ""]
        );
        let attempt = |user| format!("Lab_1_{user}_attempt_2024-03-01-10-00-59_a.py");
        assert_eq!(folder(&[&attempt("s_one"), &attempt("two")]), ["s_one||a.py", "two||a.py"]);
    }

    proptest! {
        #[test]
        fn a_students_file_name_comes_back_whole(
            who in "[b-kéñ]{1,9}(_[b-k]{1,3})?(_[1-9][0-9]?)?",
            file in "[a-z0-9é_. -]{1,20}",
        ) {
            for name in [
                format!("{who}_12_assignsubmission_file_{file}"),
                format!("{who}_12_7654321_{file}"),
            ] {
                prop_assert_eq!(&folder(&[&name, "s_13_7654300_a.c"])[0], &format!("{who}|12|{file}"));
            }
        }
    }
}
