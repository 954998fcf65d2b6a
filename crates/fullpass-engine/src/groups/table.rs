//! The results of a rollup, as inputs that any scan can read.

use std::sync::Arc;

use fullpass_core::dataset::Rollup;
use fullpass_core::{Batch, Error, Field, Result, Tensor, Value, bail, error};
use fullpass_io::{Input, Piece, Pieces, Survey};

use super::partial::number_field;
use super::store::Block;

/// One row for each group.
pub struct GroupTable {
    label: String,
    fields: Arc<[Field]>,
    pieces: Arc<[Block]>,
}

impl GroupTable {
    pub fn new(rollup: &Rollup, pieces: Vec<Block>) -> Self {
        Self { label: rollup.label(), fields: rollup.fields[..].into(), pieces: pieces.into() }
    }
}

impl Input for GroupTable {
    fn name(&self) -> Option<&str> {
        Some(&self.label)
    }

    fn size(&self) -> u64 {
        self.pieces.iter().map(|block| block.len() as u64).sum()
    }

    fn read(&self, wanted: Arc<[Field]>) -> Result<Pieces<Batch>> {
        let (fields, pieces) = (self.fields.clone(), self.pieces.clone());
        Ok(Box::new((0..pieces.len()).map(move |at| {
            let (fields, pieces, wanted) = (fields.clone(), pieces.clone(), wanted.clone());
            let size = pieces[at].len() as u64;
            let decode = move || {
                let Batch { rows, mut columns } = pieces[at].unpack(&fields)?;
                let column = |field| match position(&fields, field) {
                    Some(at) => Ok(std::mem::take(&mut columns[at])),
                    None => bail!(Internal, "groups have no column {field:?}"),
                };
                Ok(Batch { rows, columns: wanted.iter().map(column).collect::<Result<_>>()? })
            };
            Ok(Piece { size, decode: Box::new(decode) })
        })))
    }

    fn survey(&self) -> Result<Pieces<Survey>> {
        Err(typed_already())
    }

    fn sample(&self) -> Result<Survey> {
        Err(typed_already())
    }
}

/// An input, with further columns that hold the values of each row's group.
pub struct Joined {
    input: Arc<dyn Input>,
    fields: Arc<[Field]>,
    /// For each piece of the input, the number of each row's group, and the values of those groups.
    pieces: Arc<[(Block, Block)]>,
}

impl Joined {
    pub fn new(input: Arc<dyn Input>, rollup: &Rollup, pieces: Vec<(Block, Block)>) -> Self {
        Self { input, fields: rollup.fields[..].into(), pieces: pieces.into() }
    }
}

impl Input for Joined {
    fn name(&self) -> Option<&str> {
        self.input.name()
    }

    fn size(&self) -> u64 {
        self.input.size()
    }

    fn read(&self, wanted: Arc<[Field]>) -> Result<Pieces<Batch>> {
        let (fields, pieces) = (self.fields.clone(), self.pieces.clone());
        let own = wanted.iter().filter(|field| position(&fields, field).is_none());
        Ok(Box::new(self.input.read(own.cloned().collect())?.enumerate().map(
            move |(at, piece)| {
                let (fields, pieces, wanted) = (fields.clone(), pieces.clone(), wanted.clone());
                let Piece { size, decode } = piece?;
                let decode = move || join(decode()?, pieces.get(at), &fields, &wanted);
                Ok(Piece { size, decode: Box::new(decode) })
            },
        )))
    }

    fn survey(&self) -> Result<Pieces<Survey>> {
        Err(typed_already())
    }

    fn sample(&self) -> Result<Survey> {
        Err(typed_already())
    }
}

/// The columns that are `wanted`: some of the `fields` of a piece's groups, and all of its `own`.
fn join(
    own: Batch,
    piece: Option<&(Block, Block)>,
    fields: &[Field],
    wanted: &[Field],
) -> Result<Batch> {
    let changed = || error!(Data, "changed while its groups were being found");
    let (members, values) = piece.ok_or_else(changed)?;
    let members = members.unpack(&[number_field()])?.columns.remove(0);
    if members.rows() != own.rows {
        return Err(changed());
    }
    let members: Vec<usize> = members.slice::<i64>().iter().map(|&group| group as usize).collect();
    let (mut values, mut rest) = (values.unpack(fields)?.columns, own.columns.into_iter());
    let column = |field| match position(fields, field) {
        Some(at) => Ok(with_blank_row(&mut values[at], field)?.take_rows(&members)),
        None => Ok(rest.next().expect("the input has every other column")),
    };
    Ok(Batch { rows: own.rows, columns: wanted.iter().map(column).collect::<Result<_>>()? })
}

/// Adds a value for the rows that have no group, which their filter will drop again.
fn with_blank_row<'a>(column: &'a mut Tensor, field: &Field) -> Result<&'a Tensor> {
    column.push_row(&field.ty.with_nullable(true), &Value::Null)?;
    if !field.ty.nullable {
        column.nulls.clear();
        column.absent.clear();
    }
    Ok(column)
}

fn position(fields: &[Field], field: &Field) -> Option<usize> {
    fields.iter().position(|known| known.name == field.name)
}

fn typed_already() -> Error {
    error!(Internal, "the types of groups are never inferred")
}
