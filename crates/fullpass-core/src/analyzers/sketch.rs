//! A deterministic, mergeable summary of the ranks of weighted values.
//!
//! A summary is a sorted list of points, each a value with the weight that it stands for. Up to
//! `capacity` distinct values it is exact. Past that it is thinned: each run of neighbours that
//! weighs at most `2 / capacity` of the summary becomes its middle point, which moves any rank by
//! at most `1 / capacity` of the summary's weight.
//!
//! Summaries are kept in levels, like the digits of a binary counter, and one rises a level each
//! time it is thinned. A value is therefore thinned at most once for each level, and there are
//! fewer than [`LEVELS`] levels for any dataset below 2^32 times the capacity. The errors of
//! different thinnings mostly cancel, so the error seen is far below that bound.

use serde::{Deserialize, Deserializer, Serialize};

use super::restoring;

const LEVELS: f64 = 32.0;

/// The room kept beyond what the bound needs, which also widens the range that is exact.
const MARGIN: f64 = 2.0;

/// A value, as an integer that sorts as the value does, and the weight that it stands for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Point {
    pub key: i64,
    #[serde(deserialize_with = "positive")]
    pub weight: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Sketch {
    #[serde(deserialize_with = "roomy")]
    capacity: usize,
    levels: Vec<Vec<Point>>,
    /// Points in no order, too few as yet to be worth a walk along the first level. One key among
    /// many gets only a few from each batch.
    waiting: Vec<Point>,
}

// Thinning a summary makes it smaller only if both of these hold.
fn positive<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    restoring::sound(deserializer, |&weight| weight > 0.0)
}

fn roomy<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    restoring::sound(deserializer, |&capacity| capacity as f64 >= MARGIN * LEVELS)
}

impl Sketch {
    /// A sketch whose ranks are off by at most `epsilon` of the total weight.
    pub fn new(epsilon: f64) -> Self {
        let capacity = (MARGIN * LEVELS / epsilon).ceil() as usize;
        Self { capacity, levels: Vec::new(), waiting: Vec::new() }
    }

    /// Adds points of positive weight, in order of key.
    pub fn add_sorted(&mut self, points: impl Iterator<Item = Point>) {
        let mut summary = Vec::new();
        points.for_each(|point| append(&mut summary, point));
        self.take_in(0, summary);
    }

    pub fn merge(&mut self, mut later: Self) {
        later.settle();
        for (level, summary) in later.levels.into_iter().enumerate() {
            self.take_in(level, summary);
        }
    }

    fn take_in(&mut self, level: usize, summary: Vec<Point>) {
        let few = self.levels.first().map_or(0, Vec::len) / 4;
        if level > 0 || summary.len() >= few {
            return self.insert(level, summary);
        }
        self.waiting.extend(summary);
        if self.waiting.len() >= few {
            self.settle();
        }
    }

    fn settle(&mut self) {
        let (mut waiting, mut summary) = (std::mem::take(&mut self.waiting), Vec::new());
        waiting.sort_by_key(|point| point.key);
        waiting.into_iter().for_each(|point| append(&mut summary, point));
        self.insert(0, summary);
    }

    fn insert(&mut self, mut level: usize, mut summary: Vec<Point>) {
        while !summary.is_empty() {
            if self.levels.len() <= level {
                self.levels.resize_with(level + 1, Vec::new);
            }
            summary = union(std::mem::take(&mut self.levels[level]), summary);
            if summary.len() <= self.capacity {
                self.levels[level] = summary;
                return;
            }
            summary = thin(&summary, self.capacity);
            level += 1;
        }
    }

    /// All the points, in order of key.
    pub fn into_points(mut self) -> Vec<Point> {
        self.settle();
        self.levels.into_iter().fold(Vec::new(), union)
    }

    pub fn is_empty(&self) -> bool {
        self.levels.is_empty()
    }

    /// Whether nothing has been thinned.
    pub fn is_exact(&mut self) -> bool {
        self.settle();
        self.levels.len() <= 1
    }

    pub fn memory(&self) -> usize {
        let points: usize = self.levels.iter().chain([&self.waiting]).map(Vec::capacity).sum();
        points * size_of::<Point>() + self.levels.capacity() * size_of::<Vec<Point>>()
    }
}

#[inline]
fn append(summary: &mut Vec<Point>, point: Point) {
    match summary.last_mut() {
        Some(last) if last.key == point.key => last.weight += point.weight,
        _ => summary.push(point),
    }
}

fn union(a: Vec<Point>, b: Vec<Point>) -> Vec<Point> {
    if a.is_empty() || b.is_empty() {
        return if a.is_empty() { b } else { a };
    }
    let (mut both, mut i, mut j) = (Vec::with_capacity(a.len() + b.len()), 0, 0);
    while i < a.len() && j < b.len() {
        let from_a = a[i].key <= b[j].key;
        append(&mut both, std::hint::select_unpredictable(from_a, a[i], b[j]));
        (i, j) = (i + usize::from(from_a), j + usize::from(!from_a));
    }
    a[i..].iter().chain(&b[j..]).for_each(|&point| append(&mut both, point));
    both
}

/// Any two neighbouring runs weigh more than the limit, so at most `capacity` points remain.
fn thin(mut points: &[Point], capacity: usize) -> Vec<Point> {
    let limit = 2.0 * points.iter().map(|point| point.weight).sum::<f64>() / capacity as f64;
    let mut thinned = Vec::with_capacity(capacity);
    while let Some(first) = points.first() {
        let (mut length, mut weight) = (1, first.weight);
        while let Some(next) = points.get(length).filter(|next| weight + next.weight <= limit) {
            (length, weight) = (length + 1, weight + next.weight);
        }
        // A run that splits evenly has two middles. Taking them in turn keeps ranks unbiased.
        let (mut below, mut middle, lower) = (first.weight, 0, thinned.len() % 2 == 0);
        while middle + 1 < length && (below < weight / 2.0 || (below == weight / 2.0 && !lower)) {
            middle += 1;
            below += points[middle].weight;
        }
        thinned.push(Point { key: points[middle].key, weight });
        points = &points[length..];
    }
    thinned
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_stay_far_within_the_bound_in_little_memory() {
        const COUNT: i64 = 400_000;
        let epsilon = 0.1;
        let shuffled = |i: i64| i * 104_729 % COUNT;
        for (order, batch) in
            [(&shuffled as &dyn Fn(i64) -> i64, 500), (&|i| i, 500), (&shuffled, 8)]
        {
            let mut sketch = Sketch::new(epsilon);
            for start in (0..COUNT).step_by(batch as usize) {
                let mut keys: Vec<i64> = (start..start + batch).map(order).collect();
                keys.sort_unstable();
                sketch.add_sorted(keys.into_iter().map(|key| Point { key, weight: 1.0 }));
            }
            assert!(sketch.memory() < 200_000);
            let mut rank = 0.0;
            for point in sketch.into_points() {
                rank += point.weight;
                assert!((rank - point.key as f64).abs() < epsilon / 10.0 * COUNT as f64);
            }
            assert_eq!(rank, COUNT as f64);
        }
    }
}
