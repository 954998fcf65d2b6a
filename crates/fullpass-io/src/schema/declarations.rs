//! The part of a `tensorflow.metadata.v0.Schema` that decides how data is read.

use fullpass_core::{DType, Dim, Result, Value};

use super::message::{Entry, Message};

const FEATURE_TYPES: [(&str, &str); 5] =
    [("TYPE_UNKNOWN", "0"), ("BYTES", "1"), ("INT", "2"), ("FLOAT", "3"), ("STRUCT", "4")];
const SPLIT_TYPES: [(&str, &str); 3] = [("UNSPECIFIED", "0"), ("INT64", "1"), ("INT32", "2")];
const STAGES: [(&str, &str); 9] = [
    ("UNKNOWN_STAGE", "0"),
    ("PLANNED", "1"),
    ("ALPHA", "2"),
    ("BETA", "3"),
    ("PRODUCTION", "4"),
    ("DEPRECATED", "5"),
    ("DEBUG_ONLY", "6"),
    ("DISABLED", "7"),
    ("VALIDATION_DERIVED", "9"),
];
const STAGES_IN_USE: [&str; 3] = ["UNKNOWN_STAGE", "BETA", "PRODUCTION"];
/// Marks a timestamp. A `time_domain` alone does not, as TensorFlow reads one as a plain integer.
pub(super) const TIMESTAMP_TAG: &str = "fullpass.timestamp";

/// What a schema says of its columns and of the tensors to make from them.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Declarations {
    pub columns: Vec<Column>,
    pub sparse_features: Vec<SparseFeature>,
    /// The default group of tensor representations.
    pub representations: Vec<(String, Representation)>,
    pub lists_are_ragged: bool,
}

/// A feature that holds values, at the top of the schema or within a struct.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Column {
    /// The names of the structs around the feature, and then its own.
    pub path: Vec<String>,
    pub dtype: Option<DType>,
    pub shape: Option<Vec<usize>>,
    /// The axes of a feature that is not given a shape. It has none if it holds at most one value.
    pub axes: Vec<Dim>,
    pub is_required: bool,
    pub is_in_use: bool,
    /// The bounds of its `int_domain`, if it has one.
    pub domain: Option<[Option<i64>; 2]>,
    pub is_categorical: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct SparseFeature {
    pub name: String,
    pub indices: Vec<String>,
    pub values: String,
    pub is_in_use: bool,
}

/// How one tensor is made from columns.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Representation {
    Dense {
        column: String,
        shape: Vec<usize>,
        default: Option<Value<'static>>,
    },
    VarLen {
        column: String,
    },
    Sparse {
        values: String,
        indices: Vec<String>,
        sizes: Vec<Option<usize>>,
    },
    Ragged {
        path: Vec<String>,
        partitions: Vec<Partition>,
        has_int32_splits: bool,
    },
    /// A tensor that cannot be made, and why.
    Invalid(String),
}

/// How a ragged representation cuts its values, outermost first.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Partition {
    Uniform(usize),
    RowLengths(String),
}

impl Declarations {
    pub fn read(schema: &Message) -> Result<Self> {
        let mut columns = Vec::new();
        read_columns(schema, &[], true, &mut columns)?;
        let mut representations = Vec::new();
        for group in schema.each("tensor_representation_group", Entry::message)? {
            if group.get_or_default("key", Entry::text)?.is_empty() {
                representations = group.get_or_default("value", |group| {
                    group.message()?.each("tensor_representation", named_representation)
                })?;
            }
        }
        let ragged =
            schema.get_or_default("represent_variable_length_as_ragged", Entry::boolean)?;
        let sparse_features = schema.each("sparse_feature", sparse_feature)?;
        Ok(Self { columns, sparse_features, representations, lists_are_ragged: ragged })
    }
}

fn read_columns(
    container: &Message,
    parent: &[String],
    is_parent_in_use: bool,
    columns: &mut Vec<Column>,
) -> Result<()> {
    for entry in container.all("feature") {
        let feature = entry.message()?;
        let path = [parent, &[name(entry)?]].concat();
        let is_in_use = is_parent_in_use && is_in_use(feature)?;
        let dtype = match feature.get("type", |entry| entry.choice(&FEATURE_TYPES))? {
            Some("BYTES") => Some(DType::Bytes),
            Some("INT") if is_timestamp(feature)? => Some(DType::Timestamp),
            Some("INT") => Some(DType::Int64),
            Some("FLOAT") => Some(DType::Float32),
            Some("STRUCT") => {
                if let Some(children) = feature.get("struct_domain", Entry::message)? {
                    read_columns(children, &path, is_in_use, columns)?;
                }
                continue;
            }
            _ => None,
        };
        let fraction = |entry: &Entry| entry.message()?.get("min_fraction", Entry::float);
        columns.push(Column {
            path,
            dtype,
            shape: feature.get("shape", |entry| shape(entry, size))?,
            axes: axes(feature)?,
            is_required: feature.get_or_default("presence", fraction)? == Some(1.0),
            is_in_use,
            domain: feature.get("int_domain", bounds)?,
            is_categorical: feature.get_or_default("int_domain", |domain| {
                domain.message()?.get_or_default("is_categorical", Entry::boolean)
            })?,
        });
    }
    Ok(())
}

fn axes(feature: &Message) -> Result<Vec<Dim>> {
    let levels = |entry: &Entry| entry.message()?.each("value_count", bounds);
    let mut counts = feature.get_or_default("value_counts", levels)?;
    if counts.is_empty() {
        counts.push(feature.get_or_default("value_count", bounds)?);
    }
    let axis = |count: &[Option<i64>; 2]| match *count {
        [Some(min @ 1..), Some(max)] if min == max => Dim::Fixed(min as usize),
        _ => Dim::Ragged,
    };
    Ok(match counts[..] {
        [[_, Some(1)]] => Vec::new(),
        _ => [Dim::Ragged].into_iter().chain(counts[1..].iter().map(axis)).collect(),
    })
}

fn sparse_feature(entry: &Entry) -> Result<SparseFeature> {
    let feature = entry.message()?;
    Ok(SparseFeature {
        name: name(entry)?,
        indices: feature.each("index_feature", name)?,
        values: feature.get_or_default("value_feature", name)?,
        is_in_use: is_in_use(feature)?,
    })
}

fn named_representation(entry: &Entry) -> Result<(String, Representation)> {
    let pair = entry.message()?;
    let representation = pair.get_or_default("value", |value| representation(value.message()?))?;
    let unknown = || Representation::Invalid("its representation is of no known kind".to_owned());
    Ok((pair.get_or_default("key", Entry::text)?, representation.unwrap_or_else(unknown)))
}

fn representation(kinds: &Message) -> Result<Option<Representation>> {
    let column = |tensor: &Message| tensor.get_or_default("column_name", Entry::text);
    Ok(if let Some(dense) = kinds.get("dense_tensor", Entry::message)? {
        Some(Representation::Dense {
            column: column(dense)?,
            shape: dense.get_or_default("shape", |entry| shape(entry, size))?,
            default: dense.get("default_value", default_value)?,
        })
    } else if let Some(list) = kinds.get("varlen_sparse_tensor", Entry::message)? {
        Some(Representation::VarLen { column: column(list)? })
    } else if let Some(sparse) = kinds.get("sparse_tensor", Entry::message)? {
        let if_known = |entry: &Entry| Ok(entry.integer()?.try_into().ok());
        Some(Representation::Sparse {
            values: sparse.get_or_default("value_column_name", Entry::text)?,
            indices: sparse.each("index_column_names", Entry::text)?,
            sizes: sparse.get_or_default("dense_shape", |entry| shape(entry, if_known))?,
        })
    } else if let Some(ragged) = kinds.get("ragged_tensor", Entry::message)? {
        let steps = |entry: &Entry| entry.message()?.each("step", Entry::text);
        Some(Representation::Ragged {
            path: ragged.get_or_default("feature_path", steps)?,
            partitions: ragged.each("partition", partition)?,
            has_int32_splits: ragged.get("row_partition_dtype", |e| e.choice(&SPLIT_TYPES))?
                == Some("INT32"),
        })
    } else {
        None
    })
}

fn default_value(entry: &Entry) -> Result<Value<'static>> {
    let kinds = entry.message()?;
    let value = (kinds.get("float_value", Entry::float)?.map(Value::Float))
        .or(kinds.get("int_value", Entry::integer)?.map(Value::Int))
        .or(kinds.get("uint_value", Entry::integer)?.map(Value::Int))
        .or(kinds.get("bytes_value", Entry::bytes)?.map(|bytes| Value::Bytes(bytes.into())));
    value.ok_or_else(|| entry.expected("a float_value, an int_value or a bytes_value"))
}

fn partition(entry: &Entry) -> Result<Partition> {
    let kinds = entry.message()?;
    let partition = (kinds.get("uniform_row_length", size)?.map(Partition::Uniform))
        .or(kinds.get("row_length", Entry::text)?.map(Partition::RowLengths));
    partition.ok_or_else(|| entry.expected("a uniform_row_length or a row_length"))
}

fn is_timestamp(feature: &Message) -> Result<bool> {
    let tags = |entry: &Entry| entry.message()?.each("tag", Entry::text);
    Ok(feature.get_or_default("annotation", tags)?.iter().any(|tag| tag == TIMESTAMP_TAG))
}

fn is_in_use(feature: &Message) -> Result<bool> {
    let stage = feature.get("lifecycle_stage", |entry| entry.choice(&STAGES))?;
    let is_deprecated = feature.get_or_default("deprecated", Entry::boolean)?;
    Ok(!is_deprecated && stage.is_none_or(|stage| STAGES_IN_USE.contains(&stage)))
}

fn name(entry: &Entry) -> Result<String> {
    let name = entry.message()?.get("name", Entry::text)?;
    name.ok_or_else(|| entry.expected("a message with a name"))
}

fn bounds(entry: &Entry) -> Result<[Option<i64>; 2]> {
    let range = entry.message()?;
    Ok([range.get("min", Entry::integer)?, range.get("max", Entry::integer)?])
}

fn shape<T: Default>(entry: &Entry, size: impl Fn(&Entry) -> Result<T>) -> Result<Vec<T>> {
    entry.message()?.each("dim", |dim| dim.message()?.get_or_default("size", &size))
}

fn size(entry: &Entry) -> Result<usize> {
    entry.integer()?.try_into().map_err(|_| entry.expected("a size of 0 or more"))
}
