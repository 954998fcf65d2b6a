//! Moving by months, which have no fixed length.

use jiff::Span;
use serde::{Deserialize, Serialize};

use super::check_timestamps;
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise::{self, source_index, try_each};
use crate::timestamp::{from_civil, to_civil};
use crate::{DType, Expr, Result, Type, bail, error};

/// The same day and time so many `months` later in UTC, or the last day of a shorter month.
pub(super) fn add_months(x: &Expr, months: &Expr) -> Result<Expr> {
    elementwise::apply(AddMonths, &[x, months])
}

#[derive(Debug, Serialize, Deserialize)]
struct AddMonths;

#[typetag::serde(name = "add_months")]
impl Operator for AddMonths {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x, months] = operands(inputs)?;
        check_timestamps(x)?;
        if !months.dtype().is_integer() {
            bail!(Graph, "months must be whole numbers, not {}", months.dtype());
        }
        elementwise::output_type(DType::Timestamp, inputs)
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        kernel(|inputs, out| {
            try_each(inputs, out, |index| {
                let [at, months] =
                    [inputs[0], inputs[1]].map(|x| x.slice()[source_index(x, index)]);
                let civil = to_civil(at)?;
                let moved = Span::new().try_months(months).and_then(|span| civil.checked_add(span));
                moved
                    .map(from_civil)
                    .map_err(|_| error!(Data, "{months} months from {civil} is off the calendar"))
            })
        })
    }
}
