//! The parts of a tf.Example or tf.SequenceExample, found in its wire bytes without copying.
//!
//! ```text
//! Example      { 1: Features, 2: FeatureLists }     only a SequenceExample has field 2
//! Features     { 1: repeated { 1: name, 2: Feature } }
//! FeatureLists { 1: repeated { 1: name, 2: { 1: repeated Feature } } }
//! Feature      { one of 1: BytesList, 2: FloatList, 3: Int64List, each { 1: repeated value } }
//! ```

use foldhash::HashMap;

use super::wire::{Malformed, Payload, take_field, take_varint};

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
    /// The id of the last name read, in this record or at the end of the one before.
    last: usize,
}

struct Slot<'a> {
    name: &'a [u8],
    message: Option<&'a [u8]>,
    /// The id that came next last time. Writers mostly keep one order, which saves hashing.
    successor: usize,
}

impl<'a> NamedMessages<'a> {
    /// The id of `name`. Ids count up from 0 in order of first mention.
    pub fn id(&mut self, name: &'a [u8]) -> usize {
        *self.ids.entry(name).or_insert_with(|| {
            self.slots.push(Slot { name, message: None, successor: 0 });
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
        while let Some(field) = take_field(&mut map)? {
            let (1, Payload::Bytes(mut entry)) = field else { continue };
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
            let id = self.next_id(name);
            if self.slots[id].message.replace(message.unwrap_or_default()).is_none() {
                self.present.push(id);
            }
        }
        Ok(())
    }

    #[inline]
    fn next_id(&mut self, name: &'a [u8]) -> usize {
        let guess = self.slots.get(self.last).map(|slot| slot.successor);
        self.last = guess.filter(|&id| self.slots[id].name == name).unwrap_or_else(|| {
            let id = self.find(name).unwrap_or_else(|| self.id(name));
            self.slots[self.last].successor = id;
            id
        });
        self.last
    }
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
