//! Rows that can be read any number of times.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use fullpass_core::Result;
use fullpass_io::storage::Location;
use fullpass_io::{Input, ReadOptions, TableInput, files};

/// Some files, or a table in memory.
#[derive(Clone, Default)]
pub struct Dataset {
    pub(crate) inputs: Vec<Arc<dyn Input>>,
}

impl Dataset {
    /// The CSV, Parquet or TFRecord files that some paths, folders or globs name.
    pub fn open<S: AsRef<str>>(patterns: impl IntoIterator<Item = S>) -> Result<Self> {
        Self::open_with(patterns, &ReadOptions::default())
    }

    /// [`open`](Self::open), for files that need to be told how to be read.
    pub fn open_with<S: AsRef<str>>(
        patterns: impl IntoIterator<Item = S>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let patterns: Vec<String> = patterns.into_iter().map(|p| p.as_ref().to_owned()).collect();
        Ok(Self {
            inputs: Location::map_each(&files::resolve(&patterns)?, |file| {
                files::open(file, options)
            })?,
        })
    }

    /// An Arrow table.
    pub fn from_batches(schema: SchemaRef, batches: Vec<RecordBatch>) -> Self {
        Self::from_input(TableInput::new(schema, batches))
    }

    #[doc(hidden)]
    pub fn from_input(input: impl Input + 'static) -> Self {
        Self { inputs: vec![Arc::new(input)] }
    }

    /// All of `parts`, one after another.
    pub(crate) fn chain<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        Self { inputs: parts.into_iter().flat_map(|part| part.inputs.clone()).collect() }
    }
}
