//! Infers the type of each column from its values.

use std::collections::HashSet;

use fullpass_core::{DType, Result};

use super::cell::Cell;
use super::digits;
use super::header::Header;
use super::records::Records;
use crate::survey::widen_dtype;
use crate::{ColumnSurvey, Survey};

/// Surveys the records in `text`. A column with no name is left out, as is a name's second use.
pub(super) fn survey(text: &[u8], header: &Header) -> Result<Survey> {
    let mut seen = HashSet::from([""]);
    let named = header.names.iter().enumerate().filter(|(_, name)| seen.insert(name));
    let mut tallies: Vec<_> = named.map(|(position, _)| (position, Tally::default())).collect();
    let mut records = Records::new(text, header.dialect, header.names.len());
    while records.advance()? {
        tallies.iter_mut().for_each(|(position, tally)| tally.add(&records, *position));
    }
    let columns = tallies.into_iter().map(|(position, tally)| ColumnSurvey {
        name: header.names[position].clone(),
        dtype: tally.dtype,
        is_zero_padded: tally.is_zero_padded,
        present: tally.values + if tally.dtype == Some(DType::String) { tally.markers } else { 0 },
        ..ColumnSurvey::default()
    });
    Ok(Survey { rows: records.first_row as u64, is_guess: false, columns: columns.collect() })
}

#[derive(Default)]
struct Tally {
    dtype: Option<DType>,
    is_zero_padded: bool,
    values: u64,
    /// Fields such as `NA`, which are values only if the column turns out to be text.
    markers: u64,
}

impl Tally {
    fn add(&mut self, records: &Records<'_>, position: usize) {
        let (text, dialect) = (records.text, records.dialect);
        for field in records.column(position) {
            let bytes = dialect.unspaced(&text[field.clone()]);
            let fits = match (self.dtype, dialect.decimal_mark) {
                _ if bytes.is_empty() => continue,
                (Some(DType::String), _) => true,
                (Some(DType::Int64), _) => digits::integer(text, field).is_some(),
                (Some(DType::Float64), Some(mark)) => {
                    digits::decimal::<f64>(text, field, mark).is_some()
                }
                _ => false,
            };
            if !fits {
                let cell = Cell::new(bytes, dialect);
                self.is_zero_padded |= cell.is_zero_padded();
                let Some(dtype) = cell.dtype() else {
                    self.markers += 1;
                    continue;
                };
                self.dtype = Some(widen_dtype(self.dtype.unwrap_or(dtype), dtype));
            }
            self.values += 1;
        }
    }
}
