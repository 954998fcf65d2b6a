//! One part being read and transformed ahead of need.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use fullpass_core::{Batch, Result, catch_panic, error};
use fullpass_io::Pieces;

use super::counts::{PieceCount, miscounted};
use super::source::Transformed;
use super::{Pass, spawn};

/// A piece's position in its part, and what became of it. `None` is the end of the part.
type Outcome = (usize, Result<Option<Transformed>>);

/// Some consecutive pieces of a part, in order. Dropping it stops the reading.
pub struct Feed {
    pass: Arc<Pass>,
    part: usize,
    /// The pieces that are still to be given.
    pieces: Range<usize>,
    /// The records of the part before them.
    records: u64,
    /// Each lets one more piece be read, which is what bounds the memory.
    permits: Sender<()>,
    /// The pieces that are permitted and not yet given.
    ahead: usize,
    outcomes: Receiver<Outcome>,
    arrived: BTreeMap<usize, Result<Option<Transformed>>>,
}

impl Feed {
    /// Starts on the first of `pieces`. Unless that is the part's first, it must have been counted.
    pub fn start(pass: &Arc<Pass>, part: usize, pieces: Range<usize>) -> Result<Self> {
        let ((permits, permitted), (sender, outcomes)) = (channel(), channel());
        let (reader, wanted) = (pass.clone(), pieces.clone());
        spawn(move || read(&reader, part, wanted, &permitted, &sender))?;
        let before = pass.counts.iter().flat_map(|counts| &counts.pieces(part)[..pieces.start]);
        let records = before.map(|piece| piece.records).sum();
        let (pass, arrived) = (pass.clone(), BTreeMap::new());
        let mut feed = Self { pass, part, pieces, records, permits, ahead: 0, outcomes, arrived };
        feed.read_ahead(1);
        Ok(feed)
    }

    /// Whether [`next`](Self::next) would not wait.
    pub fn is_ready(&mut self) -> bool {
        self.arrived.extend(self.outcomes.try_iter());
        self.pieces.is_empty() || self.arrived.contains_key(&self.pieces.start)
    }

    /// The next piece. Up to `depth` others are prepared meanwhile.
    pub fn next(&mut self, depth: usize) -> Result<Option<Batch>> {
        let Some(index) = self.pieces.next() else { return Ok(None) };
        self.read_ahead(depth + 1);
        self.ahead -= 1;
        let piece = self.wait_for(index).and_then(|piece| self.verify(index, piece));
        let part = &self.pass.source.parts[self.part];
        let piece = piece.map_err(|error| part.locate(error, self.records))?;
        self.records += piece.as_ref().map_or(0, |piece| piece.records as u64);
        Ok(piece.map(|piece| piece.rows))
    }

    fn read_ahead(&mut self, pieces: usize) {
        // The reader has gone if it has met the end, and then no permit is needed.
        (self.ahead..pieces).for_each(|_| _ = self.permits.send(()));
        self.ahead = self.ahead.max(pieces);
    }

    fn wait_for(&mut self, index: usize) -> Result<Option<Transformed>> {
        loop {
            if let Some(piece) = self.arrived.remove(&index) {
                return piece;
            }
            let (at, piece) =
                self.outcomes.recv().map_err(|_| error!(Internal, "a piece is lost"))?;
            self.arrived.insert(at, piece);
        }
    }

    fn verify(&self, index: usize, piece: Option<Transformed>) -> Result<Option<Transformed>> {
        let found = (piece.as_ref()).map(|piece| PieceCount {
            records: piece.records as u64,
            rows: piece.rows.rows as u64,
        });
        match &self.pass.counts {
            Some(counts) if found != Some(counts.pieces(self.part)[index]) => Err(miscounted()),
            _ => Ok(piece),
        }
    }
}

/// Has a reader find each of the `wanted` pieces once it is permitted, and a parser decode it.
fn read(
    pass: &Arc<Pass>,
    part: usize,
    wanted: Range<usize>,
    permits: &Receiver<()>,
    outcomes: &Sender<Outcome>,
) {
    let mut pieces = None;
    for (index, ()) in wanted.clone().zip(permits) {
        let advance = || {
            match &mut pieces {
                Some(pieces) => pieces,
                none => none.insert(open_at(pass, part, wanted.start)?),
            }
            .next()
            .transpose()
        };
        let piece = match pass.readers.install(|| catch_panic(advance)) {
            Ok(Some(piece)) => piece,
            end => return drop(outcomes.send((index, end.map(|_| None)))),
        };
        let (parser, outcomes) = (pass.clone(), outcomes.clone());
        pass.parsers.spawn_fifo(move || {
            let transformed = catch_panic(|| parser.source.transform((piece.decode)()?));
            drop(outcomes.send((index, transformed.map(Some))));
        });
    }
}

/// The pieces of `part` from number `first` on. Those before are read past, but not decoded.
fn open_at(pass: &Pass, part: usize, first: usize) -> Result<Pieces<Batch>> {
    let mut pieces = pass.source.read(part)?;
    let mut skipped = pieces.by_ref().take(first);
    skipped.try_for_each(|piece| piece.map(drop).map_err(|error| error.without_row()))?;
    Ok(pieces)
}
