//! How many rows hold each id.

use serde::{Deserialize, Serialize};

use super::restoring::is_count;
use crate::graph::{Accumulator, Analyzer, AnyAccumulator, Merging, Node, operands};
use crate::{DType, Dim, Expr, Result, Tensor, Type, bail, error};

/// For each id below `size`, the number of rows whose list holds it; and the number of rows.
/// An empty list counts as a row, and a missing one does not.
pub fn count_documents(ids: &Expr, size: &Expr) -> Result<[Expr; 2]> {
    Expr::analyze(DocumentFrequency, &[ids, size])
}

#[derive(Debug, Serialize, Deserialize)]
struct DocumentFrequency;

#[typetag::serde(name = "document_frequency")]
impl Analyzer for DocumentFrequency {
    fn output_types(&self, inputs: &[Node]) -> Result<Vec<Type>> {
        let [ids, size] = operands(inputs)?;
        if ids.is_constant() || !ids.dtype().is_integer() || ids.ty().rank() != 1 {
            bail!(
                Graph,
                "documents must be a column with a list of ids in each row, not {}",
                ids.ty()
            );
        }
        let size = size.as_dim("vocab_size")?;
        if size == Dim::Fixed(0) {
            bail!(Graph, "vocab_size must be at least 1");
        }
        Ok(vec![Type::new(DType::Int64, [size]), Type::scalar(DType::Int64)])
    }

    fn accumulator(&self, inputs: &[Node]) -> Result<Box<dyn AnyAccumulator>> {
        let size = inputs[1].fitted_value()?.slice::<i64>()[0] as usize;
        Ok(Box::new(Counts { documents: 0, by_id: vec![0; size], last_seen: Vec::new() }))
    }

    fn merging(&self, _: &[Node]) -> Merging {
        Merging::Exact
    }
}

#[derive(Serialize, Deserialize)]
struct Counts {
    documents: i64,
    by_id: Vec<i64>,
    /// The document that each id was last in, which finds repeats without sorting.
    #[serde(skip)]
    last_seen: Vec<i64>,
}

impl Accumulator for Counts {
    fn update(&mut self, inputs: &[&Tensor]) -> Result<()> {
        let (x, ids, size) = (inputs[0], inputs[0].slice::<i64>(), self.by_id.len());
        self.last_seen.resize(size, 0);
        for (row, list) in x.shape.lists(0).enumerate().filter(|(row, _)| !x.is_null_row(*row)) {
            self.documents += 1;
            for id in list.filter(|&index| !x.nulls.get(index)).map(|index| ids[index]) {
                let Some(last_seen) = self.last_seen.get_mut(id as usize) else {
                    return Err(error!(Data, "{id} is not an id below {size}").at_row(row));
                };
                self.by_id[id as usize] += i64::from(*last_seen != self.documents);
                *last_seen = self.documents;
            }
        }
        Ok(())
    }

    fn merge(&mut self, later: Self) -> Result<()> {
        self.documents += later.documents;
        self.by_id.iter_mut().zip(later.by_id).for_each(|(count, more)| *count += more);
        Ok(())
    }

    fn finish(self) -> Result<Vec<Tensor>> {
        let size = self.by_id.len();
        Ok(vec![Tensor::constant(self.by_id, &[size]), Tensor::constant(vec![self.documents], &[])])
    }

    fn admits(&self, saved: &Self) -> bool {
        saved.by_id.len() == self.by_id.len()
            && saved.by_id.iter().chain([&saved.documents]).all(|&count| is_count(count))
    }

    fn memory(&self) -> usize {
        (self.by_id.capacity() + self.last_seen.capacity()) * size_of::<i64>()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn counts_an_id_once_in_a_row() {
        let mut table = Table::default();
        let ids = table.column("int64[*]?", json!([[2, 2, 0], [], null, [null, 2]]));
        let counted = |size, output: usize| {
            count_documents(&ids, &literal(json!(size))).map(|outputs| outputs[output].clone())
        };
        table.check(counted(4, 0), json!([1, 0, 2, 0]));
        table.check(counted(4, 1), json!(3));
        table.check_error(counted(2, 0), "2 is not an id below 2");
        table.check_error(counted(0, 0), "at least 1");
    }
}
