//! Bringing each stratum's results back to its elements.

use super::{Division, Strata, Summary, Unseen};
use crate::ops::lookup::{Unknown, lookup};
use crate::ops::math::{Comparison, add, choose, compare, is_missing, minimum};
use crate::ops::shape::{IfLonger, concat, expand_dims, flatten, gather, resize, size_of_axis};
use crate::{Expr, Result};

/// Where each element's results are in the tables of [`Strata::tables`].
#[derive(Default)]
pub(crate) struct Slots {
    /// The place along a table's first axis. Without it, tables broadcast as they are.
    index: Option<Expr>,
    /// How many pooled axes of the column lie under each key.
    pooled_axes: usize,
    /// How many more axes of a table that place runs across.
    flattened_axes: usize,
    /// The place of the zeros that stand for an unseen stratum, unless it is [`Unseen::Global`].
    blank: Option<Expr>,
    unseen: Unseen,
}

impl Strata {
    /// The results of `fit`, with a last entry for unseen strata if there can be any.
    ///
    /// A mapper does what work it can on these small tables before it [picks](Slots::pick), and
    /// ends by [settling](Slots::settle) its result.
    pub(crate) fn tables<const N: usize>(
        &self,
        fit: impl Fn(&Self) -> Result<Summary<N>>,
    ) -> Result<([Expr; N], Slots)> {
        let Summary { values: mut tables, keys } = fit(self)?;
        let (index, axes) = match (self.division, &self.dividers[..], keys) {
            (Division::Keys { axes, .. }, [key], Some(keys)) => {
                (lookup(key, &keys, Unknown::Buckets(1))?, axes)
            }
            (_, [position], _) => (minimum(position, &size_of_axis(&tables[0], 0)?)?, 0),
            (_, [position, _, more_sizes @ ..], _) => {
                let (index, flattened_axes) = (Some(position.clone()), more_sizes.len());
                return Ok((tables, Slots { index, flattened_axes, ..Slots::default() }));
            }
            (_, [], _) => return Ok((tables, Slots::default())),
        };
        let mut slots = Slots {
            pooled_axes: self.column.ty().rank().saturating_sub(index.ty().rank() + axes),
            index: Some(index),
            unseen: self.unseen.clone(),
            ..Slots::default()
        };
        if matches!(self.unseen, Unseen::Global) {
            let division = Division::Positions { axes };
            let pooled = fit(&Self { division, dividers: Vec::new(), ..self.clone() })?;
            for (table, pooled) in tables.iter_mut().zip(&pooled.values) {
                *table = concat(&[table, &expand_dims(pooled, 0)?], 0)?;
            }
        } else {
            let (seen, zero) = (size_of_axis(&tables[0], 0)?, Expr::literal(0)?);
            let size = add(&seen, &Expr::literal(1)?)?;
            for table in &mut tables {
                *table = resize(table, 0, &size, Some(&zero), IfLonger::Fail)?;
            }
            slots.blank = Some(seen);
        }
        Ok((tables, slots))
    }
}

impl Slots {
    /// The entries of `table` in a shape that broadcasts against the column.
    pub fn pick(&self, table: &Expr) -> Result<Expr> {
        match (self.stretched_index()?, self.flattened_axes) {
            (None, _) => Ok(table.clone()),
            (Some(index), 0) => gather(table, &index),
            (Some(index), last) => gather(&flatten(table, 0, last as i64)?, &index),
        }
    }

    /// The entry of `table` for each key, in the shape of the keys, before it is settled.
    pub fn pick_for_keys(&self, table: &Expr) -> Result<Expr> {
        self.index.as_ref().map_or_else(|| Ok(table.clone()), |index| gather(table, index))
    }

    /// A mapper's `result` under the policy for unseen keys. What is null already stays so.
    pub fn settle(&self, result: &Expr) -> Result<Expr> {
        match self.index.as_ref().zip(self.blank.as_ref()) {
            Some((index, blank)) if !matches!(self.unseen, Unseen::Blank) => {
                let is_unseen = compare(index, Comparison::Equal, blank)?;
                let settled = self.unseen.settle(result, &is_unseen)?;
                match self.unseen {
                    Unseen::Value(_) => choose(&is_missing(result)?, result, &settled),
                    _ => Ok(settled),
                }
            }
            _ => Ok(result.clone()),
        }
    }

    /// Whether each element's stratum is [`Unseen::Blank`], if any can be.
    pub fn is_blank(&self) -> Result<Option<Expr>> {
        let blank = self.blank.as_ref().filter(|_| matches!(self.unseen, Unseen::Blank));
        let both = self.stretched_index()?.zip(blank);
        both.map(|(index, blank)| compare(&index, Comparison::Equal, blank)).transpose()
    }

    fn stretched_index(&self) -> Result<Option<Expr>> {
        let stretch = |index| (0..self.pooled_axes).try_fold(index, |at, _| expand_dims(&at, -1));
        self.index.clone().map(stretch).transpose()
    }
}
