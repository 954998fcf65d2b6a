//! A list written as JSON, which is how a CSV field holds one.

use fullpass_core::{DType, Result, Value, error, quoted};

use super::cursor::{Cursor, Token};
use super::walk::MAX_NESTING;

/// The nested lists of `dtype` that `text` spells.
pub(crate) fn parse_list(text: &[u8], dtype: DType) -> Result<Value<'_>> {
    let mut cursor = Cursor::new(text);
    let list = value(&mut cursor, dtype, 0).ok().filter(|_| cursor.peek().is_none());
    list.filter(|list| matches!(list, Value::List(_)))
        .ok_or_else(|| error!(Mismatch, "expected a JSON list of {dtype}, found {}", quoted(text)))
}

fn value<'a>(cursor: &mut Cursor<'a>, dtype: DType, depth: usize) -> Result<Value<'a>> {
    match cursor.token()? {
        Token::Scalar(scalar) => scalar.value(dtype),
        Token::List if depth < MAX_NESTING => {
            let mut items = Vec::new();
            while cursor.has_item(items.len(), b']')? {
                items.push(value(cursor, dtype, depth + 1)?);
            }
            Ok(Value::List(items))
        }
        _ => Err(cursor.unexpected("a list or a scalar")),
    }
}
