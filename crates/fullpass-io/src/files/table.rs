//! The files of one table, opened together.

use std::path::PathBuf;
use std::sync::Arc;

use fullpass_core::{Error, Result, error};
use serde::{Deserialize, Serialize};

use super::completed::Table;
use super::partitions::Partition;
use super::version::Version;
use super::{Recipe, open, resolve};
use crate::storage::Location;
use crate::{Input, InputFormat, ReadOptions};

/// The files that some patterns named, and how to read them. Another process that is sent this
/// opens the same files, whatever has been put beside them since.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Listing {
    patterns: Vec<String>,
    /// As the patterns spell them, which decides their partitions and splits.
    files: Vec<Location>,
    /// What relative paths start from. If it is empty, that is the working folder of the moment.
    base: PathBuf,
    options: ReadOptions,
}

impl Listing {
    /// The files that `patterns` name now.
    pub fn new(patterns: Vec<String>, options: ReadOptions) -> Result<Self> {
        Ok(Self { files: resolve(&patterns)?, patterns, base: PathBuf::new(), options })
    }

    /// The same files, wherever the working folder is when they are read.
    pub fn anchored(self) -> Result<Self> {
        if !self.files.iter().filter_map(Location::as_path).any(|path| path.is_relative()) {
            return Ok(self);
        }
        let base = std::env::current_dir().map_err(|cause| Error::io(".".as_ref(), cause))?;
        Ok(Self { base: base.join(&self.base), ..self })
    }

    /// The patterns, as they were given.
    pub fn patterns(&self) -> &[String] {
        &self.patterns
    }

    /// The path of each file, as the patterns spell it.
    pub fn paths(&self) -> Vec<String> {
        self.files.iter().map(Location::to_string).collect()
    }

    /// A reader for each file.
    pub fn open(&self) -> Result<Vec<Arc<dyn Input>>> {
        let anchored = |file: &Location| match file.as_path() {
            Some(path) => self.base.join(path).into(),
            None => file.clone(),
        };
        let files: Vec<Location> = self.files.iter().map(anchored).collect();
        let open = |file: &Location| {
            let version = Version::of(file)?;
            let input = open(&version.file, &self.options);
            Ok((input.or_else(|error| version.confirm(Err(error)))?, version))
        };
        let (inputs, versions): (Vec<_>, Vec<_>) =
            Location::map_each(&files, open)?.into_iter().unzip();
        refuse_notes(&inputs)?;
        let partitions = self.paths().into_iter().zip(&inputs).map(|(path, input)| {
            // An empty file has no name, and no rows to give a partition to.
            Partition::all_of(input.name().map_or("", |_| &path), &self.patterns)
        });
        let partitions: Vec<_> = partitions.collect();
        let table = Table::of(&inputs, &partitions);
        let listed =
            versions.into_iter().zip(inputs).zip(partitions).map(|((version, input), own)| {
                Recipe::listed(version, input, &self.options, own, &table)
            });
        Ok(listed.collect())
    }
}

/// Tools leave notes in JSON beside their data, each of which would read as a row of nulls.
fn refuse_notes(inputs: &[Arc<dyn Input>]) -> Result<()> {
    let is_suspect = |input: &&Arc<dyn Input>| {
        input.format() == InputFormat::Json && input.name().is_some_and(|n| n.ends_with(".json"))
    };
    let (suspects, others): (Vec<_>, Vec<_>) = inputs.iter().partition(is_suspect);
    let data = others.into_iter().max_by_key(|input| input.size());
    // A file that cannot be sampled is reported when it is read.
    let Some(Ok(data)) = data.filter(|_| !suspects.is_empty()).map(|input| input.sample()) else {
        return Ok(());
    };
    for suspect in suspects {
        let Ok(own) = suspect.sample() else { continue };
        let is_shared = |name: &str| data.columns.iter().any(|column| column.name == name);
        if own.rows > 0
            && !data.columns.is_empty()
            && !own.columns.iter().any(|column| is_shared(&column.name))
        {
            let error = error!(
                Data,
                "this file has no column in common with the data beside it; name the data files \
                 with a glob, such as *.parquet"
            );
            return Err(error.in_file(suspect.name().unwrap_or_default()));
        }
    }
    Ok(())
}
