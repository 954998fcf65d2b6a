//! The scan that takes statistics where no rows are written.

use std::sync::Arc;

use fullpass_core::{FittedTransform, Program, Result};
use fullpass_io::{Input, Pieces};

use super::subjects::Subject;
use super::{Observer, PackedTally, Subjects, Tally};
use crate::cluster::{Round, Task};
use crate::reading::Rows;
use crate::runner::Runner;
use crate::scan::{Processed, Scan};
use crate::source::Source;
use crate::write::Shards;
use crate::{Engine, sharding};

impl Engine {
    /// The statistics that writing `shards` would take, without writing them.
    pub(crate) fn describe(
        &self,
        stage: &str,
        shards: &Shards<'_>,
        stats: &Subjects,
    ) -> Result<Tally> {
        let runner = Runner::of(shards.transform)?.within(self.memory_limit);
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
        let (runner, mut all) = (&runner, Tally::default());
        let Some(session) = &self.session else {
            let scan = ObserveScan { inputs, runner, observer };
            self.scan(stage, inputs, &scan, |file| self.add_tally(&mut all, file))?;
            return Ok(all);
        };
        let tasks = sharding::tasks(inputs);
        let work = |task: &mut Task<'_>| {
            let (inputs, mut files) = (&inputs[tasks[task.index].clone()], Vec::new());
            let collect = |file: Tally| file.pack().map(|file| files.push(file));
            task.rows = task.engine.scan(
                stage,
                inputs,
                &ObserveScan { inputs, runner, observer },
                collect,
            )?;
            Ok(files)
        };
        let gather = |_: &Round, receipts: Vec<Vec<PackedTally>>| {
            let mut files = receipts.into_iter().flatten();
            files.try_for_each(|file| self.add_tally(&mut all, observer.unpack(file)?))?;
            all.pack()
        };
        observer.unpack(session.round(self, stage, tasks.len(), work, gather)?.1)
    }

    /// Takes the tally of one `file` into that of the files before it.
    pub(crate) fn add_tally(&self, all: &mut Tally, file: Tally) -> Result<()> {
        all.merge(file)?;
        self.memory_limit.check("the statistics", all.memory())
    }
}

struct ObserveScan<'a> {
    inputs: &'a [Arc<dyn Input>],
    runner: &'a Runner<'a>,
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
            self.observer.run(self.runner, &rows, &mut item, |_, _| Ok(()))?;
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
