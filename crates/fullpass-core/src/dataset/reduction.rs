//! The ways to reduce the rows of a group.
//!
//! Each also reduces its own results, so that pieces of a dataset are reduced on their own first.

use serde::{Deserialize, Serialize};

use super::Membership;
use crate::{DType, Dim, Element, Result, Tensor, Type, bail, error, match_values};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Reduction {
    Sum,
    Min,
    Max,
    First,
    Collect,
}

impl Reduction {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sum => "sum",
            Self::Min => "min",
            Self::Max => "max",
            Self::First => "first",
            Self::Collect => "collect",
        }
    }

    pub fn output_type(self, x: &Type) -> Result<Type> {
        Ok(match self {
            Self::First => x.clone(),
            Self::Collect => x.with_dims([&[Dim::Ragged], &x.dims[..]].concat()),
            _ if x.is_ragged() => bail!(
                Graph,
                "the rows of a group are reduced position by position, so they need one shape, \
                 not {x}; reduce or pad each list first, or collect the lists"
            ),
            Self::Min | Self::Max => x.clone(),
            Self::Sum if matches!(x.dtype, DType::Int64 | DType::Float64) => x.with_nullable(false),
            Self::Sum => bail!(Graph, "a group's sum is of int64 or float64, not {x}"),
        })
    }

    /// One row of type `ty` for each of `groups`, from their rows of `x`, or from earlier results.
    pub fn run(self, x: &Tensor, groups: &Membership, ty: &Type) -> Result<Tensor> {
        let mut out = Tensor::default();
        out.reset(ty, groups.count());
        let width = ty.values_per_row().unwrap_or(0);
        match self {
            Self::First => return Ok(x.take_rows(&groups.first_rows)),
            Self::Collect => collect(x, groups, &mut out),
            Self::Sum if ty.dtype == DType::Int64 => {
                *out.buffer() = sums(x, groups, width, i64::checked_add)?;
            }
            Self::Sum => *out.buffer() = sums(x, groups, width, |a: f64, b| Some(a + b))?,
            Self::Min | Self::Max => {
                let positions = match_values!(&x.values,
                    elements => self.extremes(x, groups, width, |at| elements[at]),
                    strings => self.extremes(x, groups, width, |at| strings.get(at)),
                );
                out.take_elements(x, &positions);
            }
        }
        Ok(out)
    }

    /// Where in `x` each element of the result is. A NaN beats every number.
    fn extremes<T: PartialOrd>(
        self,
        x: &Tensor,
        groups: &Membership,
        width: usize,
        element: impl Fn(usize) -> T,
    ) -> Vec<usize> {
        let firsts = groups.first_rows.iter().flat_map(|row| row * width..(row + 1) * width);
        let mut best: Vec<usize> = firsts.collect();
        for (at, cell) in present_cells(x, groups, width) {
            let (new, old) = (element(at), element(best[cell]));
            let is_better = if self == Self::Min { new < old } else { new > old };
            if is_better || new.partial_cmp(&new).is_none() || x.nulls.get(best[cell]) {
                best[cell] = at;
            }
        }
        best
    }
}

/// The position of each element of `x` that is not null, and of the result that it belongs to.
fn present_cells(
    x: &Tensor,
    groups: &Membership,
    width: usize,
) -> impl Iterator<Item = (usize, usize)> {
    let cells = groups.of_rows.iter().flat_map(move |group| group * width..(group + 1) * width);
    cells.enumerate().filter(|&(at, _)| !x.nulls.get(at))
}

fn sums<T: Element>(
    x: &Tensor,
    groups: &Membership,
    width: usize,
    add: impl Fn(T, T) -> Option<T>,
) -> Result<Vec<T>> {
    let (mut totals, terms) = (vec![T::default(); groups.count() * width], x.slice::<T>());
    for (at, cell) in present_cells(x, groups, width) {
        totals[cell] = add(totals[cell], terms[at])
            .ok_or_else(|| error!(Data, "a group's sum does not fit in int64; cast to float64"))?;
    }
    Ok(totals)
}

/// A row of `x` is one item of its group's list or, if it is a result already, several.
fn collect(x: &Tensor, groups: &Membership, out: &mut Tensor) {
    let depth = usize::from(x.shape.rank() == out.shape.rank());
    let mut rows: Vec<usize> = (0..x.rows()).collect();
    rows.sort_by_key(|&row| groups.of_rows[row]);
    for members in rows.chunk_by(|&a, &b| groups.of_rows[a] == groups.of_rows[b]) {
        let mut length = 0;
        for &row in members {
            let items = x.shape.descendants(0..depth, row..row + 1);
            length += items.len();
            out.extend_items(x, depth, items);
        }
        out.shape.axes[0].push_length(length);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;
    use crate::Strings;
    use crate::testing::{rows, tensor};

    /// Reduces four rows of the groups a, b, a, b, at once and in two halves, which must agree.
    fn reduce(reduction: Reduction, ty: &str, data: Json) -> Result<Json> {
        let (x, result) = (tensor(ty, data), reduction.output_type(&ty.parse()?)?);
        let run = |x: &Tensor| {
            let keys: Strings = ["a", "b", "a", "b"][..x.rows()].iter().collect();
            reduction.run(x, &Membership::of(&keys), &result)
        };
        let mut halves = run(&x.take_rows(&[0, 1]))?;
        halves.extend_rows(&run(&x.take_rows(&[2, 3]))?, 0..2);
        let whole = rows(&run(&x)?, ty);
        assert_eq!(rows(&run(&halves)?, ty), whole);
        Ok(whole)
    }

    #[test]
    fn nulls_are_skipped_and_nan_spreads() -> Result<()> {
        let reduced = |reduction| {
            reduce(reduction, "float64[2]?", json!([[null, 1], [null, "NaN"], [2, 3], [null, 4]]))
        };
        assert_eq!(reduced(Reduction::Sum)?, json!([[2.0, 4.0], [0.0, "NaN"]]));
        assert_eq!(reduced(Reduction::Min)?, json!([[2.0, 1.0], [null, "NaN"]]));
        assert_eq!(reduced(Reduction::Max)?, json!([[2.0, 3.0], [null, "NaN"]]));
        assert_eq!(reduced(Reduction::First)?, json!([[null, 1.0], [null, "NaN"]]));
        Ok(())
    }

    #[test]
    fn lists_are_collected_whole_and_in_order() -> Result<()> {
        let collected =
            reduce(Reduction::Collect, "string[*]?", json!([["p"], null, [], ["q", "r"]]))?;
        assert_eq!(collected, json!([[["p"], []], [[], ["q", "r"]]]));
        Ok(())
    }

    #[test]
    fn a_sum_of_integers_never_wraps() {
        let error = reduce(Reduction::Sum, "int64", json!([i64::MAX, 0, 1, 0])).unwrap_err();
        assert!(error.message().contains("does not fit in int64"));
    }
}
