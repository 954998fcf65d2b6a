//! A TFRecord file as a source of rows.

use std::sync::Arc;

use fullpass_core::{Batch, Field, Result};

use super::chunks::{CHUNK_BYTES, Chunk, Chunks};
use super::decode::{Place, decode};
use super::survey::survey;
use crate::inflation::{check_records, least_record_bytes};
use crate::storage::Location;
use crate::{Input, InputFormat, Piece, Pieces, Survey};

/// How much of a file's start a sample looks at.
const SAMPLE_BYTES: usize = 1 << 20;

/// A file of tf.Example or tf.SequenceExample records, plain or gzipped.
#[derive(Debug)]
pub struct TfRecordInput {
    location: Location,
    name: String,
    size: u64,
}

impl TfRecordInput {
    /// The file at `location`. Its first bytes tell whether it is compressed, whatever its name.
    pub fn new(location: impl Into<Location>) -> Result<Self> {
        let location = location.into();
        let size = location.metadata()?.size;
        Ok(Self { name: location.to_string(), location, size })
    }

    fn pieces<T>(
        &self,
        decode: impl Fn(&Chunk) -> Result<T> + Clone + Send + 'static,
    ) -> Result<Pieces<T>> {
        Ok(Box::new(Chunks::open(&self.location, CHUNK_BYTES)?.map(move |chunk| {
            let (chunk, decode) = (chunk?, decode.clone());
            Ok(Piece { size: chunk.file_bytes, decode: Box::new(move || decode(&chunk)) })
        })))
    }
}

impl Input for TfRecordInput {
    fn name(&self) -> Option<&str> {
        Some(&self.name)
    }

    fn interpretation(&self) -> Option<String> {
        Some("tfrecord".into())
    }

    fn location(&self) -> Option<&Location> {
        Some(&self.location)
    }

    fn format(&self) -> InputFormat {
        InputFormat::TfRecord
    }

    fn size(&self) -> u64 {
        self.size
    }

    fn read(&self, fields: Arc<[Field]>) -> Result<Pieces<Batch>> {
        fields.iter().try_for_each(|field| Place::of(field).map(drop))?;
        let least = least_record_bytes(&fields);
        self.pieces(move |chunk| {
            check_records(chunk.size(), chunk.rows, least)?;
            decode(&mut chunk.records(), chunk.rows, &fields)
        })
    }

    fn survey(&self) -> Result<Pieces<Survey>> {
        self.pieces(survey)
    }

    fn sample(&self) -> Result<Survey> {
        let mut chunks = Chunks::open(&self.location, SAMPLE_BYTES)?;
        let Some(first) = chunks.next() else { return Ok(Survey::default()) };
        Ok(Survey { is_guess: !chunks.is_finished(), ..survey(&first?)? })
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{entry, example, file, framed, texts};
    use super::*;

    #[test]
    fn a_long_file_is_sampled_in_part_and_surveyed_in_pieces() {
        let record = example(&[&entry("x", &texts(&[&"x".repeat(CHUNK_BYTES / 3)]))]);
        let file = file(&framed([&record; 3]));
        let input = TfRecordInput::new(file.path()).unwrap();
        let sample = input.sample().unwrap();
        assert_eq!((sample.rows, sample.is_guess), (1, true));

        let pieces = input.survey().unwrap().collect::<Result<Vec<_>>>().unwrap();
        assert_eq!(pieces.iter().map(|piece| piece.size).sum::<u64>(), input.size());
        let rows = pieces.into_iter().map(|piece| (piece.decode)().unwrap().rows);
        assert_eq!(rows.collect::<Vec<_>>(), [2, 1]);
    }

    #[test]
    fn an_empty_file_has_no_rows() {
        let file = file(&[]);
        let input = TfRecordInput::new(file.path()).unwrap();
        assert_eq!(input.sample().unwrap(), Survey::default());
        assert_eq!(input.read(Arc::new([])).unwrap().count(), 0);
    }
}
