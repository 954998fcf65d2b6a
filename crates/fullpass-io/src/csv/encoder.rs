//! Writes CSV that reads back to the same values.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fullpass_core::{DType, Field, Output, Result, Tensor, timestamp};

use super::formula::is_formula;
use crate::Encoder;
use crate::json::{put_element, put_row};
use crate::storage::{Location, Writer};

/// Writes a header and then one line a row. Names and text are in quotes, and a null is nothing.
pub struct CsvEncoder {
    columns: Vec<Column>,
}

struct Column {
    field: Field,
    /// Whether a row may have several values, and is therefore written as JSON.
    is_list: bool,
    has_formulas: AtomicBool,
}

impl CsvEncoder {
    /// An encoder for the columns `outputs`.
    pub fn new(outputs: &[Output]) -> Self {
        let column = |Output { field, .. }: &Output| Column {
            field: field.clone(),
            is_list: field.ty.values_per_row() != Some(1),
            has_formulas: AtomicBool::new(false),
        };
        Self { columns: outputs.iter().map(column).collect() }
    }
}

impl Encoder for CsvEncoder {
    type Block = Vec<u8>;
    type Shard = Writer;

    fn encode(&self, rows: usize, columns: &[&Tensor]) -> Result<Vec<u8>> {
        let (mut out, mut json) = (Vec::new(), Vec::new());
        for row in 0..rows {
            for (position, (column, tensor)) in self.columns.iter().zip(columns).enumerate() {
                out.extend((position > 0).then_some(b','));
                column.put(&mut out, tensor, row, &mut json);
            }
            out.push(b'\n');
        }
        Ok(out)
    }

    fn create(&self, location: &Location) -> Result<Writer> {
        let mut header = Vec::new();
        for (position, column) in self.columns.iter().enumerate() {
            header.extend((position > 0).then_some(b','));
            column.put_text(&mut header, column.field.name.as_bytes());
        }
        header.push(b'\n');
        let mut shard = location.create()?;
        shard.append(&header).map(|()| shard)
    }

    fn append(&self, shard: &mut Writer, block: Vec<u8>) -> Result<()> {
        shard.append(&block)
    }

    fn finish(&self, shard: Writer) -> Result<()> {
        shard.finish()
    }

    fn warnings(&self) -> Vec<String> {
        let guarded = self.columns.iter().filter(|column| column.has_formulas.load(Relaxed));
        let warning = |Column { field, .. }: &Column| {
            format!(
                "column '{}' holds text that a spreadsheet would run, which was written after an \
                 apostrophe; fullpass reads it back without, but for other programs choose \
                 another format",
                field.name
            )
        };
        guarded.map(warning).collect()
    }
}

impl Column {
    #[inline]
    fn put(&self, out: &mut Vec<u8>, tensor: &Tensor, row: usize, json: &mut Vec<u8>) {
        match self.field.ty.dtype {
            _ if self.is_list && tensor.is_null_row(row) => {}
            dtype if self.is_list => {
                json.clear();
                put_row(json, tensor, dtype, row);
                self.put_text(out, json);
            }
            _ if tensor.nulls.get(row) => {}
            DType::String | DType::Bytes => self.put_text(out, tensor.strings().get(row)),
            DType::Timestamp => out.extend(timestamp::to_iso(tensor.slice()[row]).bytes()),
            dtype => put_element(out, tensor, dtype, row),
        }
    }

    fn put_text(&self, out: &mut Vec<u8>, mut text: &[u8]) {
        out.push(b'"');
        if is_formula(text) {
            self.has_formulas.store(true, Relaxed);
            out.push(b'\'');
        }
        while let Some(quote) = memchr::memchr(b'"', text) {
            out.extend_from_slice(&text[..=quote]);
            out.push(b'"');
            text = &text[quote + 1..];
        }
        out.extend_from_slice(text);
        out.push(b'"');
    }
}
