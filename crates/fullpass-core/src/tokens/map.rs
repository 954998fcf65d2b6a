//! A hash table from tokens to values.

use hashbrown::HashTable;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::token::{INLINE, Token, hash_packed};
use crate::Strings;

/// A map that holds short tokens in its slots and long ones end to end, with no allocation each.
#[derive(Clone, Debug)]
pub struct TokenMap<V> {
    slots: HashTable<(Key, V)>,
    long_tokens: Strings,
}

/// A short token as [`Token`] packs it, or a long one's hash and index under the byte `LONG`.
#[derive(Clone, Copy, Debug)]
struct Key([u8; 16]);

const LONG: u8 = u8::MAX;

impl Key {
    #[inline(always)]
    fn bits(&self) -> u128 {
        u128::from_le_bytes(self.0)
    }

    #[inline(always)]
    fn hash(&self) -> u64 {
        if self.0[15] == LONG { self.bits() as u64 } else { hash_packed(self.bits()) }
    }

    #[inline(always)]
    fn bytes<'a>(&'a self, long_tokens: &'a Strings) -> &'a [u8] {
        match self.0[15] {
            LONG => long_tokens.entry((self.bits() << 8 >> 72) as usize),
            length => &self.0[..length as usize],
        }
    }

    #[inline(always)]
    fn matches(&self, token: &Token<'_>, long_tokens: &Strings) -> bool {
        if token.bytes().len() <= INLINE {
            return self.bits() == token.packed;
        }
        self.bits() as u64 == token.hash && self.bytes(long_tokens) == token.bytes()
    }
}

impl<V> Default for TokenMap<V> {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl<V> TokenMap<V> {
    /// The most that a token takes beside its own bytes, in a table that has just doubled.
    pub(super) const BYTES_PER_TOKEN: usize = 2 * (size_of::<(Key, V)>() + size_of::<usize>());

    /// An empty map with room for `tokens` tokens.
    pub fn with_capacity(tokens: usize) -> Self {
        Self { slots: HashTable::with_capacity(tokens), long_tokens: Strings::default() }
    }

    /// The number of tokens.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Whether there are no tokens.
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// The value of `token`.
    #[inline(always)]
    pub fn get(&self, token: Token<'_>) -> Option<&V> {
        let slot = self.slots.find(token.hash, |(key, _)| key.matches(&token, &self.long_tokens));
        slot.map(|(_, value)| value)
    }

    /// The value of `token`, which `absent` makes if there is none.
    #[inline(always)]
    pub fn entry(&mut self, token: Token<'_>, absent: impl FnOnce() -> V) -> &mut V {
        let long_tokens = &mut self.long_tokens;
        let slot =
            match self.slots.find_entry(token.hash, |(key, _)| key.matches(&token, long_tokens)) {
                Ok(found) => found,
                Err(missing) => {
                    let mut bits = token.packed;
                    if token.bytes().len() > INLINE {
                        let index = long_tokens.len() as u128;
                        bits = u128::from(token.hash) | index << 64 | u128::from(LONG) << 120;
                        long_tokens.push(token.bytes());
                    }
                    let slot = (Key(bits.to_le_bytes()), absent());
                    missing.into_table().insert_unique(token.hash, slot, |(key, _)| key.hash())
                }
            };
        &mut slot.into_mut().1
    }

    /// Every token and its value, in no particular order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[u8], &V)> {
        self.slots.iter().map(|(key, value)| (key.bytes(&self.long_tokens), value))
    }

    /// Hands over every token and its value, in no particular order.
    pub fn drain(self, mut take: impl FnMut(Token<'_>, V)) {
        for (key, value) in self.slots {
            take(Token::new(key.bytes(&self.long_tokens)), value);
        }
    }

    /// The bytes that the table occupies, not counting what its values point to.
    pub fn memory(&self) -> usize {
        self.slots.allocation_size() + self.long_tokens.memory()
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
