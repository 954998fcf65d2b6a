//! A key, hashed and ready to look up.

use xxhash_rust::xxh3::xxh3_64;

use crate::{Strings, Tensor, Values};

/// The longest token that fits in a table's slot, so that finding it touches no other memory.
pub(super) const INLINE: usize = 15;

/// The bits of a short token's bytes, by its length.
static MASKS: [u128; INLINE + 1] = {
    let (mut masks, mut length) = ([0; INLINE + 1], 1);
    while length <= INLINE {
        masks[length] = (1 << (8 * length)) - 1;
        length += 1;
    }
    masks
};

/// The bytes of a key with their hash. An integer's bytes are its decimal text.
///
/// The hash is the same in every process, since it decides which partition holds the key.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    bytes: &'a [u8],
    /// A short token's bytes, padded with zeros, under one more than its length in the top byte.
    pub(super) packed: u128,
    pub(super) hash: u64,
}

impl<'a> Token<'a> {
    /// Prepares `bytes`.
    #[inline(always)]
    pub fn new(bytes: &'a [u8]) -> Self {
        if bytes.len() > INLINE {
            return Self { bytes, packed: 0, hash: xxh3_64(bytes) };
        }
        let mut padded = [0; 16];
        padded[..bytes.len()].copy_from_slice(bytes);
        Self::short(bytes, u128::from_le_bytes(padded))
    }

    /// Prepares entry `index` of `strings`. Reading past its end and masking avoids a copy of
    /// unpredictable length.
    #[inline(always)]
    pub fn entry(strings: &'a Strings, index: usize) -> Self {
        let (offsets, all) = strings.parts();
        let (rest, length) = (&all[offsets[index]..], offsets[index + 1] - offsets[index]);
        match rest.first_chunk() {
            Some(&window) if length <= INLINE => {
                Self::short(&rest[..length], u128::from_le_bytes(window) & MASKS[length])
            }
            _ => Self::new(&rest[..length]),
        }
    }

    #[inline(always)]
    fn short(bytes: &'a [u8], padded: u128) -> Self {
        let packed = padded | (bytes.len() as u128 + 1) << 120;
        Self { bytes, packed, hash: hash_packed(packed) }
    }

    /// The key's bytes.
    #[inline(always)]
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }
}

#[inline(always)]
pub(super) fn hash_packed(packed: u128) -> u64 {
    let fold = |a: u64, b: u64| {
        let product = u128::from(a) * u128::from(b);
        product as u64 ^ (product >> 64) as u64
    };
    let (low, high) = (packed as u64, (packed >> 64) as u64);
    let mixed = fold(low ^ 0x243f_6a88_85a3_08d3, high ^ 0x1319_8a2e_0370_7344);
    fold(mixed, 0x9e37_79b9_7f4a_7c15)
}

/// Visits each entry of some strings (see [`Strings::codes`]), or each of some integers.
#[inline(always)]
pub fn for_each_entry(values: &Values, mut visit: impl FnMut(usize, Token<'_>)) {
    match values {
        Values::Bytes(strings) => {
            (0..strings.entry_count()).for_each(|index| visit(index, Token::entry(strings, index)));
        }
        Values::Int(integers) => {
            let mut digits = itoa::Buffer::new();
            for (index, &integer) in integers.iter().enumerate() {
                visit(index, Token::new(digits.format(integer).as_bytes()));
            }
        }
        _ => unreachable!("type rules allow only strings and integers as tokens"),
    }
}

/// Like [`for_each_entry`], for a `table` that may be far larger than the processor's caches:
/// `prefetch` sees each token some time before `visit` does.
#[inline(always)]
pub fn probe_each_entry<T>(
    values: &Values,
    mut table: T,
    prefetch: impl Fn(&T, &Token<'_>),
    mut visit: impl FnMut(&mut T, usize, Token<'_>),
) {
    const AHEAD: usize = 16;
    let (strings, count) = match values {
        Values::Bytes(strings) if strings.entry_count() > AHEAD => (strings, strings.entry_count()),
        _ => return for_each_entry(values, |index, token| visit(&mut table, index, token)),
    };
    let mut waiting: [Token<'_>; AHEAD] = std::array::from_fn(|index| Token::entry(strings, index));
    for index in 0..count {
        let next = Token::entry(strings, (index + AHEAD).min(count - 1));
        prefetch(&table, &next);
        visit(&mut table, index, std::mem::replace(&mut waiting[index % AHEAD], next));
    }
}

/// Visits each element of `x` that is not null, with its index.
#[inline(always)]
pub fn for_each_element(x: &Tensor, mut visit: impl FnMut(usize, Token<'_>)) {
    let mut visit_present = |index, token: Token<'_>| {
        if !x.nulls.get(index) {
            visit(index, token);
        }
    };
    match &x.values {
        Values::Bytes(strings) if let Some(codes) = strings.codes() => {
            let tokens = codes.iter().map(|&code| Token::entry(strings, code as usize));
            tokens.enumerate().for_each(|(index, token)| visit_present(index, token));
        }
        values => for_each_entry(values, visit_present),
    }
}
