//! Serialized tf.Examples as columns.
//!
//! An operator has one output, so parsing takes two: the first walks each record once and copies
//! out the wanted features, and the second decodes one of them.

mod find_features;
mod parse_feature;

use self::find_features::FindFeatures;
use self::parse_feature::ParseFeature;
use crate::{Expr, Field, Result};

/// One column for each of `features`, from serialized tf.Examples or tf.SequenceExamples.
///
/// The values are those that reading the same records from a TFRecord file gives. A null record
/// has no features.
pub fn parse_example(records: &Expr, features: &[Field]) -> Result<Vec<Expr>> {
    let found = Expr::apply(FindFeatures { features: features.to_vec() }, &[records])?;
    let parse = |(position, feature): (usize, &Field)| {
        Expr::apply(ParseFeature { position, feature: feature.clone() }, &[&found])
    };
    features.iter().enumerate().map(parse).collect()
}
