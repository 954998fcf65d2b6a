//! The smallest and largest value.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::operand::{LANES, check_numbers, numbers, present, warning};
use crate::graph::{Accumulator, Analyzer, AnyAccumulator, Merging, Node, operands};
use crate::{Element, Expr, Result, Storage, Tensor, Type, Values};

/// What NaN and the infinities do to an analyzer's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NonFinite {
    /// They count, so one NaN makes the result NaN.
    Include,
    /// They are left out, with a warning.
    Skip,
}

/// The smallest and largest element of `x` in the whole dataset. With no elements, they are the
/// largest value of the dtype and its negative (or 0, if it is unsigned).
pub fn extrema(x: &Expr, non_finite: NonFinite) -> Result<[Expr; 2]> {
    let non_finite = if x.dtype().is_float() { non_finite } else { NonFinite::Include };
    Expr::analyze(Extrema { non_finite }, &[&numbers(x)?])
}

/// The smallest element of `x` in the whole dataset, or NaN if any is.
pub fn min(x: &Expr) -> Result<Expr> {
    extrema(x, NonFinite::Include).map(|[min, _]| min)
}

/// The largest element of `x` in the whole dataset, or NaN if any is.
pub fn max(x: &Expr) -> Result<Expr> {
    extrema(x, NonFinite::Include).map(|[_, max]| max)
}

#[derive(Debug, Serialize, Deserialize)]
struct Extrema {
    non_finite: NonFinite,
}

#[typetag::serde(name = "extrema")]
impl Analyzer for Extrema {
    fn output_types(&self, inputs: &[Node]) -> Result<Vec<Type>> {
        let [x] = operands(inputs)?;
        check_numbers("min or max", x)?;
        Ok(vec![Type::scalar(x.dtype()); 2])
    }

    fn output_names(&self) -> &'static [&'static str] {
        &["min", "max"]
    }

    fn accumulator(&self, inputs: &[Node]) -> Result<Box<dyn AnyAccumulator>> {
        let (lowest, highest) = inputs[0].dtype().integer_range().into_inner();
        Ok(match inputs[0].dtype().storage() {
            Storage::F32 => State::empty(self.non_finite, [f32::INFINITY, f32::NEG_INFINITY]),
            Storage::F64 => State::empty(self.non_finite, [f64::INFINITY, f64::NEG_INFINITY]),
            _ => State::empty(self.non_finite, [highest, lowest.max(-highest)]),
        })
    }

    fn merging(&self, _: &[Node]) -> Merging {
        Merging::Exact
    }
}

trait Number: Element + Serialize + DeserializeOwned {
    fn is_finite(self) -> bool;

    /// The one spelling of this value, so that the order of rows cannot choose between 0 and -0
    /// or between two NaNs.
    fn canonical(self) -> Self;
}

impl Number for i64 {
    fn is_finite(self) -> bool {
        true
    }

    fn canonical(self) -> Self {
        self
    }
}

macro_rules! float_numbers {
    ($($float:ty),+) => {$(
        impl Number for $float {
            #[inline]
            fn is_finite(self) -> bool {
                self.abs() < Self::INFINITY
            }

            fn canonical(self) -> Self {
                if self.is_nan() { Self::NAN } else { self + 0.0 }
            }
        }
    )+};
}

float_numbers!(f32, f64);

#[derive(Serialize, Deserialize)]
struct State<T> {
    non_finite: NonFinite,
    bounds: [T; 2],
    used: u64,
    skipped: u64,
}

impl<T: Number> State<T>
where
    Values: From<Vec<T>>,
{
    fn empty(non_finite: NonFinite, bounds: [T; 2]) -> Box<dyn AnyAccumulator> {
        Box::new(Self { non_finite, bounds, used: 0, skipped: 0 })
    }

    fn include(&mut self, bounds: [T; 2], count: u64) {
        let is_nan = |value: T| value.partial_cmp(&value).is_none();
        if count > 0 && (self.used == 0 || is_nan(bounds[0])) {
            self.bounds = bounds;
        } else if count > 0 {
            self.bounds = widen(self.bounds, bounds);
        }
        self.used += count;
    }
}

/// A NaN in `bounds` stays, since nothing compares with it.
#[inline]
fn widen<T: PartialOrd>([min, max]: [T; 2], [low, high]: [T; 2]) -> [T; 2] {
    [if low < min { low } else { min }, if high > max { high } else { max }]
}

impl<T: Number> Accumulator for State<T>
where
    Values: From<Vec<T>>,
{
    fn update(&mut self, inputs: &[&Tensor]) -> Result<()> {
        let values = present::<T>(inputs[0]);
        let all_finite = values.iter().fold(true, |all, value| all & value.is_finite());
        let (blocks, rest) =
            if all_finite { values.as_chunks::<LANES>() } else { (&[][..], &*values) };
        if let Some(&first) = blocks.first() {
            let (mut lows, mut highs) = (first, first);
            for block in blocks {
                for lane in 0..LANES {
                    [lows[lane], highs[lane]] = widen([lows[lane], highs[lane]], [block[lane]; 2]);
                }
            }
            (0..LANES)
                .for_each(|lane| self.include([lows[lane], highs[lane]], blocks.len() as u64));
        }
        for &value in rest {
            match self.non_finite {
                NonFinite::Skip if !value.is_finite() => self.skipped += 1,
                _ => self.include([value; 2], 1),
            }
        }
        Ok(())
    }

    fn merge(&mut self, later: Self) -> Result<()> {
        self.include(later.bounds, later.used);
        self.skipped += later.skipped;
        Ok(())
    }

    fn finish(self) -> Result<Vec<Tensor>> {
        Ok(self.bounds.map(|bound| Tensor::scalars(vec![bound.canonical()])).into())
    }

    fn memory(&self) -> usize {
        size_of::<Self>()
    }

    fn warning(&self) -> Option<String> {
        warning(self.used, self.skipped)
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
