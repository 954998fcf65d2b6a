//! Letting a function settle what a CSV file leaves open.
//!
//! A header's letter case means nothing, and a column of dates is also a column of text. So where
//! tracing fails on either, the other reading is tried. No data is read for this.

use std::collections::HashSet;

use fullpass_core::{Error, Pipeline, Result};
use fullpass_io::{ColumnSurvey, Schema, Survey};

use crate::{Dialect, Inputs, Preprocessing};

/// Traces `function` with the schema of `survey`, whose columns are changed to suit it.
pub fn trace_adapting(
    function: &dyn Preprocessing,
    survey: &mut Survey,
) -> (Schema, Result<Pipeline>) {
    let dialect = function.dialect();
    let (mut renamed, mut as_timestamp) = (HashSet::new(), None);
    loop {
        let schema = infer(survey, dialect);
        let error = match function.trace(&Inputs::of(&schema)) {
            Ok(pipeline) if leave_unused_dates(survey, &pipeline) => {
                return (infer(survey, dialect), Ok(pipeline));
            }
            Ok(pipeline) => return (schema, Ok(pipeline)),
            Err(error) => error,
        };
        if rename(survey, summary(&error), &mut renamed) {
            continue;
        }
        if dialect == Dialect::Native && read_dates_as_text(survey, &error) {
            as_timestamp = Some(error);
            continue;
        }
        // If text will not do either, the complaint about the timestamp is the one to show.
        let is_about_text = summary(&error).contains("string");
        return (schema, Err(as_timestamp.filter(|_| is_about_text).unwrap_or(error)));
    }
}

/// The schema that a function of this dialect expects of the surveyed data.
pub fn infer(survey: &Survey, dialect: Dialect) -> Schema {
    match dialect {
        Dialect::Native => Schema::infer(survey),
        Dialect::TensorFlow => Schema::infer_as_tfx(survey),
    }
}

/// An error's message without the user's lines, which may name other columns.
fn summary(error: &Error) -> &str {
    error.message().lines().next().unwrap_or_default()
}

/// Gives a column the letter case in which `message` asks for it, at most once.
fn rename(survey: &mut Survey, message: &str, renamed: &mut HashSet<usize>) -> bool {
    message.split('\'').skip(1).step_by(2).any(|wanted| {
        let is_meant = |column: &ColumnSurvey| {
            column.ignores_case
                && column.name != wanted
                && column.name.to_lowercase() == wanted.to_lowercase()
        };
        let position = survey.columns.iter().position(is_meant).filter(|&at| renamed.insert(at));
        position.inspect(|&at| survey.columns[at].name = wanted.to_owned()).is_some()
    })
}

/// If `error` refuses a timestamp, turns the dates that it names to text, or else all dates.
fn read_dates_as_text(survey: &mut Survey, error: &Error) -> bool {
    if !summary(error).contains("timestamp") {
        return false;
    }
    let dates = survey.columns.iter_mut().filter(|column| column.holds_dates);
    let (named, others): (Vec<_>, Vec<_>) =
        dates.partition(|column| error.columns().contains(&column.name));
    make_text(if named.is_empty() { others } else { named })
}

/// Dates that the function does not use stay as they are written, so they cannot be ambiguous.
fn leave_unused_dates(survey: &mut Survey, pipeline: &Pipeline) -> bool {
    let mut dates: Vec<_> = survey.columns.iter_mut().filter(|c| c.holds_dates).collect();
    if !dates.is_empty() {
        let used: HashSet<String> = pipeline.inputs().into_iter().map(|f| f.name).collect();
        dates.retain(|column| !used.contains(&column.name));
    }
    make_text(dates)
}

fn make_text(mut dates: Vec<&mut ColumnSurvey>) -> bool {
    dates.iter_mut().for_each(|column| column.holds_dates = false);
    !dates.is_empty()
}
