//! A value that differs between the rows that were fitted on and all others.

use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, NodeKind, Operator, kernel, operands};
use crate::ops::elementwise;
use crate::{Expr, Result, Type, bail};

/// `training` for the rows of the fit, and so for every analyzer, and `serving` for all others.
///
/// A fitted transform keeps one side or the other, so this operator is never saved.
pub(crate) fn in_training(training: &Expr, serving: &Expr) -> Result<Expr> {
    Expr::apply(InTraining, &[training, serving])
}

/// The training and the serving side of `node`, if it is the result of [`in_training`].
pub(crate) fn sides(node: &Node) -> Option<&[Node; 2]> {
    match node.kind() {
        NodeKind::Apply(operator) if operator.typetag_name() == InTraining.typetag_name() => {
            node.inputs().try_into().ok()
        }
        _ => None,
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct InTraining;

#[typetag::serde(name = "in_training")]
impl Operator for InTraining {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [training, serving] = operands(inputs)?;
        if training.dtype() != serving.dtype() || training.level() != serving.level() {
            bail!(Graph, "training cannot see {} for {}", training.ty(), serving.ty());
        }
        elementwise::output_type(training.dtype(), inputs)
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        kernel(|inputs, out| {
            out.extend_items(inputs[0], 0, 0..inputs[0].rows());
            Ok(())
        })
    }
}
