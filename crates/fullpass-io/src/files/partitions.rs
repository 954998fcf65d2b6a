//! The columns that Hive-style folder names, such as `day=2024-01-31`, give the files within.

use std::path::is_separator;

use fullpass_core::{DType, Result, Tensor, Type, Value};
use serde::{Deserialize, Serialize};

use crate::json::is_iso_date;

/// How Hive and Spark spell a null.
const NULL: &str = "__HIVE_DEFAULT_PARTITION__";

/// One folder's name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Partition {
    pub name: String,
    text: Option<Vec<u8>>,
}

impl Partition {
    /// The partitions of the file at `path`, which one of `patterns` led to.
    ///
    /// Above the folder that a pattern spells, a name such as `lr=0.1` is no part of the table,
    /// unless only other partitions lie between it and the file.
    pub fn all_of(path: &str, patterns: &[String]) -> Vec<Self> {
        let mut found: Vec<Self> = Vec::new();
        let (mut rest, mut is_unbroken) = (path, true);
        while let Some(end) = rest.rfind(is_separator) {
            let is_spelled = || patterns.iter().any(|pattern| pattern.starts_with(&path[..=end]));
            rest = &rest[..end];
            match rest.rsplit(is_separator).next().and_then(Self::parse) {
                Some(outer) if found.iter().any(|inner| inner.name == outer.name) => {}
                Some(outer) if is_unbroken || !is_spelled() => found.insert(0, outer),
                _ => is_unbroken = false,
            }
        }
        found
    }

    fn parse(folder: &str) -> Option<Self> {
        let (name, text) = folder.split_once('=').filter(|(name, _)| !name.is_empty())?;
        let decode = percent_encoding::percent_decode_str;
        let text = (text != NULL).then(|| decode(text).collect());
        Some(Self { name: decode(name).decode_utf8_lossy().into_owned(), text })
    }

    /// The type to infer, unless this is a null.
    pub fn dtype(&self) -> Option<DType> {
        let bytes = self.text.as_deref().filter(|text| !text.is_empty())?;
        let Ok(text) = str::from_utf8(bytes) else { return Some(DType::Bytes) };
        let digits = text.strip_prefix('-').unwrap_or(text);
        let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit());
        Some(match digits.as_bytes() {
            // `month=01` is a number, and `zip=02134` is not.
            [b'0', b'0'..=b'9', _, ..] if is_digits(digits) => DType::String,
            _ if is_digits(digits) && text.parse::<i64>().is_ok() => DType::Int64,
            _ if digits.split_once('.').is_some_and(|(a, b)| is_digits(a) && is_digits(b)) => {
                DType::Float64
            }
            _ if matches!(text, "true" | "false") => DType::Bool,
            _ if is_iso_date(bytes) => DType::Timestamp,
            _ => DType::String,
        })
    }

    /// The value, as one row of type `ty`.
    pub fn row(&self, ty: &Type) -> Result<Tensor> {
        let value = match self.text.as_deref().map(str::from_utf8) {
            None => Value::Null,
            Some(Err(_)) => self.text.as_deref().into(),
            Some(Ok(text)) if ty.dtype.is_text() => text.into(),
            Some(Ok("")) => Value::Null,
            Some(Ok(text)) => (text.parse().map(Value::Int).ok())
                .or_else(|| text.parse().map(Value::Float).ok())
                .or_else(|| text.parse().map(Value::Bool).ok())
                .unwrap_or(text.into()),
        };
        Tensor::from_rows(ty, [&value]).map_err(|error| error.with_note("in its folder's name"))
    }
}
