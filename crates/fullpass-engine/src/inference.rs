//! Choosing the schema of a job, and starting again when the data shows a guess to be wrong.

use fullpass_core::{ErrorKind, Field, Pipeline, Result};
use fullpass_io::{Nesting, Schema, Survey};

use crate::adaptation::{infer, trace_adapting};
use crate::reading::Reading;
use crate::{Dataset, Dialect, Engine, Inputs, Preprocessing};

impl Engine {
    /// The schema that every record of `data` fits.
    pub fn infer_schema(&self, data: &Dataset, dialect: Dialect) -> Result<Schema> {
        Ok(infer(&self.survey_for(data, dialect)?, dialect))
    }

    /// The schema by which `function` would read `data`, which declares its types, and the columns
    /// that it would read. Only the schema of `data` is looked at.
    #[doc(hidden)]
    pub fn columns_read(
        &self,
        function: &dyn Preprocessing,
        data: &Dataset,
        given: Option<&Schema>,
    ) -> Result<(Schema, Vec<Field>)> {
        let schema = given.map_or_else(|| self.exact_schema(data), |given| Ok(given.clone()))?;
        function.trace(&Inputs::of(&schema)).map(|pipeline| (schema, pipeline.inputs()))
    }

    /// Traces `function` and runs `attempt`. If a value then contradicts a type that was only a
    /// guess, it surveys all the data and tries once more, so there is at most one restart.
    pub(crate) fn with_schema<T>(
        &self,
        function: &dyn Preprocessing,
        data: &Dataset,
        given: Option<&Schema>,
        attempt: impl Fn(&Schema, Pipeline, &Reading<'_>) -> Result<T>,
    ) -> Result<T> {
        let trace = |schema: &Schema| function.trace(&Inputs::of(schema));
        let run = |schema: &Schema, pipeline: Pipeline, is_guess| {
            let reading = Reading::new(
                &data.inputs,
                pipeline.inputs(),
                is_guess,
                self.memory_limit.for_kept_rows(),
            );
            let done = attempt(schema, pipeline, &reading)?;
            data.require_unchanged().map(|()| done)
        };
        let run_with = |schema: &Schema| run(schema, trace(schema)?, false);

        let dialect = function.dialect();
        let run_surveyed = || {
            let (schema, traced) = trace_adapting(function, &mut self.survey_for(data, dialect)?);
            run(&schema, traced?, false)
        };
        let (first, result) = match (given, dialect) {
            (Some(schema), Dialect::Native) => return run_with(schema),
            (Some(schema), Dialect::TensorFlow) => (schema.clone(), run_with(schema)),
            // Whether a column is ever missing decides its class of tensor, so no guess will do.
            (None, Dialect::TensorFlow) => return run_surveyed(),
            (None, Dialect::Native) => {
                let mut sample = self.sample(data)?;
                let mut traced = trace_adapting(function, &mut sample).1;
                if sample.is_guess && is_too_little(&sample, traced.as_ref().ok()) {
                    sample = Survey { is_guess: false, ..self.survey(data)? };
                    traced = trace_adapting(function, &mut sample).1;
                }
                let traced =
                    traced.or_else(|error| self.blanks_as_numbers(error, &mut sample, trace));
                let pipeline =
                    traced.map_err(|error| self.trace_back(error, &sample, data, trace))?;
                let schema = Schema::infer(&sample);
                let result = run(&schema, pipeline, sample.is_guess);
                (schema, result)
            }
        };
        let mismatch = match result {
            Err(error) if error.kind() == ErrorKind::Mismatch => error,
            other => return other,
        };
        // tf.Transform takes a list where the schema's value_count promises at most one value.
        let (wider, traced) = match (self.survey(data), given) {
            (Ok(survey), Some(schema)) => (schema.widen_lists(&survey), None),
            (Ok(mut survey), None) => {
                let (wider, traced) = trace_adapting(function, &mut survey);
                (wider, Some(traced))
            }
            (Err(error), _) if error.kind() == ErrorKind::Interrupted => return Err(error),
            (Err(_), _) => return Err(mismatch),
        };
        if wider == first {
            return Err(mismatch);
        }
        match traced.unwrap_or_else(|| trace(&wider)) {
            Ok(pipeline) => run(&wider, pipeline, false),
            // The value that forced a type the function cannot take is the thing to look at.
            Err(error) => Err(mismatch.with_note(&format!("and with a wider type: {error}"))),
        }
    }
}

/// Whether the function's fate rests on what the sample did not show: the type of a column with
/// no values, or, if tracing failed, a feature that only later tf.Examples may have.
fn is_too_little(sample: &Survey, traced: Option<&Pipeline>) -> bool {
    let used = traced.map(Pipeline::inputs);
    sample.columns.iter().any(|column| match &used {
        Some(used) => column.dtype.is_none() && used.iter().any(|field| field.name == column.name),
        None => column.dtype.is_none() || column.nesting == Nesting::Feature,
    })
}
