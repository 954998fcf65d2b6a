//! Putting values at given positions of a list of fixed length.

use std::cell::RefCell;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, Operator, any_nullable, kernel, operands};
use crate::ops::elementwise::promote;
use crate::ops::lists::{
    check_aligned, common_dims, copy_lengths, require_axis, require_integers, require_level_of,
    require_one_level, require_scalar, source_element,
};
use crate::ops::math::at_one_level;
use crate::{Element, Expr, Result, Storage, Tensor, Type, bail, error};

/// What [`scatter`] does when several values have one position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IfRepeated {
    /// Stops with an error.
    #[default]
    Fail,
    /// Keeps the last.
    Last,
    /// Adds them all to the fill, skipping nulls.
    Add,
}

/// Lists of the constant length `size` that hold the scalar `fill`, except for each of `values`
/// at the position beside it in `indices`. It works along their last axis, and skips a null
/// position.
pub fn scatter(
    values: &Expr,
    indices: &Expr,
    size: &Expr,
    fill: &Expr,
    if_repeated: IfRepeated,
) -> Result<Expr> {
    let [values, fill] = promote([values, fill])?;
    let lists = at_one_level(&[&values, indices, &fill])?;
    Expr::apply(Scatter { if_repeated }, &[&lists[0], &lists[1], size, &fill])
}

#[derive(Debug, Serialize, Deserialize)]
struct Scatter {
    if_repeated: IfRepeated,
}

#[typetag::serde(name = "scatter")]
impl Operator for Scatter {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [values, indices, size, fill] = operands(inputs)?;
        require_axis(values.ty(), 0)?;
        require_integers(indices, "positions")?;
        require_scalar(fill, values.dtype(), "the fill")?;
        require_one_level(&inputs[..2])?;
        require_level_of(values, inputs)?;
        if self.if_repeated == IfRepeated::Add && !values.dtype().is_numeric() {
            bail!(Graph, "only numbers can be added up, not {}", values.dtype());
        }
        let Some(mut dims) = common_dims(&values.ty().dims, &indices.ty().dims) else {
            bail!(Graph, "{} and its positions {} differ in shape", values.ty(), indices.ty())
        };
        dims[values.ty().rank() - 1] = size.as_dim("the size")?;
        Ok(values.ty().with_dims(dims).with_nullable(any_nullable(inputs)))
    }

    fn kernel(&self, _: &[Node], output: &Type) -> Result<Kernel> {
        let (if_repeated, dtype, axis) = (self.if_repeated, output.dtype, output.rank() - 1);
        let size = output.dims[axis].size().unwrap_or_default();
        kernel(move |inputs, out| {
            let (values, indices, fill) = (inputs[0], inputs[1], inputs[3]);
            check_aligned(values, indices, axis + 1)?;
            out.require_room(values.shape.count(axis).saturating_mul(size))?;
            copy_lengths(values, axis, out);
            PLACES.with_borrow_mut(|places| {
                for (list, elements) in values.shape.lists(axis).enumerate() {
                    let fill = (fill, source_element(fill, values, axis, list));
                    let written = locate(indices, elements, size, places).and_then(|()| {
                        let target = List { values, fill, size, places };
                        match (if_repeated, dtype.storage()) {
                            (IfRepeated::Add, Storage::F32) => {
                                target.add(out, |a: f32, b| Some(a + b))
                            }
                            (IfRepeated::Add, Storage::F64) => {
                                target.add(out, |a: f64, b| Some(a + b))
                            }
                            (IfRepeated::Add, _) => target.add(out, |a: i64, b| {
                                a.checked_add(b).filter(|sum| dtype.integer_range().contains(sum))
                            }),
                            _ => target.place(out, if_repeated),
                        }
                    });
                    written.map_err(|error| error.at_row(values.shape.row_of(axis, list)))?;
                }
                Ok(())
            })
        })
    }
}

thread_local! {
    /// The position and index of each element of one list.
    static PLACES: RefCell<Vec<(usize, usize)>> = RefCell::default();
}

fn locate(
    indices: &Tensor,
    elements: Range<usize>,
    size: usize,
    places: &mut Vec<(usize, usize)>,
) -> Result<()> {
    places.clear();
    for element in elements.filter(|&element| !indices.nulls.get(element)) {
        match indices.slice::<i64>()[element] {
            position if (position as u64) < size as u64 => {
                places.push((position as usize, element))
            }
            position => bail!(Data, "position {position} is out of range for a list of {size}"),
        }
    }
    Ok(())
}

/// What one output list is made from.
struct List<'a> {
    values: &'a Tensor,
    fill: (&'a Tensor, usize),
    size: usize,
    places: &'a mut [(usize, usize)],
}

impl List<'_> {
    fn place(self, out: &mut Tensor, if_repeated: IfRepeated) -> Result<()> {
        let (fill, fill_element) = self.fill;
        let mut written = 0;
        self.places.sort_unstable();
        for rivals in self.places.chunk_by(|a, b| a.0 == b.0) {
            let (position, element) = rivals[rivals.len() - 1];
            if rivals.len() > 1 && if_repeated == IfRepeated::Fail {
                bail!(Data, "position {position} is given more than one value");
            }
            out.try_repeat(fill, fill_element, position - written)?;
            out.repeat_element(self.values, element, 1);
            written = position + 1;
        }
        out.try_repeat(fill, fill_element, self.size - written)
    }

    fn add<T: Element>(self, out: &mut Tensor, add: impl Fn(T, T) -> Option<T>) -> Result<()> {
        let start = out.values.len();
        out.try_repeat(self.fill.0, self.fill.1, self.size)?;
        let (totals, values) = (&mut out.buffer::<T>()[start..], self.values.slice::<T>());
        for &(position, element) in self.places.iter().filter(|at| !self.values.nulls.get(at.1)) {
            totals[position] = add(totals[position], values[element])
                .ok_or_else(|| error!(Data, "the sum at position {position} overflows"))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn settles_repeated_positions_as_asked() {
        let mut table = Table::default();
        let values = table.column("int64[*]", json!([[5, 6, 7], []]));
        let at = table.column("int64[*]", json!([[2, 0, 2], []]));
        let spread = |size: i64, rule| {
            scatter(&values, &at, &literal(json!(size)), &literal(json!(0)), rule)
        };
        table.check(spread(3, IfRepeated::Last), json!([[6, 0, 7], [0, 0, 0]]));
        table.check(spread(3, IfRepeated::Add), json!([[6, 0, 12], [0, 0, 0]]));
        table.check_error(spread(3, IfRepeated::Fail), "position 2 is given more than one value");
        table.check_error(spread(2, IfRepeated::Add), "position 2 is out of range");
    }
}
