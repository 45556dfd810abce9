//! The names in a download from Canvas: `NAME[_LATE]_USERID_UPLOAD_FILE`.
//!
//! Both NAME and FILE may hold underscores and numbers, so `team_12_102_5003_a.py` has two
//! readings. The folder's other names decide between them.

use std::collections::{BTreeMap, BTreeSet};

use super::{Download, Student, is_digits};

/// One assignment's uploads are numbered close together.
const UPLOADS_WITHIN_FACTOR: u64 = 2;

/// Each way to read the name, the shortest student's name first.
fn readings(name: &str) -> Vec<Download<'_>> {
    let cuts = name.match_indices('_');
    cuts.filter_map(|(cut, _)| reading(&name[..cut], &name[cut + 1..])).collect()
}

fn reading<'a>(who: &str, rest: &'a str) -> Option<Download<'a>> {
    let is_late = |word: &str| word.eq_ignore_ascii_case("late");
    // Stricter than digits, so that `lab_1_02_x.py` stays an ordinary name.
    let is_id = |word: &str| is_digits(word) && !word.starts_with('0');
    let (name, late) = match (who.split_once('_'), who.rsplit_once('_')) {
        (Some((first, "anon")), _) if is_late(first) => ("anon", true),
        (_, Some((name, last))) if is_late(last) => (name, true),
        _ => (who, false),
    };
    let (id, rest) = rest.split_once('_')?;
    let (upload, file) = match rest.split_once('_') {
        Some((upload, file)) if is_id(upload) && upload.len() > 1 => {
            (Some(upload.parse().ok()?), file)
        }
        None if matches!(rest, "text.html" | "link.html") => (None, rest),
        _ => return None,
    };
    let is_sound = match name {
        "anon" => !is_late(id),
        _ => is_id(id) && !name.is_empty(),
    };
    let student = Student { name: name.to_owned(), id: Some(id.to_owned()), has_lasting_id: true };
    is_sound.then(|| Download { late, upload, ..Download::new(student, file) })
}

/// Canvas writes word characters in lower case, so `My_Lab_2024_10_a.py` needs others to vouch for it.
fn is_odd(reading: &Download<'_>) -> bool {
    let is_own = |c: char| matches!(c, '_' | '-') || c.is_alphanumeric() && !c.is_uppercase();
    let name = &reading.student.name;
    reading.upload.is_some() && name.contains('_') && !name.chars().all(is_own)
}

/// What each of a folder's names says.
pub(in crate::discover) fn read<'a>(names: &[&'a str]) -> Vec<Option<Download<'a>>> {
    let mut all = Vec::from_iter(names.iter().map(|name| readings(name)));
    drop_impossible(&mut all);
    let sure = all.iter().filter(|readings| readings.len() == 1 && !is_odd(&readings[0]));
    let mut uploads = Vec::from_iter(sure.filter_map(|readings| readings[0].upload));
    uploads.sort_unstable();
    let is_usual = |reading: &Download<'_>| {
        reading
            .upload
            .zip(uploads.get(uploads.len() / 2))
            .is_some_and(|(own, &usual)| own.max(usual) / UPLOADS_WITHIN_FACTOR <= own.min(usual))
    };
    let mut ids: BTreeMap<String, BTreeSet<Option<String>>> = BTreeMap::new();
    for Download { student, .. } in all.iter().flatten() {
        ids.entry(student.name.clone()).or_default().insert(student.id.clone());
    }
    let are_few = all.iter().filter(|readings| !readings.is_empty()).count() * 2 < names.len();
    let choose = |(name, mut readings): (&&str, Vec<Download<'a>>)| {
        if readings.iter().any(is_usual) {
            readings.retain(is_usual);
        } else {
            readings.retain(|reading| !is_odd(reading));
        }
        // `team_1` and `team_2` are likelier than two students who are called `team`.
        readings.sort_by_key(|reading| ids[&reading.student.name].len() > 1);
        let mut readings = readings.into_iter();
        let chosen = readings.next()?;
        let other = readings.next().map(|other| format!("{}'s", other.student.name));
        let other = other.or_else(|| are_few.then(|| "no name from Canvas".to_owned()));
        let student = &chosen.student.name;
        let doubt =
            other.map(|other| format!("{name} is treated as {student}'s, but may be {other}"));
        Some(Download { doubt, ..chosen })
    };
    names.iter().zip(all).map(choose).collect()
}

/// No upload comes twice, so `hw_2024_10_ann.py` and `hw_2024_10_bo.py` are ordinary names.
/// So are those like `hw_1_2024001_ann.py`, unless other users stand beside user 1.
fn drop_impossible(all: &mut [Vec<Download<'_>>]) {
    let upload = |reading: &Download<'_>| Some((reading.student.id.clone()?, reading.upload?));
    let mut counts = BTreeMap::new();
    for key in all.iter().flatten().filter_map(upload) {
        *counts.entry(key).or_insert(0) += 1;
    }
    let firsts = all.iter().filter_map(|readings| readings.first()?.student.id.clone());
    let has_several_users = BTreeSet::from_iter(firsts).len() > 1;
    for readings in all {
        readings.retain(|reading| {
            let has_long_id = reading.student.id.as_ref().is_some_and(|id| id.len() > 1);
            upload(reading).is_none_or(|key| counts[&key] == 1)
                && (has_long_id || has_several_users || reading.late)
        });
    }
}

/// `Main-2.java` as `Main.java`: Canvas numbers a name that was used before, and after seven numbers
/// gives it a UUID. Either stands before all the extensions, as in `sum-1.test.js`.
pub(in crate::discover) fn without_number(name: &str) -> String {
    let (stem, extensions) = name.split_at(start_of_extensions(name));
    let numbered = stem.rsplit_once('-').filter(|(_, number)| is_digits(number));
    match without_uuid(stem).or(numbered.map(|(base, _)| base)) {
        Some(base) if !base.is_empty() => format!("{base}{extensions}"),
        _ => name.to_owned(),
    }
}

/// Any extension but the last starts with a letter, and all are letters and digits.
fn start_of_extensions(name: &str) -> usize {
    let mut rest = name;
    while let Some((before, extension)) = rest.rsplit_once('.') {
        let is_last = rest.len() == name.len();
        let starts_well = is_last || extension.starts_with(|c: char| c.is_ascii_alphabetic());
        if !starts_well || !extension.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            break;
        }
        rest = before;
    }
    rest.len()
}

fn without_uuid(stem: &str) -> Option<&str> {
    const SHAPE: &str = "-00000000-0000-0000-0000-000000000000";
    let (base, end) = stem.split_at_checked(stem.len().checked_sub(SHAPE.len())?)?;
    let shape = end.chars().map(|c| if c.is_ascii_hexdigit() { '0' } else { c });
    shape.eq(SHAPE.chars()).then_some(base)
}

#[cfg(test)]
mod tests {
    use super::without_number;

    #[test]
    fn a_file_gets_back_the_name_of_its_first_upload() {
        for (uploaded, own) in [
            ("Main-2.java", "Main.java"),
            ("adder-7c2e9a10-3b4d-4e5f-9a6b-1c2d3e4f5a6b.py", "adder.py"),
            ("my-sum-7c2e9a10-3b4d-4e5f-9a6b-123456789012.py", "my-sum.py"),
            ("sum-1.test.js", "sum.test.js"),
            ("Makefile-1", "Makefile"),
            ("lab-1.2.py", "lab-1.2.py"),
            ("two-sum.py", "two-sum.py"),
            ("-1.py", "-1.py"),
        ] {
            assert_eq!(without_number(uploaded), own);
        }
    }
}
