//! The plot of each test's times against the limit, on a logarithmic scale.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use judge_model::{Report, Verdict, text};

use super::split_name;

pub(super) const WIDTH: u32 = 1200;
pub(super) const HEIGHT: u32 = 240;
pub(super) const LEFT: u32 = 96;
const TOP: f64 = 8.0;
const BOTTOM: f64 = HEIGHT as f64 - 22.0;
/// About the width of a letter in a label.
const LETTER: f64 = 8.0;
/// The range shown, as shares of the limit; what lies outside sits on the edge.
const LOWEST: f64 = 0.0005;
const HIGHEST: f64 = 2.5;

pub(super) struct Plot {
    pub limit: Tick,
    pub ticks: Vec<Tick>,
    /// Where each folder of tests starts, and its name if that fits.
    pub groups: Vec<(u32, String)>,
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
    pub(crate) fn new(
        reports: &[&Report],
        names: &[&str],
        places: &HashMap<&str, usize>,
    ) -> Option<Self> {
        let limit_ms = reports.first().filter(|_| !places.is_empty())?.time_limit_ms;
        let one_limit = reports.iter().all(|report| report.time_limit_ms == limit_ms);
        let label = |share: f64| {
            if one_limit { text::millis(share * limit_ms) } else { format!("{}%", share * 100.0) }
        };
        let tick = |share| Tick { y: height_of(share), label: label(share) };
        Some(Self {
            limit: Tick { label: format!("limit {}", label(1.0)), ..tick(1.0) },
            ticks: [0.5, 0.1, 0.01, 0.001].map(tick).into(),
            groups: groups(names),
            dots: dots(reports, places),
        })
    }
}

fn groups(names: &[&str]) -> Vec<(u32, String)> {
    let step = f64::from(WIDTH - LEFT) / names.len() as f64;
    let mut groups = Vec::new();
    let mut start = 0;
    for tests in names.chunk_by(|one, other| split_name(one).0 == split_name(other).0) {
        let name = split_name(split_name(tests[0]).0).1;
        let room = (tests.len() as f64 * step / LETTER) as usize;
        let label = match room {
            ..4 => String::new(),
            _ => text::one_line(name, room - 1),
        };
        groups.push((LEFT + (start as f64 * step) as u32, label));
        start += tests.len();
    }
    groups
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
    paths.map(|(verdict, spots)| (verdict, path(spots))).collect()
}

fn height_of(share: f64) -> u32 {
    let from_top = (HIGHEST / share.clamp(LOWEST, HIGHEST)).ln() / (HIGHEST / LOWEST).ln();
    (TOP + from_top * (BOTTOM - TOP)).round() as u32
}
