//! What all operators that work element by element share.
//!
//! Broadcasting is made explicit when the graph is built, so a kernel meets only two kinds of
//! input: one with the output's shape, or a single constant element.

use super::math::{Overflow, broadcast, cast_with};
use crate::graph::{Node, Operator, any_nullable};
use crate::{DType, Dim, Element, Error, Expr, Result, Tensor, Type, Value, bail};

/// Applies `operator` after broadcasting the inputs against one another, as NumPy would broadcast
/// one row of each. The positions of a sparse input carry over.
pub fn apply(operator: impl Operator + 'static, inputs: &[&Expr]) -> Result<Expr> {
    let aligned = align(inputs)?;
    let result = Expr::apply(operator, &aligned.iter().collect::<Vec<_>>())?;
    let sparse = inputs.iter().find_map(|input| input.sparse());
    let ids = |sparse: &crate::Sparse| sparse.indices.iter().map(Node::id).collect::<Vec<_>>();
    if let Some(first) = sparse {
        let mut others = inputs.iter().filter_map(|input| input.sparse());
        if others.any(|other| ids(other) != ids(first)) || result.ty().rank() != 1 {
            bail!(Graph, "sparse columns combine only with scalars or at the same positions");
        }
    }
    Ok(result.with_sparse(sparse.cloned()))
}

/// Gives all of `inputs` one shape and level, except those that are a single constant.
pub fn align(inputs: &[&Expr]) -> Result<Vec<Expr>> {
    let shaped: Vec<&Expr> = inputs.iter().copied().filter(|input| !is_single(input)).collect();
    let Some((&first, rest)) = shaped.split_first() else {
        return Ok(inputs.iter().map(|&input| input.clone()).collect());
    };
    let target = rest.iter().try_fold(first.clone(), |target, next| broadcast(&target, next))?;
    let aligned = inputs.iter().map(|&input| match input {
        input if is_single(input) => Ok(input.clone()),
        input if input.id() == first.id() => Ok(target.clone()),
        input => broadcast(input, &target),
    });
    aligned.collect()
}

/// Casts `inputs` to the dtype that holds them all. A literal adapts to the others if it can.
pub fn promote<const N: usize>(inputs: [&Expr; N]) -> Result<[Expr; N]> {
    let promoted = promote_all(&inputs)?;
    Ok(std::array::from_fn(|index| promoted[index].clone()))
}

/// [`promote`] for any number of inputs.
pub fn promote_all(inputs: &[&Expr]) -> Result<Vec<Expr>> {
    let (literals, typed): (Vec<&Expr>, Vec<&Expr>) = inputs.iter().partition(|x| x.is_literal());
    let mut common: Option<DType> = None;
    for input in typed.iter().chain(&literals) {
        let dtype = input.dtype();
        common = match common {
            Some(common) if !typed.is_empty() && adapts(input, common) => Some(common),
            Some(common) if input.is_constant() && is_date_and_text(common, dtype) => {
                Some(DType::Timestamp)
            }
            Some(common) => match common.promote(dtype) {
                None => bail!(Graph, "cannot combine {common} with {dtype}; cast one of them"),
                promoted => promoted,
            },
            None => Some(dtype),
        };
    }
    let convert = |input: &&Expr| match (common, input.value()) {
        (Some(dtype), Some(value)) if is_null_literal(input, value) => {
            Expr::constant(Value::Null, dtype)
        }
        (dtype, _) => cast_with(input, dtype.unwrap_or(input.dtype()), Overflow::Fail),
    };
    inputs.iter().map(convert).collect()
}

fn is_date_and_text(a: DType, b: DType) -> bool {
    [a, b].contains(&DType::Timestamp) && (a.is_text() || b.is_text())
}

fn is_null_literal(input: &Expr, value: &Tensor) -> bool {
    input.is_literal() && value.shape.rank() == 0 && value.nulls.any()
}

fn adapts(input: &Expr, dtype: DType) -> bool {
    let Some(value) = input.value().filter(|_| input.is_literal()) else { return false };
    let fits = |integer: &i64| dtype.integer_range().contains(integer);
    is_null_literal(input, value)
        || (dtype.is_float() && input.dtype().is_numeric())
        || (dtype.is_integer() && input.dtype().is_integer() && value.slice().iter().all(fits))
}

/// Whether `input` is one constant element, which a kernel repeats without broadcasting.
pub fn is_single(input: &Node) -> bool {
    input.is_constant() && input.ty().rank() == 0
}

/// The type of an elementwise result with elements of `dtype`, null where any input is.
pub fn output_type(dtype: DType, inputs: &[Node]) -> Result<Type> {
    let mut shaped = inputs.iter().filter(|input| !is_single(input));
    let mut dims = Vec::new();
    if let Some(first) = shaped.next() {
        dims.clone_from(&first.ty().dims);
        for other in shaped {
            let agree = |(a, b): (&Dim, &Dim)| a == b || [a, b].contains(&&Dim::Fitted);
            let ty = other.ty();
            if other.level() != first.level()
                || ty.rank() != dims.len()
                || !ty.dims.iter().zip(&dims).all(agree)
            {
                bail!(Graph, "{} and {ty} have different shapes", first.ty());
            }
        }
    }
    Ok(Type { dtype, dims, nullable: any_nullable(inputs) })
}

/// Gives `out` the shape of the inputs, and returns its number of elements.
#[inline]
pub fn copy_shape(inputs: &[&Tensor], out: &mut Tensor) -> Result<usize> {
    let rank = out.shape.rank();
    let mut shaped = inputs.iter().filter(|x| x.shape.rank() > 0);
    if rank > 0
        && let Some(first) = shaped.next()
    {
        if let Some(row) = shaped.find_map(|other| first.shape.first_difference(&other.shape)) {
            return Err(unequal_lengths().at_row(row));
        }
        out.shape.copy_outer_axes(&first.shape, rank);
    }
    Ok(out.shape.count(rank))
}

pub(super) fn unequal_lengths() -> Error {
    crate::error!(Data, "lists that are combined element by element have different lengths")
}

/// Gives `out` the shape of the inputs and a null wherever any of them has one. Returns its
/// number of elements.
#[inline]
pub fn begin(inputs: &[&Tensor], out: &mut Tensor) -> Result<usize> {
    let count = copy_shape(inputs, out)?;
    for input in inputs.iter().filter(|input| !input.nulls.flags().is_empty()) {
        if input.values.len() == count {
            out.nulls.union(&input.nulls);
        } else if input.nulls.any() {
            (0..count).for_each(|index| out.nulls.set(index));
        }
    }
    Ok(count)
}

/// Where `input` holds its part of output element `index`.
#[inline]
pub fn source_index(input: &Tensor, index: usize) -> usize {
    if input.values.len() == 1 { 0 } else { index }
}

/// The whole kernel of a function of one element.
#[inline]
pub fn map<A: Element, O: Element>(
    inputs: &[&Tensor],
    out: &mut Tensor,
    function: impl Fn(A) -> O,
) -> Result<()> {
    begin(inputs, out)?;
    out.buffer().extend(inputs[0].slice().iter().map(|&a| function(a)));
    Ok(())
}

/// The whole kernel of a function of two elements.
#[inline]
pub fn map_pairs<A: Element, O: Element>(
    inputs: &[&Tensor],
    out: &mut Tensor,
    function: impl Fn(A, A) -> O,
) -> Result<()> {
    begin(inputs, out)?;
    match (inputs[0].slice::<A>(), inputs[1].slice::<A>()) {
        (left, &[b]) => out.buffer().extend(left.iter().map(|&a| function(a, b))),
        (&[a], right) => out.buffer().extend(right.iter().map(|&b| function(a, b))),
        (left, right) => out.buffer().extend(left.iter().zip(right).map(|(&a, &b)| function(a, b))),
    }
    Ok(())
}

/// The whole kernel of a function that can fail. It is given the index of each output element
/// that is not null, and its error is given that element's row.
#[inline]
pub fn try_each<O: Element>(
    inputs: &[&Tensor],
    out: &mut Tensor,
    function: impl Fn(usize) -> Result<O>,
) -> Result<()> {
    let count = begin(inputs, out)?;
    let Tensor { shape, values, nulls, .. } = out;
    let elements = O::buffer(values);
    elements.reserve(count);
    for index in 0..count {
        let element = if nulls.get(index) { Ok(O::default()) } else { function(index) };
        elements.push(element.map_err(|error| error.at_row(shape.row_of_element(index)))?);
    }
    Ok(())
}
