//! NumPy arrays as an Arrow table, without pyarrow.

use fullpass_core::{
    DType, Dim, Field, Output, Result, Shape, Storage, Tensor, Type, Value, Values, bail,
};
use fullpass_io::{arrow_schema, infer_type, to_record_batch};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3_arrow::PyRecordBatch;

use crate::error::raising;
use crate::value::from_python;

/// An array as `fullpass._arrays` takes it apart.
#[derive(FromPyObject)]
pub enum Elements<'py> {
    /// A dtype, the elements as it stores them, and a byte for each that says whether it is null.
    Numbers(String, PyBackedBytes, PyBackedBytes),
    /// A Python value for each row.
    Objects(Vec<Bound<'py, PyAny>>),
}

/// A table of `rows` rows, given each column's name, the shape of one row, and its elements.
#[pyfunction]
pub fn table_of_arrays(
    py: Python<'_>,
    rows: usize,
    arrays: Vec<(String, Vec<usize>, Elements<'_>)>,
) -> PyResult<PyRecordBatch> {
    raising(py, || {
        let (mut outputs, mut tensors) = (Vec::new(), Vec::new());
        for (name, sizes, elements) in arrays {
            let (ty, tensor) = match elements {
                Elements::Numbers(dtype, bytes, nulls) => {
                    numbers(rows, &sizes, &dtype, &bytes, &nulls)
                }
                Elements::Objects(objects) => plain_values(&sizes, &objects),
            }
            .map_err(|error| error.in_column(&name))?;
            outputs.push(Output::plain(Field::new(name, ty)));
            tensors.push(tensor);
        }
        let batch = to_record_batch(&arrow_schema(&outputs), rows, &Vec::from_iter(&tensors));
        batch.map(PyRecordBatch::new)
    })
}

fn numbers(
    rows: usize,
    sizes: &[usize],
    dtype: &str,
    bytes: &[u8],
    nulls: &[u8],
) -> Result<(Type, Tensor)> {
    fn each<T, const N: usize>(bytes: &[u8], read: impl Fn([u8; N]) -> T) -> Vec<T> {
        bytes.as_chunks().0.iter().map(|&element| read(element)).collect()
    }
    let (dtype, flag) = (dtype.parse::<DType>()?, |[byte]: [u8; 1]| byte != 0);
    let values: Values = match dtype.storage() {
        Storage::Bool => each(bytes, flag).into(),
        Storage::Int => each(bytes, i64::from_ne_bytes).into(),
        Storage::F32 => each(bytes, f32::from_ne_bytes).into(),
        Storage::F64 => each(bytes, f64::from_ne_bytes).into(),
        Storage::Bytes => bail!(Internal, "text comes as objects"),
    };
    let dims: Vec<_> = sizes.iter().copied().map(Dim::Fixed).collect();
    let ty = Type::new(dtype, dims).with_nullable(true);
    let (shape, nulls) = (Shape::dense(rows, sizes), each(nulls, flag).into());
    Ok((ty, Tensor { shape, values, nulls, ..Tensor::default() }))
}

fn plain_values(sizes: &[usize], objects: &[Bound<'_, PyAny>]) -> Result<(Type, Tensor)> {
    let mut values = Vec::with_capacity(objects.len());
    for (row, object) in objects.iter().enumerate() {
        values.push(match from_python(object).map_err(|error| error.at_row(row))? {
            // What pandas puts among strings for a missing one.
            Value::Float(float) if float.is_nan() => Value::Null,
            value => value,
        });
    }
    let mut ty = infer_type(&values);
    ty.dims.iter_mut().zip(sizes).for_each(|(dim, &size)| *dim = Dim::Fixed(size));
    Tensor::from_rows(&ty, &values).map(|tensor| (ty, tensor))
}
