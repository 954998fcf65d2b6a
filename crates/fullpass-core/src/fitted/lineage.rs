//! What goes into each output: raw columns, and the vocabularies that they are looked up in.

use foldhash::HashMap;

use super::FittedTransform;
use crate::graph::{NodeId, Property, inputs_first};
use crate::ops::lookup::{Unknown, lookup};
use crate::{Expr, Node, Program, Result, Tensor, Workspace};

impl FittedTransform {
    /// For each output, the raw columns that it is computed from, in order of first use.
    #[doc(hidden)]
    pub fn sources(&self) -> Vec<Vec<String>> {
        let sources = |output| {
            let nodes = inputs_first([output]).into_iter();
            nodes.filter_map(Node::input_name).map(str::to_owned).collect()
        };
        self.0.parts.nodes.iter().map(sources).collect()
    }
}

/// Counts the tokens that a transform's vocabularies and tables lack.
pub struct UnknownTokens {
    lookups: Vec<Lookup>,
    /// For each output, the positions of the lookups behind it.
    of_outputs: Vec<Vec<usize>>,
    /// Gives the ids that are not outputs of the transform.
    program: Program,
}

struct Lookup {
    /// The number of tokens that it has.
    size: u64,
    /// The position of its ids among the outputs and then the program's.
    ids: usize,
}

impl UnknownTokens {
    /// For the lookups of a transform that works row by row.
    pub fn of(transform: &FittedTransform) -> Result<Self> {
        let outputs = &transform.0.parts.nodes;
        let (mut lookups, mut computed) = (Vec::new(), Vec::new());
        let mut positions: HashMap<NodeId, usize> = HashMap::default();
        for node in inputs_first(outputs) {
            let (Some(Property::LooksUp(unknown)), [tokens, keys]) =
                (Property::of(node), node.inputs())
            else {
                continue;
            };
            let size = keys.fitted_value()?.values.len() as u64;
            // Whether the id of an unknown token lies outside those of the known ones.
            let is_telling = match unknown {
                Unknown::Value(id) => id as u64 >= size,
                Unknown::Buckets(_) => true,
                Unknown::BucketsFrom { first, .. } => u64::from(first) >= size,
            };
            let output = outputs.iter().position(|output| output.id() == node.id());
            let ids = output.filter(|_| is_telling).unwrap_or(outputs.len() + computed.len());
            if ids >= outputs.len() {
                let [tokens, keys] = [tokens, keys].map(|node| Expr::from(node.clone()));
                computed.push(lookup(&tokens, &keys, Unknown::Value(-1))?.node().clone());
            }
            positions.insert(node.id(), lookups.len());
            lookups.push(Lookup { size, ids });
        }
        let behind = |output| {
            let nodes = inputs_first([output]).into_iter();
            nodes.filter_map(|node| positions.get(&node.id()).copied()).collect()
        };
        let of_outputs = outputs.iter().map(behind).collect();
        Ok(Self { lookups, of_outputs, program: Program::compile(&computed)? })
    }

    /// Whether any lookup lies behind the output at this position.
    pub fn concerns(&self, output: usize) -> bool {
        !self.of_outputs[output].is_empty()
    }

    /// For each output, how many tokens were unknown and how many were looked up, in some rows.
    pub fn count<'a>(
        &self,
        rows: usize,
        raw: impl Fn(&str) -> &'a Tensor,
        outputs: &[&Tensor],
    ) -> Result<Vec<[u64; 2]>> {
        // The transform itself has just found room for these steps.
        let mut workspace = Workspace::within(usize::MAX);
        let input = |at: usize| raw(&self.program.inputs()[at].name);
        let computed = self.program.run(&mut workspace, rows, input)?;
        let columns: Vec<&Tensor> = outputs.iter().copied().chain(computed).collect();
        let counts = self.lookups.iter().map(|&Lookup { size, ids }| {
            let ids = columns[ids];
            let present =
                ids.slice::<i64>().iter().enumerate().filter(|&(at, _)| !ids.nulls.get(at));
            present.fold([0, 0], |[unknown, all], (_, &id)| {
                [unknown + u64::from(id as u64 >= size), all + 1]
            })
        });
        let counts: Vec<[u64; 2]> = counts.collect();
        let total =
            |lookups: &Vec<usize>| [0, 1].map(|k| lookups.iter().map(|&at| counts[at][k]).sum());
        Ok(self.of_outputs.iter().map(total).collect())
    }

    /// Roughly the bytes that its own copies of vocabularies occupy.
    pub fn memory(&self) -> usize {
        self.program.memory()
    }
}
