//! Doing, from a plan, what the driver does from its arguments.

use std::num::NonZeroUsize;
use std::sync::Arc;

use fullpass_core::{FittedTransform, Pipeline, Result};
use fullpass_io::files::Recipe;
use fullpass_io::storage::Location;
use fullpass_io::{Input, PackedSchema};

use super::plan::{CODE, GRAPH, OutputPlan, PASSTHROUGH, Plan, read_graph};
use super::{LoadCode, Session};
use crate::fit::Fitting;
use crate::output::{Output, Writing};
use crate::reading::{Afterwards, Reading};
use crate::{Cache, Dataset, Destination, Engine, Inputs, MemoryLimit, ShardSize, Split, bind};

/// What a fit gave, and its warnings.
pub type Fitted = (FittedTransform, Vec<String>);

/// Goes through every round of the plan in `folder`.
pub fn follow(folder: &Location, session: Session, load: &LoadCode) -> Result<Option<Fitted>> {
    let plan = Plan::read(folder)?;
    let engine = Engine { session: Some(Arc::new(session)), ..engine_for(&plan)? };
    let inputs: Vec<_> = plan.inputs.into_iter().map(Recipe::into_input).collect();
    if plan.fit.is_none() && plan.output.is_none() {
        return engine.survey_files(&inputs, |_| Ok(())).map(|()| None);
    }
    let function = plan.calls_functions.then(|| load(&folder.join(CODE).read()?)).transpose()?;
    let (graph, constants) = read_graph(folder, GRAPH)?;
    let (fitted, reading) = match &plan.fit {
        Some(fit) => {
            let schema = &fit.schema.unpack()?;
            let traced = function.map(|function| function.trace(&Inputs::of(schema)));
            let pipeline =
                &Pipeline::unpack(&graph, &constants, &traced.transpose()?.unwrap_or_default())?;
            // The next pass over a file is as likely to be another worker's, so no rows are kept.
            let reading = Reading::new(&inputs, pipeline.inputs(), fit.is_guess, 0);
            let afterwards =
                if fit.is_read_again { Afterwards::ReadAgain } else { Afterwards::Done };
            let splits = &fit.splits;
            let fitted =
                engine.fit(Fitting { pipeline, schema, reading: &reading, splits, afterwards })?;
            ((fitted.transform, Vec::from_iter(fitted.warnings)), reading)
        }
        None => {
            let transform = FittedTransform::unpack(&graph, &constants)?;
            bind(&transform, function.as_deref())?;
            ((transform, Vec::new()), Reading::once(&inputs))
        }
    };
    drop((graph, constants));
    if let Some(output) = plan.output {
        let (graph, constants) = read_graph(folder, PASSTHROUGH)?;
        let passthrough = Pipeline::unpack(&graph, &constants, &Pipeline::default())?;
        let described = output.described.as_ref().map(PackedSchema::unpack).transpose()?;
        let (splits, destination) = (output.splits_of(&inputs), output.destination());
        let (analyzed, others) = splits.split_at(output.analyzed);
        let writing = Writing {
            output: &Output::unchecked(analyzed, others, &destination),
            passthrough: &passthrough,
            root: &output.root,
            described: described.as_ref(),
            transform: None,
        };
        engine.write_splits(writing, &fitted.0, &reading)?;
    }
    Ok(Some(fitted))
}

/// Beam and Spark start a process for each core, so each takes one thread and its share of memory.
fn engine_for(plan: &Plan) -> Result<Engine> {
    let threads = plan.threads.unwrap_or(NonZeroUsize::MIN);
    let cores = std::thread::available_parallelism().unwrap_or(threads).max(threads);
    let share = || MemoryLimit::default().bytes() / cores * threads.get();
    let limit = MemoryLimit::new(plan.memory_limit.unwrap_or_else(share));
    let engine = Engine::new(Some(threads))?.with_memory_limit(limit);
    Ok(match plan.caches.clone() {
        [None, None] => engine,
        [own, earlier] => engine.with_cache(Cache::open(own, earlier)?),
    })
}

impl OutputPlan {
    fn splits_of(&self, inputs: &[Arc<dyn Input>]) -> Vec<Split> {
        let mut rest = inputs.iter().cloned();
        let split = |(name, files): &(String, usize)| Split {
            name: name.clone(),
            data: Dataset::of(rest.by_ref().take(*files).collect()),
        };
        self.splits.iter().map(split).collect()
    }

    fn destination(&self) -> Destination {
        Destination {
            format: Some(self.format),
            materialize: self.materialize,
            passthrough: self.passthrough.clone(),
            shard_size: ShardSize(self.shard_size),
            ..Destination::new(&self.root)
        }
    }
}
