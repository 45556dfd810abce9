//! Mistake: searches a list of all links at every step. This is the brute force.

use std::io::{self, Read};

/// Joins portal `direction` of `parent` with the opposite portal of `child`.
struct Link {
    parent: usize,
    direction: usize,
    child: usize,
}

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

fn neighbour(links: &[Link], cell: usize, direction: usize) -> Option<usize> {
    let opposite = [2, 3, 0, 1][direction];
    let outwards = links
        .iter()
        .filter(|link| link.parent == cell && link.direction == direction);
    let inwards = links
        .iter()
        .filter(|link| link.child == cell && link.direction == opposite);
    let found: Vec<usize> = outwards
        .map(|link| link.child)
        .chain(inwards.map(|link| link.parent))
        .collect();
    assert!(found.len() <= 1, "a portal is linked twice");
    found.first().copied()
}

fn solve(input: &str) -> String {
    let mut values = vec![0];
    let mut links = Vec::new();
    let mut here = 0;
    let mut output = String::new();
    for line in input.lines().skip(1) {
        match numbers(line)[..] {
            [1, direction, value] if neighbour(&links, here, direction).is_none() => {
                links.push(Link {
                    parent: here,
                    direction,
                    child: values.len(),
                });
                values.push(value);
            }
            [1, _, _] => output += "Invalid\n",
            [2, direction] => match neighbour(&links, here, direction) {
                Some(cell) => here = cell,
                None => output += "Invalid\n",
            },
            [3, value] => values[here] = value,
            _ => output += &format!("{}\n", values[here]),
        }
    }
    output
}
