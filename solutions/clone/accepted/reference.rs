//! A wavelet tree that is never stored: the list of operations is passed down it instead.
//!
//! Every value that ever joins the line gets a rank of its own, 0 for the largest. A node
//! replays its operations in order and hands each to the child whose ranks it concerns, so
//! an operation costs O(log(N + Q)) and memory is read mostly in sequence.

use std::cmp::Reverse;
use std::fmt::Write as _;
use std::io::{self, Read, Write};

/// A node has 2^4 children, so that the counters of one prefix fill one cache line.
const DIGIT_BITS: u32 = 4;
const CHILDREN: usize = 1 << DIGIT_BITS;
/// A leaf has 2^6 ranks, so that any set of them fits in a `u64`.
const LEAF_BITS: u32 = 6;

#[derive(Clone, Copy)]
enum Operation {
    Append {
        rank: u32,
    },
    Remove,
    /// Asks for the least rank in `start..end`, counted from 0, but for the `skip` least.
    Query {
        start: u32,
        end: u32,
        skip: u32,
        index: u32,
    },
}

/// Answers the queries of a node whose ranks start at `first` and number `1 << bits`.
fn descend(operations: Vec<Operation>, first: u32, bits: u32, answers: &mut [u32]) {
    if bits == LEAF_BITS {
        return answer_in_leaf(&operations, first, answers);
    }
    let child_bits = bits - DIGIT_BITS;
    for (operations, child) in split(operations, first, child_bits).into_iter().zip(0..) {
        descend(operations, first + (child << child_bits), child_bits, answers);
    }
}

/// Hands each operation to its child, with positions as that child counts them.
fn split(operations: Vec<Operation>, first: u32, child_bits: u32) -> Vec<Vec<Operation>> {
    let mut children = vec![Vec::new(); CHILDREN];
    // For each prefix of the line, how many of its ranks belong to each child.
    let mut prefixes = vec![[0u32; CHILDREN]];
    let mut appended_to = Vec::new();
    for operation in operations {
        match operation {
            Operation::Append { rank } => {
                let child = ((rank - first) >> child_bits) as usize;
                let mut counts = prefixes[appended_to.len()];
                counts[child] += 1;
                prefixes.push(counts);
                appended_to.push(child as u8);
                children[child].push(operation);
            }
            Operation::Remove => {
                prefixes.pop();
                let child = appended_to.pop().expect("a value to remove");
                children[usize::from(child)].push(operation);
            }
            Operation::Query { start, end, mut skip, index } => {
                let (before, through) = (&prefixes[start as usize], &prefixes[end as usize]);
                let mut child = 0;
                while skip >= through[child] - before[child] {
                    skip -= through[child] - before[child];
                    child += 1;
                }
                let (start, end) = (before[child], through[child]);
                children[child].push(Operation::Query { start, end, skip, index });
            }
        }
    }
    children
}

fn answer_in_leaf(operations: &[Operation], first: u32, answers: &mut [u32]) {
    // For each prefix of the line, the set of its ranks.
    let mut prefixes = vec![0u64];
    for &operation in operations {
        match operation {
            Operation::Append { rank } => {
                prefixes.push(prefixes[prefixes.len() - 1] | 1 << (rank - first))
            }
            Operation::Remove => prefixes.truncate(prefixes.len() - 1),
            Operation::Query { start, end, skip, index } => {
                let mut present = prefixes[end as usize] ^ prefixes[start as usize];
                for _ in 0..skip {
                    present &= present - 1;
                }
                answers[index as usize] = first + present.trailing_zeros();
            }
        }
    }
}

/// The task with the first N values as appends to an empty line.
struct Task {
    operations: Vec<Operation>,
    queries: u32,
    /// Each appended value and the index of its operation, from the largest down.
    by_rank: Vec<(u32, u32)>,
}

fn parse(input: &str) -> Task {
    let mut bytes = input.bytes();
    let mut next = || {
        let word = bytes.by_ref().skip_while(u8::is_ascii_whitespace);
        let digits = word.take_while(u8::is_ascii_digit);
        digits.fold(0, |number, digit| 10 * number + u32::from(digit - b'0'))
    };
    let unranked = Operation::Append { rank: 0 };
    let mut by_rank: Vec<(u32, u32)> = (0..next()).map(|index| (next(), index)).collect();
    let mut operations = vec![unranked; by_rank.len()];
    let mut queries = 0;
    for _ in 0..next() {
        match next() {
            1 => {
                by_rank.push((next(), operations.len() as u32));
                operations.push(unranked);
            }
            2 => operations.push(Operation::Remove),
            _ => {
                let (left, right, k) = (next(), next(), next());
                operations.push(Operation::Query {
                    start: left - 1,
                    end: right,
                    skip: k - 1,
                    index: queries,
                });
                queries += 1;
            }
        }
    }
    by_rank.sort_unstable_by_key(|&(value, _)| Reverse(value));
    for (&(_, index), rank) in by_rank.iter().zip(0..) {
        operations[index as usize] = Operation::Append { rank };
    }
    Task { operations, queries, by_rank }
}

fn solve(input: &str) -> String {
    let task = parse(input);
    let mut bits = LEAF_BITS;
    while 1 << bits < task.by_rank.len() {
        bits += DIGIT_BITS;
    }
    let mut answers = vec![0; task.queries as usize];
    descend(task.operations, 0, bits, &mut answers);
    let mut output = String::new();
    for rank in answers {
        let (value, _) = task.by_rank[rank as usize];
        writeln!(output, "{value}").expect("room for the output");
    }
    output
}

pub fn main() {
    let mut input = String::new();
    io::stdin().read_to_string(&mut input).expect("the input");
    let output = solve(&input);
    io::stdout().write_all(output.as_bytes()).expect("room for the output");
}
