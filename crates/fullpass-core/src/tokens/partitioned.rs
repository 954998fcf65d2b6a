//! Keyed state, cut by hash so that its parts merge, spill and shuffle on their own.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Token, TokenMap};
use crate::Result;

const PARTITIONS: usize = 32;

/// Below this many tokens, handing partitions to other threads costs more than it saves.
const PARALLEL_FROM: usize = 1 << 14;

/// A [`TokenMap`] in a fixed number of parts. A token is in the same part of every such map.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Partitioned<V>(Box<[TokenMap<V>; PARTITIONS]>);

impl<V> Default for Partitioned<V> {
    fn default() -> Self {
        Self(Box::default())
    }
}

impl<V: Send + Sync> Partitioned<V> {
    /// The value of `token`, which `absent` makes if there is none.
    #[inline]
    pub fn entry(&mut self, token: Token<'_>, absent: impl FnOnce() -> V) -> &mut V {
        // A table uses the lowest and highest bits of the hash, so take some from the middle.
        self.0[(token.hash >> 40) as usize % PARTITIONS].entry(token, absent)
    }

    /// The number of tokens.
    pub fn len(&self) -> usize {
        self.0.iter().map(TokenMap::len).sum()
    }

    /// Whether there are no tokens.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The parts.
    pub fn parts(&self) -> &[TokenMap<V>] {
        &*self.0
    }

    /// Hands over the parts.
    pub fn into_parts(self) -> Vec<TokenMap<V>> {
        (self.0 as Box<[_]>).into_vec()
    }

    /// Takes in `later`, calling `combine` on the two values of each token that both have.
    pub fn merge(
        &mut self,
        later: Self,
        combine: impl Fn(&mut V, V) -> Result<()> + Sync,
    ) -> Result<()> {
        let is_large = later.len() >= PARALLEL_FROM;
        let merge_part = |(part, later): (&mut TokenMap<V>, TokenMap<V>)| {
            if part.is_empty() {
                *part = later;
                return Ok(());
            }
            later.drain(|token, value| {
                let mut value = Some(value);
                let held = part.entry(token, || value.take().expect("taken at most once"));
                value.map_or(Ok(()), |value| combine(held, value))
            })
        };
        if is_large {
            self.0.par_iter_mut().zip(later.into_parts()).try_for_each(merge_part)
        } else {
            self.0.iter_mut().zip(later.into_parts()).try_for_each(merge_part)
        }
    }

    /// The bytes that the tables occupy, not counting what their values point to.
    pub fn memory(&self) -> usize {
        self.0.iter().map(TokenMap::memory).sum()
    }
}
