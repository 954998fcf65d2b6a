//! One file of a table, in a form that another machine can open without looking at the others.

use std::sync::{Arc, OnceLock};

use fullpass_core::{Batch, Field, Result, error};
use serde::{Deserialize, Serialize};

use super::completed::Table;
use super::open;
use super::partitions::Partition;
use super::version::Version;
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
    /// The `input` that was opened from `version` of a file, as a part of its `table`.
    pub(super) fn listed(
        version: Arc<Version>,
        input: Arc<dyn Input>,
        options: &ReadOptions,
        partitions: Vec<Partition>,
        table: &Arc<Table>,
    ) -> Arc<dyn Input> {
        let (name, format, size) = (input.name().map(Into::into), input.format(), input.size());
        let (file, input) = (version.file.clone(), table.complete(input, &partitions));
        let opened = Opened { input, version }.into();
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
    opened: OnceLock<Opened>,
}

struct Opened {
    input: Arc<dyn Input>,
    version: Arc<Version>,
}

impl Listed {
    fn opened(&self) -> Result<&Opened> {
        if let Some(opened) = self.opened.get() {
            return Ok(opened);
        }
        let Recipe { file, options, partitions, table, seen, .. } = &self.recipe;
        let version = Version::of(file)?;
        let now = version.file.identity()?;
        if seen.as_ref().is_some_and(|seen| (seen.size, &seen.version) != (now.size, &now.version))
        {
            return Err(error!(Data, "the file has changed since the job began").in_file(file));
        }
        let input = table.complete(open(&version.file, options)?, partitions);
        Ok(self.opened.get_or_init(|| Opened { input, version }))
    }

    fn pieces<T: 'static>(
        &self,
        read: impl FnOnce(&dyn Input) -> Result<Pieces<T>>,
    ) -> Result<Pieces<T>> {
        let Opened { input, version } = self.opened()?;
        version.guard(|| read(&**input))
    }
}

impl Input for Listed {
    fn name(&self) -> Option<&str> {
        self.recipe.name.as_deref()
    }

    fn location(&self) -> Option<&Location> {
        self.recipe.name.as_ref().map(|_| &self.recipe.file)
    }

    /// What was read of one version must never be filed under another.
    fn identity(&self) -> Result<Option<Identity>> {
        let identity = self.location().map(Location::identity).transpose();
        self.require_unchanged().and(identity)
    }

    fn require_unchanged(&self) -> Result<()> {
        self.opened.get().map_or(Ok(()), |opened| opened.version.require())
    }

    fn recipe(&self) -> Result<Option<Recipe>> {
        let (file, seen) = (self.recipe.file.absolute()?, Some(self.recipe.file.identity()?));
        self.require_unchanged()?;
        Ok(Some(Recipe { file, seen, ..self.recipe.clone() }))
    }

    fn interpretation(&self) -> Option<String> {
        self.opened().ok()?.input.interpretation()
    }

    fn format(&self) -> InputFormat {
        self.recipe.format
    }

    fn size(&self) -> u64 {
        self.recipe.size
    }

    fn read(&self, fields: Arc<[Field]>) -> Result<Pieces<Batch>> {
        self.pieces(|input| input.read(fields))
    }

    fn read_guessed(&self, fields: Arc<[Field]>) -> Result<Pieces<Batch>> {
        self.pieces(|input| input.read_guessed(fields))
    }

    fn row_groups(&self) -> Vec<u64> {
        self.opened().map_or_else(|_| Vec::new(), |opened| opened.input.row_groups())
    }

    fn read_row_group(&self, fields: Arc<[Field]>, group: usize) -> Result<Pieces<Batch>> {
        self.pieces(|input| input.read_row_group(fields, group))
    }

    fn survey(&self) -> Result<Pieces<Survey>> {
        self.pieces(|input| input.survey())
    }

    fn sample(&self) -> Result<Survey> {
        let Opened { input, version } = self.opened()?;
        version.confirm(input.sample())
    }
}
