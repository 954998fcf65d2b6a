//! Columns as bytes, for the engine to read back itself.

use fullpass_core::{Batch, DType, Dim, Field, Result, Tensor, error};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Packed<'a> {
    rows: usize,
    #[serde(borrow)]
    columns: Vec<Column<'a>>,
}

#[derive(Serialize, Deserialize)]
struct Column<'a> {
    /// All its rows as one constant.
    #[serde(serialize_with = "at_once")]
    bytes: &'a [u8],
    /// The rows whose list is absent.
    absent: Vec<usize>,
}

fn at_once<S: serde::Serializer>(bytes: &&[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

/// The bytes of `columns`, which are the `fields` of so many `rows`.
pub fn pack<'a>(
    fields: &[Field],
    rows: usize,
    columns: impl IntoIterator<Item = &'a Tensor>,
) -> Result<Vec<u8>> {
    let encode = |(Field { ty, .. }, column): (&Field, &'a Tensor)| {
        let mut bytes = Vec::new();
        column.encode_constant(ty, &mut bytes);
        (bytes, column)
    };
    let encoded: Vec<_> = fields.iter().zip(columns).map(encode).collect();
    let columns = encoded
        .iter()
        .map(|(bytes, column)| Column { bytes, absent: column.absent.positions().collect() });
    postcard::to_stdvec(&Packed { rows, columns: columns.collect() })
        .map_err(|cause| error!(Internal, "{cause}"))
}

/// Reads back the columns `fields`, trusting nothing in `bytes`.
pub fn unpack(fields: &[Field], bytes: &[u8]) -> Result<Batch> {
    let packed = postcard::from_bytes::<Packed<'_>>(bytes).ok();
    let Packed { rows, columns } = packed
        .filter(|packed| packed.columns.len() == fields.len())
        .ok_or_else(|| error!(Data, "rows that were set aside are damaged"))?;
    let decode = |(Field { ty, .. }, Column { bytes, absent }): (&Field, Column<'_>)| {
        let mut ty = ty.with_dims([&[Dim::Fixed(rows)], &ty.dims[..]].concat());
        // What stands in for a null string need not be UTF-8.
        ty.dtype = if ty.dtype.is_text() { DType::Bytes } else { ty.dtype };
        let mut column = Tensor::decode_constant(&ty, bytes)?;
        column.shape.rows = rows;
        column.shape.axes.remove(0);
        absent.into_iter().filter(|&row| row < rows).for_each(|row| column.absent.set(row));
        Ok(column)
    };
    Ok(Batch { rows, columns: fields.iter().zip(columns).map(decode).collect::<Result<_>>()? })
}
