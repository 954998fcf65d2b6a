//! Changing the order of axes.

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::lists::{require_axis, require_plain, unequal};
use crate::{Dim, Expr, Result, Type, bail};

/// `x` with its axes in the given `order`. Lists that trade places must be equally long.
pub fn transpose(x: &Expr, order: &[i64]) -> Result<Expr> {
    let mut remaining: Vec<usize> = (0..x.ty().rank()).collect();
    let mut result = x.clone();
    for (target, &axis) in order.iter().enumerate() {
        let axis = x.ty().axis(axis)?;
        let Some(offset) = remaining.iter().position(|&other| other == axis) else {
            bail!(Graph, "axis {axis} appears twice in the order {order:?}")
        };
        remaining.remove(offset);
        result = move_axis(&result, (target + offset) as i64, target as i64)?;
    }
    if !remaining.is_empty() {
        bail!(Graph, "the order {order:?} does not name every axis of {}", x.ty());
    }
    Ok(result)
}

/// `x` with axis `from` moved so that it becomes axis `to`.
pub fn move_axis(x: &Expr, from: i64, to: i64) -> Result<Expr> {
    let (from, to) = (x.ty().axis(from)?, x.ty().axis(to)?);
    let mut swaps = (from..to).chain((to..from).rev());
    swaps.try_fold(x.clone(), |x, axis| swap_axes(&x, axis, false))
}

/// Applies to `axis` a `function` that works along the last axis and keeps the rank.
pub(crate) fn along_last_axis(
    x: &Expr,
    axis: i64,
    function: impl FnOnce(&Expr) -> Result<Expr>,
) -> Result<Expr> {
    move_axis(&function(&move_axis(x, axis, -1)?)?, -1, axis)
}

/// Swaps `axis` with the next. If `uneven`, the inner lists may differ in length, and the `n`th
/// new list holds the `n`th item of each that has one.
pub(crate) fn swap_axes(x: &Expr, axis: usize, uneven: bool) -> Result<Expr> {
    require_plain(x, "transpose")?;
    let uneven = uneven && x.ty().dims.get(axis + 1) == Some(&Dim::Ragged);
    Expr::apply(SwapAxes { axis, uneven }, &[x])
}

#[derive(Debug, Serialize, Deserialize)]
struct SwapAxes {
    axis: usize,
    uneven: bool,
}

#[typetag::serde(name = "swap_axes")]
impl Operator for SwapAxes {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let mut ty = operands::<1>(inputs)?[0].ty().clone();
        require_axis(&ty, self.axis.saturating_add(1))?;
        ty.dims.swap(self.axis, self.axis + 1);
        if self.uneven {
            ty.dims[self.axis + 1] = Dim::Ragged;
        }
        Ok(ty)
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let Self { axis, uneven } = *self;
        kernel(move |inputs, out| {
            let (x, inner) = (inputs[0], &inputs[0].shape.axes[axis + 1]);
            out.shape.copy_outer_axes(&x.shape, axis);
            for (outer, lists) in x.shape.lists(axis).enumerate() {
                let lists = lists.map(|list| inner.range(list));
                let mut lengths = lists.clone().map(|items| items.len());
                let width = inner.size().or_else(|| lengths.clone().max()).unwrap_or(0);
                if !uneven && let Some(short) = lengths.find(|&length| length < width) {
                    return Err(unequal(width, short).at_row(x.shape.row_of(axis, outer)));
                }
                out.shape.axes[axis].push_length(width);
                for position in 0..width {
                    let mut length = 0;
                    for item in lists.clone().filter_map(|mut items| items.nth(position)) {
                        out.extend_items(x, axis + 2, item..item + 1);
                        length += 1;
                    }
                    out.shape.axes[axis + 1].push_length(length);
                }
            }
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn permutes_fixed_axes() {
        let mut table = Table::default();
        let x = table.column("int64[1, 2, 3]", json!([[[[1, 2, 3], [4, 5, 6]]]]));
        table.check(transpose(&x, &[2, 0, 1]), json!([[[[1, 4]], [[2, 5]], [[3, 6]]]]));
        table.check_error(transpose(&x, &[0, 0, 1]), "appears twice");
        table.check_error(transpose(&x, &[1, 0]), "every axis");
    }

    #[test]
    fn ragged_lists_trade_places_only_if_even() {
        let mut table = Table::default();
        let pairs = table.column("int64[*, 2]?", json!([[[1, 2], [3, 4], [5, 6]], null]));
        let uneven = table.column("int64[*, *]", json!([[], [[1], [2, 3]]]));
        table.check(transpose(&pairs, &[1, 0]), json!([[[1, 3, 5], [2, 4, 6]], null]));
        table.check(swap_axes(&uneven, 0, true), json!([[], [[1, 2], [3]]]));
        table.check_error(transpose(&uneven, &[1, 0]), "record 2");
    }
}
