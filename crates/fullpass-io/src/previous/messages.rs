//! The few fields of a TensorFlow SavedModel that say how its lookup tables are made and used.

use std::collections::BTreeMap;

use prost::Message;

#[derive(Message)]
pub struct SavedModel {
    #[prost(message, repeated, tag = "2")]
    pub meta_graphs: Vec<MetaGraph>,
}

#[derive(Message)]
pub struct MetaGraph {
    #[prost(message, required, tag = "2")]
    pub graph: Graph,
    #[prost(message, repeated, tag = "6")]
    pub asset_files: Vec<AssetFile>,
    #[prost(message, required, tag = "7")]
    pub objects: ObjectGraph,
}

#[derive(Message)]
pub struct AssetFile {
    #[prost(string, tag = "2")]
    pub name: String,
}

#[derive(Message)]
pub struct Graph {
    #[prost(message, required, tag = "2")]
    pub library: Library,
}

#[derive(Message)]
pub struct Library {
    #[prost(message, repeated, tag = "1")]
    pub functions: Vec<Function>,
}

#[derive(Message)]
pub struct Function {
    #[prost(message, required, tag = "1")]
    pub signature: Signature,
    #[prost(message, repeated, tag = "3")]
    pub operations: Vec<Operation>,
}

#[derive(Message)]
pub struct Signature {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, repeated, tag = "2")]
    pub arguments: Vec<Named>,
}

/// An argument, or a reference to a function.
#[derive(Message)]
pub struct Named {
    #[prost(string, tag = "1")]
    pub name: String,
}

#[derive(Message)]
pub struct Operation {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(string, tag = "2")]
    pub kind: String,
    /// Each is `argument`, `operation:output:index`, or `^operation` for mere order.
    #[prost(string, repeated, tag = "3")]
    pub inputs: Vec<String>,
    #[prost(message, repeated, tag = "5")]
    pub attributes: Vec<NamedAttribute>,
}

#[derive(Message)]
pub struct NamedAttribute {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, required, tag = "2")]
    pub value: Attribute,
}

#[derive(Message)]
pub struct Attribute {
    #[prost(int64, tag = "3")]
    pub integer: i64,
    #[prost(message, optional, tag = "10")]
    pub function: Option<Named>,
}

#[derive(Message)]
pub struct ObjectGraph {
    /// The first is the root.
    #[prost(message, repeated, tag = "1")]
    pub nodes: Vec<Object>,
    #[prost(btree_map = "string, message", tag = "2")]
    pub traces: BTreeMap<String, Trace>,
}

#[derive(Message)]
pub struct Object {
    #[prost(message, repeated, tag = "1")]
    pub children: Vec<Child>,
    #[prost(message, optional, tag = "5")]
    pub asset: Option<Asset>,
    #[prost(message, optional, tag = "6")]
    pub function: Option<Named>,
    #[prost(message, optional, tag = "8")]
    pub bare_function: Option<Named>,
}

#[derive(Message)]
pub struct Child {
    #[prost(uint32, tag = "1")]
    pub node: u32,
    #[prost(string, tag = "2")]
    pub name: String,
}

#[derive(Message)]
pub struct Asset {
    #[prost(uint32, tag = "1")]
    pub file: u32,
}

/// One concrete function.
#[derive(PartialEq, Message)]
pub struct Trace {
    /// The objects that fill its last arguments.
    #[prost(uint32, repeated, tag = "2")]
    pub captures: Vec<u32>,
    #[prost(message, required, tag = "3")]
    pub parameters: Structure,
}

/// A nest of tensors.
#[derive(PartialEq, Message)]
pub struct Structure {
    #[prost(message, optional, tag = "34")]
    pub composite: Option<Composite>,
    #[prost(message, optional, tag = "52")]
    pub tuple: Option<Tuple>,
    #[prost(message, optional, tag = "53")]
    pub dict: Option<Dict>,
}

/// A sparse or ragged tensor.
#[derive(PartialEq, Message)]
pub struct Composite {
    #[prost(uint32, tag = "4")]
    pub tensors: u32,
}

#[derive(PartialEq, Message)]
pub struct Tuple {
    #[prost(message, repeated, tag = "1")]
    pub items: Vec<Structure>,
}

#[derive(PartialEq, Message)]
pub struct Dict {
    #[prost(btree_map = "string, message", tag = "1")]
    pub items: BTreeMap<String, Structure>,
}

impl Operation {
    pub fn integer(&self, attribute: &str) -> Option<i64> {
        self.attributes.iter().find(|known| known.name == attribute).map(|a| a.value.integer)
    }

    /// The functions that it calls.
    pub fn callees(&self) -> impl Iterator<Item = &str> {
        self.attributes.iter().filter_map(|a| Some(&*a.value.function.as_ref()?.name))
    }

    /// The argument or operation behind each input that carries a value.
    pub fn sources(&self) -> impl DoubleEndedIterator<Item = &str> {
        let values = self.inputs.iter().filter(|input| !input.starts_with('^'));
        values.map(|input| input.split_once(':').map_or(&**input, |(source, _)| source))
    }
}
