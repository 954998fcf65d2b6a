//! One row's value of one column, in plain form.

use std::borrow::Cow;
use std::fmt;

/// A plain value, as a request gives it or a response returns it. Text may be borrowed.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Value<'a> {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Cow<'a, str>),
    Bytes(Cow<'a, [u8]>),
    List(Vec<Value<'a>>),
    /// Microseconds since 1970 began in UTC.
    Timestamp(i64),
}

impl Value<'_> {
    /// The same value, borrowing nothing.
    pub fn into_owned(self) -> Value<'static> {
        match self {
            Self::Null => Value::Null,
            Self::Bool(value) => Value::Bool(value),
            Self::Int(value) => Value::Int(value),
            Self::Float(value) => Value::Float(value),
            Self::Timestamp(value) => Value::Timestamp(value),
            Self::Text(text) => Value::Text(text.into_owned().into()),
            Self::Bytes(bytes) => Value::Bytes(bytes.into_owned().into()),
            Self::List(items) => Value::List(items.into_iter().map(Self::into_owned).collect()),
        }
    }
}

/// Short enough for a message: long text and long lists are cut.
impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN_ITEMS: usize = 10;
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) if f64::from(*value as f32) == *value => {
                write!(f, "{:?}", *value as f32)
            }
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Timestamp(value) => f.write_str(&crate::timestamp::to_iso(*value)),
            Self::Text(text) => f.write_str(&quoted(text.as_bytes())),
            Self::Bytes(bytes) => f.write_str(&quoted(bytes)),
            Self::List(items) => {
                let shown: Vec<_> = items.iter().take(SHOWN_ITEMS).map(Self::to_string).collect();
                match items.len().saturating_sub(SHOWN_ITEMS) {
                    0 => write!(f, "[{}]", shown.join(", ")),
                    more => write!(f, "[{}, and {more} more]", shown.join(", ")),
                }
            }
        }
    }
}

/// A user's bytes as they should appear in a message: quoted, escaped and cut short.
pub fn quoted(bytes: &[u8]) -> String {
    const SHOWN_BYTES: usize = 60;
    let shown = String::from_utf8_lossy(&bytes[..bytes.len().min(SHOWN_BYTES)]);
    format!("{shown:?}{}", if bytes.len() > SHOWN_BYTES { "..." } else { "" })
}

macro_rules! value_from {
    ($($from:ty => $variant:ident),+ $(,)?) => {$(
        impl<'a> From<$from> for Value<'a> {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )+};
}

value_from! {
    bool => Bool, i32 => Int, i64 => Int, f32 => Float, f64 => Float,
    &'a str => Text, String => Text, &'a [u8] => Bytes,
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<'a, T: Into<Value<'a>>> From<Vec<T>> for Value<'a> {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}
