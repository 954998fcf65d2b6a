//! A hash table from tokens to values.
//!
//! A large vocabulary spends its time waiting for memory. So unlike the standard table, this one
//! knows from the hash alone which slot to fetch, and finds most tokens in that very slot.

use std::num::NonZeroU8;

use prefetch_index::prefetch_index;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::token::{INLINE, Token, hash_packed};
use crate::Strings;

/// A table of up to this many tokens is at most half full, which is faster and costs little.
const SPARSE_TOKENS: usize = 1 << 9;

/// The same for a table whose size is known, which is seldom one of many parts.
const SPARSE_KNOWN_TOKENS: usize = 1 << 17;

/// A map that holds short tokens in its slots and long ones end to end, with no allocation each.
#[derive(Clone, Debug)]
pub struct TokenMap<V> {
    /// Probed in order from a token's home. At least one is empty.
    slots: Vec<Option<(Key, V)>>,
    len: usize,
    /// The number of tokens at which the table must grow.
    capacity: usize,
    /// Gives each table its own order. Filling one in the order of another would crowd a corner.
    salt: u64,
    long_tokens: Strings,
}

/// A short token as [`Token`] packs it, or a long one's hash and index under the tag `LONG`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
struct Key {
    bytes: [u8; INLINE],
    tag: NonZeroU8,
}

const LONG: u8 = u8::MAX;

impl Key {
    fn from_bits(bits: u128) -> Self {
        let [bytes @ .., tag] = bits.to_le_bytes();
        Self { bytes, tag: NonZeroU8::new(tag).expect("a packed token has a tag") }
    }

    #[inline(always)]
    fn bits(&self) -> u128 {
        let mut all = [self.tag.get(); 16];
        all[..INLINE].copy_from_slice(&self.bytes);
        u128::from_le_bytes(all)
    }

    #[inline(always)]
    fn hash(&self) -> u64 {
        if self.tag.get() == LONG { self.bits() as u64 } else { hash_packed(self.bits()) }
    }

    #[inline(always)]
    fn bytes<'a>(&'a self, long_tokens: &'a Strings) -> &'a [u8] {
        match self.tag.get() {
            LONG => long_tokens.entry((self.bits() << 8 >> 72) as usize),
            tag => &self.bytes[..usize::from(tag) - 1],
        }
    }

    #[inline(always)]
    fn matches(&self, token: &Token<'_>, long_tokens: &Strings) -> bool {
        if token.bytes().len() <= INLINE {
            // Two overlapping words, since putting the tag back beside the bytes is slower.
            let word = |at| self.bytes[at..].first_chunk().map_or(0, |&w| u64::from_le_bytes(w));
            let differences = (word(0) ^ token.packed as u64)
                | (word(7) ^ (token.packed >> 56) as u64)
                | u64::from(self.tag.get() ^ (token.packed >> 120) as u8);
            return differences == 0;
        }
        self.bits() as u64 == token.hash && self.bytes(long_tokens) == token.bytes()
    }
}

impl<V> Default for TokenMap<V> {
    fn default() -> Self {
        Self { slots: Vec::new(), len: 0, capacity: 0, salt: 1, long_tokens: Strings::default() }
    }
}

impl<V> TokenMap<V> {
    /// The most that a token takes beside its own bytes, in a large table that has just grown.
    pub(super) const BYTES_PER_TOKEN: usize = 2 * (size_of::<(Key, V)>() + size_of::<usize>());

    /// An empty map with room for `tokens` tokens.
    pub fn with_capacity(tokens: usize) -> Self {
        let mut map = Self::default();
        if tokens > 0 {
            map.rebuild(tokens, SPARSE_KNOWN_TOKENS, tokens as u64);
        }
        map
    }

    /// The number of tokens.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no tokens.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Starts to fetch the slot where `token` would be.
    #[inline(always)]
    pub fn prefetch(&self, token: &Token<'_>) {
        prefetch_index(&self.slots, self.home(token.hash));
    }

    /// The value of `token`.
    #[inline(always)]
    pub fn get(&self, token: Token<'_>) -> Option<&V> {
        let mut at = self.home(token.hash);
        loop {
            let (key, value) = self.slots.get(at)?.as_ref()?;
            if key.matches(&token, &self.long_tokens) {
                return Some(value);
            }
            at = self.after(at);
        }
    }

    /// The value of `token`, which `absent` makes if there is none.
    #[inline(always)]
    pub fn entry(&mut self, token: Token<'_>, absent: impl FnOnce() -> V) -> &mut V {
        let mut at = self.home(token.hash);
        if !matches!(self.slots.get(at), Some(Some((key, _))) if key.matches(&token, &self.long_tokens))
        {
            at = self.find_or_insert(at, &token, absent);
        }
        &mut self.slots[at].as_mut().expect("the token is in this slot").1
    }

    /// The slot of a token that is not at `home`.
    #[inline]
    fn find_or_insert(
        &mut self,
        home: usize,
        token: &Token<'_>,
        absent: impl FnOnce() -> V,
    ) -> usize {
        let mut at = home;
        while let Some(Some((key, _))) = self.slots.get(at) {
            if key.matches(token, &self.long_tokens) {
                // No gap lies between the two, so both stay findable, and common tokens stay home.
                self.slots.swap(home, at);
                return home;
            }
            at = self.after(at);
        }
        if self.len == self.capacity {
            let more = if self.len < SPARSE_TOKENS { self.len } else { self.len / 2 };
            self.rebuild(self.len + more.max(2), SPARSE_TOKENS, token.hash);
            at = self.vacancy(token.hash);
        }
        let mut bits = token.packed;
        if token.bytes().len() > INLINE {
            let index = self.long_tokens.len() as u128;
            bits = u128::from(token.hash) | index << 64 | u128::from(LONG) << 120;
            self.long_tokens.push(token.bytes());
        }
        self.slots[at] = Some((Key::from_bits(bits), absent()));
        self.len += 1;
        at
    }

    #[inline(never)]
    fn rebuild(&mut self, capacity: usize, sparse_up_to: usize, seed: u64) {
        let slots = capacity + (capacity / 4).max(capacity.min(sparse_up_to));
        let empty = std::iter::repeat_with(|| None).take(slots).collect();
        let old = std::mem::replace(&mut self.slots, empty);
        (self.capacity, self.salt) = (capacity, hash_packed(seed.into()) | 1);
        for (key, value) in old.into_iter().flatten() {
            let at = self.vacancy(key.hash());
            self.slots[at] = Some((key, value));
        }
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        ((u128::from(hash.wrapping_mul(self.salt)) * self.slots.len() as u128) >> 64) as usize
    }

    #[inline(always)]
    fn after(&self, at: usize) -> usize {
        if at + 1 == self.slots.len() { 0 } else { at + 1 }
    }

    #[inline]
    fn vacancy(&self, hash: u64) -> usize {
        let mut at = self.home(hash);
        while self.slots[at].is_some() {
            at = self.after(at);
        }
        at
    }

    /// Every token and its value, in no particular order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[u8], &V)> {
        let mut entries = self.slots.iter().flatten();
        (0..self.len).map(move |_| {
            let (key, value) = entries.next().expect("the table holds `len` tokens");
            (key.bytes(&self.long_tokens), value)
        })
    }

    /// Hands over every token and its value, in no particular order.
    pub fn drain(self, mut take: impl FnMut(Token<'_>, V)) {
        for (key, value) in self.slots.into_iter().flatten() {
            take(Token::new(key.bytes(&self.long_tokens)), value);
        }
    }

    /// The bytes that the table occupies, not counting what its values point to.
    pub fn memory(&self) -> usize {
        size_of_val(&*self.slots) + self.long_tokens.memory()
    }
}

impl<V: Serialize> Serialize for TokenMap<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de, V: Deserialize<'de>> Deserialize<'de> for TokenMap<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entries = Vec::<(&[u8], V)>::deserialize(deserializer)?;
        let mut map = Self::with_capacity(entries.len());
        for (token, value) in entries {
            map.entry(Token::new(token), || value);
        }
        Ok(map)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_standard_table_as_it_grows() {
        let (mut map, mut standard) = (TokenMap::default(), std::collections::HashMap::new());
        for step in 0..200_000_u64 {
            let number = hash_packed(step.into()) % (1 + step / 2);
            let token = format!("{number:0width$}", width = number as usize % 24).into_bytes();
            *map.entry(Token::new(&token), || 0) += step;
            *standard.entry(token).or_insert(0) += step;
        }
        assert_eq!(map.len(), standard.len());
        assert!(standard.iter().all(|(token, sum)| map.get(Token::new(token)) == Some(sum)));
        assert_eq!(map.get(Token::new(b"absent")), None);
        assert_eq!(size_of::<Option<(Key, u64)>>(), 24);
    }

    #[test]
    fn tells_apart_tokens_of_every_length_and_padding() {
        let tokens: Strings = (0..40).flat_map(|n| [vec![0; n], vec![LONG; n + 1]]).collect();
        let mut map = TokenMap::default();
        for index in 0..tokens.len() {
            assert_eq!(*map.entry(Token::entry(&tokens, index), || index), index);
        }
        let bytes = postcard::to_stdvec(&map).unwrap();
        let map: TokenMap<usize> = postcard::from_bytes(&bytes).unwrap();
        assert_eq!(map.len(), tokens.len());
        for (token, &index) in map.iter() {
            assert_eq!(token, tokens.get(index));
            assert_eq!(map.get(Token::new(token)), Some(&index));
        }
    }
}
