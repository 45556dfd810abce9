//! Clone.

use judge_testgen::clone;

use crate::bundled::{Bundled, Kind};
use crate::program::Program;

pub(super) const PROBLEM: Bundled = Bundled {
    name: "clone",
    title: "Clone",
    summary: "Report the K-th largest value in ranges of a line that grows and shrinks",
    uuid: "1241fc84-4ad2-43f7-a885-6d4b573f0e8a",
    time_limit_seconds: 2,
    memory_mib: 512,
    statement: include_str!("../../packages/clone/statement.md"),
    sample_input: "3\n7 3 5\n7\n3 1 3 2\n1 10\n3 1 4 2\n2\n2\n1 1\n3 2 3 2\n",
    kind: Kind::Batch {
        sample_answer: "5\n7\n1\n",
        answer_validator: include_str!("../../packages/clone/answer.py"),
        invalid_outputs: &[
            ("decimal-point", "5.0\n7.0\n1.0\n"),
            ("extra-line", "5\n7\n1\n1\n"),
            ("kth-smallest", "5\n5\n3\n"),
            ("missing-line", "5\n7\n"),
        ],
        valid_outputs: &[("one-line", "5 7 1\n")],
    },
    invalid_inputs: &[
        ("appended-too-large", "1\n5\n1\n1 1000000001\n"),
        ("appended-zero", "1\n5\n1\n1 0\n"),
        ("carriage-return", "1\r\n5\r\n1\r\n2\r\n"),
        ("empty-start", "0\n\n1\n1 5\n"),
        ("leading-zero", "1\n05\n1\n2\n"),
        ("no-last-newline", "1\n5\n1\n2"),
        ("no-operations", "1\n5\n0\n"),
        ("plus-sign", "1\n+5\n1\n2\n"),
        ("position-zero", "1\n5\n1\n3 0 1 1\n"),
        ("query-when-empty", "1\n5\n2\n2\n3 1 1 1\n"),
        ("range-past-removal", "2\n5 6\n2\n2\n3 1 2 1\n"),
        ("range-reversed", "2\n5 6\n1\n3 2 1 1\n"),
        ("rank-too-large", "3\n5 6 7\n1\n3 2 3 3\n"),
        ("rank-zero", "1\n5\n1\n3 1 1 0\n"),
        ("removal-when-empty", "1\n5\n2\n2\n2\n"),
        ("too-few-values", "2\n5\n1\n2\n"),
        ("too-many-operations", "1\n5\n1\n2\n1 5\n"),
        ("trailing-space", "1\n5 \n1\n2\n"),
        ("unknown-type", "1\n5\n1\n4\n"),
        ("value-too-large", "1\n1000000001\n1\n2\n"),
        ("value-zero", "1\n0\n1\n2\n"),
    ],
    validator: Program {
        id: "clone-validator",
        source: clone::VALIDATOR_SOURCE,
        main: clone::validator::main,
    },
    solutions: judge_solutions::CLONE,
    reference_id: "clone-reference",
    tests: clone::tests,
    generator: clone::generate,
};
