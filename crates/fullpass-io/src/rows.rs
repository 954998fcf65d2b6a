//! Rows of plain values, such as a list of Python dicts, as a source of rows.

use std::sync::Arc;

use fullpass_core::{Batch, DType, Dim, Field, Result, Tensor, Type, Value};
use hashbrown::HashMap;

use crate::{ColumnSurvey, Input, Nesting, Piece, Pieces, Survey};

const PIECE_ROWS: usize = 1 << 13;

type Row = Vec<(Arc<str>, Value<'static>)>;

/// Rows that each name their own columns. A column that a row leaves out is null.
pub struct RowsInput(Arc<[Row]>);

impl RowsInput {
    /// The given rows, each a list of names and values.
    pub fn new(rows: Vec<Vec<(Arc<str>, Value<'static>)>>) -> Self {
        Self(rows.into())
    }

    fn pieces<T: 'static>(
        &self,
        decode: impl Fn(&[Row]) -> Result<T> + Send + Sync + 'static,
    ) -> Pieces<T> {
        let (rows, decode) = (self.0.clone(), Arc::new(decode));
        Box::new((0..rows.len()).step_by(PIECE_ROWS).map(move |start| {
            let (rows, decode) = (rows.clone(), decode.clone());
            let range = start..rows.len().min(start + PIECE_ROWS);
            let size = weigh(&rows[range.clone()]);
            Ok(Piece { size, decode: Box::new(move || decode(&rows[range])) })
        }))
    }
}

impl Input for RowsInput {
    fn name(&self) -> Option<&str> {
        None
    }

    fn size(&self) -> u64 {
        weigh(&self.0)
    }

    fn read(&self, fields: Arc<[Field]>) -> Result<Pieces<Batch>> {
        Ok(self.pieces(move |rows| decode(rows, &fields)))
    }

    fn survey(&self) -> Result<Pieces<Survey>> {
        Ok(self.pieces(|rows| Ok(survey(rows))))
    }

    fn sample(&self) -> Result<Survey> {
        Ok(survey(&self.0))
    }
}

fn weigh(rows: &[Row]) -> u64 {
    rows.iter().map(|row| (size_of::<Row>() + size_of_val(row.as_slice())) as u64).sum()
}

fn decode(rows: &[Row], fields: &[Field]) -> Result<Batch> {
    let slots: HashMap<&str, usize> = fields.iter().map(|f| f.name.as_str()).zip(0..).collect();
    let sources: Vec<usize> = fields.iter().map(|field| slots[field.name.as_str()]).collect();
    let mut columns: Vec<Tensor> = fields.iter().map(|field| Tensor::empty(&field.ty)).collect();
    let mut values = vec![&Value::Null; fields.len()];
    for (index, row) in rows.iter().enumerate() {
        values.fill(&Value::Null);
        for (name, value) in row {
            if let Some(&slot) = slots.get(&**name) {
                values[slot] = value;
            }
        }
        for ((column, field), &slot) in columns.iter_mut().zip(fields).zip(&sources) {
            let pushed = column.push_row(&field.ty, values[slot]);
            pushed.map_err(|error| error.at_row(index).in_column(&field.name))?;
        }
    }
    Ok(Batch { rows: rows.len(), columns })
}

fn survey(rows: &[Row]) -> Survey {
    let mut places: HashMap<&str, usize> = HashMap::new();
    let mut columns: Vec<ColumnSurvey> = Vec::new();
    for (name, value) in rows.iter().flatten() {
        let place = *places.entry(name).or_insert_with(|| {
            columns.push(ColumnSurvey { name: name.to_string(), ..ColumnSurvey::default() });
            columns.len() - 1
        });
        columns[place].merge(describe(value));
    }
    Survey { rows: rows.len() as u64, is_guess: false, columns }
}

/// The type that holds each of `values` as one row.
pub fn infer_type(values: &[Value<'_>]) -> Type {
    let mut column = ColumnSurvey::default();
    values.iter().for_each(|value| column.merge(describe(value)));
    let rank = if let Nesting::Lists(axes) = &column.nesting { axes.len() } else { 0 };
    Type::new(column.dtype.unwrap_or(DType::String), vec![Dim::Ragged; rank]).with_nullable(true)
}

/// What one value shows of its column.
fn describe(value: &Value<'_>) -> ColumnSurvey {
    let dtype = match value {
        Value::Bool(_) => DType::Bool,
        Value::Int(_) => DType::Int64,
        Value::Float(_) => DType::Float64,
        Value::Timestamp(_) => DType::Timestamp,
        Value::Text(_) => DType::String,
        Value::Bytes(_) => DType::Bytes,
        Value::List(items) => {
            let mut inner = ColumnSurvey::default();
            items.iter().for_each(|item| inner.merge(describe(item)));
            let inner_rank = if let Nesting::Lists(axes) = &inner.nesting { axes.len() } else { 0 };
            let nesting = Nesting::Lists(vec![None; inner_rank + 1]);
            let lengths = Some((items.len(), items.len()));
            return ColumnSurvey { nesting, present: 1, lengths, ..inner };
        }
        _ => return ColumnSurvey::default(),
    };
    ColumnSurvey { dtype: Some(dtype), present: 1, ..ColumnSurvey::default() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arrow::testing::{field, read, rows_of};

    fn input() -> RowsInput {
        RowsInput::new(vec![
            vec![("a".into(), 1.into()), ("b".into(), Value::List(Vec::new()))],
            vec![("c".into(), Value::Null), ("b".into(), vec![vec!["x"], vec![]].into())],
            vec![("a".into(), 2.5.into())],
        ])
    }

    #[test]
    fn an_absent_key_is_null() {
        let a = field("a", "float64?");
        let batches = read(&input(), std::slice::from_ref(&a)).unwrap();
        assert_eq!(rows_of(&batches[0].columns[0], &a.ty), [1.0.into(), Value::Null, 2.5.into()]);
        let error = read(&input(), &[field("a", "int64?")]).unwrap_err();
        assert_eq!(error.to_string(), "record 3, column 'a': expected int64, found 2.5");
    }

    #[test]
    fn types_hold_every_row() {
        let columns = input().sample().unwrap().columns.into_iter();
        let seen: Vec<_> = columns.map(|c| (c.dtype, c.nesting, c.present, c.lengths)).collect();
        let expected = [
            (Some(DType::Float64), Nesting::Scalar, 2, None),
            (Some(DType::String), Nesting::Lists(vec![None, None]), 2, Some((0, 2))),
            (None, Nesting::Scalar, 0, None),
        ];
        assert_eq!(seen, expected);
    }
}
