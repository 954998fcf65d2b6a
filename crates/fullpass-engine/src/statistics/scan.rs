//! The scan that takes statistics where no rows are written.

use std::sync::Arc;

use fullpass_core::{Program, Result};
use fullpass_io::{Input, Pieces};

use super::{Observer, Subjects, Tally};
use crate::Engine;
use crate::reading::Rows;
use crate::runner::Runner;
use crate::scan::{Processed, Scan};
use crate::write::Shards;

impl Engine {
    /// The statistics that writing `shards` would take, without writing them.
    pub(crate) fn describe(
        &self,
        stage: &str,
        shards: &Shards<'_>,
        stats: &Subjects,
    ) -> Result<Tally> {
        let (transform, inputs) =
            (shards.transform, &shards.reading.inputs()[shards.files.clone()]);
        self.observe(stage, inputs, transform.program(), &stats.observer(transform)?)
    }

    /// Runs `program` over `inputs`, only for `observer` to see.
    fn observe(
        &self,
        stage: &str,
        inputs: &[Arc<dyn Input>],
        program: &Program,
        observer: &Observer<'_>,
    ) -> Result<Tally> {
        let (scan, mut all) =
            (ObserveScan { inputs, runner: Runner::new(program), observer }, Tally::default());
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
        self.runner.program.memory() + self.observer.memory()
    }

    fn open(&self, file: usize) -> Result<Pieces<Rows>> {
        self.observer.open(&self.inputs[file])
    }

    fn process(&self, rows: Rows) -> Result<Processed<Tally>> {
        let mut item = Tally::default();
        let Processed { rows, memory, .. } =
            self.observer.run(&self.runner, &rows, &mut item, |_| Ok(()))?;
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
