//! An Arrow table in memory, as a source of rows.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, OffsetSizeTrait, RecordBatch};
use arrow_schema::{DataType, SchemaRef};
use fullpass_core::{Batch, Field, Result};

use super::lists::{Lists, item_field};
use super::selection::{Run, Selection};
use super::{Chunks, Column, Columns, decode_columns, survey_columns};
use crate::{Input, Piece, Pieces, Survey};

const PIECE_ROWS: usize = 1 << 16;
const PIECE_BYTES: usize = 32 << 20;

/// Record batches of one schema. How they divide the rows has no effect on any result.
pub struct TableInput(Arc<Table>);

struct Table {
    columns: Columns,
    batches: Vec<RecordBatch>,
    /// The row at which each batch starts, then the number of rows.
    starts: Vec<usize>,
    /// The mean size of a row, rounded up.
    row_bytes: usize,
}

impl TableInput {
    /// The rows of `batches`, each of which has the columns of `schema`.
    pub fn new(schema: SchemaRef, batches: Vec<RecordBatch>) -> Self {
        let (mut starts, mut rows) = (vec![0], 0);
        for batch in &batches {
            rows += batch.num_rows();
            starts.push(rows);
        }
        let arrays = batches.iter().flat_map(RecordBatch::columns);
        let bytes: usize = arrays.map(|array| weigh(array, 0..array.len())).sum();
        let row_bytes = bytes.div_ceil(rows.max(1)).max(1);
        Self(Arc::new(Table { columns: Columns::of(&schema), batches, starts, row_bytes }))
    }

    fn pieces<T: 'static>(
        &self,
        decode: impl Fn(&Table, Range<usize>) -> Result<T> + Send + Sync + 'static,
    ) -> Pieces<T> {
        let (table, decode) = (self.0.clone(), Arc::new(decode));
        let step = 1 << (PIECE_BYTES / table.row_bytes).clamp(1, PIECE_ROWS).ilog2();
        Box::new((0..table.rows()).step_by(step).map(move |start| {
            let (table, decode) = (table.clone(), decode.clone());
            let rows = start..table.rows().min(start + step);
            let size = (rows.len() * table.row_bytes) as u64;
            Ok(Piece { size, decode: Box::new(move || decode(&table, rows)) })
        }))
    }
}

impl Table {
    fn rows(&self) -> usize {
        self.starts[self.batches.len()]
    }

    /// The parts of one column that hold `rows`.
    fn chunks<'a>(&'a self, column: &'a Column, rows: &'a Range<usize>) -> Chunks<'a> {
        let first = self.starts.partition_point(|&start| start <= rows.start) - 1;
        let batches = self.batches[first..].iter().zip(&self.starts[first..]);
        Box::new(batches.take_while(|(_, start)| **start < rows.end).map(move |(batch, start)| {
            let from = rows.start.saturating_sub(*start);
            let to = batch.num_rows().min(rows.end - start);
            column.within(&batch.column(column.root).slice(from, to - from))
        }))
    }
}

impl Input for TableInput {
    fn name(&self) -> Option<&str> {
        None
    }

    fn size(&self) -> u64 {
        (self.0.rows() * self.0.row_bytes) as u64
    }

    fn read(&self, fields: Arc<[Field]>) -> Result<Pieces<Batch>> {
        let positions = self.0.columns.find(&fields)?;
        Ok(self.pieces(move |table, rows| {
            let chunks = positions.iter().map(|&at| table.chunks(&table.columns[at], &rows));
            decode_columns(rows.len(), chunks.collect(), &fields)
        }))
    }

    fn survey(&self) -> Result<Pieces<Survey>> {
        Ok(self.pieces(|table, rows| {
            let chunks = table.columns.iter().map(|column| table.chunks(column, &rows));
            survey_columns(rows.len(), chunks.collect(), &table.columns)
        }))
    }

    fn sample(&self) -> Result<Survey> {
        Ok(self.0.columns.survey(self.0.rows() as u64))
    }
}

/// About the bytes that `items` take in a tensor. Buffer sizes would vary with the chunking.
fn weigh(array: &ArrayRef, items: Range<usize>) -> usize {
    fn span<O: OffsetSizeTrait>(offsets: &[O], items: Range<usize>) -> usize {
        (offsets[items.end] - offsets[items.start]).as_usize()
    }
    // The low 32 bits of a view are its length.
    let lengths = |views: &[u128]| views.iter().map(|&view| view as u32 as usize).sum();
    let own = items.len() * size_of::<usize>();
    own + match array.data_type() {
        DataType::Utf8 => span(array.as_string::<i32>().offsets(), items),
        DataType::LargeUtf8 => span(array.as_string::<i64>().offsets(), items),
        DataType::Binary => span(array.as_binary::<i32>().offsets(), items),
        DataType::LargeBinary => span(array.as_binary::<i64>().offsets(), items),
        DataType::Utf8View => lengths(&array.as_string_view().views()[items]),
        DataType::BinaryView => lengths(&array.as_binary_view().views()[items]),
        DataType::FixedSizeBinary(size) => items.len() * *size as usize,
        DataType::Struct(_) => {
            array.as_struct().columns().iter().map(|field| weigh(field, items.clone())).sum()
        }
        DataType::Map(..) => {
            let (map, ends) = (array.as_map(), array.as_map().value_offsets());
            let entries = ends[items.start] as usize..ends[items.end] as usize;
            weigh(map.keys(), entries.clone()) + weigh(map.values(), entries)
        }
        data_type if item_field(data_type).is_some() => {
            let (lists, mut inner) = (Lists::new(array.clone()), Selection::default());
            let is_valid = |&list: &usize| lists.nulls.as_ref().is_none_or(|n| n.is_valid(list));
            items.filter(is_valid).for_each(|list| inner.push_items(lists.range(list)));
            let weigh_run = |run: &Run| match run {
                Run::Items(items) => weigh(&lists.items, items.clone()),
                Run::Nulls(_) => 0,
            };
            inner.runs().iter().map(weigh_run).sum()
        }
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use arrow_array::types::Int64Type;
    use arrow_array::{Int64Array, ListArray, NullArray, StringArray, Time32SecondArray};
    use fullpass_core::DType;

    use super::*;
    use crate::Nesting;
    use crate::arrow::testing::{field, read, survey};

    #[test]
    fn pieces_do_not_depend_on_the_chunks() {
        let rows = PIECE_ROWS + 10;
        let ids: ArrayRef = Arc::new(Int64Array::from_iter_values(0..rows as i64));
        let text = StringArray::from_iter_values((0..rows).map(|row| &"abc"[row % 3..]));
        let whole = RecordBatch::try_from_iter([("id", ids), ("text", Arc::new(text))]).unwrap();
        let cut = [(0, 0), (0, 7), (7, 0), (7, PIECE_ROWS - 5), (PIECE_ROWS + 2, 8)];
        let cut = TableInput::new(whole.schema(), cut.map(|(at, n)| whole.slice(at, n)).into());
        let whole = TableInput::new(whole.schema(), vec![whole]);

        let fields = [field("text", "string"), field("id", "int64")];
        let batches = read(&cut, &fields).unwrap();
        assert_eq!(batches.iter().map(|batch| batch.rows).collect::<Vec<_>>(), [PIECE_ROWS, 10]);
        assert_eq!(batches, read(&whole, &fields).unwrap());
        assert_eq!(cut.size(), whole.size());
    }

    #[test]
    fn long_rows_make_short_pieces() {
        let text: ArrayRef = Arc::new(StringArray::from(vec!["a".repeat(PIECE_BYTES / 3)]));
        let row = RecordBatch::try_from_iter([("text", text)]).unwrap();
        let batches = read(&TableInput::new(row.schema(), vec![row; 3]), &[]).unwrap();
        assert_eq!(batches.iter().map(|batch| batch.rows).collect::<Vec<_>>(), [2, 1]);
    }

    #[test]
    fn surveys_types_presence_and_lengths() {
        let lists = [Some(vec![Some(1), None]), None, Some(vec![Some(2)])];
        let columns: [(_, ArrayRef); _] = [
            ("lists", Arc::new(ListArray::from_iter_primitive::<Int64Type, _, _>(lists))),
            ("nothing", Arc::new(NullArray::new(3))),
            ("day", Arc::new(Time32SecondArray::from(vec![1, 2, 3]))),
        ];
        let batch = RecordBatch::try_from_iter(columns).unwrap();
        let found = survey(&TableInput::new(batch.schema(), vec![batch])).unwrap();
        let [lists, nothing, day] = &found.columns[..] else { panic!("{found:?}") };
        assert_eq!(
            (lists.dtype, &lists.nesting),
            (Some(DType::Int64), &Nesting::Lists(vec![None]))
        );
        assert_eq!((lists.present, lists.lengths), (2, Some((1, 2))));
        assert_eq!((nothing.dtype, &nothing.nesting, nothing.present), (None, &Nesting::Scalar, 0));
        assert!(matches!(&day.nesting, Nesting::Unsupported(why) if why.contains("Time32")));
    }
}
