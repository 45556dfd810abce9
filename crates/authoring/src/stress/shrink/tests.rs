//! The text shrinker on the usual shapes of input, with closures for programs.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use judge_testgen::Choices;
use proptest::prelude::*;

use super::text::{Oracle, TextShrinker, is_simpler};

/// Whether the input shows the bug; `None` if it is illegal.
type Bug = fn(&mut Lines<'_>) -> Option<bool>;
type Generate = fn(&mut Choices) -> String;

struct Lines<'a>(std::str::Lines<'a>);

impl Lines<'_> {
    fn row(&mut self, len: i64, least: i64, most: i64) -> Option<Vec<i64>> {
        let number =
            |token: &str| token.parse().ok().filter(|value| (least..=most).contains(value));
        let row: Vec<_> = self.0.next()?.split_whitespace().map(number).collect::<Option<_>>()?;
        (row.len() as i64 == len).then_some(row)
    }

    fn size(&mut self) -> Option<i64> {
        Some(self.row(1, 1, 1000)?[0])
    }

    fn rows(&mut self, count: i64, len: i64, most: i64) -> Option<Vec<Vec<i64>>> {
        (0..count).map(|_| self.row(len, 1, most)).collect()
    }

    fn word(&mut self, len: i64) -> Option<&str> {
        self.0.next().filter(|word| word.len() as i64 == len)
    }
}

fn shows(bug: Bug, input: &str) -> Option<bool> {
    let mut lines = Lines(input.lines());
    bug(&mut lines).filter(|_| lines.0.next().is_none())
}

struct Closure<F>(F);

impl<F: FnMut(&str) -> bool> Oracle for Closure<F> {
    async fn first_failing(
        &mut self,
        mut candidates: impl Iterator<Item = (usize, String)>,
    ) -> Option<(usize, String)> {
        candidates.find(|(_, text)| self.0(text))
    }
}

fn shrunk(
    input: &str,
    samples: &[String],
    validated: bool,
    fails: impl FnMut(&str) -> bool,
) -> String {
    let (mut oracle, never) = (Closure(fails), Instant::now() + Duration::from_secs(60));
    let shrinker = TextShrinker::new(&mut oracle, input.to_owned(), samples, validated, never);
    shrinker.run().now_or_never().unwrap()
}

/// With a validator and without, where every illegal input seems to fail, as it would in C++.
#[track_caller]
fn assert_shrinks(generate: Generate, bug: Bug, is_minimal: impl Fn(&str) -> bool) {
    for seed in 0..6 {
        let inputs = (0..).map(|run| generate(&mut Choices::seeded(seed, &format!("{run}"))));
        let samples: Vec<_> = inputs.clone().take(24).collect();
        let failing = inputs.take(2000).find(|input| shows(bug, input).unwrap()).unwrap();
        for validated in [true, false] {
            let best = shrunk(&failing, &samples, validated, |input| {
                shows(bug, input).unwrap_or(!validated)
            });
            assert!(
                shows(bug, &best) == Some(true) && is_minimal(&best),
                "validated: {validated}\n{failing}\nbecame\n{best}"
            );
        }
    }
}

fn row(choices: &mut Choices, len: u64, most: u64) -> String {
    let numbers: Vec<_> = (0..len).map(|_| choices.range(1..=most).to_string()).collect();
    numbers.join(" ") + "\n"
}

fn array(choices: &mut Choices) -> String {
    let n = choices.range(1..=30);
    format!("{n}\n{}", row(choices, n, 1_000_000_000))
}

fn word(choices: &mut Choices, len: u64, alphabet: &[char]) -> String {
    (0..len).map(|_| choices.pick(alphabet)).chain(['\n']).collect()
}

/// With no validator the values stay distinct, as in every sample.
const PEAKS: [&str; 3] = ["3\n1 2 1\n", "3\n1 3 2\n", "3\n2 3 1\n"];

fn has_peak(lines: &mut Lines<'_>) -> Option<bool> {
    let n = lines.size()?;
    Some(
        lines
            .row(n, 1, 1_000_000_000)?
            .windows(3)
            .any(|three| three[0] < three[1] && three[1] > three[2]),
    )
}

#[test]
fn a_count_and_an_array() {
    assert_shrinks(array, has_peak, |best| PEAKS.contains(&best));
}

#[test]
fn a_sum_that_just_overflows() {
    let overflows: Bug = |lines| {
        let n = lines.size()?;
        Some(lines.row(n, 1, 1_000_000_000)?.iter().sum::<i64>() >= 1 << 31)
    };
    let sum = |best: &str| {
        best.split_whitespace().skip(1).map(|token| token.parse::<i64>().unwrap()).sum::<i64>()
    };
    assert_shrinks(array, overflows, |best| best.starts_with("3\n") && sum(best) == 1 << 31);
}

#[test]
fn several_test_cases() {
    let generate: Generate = |choices| {
        let cases = choices.range(1..=6);
        (0..cases).fold(format!("{cases}\n"), |text, _| text + &array(choices))
    };
    let bug: Bug =
        |lines| (0..lines.size()?).try_fold(false, |any, _| Some(has_peak(lines)? || any));
    assert_shrinks(generate, bug, |best| PEAKS.iter().any(|peak| best == format!("1\n{peak}")));
}

#[test]
fn a_count_and_lines() {
    let generate: Generate = |choices| {
        let n = choices.range(1..=20);
        (0..n).fold(format!("{n}\n"), |text, _| {
            let start = choices.range(1..=900);
            text + &format!("{start} {}\n", choices.range(start..=1000))
        })
    };
    let nested: Bug = |lines| {
        let n = lines.size()?;
        let ranges = lines
            .rows(n, 2, 1000)
            .filter(|ranges| ranges.iter().all(|range| range[0] <= range[1]))?;
        Some(ranges.iter().any(|a| ranges.iter().any(|b| a[0] < b[0] && b[1] < a[1])))
    };
    assert_shrinks(generate, nested, |best| {
        best.starts_with("2\n") && best.contains("1 ") && best.len() == 10 && !best.contains('5')
    });
}

#[test]
fn an_array_and_queries_into_it() {
    let generate: Generate = |choices| {
        let (n, q) = (choices.range(1..=20), choices.range(1..=10));
        (0..q).fold(format!("{n} {q}\n{}", row(choices, n, 1000)), |text, _| {
            let left = choices.range(1..=n);
            text + &format!("{left} {}\n", choices.range(left..=n))
        })
    };
    let falls: Bug = |lines| {
        let sizes = lines.row(2, 1, 100)?;
        let values = lines.row(sizes[0], 1, 1000)?;
        let queries = lines
            .rows(sizes[1], 2, sizes[0])
            .filter(|all| all.iter().all(|query| query[0] <= query[1]))?;
        Some(
            queries
                .iter()
                .any(|query| values[query[0] as usize - 1] > values[query[1] as usize - 1]),
        )
    };
    assert_shrinks(generate, falls, |best| best == "2 1\n2 1\n1 2\n");
}

#[test]
fn a_permutation() {
    let generate: Generate = |choices| {
        let mut values: Vec<_> =
            (1..=choices.range(1..=15)).map(|value| value.to_string()).collect();
        choices.shuffle(&mut values);
        format!("{}\n{}\n", values.len(), values.join(" "))
    };
    let falls_twice: Bug = |lines| {
        let n = lines.size()?;
        let values = lines
            .row(n, 1, n)
            .filter(|values| HashSet::<&i64>::from_iter(values).len() == values.len())?;
        Some(values.windows(3).any(|three| three[0] > three[1] && three[1] > three[2]))
    };
    assert_shrinks(generate, falls_twice, |best| best == "3\n3 2 1\n");
}

#[test]
fn a_simple_graph() {
    let generate: Generate = |choices| {
        let n = choices.range(2..=10);
        let pairs = (1..=n).flat_map(|a| (1..a).map(move |b| format!("{a} {b}\n")));
        let mut edges: Vec<_> = pairs.filter(|_| choices.chance(1, 3)).collect();
        choices.shuffle(&mut edges);
        format!("{n} {}\n{}", edges.len(), edges.concat())
    };
    let triangle: Bug = |lines| {
        let sizes = lines.row(2, 0, 100)?;
        let edges = lines.rows(sizes[1], 2, sizes[0])?;
        let both: HashSet<_> =
            edges.iter().flat_map(|edge| [(edge[0], edge[1]), (edge[1], edge[0])]).collect();
        (both.len() == 2 * edges.len()).then(|| {
            both.iter().any(|&(a, b)| {
                (1..=sizes[0]).any(|c| both.contains(&(a, c)) && both.contains(&(b, c)))
            })
        })
    };
    assert_shrinks(generate, triangle, |best| best.starts_with("3 3\n"));
}

#[test]
fn a_tree() {
    let generate: Generate = |choices| {
        let n = choices.range(2..=20);
        let mut names: Vec<_> = (1..=n).collect();
        choices.shuffle(&mut names);
        (1..n).fold(format!("{n}\n"), |text, child| {
            text + &format!(
                "{} {}\n",
                names[choices.range(0..=child - 1) as usize],
                names[child as usize]
            )
        })
    };
    let forks: Bug = |lines| {
        let n = lines.size()?;
        let edges = lines.rows(n - 1, 2, n)?;
        let mut reached = HashSet::from([1]);
        for edge in edges.iter().cycle().take(edges.len().pow(2)) {
            if edge.iter().any(|end| reached.contains(end)) {
                reached.extend(edge);
            }
        }
        (reached.len() as i64 == n).then(|| {
            (1..=n).any(|vertex| edges.iter().filter(|edge| edge.contains(&vertex)).count() > 2)
        })
    };
    assert_shrinks(generate, forks, |best| best.starts_with("4\n"));
}

#[test]
fn a_string_with_its_length() {
    let generate: Generate = |choices| {
        let n = choices.range(1..=40);
        format!("{n}\n{}", word(choices, n, &['0', '1']))
    };
    let bug: Bug = |lines| {
        let n = lines.size()?;
        Some(lines.word(n)?.contains("0110"))
    };
    assert_shrinks(generate, bug, |best| best == "4\n0110\n");
}

#[test]
fn a_bare_string() {
    let generate: Generate = |choices| {
        let n = choices.range(1..=40);
        word(choices, n, &['a', 'b', 'x', 'y', 'z'])
    };
    let bug: Bug = |lines| {
        Some(
            lines
                .0
                .next()?
                .as_bytes()
                .windows(3)
                .any(|three| three[0] > three[1] && three[0] == three[2]),
        )
    };
    assert_shrinks(generate, bug, |best| best == "bab\n");
}

#[test]
fn a_grid() {
    let generate: Generate = |choices| {
        let (rows, columns) = (choices.range(1..=8), choices.range(1..=8));
        (0..rows).fold(format!("{rows} {columns}\n"), |text, _| {
            text + &word(choices, columns, &['.', '.', '#'])
        })
    };
    let diagonal: Bug = |lines| {
        let sizes = lines.row(2, 1, 100)?;
        let grid: Vec<Vec<u8>> =
            (0..sizes[0]).map(|_| lines.word(sizes[1]).map(Vec::from)).collect::<Option<_>>()?;
        Some(
            grid.windows(2)
                .any(|two| two[0].iter().zip(&two[1][1..]).any(|pair| pair == (&b'#', &b'#'))),
        )
    };
    assert_shrinks(generate, diagonal, |best| best == "2 2\n#.\n.#\n");
}

#[test]
fn a_shape_that_no_layout_fits_still_shrinks_under_a_validator() {
    let bug: Bug = |lines| {
        let pairs = lines.size()?;
        Some(lines.row(2 * pairs, 1, 99)?.iter().any(|value| *value > 41))
    };
    let best =
        shrunk("5\n7 3 9 11 20 64 2 8 1 5\n", &[], true, |input| shows(bug, input) == Some(true));
    assert_eq!(best, "1\n1 42\n");
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(100))]

    #[test]
    fn any_text_shrinks_to_one_that_fails_and_varies_without_a_panic(
        texts in prop::collection::vec("((-?[0-4]|-?[0-4]|[0-9]{1,4}|-9223372036854775808x?|[a-c#.é]{1,3})[ \n]{1,2}){0,10}", 1..4),
        validated: bool,
        salt: u8,
    ) {
        let fails = |input: &str| input == texts[0] || judge_model::Key::new(input).add([salt]).finish().as_ref()[0] < 80;
        let best = shrunk(&texts[0], &texts[1..], validated, fails);
        prop_assert!(fails(&best) && !is_simpler(texts[0].as_bytes(), best.as_bytes()));

        let test = judge_formats::Problem::default().extra_test("base", judge_model::Data::bytes(&texts[0]));
        let variations = crate::stress::inputs::Variations::of([&test].into_iter()).unwrap();
        for size in [1, 5, 40] {
            let varied = variations.vary(u64::from(salt) + size, size);
            prop_assert!(varied.is_empty() || varied.ends_with('\n'));
        }
    }
}
