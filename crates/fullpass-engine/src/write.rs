//! Transforming a split into files, one for each input file.

use std::ops::Range;
use std::str::FromStr;

use fullpass_core::{Error, FittedTransform, Result, bail, no_such};
use fullpass_io::storage::Location;
use fullpass_io::{Encoder, ParquetEncoder, Pieces, TfRecordEncoder};

use crate::Engine;
use crate::reading::{Afterwards, Reading, Rows};
use crate::runner::Runner;
use crate::scan::{Processed, Scan};

/// How transformed rows are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Parquet, compressed with Snappy.
    Parquet,
    /// tf.Examples in TFRecord files.
    TfRecord,
    /// tf.Examples in gzipped TFRecord files.
    TfRecordGzip,
}

impl Format {
    const NAMES: [(Self, &str); 3] = [
        (Self::Parquet, "parquet"),
        (Self::TfRecord, "tfrecord"),
        (Self::TfRecordGzip, "tfrecord-gzip"),
    ];

    /// The names that [`parse`](str::parse) accepts.
    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::NAMES.into_iter().map(|(_, name)| name)
    }

    fn extension(self) -> &'static str {
        match self {
            Self::Parquet => "parquet",
            Self::TfRecord => "tfrecord",
            Self::TfRecordGzip => "gz",
        }
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match Self::NAMES.iter().find(|(_, known)| *known == name) {
            Some((format, _)) => Ok(*format),
            None => bail!(Usage, "{}", no_such("format", name, Self::names())),
        }
    }
}

/// Which inputs become which files.
pub struct Shards<'a> {
    pub transform: &'a FittedTransform,
    pub reading: &'a Reading<'a>,
    pub files: Range<usize>,
    pub folder: &'a Location,
    pub format: Format,
}

impl Shards<'_> {
    fn path(&self, file: usize) -> Location {
        let (count, extension) = (self.files.len(), self.format.extension());
        self.folder.join(format!("transformed_examples-{file:05}-of-{count:05}.{extension}"))
    }
}

impl Engine {
    /// Gives the number of rows written.
    pub(crate) fn write(&self, stage: &str, shards: &Shards<'_>) -> Result<u64> {
        let (inputs, outputs) =
            (&shards.reading.inputs()[shards.files.clone()], shards.transform.outputs());
        let runner = Runner::new(shards.transform.program());
        match shards.format {
            Format::Parquet => self.scan(
                stage,
                inputs,
                &WriteScan { shards, runner, encoder: ParquetEncoder::new(outputs)? },
                Ok,
            ),
            Format::TfRecord | Format::TfRecordGzip => {
                let encoder = TfRecordEncoder::new(outputs, shards.format == Format::TfRecordGzip)?;
                self.scan(stage, inputs, &WriteScan { shards, runner, encoder }, Ok)
            }
        }
    }
}

struct WriteScan<'a, E> {
    shards: &'a Shards<'a>,
    runner: Runner<'a>,
    encoder: E,
}

impl<E: Encoder> Scan for WriteScan<'_, E> {
    type Piece = Rows;
    type Item = E::Block;
    type Sink = E::Shard;
    type Done = ();

    fn open(&self, file: usize) -> Result<Pieces<Rows>> {
        let Shards { transform, reading, files, .. } = self.shards;
        reading.open(files.start + file, transform.inputs(), Afterwards::Done)
    }

    fn constants(&self) -> usize {
        self.runner.program.memory()
    }

    fn process(&self, rows: Rows) -> Result<Processed<E::Block>> {
        let encode = |columns: &[&_]| self.encoder.encode(rows.count(), columns);
        self.runner.run(&rows, encode)
    }

    fn begin(&self, file: usize) -> Result<E::Shard> {
        self.encoder.create(&self.shards.path(file))
    }

    fn consume(&self, shard: &mut E::Shard, block: E::Block) -> Result<()> {
        self.encoder.append(shard, block)
    }

    fn end(&self, shard: E::Shard) -> Result<()> {
        self.encoder.finish(shard)
    }
}
