//! Choosing a histogram's bins, so that its edges are round and an outlier does not flatten it.

use fullpass_core::analyzers::profile::Distribution;
use fullpass_core::{DType, timestamp};

const MOST_BINS: f64 = 36.0;

/// The share at each end that may be put in one bin, if it would take up much of the axis.
const TAIL: f64 = 0.005;

/// Bins of one width, whose edges are multiples of it.
pub struct Bins {
    pub width: f64,
    /// The first edge, in widths.
    pub first: f64,
    pub count: usize,
    /// Whether each bin holds one whole number.
    pub is_discrete: bool,
}

impl Bins {
    /// The bins for `all`, if it has any numbers.
    pub fn of(all: &Distribution, dtype: DType) -> Option<Self> {
        let [min, max] = all.range()?;
        let is_whole = all.numbers().all(|number| number.fract() == 0.0);
        let (inner_low, inner_high) = (all.quantile(TAIL)?, all.quantile(1.0 - TAIL)?);
        let shows_each = is_whole && max - min <= MOST_BINS;
        let is_long = |tail: f64| {
            !shows_each && inner_low < inner_high && tail > (inner_high - inner_low) / 2.0
        };
        let low = if is_long(inner_low - min) { inner_low } else { min };
        let high = if is_long(max - inner_high) { inner_high } else { max };

        let digits = if low < high || is_whole { 1e-14 } else { 1e-4 };
        let finest = (low.abs().max(high.abs()) * digits).max(if is_whole { 1.0 } else { 1e-300 });
        let least = (high / MOST_BINS - low / MOST_BINS).max(finest);
        let width = if dtype == DType::Timestamp { round_duration(least) } else { round_up(least) };
        let mut bins = Self {
            width,
            first: (low / width).floor(),
            count: 1,
            is_discrete: is_whole && width == 1.0,
        };
        // Dividing and multiplying round differently, and it is the edges that decide.
        bins.first -= f64::from(bins.edge(0) > low);
        bins.count = (1..2 * MOST_BINS as usize).find(|&k| bins.edge(k) > high).unwrap_or(1);
        Some(bins)
    }

    pub fn edge(&self, k: usize) -> f64 {
        (self.first + k as f64) * self.width
    }

    /// The share of `part` that is below the bins, in each of them, and above them.
    pub fn shares(&self, part: &Distribution) -> Vec<f64> {
        let below = (0..=self.count).map(|k| part.count_below(self.edge(k)));
        let cumulative: Vec<u64> = [0].into_iter().chain(below).chain([part.count()]).collect();
        let total = part.count().max(1) as f64;
        cumulative.windows(2).map(|pair| (pair[1] - pair[0]) as f64 / total).collect()
    }

    /// At most `most` round edges to label. A discrete bin is labelled by its low edge.
    pub fn ticks(&self, most: usize) -> Vec<usize> {
        let edges = self.count + usize::from(!self.is_discrete);
        let every = |step: f64| -> Vec<usize> {
            (0..edges).filter(|&k| (self.first + k as f64) % step == 0.0).collect()
        };
        let choices = [1.0, 2.0, 5.0, 10.0, 20.0].map(every);
        choices.into_iter().find(|ticks| ticks.len() <= most).unwrap_or_default()
    }
}

/// The least of 1, 2, 5, 10, 20... or of 0.5, 0.2, 0.1... that is at least `x`.
fn round_up(x: f64) -> f64 {
    let power = 10_f64.powi(x.log10().floor() as i32);
    [1.0, 2.0, 5.0].map(|m| m * power).into_iter().find(|&round| round >= x).unwrap_or(10.0 * power)
}

fn round_duration(microseconds: f64) -> f64 {
    use timestamp::{DAY, SECOND};
    let units = [DAY, 3600 * SECOND, 60 * SECOND, SECOND].map(|unit| unit as f64);
    let unit = units.into_iter().find(|&unit| unit <= 2.0 * microseconds).unwrap_or(1.0);
    unit * round_up((microseconds / unit).max(1.0))
}
