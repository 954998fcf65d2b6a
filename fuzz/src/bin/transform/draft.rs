//! A manifest in a form that survives mutation.
//!
//! Each constant has its own `bytes`, in hexadecimal. An output without a `dtype` gets the type that
//! its node turns out to have. `seed` decides the rows, and any part that is left out is empty.

use fullpass_core::{Node, Tensor, Type};
use serde::Deserialize;
use serde_json::{Value as Json, json};

pub fn parse(input: &[u8]) -> Option<Json> {
    let draft: Json = serde_json::from_slice(input).ok()?;
    let is_list = |key| draft[key].as_array().is_some_and(|items| !items.is_empty());
    (is_list("nodes") && draft["outputs"].is_array()).then_some(draft)
}

pub fn to_hex(bytes: &[u8]) -> Json {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>().into()
}

pub fn from_hex(text: &Json) -> Option<Vec<u8>> {
    let byte = |digits| u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
    text.as_str()?.as_bytes().chunks(2).map(byte).collect()
}

/// The bytes of `fullpass.json` and of `fullpass.constants`.
pub fn lay_out(mut draft: Json) -> (Vec<u8>, Vec<u8>) {
    let (mut nodes, mut constants) = (Vec::new(), Vec::new());
    for saved in draft["nodes"].as_array_mut().unwrap() {
        nodes.push(build(saved, &nodes));
        if let Some(place) = saved.pointer_mut("/constant/bytes")
            && let Some(bytes) = from_hex(place)
        {
            *place = json!([constants.len(), constants.len() + bytes.len()]);
            constants.extend(bytes);
        }
    }
    for output in draft["outputs"].as_array_mut().unwrap() {
        if let (Some(node), Some(output)) =
            (node_at(&nodes, &output["node"]), output.as_object_mut())
            && !output.contains_key("dtype")
        {
            output.extend(json!(node.ty()).as_object().unwrap().clone());
        }
    }
    let mut manifest = json!({
        "format_version": 1, "checksum": "", "constants_checksum": "", "values": {},
        "vocabularies": {}, "asset_keys": {}, "learned_vocabularies": [], "passes": [],
        "raw_columns": [], "raw_schema": "", "written_by": "", "written_by": "",
    });
    let parts = draft.as_object_mut().unwrap();
    parts.remove("seed");
    manifest.as_object_mut().unwrap().append(parts);
    (manifest.to_string().into_bytes(), constants)
}

fn node_at(nodes: &[Option<Node>], position: &Json) -> Option<Node> {
    nodes.get(position.as_u64()? as usize)?.clone()
}

fn build(saved: &Json, earlier: &[Option<Node>]) -> Option<Node> {
    let (kind, parts) = saved.as_object()?.iter().next()?;
    let inputs = || -> Option<Vec<Node>> {
        parts["inputs"].as_array()?.iter().map(|at| node_at(earlier, at)).collect()
    };
    match kind.as_str() {
        "input" => Node::input(&Deserialize::deserialize(parts).ok()?).ok(),
        "constant" => {
            let ty = Type::deserialize(&parts["type"]).ok()?;
            let value = Tensor::decode_constant(&ty, &from_hex(&parts["bytes"])?).ok()?;
            Node::constant(ty.dtype, value).ok()
        }
        "apply" => {
            // Loading refuses what would be folded.
            let inputs = inputs().filter(|all| all.iter().any(|node| node.value().is_none()))?;
            Node::apply(Deserialize::deserialize(&parts["operator"]).ok()?, &inputs).ok()
        }
        _ => {
            let analyzer = Deserialize::deserialize(&parts["analyzer"]).ok()?;
            let outputs = Node::analyze(analyzer, &inputs()?).ok()?;
            outputs.into_iter().nth(parts["output"].as_u64()? as usize)
        }
    }
}
