//! Conversion between numeric dtypes, and between string and bytes.

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise::{self, begin, map, try_each};
use crate::ops::inverses;
use crate::{DType, Element, Expr, Result, Storage, Tensor, Type, Value, bail, quoted};

/// What becomes of an integer result that its dtype cannot hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Overflow {
    /// An error that names the record.
    #[default]
    Fail,
    /// What TensorFlow gives on x86-64: the low bits, or for a float the most negative integer.
    Wrap,
}

/// Converts `x` to `dtype`. Floats round toward zero, and a value that does not fit is an error.
pub fn cast(x: &Expr, dtype: DType) -> Result<Expr> {
    cast_with(x, dtype, Overflow::Fail)
}

/// [`cast`] with a choice of what happens to a value that does not fit.
pub fn cast_with(x: &Expr, dtype: DType, overflow: Overflow) -> Result<Expr> {
    if dtype == DType::Timestamp && x.dtype().is_text() {
        return crate::ops::time::parse_datetime(x, Default::default());
    }
    // Only integers overflow; leaving the choice out elsewhere lets equal casts share a node.
    let overflow = if dtype.is_integer() { overflow } else { Overflow::Fail };
    elementwise::apply(Cast { dtype, overflow }, &[x])
}

#[derive(Debug, Serialize, Deserialize)]
struct Cast {
    dtype: DType,
    overflow: Overflow,
}

#[typetag::serde(name = "cast")]
impl Operator for Cast {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?;
        let (from, to) = (x.dtype(), self.dtype);
        let is_timestamp = [from, to].map(|dtype| dtype == DType::Timestamp);
        if is_timestamp[0] != is_timestamp[1] && from != DType::Int64 && to != DType::Int64 {
            bail!(
                Graph,
                "cannot cast {from} to {to}; use to_epoch, from_epoch, parse_datetime or \
                 format_datetime"
            );
        }
        match (from.is_text(), to.is_text()) {
            (true, false) => bail!(Graph, "cannot cast {from} to {to}; parse it with to_number"),
            (false, true) => bail!(Graph, "cannot cast {from} to {to}; format it with as_string"),
            _ => Ok(x.ty().with_dtype(to)),
        }
    }

    fn kernel(&self, inputs: &[Node], _: &Type) -> Result<Kernel> {
        use Storage::{Bool, Bytes, F32, F64, Int};
        let Self { dtype, overflow } = *self;
        match (inputs[0].dtype().storage(), dtype.storage()) {
            (Bool, Int) => kernel(|x, out| map::<bool, i64>(x, out, Into::into)),
            (Bool, F32) => kernel(|x, out| map::<bool, f32>(x, out, Into::into)),
            (Bool, F64) => kernel(|x, out| map::<bool, f64>(x, out, Into::into)),
            (Int, Bool) => kernel(|x, out| map(x, out, |a: i64| a != 0)),
            (Int, F32) => kernel(|x, out| map(x, out, |a: i64| a as f32)),
            (Int, F64) => kernel(|x, out| map(x, out, |a: i64| a as f64)),
            (Int, Int) if overflow == Overflow::Wrap || dtype == DType::Int64 => {
                kernel(move |x, out| map(x, out, |a| dtype.wrap(a)))
            }
            (Int, Int) => kernel(move |x, out| {
                try_each(x, out, |index| fitting(x[0].slice::<i64>()[index].into(), dtype))
            }),
            (F32, Bool) => kernel(|x, out| map(x, out, |a: f32| a != 0.0)),
            (F64, Bool) => kernel(|x, out| map(x, out, |a: f64| a != 0.0)),
            (F32, F64) => kernel(|x, out| map::<f32, f64>(x, out, Into::into)),
            (F64, F32) => kernel(|x, out| map(x, out, |a: f64| a as f32)),
            (F32, Int) => truncate::<f32>(dtype, overflow),
            (F64, Int) => truncate::<f64>(dtype, overflow),
            (Bytes, Bytes) => kernel(move |x, out| relabel_text(x[0], dtype, out)),
            (from, to) => bail!(Internal, "no cast from {from:?} to {to:?}"),
        }
    }

    fn inverse(&self, inputs: &[Expr], _: usize, y: &Expr) -> Result<Option<Expr>> {
        inverses::conversion(inputs[0].dtype(), self.dtype, y)
    }

    fn shortcut(&self, inputs: &[Node], output: &Type) -> Option<Node> {
        (inputs[0].ty() == output).then(|| inputs[0].clone())
    }
}

/// `value` as an integer of `dtype`, or an error if it is out of range.
#[inline]
pub(crate) fn fitting(value: i128, dtype: DType) -> Result<i64> {
    match i64::try_from(value) {
        Ok(value) if dtype.integer_range().contains(&value) => Ok(value),
        _ if dtype == DType::Timestamp => bail!(Data, "the date is outside the years 1 to 9999"),
        _ => bail!(Data, "{value} does not fit in {dtype}; cast to a wider type first"),
    }
}

fn truncate<F: Element + Into<f64>>(dtype: DType, overflow: Overflow) -> Result<Kernel> {
    if overflow == Overflow::Wrap {
        // The processor converts to 32 or 64 bits, and narrower types keep the low bits of that.
        let is_wide = matches!(dtype, DType::Int64 | DType::UInt32);
        let lowest = if is_wide { i64::MIN } else { i32::MIN.into() };
        let held = lowest as f64..-(lowest as f64);
        let convert = move |a: f64| dtype.wrap(if held.contains(&a) { a as i64 } else { lowest });
        return kernel(move |x, out| map(x, out, |a: F| convert(a.into())));
    }
    kernel(move |x, out| {
        try_each(x, out, |index| match x[0].slice::<F>()[index].into() {
            float if float.abs() <= u64::MAX as f64 => fitting(float as i128, dtype),
            float => bail!(Data, "cannot cast {} to {dtype}", Value::Float(float)),
        })
    })
}

fn relabel_text(x: &Tensor, dtype: DType, out: &mut Tensor) -> Result<()> {
    let count = begin(&[x], out)?;
    let is_bad = |&index: &usize| {
        !x.nulls.get(index) && simdutf8::basic::from_utf8(x.strings().get(index)).is_err()
    };
    if let Some(index) = (0..if dtype == DType::String { count } else { 0 }).find(is_bad) {
        let error = crate::error!(Data, "{} is not UTF-8", quoted(x.strings().get(index)));
        return Err(error.at_row(x.shape.row_of_element(index)));
    }
    out.values.extend_from(&x.values, 0..count);
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn truncates_and_passes_nulls_on() {
        let mut table = Table::default();
        let x = table.column("float32?", json!([-1.9, null, 0.0]));
        table.check(cast(&x, DType::Int8), json!([-1, null, 0]));
        table.check(cast(&x, DType::Bool), json!([true, null, false]));
        table.check_error(cast(&x, DType::String), "as_string");
    }

    #[test]
    fn fails_or_wraps_when_a_value_does_not_fit() {
        let mut table = Table::default();
        let n = table.column("int64", json!([1, 300]));
        let x = table.column("float64", json!([1, "NaN"]));
        table.check_error(
            cast(&n, DType::UInt8),
            "record 2, column 'c0': 300 does not fit in uint8",
        );
        table.check_error(cast(&x, DType::Int64), "cannot cast NaN to int64");
        table.check(cast_with(&n, DType::UInt8, Overflow::Wrap), json!([1, 44]));
        table.check(cast_with(&x, DType::Int32, Overflow::Wrap), json!([1, i32::MIN]));
    }
}
