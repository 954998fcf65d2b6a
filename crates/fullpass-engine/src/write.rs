//! Transforming a split into shards.

use std::ops::Range;
use std::sync::Arc;

use fullpass_core::{FittedTransform, Result};
use fullpass_io::storage::Location;
use fullpass_io::{
    ArrowEncoder, CsvEncoder, Encoder, Input, JsonEncoder, ParquetEncoder, Piece, Pieces,
    TfRecordEncoder,
};

use crate::filter::Kept;
use crate::reading::{Afterwards, Rows};
use crate::runner::Runner;
use crate::scan::{Processed, Scan};
use crate::sharding::{self, Run};
use crate::source::Source;
use crate::statistics::{Observer, Subjects, Tally};
use crate::watch::Watch;
use crate::{Engine, Format, ShardSize, bundle};

/// What to write, and where.
pub struct Shards<'a> {
    pub transform: &'a FittedTransform,
    pub source: &'a Source<'a>,
    pub folder: &'a Location,
    pub format: Format,
    pub size: ShardSize,
    pub watch: &'a Watch<'a>,
    pub stats: Option<&'a Subjects>,
}

impl Shards<'_> {
    /// The name of one `shard` of so many.
    pub fn name(&self, shard: usize, count: usize) -> String {
        format!("transformed_examples-{shard:05}-of-{count:05}.{}", self.format.extension())
    }
}

impl Engine {
    /// Gives the number of rows written, and their statistics if any are wanted.
    pub(crate) fn write(&self, stage: &str, shards: &Shards<'_>) -> Result<(u64, Tally)> {
        match &self.session {
            Some(session) => session.write_shards(self, stage, shards),
            None => self.write_files(stage, shards, 0..shards.source.inputs().len()),
        }
    }

    /// Writes the shards of these `files`, which are whole runs.
    pub(crate) fn write_files(
        &self,
        stage: &str,
        shards: &Shards<'_>,
        files: Range<usize>,
    ) -> Result<(u64, Tally)> {
        let outputs = shards.transform.outputs();
        match shards.format {
            Format::Parquet => self.write_with(stage, shards, files, ParquetEncoder::new(outputs)?),
            Format::TfRecord | Format::TfRecordGzip => {
                let gzip = shards.format == Format::TfRecordGzip;
                self.write_with(stage, shards, files, TfRecordEncoder::new(outputs, gzip)?)
            }
            Format::Csv => self.write_with(stage, shards, files, CsvEncoder::new(outputs)),
            Format::JsonLines => self.write_with(stage, shards, files, JsonEncoder::new(outputs)),
            Format::Arrow => self.write_with(stage, shards, files, ArrowEncoder::new(outputs)),
        }
    }

    fn write_with(
        &self,
        stage: &str,
        shards: &Shards<'_>,
        files: Range<usize>,
        encoder: impl Encoder,
    ) -> Result<(u64, Tally)> {
        let inputs = shards.source.inputs();
        let sizes: Vec<_> = inputs.iter().map(|input| input.size()).collect();
        let runs = sharding::plan(&sizes, shards.size);
        let runner = Runner::of(shards.transform)?.within(self.memory_limit);
        let observer = shards.stats.map(|stats| stats.observer(shards)).transpose()?;
        let first = files.start;
        let scan = WriteScan { shards, inputs, first, sizes, runs, runner, encoder, observer };
        let (mut rows, mut of_run, mut tally) = (0, Tally::default(), Tally::default());
        self.scan(stage, &inputs[files], &scan, |shard| {
            rows += shard.rows;
            // A run is one task on a cluster, and sums must be grouped here as they are there.
            self.add_tally(&mut of_run, shard.tally)?;
            if shard.ends_run {
                self.add_tally(&mut tally, std::mem::take(&mut of_run))?;
            }
            Ok(())
        })?;
        scan.encoder.warnings().iter().try_for_each(|warning| self.monitor.warn(warning))?;
        Ok((rows, tally))
    }
}

/// The first file of a run stands for all of it, and the others have neither pieces nor shards.
struct WriteScan<'a, E> {
    shards: &'a Shards<'a>,
    inputs: &'a [Arc<dyn Input>],
    /// The position among them of the scan's first file.
    first: usize,
    sizes: Vec<u64>,
    runs: Vec<Run>,
    runner: Runner<'a>,
    encoder: E,
    observer: Option<Observer<'a>>,
}

enum Work {
    Rows(Rows),
    /// Small files, which even to open is left to the worker, so that all threads share the cost.
    Bundle(Range<usize>),
}

/// Encoded rows, on their way to one shard.
struct Blocks<E: Encoder> {
    shard: usize,
    blocks: Vec<E::Block>,
    rows: u64,
    tally: Tally,
}

/// One shard. A system writes to a file on one thread at a time, so each has its own sink.
struct Sink<E: Encoder> {
    shard: E::Shard,
    written: Written,
}

/// What one shard holds.
struct Written {
    rows: u64,
    tally: Tally,
    ends_run: bool,
}

impl<E: Encoder> WriteScan<'_, E> {
    fn run_led_by(&self, file: usize) -> Run {
        let at = self.runs.binary_search_by_key(&file, |run| run.files.start);
        at.map_or_else(|_| Run::default(), |at| self.runs[at].clone())
    }

    fn shard_count(&self) -> usize {
        self.runs.last().map_or(0, |run| run.shards.end)
    }

    fn read(&self, file: usize) -> Result<Pieces<Rows>> {
        match &self.observer {
            Some(observer) => observer.open(&self.inputs[file]),
            None => self.shards.source.open(file, self.runner.inputs(), Afterwards::Done),
        }
    }

    /// Transforms and encodes `rows`, and gives the memory that this took.
    fn encode(&self, rows: &Rows, into: &mut Blocks<E>) -> Result<usize> {
        self.shards.watch.see(rows);
        let encode = |kept: &Kept, columns: &[&_]| {
            into.rows += kept.rows.count() as u64;
            self.encoder.encode(kept.rows.count(), columns)
        };
        let encoded = match &self.observer {
            Some(observer) => observer.run(&self.runner, rows, &mut into.tally, encode)?,
            None => self.runner.run_kept(rows, encode)?,
        };
        into.blocks.push(encoded.item);
        Ok(encoded.memory)
    }
}

impl<E: Encoder> Scan for WriteScan<'_, E> {
    /// With the shard that it is bound for.
    type Piece = (usize, Work);
    type Item = Blocks<E>;
    type Sink = Sink<E>;
    type Done = Written;

    fn sinks(&self, file: usize) -> Range<usize> {
        self.run_led_by(self.first + file).shards
    }

    fn sink_of(&self, _: usize, item: &Blocks<E>) -> usize {
        item.shard
    }

    fn has_small_sinks(&self) -> bool {
        self.shard_count() > 1 && self.shards.size.0 <= ShardSize::default().0
    }

    fn open(&self, file: usize) -> Result<Pieces<Self::Piece>> {
        let file = self.first + file;
        let run = self.run_led_by(file);
        if run.files.len() != 1 {
            let pieces = run.bundles(&self.sizes).into_iter().map(|files| {
                let (size, shard) = (self.sizes[files.clone()].iter().sum(), run.shards.start);
                Ok(Piece { size, decode: Box::new(move || Ok((shard, Work::Bundle(files)))) })
            });
            return Ok(Box::new(pieces.collect::<Vec<_>>().into_iter()));
        }
        let (mut before, total) = (0, self.sizes[file]);
        Ok(Box::new(self.read(file)?.map(move |piece| {
            let (Piece { size, decode }, shard) = (piece?, run.shard_at(before, total));
            before += size;
            Ok(Piece { size, decode: Box::new(move || Ok((shard, Work::Rows(decode()?)))) })
        })))
    }

    fn constants(&self) -> usize {
        self.runner.constants() + self.observer.as_ref().map_or(0, Observer::memory)
    }

    fn process(&self, (shard, work): Self::Piece) -> Result<Processed<Blocks<E>>> {
        let (mut item, mut memory) =
            (Blocks { shard, blocks: Vec::new(), rows: 0, tally: Tally::default() }, 0);
        let mut encode = |rows: &Rows| self.encode(rows, &mut item).map(|m| memory = memory.max(m));
        // The scan numbers an error's record by these counts, but a bundle numbers its own.
        let rows = match work {
            Work::Rows(rows) => encode(&rows).map(|()| rows.count() as u64)?,
            Work::Bundle(files) => {
                bundle::read(self.inputs, files, |file| self.read(file), encode).map(|()| 0)?
            }
        };
        Ok(Processed { item, rows, memory })
    }

    fn begin(&self, shard: usize) -> Result<Sink<E>> {
        let count = self.shard_count();
        let ends_run = self.runs.binary_search_by_key(&(shard + 1), |run| run.shards.end).is_ok();
        let shard =
            self.encoder.create(&self.shards.folder.join(self.shards.name(shard, count)))?;
        Ok(Sink { shard, written: Written { rows: 0, tally: Tally::default(), ends_run } })
    }

    fn consume(&self, sink: &mut Sink<E>, item: Blocks<E>) -> Result<()> {
        sink.written.rows += item.rows;
        sink.written.tally.merge(item.tally)?;
        item.blocks.into_iter().try_for_each(|block| self.encoder.append(&mut sink.shard, block))
    }

    fn end(&self, Sink { shard, written }: Sink<E>) -> Result<Written> {
        self.encoder.finish(shard).map(|()| written)
    }
}
