//! The statistics of a job, from its first split to its last.

use fullpass_core::analyzers::profile::Profile;
use fullpass_core::{FittedTransform, Result};
use rayon::prelude::*;

use super::findings::Role;
use super::subjects::Subject;
use super::tally::{ColumnTally, Tally};
use super::{Column, Statistics, Subjects, Summary};

pub struct Gathering {
    pub subjects: Subjects,
    splits: Vec<String>,
    /// For each subject, its state over all the splits so far, and the summary of each.
    gathered: Vec<(ColumnTally, Vec<Summary>)>,
}

impl Gathering {
    pub fn new(subjects: Subjects) -> Self {
        let gathered = subjects.all().map(|subject| (subject.start(), Vec::new())).collect();
        Self { subjects, splits: Vec::new(), gathered }
    }

    /// Takes in the `tally` of a whole split.
    pub fn end_split(&mut self, name: &str, tally: Tally) -> Result<()> {
        let tallies = tally.or_start(self.subjects.all().map(Subject::start));
        self.splits.push(name.to_owned());
        self.gathered.par_iter_mut().zip(tallies).try_for_each(|((overall, splits), split)| {
            overall.include(&split)?;
            summary(split).map(|summary| splits.push(summary))
        })
    }

    pub fn finish(self, transform: &FittedTransform) -> Result<Statistics> {
        let fields: Vec<_> = self.subjects.all().map(|subject| subject.field.clone()).collect();
        let columns =
            fields.into_par_iter().zip(self.gathered).map(|(field, (overall, splits))| {
                let overall = summary(overall)?;
                Ok(Column { field, role: Role::Unread, sources: Vec::new(), overall, splits })
            });
        let mut raw = columns.collect::<Result<Vec<_>>>()?;
        let mut outputs = raw.split_off(self.subjects.raw.len());
        let position =
            |name: &str| self.subjects.raw.partition_point(|raw| *raw.field.name < *name);
        for (output, sources) in outputs.iter_mut().zip(transform.sources()) {
            output.role = Role::Output;
            output.sources = sources.iter().map(|name| position(name)).collect();
        }
        for input in transform.inputs() {
            raw[position(&input.name)].role = Role::Input;
        }
        Ok(Statistics { splits: self.splits, raw, outputs })
    }
}

fn summary(ColumnTally { state, unknown: [unknown, all] }: ColumnTally) -> Result<Summary> {
    let unknown = (all > 0).then(|| unknown as f64 / all as f64);
    Ok(Summary { profile: Profile::finish(state)?, unknown })
}
