//! Choosing the schema of a job, and starting again when the data shows a guess to be wrong.

use std::collections::HashSet;

use fullpass_core::timestamp::WrittenDate;
use fullpass_core::{DType, Error, ErrorKind, Field, Pipeline, Result, Type, catch_panic, error};
use fullpass_io::{ColumnSurvey, InputFormat, Nesting, Schema, Survey};
use rayon::prelude::*;

use crate::adaptation::{infer, trace_adapting};
use crate::cache::Surveys;
use crate::reading::Reading;
use crate::scan::located;
use crate::{Dataset, Dialect, Engine, Inputs, Preprocessing};

/// The most files that a first guess at the types looks into.
const SAMPLED_FILES: usize = 32;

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
            attempt(schema, pipeline, &reading)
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
                let pipeline = traced.map_err(|error| self.trace_back(error, &sample, data))?;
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

    /// A column with no values has no type, and is first taken for text. Where tracing fails on
    /// that with `error`, this takes it for numbers: a bad day's data must not stop a refit.
    fn blanks_as_numbers(
        &self,
        mut error: Error,
        survey: &mut Survey,
        trace: impl Fn(&Schema) -> Result<Pipeline>,
    ) -> Result<Pipeline> {
        let mut retyped = Vec::new();
        while survey.rows > 0 && error.kind() != ErrorKind::Interrupted {
            // An error from a Rust function names no column, so that any may be the cause.
            let message = error.message();
            let is_suspect =
                |name| !message.contains("column '") || message.contains(&format!("'{name}'"));
            let mut blanks = survey.columns.iter_mut().filter(|column| column.dtype.is_none());
            let Some(column) = blanks.find(|column| is_suspect(column.name.clone())) else { break };
            column.dtype = Some(DType::Float64);
            retyped.push(column.name.clone());
            match trace(&Schema::infer(survey)) {
                Ok(pipeline) => {
                    let used = pipeline.inputs().into_iter().map(|field| field.name);
                    for name in used.filter(|name| retyped.contains(name)) {
                        let warning = "has no values to infer a type from, and is read as float64";
                        self.monitor.warn(&format!("column '{name}' {warning}"))?;
                    }
                    return Ok(pipeline);
                }
                Err(next) => error = next,
            }
        }
        Err(error)
    }

    /// Finds the data behind an error in tracing. One stray word makes a column of numbers text,
    /// and a file with no rows gives its columns no types at all.
    fn trace_back(&self, error: Error, sample: &Survey, data: &Dataset) -> Error {
        let has_types = sample.columns.iter().any(|column| column.dtype.is_some());
        if sample.rows == 0 && !sample.is_guess && !has_types {
            return error!(Data, "there are no rows to infer types from");
        }
        let is_named = |name: &str| error.message().contains(&format!("column '{name}'"));
        let mut columns = sample.columns.iter();
        let Some(suspect) =
            columns.find(|c| c.native_dtype() == Some(DType::String) && is_named(&c.name))
        else {
            return error;
        };
        let as_number = Field::new(&suspect.name, Type::scalar(DType::Float64).with_nullable(true));
        // A first value that is nothing like a number only shows the column to be text.
        let is_telling = |stray: &Error| stray.record() > Some(1) || resembles_a_number(stray);
        let reading = Reading::new(&data.inputs, vec![as_number], true, 0);
        match self.check_types(&reading, 0..data.inputs.len()) {
            Err(stray) if stray.kind() == ErrorKind::Mismatch && is_telling(&stray) => {
                stray.with_note(&format!("and as text: {error}"))
            }
            Err(stopped) if stopped.kind() == ErrorKind::Interrupted => stopped,
            _ => error,
        }
    }

    pub(crate) fn sample(&self, data: &Dataset) -> Result<Survey> {
        // Any record of JSON may bring a new column, which no later value would give away.
        if data.inputs.iter().any(|input| input.format() == InputFormat::Json) {
            return self.survey(data);
        }
        let step = data.inputs.len().div_ceil(SAMPLED_FILES).max(1);
        let is_sampled =
            |at: &usize| at.is_multiple_of(step) || data.inputs[*at].format().declares_columns();
        let surveys = Surveys::new(self, &data.inputs)?;
        let (sampled, others): (Vec<_>, Vec<_>) = (0..data.inputs.len()).partition(is_sampled);
        let sample =
            |at| catch_panic(|| surveys.sample(at)).map_err(|e| located(e, &data.inputs[at]));
        let samples: Vec<Result<Survey>> = self.pool.install(|| {
            others.into_par_iter().for_each(|at| surveys.sample_ahead(at));
            sampled.into_par_iter().map(sample).collect()
        });
        let mut all = Survey::default();
        for sample in samples {
            all.merge(sample?);
        }
        all.is_guess |= step > 1;
        Ok(without_null_structs(all))
    }

    fn survey(&self, data: &Dataset) -> Result<Survey> {
        self.survey_for(data, Dialect::Native)
    }

    fn survey_for(&self, data: &Dataset, dialect: Dialect) -> Result<Survey> {
        let (mut all, mut typed) = (Survey::default(), HashSet::new());
        let mut file = 0;
        self.submit(data, None, None)?.survey_files(&data.inputs, |survey| {
            let format = data.inputs[file].format();
            file += 1;
            let is_typed = |column: &&ColumnSurvey| match format {
                InputFormat::Csv => false,
                InputFormat::Json => column.dtype == Some(DType::Bool),
                _ => column.dtype.is_some(),
            };
            typed.extend(survey.columns.iter().filter(is_typed).map(|column| column.name.clone()));
            all.merge(survey);
            Ok(())
        })?;
        for column in all.columns.iter_mut().filter(|column| !typed.contains(&column.name)) {
            // A date that is only ever written as text can be read as text. To TFX, so is a flag.
            column.holds_dates |= column.dtype == Some(DType::Timestamp);
            let is_flag = column.dtype == Some(DType::Bool) && dialect == Dialect::TensorFlow;
            if column.holds_dates || is_flag {
                column.dtype = Some(DType::String);
            }
        }
        Ok(without_null_structs(all))
    }
}

/// Whether the value that a `mismatch` quotes may be meant as a number, as `$5` and `#REF!` are.
fn resembles_a_number(mismatch: &Error) -> bool {
    let value = mismatch.message().split('"').nth(1).unwrap_or_default();
    let first = value.chars().find(|&c| c.is_alphanumeric() || c == '#');
    first.is_some_and(|c| !c.is_alphabetic()) && WrittenDate::parse(value.as_bytes()).is_none()
}

/// Drops a column of nulls that other records show to be a struct, whose fields are the columns.
fn without_null_structs(mut survey: Survey) -> Survey {
    let names = survey.columns.iter().map(|column| &column.name);
    let structs = names.flat_map(|name| name.match_indices('.').map(|(dot, _)| name[..dot].into()));
    let structs: HashSet<String> = structs.collect();
    survey.columns.retain(|column| {
        let is_unreadable = matches!(column.nesting, Nesting::Unsupported(_));
        column.dtype.is_some() || is_unreadable || !structs.contains(&column.name)
    });
    survey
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
