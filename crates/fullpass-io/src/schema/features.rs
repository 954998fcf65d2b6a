//! The `inputs` of a preprocessing function: which tensors a schema describes, and their graphs.

use std::collections::HashMap;

use fullpass_core::ops::{math, shape, sparse};
use fullpass_core::{DType, Dim, Expr, Field, Result, Type, bail, error, no_such};

use super::Schema;
use super::declarations::{Column, Partition, Representation};

/// One entry of a preprocessing function's `inputs`.
#[derive(Clone, Debug)]
pub struct Feature {
    /// The value, computed from raw columns.
    pub expr: Expr,
    /// What TensorFlow would hand over.
    pub kind: FeatureKind,
}

/// The kind of TensorFlow tensor that a feature stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FeatureKind {
    /// A `tf.Tensor`.
    Dense,
    /// A left-aligned `tf.SparseTensor`: a list, or a nullable scalar for a list of at most one.
    VarLen,
    /// A `tf.SparseTensor` whose indices are columns of their own.
    Sparse,
    /// A `tf.RaggedTensor`: nested lists, or a nullable scalar for a list of at most one.
    Ragged,
}

impl Schema {
    /// Every input by name. One that cannot be read is an error only for a function that uses it.
    #[doc(hidden)]
    pub fn features(&self) -> Vec<(String, Result<Feature>)> {
        let representations = self.declared.all_representations();
        let columns = RawColumns::new(self, &representations);
        let readable = representations.iter().map(|(name, how)| (name, columns.feature(how)));
        let unreadable = self.unsupported.iter().map(|(name, what)| {
            (name, Err(error!(Schema, "cannot be read: {what}; convert it or leave it out")))
        });
        let all = readable.chain(unreadable);
        all.map(|(name, feature)| (name.clone(), feature.map_err(|e| e.in_column(name)))).collect()
    }
}

/// The graph's inputs. Each has one type, which serves every representation that reads it.
struct RawColumns<'a> {
    schema: &'a Schema,
    by_path: HashMap<&'a [String], &'a Column>,
    /// The columns read as dense: their sizes, and whether a default stands in for them.
    dense: HashMap<&'a str, (&'a [usize], bool)>,
}

impl<'a> RawColumns<'a> {
    fn new(schema: &'a Schema, representations: &'a [(String, Representation)]) -> Self {
        let mut dense = HashMap::new();
        for (_, representation) in representations {
            if let Representation::Dense { column, shape, default } = representation {
                dense.entry(column.as_str()).or_insert((&shape[..], false)).1 |= default.is_some();
            }
        }
        let by_path = schema.declared.columns.iter().map(|c| (&c.path[..], c)).collect();
        Self { schema, by_path, dense }
    }

    fn feature(&self, representation: &Representation) -> Result<Feature> {
        let sources = representation.sources();
        let sources = sources.iter().map(|path| self.input(path)).collect::<Result<Vec<_>>>()?;
        let (expr, kind) = match representation {
            Representation::Dense { shape, default, .. } => {
                let mut x = sources[0].clone();
                if let Some(default) = default {
                    x = math::fill_missing(&x, &Expr::constant(default.clone(), x.dtype())?)?;
                }
                if x.ty().dims != fixed(shape) {
                    let sizes = shape.iter().map(|&size| integer(size));
                    x = shape::reshape(&x, &sizes.collect::<Result<Vec<_>>>()?)?;
                }
                (x, FeatureKind::Dense)
            }
            Representation::VarLen { .. } => {
                let x = list_or_optional(&sources[0])?;
                let kind =
                    if x.ty().rank() > 1 { FeatureKind::Ragged } else { FeatureKind::VarLen };
                (x, kind)
            }
            Representation::Sparse { sizes, .. } => {
                (scattered(&sources, sizes)?, FeatureKind::Sparse)
            }
            Representation::Ragged { partitions, .. } if partitions.is_empty() => {
                (list_or_optional(&sources[0])?, FeatureKind::Ragged)
            }
            Representation::Ragged { partitions, .. } => {
                (partitioned(&sources, partitions)?, FeatureKind::Ragged)
            }
            Representation::Invalid(reason) => bail!(Schema, "{reason}"),
        };
        Ok(Feature { expr, kind })
    }

    fn input(&self, path: &[String]) -> Result<Expr> {
        let Some(column) = self.by_path.get(path) else {
            let known: Vec<_> =
                self.schema.declared.columns.iter().map(|c| c.path.join(".")).collect();
            bail!(Schema, "{}", no_such("feature", &path.join("."), known.iter().map(|n| &**n)));
        };
        let name = match path {
            [name] => name,
            [_, name] if !self.by_path.contains_key(&path[1..]) => name,
            [_, name] => bail!(Schema, "'{name}' is both a feature and a feature list; rename one"),
            _ => bail!(Schema, "a struct within a struct cannot be read"),
        };
        let ty = match (self.schema.exact.get(name), column.dtype) {
            (Some(exact), _) => exact.clone(),
            (None, Some(dtype)) => self.declared_type(column, dtype),
            (None, None) => bail!(Schema, "give feature '{name}' a type: BYTES, INT or FLOAT"),
        };
        Expr::input(&Field::new(name, ty))
    }

    fn declared_type(&self, column: &Column, dtype: DType) -> Type {
        if column.path.len() > 1 {
            return Type::new(dtype, [Dim::Ragged; 2]);
        }
        match self.dense.get(column.path[0].as_str()) {
            Some(&(sizes, has_default)) => {
                let nullable = has_default || (column.shape.is_some() && !column.is_required);
                Type::new(dtype, fixed(sizes)).with_nullable(nullable)
            }
            None => Type::new(dtype, column.axes.clone()).with_nullable(column.axes.is_empty()),
        }
    }
}

fn fixed(sizes: &[usize]) -> Vec<Dim> {
    sizes.iter().copied().map(Dim::Fixed).collect()
}

fn integer(size: usize) -> Result<Expr> {
    Expr::literal(i64::try_from(size).unwrap_or(i64::MAX))
}

/// A raw column as lists. One that is also read as dense lists its values in row-major order.
fn list(x: &Expr) -> Result<Expr> {
    match x.ty().rank() {
        _ if x.ty().is_ragged() => Ok(x.clone()),
        0 | 1 => shape::as_list(x),
        _ => shape::as_list(&shape::flatten(x, 0, -1)?),
    }
}

fn list_or_optional(x: &Expr) -> Result<Expr> {
    if x.ty().rank() == 0 && x.ty().nullable { Ok(x.clone()) } else { list(x) }
}

/// `sources` are the values and then the indices along each axis.
fn scattered(sources: &[Expr], sizes: &[Option<usize>]) -> Result<Expr> {
    let lists = sources.iter().map(list).collect::<Result<Vec<_>>>()?;
    let sizes = sizes.iter().map(|size| size.map(integer).transpose());
    let indices: Vec<&Expr> = lists[1..].iter().collect();
    sparse::sparse(&lists[0], &indices, &sizes.collect::<Result<Vec<_>>>()?)
}

/// `sources` are the values and then the lengths of each partition that has some.
fn partitioned(sources: &[Expr], partitions: &[Partition]) -> Result<Expr> {
    let (mut x, mut next_lengths) = (list(&sources[0])?, sources.len());
    // The axis to cut is the innermost of the raw column: in a feature list, each step.
    let axis = x.ty().rank() - 1;
    for partition in partitions.iter().rev() {
        x = match partition {
            Partition::Uniform(size) => {
                shape::reshape_axes(&x, axis..axis + 1, &[Expr::literal(-1)?, integer(*size)?])?
            }
            Partition::RowLengths(_) => {
                next_lengths -= 1;
                let items = if axis == 0 { x } else { shape::flatten(&x, 0, axis as i64)? };
                shape::partition(&items, &list(&sources[next_lengths])?)?
            }
        };
    }
    Ok(x)
}

#[cfg(test)]
pub(super) mod tests {
    use fullpass_core::{Program, Tensor, Value, Workspace};

    use super::*;

    /// Each feature's name, kind and type, or its error.
    pub fn described(schema: &Schema) -> Vec<String> {
        let describe = |(name, feature): (String, Result<Feature>)| match feature {
            Ok(Feature { expr, kind }) => format!("{name}: {kind:?} {}", expr.ty()),
            Err(error) => error.to_string(),
        };
        schema.features().into_iter().map(describe).collect()
    }

    fn schema(features: &str, representations: &[(&str, &str)]) -> Schema {
        let entry = |(key, value): &(&str, &str)| {
            format!("tensor_representation {{ key: '{key}' value {{ {value} }} }}")
        };
        let group: String = representations.iter().map(entry).collect();
        let text = format!("{features} tensor_representation_group {{ value {{ {group} }} }}");
        Schema::parse(&text).unwrap()
    }

    /// Feature `name` of a record whose raw columns are `row`.
    fn evaluate(schema: &Schema, name: &str, row: &[(&str, Value<'_>)]) -> Result<String> {
        let feature = schema.features().into_iter().find(|(other, _)| other == name).unwrap().1?;
        let program = Program::compile(&[feature.expr.node().clone()])?;
        let column = |field: &Field| {
            let value = row.iter().find(|(name, _)| *name == field.name).map(|(_, value)| value);
            Tensor::from_rows(&field.ty, [value.unwrap_or(&Value::Null)])
        };
        let inputs = program.inputs().iter().map(column).collect::<Result<Vec<_>>>()?;
        let mut workspace = Workspace::default();
        let output = program.run(&mut workspace, 1, |index| &inputs[index])?.next().unwrap();
        Ok(output.row(feature.expr.dtype(), 0).to_string())
    }

    #[test]
    fn a_feature_is_dense_only_if_it_has_a_shape() {
        let features = "
            feature { name: 'grid' type: INT shape { dim [{ size: 2 }, { size: 3 }] }
                      presence { min_fraction: 1 } }
            feature { name: 'maybe' type: 3 shape {} }
            feature { name: 'single' type: BYTES value_count { min: 1 max: 1 } }
            feature { name: 'pair' type: INT value_count { min: 2 max: 2 } }
            feature { name: 'old' type: INT deprecated: true }
            feature { name: 'soon' type: INT lifecycle_stage: PLANNED }
            feature { name: 'untyped' }
            feature { name: 'S' type: STRUCT struct_domain { feature { name: 'x' type: INT } } }";
        let expected = [
            "grid: Dense int64[2, 3]",
            "maybe: Dense float32?",
            "single: VarLen bytes?",
            "pair: VarLen int64[*]",
            "column 'untyped': give feature 'untyped' a type: BYTES, INT or FLOAT",
            "S.x: Ragged int64[*, *]",
        ];
        assert_eq!(described(&schema(features, &[])), expected);
        let ragged = schema(&format!("{features} represent_variable_length_as_ragged: true"), &[]);
        assert_eq!(described(&ragged)[2..4], ["single: Ragged bytes?", "pair: Ragged int64[*]"]);
    }

    #[test]
    fn one_column_can_be_read_in_several_ways() {
        let schema = schema(
            "feature { name: 'x' type: INT } feature { name: 'rest' type: FLOAT }",
            &[
                (
                    "box",
                    "dense_tensor { column_name: 'x' shape { dim [{ size: 2 }, { size: 1 }] }
                                        default_value { int_value: 9 } }",
                ),
                ("flat", "dense_tensor { column_name: 'x' shape { dim { size: 2 } } }"),
                ("list", "ragged_tensor { feature_path { step: 'x' } }"),
                ("typo", "varlen_sparse_tensor { column_name: 'rst' }"),
            ],
        );
        let expected = [
            "box: Dense int64[2, 1]",
            "flat: Dense int64[2]?",
            "list: Ragged int64[*]?",
            "column 'typo': no feature named 'rst'; did you mean 'rest'?",
            "rest: VarLen float32[*]",
        ];
        assert_eq!(described(&schema), expected);
        let row = [("x", vec![1, 2].into())];
        assert_eq!(evaluate(&schema, "box", &row).unwrap(), "[[1], [2]]");
        assert_eq!(evaluate(&schema, "box", &[]).unwrap(), "[[9], [9]]");
        assert_eq!(evaluate(&schema, "list", &row).unwrap(), "[1, 2]");
    }

    #[test]
    fn partitions_cut_features_and_feature_lists() {
        let columns = "feature { name: 'x' type: INT } feature { name: 'n' type: INT }";
        let cuts = "partition { row_length: 'n' } partition { uniform_row_length: 2 }";
        let tensor = |path| format!("ragged_tensor {{ feature_path {{ step: {path} }} {cuts} }}");

        let flat = schema(columns, &[("r", &tensor("'x'"))]);
        assert_eq!(described(&flat), ["r: Ragged int64[*, *, 2]"]);
        let mut row = [("x", vec![1, 2, 3, 4].into()), ("n", vec![0, 2].into())];
        assert_eq!(evaluate(&flat, "r", &row).unwrap(), "[[], [[1, 2], [3, 4]]]");
        row[1].1 = vec![3].into();
        assert!(evaluate(&flat, "r", &row).is_err());

        let sequence =
            format!("feature {{ name: 'S' type: STRUCT struct_domain {{ {columns} }} }}");
        let nested = schema(&sequence, &[("r", &tensor("['S', 'x']"))]);
        let row =
            [("x", vec![vec![1, 2], vec![3, 4]].into()), ("n", vec![vec![1, 0], vec![1]].into())];
        assert_eq!(evaluate(&nested, "r", &row).unwrap(), "[[[[1, 2]], []], [[[3, 4]]]]");
    }

    #[test]
    fn a_sparse_feature_takes_its_sizes_from_its_indices() {
        let with_domain = |domain| {
            let features = format!(
                "feature {{ name: 'i' type: INT int_domain {{ {domain} }} }}
                 feature {{ name: 'j' type: INT }}
                 feature {{ name: 'v' type: FLOAT value_count {{ max: 1 }} }}
                 sparse_feature {{ name: 's' index_feature [{{ name: 'i' }}, {{ name: 'j' }}]
                                   value_feature {{ name: 'v' }} }}"
            );
            schema(&features, &[])
        };
        let schema = with_domain("min: 0 max: 4");
        assert_eq!(described(&schema), ["s: Sparse float32[*]"]);
        let feature = schema.features().remove(0).1.unwrap();
        let sizes = &feature.expr.sparse().unwrap().sizes;
        assert_eq!(sizes[0].as_ref().unwrap().as_dim("size").unwrap(), Dim::Fixed(5));
        assert!(sizes[1].is_none());
        assert!(described(&with_domain("min: 1 max: 4"))[0].contains("min: 0 and a max"));
    }
}
