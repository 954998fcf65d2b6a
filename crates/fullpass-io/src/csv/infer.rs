//! Infers the type of each column from its values.

use std::collections::{HashMap, HashSet};

use fullpass_core::timestamp::WrittenDate;
use fullpass_core::{DType, Result};

use super::cell::Cell;
use super::digits;
use super::header::Header;
use super::records::Records;
use crate::survey::widen_dtype;
use crate::{ColumnSurvey, ReadOptions, Survey};

/// Surveys the records in `text`. A column with no name is left out, as is a name's second use.
pub(super) fn survey(text: &[u8], header: &Header, options: &ReadOptions) -> Result<Survey> {
    let mut seen = HashSet::from([""]);
    let named = header.names.iter().enumerate().filter(|(_, name)| seen.insert(name));
    let tally = Tally { takes_short_years: options.date_order.is_some(), ..Tally::default() };
    let mut tallies: Vec<_> = named.map(|(position, _)| (position, tally)).collect();
    let mut records = header.records(text);
    while records.advance()? {
        tallies.iter_mut().for_each(|(position, tally)| tally.add(&records, *position));
    }
    let mut uses: HashMap<String, usize> = HashMap::new();
    header.names.iter().for_each(|name| *uses.entry(name.to_lowercase()).or_default() += 1);
    let columns = tallies.into_iter().map(|(position, tally)| ColumnSurvey {
        name: header.names[position].clone(),
        dtype: tally.dtype,
        is_zero_padded: tally.is_zero_padded,
        holds_dates: tally.holds_dates,
        ignores_case: uses[&header.names[position].to_lowercase()] == 1,
        present: tally.values + if tally.dtype == Some(DType::String) { tally.markers } else { 0 },
        ..ColumnSurvey::default()
    });
    Ok(Survey { rows: records.first_row as u64, is_guess: false, columns: columns.collect() })
}

#[derive(Clone, Copy, Default)]
struct Tally {
    dtype: Option<DType>,
    is_zero_padded: bool,
    holds_dates: bool,
    /// Unless the user has said how to read it, `10-11-12` is as likely a code as a date.
    takes_short_years: bool,
    values: u64,
    /// Fields such as `NA`, which are values only if the column turns out to be text.
    markers: u64,
}

impl Tally {
    fn is_date(&self, text: &[u8]) -> bool {
        WrittenDate::parse(text)
            .is_some_and(|date| self.takes_short_years || !date.has_short_year())
    }

    fn add(&mut self, records: &Records<'_>, position: usize) {
        let (text, dialect) = (records.text, records.dialect);
        for field in records.column(position) {
            let bytes = dialect.unspaced(&text[field.clone()]);
            let fits = match (self.dtype, dialect.decimal_mark) {
                _ if dialect.is_null(bytes) => continue,
                (Some(DType::String), _) => !self.holds_dates || self.is_date(dialect.bare(bytes)),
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
                self.holds_dates = self.dtype.is_none() && self.is_date(dialect.bare(bytes));
                self.dtype = Some(widen_dtype(self.dtype.unwrap_or(dtype), dtype));
            }
            self.values += 1;
        }
    }
}
