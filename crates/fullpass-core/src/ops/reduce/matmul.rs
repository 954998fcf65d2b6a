//! Products of small matrices.

use serde::{Deserialize, Serialize};

use super::number::{Number, Target};
use crate::graph::{Kernel, Node, Operator, any_nullable, kernel, operands};
use crate::ops::elementwise::promote;
use crate::ops::lists::{common_dims, push_null_items, require_plain, source_row, unequal};
use crate::ops::math::Overflow;
use crate::ops::shape::{expand_dims, squeeze};
use crate::{DType, Dim, Expr, Result, Storage, Tensor, Type, error};

/// The matrix product `a @ b` within each row. Either may be a vector, and either a constant,
/// which is never repeated for each row. A result that depends on a null is null.
pub fn matmul(a: &Expr, b: &Expr) -> Result<Expr> {
    [a, b].iter().try_for_each(|x| require_plain(x, "take a matrix product of"))?;
    let [a, b] = promote([a, b])?;
    match (a.ty().rank(), b.ty().rank()) {
        (1.., 1) => squeeze(&Expr::apply(Matmul, &[&a, &expand_dims(&b, -1)?])?, -1),
        _ => Expr::apply(Matmul, &[&a, &b]),
    }
}

/// Multiplies each list along the last axis of its first input by a matrix of its second. If that
/// holds a stack of matrices, the first has a matrix for each.
#[derive(Debug, Serialize, Deserialize)]
struct Matmul;

#[typetag::serde(name = "matmul")]
impl Operator for Matmul {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [a, b] = operands(inputs)?.each_ref().map(Node::ty);
        let misfit = || error!(Graph, "cannot take the matrix product of {a} and {b}");
        let ([outer @ .., length], [stack @ .., height, width]) = (&a.dims[..], &b.dims[..]) else {
            return Err(misfit());
        };
        let own_stack = &outer[..outer.len().saturating_sub(1)];
        let stacks_agree = stack.is_empty()
            || (common_dims(stack, own_stack).is_some_and(|dims| !dims.contains(&Dim::Ragged)));
        if a.dtype != b.dtype
            || !a.dtype.is_numeric()
            || !stacks_agree
            || *width == Dim::Ragged
            || common_dims(&[*length], &[*height]).is_none()
        {
            return Err(misfit());
        }
        Ok(a.with_dims([outer, &[*width]].concat()).with_nullable(any_nullable(inputs)))
    }

    fn kernel(&self, _: &[Node], output: &Type) -> Result<Kernel> {
        match output.dtype.storage() {
            Storage::F32 => product::<f32>(output.dtype),
            Storage::F64 => product::<f64>(output.dtype),
            _ => product::<i64>(output.dtype),
        }
    }
}

fn product<T: Number>(dtype: DType) -> Result<Kernel> {
    let target = Target { dtype, overflow: Overflow::Fail };
    kernel(move |inputs, out| {
        (0..out.rows()).try_for_each(|row| {
            multiply_row::<T>(inputs[0], inputs[1], row, target, out).map_err(|e| e.at_row(row))
        })
    })
}

fn multiply_row<T: Number>(
    a: &Tensor,
    b: &Tensor,
    row: usize,
    target: Target,
    out: &mut Tensor,
) -> Result<()> {
    let (a_row, b_row) = (source_row(a, row), source_row(b, row));
    let (last, stacked) = (a.shape.rank() - 1, b.shape.rank() - 2);
    let width = b.shape.axes[stacked + 1].size().unwrap_or_default();
    for axis in 0..last {
        let lists = a.shape.descendants(0..axis, a_row..a_row + 1);
        out.shape.axes[axis].extend_from(&a.shape.axes[axis], lists);
    }
    let groups = a.shape.descendants(0..stacked, a_row..a_row + 1);
    for (group, matrix) in groups.zip(b.shape.descendants(0..stacked, b_row..b_row + 1)) {
        let lines = b.shape.axes[stacked].range(matrix);
        for list in a.shape.descendants(stacked..last, group..group + 1) {
            let vector = a.shape.axes[last].range(list);
            if a.absent.get(a_row)
                || b.absent.get(b_row)
                || vector.clone().any(|at| a.nulls.get(at))
            {
                push_null_items(out, last, 1)?;
            } else if vector.len() == lines.len() {
                multiply_vector(
                    &a.slice::<T>()[vector],
                    b,
                    lines.start * width,
                    width,
                    target,
                    out,
                )?;
            } else {
                return Err(unequal(vector.len(), lines.len()));
            }
        }
    }
    Ok(())
}

/// Appends `vector` times the matrix of `b` that begins at element `first`.
fn multiply_vector<T: Number>(
    vector: &[T],
    b: &Tensor,
    first: usize,
    width: usize,
    target: Target,
    out: &mut Tensor,
) -> Result<()> {
    /// So many columns are totalled at once, on the stack and in a loop that vectorizes.
    const BLOCK: usize = 32;
    out.require_room(width)?;
    for column in (0..width).step_by(BLOCK) {
        let totals = &mut [T::ZERO; BLOCK][..BLOCK.min(width - column)];
        for (line, &factor) in vector.iter().enumerate() {
            let start = first + line * width + column;
            let weights = start..start + totals.len();
            if !b.nulls.flags().is_empty() {
                out.nulls.copy_range(out.values.len(), &b.nulls, weights.clone());
            }
            for (total, &weight) in totals.iter_mut().zip(&b.slice::<T>()[weights]) {
                *total =
                    T::add(*total, T::multiply(factor.widen(), weight.widen(), target)?, target)?;
            }
        }
        out.buffer().extend(totals.iter().map(|&total| T::narrow(total)));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn multiplies_rows_and_constants_in_either_order() {
        let mut table = Table::default();
        let x = table.column("float32[2]?", json!([[1, 2], [null, 1]]));
        let weights = literal(json!([[1, 0, 2], [0, 1, 3]]));
        table.check(matmul(&x, &weights), json!([[1.0, 2.0, 8.0], null]));
        table.check(matmul(&literal(json!([[1, 1], [0, 2]])), &x), json!([[3.0, 4.0], null]));
        table.check(matmul(&x, &x), json!([5.0, null]));
        table.check_error(matmul(&weights, &x), "cannot take the matrix product");
    }

    #[test]
    fn multiplies_ragged_lists_and_stacks() {
        let mut table = Table::default();
        let x = table.column("int64[*]", json!([[1, 2], [3]]));
        let stack = literal(json!([[[1, 2]], [[3, 4]]]));
        table.check(matmul(&x, &x), json!([5, 9]));
        table.check(
            matmul(&stack, &literal(json!([[[1], [1]], [[0], [2]]]))),
            json!([[[3]], [[8]]]),
        );
        table.check_error(matmul(&x, &literal(json!([1, 1]))), "record 2");
    }

    #[test]
    fn spans_several_blocks_of_columns() {
        let mut table = Table::default();
        let x = table.column("int64[2]", json!([[1, 2]]));
        let line = Vec::from_iter(0..70);
        let tripled = Vec::from_iter(line.iter().map(|value| 3 * value));
        table.check(matmul(&x, &literal(json!([line, line]))), json!([tripled]));
    }
}
