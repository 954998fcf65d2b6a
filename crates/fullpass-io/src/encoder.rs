//! What the engine asks of an output format.

use fullpass_core::{Result, Tensor};

use crate::storage::Location;

/// Writes the columns of one transform in one format.
///
/// Batches are encoded and compressed on any thread, and then appended to their shard in order.
/// The same batches always give the same bytes.
pub trait Encoder: Sync {
    /// A batch, ready to be appended.
    type Block: Send;
    /// A file being written.
    type Shard: Send;

    /// Encodes `rows` rows, given one tensor for each output. An error counts its row from the
    /// start of the batch.
    fn encode(&self, rows: usize, columns: &[&Tensor]) -> Result<Self::Block>;

    /// Starts a file. With no blocks, it still becomes a valid file of no rows.
    fn create(&self, location: &Location) -> Result<Self::Shard>;

    /// Adds the next block.
    fn append(&self, shard: &mut Self::Shard, block: Self::Block) -> Result<()>;

    /// Completes the file.
    fn finish(&self, shard: Self::Shard) -> Result<()>;

    /// What the user should know of the rows written so far.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }
}
