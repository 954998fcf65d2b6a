//! A small table, read whole into the constants of a graph.

use fullpass_core::{Dim, Expr, Field, Node, Result, Tensor};
use fullpass_io::{Schema, decode_batch};

use crate::{Dataset, Engine};

impl Engine {
    /// Each of `columns` of `data`, by default all, as a constant whose first axis is the rows.
    /// That is how a side table becomes part of a transform. A missing list becomes an empty one.
    #[doc(hidden)]
    pub fn read_constants(
        &self,
        data: &Dataset,
        schema: Option<&Schema>,
        columns: Option<&[String]>,
    ) -> Result<Vec<(String, Expr)>> {
        let reader = self.select(data, schema, columns)?;
        let fields: Vec<Field> = reader.outputs().iter().map(|out| out.field.clone()).collect();
        let batches = self.stream(&reader, data).map(|batch| decode_batch(&batch?, &fields));
        let batches = batches.collect::<Result<Vec<_>>>()?;
        let rows = Dim::Fixed(batches.iter().map(|batch| batch.rows).sum());

        let constant = |(at, Field { name, ty, .. }): (usize, Field)| {
            let mut column = Tensor::default();
            column.reset(&ty.with_dims([&[rows], &ty.dims[..]].concat()), 1);
            for batch in &batches {
                column.extend_items(&batch.columns[at], 0, 0..batch.rows);
            }
            Ok((name, Node::constant(ty.dtype, column)?.into()))
        };
        fields.iter().cloned().enumerate().map(constant).collect()
    }
}
