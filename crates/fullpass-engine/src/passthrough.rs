//! Raw columns that are written beside a transform's outputs, and are no part of it.

use fullpass_core::{Expr, Field, Node, Pipeline, Result, bail, no_such};
use fullpass_io::Schema;

use crate::{Dataset, Dialect, Engine, Inputs};

impl Engine {
    /// The pipeline whose outputs are the raw columns `names`.
    ///
    /// A column has the type that the transform reads it as, if it is among `read`; or else that
    /// of `schema`; or else the one that holds all its values in `data` as they are.
    pub(crate) fn passthrough(
        &self,
        names: &[String],
        read: &[Field],
        schema: Option<&Schema>,
        data: &Dataset,
    ) -> Result<Pipeline> {
        let (mut pipeline, mut inferred) = (Pipeline::default(), None);
        let known = schema.filter(|_| !names.is_empty()).map(Inputs::of);
        let has = |inputs: &Inputs, name: &str| inputs.names().any(|known| known == name);
        for (_, name) in names.iter().enumerate().filter(|(at, name)| !names[..*at].contains(name))
        {
            let column: Expr = if let Some(field) = read.iter().find(|field| field.name == *name) {
                Node::input(field)?.into()
            } else if let Some(inputs) = known.as_ref().filter(|inputs| has(inputs, name)) {
                inputs.get(name)?
            } else {
                let inputs = match &mut inferred {
                    Some(inputs) => inputs,
                    none => none.insert(Inputs::of(&self.exact_schema(data)?)),
                };
                if !has(inputs, name) {
                    bail!(Usage, "--passthrough: {}", no_such("column", name, inputs.names()));
                }
                inputs.get(name)?
            };
            pipeline.output(name, &column)?;
        }
        Ok(pipeline)
    }

    /// Reads all of `data` only if its files do not declare their types.
    pub(crate) fn exact_schema(&self, data: &Dataset) -> Result<Schema> {
        match self.sample(data)? {
            sample if sample.is_guess => self.infer_schema(data, Dialect::Native),
            sample => Ok(Schema::infer(&sample)),
        }
    }
}
