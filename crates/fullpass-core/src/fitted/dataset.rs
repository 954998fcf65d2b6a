//! Outputs that need a whole dataset, and the filters that drop some of its rows.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{FittedTransform, Parts};
use crate::dataset::{GroupFold, Query};
use crate::graph::{Grain, Kernel, Level, Operator, input_fields, inputs_first_within, kernel};
use crate::pipeline::check_condition;
use crate::{DType, Dim, Error, Field, Node, Program, Result, Type, bail, error};

impl FittedTransform {
    /// Fails if an output needs a whole dataset, so that `what`, which works row by row, cannot
    /// give it. Filters do not count, since they never drop a row that is served.
    #[doc(hidden)]
    pub fn require_row_wise(&self, what: &str) -> Result<()> {
        self.0.first_dataset_output.map_or(Ok(()), |at| Err(self.0.parts.refusal(at, what)))
    }

    /// Whether a dataset gives just what each of its rows would give alone.
    #[doc(hidden)]
    pub fn is_row_for_row(&self) -> bool {
        self.0.first_dataset_output.is_none() && self.filters().is_empty()
    }

    /// Whether the outputs have one row for each group.
    #[doc(hidden)]
    pub fn is_grouped(&self) -> bool {
        self.0.parts.nodes.iter().any(|node| node.grain().is_grouped())
    }

    /// The conditions that a row of a dataset must meet, in order.
    #[doc(hidden)]
    pub fn filters(&self) -> &[Node] {
        &self.0.parts.filters
    }

    /// The raw columns that transforming a dataset reads, in order of name: the
    /// [inputs](Self::inputs), and those that only filters need.
    #[doc(hidden)]
    pub fn dataset_inputs(&self) -> Vec<Field> {
        input_fields(self.0.parts.nodes.iter().chain(self.filters()))
    }

    /// What the transform asks of a dataset.
    #[doc(hidden)]
    pub fn query(&self) -> Query {
        Query { filters: self.filters().to_vec(), columns: self.0.parts.nodes.clone() }
    }

    /// The transform of the one dataset on which `query`, which is its own, took all its steps.
    #[doc(hidden)]
    pub fn answering(&self, query: Query) -> Result<Self> {
        for (output, node) in self.outputs().iter().zip(&query.columns) {
            let Field { name, ty } = &output.field;
            if node.ty() != ty && node.ty().with_nullable(true) != *ty {
                bail!(Data, "output '{name}' was fitted as {ty}, but here it is {}", node.ty());
            }
        }
        let Query { filters, columns: nodes } = query;
        Self::compile(Parts { nodes, filters, ..self.0.parts.clone() })
    }
}

impl Parts {
    /// Checks what a saved file could get wrong, and what only a finished fit shows.
    pub(super) fn check_dataset_use(&self) -> Result<()> {
        Grain::of(&self.nodes)?;
        self.filters.iter().try_for_each(check_condition)?;
        match self.outputs.iter().find(|output| output.field.ty.dims.contains(&Dim::Fitted)) {
            Some(output) => bail!(
                Graph,
                "the shape of output '{}' would differ from one dataset to the next; give it a \
                 size that is fitted or fixed",
                output.field.name
            ),
            None => Ok(()),
        }
    }

    /// A program that fails whenever it runs, for the output `at` needs a dataset.
    pub(super) fn refusing_program(&self, at: usize) -> Result<Program> {
        let message = self.refusal(at, "a single row or batch").to_string();
        Program::compile(&[Node::apply(Arc::new(Refuse { message }), &[])?])
    }

    fn refusal(&self, at: usize, what: &str) -> Error {
        refusal(&self.outputs[at].field.name, &self.nodes[at], what)
    }
}

/// Says why `what` cannot give the output `name`, whose `node` needs a dataset.
pub(super) fn refusal(name: &str, node: &Node, what: &str) -> Error {
    let is_cause = |node: &Node| node.is_per_dataset() || GroupFold::of(node).is_some();
    let behind = inputs_first_within([node], |node| node.needs_dataset() && !is_cause(node));
    let cause = behind.into_iter().find(|node| is_cause(node)).unwrap_or(node);
    let reason = match cause {
        _ if node.grain().is_grouped() => "it has one row for each group",
        cause if cause.is_per_dataset() => "it uses a per_dataset value",
        _ => "it uses the other rows of its group",
    };
    let error = error!(
        Usage,
        "output '{name}' needs a whole dataset, since {reason}, so {what} cannot give it; \
             transform a table or files instead"
    );
    error.traced_at(cause.origin())
}

#[derive(Debug, Serialize, Deserialize)]
struct Refuse {
    message: String,
}

#[typetag::serde(name = "refuse")]
impl Operator for Refuse {
    fn output_type(&self, _: &[Node]) -> Result<Type> {
        Ok(Type::scalar(DType::Bool))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let message = self.message.clone();
        kernel(move |_, _| bail!(Usage, "{message}"))
    }

    fn level(&self, _: &[Node]) -> Level {
        Level::Row
    }
}
