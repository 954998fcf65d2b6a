//! Looking at some or all of the values of a dataset, for their types.

use std::collections::HashSet;
use std::sync::Arc;

use fullpass_core::{DType, Result, catch_panic, error};
use fullpass_io::{ColumnSurvey, Input, InputFormat, Nesting, Pieces, Survey};
use rayon::prelude::*;

use crate::cache::Surveys;
use crate::cluster::Task;
use crate::scan::{Processed, Scan, located};
use crate::{Dataset, Dialect, Engine, sharding};

const STAGE: &str = "inferring types";

/// The most files that a first guess at the types looks into.
const SAMPLED_FILES: usize = 32;

impl Engine {
    /// A quick look at `data`, which says whether its types are a guess.
    pub(crate) fn sample(&self, data: &Dataset) -> Result<Survey> {
        // Any record of JSON may bring a new column, which no later value would give away.
        if data.inputs.iter().any(|input| input.format() == InputFormat::Json) {
            return self.survey(data);
        }
        let step = data.inputs.len().div_ceil(SAMPLED_FILES).max(1);
        let is_sampled =
            |at: &usize| at.is_multiple_of(step) || data.inputs[*at].format().declares_columns();
        let surveys = Surveys::new(self, &data.inputs)?;
        let (sampled, others): (Vec<_>, Vec<_>) = (0..data.inputs.len()).partition(is_sampled);
        let sample =
            |at| catch_panic(|| surveys.sample(at)).map_err(|e| located(e, &data.inputs[at]));
        let samples: Vec<Result<Survey>> = self.pool.install(|| {
            others.into_par_iter().for_each(|at| surveys.sample_ahead(at));
            sampled.into_par_iter().map(sample).collect()
        });
        let mut all = Survey::default();
        for sample in samples {
            all.merge(sample?);
        }
        all.is_guess |= step > 1;
        Ok(without_null_structs(all))
    }

    /// Looks at every value.
    pub(crate) fn survey(&self, data: &Dataset) -> Result<Survey> {
        self.survey_for(data, Dialect::Native)
    }

    /// [`survey`](Self::survey), reading as text what `dialect` would.
    pub(crate) fn survey_for(&self, data: &Dataset, dialect: Dialect) -> Result<Survey> {
        let (mut all, mut typed) = (Survey::default(), HashSet::new());
        let mut file = 0;
        self.submit(data, None, None)?.survey_files(&data.inputs, |survey| {
            let format = data.inputs[file].format();
            file += 1;
            let is_typed = |column: &&ColumnSurvey| match format {
                InputFormat::Csv => false,
                InputFormat::Json => column.dtype == Some(DType::Bool),
                _ => column.dtype.is_some(),
            };
            typed.extend(survey.columns.iter().filter(is_typed).map(|column| column.name.clone()));
            all.merge(survey);
            Ok(())
        })?;
        for column in all.columns.iter_mut().filter(|column| !typed.contains(&column.name)) {
            // A date that is only ever written as text can be read as text. To TFX, so is a flag.
            column.holds_dates |= column.dtype == Some(DType::Timestamp);
            let is_flag = column.dtype == Some(DType::Bool) && dialect == Dialect::TensorFlow;
            if column.holds_dates || is_flag {
                column.dtype = Some(DType::String);
            }
        }
        Ok(without_null_structs(all))
    }

    /// Hands `collect` the survey of each of `inputs`, in order.
    pub(crate) fn survey_files(
        &self,
        inputs: &[Arc<dyn Input>],
        mut collect: impl FnMut(Survey) -> Result<()>,
    ) -> Result<()> {
        let Some(session) = &self.session else { return self.survey_here(inputs, collect) };
        let (tasks, failed) = (sharding::tasks(inputs), |cause| error!(Internal, "{cause}"));
        let work = |task: &mut Task<'_>| {
            let mut surveys = Vec::new();
            task.engine.survey_here(&inputs[tasks[task.index].clone()], |survey| {
                task.rows += survey.rows;
                serde_json::to_string(&survey).map(|json| surveys.push(json)).map_err(failed)
            })?;
            task.engine.close_cache().map(|()| surveys)
        };
        let (_, all) = session.round(self, STAGE, tasks.len(), work, |_, all| Ok(all.concat()))?;
        all.iter()
            .try_for_each(|json: &String| collect(serde_json::from_str(json).map_err(failed)?))
    }

    fn survey_here(
        &self,
        inputs: &[Arc<dyn Input>],
        mut collect: impl FnMut(Survey) -> Result<()>,
    ) -> Result<()> {
        let (scan, mut file) = (SurveyScan(Surveys::new(self, inputs)?), 0);
        let keep = |survey| {
            scan.0.keep(file, &survey);
            file += 1;
            collect(survey)
        };
        self.scan(STAGE, inputs, &scan, keep).map(drop)
    }
}

/// Drops a column of nulls that other records show to be a struct, whose fields are the columns.
fn without_null_structs(mut survey: Survey) -> Survey {
    let names = survey.columns.iter().map(|column| &column.name);
    let structs = names.flat_map(|name| name.match_indices('.').map(|(dot, _)| name[..dot].into()));
    let structs: HashSet<String> = structs.collect();
    survey.columns.retain(|column| {
        let is_unreadable = matches!(column.nesting, Nesting::Unsupported(_));
        column.dtype.is_some() || is_unreadable || !structs.contains(&column.name)
    });
    survey
}

struct SurveyScan<'a>(Surveys<'a>);

impl Scan for SurveyScan<'_> {
    type Piece = Survey;
    type Item = Survey;
    type Sink = Survey;
    type Done = Survey;

    fn open(&self, file: usize) -> Result<Pieces<Survey>> {
        self.0.survey(file)
    }

    fn process(&self, survey: Survey) -> Result<Processed<Survey>> {
        Ok(Processed { rows: survey.rows, item: survey, memory: 0 })
    }

    fn begin(&self, _: usize) -> Result<Survey> {
        Ok(Survey::default())
    }

    fn consume(&self, all: &mut Survey, survey: Survey) -> Result<()> {
        all.merge(survey);
        Ok(())
    }

    fn end(&self, all: Survey) -> Result<Survey> {
        Ok(all)
    }
}
