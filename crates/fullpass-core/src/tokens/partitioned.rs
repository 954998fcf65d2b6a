//! Keyed state, cut by hash so that its parts merge, spill and shuffle on their own.

use std::sync::Arc;

use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::spill::{Run, SpillFile};
use super::{Token, TokenMap};
use crate::{Result, Strings, error};

/// How many parts keyed state has.
pub const PARTITIONS: usize = 32;

/// Below this many tokens, handing partitions to other threads costs more than it saves.
const PARALLEL_FROM: usize = 1 << 14;

/// Adds to a token's value the same token's value over the rows that follow.
pub type Combine<'a, V> = &'a (dyn Fn(&mut V, V) + Sync);

/// A [`TokenMap`] in a fixed number of parts. A token is in the same part of every such map.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Partitioned<V>(Box<[Part<V>; PARTITIONS]>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Part<V> {
    /// What was spilled, and the merges still to be done on it, in postfix order. Doing them in
    /// that order gives floats the bits that they would have had without spilling.
    spilled: Vec<Step>,
    /// What has come since.
    live: TokenMap<V>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Step {
    Read { run: Run, tokens: usize },
    Merge,
}

/// The parts of a [`Partitioned`], on their way to the disk or between machines.
pub trait Parts {
    /// Moves everything to `file`.
    fn spill(&mut self, file: &Arc<SpillFile>) -> Result<()>;

    /// Empties one part, and gives its bytes if it held anything.
    fn take(&mut self, part: usize) -> Result<Option<Vec<u8>>>;

    /// Fills an empty part with the `bytes` that were taken from the same part of another state.
    fn put(&mut self, part: usize, bytes: &[u8]) -> Result<()>;
}

impl<V> Default for Partitioned<V> {
    fn default() -> Self {
        Self(Box::new(std::array::from_fn(|_| Part::empty())))
    }
}

impl<V: Serialize + DeserializeOwned + Send + Sync> Parts for Partitioned<V> {
    fn spill(&mut self, file: &Arc<SpillFile>) -> Result<()> {
        self.0.iter_mut().try_for_each(|part| {
            part.freeze()?;
            part.spilled.iter_mut().try_for_each(|step| match step {
                Step::Read { run, .. } => run.move_to(file),
                Step::Merge => Ok(()),
            })
        })
    }

    fn take(&mut self, part: usize) -> Result<Option<Vec<u8>>> {
        let mut part = std::mem::replace(&mut self.0[part], Part::empty());
        part.freeze()?;
        let bytes = (!part.is_empty()).then(|| postcard::to_stdvec(&part.spilled));
        bytes.transpose().map_err(|cause| error!(Internal, "cannot save a state: {cause}"))
    }

    fn put(&mut self, part: usize, bytes: &[u8]) -> Result<()> {
        self.0[part].spilled = postcard::from_bytes(bytes)
            .map_err(|cause| error!(Data, "an analyzer's state is damaged: {cause}"))?;
        Ok(())
    }
}

impl<V> Part<V> {
    fn empty() -> Self {
        Self { spilled: Vec::new(), live: TokenMap::default() }
    }
}

impl<V: Serialize + DeserializeOwned + Send + Sync> Partitioned<V> {
    /// The value of `token` since the last spill, which `absent` makes if there is none.
    #[inline(always)]
    pub fn entry(&mut self, token: Token<'_>, absent: impl FnOnce() -> V) -> &mut V {
        self.0[partition_of(&token)].live.entry(token, absent)
    }

    /// See [`TokenMap::prefetch`].
    #[inline(always)]
    pub fn prefetch(&self, token: &Token<'_>) {
        self.0[partition_of(token)].live.prefetch(token);
    }

    /// Whether no token has been seen.
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Part::is_empty)
    }

    /// The number of values that are in memory.
    pub fn live_count(&self) -> usize {
        self.0.iter().map(|part| part.live.len()).sum()
    }

    /// The values that are in memory.
    pub fn live_values(&self) -> impl Iterator<Item = &V> {
        self.0.iter().flat_map(|part| part.live.iter()).map(|(_, value)| value)
    }

    /// The bytes in memory, not counting what the values point to.
    pub fn memory(&self) -> usize {
        let held = |part: &Part<V>| part.runs().map(|(run, _)| run.memory()).sum::<usize>();
        self.0.iter().map(|part| part.live.memory() + held(part)).sum()
    }

    /// Takes in the state of the rows that follow.
    pub fn merge(&mut self, later: Self, combine: Combine<'_, V>) -> Result<()> {
        let merge = |(part, later): (&mut Part<V>, Part<V>)| part.merge(later, combine);
        if later.live_count() >= PARALLEL_FROM {
            self.0.par_iter_mut().zip(*later.0).try_for_each(merge)
        } else {
            self.0.iter_mut().zip(*later.0).try_for_each(merge)
        }
    }

    /// Hands every token's final value to `summarize`, a table at a time and in parallel, and
    /// joins the summaries. How tokens fall into tables must not change the result.
    pub fn reduce<T: Default + Send>(
        self,
        combine: Combine<'_, V>,
        summarize: impl Fn(TokenMap<V>) -> Result<T> + Sync,
        join: impl Fn(T, T) -> T + Sync,
    ) -> Result<T> {
        let of_part = |part: Part<V>| {
            part.fold(combine, T::default(), |summary, table| Ok(join(summary, summarize(table)?)))
        };
        self.0.into_par_iter().map(of_part).try_reduce(T::default, |a, b| Ok(join(a, b)))
    }

    /// Keeps only the tokens that `shortlist` picks from each table of final values. A table keeps
    /// at least one, so that a state that has seen tokens never looks as if it had not.
    pub fn prune(
        &mut self,
        combine: Combine<'_, V>,
        shortlist: impl Fn(&TokenMap<V>) -> Result<Strings> + Sync,
    ) -> Result<()> {
        self.0.par_iter_mut().filter(|part| !part.is_empty()).try_for_each(|part| {
            let whole = std::mem::replace(part, Part::empty());
            let (bytes, tokens) =
                whole.fold(combine, (Vec::new(), 0), |(bytes, tokens), table| {
                    let mut kept = shortlist(&table)?;
                    if kept.is_empty() {
                        kept = table.iter().take(1).map(|(token, _)| token).collect();
                    }
                    let entries =
                        kept.iter().filter_map(|it| Some((it, table.get(Token::new(it))?)));
                    Ok((encode(entries, bytes)?, tokens + kept.len()))
                })?;
            part.spilled.push(Step::Read { run: Run::Held(bytes), tokens });
            Ok(())
        })
    }
}

impl<V: Serialize + DeserializeOwned + Send + Sync> Part<V> {
    fn is_empty(&self) -> bool {
        self.live.is_empty() && self.spilled.is_empty()
    }

    fn runs(&self) -> impl Iterator<Item = (&Run, usize)> {
        self.spilled.iter().filter_map(|step| match step {
            Step::Read { run, tokens } => Some((run, *tokens)),
            Step::Merge => None,
        })
    }

    fn merge(&mut self, mut later: Self, combine: Combine<'_, V>) -> Result<()> {
        if self.is_empty() {
            *self = later;
        } else if self.spilled.is_empty() && later.spilled.is_empty() {
            later.live.drain(|token, value| absorb(&mut self.live, token, value, combine));
        } else if !later.is_empty() {
            self.freeze()?;
            later.freeze()?;
            self.spilled.append(&mut later.spilled);
            self.spilled.push(Step::Merge);
        }
        Ok(())
    }

    /// Hands `step` the final values, in tables that each fit in a thread's allowance.
    fn fold<T>(
        mut self,
        combine: Combine<'_, V>,
        start: T,
        step: impl Fn(T, TokenMap<V>) -> Result<T>,
    ) -> Result<T> {
        if self.spilled.is_empty() {
            return step(start, self.live);
        }
        self.freeze()?;
        let slices = self.slices();
        (0..slices).try_fold(start, |folded, slice| {
            step(folded, self.replay(|token| (token.hash >> 37) % slices == slice, combine)?)
        })
    }

    /// Turns the live table into a run, which is far smaller.
    fn freeze(&mut self) -> Result<()> {
        let live = std::mem::take(&mut self.live);
        if !live.is_empty() {
            let run = Run::Held(encode(live.iter(), Vec::new())?);
            let merge = (!self.spilled.is_empty()).then_some(Step::Merge);
            self.spilled.push(Step::Read { run, tokens: live.len() });
            self.spilled.extend(merge);
        }
        Ok(())
    }

    /// Into how many slices the part must be cut for each to fit in a thread's allowance.
    fn slices(&self) -> u64 {
        let allowance = self.runs().find_map(|(run, _)| match run {
            Run::OnDisk(file, _) => Some(file.allowance),
            Run::Held(_) => None,
        });
        // The number of tokens may have come from a cache, and each takes a byte at least.
        let memory = |(run, tokens): (&Run, usize)| {
            run.len() + tokens.min(run.len()) * TokenMap::<V>::BYTES_PER_TOKEN
        };
        let at_most: usize = self.runs().map(memory).sum();
        allowance.map_or(1, |allowance| at_most.div_ceil(allowance).max(1)) as u64
    }

    /// Does the merges that were put off, on the tokens that are `wanted`.
    fn replay(
        &self,
        wanted: impl Fn(Token<'_>) -> bool,
        combine: Combine<'_, V>,
    ) -> Result<TokenMap<V>> {
        let damaged = || error!(Data, "an analyzer's spilled state is damaged");
        let (mut tables, mut steps) = (Vec::<TokenMap<V>>::new(), self.spilled.iter().peekable());
        while let Some(step) = steps.next() {
            let Step::Read { run, .. } = step else {
                let (later, table) = tables.pop().zip(tables.last_mut()).ok_or_else(damaged)?;
                later.drain(|token, value| absorb(table, token, value, combine));
                continue;
            };
            // A run that is merged at once needs no table of its own.
            if steps.next_if(|next| matches!(next, Step::Merge)).is_none() {
                tables.push(TokenMap::default());
            }
            let (table, bytes) = (tables.last_mut().ok_or_else(damaged)?, run.bytes()?);
            let mut rest = &*bytes;
            while !rest.is_empty() {
                let ((token, value), after) =
                    postcard::take_from_bytes(rest).map_err(|_| damaged())?;
                let token = Token::new(token);
                if wanted(token) {
                    absorb(table, token, value, combine);
                }
                rest = after;
            }
        }
        tables.pop().filter(|_| tables.is_empty()).ok_or_else(damaged)
    }
}

/// Adds `entries` to the `bytes` of a run.
fn encode<'a, V: Serialize + 'a>(
    mut entries: impl Iterator<Item = (&'a [u8], &'a V)>,
    bytes: Vec<u8>,
) -> Result<Vec<u8>> {
    let bytes = entries.try_fold(bytes, |bytes, entry| postcard::to_extend(&entry, bytes));
    bytes.map_err(|cause| error!(Internal, "cannot spill: {cause}"))
}

#[inline(always)]
fn partition_of(token: &Token<'_>) -> usize {
    (token.hash >> 32) as usize % PARTITIONS
}

#[inline(always)]
fn absorb<V>(table: &mut TokenMap<V>, token: Token<'_>, value: V, combine: Combine<'_, V>) {
    let mut value = Some(value);
    let held = table.entry(token, || value.take().expect("taken at most once"));
    if let Some(value) = value {
        combine(held, value);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    fn add(total: &mut f64, later: f64) {
        *total += later;
    }

    /// Adds weights whose sum depends on its order, in a tree, spilling where `spills` has a bit.
    fn tree(rows: std::ops::Range<u32>, spills: u64, file: &Arc<SpillFile>) -> Partitioned<f64> {
        let (mut state, middle) = (Partitioned::default(), rows.start.midpoint(rows.end));
        if rows.len() <= 300 {
            for row in rows {
                let token = format!("{:0width$}", row % 211, width = row as usize % 2 * 20);
                *state.entry(Token::new(token.as_bytes()), || 0.0) += 1.0 / f64::from(row + 1);
            }
        } else {
            state = tree(rows.start..middle, spills.rotate_right(1), file);
            state.merge(tree(middle..rows.end, spills.rotate_right(7), file), &add).unwrap();
        }
        if spills & 1 == 1 {
            state.spill(file).unwrap();
            assert_eq!(state.live_count(), 0);
        }
        state
    }

    fn totals(state: Partitioned<f64>) -> BTreeMap<Vec<u8>, u64> {
        let bits = |(token, total): (&[u8], &f64)| (token.to_vec(), total.to_bits());
        let summarize = |table: TokenMap<f64>| Ok(table.iter().map(bits).collect::<Vec<_>>());
        let all = state.reduce(&add, summarize, |a, b| [a, b].concat()).unwrap();
        assert_eq!(all.len(), 2 * 211);
        all.into_iter().collect()
    }

    #[test]
    fn parts_that_travel_and_are_pruned_keep_their_bits() -> Result<()> {
        let file = SpillFile::new(std::env::temp_dir(), 1000);
        let (mut sent, mut arrived) = (tree(0..4000, 0x9e37, &file), Partitioned::default());
        for part in 0..PARTITIONS {
            sent.take(part)?.map_or(Ok(()), |bytes| arrived.put(part, &bytes))?;
        }
        assert!(sent.is_empty());
        let mut pruned = arrived.clone();
        arrived.prune(&add, |table| Ok(table.iter().map(|(token, _)| token).collect()))?;
        assert_eq!(totals(arrived), totals(tree(0..4000, 0, &file)));

        pruned.prune(&add, |_| Ok(Strings::default()))?;
        let left = pruned.reduce(&add, |table| Ok(table.len()), |a, b| a + b)?;
        assert!((1..=PARTITIONS).contains(&left));
        Ok(())
    }

    #[test]
    fn spilling_changes_no_bit() {
        let file = SpillFile::new(std::env::temp_dir(), 1000);
        let expected = totals(tree(0..4000, 0, &file));
        for spills in [1, u64::MAX, 0x9e37_79b9_7f4a_7c15, 0x1234_5678_9abc_def0] {
            let state = tree(0..4000, spills, &file);
            let copy = postcard::from_bytes(&postcard::to_stdvec(&state).unwrap()).unwrap();
            assert_eq!(totals(state), expected);
            assert_eq!(totals(copy), expected);
        }
    }
}
