//! A prefix of even length has XOR 0 exactly when it ends before the wolf. Halving the
//! 50,000 odd positions takes 16 queries, and the value one more.

use std::io;

fn read_number() -> u32 {
    let mut line = String::new();
    io::stdin().read_line(&mut line).expect("a reply");
    line.trim().parse().expect("a number")
}

fn ask(left: u32, right: u32) -> u32 {
    // Rust flushes standard output at each line break.
    println!("0 {left} {right}");
    read_number()
}

pub fn main() {
    // Bounds on the number of pairs before the wolf.
    let (mut low, mut high) = (0, read_number() / 2);
    while low < high {
        let pairs = low + (high - low) / 2 + 1;
        if ask(1, 2 * pairs) == 0 {
            low = pairs;
        } else {
            high = pairs - 1;
        }
    }
    let position = 2 * low + 1;
    let value = ask(position, position);
    println!("1 {value} {position}");
}
