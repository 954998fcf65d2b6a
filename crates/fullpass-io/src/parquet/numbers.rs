//! Column chunks of numbers with nothing missing, written straight from a tensor.
//!
//! These are nearly all of a transform's output. The library's writer would copy them into Arrow,
//! build a level for every value, and hash each id to find its code. Here ids of a modest range
//! index a table instead. The library still writes the page headers and the footer.

use std::ops::Range;

use bytes::Bytes;
use fullpass_core::{DType, Tensor, Type, Values};
use parquet::basic::{Compression, Encoding, PageType};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ColumnChunkMetaData, PageEncodingStats};
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

use crate::tfrecord::put_varint;

/// A page ends at the first row's end past this many values.
const PAGE_VALUES: usize = 1 << 17;

/// A table of codes is worth clearing if it has at most this many entries for each value.
const RANGE_PER_VALUE: u64 = 16;

/// The pages of one column of one row group, and their description.
pub struct Chunk {
    pub pages: Bytes,
    pub description: ColumnCloseResult,
}

enum Content<'a> {
    F32(&'a [f32]),
    F64(&'a [f64]),
    Coded { entries: Vec<i64>, codes: Vec<u32> },
}

/// Encodes `tensor` if it is of the kind that this file is for. `repeats` says whether its
/// integers suit a dictionary.
pub fn encode(
    column: &ColumnDescPtr,
    ty: &Type,
    tensor: &Tensor,
    repeats: bool,
) -> Result<Option<Chunk>> {
    if ty.rank() > 1 || tensor.nulls.any() || tensor.absent.any() {
        return Ok(None);
    }
    let content = match &tensor.values {
        Values::F32(floats) => Some(Content::F32(floats)),
        Values::F64(floats) => Some(Content::F64(floats)),
        Values::Int(integers) if repeats && ty.dtype == DType::Int64 => code(integers),
        _ => None,
    };
    content.map(|content| write(column, ty, tensor, &content)).transpose()
}

fn code(integers: &[i64]) -> Option<Content<'static>> {
    let first = *integers.first()?;
    let (min, max) =
        integers.iter().fold((first, first), |(min, max), &x| (min.min(x), max.max(x)));
    let most = (RANGE_PER_VALUE * integers.len() as u64).min(u32::MAX.into());
    let range = Some(max.abs_diff(min)).filter(|&range| range < most)?;
    // Each integer's code plus one, or 0 until it is seen.
    let (mut table, mut entries) = (vec![0_u32; range as usize + 1], Vec::new());
    let codes = integers.iter().map(|&integer| {
        let slot = &mut table[integer.abs_diff(min) as usize];
        if *slot == 0 {
            entries.push(integer);
            *slot = entries.len() as u32;
        }
        *slot - 1
    });
    let codes = codes.collect();
    Some(Content::Coded { entries, codes })
}

fn write(
    column: &ColumnDescPtr,
    ty: &Type,
    tensor: &Tensor,
    content: &Content<'_>,
) -> Result<Chunk> {
    let mut sink = TrackedWrite::new(Vec::new());
    let (mut snappy, mut uncompressed) = (snap::raw::Encoder::new(), 0);
    let mut put = |sink: &mut TrackedWrite<_>, plain: &[u8], page: &dyn Fn(Bytes) -> Page| {
        let packed = snappy.compress_vec(plain).map_err(|e| ParquetError::External(e.into()))?;
        let page = CompressedPage::new(page(packed.into()), plain.len());
        uncompressed += SerializedPageWriter::new(sink).write_page(page)?.uncompressed_size;
        Ok::<_, ParquetError>(())
    };

    let (mut plain, mut encoding) = (Vec::new(), Encoding::PLAIN);
    if let Content::Coded { entries, .. } = content {
        plain.extend(entries.iter().flat_map(|entry| entry.to_le_bytes()));
        let num_values = entries.len() as u32;
        put(&mut sink, &plain, &|buf| Page::DictionaryPage {
            buf,
            num_values,
            encoding,
            is_sorted: false,
        })?;
        encoding = Encoding::RLE_DICTIONARY;
    }
    let (data_offset, mut all_levels) = (sink.bytes_written() as i64, 0);
    let mut data_pages = PageEncodingStats { page_type: PageType::DATA_PAGE, encoding, count: 0 };
    for rows in pages(tensor) {
        plain.clear();
        let levels = put_levels(column, ty, tensor, rows.clone(), &mut plain);
        let elements = tensor.shape.elements(0, rows);
        match content {
            Content::F32(floats) => {
                plain.extend(floats[elements].iter().flat_map(|x| x.to_le_bytes()))
            }
            Content::F64(floats) => {
                plain.extend(floats[elements].iter().flat_map(|x| x.to_le_bytes()))
            }
            Content::Coded { entries, codes } => {
                put_codes(&codes[elements], entries.len(), &mut plain)
            }
        }
        put(&mut sink, &plain, &|buf| Page::DataPage {
            buf,
            num_values: levels as u32,
            encoding,
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        })?;
        all_levels += levels;
        data_pages.count += 1;
    }

    let dictionary_pages = (data_offset > 0).then_some(PageEncodingStats {
        page_type: PageType::DICTIONARY_PAGE,
        encoding: Encoding::PLAIN,
        count: 1,
    });
    let pages = Bytes::from(sink.into_inner()?);
    let metadata = ColumnChunkMetaData::builder(column.clone())
        .set_compression(Compression::SNAPPY)
        .set_encodings(vec![Encoding::PLAIN, Encoding::RLE, encoding])
        .set_page_encoding_stats(dictionary_pages.into_iter().chain([data_pages]).collect())
        .set_num_values(all_levels as i64)
        .set_dictionary_page_offset((data_offset > 0).then_some(0))
        .set_data_page_offset(data_offset)
        .set_total_compressed_size(pages.len() as i64)
        .set_total_uncompressed_size(uncompressed as i64)
        .build()?;
    let description = ColumnCloseResult {
        bytes_written: pages.len() as u64,
        rows_written: tensor.rows() as u64,
        metadata,
        bloom_filter: None,
        column_index: None,
        offset_index: None,
    };
    Ok(Chunk { pages, description })
}

/// The rows of each page.
fn pages(tensor: &Tensor) -> impl Iterator<Item = Range<usize>> {
    let (shape, mut start) = (&tensor.shape, 0);
    std::iter::from_fn(move || {
        let full = shape.elements(0, start..start).start + PAGE_VALUES;
        let end =
            if full < tensor.values.len() { shape.row_of_element(full) + 1 } else { shape.rows };
        (start < end).then(|| std::mem::replace(&mut start, end)..end)
    })
}

/// Writes the repetition and definition levels of `rows`, and gives their number.
fn put_levels(
    column: &ColumnDescPtr,
    ty: &Type,
    tensor: &Tensor,
    rows: Range<usize>,
    out: &mut Vec<u8>,
) -> usize {
    let present = column.max_def_level() as u8;
    let Some(axis) = tensor.shape.axes.first() else {
        if present > 0 {
            with_length(out, |out| put_run(rows.len(), present, out));
        }
        return rows.len();
    };
    // An empty list takes one level too.
    let lengths = || rows.clone().map(|row| axis.range(row).len());
    let count = lengths().map(|length| length.max(1)).sum::<usize>();
    with_length(out, |out| {
        put_varint(out, (count.div_ceil(8) << 1 | 1) as u64);
        let bits = out.len();
        out.resize(bits + count.div_ceil(8), u8::MAX);
        lengths().fold(0, |first, length| {
            out[bits + first / 8] &= !(1 << (first % 8));
            first + length.max(1)
        });
    });
    with_length(out, |out| {
        let (empty, mut run) = (u8::from(ty.nullable), (0, present));
        for length in lengths() {
            let level = if length == 0 { empty } else { present };
            if level != run.1 {
                put_run(run.0, run.1, out);
                run = (0, level);
            }
            run.0 += length.max(1);
        }
        put_run(run.0, run.1, out);
    });
    count
}

/// Writes `codes` as one bit-packed run, after their width.
fn put_codes(codes: &[u32], entries: usize, out: &mut Vec<u8>) {
    let (width, groups) =
        (entries.next_power_of_two().ilog2().max(1) as usize, codes.len().div_ceil(8));
    out.push(width as u8);
    put_varint(out, (groups << 1 | 1) as u64);
    let end = out.len() + groups * width;
    let (mut pending, mut bits) = (0_u64, 0);
    for &code in codes {
        pending |= u64::from(code) << bits;
        bits += width;
        if bits >= 32 {
            out.extend_from_slice(&(pending as u32).to_le_bytes());
            (pending, bits) = (pending >> 32, bits - 32);
        }
    }
    out.extend_from_slice(&pending.to_le_bytes());
    out.resize(end, 0);
}

fn put_run(count: usize, level: u8, out: &mut Vec<u8>) {
    if count > 0 {
        put_varint(out, (count << 1) as u64);
        out.push(level);
    }
}

fn with_length(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len();
    out.extend_from_slice(&[0; 4]);
    write(out);
    let length = (out.len() - start - 4) as u32;
    out[start..start + 4].copy_from_slice(&length.to_le_bytes());
}
