//! An object read from start to end, as ranges that are asked for ahead of their turn.

use std::collections::VecDeque;
use std::io::{self, Read};

use bytes::{Buf, Bytes};

use super::Object;
use super::session::Request;
use crate::storage::Metadata;

/// Telling a file's format takes no more than this, and so fetches no more.
const FIRST_BLOCK: u64 = 64 << 10;
const BLOCK: u64 = 2 << 20;
const MOST_AHEAD: u64 = 4;

pub struct Download {
    object: Object,
    about: Metadata,
    pending: Bytes,
    requests: VecDeque<Request<Bytes>>,
    /// Where the last request ends.
    requested: u64,
    blocks_taken: u64,
}

impl Download {
    pub(super) fn new(object: Object, about: Metadata) -> Self {
        let (pending, requests) = (Bytes::new(), VecDeque::new());
        Self { object, about, pending, requests, requested: 0, blocks_taken: 0 }
    }

    /// Some of the bytes that come next, or none at the end.
    pub fn pending(&mut self) -> io::Result<&[u8]> {
        if self.pending.is_empty() {
            // Only a reader that goes on is worth fetching ahead for.
            let ahead = self.blocks_taken.clamp(1, MOST_AHEAD);
            while (self.requests.len() as u64) < ahead && self.requested < self.about.size {
                let start = self.requested;
                let length = if start == 0 { FIRST_BLOCK } else { BLOCK };
                self.requested = self.about.size.min(start + length);
                self.requests.push_back(self.object.fetch(&self.about, start..self.requested));
            }
            if let Some(request) = self.requests.pop_front() {
                self.pending = request.wait().map_err(io::Error::other)?;
                self.blocks_taken += 1;
            }
        }
        Ok(&self.pending)
    }
}

impl Read for Download {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.pending()?.len().min(buffer.len());
        self.pending.copy_to_slice(&mut buffer[..count]);
        Ok(count)
    }
}
