//! Chooses a file's reader by its first bytes.

use std::sync::Arc;

use fullpass_core::{Result, bail};

use crate::byte_stream::{ByteStream, read_error};
use crate::ipc::{FILE_MARK, STREAM_MARK};
use crate::raw::{Framing, RawInput};
use crate::storage::Location;
use crate::{
    ArrowInput, CsvInput, Input, JsonInput, ParquetInput, ReadOptions, RowsInput, TfRecordInput,
    looks_like_tfrecord,
};

const HEAD_BYTES: usize = 4096;

/// Formats that are not read, by how their files begin.
const SIGNATURES: [(&[u8], &str); 13] = [
    (b"Obj\x01", "an Avro file"),
    (b"FEA1\0", "in the first version of Feather"),
    (b"PK\x03\x04", "a zip archive or an Excel workbook"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook"),
    (b"\xfd7zXZ\0", "compressed with xz"),
    (b"BZh91AY&SY", "compressed with bzip2"),
    (b"\x04\x22\x4d\x18", "compressed with LZ4"),
    (b"\x78\x9c", "compressed with zlib"),
    (b"\x1f\x8b", "compressed twice"),
    (b"\x93NUMPY", "a NumPy array"),
    (b"\x89HDF", "an HDF5 file"),
    (b"SQLite format 3\0", "a SQLite database"),
    (b"version https://git-lfs", "a Git LFS pointer, without its data"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Format {
    Csv,
    Json,
    Parquet,
    Arrow {
        is_stream: bool,
    },
    TfRecord,
    /// No bytes, and so no rows.
    Empty,
}

/// The reader for the file at `path`. Every error names the file.
pub fn open(path: impl Into<Location>, options: &ReadOptions) -> Result<Arc<dyn Input>> {
    let path = &path.into();
    let input = || -> Result<Arc<dyn Input>> {
        // In some encodings, text looks like binary data.
        let text = format_named(path).filter(|named| *named == Format::Json).unwrap_or(Format::Csv);
        let as_text = |error| options.encoding.as_ref().map(|_| text).ok_or(error);
        let format = detect(path).or_else(as_text)?;
        if let Some(column) = options.raw_records.as_ref().filter(|_| format != Format::Empty) {
            return Ok(Arc::new(RawInput::new(path, options, framing(path, format)?, column)?));
        }
        Ok(match format {
            Format::Json => Arc::new(JsonInput::new(path, options)?),
            Format::Arrow { is_stream } => Arc::new(ArrowInput::new(path, is_stream)?),
            Format::Csv => Arc::new(CsvInput::new(path, options)?),
            Format::Parquet => Arc::new(ParquetInput::new(path)?),
            Format::TfRecord => Arc::new(TfRecordInput::new(path)?),
            Format::Empty => Arc::new(RowsInput::new(Vec::new())),
        })
    };
    input().map_err(|error| error.in_file(path))
}

fn framing(path: &Location, format: Format) -> Result<Framing> {
    Ok(match format {
        Format::TfRecord => Framing::TfRecord,
        Format::Parquet | Format::Arrow { .. } => {
            bail!(Usage, "a file of columns has no raw records; use its column of bytes as it is")
        }
        _ => Framing::Lines { has_header: format_named(path) == Some(Format::Csv) },
    })
}

fn detect(path: &Location) -> Result<Format> {
    let mut stream = ByteStream::open(path)?;
    let (is_compressed, mut head) = (stream.is_compressed(), Vec::new());
    // Damage after a good TFRecord header is for the reader to report, which can name the record.
    if let Err(cause) = stream.append(HEAD_BYTES, &mut head)
        && !looks_like_tfrecord(&head)
    {
        return Err(read_error(cause));
    }

    let named = format_named(path);
    let is_utf16 = matches!(head[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    let is_parquet = matches!(head[..], [b'P', b'A', b'R', b'1', next, ..] if is_thrift(next));
    Ok(match named {
        _ if looks_like_tfrecord(&head) => Format::TfRecord,
        _ if !is_compressed && is_cut_in_its_mark(path, &head) => {
            bail!(Data, "this file is cut short: it ends after {} bytes", head.len())
        }
        _ if is_compressed && (is_parquet || head.starts_with(FILE_MARK)) => {
            bail!(Data, "this Parquet or Arrow file is compressed as a whole; decompress it")
        }
        _ if is_parquet => Format::Parquet,
        _ if head.starts_with(FILE_MARK) => Format::Arrow { is_stream: false },
        _ if head.starts_with(STREAM_MARK) => Format::Arrow { is_stream: true },
        _ if starts_as_json(&head) => Format::Json,
        Some(Format::TfRecord) if head.is_empty() => Format::TfRecord,
        _ if head.is_empty() => Format::Empty,
        Some(Format::Json) if is_utf16 => bail!(Data, "this file is UTF-16; name its encoding"),
        // The reader says what to do with UTF-16.
        _ if is_utf16 => Format::Csv,
        _ if let Some(what) = foreign_format(&head) => {
            bail!(Data, "this file is {what}; convert it to {READABLE}")
        }
        Some(Format::Parquet) => bail!(Data, "this Parquet file is damaged: it has no header"),
        Some(Format::Arrow { .. }) => bail!(Data, "this Arrow file is damaged: it has no header"),
        Some(format) => format,
        None if !head.contains(&0) => Format::Csv,
        None => bail!(Data, "this file is damaged, or is not {READABLE}"),
    })
}

/// Whether the whole file, `head`, is too short for the mark that its name or its start promises.
fn is_cut_in_its_mark(path: &Location, head: &[u8]) -> bool {
    const MARKS: [&[u8]; 4] = [b"\x1f\x8b", b"\x28\xb5\x2f\xfd", STREAM_MARK, FILE_MARK];
    let name = path.file_name().unwrap_or_default().to_lowercase();
    let has_mark = [".gz", ".zst"].iter().any(|extension| name.ends_with(extension))
        || matches!(format_named(path), Some(Format::Parquet | Format::Arrow { .. }));
    let is_binary = head.iter().any(|byte| !byte.is_ascii_graphic());
    (has_mark || is_binary)
        && MARKS.iter().any(|mark| mark.len() > head.len() && mark.starts_with(head))
}

const READABLE: &str = "Parquet, Arrow, TFRecord, CSV or JSON Lines";

/// Whether `byte` starts a page header or a footer, rather than going on with a CSV's `PAR1`.
fn is_thrift(byte: u8) -> bool {
    byte.is_ascii_control() && !byte.is_ascii_whitespace()
}

/// The format in the last extension that names one, as in `data.tfrecord-00001-of-00004.gz`.
fn format_named(path: &Location) -> Option<Format> {
    let name = path.file_name()?.to_lowercase();
    name.split_once('.')?.1.rsplit('.').find_map(|extension| match extension.split('-').next()? {
        "tfrecord" | "tfrecords" | "tfrec" | "tfr" => Some(Format::TfRecord),
        "parquet" | "parq" | "pq" => Some(Format::Parquet),
        "arrow" | "arrows" | "feather" => Some(Format::Arrow { is_stream: false }),
        "json" | "jsonl" | "ndjson" => Some(Format::Json),
        "csv" | "tsv" => Some(Format::Csv),
        _ => None,
    })
}

/// A CSV header may start with a bracket too, but hardly with these pairs.
fn starts_as_json(head: &[u8]) -> bool {
    let text = head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head);
    let mut marks = text.iter().filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (marks.next(), marks.next()),
        (Some(b'{'), Some(b'"' | b'}')) | (Some(b'['), Some(b'{' | b'[' | b']' | b'"'))
    )
}

fn foreign_format(head: &[u8]) -> Option<&'static str> {
    match head {
        _ if head.starts_with(b"ORC") && head.contains(&0) => Some("an ORC file"),
        _ if head.starts_with(b"PARE") && head.contains(&0) => Some("encrypted"),
        _ if head.get(257..262) == Some(b"ustar") && head.contains(&0) => Some("a tar archive"),
        _ => SIGNATURES.iter().find(|(start, _)| head.starts_with(start)).map(|(_, what)| *what),
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::write::GzEncoder;

    use super::*;

    /// One TFRecord of no bytes.
    const RECORD: &[u8] = b"\0\0\0\0\0\0\0\0\x29\x03\x98\x07\xd8\xea\x82\xa2";

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    fn open(path: &Location) -> Result<Arc<dyn Input>> {
        super::open(path, &ReadOptions::default())
    }

    fn with_file<T>(name: &str, bytes: &[u8], work: impl FnOnce(&Location) -> T) -> T {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), bytes).unwrap();
        work(&folder.path().join(name).into())
    }

    #[test]
    fn content_decides_and_the_name_breaks_ties() {
        for (name, bytes, format) in [
            ("a.csv", RECORD, Format::TfRecord),
            ("a.gz", &gzip(RECORD), Format::TfRecord),
            ("a.tfrecord-0-of-1", &RECORD[1..], Format::TfRecord),
            ("a.tfrecord.gz", &gzip(b""), Format::TfRecord),
            ("a.csv", b"PAR1\x15\0", Format::Parquet),
            ("a", b"PAR1,PAR2\n", Format::Csv),
            ("parquet.parquet.csv", b"[id],{x}\n", Format::Csv),
            ("a.gz", &gzip(b"a,b\n"), Format::Csv),
            ("a.csv", b" {\"a\": 1}\n", Format::Json),
            ("a.gz", &gzip(b"[\n{}]"), Format::Json),
            ("a.csv", b"", Format::Empty),
        ] {
            assert_eq!(with_file(name, bytes, detect).unwrap(), format, "{name}");
        }
    }

    #[test]
    fn says_what_it_will_not_read() {
        for (name, bytes, part) in [
            ("a.xlsx", &b"PK\x03\x04"[..], "Excel"),
            ("a.tfrecord.zst", b"\x28\xb5\x2f\xfd", "zstd"),
            ("a.gz", &gzip(b"PAR1\x15"), "compressed as a whole"),
            ("a.gz", &gzip(b"a,b\n")[..12], "gzip stream is damaged"),
            ("a.parquet", b"", "cut short"),
            ("a.parquet", b"PAQ1\x15", "Parquet file is damaged"),
            ("a", b"PAR1\x15\0", "Parquet file, which may be damaged"),
            ("a", b"\x01\0\x02", "is not Parquet, Arrow"),
        ] {
            let error = with_file(name, bytes, |path| open(path).err().unwrap());
            assert!(error.message().contains(part), "{error}");
            assert!(error.file().unwrap().ends_with(name));
        }
    }

    #[test]
    fn an_empty_file_has_no_rows_and_a_tfrecord_says_so() {
        with_file("a", b"", |path| assert_eq!(open(path).unwrap().survey().unwrap().count(), 0));
        with_file("a", RECORD, |path| {
            assert_eq!(open(path).unwrap().format(), crate::InputFormat::TfRecord)
        });
        with_file("a", b"a\n1\n", |path| {
            assert_eq!(open(path).unwrap().format(), crate::InputFormat::Csv)
        });
    }
}
