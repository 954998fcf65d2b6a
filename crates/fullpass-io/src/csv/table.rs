//! Tries one delimiter on the first lines of a file, and tells a title from a header.

use super::cell::Numeral;
use super::dialect::{Dialect, next_line};
use super::scan::{Scanner, set_bits};

/// The lines that are looked at to choose the delimiter and the header.
const SAMPLED_LINES: usize = 100;

/// The first lines of a file, as they look under one delimiter.
pub(super) struct Table<'a> {
    pub dialect: Dialect,
    /// The lines that hold something.
    pub lines: Vec<Line<'a>>,
    /// Which of them names the columns.
    pub header: usize,
}

pub(super) struct Line<'a> {
    pub fields: Vec<&'a [u8]>,
    /// The number of fields up to the last that is not empty.
    filled: usize,
    follows_gap: bool,
    /// Where the next line starts.
    pub next: usize,
}

impl<'a> Table<'a> {
    pub fn new(
        text: &'a [u8],
        delimiter: u8,
        is_complete: bool,
        may_have_title: bool,
    ) -> Option<Self> {
        let dialect = Dialect { is_spaced: true, ..Dialect::plain(delimiter) };
        let mut table = Self { dialect, lines: split_lines(text, dialect, is_complete), header: 0 };
        if may_have_title {
            table.header = table.header_under_title().unwrap_or(0);
        }
        (!table.lines.is_empty()).then_some(table)
    }

    pub fn width(&self) -> usize {
        self.lines[self.header].fields.len()
    }

    /// The number of lines that are as wide as the header, from it onwards.
    pub fn regular_lines(&self) -> usize {
        self.lines[self.header..].iter().filter(|line| line.fields.len() == self.width()).count()
    }

    /// The first line to span the table, if it reads as a header and those above as a title.
    fn header_under_title(&self) -> Option<usize> {
        let mut widths: Vec<usize> = self.lines.iter().map(|line| line.fields.len()).collect();
        widths.sort_unstable();
        let width = widths.chunk_by(usize::eq).max_by_key(|same| same.len())?[0];
        let regular = self.lines.iter().enumerate().filter(|(_, line)| line.fields.len() == width);
        let (index, header) = regular.rev().max_by_key(|(_, line)| line.filled)?;
        let (above, below) = (&self.lines[..index], &self.lines[index + 1..]);

        let has_number = |line: &Line<'_>| {
            let mut fields = line.fields.iter().map(|field| self.dialect.bare(field));
            fields.any(|field| Numeral::new(field, self.dialect).is_some())
        };
        let is_narrow = above.iter().all(|line| line.filled * 2 <= header.filled);
        let is_prose = above.iter().any(|line| line.fields[0].trim_ascii().contains(&b' '));
        let is_title = match has_number(header) {
            // Columns may be named for years, but this is more likely a record that is too wide.
            true => is_narrow && is_prose && header.filled > 2,
            false => header.follows_gap || is_narrow && (is_prose || below.iter().any(has_number)),
        };
        (is_title && width > 1).then_some(index)
    }
}

fn split_lines(text: &[u8], dialect: Dialect, mut is_complete: bool) -> Vec<Line<'_>> {
    let mut scanner = Scanner::new(text, 0, dialect);
    let separators = std::iter::from_fn(|| {
        let (start, mask) = match scanner.next() {
            Some(found) => (found.start, found.delimiters | found.line_ends),
            // The end of the file ends its last line.
            None if std::mem::take(&mut is_complete) && !scanner.is_in_quotes() => (text.len(), 1),
            None => return None,
        };
        Some(set_bits(mask).map(move |bit| start + bit))
    });
    let (mut lines, mut fields, mut start, mut follows_gap) = (Vec::new(), Vec::new(), 0, false);
    for end in separators.flatten() {
        let Some(field) = text.get(start..end) else { continue };
        fields.push(field);
        start = next_line(text, end);
        if text.get(end) == Some(&dialect.delimiter) {
            continue;
        }
        let fields = std::mem::take(&mut fields);
        let last_filled = fields.iter().rposition(|field| !dialect.bare(field).is_empty());
        lines.extend(last_filled.map(|last| Line {
            fields,
            filled: last + 1,
            follows_gap,
            next: start,
        }));
        follows_gap = last_filled.is_none();
        if lines.len() == SAMPLED_LINES {
            break;
        }
    }
    lines
}
