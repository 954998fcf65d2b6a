//! The parts of TensorFlow Metadata's `statistics.proto` that are written, with its field numbers.
//!
//! The members of a `oneof` are plain optional fields here, of which at most one is set.

use prost::{Enumeration, Message};

#[derive(Message)]
pub struct DatasetFeatureStatisticsList {
    #[prost(message, repeated, tag = 1)]
    pub datasets: Vec<DatasetFeatureStatistics>,
}

#[derive(Message)]
pub struct DatasetFeatureStatistics {
    #[prost(string, tag = 1)]
    pub name: String,
    #[prost(uint64, tag = 2)]
    pub num_examples: u64,
    #[prost(message, repeated, tag = 3)]
    pub features: Vec<FeatureNameStatistics>,
}

#[derive(Message)]
pub struct FeatureNameStatistics {
    #[prost(enumeration = "FeatureType", tag = 2)]
    pub r#type: i32,
    #[prost(message, optional, tag = 3)]
    pub num_stats: Option<NumericStatistics>,
    #[prost(message, optional, tag = 4)]
    pub string_stats: Option<StringStatistics>,
    #[prost(message, repeated, tag = 6)]
    pub custom_stats: Vec<CustomStatistic>,
    #[prost(message, optional, tag = 8)]
    pub path: Option<Path>,
}

#[derive(Clone, Copy, Debug, Enumeration)]
pub enum FeatureType {
    Int = 0,
    Float = 1,
    String = 2,
}

#[derive(Message)]
pub struct Path {
    #[prost(string, repeated, tag = 1)]
    pub step: Vec<String>,
}

#[derive(Message)]
pub struct CustomStatistic {
    #[prost(string, tag = 1)]
    pub name: String,
    #[prost(double, optional, tag = 2)]
    pub num: Option<f64>,
    #[prost(message, optional, tag = 4)]
    pub histogram: Option<Histogram>,
}

#[derive(Message)]
pub struct CommonStatistics {
    #[prost(uint64, tag = 1)]
    pub num_non_missing: u64,
    #[prost(uint64, tag = 2)]
    pub num_missing: u64,
    #[prost(uint64, tag = 3)]
    pub min_num_values: u64,
    #[prost(uint64, tag = 4)]
    pub max_num_values: u64,
    #[prost(float, tag = 5)]
    pub avg_num_values: f32,
    #[prost(message, optional, tag = 6)]
    pub num_values_histogram: Option<Histogram>,
    #[prost(uint64, tag = 8)]
    pub tot_num_values: u64,
    #[prost(message, repeated, tag = 10)]
    pub presence_and_valency_stats: Vec<PresenceAndValencyStatistics>,
}

#[derive(Message)]
pub struct PresenceAndValencyStatistics {
    #[prost(uint64, tag = 1)]
    pub num_non_missing: u64,
    #[prost(uint64, tag = 2)]
    pub num_missing: u64,
    #[prost(uint64, tag = 3)]
    pub min_num_values: u64,
    #[prost(uint64, tag = 4)]
    pub max_num_values: u64,
    #[prost(uint64, tag = 5)]
    pub tot_num_values: u64,
}

#[derive(Message)]
pub struct NumericStatistics {
    #[prost(message, optional, tag = 1)]
    pub common_stats: Option<CommonStatistics>,
    #[prost(double, tag = 2)]
    pub mean: f64,
    #[prost(double, tag = 3)]
    pub std_dev: f64,
    #[prost(uint64, tag = 4)]
    pub num_zeros: u64,
    #[prost(double, tag = 5)]
    pub min: f64,
    #[prost(double, tag = 6)]
    pub median: f64,
    #[prost(double, tag = 7)]
    pub max: f64,
    #[prost(message, repeated, tag = 8)]
    pub histograms: Vec<Histogram>,
}

#[derive(Message)]
pub struct StringStatistics {
    #[prost(message, optional, tag = 1)]
    pub common_stats: Option<CommonStatistics>,
    #[prost(uint64, tag = 2)]
    pub unique: u64,
    #[prost(message, repeated, tag = 3)]
    pub top_values: Vec<FreqAndValue>,
    #[prost(float, tag = 4)]
    pub avg_length: f32,
    #[prost(message, optional, tag = 5)]
    pub rank_histogram: Option<RankHistogram>,
    #[prost(uint64, tag = 8)]
    pub invalid_utf8_count: u64,
}

#[derive(Message)]
pub struct FreqAndValue {
    #[prost(string, tag = 2)]
    pub value: String,
    #[prost(double, tag = 3)]
    pub frequency: f64,
}

#[derive(Message)]
pub struct Histogram {
    #[prost(uint64, tag = 1)]
    pub num_nan: u64,
    #[prost(message, repeated, tag = 3)]
    pub buckets: Vec<Bucket>,
    #[prost(enumeration = "HistogramType", tag = 4)]
    pub r#type: i32,
}

#[derive(Clone, Copy, Debug, Enumeration)]
pub enum HistogramType {
    Standard = 0,
    Quantiles = 1,
}

#[derive(Message)]
pub struct Bucket {
    #[prost(double, tag = 1)]
    pub low_value: f64,
    #[prost(double, tag = 2)]
    pub high_value: f64,
    #[prost(double, tag = 4)]
    pub sample_count: f64,
}

#[derive(Message)]
pub struct RankHistogram {
    #[prost(message, repeated, tag = 1)]
    pub buckets: Vec<RankBucket>,
}

#[derive(Message)]
pub struct RankBucket {
    #[prost(uint64, tag = 1)]
    pub low_rank: u64,
    #[prost(uint64, tag = 2)]
    pub high_rank: u64,
    #[prost(string, tag = 4)]
    pub label: String,
    #[prost(double, tag = 5)]
    pub sample_count: f64,
}
