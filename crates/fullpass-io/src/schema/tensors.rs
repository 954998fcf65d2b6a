//! The tensors that TensorFlow parses a schema's records into.

use std::collections::{HashMap, HashSet};

use fullpass_core::{DType, Value};
use serde::Serialize;

use super::Schema;
use super::declarations::{Column, Partition, Representation};

/// One entry of a TensorFlow feature spec.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TensorSpec {
    /// Its key in the spec.
    pub name: String,
    /// The declared type of its values.
    pub dtype: DType,
    /// The columns that it is made from: the values, and then any indices or lengths.
    pub columns: Vec<String>,
    /// The axes within a row, and the length of each that has one.
    pub sizes: Vec<Option<usize>>,
    /// The bounds of its `int_domain`, if it has one.
    pub domain: Option<[Option<i64>; 2]>,
    /// What stands in for a missing dense feature.
    #[serde(skip)]
    pub default: Option<Value<'static>>,
    kind: Kind,
    has_int32_splits: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Dense,
    VarLen,
    Sparse,
    Ragged,
    /// Ragged, from a feature list.
    Sequence,
    /// Ragged, and nested more deeply than a tf.Example can hold.
    Nested,
}

impl Schema {
    /// Every tensor that can be made.
    #[doc(hidden)]
    pub fn tensors(&self) -> Vec<TensorSpec> {
        let declared = &self.declared;
        let columns: HashMap<_, _> = declared.columns.iter().map(|c| (&c.path, c)).collect();
        let spelled_out: HashSet<_> = declared.representations.iter().map(|(n, _)| n).collect();
        let tensors = declared.all_representations().into_iter().filter_map(|(name, how)| {
            let column = columns.get(how.sources().first()?)?;
            let how = match how {
                // A dense tensor has no way to say that a row is missing.
                Representation::Dense { column: source, .. }
                    if !column.is_required && !spelled_out.contains(&name) =>
                {
                    Representation::VarLen { column: source }
                }
                how => how,
            };
            describe(name, how, column)
        });
        tensors.collect()
    }
}

fn describe(name: String, how: Representation, column: &Column) -> Option<TensorSpec> {
    let mut tensor = TensorSpec {
        name,
        dtype: column.dtype?,
        columns: how.sources().into_iter().filter_map(|mut path| path.pop()).collect(),
        sizes: vec![None],
        domain: column.domain,
        default: None,
        kind: Kind::VarLen,
        has_int32_splits: false,
    };
    match how {
        Representation::Dense { shape, default, .. } => {
            (tensor.kind, tensor.default) = (Kind::Dense, default);
            tensor.sizes = shape.into_iter().map(Some).collect();
        }
        Representation::Sparse { sizes, .. } => (tensor.kind, tensor.sizes) = (Kind::Sparse, sizes),
        _ if column.path.len() == 1 && column.axes.len() > 1 => {
            tensor.kind = Kind::Nested;
            tensor.sizes = column.axes.iter().map(|dim| dim.size()).collect();
        }
        Representation::Ragged { path, partitions, has_int32_splits } => {
            tensor.kind = if path.len() > 1 { Kind::Sequence } else { Kind::Ragged };
            tensor.has_int32_splits = has_int32_splits;
            tensor.sizes = vec![None; path.len()];
            tensor.sizes.extend(partitions.iter().map(|partition| match partition {
                Partition::Uniform(size) => Some(*size),
                Partition::RowLengths(_) => None,
            }));
        }
        Representation::VarLen { .. } => {}
        Representation::Invalid(_) => return None,
    }
    Some(tensor)
}
