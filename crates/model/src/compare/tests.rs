use proptest::prelude::*;

use super::*;

fn outcome(
    answer: impl AsRef<[u8]>,
    output: impl AsRef<[u8]>,
    args: &str,
) -> Option<(String, Difference)> {
    let args: Vec<String> = args.split_whitespace().map(str::to_owned).collect();
    compare(
        &Data::bytes(answer),
        &Data::bytes(output),
        Comparison::from_args(&args).unwrap(),
        Text::Normalized,
    )
    .unwrap()
}

fn message(answer: impl AsRef<[u8]>, output: impl AsRef<[u8]>, args: &str) -> String {
    outcome(answer, output, args).map_or_else(|| "AC".to_owned(), |(message, _)| message)
}

#[test]
fn spacing_counts_only_when_asked() {
    assert_eq!(message("\u{feff}1 2\r\n", " 1\t2  \r\n\n", ""), "AC");
    assert_eq!(message("1 2\r\n", "1 2\n", "space_change_sensitive"), "AC");
    assert_eq!(
        message("1 2\n", "1  2\n", "space_change_sensitive"),
        "line 1: expected ` `, found `  `"
    );
    assert_eq!(
        message("1\n", "1", "space_change_sensitive"),
        "line 1: the output ends, but `\\n` was expected"
    );
}

#[test]
fn by_line_the_blanks_are_free_and_the_line_breaks_are_not() {
    let by_line = |answer, output| message(answer, output, "tokens_by_line");
    assert_eq!(by_line("1 2\r\n3\n", " 1\t 2 \n3\n \n"), "AC");
    assert_eq!(by_line("1 2\n3\n", "1 2 3\n"), "line 1: expected `\\n`, found `3`");
    assert_eq!(by_line("1\n2\n", "1\n\n2\n"), "line 2: expected `2`, found `\\n`");
    assert_eq!(by_line("a\n", "A\n"), "line 1: expected `a`, found `A` (letter case matters)");
    assert_eq!(by_line("1\n", ""), "printed nothing; expected `1`");
}

#[test]
fn case_counts_only_when_asked() {
    assert_eq!(message("Yes", "yES", ""), "AC");
    assert_eq!(
        message("Yes", "yes", "case_sensitive"),
        "line 1: expected `Yes`, found `yes` (letter case matters)"
    );
}

#[test]
fn an_error_exactly_at_the_tolerance_passes() {
    for (answer, output) in [("1", "1.001"), ("0.3", "0.301"), ("100.1", "100.099"), ("0", "-1e-3")]
    {
        assert_eq!(message(answer, output, "float_absolute_tolerance 0.001"), "AC", "{output}");
    }
    assert_eq!(message("200", "200.2", "float_relative_tolerance 1e-3"), "AC");
    assert_ne!(message("200", "200.2000001", "float_tolerance 1e-3"), "AC");
    assert_ne!(
        message("9007199254740992", "9007199254740994", "float_absolute_tolerance 1e-6"),
        "AC"
    );
    assert_ne!(message("1", "1.0", ""), "AC");
}

#[test]
fn what_is_no_number_equals_only_the_same_text() {
    for (answer, output) in [
        ("1", "nan"),
        ("nan", "1"),
        ("inf", "1e308"),
        ("1e308", "inf"),
        ("16", "0x10"),
        ("inf", "infinity"),
        ("1e999", "2e999"),
    ] {
        assert_ne!(message(answer, output, "float_tolerance 1e300"), "AC", "{answer} {output}");
    }
    assert_eq!(message("nan 1", "nan 1.1", "float_tolerance 0.5"), "AC");
}

#[test]
fn the_difference_comes_with_its_lines() {
    let (message, difference) =
        outcome("1\n2\n3\n4\n5\n6\n", b"1\n2\n3\n\x1b\xff\n5\n6\n", "").unwrap();
    assert_eq!(message, "line 4: expected `4`, found `\\x1b\\xff`");
    let lines: Vec<_> = difference
        .found_context
        .iter()
        .map(|line| (line.number, &*line.text, line.differs))
        .collect();
    assert_eq!(lines, [(2, "2", false), (3, "3", false), (4, "\\x1b\\xff", true), (5, "5", false)]);
}

#[test]
fn missing_and_extra_output_are_told_apart() {
    assert_eq!(message("1\n", "", ""), "printed nothing; expected `1`");
    assert_eq!(message("1\n2\n", "1\n", ""), "line 1: the output ends, but `2` was expected");
    assert_eq!(message("", "\n7", ""), "line 2: expected the end of the output, found `7`");
}

#[test]
fn long_tokens_are_compared_to_their_end() {
    for length in [4095, 4096, 4097, 65_535, 65_536, 200_000] {
        let long = "7".repeat(length);
        assert_eq!(message(format!("{long} 1"), format!("{long}\n1.0"), "float_tolerance 0"), "AC");
        assert!(
            message(format!("{long}1"), format!("{long}2"), "").ends_with("differs further on")
        );
        assert_ne!(message(format!("{long} 1"), format!("{long}1"), ""), "AC");
    }
}

#[test]
fn unknown_arguments_are_named() {
    assert_eq!(
        Comparison::from_args(&["exact".to_owned()]),
        Err("the default checker has no argument `exact`".to_owned())
    );
    assert!(Comparison::from_args(&["float_tolerance".to_owned()]).is_err());
}

/// Yields a few bytes at a time, so that tokens and runs of blanks straddle reads.
struct Trickle<'a>(&'a [u8], usize);

impl std::io::Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let step = buffer.len().min(self.1);
        self.0.read(&mut buffer[..step])
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(2000))]

    #[test]
    fn both_comparisons_agree_with_splitting(answer in "[aA \n\r\x0b]{0,7}", output in "[aA \n\t]{0,7}", case_sensitive: bool, step in 1_usize..5) {
        let split = |text: &str| {
            let text = if case_sensitive { text.to_owned() } else { text.to_lowercase() };
            text.split_whitespace().map(str::to_owned).collect::<Vec<_>>()
        };
        let same = split(&answer) == split(&output);
        let readers = || (Trickle(answer.as_bytes(), step), Trickle(output.as_bytes(), 3));
        let comparison = Comparison { case_sensitive, ..Comparison::default() };
        prop_assert_eq!(quick::same_tokens(readers().0, readers().1, !case_sensitive).unwrap(), same);
        prop_assert_eq!(tokens::first_mismatch(readers().0, readers().1, comparison).unwrap().is_none(), same);
        prop_assert_eq!(outcome(&answer, &output, if case_sensitive { "case_sensitive" } else { "" }).is_none(), same);
    }

    #[test]
    fn respacing_a_long_text_keeps_every_byte_of_its_tokens(
        pieces in prop::collection::vec(("[a-z]{1,70}", "[ \r\n]{1,3}|[ ]{60,70}"), 1..12),
        spoiled: prop::sample::Index,
        step in 1_usize..400,
    ) {
        let plain: String = pieces.iter().map(|(token, _)| format!("{token}\n")).collect();
        let mut spaced: Vec<u8> = pieces.iter().flat_map(|(token, gap)| token.bytes().chain(gap.bytes())).collect();
        prop_assert!(quick::same_tokens(plain.as_bytes(), Trickle(&spaced, step), false).unwrap());
        *spoiled.get_mut(&mut spaced) = b'0';
        prop_assert!(!quick::same_tokens(plain.as_bytes(), Trickle(&spaced, step), false).unwrap());
    }
}

#[test]
fn respacing_works_across_full_chunks() {
    let lines = |end: &str| (0..60_000).map(|number| format!("{number}{end}")).collect::<String>();
    let (plain, spaced) = (lines("\n"), lines(" \r\n"));
    assert!(quick::same_tokens(plain.as_bytes(), spaced.as_bytes(), true).unwrap());
    let spoiled = spaced.replace("59998", "59989");
    assert!(!quick::same_tokens(plain.as_bytes(), spoiled.as_bytes(), true).unwrap());
}

#[test]
fn lines_forgive_only_blanks_at_their_ends() {
    let lines = |answer: &str, output: &str| message(answer, output, "match_lines");
    assert_eq!(lines("1 2\r\n\r\n3", "1 2 \t\n \n3\n\n\n"), "AC");
    assert_eq!(lines("1 2\n", "1  2\n"), "line 1: expected `1 2`, found `1  2`");
    assert_eq!(lines("a\nb\n", "a\n b\n"), "line 2: expected `b`, found ` b`");
    assert_eq!(lines("Yes", "YES"), "line 1: expected `Yes`, found `YES` (letter case matters)");
    assert_eq!(lines("a\n", ""), "printed nothing; expected `a`");
    assert_eq!(lines("a\nb\n", "a\n"), "line 1: the output ends, but `b` was expected");
    assert_eq!(lines("a", "a\n\nb"), "line 3: expected the end of the output, found `b`");
    let long = "é".repeat(500);
    assert!(lines(&format!("{long}1"), &format!("{long}2")).ends_with("éé2`"));
    let args = ["match_lines", "float_tolerance", "1"].map(str::to_owned);
    assert!(Comparison::from_args(&args).is_err());
}

proptest! {
    #[test]
    fn lines_match_if_the_trimmed_texts_are_equal(answer in "[a \n]{0,5}", output in "[a \n\r]{0,5}") {
        let trimmed = |text: &str| {
            Vec::from_iter(text.split('\n').map(str::trim_end)).join("\n").trim_end().to_owned()
        };
        let is_accepted = outcome(&answer, &output, "match_lines").is_none();
        prop_assert_eq!(is_accepted, trimmed(&answer) == trimmed(&output));
    }
}

#[test]
fn numbers_are_compared_by_value_wherever_they_stand() {
    let numbers = |answer, output| message(answer, output, "match_numbers");
    assert_eq!(numbers("3 -0.5 1000 5 3 7\n", "x=3.00, y=-.5 (1e3); 5-3 is...7."), "AC");
    assert_eq!(numbers("5\n", "a\nIt is -5"), "line 2: expected `5`, found `-5`");
    assert_eq!(numbers("5\n", "5 of 6"), "line 1: expected no more numbers, found `6`");
    assert_ne!(numbers("100000000000000000001\n", "100000000000000000000"), "AC");
    assert_eq!(numbers("-5 -6\n", "-$5.00 and −6"), "AC");
    assert_eq!(numbers("-$5\n", "$5"), "line 1: expected `-$5`, found `5`");
    assert_eq!(numbers("YES\n", "NO"), "line 1: expected `YES`, found `NO`");
    assert_eq!(message("0.333\n", "about 0.33", "match_numbers float_tolerance 0.01"), "AC");
}

#[test]
fn a_contained_line_is_never_part_of_a_longer_word_or_number() {
    let contains = |answer, output| message(answer, output, "match_contains");
    assert_eq!(contains("5\r\n\r\nis odd\r\n", "n? 15 no, 5. It is \n odd!"), "AC");
    for output in ["15", "55 51", "-5", "5.5", "0.5", "5,000", "x5", "5é", ".5", "−5", "-$5"] {
        assert_eq!(contains("5\n", output), "the output does not have `5`", "{output}");
    }
    for output in ["5°C", "5€", "“5”", "答案是5", "is\u{a0}5", "is...5"] {
        assert_eq!(contains("5\n", output), "AC", "{output}");
    }
    assert_eq!(contains("a\nb\n", "b a"), "the output does not have `b` after the lines before it");
    assert_ne!(contains("", "anything"), "AC");
}

#[test]
fn case_is_ignored_in_any_alphabet_and_any_match() {
    for args in ["case_sensitive", "match_lines", "tokens_by_line", "match_contains"] {
        assert_ne!(message("Ärger ab\n", "äRGER AB\n", args), "AC");
        assert_eq!(message("Ärger ab\n", "äRGER AB\n", &format!("{args} ignore_case")), "AC");
    }
}

proptest! {
    #[test]
    fn words_around_numbers_change_nothing_and_another_number_does(
        parts in prop::collection::vec((any::<i32>(), "[a-zé :=\n]{0,6}"), 1..6),
    ) {
        let answer: String = parts.iter().map(|(number, _)| format!("{number}\n")).collect();
        let output = |more: i64| -> String {
            parts.iter().map(|(number, words)| format!("{words} {} ", i64::from(*number) + more)).collect()
        };
        for args in ["match_numbers", "match_contains"] {
            prop_assert_eq!(message(&answer, output(0), args), "AC");
            prop_assert_ne!(message(&answer, output(1 << 40), args), "AC");
        }
    }

    #[test]
    fn every_match_accepts_the_answer_itself_and_survives_any_output(
        answer in "[-.,0-9eé\\[\\]\" \n]{0,12}",
        output in prop::collection::vec(prop::sample::select(&b"-.,015e[]\" \n\xff"[..]), 0..12),
    ) {
        for args in ["match_numbers", "match_contains ignore_case", "match_apps", "match_live_code_bench", "equal_decimals"] {
            prop_assert_eq!(message(&answer, format!("{answer}\n"), args), "AC");
            outcome(&answer, &output, args);
        }
    }
}
