//! The bytes of a constant, which name it in the graph and hold it in a saved transform.
//!
//! All numbers are little-endian. In order: the offsets of each ragged axis (`u64`, without the
//! leading 0); the elements (a byte for a bool, `i64`, `f32`, `f64`, or for text the `u64` end of
//! each string and then all their bytes); and, if the type is nullable, a byte for each element
//! that is 1 for a null. The type is not included.

use super::{Axis, Shape, Strings, Tensor, Values};
use crate::{DType, Dim, Result, Storage, Type, bail, error};

#[doc(hidden)]
impl Tensor {
    /// Appends the bytes of this one-row tensor of type `ty` to `out`.
    pub fn encode_constant(&self, ty: &Type, out: &mut Vec<u8>) {
        let word = |offset: &usize| (*offset as u64).to_le_bytes();
        for axis in &self.shape.axes {
            out.extend(axis.offsets().iter().skip(1).flat_map(word));
        }
        match &self.values {
            Values::Bool(elements) => out.extend(elements.iter().map(|&flag| u8::from(flag))),
            Values::Int(elements) => out.extend(elements.iter().flat_map(|x| x.to_le_bytes())),
            Values::F32(elements) => out.extend(elements.iter().flat_map(|x| x.to_le_bytes())),
            Values::F64(elements) => out.extend(elements.iter().flat_map(|x| x.to_le_bytes())),
            Values::Bytes(strings) => {
                let mut end = 0;
                for string in strings.iter() {
                    end += string.len();
                    out.extend_from_slice(&word(&end));
                }
                strings.iter().for_each(|string| out.extend_from_slice(string));
            }
        }
        if ty.nullable {
            out.extend((0..self.values.len()).map(|index| u8::from(self.nulls.get(index))));
        }
    }

    /// Reads back a constant of type `ty`, trusting nothing in `bytes`.
    pub fn decode_constant(ty: &Type, bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader(bytes);
        let mut shape = Shape::dense(1, &[]);
        let mut count: usize = 1;
        for dim in &ty.dims {
            let axis = match *dim {
                Dim::Fixed(size) => Axis::fixed(size),
                Dim::Ragged => Axis::ragged(reader.offsets(count)?),
                Dim::Fitted => bail!(Data, "a constant has no known size"),
            };
            count = axis
                .offsets()
                .last()
                .copied()
                .unwrap_or_else(|| count.saturating_mul(axis.size().unwrap_or(0)));
            shape.axes.push(axis);
        }
        let values: Values = match ty.dtype.storage() {
            Storage::Bool => reader.array(count, |[byte]| byte != 0)?.into(),
            Storage::Int => reader.array(count, |x| ty.dtype.wrap(i64::from_le_bytes(x)))?.into(),
            Storage::F32 => reader.array(count, f32::from_le_bytes)?.into(),
            Storage::F64 => reader.array(count, f64::from_le_bytes)?.into(),
            Storage::Bytes => reader.strings(count, ty.dtype)?.into(),
        };
        let nulls = reader.array(if ty.nullable { count } else { 0 }, |[byte]| byte != 0)?;
        if !reader.0.is_empty() {
            bail!(Data, "a constant is longer than its type, {ty}");
        }
        Ok(Self { shape, values, nulls: nulls.into(), ..Self::default() })
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.0.split_off(..length).ok_or_else(|| error!(Data, "a constant is cut short"))
    }

    fn array<const N: usize, T>(
        &mut self,
        n: usize,
        from: impl Fn([u8; N]) -> T,
    ) -> Result<Vec<T>> {
        let (chunks, _) = self.take(n.saturating_mul(N))?.as_chunks();
        Ok(chunks.iter().map(|&chunk| from(chunk)).collect())
    }

    fn offsets(&mut self, lists: usize) -> Result<Vec<usize>> {
        let mut offsets = self.array(lists, |word| u64::from_le_bytes(word) as usize)?;
        offsets.insert(0, 0);
        if !offsets.is_sorted() {
            bail!(Data, "a constant has falling offsets");
        }
        Ok(offsets)
    }

    fn strings(&mut self, count: usize, dtype: DType) -> Result<Strings> {
        let offsets = self.offsets(count)?;
        let bytes = self.take(offsets[count])?;
        let is_text = || {
            let text = simdutf8::basic::from_utf8(bytes);
            text.is_ok_and(|text| offsets.iter().all(|&offset| text.is_char_boundary(offset)))
        };
        if dtype == DType::String && !is_text() {
            bail!(Data, "a string constant is not UTF-8");
        }
        Ok(Strings::from_parts(offsets, bytes.to_vec()))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::testing::tensor;
    use crate::{Tensor, Type};

    #[test]
    fn round_trips_and_refuses_every_truncation() {
        for (ty, data) in [
            ("bool[2]", json!([[true, false]])),
            ("float32?", json!([null])),
            ("string[2, *]", json!([[["a\nb", ""], ["é"]]])),
        ] {
            let (constant, mut bytes) = (tensor(ty, data), Vec::new());
            let ty: Type = ty.parse().unwrap();
            constant.encode_constant(&ty, &mut bytes);
            assert_eq!(Tensor::decode_constant(&ty, &bytes).unwrap(), constant);
            assert!((0..bytes.len()).all(|n| Tensor::decode_constant(&ty, &bytes[..n]).is_err()));
        }
    }
}
