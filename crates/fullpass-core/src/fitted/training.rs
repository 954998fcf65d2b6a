//! The two forms of a fit: one for the rows that it was fitted on, and one for all others.

use std::sync::Arc;

use super::dataset::refusal;
use super::{FittedTransform, RawSchema};
use crate::explain::PassSummary;
use crate::graph::{inputs_first, inputs_first_within};
use crate::ops::training::sides;
use crate::{DType, Node, Pipeline, Result};

impl Pipeline {
    /// This pipeline as it will be saved and served.
    pub(crate) fn for_serving(self) -> Result<Self> {
        self.with_side(|[_, serving]| serving)
    }

    /// The steps that each served row will take, as far as that is known before the fit. Fails as
    /// [`FittedTransform::require_row_wise`] would.
    #[doc(hidden)]
    pub fn served_steps(&self, what: &str) -> Result<Vec<Node>> {
        let outputs = self.clone().for_serving()?.outputs;
        if let Some(output) = outputs.iter().find(|output| output.node.needs_dataset()) {
            return Err(refusal(&output.name, &output.node, what));
        }
        // Once such a flag is known, one side of a choice is dropped.
        let awaits_fit = |x: &Node| x.dtype() == DType::Bool && x.is_constant() && x.depth() > 0;
        let is_kept = |node: &Node| !node.is_constant() && !node.inputs().iter().any(awaits_fit);
        let steps = inputs_first_within(outputs.iter().map(|output| &output.node), is_kept);
        Ok(steps.into_iter().filter(|node| is_kept(node)).cloned().collect())
    }

    fn has_two_forms(&self) -> bool {
        inputs_first(&self.roots()).into_iter().any(|node| sides(node).is_some())
    }

    fn with_side(mut self, side: impl Fn(&[Node; 2]) -> &Node) -> Result<Self> {
        // A side may have sides of its own.
        while self.has_two_forms() {
            self.substitute(|node| sides(node).map(&side).cloned())?;
        }
        Ok(self)
    }
}

impl FittedTransform {
    /// The serving form of a `pipeline` that has been fitted, which remembers the training form.
    pub(crate) fn in_both_forms(
        pipeline: Pipeline,
        passes: Vec<PassSummary>,
        raw_schema: RawSchema,
    ) -> Result<Self> {
        let with_both = pipeline.has_two_forms().then(|| pipeline.clone());
        let mut serving = Self::new(pipeline.for_serving()?, passes, raw_schema)?;
        Arc::get_mut(&mut serving.0).expect("a new transform is not shared").with_both = with_both;
        Ok(serving)
    }

    /// The transform for the very rows that this one was fitted on. It differs only in that
    /// target encodings are out of fold.
    ///
    /// Only the result of a fit has this form. One that was loaded, or made from another, gives
    /// itself.
    pub fn training_form(&self) -> Result<Self> {
        let Some(pipeline) = self.0.with_both.clone() else { return Ok(self.clone()) };
        let (pipeline, parts) = (pipeline.with_side(|[training, _]| training)?, &self.0.parts);
        Self::new(pipeline, parts.passes.clone(), parts.raw_schema.clone())
    }
}
