//! The smallest and largest value.

use serde::{Deserialize, Serialize};

use super::number::{Number, push_float, push_key};
use super::operand::{LANES, check_scale};
use super::restoring;
use super::strata::{Statistic, Strata, Summary, stratified};
use crate::graph::{Merging, Node};
use crate::{DType, Expr, Result, Type, Values};

/// What NaN and the infinities do to an analyzer's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NonFinite {
    /// They count, so one NaN makes the result NaN.
    Include,
    /// They are left out, with a warning.
    Skip,
}

/// The smallest and largest element of `x` in the whole dataset. With no elements, they are the
/// largest value of the dtype and its negative (or 0, if it is unsigned).
pub fn extrema(x: &Expr, non_finite: NonFinite) -> Result<[Expr; 2]> {
    Ok(extrema_by(&Strata::whole(x)?, non_finite)?.values)
}

/// The [`extrema`] of each stratum.
pub fn extrema_by(strata: &Strata, non_finite: NonFinite) -> Result<Summary<2>> {
    let is_float = strata.column().dtype().is_float();
    strata.fit(Extrema { non_finite: if is_float { non_finite } else { NonFinite::Include } }, None)
}

/// The smallest element of `x` in the whole dataset, or NaN if any is.
pub fn min(x: &Expr) -> Result<Expr> {
    extrema(x, NonFinite::Include).map(|[min, _]| min)
}

/// The largest element of `x` in the whole dataset, or NaN if any is.
pub fn max(x: &Expr) -> Result<Expr> {
    extrema(x, NonFinite::Include).map(|[_, max]| max)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Extrema {
    non_finite: NonFinite,
}

stratified!(Extrema, "extrema");

#[derive(Serialize, Deserialize)]
struct Bounds {
    /// The [keys](Number::key) of the extremes, so that the order of rows cannot choose between 0
    /// and -0. Until there is a number, the first is above the second.
    keys: [i64; 2],
    /// How many numbers were NaN, or were skipped.
    #[serde(deserialize_with = "restoring::count")]
    others: u64,
}

#[inline]
fn widen<T: PartialOrd>([min, max]: [T; 2], [low, high]: [T; 2]) -> [T; 2] {
    [if low < min { low } else { min }, if high > max { high } else { max }]
}

impl Statistic for Extrema {
    type Cell = Bounds;

    const OUTPUT_NAMES: &'static [&'static str] = &["min", "max"];

    fn check(&self, x: &Node) -> Result<()> {
        check_scale("min or max", x)
    }

    fn outputs(&self, dtype: DType) -> Vec<Type> {
        vec![Type::scalar(dtype); 2]
    }

    fn merging(&self, _: DType) -> Merging {
        Merging::Exact
    }

    fn empty(&self) -> Bounds {
        Bounds { keys: [i64::MAX, i64::MIN], others: 0 }
    }

    fn add<T: Number>(&self, bounds: &mut Bounds, values: &[T], _: Option<&[f64]>) {
        let mut include = |value: &T| match value.key() {
            Some(key) if self.non_finite == NonFinite::Include || value.is_finite() => {
                bounds.keys = widen(bounds.keys, [key.into(); 2]);
            }
            _ => bounds.others += 1,
        };
        let all_finite = values.iter().fold(true, |all, value| all & value.is_finite());
        let (blocks, rest) =
            if all_finite { values.as_chunks::<LANES>() } else { (&[][..], values) };
        if let Some(&first) = blocks.first() {
            let (mut lows, mut highs) = (first, first);
            for block in blocks {
                for lane in 0..LANES {
                    [lows[lane], highs[lane]] = widen([lows[lane], highs[lane]], [block[lane]; 2]);
                }
            }
            lows.iter().chain(&highs).for_each(&mut include);
        }
        rest.iter().for_each(include);
    }

    fn merge(&self, bounds: &mut Bounds, later: Bounds) {
        bounds.keys = widen(bounds.keys, later.keys);
        bounds.others += later.others;
    }

    fn finish(&self, bounds: Bounds, dtype: DType, outputs: &mut [Values]) -> Result<()> {
        let (lowest, highest) = dtype.integer_range().into_inner();
        let is_nan = dtype.is_float() && self.non_finite == NonFinite::Include && bounds.others > 0;
        for (side, output) in outputs.iter_mut().enumerate() {
            match (self.is_unfitted(&bounds), dtype.is_float()) {
                _ if is_nan => push_float(output, f64::NAN),
                (false, _) => push_key(output, bounds.keys[side]),
                (true, true) => push_float(output, [f64::INFINITY, f64::NEG_INFINITY][side]),
                (true, false) => push_key(output, [highest, lowest.max(-highest)][side]),
            }
        }
        Ok(())
    }

    fn is_unfitted(&self, bounds: &Bounds) -> bool {
        bounds.keys[0] > bounds.keys[1] && bounds.others == self.skipped(bounds)
    }

    fn skipped(&self, bounds: &Bounds) -> u64 {
        if self.non_finite == NonFinite::Skip { bounds.others } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn nan_spreads_unless_it_is_skipped() {
        let mut table = Table::default();
        let x =
            table.column("float32[*]?", json!([[3, 9, 4, 1, 5, 2, 6, 8, 7], ["NaN", null, "inf"]]));
        table.check(min(&x), json!("NaN"));
        table.check(max(&x), json!("NaN"));
        let [low, high] = extrema(&x, NonFinite::Skip).unwrap();
        table.check(Ok(low), json!(1.0));
        table.check(Ok(high), json!(9.0));
    }

    #[test]
    fn integers_reach_their_true_extremes() {
        let mut table = Table::default();
        let n = table.column("int64", json!([i64::MIN, i64::MIN]));
        let none = table.column("int64?", json!([null, null]));
        table.check(min(&n), json!(i64::MIN));
        table.check(max(&n), json!(i64::MIN));
        table.check(min(&none), json!(i64::MAX));
        table.check(max(&none), json!(-i64::MAX));
    }
}
