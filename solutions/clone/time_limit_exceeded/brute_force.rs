//! Mistake: sorts the range of each query. This is the brute force.

use std::io::{self, Read};

fn main() {
    let mut input = String::new();
    io::stdin().read_to_string(&mut input).expect("the input");
    print!("{}", solve(&input));
}

fn numbers(line: &str) -> Vec<usize> {
    line.split(' ')
        .map(|word| word.parse().expect("a number"))
        .collect()
}

fn solve(input: &str) -> String {
    let lines: Vec<&str> = input.lines().collect();
    let mut values = numbers(lines[1]);
    let mut output = String::new();
    for line in &lines[3..] {
        match numbers(line)[..] {
            [1, value] => values.push(value),
            [3, left, right, rank] => {
                let mut range = values[left - 1..right].to_vec();
                range.sort_unstable();
                output += &format!("{}\n", range[range.len() - rank]);
            }
            _ => values.truncate(values.len() - 1),
        }
    }
    output
}
