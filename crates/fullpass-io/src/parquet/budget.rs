//! What the pages of one piece have taken, over all its columns.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fullpass_core::Result;

use crate::inflation::{allowance, check_inflation};
use crate::usable_memory;

/// Writers end a page at about half of this, however well it compresses.
const USUAL_PAGE_BYTES: usize = 2 << 20;

/// The bytes that have been read for a piece, and those that they stand for.
#[derive(Default)]
pub struct Budget {
    stored: AtomicUsize,
    inflated: AtomicUsize,
    /// What the pages that outlast a piece may take besides, if the machine has that much.
    open_pages: usize,
}

impl Budget {
    /// For the pieces of a row group, of which a page of each of so many `columns` is held at once.
    pub fn streaming(columns: usize) -> Self {
        Self { open_pages: columns.saturating_mul(USUAL_PAGE_BYTES), ..Self::default() }
    }

    /// Accounts for `inflated` bytes, before they are allocated, and `stored` that they come from.
    pub fn charge(&self, stored: usize, inflated: usize) -> Result<()> {
        let add = |total: &AtomicUsize, more: usize| {
            let before = total.update(Relaxed, Relaxed, |total| total.saturating_add(more));
            before.saturating_add(more)
        };
        let (stored, inflated) = (add(&self.stored, stored), add(&self.inflated, inflated));
        if inflated <= allowance(stored) {
            return Ok(());
        }
        let spared = self.open_pages.min(usable_memory());
        check_inflation("the pages", stored, inflated.saturating_sub(spared))
    }

    /// Starts on the next piece.
    pub fn renew(&self) {
        self.stored.store(0, Relaxed);
        self.inflated.store(0, Relaxed);
    }
}
