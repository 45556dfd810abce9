//! Whether two ways to write a name can mean one person.

use icu_normalizer::DecomposingNormalizerBorrowed;

/// In lower case and without accents, which file names lose or spell in another way.
fn words(name: &str) -> Vec<String> {
    let apart = DecomposingNormalizerBorrowed::new_nfkd().normalize(name);
    let name = apart.replace(|c| ('\u{300}'..='\u{36f}').contains(&c), "");
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

/// The name without case, accents, spaces and punctuation.
pub(super) fn key(name: &str) -> String {
    words(name).concat()
}

/// The keys that mean this name, whichever part of it comes first.
pub(super) fn keys(name: &str) -> Vec<String> {
    const MAX_WORDS: usize = 12;
    let words = words(name);
    let turned = |by: usize| [&words[by..], &words[..by]].concat().concat();
    let mut keys = Vec::from_iter((0..words.len().min(MAX_WORDS)).map(turned));
    // `s1_12` is not `12_s1`.
    keys.truncate(if name.contains(|c: char| c.is_ascii_digit()) { 1 } else { MAX_WORDS });
    keys.sort();
    keys.dedup();
    keys
}

pub(super) fn are_alike(one: &str, other: &str) -> bool {
    keys(one).contains(&key(other)) || keys(other).contains(&key(one))
}

/// Digits do not count, as blind marking calls `Participant7` only `Participant` in a download.
pub(super) fn share_a_word(one: &str, other: &str) -> bool {
    let plain = |name: &str| words(&name.replace(|c: char| c.is_ascii_digit(), " "));
    let (own, others) = (plain(one), plain(other));
    are_alike(one, other) || own.iter().any(|word| word.len() > 1 && others.contains(word))
}
