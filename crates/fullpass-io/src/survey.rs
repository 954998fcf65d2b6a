//! What some records show of their columns, from which a schema is inferred.

use fullpass_core::DType;

/// The columns seen in some records, in order of first appearance.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Survey {
    /// The number of records looked at.
    pub rows: u64,
    /// Whether the types were guessed from some of the records, so that others may not fit.
    pub is_guess: bool,
    /// What was seen of each column.
    pub columns: Vec<ColumnSurvey>,
}

/// What was seen of one column.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ColumnSurvey {
    /// The column's name.
    pub name: String,
    /// The narrowest type that holds every value, if there were any.
    pub dtype: Option<DType>,
    /// How the values of a record are arranged.
    pub nesting: Nesting,
    /// The number of records that have the column.
    pub present: u64,
    /// The fewest and most items in the outermost list of a record that has the column.
    pub lengths: Option<(usize, usize)>,
}

/// How a format arranges one record's values.
#[derive(Clone, Debug, Default, PartialEq)]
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
