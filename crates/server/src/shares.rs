//! Divides something scarce among addresses, so that no flood takes all of it.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Arc, Mutex};

use judge_model::lock;

/// The address that stands for a client: one subscriber has a whole /64 of IPv6.
pub(crate) fn client_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

/// An address gets more only while it holds less than is free: alone, about half.
#[derive(Clone)]
pub(crate) struct Shares {
    capacity: usize,
    ledger: Arc<Mutex<Ledger>>,
}

#[derive(Default)]
struct Ledger {
    used: usize,
    held: HashMap<IpAddr, usize>,
}

/// Dropping it gives it back.
pub(crate) struct Share {
    shares: Shares,
    pub client: IpAddr,
    amount: usize,
}

impl Shares {
    pub(crate) fn new(capacity: usize) -> Self {
        Self { capacity, ledger: Arc::default() }
    }

    pub(crate) fn used(&self) -> usize {
        lock(&self.ledger).used
    }

    /// A share of nothing, which can grow.
    pub(crate) fn open(&self, client: IpAddr) -> Share {
        Share { shares: self.clone(), client, amount: 0 }
    }

    pub(crate) fn take(&self, client: IpAddr, amount: usize) -> Option<Share> {
        let mut share = self.open(client);
        share.grow(amount).then_some(share)
    }

    /// For what was promised before, whether there is room or not.
    pub(crate) fn force(&self, client: IpAddr, amount: usize) -> Share {
        let mut share = self.open(client);
        share.add(&mut lock(&self.ledger), amount);
        share
    }
}

impl Share {
    /// Whether there was room. More than there could ever be counts as everything.
    pub(crate) fn grow(&mut self, amount: usize) -> bool {
        let Shares { capacity, ledger } = self.shares.clone();
        let (mut ledger, amount) = (lock(&ledger), amount.min(capacity));
        let free = capacity.saturating_sub(ledger.used);
        let fits = amount <= free && *ledger.held.get(&self.client).unwrap_or(&0) < free;
        if fits {
            self.add(&mut ledger, amount);
        }
        fits
    }

    fn add(&mut self, ledger: &mut Ledger, amount: usize) {
        *ledger.held.entry(self.client).or_default() += amount;
        ledger.used += amount;
        self.amount += amount;
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let mut ledger = lock(&self.shares.ledger);
        ledger.used -= self.amount;
        let left = ledger.held.remove(&self.client).unwrap_or(0) - self.amount;
        ledger.held.extend((left > 0).then_some((self.client, left)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_flood_gets_half_of_what_is_left_and_gives_it_back() {
        let shares = Shares::new(16);
        let flood = |last: u8| {
            Vec::from_iter((0..99).map_while(|_| shares.take([10, 0, 0, last].into(), 1)))
        };
        let floods = [1, 2, 3, 4, 5, 6].map(flood);
        assert_eq!(floods.each_ref().map(Vec::len), [8, 4, 2, 1, 1, 0]);
        drop(floods);
        assert_eq!((shares.used(), lock(&shares.ledger).held.len()), (0, 0));
    }

    #[test]
    fn an_ipv6_network_is_one_client() {
        let client = |text: &str| client_of(text.parse().unwrap());
        assert_eq!(client("2001:db8::1"), client("2001:db8::ffff:2"));
        assert_ne!(client("2001:db8::1"), client("2001:db8:0:1::1"));
        assert_eq!(client("::ffff:10.0.0.1"), client("10.0.0.1"));
    }
}
