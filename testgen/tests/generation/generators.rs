//! The stress generators and the packs write only what the validators accept.

use std::collections::BTreeSet;

use judge_interactor::{Input, Invalid};
use judge_testgen::{Choices, Generator, TestSpec, clone, lonewolf, portal};
use proptest::prelude::*;
use sha2::{Digest, Sha256};

struct Problem {
    generate: Generator,
    tests: fn() -> Vec<TestSpec>,
    validate: fn(&mut Input) -> Result<(), Invalid>,
}

const PROBLEMS: [Problem; 3] = [
    Problem {
        generate: lonewolf::generate,
        tests: lonewolf::tests,
        validate: lonewolf::validator::validate,
    },
    Problem {
        generate: portal::generate,
        tests: portal::tests,
        validate: portal::validator::validate,
    },
    Problem {
        generate: clone::generate,
        tests: clone::tests,
        validate: clone::validator::validate,
    },
];

impl Problem {
    /// The overview of bounds, if `text` is valid.
    fn check(&self, text: &[u8]) -> Result<String, Invalid> {
        let mut input = Input::new(text);
        (self.validate)(&mut input)?;
        input.end()?;
        Ok(input.bounds_overview())
    }
}

#[test]
fn packs_are_valid_distinct_and_hit_every_bound() {
    for (problem, seed) in PROBLEMS.iter().flat_map(|problem| [(problem, 0), (problem, u64::MAX)]) {
        let tests = (problem.tests)();
        assert!(tests.is_sorted_by_key(TestSpec::name));
        let mut inputs = BTreeSet::new();
        let mut overviews = String::new();
        for test in tests {
            let input = test.generate(seed);
            overviews += &problem
                .check(input.as_bytes())
                .unwrap_or_else(|error| panic!("{}: {error}", test.name()));
            assert!(inputs.insert(input), "{} repeats another test", test.name());
        }
        let variables: BTreeSet<_> =
            overviews.lines().filter_map(|line| line.split(':').next()).collect();
        for variable in variables {
            for bound in ["min-value-hit", "max-value-hit"] {
                let is_hit = overviews
                    .lines()
                    .any(|line| line.starts_with(variable) && line.contains(bound));
                assert!(is_hit, "no {bound} for {variable}");
            }
        }
    }
}

#[test]
fn the_default_packs_keep_their_bytes() {
    let mut listing = String::new();
    for (name, problem) in ["lonewolf", "portal", "clone"].into_iter().zip(&PROBLEMS) {
        for test in (problem.tests)() {
            let hash: String = Sha256::digest(test.generate(0))[..8]
                .iter()
                .map(|byte| format!("{byte:02x}"))
                .collect();
            listing += &format!("{hash} {name}/{}\n", test.name());
        }
    }
    let golden = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/golden.txt");
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        std::fs::write(golden, &listing).unwrap();
    }
    let expected = std::fs::read_to_string(golden).unwrap();
    let changed: Vec<_> = listing.lines().filter(|line| !expected.contains(line)).collect();
    assert!(listing == expected, "if this is intended, rerun with UPDATE_GOLDEN=1: {changed:#?}");
}

#[test]
fn a_secret_tests_name_is_only_its_number() {
    for problem in &PROBLEMS {
        for (test, number) in (problem.tests)().iter().zip(1..) {
            assert_eq!(test.name(), format!("secret/{number:03}"));
        }
    }
}

#[test]
fn another_seed_gives_other_random_tests() {
    for problem in &PROBLEMS {
        let tests = (problem.tests)();
        let random: Vec<_> = tests.iter().filter(|it| it.label().starts_with("random-")).collect();
        assert!(!random.is_empty());
        assert!(random.iter().all(|test| test.generate(0) != test.generate(1)));
    }
}

#[test]
fn the_largest_stress_inputs_are_valid() {
    for problem in &PROBLEMS {
        for seed in 0..8 {
            let input = (problem.generate)(&mut Choices::seeded(seed, "largest"), 100_000);
            assert_eq!(problem.check(input.as_bytes()).err(), None);
        }
        let input = (problem.generate)(&mut Choices::replay(vec![u64::MAX; 800_000]), 100_000);
        assert_eq!(problem.check(input.as_bytes()).err(), None);
    }
}

#[test]
fn the_largest_portal_inputs_outgrow_a_short_index() {
    let cells = |seed| {
        let input = portal::generate(&mut Choices::seeded(seed, "largest"), 100_000);
        let (mut links, mut here) = (vec![[None; 4]], 0);
        for line in input.lines().skip(1).map(str::as_bytes).filter(|line| line[0] <= b'2') {
            let (direction, new) = (usize::from(line[2] - b'0'), links.len());
            match (line[0], links[here][direction]) {
                (b'2', Some(next)) => here = next,
                (b'1', None) => {
                    links[here][direction] = Some(new);
                    links.push([None; 4]);
                    links[new][(direction + 2) % 4] = Some(here);
                }
                _ => {}
            }
        }
        links.len()
    };
    assert!((0..8).map(cells).max().unwrap() > 50_000, "{:?}", Vec::from_iter((0..8).map(cells)));
}

proptest! {
    #[test]
    fn random_inputs_are_valid_and_replay_exactly(seed: u64, size in prop_oneof![1..5u64, 1..300u64]) {
        for problem in &PROBLEMS {
            let mut choices = Choices::seeded(seed, "stress");
            let input = (problem.generate)(&mut choices, size);
            prop_assert_eq!(problem.check(input.as_bytes()).err(), None);
            prop_assert!(input.lines().count() as u64 <= size + 3);
            let mut replay = Choices::replay(choices.recorded().to_vec());
            prop_assert_eq!((problem.generate)(&mut replay, size), input);
            prop_assert_eq!(replay.recorded(), choices.recorded());
        }
    }

    #[test]
    fn any_choices_replay_to_a_valid_input(
        recorded in prop::collection::vec(prop_oneof![0..4u64, 1..30u64, any::<u64>()], 0..120),
        size in 1..60u64,
    ) {
        for problem in &PROBLEMS {
            let input = (problem.generate)(&mut Choices::replay(recorded.clone()), size);
            prop_assert_eq!(problem.check(input.as_bytes()).err(), None);
        }
    }

    #[test]
    fn validators_refuse_a_stray_byte_or_a_cut(
        seed: u64,
        place: prop::sample::Index,
        stray in prop::sample::select(b" \t\r\n+.x\0".as_slice()),
    ) {
        for problem in &PROBLEMS {
            let mut text = (problem.generate)(&mut Choices::seeded(seed, "spoil"), 10).into_bytes();
            prop_assert!(problem.check(&text[..place.index(text.len())]).is_err());
            text.insert(place.index(text.len() + 1), stray);
            prop_assert!(problem.check(&text).is_err());
        }
    }
}
