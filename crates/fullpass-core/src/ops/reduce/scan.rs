//! Running totals.

use serde::{Deserialize, Serialize};

use super::number::{Number, Target};
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise::begin;
use crate::ops::lists::{require_axis, require_plain};
use crate::ops::math::{Overflow, cast};
use crate::ops::shape::along_last_axis;
use crate::{DType, Expr, Result, Storage, Type, bail};

/// The options of a running total.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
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
    scan(x, axis, Scan { function: Running::Sum, options })
}

/// The running product along `axis`. A null stays null and changes nothing.
pub fn cumprod(x: &Expr, axis: i64, options: ScanOptions) -> Result<Expr> {
    scan(x, axis, Scan { function: Running::Product, options })
}

/// The running `log(sum(exp(x)))` of floats along `axis`, without overflowing on the way.
pub fn cumulative_logsumexp(x: &Expr, axis: i64, options: ScanOptions) -> Result<Expr> {
    scan(x, axis, Scan { function: Running::Logsumexp, options })
}

fn scan(x: &Expr, axis: i64, operator: Scan) -> Result<Expr> {
    require_plain(x, "take running totals of")?;
    let x = if x.dtype() == DType::Bool { cast(x, DType::Int64)? } else { x.clone() };
    along_last_axis(&x, axis, |x| Expr::apply(operator, &[x]))
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Running {
    Sum,
    Product,
    Logsumexp,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Scan {
    function: Running,
    options: ScanOptions,
}

#[typetag::serde(name = "scan")]
impl Operator for Scan {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?.each_ref().map(Node::ty);
        require_axis(x, 0)?;
        if !x.dtype.is_numeric() || (self.function == Running::Logsumexp && !x.dtype.is_float()) {
            bail!(Graph, "cannot take this running total of {}", x.dtype);
        }
        Ok(x.clone())
    }

    fn kernel(&self, _: &[Node], output: &Type) -> Result<Kernel> {
        let dtype = output.dtype;
        match (self.function, dtype.storage()) {
            (Running::Logsumexp, Storage::F32) => self.run(dtype, f32::NEG_INFINITY, log_add),
            (Running::Logsumexp, _) => self.run(dtype, f64::NEG_INFINITY, log_add),
            (_, Storage::F32) => self.of::<f32>(dtype),
            (_, Storage::F64) => self.of::<f64>(dtype),
            _ => self.of::<i64>(dtype),
        }
    }
}

fn log_add(a: f64, b: f64, _: Target) -> Result<f64> {
    let (larger, smaller) = if a > b { (a, b) } else { (b, a) };
    let gap = if a == b { 0.0 } else { smaller - larger };
    Ok(larger + libm::log1p(libm::exp(gap)))
}

impl Scan {
    fn of<T: Number>(self, dtype: DType) -> Result<Kernel> {
        match self.function {
            Running::Product => self.run(dtype, T::narrow(T::ONE), T::multiply),
            _ => self.run(dtype, T::narrow(T::ZERO), T::add),
        }
    }

    /// `start` is the total of nothing, and `step` takes a total and the next element.
    fn run<T: Number>(
        self,
        dtype: DType,
        start: T,
        step: impl Fn(T::Total, T::Total, Target) -> Result<T::Total> + Send + Sync + 'static,
    ) -> Result<Kernel> {
        let ScanOptions { exclusive, reverse, overflow } = self.options;
        let target = Target { dtype, overflow };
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

    #[test]
    fn a_running_logsumexp_spans_any_range() {
        let mut table = Table::default();
        let x = table.column("float32[4]", json!([["-inf", -5000, 5000, 0]]));
        let expected = json!([["-inf", -5000.0, 5000.0, 5000.0]]);
        table.check(cumulative_logsumexp(&x, 0, ScanOptions::default()), expected);
    }
}
