//! Arbitrary columns, and short ways to read an input, for tests.

use fullpass_core::{Batch, DType, Dim, Field, Output, Result, Tensor, Type, Value};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::{Input, Survey};

pub fn config(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(0);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

pub fn field(name: &str, ty: &str) -> Field {
    Field::new(name, ty.parse().unwrap())
}

pub fn output(field: Field) -> Output {
    Output::plain(field)
}

pub fn rows_of<'a>(tensor: &'a Tensor, ty: &Type) -> Vec<Value<'a>> {
    (0..tensor.rows()).map(|row| tensor.row(ty.dtype, row)).collect()
}

/// Every piece of `input`, whose sizes must add up.
pub fn read(input: &dyn Input, fields: &[Field]) -> Result<Vec<Batch>> {
    let pieces = input.read(fields.into())?.collect::<Result<Vec<_>>>()?;
    assert!(
        pieces.is_empty() || pieces.iter().map(|piece| piece.size).sum::<u64>() == input.size()
    );
    pieces.into_iter().map(|piece| (piece.decode)()).collect()
}

pub fn survey(input: &dyn Input) -> Result<Survey> {
    input.survey()?.try_fold(Survey::default(), |mut total, piece| {
        total.merge((piece?.decode)()?);
        Ok(total)
    })
}

pub fn any_type() -> impl Strategy<Value = Type> {
    use DType::*;
    let dtypes = vec![
        Bool, Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, Float32, Float64, String, Bytes,
    ];
    let dim = select(vec![Dim::Ragged, Dim::Ragged, Dim::Fixed(1), Dim::Fixed(2), Dim::Fixed(4)]);
    (select(dtypes), prop::collection::vec(dim, 0..3), any::<bool>())
        .prop_map(|(dtype, dims, nullable)| Type::new(dtype, dims).with_nullable(nullable))
}

/// A few rows of any type.
pub fn any_column() -> impl Strategy<Value = (Type, Tensor)> {
    any_type().prop_flat_map(|ty| {
        let row = or_null(any_item(&ty, 0), ty.nullable);
        prop::collection::vec(row, 0..6)
            .prop_map(move |rows| (ty.clone(), Tensor::from_rows(&ty, &rows).unwrap()))
    })
}

fn any_item(ty: &Type, depth: usize) -> BoxedStrategy<Value<'static>> {
    if let Some(dim) = ty.dims.get(depth) {
        let lengths = dim.size().map_or(0..=2, |size| size..=size);
        return prop::collection::vec(any_item(ty, depth + 1), lengths)
            .prop_map(Value::List)
            .boxed();
    }
    let range = ty.dtype.integer_range();
    let values: Vec<Value> = match ty.dtype {
        DType::Bool => vec![true.into(), false.into()],
        DType::String => vec!["".into(), "a".into(), "été".into()],
        DType::Bytes => vec![b""[..].into(), b"ab"[..].into(), b"\xff"[..].into()],
        dtype if dtype.is_float() => [0.0, -1.0, 300.0, 0.1, 1e19].map(Value::Float).into(),
        _ => [0, 1, 1, *range.start(), *range.end()].map(Value::Int).into(),
    };
    or_null(select(values).boxed(), ty.nullable)
}

fn or_null(values: BoxedStrategy<Value<'static>>, nullable: bool) -> BoxedStrategy<Value<'static>> {
    if nullable { prop_oneof![3 => values, 1 => Just(Value::Null)].boxed() } else { values }
}
