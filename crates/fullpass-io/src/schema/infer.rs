//! Schemas from what the data shows.

use std::collections::HashSet;

use fullpass_core::{DType, Dim, Field, Type};

use super::Schema;
use super::message::{Content, Entry, Message};
use super::spelling::{self, Draft};
use crate::{ColumnSurvey, Nesting, Survey};

#[doc(hidden)]
impl Schema {
    /// The native schema of the surveyed data: every column has its own type and may be null.
    pub fn infer(survey: &Survey) -> Self {
        let mut draft = Draft::default();
        survey.columns.iter().for_each(|column| add_native(&mut draft, column));
        draft.finish()
    }

    /// The schema that TFX would infer once the surveyed data had become tf.Examples.
    pub fn infer_as_tfx(survey: &Survey) -> Self {
        let mut draft = Draft::default();
        for column in &survey.columns {
            let dtype = match column.dtype {
                Some(DType::Timestamp) => DType::Int64,
                dtype => dtype.unwrap_or(DType::Bytes),
            };
            let feature = spelling::feature(&column.name, dtype);
            let mut presence = match column.present {
                1.. if column.present == survey.rows => spelling::always_present(),
                _ => Message::default(),
            };
            presence.push("min_count", Content::word(column.present.min(1)));
            let lengths = match &column.nesting {
                Nesting::Scalar => (column.present > 0).then_some((1, 1)),
                Nesting::Feature => column.lengths,
                Nesting::Lists(sizes) if sizes.len() == 1 => {
                    sizes[0].map(|size| (size, size)).or(column.lengths)
                }
                Nesting::Lists(sizes) if sizes[..] == [None, None] => {
                    draft.add_sequence(&column.name, feature.with("presence", presence));
                    continue;
                }
                // A tf.Example has no such feature, so TFX has no opinion.
                Nesting::Lists(_) | Nesting::Unsupported(_) => {
                    add_native(&mut draft, column);
                    continue;
                }
            };
            let length = match lengths {
                Some((min @ 1.., max)) if min == max && column.present == survey.rows => {
                    Some(("shape", spelling::shape(&[min])))
                }
                Some((min @ 1.., max)) if min == max => {
                    Some(("value_count", spelling::bounds(min, max)))
                }
                Some((1.., _)) => Some(("value_count", Message::of("min", Content::word(1)))),
                _ => None,
            };
            let mut feature = feature.with("presence", presence);
            if let Some((name, length)) = length {
                feature.push(name, length);
            }
            draft.features.push(feature);
        }
        draft.finish()
    }

    /// This schema without the promise of at most one value, wherever `survey` shows it broken.
    pub fn widen_lists(&self, survey: &Survey) -> Self {
        let longer = survey.columns.iter().filter(|column| is_longer_than_one(column));
        let longer: HashSet<&str> = longer.map(|column| column.name.as_str()).collect();
        let scalars =
            self.declared.columns.iter().filter(|c| c.shape.is_none() && c.axes.is_empty());
        let broken: HashSet<&str> = scalars
            .filter_map(|column| match &column.path[..] {
                [name] => longer.get(name.as_str()).copied(),
                _ => None,
            })
            .collect();

        let (mut message, mut exact) = (self.message.clone(), self.exact.clone());
        for entry in message.entries.iter_mut().filter(|entry| entry.name == "feature") {
            if let Content::Message(feature) = &mut entry.content
                && let Ok(Some(name)) = feature.get("name", Entry::text)
                && broken.contains(name.as_str())
            {
                feature.entries.retain(|entry| !entry.name.starts_with("value_count"));
                exact.entry(name).and_modify(|ty| ty.dims = vec![Dim::Ragged]);
            }
        }
        Self { exact, unsupported: self.unsupported.clone(), ..Self::built(message) }
    }
}

fn is_longer_than_one(column: &ColumnSurvey) -> bool {
    column.lengths.is_some_and(|(_, max)| max > 1)
}

fn add_native(draft: &mut Draft, column: &ColumnSurvey) {
    let dims = match &column.nesting {
        Nesting::Feature if is_longer_than_one(column) => vec![Dim::Ragged],
        Nesting::Scalar | Nesting::Feature => Vec::new(),
        Nesting::Lists(sizes) => sizes.iter().map(|n| n.map_or(Dim::Ragged, Dim::Fixed)).collect(),
        Nesting::Unsupported(what) => {
            return draft.unsupported.push((column.name.clone(), what.clone()));
        }
    };
    let dtype = column.native_dtype().unwrap_or(DType::String);
    draft.add_field(Field::new(&column.name, Type::new(dtype, dims).with_nullable(true)));
}

#[cfg(test)]
mod tests {
    use super::super::features::tests::described;
    use super::*;

    fn survey() -> Survey {
        let column = |name: &str, dtype, nesting, present, lengths| ColumnSurvey {
            name: name.to_owned(),
            dtype,
            nesting,
            present,
            lengths,
            ..ColumnSurvey::default()
        };
        let columns = vec![
            column("one", Some(DType::Int64), Nesting::Feature, 4, Some((1, 1))),
            column("pair", Some(DType::Float32), Nesting::Feature, 4, Some((2, 2))),
            column("some", Some(DType::Float64), Nesting::Scalar, 3, None),
            column("many", Some(DType::Bytes), Nesting::Feature, 4, Some((1, 5))),
            column("never", None, Nesting::Scalar, 0, None),
            column("steps", Some(DType::Int64), Nesting::Lists(vec![None, None]), 2, Some((0, 3))),
            column("grid", Some(DType::Int8), Nesting::Lists(vec![None, Some(2)]), 4, None),
        ];
        Survey { rows: 4, is_guess: false, columns }
    }

    #[test]
    fn native_columns_are_exact_and_nullable() {
        let schema = Schema::infer(&survey());
        let expected = [
            "one: VarLen int64?",
            "pair: VarLen float32[*]?",
            "some: VarLen float64?",
            "many: VarLen bytes[*]?",
            "never: VarLen string?",
            "grid: Ragged int8[*, 2]?",
            "steps: Ragged int64[*, *]?",
        ];
        assert_eq!(described(&schema), expected);
        let nearest = described(&Schema::parse(&schema.to_text()).unwrap());
        assert_eq!(nearest[2], "some: VarLen float32?");
        assert_eq!(nearest[5..], ["grid: Ragged int64[*, 2]", "steps: Ragged int64[*, *]"]);
    }

    #[test]
    fn tfx_gives_a_shape_only_to_what_never_varies() {
        let mut survey = survey();
        survey.columns.truncate(5);
        let expected = "
            feature { name: 'one' type: INT presence { min_fraction: 1.0 min_count: 1 }
                      shape { dim { size: 1 } } }
            feature { name: 'pair' type: FLOAT presence { min_fraction: 1.0 min_count: 1 }
                      shape { dim { size: 2 } } }
            feature { name: 'some' type: FLOAT presence { min_count: 1 }
                      value_count { min: 1 max: 1 } }
            feature { name: 'many' type: BYTES presence { min_fraction: 1.0 min_count: 1 }
                      value_count { min: 1 } }
            feature { name: 'never' type: BYTES presence { min_count: 0 } }";
        assert_eq!(Schema::infer_as_tfx(&survey), Schema::parse(expected).unwrap());
    }

    #[test]
    fn beside_a_feature_list_every_feature_is_represented() {
        let mut survey = survey();
        survey.columns.retain(|column| ["one", "never", "steps"].contains(&column.name.as_str()));
        let expected = "
            feature { name: 'one' type: INT presence { min_fraction: 1.0 min_count: 1 }
                      shape { dim { size: 1 } } }
            feature { name: 'never' type: BYTES presence { min_count: 0 } }
            feature { name: '##SEQUENCE##' type: STRUCT struct_domain {
                      feature { name: 'steps' type: INT presence { min_count: 1 } } } }
            tensor_representation_group { key: '' value { tensor_representation [
                { key: 'one' value { dense_tensor {
                    column_name: 'one' shape { dim { size: 1 } } } } },
                { key: 'never' value { varlen_sparse_tensor { column_name: 'never' } } },
                { key: 'steps' value { ragged_tensor {
                    feature_path { step: ['##SEQUENCE##', 'steps'] } } } }] } }";
        assert_eq!(Schema::infer_as_tfx(&survey), Schema::parse(expected).unwrap());
    }

    #[test]
    fn an_unsupported_column_fails_alone() {
        let mut survey = survey();
        survey.columns[0].nesting = Nesting::Unsupported("a map".to_owned());
        for schema in [Schema::infer(&survey), Schema::infer_as_tfx(&survey)] {
            let mut features = described(&schema);
            assert!(features.pop().unwrap().starts_with("column 'one': cannot be read: a map"));
            assert!(features.iter().all(|feature| !feature.starts_with("column")));
        }
    }

    #[test]
    fn widens_only_the_scalars_that_are_too_short() {
        let text = "feature { name: 'one' type: INT value_count { max: 1 } }
                    feature { name: 'many' type: BYTES value_count { min: 1 max: 1 } }
                    feature { name: 'pair' type: FLOAT shape {} }";
        let widened = Schema::parse(text).unwrap().widen_lists(&survey());
        let expected = ["one: VarLen int64?", "many: VarLen bytes[*]", "pair: Dense float32?"];
        assert_eq!(described(&widened), expected);
        assert_eq!(widened.widen_lists(&survey()), widened);

        let exact = Schema::from_fields(vec![Field::new("many", "string?".parse().unwrap())]);
        assert_eq!(described(&exact.widen_lists(&survey())), ["many: VarLen string[*]?"]);
    }
}
