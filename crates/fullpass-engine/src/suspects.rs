//! Finding the column whose inferred type made a trace fail.

use fullpass_core::timestamp::WrittenDate;
use fullpass_core::{DType, Error, ErrorKind, Field, Pipeline, Result, Type, error};
use fullpass_io::{Schema, Survey};

use crate::reading::Reading;
use crate::{Dataset, Engine};

impl Engine {
    /// A column with no values has no type, and is first taken for text. Where tracing fails on
    /// that with `error`, this takes it for numbers: a bad day's data must not stop a refit.
    pub(crate) fn blanks_as_numbers(
        &self,
        mut error: Error,
        survey: &mut Survey,
        trace: impl Fn(&Schema) -> Result<Pipeline>,
    ) -> Result<Pipeline> {
        let mut retyped = Vec::new();
        while survey.rows > 0 && error.kind() != ErrorKind::Interrupted {
            // An error from a Rust function names no column, so that any may be the cause.
            let is_suspect =
                |name: &String| error.columns().is_empty() || error.columns().contains(name);
            let mut blanks = survey.columns.iter_mut().filter(|column| column.dtype.is_none());
            let Some(column) = blanks.find(|column| is_suspect(&column.name)) else { break };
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
    pub(crate) fn trace_back(
        &self,
        error: Error,
        sample: &Survey,
        data: &Dataset,
        trace: impl Fn(&Schema) -> Result<Pipeline>,
    ) -> Error {
        let has_types = sample.columns.iter().any(|column| column.dtype.is_some());
        if sample.rows == 0 && !sample.is_guess && !has_types {
            return error!(Data, "there are no rows to infer types from");
        }
        let Some(suspects) = meant_as_numbers(&error, sample, trace) else { return error };
        let number = Type::scalar(DType::Float64).with_nullable(true);
        let as_numbers = suspects.iter().map(|name| Field::new(name, number.clone()));
        // A first value that is nothing like a number only shows the column to be text.
        let is_telling = |stray: &Error| stray.record() > Some(1) || resembles_a_number(stray);
        let reading = Reading::new(&data.inputs, as_numbers.collect(), true, 0);
        match self.check_types(&reading, 0..data.inputs.len()) {
            Err(stray) if stray.kind() == ErrorKind::Mismatch && is_telling(&stray) => {
                stray.with_note(&format!("and as text: {error}"))
            }
            Err(stopped) if stopped.kind() == ErrorKind::Interrupted => stopped,
            _ => error,
        }
    }
}

/// Those of the text columns that `error` names which, as numbers, would get the trace past it.
fn meant_as_numbers(
    error: &Error,
    sample: &Survey,
    trace: impl Fn(&Schema) -> Result<Pipeline>,
) -> Option<Vec<String>> {
    let texts = sample.columns.iter().filter(|column| column.native_dtype() == Some(DType::String));
    let named: Vec<String> =
        texts.map(|column| column.name.clone()).filter(|n| error.columns().contains(n)).collect();
    let is_cure = |names: &&[String]| {
        let mut retyped = sample.clone();
        for column in retyped.columns.iter_mut().filter(|column| names.contains(&column.name)) {
            (column.dtype, column.is_zero_padded) = (Some(DType::Float64), false);
        }
        let next = trace(&Schema::infer(&retyped)).err();
        next.is_none_or(|next| !next.columns().iter().any(|name| names.contains(name)))
    };
    let together = (named.len() > 1).then_some(&named[..]);
    named.chunks(1).chain(together).find(is_cure).map(<[String]>::to_vec)
}

/// Whether the value that a `mismatch` quotes may be meant as a number, as `$5` and `#REF!` are.
fn resembles_a_number(mismatch: &Error) -> bool {
    let value = mismatch.message().split('"').nth(1).unwrap_or_default();
    let first = value.chars().find(|&c| c.is_alphanumeric() || c == '#');
    first.is_some_and(|c| !c.is_alphabetic()) && WrittenDate::parse(value.as_bytes()).is_none()
}
