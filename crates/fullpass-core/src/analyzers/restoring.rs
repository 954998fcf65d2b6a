//! Checks on a state that is read from a cache, whose checksums anyone can make right.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

/// More values than any dataset has, and few enough for the counts of many files to be added.
const MAX_COUNT: u64 = 1 << 48;

/// Deserializes a value, and refuses it unless it `is_sound`.
pub(super) fn sound<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
    is_sound: impl FnOnce(&T) -> bool,
) -> Result<T, D::Error> {
    Some(T::deserialize(deserializer)?).filter(is_sound).ok_or_else(|| Error::custom("unsound"))
}

/// Deserializes a number of values.
pub(super) fn count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    sound(deserializer, |&count| is_count(count))
}

pub(super) fn is_count(count: impl TryInto<u64>) -> bool {
    count.try_into().is_ok_and(|count| count <= MAX_COUNT)
}

/// Adds the counts of one key, of which there are too many to check each.
pub(super) fn add_count(count: &mut u64, later: u64) {
    *count = count.saturating_add(later);
}

/// Whether two states' parameters have the same bits.
pub(super) fn same<T: Serialize>(own: T, saved: T) -> bool {
    postcard::to_stdvec(&own) == postcard::to_stdvec(&saved)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::analyzers::*;
    use crate::graph::AnyAccumulator;
    use crate::plan::{Fit, PlannedAnalyzer};
    use crate::testing::Table;
    use crate::{ErrorKind, Expr, Pipeline, Result};

    /// Analyzers with every kind of state, and the bytes of each after a few rows.
    fn states() -> Result<Vec<(PlannedAnalyzer, Vec<u8>)>> {
        let mut table = Table::default();
        let x = table.column("float32", json!([1, 2, 4]));
        let n = table.column("int64", json!([0, 1, 1]));
        let ids = table.column("int64[2]", json!([[0, 1], [1, 1], [1, 0]]));
        let elementwise = StrataOptions { elementwise: true, ..StrataOptions::default() };
        let adjusted = InformationOptions { adjusted: true, ..InformationOptions::default() };
        let results = [
            size(&x)?,
            sum(&n)?,
            min(&n)?,
            mean(&x)?,
            median(&x)?,
            mode(&n)?,
            quantiles(&x, 3, None, None)?,
            tukey_parameters(&x)?[0].clone(),
            sum_by(&Strata::new(&ids, Some(&n), elementwise)?)?.value(),
            pca(&ids, None, None)?,
            count_documents(&ids, &Expr::literal(2)?)?[0].clone(),
            token_counts(&n, None, Pruning::default())?.tokens,
            token_information(&n, &n, None, adjusted, Pruning::default())?.tokens,
        ];
        let mut pipeline = Pipeline::default();
        for (at, result) in results.iter().enumerate() {
            pipeline.output(&at.to_string(), result)?;
        }
        let analyzers = Fit::new(pipeline)?.next_pass()?.unwrap().analyzers;
        let filled = |analyzer: PlannedAnalyzer| {
            let (inputs, mut state) =
                (table.run(analyzer.node().inputs(), 0..3)?, analyzer.start()?);
            state.update_any(&inputs.iter().collect::<Vec<_>>())?;
            Ok((analyzer, state.to_bytes()?))
        };
        analyzers.into_iter().map(filled).collect()
    }

    fn restored(analyzer: &PlannedAnalyzer, bytes: &[u8]) -> Result<Box<dyn AnyAccumulator>> {
        let mut state = analyzer.start()?;
        state.restore_bytes(bytes).map(|()| state)
    }

    #[test]
    fn a_state_of_another_analyzer_is_refused() -> Result<()> {
        let mut table = Table::default();
        let x = table.column("float32[2]", json!([[1, 2]]));
        let y = table.column("int64[3]", json!([[1, 2, 3]]));
        let alone = |result: Expr| -> Result<PlannedAnalyzer> {
            let pipeline = Pipeline::default().output("result", &result)?.clone();
            Ok(Fit::new(pipeline)?.next_pass()?.unwrap().analyzers.remove(0))
        };
        for [own, other] in [
            [sum(&x)?, sum(&y)?],
            [mode(&x)?, mode(&y)?],
            [covariance(&x, None)?, covariance(&y, None)?],
            [quantiles(&x, 2, None, None)?, quantiles(&x, 3, None, None)?],
        ] {
            let bytes = alone(other)?.start()?.to_bytes()?;
            assert_eq!(restored(&alone(own)?, &bytes).err().unwrap().kind(), ErrorKind::Data);
        }
        Ok(())
    }

    /// In place of each byte go small numbers, and the largest that a count or a size can be.
    #[test]
    fn no_forged_number_in_a_state_panics_hangs_or_takes_all_memory() -> Result<()> {
        let largest = postcard::to_stdvec(&u64::MAX).unwrap();
        for (analyzer, bytes) in states()? {
            analyzer.finish(restored(&analyzer, &bytes)?)?;
            for at in 0..bytes.len() {
                for forged in [&[0][..], &[1], &[9], &[0xff], &largest] {
                    let forged = [&bytes[..at], forged, &bytes[at + 1..]].concat();
                    let finished = restored(&analyzer, &forged).and_then(|mut state| {
                        state.merge_bytes(&forged)?;
                        state.merge_bytes(&bytes)?;
                        analyzer.finish(state)
                    });
                    assert!(finished.err().is_none_or(|error| error.kind() == ErrorKind::Data));
                }
            }
        }
        Ok(())
    }

    #[test]
    fn a_sketch_that_could_never_be_thinned_is_refused() {
        let sketch = |capacity: usize, weight: f64| {
            let saved = (capacity, vec![vec![(7_i64, weight)]], Vec::<u8>::new());
            postcard::from_bytes::<sketch::Sketch>(&postcard::to_stdvec(&saved).unwrap()).is_ok()
        };
        assert!(sketch(64, 1.0) && !sketch(0, 1.0) && !sketch(64, -1.0) && !sketch(64, f64::NAN));
    }
}
