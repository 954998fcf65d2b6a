//! The files of one table, opened together.

use std::sync::Arc;

use fullpass_core::{Result, error};

use super::completed::complete;
use super::{open, resolve};
use crate::storage::Location;
use crate::{Input, InputFormat, ReadOptions};

/// A reader for each file that `patterns` name.
pub fn open_all(patterns: &[String], options: &ReadOptions) -> Result<Vec<Arc<dyn Input>>> {
    let inputs = Location::map_each(&resolve(patterns)?, |file| open(file, options))?;
    refuse_notes(&inputs)?;
    Ok(complete(inputs, patterns))
}

/// Tools leave notes in JSON beside their data, each of which would read as a row of nulls.
fn refuse_notes(inputs: &[Arc<dyn Input>]) -> Result<()> {
    let is_suspect = |input: &&Arc<dyn Input>| {
        input.format() == InputFormat::Json && input.name().is_some_and(|n| n.ends_with(".json"))
    };
    let (suspects, others): (Vec<_>, Vec<_>) = inputs.iter().partition(is_suspect);
    let data = others.into_iter().max_by_key(|input| input.size());
    // A file that cannot be sampled is reported when it is read.
    let Some(Ok(data)) = data.filter(|_| !suspects.is_empty()).map(|input| input.sample()) else {
        return Ok(());
    };
    for suspect in suspects {
        let Ok(own) = suspect.sample() else { continue };
        let is_shared = |name: &str| data.columns.iter().any(|column| column.name == name);
        if own.rows > 0
            && !data.columns.is_empty()
            && !own.columns.iter().any(|column| is_shared(&column.name))
        {
            let error = error!(
                Data,
                "this file has no column in common with the data beside it; name the data files \
                 with a glob, such as *.parquet"
            );
            return Err(error.in_file(suspect.name().unwrap_or_default()));
        }
    }
    Ok(())
}
