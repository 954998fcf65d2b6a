//! Reads CSV files, plain or compressed. `docs/formats.md` says what is accepted and what it means.
//!
//! [`header`] finds a file's dialect, and [`chunks`] cuts the rest at record edges. Any thread can
//! then take a chunk: [`records`] locates its fields, and [`column`] or [`infer`] reads them.

mod cell;
mod chunks;
mod column;
mod dates;
mod dialect;
mod digits;
mod encoder;
mod encoding;
mod extra_rows;
mod formula;
mod habits;
mod header;
mod infer;
mod lists;
mod records;
mod scan;
mod table;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use fullpass_core::{Batch, DType, Field, Result, bail};

pub(crate) use self::chunks::{Chunk, LastEdge, Text};
use self::column::{Column, Place, Typing};
pub use self::encoder::CsvEncoder;
use self::header::Header;
use crate::inflation::{check_records, least_record_bytes};
use crate::storage::Location;
use crate::{Input, InputFormat, Piece, Pieces, ReadOptions, Survey};

/// How much of a file is looked at to find its dialect and to guess its types.
const HEAD_BYTES: usize = 1 << 20;
const PIECE_BYTES: usize = 4 << 20;
const MAX_FOOTER_LINES: usize = 100;

/// A CSV file with a header, plain or compressed.
#[derive(Clone, Debug)]
pub struct CsvInput {
    location: Location,
    name: String,
    size: u64,
    options: ReadOptions,
    piece_bytes: usize,
}

impl CsvInput {
    /// The file at `location`, which must exist but is not read yet.
    pub fn new(location: impl Into<Location>, options: &ReadOptions) -> Result<Self> {
        check_options(options)?;
        let location = location.into();
        let size = location.metadata()?.size;
        let name = location.to_string();
        Ok(Self { location, name, size, options: options.clone(), piece_bytes: PIECE_BYTES })
    }

    /// The header, and the text after it.
    fn open(&self) -> Result<(Header, Text)> {
        let mut text = Text::open(&self.location, &self.options)?;
        text.fill(HEAD_BYTES)?;
        let header = Header::find(&text.pending, text.is_complete, &self.options)?;
        text.pending.drain(..header.length);
        Ok((header, text))
    }

    fn read_as(&self, fields: Arc<[Field]>, typing: Typing) -> Result<Pieces<Batch>> {
        let (header, text) = self.open()?;
        let positions = header.positions(fields.iter().map(|field| field.name.as_str()))?;
        let date_order = self.options.date_order;
        let mut places: Vec<_> =
            positions.into_iter().map(|position| Place { position, date_order }).collect();
        let is_date = fields.iter().map(|field| field.ty.dtype == DType::Timestamp);
        let dates: Vec<_> = places.iter_mut().zip(is_date).filter(|(_, is)| *is).collect();
        if date_order.is_none() && !dates.is_empty() {
            let positions: Vec<_> = dates.iter().map(|(place, _)| place.position).collect();
            let orders = dates::shown_orders(self.open()?.1, &header, &positions);
            dates.into_iter().zip(orders).for_each(|((place, _), order)| place.date_order = order);
        }
        Ok(self.pieces(header, text, move |text, header| {
            decode(text, header, &fields, &places, typing)
        }))
    }

    fn pieces<T>(
        &self,
        header: Header,
        text: Text,
        decode: impl Fn(&[u8], &Header) -> Result<T> + Send + Sync + 'static,
    ) -> Pieces<T> {
        let chunks = text.chunks(self.piece_bytes, header.dialect);
        let footer_lines = self.options.footer_lines;
        let decode =
            Arc::new(move |chunk: &Chunk| decode(body(chunk, &header, footer_lines)?, &header));
        Box::new(chunks.map(move |chunk| {
            let (chunk, decode) = (chunk?, decode.clone());
            Ok(Piece { size: chunk.size, decode: Box::new(move || decode(&chunk)) })
        }))
    }
}

impl Input for CsvInput {
    fn name(&self) -> Option<&str> {
        Some(&self.name)
    }

    fn interpretation(&self) -> Option<String> {
        serde_json::to_string(&("csv", &self.options)).ok()
    }

    fn location(&self) -> Option<&Location> {
        Some(&self.location)
    }

    fn format(&self) -> InputFormat {
        InputFormat::Csv
    }

    fn size(&self) -> u64 {
        self.size
    }

    fn read(&self, fields: Arc<[Field]>) -> Result<Pieces<Batch>> {
        self.read_as(fields, Typing::Given)
    }

    fn read_guessed(&self, fields: Arc<[Field]>) -> Result<Pieces<Batch>> {
        self.read_as(fields, Typing::Guessed)
    }

    fn survey(&self) -> Result<Pieces<Survey>> {
        let (header, text) = self.open()?;
        let options = self.options.clone();
        Ok(self.pieces(header, text, move |text, header| infer::survey(text, header, &options)))
    }

    fn sample(&self) -> Result<Survey> {
        let (header, mut text) = self.open()?;
        let chunk = text.take_chunk(HEAD_BYTES, header.dialect)?;
        let records = body(&chunk, &header, self.options.footer_lines)?;
        Ok(Survey { is_guess: !chunk.is_last, ..infer::survey(records, &header, &self.options)? })
    }
}

fn check_options(options: &ReadOptions) -> Result<()> {
    let separates = |mark: char| mark != '"' && (mark.is_ascii_punctuation() || mark == '\t');
    match *options {
        ReadOptions { delimiter: Some(mark), .. } if !separates(mark) => {
            bail!(Usage, "the delimiter must be a tab or an ASCII punctuation mark, not {mark:?}")
        }
        ReadOptions { decimal: Some(mark), .. } if !".,".contains(mark) => {
            bail!(Usage, "the decimal mark must be '.' or ',', not {mark:?}")
        }
        ReadOptions { header_line: Some(0), .. } => bail!(Usage, "the first line is 1, not 0"),
        ReadOptions { footer_lines: Some(lines), .. } if lines > MAX_FOOTER_LINES => {
            bail!(Usage, "a footer may have {MAX_FOOTER_LINES} lines, not {lines}")
        }
        _ => Ok(()),
    }
}

/// The part of a chunk that holds records.
fn body<'a>(chunk: &'a Chunk, header: &Header, footer_lines: Option<usize>) -> Result<&'a [u8]> {
    match chunk.is_last {
        true => extra_rows::without_footer(&chunk.text, header, footer_lines),
        false => Ok(&chunk.text),
    }
}

fn decode(
    text: &[u8],
    header: &Header,
    fields: &[Field],
    places: &[Place],
    typing: Typing,
) -> Result<Batch> {
    let column = |(field, &place)| Column::new(field, typing, place);
    let mut columns: Vec<_> =
        fields.iter().map(|field| &field.ty).zip(places).map(column).collect();
    let mut records = header.records(text);
    while records.advance()? {
        for (column, field) in columns.iter_mut().zip(fields) {
            column.append(&records).map_err(|error| error.in_column(&field.name))?;
        }
    }
    check_records(text.len(), records.first_row, least_record_bytes(fields))?;
    let finish = |(column, field): (Column<'_>, &Field)| {
        column.finish().map_err(|error| error.in_column(&field.name))
    };
    let columns = columns.into_iter().zip(fields).map(finish).collect::<Result<_>>()?;
    Ok(Batch { rows: records.first_row, columns })
}
