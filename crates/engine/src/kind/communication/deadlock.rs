//! Says who waits for whom.

use judge_sandbox::Wait;

use crate::kind::dialogue::Side;

const MOST_NAMED: usize = 4;

pub(super) fn name(process: usize, of: usize) -> String {
    if of == 1 { "the solution".to_owned() } else { format!("process {process}") }
}

/// `awaited` is the processes that the manager waits for.
pub(super) fn account(manager: &Side<'_>, processes: &[&Side<'_>], awaited: &[usize]) -> String {
    let awaited = &awaited[..awaited.len().min(MOST_NAMED)];
    let names = Vec::from_iter(awaited.iter().map(|&index| name(index, processes.len())));
    let mut clauses = vec![waiting("the manager", manager, &names.join(" or "))];
    for (&index, name) in awaited.iter().zip(&names) {
        clauses.push(waiting(name, processes[index], "the manager"));
    }
    let sides = || awaited.iter().map(|&index| processes[index]).chain([manager]);
    let advice = if sides().any(|side| side.fifos.is_opening) {
        "both sides must open the two FIFOs in the same order".to_owned()
    } else if sides().any(|side| side.still.is_some_and(|still| still.wait == Wait::Output)) {
        "the pipe is full, so read before writing more".to_owned()
    } else {
        let flush = processes[0].program.how_to_flush();
        format!("if you have printed something, flush it with {flush}")
    };
    format!("{}; {advice}", clauses.join(", and "))
}

fn waiting(who: &str, side: &Side<'_>, whom: &str) -> String {
    let action = match (side.still.map(|still| still.wait), side.fifos.is_opening) {
        (None, _) => return format!("{who} has ended"),
        (Some(Wait::Output), true) => "open the FIFO to",
        (Some(Wait::Output), false) => "write to",
        (_, true) => "open the FIFO from",
        (_, false) => "read from",
    };
    format!("{who} waits to {action} {whom}")
}
