//! Reads CSV files, plain or gzip. `docs/csv.md` says what is accepted and what it means.
//!
//! [`header`] finds a file's dialect, and [`chunks`] cuts the rest at record edges. Any thread can
//! then take a chunk: [`records`] locates its fields, and [`column`] or [`infer`] reads them.

mod cell;
mod chunks;
mod column;
mod dialect;
mod digits;
mod encoder;
mod formula;
mod header;
mod infer;
mod lists;
mod records;
mod scan;
mod table;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use fullpass_core::{Batch, Field, Result};

pub(crate) use self::chunks::{Chunk, LastEdge, Text};
use self::column::{Column, Typing};
pub use self::encoder::CsvEncoder;
use self::header::Header;
use self::records::Records;
use crate::storage::Location;
use crate::{Input, InputFormat, Piece, Pieces, ReadOptions, Survey};

/// How much of a file is looked at to find its dialect and to guess its types.
const HEAD_BYTES: usize = 1 << 20;
const PIECE_BYTES: usize = 4 << 20;

/// A CSV file with a header, plain or gzip.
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
        let chunks = text.chunks(self.piece_bytes, header.dialect);
        Ok(pieces(chunks, move |text| decode(text, &header, &fields, &positions, typing)))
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
        let chunks = text.chunks(self.piece_bytes, header.dialect);
        Ok(pieces(chunks, move |text| infer::survey(text, &header)))
    }

    fn sample(&self) -> Result<Survey> {
        let (header, mut text) = self.open()?;
        let chunk = text.take_chunk(HEAD_BYTES, header.dialect)?;
        Ok(Survey { is_guess: !chunk.is_last, ..infer::survey(&chunk.text, &header)? })
    }
}

fn pieces<T>(
    chunks: impl Iterator<Item = Result<Chunk>> + Send + 'static,
    decode: impl Fn(&[u8]) -> Result<T> + Send + Sync + 'static,
) -> Pieces<T> {
    let decode = Arc::new(decode);
    Box::new(chunks.map(move |chunk| {
        let (Chunk { text, size, .. }, decode) = (chunk?, decode.clone());
        Ok(Piece { size, decode: Box::new(move || decode(&text)) })
    }))
}

fn decode(
    text: &[u8],
    header: &Header,
    fields: &[Field],
    positions: &[usize],
    typing: Typing,
) -> Result<Batch> {
    let column = |(field, &position)| Column::new(field, typing, position);
    let mut columns: Vec<_> =
        fields.iter().map(|field| &field.ty).zip(positions).map(column).collect();
    let mut records = Records::new(text, header.dialect, header.names.len());
    while records.advance()? {
        for (column, field) in columns.iter_mut().zip(fields) {
            column.append(&records).map_err(|error| error.in_column(&field.name))?;
        }
    }
    let finish = |(column, field): (Column<'_>, &Field)| {
        column.finish().map_err(|error| error.in_column(&field.name))
    };
    let columns = columns.into_iter().zip(fields).map(finish).collect::<Result<_>>()?;
    Ok(Batch { rows: records.first_row, columns })
}
