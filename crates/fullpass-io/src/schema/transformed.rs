//! The schema of a transform's outputs, as tf.Transform writes it for trainers.

use std::collections::HashMap;

use fullpass_core::{DType, Dim, Field, Layout, Output};

use super::Schema;
use super::message::{Content, Message};
use super::spelling::{self, Draft};

/// The tf.Example features that hold one output.
pub(crate) struct FeatureNames {
    /// The feature with the elements.
    pub values: String,
    /// Each ragged axis after the first, with the feature that holds the lengths of its lists.
    pub row_lengths: Vec<(usize, String)>,
}

impl FeatureNames {
    pub fn of(output: &Output) -> Self {
        let (name, dims) = (&output.field.name, &output.field.ty.dims);
        if !is_laid_out_ragged(output) {
            return Self { values: name.clone(), row_lengths: Vec::new() };
        }
        let axes = (1..dims.len()).filter(|&axis| dims[axis].size().is_none());
        let lengths = axes.zip(1..).map(|(axis, n)| (axis, format!("{name}$row_lengths_{n}")));
        Self { values: format!("{name}$ragged_values"), row_lengths: lengths.collect() }
    }
}

fn is_laid_out_ragged(Output { field, layout, .. }: &Output) -> bool {
    *layout == Layout::Ragged || (field.ty.is_ragged() && field.ty.rank() > 1)
}

impl Schema {
    /// The schema of the tf.Examples that hold these outputs.
    #[doc(hidden)]
    pub fn of_outputs(outputs: &[Output]) -> Self {
        let mut outputs: Vec<&Output> = outputs.iter().collect();
        outputs.sort_by_key(|output| match &output.layout {
            Layout::SparseIndices { feature, axis } => (feature, *axis),
            Layout::SparseValues { feature, .. } => (feature, usize::MAX),
            _ => (&output.field.name, 0),
        });
        Self::draft_of(outputs, true).finish()
    }

    /// The schema that reads these outputs back, with their own types, from
    /// the tf.Examples or else the tables that they were written as.
    pub(crate) fn of_written(outputs: &[Output], as_examples: bool) -> Self {
        let fields = outputs.iter().map(|output| match &output.field {
            Field { ty, .. } if as_examples && is_laid_out_ragged(output) => {
                Field::new(FeatureNames::of(output).values, ty.with_dims([Dim::Ragged]))
            }
            field => field.clone(),
        });
        Self::draft_of(outputs, as_examples).finish().with_exact(fields)
    }

    /// The indices of a sparse output must come before its values.
    fn draft_of<'a>(outputs: impl IntoIterator<Item = &'a Output>, as_examples: bool) -> Draft {
        let mut draft = Draft::default();
        let mut index_names: HashMap<(&str, usize), &str> = HashMap::new();
        for output in outputs {
            match &output.layout {
                Layout::SparseIndices { feature, axis } => {
                    index_names.insert((feature, *axis), &output.field.name);
                }
                Layout::SparseValues { feature, sizes } => {
                    let indices = sizes.iter().enumerate().filter_map(|(axis, &size)| {
                        Some((*index_names.get(&(feature.as_str(), axis))?, size))
                    });
                    add_sparse(&mut draft, feature, output, indices);
                }
                _ if !is_laid_out_ragged(output) => add_plain(&mut draft, output),
                _ if as_examples => add_ragged(&mut draft, output),
                _ => {
                    let name = &output.field.name;
                    draft.features.push(values_feature(name, output));
                    draft.add_ragged(name, &[name], Vec::new());
                }
            }
        }
        draft
    }
}

fn values_feature(name: &str, output: &Output) -> Message {
    let mut feature = spelling::feature(name, output.field.ty.dtype);
    if let Some([min, max]) = output.ids {
        let domain = spelling::bounds(min, max).with("is_categorical", Content::word(true));
        feature.push("int_domain", domain);
    }
    feature
}

fn add_plain(draft: &mut Draft, output: &Output) {
    let (feature, ty) = (values_feature(&output.field.name, output), &output.field.ty);
    let sizes: Option<Vec<usize>> = ty.dims.iter().map(|dim| dim.size()).collect();
    draft.features.push(match sizes {
        Some(sizes) if !(sizes.is_empty() && ty.nullable) => spelling::required(feature, &sizes),
        _ => feature,
    });
}

fn add_ragged(draft: &mut Draft, output: &Output) {
    let names = FeatureNames::of(output);
    draft.features.push(values_feature(&names.values, output));
    let mut row_lengths = names.row_lengths.iter().map(|(_, name)| name.as_str());
    draft.features.extend(row_lengths.clone().map(|name| spelling::feature(name, DType::Int64)));
    let partitions = output.field.ty.dims.iter().skip(1).filter_map(|dim| match dim {
        Dim::Fixed(size) => Some(Message::of("uniform_row_length", Content::word(size))),
        _ => Some(Message::of("row_length", row_lengths.next()?)),
    });
    draft.add_ragged(&output.field.name, &[&names.values], partitions.collect());
}

fn add_sparse<'a>(
    draft: &mut Draft,
    name: &str,
    values: &Output,
    indices: impl Iterator<Item = (&'a str, Option<usize>)>,
) {
    let mut sparse = Message::of("name", name);
    for (index_name, size) in indices {
        let mut feature = spelling::feature(index_name, DType::Int64);
        if let Some(size) = size {
            feature.push("int_domain", spelling::bounds(0, size as i64 - 1));
        }
        draft.features.push(feature);
        sparse.push("index_feature", Message::of("name", index_name));
    }
    draft.features.push(values_feature(&values.field.name, values));
    sparse.push("is_sorted", Content::word(true));
    sparse.push("value_feature", Message::of("name", values.field.name.as_str()));
    draft.sparse_features.push(sparse);
}

#[cfg(test)]
mod tests {
    use fullpass_core::Field;

    use super::*;

    #[test]
    fn spells_every_layout_as_tf_transform_does() {
        let output = |name, ty: &str, ids, layout| {
            let mut output = Output::plain(Field::new(name, ty.parse().unwrap()));
            (output.ids, output.layout) = (ids, layout);
            output
        };
        let index = |axis| Layout::SparseIndices { feature: "s".to_owned(), axis };
        let values = Layout::SparseValues { feature: "s".to_owned(), sizes: vec![Some(5), None] };
        let outputs = [
            output("s$sparse_values", "float64[*]", None, values),
            output("s$sparse_indices_1", "int64[*]", None, index(1)),
            output("s$sparse_indices_0", "int64[*]", None, index(0)),
            output("r", "int64[*, 2, *]", Some([0, 3]), Layout::Plain),
            output("q", "string[*]", None, Layout::Ragged),
            output("d", "int32", Some([-1, 9]), Layout::Plain),
            output("c", "bool?", None, Layout::Plain),
            output("b", "float32[2]?", None, Layout::Plain),
            output("a", "bytes[*]", None, Layout::Plain),
        ];
        let expected = "
            feature { name: 'a' type: BYTES }
            feature { name: 'b' type: FLOAT presence { min_fraction: 1.0 }
                      shape { dim { size: 2 } } }
            feature { name: 'c' type: INT }
            feature { name: 'd' type: INT int_domain { min: -1 max: 9 is_categorical: true }
                      presence { min_fraction: 1.0 } shape {} }
            feature { name: 'q$ragged_values' type: BYTES }
            feature { name: 'r$ragged_values' type: INT
                      int_domain { min: 0 max: 3 is_categorical: true } }
            feature { name: 'r$row_lengths_1' type: INT }
            feature { name: 's$sparse_indices_0' type: INT int_domain { min: 0 max: 4 } }
            feature { name: 's$sparse_indices_1' type: INT }
            feature { name: 's$sparse_values' type: FLOAT }
            sparse_feature { name: 's' index_feature { name: 's$sparse_indices_0' }
                             index_feature { name: 's$sparse_indices_1' } is_sorted: true
                             value_feature { name: 's$sparse_values' } }
            tensor_representation_group { key: '' value {
                tensor_representation { key: 'q' value { ragged_tensor {
                    feature_path { step: 'q$ragged_values' } } } }
                tensor_representation { key: 'r' value { ragged_tensor {
                    feature_path { step: 'r$ragged_values' }
                    partition { uniform_row_length: 2 }
                    partition { row_length: 'r$row_lengths_1' } } } } } }";
        assert_eq!(
            Schema::of_outputs(&outputs).to_text(),
            Schema::parse(expected).unwrap().to_text()
        );
    }
}
