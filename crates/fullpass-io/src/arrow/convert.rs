//! Gives a tensor's elements the wanted type, in bulk, by the rules of [`Tensor::push_row`].

use fullpass_core::{DType, Result, Strings, Tensor, Type, Values, error, timestamp};

use super::elements::placeholders;

/// Converts elements of type `found` to those of `ty`, or names the first row that does not fit.
pub fn convert(tensor: &mut Tensor, found: DType, ty: &Type) -> Result<()> {
    let wanted = ty.dtype;
    if !ty.nullable && tensor.nulls.any() {
        let row = tensor.nulls.positions().next().map_or(0, |at| tensor.shape.row_of_element(at));
        return Err(error!(Mismatch, "a value is required, but it is missing").at_row(row));
    }
    if found == wanted {
        return Ok(());
    }
    let require = |fits: &dyn Fn(usize) -> bool| match (0..tensor.values.len())
        .find(|&at| !fits(at) && !tensor.nulls.get(at))
    {
        Some(at) => {
            let value = tensor.element(found, at);
            let error = error!(Mismatch, "expected {wanted}, found {value}");
            Err(error.at_row(tensor.shape.row_of_element(at)))
        }
        None => Ok(()),
    };
    let range = wanted.integer_range();
    let is_whole = |float: f64| {
        float.fract() == 0.0 && float.abs() < i64::MAX as f64 && range.contains(&(float as i64))
    };

    // A quick look at all elements usually spares the search for one that is wrong and not null.
    macro_rules! require_each {
        ($values:ident, $fits:expr) => {
            if !$values.iter().copied().all($fits) {
                require(&|at| $fits($values[at]))?;
            }
        };
    }
    tensor.values = match (&tensor.values, wanted) {
        (_, DType::Int64) if found == DType::Timestamp => return Ok(()),
        _ if found == DType::Timestamp => {
            require(&|_| false)?;
            placeholders(wanted, tensor.values.len())
        }
        (Values::Bytes(strings), DType::Timestamp) => {
            let parse = |at| match tensor.nulls.get(at) {
                true => Ok(0),
                false => timestamp::parse(strings.get(at))
                    .map_err(|error| error.at_row(tensor.shape.row_of_element(at))),
            };
            (0..strings.len()).map(parse).collect::<Result<Vec<_>>>()?.into()
        }
        (Values::Bool(flags), _) if wanted.is_integer() => map(flags, i64::from),
        (Values::Int(integers), DType::Bool) => {
            require_each!(integers, |integer| matches!(integer, 0 | 1));
            map(integers, |integer| integer == 1)
        }
        (Values::Int(integers), _) if wanted.is_integer() => {
            if found.promote(wanted) != Some(wanted) {
                require_each!(integers, |integer| range.contains(&integer));
            }
            return Ok(());
        }
        (Values::Int(integers), DType::Float32) => map(integers, |integer| integer as f32),
        (Values::Int(integers), DType::Float64) => map(integers, |integer| integer as f64),
        (Values::F32(floats), DType::Float64) => map(floats, f64::from),
        (Values::F64(floats), DType::Float32) => {
            require_each!(floats, |float: f64| (float as f32).is_finite() == float.is_finite());
            map(floats, |float| float as f32)
        }
        (Values::F32(floats), _) if wanted.is_integer() => {
            require_each!(floats, |float: f32| is_whole(float.into()));
            map(floats, |float| float as i64)
        }
        (Values::F64(floats), _) if wanted.is_integer() => {
            require_each!(floats, is_whole);
            map(floats, |float| float as i64)
        }
        (Values::Bytes(_), DType::Bytes) => return Ok(()),
        (Values::Bytes(strings), DType::String) => {
            if !entries_are_utf8(strings) {
                require(&|at| simdutf8::basic::from_utf8(strings.get(at)).is_ok())?;
            }
            return Ok(());
        }
        _ => {
            require(&|_| false)?;
            placeholders(wanted, tensor.values.len())
        }
    };
    Ok(())
}

fn map<S: Copy, T>(values: &[S], convert: impl Fn(S) -> T) -> Values
where
    Vec<T>: Into<Values>,
{
    values.iter().map(|&value| convert(value)).collect::<Vec<T>>().into()
}

fn entries_are_utf8(strings: &Strings) -> bool {
    let (offsets, bytes) = strings.parts();
    simdutf8::basic::from_utf8(bytes)
        .is_ok_and(|text| offsets.iter().all(|&offset| text.is_char_boundary(offset)))
}
