//! Writes JSON Lines.

use base64::prelude::{BASE64_STANDARD, Engine};
use fullpass_core::{Axis, DType, Output, Result, Tensor, Values, timestamp};
use serde::Serialize;

use crate::Encoder;
use crate::storage::{Location, Writer};

/// Writes one object a line, with every key in each.
pub struct JsonEncoder {
    /// What precedes each column's value, and its type.
    columns: Vec<(Vec<u8>, DType)>,
}

impl JsonEncoder {
    /// An encoder for the columns `outputs`.
    pub fn new(outputs: &[Output]) -> Self {
        let column = |(position, Output { field, .. }): (usize, &Output)| {
            let mut key = if position == 0 { Vec::new() } else { vec![b','] };
            put(&mut key, &field.name);
            key.push(b':');
            (key, field.ty.dtype)
        };
        Self { columns: outputs.iter().enumerate().map(column).collect() }
    }

    /// Appends one row as an object, with each element as `element` spells it.
    #[inline]
    pub(super) fn put_record(
        &self,
        out: &mut Vec<u8>,
        columns: &[&Tensor],
        row: usize,
        element: impl Fn(&mut Vec<u8>, &Tensor, DType, usize),
    ) {
        out.push(b'{');
        for ((key, dtype), tensor) in self.columns.iter().zip(columns) {
            out.extend_from_slice(key);
            put_row_with(out, tensor, row, &|out, at| element(out, tensor, *dtype, at));
        }
        out.push(b'}');
    }
}

impl Encoder for JsonEncoder {
    type Block = Vec<u8>;
    type Shard = Writer;

    fn encode(&self, rows: usize, columns: &[&Tensor]) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        for row in 0..rows {
            self.put_record(&mut out, columns, row, put_element);
            out.push(b'\n');
        }
        Ok(out)
    }

    fn create(&self, location: &Location) -> Result<Writer> {
        location.create()
    }

    fn append(&self, shard: &mut Writer, block: Vec<u8>) -> Result<()> {
        shard.append(&block)
    }

    fn finish(&self, shard: Writer) -> Result<()> {
        shard.finish()
    }
}

/// Appends one row of `tensor` as JSON.
#[inline]
pub(crate) fn put_row(out: &mut Vec<u8>, tensor: &Tensor, dtype: DType, row: usize) {
    put_row_with(out, tensor, row, &|out, at| put_element(out, tensor, dtype, at));
}

#[inline]
fn put_row_with(
    out: &mut Vec<u8>,
    tensor: &Tensor,
    row: usize,
    element: &impl Fn(&mut Vec<u8>, usize),
) {
    match tensor.shape.rank() {
        0 => element(out, row),
        _ if tensor.is_null_row(row) => out.extend_from_slice(b"null"),
        _ => put_item(out, &tensor.shape.axes, row, element),
    }
}

fn put_item(out: &mut Vec<u8>, axes: &[Axis], at: usize, element: &impl Fn(&mut Vec<u8>, usize)) {
    let Some((axis, inner)) = axes.split_first() else { return element(out, at) };
    out.push(b'[');
    for (position, item) in axis.range(at).enumerate() {
        out.extend((position > 0).then_some(b','));
        put_item(out, inner, item, element);
    }
    out.push(b']');
}

/// Appends one element as JSON. A float has the fewest digits that give it back.
#[inline]
pub(crate) fn put_element(out: &mut Vec<u8>, tensor: &Tensor, dtype: DType, at: usize) {
    match &tensor.values {
        _ if tensor.nulls.get(at) => out.extend_from_slice(b"null"),
        Values::Bool(flags) => put(out, &flags[at]),
        Values::Int(times) if dtype == DType::Timestamp => put(out, &timestamp::to_iso(times[at])),
        Values::Int(integers) => put(out, &integers[at]),
        Values::F32(floats) => put_float(out, floats[at]),
        Values::F64(floats) => put_float(out, floats[at]),
        Values::Bytes(strings) => match str::from_utf8(strings.get(at)) {
            Ok(text) => put(out, text),
            Err(_) => put_base64(out, strings.get(at)),
        },
    }
}

pub(super) fn put_base64(out: &mut Vec<u8>, bytes: &[u8]) {
    out.extend_from_slice(br#"{"b64":"#);
    put(out, &BASE64_STANDARD.encode(bytes));
    out.push(b'}');
}

/// The standard has no NaN, and a null is something else, so this spells it as Python does.
#[inline]
fn put_float(out: &mut Vec<u8>, float: impl Serialize + Into<f64> + Copy) {
    match float.into() {
        f64::INFINITY => out.extend_from_slice(b"Infinity"),
        f64::NEG_INFINITY => out.extend_from_slice(b"-Infinity"),
        wide if wide.is_nan() => out.extend_from_slice(b"NaN"),
        _ => put(out, &float),
    }
}

#[inline]
fn put(out: &mut Vec<u8>, scalar: &(impl Serialize + ?Sized)) {
    serde_json::to_writer(out, scalar).expect("a scalar can always be written to memory");
}
