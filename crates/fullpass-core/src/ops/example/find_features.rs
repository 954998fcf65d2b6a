//! Finding features in serialized records.

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::tf_example::decode::Place;
use crate::tf_example::example::Example;
use crate::{DType, Dim, Error, Field, Result, Type, bail};

/// For each of `features`, the record's Feature or FeatureList message, or null if it has none.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct FindFeatures {
    pub features: Vec<Field>,
}

#[typetag::serde(name = "find_features")]
impl Operator for FindFeatures {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [records] = operands(inputs)?;
        if !records.dtype().is_text() || records.ty().values_per_row() != Some(1) {
            bail!(Graph, "parse_example needs one record of bytes a row, not {}", records.ty());
        }
        Ok(Type::new(DType::Bytes, [Dim::Fixed(self.features.len())]).with_nullable(true))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let wanted = self.features.iter().map(|field| Ok((field.name.clone(), Place::of(field)?)));
        let wanted = wanted.collect::<Result<Vec<_>>>()?;
        kernel(move |inputs, out| {
            let mut example = Example::default();
            let ids = wanted.iter().map(|(name, place)| (example.mention(name, *place), *place));
            let ids: Vec<_> = ids.collect();
            for (row, record) in inputs[0].strings().iter().enumerate() {
                let record = if inputs[0].nulls.get(row) { &[] } else { record };
                example.read(record).map_err(|malformed| Error::from(malformed).at_row(row))?;
                for &(id, place) in &ids {
                    match example.message(id, place) {
                        Some(message) => out.strings_mut().push(message),
                        None => out.push_null(),
                    }
                }
            }
            Ok(())
        })
    }
}
