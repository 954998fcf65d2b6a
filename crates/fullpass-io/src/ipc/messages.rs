//! Finds the messages of an IPC file or stream, and has the library decode them.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_buffer::Buffer;
use arrow_ipc::convert::try_fb_to_schema;
use arrow_ipc::reader::{read_dictionary, read_footer_length, read_record_batch};
use arrow_ipc::{Block, root_as_footer, root_as_message};
use arrow_schema::SchemaRef;
use bytes::Bytes;
use fullpass_core::{Error, ErrorKind, Result, bail, catch_panic, error};

use crate::RequestLimits;
use crate::byte_stream::{ByteStream, read_error};
use crate::storage::{Location, OpenFile};

pub(crate) const FILE_MARK: &[u8] = b"ARROW1\0\0";
/// It precedes every message.
pub(crate) const STREAM_MARK: &[u8] = b"\xff\xff\xff\xff";

/// What other implementations can take, and a bound for batches whose columns hold no bytes.
const MAX_BATCH_ROWS: usize = i32::MAX as usize;
/// The most that is reserved on a stream's word alone.
const RESERVED_BYTES: usize = 64 << 20;

/// A record batch that has been read but not decoded.
pub(super) struct Encoded {
    message: Message,
    schema: SchemaRef,
    dictionaries: Arc<HashMap<i64, ArrayRef>>,
    pub rows: usize,
}

impl Encoded {
    pub fn bytes(&self) -> usize {
        self.message.body.len()
    }

    /// Decompresses and checks the columns at `positions`, which are in order.
    pub fn decode(&self, positions: &[usize]) -> Result<RecordBatch> {
        let header = self.message.header()?;
        let batch = header.header_as_record_batch().ok_or_else(|| damaged("a batch is missing"))?;
        let (body, schema, version) = (&self.message.body, self.schema.clone(), header.version());
        decoding(|| {
            read_record_batch(body, batch, schema, &self.dictionaries, Some(positions), &version)
        })
    }
}

struct Message {
    header: Buffer,
    body: Buffer,
}

impl Message {
    fn header(&self) -> Result<arrow_ipc::Message<'_>> {
        root_as_message(&self.header).map_err(damaged)
    }

    /// Refuses a message that could take far more memory to decode than it does to send.
    fn check_size(&self, limits: RequestLimits) -> Result<()> {
        let header = self.header()?;
        let entries = header.header_as_dictionary_batch().and_then(|entries| entries.data());
        let Some(batch) = header.header_as_record_batch().or(entries) else { return Ok(()) };
        if batch.compression().is_some() {
            bail!(Data, "the Arrow stream is compressed; write it without compression");
        }
        let lengths = batch.nodes().into_iter().flatten().map(|node| node.length() as usize);
        limits.check_bytes(lengths.fold(0, usize::saturating_add))
    }
}

/// The record batches of one file, in order.
pub(super) struct Batches {
    source: Source,
    pub schema: SchemaRef,
    dictionaries: Arc<HashMap<i64, ArrayRef>>,
}

enum Source {
    /// Read by its footer, as a file may hold dictionaries after the batches that use them.
    File {
        file: OpenFile,
        blocks: std::vec::IntoIter<Block>,
        unreported: u64,
    },
    Stream(ByteStream),
    /// What is left of a stream in memory, which a stranger has sent.
    Request(Bytes, RequestLimits),
}

impl Batches {
    pub fn of_file(location: &Location) -> Result<Self> {
        let file = location.open()?;
        let before = |end: u64, length| end.checked_sub(length).ok_or_else(cut_short);
        let end = before(file.size(), 10)?;
        let tail = file.read(end..file.size())?[..].try_into().map_err(damaged)?;
        let footer =
            file.read(before(end, read_footer_length(tail).map_err(damaged)? as u64)?..end)?;
        let footer = root_as_footer(&footer).map_err(damaged)?;
        let blocks =
            [footer.dictionaries(), footer.recordBatches()].into_iter().flatten().flatten();
        let blocks: Vec<Block> = blocks.copied().collect();
        Self::new(Source::File { file, blocks: blocks.into_iter(), unreported: 0 }, footer.schema())
    }

    pub fn of_stream(location: &Location) -> Result<Self> {
        Self::after_schema(Source::Stream(ByteStream::open(location)?))
    }

    pub fn of_request(body: Bytes, limits: RequestLimits) -> Result<Self> {
        Self::after_schema(Source::Request(body, limits))
    }

    fn after_schema(mut source: Source) -> Result<Self> {
        let first = source.next_message()?.ok_or_else(cut_short)?;
        Self::new(source, first.header()?.header_as_schema())
    }

    fn new(source: Source, schema: Option<arrow_ipc::Schema<'_>>) -> Result<Self> {
        let schema = schema.ok_or_else(|| damaged("it has no schema"))?;
        if !schema.endianness().equals_to_target_endianness() {
            bail!(Data, "this Arrow file has another byte order than this machine");
        }
        let schema = Arc::new(decoding(|| try_fb_to_schema(schema))?);
        Ok(Self { source, schema, dictionaries: Arc::default() })
    }

    pub fn next_batch(&mut self) -> Result<Option<Encoded>> {
        while let Some(message) = self.source.next_message()? {
            let header = message.header()?;
            if let Some(batch) = header.header_as_record_batch() {
                let first = batch.nodes().and_then(|nodes| nodes.iter().next());
                let agrees = first.is_none_or(|column| column.length() == batch.length());
                let rows = usize::try_from(batch.length()).ok();
                let rows = rows.filter(|&rows| agrees && rows <= MAX_BATCH_ROWS);
                let rows = rows.ok_or_else(|| damaged("a batch has an impossible length"))?;
                let (schema, dictionaries) = (self.schema.clone(), self.dictionaries.clone());
                return Ok(Some(Encoded { message, schema, dictionaries, rows }));
            }
            let entries = header.header_as_dictionary_batch();
            let entries = entries.ok_or_else(|| damaged("a message is not a batch"))?;
            let (known, version) = (Arc::make_mut(&mut self.dictionaries), header.version());
            decoding(|| read_dictionary(&message.body, entries, &self.schema, known, &version))?;
        }
        Ok(None)
    }

    /// How much of the file has been read since this was last asked.
    pub fn progress(&mut self) -> u64 {
        match &mut self.source {
            Source::File { unreported, .. } => std::mem::take(unreported),
            Source::Stream(stream) => stream.progress(),
            Source::Request(..) => 0,
        }
    }
}

impl Source {
    fn next_message(&mut self) -> Result<Option<Message>> {
        match self {
            Self::File { file, blocks, unreported } => {
                let message = blocks.next().map(|block| read_block(file, &block)).transpose()?;
                *unreported += message.as_ref().map_or(0, |message| message.body.len() as u64);
                Ok(message)
            }
            Self::Stream(stream) => read_message(|length| {
                let mut bytes = Vec::with_capacity(length.min(RESERVED_BYTES));
                stream.append(length, &mut bytes).map_err(read_error)?;
                Ok(Buffer::from_vec(bytes))
            }),
            Self::Request(rest, limits) => {
                let message =
                    read_message(|length| Ok(rest.split_to(length.min(rest.len())).into()))?;
                message.iter().try_for_each(|message| message.check_size(*limits))?;
                Ok(message)
            }
        }
    }
}

fn read_block(file: &OpenFile, block: &Block) -> Result<Message> {
    let (start, header) = (block.offset() as u64, block.metaDataLength() as u64);
    let end = start.saturating_add(header).saturating_add(block.bodyLength() as u64);
    if end > file.size() || header < 8 {
        return Err(damaged("its footer points outside it"));
    }
    let bytes = Buffer::from(file.read(start..end)?);
    // The header follows its length, and in all but the oldest files a mark.
    let prefix = if bytes.starts_with(STREAM_MARK) { 8 } else { 4 };
    let header = header as usize;
    Ok(Message {
        header: bytes.slice_with_length(prefix, header - prefix),
        body: bytes.slice(header),
    })
}

/// `take` gives the next so many bytes, or all that are left.
fn read_message(mut take: impl FnMut(usize) -> Result<Buffer>) -> Result<Option<Message>> {
    let length = match take(8)?[..] {
        [] => return Ok(None),
        [0xff, 0xff, 0xff, 0xff, a, b, c, d] => u32::from_le_bytes([a, b, c, d]) as usize,
        _ => return Err(damaged("a message does not start with its mark")),
    };
    if length == 0 {
        return match take(1)?.is_empty() {
            true => Ok(None),
            false => Err(damaged("it goes on after its end; give each stream a file of its own")),
        };
    }
    let header = take(length)?;
    let length = root_as_message(&header).map_err(damaged)?.bodyLength() as usize;
    let body = take(length)?;
    if body.len() < length { Err(cut_short()) } else { Ok(Some(Message { header, body })) }
}

fn cut_short() -> Error {
    damaged("it is cut short")
}

fn damaged(reason: impl Display) -> Error {
    let reason = reason.to_string();
    let reason = reason.lines().next().unwrap_or_default();
    error!(
        Data,
        "cannot read this Arrow file or stream, which may be damaged or incomplete: {reason}"
    )
}

/// Runs the library's decoder, which answers some kinds of damage with a panic.
fn decoding<T, E: Display>(work: impl FnOnce() -> Result<T, E>) -> Result<T> {
    catch_panic(|| work().map_err(damaged)).map_err(|error| match error.kind() {
        ErrorKind::Internal => damaged("its contents are inconsistent").caused_by(error),
        _ => error,
    })
}
