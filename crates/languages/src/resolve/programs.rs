//! Picks out the programs among the files of one folder.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use judge_model::text;

use super::outline::Outline;

const USUAL_NAMES: [&str; 2] = ["main", "solution"];

/// Files are given by their indices.
pub struct Programs<'a> {
    files: &'a [Outline],
    starts: Vec<usize>,
    /// Where each program that may be meant starts.
    pub chosen: Vec<usize>,
}

impl<'a> Programs<'a> {
    pub fn among(files: &'a [Outline], problem: &str) -> Self {
        let starts = starts(files);
        let script = files.iter().rposition(is_script);
        Self {
            files,
            chosen: script.map_or_else(|| choose(files, &starts, problem), |it| vec![it]),
            starts,
        }
    }

    /// Whether a program starts at this file, which is no unit test: only its name or language can rule it out.
    pub fn may_be_meant(&self, index: usize) -> bool {
        let file = &self.files[index];
        (self.starts.contains(&index) || file.yields)
            && file.can_start(false)
            && !file.is_unit_test()
    }

    /// A file that would start a program, if its language did not yield to another.
    pub(super) fn yielded(&self, start: &Outline) -> Option<&'a Outline> {
        let has_yielded = |file: &&Outline| file.yields && file.family() != start.family();
        self.files.iter().filter(has_yielded).find(|file| file.can_start(false))
    }

    /// For when one must be taken: in the commonest language, near the top, and marked as a main file.
    pub(super) fn likeliest(&self) -> Option<usize> {
        self.chosen.iter().copied().min_by_key(|&start| {
            let file = &self.files[start];
            let kin = self.files.iter().filter(|other| other.language == file.language).count();
            (Reverse(kin), file.folder().components().count(), !file.is_marked)
        })
    }

    /// The start, its helpers, and the other files that they or `driver` use.
    pub fn parts(&self, start: usize, driver: Option<&'a Outline>) -> Vec<usize> {
        let (files, main) = (self.files, &self.files[start]);
        if is_script(main) {
            return [start].into_iter().chain((0..files.len()).filter(|&it| it != start)).collect();
        }
        let is_near =
            |file: &Outline| self.chosen.len() == 1 || file.folder().starts_with(main.folder());
        let related = (0..files.len())
            .filter(|&index| index != start && files[index].family() == main.family());
        let (mut parts, mut others): (Vec<_>, Vec<_>) = related.partition(|index| {
            let file = &files[*index];
            self.starts.binary_search(index).is_err() && !file.is_unit_test() && is_near(file)
        });
        parts.insert(0, start);
        others.sort_by_key(|&index| !is_near(&files[index]));
        let mut users = Vec::from_iter(parts.iter().map(|&index| &files[index]).chain(driver));
        while let Some(user) = users.pop() {
            for index in others.extract_if(.., |index| user.uses(&files[*index])) {
                if parts.iter().all(|&part| files[part].stem() != files[index].stem()) {
                    parts.push(index);
                    users.push(&files[index]);
                }
            }
        }
        parts
    }
}

/// Such a script builds or runs the whole folder.
fn is_script(file: &Outline) -> bool {
    matches!(&*file.path, "build" | "run")
}

/// The files at which a program starts, in order: at least one in each family.
fn starts(files: &[Outline]) -> Vec<usize> {
    let mut families: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, file) in files.iter().enumerate() {
        if !(file.is_header() || file.is_borrowed) {
            families.entry(file.family()).or_default().push(index);
        }
    }
    let rank = |members: &Vec<usize>| members.iter().map(|&index| files[index].rank()).min();
    let (first, mut starts) = (families.values().filter_map(rank).min(), Vec::new());
    for members in families.values().filter(|members| rank(members) == first) {
        let can_start = |&index: &usize| {
            let file = &files[index];
            file.can_start(files.iter().any(|user| user.uses(file) && !user.is_unit_test()))
        };
        let mut found = members.iter().copied().filter(can_start);
        starts.push(found.next().unwrap_or(members[0]));
        starts.extend(found);
    }
    starts.sort_unstable();
    starts
}

/// Among several starts, those named after the problem or else in the usual way.
/// Where no name decides, all are graded: a guess could grade the wrong one.
fn choose(files: &[Outline], starts: &[usize], problem: &str) -> Vec<usize> {
    let narrowed = |among: &[usize], is_wanted: &dyn Fn(&Outline) -> bool| {
        let found = Vec::from_iter(among.iter().copied().filter(|&index| is_wanted(&files[index])));
        (!found.is_empty()).then_some(found)
    };
    let named = |among: &[usize], name: &[&str]| {
        let is_it = |file: &Outline| name.iter().any(|name| text::alike(file.stem(), name));
        narrowed(among, &|file| file.can_start(false) && is_it(file))
    };
    let best = |among: &[usize]| {
        narrowed(among, &|file| file.stem() == "__main__")
            .or_else(|| named(among, &[problem]))
            .or_else(|| named(among, &USUAL_NAMES))
            .or_else(|| narrowed(among, &|file| !file.is_unit_test()))
            .unwrap_or_else(|| among.to_vec())
    };
    let folder = |&index: &usize| files[index].folder();
    let chosen = best(starts);
    if chosen.iter().all(|index| folder(index) == folder(&chosen[0])) {
        return chosen;
    }
    // Each folder may be another student's, so a name in one must not rule out another.
    let mut by_folder = starts.to_vec();
    by_folder.sort_by_key(folder);
    by_folder.chunk_by(|a, b| folder(a) == folder(b)).flat_map(best).collect()
}
