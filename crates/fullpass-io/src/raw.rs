//! A file's records as they are stored, in one column of bytes.

use std::sync::Arc;

use fullpass_core::{Batch, DType, Field, Result, Strings, Tensor, bail, no_such};

use crate::csv::{LastEdge, Text};
use crate::storage::Location;
use crate::{ColumnSurvey, Input, InputFormat, Piece, Pieces, ReadOptions, Survey, tfrecord};

const PIECE_BYTES: usize = 4 << 20;

/// What divides a file into records.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Framing {
    TfRecord,
    /// Line ends. An empty line is no record.
    Lines {
        has_header: bool,
    },
}

/// The records of a TFRecord file, or the lines of a text file, unparsed.
pub(crate) struct RawInput {
    location: Location,
    name: String,
    size: u64,
    options: ReadOptions,
    framing: Framing,
    column: String,
}

impl RawInput {
    pub fn new(
        location: &Location,
        options: &ReadOptions,
        framing: Framing,
        column: &str,
    ) -> Result<Self> {
        let (name, size) = (location.to_string(), location.metadata()?.size);
        let (location, options, column) = (location.clone(), options.clone(), column.to_owned());
        Ok(Self { location, name, size, options, framing, column })
    }

    fn pieces<T>(
        &self,
        finish: impl Fn(Strings) -> Result<T> + Clone + Send + 'static,
    ) -> Result<Pieces<T>> {
        let records = match self.framing {
            Framing::TfRecord => tfrecord::record_pieces(&self.location)?,
            Framing::Lines { has_header } => self.lines(has_header)?,
        };
        Ok(Box::new(records.map(move |piece| {
            let (Piece { size, decode }, finish) = (piece?, finish.clone());
            Ok(Piece { size, decode: Box::new(move || finish(decode()?)) })
        })))
    }

    fn lines(&self, has_header: bool) -> Result<Pieces<Strings>> {
        let last_edge: LastEdge = |text| memchr::memrchr(b'\n', text).map(|end| end + 1);
        let chunks = Text::open(&self.location, &self.options)?.chunks(PIECE_BYTES, last_edge);
        Ok(Box::new(chunks.enumerate().map(move |(index, chunk)| {
            let (chunk, is_first) = (chunk?, index == 0);
            let decode = move || {
                let unmarked = chunk.text.strip_prefix("\u{feff}".as_bytes()).filter(|_| is_first);
                let lines = unmarked.unwrap_or(&chunk.text).split(|&byte| byte == b'\n');
                let lines = lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line));
                let records = lines.filter(|line| !line.is_empty());
                Ok(records.skip(usize::from(is_first && has_header)).collect())
            };
            Ok(Piece { size: chunk.size, decode: Box::new(decode) })
        })))
    }
}

impl Input for RawInput {
    fn name(&self) -> Option<&str> {
        Some(&self.name)
    }

    fn format(&self) -> InputFormat {
        if self.framing == Framing::TfRecord { InputFormat::TfRecord } else { InputFormat::Lines }
    }

    fn size(&self) -> u64 {
        self.size
    }

    fn interpretation(&self) -> Option<String> {
        serde_json::to_string(&("raw", &self.options)).ok()
    }

    fn location(&self) -> Option<&Location> {
        Some(&self.location)
    }

    fn read(&self, fields: Arc<[Field]>) -> Result<Pieces<Batch>> {
        if let Some(other) = fields.iter().find(|field| field.name != self.column) {
            bail!(Schema, "{}", no_such("column", &other.name, [&*self.column]));
        }
        self.pieces(move |records| {
            let column = |Field { name, ty, .. }: &Field| {
                let mut tensor = Tensor::empty(ty);
                for (row, record) in records.iter().enumerate() {
                    let pushed = tensor.push_row(ty, &record.into());
                    pushed.map_err(|error| error.at_row(row).in_column(name))?;
                }
                Ok(tensor)
            };
            Ok(Batch {
                rows: records.len(),
                columns: fields.iter().map(column).collect::<Result<_>>()?,
            })
        })
    }

    fn survey(&self) -> Result<Pieces<Survey>> {
        let name = self.column.clone();
        self.pieces(move |records| Ok(survey(&name, records.len() as u64)))
    }

    fn sample(&self) -> Result<Survey> {
        Ok(survey(&self.column, 0))
    }
}

fn survey(name: &str, rows: u64) -> Survey {
    let (name, dtype) = (name.to_owned(), Some(DType::Bytes));
    let column = ColumnSurvey { name, dtype, present: rows, ..ColumnSurvey::default() };
    Survey { rows, is_guess: false, columns: vec![column] }
}
