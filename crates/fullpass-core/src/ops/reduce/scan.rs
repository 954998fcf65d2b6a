//! Running totals.

use serde::{Deserialize, Serialize};

use super::number::{Number, Target};
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise::begin;
use crate::ops::lists::{require_axis, require_plain};
use crate::ops::math::{Overflow, cast};
use crate::ops::shape::along_last_axis;
use crate::{DType, Expr, Result, Storage, Type, bail};

/// The options of [`cumsum`] and [`cumprod`].
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ScanOptions {
    /// Whether each total leaves out the element at its own position.
    pub exclusive: bool,
    /// Whether the totals run from the end of the list.
    pub reverse: bool,
    /// What becomes of an integer total that its dtype cannot hold.
    pub overflow: Overflow,
}

/// The running sum along `axis`. A null stays null and adds nothing.
pub fn cumsum(x: &Expr, axis: i64, options: ScanOptions) -> Result<Expr> {
    scan(x, axis, Scan { multiplies: false, options })
}

/// The running product along `axis`. A null stays null and changes nothing.
pub fn cumprod(x: &Expr, axis: i64, options: ScanOptions) -> Result<Expr> {
    scan(x, axis, Scan { multiplies: true, options })
}

fn scan(x: &Expr, axis: i64, operator: Scan) -> Result<Expr> {
    require_plain(x, "take running totals of")?;
    let x = if x.dtype() == DType::Bool { cast(x, DType::Int64)? } else { x.clone() };
    along_last_axis(&x, axis, |x| Expr::apply(operator, &[x]))
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Scan {
    multiplies: bool,
    options: ScanOptions,
}

#[typetag::serde(name = "scan")]
impl Operator for Scan {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?.each_ref().map(Node::ty);
        require_axis(x, 0)?;
        if !x.dtype.is_numeric() {
            bail!(Graph, "running totals take numbers, not {}", x.dtype);
        }
        Ok(x.clone())
    }

    fn kernel(&self, _: &[Node], output: &Type) -> Result<Kernel> {
        match output.dtype.storage() {
            Storage::F32 => self.of::<f32>(output.dtype),
            Storage::F64 => self.of::<f64>(output.dtype),
            _ => self.of::<i64>(output.dtype),
        }
    }
}

impl Scan {
    fn of<T: Number>(self, dtype: DType) -> Result<Kernel> {
        let ScanOptions { exclusive, reverse, overflow } = self.options;
        let target = Target { dtype, overflow };
        let (start, step): (_, fn(_, _, _) -> _) = match self.multiplies {
            true => (T::narrow(T::ONE), T::multiply),
            false => (T::narrow(T::ZERO), T::add),
        };
        kernel(move |inputs, out| {
            let (x, count) = (inputs[0], begin(inputs, out)?);
            let (values, totals) = (x.slice::<T>(), out.buffer::<T>());
            totals.resize(count, start);
            for elements in x.shape.lists(x.shape.rank() - 1) {
                let mirror = |at| if reverse { elements.start + elements.end - 1 - at } else { at };
                let (mut total, mut previous) = (start.widen(), start);
                for element in elements.clone().map(mirror).filter(|&at| !x.nulls.get(at)) {
                    let value = if exclusive { previous } else { values[element] };
                    total = step(total, value.widen(), target)
                        .map_err(|error| error.at_row(x.shape.row_of_element(element)))?;
                    (totals[element], previous) = (T::narrow(total), values[element]);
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
    fn runs_either_way_past_nulls() {
        let mut table = Table::default();
        let x = table.column("int64[*]?", json!([[2, null, 3, 4], null]));
        let grid = table.column("float32[2, 2]", json!([[[1, 2], [3, 4]], [[0, 0], [0, 1]]]));
        let (plain, back) =
            (ScanOptions::default(), ScanOptions { reverse: true, ..Default::default() });
        table.check(cumsum(&x, 0, plain), json!([[2, null, 5, 9], null]));
        table.check(
            cumprod(&x, 0, ScanOptions { exclusive: true, ..back }),
            json!([[12, null, 4, 1], null]),
        );
        table.check(
            cumsum(&grid, 0, back),
            json!([[[4.0, 6.0], [3.0, 4.0]], [[0.0, 1.0], [0.0, 1.0]]]),
        );
    }
}
