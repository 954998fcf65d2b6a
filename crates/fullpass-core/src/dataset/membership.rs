//! Which rows have equal keys.

use crate::tokens::{Token, TokenMap};
use crate::{Strings, Tensor, Values};

/// Some rows, dealt into groups that are numbered in order of first appearance.
pub struct Membership {
    /// The group of each row.
    pub of_rows: Vec<usize>,
    /// The first row of each group.
    pub first_rows: Vec<usize>,
}

impl Membership {
    /// The groups of the rows that have these `keys`.
    pub fn of(keys: &Strings) -> Self {
        let (mut numbers, mut first_rows) = (TokenMap::with_capacity(keys.len()), Vec::new());
        let group = |(row, key)| {
            *numbers.entry(Token::new(key), || {
                first_rows.push(row);
                first_rows.len() - 1
            })
        };
        let of_rows = keys.iter().enumerate().map(group).collect();
        Self { of_rows, first_rows }
    }

    /// The number of groups.
    pub fn count(&self) -> usize {
        self.first_rows.len()
    }
}

/// For each row of the key `columns`, bytes that are equal just when all its keys are.
pub(super) fn joint_keys(columns: &[&Tensor]) -> Strings {
    let mut keys = Strings::default();
    for row in 0..columns[0].rows() {
        keys.push_with(|bytes| columns.iter().for_each(|column| push_key(column, row, bytes)));
    }
    keys
}

/// Nulls are equal to one another, and so are NaNs, and zeros of either sign.
fn push_key(column: &Tensor, row: usize, bytes: &mut Vec<u8>) {
    let bits = |float: f64| if float.is_nan() { u64::MAX } else { (float + 0.0).to_bits() };
    let (mut word, text) = match &column.values {
        _ if column.nulls.get(row) => return bytes.push(0),
        Values::Bool(flags) => (flags[row].into(), &[][..]),
        Values::Int(integers) => (integers[row] as u64, &[][..]),
        Values::F32(floats) => (bits(floats[row].into()), &[][..]),
        Values::F64(floats) => (bits(floats[row]), &[][..]),
        Values::Bytes(strings) => (strings.get(row).len() as u64, strings.get(row)),
    };
    // Leading zeros are left out, since a short key is found without leaving its table's slot.
    let length = (u64::BITS - word.leading_zeros()).div_ceil(8) as u8;
    bytes.push(1 + length);
    for _ in 0..length {
        bytes.push(word as u8);
        word >>= 8;
    }
    bytes.extend_from_slice(text);
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::tensor;

    fn groups(columns: &[&Tensor]) -> Vec<usize> {
        Membership::of(&joint_keys(columns)).of_rows
    }

    #[test]
    fn keys_do_not_run_into_one_another() {
        let first = tensor("string?", json!(["ab", "a", "", null, "ab"]));
        let second = tensor("string?", json!(["c", "bc", null, "", "c"]));
        assert_eq!(groups(&[&first, &second]), [0, 1, 2, 3, 0]);
        assert_eq!(groups(&[&tensor("int64?", json!([0, null, 256, 1, -1]))]), [0, 1, 2, 3, 4]);
    }

    #[test]
    fn floats_are_equal_as_keys_should_be() {
        let floats = Tensor::scalars(vec![0.0, f64::NAN, -0.0, -f64::NAN, 1.0]);
        assert_eq!(groups(&[&floats]), [0, 1, 0, 1, 2]);
    }
}
