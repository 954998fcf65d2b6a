//! Plain values into and out of a tensor, one row at a time.

use super::{Tensor, Values};
use crate::{DType, Dim, Result, Type, Value, bail, timestamp};

impl Tensor {
    /// A tensor of type `ty` with one row for each value.
    #[doc(hidden)]
    pub fn from_rows<'a>(ty: &Type, rows: impl IntoIterator<Item = &'a Value<'a>>) -> Result<Self> {
        let mut tensor = Self::empty(ty);
        for (row, value) in rows.into_iter().enumerate() {
            tensor.push_row(ty, value).map_err(|error| error.at_row(row))?;
        }
        Ok(tensor)
    }

    /// Appends one row. After an error the tensor must be reset before it is used again.
    ///
    /// A row may be spelled as a tf.Example would hold it: a scalar and a list of one are the
    /// same, an empty list is a missing scalar, and a flat list fills any fixed shape.
    #[doc(hidden)]
    #[inline]
    pub fn push_row(&mut self, ty: &Type, value: &Value<'_>) -> Result<()> {
        let row = self.shape.rows;
        self.shape.rows += 1;
        match (ty.dims.first(), value) {
            (Some(Dim::Ragged), Value::Null) if ty.nullable => self.absent.set(row),
            (_, Value::List(items)) if ty.rank() != 1 || items.is_empty() => {
                let is_flat = !items.iter().any(|item| matches!(item, Value::List(_)));
                match ty.values_per_row() {
                    Some(size) if size == items.len() && is_flat => {
                        return items.iter().try_for_each(|item| self.push_element(ty, item));
                    }
                    Some(1..) if items.is_empty() => return self.push_item(ty, 0, &Value::Null),
                    _ => {}
                }
            }
            _ => {}
        }
        self.push_item(ty, 0, value)
    }

    /// [`push_row`](Self::push_row) of a list that is not empty, for a type of one axis, without
    /// a [`Value::List`] having to be built.
    #[doc(hidden)]
    pub fn push_list<T>(
        &mut self,
        ty: &Type,
        mut items: impl Iterator<Item = T>,
        plain: impl Fn(&T) -> Result<Value<'_>>,
    ) -> Result<()> {
        let start = self.values.len();
        self.shape.rows += 1;
        items.try_for_each(|item| self.push_element(ty, &plain(&item)?))?;
        self.push_length(ty, 0, self.values.len() - start)
    }

    fn push_length(&mut self, ty: &Type, depth: usize, length: usize) -> Result<()> {
        if let Some(size) = ty.dims[depth].size().filter(|&size| size != length) {
            bail!(Mismatch, "expected {size} values for {ty}, found {length}");
        }
        self.shape.axes[depth].push_length(length);
        Ok(())
    }

    fn push_item(&mut self, ty: &Type, depth: usize, value: &Value<'_>) -> Result<()> {
        let Some(dim) = ty.dims.get(depth) else {
            return self.push_element(ty, value);
        };
        let items = match (value, dim.size()) {
            (Value::List(items), _) => items,
            (Value::Null, None) => &[][..],
            (Value::Null, Some(size)) => {
                self.require_room(size)?;
                return (0..size).try_for_each(|_| self.push_item(ty, depth + 1, value));
            }
            (scalar, _) => std::slice::from_ref(scalar),
        };
        self.push_length(ty, depth, items.len())?;
        items.iter().try_for_each(|item| self.push_item(ty, depth + 1, item))
    }

    #[inline]
    fn push_element(&mut self, ty: &Type, value: &Value<'_>) -> Result<()> {
        let fits = |integer: i64| ty.dtype.integer_range().contains(&integer);
        match (&mut self.values, value) {
            (_, Value::Null) if ty.nullable => self.push_null(),
            (_, Value::Null) => bail!(Mismatch, "a value is required, but it is missing"),
            (Values::Int(out), _) if ty.dtype == DType::Timestamp => out.push(instant(value)?),
            (Values::Bool(out), Value::Bool(value)) => out.push(*value),
            (Values::Bool(out), Value::Int(value @ (0 | 1))) => out.push(*value == 1),
            (Values::Int(out), Value::Int(value)) if fits(*value) => out.push(*value),
            (Values::Int(out), Value::Bool(value)) => out.push((*value).into()),
            (Values::Int(out), Value::Float(value))
                if value.fract() == 0.0 && value.abs() < i64::MAX as f64 && fits(*value as i64) =>
            {
                out.push(*value as i64);
            }
            (Values::F32(out), Value::Float(value))
                if (*value as f32).is_finite() == value.is_finite() =>
            {
                out.push(*value as f32)
            }
            (Values::F32(out), Value::Int(value)) => out.push(*value as f32),
            (Values::F64(out), Value::Float(value)) => out.push(*value),
            (Values::F64(out), Value::Int(value)) => out.push(*value as f64),
            (Values::Bytes(out), Value::Text(text)) => out.push(text.as_bytes()),
            (Values::Bytes(out), Value::Bytes(bytes))
                if ty.dtype == DType::Bytes || std::str::from_utf8(bytes).is_ok() =>
            {
                out.push(bytes);
            }
            _ => bail!(Mismatch, "expected {}, found {value}", ty.dtype),
        }
        Ok(())
    }

    /// Row `row` as a plain value. A list of fixed length that holds only nulls is null.
    #[inline]
    pub fn row(&self, dtype: DType, row: usize) -> Value<'_> {
        if self.shape.rank() == 0 {
            return self.element(dtype, row);
        }
        if self.is_null_row(row) { Value::Null } else { self.item(dtype, 0, row) }
    }

    /// Whether row `row` is missing as a whole.
    #[doc(hidden)]
    pub fn is_null_row(&self, row: usize) -> bool {
        if self.shape.axes.iter().any(|axis| axis.size().is_none()) {
            return self.absent.get(row);
        }
        let mut elements = self.shape.elements(0, row..row + 1);
        !elements.is_empty() && elements.all(|element| self.nulls.get(element))
    }

    /// Item `index` at `depth` as a plain value.
    #[doc(hidden)]
    pub fn item(&self, dtype: DType, depth: usize, index: usize) -> Value<'_> {
        match self.shape.axes.get(depth) {
            Some(axis) => {
                let items = axis.range(index).map(|item| self.item(dtype, depth + 1, item));
                Value::List(items.collect())
            }
            None => self.element(dtype, index),
        }
    }

    /// Element `index` as a plain value.
    #[doc(hidden)]
    #[inline]
    pub fn element(&self, dtype: DType, index: usize) -> Value<'_> {
        match &self.values {
            _ if self.nulls.get(index) => Value::Null,
            Values::Bool(elements) => elements[index].into(),
            Values::Int(elements) if dtype == DType::Timestamp => Value::Timestamp(elements[index]),
            Values::Int(elements) => elements[index].into(),
            Values::F32(elements) => elements[index].into(),
            Values::F64(elements) => elements[index].into(),
            Values::Bytes(strings) if dtype == DType::String => {
                Value::Text(String::from_utf8_lossy(strings.get(index)))
            }
            Values::Bytes(strings) => strings.get(index).into(),
        }
    }
}

/// A number is no timestamp, as nothing says what it counts.
fn instant(value: &Value<'_>) -> Result<i64> {
    match value {
        Value::Timestamp(instant) => Ok(*instant),
        Value::Text(text) => timestamp::parse(text.as_bytes()),
        _ => bail!(Mismatch, "expected a timestamp such as 2024-12-31T23:59:00Z, found {value}"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::testing::{rows, tensor, value};
    use crate::{Tensor, Type};

    #[test]
    fn rows_come_back_as_they_went_in() {
        for (ty, data) in [
            ("int64?", json!([1, null])),
            ("float64[2]?", json!([[1.5, null], null])),
            ("string[*]?", json!([["a"], [], null])),
            ("int8[*, 2, *]", json!([[[[1], []], [[2, 3], [4]]], []])),
        ] {
            assert_eq!(rows(&tensor(ty, data.clone()), ty), data);
        }
    }

    #[test]
    fn accepts_the_spellings_of_a_tf_example() {
        assert_eq!(rows(&tensor("int64?", json!([[1], [], 2.0])), "int64"), json!([1, null, 2]));
        assert_eq!(rows(&tensor("int64[*]", json!([1, null])), "int64"), json!([[1], []]));
        assert_eq!(rows(&tensor("int64[2, 1]", json!([[1, 2]])), "int64"), json!([[[1], [2]]]));
    }

    #[test]
    fn refuses_what_does_not_fit() {
        for (ty, data, message) in [
            ("int64", json!(1.5), "expected int64, found 1.5"),
            ("uint8", json!(256), "expected uint8, found 256"),
            ("float32", json!("1"), "expected float32, found \"1\""),
            ("int64", json!([1, 2]), "expected int64, found [1, 2]"),
            ("int64[2]", json!([1]), "expected 2 values for int64[2], found 1"),
            ("int64[2]", json!(null), "a value is required, but it is missing"),
        ] {
            let error = Tensor::from_rows(&ty.parse::<Type>().unwrap(), [&value(&data)]);
            assert_eq!(error.unwrap_err().message(), message);
        }
    }
}
