//! A Python preprocessing function, as the engine calls it.

use std::sync::Arc;

use fullpass_core::ops::math::cast;
use fullpass_core::{DType, ErrorKind, Pipeline, Result};
use fullpass_engine::cluster::PackCode;
use fullpass_engine::{Dialect, Inputs, Preprocessing};
use fullpass_io::FeatureKind;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::engine::in_python;
use crate::error::{from_exception, to_exception};
use crate::expr::PyExpr;
use crate::pipeline::PyPipeline;

/// Holds a `fullpass._tracer.Tracer`.
pub struct Tracer {
    tracer: Py<PyAny>,
    dialect: Dialect,
}

impl Tracer {
    pub fn new(tracer: Bound<'_, PyAny>) -> PyResult<Self> {
        let is_tf_style = tracer.getattr("tf_style")?.is_truthy()?;
        let dialect = if is_tf_style { Dialect::TensorFlow } else { Dialect::Native };
        Ok(Self { tracer: tracer.unbind(), dialect })
    }

    pub fn clone_ref(&self, py: Python<'_>) -> Self {
        Self { tracer: self.tracer.clone_ref(py), dialect: self.dialect }
    }

    pub fn object(&self) -> &Py<PyAny> {
        &self.tracer
    }

    fn call(&self, py: Python<'_>, inputs: &Inputs) -> PyResult<Pipeline> {
        let features = inputs.features().iter().map(|(name, feature)| match feature {
            Ok(feature) => {
                let kind = match feature.kind {
                    FeatureKind::Dense => "dense",
                    FeatureKind::VarLen => "var_len",
                    FeatureKind::Sparse => "sparse",
                    FeatureKind::Ragged => "ragged",
                };
                let expr = match (self.dialect, feature.expr.dtype()) {
                    // TensorFlow has no timestamps.
                    (Dialect::TensorFlow, DType::Timestamp) => cast(&feature.expr, DType::Int64)
                        .map_err(|error| to_exception(py, &error))?,
                    _ => feature.expr.clone(),
                };
                (name, PyExpr(expr), kind).into_bound_py_any(py)
            }
            Err(error) => (name, to_exception(py, error), "dense").into_bound_py_any(py),
        });
        let features = features.collect::<PyResult<Vec<_>>>()?;
        let pipeline = self.tracer.bind(py).call_method1("trace", (features,))?;
        Ok(std::mem::take(&mut pipeline.cast::<PyPipeline>()?.try_borrow_mut()?.0))
    }
}

impl Preprocessing for Tracer {
    fn trace(&self, inputs: &Inputs) -> Result<Pipeline> {
        Python::attach(|py| {
            self.call(py, inputs).map_err(|e| from_exception(py, ErrorKind::Graph, e))
        })
    }

    fn dialect(&self) -> Dialect {
        self.dialect
    }

    fn code(&self) -> Option<PackCode> {
        let tracer = Python::attach(|py| self.tracer.clone_ref(py));
        Some(Arc::new(move |runner| {
            in_python(ErrorKind::Graph, |py| {
                let shipping = py.import("fullpass.runners._shipping")?;
                shipping.call_method1("pack", (&tracer, runner))?.extract()
            })
        }))
    }
}
