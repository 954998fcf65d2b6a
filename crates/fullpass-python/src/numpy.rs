//! Columns as NumPy arrays, without pyarrow.

use fullpass_core::{Batch, DType, Field, Layout, Output, Result, Tensor, Values, bail};
use fullpass_engine::batches::Nulls;
use fullpass_io::{Input, Schema, TableInput};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyDict, PyList, PyString, PyTuple};
use pyo3_arrow::input::AnyRecordBatch;

use crate::engine::detached;

/// An output as a trainer gets it. A sparse one is several columns.
pub struct Feature {
    /// That of the values.
    output: Output,
    column: usize,
    /// The column of positions along each sparse axis.
    indices: Vec<usize>,
}

impl Feature {
    pub fn all(outputs: &[Output]) -> Vec<Self> {
        let (mut features, mut indices) = (Vec::new(), Vec::new());
        for (column, output) in outputs.iter().enumerate() {
            match output.layout {
                // They come in order, just before their values.
                Layout::SparseIndices { .. } => indices.push(column),
                _ => {
                    let indices = std::mem::take(&mut indices);
                    features.push(Self { output: output.clone(), column, indices });
                }
            }
        }
        features
    }

    /// As `fullpass._native.Fitted.features` gives it.
    pub fn describe(&self) -> (String, &'static str, &'static str, Vec<Option<usize>>) {
        let Output { field: Field { ty, .. }, layout, .. } = &self.output;
        let own = || ty.dims.iter().map(|dim| dim.size()).collect();
        let (kind, sizes) = match layout {
            Layout::SparseValues { sizes, .. } => ("sparse", sizes.clone()),
            _ if !ty.is_ragged() => ("dense", own()),
            Layout::Plain if ty.rank() == 1 => ("var_len", own()),
            _ => ("ragged", own()),
        };
        (self.output.feature().to_owned(), ty.dtype.name(), kind, sizes)
    }
}

/// Makes arrays, each of which has its own writable memory.
pub struct Arrays {
    ndarray: Py<PyAny>,
    array: Py<PyAny>,
    ragged: Py<PyAny>,
    sparse: Py<PyAny>,
}

impl Arrays {
    pub fn new(py: Python<'_>) -> PyResult<Self> {
        let get = |module, name| py.import(module)?.getattr(name).map(Bound::unbind);
        Ok(Self {
            ndarray: get("numpy", "ndarray")?,
            array: get("numpy", "array")?,
            ragged: get("fullpass._arrays", "RaggedArray")?,
            sparse: get("fullpass._arrays", "SparseArray")?,
        })
    }

    /// Each of `features` by name. Their nulls must be those that [`Nulls::NumPy`] allows.
    pub fn dict<'py>(
        &self,
        py: Python<'py>,
        features: &[Feature],
        batch: &Batch,
    ) -> PyResult<Bound<'py, PyDict>> {
        let dict = PyDict::new(py);
        for Feature { output, column, indices } in features {
            let (tensor, dtype) = (&batch.columns[*column], output.field.ty.dtype);
            let array = if let Layout::SparseValues { sizes, .. } = &output.layout {
                let count = tensor.values.len();
                let axes: Vec<&[i64]> = indices.iter().map(|&i| batch.columns[i].slice()).collect();
                let positions = (0..count).flat_map(|at| axes.iter().map(move |axis| axis[at]));
                let positions = positions.map(i64::to_ne_bytes);
                self.sparse.bind(py).call1((
                    self.elements(py, tensor, dtype, &[count])?,
                    self.offsets(py, tensor, 0)?,
                    self.numbers(py, "int64", &[count, axes.len()], positions)?,
                    PyTuple::new(py, sizes)?,
                ))?
            } else {
                self.items(py, tensor, dtype, 0)?
            };
            dict.set_item(output.feature(), array)?;
        }
        Ok(dict)
    }

    /// The items at `depth`: one array if no axis below is ragged, or else lists of lesser items.
    fn items<'py>(
        &self,
        py: Python<'py>,
        tensor: &Tensor,
        dtype: DType,
        depth: usize,
    ) -> PyResult<Bound<'py, PyAny>> {
        let sizes = tensor.shape.axes[depth..].iter().map(|axis| axis.size());
        let shape = [Some(tensor.shape.count(depth))].into_iter().chain(sizes);
        match shape.collect::<Option<Vec<_>>>() {
            Some(shape) => self.elements(py, tensor, dtype, &shape),
            None => {
                let values = self.items(py, tensor, dtype, depth + 1)?;
                self.ragged.bind(py).call1((values, self.offsets(py, tensor, depth)?))
            }
        }
    }

    fn offsets<'py>(
        &self,
        py: Python<'py>,
        tensor: &Tensor,
        depth: usize,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (axis, lists) = (&tensor.shape.axes[depth], tensor.shape.count(depth));
        let ends = (0..=lists).map(|list| (axis.span(0..list).end as i64).to_ne_bytes());
        self.numbers(py, "int64", &[lists + 1], ends)
    }

    fn elements<'py>(
        &self,
        py: Python<'py>,
        tensor: &Tensor,
        dtype: DType,
        shape: &[usize],
    ) -> PyResult<Bound<'py, PyAny>> {
        fn filled<T: Copy>(all: &[T], tensor: &Tensor, null: T) -> impl Iterator<Item = T> {
            let each = all.iter().enumerate();
            each.map(move |(at, &value)| if tensor.nulls.get(at) { null } else { value })
        }
        let name = if dtype == DType::Timestamp { "datetime64[us]" } else { dtype.name() };
        match &tensor.values {
            Values::Bool(all) => self.numbers(py, name, shape, all.iter().map(|&b| [b.into()])),
            Values::F32(all) => {
                self.numbers(py, name, shape, filled(all, tensor, f32::NAN).map(f32::to_ne_bytes))
            }
            Values::F64(all) => {
                self.numbers(py, name, shape, filled(all, tensor, f64::NAN).map(f64::to_ne_bytes))
            }
            Values::Int(all) => {
                // The smallest int64 is NaT.
                let all = filled(all, tensor, i64::MIN);
                match dtype {
                    DType::Int8 | DType::UInt8 => {
                        self.numbers(py, name, shape, all.map(|n| [n as u8]))
                    }
                    DType::Int16 | DType::UInt16 => {
                        self.numbers(py, name, shape, all.map(|n| (n as u16).to_ne_bytes()))
                    }
                    DType::Int32 | DType::UInt32 => {
                        self.numbers(py, name, shape, all.map(|n| (n as u32).to_ne_bytes()))
                    }
                    _ => self.numbers(py, name, shape, all.map(i64::to_ne_bytes)),
                }
            }
            Values::Bytes(all) => {
                let objects = all.iter().enumerate().map(|(at, bytes)| match dtype {
                    _ if tensor.nulls.get(at) => py.None().into_bound(py),
                    DType::String => PyString::new(py, &String::from_utf8_lossy(bytes)).into_any(),
                    _ => PyBytes::new(py, bytes).into_any(),
                });
                let flat = self.array.bind(py).call1((PyList::new(py, objects)?, "object"))?;
                if shape.len() == 1 { Ok(flat) } else { flat.call_method1("reshape", (shape,)) }
            }
        }
    }

    fn numbers<'py, const N: usize>(
        &self,
        py: Python<'py>,
        dtype: &str,
        shape: &[usize],
        elements: impl Iterator<Item = [u8; N]>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let memory = PyByteArray::new_with(py, N * shape.iter().product::<usize>(), |bytes| {
            bytes.as_chunks_mut().0.iter_mut().zip(elements).for_each(|(to, from)| *to = from);
            Ok(())
        })?;
        self.ndarray.bind(py).call1((shape, dtype, memory))
    }
}

/// An Arrow table as a dict of arrays. With `as_floats`, integers and booleans become `float64`,
/// which can show a null.
#[pyfunction]
pub fn arrays_of_table(
    py: Python<'_>,
    table: AnyRecordBatch,
    as_floats: bool,
) -> PyResult<Bound<'_, PyDict>> {
    let (batches, schema) = table.into_table()?.into_inner();
    let (outputs, all) = detached(py, || {
        let names: Vec<_> = schema.fields().iter().map(|field| field.name().clone()).collect();
        let table = TableInput::new(schema, batches);
        let mut fields = Schema::infer(&table.sample()?).fields();
        fields.sort_by_cached_key(|field| names.iter().position(|name| *name == field.name));
        let mut all = Batch::empty(fields.iter().map(|field| &field.ty));
        for piece in table.read(fields.clone().into())? {
            let piece = (piece?.decode)()?;
            all.extend_rows(&piece, 0..piece.rows);
        }
        for (field, column) in fields.iter_mut().zip(&mut all.columns) {
            if as_floats {
                widen(field, column)?;
            }
            Nulls::NumPy.check(field, column)?;
        }
        Ok((fields.into_iter().map(Output::plain).collect::<Vec<_>>(), all))
    })?;
    Arrays::new(py)?.dict(py, &Feature::all(&outputs), &all)
}

fn widen(field: &mut Field, column: &mut Tensor) -> Result<()> {
    let floats: Vec<f64> = match &column.values {
        Values::Bool(flags) => flags.iter().map(|&flag| flag.into()).collect(),
        Values::Int(integers) if field.ty.dtype.is_integer() => {
            let rounds = |n: i64| n as f64 as i128 != i128::from(n);
            let mut present = integers.iter().enumerate().filter(|(at, _)| !column.nulls.get(*at));
            if let Some((_, n)) = present.find(|(_, n)| rounds(**n)) {
                bail!(Data, "output '{}' holds {n}, which a float would round", field.name);
            }
            integers.iter().map(|&n| n as f64).collect()
        }
        _ => return Ok(()),
    };
    (field.ty.dtype, column.values) = (DType::Float64, floats.into());
    Ok(())
}
