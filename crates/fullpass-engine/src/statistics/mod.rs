//! Statistics of every column before and after the transform, for each split and overall.
//!
//! They ride on the scan that writes a split, which has both sides of each piece in hand.

mod drift;
mod findings;
mod gathering;
mod observer;
mod report;
mod scan;
mod subjects;
mod tally;

use fullpass_core::analyzers::profile::Profile;
use fullpass_core::{Field, Result};
use fullpass_io::storage::Location;
use fullpass_io::{GRAPH_FOLDER, StatisticsSet, encode_feature_stats};

use drift::Drift;
use findings::Role;
pub use gathering::Gathering;
pub use observer::Observer;
pub use subjects::Subjects;
pub use tally::{PackedTally, Tally};

/// The folders within a saved transform, for the raw columns and for the outputs.
pub const FOLDERS: [&str; 2] = ["pre_transform_feature_stats", "post_transform_feature_stats"];
pub const FILE: &str = "FeatureStats.pb";
pub const REPORT: &str = "report.html";

/// What TensorFlow Data Validation calls the set of all rows.
const OVERALL: &str = "All Examples";

pub struct Statistics {
    splits: Vec<String>,
    raw: Vec<Column>,
    outputs: Vec<Column>,
}

struct Column {
    field: Field,
    role: Role,
    /// For an output, the positions of the raw columns that it is computed from.
    sources: Vec<usize>,
    overall: Summary,
    splits: Vec<Summary>,
}

/// One column in some rows.
struct Summary {
    profile: Profile,
    /// The share of the tokens looked up on the way to it that were not found, if there were any.
    unknown: Option<f64>,
}

impl Statistics {
    /// Adds the statistics and the report to the output `folder`.
    pub fn write(&self, folder: &Location) -> Result<()> {
        for (name, columns) in FOLDERS.into_iter().zip([&self.raw, &self.outputs]) {
            let splits = self.splits.iter().enumerate().map(|(at, name)| (name.as_str(), Some(at)));
            let sets = [(OVERALL, None)].into_iter().chain(splits).map(|(name, split)| {
                let described = columns.iter().map(|column| {
                    let Summary { profile, unknown } = column.summary(split);
                    (&column.field, profile, *unknown)
                });
                StatisticsSet {
                    name,
                    rows: Self::rows(columns, split),
                    columns: described.collect(),
                }
            });
            folder.join(GRAPH_FOLDER).join(name).join(FILE).write(&encode_feature_stats(sets))?;
        }
        folder.join(REPORT).write(report::Report::new(self).to_string().as_bytes())
    }

    /// The number of rows that `columns` have in one split, or in all.
    fn rows(columns: &[Column], split: Option<usize>) -> u64 {
        columns.first().map_or(0, |column| column.summary(split).profile.rows())
    }
}

impl Column {
    fn summary(&self, split: Option<usize>) -> &Summary {
        split.map_or(&self.overall, |at| &self.splits[at])
    }

    /// How far the values of a later split are from those of the first.
    fn drift(&self, split: usize) -> Option<Drift> {
        let [first, other] = [0, split].map(|at| &self.splits[at].profile);
        (split > 0).then(|| Drift::of_values(first, other)).flatten()
    }

    fn largest_drift(&self) -> Option<Drift> {
        Drift::largest((1..self.splits.len()).filter_map(|split| self.drift(split)))
    }
}
