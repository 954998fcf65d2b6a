//! Values of any type, with the awkward ones among them.

use fastrand::Rng;
use fullpass_core::{DType, Dim, Field, Tensor, Type, Value};

/// Either small, or too large for any allocation to be tried.
pub const INTEGERS: [i64; 16] =
    [0, 1, 1, 2, 2, 3, 4, 7, 64, 300, -1, -2, -3, 1 << 40, i64::MAX, i64::MIN];
pub const FLOATS: [f64; 12] =
    [0.0, -0.0, 0.5, 1.0, 2.0, -1.5, 1e-30, 1e30, 1e300, -1e300, f64::INFINITY, f64::NAN];
pub const TEXTS: [&str; 16] = [
    "",
    "a",
    "b",
    " ",
    "a b,c",
    "é",
    "İß𝄞",
    "12",
    "-1.5e3",
    "2024-02-29 12:00:00",
    "%Y-%m-%d",
    "(a*)|\\b",
    "\\1",
    "YQ==",
    "Europe/Paris",
    "\n\u{b}\n\t\n\u{1}a\u{12}\u{4}\u{1a}\u{2}\u{8}\u{1}",
];

pub fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())].clone()
}

/// One row of type `ty`.
pub fn value(rng: &mut Rng, ty: &Type) -> Value<'static> {
    let (dtype, range) = (ty.dtype, ty.dtype.integer_range());
    if ty.nullable && rng.u8(..6) == 0 {
        return Value::Null;
    }
    if let Some((dim, inner)) = ty.dims.split_first() {
        let inner = ty.with_dims(inner).with_nullable(ty.nullable && inner.is_empty());
        let length = Dim::size(*dim).unwrap_or_else(|| rng.usize(..4));
        return Value::List((0..length).map(|_| value(rng, &inner)).collect());
    }
    // Awkward values are mostly refused, and then nothing later runs.
    let is_plain = rng.u8(..4) > 0;
    let integer = pick(rng, if is_plain { &INTEGERS[..5] } else { &INTEGERS });
    let integer = integer.clamp(*range.start(), *range.end());
    match dtype {
        DType::Bool => rng.bool().into(),
        DType::Timestamp => Value::Timestamp(integer),
        DType::Float32 => (pick(rng, if is_plain { &FLOATS[..5] } else { &FLOATS }) as f32).into(),
        DType::Float64 => pick(rng, if is_plain { &FLOATS[..5] } else { &FLOATS }).into(),
        DType::Bytes if rng.u8(..8) == 0 => b"\xff\xc3"[..].into(),
        DType::String | DType::Bytes => pick(rng, &TEXTS).into(),
        _ => integer.into(),
    }
}

/// A column of `rows` rows for each of `fields`.
pub fn columns(rng: &mut Rng, fields: &[Field], rows: usize) -> Vec<Tensor> {
    let column = |Field { ty, .. }: &Field| {
        let rows: Vec<_> = (0..rows).map(|_| value(rng, ty)).collect();
        Tensor::from_rows(ty, &rows).unwrap()
    };
    fields.iter().map(column).collect()
}
