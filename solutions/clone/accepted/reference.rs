//! A wavelet tree whose nodes are stacks, so the line can grow and shrink at its end.
//!
//! All operations are read first, to give every value that ever joins the line a rank of
//! its own, 0 for the largest. Each operation then takes O(log(N + Q)).

use std::fmt::Write as _;
use std::io::{self, Read, Write};

/// A leaf holds up to 2^4 ranks: selecting among so few beats four more cache misses.
const LEAF_BITS: u32 = 4;

enum Operation {
    /// Holds the index of the value among all that are ever appended.
    Append(usize),
    Remove,
    /// The positions are `start..end`, counted from 0, and `skip` is K - 1.
    Query {
        start: u32,
        end: u32,
        skip: u32,
    },
}

struct WaveletTree {
    height: u32,
    /// For each inner node in heap order, how many of its first `i` ranks went left.
    went_left: Vec<Vec<u32>>,
    /// The ranks in each leaf, in the order of the line.
    leaves: Vec<Vec<u32>>,
}

impl WaveletTree {
    fn new(ranks: usize) -> Self {
        let leaves = ((ranks >> LEAF_BITS) + 1).next_power_of_two();
        WaveletTree {
            height: leaves.trailing_zeros(),
            went_left: vec![vec![0]; leaves],
            leaves: vec![Vec::new(); leaves],
        }
    }

    fn push(&mut self, rank: u32) {
        let leaf = (rank >> LEAF_BITS) as usize;
        self.leaves[leaf].push(rank);
        let mut node = self.leaves.len() + leaf;
        while node > 1 {
            let counts = &mut self.went_left[node / 2];
            counts.push(counts[counts.len() - 1] + u32::from(node & 1 == 0));
            node /= 2;
        }
    }

    fn pop(&mut self, rank: u32) {
        let leaf = (rank >> LEAF_BITS) as usize;
        self.leaves[leaf].pop();
        let mut node = self.leaves.len() + leaf;
        while node > 1 {
            node /= 2;
            self.went_left[node].pop();
        }
    }

    /// The least rank in `start..end` once the `skip` least are left out.
    fn select(&self, mut start: u32, mut end: u32, mut skip: u32) -> u32 {
        let mut node = 1;
        for _ in 0..self.height {
            let counts = &self.went_left[node];
            let (left_start, left_end) = (counts[start as usize], counts[end as usize]);
            node *= 2;
            if skip < left_end - left_start {
                start = left_start;
                end = left_end;
            } else {
                skip -= left_end - left_start;
                start -= left_start;
                end -= left_end;
                node += 1;
            }
        }
        let ranks = &self.leaves[node - self.leaves.len()][start as usize..end as usize];
        let mut present = ranks
            .iter()
            .fold(0u32, |bits, rank| bits | 1 << (rank % (1 << LEAF_BITS)));
        for _ in 0..skip {
            present &= present - 1;
        }
        (ranks[0] >> LEAF_BITS << LEAF_BITS) + present.trailing_zeros()
    }
}

/// Returns every value that joins the line, and the operations. The line starts empty.
fn parse(input: &str) -> (Vec<u32>, Vec<Operation>) {
    let mut tokens = input.split_ascii_whitespace();
    let mut next = || -> u32 {
        tokens
            .next()
            .and_then(|token| token.parse().ok())
            .expect("a number")
    };
    let mut values: Vec<u32> = (0..next()).map(|_| next()).collect();
    let mut operations: Vec<Operation> = (0..values.len()).map(Operation::Append).collect();
    for _ in 0..next() {
        operations.push(match next() {
            1 => {
                values.push(next());
                Operation::Append(values.len() - 1)
            }
            2 => Operation::Remove,
            _ => Operation::Query {
                start: next() - 1,
                end: next(),
                skip: next() - 1,
            },
        });
    }
    (values, operations)
}

pub fn main() {
    let mut input = String::new();
    io::stdin().read_to_string(&mut input).expect("the input");
    let output = solve(&input);
    io::stdout()
        .write_all(output.as_bytes())
        .expect("room for the output");
}

pub fn solve(input: &str) -> String {
    let (values, operations) = parse(input);
    let mut by_rank: Vec<(u32, u32)> = values.iter().copied().zip(0..).collect();
    by_rank.sort_unstable_by_key(|&(value, _)| std::cmp::Reverse(value));
    let mut ranks = vec![0; values.len()];
    for (&(_, index), rank) in by_rank.iter().zip(0..) {
        ranks[index as usize] = rank;
    }

    let mut tree = WaveletTree::new(ranks.len());
    let mut line = Vec::new();
    let mut output = String::new();
    for operation in operations {
        match operation {
            Operation::Append(index) => {
                line.push(ranks[index]);
                tree.push(ranks[index]);
            }
            Operation::Remove => tree.pop(line.pop().expect("a value to remove")),
            Operation::Query { start, end, skip } => {
                let (value, _) = by_rank[tree.select(start, end, skip) as usize];
                writeln!(output, "{value}").expect("room for the output");
            }
        }
    }
    output
}
