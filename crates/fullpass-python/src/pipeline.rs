//! What a trace collects.

use fullpass_core::{Pipeline, VocabularyFile};
use pyo3::prelude::*;

use crate::error::raising;
use crate::expr::to_expr;
use crate::functions::to_options;

/// The outputs, named values and vocabularies of the function being traced.
#[pyclass(name = "Pipeline", module = "fullpass._native")]
#[derive(Default)]
pub struct PyPipeline(pub Pipeline);

#[pymethods]
impl PyPipeline {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn output(&mut self, name: &str, column: &Bound<'_, PyAny>, ragged: bool) -> PyResult<()> {
        let add = if ragged { Pipeline::ragged_output } else { Pipeline::output };
        raising(column.py(), || add(&mut self.0, name, &to_expr(column)?).map(drop))
    }

    fn value(&mut self, name: &str, constant: &Bound<'_, PyAny>) -> PyResult<()> {
        raising(constant.py(), || self.0.value(name, &to_expr(constant)?).map(drop))
    }

    fn filter(&mut self, condition: &Bound<'_, PyAny>) -> PyResult<()> {
        raising(condition.py(), || self.0.filter(&to_expr(condition)?).map(drop))
    }

    fn asset_key(&mut self, key: &str, file_name: &str) {
        self.0.asset_key(key, file_name);
    }

    fn vocabulary(
        &mut self,
        name: &str,
        tokens: &Bound<'_, PyAny>,
        scores: Option<&Bound<'_, PyAny>>,
        format: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let node = |object| to_expr(object).map(|expr| expr.node().clone());
        raising(tokens.py(), || {
            let (tokens, scores) = (node(tokens)?, scores.map(node).transpose()?);
            let file = VocabularyFile { tokens, scores, format: to_options(format)? };
            self.0.vocabulary_file(name, file).map(drop)
        })
    }
}
