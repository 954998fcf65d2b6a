//! Rows that can be read any number of times.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use fullpass_core::{Result, error};
use fullpass_io::files::{Listing, Recipe};
use fullpass_io::{Input, ReadOptions, TableInput};

use crate::tfx_splits::sweeps_splits;

/// Some files, or a table in memory.
#[derive(Clone, Default)]
pub struct Dataset {
    pub(crate) inputs: Vec<Arc<dyn Input>>,
    /// Whether these are the files of a folder of `Split-*` folders, as TFX writes its examples.
    pub(crate) has_splits: bool,
}

impl Dataset {
    /// The files that some paths, folders or globs name.
    pub fn open<S: AsRef<str>>(patterns: impl IntoIterator<Item = S>) -> Result<Self> {
        Self::open_with(patterns, &ReadOptions::default())
    }

    /// [`open`](Self::open), for files that need to be told how to be read.
    pub fn open_with<S: AsRef<str>>(
        patterns: impl IntoIterator<Item = S>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let patterns = patterns.into_iter().map(|p| p.as_ref().to_owned()).collect();
        Self::open_listed(&Listing::new(patterns, options.clone())?)
    }

    #[doc(hidden)]
    pub fn open_listed(listing: &Listing) -> Result<Self> {
        let has_splits = sweeps_splits(listing.patterns(), &listing.paths());
        Ok(Self { inputs: listing.open()?, has_splits })
    }

    /// An Arrow table.
    pub fn from_batches(schema: SchemaRef, batches: Vec<RecordBatch>) -> Self {
        Self::from_input(TableInput::new(schema, batches))
    }

    #[doc(hidden)]
    pub fn from_input(input: impl Input + 'static) -> Self {
        Self::of(vec![Arc::new(input)])
    }

    /// How another machine opens each of its files.
    #[doc(hidden)]
    pub fn recipes(&self) -> Result<Vec<Recipe>> {
        let in_memory =
            || error!(Usage, "a runner reads files, not data in memory; write it first");
        self.inputs.iter().map(|input| input.recipe()?.ok_or_else(in_memory)).collect()
    }

    #[doc(hidden)]
    pub fn from_recipe(recipe: Recipe) -> Self {
        Self::of(vec![recipe.into_input()])
    }

    pub(crate) fn of(inputs: Vec<Arc<dyn Input>>) -> Self {
        Self { inputs, has_splits: false }
    }

    /// Fails if any file has changed since it was opened. Every read checks its own file; this is
    /// for what came from memory or a cache instead.
    pub(crate) fn require_unchanged(&self) -> Result<()> {
        self.inputs.iter().try_for_each(|input| input.require_unchanged())
    }

    /// All of `parts`, one after another.
    pub(crate) fn chain<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        Self::of(parts.into_iter().flat_map(|part| part.inputs.clone()).collect())
    }
}
