//! The outputs as a trainer knows them: by the names that the function gave.

use super::{FittedTransform, Parts};
use crate::graph::Grain;
use crate::{Layout, Output, Result, bail, error, no_such};

impl FittedTransform {
    /// The same transform, giving only the outputs `features`, in that order.
    #[doc(hidden)]
    pub fn select(&self, features: &[String]) -> Result<Self> {
        let mut parts = self.0.parts.clone();
        let mut kept = Vec::new();
        for (at, name) in features.iter().enumerate() {
            if features[..at].contains(name) {
                bail!(Usage, "'{name}' is asked for twice");
            }
            self.feature(name)?;
            let columns = parts.outputs.iter().zip(&parts.nodes);
            let columns = columns.filter(|(output, _)| output.feature() == name);
            kept.extend(columns.map(|(output, node)| (output.clone(), node.clone())));
        }
        (parts.outputs, parts.nodes) = kept.into_iter().unzip();
        if Grain::of(&parts.nodes)?.is_grouped() != self.is_grouped() {
            bail!(Usage, "constants alone have no groups; ask for an output of the groups too");
        }
        Self::compile(parts)
    }

    /// The same transform, dropping no row of a dataset.
    #[doc(hidden)]
    pub fn unfiltered(&self) -> Result<Self> {
        match self.filters() {
            [] => Ok(self.clone()),
            _ => Self::compile(Parts { filters: Vec::new(), ..self.0.parts.clone() }),
        }
    }

    /// The smallest and the largest id that the output `feature` can hold.
    pub fn ids(&self, feature: &str) -> Result<[i64; 2]> {
        self.feature(feature)?.ids.ok_or_else(|| {
            error!(
                Usage,
                "output '{feature}' has no known range of ids, as those of a vocabulary, buckets \
                 or a hash have"
            )
        })
    }

    /// The column with the values of the output `name`.
    fn feature(&self, name: &str) -> Result<&Output> {
        let is_values = |output: &&Output| !matches!(output.layout, Layout::SparseIndices { .. });
        let features = || self.outputs().iter().filter(is_values);
        let found = features().find(|output| output.feature() == name);
        found.ok_or_else(|| {
            error!(Usage, "{}", no_such("output", name, features().map(Output::feature)))
        })
    }
}
