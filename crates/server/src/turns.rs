//! Decides whose work starts next.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};

use judge_model::lock;
use tokio::sync::oneshot;

/// There are `width` turns at once. An address below its equal share of them may take one more, up
/// to twice as many in all, so a newcomer need not wait for a long submission to end. The address
/// with the fewest goes first; equals take turns.
#[derive(Clone)]
pub(crate) struct Turns {
    width: usize,
    lanes: Arc<Mutex<VecDeque<Lane>>>,
}

struct Lane {
    client: IpAddr,
    running: usize,
    waiting: VecDeque<oneshot::Sender<Turn>>,
}

/// Dropping it ends it.
pub(crate) struct Turn(Turns, IpAddr);

impl Turns {
    pub(crate) fn new(width: usize) -> Self {
        Self { width, lanes: Arc::default() }
    }

    pub(crate) fn running(&self) -> usize {
        lock(&self.lanes).iter().map(|lane| lane.running).sum()
    }

    /// Joins the line at once, not when first polled.
    pub(crate) fn wait(&self, client: IpAddr) -> oneshot::Receiver<Turn> {
        let (sender, turn) = oneshot::channel();
        self.change(client, |lane| lane.waiting.push_back(sender));
        turn
    }

    fn change(&self, client: IpAddr, change: impl FnOnce(&mut Lane)) {
        let mut lanes = lock(&self.lanes);
        let own = lanes.iter().position(|lane| lane.client == client).unwrap_or_else(|| {
            lanes.push_back(Lane { client, running: 0, waiting: VecDeque::new() });
            lanes.len() - 1
        });
        lanes[own].waiting.retain(|sender| !sender.is_closed());
        change(&mut lanes[own]);
        lanes.retain(|lane| lane.running > 0 || !lane.waiting.is_empty());
        let starts = Vec::from_iter(std::iter::from_fn(|| self.next(&mut lanes)));
        // A turn that nobody waits for any more is dropped here, which takes the lock again.
        drop(lanes);
        for (sender, client) in starts {
            drop(sender.send(Turn(self.clone(), client)));
        }
    }

    fn next(&self, lanes: &mut VecDeque<Lane>) -> Option<(oneshot::Sender<Turn>, IpAddr)> {
        let most = match lanes.iter().map(|lane| lane.running).sum::<usize>() / self.width {
            0 => self.width,
            1 => self.width.div_ceil(lanes.len()),
            _ => return None,
        };
        let is_ready = |lane: &Lane| lane.running < most && !lane.waiting.is_empty();
        let ready = (0..lanes.len()).filter(|&at| is_ready(&lanes[at]));
        let mut lane = lanes.remove(ready.min_by_key(|&at| lanes[at].running)?)?;
        let next = lane.waiting.pop_front().map(|sender| (sender, lane.client));
        lane.running += 1;
        lanes.push_back(lane);
        next
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.0.change(self.1, |lane| lane.running -= 1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_newcomer_passes_two_floods() {
        let turns = Turns::new(1);
        let [a, b, c] = [1, 2, 3].map(|last| IpAddr::from([10, 0, 0, last]));
        let mut line = Vec::from([a, a, a, a, b, b, b, c].map(|who| (who, turns.wait(who))));
        drop(line.remove(1));
        let (mut running, mut order) = (VecDeque::new(), Vec::new());
        for _ in 0..7 {
            for (who, turn) in &mut line {
                if let Ok(turn) = turn.try_recv() {
                    running.push_back(turn);
                    order.push(*who);
                }
            }
            assert!(running.len() <= 2);
            running.pop_front();
        }
        assert_eq!(order, [a, b, a, b, c, a, b]);
        assert!(lock(&turns.lanes).is_empty());
    }

    #[test]
    fn a_flood_leaves_a_job_to_a_newcomer_for_as_long_as_that_stays() {
        let turns = Turns::new(2);
        let mut flood = Vec::from_iter((0..9).map(|_| turns.wait([10, 0, 0, 1].into())));
        let newcomer = turns.wait([10, 0, 0, 2].into()).try_recv().unwrap();
        assert_eq!(turns.running(), 3);
        for _ in 0..3 {
            flood.remove(0).try_recv().unwrap();
            assert_eq!(turns.running(), 2);
        }
        drop(newcomer);
        assert!(flood.iter_mut().take(2).all(|turn| turn.try_recv().is_ok()));
    }
}
