//! `{"instances": [{...}, ...]}`, in and out.
//!
//! An instance is read as a record of a file is, but held to the stricter rules of a single row:
//! a caller that sends the wrong kind of value, or misspells a name, is told so.

use bytes::Bytes;
use fullpass_core::{
    Batch, DType, FittedTransform, Result, Room, Strings, Tensor, Value, bail, check_absent,
};

use super::cursor::Cursor;
use super::decode::{Decoder, Selection};
use super::encoder::{JsonEncoder, put_base64, put_element};
use super::scalar::Scalar;
use super::walk::{MAX_NESTING, Visitor, Walk};
use crate::{RequestFormat, RequestLimits};

/// Requests and responses as TensorFlow Serving's row format spells them.
pub struct JsonRequests {
    transform: FittedTransform,
    selection: Selection,
    encoder: JsonEncoder,
}

impl JsonRequests {
    /// The most lists and objects that may lie within one another in an instance.
    pub const MAX_NESTING: usize = MAX_NESTING;

    /// For the inputs and outputs of `transform`.
    pub fn new(transform: &FittedTransform) -> Self {
        Self {
            transform: transform.clone(),
            selection: Selection::new(transform.inputs(), false),
            encoder: JsonEncoder::new(transform.outputs()),
        }
    }
}

impl RequestFormat for JsonRequests {
    fn media_type(&self) -> &'static str {
        "application/json"
    }

    fn decode(&self, body: Bytes, limits: RequestLimits) -> Result<Batch> {
        let mut instances = Instances {
            requests: self,
            decoder: Decoder::new(&self.selection, limits.bytes),
            is_given: vec![false; self.transform.inputs().len()],
            strangers: Strings::default(),
        };
        for column in &mut instances.decoder.columns {
            column.room = Room::new(limits.room());
        }
        let (mut walk, mut rows) = (Walk::new(&body, &mut instances), 0);
        expect(&mut walk.cursor, &["{", "\"instances\"", ":", "["], r#"{"instances": [...]}"#)?;
        while walk.cursor.has_item(rows, b']')? {
            limits.check_filled_rows(rows + 1, self.selection.least_record_bytes)?;
            walk.record().map_err(|error| error.at_row(rows))?;
            rows += 1;
        }
        expect(&mut walk.cursor, &["}"], "'}' after the instances")?;
        if walk.cursor.peek().is_some() {
            return Err(walk.cursor.unexpected("the end of the request"));
        }
        Ok(Batch { rows, columns: instances.decoder.columns })
    }

    fn encode(&self, rows: usize, columns: &[&Tensor]) -> Result<Vec<u8>> {
        const USUAL_BYTES_PER_VALUE: usize = 32;
        let mut out = Vec::with_capacity(USUAL_BYTES_PER_VALUE * (1 + rows * columns.len()));
        out.extend_from_slice(br#"{"instances":["#);
        for row in 0..rows {
            out.extend((row > 0).then_some(b','));
            // Unlike a file's reader, a client wants one spelling for all values of a type.
            self.encoder.put_record(&mut out, columns, row, |out, tensor, dtype, at| match dtype {
                DType::Bytes if !tensor.nulls.get(at) => put_base64(out, tensor.strings().get(at)),
                _ => put_element(out, tensor, dtype, at),
            });
        }
        out.extend_from_slice(b"]}");
        Ok(out)
    }
}

fn expect(cursor: &mut Cursor<'_>, words: &[&str], shown: &str) -> Result<()> {
    match words.iter().all(|word| cursor.take(word.as_bytes())) {
        true => Ok(()),
        false => bail!(Data, "expected {shown}, found {}", cursor.upcoming()),
    }
}

struct Instances<'a> {
    requests: &'a JsonRequests,
    decoder: Decoder<'a>,
    /// Whether the current instance names each input.
    is_given: Vec<bool>,
    /// Its names that are not raw columns.
    strangers: Strings,
}

impl<'a> Visitor<'a> for Instances<'a> {
    fn meet(&mut self, name: &str, _: Option<usize>) -> Result<Option<usize>> {
        Ok(self.requests.selection.id(name))
    }

    #[inline]
    fn key(&mut self, name: &str, id: Option<usize>) {
        let JsonRequests { transform, selection, .. } = self.requests;
        match id {
            Some(id) => selection.columns(id).iter().for_each(|&at| self.is_given[at] = true),
            None if transform.knows_column(name) => {}
            None => self.strangers.push(name.as_bytes()),
        }
    }

    #[inline]
    fn scalar(&mut self, id: usize, at: &[usize], scalar: Scalar<'a>) -> Result<()> {
        let JsonRequests { transform, selection, .. } = self.requests;
        for &column in selection.columns(id) {
            check_kind(scalar, transform.inputs()[column].ty.dtype)?;
        }
        self.decoder.scalar(id, at, scalar)
    }

    fn begin_object(&mut self, id: usize, at: &[usize]) -> Result<()> {
        self.decoder.begin_object(id, at)
    }

    fn end_list(&mut self, id: usize, at: &[usize], length: usize) -> Result<()> {
        self.decoder.end_list(id, at, length)
    }

    fn end_record(&mut self) -> Result<()> {
        for (field, is_given) in self.requests.transform.inputs().iter().zip(&mut self.is_given) {
            if !std::mem::take(is_given) {
                check_absent(&field.name, self.strangers.iter().flat_map(str::from_utf8))?;
            }
        }
        self.strangers.clear();
        self.decoder.end_record()
    }
}

/// Refuses the conversions that only a file is allowed. A number may be in quotes where strict
/// JSON, or JavaScript, has no other way to write it.
#[inline]
fn check_kind(scalar: Scalar<'_>, dtype: DType) -> Result<()> {
    let found = match scalar {
        Scalar::Bool(flag) if dtype.is_text() => Value::Bool(flag),
        Scalar::Integer(_) | Scalar::Float(_) if dtype.is_text() => {
            bail!(Mismatch, "expected {dtype}, found a number; put it in quotes")
        }
        Scalar::Text(text) if !dtype.is_text() => match (&*text.text()?, dtype) {
            ("NaN" | "Infinity" | "-Infinity", _) => return Ok(()),
            (given, DType::Int64 | DType::Timestamp) if !given.is_empty() => return Ok(()),
            _ => Value::Text(text.text()?),
        },
        _ => return Ok(()),
    };
    bail!(Mismatch, "expected {dtype}, found {found}")
}
