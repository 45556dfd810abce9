//! Portal.

use judge_testgen::portal;

use crate::bundled::{Bundled, Kind};
use crate::program::Program;

const SAMPLE_INPUT: &str = "\
17
4
2 1
1 1 10
1 1 99
2 1
4
1 2 20
2 2
1 3 30
2 3
3 35
1 0 40
2 0
4
2 1
2 2
4
";

pub(super) const PROBLEM: Bundled = Bundled {
    name: "portal",
    title: "Portal",
    summary: "Build and walk a tree of cells that are linked by portals",
    uuid: "47e6218c-2a8f-45c2-ad0f-3867b59b57df",
    time_limit_seconds: 1,
    memory_mib: 256,
    statement: include_str!("../../packages/portal/statement.md"),
    sample_input: SAMPLE_INPUT,
    kind: Kind::Batch {
        sample_answer: "0\nInvalid\nInvalid\n10\n40\nInvalid\n35\n",
        answer_validator: include_str!("../../packages/portal/answer.py"),
        invalid_outputs: &[
            ("extra-line", "0\nInvalid\nInvalid\n10\n40\nInvalid\n35\n35\n"),
            ("lower-case", "0\ninvalid\ninvalid\n10\n40\ninvalid\n35\n"),
            ("missing-line", "0\nInvalid\nInvalid\n10\n40\nInvalid\n"),
            ("wrong-value", "0\nInvalid\nInvalid\n99\n40\nInvalid\n35\n"),
        ],
        valid_outputs: &[("one-line", "0 Invalid Invalid 10 40 Invalid 35\n")],
    },
    invalid_inputs: &[
        ("carriage-return", "1\r\n4\r\n"),
        ("direction-too-large", "1\n2 4\n"),
        ("double-space", "1\n2  1\n"),
        ("extra-argument", "1\n4 1\n"),
        ("leading-zero", "1\n3 07\n"),
        ("missing-argument", "1\n1 2\n"),
        ("negative-value", "1\n3 -1\n"),
        ("negative-zero", "1\n3 -0\n"),
        ("no-last-newline", "1\n4"),
        ("no-operations", "0\n"),
        ("plus-sign", "1\n3 +7\n"),
        ("too-few-operations", "2\n4\n"),
        ("too-many-operations", "1\n4\n4\n"),
        ("trailing-space", "1\n4 \n"),
        ("unknown-type", "1\n5\n"),
        ("value-too-large", "1\n1 0 1000000001\n"),
    ],
    validator: Program {
        id: "portal-validator",
        source: portal::VALIDATOR_SOURCE,
        main: portal::validator::main,
    },
    solutions: judge_solutions::PORTAL,
    reference_id: "portal-reference",
    tests: portal::tests,
    generator: portal::generate,
};
