//! Histograms of equal widths and of equal counts.

use fullpass_core::analyzers::profile::{Distribution, Numbers};

use super::messages::{Bucket, Histogram, HistogramType};

const BUCKETS: u32 = 10;

/// Both histograms of a feature. An infinity has a bucket of its own.
pub fn of_numbers(numbers: &Numbers) -> Vec<Histogram> {
    let infinite = |value: f64, count: u64| {
        (count > 0).then_some(Bucket {
            low_value: value,
            high_value: value,
            sample_count: count as f64,
        })
    };
    let complete = |finite: Histogram| {
        let buckets = infinite(f64::NEG_INFINITY, numbers.infinities[0])
            .into_iter()
            .chain(finite.buckets)
            .chain(infinite(f64::INFINITY, numbers.infinities[1]));
        Histogram { num_nan: numbers.nans, buckets: buckets.collect(), ..finite }
    };
    [equal_widths, equal_counts].map(|finite| complete(finite(&numbers.distribution))).into()
}

/// A bucket holds its low edge, and the last one its high edge too.
fn equal_widths(distribution: &Distribution) -> Histogram {
    let buckets = distribution.range().into_iter().flat_map(|[min, max]| {
        let count = if min < max { BUCKETS } else { 1 };
        // Halves keep the span finite, and change no bit of an edge.
        let half_width = (max / 2.0 - min / 2.0) / f64::from(count);
        let edge = move |k: u32| match 2.0 * (min / 2.0 + f64::from(k) * half_width) {
            edge if k < count => (edge, distribution.count_below(edge)),
            _ => (max, distribution.count()),
        };
        (0..count).map(move |k| {
            let ((low_value, before), (high_value, through)) = (edge(k), edge(k + 1));
            Bucket { low_value, high_value, sample_count: (through - before) as f64 }
        })
    });
    Histogram { num_nan: 0, buckets: buckets.collect(), r#type: HistogramType::Standard.into() }
}

pub fn equal_counts(distribution: &Distribution) -> Histogram {
    let edge = |k: u32| distribution.quantile(f64::from(k) / f64::from(BUCKETS));
    let sample_count = distribution.count() as f64 / f64::from(BUCKETS);
    let buckets = (0..BUCKETS).filter_map(|k| {
        Some(Bucket { low_value: edge(k)?, high_value: edge(k + 1)?, sample_count })
    });
    Histogram { num_nan: 0, buckets: buckets.collect(), r#type: HistogramType::Quantiles.into() }
}
