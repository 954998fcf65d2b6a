//! Changes to a [draft](crate::draft) that leave it well-formed.

use fastrand::Rng;
use fullpass_core::{Dim, Tensor, Type};
use fullpass_fuzz::samples::{self, FLOATS, INTEGERS, TEXTS, pick};
use serde_json::{Value as Json, json};

use crate::draft::{from_hex, to_hex};

const DTYPES: [&str; 12] = [
    "bool",
    "int8",
    "uint8",
    "int32",
    "uint32",
    "int64",
    "int64",
    "float32",
    "float64",
    "string",
    "bytes",
    "timestamp",
];
const SHAPES: [&str; 16] = [
    "",
    "",
    "",
    "[0]",
    "[1]",
    "[2]",
    "[3]",
    "[*]",
    "[*]",
    "[2, 2]",
    "[2, 0]",
    "[0, 2]",
    "[*, 2]",
    "[2, *]",
    "[*, *]",
    "[*, 0, *]",
];

pub fn mutate(rng: &mut Rng, draft: &mut Json) {
    let count = draft["nodes"].as_array().map_or(0, Vec::len);
    let at = rng.usize(..count.max(1));
    match (rng.u8(..20), draft.pointer_mut(&format!("/nodes/{at}"))) {
        (0..2, _) => draft["seed"] = rng.u16(..).into(),
        (2..4, _) | (_, None) => within(rng, draft.as_object_mut().unwrap().values_mut()),
        (4, Some(node)) => anywhere(rng, node),
        (_, Some(node)) => drop(mutate_node(rng, node, at)),
    }
}

fn mutate_node(rng: &mut Rng, node: &mut Json, at: usize) -> Option<()> {
    let (kind, parts) = node.as_object_mut()?.iter_mut().next()?;
    let parts = parts.as_object_mut()?;
    match kind.as_str() {
        "input" => {
            let ty = other_type(rng, &json!(parts));
            parts.extend(json!(ty).as_object()?.clone());
        }
        "constant" if rng.u8(..4) == 0 => {
            let mut bytes = from_hex(parts.get("bytes")?)?;
            let (words, _) = bytes.as_chunks_mut();
            *words.get_mut(rng.usize(..words.len().max(1)))? = pick(rng, &INTEGERS).to_le_bytes();
            parts["bytes"] = to_hex(&bytes);
        }
        "constant" => {
            let (ty, mut bytes) = (other_type(rng, parts.get("type")?), Vec::new());
            let value = Tensor::from_rows(&ty, [&samples::value(rng, &ty)]).ok()?;
            value.encode_constant(&ty, &mut bytes);
            *node = json!({"constant": {"type": ty, "bytes": to_hex(&bytes)}});
        }
        _ if rng.bool() => {
            let primitive = parts.values_mut().find(|part| part["name"].is_string())?;
            let parameters =
                primitive.as_object_mut()?.iter_mut().filter(|(key, _)| *key != "name");
            within(rng, parameters.map(|(_, value)| value));
        }
        _ => {
            let inputs = parts.get_mut("inputs")?.as_array_mut()?;
            let (other, place) = (rng.usize(..at.max(1)).into(), rng.usize(..inputs.len().max(1)));
            match rng.u8(..6) {
                0 => inputs.push(other),
                1 => drop(inputs.pop()),
                _ => *inputs.get_mut(place)? = other,
            }
        }
    }
    Some(())
}

/// A small type that differs from `saved` in at most one way.
fn other_type(rng: &mut Rng, saved: &Json) -> Type {
    let other: Type = [pick(rng, &DTYPES), pick(rng, &SHAPES)].concat().parse().unwrap();
    let is_small = |ty: &Type| ty.rank() < 4 && ty.dims.iter().all(|&dim| dim.size() < Some(9));
    let ty = serde_json::from_value(saved.clone()).ok().filter(is_small);
    let ty = ty.filter(|ty| !ty.dims.contains(&Dim::Fitted)).unwrap_or(other.clone());
    match rng.u8(..6) {
        0 => ty.with_dtype(other.dtype),
        1 | 2 => ty.with_dims(other.dims),
        3 => ty.with_nullable(!ty.nullable),
        _ => ty,
    }
}

fn within<'a>(rng: &mut Rng, children: impl Iterator<Item = &'a mut Json>) {
    if let Some(child) = rng.choice(children.collect::<Vec<_>>()) {
        anywhere(rng, child);
    }
}

fn anywhere(rng: &mut Rng, json: &mut Json) {
    match json {
        Json::Object(members) => within(rng, members.values_mut()),
        Json::Array(items) => match (rng.u8(..4), rng.choice(&*items).cloned()) {
            (0, Some(item)) => items.push(item),
            (1, Some(_)) => drop(items.swap_remove(rng.usize(..items.len()))),
            (_, Some(_)) => within(rng, items.iter_mut()),
            (_, None) => items.push(pick(rng, &INTEGERS).into()),
        },
        Json::Bool(flag) => *flag = !*flag,
        Json::String(text) if DTYPES.contains(&text.as_str()) => *json = pick(rng, &DTYPES).into(),
        Json::String(text) if rng.bool() => {
            let (mut bytes, size) = (text.clone().into_bytes(), text.len());
            bytes.resize(size + 16, 0);
            let size = libfuzzer_sys::fuzzer_mutate(&mut bytes, size, size + 16);
            *text = String::from_utf8_lossy(&bytes[..size]).into_owned();
        }
        _ if rng.u8(..10) == 0 => {
            *json = pick(rng, &[Json::Null, u64::MAX.into(), "fitted".into()])
        }
        Json::String(_) => *json = pick(rng, &TEXTS).into(),
        Json::Number(number) if number.is_f64() => *json = pick(rng, &FLOATS).into(),
        Json::Number(_) | Json::Null => *json = pick(rng, &INTEGERS).into(),
    }
}

/// Gives `draft` an operator of `donor`: in place of one of its own, or as a further output.
pub fn graft(rng: &mut Rng, draft: &mut Json, donor: &Json) -> Option<()> {
    let steps = donor["nodes"].as_array()?.iter().filter(|node| node["apply"].is_object());
    let mut step = rng.choice(steps.collect::<Vec<_>>())?.clone();
    let nodes = draft["nodes"].as_array_mut()?;
    if rng.bool() {
        let own = nodes.iter_mut().filter_map(|node| node.pointer_mut("/apply/operator"));
        *rng.choice(own.collect::<Vec<_>>())? = step["apply"]["operator"].take();
        return Some(());
    }
    let own = nodes.len();
    for input in step["apply"]["inputs"].as_array_mut()? {
        let given = &donor["nodes"][input.as_u64()? as usize];
        if given["constant"].is_object() {
            *input = nodes.len().into();
            nodes.push(given.clone());
        } else {
            *input = if rng.bool() { own - 1 } else { rng.usize(..own) }.into();
        }
    }
    let output = json!({"name": format!("o{own}"), "layout": "plain", "node": nodes.len()});
    nodes.push(step);
    draft["outputs"].as_array_mut()?.push(output);
    Some(())
}
