//! A call of the user's own code, such as a Python function.
//!
//! A saved transform holds the function's name and declared type, and never the function. After
//! loading, [`bind`] takes it from a new trace of the same module file.

use std::fmt;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::graph::{Kernel, Node, NodeKind, Operator, inputs_first, kernel};
use crate::{Dim, Error, Expr, Result, Tensor, Type, bail, error};

/// Code that fullpass can run but neither inspect nor save.
pub trait Function: Send + Sync {
    /// Computes `rows` rows of type `output`. A constant among `inputs` has one row.
    fn call(&self, inputs: &[(&Node, &Tensor)], rows: usize, output: &Type) -> Result<Tensor>;
}

/// What a saved transform knows of a [`Function`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Signature {
    /// What messages call it.
    pub function: String,
    /// Tells it from every other function of the trace, and is the same in the next trace.
    pub key: String,
    /// The type of each row that it returns.
    pub returns: Type,
    /// The user's word that, while this is the same, so is what the function does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache_key: Option<String>,
}

/// Calls `function` on each batch, or just once, when they are known, if all `inputs` are constant.
///
/// `fitted_sizes` holds a constant integer for each [`Dim::Fitted`] of the returned type.
pub fn external(
    signature: Signature,
    function: Arc<dyn Function>,
    inputs: &[&Expr],
    fitted_sizes: &[&Expr],
) -> Result<Expr> {
    if inputs.iter().any(|input| input.sparse().is_some()) {
        bail!(Graph, "{} cannot take a sparse column; make it dense first", signature.function);
    }
    let operator = External { signature, function: Slot(Arc::new(function.into())) };
    Expr::apply(operator, &[inputs, fitted_sizes].concat())
}

/// Fails if `roots` call a function that was saved and has not been bound.
pub fn require_bound(roots: &[Node]) -> Result<()> {
    match calls(roots).find(|call| call.function.0.get().is_none()) {
        Some(call) => Err(unbound(&call.signature)),
        None => Ok(()),
    }
}

/// Gives each function that `saved` calls the code that it has in `traced`.
pub fn bind(saved: &[Node], traced: &[Node]) -> Result<()> {
    let known: HashMap<_, _> =
        calls(traced).filter_map(|call| Some((&call.signature, call.function.0.get()?))).collect();
    for call in calls(saved) {
        let Some(&function) = known.get(&call.signature) else {
            bail!(
                Usage,
                "the module file does not call {} as it did when the transform was fitted; give \
                 the same module file and custom config, or fit again",
                call.signature.function
            );
        };
        call.function.0.get_or_init(|| function.clone());
    }
    Ok(())
}

pub(crate) fn calls(roots: &[Node]) -> impl Iterator<Item = &External> {
    inputs_first(roots).into_iter().filter_map(|node| match node.kind() {
        NodeKind::Apply(operator) => operator.as_external(),
        _ => None,
    })
}

fn unbound(signature: &Signature) -> Error {
    error!(
        Usage,
        "the transform calls the Python function {}, which is never saved, so it needs its module \
         file: pass module_file= to fullpass.load, or --module-file to `fullpass transform`",
        signature.function
    )
}

/// The operator behind [`external`].
#[derive(Debug, Serialize, Deserialize)]
pub struct External {
    signature: Signature,
    #[serde(skip)]
    function: Slot,
}

/// Shared with the kernels, so that a transform can be compiled before it is bound.
#[derive(Clone, Default)]
struct Slot(Arc<OnceLock<Arc<dyn Function>>>);

impl fmt::Debug for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.get().is_some() { "bound" } else { "unbound" })
    }
}

impl External {
    /// Whether what is computed from the call may be cached.
    pub fn has_cache_key(&self) -> bool {
        self.signature.cache_key.is_some()
    }

    /// The function's arguments, and the sizes that follow them.
    fn split<'a>(&self, inputs: &'a [Node]) -> Result<(&'a [Node], &'a [Node])> {
        let sizes = self.signature.returns.dims.iter().filter(|dim| **dim == Dim::Fitted).count();
        match inputs.len().checked_sub(sizes) {
            Some(arguments) => Ok(inputs.split_at(arguments)),
            None => bail!(Graph, "expected {sizes} fitted sizes, found {}", inputs.len()),
        }
    }
}

#[typetag::serde(name = "external")]
impl Operator for External {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let mut ty = self.signature.returns.clone();
        let fitted = ty.dims.iter_mut().filter(|dim| **dim == Dim::Fitted);
        for (dim, size) in fitted.zip(self.split(inputs)?.1) {
            *dim = size.as_dim("a size")?;
        }
        Ok(ty)
    }

    fn kernel(&self, inputs: &[Node], output: &Type) -> Result<Kernel> {
        let (signature, slot) = (self.signature.clone(), self.function.clone());
        let (arguments, output) = (self.split(inputs)?.0.to_vec(), output.clone());
        kernel(move |tensors, out| {
            let function = slot.0.get().ok_or_else(|| unbound(&signature))?;
            let rows = out.rows();
            if rows == 0 {
                return Ok(());
            }
            let inputs: Vec<_> = arguments.iter().zip(tensors.iter().copied()).collect();
            *out = function.call(&inputs, rows, &output)?;
            if out.rows() != rows {
                bail!(Data, "{} returned {} rows for {rows}", signature.function, out.rows());
            }
            Ok(())
        })
    }

    fn marks_absent_rows(&self) -> bool {
        true
    }

    fn as_external(&self) -> Option<&External> {
        Some(self)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    /// Repeats the rows of its first input so many times.
    struct Repeat(usize);

    impl Function for Repeat {
        fn call(&self, inputs: &[(&Node, &Tensor)], _: usize, output: &Type) -> Result<Tensor> {
            let (input, mut out) = (inputs[0].1, Tensor::empty(output));
            (0..self.0).for_each(|_| out.extend_rows(input, 0..input.rows()));
            Ok(out)
        }
    }

    fn repeat(key: &str, times: usize, x: &Expr) -> Result<Expr> {
        let signature = Signature {
            function: "f".into(),
            key: key.into(),
            returns: x.ty().clone(),
            cache_key: None,
        };
        external(signature, Arc::new(Repeat(times)), &[x], &[])
    }

    #[test]
    fn checks_the_number_of_rows() {
        let mut table = Table::default();
        let x = table.column("int64", json!([1, 2]));
        table.check(repeat("a", 1, &x), json!([1, 2]));
        table.check_error(repeat("a", 2, &x), "f returned");
    }

    #[test]
    fn folds_away_on_constants() {
        let constant = literal(json!([1, 2]));
        assert_eq!(repeat("a", 1, &constant).unwrap().value(), constant.value());
    }

    #[test]
    fn a_saved_call_runs_once_it_is_bound() {
        let mut table = Table::default();
        let x = table.column("int64", json!([1, 2]));
        let traced = |key| [repeat(key, 1, &x).unwrap().node().clone()];
        let saved = serde_json::to_string(calls(&traced("a")).next().unwrap()).unwrap();
        let loaded = Expr::apply(serde_json::from_str::<External>(&saved).unwrap(), &[&x]).unwrap();
        let roots = [loaded.node().clone()];

        table.check_error(Ok(loaded.clone()), "needs its module file");
        assert!(bind(&roots, &traced("b")).is_err() && require_bound(&roots).is_err());
        bind(&roots, &traced("a")).and(require_bound(&roots)).unwrap();
        table.check(Ok(loaded), json!([1, 2]));
    }
}
