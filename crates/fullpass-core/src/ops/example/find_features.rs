//! Finding features in serialized records.

use std::cell::RefCell;
use std::ops::Range;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::tf_example::decode::Place;
use crate::tf_example::example::{Section, for_each_feature};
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
        let mut wanted: HashMap<Box<[u8]>, Vec<(Section, usize)>> = HashMap::default();
        for (position, field) in self.features.iter().enumerate() {
            let section = Section::of(Place::of(field)?);
            wanted.entry(field.name.as_bytes().into()).or_default().push((section, position));
        }
        let count = self.features.len();
        kernel(move |inputs, out| {
            FOUND.with_borrow_mut(|found| {
                for (row, record) in inputs[0].strings().iter().enumerate() {
                    let record = if inputs[0].nulls.get(row) { &[] } else { record };
                    found.clear();
                    found.resize(count, None);
                    let read = for_each_feature(record, |section, name, message| {
                        let places = wanted.get(name).into_iter().flatten();
                        for &(_, position) in places.filter(|(own, _)| *own == section) {
                            found[position] = Some(range_in(record, message));
                        }
                        Ok(())
                    });
                    read.map_err(|error: Error| error.at_row(row))?;
                    found.drain(..).for_each(|message| match message {
                        Some(range) => out.strings_mut().push(&record[range]),
                        None => out.push_null(),
                    });
                }
                Ok(())
            })
        })
    }
}

thread_local! {
    /// Where in one record each wanted message is.
    static FOUND: RefCell<Vec<Option<Range<usize>>>> = RefCell::default();
}

fn range_in(record: &[u8], message: &[u8]) -> Range<usize> {
    let start = message.first().and_then(|first| record.element_offset(first)).unwrap_or(0);
    start..start + message.len()
}
