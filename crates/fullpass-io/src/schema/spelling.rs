//! How types are spelled in a schema's text.

use fullpass_core::{DType, Dim, Field, Storage};

use super::Schema;
use super::declarations::{Column, TIMESTAMP_TAG};
use super::message::{Content, Message};

/// The struct under which TFX lists the feature lists of a tf.SequenceExample.
const SEQUENCE: &str = "##SEQUENCE##";

/// A schema being put together.
#[derive(Default)]
pub(super) struct Draft {
    pub features: Vec<Message>,
    pub sparse_features: Vec<Message>,
    pub unsupported: Vec<(String, String)>,
    sequence_features: Vec<Message>,
    representations: Vec<Message>,
    exact: Vec<Field>,
}

impl Draft {
    /// Adds a column that keeps its exact type, whatever the text can say of it.
    pub fn add_field(&mut self, field: Field) {
        let Field { name, ty, .. } = &field;
        let plain = feature(name, ty.dtype);
        let sizes: Option<Vec<usize>> = ty.dims.iter().map(|dim| dim.size()).collect();
        match (sizes, &ty.dims[..]) {
            (_, []) if ty.nullable => {
                self.features.push(plain.with("value_count", Message::of("max", Content::word(1))));
            }
            (Some(sizes), _) if ty.nullable => {
                self.features.push(plain.with("shape", shape(&sizes)));
            }
            (Some(sizes), _) => self.features.push(required(plain, &sizes)),
            (None, [_]) => self.features.push(plain),
            (None, [Dim::Ragged, Dim::Ragged]) => self.add_sequence(name, plain),
            (None, dims) => {
                let count = |dim: &Dim| dim.size().map(|n| bounds(n, n)).unwrap_or_default();
                let counts = Message::repeated("value_count", dims.iter().map(count));
                self.features.push(plain.with("value_counts", counts));
            }
        }
        self.exact.push(field);
    }

    /// Adds a feature list, and the representation that makes it an input under its own name.
    pub fn add_sequence(&mut self, name: &str, feature: Message) {
        self.sequence_features.push(feature);
        self.add_ragged(name, &[SEQUENCE, name], Vec::new());
    }

    /// Adds a representation that makes the ragged tensor `name` from the feature at `path`.
    pub fn add_ragged(&mut self, name: &str, path: &[&str], partitions: Vec<Message>) {
        let mut tensor = Message::of("feature_path", Message::repeated("step", path.to_vec()));
        partitions.into_iter().for_each(|partition| tensor.push("partition", partition));
        self.representations.push(representation(name, "ragged_tensor", tensor));
    }

    pub fn finish(mut self) -> Schema {
        let mut message = Message::repeated("feature", self.features);
        if !self.sequence_features.is_empty() {
            // Beside feature lists, tf.Transform parses only the features that are represented.
            let context = Schema::built(message.clone()).declared.columns;
            self.representations.splice(0..0, context.iter().map(context_representation));
            let children = Message::repeated("feature", self.sequence_features);
            let sequence = Message::of("name", SEQUENCE).with("type", Content::word("STRUCT"));
            message.push("feature", sequence.with("struct_domain", children));
        }
        self.sparse_features.into_iter().for_each(|sparse| message.push("sparse_feature", sparse));
        if !self.representations.is_empty() {
            let group = Message::repeated("tensor_representation", self.representations);
            message
                .push("tensor_representation_group", Message::of("key", "").with("value", group));
        }
        let exact = self.exact.into_iter().map(|field| (field.name, field.ty)).collect();
        Schema { exact, unsupported: self.unsupported, ..Schema::built(message) }
    }
}

fn representation(name: &str, kind: &str, tensor: Message) -> Message {
    Message::of("key", name).with("value", Message::of(kind, tensor))
}

fn context_representation(column: &Column) -> Message {
    let name = column.path[0].as_str();
    let tensor = Message::of("column_name", name);
    match &column.shape {
        Some(sizes) => representation(name, "dense_tensor", tensor.with("shape", shape(sizes))),
        None => representation(name, "varlen_sparse_tensor", tensor),
    }
}

/// A feature of any length, of the tf.Example kind that holds `dtype`.
pub(super) fn feature(name: &str, dtype: DType) -> Message {
    let kind = match dtype.storage() {
        Storage::Bool | Storage::Int => "INT",
        Storage::F32 | Storage::F64 => "FLOAT",
        Storage::Bytes => "BYTES",
    };
    let feature = Message::of("name", name).with("type", Content::word(kind));
    if dtype != DType::Timestamp {
        return feature;
    }
    let unit = Message::of("integer_format", Content::word("UNIX_MICROSECONDS"));
    feature.with("time_domain", unit).with("annotation", Message::of("tag", TIMESTAMP_TAG))
}

/// `feature`, declared to be in every record with these sizes.
pub(super) fn required(feature: Message, sizes: &[usize]) -> Message {
    feature.with("presence", always_present()).with("shape", shape(sizes))
}

pub(super) fn always_present() -> Message {
    Message::of("min_fraction", Content::word("1.0"))
}

pub(super) fn shape(sizes: &[usize]) -> Message {
    Message::repeated("dim", sizes.iter().map(|size| Message::of("size", Content::word(size))))
}

/// A `value_count` or an `int_domain`.
pub(super) fn bounds(min: impl ToString, max: impl ToString) -> Message {
    Message::of("min", Content::word(min)).with("max", Content::word(max))
}
