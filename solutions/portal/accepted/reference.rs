//! Keeps the cells in a vector, each with the indices of its four neighbours.

use std::fmt::Write as _;
use std::io::{self, Read, Write};

struct Cell {
    value: usize,
    portals: [Option<u32>; 4],
}

pub fn main() {
    let mut input = String::new();
    io::stdin().read_to_string(&mut input).expect("the input");
    let output = solve(&input);
    io::stdout().write_all(output.as_bytes()).expect("room for the output");
}

fn solve(input: &str) -> String {
    let mut tokens = input.split_ascii_whitespace();
    let mut next =
        || -> usize { tokens.next().and_then(|token| token.parse().ok()).expect("a number") };
    let mut output = String::new();
    let mut cells = vec![Cell { value: 0, portals: [None; 4] }];
    let mut here = 0;
    for _ in 0..next() {
        match next() {
            1 => {
                let (direction, value) = (next(), next());
                if cells[here].portals[direction].is_some() {
                    output.push_str("Invalid\n");
                    continue;
                }
                let mut portals = [None; 4];
                portals[(direction + 2) % 4] = Some(here as u32);
                cells[here].portals[direction] = Some(cells.len() as u32);
                cells.push(Cell { value, portals });
            }
            2 => match cells[here].portals[next()] {
                Some(neighbour) => here = neighbour as usize,
                None => output.push_str("Invalid\n"),
            },
            3 => cells[here].value = next(),
            _ => writeln!(output, "{}", cells[here].value).expect("room for the output"),
        }
    }
    output
}
