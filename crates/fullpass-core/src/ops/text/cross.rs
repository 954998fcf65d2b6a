//! Every combination of one value from each of several columns.

use std::cell::RefCell;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::hash_bucket::{SEED, chain_hashes};
use super::join::{joined_dtype, write_joined};
use super::{NumberFormat, as_string, fingerprint64};
use crate::graph::{Kernel, Node, Operator, any_nullable, kernel};
use crate::ops::lists::{check_computed_length, require_one_level};
use crate::ops::math::at_one_level;
use crate::{DType, Dim, Expr, Result, Tensor, Type, Values, bail};

/// How [`cross_hashed`] turns a combination into a bucket.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CrossHash {
    /// The number of buckets.
    pub buckets: i64,
    /// What the hash starts from.
    pub key: i64,
}

impl Default for CrossHash {
    fn default() -> Self {
        Self { buckets: i64::MAX, key: SEED as i64 }
    }
}

/// Each combination of one string or integer from each input, joined by `separator`.
///
/// The last input varies fastest. The result is a list, unless every input is a scalar.
pub fn cross(inputs: &[&Expr], separator: &str) -> Result<Expr> {
    let text = |&x: &&Expr| match x.dtype().is_integer() {
        true => as_string(x, &NumberFormat::default()),
        false => Ok(x.clone()),
    };
    let texts: Vec<Expr> = inputs.iter().map(text).collect::<Result<_>>()?;
    combine(&texts.iter().collect::<Vec<_>>(), Combine::Join(separator.to_owned()))
}

/// The bucket of each combination of [`cross`], as `tf.ragged.cross_hashed` gives it.
pub fn cross_hashed(inputs: &[&Expr], hash: &CrossHash) -> Result<Expr> {
    combine(inputs, Combine::Hash(*hash))
}

fn combine(inputs: &[&Expr], combine: Combine) -> Result<Expr> {
    Expr::apply(Cross { combine }, &at_one_level(inputs)?.iter().collect::<Vec<_>>())
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Combine {
    Join(String),
    Hash(CrossHash),
}

#[derive(Debug, Serialize, Deserialize)]
struct Cross {
    combine: Combine,
}

#[typetag::serde(name = "cross")]
impl Operator for Cross {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        if inputs.is_empty() {
            bail!(Graph, "there is nothing to cross");
        }
        require_one_level(inputs)?;
        let (dtype, takes_integers) = match self.combine {
            Combine::Hash(CrossHash { buckets: buckets @ ..1, .. }) => {
                bail!(Graph, "there must be at least one hash bucket, not {buckets}")
            }
            Combine::Hash(_) => (DType::Int64, true),
            Combine::Join(_) => (joined_dtype(inputs), false),
        };
        for input in inputs {
            let ty = input.ty();
            let is_taken = ty.dtype.is_text() || (takes_integers && ty.dtype.is_integer());
            if !is_taken || ty.rank() > 1 {
                bail!(Graph, "a cross takes strings and integers, or lists of them, not {ty}");
            }
        }
        let is_list = inputs.iter().any(|input| input.ty().rank() > 0);
        let dims = Vec::from_iter(is_list.then_some(Dim::Ragged));
        Ok(Type { dtype, dims, nullable: any_nullable(inputs) })
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        match self.combine.clone() {
            Combine::Join(separator) => each_combination(move |inputs, chosen, out| {
                let parts = inputs.iter().zip(chosen).map(|(x, &index)| x.strings().get(index));
                let room = out.room;
                out.strings_mut().push_with(|out| write_joined(parts, &separator, room, out));
            }),
            Combine::Hash(hash) => each_combination(move |inputs, chosen, out| {
                let parts = inputs.iter().zip(chosen).map(|(x, &index)| match &x.values {
                    Values::Bytes(strings) => fingerprint64(strings.get(index)),
                    _ => x.slice::<i64>()[index] as u64,
                });
                let bucket = parts.fold(hash.key as u64, chain_hashes) % hash.buckets as u64;
                out.buffer().push(bucket as i64);
            }),
        }
    }
}

thread_local! {
    /// For one row, the elements of each input and the one that is chosen.
    static ODOMETER: RefCell<(Vec<Range<usize>>, Vec<usize>)> = RefCell::default();
}

/// A kernel that calls `push` with the index in each input of each combination without a null.
fn each_combination(
    push: impl Fn(&[&Tensor], &[usize], &mut Tensor) + Send + Sync + 'static,
) -> Result<Kernel> {
    kernel(move |inputs, out| {
        let total = (0..out.rows()).try_fold(0, |total, row| {
            check_computed_length(combinations(inputs, row))
                .map(|count| total + count)
                .map_err(|error| error.at_row(row))
        });
        out.require_room(total?)?;
        ODOMETER.with_borrow_mut(|(lists, chosen)| {
            for row in 0..out.rows() {
                lists.clear();
                lists.extend(inputs.iter().map(|x| x.shape.elements(0, row..row + 1)));
                let count = combinations(inputs, row);
                out.shape.axes.iter_mut().for_each(|axis| axis.push_length(count));
                chosen.clear();
                chosen.extend(lists.iter().map(|list| list.start));
                for _ in 0..count {
                    match inputs.iter().zip(&*chosen).any(|(x, &index)| x.nulls.get(index)) {
                        true => out.push_null(),
                        false => push(inputs, chosen, out),
                    }
                    advance(chosen, lists);
                }
            }
            Ok(())
        })
    })
}

#[inline]
fn combinations(inputs: &[&Tensor], row: usize) -> usize {
    let lengths = inputs.iter().map(|x| x.shape.elements(0, row..row + 1).len());
    lengths.fold(1, usize::saturating_mul)
}

/// Moves to the next combination, as an odometer does.
#[inline]
fn advance(chosen: &mut [usize], lists: &[Range<usize>]) {
    for (index, list) in chosen.iter_mut().zip(lists).rev() {
        *index += 1;
        if *index < list.end {
            return;
        }
        *index = list.start;
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};

    #[test]
    fn joins_and_hashes_as_tensorflow_does() {
        let mut table = Table::default();
        let a = table.column("string[*]", json!([["a", "b"], [], [""]]));
        let b = table.column("int64[*]", json!([[1, -2], [3], [4]]));
        table.check(cross(&[&a, &b], "_"), json!([["a_1", "a_-2", "b_1", "b_-2"], [], ["_4"]]));
        let hashed = cross_hashed(&[&a, &b], &CrossHash { buckets: 1000, key: 5 });
        table.check(hashed, json!([[728, 712, 272, 585], [], [383]]));
        let wide = json!([
            [3550520439517529108_i64, 5701958020731327761_i64],
            [],
            [7156233740116508937_i64]
        ]);
        table.check(cross_hashed(&[&a], &CrossHash::default()), wide);
    }

    #[test]
    fn scalars_cross_to_a_scalar_and_nulls_pass_on() {
        let mut table = Table::default();
        let x = table.column("string?", json!(["a", null]));
        table.check(cross(&[&x, &literal(json!(1))], "-"), json!(["a-1", null]));
        table.check(cross(&[&x, &literal(json!([1, 2]))], ""), json!([["a1", "a2"], [null, null]]));
        table.check_error(cross(&[&x, &literal(json!(0.5))], ""), "not float64");
    }
}
