//! The contract of a primitive that maps one row to one row.

use std::fmt::Debug;

use super::{Expr, Level, Node, Property};
use crate::dataset::GroupFold;
use crate::numbering::Mark;
use crate::ops::external::External;
use crate::{Result, Tensor, Type, bail};

/// An operator made ready for its inputs' types and constants.
///
/// It is given the inputs and an output that has been reset to its type and number of rows, and
/// it appends the lengths of ragged axes and the elements. A constant input has one row. An error
/// names its row with [`Error::at_row`](crate::Error::at_row); the caller adds the rest.
/// One that can append far more than it is given must keep to the output's [`Room`](crate::Room).
pub type Kernel = Box<dyn Fn(&[&Tensor], &mut Tensor) -> Result<()> + Send + Sync>;

/// Boxes a closure as a [`Kernel`].
pub fn kernel(
    run: impl Fn(&[&Tensor], &mut Tensor) -> Result<()> + Send + Sync + 'static,
) -> Result<Kernel> {
    Ok(Box::new(run))
}

/// A primitive whose every output row depends only on the same row of its inputs.
///
/// Its serialized form, under the name given to `#[typetag::serde]`, is both what a node's hash
/// covers and what a saved transform holds.
#[typetag::serde(tag = "name")]
pub trait Operator: Debug + Send + Sync {
    /// Checks the inputs and gives the output's type.
    ///
    /// This runs while tracing, again after each pass, and again on loading, so it must refuse
    /// whatever the kernel cannot take and accept a [`Dim::Fitted`](crate::Dim::Fitted).
    fn output_type(&self, inputs: &[Node]) -> Result<Type>;

    /// Prepares to run. Every input of constant level has its value by now.
    fn kernel(&self, inputs: &[Node], output: &Type) -> Result<Kernel>;

    /// An existing node that always equals the output, such as the input of an idle cast.
    fn shortcut(&self, _inputs: &[Node], _output: &Type) -> Option<Node> {
        None
    }

    /// The values of the input at `at` for which the output is `y`, given the other `inputs`, or
    /// `None` if several would do. `y` may be of a wider dtype than the output.
    fn inverse(&self, _inputs: &[Expr], _at: usize, _y: &Expr) -> Result<Option<Expr>> {
        Ok(None)
    }

    /// Two simpler functions of `inputs`, if the first input decides which the output equals.
    fn pieces(&self, _inputs: &[Expr]) -> Result<Option<[Expr; 2]>> {
        Ok(None)
    }

    /// The part that the operator plays, if it is one that others ask about.
    fn property(&self) -> Option<Property> {
        None
    }

    /// What the output varies with.
    fn level(&self, inputs: &[Node]) -> Level {
        inputs.iter().map(Node::level).max().unwrap_or(Level::Constant)
    }

    /// This operator, if it only marks a part of a vocabulary.
    fn as_mark(&self) -> Option<&Mark> {
        None
    }

    /// To be raised whenever the kernel comes to give other bits, which retires cached states.
    fn version(&self) -> u32 {
        1
    }

    /// Whether the kernel sets [`Tensor::absent`] itself. Otherwise an empty list that was
    /// computed from a missing value is marked as missing.
    fn marks_absent_rows(&self) -> bool {
        false
    }

    /// This operator, if it reduces the rows of each group, and so stands for a scan of the data.
    fn as_group_fold(&self) -> Option<&GroupFold> {
        None
    }

    /// This operator, if it calls the user's own code.
    fn as_external(&self) -> Option<&External> {
        None
    }
}

/// The inputs of a primitive that takes exactly `N`.
pub fn operands<const N: usize>(inputs: &[Node]) -> Result<&[Node; N]> {
    match inputs.try_into() {
        Ok(inputs) => Ok(inputs),
        Err(_) => bail!(Graph, "expected {N} inputs, found {}", inputs.len()),
    }
}

/// Whether any of `inputs` may hold a null.
pub fn any_nullable(inputs: &[Node]) -> bool {
    inputs.iter().any(|input| input.ty().nullable)
}
