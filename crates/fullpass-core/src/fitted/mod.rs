//! A pipeline with every analyzer replaced by its result: a pure function of one row.

mod checksum;
mod dataset;
mod features;
mod inverse;
mod lineage;
mod passthrough;
mod row;
mod saved;
mod training;
mod transformed_row;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use lineage::UnknownTokens;
pub use row::{RowTransformer, check_absent};
pub use saved::ASSETS_FOLDER;
pub use transformed_row::{ListRef, TransformedRow, ValueRef};

use crate::explain::{Explanation, PassSummary, per_dataset_work};
use crate::graph::{Grain, input_fields, inputs_first};
use crate::numbering::Learned;
use crate::ops::external;
use crate::{
    Field, Node, Output, Pipeline, Program, Result, Value, VocabularyFile, bail, error, no_such,
};

/// What a transform remembers of the data that it was fitted on.
#[derive(Clone, Debug, Default)]
pub struct RawSchema {
    /// The name of every raw column, used or not, so that none is taken for a misspelling.
    pub columns: BTreeSet<String>,
    /// The schema as `schema.pbtxt` holds it.
    pub text: String,
}

/// A fitted transform. It is immutable, and cheap to clone and to share between threads.
#[derive(Clone)]
pub struct FittedTransform(Arc<Compiled>);

struct Compiled {
    parts: Parts,
    inputs: Vec<Field>,
    program: Program,
    /// The first output that needs a whole dataset. If there is one, the program only says so.
    first_dataset_output: Option<usize>,
    /// For each raw column, its place among the program's inputs if it is read.
    input_positions: foldhash::HashMap<String, Option<usize>>,
    /// The fitted pipeline, if it has a training form as well. It is never saved.
    with_both: Option<Pipeline>,
}

/// All that is saved.
#[derive(Clone)]
struct Parts {
    outputs: Vec<Output>,
    /// The node of each output.
    nodes: Vec<Node>,
    filters: Vec<Node>,
    values: BTreeMap<String, Node>,
    vocabularies: BTreeMap<String, VocabularyFile>,
    asset_keys: BTreeMap<String, String>,
    learned: Vec<Learned>,
    passes: Vec<PassSummary>,
    raw_schema: RawSchema,
}

impl FittedTransform {
    pub(crate) fn new(
        pipeline: Pipeline,
        passes: Vec<PassSummary>,
        raw_schema: RawSchema,
    ) -> Result<Self> {
        let outputs =
            pipeline.outputs.iter().map(|output| output.describe()).collect::<Result<_>>()?;
        let nodes = pipeline.outputs.into_iter().map(|output| output.node).collect();
        let Pipeline { values, vocabularies, asset_keys, filters, .. } = pipeline;
        Self::compile(Parts {
            outputs,
            nodes,
            filters,
            values,
            vocabularies,
            asset_keys,
            learned: pipeline.numbering.learned,
            passes,
            raw_schema,
        })
    }

    fn compile(parts: Parts) -> Result<Self> {
        parts.vocabularies.iter().try_for_each(|(name, file)| file.check(name))?;
        parts.check_dataset_use()?;
        let first_dataset_output = parts.nodes.iter().position(Node::needs_dataset);
        let program = match first_dataset_output {
            Some(at) => parts.refusing_program(at)?,
            None => Program::compile(&parts.nodes)?,
        };
        let inputs = input_fields(&parts.nodes);
        let unread = parts.raw_schema.columns.iter().map(|name| (name.clone(), None));
        let read = inputs.iter().zip(0..).map(|(field, at)| (field.name.clone(), Some(at)));
        let input_positions = unread.chain(read).collect();
        Ok(Self(Arc::new(Compiled {
            parts,
            inputs,
            program,
            first_dataset_output,
            input_positions,
            with_both: None,
        })))
    }

    /// The raw columns that the transform reads, in order of name.
    pub fn inputs(&self) -> &[Field] {
        &self.0.inputs
    }

    /// The transformed columns, in the order in which the function returned them.
    pub fn outputs(&self) -> &[Output] {
        &self.0.parts.outputs
    }

    /// The program that computes the outputs from the inputs. It drops no row, and fails unless the
    /// transform [works row by row](Self::require_row_wise).
    #[doc(hidden)]
    pub fn program(&self) -> &Program {
        &self.0.program
    }

    /// What the transform remembers of the data that it was fitted on.
    #[doc(hidden)]
    pub fn raw_schema(&self) -> &RawSchema {
        &self.0.parts.raw_schema
    }

    /// The values that were given names, in order of name.
    pub fn values(&self) -> impl Iterator<Item = (&str, Value<'_>)> {
        self.0.parts.values.iter().map(|(name, node)| (name.as_str(), plain(node)))
    }

    /// The vocabularies that were given names, in order of name.
    #[doc(hidden)]
    pub fn vocabularies(&self) -> &BTreeMap<String, VocabularyFile> {
        &self.0.parts.vocabularies
    }

    pub(crate) fn learned(&self) -> &[Learned] {
        &self.0.parts.learned
    }

    /// The node of each output.
    #[doc(hidden)]
    pub fn output_nodes(&self) -> &[Node] {
        &self.0.parts.nodes
    }

    pub(crate) fn value_nodes(&self) -> &BTreeMap<String, Node> {
        &self.0.parts.values
    }

    /// The name of a vocabulary file for each key that finds it: its own name, and any other.
    #[doc(hidden)]
    pub fn asset_map(&self) -> BTreeMap<String, String> {
        let own =
            self.vocabularies().iter().map(|(name, file)| (name.clone(), file.file_name(name)));
        own.chain(self.0.parts.asset_keys.clone()).collect()
    }

    /// The tokens of the vocabulary called `name`, in order of id.
    pub fn vocabulary(&self, name: &str) -> Result<Vec<Value<'_>>> {
        let names = || self.vocabularies().keys().map(String::as_str);
        let file_name = self.asset_map().remove(name);
        let mut files = self.vocabularies().iter();
        let found = files.find(|(name, file)| Some(file.file_name(name)) == file_name);
        match found.map(|(_, file)| plain(&file.tokens)) {
            Some(Value::List(tokens)) => Ok(tokens),
            _ => bail!(Usage, "{}", no_such("vocabulary", name, names())),
        }
    }

    /// The same transform, less the outputs and filters that need any of the raw columns `inputs`.
    pub fn without(&self, inputs: &[&str]) -> Result<Self> {
        let known = &self.0.input_positions;
        if let Some(name) = inputs.iter().find(|&&name| !known.contains_key(name)) {
            if self.outputs().iter().any(|output| output.feature() == *name) {
                bail!(Usage, "'{name}' is an output; to drop it, name a raw column that it needs");
            }
            let names: BTreeSet<&str> = known.keys().map(String::as_str).collect();
            bail!(Usage, "{}", no_such("input", name, names));
        }
        let mut parts = self.0.parts.clone();
        let mut dependent = foldhash::HashSet::default();
        for node in inputs_first(parts.nodes.iter().chain(&parts.filters)) {
            let is_dropped = node.input_name().is_some_and(|name| inputs.contains(&name));
            if is_dropped || node.inputs().iter().any(|input| dependent.contains(&input.id())) {
                dependent.insert(node.id());
            }
        }
        // The columns of a sparse output stay or go together.
        let columns = || parts.outputs.iter().zip(&parts.nodes);
        let dropped = columns().filter(|(_, node)| dependent.contains(&node.id()));
        let dropped: BTreeSet<&str> = dropped.map(|(output, _)| output.feature()).collect();
        let kept = columns().filter(|(output, _)| !dropped.contains(output.feature()));
        (parts.outputs, parts.nodes) =
            kept.map(|(output, node)| (output.clone(), node.clone())).unzip();
        parts.filters.retain(|filter| !dependent.contains(&filter.id()));
        // Constants alone would no longer have a row for each group.
        if parts.outputs.is_empty() || Grain::of(&parts.nodes)?.is_grouped() != self.is_grouped() {
            return Err(error!(Usage, "every output needs '{}'", inputs.join("' or '")));
        }
        Self::compile(parts)
    }

    /// Fails if the transform was loaded, and calls Python functions that have not been bound.
    #[doc(hidden)]
    pub fn require_functions(&self) -> Result<()> {
        external::require_bound(&[self.output_nodes(), self.filters()].concat())
    }

    /// Whether it calls the user's own code, which may take any time.
    #[doc(hidden)]
    pub fn calls_functions(&self) -> bool {
        external::calls(&[self.output_nodes(), self.filters()].concat()).next().is_some()
    }

    /// Takes the Python functions that were not saved from a new trace of the same function.
    #[doc(hidden)]
    pub fn bind_functions(&self, traced: &Pipeline) -> Result<()> {
        external::bind(&[self.output_nodes(), self.filters()].concat(), &traced.roots())
    }

    /// Describes the fit and what it found.
    pub fn explain(&self) -> Explanation {
        let Parts { passes, outputs, nodes, filters, .. } = &self.0.parts;
        Explanation {
            passes: passes.clone(),
            per_dataset: per_dataset_work(filters, nodes),
            inputs: self.dataset_inputs(),
            outputs: outputs.clone(),
        }
    }
}

pub(crate) fn plain(constant: &Node) -> Value<'_> {
    constant.value().map_or(Value::Null, |value| value.row(constant.dtype(), 0))
}
