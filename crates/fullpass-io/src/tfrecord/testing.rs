//! Builds the wire bytes of records for tests, one message at a time.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use fullpass_core::{Field, Result, Tensor, Value};
use tempfile::NamedTempFile;

use super::TfRecordInput;
use super::framing::put_record;
use super::wire::{put_field, put_varint};
use crate::Input;

/// A length-delimited field.
pub fn field(number: u8, bytes: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    put_field(&mut out, number, bytes);
    out
}

fn packed(kind: u8, bytes: &[u8]) -> Vec<u8> {
    if bytes.is_empty() { field(kind, &[]) } else { field(kind, &field(1, bytes)) }
}

/// A Feature with a bytes_list.
pub fn texts(values: &[&str]) -> Vec<u8> {
    field(1, &values.iter().flat_map(|text| field(1, text.as_bytes())).collect::<Vec<_>>())
}

/// A Feature with a float_list.
pub fn floats(values: &[f32]) -> Vec<u8> {
    packed(2, &values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>())
}

/// A Feature with an int64_list.
pub fn ints(values: &[i64]) -> Vec<u8> {
    let mut bytes = Vec::new();
    values.iter().for_each(|&value| put_varint(&mut bytes, value as u64));
    packed(3, &bytes)
}

/// An entry of a map from names to messages.
pub fn entry(name: &str, message: &[u8]) -> Vec<u8> {
    field(1, &[field(1, name.as_bytes()), field(2, message)].concat())
}

/// An Example with these entries.
pub fn example(entries: &[&[u8]]) -> Vec<u8> {
    field(1, &entries.concat())
}

/// A SequenceExample with one feature list.
pub fn sequence(name: &str, steps: &[Vec<u8>]) -> Vec<u8> {
    field(2, &entry(name, &steps.iter().flat_map(|step| field(1, step)).collect::<Vec<_>>()))
}

/// The bytes of a plain file.
pub fn framed(records: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<u8> {
    let mut frames = Vec::new();
    for record in records {
        put_record(&mut frames, |out| out.extend_from_slice(record.as_ref())).unwrap();
    }
    frames
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn file(bytes: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

/// Reads columns, given by name and type, from a few records, and shows each as a list of rows.
pub fn read(records: &[Vec<u8>], columns: &[(&str, &str)]) -> Result<Vec<String>> {
    let field = |(name, ty): &(&str, &str)| Field::new(*name, ty.parse().unwrap());
    let (fields, file) = (columns.iter().map(field).collect::<Vec<_>>(), file(&framed(records)));
    let mut pieces = TfRecordInput::new(file.path())?.read(fields.clone().into())?;
    let batch = (pieces.next().unwrap()?.decode)()?;
    let show = |(field, column): (&Field, &Tensor)| {
        Value::List((0..batch.rows).map(|row| column.row(field.ty.dtype, row)).collect())
            .to_string()
    };
    Ok(fields.iter().zip(&batch.columns).map(show).collect())
}
