//! Each item of a list, any number of times. Filtering is the case of once or not at all.

use serde::{Deserialize, Serialize};

use super::{expand_dims, flatten, positions, squeeze};
use crate::graph::{Kernel, Node, Operator, any_nullable, kernel, operands};
use crate::ops::lists::{
    MAX_COMPUTED_LENGTH, at_level_of, check_aligned, check_computed_length, common_dims, in_graph,
    is_absent, require_axis, require_integers, require_level_of, require_plain, source_element,
    source_row, unequal,
};
use crate::ops::math::{broadcast, cast};
use crate::{DType, Dim, Expr, Result, Tensor, Type, bail};

/// Each item along `axis`, as many times as `counts` says: one count for all, or one for each
/// item. A null count drops its item.
pub fn repeat(x: &Expr, axis: i64, counts: &Expr) -> Result<Expr> {
    match counts.ty().dims[..] {
        [Dim::Fixed(1)] => repeat_items(x, axis, &squeeze(counts, 0)?),
        _ => repeat_items(x, axis, counts),
    }
}

/// Each whole list along `axis`, `times` times over.
pub fn tile(x: &Expr, axis: i64, times: &Expr) -> Result<Expr> {
    let axis = x.ty().axis(axis)? as i64;
    flatten(&repeat(&expand_dims(x, axis)?, axis, times)?, axis, axis + 1)
}

/// The items along `axis` for which `mask` is true. By default the mask's axes are the leading
/// axes of `x`, and the last of them is the one that is filtered.
pub fn boolean_mask(x: &Expr, mask: &Expr, axis: Option<i64>) -> Result<Expr> {
    if mask.dtype() != DType::Bool || mask.ty().rank() == 0 {
        bail!(Graph, "a mask must be a list of bools, not {}", mask.ty());
    }
    let axis = axis.unwrap_or(mask.ty().rank() as i64 - 1);
    repeat_items(x, axis, &cast(mask, DType::Int64)?)
}

fn repeat_items(x: &Expr, axis: i64, counts: &Expr) -> Result<Expr> {
    require_plain(x, "repeat or filter")?;
    let (x, depth) = (at_level_of(x, &[counts])?, x.ty().axis(axis)?);
    let counts = match counts.ty().rank() {
        _ if Counts::of(counts) != Counts::PerItem => counts.clone(),
        rank if rank <= depth => broadcast(counts, &positions(&x, axis)?)?,
        _ => at_level_of(counts, &[&x])?,
    };
    Expr::apply(Repeat { axis: depth }, &[&x, &counts])
}

/// What the counts vary with.
#[derive(Clone, Copy, PartialEq)]
enum Counts {
    /// One count for a whole row.
    Scalar,
    /// A constant list, which serves every list along the axis.
    PerPosition,
    /// All the axes down to the repeated one.
    PerItem,
}

impl Counts {
    fn of(counts: &Node) -> Self {
        match counts.ty().rank() {
            0 => Self::Scalar,
            1 if counts.is_constant() => Self::PerPosition,
            _ => Self::PerItem,
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Repeat {
    axis: usize,
}

#[typetag::serde(name = "repeat")]
impl Operator for Repeat {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x, counts] = operands(inputs)?;
        require_axis(x.ty(), self.axis)?;
        require_integers(counts, "counts")?;
        require_level_of(x, inputs)?;
        let mut ty = x.ty().with_nullable(any_nullable(inputs));
        let (kind, dim) = (Counts::of(counts), ty.dims[self.axis]);
        let counted = match kind {
            Counts::Scalar => &[][..],
            Counts::PerPosition => &[dim],
            Counts::PerItem => {
                require_level_of(counts, inputs)?;
                &ty.dims[..=self.axis]
            }
        };
        if common_dims(counted, &counts.ty().dims).is_none() {
            bail!(Graph, "{ty} needs one count or flag for each item, not {}", counts.ty());
        }
        let total = |counts: &Tensor| {
            let mut each = (0..counts.values.len()).map(|element| count_at(counts, element));
            each.try_fold(0, |total: usize, count| count.map(|count| total.saturating_add(count)))
        };
        let total = counts.value().map(total).transpose().map_err(in_graph)?;
        let total = total.map_or(Dim::Fitted, Dim::Fixed);
        ty.dims[self.axis] = match kind {
            Counts::Scalar if counts.is_constant() => Dim::product(&[dim, total]),
            Counts::PerPosition if dim != Dim::Ragged => total,
            _ => Dim::Ragged,
        };
        Ok(ty)
    }

    fn kernel(&self, inputs: &[Node], _: &Type) -> Result<Kernel> {
        let (axis, kind) = (self.axis, Counts::of(&inputs[1]));
        kernel(move |inputs, out| {
            let (x, counts) = (inputs[0], inputs[1]);
            if kind == Counts::PerItem {
                check_aligned(x, counts, axis + 1)?;
            }
            if kind == Counts::Scalar {
                out.require_room(repeated_elements(x, counts))?;
            }
            out.shape.copy_outer_axes(&x.shape, axis);
            (0..x.shape.count(axis)).try_for_each(|list| {
                let repeated = repeat_list(x, axis, list, (counts, kind), out);
                repeated.map_err(|error| error.at_row(x.shape.row_of(axis, list)))
            })
        })
    }

    fn shortcut(&self, inputs: &[Node], output: &Type) -> Option<Node> {
        let is_once = inputs[1].ty().rank() == 0 && inputs[1].value()?.slice::<i64>() == [1];
        (is_once && inputs[0].ty() == output).then(|| inputs[0].clone())
    }
}

/// The elements that one count for each row makes, so that too many are refused before any is
/// made. A count that is wrong by itself is left to be reported with its row.
fn repeated_elements(x: &Tensor, counts: &Tensor) -> usize {
    let of_row = |row| match count_at(counts, source_row(counts, row)) {
        Ok(count @ ..=MAX_COMPUTED_LENGTH) => count * x.shape.elements(0, row..row + 1).len(),
        _ => 0,
    };
    (0..x.rows()).map(of_row).fold(0, usize::saturating_add)
}

#[inline]
fn count_at(counts: &Tensor, element: usize) -> Result<usize> {
    match counts.slice::<i64>()[element] {
        _ if counts.nulls.get(element) => Ok(0),
        count @ 0.. => Ok(count as usize),
        count => bail!(Data, "a count cannot be negative, but is {count}"),
    }
}

fn repeat_list(
    x: &Tensor,
    axis: usize,
    list: usize,
    (counts, kind): (&Tensor, Counts),
    out: &mut Tensor,
) -> Result<()> {
    let items = x.shape.axes[axis].range(list);
    let (first, stride) = match kind {
        Counts::Scalar => (source_element(counts, x, axis, list), 0),
        Counts::PerItem => (items.start, 1),
        Counts::PerPosition if items.len() == counts.values.len() || is_absent(x, axis, list) => {
            (0, 1)
        }
        Counts::PerPosition => return Err(unequal(items.len(), counts.values.len())),
    };
    let (mut length, longest) = (0_usize, out.shape.axes[axis].size().unwrap_or(items.len()));
    for (offset, item) in items.enumerate() {
        let count = count_at(counts, first + offset * stride)?;
        length = length.saturating_add(count);
        if length > longest {
            check_computed_length(length)?;
        }
        if axis + 1 == x.shape.rank() {
            out.try_repeat(x, item, count)?;
        } else {
            for _ in 0..count {
                out.extend_items(x, axis + 1, item..item + 1);
                out.check_room()?;
            }
        }
    }
    out.shape.axes[axis].push_length(length);
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn repeats_items_or_whole_lists() {
        let mut table = Table::default();
        let x = table.column("string[2]", json!([["a", "b"], ["c", "d"]]));
        let n = table.column("int64", json!([2, 0]));
        let uneven = repeat(&x, 0, &literal(json!([0, 3])));
        assert_eq!(uneven.as_ref().unwrap().ty().to_string(), "string[3]");
        table.check(uneven, json!([["b", "b", "b"], ["d", "d", "d"]]));
        table.check(repeat(&x, 0, &n), json!([["a", "a", "b", "b"], []]));
        table.check(tile(&x, 0, &n), json!([["a", "b", "a", "b"], []]));
    }

    #[test]
    fn refuses_absurd_counts() {
        let mut table = Table::default();
        let x = table.column("int64[*]", json!([[1]]));
        let huge = table.column("int64", json!([i64::MAX]));
        table.check_error(repeat(&x, 0, &huge), "past the limit");
        table.check_error(repeat(&x, 0, &literal(json!(-1))), "cannot be negative");
    }

    #[test]
    fn masks_the_axis_that_the_mask_ends_on() {
        let mut table = Table::default();
        let x = table.column("int64[*, 2]?", json!([[[1, 2], [3, 4]], null]));
        let keep = table.column("bool[*]?", json!([[null, true], []]));
        let first = literal(json!([true, false]));
        table.check(boolean_mask(&x, &keep, None), json!([[[3, 4]], null]));
        table.check(boolean_mask(&x, &first, Some(1)), json!([[[1], [3]], null]));
        table.check_error(boolean_mask(&x, &literal(json!([true])), None), "different lengths");
    }
}
