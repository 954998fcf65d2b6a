//! A number's place among constant boundaries.

use serde::{Deserialize, Serialize};

use super::elementwise::{begin, promote};
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::{DType, Element, Expr, Result, Storage, Type, bail};

/// Up to this many boundaries, comparing with all of them beats a binary search.
const FEW_BOUNDARIES: usize = 32;

/// The bucket of a NaN.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NanBucket {
    /// None: the result is null.
    #[default]
    Null,
    /// The last one, as in tf.Transform.
    Last,
}

/// The number of `boundaries`, a rising constant list, that are at or below each element of `x`.
pub fn bucket(x: &Expr, boundaries: &Expr, nan: NanBucket) -> Result<Expr> {
    let [x, boundaries] = promote([x, boundaries])?;
    Ok(Expr::apply(Bucket { nan }, &[&x, &boundaries])?.with_sparse(x.sparse().cloned()))
}

#[derive(Debug, Serialize, Deserialize)]
struct Bucket {
    nan: NanBucket,
}

#[typetag::serde(name = "bucket")]
impl Operator for Bucket {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x, boundaries] = operands(inputs)?;
        if !x.dtype().is_scale() || x.dtype() != boundaries.dtype() {
            bail!(Graph, "only numbers can be put in buckets, not {}", x.dtype());
        }
        if !boundaries.is_constant() || boundaries.ty().rank() != 1 || boundaries.ty().nullable {
            bail!(Graph, "boundaries must be a constant list of numbers, not {}", boundaries.ty());
        }
        let nullable = x.ty().nullable || (x.dtype().is_float() && self.nan == NanBucket::Null);
        Ok(x.ty().with_dtype(DType::Int64).with_nullable(nullable))
    }

    fn kernel(&self, inputs: &[Node], _: &Type) -> Result<Kernel> {
        let boundaries = inputs[1].fitted_value()?;
        match inputs[0].dtype().storage() {
            Storage::F32 => search::<f32>(boundaries.slice().to_vec(), self.nan),
            Storage::F64 => search::<f64>(boundaries.slice().to_vec(), self.nan),
            _ => search::<i64>(boundaries.slice().to_vec(), self.nan),
        }
    }
}

fn search<T: Element>(boundaries: Vec<T>, nan: NanBucket) -> Result<Kernel> {
    let is_nan = |value: &T| value.partial_cmp(value).is_none();
    if !boundaries.is_sorted() || boundaries.iter().any(is_nan) {
        bail!(Graph, "bucket boundaries must be in rising order, with no NaN");
    }
    kernel(move |inputs, out| {
        begin(&inputs[..1], out)?;
        let (values, last) = (inputs[0].slice::<T>(), boundaries.len());
        // Counting the boundaries above a value leaves a NaN in the last bucket.
        if last <= FEW_BOUNDARIES {
            let above = |x: &T| boundaries.iter().map(|edge| u32::from(edge > x)).sum::<u32>();
            out.buffer().extend(values.iter().map(|x| last as i64 - i64::from(above(x))));
        } else {
            let not_above = |x: &T| boundaries.partition_point(|edge| edge <= x || is_nan(x));
            out.buffer().extend(values.iter().map(|x| not_above(x) as i64));
        }
        if nan == NanBucket::Null {
            (0..values.len()).filter(|&at| is_nan(&values[at])).for_each(|at| out.nulls.set(at));
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn a_value_on_a_boundary_goes_up() {
        let mut table = Table::default();
        let x = table.column("float32?", json!([-1, 1, 2.5, "NaN", null]));
        let (few, many) = (literal(json!([1, 1, 3])), literal((0..40).collect()));
        table.check(bucket(&x, &few, NanBucket::Null), json!([0, 2, 2, null, null]));
        table.check(bucket(&x, &few, NanBucket::Last), json!([0, 2, 2, 3, null]));
        table.check(bucket(&x, &many, NanBucket::Last), json!([0, 2, 3, 40, null]));
        table.check_error(bucket(&x, &literal(json!([2, 1])), NanBucket::Last), "rising order");
    }
}
