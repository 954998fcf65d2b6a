//! The parts of a tf.Example or tf.SequenceExample, found in its wire bytes without copying.
//!
//! ```text
//! Example      { 1: Features, 2: FeatureLists }     only a SequenceExample has field 2
//! Features     { 1: repeated { 1: name, 2: Feature } }
//! FeatureLists { 1: repeated { 1: name, 2: { 1: repeated Feature } } }
//! Feature      { one of 1: BytesList, 2: FloatList, 3: Int64List, each { 1: repeated value } }
//! ```

use foldhash::HashMap;

use super::decode::Place;
use super::wire::{Malformed, Payload, tag, take_field, take_varint};

/// The features and feature lists of one record at a time.
#[derive(Default)]
pub struct Example<'a> {
    pub features: NamedMessages<'a>,
    pub feature_lists: NamedMessages<'a>,
}

impl<'a> Example<'a> {
    /// Moves on to another record.
    #[inline]
    pub fn read(&mut self, mut record: &'a [u8]) -> Result<(), Malformed> {
        self.features.clear();
        self.feature_lists.clear();
        while let Some(field) = take_field(&mut record)? {
            match field {
                (1, Payload::Bytes(map)) => self.features.read(map)?,
                (2, Payload::Bytes(map)) => self.feature_lists.read(map)?,
                _ => {}
            }
        }
        Ok(())
    }
}

/// A protobuf map from names to messages. A name keeps its id from record to record.
#[derive(Default)]
pub struct NamedMessages<'a> {
    ids: HashMap<&'a [u8], usize>,
    slots: Vec<Slot<'a>>,
    /// The ids that the current record has.
    present: Vec<usize>,
    /// The id last seen for each hash of a [`Start`]. Protobuf writes each record's names in another
    /// order, so a search that branches on a name's length or bytes is mispredicted every time.
    guesses: Vec<u32>,
}

struct Slot<'a> {
    name: &'a [u8],
    start: Start,
    message: Option<&'a [u8]>,
}

/// The length of a name and its first bytes, padded with zeros.
#[derive(Clone, Copy)]
struct Start {
    length: usize,
    words: [u64; 4],
}

impl Start {
    const BYTES: usize = 32;

    /// Of the first `length` bytes of `bytes`. Reading on past them spares a copy of that length.
    #[inline(always)]
    fn of(bytes: &[u8], length: usize) -> Self {
        static MASKS: [[u8; Start::BYTES]; 2] = [[u8::MAX; Start::BYTES], [0; Start::BYTES]];
        let window = bytes.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; Self::BYTES];
            padded[..bytes.len()].copy_from_slice(bytes);
            padded
        });
        let mask = &MASKS.as_flattened()[Self::BYTES.saturating_sub(length)..][..Self::BYTES];
        let word = |bytes: &[u8], index: usize| u64::from_le_bytes(bytes.as_chunks().0[index]);
        Self { length, words: std::array::from_fn(|i| word(&window, i) & word(mask, i)) }
    }

    #[inline(always)]
    fn hash(&self) -> usize {
        let [a, b, c, d] = self.words;
        let mixed = a ^ b.rotate_left(13) ^ c.rotate_left(29) ^ d.rotate_left(43);
        let product = u128::from(mixed) * 0x9e37_79b9_7f4a_7c15;
        ((product >> 64) as u64 ^ product as u64) as usize
    }

    #[inline(always)]
    fn equals(&self, other: &Self) -> bool {
        let differences = self.words.iter().zip(other.words).map(|(a, b)| a ^ b);
        differences.fold((self.length ^ other.length) as u64, |all, bits| all | bits) == 0
    }
}

impl<'a> NamedMessages<'a> {
    /// The id of `name`. Ids count up from 0 in order of first mention.
    pub fn id(&mut self, name: &'a [u8]) -> usize {
        *self.ids.entry(name).or_insert_with(|| {
            self.slots.push(Slot { name, start: Start::of(name, name.len()), message: None });
            self.slots.len() - 1
        })
    }

    /// The id of `name`, if it has been mentioned.
    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<usize> {
        self.ids.get(name).copied()
    }

    /// Every name that has an id, in order.
    pub fn names(&self) -> impl Iterator<Item = &'a [u8]> {
        self.slots.iter().map(|slot| slot.name)
    }

    /// The current record's message of this id, if it has one.
    #[inline]
    pub fn get(&self, id: usize) -> Option<&'a [u8]> {
        self.slots[id].message
    }

    /// The current record's messages, with their ids.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &'a [u8])> {
        self.present.iter().filter_map(|&id| Some((id, self.get(id)?)))
    }

    #[inline]
    fn clear(&mut self) {
        self.present.drain(..).for_each(|id| self.slots[id].message = None);
    }

    fn read(&mut self, mut map: &'a [u8]) -> Result<(), Malformed> {
        const NAME: u8 = tag(1);
        const MESSAGE: u8 = tag(2);
        loop {
            let before = map;
            let entry = match take_field(&mut map)? {
                Some((1, Payload::Bytes(entry))) => entry,
                Some(_) => continue,
                None => return Ok(()),
            };
            let (name, start, message) = if let [NAME, length @ ..0x80, rest @ ..] = entry
                && let Some((name, rest)) = rest.split_at_checked(usize::from(*length))
                && let [MESSAGE, size @ ..0x80, message @ ..] = rest
                && message.len() == usize::from(*size)
            {
                let from_name = &before[before.len() - map.len() - entry.len() + 2..];
                (name, Start::of(from_name, name.len()), message)
            } else {
                let (name, message) = parts_of_entry(entry)?;
                (name, Start::of(name, name.len()), message)
            };
            let id = self.guess(name, &start).unwrap_or_else(|| self.learn(name, &start));
            if self.slots[id].message.replace(message).is_none() {
                self.present.push(id);
            }
        }
    }

    #[inline(always)]
    fn guess(&self, name: &[u8], start: &Start) -> Option<usize> {
        let id = *self.guesses.get(start.hash() & self.guesses.len().wrapping_sub(1))? as usize;
        let slot = &self.slots[id];
        (slot.start.equals(start) && (name.len() <= Start::BYTES || slot.name == name))
            .then_some(id)
    }

    #[inline(never)]
    fn learn(&mut self, name: &'a [u8], start: &Start) -> usize {
        /// With so much room, few names share a guess.
        const GUESSES_PER_NAME: usize = 32;
        const MOST_GUESSES: usize = 1 << 16;
        let id = self.find(name).unwrap_or_else(|| self.id(name));
        let size = (GUESSES_PER_NAME * self.slots.len()).next_power_of_two().min(MOST_GUESSES);
        self.guesses.resize(size, 0);
        self.guesses[start.hash() & (size - 1)] = id as u32;
        id
    }
}

/// The two maps of a record.
#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Features,
    FeatureLists,
}

impl Section {
    pub fn of(place: Place) -> Self {
        if matches!(place, Place::Sequence(_)) { Self::FeatureLists } else { Self::Features }
    }
}

/// Hands over each name in one record, with its message. Unlike an [`Example`], which learns the
/// names of a batch, this needs no memory.
#[inline]
pub fn for_each_feature<'a, E: From<Malformed>>(
    mut record: &'a [u8],
    mut visit: impl FnMut(Section, &'a [u8], &'a [u8]) -> Result<(), E>,
) -> Result<(), E> {
    while let Some(field) = take_field(&mut record)? {
        let (section, mut map) = match field {
            (1, Payload::Bytes(map)) => (Section::Features, map),
            (2, Payload::Bytes(map)) => (Section::FeatureLists, map),
            _ => continue,
        };
        while let Some(field) = take_field(&mut map)? {
            if let (1, Payload::Bytes(entry)) = field {
                let (name, message) = parts_of_entry(entry)?;
                visit(section, name, message)?;
            }
        }
    }
    Ok(())
}

/// The name and the message in a map's entry, however it is spelled.
fn parts_of_entry(mut entry: &[u8]) -> Result<(&[u8], &[u8]), Malformed> {
    let (mut name, mut message) = (&[][..], None);
    while let Some(field) = take_field(&mut entry)? {
        match field {
            (1, Payload::Bytes(bytes)) => name = bytes,
            // Protobuf would merge the two, but no writer splits a value.
            (2, Payload::Bytes(_)) if message.is_some() => return Err(Malformed),
            (2, Payload::Bytes(bytes)) => message = Some(bytes),
            _ => {}
        }
    }
    Ok((name, message.unwrap_or_default()))
}

/// Hands over each step of a feature list, which is a Feature, and counts them.
pub fn for_each_step<'a, E: From<Malformed>>(
    mut feature_list: &'a [u8],
    mut visit: impl FnMut(&'a [u8]) -> Result<(), E>,
) -> Result<usize, E> {
    let mut steps = 0;
    while let Some(field) = take_field(&mut feature_list)? {
        if let (1, Payload::Bytes(feature)) = field {
            visit(feature)?;
            steps += 1;
        }
    }
    Ok(steps)
}

/// What a Feature holds, numbered as its fields are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Bytes = 1,
    Float = 2,
    Int = 3,
}

/// One or more values of a list.
pub enum Run<'a> {
    Bytes(&'a [u8]),
    /// Little-endian, and never empty.
    Floats(&'a [[u8; 4]]),
    Int(i64),
}

/// The list that a Feature holds.
pub struct List<'a> {
    pub kind: Kind,
    first: &'a [u8],
    /// What follows in the Feature. More lists of the same kind there extend this one.
    rest: &'a [u8],
}

impl<'a> List<'a> {
    /// The list of `feature`, unless it has no kind, which is how a missing value is written.
    #[inline(always)]
    pub fn of(mut feature: &'a [u8]) -> Result<Option<Self>, Malformed> {
        let mut list: Option<Self> = None;
        while let Some(field) = take_field(&mut feature)? {
            let (kind, first) = match field {
                (1, Payload::Bytes(first)) => (Kind::Bytes, first),
                (2, Payload::Bytes(first)) => (Kind::Float, first),
                (3, Payload::Bytes(first)) => (Kind::Int, first),
                _ => continue,
            };
            if list.as_ref().is_none_or(|list| list.kind != kind) {
                list = Some(Self { kind, first, rest: feature });
            }
        }
        Ok(list)
    }

    /// Hands over the values, packed or not, and counts them.
    #[inline(always)]
    pub fn for_each_run<E: From<Malformed>>(
        self,
        mut visit: impl FnMut(Run<'a>) -> Result<(), E>,
    ) -> Result<usize, E> {
        let (Self { kind, first: mut part, mut rest }, mut count) = (self, 0);
        loop {
            while let Some(field) = take_field(&mut part)? {
                match (kind, field) {
                    (Kind::Bytes, (1, Payload::Bytes(bytes))) => {
                        visit(Run::Bytes(bytes))?;
                        count += 1;
                    }
                    (
                        Kind::Float,
                        (1, Payload::Bytes(packed @ [_, ..]) | Payload::Fixed32(packed)),
                    ) => {
                        let (floats, []) = packed.as_chunks() else { return Err(Malformed.into()) };
                        visit(Run::Floats(floats))?;
                        count += floats.len();
                    }
                    (Kind::Int, (1, Payload::Bytes(mut packed))) => {
                        while !packed.is_empty() {
                            visit(Run::Int(take_varint(&mut packed)? as i64))?;
                            count += 1;
                        }
                    }
                    (Kind::Int, (1, Payload::Varint(value))) => {
                        visit(Run::Int(value as i64))?;
                        count += 1;
                    }
                    _ => {}
                }
            }
            match take_field(&mut rest)? {
                None => return Ok(count),
                Some((number, Payload::Bytes(more))) if number == kind as u64 => part = more,
                Some(_) => {}
            }
        }
    }
}
