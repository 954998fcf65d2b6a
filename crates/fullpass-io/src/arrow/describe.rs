//! What Arrow's types and arrays show of a column.

use arrow_array::Array;
use arrow_schema::{DataType, Field};
use fullpass_core::{DType, Result};

use super::columns::{Column, Columns};
use super::decimals;
use super::decode::Chunks;
use super::elements::look_up;
use super::lists::{Lists, item_field};
use super::selection::Selection;
use crate::{ColumnSurvey, Nesting, Survey};

/// The type that holds the values of `data_type`, if they are scalars that fullpass reads.
pub fn element_type(data_type: &DataType) -> Option<DType> {
    Some(match data_type {
        DataType::Boolean => DType::Bool,
        DataType::Int8 => DType::Int8,
        DataType::Int16 => DType::Int16,
        DataType::Int32 => DType::Int32,
        DataType::Int64 | DataType::UInt64 => DType::Int64,
        DataType::UInt8 => DType::UInt8,
        DataType::UInt16 => DType::UInt16,
        DataType::UInt32 => DType::UInt32,
        DataType::Float16 | DataType::Float32 => DType::Float32,
        DataType::Float64 => DType::Float64,
        DataType::Timestamp(..) | DataType::Date32 | DataType::Date64 => DType::Timestamp,
        DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => DType::String,
        DataType::Binary
        | DataType::LargeBinary
        | DataType::BinaryView
        | DataType::FixedSizeBinary(_) => DType::Bytes,
        DataType::Dictionary(_, values) if !matches!(**values, DataType::Dictionary(..)) => {
            element_type(values)?
        }
        other => decimals::dtype(decimals::scale(other)?, None),
    })
}

/// Says why a column of this type cannot be read.
pub fn why_unsupported(data_type: &DataType) -> String {
    format!("it holds values of type {data_type}, not booleans, numbers, dates or text")
}

impl Columns {
    /// What their types alone say of `rows` rows. Only what they guarantee is counted as present.
    pub fn survey(&self, rows: u64) -> Survey {
        let column = |Column { field, .. }: &Column| ColumnSurvey {
            present: if field.is_nullable() { 0 } else { rows },
            ..describe(field)
        };
        Survey { rows, is_guess: false, columns: self.iter().map(column).collect() }
    }
}

/// Surveys `rows` rows, given the chunks of each of `columns`.
pub fn survey_columns(rows: usize, chunks: Vec<Chunks<'_>>, columns: &[Column]) -> Result<Survey> {
    let columns = chunks.into_iter().zip(columns);
    let columns = columns.map(|(chunks, column)| survey_column(chunks, &column.field));
    Ok(Survey { rows: rows as u64, is_guess: false, columns: columns.collect::<Result<_>>()? })
}

/// Counts the values, and measures the lists, in `chunks` of the column `field`.
fn survey_column(chunks: Chunks<'_>, field: &Field) -> Result<ColumnSurvey> {
    let mut column = describe(field);
    for chunk in chunks {
        let array = chunk.map_err(|error| error.in_column(field.name()))?;
        column.present += (array.len() - array.logical_null_count()) as u64;
        if let Nesting::Lists(_) = column.nesting {
            let rows = Selection::all(array.len());
            let (array, rows) = look_up(array, rows, |_| true);
            let lists = Lists::new(array);
            for list in rows.indices(lists.nulls.as_ref()).flatten() {
                let length = lists.range(list).len();
                let (fewest, most) = column.lengths.unwrap_or((length, length));
                column.lengths = Some((fewest.min(length), most.max(length)));
            }
        }
    }
    Ok(column)
}

fn describe(field: &Field) -> ColumnSurvey {
    let (mut data_type, mut axes) = (field.data_type(), Vec::new());
    loop {
        data_type = match (data_type, item_field(data_type)) {
            (DataType::Dictionary(_, values), _) => values,
            (DataType::FixedSizeList(item, size), _) => {
                axes.push(usize::try_from(*size).ok());
                item.data_type()
            }
            (_, Some(item)) => {
                axes.push(None);
                item.data_type()
            }
            (_, None) => break,
        };
    }
    let dtype = element_type(data_type);
    let nesting = match dtype {
        None if !data_type.is_null() => Nesting::Unsupported(why_unsupported(data_type)),
        _ if axes.is_empty() => Nesting::Scalar,
        _ => Nesting::Lists(axes),
    };
    ColumnSurvey { name: field.name().clone(), dtype, nesting, ..ColumnSurvey::default() }
}
