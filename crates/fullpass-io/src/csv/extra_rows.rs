//! The rows that people put around their data, which have the shape of records but are none.
//!
//! Each could also be a real record, so it is refused rather than dropped, unless an option says.

use fullpass_core::{Result, bail, quoted};

use super::cell::{Cell, is_word};
use super::chunks::last_edge;
use super::dialect::Dialect;
use super::header::Header;
use super::table::Line;

const TOTALS: &str = "total,totals,grand total,subtotal,sum,summe,gesamt,totaal,totale,totalt";

/// Refuses a first record that has words, and nothing else, over columns of numbers.
pub(super) fn check_units(records: &[Line<'_>], dialect: Dialect) -> Result<()> {
    let [first, rest @ ..] = records else { return Ok(()) };
    let is_missing = |field: &[u8]| matches!(Cell::new(field, dialect), Cell::Missing);
    let holds_numbers = |column: usize| {
        let fields = rest.iter().filter_map(|line| line.fields.get(column));
        let cells = fields.filter(|field| !is_missing(field)).map(|f| Cell::new(f, dialect));
        let numbers = cells.map(|cell| matches!(cell, Cell::Number(_)).then_some(1));
        numbers.sum::<Option<usize>>() >= Some(2)
    };
    let filled: Vec<_> = (0..).zip(&first.fields).filter(|(_, field)| !is_missing(field)).collect();
    if !filled.iter().all(|(_, field)| is_word(field, dialect)) {
        return Ok(());
    }
    let units: Vec<_> = filled.iter().filter(|(column, _)| holds_numbers(*column)).collect();
    let is_units = match units[..] {
        [] => false,
        [(_, unit)] => {
            matches!(dialect.bare(unit), [b'[' | b'(', ..])
                || (filled.len() == 1 && first.fields.len() > 1)
        }
        _ => true,
    };
    if is_units {
        bail!(
            Data,
            "the line {} under the header has words over columns of numbers, as a row of units \
             does; remove it or, if it is a record or the true header, name the header's line \
             with --header-line or fp.read(header_line=)",
            quoted(&first.fields.join(&dialect.delimiter))
        );
    }
    Ok(())
}

/// The last chunk of a file less its `footer_lines`. Without that option, totals are refused.
pub(super) fn without_footer<'a>(
    mut text: &'a [u8],
    header: &Header,
    footer_lines: Option<usize>,
) -> Result<&'a [u8]> {
    let Some(lines) = footer_lines else {
        return check_totals(text, header).map(|()| text);
    };
    for _ in 0..lines {
        text = match split_last_line(text, header.dialect) {
            (_, []) => bail!(Data, "the file does not end in a footer of {lines} short lines"),
            (before, _) => before,
        };
    }
    Ok(text)
}

/// Parts a text before its last line that holds something.
fn split_last_line(text: &[u8], dialect: Dialect) -> (&[u8], &[u8]) {
    let is_filler = |&byte: &u8| byte.is_ascii_whitespace() || byte == dialect.delimiter;
    let end = text.iter().rposition(|byte| !is_filler(byte)).map_or(0, |last| last + 1);
    let start = last_edge(&text[..end], dialect).unwrap_or(0);
    (&text[..start], if end == 0 { &[] } else { &text[start..] })
}

fn check_totals(text: &[u8], header: &Header) -> Result<()> {
    let (before, line) = split_last_line(text, header.dialect);
    let mut last = header.records(line);
    if !last.advance().unwrap_or(false) {
        return Ok(());
    }
    let field = |column| Some((column, header.dialect.bare(&line[last.column(column).next()?])));
    let mut filled = (0..header.names.len()).filter_map(field).filter(|(_, text)| !text.is_empty());
    let (Some((column, label)), sums) = (filled.next(), filled.collect::<Vec<_>>()) else {
        return Ok(());
    };
    let word = label.strip_suffix(b":").unwrap_or(label);
    let is_total = TOTALS.split(',').any(|total| word.eq_ignore_ascii_case(total.as_bytes()))
        && !sums.is_empty()
        && sums.iter().all(|(_, sum)| sum.iter().any(u8::is_ascii_digit));
    if !is_total {
        return Ok(());
    }
    let mut earlier = header.records(before);
    while earlier.advance().unwrap_or(false) {
        if earlier.column(column).any(|field| header.dialect.bare(&before[field]) == label) {
            return Ok(()); // It is one of the column's usual values.
        }
    }
    bail!(
        Data,
        "the last line, {}, looks like a row of totals; leave it out with --footer-lines 1 or \
         fp.read(footer_lines=1), or keep it as a record with 0",
        quoted(line.trim_ascii_end())
    )
}
