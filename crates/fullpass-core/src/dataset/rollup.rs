//! All the folds over one grouping, computed together.

use foldhash::HashSet;

use super::membership::joint_keys;
use super::reduction::Reduction;
use super::{GroupFold, Membership, Query};
use crate::explain::row_inputs;
use crate::program::blame;
use crate::{Field, Node, Result, Strings, Tensor};

/// Reductions over the same groups. Its results for parts of a dataset [merge](Self::merge).
pub struct Rollup {
    /// What it reads: a column for each reduction, and then the keys.
    pub operands: Query,
    /// The columns that it gives.
    pub fields: Vec<Field>,
    /// Whether they go to each row of a group, rather than make a table with a row for each group.
    pub is_broadcast: bool,
    pub(super) folds: Vec<Node>,
}

/// The result of a [`Rollup`] over some rows.
pub struct Folded {
    /// The groups of those rows.
    pub groups: Membership,
    /// For each group, bytes that tell it from every other.
    pub keys: Strings,
    /// For each of [`Rollup::fields`], a row for each group.
    pub columns: Vec<Tensor>,
}

impl Rollup {
    /// The `folds`, which differ only in what they reduce and how, over the rows that `filters`
    /// keep. Its columns have none of the names that are `taken`.
    pub(super) fn new(folds: Vec<Node>, filters: &[Node], mut taken: HashSet<String>) -> Self {
        let reduced = folds.iter().map(|node| &node.inputs()[0]);
        let columns = reduced.chain(GroupFold::keys(folds[0].inputs())).cloned().collect();
        let field = |node: &Node| {
            let mut name = match (fold(node).reduction, names(&node.inputs()[..1])) {
                (Reduction::Sum, sources) if sources.is_empty() => "count()".to_owned(),
                (reduction, sources) => format!("{}({sources})", reduction.name()),
            };
            while !taken.insert(name.clone()) {
                name.push('+');
            }
            Field::new(name, node.ty().clone())
        };
        Self {
            operands: Query { filters: filters.to_vec(), columns },
            fields: folds.iter().map(field).collect(),
            is_broadcast: fold(&folds[0]).is_broadcast,
            folds,
        }
    }

    /// What messages call its groups.
    pub fn label(&self) -> String {
        format!("the groups by {}", names(GroupFold::keys(self.folds[0].inputs())))
    }

    /// Reduces a batch of its [operands](Self::operands).
    pub fn reduce(&self, operands: &[&Tensor]) -> Result<Folded> {
        let (columns, keys) = operands.split_at(self.folds.len());
        self.merge(&joint_keys(keys), columns)
    }

    /// Reduces the `keys` and `columns` of earlier results, laid end to end in the data's order.
    pub fn merge(&self, keys: &Strings, columns: &[&Tensor]) -> Result<Folded> {
        let groups = Membership::of(keys);
        let columns = self.folds.iter().zip(columns).map(|(node, column)| {
            fold(node).reduction.run(column, &groups, node.ty()).map_err(|error| blame(error, node))
        });
        let columns = columns.collect::<Result<_>>()?;
        let keys = groups.first_rows.iter().map(|&row| keys.get(row)).collect();
        Ok(Folded { groups, keys, columns })
    }
}

fn fold(node: &Node) -> &GroupFold {
    GroupFold::of(node).expect("a rollup is made of folds")
}

fn names(nodes: &[Node]) -> String {
    row_inputs(nodes).into_iter().map(|field| field.name).collect::<Vec<_>>().join(", ")
}
