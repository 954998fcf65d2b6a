//! What the first lines of a file show of the program that wrote it.

use super::cell::{Cell, is_word};
use super::dialect::Dialect;
use super::table::Line;

/// Fewer columns are often all null by chance, and fewer records show no habit.
const TELLING: usize = 3;

/// Whether a space follows every delimiter. A header that was typed over such records may lack
/// them, but a number shows that they are no part of the values.
pub(super) fn is_spaced(header: &Line<'_>, records: &[Line<'_>], dialect: Dialect) -> bool {
    let has_spaces = |line: &Line<'_>| {
        line.fields.len() > 1 && line.fields[1..].iter().all(|field| field.starts_with(b" "))
    };
    let mut spaced = records.iter().flat_map(|line| &line.fields[1..]);
    has_spaces(header)
        || records.iter().all(has_spaces)
            && spaced.any(|field| matches!(Cell::new(field, dialect), Cell::Number(_)))
}

/// Whether every name and every word is in quotes, as R writes them.
pub(super) fn quotes_text(header: &Line<'_>, records: &[Line<'_>], dialect: Dialect) -> bool {
    let mut fields = records.iter().flat_map(|line| &line.fields);
    quotes_names(header, dialect)
        && fields.all(|field| dialect.is_quoted(field) || !is_word(field, dialect))
}

/// Whether a line such as `,,,` is a spreadsheet's empty row, rather than a record of nulls.
///
/// It is if some column is never empty otherwise. A program that quotes every name, as fullpass
/// does, writes only records.
pub(super) fn has_empty_rows(header: &Line<'_>, records: &[Line<'_>], dialect: Dialect) -> bool {
    let is_always_filled = |column: usize| {
        let mut fields = records.iter().filter_map(|line| line.fields.get(column));
        fields.all(|field| !dialect.bare(field).is_empty())
    };
    header.fields.len().min(records.len()) >= TELLING
        && !quotes_names(header, dialect)
        && (0..header.fields.len()).any(is_always_filled)
}

fn quotes_names(header: &Line<'_>, dialect: Dialect) -> bool {
    header.fields.iter().all(|name| dialect.is_quoted(name))
}
