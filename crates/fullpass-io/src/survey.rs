//! What some records show of their columns, from which a schema is inferred.

use std::cell::LazyCell;

use fullpass_core::DType;
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

/// The columns seen in some records, in order of first appearance.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    /// The number of records looked at.
    pub rows: u64,
    /// Whether the types were guessed from some of the records, so that others may not fit.
    pub is_guess: bool,
    /// What was seen of each column.
    pub columns: Vec<ColumnSurvey>,
}

/// What was seen of one column.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ColumnSurvey {
    /// The column's name.
    pub name: String,
    /// The narrowest type that holds every value, if there were any.
    pub dtype: Option<DType>,
    /// Whether a number is written with leading zeros, as a postcode may be. fullpass then keeps
    /// the column as text, and TFX does not.
    pub is_zero_padded: bool,
    /// Whether the column is text in which every value is a date. fullpass then reads it as
    /// timestamps, and TFX does not.
    pub holds_dates: bool,
    /// Whether the column answers to its name in any letter case, as in a CSV header.
    pub ignores_case: bool,
    /// How the values of a record are arranged.
    pub nesting: Nesting,
    /// The number of records that have the column. A sample that reads only a schema counts none
    /// in a column that may be null.
    pub present: u64,
    /// The fewest and most items in the outermost list of a record that has the column.
    pub lengths: Option<(usize, usize)>,
}

/// How a format arranges one record's values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Nesting {
    /// One value.
    #[default]
    Scalar,
    /// A tf.Example feature: always a list, which stands for a scalar if none is longer than one.
    Feature,
    /// Lists within lists, as declared by the format: each axis's fixed length, if it has one.
    Lists(Vec<Option<usize>>),
    /// A type that fullpass cannot read. It is an error only if the column is used.
    Unsupported(String),
}

impl Survey {
    /// Adds what `later` records show, widening each column's type to hold both.
    pub fn merge(&mut self, later: Survey) {
        self.rows = self.rows.saturating_add(later.rows);
        self.is_guess |= later.is_guess;
        let known: HashMap<&str, usize> =
            self.columns.iter().map(|column| column.name.as_str()).zip(0..).collect();
        let in_any_case = LazyCell::new(|| -> HashMap<String, usize> {
            let columns = self.columns.iter().zip(0..).filter(|(column, _)| column.ignores_case);
            columns.map(|(column, place)| (column.name.to_lowercase(), place)).collect()
        });
        let place = |column: &ColumnSurvey| match known.get(column.name.as_str()) {
            None if column.ignores_case => in_any_case.get(&column.name.to_lowercase()).copied(),
            exact => exact.copied(),
        };
        let places: Vec<Option<usize>> = later.columns.iter().map(place).collect();
        drop((known, in_any_case));
        for (column, place) in later.columns.into_iter().zip(places) {
            match place {
                Some(place) => self.columns[place].merge(column),
                None => self.columns.push(column),
            }
        }
    }
}

impl ColumnSurvey {
    /// The type that fullpass gives the column, if it had any values.
    pub fn native_dtype(&self) -> Option<DType> {
        match self {
            Self { holds_dates: true, .. } => Some(DType::Timestamp),
            Self { is_zero_padded: true, .. } => Some(DType::String),
            _ => self.dtype,
        }
    }

    /// Adds what `later` records show of the same column.
    pub(crate) fn merge(&mut self, later: Self) {
        let nesting = match (self.is_blank(), later.is_blank()) {
            (true, _) => later.nesting.clone(),
            (_, true) => self.nesting.clone(),
            _ => self.nesting.widen(&later.nesting),
        };
        let lengths = [self.lengths_as(&nesting), later.lengths_as(&nesting)];
        self.lengths = lengths.into_iter().flatten().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        self.nesting = nesting;
        let is_dates = |c: &Self| c.native_dtype().is_none_or(|dtype| dtype == DType::Timestamp);
        self.holds_dates =
            (self.holds_dates || later.holds_dates) && is_dates(self) && is_dates(&later);
        self.ignores_case &= later.ignores_case;
        self.dtype = [self.dtype, later.dtype].into_iter().flatten().reduce(widen_dtype);
        self.is_zero_padded |= later.is_zero_padded;
        self.present = self.present.saturating_add(later.present);
    }

    /// Whether nothing but nulls of no type has been seen, which fit any nesting.
    fn is_blank(&self) -> bool {
        self.dtype.is_none() && self.nesting == Nesting::Scalar
    }

    /// The lengths once the column is read with `nesting`, where a scalar is a list of one.
    fn lengths_as(&self, nesting: &Nesting) -> Option<(usize, usize)> {
        let becomes_list = self.nesting == Nesting::Scalar && *nesting != Nesting::Scalar;
        if becomes_list && self.present > 0 { Some((1, 1)) } else { self.lengths }
    }
}

/// Values with no common type can only be read as text, which a CSV field always can.
pub(crate) fn widen_dtype(a: DType, b: DType) -> DType {
    match a.promote(b) {
        Some(wide) if (a == DType::Bool) == (b == DType::Bool) => wide,
        _ if a == DType::Bytes || b == DType::Bytes => DType::Bytes,
        _ => DType::String,
    }
}

impl Nesting {
    /// The nesting that holds both. A value stands for a list of one where more depth is needed.
    fn widen(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Unsupported(_), _) => self.clone(),
            (_, Self::Unsupported(_)) => other.clone(),
            (Self::Lists(_), _) | (_, Self::Lists(_)) => {
                let (a, b) = (self.axes(), other.axes());
                let size = |axes: &[Option<usize>], axis| *axes.get(axis).unwrap_or(&Some(1));
                let common = |axis| size(a, axis).filter(|_| size(a, axis) == size(b, axis));
                Self::Lists((0..a.len().max(b.len())).map(common).collect())
            }
            (Self::Scalar, Self::Scalar) => Self::Scalar,
            _ => Self::Feature,
        }
    }

    fn axes(&self) -> &[Option<usize>] {
        match self {
            Self::Lists(axes) => axes,
            Self::Feature => &[None],
            Self::Scalar | Self::Unsupported(_) => &[],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn column(name: &str, dtype: Option<DType>, nesting: Nesting) -> ColumnSurvey {
        let present = dtype.is_some().into();
        ColumnSurvey { name: name.into(), dtype, nesting, present, ..ColumnSurvey::default() }
    }

    fn merged(a: Vec<ColumnSurvey>, b: Vec<ColumnSurvey>) -> Survey {
        let mut survey = Survey { rows: 1, is_guess: false, columns: a };
        survey.merge(Survey { rows: 2, is_guess: true, columns: b });
        survey
    }

    #[test]
    fn columns_meet_by_name_in_order_of_first_appearance() {
        let int = |name| column(name, Some(DType::Int64), Nesting::Scalar);
        let survey = merged(vec![int("a"), int("b")], vec![int("c"), int("a")]);
        let seen: Vec<_> = survey.columns.iter().map(|c| (c.name.as_str(), c.present)).collect();
        assert_eq!(seen, [("a", 2), ("b", 1), ("c", 1)]);
        assert_eq!((survey.rows, survey.is_guess), (3, true));
    }

    #[test]
    fn dtypes_widen_and_end_as_text() {
        use DType::*;
        for (a, b, wide) in [
            (Int64, Float32, Float64),
            (Bool, Bool, Bool),
            (Bool, Int64, String),
            (Float64, String, String),
            (Int64, Bytes, Bytes),
        ] {
            assert_eq!((widen_dtype(a, b), widen_dtype(b, a)), (wide, wide));
        }
    }

    #[test]
    fn nestings_widen() {
        use Nesting::*;
        for (a, b, wide) in [
            (Scalar, Feature, Feature),
            (Scalar, Lists(vec![Some(2)]), Lists(vec![None])),
            (Feature, Lists(vec![Some(2)]), Lists(vec![None])),
            (Lists(vec![Some(2), Some(3)]), Lists(vec![Some(2)]), Lists(vec![Some(2), None])),
            (Scalar, Unsupported("a date".into()), Unsupported("a date".into())),
        ] {
            assert_eq!((a.widen(&b), b.widen(&a)), (wide.clone(), wide));
        }
    }

    #[test]
    fn a_scalar_counts_as_a_list_of_one_and_a_null_as_nothing() {
        let pairs = column("a", Some(DType::Int64), Nesting::Lists(vec![Some(2)]));
        let pairs = ColumnSurvey { lengths: Some((2, 2)), ..pairs };
        let with = |dtype| merged(vec![column("a", dtype, Nesting::Scalar)], vec![pairs.clone()]);
        assert_eq!(with(None).columns[0], pairs);
        assert_eq!(with(Some(DType::Int64)).columns[0].lengths, Some((1, 2)));
    }
}
