//! The interactor of Lone Wolf. The test file holds N, then the hidden array on one line.

use std::process::ExitCode;

use judge_interactor::{Dialogue, Failure, Input, Invalid};

const QUERY_LIMIT: u64 = 20;

/// Runs the interactor on the arguments and pipes of this process.
pub fn main() -> ExitCode {
    judge_interactor::interact(judge)
}

/// Answers queries about `test` until the solution answers or breaks a rule.
pub fn judge(test: &mut Input, dialogue: &mut Dialogue) -> Result<(), Failure> {
    let array = HiddenArray::read(test)?;
    dialogue.say(array.length());
    loop {
        if dialogue.tokens().at_end()? {
            return Err(Failure::WrongAnswer("the output ended without an answer".to_owned()));
        }
        match dialogue.tokens().integer("the line type")? {
            0 => reply_to_query(&array, dialogue)?,
            1 => return check_answer(&array, dialogue),
            other => {
                let reason = format!("unknown line type {other}: 0 asks and 1 answers");
                return Err(Failure::WrongAnswer(reason));
            }
        }
    }
}

fn reply_to_query(array: &HiddenArray, dialogue: &mut Dialogue) -> Result<(), Failure> {
    let number = dialogue.count_query(QUERY_LIMIT)?;
    let tokens = dialogue.tokens();
    let left = tokens.integer_in(&format!("L of query {number}"), 1..=array.length())?;
    let right = tokens.integer_in(&format!("R of query {number}"), left..=array.length())?;
    dialogue.say(array.xor(left, right));
    Ok(())
}

fn check_answer(array: &HiddenArray, dialogue: &mut Dialogue) -> Result<(), Failure> {
    let value = dialogue.tokens().integer("the value of the answer")?;
    let position = dialogue.tokens().integer("the position of the answer")?;
    let lone_position = array.lone_position;
    let lone_value = array.xor(lone_position, lone_position);
    let reason = if (value, position) == (lone_value, lone_position) {
        return Ok(());
    } else if (position, value) == (lone_value, lone_position) {
        format!("wrong value {value}: the value {lone_value} comes first, then the position")
    } else if value != lone_value {
        format!("wrong value {value}: the lone value is {lone_value}")
    } else {
        format!("wrong position {position}: the lone value is at {lone_position}")
    };
    Err(Failure::WrongAnswer(reason))
}

struct HiddenArray {
    /// Entry `i` is the XOR of the first `i` values.
    prefix_xor: Vec<u32>,
    lone_position: i64,
}

impl HiddenArray {
    /// Checks the test while reading it, so that a bad one never costs a contestant.
    fn read(test: &mut Input) -> Result<Self, Invalid> {
        let length = test.integer("n", 1..=99_999)?;
        test.newline()?;
        let mut prefix_xor = Vec::with_capacity(length as usize + 1);
        prefix_xor.push(0);
        let (mut xor, mut previous, mut awaits_twin) = (0, 0, false);
        let mut lone_positions = Vec::new();
        for position in 1..=length {
            if position > 1 {
                test.space()?;
            }
            let least = if awaits_twin { previous } else { previous + 1 };
            let value = test.integer("value", least..=1_000_000_000)?;
            if awaits_twin && value != previous {
                lone_positions.push(position - 1);
            }
            awaits_twin = value != previous;
            previous = value;
            xor ^= value as u32;
            prefix_xor.push(xor);
        }
        if awaits_twin {
            lone_positions.push(length);
        }
        let lone_position = match lone_positions[..] {
            [position] => position,
            _ => return Err(test.invalid("exactly one value must occur once")),
        };
        test.newline()?;
        test.end()?;
        Ok(HiddenArray { prefix_xor, lone_position })
    }

    fn length(&self) -> i64 {
        self.prefix_xor.len() as i64 - 1
    }

    fn xor(&self, left: i64, right: i64) -> i64 {
        i64::from(self.prefix_xor[right as usize] ^ self.prefix_xor[left as usize - 1])
    }
}
