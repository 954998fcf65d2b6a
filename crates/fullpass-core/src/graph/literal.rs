//! Constants from plain values.

use super::{Expr, Node};
use crate::ops::math::cast;
use crate::{DType, Dim, Error, ErrorKind, Result, Tensor, Type, Value, bail};

impl Expr {
    /// A plain number, string or nested list of them. Like a Python number beside a NumPy array,
    /// it takes the dtype of what it is combined with, if it fits.
    pub fn literal<'a>(value: impl Into<Value<'a>>) -> Result<Self> {
        let value = value.into();
        let dtype = dtype_of(&value)?.unwrap_or(DType::Float32);
        Ok(Self::constant(value, dtype)?.into_literal())
    }

    /// A constant of exactly this dtype. Lists of unequal length make a ragged axis.
    pub fn constant<'a>(value: impl Into<Value<'a>>, dtype: DType) -> Result<Self> {
        let value = value.into();
        if dtype == DType::Float32 && dtype_of(&value)? == Some(DType::Float64) {
            // A cast rounds a float that is too large to infinity, where data would be refused.
            return cast(&Self::constant(value, DType::Float64)?, dtype);
        }
        let ty = Type { dtype, dims: dims_of(&value), nullable: true };
        let mut tensor = Tensor::empty(&ty);
        tensor.push_row(&ty, &value).map_err(|e| Error::new(ErrorKind::Graph, e.message()))?;
        Ok(Node::constant(dtype, tensor)?.into())
    }
}

fn dtype_of(value: &Value<'_>) -> Result<Option<DType>> {
    Ok(match value {
        Value::Null => None,
        Value::Bool(_) => Some(DType::Bool),
        Value::Int(_) => Some(DType::Int64),
        Value::Float(_) => Some(DType::Float64),
        Value::Timestamp(_) => Some(DType::Timestamp),
        Value::Text(_) => Some(DType::String),
        Value::Bytes(_) => Some(DType::Bytes),
        Value::List(items) => {
            let mut common: Option<DType> = None;
            for item in items {
                common = match (common, dtype_of(item)?) {
                    (Some(a), Some(b)) if a.promote(b).is_none() => {
                        bail!(Graph, "a constant cannot mix {a} and {b}: {value}")
                    }
                    (Some(a), Some(b)) => a.promote(b),
                    (a, b) => a.or(b),
                };
            }
            common
        }
    })
}

fn dims_of(value: &Value<'_>) -> Vec<Dim> {
    let (mut dims, mut items) = (Vec::new(), vec![value]);
    loop {
        let lists = items.iter().filter_map(|item| match item {
            Value::List(list) => Some(list),
            _ => None,
        });
        let lists: Vec<_> = lists.collect();
        let Some(first) = lists.first() else { return dims };
        let is_even = lists.iter().all(|list| list.len() == first.len());
        dims.push(if is_even { Dim::Fixed(first.len()) } else { Dim::Ragged });
        items = lists.into_iter().flatten().collect();
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::value;

    #[test]
    fn infers_the_type_of_nested_lists() {
        let ty = |data| Expr::literal(value(&data)).map(|expr| expr.ty().to_string());
        assert_eq!(ty(json!([[1, 2.5], [3, 4]])).unwrap(), "float64[2, 2]");
        assert_eq!(ty(json!([["a"], []])).unwrap(), "string[2, *]");
        assert_eq!(ty(json!([1, null])).unwrap(), "int64[2]?");
        assert!(ty(json!([1, "a"])).unwrap_err().message().contains("cannot mix"));
    }
}
