//! The representations that a schema implies for the features it gives none.

use std::collections::HashSet;

use super::declarations::{Column, Declarations, Partition, Representation, SparseFeature};

impl Declarations {
    /// The representations that the schema spells out, then the implied ones that they leave over.
    pub fn all_representations(&self) -> Vec<(String, Representation)> {
        let sparse_features = self.sparse_features.iter().filter(|feature| feature.is_in_use);
        let sparse_parts: HashSet<&String> =
            sparse_features.clone().flat_map(|f| f.indices.iter().chain([&f.values])).collect();
        let columns =
            self.columns.iter().filter(|c| c.is_in_use && !sparse_parts.contains(&c.path[0]));
        let implied = (sparse_features.map(|feature| (feature.name.clone(), self.sparse(feature))))
            .chain(columns.map(|column| (column.path.join("."), self.plain(column))));

        let sources = self.representations.iter().flat_map(|(_, how)| how.sources());
        let sources: HashSet<String> = sources.map(|path| path.join(".")).collect();
        let left_over = implied.filter(|(name, _)| !sources.contains(name));
        let (all, mut names) =
            (self.representations.iter().cloned().chain(left_over), HashSet::new());
        all.filter(|(name, _)| names.insert(name.clone())).collect()
    }

    fn plain(&self, column: &Column) -> Representation {
        match (&column.path[..], &column.shape) {
            ([name], Some(shape)) => {
                Representation::Dense { column: name.clone(), shape: shape.clone(), default: None }
            }
            ([name], None) if !self.lists_are_ragged => {
                Representation::VarLen { column: name.clone() }
            }
            (path, _) => Representation::Ragged {
                path: path.to_vec(),
                partitions: Vec::new(),
                has_int32_splits: false,
            },
        }
    }

    fn sparse(&self, feature: &SparseFeature) -> Representation {
        let mut sizes = Vec::new();
        for index in &feature.indices {
            let column = self.columns.iter().find(|column| column.path == [index.as_str()]);
            sizes.push(match column.and_then(|column| column.domain) {
                None => None,
                Some([Some(0), Some(max @ -1..)]) => Some(max.saturating_add(1) as usize),
                Some(_) => {
                    let reason =
                        format!("the int_domain of index '{index}' needs min: 0 and a max");
                    return Representation::Invalid(reason);
                }
            });
        }
        let (values, indices) = (feature.values.clone(), feature.indices.clone());
        Representation::Sparse { values, indices, sizes }
    }
}

impl Representation {
    /// The paths of the columns that are read: the values, and then any indices or lengths.
    pub fn sources(&self) -> Vec<Vec<String>> {
        match self {
            Self::Dense { column, .. } | Self::VarLen { column } => vec![vec![column.clone()]],
            Self::Sparse { values, indices, .. } => {
                [values].into_iter().chain(indices).map(|name| vec![name.clone()]).collect()
            }
            Self::Ragged { path, partitions, .. } => {
                let parent = &path[..path.len().saturating_sub(1)];
                let lengths = partitions.iter().filter_map(|partition| match partition {
                    Partition::RowLengths(name) => {
                        Some([parent, std::slice::from_ref(name)].concat())
                    }
                    Partition::Uniform(_) => None,
                });
                [path.clone()].into_iter().chain(lengths).collect()
            }
            Self::Invalid(_) => Vec::new(),
        }
    }
}
