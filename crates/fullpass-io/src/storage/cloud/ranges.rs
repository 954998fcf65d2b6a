//! An object read by position, in far fewer requests than there are reads.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use fullpass_core::{Result, lock};

use super::Object;
use crate::storage::Metadata;

/// Fetching a gap up to this long costs less than another request does.
const LONGEST_GAP: u64 = 256 << 10;

/// Ranges are joined up to this length. Beyond it, requests side by side are faster.
const LONGEST_JOINED: u64 = 8 << 20;

/// What is fetched ahead. Each column of a table may hold this much.
const BLOCK: u64 = 1 << 20;

const REQUESTS_AT_ONCE: usize = 8;

/// Some bytes, and where in the object they start.
#[derive(Default)]
struct Block(u64, Bytes);

impl Block {
    /// What it holds from `position` on, if anything.
    fn from(&self, position: u64) -> Option<Bytes> {
        let skipped = usize::try_from(position.checked_sub(self.0)?).ok()?;
        (skipped < self.1.len()).then(|| self.1.slice(skipped..))
    }
}

pub struct Ranges {
    object: Object,
    about: Metadata,
    /// In order of position.
    preloaded: Arc<[Block]>,
    /// How far a read may fetch ahead, and what the last one fetched.
    end: u64,
    latest: Mutex<Block>,
}

impl Ranges {
    pub(super) fn new(object: Object, about: Metadata) -> Self {
        Self { object, about, preloaded: Arc::default(), end: 0, latest: Mutex::default() }
    }

    pub fn preloading(&self, ranges: Vec<Range<u64>>) -> Result<Self> {
        let mut blocks = Vec::new();
        for ranges in joined(ranges, self.about.size).chunks(REQUESTS_AT_ONCE) {
            let fetch = |range: &Range<u64>| self.object.fetch(&self.about, range.clone());
            let requests: Vec<_> = ranges.iter().map(fetch).collect();
            for (range, request) in ranges.iter().zip(requests) {
                blocks.push(Block(range.start, request.wait()?));
            }
        }
        Ok(Self { preloaded: blocks.into(), ..self.reading_ahead_to(0) })
    }

    pub fn reading_ahead_to(&self, end: u64) -> Self {
        let (preloaded, end) = (self.preloaded.clone(), end.min(self.about.size));
        Self { preloaded, end, ..Self::new(self.object.clone(), self.about.clone()) }
    }

    /// Exactly `range`, which lies within the object.
    pub fn read(&self, range: Range<u64>) -> Result<Bytes> {
        let length = (range.end - range.start) as usize;
        let first = self.read_some(range.start, length)?;
        if first.len() == length {
            return Ok(first);
        }
        Ok([first.clone(), self.read(range.start + first.len() as u64..range.end)?].concat().into())
    }

    /// Up to `length` bytes from `position` on, and none only at the end.
    pub fn read_some(&self, position: u64, length: usize) -> Result<Bytes> {
        if length == 0 || position >= self.about.size {
            return Ok(Bytes::new());
        }
        let earlier = &self.preloaded[..self.preloaded.partition_point(|b| b.0 <= position)];
        let latest = || lock(&self.latest);
        let held = earlier.last().and_then(|block| block.from(position));
        let mut bytes = match held.or_else(|| latest().from(position)) {
            Some(bytes) => bytes,
            None => {
                let needed = position.saturating_add(length as u64).min(self.about.size);
                let end = needed.max(self.end.min(needed + BLOCK));
                let bytes = self.object.fetch(&self.about, position..end).wait()?;
                *latest() = Block(position, bytes.clone());
                bytes
            }
        };
        bytes.truncate(length);
        Ok(bytes)
    }
}

/// The requests that cover what `ranges` have within `size` bytes, with no byte in two.
fn joined(mut ranges: Vec<Range<u64>>, size: u64) -> Vec<Range<u64>> {
    ranges.sort_by_key(|range| range.start);
    let mut requests: Vec<Range<u64>> = Vec::new();
    for range in ranges {
        let covered = requests.last().map_or(0, |last| last.end);
        let (start, end) = (range.start.max(covered), range.end.min(size));
        match requests.last_mut() {
            _ if start >= end => {}
            Some(last) if start - last.end <= LONGEST_GAP && end - last.start <= LONGEST_JOINED => {
                last.end = end;
            }
            _ => requests.push(start..end),
        }
    }
    requests
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_ranges_share_a_request_and_none_leaves_the_object() {
        let far = 1 << 20;
        let ranges = vec![far..far + 5, 20..30, 0..10, 5..8, far + 2..u64::MAX, 9 * far..10 * far];
        assert_eq!(joined(ranges, 2 * far), [0..30, far..2 * far]);
    }
}
