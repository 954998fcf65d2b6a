//! Plain reading, which is a transform that passes its inputs on.

use fullpass_core::{FittedTransform, Pipeline, Result, bail};
use fullpass_io::{FeatureKind, Schema, schema_beside};

use crate::fit::Fitting;
use crate::reading::Afterwards;
use crate::{Dataset, Engine, Inputs};

impl Engine {
    /// The transform that gives `columns` of `data`, by default all, as they are.
    ///
    /// Without a `schema`, a transformed split has the one that is beside it, and any other data
    /// the one that is inferred.
    #[doc(hidden)]
    pub fn select(
        &self,
        data: &Dataset,
        schema: Option<&Schema>,
        columns: Option<&[String]>,
    ) -> Result<FittedTransform> {
        let beside = if schema.is_none() { schema_beside(&data.inputs)? } else { None };
        let Some((written, outputs)) = beside else {
            return self.pass_on(data, schema, columns);
        };
        let is_output = |name: &String| outputs.contains(name);
        if columns.is_some_and(|columns| columns.iter().all(is_output)) {
            return self.pass_on(data, Some(&written), columns);
        }
        // The files may also hold columns that were passed through, and are listed nowhere.
        let declared = written.column_names();
        let found = self.sample(data)?.columns.into_iter().map(|column| column.name);
        let (shared, others): (Vec<_>, Vec<_>) = found.partition(|name| declared.contains(name));
        if shared.is_empty() && !others.is_empty() {
            // They are being read as something else, such as raw records.
            return self.pass_on(data, None, columns);
        }
        let own = self.pass_on(data, Some(&written), Some(&outputs))?;
        let all = own.with_passthrough(&self.passthrough(&others, &[], None, data)?)?;
        columns.map_or(Ok(all.clone()), |columns| all.select(columns))
    }

    fn pass_on(
        &self,
        data: &Dataset,
        schema: Option<&Schema>,
        columns: Option<&[String]>,
    ) -> Result<FittedTransform> {
        let function = |inputs: &Inputs| {
            let all = || inputs.names().map(str::to_owned).collect();
            let names: Vec<String> = columns.map_or_else(all, <[String]>::to_vec);
            if names.is_empty() {
                bail!(Schema, "there are no columns to read");
            }
            let mut pipeline = Pipeline::default();
            for name in names {
                let column = inputs.get(&name)?;
                match inputs.kind(&name) {
                    Some(FeatureKind::Ragged) => pipeline.ragged_output(&name, &column)?,
                    _ => pipeline.output(&name, &column)?,
                };
            }
            Ok(pipeline)
        };
        self.with_schema(&function, data, schema, |schema, pipeline, reading| {
            let (splits, afterwards) = (&[data.inputs.len()], Afterwards::Done);
            let fitting = Fitting { pipeline: &pipeline, schema, reading, splits, afterwards };
            Ok(self.fit(fitting)?.transform)
        })
    }
}
