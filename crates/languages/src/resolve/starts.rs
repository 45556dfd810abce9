//! Finds the files at which a folder's programs start, and the parts of each.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use judge_model::text;

use crate::outline::{Outline, Rank};
use crate::table::Languages;

const USUAL_NAMES: [&str; 2] = ["main", "solution"];
/// The first words of what people call the programs that they test a solution with.
const TOOL_NAMES: [&str; 9] =
    ["gen", "generate", "generator", "brute", "check", "checker", "stress", "tester", "validator"];

/// Files are given by their indices.
pub(super) struct Starts<'a> {
    files: &'a [Outline],
    all: Vec<usize>,
    /// Those that no name rules out.
    pub chosen: Vec<usize>,
}

impl<'a> Starts<'a> {
    /// `problem` is `None` for one of a problem's own programs, which may well be a generator.
    pub(super) fn among(files: &'a [Outline], problem: Option<&str>) -> Self {
        let mut all = starts(files);
        let is_tool = |&index: &usize| is_named_like_tool(&files[index]);
        if let Some(problem) = problem.filter(|_| all.iter().all(is_tool)) {
            let is_solution = |&index: &usize| {
                let file = &files[index];
                file.rank == Rank::Script && (is_named(file, &[problem]) || is_usual(file))
            };
            all.extend((0..files.len()).filter(is_solution));
            all.sort_unstable();
            all.dedup();
        }
        Self { files, chosen: choose(files, &all, problem), all }
    }

    /// Whether a program starts at this file, which is no unit test: only its name can rule it out.
    pub(super) fn may_be_meant(&self, index: usize) -> bool {
        let file = &self.files[index];
        let is_built_elsewhere =
            || file.is_binary() && !self.files.iter().any(Outline::is_compiled_source);
        let is_named_script = file.rank == Rank::Script && is_usual(file);
        let starts = self.all.contains(&index) || file.rank == Rank::Yielding;
        (starts || is_named_script || is_built_elsewhere())
            && file.can_start(false)
            && !file.is_unit_test()
    }

    /// For when one must be taken: in the commonest language, near the top, with a `main`, and in
    /// the language that comes first in the table.
    pub(super) fn likeliest(&self, languages: &Languages) -> Option<usize> {
        self.chosen.iter().copied().min_by_key(|&start| {
            let file = &self.files[start];
            let kin = self.files.iter().filter(|other| other.language == file.language).count();
            let depth = file.folder().components().count();
            let row = languages.all().iter().position(|it| Some(&it.id) == file.language.as_ref());
            (!file.can_start(false), Reverse(kin), depth, !file.is_marked, row)
        })
    }

    /// The start, its helpers, and the other files that they or `driver` use.
    pub(super) fn parts(&self, start: usize, driver: Option<&'a Outline>) -> Vec<usize> {
        let (files, main) = (self.files, &self.files[start]);
        let is_near =
            |file: &Outline| self.chosen.len() == 1 || file.folder().starts_with(main.folder());
        let related =
            (0..files.len()).filter(|&index| index != start && files[index].family == main.family);
        let (mut parts, mut others): (Vec<_>, Vec<_>) = related.partition(|index| {
            let file = &files[*index];
            self.all.binary_search(index).is_err()
                && !file.is_unit_test()
                && !file.is_binary()
                && is_near(file)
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

fn is_named(file: &Outline, names: &[&str]) -> bool {
    names.iter().any(|name| text::alike(file.stem(), name))
}

fn is_usual(file: &Outline) -> bool {
    is_named(file, &USUAL_NAMES)
}

pub(super) fn is_named_like_tool(file: &Outline) -> bool {
    let first_word = file.stem().split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    // `check_sum` and `check_prime` are what beginners are asked to write.
    let is_exercise = first_word.eq_ignore_ascii_case("check") && first_word != file.stem();
    !is_exercise && TOOL_NAMES.iter().any(|name| name.eq_ignore_ascii_case(first_word))
}

/// The files at which a program starts, in order: at least one in each family of the first rank.
fn starts(files: &[Outline]) -> Vec<usize> {
    let first_rank = files.iter().filter(|file| !file.is_header()).map(|file| file.rank).min();
    let mut families: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, file) in files.iter().enumerate() {
        if !file.is_header() && Some(file.rank) == first_rank {
            families.entry(&file.family).or_default().push(index);
        }
    }
    let can_start = |&index: &usize| {
        let file = &files[index];
        file.can_start(files.iter().any(|user| user.uses(file) && !user.is_unit_test()))
    };
    let mut starts = Vec::new();
    for members in families.values() {
        let mut found = members.iter().copied().filter(can_start);
        starts.push(found.next().unwrap_or(members[0]));
        starts.extend(found);
    }
    starts.sort_unstable();
    starts
}

/// Among several starts, those named after the problem or else in the usual way.
fn choose(files: &[Outline], starts: &[usize], problem: Option<&str>) -> Vec<usize> {
    let narrowed = |among: &[usize], is_wanted: &dyn Fn(&Outline) -> bool| {
        let found = Vec::from_iter(among.iter().copied().filter(|&index| is_wanted(&files[index])));
        (!found.is_empty()).then_some(found)
    };
    let named = |among: &[usize], names: &[&str]| {
        narrowed(among, &|file| file.can_start(false) && is_named(file, names))
    };
    let is_plain = |file: &Outline| {
        problem.is_some()
            && file.can_start(false)
            && !file.is_unit_test()
            && !is_named_like_tool(file)
    };
    let best = |among: &[usize]| {
        narrowed(among, &|file| file.stem() == "__main__")
            .or_else(|| named(among, problem.as_slice()))
            .or_else(|| named(among, &USUAL_NAMES))
            .or_else(|| narrowed(among, &is_plain))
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
