//! A Python object as an analyzer.

use std::borrow::Cow;
use std::sync::Arc;

use fullpass_core::graph::{Analyzer, AnyAccumulator};
use fullpass_core::tokens::SpillFile;
use fullpass_core::{
    Dim, Error, ErrorKind, Expr, Node, Result, Tensor, Type, Value, Values, bail, error,
};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes};
use serde::{Deserialize, Serialize};

use super::external::{rows_of, sizes};
use super::family;
use crate::error::from_exception;
use crate::value::from_python;

family! { combine(option, object, expr_refs) }

fn combine(declared: Declared, start: Bound<'_, PyAny>, inputs: &[&Expr]) -> Result<Vec<Expr>> {
    if inputs.iter().any(|input| input.sparse().is_some()) {
        bail!(Graph, "{} cannot take a sparse column; make it dense first", declared.analyzer);
    }
    let analyzer = Combine { declared, start: Some(start.unbind()) };
    let inputs: Vec<Node> = inputs.iter().map(|input| input.node().clone()).collect();
    Ok(Node::analyze(Arc::new(analyzer), &inputs)?.into_iter().map(Expr::from).collect())
}

/// What the user says of an analyzer, which is all that its hash can cover.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Declared {
    /// What messages call it.
    analyzer: String,
    /// Tells it from every other analyzer of the trace.
    key: String,
    /// Whether `key` changes whenever the code does.
    is_cacheable: bool,
    outputs: Vec<Type>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Combine {
    declared: Declared,
    /// Makes a `fullpass._combining.State`.
    #[serde(skip)]
    start: Option<Py<PyAny>>,
}

#[typetag::serde(name = "combine")]
impl Analyzer for Combine {
    fn output_types(&self, inputs: &[Node]) -> Result<Vec<Type>> {
        if inputs.iter().all(Node::is_constant) {
            bail!(Graph, "{} must read at least one column", self.declared.analyzer);
        }
        Ok(self.declared.outputs.clone())
    }

    fn accumulator(&self, inputs: &[Node]) -> Result<Box<dyn AnyAccumulator>> {
        let declared = self.declared.clone();
        let Some(start) = &self.start else {
            bail!(Usage, "{} is Python code, and needs its module file", declared.analyzer);
        };
        let state = declared.in_python(|py| start.call0(py))?;
        Ok(Box::new(State { declared, inputs: inputs.to_vec(), state, memory: 0 }))
    }

    fn is_cacheable(&self) -> bool {
        self.declared.is_cacheable
    }

    fn can_be_saved(&self) -> bool {
        false
    }
}

impl Declared {
    fn in_python<T>(&self, work: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T> {
        Python::attach(|py| {
            let note = format!("in the analyzer {}", self.analyzer);
            work(py).map_err(|raised| from_exception(py, ErrorKind::Data, raised).with_note(&note))
        })
    }
}

struct State {
    declared: Declared,
    inputs: Vec<Node>,
    state: Py<PyAny>,
    /// What the latest change of the state reported.
    memory: usize,
}

impl State {
    fn change<A>(&mut self, method: &str, argument: A) -> Result<()>
    where
        A: for<'py> FnOnce(Python<'py>) -> PyResult<Bound<'py, PyAny>>,
    {
        let state = &self.state;
        let change = |py: Python<'_>| state.call_method1(py, method, (argument(py)?,))?.extract(py);
        self.memory = self.declared.in_python(change)?;
        Ok(())
    }
}

impl AnyAccumulator for State {
    fn update_any(&mut self, tensors: &[&Tensor]) -> Result<()> {
        let inputs = self.inputs.clone();
        let Some(whole) = whole_rows(&inputs, tensors) else { return Ok(()) };
        self.change("add", |py| {
            let batches = inputs.iter().zip(&whole).map(|(node, tensor)| {
                Ok((elements(py, node, tensor)?, tensor.rows(), sizes(node.ty())))
            });
            batches.collect::<PyResult<Vec<_>>>()?.into_pyobject(py)
        })
    }

    fn merge_any(&mut self, later: Box<dyn AnyAccumulator>) -> Result<()> {
        let later = (later as Box<dyn std::any::Any>).downcast::<Self>();
        let later = later.map_err(|_| error!(Internal, "merged states of different analyzers"))?;
        self.change("merge", |py| Ok(later.state.into_bound(py)))
    }

    fn to_bytes(&self) -> Result<Vec<u8>> {
        self.declared.in_python(|py| self.state.call_method0(py, "to_bytes")?.extract(py))
    }

    fn merge_bytes(&mut self, later: &[u8]) -> Result<()> {
        self.change("merge_bytes", |py| Ok(PyBytes::new(py, later).into_any()))
    }

    fn finish_any(self: Box<Self>) -> Result<Vec<Tensor>> {
        let Self { declared, state, .. } = *self;
        let results: Vec<Py<PyAny>> =
            declared.in_python(|py| state.call_method0(py, "finish")?.extract(py))?;
        let Declared { analyzer, outputs, .. } = &declared;
        if results.len() != outputs.len() {
            bail!(Data, "{analyzer} gave {} outputs, not {}", results.len(), outputs.len());
        }
        let convert = |(number, (result, ty)): (usize, (Py<PyAny>, &Type))| {
            let tensor = Python::attach(|py| constant(&from_python(result.bind(py))?, ty));
            tensor.map_err(|cause: Error| {
                error!(Data, "output {number} of {analyzer} is not {ty}: {}", cause.message())
            })
        };
        (1..).zip(results.into_iter().zip(outputs)).map(convert).collect()
    }

    fn memory_any(&self) -> usize {
        self.memory
    }

    fn spill_any(&mut self, _: &Arc<SpillFile>) -> Result<()> {
        Ok(())
    }

    fn warning_any(&self) -> Option<String> {
        None
    }
}

/// The batch less the rows with a null in any input, unless no row is left.
fn whole_rows<'a>(inputs: &[Node], tensors: &[&'a Tensor]) -> Option<Vec<Cow<'a, Tensor>>> {
    let pairs = || inputs.iter().zip(tensors.iter().copied());
    let rows = pairs().find(|(node, _)| !node.is_constant())?.1.rows();
    let mut is_whole = vec![true; rows];
    for (node, tensor) in pairs() {
        let with_null = tensor.nulls.positions().map(|at| tensor.shape.row_of_element(at));
        for row in with_null.chain(tensor.absent.positions()) {
            *is_whole.get_mut(row).filter(|_| !node.is_constant())? = false;
        }
    }
    let keep = |(node, tensor): (&Node, &'a Tensor)| {
        if node.is_constant() || !is_whole.contains(&false) {
            return Cow::Borrowed(tensor);
        }
        let mut kept = Tensor::empty(node.ty());
        (0..rows)
            .filter(|&row| is_whole[row])
            .for_each(|row| kept.extend_rows(tensor, row..row + 1));
        Cow::Owned(kept)
    };
    is_whole.contains(&true).then(|| pairs().map(keep).collect())
}

/// The bytes of the elements where NumPy can take them as they are, or else each row's value.
fn elements<'py>(py: Python<'py>, node: &Node, tensor: &Tensor) -> PyResult<Bound<'py, PyAny>> {
    if node.ty().is_ragged() || matches!(tensor.values, Values::Bytes(_)) {
        return Ok(rows_of(py, node, tensor)?.into_any());
    }
    let bytes: Vec<u8> = match &tensor.values {
        Values::Int(values) => values.iter().flat_map(|value| value.to_ne_bytes()).collect(),
        Values::F32(values) => values.iter().flat_map(|value| value.to_ne_bytes()).collect(),
        Values::F64(values) => values.iter().flat_map(|value| value.to_ne_bytes()).collect(),
        _ => tensor.slice::<bool>().iter().map(|&flag| u8::from(flag)).collect(),
    };
    Ok(PyByteArray::new(py, &bytes).into_any())
}

/// `value` as a constant of the `declared` type. A size that was left open is the value's own.
fn constant(value: &Value<'_>, declared: &Type) -> Result<Tensor> {
    let (mut ty, mut first) = (declared.clone(), Some(value));
    for dim in &mut ty.dims {
        let items = match first {
            Some(Value::List(items)) => items.as_slice(),
            other => other.map_or(&[][..], std::slice::from_ref),
        };
        if *dim == Dim::Fitted {
            *dim = Dim::Fixed(items.len());
        }
        first = items.first();
    }
    Tensor::from_rows(&ty, [value])
}
