//! The plot of each test's times against the limit, on a logarithmic scale.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::report::Report;
use crate::text;
use crate::verdict::Verdict;

pub(super) const WIDTH: u32 = 1200;
pub(super) const HEIGHT: u32 = 230;
pub(super) const LEFT: u32 = 96;
const MARGIN: f64 = 10.0;
/// The range shown, as shares of the limit; what lies outside sits on the edge.
const LOWEST: f64 = 0.0005;
const HIGHEST: f64 = 2.5;

pub(super) struct Plot {
    pub limit: Tick,
    pub ticks: Vec<Tick>,
    /// An SVG path of dots for each verdict. Dots on one spot are drawn once,
    /// which bounds the size whatever the number of results.
    pub dots: Vec<(Verdict, String)>,
}

pub(super) struct Tick {
    pub y: u32,
    pub label: String,
}

impl Plot {
    /// `None` if no test was run.
    pub fn new(reports: &[&Report], places: &HashMap<&str, usize>) -> Option<Self> {
        let limit_ms = reports
            .first()
            .filter(|_| !places.is_empty())?
            .time_limit_ms;
        let one_limit = reports
            .iter()
            .all(|report| report.time_limit_ms == limit_ms);
        let label = |share: f64| match one_limit {
            true => text::millis(share * limit_ms),
            false => format!("{}%", share * 100.0),
        };
        let tick = |share| Tick {
            y: height_of(share),
            label: label(share),
        };
        Some(Self {
            limit: Tick {
                label: format!("limit {}", label(1.0)),
                ..tick(1.0)
            },
            ticks: [0.5, 0.1, 0.01, 0.001].map(tick).into(),
            dots: dots(reports, places),
        })
    }
}

fn dots(reports: &[&Report], places: &HashMap<&str, usize>) -> Vec<(Verdict, String)> {
    let step = f64::from(WIDTH - LEFT) / places.len() as f64;
    let lanes = reports.len().min(5);
    let mut spots: BTreeMap<Verdict, BTreeSet<(u32, u32)>> = BTreeMap::new();
    for (index, report) in reports.iter().enumerate() {
        let across = 0.2 + 0.6 * ((index % lanes) as f64 + 0.5) / lanes as f64;
        for test in &report.tests {
            let x = LEFT + ((places[test.name.as_str()] as f64 + across) * step) as u32;
            let y = height_of(test.cpu_ms / report.time_limit_ms);
            spots.entry(test.verdict).or_default().insert((x, y));
        }
    }
    let path = |spots: BTreeSet<_>| spots.iter().map(|(x, y)| format!("M{x} {y}h0")).collect();
    let paths = spots.into_iter();
    paths
        .map(|(verdict, spots)| (verdict, path(spots)))
        .collect()
}

fn height_of(share: f64) -> u32 {
    let from_top = (HIGHEST / share.clamp(LOWEST, HIGHEST)).ln() / (HIGHEST / LOWEST).ln();
    (MARGIN + from_top * (f64::from(HEIGHT) - 2.0 * MARGIN)).round() as u32
}
