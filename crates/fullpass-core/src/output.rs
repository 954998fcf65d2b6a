//! What a writer needs to know of each transformed column.

use serde::{Deserialize, Serialize};

use crate::Field;

/// One column of a fitted transform's output.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Output {
    /// The column's name and type.
    #[serde(flatten)]
    pub field: Field,
    /// The smallest and largest id, if a mapper declared them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ids: Option<[i64; 2]>,
    /// What kind of tensor a trainer should get.
    pub layout: Layout,
}

impl Output {
    /// A column that is neither ids nor a part of a ragged or sparse feature.
    #[doc(hidden)]
    pub fn plain(field: Field) -> Self {
        Self { field, ids: None, layout: Layout::Plain }
    }

    /// The name that the function gave it, which the columns of a sparse output share.
    pub fn feature(&self) -> &str {
        match &self.layout {
            Layout::SparseValues { feature, .. } | Layout::SparseIndices { feature, .. } => feature,
            Layout::Plain | Layout::Ragged => &self.field.name,
        }
    }
}

/// How a column presents itself in a TensorFlow schema and in tf.Examples.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Layout {
    /// One feature under the column's name: dense, optional, or a list of any length. A column
    /// with a ragged axis among several cannot be one feature, and is laid out as `Ragged`.
    Plain,
    /// `name$ragged_values`, and `name$row_lengths_1`, ... for inner ragged axes.
    Ragged,
    /// The column `feature$sparse_values` of a sparse output.
    SparseValues {
        /// The name of the sparse output.
        feature: String,
        /// The length of each of its axes, where known.
        sizes: Vec<Option<usize>>,
    },
    /// The column `feature$sparse_indices_<axis>` of a sparse output.
    SparseIndices {
        /// The name of the sparse output.
        feature: String,
        /// The axis within the row that this column indexes.
        axis: usize,
    },
}

/// How a vocabulary is written for trainers to read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VocabularyFormat {
    /// One token on each line.
    #[default]
    Text,
    /// One token in each record of a gzipped TFRecord file, named `<name>.tfrecord.gz`.
    TfrecordGzip,
}
