//! The rows that a scan reads: some inputs of a job, or what grouping has made of them.

use std::ops::Range;
use std::slice;
use std::sync::Arc;

use fullpass_core::{Field, Result};
use fullpass_io::{Input, Pieces};

use crate::reading::{Afterwards, Reading, Rows};

#[derive(Clone)]
pub enum Source<'a> {
    /// These inputs of a reading.
    Raw(&'a Reading<'a>, Range<usize>),
    /// A table of groups, or inputs with the values of their groups beside their own columns.
    Derived(Vec<Arc<dyn Input>>),
}

impl Source<'_> {
    pub fn inputs(&self) -> &[Arc<dyn Input>] {
        match self {
            Self::Raw(reading, files) => &reading.inputs()[files.clone()],
            Self::Derived(inputs) => inputs,
        }
    }

    /// The same rows, of only one of the [inputs](Self::inputs).
    pub fn only(&self, file: usize) -> Self {
        match self {
            Self::Raw(reading, files) => {
                Self::Raw(reading, files.start + file..files.start + file + 1)
            }
            Self::Derived(inputs) => Self::Derived(vec![inputs[file].clone()]),
        }
    }

    pub fn is_raw(&self) -> bool {
        matches!(self, Self::Raw(..))
    }

    /// The pieces of one of the [inputs](Self::inputs), with at least the columns `fields`.
    pub fn open(
        &self,
        file: usize,
        fields: &[Field],
        afterwards: Afterwards,
    ) -> Result<Pieces<Rows>> {
        match self {
            Self::Raw(reading, files) => reading.open(files.start + file, fields, afterwards),
            Self::Derived(inputs) => {
                Reading::once(slice::from_ref(&inputs[file])).open(0, fields, afterwards)
            }
        }
    }
}
