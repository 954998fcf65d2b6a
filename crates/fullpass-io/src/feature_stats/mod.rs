//! Statistics as TensorFlow Data Validation writes them: a `DatasetFeatureStatisticsList`.

mod histograms;
mod messages;

use fullpass_core::Field;
use fullpass_core::analyzers::profile::{Elements, Lengths, Numbers, Profile, Tokens, TopValue};
use prost::Message;

use messages::*;

const TOP_VALUES: usize = 20;

/// The statistics of one set of rows.
pub struct StatisticsSet<'a> {
    /// What the set is called.
    pub name: &'a str,
    /// The number of rows.
    pub rows: u64,
    /// Each column, with its profile and the share of its tokens that a vocabulary lacked.
    pub columns: Vec<(&'a Field, &'a Profile, Option<f64>)>,
}

/// The bytes of a `FeatureStats.pb`.
pub fn encode_feature_stats<'a>(sets: impl IntoIterator<Item = StatisticsSet<'a>>) -> Vec<u8> {
    // Encoded lists join end to end, so only one set is ever held as messages.
    let encode = |StatisticsSet { name, rows, columns }| {
        let features = columns.into_iter().map(feature).collect();
        let set = DatasetFeatureStatistics { name: name.to_owned(), num_examples: rows, features };
        DatasetFeatureStatisticsList { datasets: vec![set] }.encode_to_vec()
    };
    sets.into_iter().flat_map(encode).collect()
}

fn feature((field, profile, unknown): (&Field, &Profile, Option<f64>)) -> FeatureNameStatistics {
    let kind = match field.ty.dtype {
        dtype if dtype.is_text() => FeatureType::String,
        dtype if dtype.is_float() => FeatureType::Float,
        _ => FeatureType::Int,
    };
    let number =
        |name: &str, num| CustomStatistic { name: name.into(), num: Some(num), histogram: None };
    let inner_lengths = (1..).zip(&profile.levels).skip(1).map(|(level, lists)| CustomStatistic {
        name: format!("level_{level}_value_list_length"),
        num: None,
        histogram: Some(histograms::equal_counts(&lists.distribution)),
    });
    let mut feature = FeatureNameStatistics {
        r#type: kind.into(),
        path: Some(Path { step: vec![field.name.clone()] }),
        custom_stats: inner_lengths.collect(),
        ..Default::default()
    };
    let common = common(&profile.levels);
    match &profile.elements {
        Elements::Numbers(numbers) => {
            feature.num_stats = Some(numeric(numbers, common));
            feature.custom_stats.push(number("num_distinct", numbers.distinct.count as f64));
        }
        Elements::Tokens(tokens) => feature.string_stats = Some(strings(tokens, common)),
    }
    feature.custom_stats.extend(unknown.map(|share| number("out_of_vocabulary_rate", share)));
    feature
}

fn common(levels: &[Lengths]) -> CommonStatistics {
    let (rows, outer) = (&levels[0], valency(&levels[0]));
    // TensorFlow Data Validation totals the innermost values, though its extremes are of the outer.
    let values = levels[levels.len() - 1].total;
    let nested = levels.iter().filter(|_| levels.len() > 1);
    CommonStatistics {
        num_non_missing: outer.num_non_missing,
        num_missing: outer.num_missing,
        min_num_values: outer.min_num_values,
        max_num_values: outer.max_num_values,
        tot_num_values: values,
        avg_num_values: average(values, rows.present),
        num_values_histogram: (rows.present > 0)
            .then(|| histograms::equal_counts(&rows.distribution)),
        presence_and_valency_stats: nested.map(valency).collect(),
    }
}

fn valency(lists: &Lengths) -> PresenceAndValencyStatistics {
    let [min, max] = lists.distribution.range().unwrap_or_default();
    PresenceAndValencyStatistics {
        num_non_missing: lists.present,
        num_missing: lists.missing,
        min_num_values: min as u64,
        max_num_values: max as u64,
        tot_num_values: lists.total,
    }
}

fn numeric(numbers: &Numbers, common: CommonStatistics) -> NumericStatistics {
    let histograms = histograms::of_numbers(numbers);
    let buckets = &histograms[0].buckets;
    NumericStatistics {
        common_stats: Some(common),
        mean: numbers.mean,
        std_dev: numbers.deviation,
        num_zeros: numbers.zeros,
        min: buckets.first().map_or(0.0, |bucket| bucket.low_value),
        median: numbers.distribution.quantile(0.5).unwrap_or_default(),
        max: buckets.last().map_or(0.0, |bucket| bucket.high_value),
        histograms,
    }
}

fn strings(tokens: &Tokens, common: CommonStatistics) -> StringStatistics {
    let frequency =
        |top: &TopValue| FreqAndValue { value: label(top), frequency: top.count as f64 };
    let ranked = (0..).zip(&tokens.top).map(|(rank, top)| RankBucket {
        low_rank: rank,
        high_rank: rank,
        label: label(top),
        sample_count: top.count as f64,
    });
    StringStatistics {
        common_stats: Some(common),
        unique: tokens.distinct.count,
        top_values: tokens.top.iter().take(TOP_VALUES).map(frequency).collect(),
        avg_length: average(tokens.bytes, tokens.count),
        rank_histogram: Some(RankHistogram { buckets: ranked.collect() }),
        invalid_utf8_count: tokens.invalid,
    }
}

/// The token, or the placeholder that readers of these messages know.
fn label(top: &TopValue) -> String {
    let text = str::from_utf8(&top.key).unwrap_or("__BYTES_VALUE__");
    if top.is_cut() { "__LARGE_BYTES__" } else { text }.to_owned()
}

fn average(total: u64, count: u64) -> f32 {
    (total as f64 / count.max(1) as f64) as f32
}
