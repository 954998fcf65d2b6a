//! Looking at every value of some files, for their types.

use std::sync::Arc;

use fullpass_core::{Result, error};
use fullpass_io::{Input, Pieces, Survey};

use crate::cache::Surveys;
use crate::cluster::Task;
use crate::scan::{Processed, Scan};
use crate::{Engine, sharding};

const STAGE: &str = "inferring types";

impl Engine {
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
