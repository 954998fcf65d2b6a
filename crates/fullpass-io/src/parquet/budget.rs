//! What the pages of one piece have taken, over all its columns.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fullpass_core::Result;

use crate::inflation::check_inflation;

/// The bytes that have been read for a piece, and those that they stand for.
#[derive(Default)]
pub struct Budget {
    stored: AtomicUsize,
    inflated: AtomicUsize,
}

impl Budget {
    /// Accounts for `inflated` bytes, before they are allocated, and `stored` that they come from.
    pub fn charge(&self, stored: usize, inflated: usize) -> Result<()> {
        let add = |total: &AtomicUsize, more: usize| {
            let before = total.update(Relaxed, Relaxed, |total| total.saturating_add(more));
            before.saturating_add(more)
        };
        check_inflation("the pages", add(&self.stored, stored), add(&self.inflated, inflated))
    }

    /// Starts on the next piece.
    pub fn renew(&self) {
        self.stored.store(0, Relaxed);
        self.inflated.store(0, Relaxed);
    }
}
