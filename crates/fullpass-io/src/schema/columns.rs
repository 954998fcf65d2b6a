//! The raw columns of a schema, whether or not a function reads them.

use std::collections::BTreeSet;

use fullpass_core::Field;
use fullpass_core::graph::input_fields;

use super::Schema;

impl Schema {
    /// Every raw column that can be read, in order of name.
    #[doc(hidden)]
    pub fn fields(&self) -> Vec<Field> {
        let features: Vec<_> = self.features().into_iter().filter_map(|(_, f)| f.ok()).collect();
        input_fields(features.iter().flat_map(|feature| {
            let indices = feature.expr.sparse().into_iter().flat_map(|sparse| &sparse.indices);
            [feature.expr.node()].into_iter().chain(indices)
        }))
    }

    /// The columns whose integers are declared to stand for categories.
    #[doc(hidden)]
    pub fn categorical_columns(&self) -> BTreeSet<String> {
        let columns = self.declared.columns.iter().filter(|column| column.is_categorical);
        columns.filter_map(|column| column.path.last()).cloned().collect()
    }
}
