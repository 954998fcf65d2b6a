//! One file of a table, in a form that another machine can open without looking at the others.

use std::sync::{Arc, OnceLock};

use fullpass_core::{Batch, Field, Result, error};
use serde::{Deserialize, Serialize};

use super::completed::Table;
use super::open;
use super::partitions::Partition;
use crate::storage::{Identity, Location};
use crate::{Input, InputFormat, Pieces, ReadOptions, Survey};

/// All that decides the rows of one file, and what is known of it without opening it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recipe {
    file: Location,
    options: ReadOptions,
    partitions: Vec<Partition>,
    table: Arc<Table>,
    /// An empty file has none.
    name: Option<String>,
    format: InputFormat,
    size: u64,
    /// The version of the file that the sender saw.
    seen: Option<Identity>,
}

impl Recipe {
    /// The `input` that was opened from `file`, as a part of its `table`.
    pub(super) fn listed(
        file: Location,
        input: Arc<dyn Input>,
        options: &ReadOptions,
        partitions: Vec<Partition>,
        table: &Arc<Table>,
    ) -> Arc<dyn Input> {
        let (name, format, size) = (input.name().map(Into::into), input.format(), input.size());
        let opened = table.complete(input, &partitions).into();
        let (options, table) = (options.clone(), table.clone());
        let recipe = Self { file, options, partitions, table, name, format, size, seen: None };
        Arc::new(Listed { recipe, opened })
    }

    /// The file's rows. It is opened when they are first read, and refused if it has changed.
    pub fn into_input(self) -> Arc<dyn Input> {
        Arc::new(Listed { recipe: self, opened: OnceLock::new() })
    }
}

struct Listed {
    recipe: Recipe,
    opened: OnceLock<Arc<dyn Input>>,
}

impl Listed {
    fn opened(&self) -> Result<&dyn Input> {
        if let Some(input) = self.opened.get() {
            return Ok(&**input);
        }
        let Recipe { file, options, partitions, table, seen, .. } = &self.recipe;
        let now = file.identity()?;
        if seen.as_ref().is_some_and(|seen| (seen.size, &seen.version) != (now.size, &now.version))
        {
            return Err(error!(Data, "the file has changed since the job began").in_file(file));
        }
        let input = table.complete(open(file, options)?, partitions);
        Ok(&**self.opened.get_or_init(|| input))
    }
}

impl Input for Listed {
    fn name(&self) -> Option<&str> {
        self.recipe.name.as_deref()
    }

    fn location(&self) -> Option<&Location> {
        self.recipe.name.as_ref().map(|_| &self.recipe.file)
    }

    fn recipe(&self) -> Result<Option<Recipe>> {
        let (file, seen) = (self.recipe.file.absolute()?, Some(self.recipe.file.identity()?));
        Ok(Some(Recipe { file, seen, ..self.recipe.clone() }))
    }

    fn interpretation(&self) -> Option<String> {
        self.opened().ok()?.interpretation()
    }

    fn format(&self) -> InputFormat {
        self.recipe.format
    }

    fn size(&self) -> u64 {
        self.recipe.size
    }

    fn read(&self, fields: Arc<[Field]>) -> Result<Pieces<Batch>> {
        self.opened()?.read(fields)
    }

    fn read_guessed(&self, fields: Arc<[Field]>) -> Result<Pieces<Batch>> {
        self.opened()?.read_guessed(fields)
    }

    fn row_groups(&self) -> Vec<u64> {
        self.opened().map_or_else(|_| Vec::new(), Input::row_groups)
    }

    fn read_row_group(&self, fields: Arc<[Field]>, group: usize) -> Result<Pieces<Batch>> {
        self.opened()?.read_row_group(fields, group)
    }

    fn survey(&self) -> Result<Pieces<Survey>> {
        self.opened()?.survey()
    }

    fn sample(&self) -> Result<Survey> {
        self.opened()?.sample()
    }
}
