//! Decoding one feature of serialized records.

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::tf_example::decode::{Column, Place};
use crate::{Dim, Field, Result, Type, bail, error};

/// The values of the message at `position` in each row of what `find_features` gives.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct ParseFeature {
    pub position: usize,
    pub feature: Field,
}

#[typetag::serde(name = "parse_feature")]
impl Operator for ParseFeature {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [found] = operands(inputs)?;
        let has_position = matches!(found.ty().dims[..], [Dim::Fixed(n)] if self.position < n);
        if !found.dtype().is_text() || !has_position {
            bail!(Graph, "{} holds no feature at position {}", found.ty(), self.position);
        }
        let Field { name, ty } = &self.feature;
        if Place::of(&self.feature).is_err() || ty.dims.contains(&Dim::Fitted) {
            bail!(Graph, "feature '{name}': a tf.Example cannot hold {ty}");
        }
        Ok(ty.clone())
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let (position, feature) = (self.position, self.feature.clone());
        kernel(move |inputs, out| {
            let (found, mut column) = (inputs[0], Column::new(&feature, std::mem::take(out))?);
            let parsed = found.shape.lists(0).enumerate().try_for_each(|(row, messages)| {
                let at = messages.start + position;
                let message = (!found.nulls.get(at)).then(|| found.strings().get(at));
                // The type was declared, so this is no mismatch that a wider guess could mend.
                column.push_row(message, row).map_err(|cause| {
                    error!(Data, "feature '{}': {}", feature.name, cause.message()).at_row(row)
                })
            });
            *out = column.tensor;
            parsed
        })
    }

    fn marks_absent_rows(&self) -> bool {
        true
    }
}
