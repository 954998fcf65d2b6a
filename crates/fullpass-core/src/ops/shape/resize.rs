//! Padding or cutting lists to one length.

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, Operator, any_nullable, kernel};
use crate::ops::elementwise::promote;
use crate::ops::lists::{
    at_level_of, is_absent, push_blank_items, push_null_items, require_axis, require_level_of,
    require_plain, require_scalar, source_element,
};
use crate::{Expr, Result, Type, bail, error};

/// What [`resize`] does with a list that is too long.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum IfLonger {
    /// Keeps its first items.
    #[default]
    Truncate,
    /// Stops with an error.
    Fail,
}

/// `x` with every list along `axis` made `size` long, which is a constant integer.
///
/// A shorter list, or a missing one, is padded at its end with the scalar `fill`. Without a fill,
/// a shorter list is an error and a missing one stays null.
pub fn resize(
    x: &Expr,
    axis: i64,
    size: &Expr,
    fill: Option<&Expr>,
    if_longer: IfLonger,
) -> Result<Expr> {
    require_plain(x, "resize")?;
    let operator = Resize { axis: x.ty().axis(axis)?, if_longer };
    let Some(fill) = fill else { return Expr::apply(operator, &[x, size]) };
    let [x, fill] = promote([x, fill])?;
    Expr::apply(operator, &[&at_level_of(&x, &[&fill])?, size, &fill])
}

#[derive(Debug, Serialize, Deserialize)]
struct Resize {
    axis: usize,
    if_longer: IfLonger,
}

#[typetag::serde(name = "resize")]
impl Operator for Resize {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let ([x, size] | [x, size, _]) = inputs else { bail!(Graph, "expected 2 or 3 inputs") };
        require_axis(x.ty(), self.axis)?;
        if let Some(fill) = inputs.get(2) {
            require_scalar(fill, x.dtype(), "the fill")?;
        }
        require_level_of(x, inputs)?;
        let mut ty = x.ty().with_nullable(any_nullable(inputs));
        ty.dims[self.axis] = size.as_dim("the size")?;
        Ok(ty)
    }

    fn kernel(&self, _: &[Node], output: &Type) -> Result<Kernel> {
        let Self { axis, if_longer } = *self;
        let size = output.dims[axis].size().unwrap_or_default();
        kernel(move |inputs, out| {
            let (x, fill) = (inputs[0], inputs.get(2));
            out.shape.copy_outer_axes(&x.shape, axis);
            for (list, items) in x.shape.lists(axis).enumerate() {
                let length = items.len();
                let misfit = |bound: &str| {
                    let error = error!(Data, "expected {bound} {size} values, found {length}");
                    Err(error.at_row(x.shape.row_of(axis, list)))
                };
                if length > size && if_longer == IfLonger::Fail {
                    return misfit("at most");
                }
                out.extend_items(x, axis + 1, items.start..items.start + length.min(size));
                match fill {
                    _ if length >= size => {}
                    Some(fill) => {
                        let count = push_blank_items(out, axis + 1, size - length)?;
                        out.try_repeat(fill, source_element(fill, x, axis, list), count)?;
                    }
                    None if is_absent(x, axis, list) => push_null_items(out, axis + 1, size)?,
                    None => return misfit("at least"),
                }
            }
            Ok(())
        })
    }

    /// Padding stays, as a filled gap does.
    fn inverse(&self, _: &[Expr], at: usize, y: &Expr) -> Result<Option<Expr>> {
        Ok((at == 0 && self.if_longer == IfLonger::Fail).then(|| y.clone()))
    }

    fn shortcut(&self, inputs: &[Node], output: &Type) -> Option<Node> {
        let is_known = output.dims[self.axis].size().is_some();
        (is_known && inputs[0].ty() == output).then(|| inputs[0].clone())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::IfLonger::{Fail, Truncate};
    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn pads_and_cuts() {
        let mut table = Table::default();
        let x = table.column("int64[*]?", json!([[1, 2, 3], [4], null]));
        let n = table.column("int64", json!([7, 8, 9]));
        let (one, two) = (literal(json!(1)), literal(json!(2)));
        table.check(resize(&x, 0, &two, Some(&one), Truncate), json!([[1, 2], [4, 1], [1, 1]]));
        table.check(resize(&x, 0, &two, Some(&n), Truncate), json!([[1, 2], [4, 8], [9, 9]]));
        table.check(resize(&x, 0, &one, None, Truncate), json!([[1], [4], null]));
        table.check_error(resize(&x, 0, &two, Some(&one), Fail), "at most 2 values, found 3");
        table.check_error(resize(&x, 0, &two, None, Truncate), "record 2");
    }

    #[test]
    fn pads_an_outer_axis_with_whole_items() {
        let mut table = Table::default();
        let pairs = table.column("int64[*, 2]", json!([[[1, 2]]]));
        let lists = table.column("int64[*, *]", json!([[[1]]]));
        let (two, zero) = (literal(json!(2)), literal(json!(0)));
        table.check(resize(&pairs, 0, &two, Some(&zero), Fail), json!([[[1, 2], [0, 0]]]));
        table.check(resize(&lists, 0, &two, Some(&zero), Fail), json!([[[1], []]]));
    }
}
