//! The serial part of reading: a file cut into runs of whole records.

use std::io;

use fullpass_core::{Result, Strings};

use super::framing::{self, HEADER_BYTES};
use crate::byte_stream::{ByteStream, read_error};
use crate::inflation::check_inflation;
use crate::storage::Location;
use crate::{Piece, Pieces};

/// The uncompressed size of a chunk, unless one record is larger.
pub(super) const CHUNK_BYTES: usize = 4 << 20;

/// Every record of a TFRecord file, such as a vocabulary.
pub fn read_records(location: impl Into<Location>) -> Result<Strings> {
    let (location, mut records) = (location.into(), Strings::default());
    let stored = location.metadata()?.size as usize;
    for piece in record_pieces(&location)? {
        let more = piece.and_then(|piece| (piece.decode)());
        let more =
            more.map_err(|error| error.after_rows(records.len() as u64).in_file(&location))?;
        let inflated = records.parts().1.len() + size_of_val(records.parts().0) + more.memory();
        check_inflation("the records", stored, inflated)
            .map_err(|error| error.in_file(&location))?;
        records.extend_from(&more, 0..more.len());
    }
    Ok(records)
}

/// The records of a TFRecord file, whatever they hold.
pub(crate) fn record_pieces(location: &Location) -> Result<Pieces<Strings>> {
    Ok(Box::new(Chunks::open(location, CHUNK_BYTES)?.map(|chunk| {
        let chunk = chunk?;
        let size = chunk.file_bytes;
        let decode = move || {
            let records = chunk.records().enumerate();
            records.map(|(row, record)| record.map_err(|error| error.at_row(row))).collect()
        };
        Ok(Piece { size, decode: Box::new(decode) })
    })))
}

/// Whole records, still in their frames and not yet checked.
pub(super) struct Chunk {
    bytes: Vec<u8>,
    pub rows: usize,
    /// How much of the file was read for it.
    pub file_bytes: u64,
}

impl Chunk {
    /// The bytes of the records and their frames.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// The records, each checked as it is reached.
    #[inline]
    pub fn records(&self) -> impl Iterator<Item = Result<&[u8]>> {
        let mut rest = &self.bytes[..];
        (0..self.rows).map(move |_| framing::take_record(&mut rest))
    }

    /// Checks each record and hands it over with its row, which any error then names.
    #[inline]
    pub fn for_each_record<'a>(
        &'a self,
        mut visit: impl FnMut(usize, &'a [u8]) -> Result<()>,
    ) -> Result<()> {
        self.records().enumerate().try_for_each(|(row, record)| {
            record.and_then(|record| visit(row, record)).map_err(|error| error.at_row(row))
        })
    }
}

/// The chunks of one file. It ends after its first error.
pub(super) struct Chunks {
    stream: ByteStream,
    /// Whether the stream has ended or failed.
    has_stopped: bool,
    /// Why the stream failed. The whole records before that point come first.
    failure: Option<io::Error>,
    /// What has been read but is in no chunk yet.
    buffer: Vec<u8>,
    chunk_bytes: usize,
}

impl Chunks {
    pub fn open(location: &Location, chunk_bytes: usize) -> Result<Self> {
        let stream = ByteStream::open(location)?;
        Ok(Self { stream, has_stopped: false, failure: None, buffer: Vec::new(), chunk_bytes })
    }

    /// Whether it is already known that nothing follows.
    pub fn is_finished(&self) -> bool {
        self.has_stopped && self.failure.is_none() && self.buffer.is_empty()
    }

    fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        self.fill(self.chunk_bytes.max(HEADER_BYTES));
        if self.is_finished() {
            return Ok(None);
        }
        // Only a length that has passed its checksum may decide how much is read.
        if let Ok(size) = framing::size(&self.buffer) {
            self.fill(size);
        }

        let (mut end, mut rows) = (0, 0);
        while let Some(size) = framing::unchecked_size(&self.buffer[end..])
            && size <= self.buffer.len() - end
        {
            (end, rows) = (end + size, rows + 1);
        }
        if rows == 0 {
            return Err(match self.failure.take() {
                Some(failure) => read_error(failure),
                None => framing::size(&self.buffer).err().unwrap_or_else(framing::cut_short),
            });
        }

        let rest = self.buffer.split_off(end);
        let file_bytes = self.stream.progress();
        Ok(Some(Chunk { bytes: std::mem::replace(&mut self.buffer, rest), rows, file_bytes }))
    }

    /// Reads until the buffer holds `size` bytes or the stream stops.
    fn fill(&mut self, size: usize) {
        if self.has_stopped {
            return;
        }
        let missing = size.saturating_sub(self.buffer.len());
        self.buffer.reserve_exact(missing.min(self.chunk_bytes));
        self.failure = self.stream.append(missing, &mut self.buffer).err();
        self.has_stopped = self.failure.is_some() || self.buffer.len() < size;
    }
}

impl Iterator for Chunks {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Self::Item> {
        let chunk = self.next_chunk().map_err(|error| error.at_row(0));
        if chunk.is_err() {
            (self.has_stopped, self.failure, self.buffer) = (true, None, Vec::new());
        }
        chunk.transpose()
    }
}

#[cfg(test)]
mod tests {
    use fullpass_core::ErrorKind;

    use super::super::testing::{file, framed, gzip};
    use super::*;

    const RECORDS: [&[u8]; 3] = [b"first", b"", b"the third record"];

    fn read(bytes: &[u8]) -> Result<Strings> {
        read_records(file(bytes).path())
    }

    #[test]
    fn reads_plain_gzipped_and_concatenated_files() {
        let plain = framed(RECORDS);
        let members = [gzip(&plain[..30]), gzip(&[]), gzip(&plain[30..])].concat();
        for bytes in [gzip(&plain), members, plain] {
            assert_eq!(read(&bytes).unwrap(), Strings::from_iter(RECORDS));
        }
        assert!(read(&[]).unwrap().is_empty() && read(&gzip(&[])).unwrap().is_empty());
    }

    #[test]
    fn a_length_that_looks_like_gzip_is_still_a_length() {
        let record = vec![7; 0x08_8b1f];
        assert_eq!(read(&framed([&record])).unwrap().get(0), record);
    }

    #[test]
    fn chunks_end_on_records_whether_or_not_the_file_is_compressed() {
        let plain = framed([4, 4, 4, 100, 4, 4].map(|size| vec![0; size]));
        for bytes in [gzip(&plain), plain] {
            let file = file(&bytes);
            let chunks: Vec<_> = Chunks::open(&file.path().into(), 50).unwrap().flatten().collect();
            assert_eq!(chunks.iter().map(|chunk| chunk.rows).collect::<Vec<_>>(), [2, 1, 1, 2]);
            assert_eq!(
                chunks.iter().map(|chunk| chunk.file_bytes).sum::<u64>(),
                bytes.len() as u64
            );
        }
    }

    #[test]
    fn every_cut_and_flipped_bit_names_its_record() {
        let (plain, ends) = (framed(RECORDS), [21, 37, 69]);
        for at in 0..plain.len() {
            let record = ends.iter().filter(|&&end| end <= at).count() as u64 + 1;
            let check = |bytes: &[u8]| {
                let error = read(bytes).unwrap_err();
                assert_eq!((error.kind(), error.record()), (ErrorKind::Data, Some(record)));
            };
            if at > 0 && !ends.contains(&at) {
                check(&plain[..at]);
            }
            for bit in 0..8 {
                let mut damaged = plain.clone();
                damaged[at] ^= 1 << bit;
                check(&damaged);
            }
        }
    }

    #[test]
    fn damage_to_a_gzipped_file_never_changes_a_record() {
        let whole = gzip(&framed(RECORDS));
        for at in 0..whole.len() {
            assert!(at == 0 || read(&whole[..at]).unwrap_err().kind() == ErrorKind::Data);
            for bit in 0..8 {
                let mut damaged = whole.clone();
                damaged[at] ^= 1 << bit;
                // Some bits, such as those of the timestamp, mean nothing.
                match read(&damaged) {
                    Ok(records) => assert_eq!(records, Strings::from_iter(RECORDS)),
                    Err(error) => assert_eq!(error.kind(), ErrorKind::Data),
                }
            }
        }
    }
}
