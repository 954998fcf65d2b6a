//! Every graph-building function of the core, callable from Python by name.
//!
//! One entry point keeps the extension small and its stub short: the typed, documented signatures
//! are the Python functions that call it.

mod arguments;
mod combine;
mod dataset;
mod external;
mod features;
mod math;
mod numeric;
mod shape;
mod text;
mod time;
mod vocabulary;

use fullpass_core::graph::input_fields;
use fullpass_core::{Error, ErrorKind, Expr, Origin, Result, bail};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::error::raising;
use crate::expr::{PyExpr, to_expr};
use arguments::Arguments;
pub use arguments::to_options;

/// Calls the function of this name, or gives `None` if the family has no such function.
type Family = fn(&str, &mut Arguments<'_>) -> Result<Option<Returned>>;

const FAMILIES: &[Family] = &[
    combine::call,
    dataset::call,
    external::call,
    features::call,
    math::call,
    numeric::call,
    shape::call,
    text::call,
    time::call,
    vocabulary::call,
];

/// Calls a core function on behalf of line `line` of `file`.
#[pyfunction]
pub fn call<'py>(
    name: &str,
    arguments: Bound<'py, PyTuple>,
    file: &str,
    line: u32,
) -> PyResult<Bound<'py, PyAny>> {
    let py = arguments.py();
    let mut unread = Arguments::new(arguments.clone());
    let find = || {
        for family in FAMILIES {
            if let Some(returned) = family(name, &mut unread)? {
                return Ok(returned);
            }
        }
        bail!(Internal, "the core has no function named {name}")
    };
    let traced = || {
        let returned = Origin::scope(Some(Origin::new(file, line)), find);
        returned.map_err(|error| naming_columns(error, &arguments))
    };
    match raising(py, traced)? {
        Returned::One(expr) => PyExpr(expr).into_bound_py_any(py),
        Returned::Many(exprs) => {
            exprs.into_iter().map(PyExpr).collect::<Vec<_>>().into_bound_py_any(py)
        }
    }
}

/// Adds the raw columns behind a refused call, since one line may use many.
fn naming_columns(error: Error, arguments: &Bound<'_, PyTuple>) -> Error {
    if error.kind() != ErrorKind::Graph {
        return error;
    }
    let exprs: Vec<Expr> = arguments.iter().flat_map(|argument| to_expr(&argument)).collect();
    let fields = input_fields(exprs.iter().map(Expr::node));
    error.in_columns(fields.into_iter().map(|field| field.name).collect())
}

/// What a core function may return.
enum Returned {
    One(Expr),
    Many(Vec<Expr>),
}

impl From<Expr> for Returned {
    fn from(expr: Expr) -> Self {
        Self::One(expr)
    }
}

impl From<Vec<Expr>> for Returned {
    fn from(exprs: Vec<Expr>) -> Self {
        Self::Many(exprs)
    }
}

impl<const N: usize> From<[Expr; N]> for Returned {
    fn from(exprs: [Expr; N]) -> Self {
        Self::Many(exprs.into())
    }
}

/// Defines a [`Family`] from functions in scope, each with the kind of each of its arguments:
///
/// | Kind | Rust | Python |
/// | --- | --- | --- |
/// | `expr` | `&Expr` | a column or a plain value |
/// | `maybe_expr` | `Option<&Expr>` | the same, or `None` |
/// | `exprs` | `&[Expr]` | a sequence of those |
/// | `expr_refs` | `&[&Expr]` | the same |
/// | `maybe_exprs` | `&[Option<Expr>]` | a sequence that may hold `None` |
/// | `fields` | `&[Field]` | pairs of a name and a type |
/// | `strata` | `&Strata` | four arguments: a column, its key or `None`, options and `unseen` |
/// | `unseen` | `Unseen` | the name of a policy, or else a value |
/// | `maybe_text` | `Option<&str>` | a string or `None` |
/// | `value` | `Value` | a plain value |
/// | `option` | any `Deserialize` | a dict, list, string, number or `None` |
/// | `option_ref` | a reference to the type in brackets | the same |
/// | `object` | `Bound<PyAny>` | anything |
macro_rules! family {
    ($($name:ident($($kind:ident $([$ty:ty])?),*)),+ $(,)?) => {
        pub(super) fn call(
            name: &str,
            arguments: &mut super::Arguments<'_>,
        ) -> fullpass_core::Result<Option<super::Returned>> {
            Ok(Some(match name {
                $(stringify!($name) => {
                    $name($(super::argument!(arguments, $kind $([$ty])?)),*)?.into()
                })+
                _ => return Ok(None),
            }))
        }
    };
}

macro_rules! argument {
    ($from:ident, expr) => {
        &$from.expr()?
    };
    ($from:ident, maybe_expr) => {
        $from.maybe_expr()?.as_ref()
    };
    ($from:ident, exprs) => {
        &$from.exprs()?
    };
    ($from:ident, expr_refs) => {
        &$from.exprs()?.iter().collect::<Vec<_>>()
    };
    ($from:ident, maybe_exprs) => {
        &$from.maybe_exprs()?
    };
    ($from:ident, fields) => {
        &$from.fields()?
    };
    ($from:ident, strata) => {
        &Strata::new(&$from.expr()?, $from.maybe_expr()?.as_ref(), $from.option()?)?
            .with_unseen($from.unseen()?)
    };
    ($from:ident, maybe_text) => {
        $from.option::<Option<String>>()?.as_deref()
    };
    ($from:ident, option_ref[$ty:ty]) => {
        &$from.option::<$ty>()?
    };
    ($from:ident, $kind:ident) => {
        $from.$kind()?
    };
}

use {argument, family};
