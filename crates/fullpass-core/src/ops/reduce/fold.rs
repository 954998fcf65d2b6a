//! Each list as one value.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::number::{Number, Target};
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::lists::{is_absent, require_axis};
use crate::ops::math::{Overflow, cast};
use crate::ops::shape::{expand_dims, flatten, swap_axes};
use crate::{DType, Dim, Element, Expr, Result, Storage, Tensor, Type, bail};

/// A way to make one value of many.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reduction {
    /// 0 for an empty list. Bools count as integers.
    Sum,
    /// 1 for an empty list.
    Product,
    /// NaN for an empty list. Integers give a `float64`.
    Mean,
    /// NaN if any is. An empty list gives the dtype's largest value, so of bools this is "all".
    Min,
    /// NaN if any is. An empty list gives the dtype's smallest value, so of bools this is "any".
    Max,
    /// The first position of the smallest, ignoring NaN. An empty list is an error.
    Argmin,
    /// The first position of the largest, ignoring NaN. An empty list is an error.
    Argmax,
}

/// The options of [`reduce`] and of the statistics built on it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ReduceOptions {
    /// The axes to reduce; all of them by default.
    pub axes: Option<Vec<i64>>,
    /// Whether those axes stay, with length 1.
    pub keepdims: bool,
    /// What becomes of an integer total that its dtype cannot hold.
    pub overflow: Overflow,
}

impl ReduceOptions {
    /// Reduces `axis` alone.
    pub fn along(axis: i64) -> Self {
        Self { axes: Some(vec![axis]), ..Self::default() }
    }

    /// The same, keeping the reduced axes.
    #[doc(hidden)]
    pub fn keeping_dims(&self) -> Self {
        Self { keepdims: true, ..self.clone() }
    }
}

/// Reduces `x` within each row, skipping nulls. A missing list, or one of only nulls, gives null.
///
/// Across ragged lists, the `n`th result comes from the lists that have an `n`th item. Of a sparse
/// column, the values that are present are reduced.
pub fn reduce(x: &Expr, function: Reduction, options: &ReduceOptions) -> Result<Expr> {
    use Reduction::{Argmax, Argmin, Mean, Product, Sum};
    if let Some(sparse) = x.sparse()
        && (matches!(function, Argmin | Argmax)
            || sparse.indices.len() > 1 && options.axes.is_some())
    {
        bail!(Graph, "cannot reduce a sparse column by its positions; use to_dense first");
    }
    let x = match function {
        Mean if !x.dtype().is_float() && !x.dtype().is_text() => cast(x, DType::Float64)?,
        Sum | Product if x.dtype() == DType::Bool => cast(x, DType::Int64)?,
        _ => x.clone(),
    };
    let totals_integers = matches!(function, Sum | Product) && x.dtype().is_integer();
    let overflow = if totals_integers { options.overflow } else { Overflow::Fail };
    reduce_with(&x.with_sparse(None), options, |x| Expr::apply(Fold { function, overflow }, &[x]))
}

/// Merges the axes of `options` into one last axis, for `function` to remove.
pub(super) fn reduce_with(
    x: &Expr,
    options: &ReduceOptions,
    function: impl FnOnce(&Expr) -> Result<Expr>,
) -> Result<Expr> {
    let rank = x.ty().rank();
    let mut axes = match &options.axes {
        Some(axes) => axes.iter().map(|&axis| x.ty().axis(axis)).collect::<Result<_>>()?,
        None => Vec::from_iter(0..rank),
    };
    axes.sort_unstable();
    axes.dedup();
    let (mut lists, kept) = (x.clone(), rank - axes.len());
    for (target, &axis) in (kept..rank).zip(&axes).rev() {
        lists = (axis..target).try_fold(lists, |lists, axis| swap_axes(&lists, axis, true))?;
    }
    let lists =
        if axes.is_empty() { expand_dims(x, -1)? } else { flatten(&lists, kept as i64, -1)? };
    let mut restored = axes.iter().filter(|_| options.keepdims);
    restored.try_fold(function(&lists)?, |result, &axis| expand_dims(&result, axis as i64))
}

/// Reduces the last axis.
#[derive(Debug, Serialize, Deserialize)]
struct Fold {
    function: Reduction,
    overflow: Overflow,
}

#[typetag::serde(name = "reduce")]
impl Operator for Fold {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?.each_ref().map(Node::ty);
        require_axis(x, 0)?;
        let dtype = match self.function {
            Reduction::Sum | Reduction::Product if x.dtype.is_numeric() => x.dtype,
            Reduction::Mean if x.dtype.is_float() => x.dtype,
            Reduction::Min | Reduction::Max if !x.dtype.is_text() => x.dtype,
            Reduction::Argmin | Reduction::Argmax if !x.dtype.is_text() => DType::Int64,
            other => bail!(Graph, "cannot take the {} of {x}", format!("{other:?}").to_lowercase()),
        };
        Ok(x.with_dims(&x.dims[..x.rank() - 1]).with_dtype(dtype))
    }

    fn kernel(&self, inputs: &[Node], _: &Type) -> Result<Kernel> {
        use Reduction::{Mean, Product, Sum};
        let (ty, function) = (inputs[0].ty(), self.function);
        let target = Target { dtype: ty.dtype, overflow: self.overflow };
        // TensorFlow's extreme of nothing is infinite on a fixed axis and finite on a ragged one.
        let is_ragged = ty.dims.last() == Some(&Dim::Ragged);
        let limit = |finite: f64| if is_ragged { finite } else { f64::INFINITY };
        match (function, ty.dtype.storage()) {
            (Mean, Storage::F32) => mean::<f32>(),
            (Mean, _) => mean::<f64>(),
            (Sum | Product, Storage::F32) => total::<f32>(function, target),
            (Sum | Product, Storage::F64) => total::<f64>(function, target),
            (Sum | Product, _) => total::<i64>(function, target),
            (_, Storage::F32) => {
                let limit = limit(f32::MAX.into()) as f32;
                extreme(function, (-limit, limit))
            }
            (_, Storage::F64) => extreme(function, (-limit(f64::MAX), limit(f64::MAX))),
            (_, Storage::Bool) => extreme(function, (false, true)),
            _ => extreme(function, ty.dtype.integer_range().into_inner()),
        }
    }
}

/// The elements of one list.
struct List<'a> {
    x: &'a Tensor,
    elements: Range<usize>,
}

impl List<'_> {
    /// The position and value of each element that is not null.
    #[inline]
    fn present<T: Element>(&self) -> impl Iterator<Item = (usize, T)> {
        let values = self.x.slice::<T>()[self.elements.clone()].iter().copied().enumerate();
        values.filter(|(position, _)| !self.x.nulls.get(self.elements.start + position))
    }
}

fn each_list<O: Element>(
    function: impl Fn(&List<'_>) -> Result<O> + Send + Sync + 'static,
) -> Result<Kernel> {
    kernel(move |inputs, out| {
        let (x, axis) = (inputs[0], out.shape.rank());
        out.shape.copy_outer_axes(&x.shape, axis);
        for (list, elements) in x.shape.lists(axis).enumerate() {
            let is_null = match elements.is_empty() {
                true => is_absent(x, axis, list),
                false => elements.clone().all(|element| x.nulls.get(element)),
            };
            if is_null {
                out.push_null();
            } else {
                let value = function(&List { x, elements });
                out.buffer().push(value.map_err(|error| error.at_row(x.shape.row_of(axis, list)))?);
            }
        }
        Ok(())
    })
}

fn total<T: Number>(function: Reduction, target: Target) -> Result<Kernel> {
    each_list(move |list| {
        let mut values = list.present::<T>().map(|(_, value)| value.widen());
        Ok(T::narrow(match function {
            Reduction::Sum => values.try_fold(T::ZERO, |sum, value| T::add(sum, value, target))?,
            _ => values.try_fold(T::ONE, |product, value| T::multiply(product, value, target))?,
        }))
    })
}

fn mean<T: Number<Total = f64>>() -> Result<Kernel> {
    each_list(|list| {
        let add = |(sum, count), (_, value): (usize, T)| (sum + value.widen(), count + 1.0);
        let (sum, count) = list.present().fold((0.0, 0.0), add);
        Ok(T::narrow(sum / count))
    })
}

fn extreme<T: Element>(function: Reduction, (lowest, highest): (T, T)) -> Result<Kernel> {
    let seeks_largest = matches!(function, Reduction::Max | Reduction::Argmax);
    let beats = move |a: T, b: T| if seeks_largest { a > b } else { a < b };
    let is_nan = |value: T| value.partial_cmp(&value).is_none();
    if matches!(function, Reduction::Min | Reduction::Max) {
        return each_list(move |list| {
            let values = list.present().map(|(_, value)| value);
            let best = values.reduce(|a, b| if beats(b, a) || is_nan(b) { b } else { a });
            Ok(best.unwrap_or(if seeks_largest { lowest } else { highest }))
        });
    }
    each_list(move |list| {
        let better = |a: (usize, T), b: (usize, T)| {
            if beats(b.1, a.1) || (is_nan(a.1) && !is_nan(b.1)) { b } else { a }
        };
        match list.present().reduce(better) {
            Some((position, _)) => Ok(position as i64),
            None => bail!(Data, "an empty list has no smallest or largest element"),
        }
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Reduction::*;
    use super::*;
    use crate::testing::Table;

    #[test]
    fn skips_nulls_and_tells_empty_from_missing() {
        let mut table = Table::default();
        let x = table.column("int8[*]?", json!([[3, null, 4], [], null, [null]]));
        let all = |function| reduce(&x, function, &ReduceOptions::default());
        table.check(all(Sum), json!([7, 0, null, null]));
        table.check(all(Product), json!([12, 1, null, null]));
        table.check(all(Mean), json!([3.5, "NaN", null, null]));
        table.check(all(Min), json!([3, 127, null, null]));
        table.check(all(Max), json!([4, -128, null, null]));
        table.check_error(all(Argmax), "record 2");
    }

    #[test]
    fn nan_spoils_an_extreme_but_not_its_position() {
        let mut table = Table::default();
        let x = table.column("float32[4]", json!([["NaN", 1, 5, 5], [2, "NaN", 3, 0]]));
        let all = |function| reduce(&x, function, &ReduceOptions::default());
        table.check(all(Max), json!(["NaN", "NaN"]));
        table.check(all(Argmax), json!([2, 2]));
        table.check(all(Argmin), json!([1, 3]));
    }

    #[test]
    fn reduces_any_axes() {
        let mut table = Table::default();
        let cube = table.column("int64[2, 2, 2]", json!([[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]]));
        let lists = table.column("int64[*, *]", json!([[[1], [], [2, 3]]]));
        let outer = ReduceOptions { axes: Some(vec![-1, 0]), ..Default::default() };
        table.check(reduce(&cube, Sum, &outer.keeping_dims()), json!([[[[14], [22]]]]));
        table.check(reduce(&lists, Mean, &ReduceOptions::along(0)), json!([[1.5, 3.0]]));
        table.check(reduce(&lists, Sum, &ReduceOptions::along(1)), json!([[1, 0, 5]]));
    }

    #[test]
    fn an_integer_total_fails_or_wraps() {
        let mut table = Table::default();
        let x = table.column("int8[2]", json!([[100, 100]]));
        let wrapping = ReduceOptions { overflow: Overflow::Wrap, ..Default::default() };
        table.check(reduce(&x, Sum, &wrapping), json!([-56]));
        table.check_error(reduce(&x, Sum, &ReduceOptions::default()), "200 does not fit in int8");
    }
}
