//! How far apart the values of one column are in two splits.

use std::collections::BTreeMap;

use fullpass_core::analyzers::profile::{Distribution, Elements, Profile, Tokens};

/// Tokens with a smaller share than this in both splits are compared as one.
const RARE: f64 = 0.005;

/// The least difference that is worth a reader's time.
const NOTABLE: f64 = 0.1;

/// Samples of one population differ by this many times their usual amount once in thousands.
const BEYOND_CHANCE: f64 = 2.5;

/// A difference between two splits, from 0 to 1.
#[derive(Clone, Copy)]
pub struct Drift {
    pub size: f64,
    /// The usual size for two samples as large as these from one population.
    chance: f64,
}

impl Drift {
    /// The difference in the values, if both splits have any.
    pub fn of_values(a: &Profile, b: &Profile) -> Option<Self> {
        match (&a.elements, &b.elements) {
            (Elements::Numbers(a), Elements::Numbers(b)) => {
                Self::of_numbers(&a.distribution, &b.distribution)
            }
            (Elements::Tokens(a), Elements::Tokens(b)) => Self::of_tokens(a, b),
            _ => None,
        }
    }

    /// The difference in the share of rows that are missing.
    pub fn of_missing(a: &Profile, b: &Profile) -> Option<Self> {
        let [n, m] = [a, b].map(|profile| profile.rows());
        let size = (a.missing_share()? - b.missing_share()?).abs();
        Some(Self { size, chance: 0.7 * spread(n, m)? })
    }

    pub fn largest(drifts: impl Iterator<Item = Self>) -> Option<Self> {
        drifts.max_by(|a, b| a.size.total_cmp(&b.size))
    }

    pub fn is_notable(self) -> bool {
        self.size >= NOTABLE && self.size > BEYOND_CHANCE * self.chance
    }

    /// The Kolmogorov-Smirnov statistic: the widest gap between the cumulative distributions.
    fn of_numbers(a: &Distribution, b: &Distribution) -> Option<Self> {
        let chance = 0.87 * spread(a.count(), b.count())?;
        let share = |side: &Distribution, x| side.count_below(x) as f64 / side.count() as f64;
        let gaps = a.numbers().chain(b.numbers()).map(|x| (share(a, x) - share(b, x)).abs());
        Some(Self { size: gaps.fold(0.0, f64::max), chance })
    }

    /// The total variation: the share of one split that would have to change to match the other.
    fn of_tokens(a: &Tokens, b: &Tokens) -> Option<Self> {
        let spread = spread(a.count, b.count)?;
        let mut shares: BTreeMap<&[u8], [f64; 2]> = BTreeMap::new();
        for (side, tokens) in [a, b].into_iter().enumerate() {
            for top in &tokens.top {
                shares.entry(&top.key).or_default()[side] = top.count as f64 / tokens.count as f64;
            }
        }
        let mut common: Vec<_> = shares.into_values().filter(|[p, q]| p.max(*q) >= RARE).collect();
        let rest = |side: usize| (1.0 - common.iter().map(|pair| pair[side]).sum::<f64>()).max(0.0);
        common.push([0, 1].map(rest));
        let size = common.iter().map(|[p, q]| (p - q).abs()).sum::<f64>() / 2.0;
        let weight = a.count as f64 / (a.count + b.count) as f64;
        let pooled = common.iter().map(|[p, q]| weight * p + (1.0 - weight) * q);
        let deviations: f64 = pooled.map(|p| (p * (1.0 - p)).max(0.0).sqrt()).sum();
        Some(Self { size, chance: 0.4 * spread * deviations })
    }
}

/// What the difference between two samples of these sizes scales with.
fn spread(n: u64, m: u64) -> Option<f64> {
    (n > 0 && m > 0).then(|| (1.0 / n as f64 + 1.0 / m as f64).sqrt())
}
