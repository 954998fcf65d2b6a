//! A preprocessing function, as the engine sees it.

use std::collections::HashMap;

use fullpass_core::{Error, Explanation, Expr, FittedTransform, Pipeline, Result, bail, no_such};
use fullpass_io::{Feature, FeatureKind, Schema};

/// Which conventions a function expects of a schema that is inferred for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// Every column is optional, and has the type that the file gives it.
    Native,
    /// The schema that TFX would infer, in which a column that is never missing is dense.
    TensorFlow,
}

/// Builds a [`Pipeline`] from a dataset's columns. Any `Fn(&Inputs) -> Result<Pipeline>` is one.
///
/// It is called before any value is computed, and again if an inferred type has to widen.
pub trait Preprocessing {
    /// Says what to compute from `inputs`.
    fn trace(&self, inputs: &Inputs) -> Result<Pipeline>;

    /// The conventions that the function expects.
    fn dialect(&self) -> Dialect {
        Dialect::Native
    }

    /// What sends the function itself to workers, for a graph that calls the user's own code.
    #[doc(hidden)]
    fn code(&self) -> Option<crate::cluster::PackCode> {
        None
    }
}

impl<F: Fn(&Inputs) -> Result<Pipeline>> Preprocessing for F {
    fn trace(&self, inputs: &Inputs) -> Result<Pipeline> {
        self(inputs)
    }
}

/// The columns that a schema offers to a preprocessing function.
pub struct Inputs {
    features: Vec<(String, Result<Feature>)>,
    positions: HashMap<String, usize>,
}

impl Inputs {
    #[doc(hidden)]
    pub fn of(schema: &Schema) -> Self {
        let features = schema.features();
        // Backwards, so that the first of a name wins.
        let positions = features.iter().enumerate().rev().map(|(at, (name, _))| (name.clone(), at));
        Self { positions: positions.collect(), features }
    }

    /// The column called `name`.
    pub fn get(&self, name: &str) -> Result<Expr> {
        match self.find(name) {
            Some(Ok(feature)) => Ok(feature.expr.clone()),
            Some(Err(error)) => Err(Error::new(error.kind(), error.message()).in_column(name)),
            None => bail!(Graph, "{}", no_such("column", name, self.names())),
        }
    }

    /// What TensorFlow would hand over for the column `name`, if it can be read.
    pub(crate) fn kind(&self, name: &str) -> Option<FeatureKind> {
        self.find(name)?.as_ref().ok().map(|feature| feature.kind)
    }

    fn find(&self, name: &str) -> Option<&Result<Feature>> {
        self.positions.get(name).map(|&at| &self.features[at].1)
    }

    /// The name of every column.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.features.iter().map(|(name, _)| name.as_str())
    }

    #[doc(hidden)]
    pub fn features(&self) -> &[(String, Result<Feature>)] {
        &self.features
    }
}

/// Describes the passes, analyzers and outputs of `function`, without reading any data.
pub fn explain(function: &dyn Preprocessing, schema: &Schema) -> Result<Explanation> {
    function.trace(&Inputs::of(schema))?.explain()
}

/// Makes a loaded transform ready to run. If it calls Python functions, which are never saved,
/// they are taken from a new trace of the `function` that it was fitted from.
pub fn bind(transform: &FittedTransform, function: Option<&dyn Preprocessing>) -> Result<()> {
    match (transform.require_functions(), function) {
        (Err(_), Some(function)) => {
            let schema = Schema::parse(&transform.raw_schema().text)?;
            let schema = schema.with_exact(transform.dataset_inputs());
            transform.bind_functions(&function.trace(&Inputs::of(&schema))?)
        }
        (ready, _) => ready,
    }
}
