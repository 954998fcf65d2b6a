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

use super::blocks::{check_listing, read_block};
use crate::RequestLimits;
use crate::byte_stream::{ByteStream, read_error};
use crate::inflation::check_inflation;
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
    /// Once decompressed.
    pub bytes: usize,
}

impl Encoded {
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

pub(super) struct Message {
    pub header: Buffer,
    pub body: Buffer,
}

impl Message {
    fn header(&self) -> Result<arrow_ipc::Message<'_>> {
        root_as_message(&self.header).map_err(damaged)
    }

    /// The bytes of `batch`, which is this message's, once its buffers are decompressed.
    fn inflated_size(&self, batch: arrow_ipc::RecordBatch<'_>) -> usize {
        if batch.compression().is_none() {
            return self.body.len();
        }
        let size = |buffer: &arrow_ipc::Buffer| {
            let start = self.body.get(buffer.offset() as usize..).filter(|_| buffer.length() > 0);
            let declared = i64::from_le_bytes(*start?.first_chunk()?);
            // A buffer that was left as it is declares -1.
            Some(if declared < 0 { buffer.length() } else { declared } as usize)
        };
        batch.buffers().into_iter().flatten().filter_map(size).fold(0, usize::saturating_add)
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
    /// The decompressed bytes of each dictionary, all of which are held at once.
    dictionary_bytes: HashMap<i64, usize>,
    has_ended: bool,
}

enum Source {
    /// Read by its footer, as a file may hold dictionaries after the batches that use them.
    File { file: OpenFile, blocks: std::vec::IntoIter<Block>, unreported: u64 },
    /// With the size of its file.
    Stream(ByteStream, usize),
    /// What is left of a stream in memory, which a stranger has sent.
    Request(Bytes, RequestLimits),
}

impl Batches {
    pub fn of_file(location: &Location) -> Result<Self> {
        let file = location.open()?;
        let before = |end: u64, length| end.checked_sub(length).ok_or_else(cut_short);
        let end = before(file.size(), 10)?;
        let tail = file.read(end..file.size())?[..].try_into().map_err(damaged)?;
        let start = before(end, read_footer_length(tail).map_err(damaged)? as u64)?;
        let footer = file.read(start..end)?;
        let footer = root_as_footer(&footer).map_err(damaged)?;
        let blocks =
            [footer.dictionaries(), footer.recordBatches()].into_iter().flatten().flatten();
        let blocks: Vec<Block> = blocks.copied().collect();
        check_listing(&file, &blocks, start)?;
        Self::new(Source::File { file, blocks: blocks.into_iter(), unreported: 0 }, footer.schema())
    }

    pub fn of_stream(location: &Location) -> Result<Self> {
        Self::after_schema(Source::Stream(
            ByteStream::open(location)?,
            location.metadata()?.size as usize,
        ))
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
        Ok(Self {
            source,
            schema,
            dictionaries: Arc::default(),
            dictionary_bytes: HashMap::new(),
            has_ended: false,
        })
    }

    pub fn next_batch(&mut self) -> Result<Option<Encoded>> {
        while !self.has_ended
            && let Some(message) = self.source.next_message()?
        {
            let header = message.header()?;
            if let Some(batch) = header.header_as_record_batch() {
                let first = batch.nodes().and_then(|nodes| nodes.iter().next());
                let agrees = first.is_none_or(|column| column.length() == batch.length());
                let rows = usize::try_from(batch.length()).ok();
                let rows = rows.filter(|&rows| agrees && rows <= MAX_BATCH_ROWS);
                let rows = rows.ok_or_else(|| damaged("a batch has an impossible length"))?;
                let bytes = message.inflated_size(batch);
                // Nulls take no bytes until they are read.
                let lengths =
                    batch.nodes().into_iter().flatten().map(|node| node.length() as usize);
                let values = lengths.max().unwrap_or(rows);
                check_inflation(
                    "a batch",
                    message.body.len().min(self.source.size()),
                    bytes.max(values),
                )?;
                let (schema, dictionaries) = (self.schema.clone(), self.dictionaries.clone());
                return Ok(Some(Encoded { message, schema, dictionaries, rows, bytes }));
            }
            let entries = header.header_as_dictionary_batch();
            let entries = entries.ok_or_else(|| damaged("a message is not a batch"))?;
            let held = self.dictionary_bytes.entry(entries.id()).or_default();
            let earlier = if entries.isDelta() { *held } else { 0 };
            *held = entries
                .data()
                .map_or(0, |data| message.inflated_size(data))
                .saturating_add(earlier);
            let total = self.dictionary_bytes.values().copied().fold(0, usize::saturating_add);
            check_inflation("the dictionaries", self.source.size(), total)?;
            let (known, version) = (Arc::make_mut(&mut self.dictionaries), header.version());
            decoding(|| read_dictionary(&message.body, entries, &self.schema, known, &version))?;
        }
        self.has_ended = true;
        Ok(None)
    }

    /// How much of the file has been read since this was last asked.
    pub fn progress(&mut self) -> u64 {
        match &mut self.source {
            Source::File { unreported, .. } => std::mem::take(unreported),
            Source::Stream(stream, _) => stream.progress(),
            Source::Request(..) => 0,
        }
    }
}

impl Source {
    /// The bytes that are stored or, of a request, may be sent.
    fn size(&self) -> usize {
        match self {
            Self::File { file, .. } => file.size() as usize,
            Self::Stream(_, size) => *size,
            Self::Request(_, limits) => limits.bytes,
        }
    }

    fn next_message(&mut self) -> Result<Option<Message>> {
        match self {
            Self::File { file, blocks, unreported } => {
                let message = blocks.next().map(|block| read_block(file, &block)).transpose()?;
                *unreported += message.as_ref().map_or(0, |message| message.body.len() as u64);
                Ok(message)
            }
            Self::Stream(stream, size) => read_message(|length| {
                check_inflation("a message", *size, length)?;
                let mut bytes = Vec::with_capacity(length.min(RESERVED_BYTES));
                stream.append(length, &mut bytes).map_err(read_error)?;
                Ok(Buffer::from_vec(bytes))
            }),
            // A request's length is known, so it needs no mark to show that it is whole.
            Self::Request(rest, _) if rest.is_empty() => Ok(None),
            Self::Request(rest, limits) => {
                let message =
                    read_message(|length| Ok(rest.split_to(length.min(rest.len())).into()))?;
                message.iter().try_for_each(|message| message.check_size(*limits))?;
                Ok(message)
            }
        }
    }
}

/// `take` gives the next so many bytes, or all that are left.
fn read_message(mut take: impl FnMut(usize) -> Result<Buffer>) -> Result<Option<Message>> {
    let length = match take(8)?[..] {
        [] => return Err(no_end_mark()),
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

/// The format allows that, but it is also just what a writer leaves when it is killed.
fn no_end_mark() -> Error {
    damaged(
        "it has no end mark; close its writer or, if it is known to be whole, \
         append the bytes ff ff ff ff 00 00 00 00",
    )
}

fn cut_short() -> Error {
    damaged("it is cut short")
}

pub(super) fn damaged(reason: impl Display) -> Error {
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
