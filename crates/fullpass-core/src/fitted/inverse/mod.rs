//! The transform that takes some outputs back to the raw values behind them.

mod obstacle;
mod solver;
mod varying;

use std::collections::BTreeMap;

use super::{FittedTransform, RawSchema};
use crate::graph::inputs_first;
use crate::ops::math::cast;
use crate::{DType, Error, ErrorKind, Expr, Field, Node, Pipeline, Result, bail, no_such};
use obstacle::Obstacle;

/// The raw columns that are at hand, each as what gives its values.
type Given = BTreeMap<String, Node>;

impl FittedTransform {
    /// A transform from `outputs`, or from predictions of them, to the raw values that give them.
    /// Its inputs and its outputs both have the names of `outputs`.
    ///
    /// A step that involves another column, as scaling for each key does, is undone if that column
    /// is among the raw columns `given`, or if one of `outputs` passes it through. An id that is
    /// out of vocabulary becomes null, and a filled gap stays filled. The error names the step
    /// that blocks each output that cannot be undone.
    pub fn inverse(&self, outputs: &[&str], given: &[&str]) -> Result<Self> {
        if outputs.is_empty() {
            bail!(Usage, "there is no output to undo");
        }
        let nodes =
            outputs.iter().map(|name| self.output_node(name)).collect::<Result<Vec<_>>>()?;
        let values = outputs.iter().zip(&nodes).map(|(name, node)| prediction(name, node));
        let values = values.collect::<Result<Vec<_>>>()?;

        let mut at_hand = Given::new();
        for field in self.inputs() {
            if given.contains(&&*field.name) && !outputs.contains(&&*field.name) {
                at_hand.insert(field.name.clone(), Node::input(field)?);
            }
        }
        for (node, value) in nodes.iter().zip(&values) {
            if let Ok((raw, undone)) = undo(node, value, &Given::new())
                && let (Some(name), true) = (raw.input_name(), undone.id() == value.id())
                && raw.dtype().storage() == value.dtype().storage()
            {
                at_hand.entry(name.to_owned()).or_insert(cast(value, raw.dtype())?.node().clone());
            }
        }

        let (mut pipeline, mut problems) = (Pipeline::default(), Vec::new());
        for ((name, node), value) in outputs.iter().zip(nodes).zip(&values) {
            match undo(node, value, &at_hand) {
                Ok((raw, undone)) if raw.dtype().is_numeric() && raw.dtype() != DType::Float32 => {
                    pipeline.output(name, &undone)?;
                }
                Ok((raw, undone)) => drop(pipeline.output(name, &cast(&undone, raw.dtype())?)?),
                Err(obstacle) => problems.push(format!("cannot undo '{name}': {obstacle}")),
            }
        }
        if !problems.is_empty() {
            return Err(Error::new(ErrorKind::Usage, problems.join("\n")));
        }
        Self::new(pipeline, Vec::new(), RawSchema::default())
    }

    fn output_node(&self, name: &str) -> Result<&Node> {
        let names = || self.outputs().iter().map(|output| output.field.name.as_str());
        match names().position(|known| known == name) {
            Some(at) => Ok(&self.0.parts.nodes[at]),
            None => bail!(Usage, "{}", no_such("output", name, names())),
        }
    }
}

/// The column that holds values for the output `node`, as wide as any that a model may give.
fn prediction(name: &str, node: &Node) -> Result<Expr> {
    let dtype = match node.dtype() {
        dtype if dtype.is_float() => DType::Float64,
        dtype if dtype.is_integer() => DType::Int64,
        dtype => dtype,
    };
    Expr::input(&Field::new(name, node.ty().with_dtype(dtype).with_nullable(true)))
}

/// The first raw column that `output` can be solved for, and its values if the output is `value`.
fn undo<'a>(output: &'a Node, value: &Expr, given: &Given) -> Result<(&'a Node, Expr), Obstacle> {
    let mut columns = inputs_first([output]);
    columns.retain(|node| node.input_name().is_some());
    columns.sort_by_key(|column| column.input_name().is_some_and(|name| given.contains_key(name)));
    let mut obstacles = Vec::new();
    for column in columns {
        match solver::solve(output, value, column, given) {
            Ok(undone) => return Ok((column, undone)),
            Err(obstacle) => obstacles.push(obstacle),
        }
    }
    // A column that the user can supply is more worth telling of than a step that cannot be undone.
    let best = obstacles.into_iter().min_by_key(|obstacle| !matches!(obstacle, Obstacle::Needs(_)));
    Err(best.unwrap_or(Obstacle::Constant))
}
