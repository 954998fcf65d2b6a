//! What a preprocessing function asked for: its outputs, and the values and vocabularies to keep.

mod file_name;
mod packed;

use std::collections::BTreeMap;

use crate::dataset::Groups;
use crate::graph::{Grain, input_fields, substitute};
use crate::numbering::Numbering;
use crate::ops::math::per_row;
use crate::{DType, Expr, Field, Layout, Node, Output, Result, VocabularyFormat, bail, quoted};

/// A traced preprocessing function, not yet fitted.
#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    pub(crate) outputs: Vec<TracedOutput>,
    pub(crate) values: BTreeMap<String, Node>,
    pub(crate) vocabularies: BTreeMap<String, VocabularyFile>,
    pub(crate) asset_keys: BTreeMap<String, String>,
    pub(crate) filters: Vec<Node>,
    output_names: foldhash::HashSet<String>,
    pub(crate) numbering: Numbering,
}

#[derive(Clone, Debug)]
pub(crate) struct TracedOutput {
    pub name: String,
    pub node: Node,
    layout: Layout,
    ids: Option<[Node; 2]>,
    sparse_sizes: Vec<Option<Node>>,
}

/// A vocabulary that is written beside the transform, for trainers to read.
#[derive(Clone, Debug)]
pub struct VocabularyFile {
    /// A constant list of tokens, in order of id.
    pub tokens: Node,
    /// A constant with a number for each token, or a few that commas join, written before it.
    pub scores: Option<Node>,
    /// How the file is laid out.
    pub format: VocabularyFormat,
}

impl Pipeline {
    /// Adds an output. A constant is repeated in every row, and a sparse column becomes
    /// `name$sparse_values` and one `name$sparse_indices_<axis>` for each axis.
    pub fn output(&mut self, name: &str, expr: &Expr) -> Result<&mut Self> {
        let Some(sparse) = expr.sparse() else {
            return self.add_column(name.to_owned(), expr, Layout::Plain, Vec::new());
        };
        for (axis, indices) in sparse.indices.iter().enumerate() {
            let (column, feature) = (format!("{name}$sparse_indices_{axis}"), name.to_owned());
            let layout = Layout::SparseIndices { feature, axis };
            self.add_column(column, &indices.clone().into(), layout, Vec::new())?;
        }
        let layout = Layout::SparseValues { feature: name.to_owned(), sizes: Vec::new() };
        self.add_column(format!("{name}$sparse_values"), expr, layout, sparse.sizes.clone())
    }

    /// Adds an output that TensorFlow should read as a `RaggedTensor`, whatever its rank.
    pub fn ragged_output(&mut self, name: &str, expr: &Expr) -> Result<&mut Self> {
        self.add_column(name.to_owned(), expr, Layout::Ragged, Vec::new())
    }

    fn add_column(
        &mut self,
        name: String,
        expr: &Expr,
        layout: Layout,
        sparse_sizes: Vec<Option<Node>>,
    ) -> Result<&mut Self> {
        if !self.output_names.insert(name.clone()) {
            bail!(Graph, "two outputs are named '{name}'");
        }
        let mut grains = self.outputs.iter().map(|output| output.node.grain());
        grains.find(|&grain| grain != Grain::Any).unwrap_or(Grain::Any).with(expr.grain())?;
        let ids = expr.ids().map(|ids| [ids.min.clone(), ids.max.clone()]);
        let node = per_row(expr)?.node().clone();
        self.outputs.push(TracedOutput { name, node, layout, ids, sparse_sizes });
        Ok(self)
    }

    /// Drops the rows in which `condition` is false or null, from the fit and from every dataset
    /// that is transformed. A row that is served alone is never dropped. A condition on groups
    /// drops all the rows of a group.
    ///
    /// Analyzers and groups within `condition` see the rows that earlier filters keep. Everywhere
    /// else they see those that all the filters keep.
    pub fn filter(&mut self, condition: &Expr) -> Result<&mut Self> {
        let condition = Groups::for_rows(condition)?.node().clone();
        check_condition(&condition)?;
        self.filters.push(condition);
        Ok(self)
    }

    /// Keeps a constant, such as an analyzer's result, under `name` in the fitted transform.
    pub fn value(&mut self, name: &str, constant: &Expr) -> Result<&mut Self> {
        if !constant.is_constant() {
            bail!(Graph, "the value '{name}' differs from row to row; return it as an output");
        }
        if constant.needs_dataset() {
            bail!(Graph, "the value '{name}' is never saved, so it cannot be kept under a name");
        }
        let kept = self.values.entry(name.to_owned()).or_insert_with(|| constant.node().clone());
        if kept.id() != constant.id() {
            bail!(Graph, "two different values are named '{name}'");
        }
        Ok(self)
    }

    /// Keeps a list of tokens under `name`, and writes it as a text file of that name.
    pub fn vocabulary(&mut self, name: &str, tokens: &Expr) -> Result<&mut Self> {
        let (tokens, format) = (tokens.node().clone(), VocabularyFormat::Text);
        self.vocabulary_file(name, VocabularyFile { tokens, scores: None, format })
    }

    /// [`vocabulary`](Self::vocabulary), with a choice of what the file holds.
    #[doc(hidden)]
    pub fn vocabulary_file(&mut self, name: &str, file: VocabularyFile) -> Result<&mut Self> {
        file.check(name)?;
        let identity =
            |f: &VocabularyFile| (f.tokens.id(), f.scores.as_ref().map(Node::id), f.format);
        let new = identity(&file);
        if self.vocabularies.insert(name.to_owned(), file).is_some_and(|old| identity(&old) != new)
        {
            bail!(Graph, "two different vocabularies are named '{name}'");
        }
        Ok(self)
    }

    /// Lets the vocabulary file called `file_name` be found under `key` as well.
    #[doc(hidden)]
    pub fn asset_key(&mut self, key: &str, file_name: &str) -> &mut Self {
        self.asset_keys.insert(key.to_owned(), file_name.to_owned());
        self
    }

    /// The raw columns that fitting or transforming reads, by name.
    pub fn inputs(&self) -> Vec<Field> {
        input_fields(&self.roots())
    }

    /// Every node that must be known before the pipeline is fitted.
    pub(crate) fn roots(&self) -> Vec<Node> {
        self.clone().roots_mut().map(|node| node.clone()).collect()
    }

    /// The [roots](Self::roots) in the order in which they are fitted, each with the filters that
    /// come before it: every filter alone, and then all the rest.
    pub(crate) fn stages(&self) -> impl Iterator<Item = (&[Node], Vec<Node>)> {
        let mut rest = self.roots();
        let filters = rest.split_off(rest.len() - self.filters.len());
        let stages = filters.into_iter().map(|filter| vec![filter]).chain([rest]);
        stages.enumerate().map(|(at, roots)| (&self.filters[..at], roots))
    }

    /// Replaces some nodes, and rebuilds all that depends on them.
    pub(crate) fn substitute(&mut self, replace: impl FnMut(&Node) -> Option<Node>) -> Result<()> {
        let rebuilt = substitute(&self.roots(), replace)?;
        self.roots_mut().zip(rebuilt).for_each(|(root, new)| *root = new);
        Ok(())
    }

    fn roots_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        let outputs = self.outputs.iter_mut().flat_map(|output| {
            let facts = output.ids.iter_mut().flatten();
            [&mut output.node]
                .into_iter()
                .chain(facts)
                .chain(output.sparse_sizes.iter_mut().flatten())
        });
        let learned = self.numbering.learned.iter_mut().map(|learned| &mut learned.tokens);
        let outputs = outputs.chain(learned);
        let files = self.vocabularies.values_mut();
        let files = files.flat_map(|file| [&mut file.tokens].into_iter().chain(&mut file.scores));
        outputs.chain(self.values.values_mut()).chain(files).chain(&mut self.filters)
    }
}

/// Refuses what cannot be the condition of a filter.
pub(crate) fn check_condition(node: &Node) -> Result<()> {
    let (ty, is_of_rows) = (node.ty(), !node.is_constant() && !node.grain().is_grouped());
    if ty.dtype != DType::Bool || ty.values_per_row() != Some(1) || !is_of_rows {
        bail!(Graph, "the condition of a filter must be one bool for each row, not {ty}");
    }
    Ok(())
}

impl TracedOutput {
    /// The output as far as it is known: ids and sizes that await a pass are left out.
    pub fn describe(&self) -> Result<Output> {
        let mut layout = self.layout.clone();
        if let Layout::SparseValues { sizes, .. } = &mut layout {
            for size in &self.sparse_sizes {
                let size = size.as_ref().map(|size| size.as_dim("a sparse size")).transpose()?;
                sizes.push(size.and_then(|size| size.size()));
            }
        }
        let ids = match &self.ids {
            Some([min, max]) => min.as_integer("an id")?.zip(max.as_integer("an id")?),
            None => None,
        };
        let field = Field::new(&self.name, self.node.ty().clone());
        Ok(Output { field, ids: ids.map(Into::into), layout })
    }
}

impl VocabularyFile {
    /// The name of the file that holds the vocabulary called `name`.
    pub fn file_name(&self, name: &str) -> String {
        match self.format {
            VocabularyFormat::Text => name.to_owned(),
            VocabularyFormat::TfrecordGzip => format!("{name}.tfrecord.gz"),
        }
    }

    pub(crate) fn check(&self, name: &str) -> Result<()> {
        let faults =
            [name, &self.file_name(name)].map(|name| file_name::fault(name, cfg!(windows)));
        if let Some(fault) = faults.into_iter().flatten().next() {
            bail!(Graph, "{} cannot name a vocabulary, since {fault}", quoted(name.as_bytes()));
        }
        if self.tokens.needs_dataset() || self.scores.as_ref().is_some_and(Node::needs_dataset) {
            bail!(Graph, "vocabulary '{name}' is never saved, so it cannot be kept under a name");
        }
        let is_list = |node: &Node| node.is_constant() && node.ty().rank() == 1;
        let (tokens, dtype) = (&self.tokens, self.tokens.dtype());
        let is_scores = |scores: &Node| {
            let is_table = scores.ty().rank() == 2 && !scores.ty().is_ragged();
            (is_list(scores) || (is_table && scores.is_constant())) && scores.dtype().is_numeric()
        };
        if !is_list(tokens) || !(dtype.is_text() || dtype.is_integer()) {
            bail!(Graph, "vocabulary '{name}' must be a constant list of strings or integers");
        }
        let length = |node: &Node| node.value().map(|value| value.shape.count(1));
        let differs =
            |scores: &Node| length(scores).zip(length(tokens)).is_some_and(|(a, b)| a != b);
        if self.scores.as_ref().is_some_and(|scores| !is_scores(scores) || differs(scores)) {
            bail!(Graph, "vocabulary '{name}' must have one number for each token");
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::literal;

    #[test]
    fn names_are_unique_and_cannot_leave_the_folder() {
        let (mut pipeline, tokens) = (Pipeline::default(), literal(json!(["a"])));
        pipeline.output("x", &tokens).unwrap().vocabulary("v", &tokens).unwrap();
        assert!(pipeline.vocabulary("v", &tokens).is_ok());
        assert!(pipeline.vocabulary("v", &literal(json!(["b"]))).is_err());
        assert!(pipeline.output("x", &tokens).is_err());
        for name in ["", "..", "../v", "a\\b", "c:v"] {
            assert!(pipeline.vocabulary(name, &tokens).is_err(), "{name}");
        }
    }
}
