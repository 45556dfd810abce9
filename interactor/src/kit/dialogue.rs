//! The interactor's side of a conversation with a solution.

use std::fmt::Display;
use std::io::{BufRead, Write};

use super::tokens::{Failure, Tokens};

/// Both pipes to a solution, and the count of its queries.
pub struct Dialogue<'a> {
    tokens: Tokens<Box<dyn BufRead + 'a>>,
    replies: Option<Box<dyn Write + 'a>>,
    queries: u64,
}

impl<'a> Dialogue<'a> {
    /// Connects to a solution. Dropping `to_solution` must close it.
    pub fn new(from_solution: impl BufRead + 'a, to_solution: impl Write + 'a) -> Self {
        Dialogue {
            tokens: Tokens::new(Box::new(from_solution)),
            replies: Some(Box::new(to_solution)),
            queries: 0,
        }
    }

    /// What the solution prints.
    pub fn tokens(&mut self) -> &mut Tokens<Box<dyn BufRead + 'a>> {
        &mut self.tokens
    }

    /// Sends one line at once.
    ///
    /// A failed write is no error: a solution that has stopped reading is still judged
    /// by what it printed.
    pub fn say(&mut self, line: impl Display) {
        if let Some(replies) = &mut self.replies {
            let sent = replies.write_all(format!("{line}\n").as_bytes());
            if sent.and_then(|()| replies.flush()).is_err() {
                self.replies = None;
            }
        }
    }

    /// Counts a query and returns its number, or refuses it if it is beyond `limit`.
    pub fn count_query(&mut self, limit: u64) -> Result<u64, Failure> {
        self.queries += 1;
        if self.queries > limit {
            let reason = format!("query {} exceeds the limit of {limit}", self.queries);
            return Err(Failure::WrongAnswer(reason));
        }
        Ok(self.queries)
    }

    /// The queries counted so far, a refused one included.
    pub fn queries(&self) -> u64 {
        self.queries
    }

    /// Ends the dialogue after a right answer: closes the solution's input, so that one
    /// which reads to the end stops, and refuses whatever else it prints.
    pub fn finish(&mut self) -> Result<(), Failure> {
        self.replies = None;
        self.tokens.end()
    }
}
