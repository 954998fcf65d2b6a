//! A file, with the columns that its folders' names and the other files of its table give it.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use fullpass_core::{Batch, Field, Result, Tensor, Type, Value, bail, error};
use serde::{Deserialize, Serialize};

use super::partitions::Partition;
use crate::storage::Location;
use crate::survey::widen_dtype;
use crate::{ColumnSurvey, Input, InputFormat, Piece, Pieces, Survey};

impl Table {
    /// The table of `inputs`, each of which has some `partitions`.
    pub fn of(inputs: &[Arc<dyn Input>], partitions: &[Vec<Partition>]) -> Arc<Self> {
        let names = partitions.iter().flatten().map(|partition| partition.name.clone());
        Arc::new(Self { partitions: names.collect(), optional: optional_columns(inputs) })
    }

    /// Gives `file` its `partitions` as columns, and nulls for the columns that only other files
    /// have. A file that needs neither is left as it is.
    pub fn complete(
        self: &Arc<Self>,
        file: Arc<dyn Input>,
        partitions: &[Partition],
    ) -> Arc<dyn Input> {
        if self.partitions.is_empty() && self.optional.is_empty() {
            return file;
        }
        let (partitions, table) = (partitions.to_vec(), self.clone());
        Arc::new(Completed { file, partitions, table, own: OnceLock::new() })
    }
}

/// The columns that some files declare and others lack. Files with no column in common are not
/// one table, so a stray one is not read as rows of nulls.
fn optional_columns(inputs: &[Arc<dyn Input>]) -> HashSet<String> {
    let declaring = inputs.iter().filter(|input| input.format().declares_columns());
    let (mut counts, mut files) = (foldhash::HashMap::<String, usize>::default(), 0);
    for survey in declaring.filter_map(|input| input.sample().ok()) {
        survey.columns.into_iter().for_each(|column| *counts.entry(column.name).or_default() += 1);
        files += 1;
    }
    let is_one_table = counts.values().any(|&count| count >= files);
    let optional = counts.into_iter().filter(|&(_, count)| is_one_table && count < files);
    optional.map(|(name, _)| name).collect()
}

/// What the files of a table show together.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Table {
    partitions: HashSet<String>,
    optional: HashSet<String>,
}

struct Completed {
    file: Arc<dyn Input>,
    partitions: Vec<Partition>,
    table: Arc<Table>,
    /// The names of the columns in the file itself.
    own: OnceLock<HashSet<String>>,
}

impl Completed {
    /// The one value that every row has for `field`, unless that is for the file to say.
    fn constant(&self, field: &Field, is_guess: bool) -> Result<Option<Tensor>> {
        let Field { name, ty, .. } = field;
        let is_optional = self.table.optional.contains(name) && self.format().declares_columns();
        if !is_optional && !self.table.partitions.contains(name) || self.own()?.contains(name) {
            return Ok(None);
        }
        if let Some(partition) = self.partitions.iter().find(|partition| partition.name == *name) {
            let refutes = |own| is_guess && widen_dtype(own, ty.dtype) != ty.dtype;
            if let Some(own) = partition.dtype().filter(|&own| refutes(own)) {
                bail!(Mismatch, "expected {}, found {own} in its folder's name", ty.dtype);
            }
            return partition.row(ty).map(Some).map_err(|error| error.without_row());
        }
        // A column whose letter case changed was not added, and the file will say as much.
        if self.own()?.iter().any(|own| own.eq_ignore_ascii_case(name)) {
            return Ok(None);
        }
        let required = |_| error!(Schema, "the schema requires this column, but the file lacks it");
        Tensor::from_rows(ty, [&Value::Null]).map(Some).map_err(required)
    }

    fn own(&self) -> Result<&HashSet<String>> {
        if let Some(own) = self.own.get() {
            return Ok(own);
        }
        let names = self.file.sample()?.columns.into_iter().map(|column| column.name);
        Ok(self.own.get_or_init(|| names.collect()))
    }

    /// Has `read` read those of `fields` that the file holds, and adds the rest.
    fn read_with(
        &self,
        fields: &[Field],
        is_guess: bool,
        read: impl FnOnce(Arc<[Field]>) -> Result<Pieces<Batch>>,
    ) -> Result<Pieces<Batch>> {
        let (mut own, mut constants) = (Vec::new(), Vec::new());
        for (position, field) in fields.iter().enumerate() {
            match self.constant(field, is_guess).map_err(|error| error.in_column(&field.name))? {
                Some(row) => constants.push((position, field.ty.clone(), row)),
                None => own.push(field.clone()),
            }
        }
        Ok(changed(read(own.into())?, move |batch| {
            for (position, ty, row) in &constants {
                batch.columns.insert(*position, repeated(row, ty, batch.rows));
            }
        }))
    }

    /// What adds the partition columns to a survey of the file.
    fn with_partitions(&self) -> impl Fn(&mut Survey) + Send + Sync + use<> {
        let partitions = self.partitions.clone();
        move |survey| {
            for partition in &partitions {
                if survey.columns.iter().all(|column| column.name != partition.name) {
                    let (name, dtype) = (partition.name.clone(), partition.dtype());
                    let present = dtype.map_or(0, |_| survey.rows);
                    survey.columns.push(ColumnSurvey {
                        name,
                        dtype,
                        present,
                        ..Default::default()
                    });
                }
            }
        }
    }
}

impl Input for Completed {
    fn name(&self) -> Option<&str> {
        self.file.name()
    }

    fn format(&self) -> InputFormat {
        self.file.format()
    }

    fn size(&self) -> u64 {
        self.file.size()
    }

    fn interpretation(&self) -> Option<String> {
        // A column that the file lacks is null or an error, so the other files change no value.
        match &self.partitions[..] {
            [] => self.file.interpretation(),
            partitions => serde_json::to_string(&(self.file.interpretation()?, partitions)).ok(),
        }
    }

    fn location(&self) -> Option<&Location> {
        self.file.location()
    }

    fn read(&self, fields: Arc<[Field]>) -> Result<Pieces<Batch>> {
        self.read_with(&fields, false, |own| self.file.read(own))
    }

    fn read_guessed(&self, fields: Arc<[Field]>) -> Result<Pieces<Batch>> {
        self.read_with(&fields, true, |own| self.file.read_guessed(own))
    }

    fn row_groups(&self) -> Vec<u64> {
        self.file.row_groups()
    }

    fn read_row_group(&self, fields: Arc<[Field]>, group: usize) -> Result<Pieces<Batch>> {
        self.read_with(&fields, false, |own| self.file.read_row_group(own, group))
    }

    fn survey(&self) -> Result<Pieces<Survey>> {
        Ok(changed(self.file.survey()?, self.with_partitions()))
    }

    fn sample(&self) -> Result<Survey> {
        let mut survey = self.file.sample()?;
        self.with_partitions()(&mut survey);
        Ok(survey)
    }
}

/// The same pieces, each of which is changed once it is decoded.
fn changed<T: 'static>(
    pieces: Pieces<T>,
    change: impl Fn(&mut T) + Send + Sync + 'static,
) -> Pieces<T> {
    let change = Arc::new(change);
    Box::new(pieces.map(move |piece| {
        let (Piece { size, decode }, change) = (piece?, change.clone());
        let decode = move || {
            let mut decoded = decode()?;
            change(&mut decoded);
            Ok(decoded)
        };
        Ok(Piece { size, decode: Box::new(decode) })
    }))
}

/// A tensor of one row, as `rows` rows.
fn repeated(row: &Tensor, ty: &Type, rows: usize) -> Tensor {
    let mut tensor = Tensor::empty(ty);
    if row.shape.rank() == 0 {
        tensor.shape.rows = rows;
        tensor.repeat_element(row, 0, rows);
    } else {
        (0..rows).for_each(|_| tensor.extend_rows(row, 0..1));
    }
    tensor
}
