//! Which rows are missing, and how long the lists of the others are.

use serde::{Deserialize, Serialize};

use super::distribution::{Distribution, Ranks, runs};
use crate::analyzers::sketch::Point;
use crate::{Tensor, Type};

/// The lists at one depth of a column.
#[derive(Debug, Serialize, Deserialize)]
pub struct Lengths {
    /// How many lists there are.
    pub present: u64,
    /// How many are null. Only a whole row can be.
    pub missing: u64,
    /// The sum of their lengths.
    pub total: u64,
    /// Their lengths.
    pub distribution: Distribution,
}

/// The [`Lengths`] of every level, being gathered.
#[derive(Serialize, Deserialize)]
pub(super) struct Nesting {
    /// The number of elements in a row, if it never varies.
    fixed: Option<usize>,
    levels: Vec<Level>,
}

#[derive(Default, Serialize, Deserialize)]
struct Level {
    missing: u64,
    total: u64,
    lengths: Ranks,
}

impl Nesting {
    pub fn new(ty: &Type) -> Self {
        let fixed = ty.values_per_row();
        let levels = if fixed.is_some() { 1 } else { ty.rank() };
        Self { fixed, levels: (0..levels).map(|_| Level::default()).collect() }
    }

    pub fn update(&mut self, x: &Tensor) {
        let missing = match x.shape.rank() {
            0 => x.nulls.flags().iter().filter(|&&null| null).count(),
            _ => (0..x.rows()).filter(|&row| x.is_null_row(row)).count(),
        };
        self.levels[0].missing += missing as u64;
        if let Some(size) = self.fixed {
            let present = Point { key: size as i64, weight: (x.rows() - missing) as f64 };
            return self.levels[0].add(Some(present).filter(|run| run.weight > 0.0).as_slice());
        }
        for (depth, level) in self.levels.iter_mut().enumerate() {
            let lists = (0..x.rows())
                .filter(|&row| !x.absent.get(row))
                .flat_map(|row| x.shape.descendants(0..depth, row..row + 1));
            let mut lengths: Vec<i64> =
                lists.map(|list| x.shape.axes[depth].range(list).len() as i64).collect();
            lengths.sort_unstable();
            level.add(&runs(&lengths));
        }
    }

    pub fn merge(&mut self, later: Self) {
        for (level, later) in self.levels.iter_mut().zip(later.levels) {
            level.missing += later.missing;
            level.total += later.total;
            level.lengths.merge(later.lengths);
        }
    }

    pub fn finish(self) -> Vec<Lengths> {
        let finish = |Level { missing, total, lengths }| {
            let (distribution, _) = lengths.finish(|length| length as f64);
            Lengths { present: distribution.count(), missing, total, distribution }
        };
        self.levels.into_iter().map(finish).collect()
    }

    pub fn memory(&self) -> usize {
        self.levels.iter().map(|level| level.lengths.memory()).sum()
    }
}

impl Level {
    fn add(&mut self, runs: &[Point]) {
        self.total += runs.iter().map(|run| run.key as u64 * run.weight as u64).sum::<u64>();
        self.lengths.add(runs);
    }
}
