//! The saved form of a node, which names its inputs by their positions among those before it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Analyzer, Level, Node, NodeKind, Operator, Origin};
use crate::{Dim, Field, Result, Tensor, Type, bail, error};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum SavedNode {
    Input(Field),
    Constant {
        #[serde(rename = "type")]
        ty: Type,
        /// Where its bytes start and end in the file of constants.
        bytes: [usize; 2],
    },
    Apply {
        operator: Arc<dyn Operator>,
        inputs: Vec<usize>,
        origin: Option<Origin>,
    },
    PerDataset {
        analyzer: Arc<dyn Analyzer>,
        output: usize,
        inputs: Vec<usize>,
        origin: Option<Origin>,
    },
}

impl SavedNode {
    /// The saved form of `node`, whose bytes, if it is a constant, are added to `constants`.
    pub fn of(
        node: &Node,
        position: impl Fn(&Node) -> usize,
        constants: &mut Vec<u8>,
    ) -> Result<Self> {
        match node.kind() {
            NodeKind::Input(name) => Ok(Self::Input(Field::new(name, node.ty().clone()))),
            NodeKind::Constant(value) => {
                let start = constants.len();
                value.encode_constant(node.ty(), constants);
                Ok(Self::Constant { ty: node.ty().clone(), bytes: [start, constants.len()] })
            }
            NodeKind::Apply(operator) => Ok(Self::Apply {
                operator: operator.clone(),
                inputs: node.inputs().iter().map(position).collect(),
                origin: node.origin().cloned(),
            }),
            NodeKind::Analyze(analysis) if analysis.is_per_dataset => Ok(Self::PerDataset {
                analyzer: analysis.analyzer.clone(),
                output: analysis.output,
                inputs: node.inputs().iter().map(position).collect(),
                origin: node.origin().cloned(),
            }),
            NodeKind::Analyze(_) => bail!(Internal, "{node:?} has not been fitted"),
        }
    }

    pub fn restore(self, nodes: &[Node], constants: &[u8]) -> Result<Node> {
        match self {
            Self::Input(field) if field.ty.dims.contains(&Dim::Fitted) => {
                bail!(Data, "input '{}' has no known shape", field.name)
            }
            Self::Input(field) => Node::input(&field),
            Self::Constant { ty, bytes: [start, end] } => match constants.get(start..end) {
                Some(bytes) => {
                    let value = Tensor::decode_constant(&ty, bytes)?;
                    check_lists(&value, constants.len())?;
                    Node::constant(ty.dtype, value)
                }
                None => bail!(Data, "a constant lies outside the file of constants"),
            },
            Self::Apply { operator, inputs, origin } => {
                let inputs = all_earlier(nodes, &inputs)?;
                // Tracing has folded these. To do so now would let a few bytes ask for any work.
                let are_known = inputs.iter().all(|input| input.value().is_some());
                if are_known && operator.level(&inputs) == Level::Constant {
                    bail!(Data, "{} is applied to constants alone", operator.typetag_name());
                }
                Origin::scope(origin, || Node::apply(operator, &inputs))
            }
            Self::PerDataset { analyzer, output, inputs, origin } => Origin::scope(origin, || {
                Node::analyze_per_dataset(analyzer, &all_earlier(nodes, &inputs)?, output)
            }),
        }
    }
}

/// Empty lists take no bytes when they are saved, but they do as plain values.
fn check_lists(constant: &Tensor, saved_bytes: usize) -> Result<()> {
    const ALWAYS_ALLOWED: usize = 1 << 16;
    let mut items: usize = 1;
    for axis in &constant.shape.axes {
        let ragged = axis.offsets().last().copied();
        items = ragged.unwrap_or(items.saturating_mul(axis.size().unwrap_or(0)));
        if items > saved_bytes.max(ALWAYS_ALLOWED) {
            bail!(Data, "a constant of {items} empty lists is past the limit");
        }
    }
    Ok(())
}

pub fn earlier(nodes: &[Node], position: usize) -> Result<Node> {
    nodes.get(position).cloned().ok_or_else(|| error!(Data, "there is no node {position}"))
}

pub fn all_earlier(nodes: &[Node], positions: &[usize]) -> Result<Vec<Node>> {
    positions.iter().map(|&position| earlier(nodes, position)).collect()
}
