//! Mistake: checks the pairs one by one. This is the brute force: right for N up to
//! 39, and out of queries soon after.

use std::io;

fn read_number() -> Option<u32> {
    let mut line = String::new();
    io::stdin().read_line(&mut line).ok()?;
    line.trim().parse().ok()
}

fn ask(left: u32, right: u32) -> Option<u32> {
    println!("0 {left} {right}");
    read_number()
}

fn search() -> Option<(u32, u32)> {
    let length = read_number()?;
    let mut position = 1;
    while position < length && ask(position, position + 1)? == 0 {
        position += 2;
    }
    Some((ask(position, position)?, position))
}

fn main() {
    if let Some((value, position)) = search() {
        println!("1 {value} {position}");
    }
}
