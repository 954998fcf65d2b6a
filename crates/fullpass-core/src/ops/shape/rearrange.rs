//! Rearrangements that need no primitive of their own.

use super::{
    expand_dims, index, lengths, positions, range, reshape, reshape_axes, slice, take_along_axis,
};
use crate::ops::math::{add, broadcast, modulo, multiply, subtract};
use crate::{Expr, Result, bail};

/// Each list along `axis` with its items moved `shift` places on, and the last ones to the front.
pub fn roll(x: &Expr, axis: i64, shift: &Expr) -> Result<Expr> {
    let length = expand_dims(&lengths(x, axis)?, -1)?;
    take_along_axis(x, &modulo(&subtract(&positions(x, axis)?, shift)?, &length)?, axis)
}

/// Each item along `axis`, which must be fixed, on its own.
pub fn unstack(x: &Expr, axis: i64) -> Result<Vec<Expr>> {
    let count = known_size(x, axis)? as i64;
    (0..count).map(|position| index(x, axis, &Expr::literal(position)?)).collect()
}

/// `x` cut along `axis` into `parts` pieces of equal length.
pub fn split_evenly(x: &Expr, axis: i64, parts: usize) -> Result<Vec<Expr>> {
    let depth = x.ty().axis(axis)?;
    let sizes = [Expr::literal(parts as i64)?, Expr::literal(-1)?];
    unstack(&reshape_axes(x, depth..depth + 1, &sizes)?, depth as i64)
}

/// `x` cut along `axis`, which must be fixed, into pieces of the given `sizes`. One may be -1, and
/// takes whatever the others leave.
pub fn split_sizes(x: &Expr, axis: i64, sizes: &[i64]) -> Result<Vec<Expr>> {
    let given = sizes.iter().filter(|&&size| size >= 0);
    let rest = given.fold(known_size(x, axis)? as i64, |rest, &size| rest.saturating_sub(size));
    match sizes.iter().filter(|&&size| size < 0).collect::<Vec<_>>()[..] {
        [] if rest == 0 => {}
        [-1] if rest >= 0 => {}
        _ => bail!(Graph, "cannot split {} into pieces of sizes {sizes:?}", x.ty()),
    }
    let mut start = Expr::literal(0)?;
    let pieces = sizes.iter().map(|&size| {
        let stop = add(&start, &Expr::literal(if size < 0 { rest } else { size })?)?;
        slice(x, axis, Some(&std::mem::replace(&mut start, stop.clone())), Some(&stop), 1)
    });
    pieces.collect()
}

/// `x` stretched to axes of the given constant `sizes`, as NumPy would stretch one row.
pub fn broadcast_to(x: &Expr, sizes: &[Expr]) -> Result<Expr> {
    let places = range(&Expr::literal(0)?, &count_places(sizes)?, &Expr::literal(1)?)?;
    let target = reshape(&places, sizes)?;
    let result = broadcast(x, &target)?;
    let (got, wanted) = (result.ty(), target.ty());
    if got.rank() != wanted.rank()
        || got.values_per_row().zip(wanted.values_per_row()).is_some_and(|(a, b)| a != b)
    {
        bail!(Graph, "cannot stretch {} to {}", x.ty(), wanted.with_dtype(x.dtype()));
    }
    reshape(&result, sizes)
}

/// How many elements axes of these `sizes` hold.
pub(crate) fn count_places(sizes: &[Expr]) -> Result<Expr> {
    sizes.iter().try_fold(Expr::literal(1)?, |count, size| multiply(&count, size))
}

fn known_size(x: &Expr, axis: i64) -> Result<usize> {
    match x.ty().dims[x.ty().axis(axis)?].size() {
        Some(size) => Ok(size),
        None => bail!(Graph, "cannot take {} apart along an axis of unknown length", x.ty()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn rolls_each_list_by_its_own_length() {
        let mut table = Table::default();
        let x = table.column("int64[*]?", json!([[1, 2, 3], [4, 5], [], null]));
        table.check(roll(&x, 0, &literal(json!(-2))), json!([[3, 1, 2], [4, 5], [], null]));
    }

    #[test]
    fn splits_by_count_or_by_sizes() {
        let mut table = Table::default();
        let x = table.column("int64[4]", json!([[1, 2, 3, 4]]));
        let second = |pieces: Result<Vec<Expr>>| pieces.map(|pieces| pieces[1].clone());
        table.check(second(unstack(&x, 0)), json!([2]));
        table.check(second(split_evenly(&x, 0, 2)), json!([[3, 4]]));
        table.check(second(split_sizes(&x, 0, &[1, -1, 1])), json!([[2, 3]]));
        table.check_error(second(split_sizes(&x, 0, &[1, 2])), "cannot split");
        table.check_error(second(split_evenly(&x, 0, 3)), "a multiple of 3");
    }

    #[test]
    fn stretches_but_never_shrinks() {
        let mut table = Table::default();
        let x = table.column("int64[2]", json!([[1, 2]]));
        let [one, two] = [json!(1), json!(2)].map(literal);
        table.check(broadcast_to(&x, &[two.clone(), two]), json!([[[1, 2], [1, 2]]]));
        table.check_error(broadcast_to(&x, &[one]), "cannot stretch");
    }
}
