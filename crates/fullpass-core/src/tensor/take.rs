//! Picking out rows and elements by position.

use super::Tensor;

impl Tensor {
    /// The rows at `positions`, in that order.
    #[doc(hidden)]
    pub fn take_rows(&self, positions: &[usize]) -> Self {
        let mut taken = Self::default();
        taken.reset_like(self);
        taken.pick_rows(self, positions);
        taken
    }

    /// Appends the rows at `positions` of `source`, which has the same type.
    pub(crate) fn pick_rows(&mut self, source: &Self, positions: &[usize]) {
        if source.shape.rank() == 0 {
            self.shape.rows += positions.len();
            self.take_elements(source, positions);
        } else {
            for run in positions.chunk_by(|&row, &next| next == row + 1) {
                self.extend_rows(source, run[0]..run[0] + run.len());
            }
        }
    }

    /// Appends the elements of `source` at `positions`, nulls included.
    pub(crate) fn take_elements(&mut self, source: &Self, positions: &[usize]) {
        if !source.nulls.flags().is_empty() {
            let places = (self.values.len()..).zip(positions);
            let nulls = places.filter(|&(_, &position)| source.nulls.get(position));
            nulls.for_each(|(place, _)| self.nulls.set(place));
        }
        self.values.take_from(&source.values, positions.iter().copied());
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::testing::{rows, tensor};

    #[test]
    fn rows_keep_their_nulls_and_lengths() {
        for (ty, data) in [
            ("string?", json!(["a", null, "c"])),
            ("int64[*]?", json!([[1, null], null, []])),
            ("float32[2]?", json!([[1.5, null], null, [2.5, 3.5]])),
        ] {
            let taken = tensor(ty, data.clone()).take_rows(&[1, 2, 0, 0]);
            assert_eq!(rows(&taken, ty), json!([data[1], data[2], data[0], data[0]]));
        }
    }
}
