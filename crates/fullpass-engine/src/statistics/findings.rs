//! What in the statistics deserves a look.

use fullpass_core::analyzers::profile::Numbers;

use super::drift::Drift;
use super::{Column, Statistics};

const NOTABLE_UNKNOWN_SHARE: f64 = 0.05;
const MOSTLY: f64 = 0.5;

/// A value this many standard deviations from the mean can upset training.
const FAR_OUT: f64 = 20.0;

/// Something about one column. Splits are given by position, and are compared with the first.
#[derive(Clone, Copy)]
pub enum Finding {
    NotFinite { count: u64 },
    AlwaysMissing,
    MissingDiffers { split: usize, shares: [f64; 2] },
    Drifts { split: usize, size: f64 },
    Unknown { split: usize, share: f64 },
    Constant,
    Missing { share: f64 },
    FarOut { value: f64, deviations: f64 },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Note,
    Warning,
    Problem,
}

/// What a column is to the transform, which decides how much its faults matter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Unread,
    Input,
    Output,
}

impl Finding {
    pub fn severity(self, role: Role) -> Severity {
        match self {
            _ if role == Role::Unread => Severity::Note,
            Self::NotFinite { .. } if role == Role::Output => Severity::Problem,
            Self::AlwaysMissing => Severity::Problem,
            Self::MissingDiffers { .. } | Self::Drifts { .. } | Self::Unknown { .. } => {
                if self.size() >= MOSTLY { Severity::Problem } else { Severity::Warning }
            }
            Self::Constant => Severity::Warning,
            Self::NotFinite { .. } | Self::Missing { .. } | Self::FarOut { .. } => Severity::Note,
        }
    }

    /// From 0 to 1, to order findings of one severity.
    pub fn size(self) -> f64 {
        match self {
            Self::NotFinite { .. } | Self::AlwaysMissing | Self::Constant => 1.0,
            Self::MissingDiffers { shares: [a, b], .. } => (a - b).abs(),
            Self::Drifts { size, .. } => size,
            Self::Unknown { share, .. } | Self::Missing { share } => share,
            Self::FarOut { deviations, .. } => 1.0 - FAR_OUT / deviations,
        }
    }

    /// Whether this, of an output, only repeats what was found of a raw column that it comes from.
    fn follows_from(self, cause: Self) -> bool {
        match (self, cause) {
            (Self::Drifts { split, .. }, Self::MissingDiffers { split: other, .. }) => {
                split == other
            }
            (Self::Constant, Self::AlwaysMissing) => true,
            (Self::NotFinite { .. }, _) => false,
            _ => std::mem::discriminant(&self) == std::mem::discriminant(&cause),
        }
    }
}

/// The findings of each raw column, and of each output.
pub fn find(statistics: &Statistics) -> [Vec<Vec<Finding>>; 2] {
    let raw: Vec<_> = statistics.raw.iter().map(of_column).collect();
    let outputs = statistics.outputs.iter().map(|output| {
        let causes = || output.sources.iter().flat_map(|&source| &raw[source]);
        let mut findings = of_column(output);
        findings.retain(|finding| !causes().any(|&cause| finding.follows_from(cause)));
        findings
    });
    let outputs = outputs.collect();
    [raw, outputs]
}

fn of_column(column: &Column) -> Vec<Finding> {
    let (overall, is_output) = (&column.overall.profile, column.role == Role::Output);
    let missing = overall.missing_share().unwrap_or(0.0);
    if missing == 1.0 {
        return vec![Finding::AlwaysMissing];
    }
    let (first, splits) = (&column.splits[0].profile, || column.splits.iter().enumerate());
    let missing_differs = splits().filter_map(|(split, other)| {
        Drift::of_missing(first, &other.profile).filter(|drift| drift.is_notable())?;
        let shares = [first.missing_share()?, other.profile.missing_share()?];
        Some(Finding::MissingDiffers { split, shares })
    });
    let drifts = splits().filter_map(|(split, _)| {
        let drift = column.drift(split).filter(|drift| drift.is_notable())?;
        Some(Finding::Drifts { split, size: drift.size })
    });
    let unknown = splits().filter_map(|(split, summary)| {
        let share = summary.unknown.filter(|&share| share >= NOTABLE_UNKNOWN_SHARE)?;
        Some(Finding::Unknown { split, share })
    });
    let numbers = overall.numbers();
    let not_finite = numbers.map_or(0, |n| n.nans + n.infinities[0] + n.infinities[1]);
    let is_constant = overall.distinct().count == 1 && missing == 0.0 && not_finite == 0;
    let is_scalar = column.field.ty.values_per_row() == Some(1);
    let findings = [
        (not_finite > 0).then_some(Finding::NotFinite { count: not_finite }),
        largest(missing_differs),
        largest(drifts),
        largest(unknown),
        (is_constant && is_scalar && overall.rows() > 1).then_some(Finding::Constant),
        (missing >= MOSTLY || (is_output && missing > 0.0))
            .then_some(Finding::Missing { share: missing }),
        numbers.filter(|_| is_output && column.field.ty.dtype.is_float()).and_then(far_out),
    ];
    findings.into_iter().flatten().collect()
}

fn largest(findings: impl Iterator<Item = Finding>) -> Option<Finding> {
    findings.max_by(|a, b| a.size().total_cmp(&b.size()))
}

/// A rare 1 among zeros is far out too, but is as it should be.
fn far_out(numbers: &Numbers) -> Option<Finding> {
    let [min, max] = numbers.distribution.range().filter(|_| numbers.distinct.count > 2)?;
    let value = if max - numbers.mean >= numbers.mean - min { max } else { min };
    let deviations = (value - numbers.mean).abs() / numbers.deviation;
    (FAR_OUT..f64::INFINITY).contains(&deviations).then_some(Finding::FarOut { value, deviations })
}
