//! Bringing each stratum's results back to its elements.

use super::{Division, Strata, Summary, Unseen};
use crate::ops::lookup::{Unknown, lookup};
use crate::ops::math::{Comparison, add, compare, minimum};
use crate::ops::shape::{IfLonger, concat, expand_dims, flatten, gather, resize, size_of_axis};
use crate::{Expr, Result};

/// Where each element's results are in the tables of [`Strata::tables`].
#[derive(Default)]
pub(crate) struct Slots {
    /// The place along a table's first axis. Without it, tables broadcast as they are.
    index: Option<Expr>,
    /// How many more axes of a table that place runs across.
    flattened_axes: usize,
    /// The place of the zeros that stand for an [`Unseen::Blank`] stratum.
    blank: Option<Expr>,
}

impl Strata {
    /// The results of `fit`, with a last entry for unseen strata if there can be any.
    ///
    /// A mapper does what work it can on these small tables before it [picks](Slots::pick).
    pub(crate) fn tables<const N: usize>(
        &self,
        fit: impl Fn(&Self) -> Result<Summary<N>>,
    ) -> Result<([Expr; N], Slots)> {
        let Summary { values: mut tables, keys } = fit(self)?;
        let (index, axes) = match (self.division, &self.dividers[..], keys) {
            (Division::Keys { axes, .. }, [key], Some(keys)) => {
                let mut index = lookup(key, &keys, Unknown::Buckets(1))?;
                while index.ty().rank() + axes < self.column.ty().rank() {
                    index = expand_dims(&index, -1)?;
                }
                (index, axes)
            }
            (_, [position], _) => (minimum(position, &size_of_axis(&tables[0], 0)?)?, 0),
            (_, [position, _, more_sizes @ ..], _) => {
                let (index, flattened_axes) = (Some(position.clone()), more_sizes.len());
                return Ok((tables, Slots { index, flattened_axes, blank: None }));
            }
            (_, [], _) => return Ok((tables, Slots::default())),
        };
        let mut slots = Slots { index: Some(index), ..Slots::default() };
        match self.unseen {
            Unseen::Pooled => {
                let division = Division::Positions { axes };
                let pooled = fit(&Self { division, dividers: Vec::new(), ..self.clone() })?;
                for (table, pooled) in tables.iter_mut().zip(&pooled.values) {
                    *table = concat(&[table, &expand_dims(pooled, 0)?], 0)?;
                }
            }
            Unseen::Blank => {
                let (seen, zero) = (size_of_axis(&tables[0], 0)?, Expr::literal(0)?);
                let size = add(&seen, &Expr::literal(1)?)?;
                for table in &mut tables {
                    *table = resize(table, 0, &size, Some(&zero), IfLonger::Fail)?;
                }
                slots.blank = Some(seen);
            }
        }
        Ok((tables, slots))
    }
}

impl Slots {
    /// The entries of `table` in a shape that broadcasts against the column.
    pub fn pick(&self, table: &Expr) -> Result<Expr> {
        match (&self.index, self.flattened_axes) {
            (None, _) => Ok(table.clone()),
            (Some(index), 0) => gather(table, index),
            (Some(index), last) => gather(&flatten(table, 0, last as i64)?, index),
        }
    }

    /// Whether each element's stratum is [`Unseen::Blank`], if any can be.
    pub fn is_blank(&self) -> Result<Option<Expr>> {
        let both = self.index.as_ref().zip(self.blank.as_ref());
        both.map(|(index, blank)| compare(index, Comparison::Equal, blank)).transpose()
    }
}
