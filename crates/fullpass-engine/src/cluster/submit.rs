//! The driver's side: writing a plan, and starting to follow it.

use std::sync::Arc;

use fullpass_core::plan::Fit;
use fullpass_core::{Field, Result, error};
use fullpass_io::files::Recipe;
use fullpass_io::storage::Location;
use fullpass_io::{PackedSchema, Schema};

use super::Session;
use super::plan::{CODE, FitPlan, GRAPH, OutputPlan, PASSTHROUGH, Plan, write_graph};
use crate::fit::Fitting;
use crate::output::Writing;
use crate::reading::{Afterwards, Reading};
use crate::staging::Staging;
use crate::{Dataset, Engine, Inputs, Preprocessing};

/// A pass takes one round to read, and one to merge.
const ROUNDS_PER_PASS: usize = 2;

/// About how many times as many rounds a job takes if it has groups or per-dataset values.
const WITH_GROUPS: usize = 4;

/// The plan of a fit whose files are not known yet, and which no driver will follow.
pub struct Draft {
    /// The raw columns that it reads.
    pub inputs: Vec<Field>,
    /// About how many rounds it takes.
    pub rounds: usize,
}

impl Draft {
    /// Gives the draft in `folder` its files, after which workers can open its first round.
    pub fn complete(folder: &Location, inputs: Vec<Recipe>) -> Result<()> {
        let mut plan = Plan { inputs, ..Plan::read(folder)? };
        plan.fit.iter_mut().for_each(|fit| fit.splits = vec![plan.inputs.len()]);
        plan.write(folder)
    }
}

impl Engine {
    /// Traces `function`, and writes a draft of its fit to `folder` for the workers of `runner`.
    #[doc(hidden)]
    pub fn draft(
        &self,
        function: &dyn Preprocessing,
        schema: &Schema,
        runner: &str,
        folder: &Location,
    ) -> Result<Draft> {
        let (pipeline, afterwards) = (&function.trace(&Inputs::of(schema))?, Afterwards::Done);
        let reading = &Reading::once(&[]);
        let fitting = Fitting { pipeline, schema, reading, splits: &[], afterwards };
        let engine = self.clone().with_code_of(Some(function));
        let (plan, rounds) = engine.plan(folder, runner, Some(fitting), None)?;
        plan.write(folder).map(|()| Draft { inputs: pipeline.inputs(), rounds })
    }

    /// The engine with which to do just this work on `data`, or to survey it if none is given. If
    /// there is a cluster, its scans run there, and its temporary files go when it does.
    pub(crate) fn submit(
        &self,
        data: &Dataset,
        fitting: Option<Fitting<'_>>,
        writing: Option<Writing<'_>>,
    ) -> Result<Self> {
        let Some(cluster) = &self.cluster else { return Ok(self.clone()) };
        let (inputs, scratch) = (data.recipes()?, Staging::new(&cluster.near)?);
        let (plan, rounds) = self.plan(&scratch.location(), &cluster.runner, fitting, writing)?;
        let (threads, memory_limit) = (cluster.threads, cluster.memory_limit.map(|of| of.bytes()));
        Plan { inputs, threads, memory_limit, ..plan }.write(&scratch.location())?;
        let session = Session::of_driver(scratch, cluster.launcher.clone(), rounds);
        Ok(Self { session: Some(Arc::new(session)), ..self.clone() })
    }

    /// Writes the graphs and the code. Gives the rest, and about how many rounds it will take.
    fn plan(
        &self,
        folder: &Location,
        runner: &str,
        fitting: Option<Fitting<'_>>,
        writing: Option<Writing<'_>>,
    ) -> Result<(Plan, usize)> {
        let (mut plan, mut rounds, mut needs_dataset) = (Plan::default(), 0, false);
        if let Some(cache) = &self.cache {
            plan.caches = cache.folders()?;
        }
        if let Some(Fitting { pipeline, schema, reading, splits, afterwards }) = fitting {
            let (pipeline, is_guess) = (self.keeping_ids(pipeline), reading.is_guess());
            write_graph(folder, GRAPH, pipeline.pack()?)?;
            let (schema, is_read_again) =
                (PackedSchema::of(schema), afterwards != Afterwards::Done);
            plan.fit = Some(FitPlan { schema, is_guess, splits: splits.into(), is_read_again });
            (plan.calls_functions, needs_dataset) =
                (pipeline.calls_functions(), pipeline.needs_dataset());
            rounds += ROUNDS_PER_PASS * Fit::new(pipeline)?.passes_left();
        }
        if let Some(writing) = writing {
            if let Some(transform) = writing.transform {
                write_graph(folder, GRAPH, transform.pack()?)?;
                plan.calls_functions = transform.calls_functions();
                needs_dataset = transform.query().next_step()?.is_some();
            }
            write_graph(folder, PASSTHROUGH, writing.passthrough.pack()?)?;
            let output = plan.output.insert(writing.into());
            if output.materialize || output.described.is_some() {
                rounds += output.splits.len();
            }
        }
        if plan.calls_functions {
            let own = || error!(Usage, "code of your own can be sent to workers only from Python");
            folder.join(CODE).write(&self.code.as_ref().ok_or_else(own)?(runner)?)?;
        }
        Ok((plan, rounds.max(1) * if needs_dataset { WITH_GROUPS } else { 1 }))
    }
}

impl From<Writing<'_>> for OutputPlan {
    fn from(Writing { output, root, described, .. }: Writing<'_>) -> Self {
        let splits =
            output.splits.iter().map(|split| (split.name.clone(), split.data.inputs.len()));
        Self {
            splits: splits.collect(),
            analyzed: output.analyzed,
            root: root.clone(),
            format: output.format(),
            materialize: output.destination.materialize,
            passthrough: output.destination.passthrough.clone(),
            shard_size: output.destination.shard_size.0,
            described: described.map(PackedSchema::of),
        }
    }
}
