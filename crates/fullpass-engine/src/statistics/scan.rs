//! The scan that takes statistics where no rows are written.

use std::sync::Arc;

use fullpass_core::{FittedTransform, Program, Result};
use fullpass_io::{Input, Pieces};

use super::subjects::Subject;
use super::{Observer, Subjects, Tally};
use crate::Engine;
use crate::reading::Rows;
use crate::runner::Runner;
use crate::scan::{Processed, Scan};
use crate::source::Source;
use crate::write::Shards;

impl Engine {
    /// The statistics that writing `shards` would take, without writing them.
    pub(crate) fn describe(
        &self,
        stage: &str,
        shards: &Shards<'_>,
        stats: &Subjects,
    ) -> Result<Tally> {
        let runner = Runner::of(shards.transform)?;
        self.observe(stage, shards.source.inputs(), runner, &stats.observer(shards)?)
    }

    /// Puts the statistics of the raw rows of `source` before those of the `outputs` of
    /// `transform`, where one scan could not see both.
    pub(crate) fn describe_raw(
        &self,
        stage: &str,
        transform: &FittedTransform,
        source: &Source<'_>,
        stats: &Subjects,
        outputs: Tally,
    ) -> Result<Tally> {
        let (nothing, observer) = (Program::compile(&[])?, stats.raw_observer(transform));
        let raw = self.observe(stage, source.inputs(), Runner::new(&nothing), &observer)?;
        let mut columns = raw.or_start(stats.raw.iter().map(Subject::start));
        columns.extend(outputs.or_start(stats.outputs.iter().map(Subject::start)));
        Ok(Tally(columns))
    }

    /// Runs `runner` over `inputs`, only for `observer` to see.
    fn observe(
        &self,
        stage: &str,
        inputs: &[Arc<dyn Input>],
        runner: Runner<'_>,
        observer: &Observer<'_>,
    ) -> Result<Tally> {
        let (scan, mut all) = (ObserveScan { inputs, runner, observer }, Tally::default());
        self.scan(stage, inputs, &scan, |file| self.add_tally(&mut all, file))?;
        Ok(all)
    }

    /// Takes the tally of one `file` into that of the files before it.
    pub(crate) fn add_tally(&self, all: &mut Tally, file: Tally) -> Result<()> {
        all.merge(file)?;
        self.memory_limit.check("the statistics", all.memory())
    }
}

struct ObserveScan<'a> {
    inputs: &'a [Arc<dyn Input>],
    runner: Runner<'a>,
    observer: &'a Observer<'a>,
}

impl Scan for ObserveScan<'_> {
    type Piece = Rows;
    type Item = Tally;
    type Sink = Tally;
    type Done = Tally;

    fn constants(&self) -> usize {
        self.runner.constants() + self.observer.memory()
    }

    fn open(&self, file: usize) -> Result<Pieces<Rows>> {
        self.observer.open(&self.inputs[file])
    }

    fn process(&self, rows: Rows) -> Result<Processed<Tally>> {
        let mut item = Tally::default();
        let Processed { rows, memory, .. } =
            self.observer.run(&self.runner, &rows, &mut item, |_, _| Ok(()))?;
        Ok(Processed { item, rows, memory })
    }

    fn begin(&self, _: usize) -> Result<Tally> {
        Ok(Tally::default())
    }

    fn consume(&self, file: &mut Tally, piece: Tally) -> Result<()> {
        file.merge(piece)
    }

    fn end(&self, file: Tally) -> Result<Tally> {
        Ok(file)
    }
}
