//! Transforming one row at a time.

use super::{FittedTransform, TransformedRow};
use crate::spelling::is_misspelling;
use crate::tf_example::decode::{Column, Place};
use crate::tf_example::example::{Section, for_each_feature};
use crate::{Error, Result, Strings, Tensor, Type, Value, Workspace, error};

/// A transform with buffers of its own, for one thread to serve rows with.
///
/// It runs the same kernels as a batch does, on batches of one. Once its buffers have grown to
/// fit the rows, it allocates nothing.
pub struct RowTransformer {
    transform: FittedTransform,
    inputs: Vec<Tensor>,
    /// The names in the current row that are not raw columns.
    strangers: Strings,
    workspace: Workspace,
}

impl FittedTransform {
    /// A new [`RowTransformer`]. Keep it for as long as there are rows to serve.
    pub fn row_transformer(&self) -> RowTransformer {
        RowTransformer {
            transform: self.clone(),
            inputs: self.inputs().iter().map(|field| Tensor::empty(&field.ty)).collect(),
            strangers: Strings::default(),
            workspace: Workspace::default(),
        }
    }

    /// Whether the data that it was fitted on has a column of this name, read or not.
    #[doc(hidden)]
    pub fn knows_column(&self, name: &str) -> bool {
        self.0.input_positions.contains_key(name)
    }
}

/// Refuses a row that lacks the input `name`, if one of its unknown names looks meant for it.
pub fn check_absent<'a>(name: &str, mut strangers: impl Iterator<Item = &'a str>) -> Result<()> {
    match strangers.find(|given| is_misspelling(given, name)) {
        Some(given) => {
            Err(error!(Data, "absent, but '{given}' is given; is it misspelt?").in_column(name))
        }
        None => Ok(()),
    }
}

impl RowTransformer {
    /// Transforms a row of names and values.
    ///
    /// A null and an absent name both mean missing. Other names are ignored, unless one looks
    /// like a misspelling of an input that is absent.
    pub fn transform(&mut self, row: &[(&str, Value<'_>)]) -> Result<TransformedRow<'_>> {
        let row = row.iter().map(|(name, value)| Ok((*name, value)));
        self.transform_with(row, |value, column, ty| column.push_row(ty, value))
    }

    /// Transforms a serialized tf.Example or tf.SequenceExample, as if it were in a TFRecord file.
    pub fn transform_example(&mut self, record: &[u8]) -> Result<TransformedRow<'_>> {
        self.begin()?;
        let mut faults = Vec::new();
        for_each_feature(record, |section, name, message| -> Result<()> {
            let Some(at) = str::from_utf8(name).ok().and_then(|name| self.position(name)) else {
                return Ok(());
            };
            let (field, input) = (&self.transform.inputs()[at], &mut self.inputs[at]);
            if section != Section::of(Place::of(field)?) {
                return Ok(());
            }
            // In protobuf, the last entry of a name wins, even over one that cannot be read.
            faults.retain(|&(of, _)| of != at);
            input.reset(&field.ty, 1);
            let mut column = Column::new(field, std::mem::take(input))?;
            let pushed = column.push_row(Some(message), 0);
            *input = column.tensor;
            faults.extend(pushed.err().map(|error| (at, error.in_column(&field.name))));
            Ok(())
        })?;
        match faults.into_iter().next() {
            Some((_, error)) => Err(error),
            None => self.run(),
        }
    }

    /// [`transform`](Self::transform) for values in another form. `push` is called only on those
    /// that are needed, and appends each to its column as one row.
    #[doc(hidden)]
    pub fn transform_with<N: AsRef<str>, V>(
        &mut self,
        row: impl Iterator<Item = Result<(N, V)>>,
        push: impl Fn(V, &mut Tensor, &Type) -> Result<()>,
    ) -> Result<TransformedRow<'_>> {
        self.begin()?;
        for entry in row {
            let (name, value) = entry?;
            let Some(at) = self.position(name.as_ref()) else { continue };
            let pushed = match self.inputs[at].rows() {
                0 => push(value, &mut self.inputs[at], &self.transform.inputs()[at].ty),
                _ => Err(error!(Data, "given twice")),
            };
            pushed.map_err(|error| error.in_column(name.as_ref()))?;
        }
        self.run()
    }

    fn begin(&mut self) -> Result<()> {
        self.transform.require_row_wise("a single row")?;
        let inputs = self.inputs.iter_mut().zip(self.transform.inputs());
        inputs.for_each(|(input, field)| input.reset(&field.ty, 0));
        self.strangers.clear();
        Ok(())
    }

    /// The place of `name` among the inputs. A name that no raw column has is remembered.
    #[inline]
    fn position(&mut self, name: &str) -> Option<usize> {
        let known = self.transform.0.input_positions.get(name);
        if known.is_none() {
            self.strangers.push(name.as_bytes());
        }
        *known?
    }

    /// Marks the inputs that were not given as missing, and computes the outputs.
    fn run(&mut self) -> Result<TransformedRow<'_>> {
        let Self { transform, inputs, strangers, workspace } = self;
        for (input, field) in inputs.iter_mut().zip(transform.inputs()) {
            if input.rows() == 0 {
                check_absent(&field.name, strangers.iter().flat_map(str::from_utf8))?;
                let filled = input.push_row(&field.ty, &Value::Null);
                filled.map_err(|error| error.in_column(&field.name))?;
            }
        }
        let computed = transform.program().run(workspace, 1, |at| &inputs[at]).map(drop);
        computed.map_err(Error::without_row)?;
        Ok(TransformedRow::new(transform, inputs, workspace))
    }
}
