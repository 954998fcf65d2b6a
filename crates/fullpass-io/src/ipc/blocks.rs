//! The messages that the footer of an IPC file lists.

use std::ops::Range;

use arrow_buffer::Buffer;
use arrow_ipc::Block;
use fullpass_core::Result;

use super::messages::{FILE_MARK, Message, STREAM_MARK, damaged};
use crate::storage::OpenFile;

/// The mark and the length that a message's header follows, or that end a stream.
const PREFIX_BYTES: u64 = 8;
/// The schema may be padded to start at a multiple of this.
const ALIGNMENT: u64 = 64;

/// Refuses a footer, which starts at `end`, that lists a message twice or leaves one out.
pub(super) fn check_listing(file: &OpenFile, blocks: &[Block], end: u64) -> Result<()> {
    let mut extents = blocks.iter().map(|block| extent(block, end)).collect::<Result<Vec<_>>>()?;
    extents.sort_unstable_by_key(|extent| extent.start);
    let mut position = end_of_schema(file, end)?;
    for extent in extents.into_iter().chain(std::iter::once(end..end)) {
        let gap = extent.start.checked_sub(position.unwrap_or(extent.start));
        let is_skipped = match (gap, position) {
            (None, _) => true,
            (Some(gap), Some(position)) if gap > PREFIX_BYTES => {
                header_length(&file.read(position..position + PREFIX_BYTES)?).is_some()
            }
            _ => false,
        };
        if is_skipped {
            return Err(damaged("its footer does not list each of its batches once"));
        }
        position = Some(extent.end);
    }
    Ok(())
}

/// Unless the schema has no prefix, as in the oldest files.
fn end_of_schema(file: &OpenFile, end: u64) -> Result<Option<u64>> {
    let head = file.read(0..end.min(ALIGNMENT + PREFIX_BYTES))?;
    let start = head.iter().skip(FILE_MARK.len()).position(|&byte| byte != 0);
    let start = start.map(|padding| FILE_MARK.len() + padding);
    Ok(start.and_then(|start| Some(start as u64 + PREFIX_BYTES + header_length(&head[start..])?)))
}

/// The length of the header of the message that `bytes` start, if they start one.
fn header_length(bytes: &[u8]) -> Option<u64> {
    let length = bytes.strip_prefix(STREAM_MARK)?.first_chunk()?;
    Some(u32::from_le_bytes(*length).into()).filter(|&length| length > 0)
}

fn extent(block: &Block, limit: u64) -> Result<Range<u64>> {
    let (start, header) = (block.offset() as u64, block.metaDataLength() as u64);
    let end = start.saturating_add(header).saturating_add(block.bodyLength() as u64);
    if end > limit || header < PREFIX_BYTES {
        return Err(damaged("its footer points outside it"));
    }
    Ok(start..end)
}

pub(super) fn read_block(file: &OpenFile, block: &Block) -> Result<Message> {
    let bytes = Buffer::from(file.read(extent(block, file.size())?)?);
    // The header follows its length, and in all but the oldest files a mark.
    let prefix = if bytes.starts_with(STREAM_MARK) { 8 } else { 4 };
    let header = block.metaDataLength() as usize;
    Ok(Message {
        header: bytes.slice_with_length(prefix, header - prefix),
        body: bytes.slice(header),
    })
}
