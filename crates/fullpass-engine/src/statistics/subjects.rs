//! The columns that a job takes statistics of.

use std::collections::BTreeMap;

use fullpass_core::analyzers::profile::Profile;
use fullpass_core::{Field, FittedTransform, Pipeline, Result, UnknownTokens};
use fullpass_io::Schema;

use super::observer::Observer;
use super::tally::ColumnTally;
use crate::write::Shards;
use crate::{Dataset, Destination, Engine, Inputs};

pub struct Subjects {
    /// In order of name.
    pub(super) raw: Vec<Subject>,
    pub(super) outputs: Vec<Subject>,
    is_guess: bool,
}

pub(super) struct Subject {
    pub field: Field,
    is_categorical: bool,
}

impl Subject {
    /// The column's state after no rows.
    pub fn start(&self) -> ColumnTally {
        ColumnTally { state: Profile::start(&self.field.ty, self.is_categorical), unknown: [0; 2] }
    }
}

impl Subjects {
    /// The outputs of `transform` and all the columns of `schema`, whose types may be a guess. A
    /// column that is among those `read` has the type that it is read as.
    pub fn new(
        transform: &FittedTransform,
        read: &[Field],
        schema: &Schema,
        is_guess: bool,
    ) -> Result<Self> {
        let categorical = Schema::parse(&transform.raw_schema().text)?.categorical_columns();
        let fields = schema.fields().into_iter().chain(read.iter().cloned());
        let raw: BTreeMap<_, _> = fields.map(|field| (field.name.clone(), field)).collect();
        let raw = raw
            .into_iter()
            .map(|(name, field)| Subject { field, is_categorical: categorical.contains(&name) });
        let outputs = transform.outputs().iter().map(|output| Subject {
            field: output.field.clone(),
            is_categorical: output.ids.is_some(),
        });
        Ok(Self { raw: raw.collect(), outputs: outputs.collect(), is_guess })
    }

    /// For the scan that computes `shards`. It sees the raw columns only if it reads the raw rows.
    pub fn observer(&self, Shards { transform, source, .. }: &Shards<'_>) -> Result<Observer<'_>> {
        let outputs = Some((&self.outputs[..], UnknownTokens::of(transform)?));
        let raw = if source.is_raw() { &self.raw[..] } else { &[] };
        Ok(Observer { raw, outputs, ..self.raw_observer(transform) })
    }

    /// For a scan that only reads the raw rows of `transform`.
    pub(super) fn raw_observer(&self, transform: &FittedTransform) -> Observer<'_> {
        let inputs = transform.dataset_inputs().into();
        Observer { raw: &self.raw, outputs: None, inputs, is_guess: self.is_guess }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Subject> {
        self.raw.iter().chain(&self.outputs)
    }
}

impl Engine {
    /// Runs `attempt` with the schema of `data` if statistics are wanted, for they cover columns
    /// that a transform which is already fitted does not read.
    pub(crate) fn with_schema_for_stats<T>(
        &self,
        data: &Dataset,
        destination: &Destination,
        attempt: impl Fn(Option<&Schema>) -> Result<T>,
    ) -> Result<T> {
        if !destination.stats {
            return attempt(None);
        }
        let nothing = |_: &Inputs| Ok(Pipeline::default());
        self.with_schema(&nothing, data, None, |schema, _, _| attempt(Some(schema)))
    }
}
