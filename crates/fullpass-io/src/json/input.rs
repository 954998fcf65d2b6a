//! A JSON file as a source of rows.

use std::sync::Arc;

use fullpass_core::{Batch, Field, Result};

use super::chunks::{Chunk, chunks};
use super::decode::Selection;
use super::infer;
use crate::csv::Text;
use crate::storage::Location;
use crate::{Input, InputFormat, Piece, Pieces, ReadOptions, Survey};

const SAMPLE_BYTES: usize = 1 << 20;
const PIECE_BYTES: usize = 4 << 20;

/// A file of JSON objects, one after another or in an array.
pub struct JsonInput {
    location: Location,
    name: String,
    size: u64,
    options: ReadOptions,
    pub(super) piece_bytes: usize,
}

impl JsonInput {
    /// The file at `location`, which must exist but is not read yet.
    pub fn new(location: &Location, options: &ReadOptions) -> Result<Self> {
        let (name, size) = (location.to_string(), location.metadata()?.size);
        let (location, options) = (location.clone(), options.clone());
        Ok(Self { location, name, size, options, piece_bytes: PIECE_BYTES })
    }

    fn chunks(&self, length: usize) -> Result<impl Iterator<Item = Result<Chunk>> + use<>> {
        chunks(Text::open(&self.location, &self.options)?, length)
    }

    fn pieces<T>(
        &self,
        decode: impl Fn(&Chunk) -> Result<T> + Clone + Send + 'static,
    ) -> Result<Pieces<T>> {
        Ok(Box::new(self.chunks(self.piece_bytes)?.map(move |chunk| {
            let (chunk, decode) = (chunk?, decode.clone());
            Ok(Piece { size: chunk.size, decode: Box::new(move || decode(&chunk)) })
        })))
    }

    fn read_selection(&self, selection: Selection) -> Result<Pieces<Batch>> {
        let selection = Arc::new(selection);
        self.pieces(move |chunk| selection.decode(chunk))
    }
}

impl Input for JsonInput {
    fn name(&self) -> Option<&str> {
        Some(&self.name)
    }

    fn format(&self) -> InputFormat {
        InputFormat::Json
    }

    fn size(&self) -> u64 {
        self.size
    }

    fn interpretation(&self) -> Option<String> {
        serde_json::to_string(&("json", &self.options)).ok()
    }

    fn location(&self) -> Option<&Location> {
        Some(&self.location)
    }

    fn read(&self, fields: Arc<[Field]>) -> Result<Pieces<Batch>> {
        self.read_selection(Selection::new(&fields, false))
    }

    fn read_guessed(&self, fields: Arc<[Field]>) -> Result<Pieces<Batch>> {
        self.read_selection(Selection::new(&fields, true))
    }

    fn survey(&self) -> Result<Pieces<Survey>> {
        self.pieces(infer::survey)
    }

    fn sample(&self) -> Result<Survey> {
        let Some(first) = self.chunks(SAMPLE_BYTES)?.next().transpose()? else {
            return Ok(Survey::default());
        };
        Ok(Survey { is_guess: !first.is_last, ..infer::survey(&first)? })
    }
}
