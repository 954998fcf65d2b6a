//! Transforming one row at a time.

use super::FittedTransform;
use crate::spelling::is_misspelling;
use crate::{Result, Tensor, Value, Workspace, error};

/// A transform with buffers of its own, for one thread to serve rows with.
///
/// It runs the same kernels as a batch does, on batches of one. Once its buffers have grown, a
/// row of scalars costs no allocation.
pub struct RowTransformer {
    transform: FittedTransform,
    inputs: Vec<Tensor>,
    workspace: Workspace,
}

impl FittedTransform {
    /// A new [`RowTransformer`]. Keep it for as long as there are rows to serve.
    pub fn row_transformer(&self) -> RowTransformer {
        let inputs = self.inputs().iter().map(|field| Tensor::empty(&field.ty)).collect();
        RowTransformer { transform: self.clone(), inputs, workspace: Workspace::default() }
    }
}

impl RowTransformer {
    /// Transforms a row of names and values, and gives each output's name and value.
    ///
    /// A null and an absent name both mean missing. Other names are ignored, unless one looks
    /// like a misspelling of an input that is absent.
    pub fn transform(
        &mut self,
        row: &[(&str, Value<'_>)],
    ) -> Result<impl ExactSizeIterator<Item = (&str, Value<'_>)> + use<'_>> {
        self.read(row.iter().map(|(name, value)| Ok((*name, value))), |value, push| push(value))?;
        self.run()
    }

    /// The first half of [`transform`](Self::transform), for values in another form. `convert` is
    /// called only on the values that are needed, and passes each on as a plain value.
    #[doc(hidden)]
    pub fn read<N: AsRef<str>, V>(
        &mut self,
        row: impl Iterator<Item = Result<(N, V)>>,
        convert: impl Fn(V, &mut dyn FnMut(&Value<'_>) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        let Self { transform, inputs, .. } = self;
        let fields = transform.inputs();
        inputs.iter_mut().zip(fields).for_each(|(input, field)| input.reset(&field.ty, 0));

        let mut strangers = Vec::new();
        for entry in row {
            let (name, value) = entry?;
            match transform.0.input_positions.get(name.as_ref()) {
                Some(&Some(at)) if inputs[at].rows() == 0 => {
                    convert(value, &mut |value| inputs[at].push_row(&fields[at].ty, value))
                        .map_err(|error| error.in_column(name.as_ref()))?;
                }
                Some(Some(_)) => return Err(error!(Data, "given twice").in_column(name.as_ref())),
                Some(None) => {}
                None => strangers.push(name),
            }
        }
        for (input, field) in inputs.iter_mut().zip(fields).filter(|(input, _)| input.rows() == 0) {
            let filled = match strangers
                .iter()
                .map(N::as_ref)
                .find(|name| is_misspelling(name, &field.name))
            {
                Some(name) => Err(error!(Data, "absent, but '{name}' is given; is it misspelt?")),
                None => input.push_row(&field.ty, &Value::Null),
            };
            filled.map_err(|error| error.in_column(&field.name))?;
        }
        Ok(())
    }

    /// The second half of [`transform`](Self::transform), after a successful [`read`](Self::read).
    #[doc(hidden)]
    pub fn run(&mut self) -> Result<impl ExactSizeIterator<Item = (&str, Value<'_>)> + use<'_>> {
        let Self { transform, inputs, workspace } = self;
        let inputs = &*inputs;
        let columns = transform.program().run(workspace, 1, |at| &inputs[at]);
        let columns = transform.outputs().iter().zip(columns.map_err(|error| error.without_row())?);
        Ok(columns
            .map(|(output, column)| (&*output.field.name, column.row(output.field.ty.dtype, 0))))
    }
}
