//! Works out a file's dialect and column names from its first lines.

use std::collections::HashMap;

use fullpass_core::{Result, bail, no_such, quoted};

use super::cell::Numeral;
use super::dialect::{BYTE_ORDER_MARK, Dialect, is_line_end, next_line};
use super::encoding::NAME_THE_ENCODING;
use super::records::Records;
use super::table::{Line, Table};
use super::{HEAD_BYTES, chunks, extra_rows, habits};
use crate::ReadOptions;

/// The delimiters to try. Where two fit equally well, the later is taken.
const DELIMITERS: [u8; 4] = *b"|,;\t";

/// All that comes before a file's first record.
pub(super) struct Header {
    pub dialect: Dialect,
    /// The name of each column, without surrounding space.
    pub names: Vec<String>,
    /// Where the first record starts.
    pub length: usize,
    /// The header as it is written, unless it is one word, which a record may well repeat.
    line: Vec<u8>,
    /// The first line that was passed over as a title, as a message would show it.
    title: Option<String>,
}

impl Header {
    /// Reads the header in `head`, which is the start of a file or, if `is_complete`, all of it.
    pub fn find(head: &[u8], is_complete: bool, options: &ReadOptions) -> Result<Self> {
        let first_line = head.split(|&byte| is_line_end(byte)).next().unwrap_or_default();
        if matches!(head, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) || first_line.contains(&0) {
            bail!(Data, "this is UTF-16 text or binary data; {NAME_THE_ENCODING}");
        }
        let text = head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(head);
        let (declared, after_declaration) = declared_delimiter(text);
        let text =
            options.header_line.map_or(Ok(after_declaration), |line| from_line(text, line))?;
        let table =
            |delimiter| Table::new(text, delimiter, is_complete, options.header_line.is_none());
        let table = match options.delimiter.map(|delimiter| delimiter as u8).or(declared) {
            Some(delimiter) => table(delimiter),
            None => (DELIMITERS.into_iter().filter_map(table).filter(|table| table.width() > 1))
                .max_by_key(|table| (table.regular_lines(), table.width()))
                .or_else(|| table(b',')),
        };
        let Some(Table { mut dialect, lines, header }) = table else {
            if text.trim_ascii().is_empty() {
                bail!(Data, "the file is empty; a CSV file starts with the names of its columns");
            }
            let (start, limit) = (quoted(text), HEAD_BYTES >> 20);
            bail!(Data, "the header {start} has an unclosed quote or is longer than {limit} MiB");
        };
        let Line { fields, next, .. } = &lines[header];
        let names: Result<Vec<_>> = fields.iter().map(|field| name(field, dialect)).collect();
        let (named, records) = (&lines[header], &lines[header + 1..]);
        dialect.is_spaced = habits::is_spaced(named, records, dialect);
        dialect.quotes_text = habits::quotes_text(named, records, dialect);
        let body = &text[*next..];
        if let Some(mark) = options.decimal {
            dialect.decimal_mark = Some(mark as u8);
            dialect.thousands_mark = Some(if mark == ',' { b'.' } else { b',' });
        } else if dialect.allows_decimal_comma() {
            let end = if is_complete { Some(body.len()) } else { chunks::last_edge(body, dialect) };
            dialect.decimal_mark = decimal_mark(&body[..end.unwrap_or(0)], dialect, fields.len());
        }
        if options.header_line.is_none() {
            extra_rows::check_units(records, dialect)?;
            dialect.has_empty_rows = habits::has_empty_rows(named, records, dialect);
        }
        let line = if fields.len() > 1 { fields.join(&dialect.delimiter) } else { Vec::new() };
        let title = (header > 0).then(|| quoted(&lines[0].fields.join(&dialect.delimiter)));
        Ok(Self { dialect, names: names?, length: head.len() - body.len(), line, title })
    }

    /// The records in `text`, which is some of what follows the header.
    pub fn records<'a>(&'a self, text: &'a [u8]) -> Records<'a> {
        Records::new(text, self.dialect, self.names.len(), &self.line)
    }

    /// The position of each of the columns `wanted`. A name that is not there as it is written
    /// may differ in letter case and surrounding space.
    pub fn positions<'a>(&self, wanted: impl Iterator<Item = &'a str>) -> Result<Vec<usize>> {
        let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
        for (position, name) in self.names.iter().enumerate() {
            by_name.entry(name.to_lowercase()).or_default().push(position);
        }
        let position = |name: &str| {
            let mut found = by_name.get(&name.trim().to_lowercase()).cloned().unwrap_or_default();
            let is_exact = |&position: &usize| self.names[position] == name.trim();
            if found.iter().any(is_exact) {
                found.retain(is_exact);
            }
            match found[..] {
                [position] => Ok(position),
                [] => bail!(Schema, "{}", self.no_such_column(name)),
                [first, second, ..] => {
                    let (first, second) = (first + 1, second + 1);
                    bail!(
                        Schema,
                        "columns {first} and {second} are both named '{name}'; rename one"
                    )
                }
            }
        };
        wanted.map(position).collect()
    }

    fn no_such_column(&self, name: &str) -> String {
        let message = no_such("column", name, self.names.iter().map(String::as_str));
        match &self.title {
            Some(title) => format!("{message} (the line {title} was taken for a title)"),
            None => message,
        }
    }
}

/// `text` from the start of its line `number`.
fn from_line(mut text: &[u8], number: usize) -> Result<&[u8]> {
    for _ in 1..number {
        let Some(end) = text.iter().position(|&byte| is_line_end(byte)) else {
            bail!(Data, "there is no line {number} in the first {} MiB", HEAD_BYTES >> 20);
        };
        text = &text[next_line(text, end)..];
    }
    Ok(text)
}

/// Takes Excel's `sep=;` line off the start of `text`.
fn declared_delimiter(text: &[u8]) -> (Option<u8>, &[u8]) {
    match text {
        [b's', b'e', b'p', b'=', delimiter, rest @ ..]
        | [b'"', b's', b'e', b'p', b'=', delimiter, b'"', rest @ ..]
            if b",;:|\t^~".contains(delimiter)
                && rest.first().is_some_and(|&byte| is_line_end(byte)) =>
        {
            (Some(*delimiter), rest)
        }
        _ => (None, text),
    }
}

fn name(field: &[u8], dialect: Dialect) -> Result<String> {
    let mut name = Vec::new();
    dialect.append_text(field, &mut name);
    match str::from_utf8(&name) {
        Ok(name) => Ok(name.trim().to_owned()),
        Err(_) => bail!(Data, "the header {} is not UTF-8; {NAME_THE_ENCODING}", quoted(&name)),
    }
}

/// The mark of the numbers in `body` that can be read only one way, if they all have the same.
fn decimal_mark(body: &[u8], dialect: Dialect, width: usize) -> Option<u8> {
    let mut records = Records::new(body, dialect, width, &[]);
    let mut found = None;
    // A bad record is reported when it is read, with its number.
    while records.advance().unwrap_or(false) {
        let fields = (0..width).flat_map(|column| records.column(column));
        let numerals = fields.filter_map(|field| Numeral::new(dialect.bare(&body[field]), dialect));
        for mark in numerals.filter(|n| !n.may_be_thousands()).filter_map(|n| n.mark) {
            if *found.get_or_insert(mark) != mark {
                return None;
            }
        }
    }
    found
}
