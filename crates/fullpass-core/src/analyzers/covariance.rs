//! How the positions of a vector vary together, and the axes along which they vary most.

use nalgebra::{DMatrix, SymmetricEigen};
use serde::{Deserialize, Serialize};

use super::moments::result_dtype;
use super::operand::{numbers, warning};
use super::restoring;
use crate::graph::{Accumulator, Analyzer, AnyAccumulator, Node, operands};
use crate::ops::math::cast;
use crate::ops::shape::slice;
use crate::{DType, Dim, Expr, Result, Tensor, Type, bail, error};

/// A state holds the square of this many floats.
const MAX_WIDTH: usize = 1 << 14;

/// The covariance matrix of the vectors along the last axis of `x`, dividing by their number.
///
/// A vector with a null, NaN or infinite element is left out. Unless a `dtype` is given, the
/// result is a `float32` if `x` is, else a `float64`.
pub fn covariance(x: &Expr, dtype: Option<DType>) -> Result<Expr> {
    let [matrix] = Expr::analyze(Covariance, &[&vectors(x)?])?;
    cast(&matrix, result_dtype(x, dtype)?)
}

/// The first `count` unit eigenvectors of the [`covariance`], or all, as the columns of a matrix.
///
/// The one with the largest variance is first, and the largest component of each is positive.
pub fn pca(x: &Expr, count: Option<usize>, dtype: Option<DType>) -> Result<Expr> {
    let [mut axes] = Expr::analyze(PrincipalAxes, &[&vectors(x)?])?;
    if let Some(count) = count {
        if count == 0 || axes.ty().dims[0].size().is_some_and(|width| count > width) {
            bail!(Graph, "cannot take {count} principal axes of {}", x.ty());
        }
        axes = slice(&axes, 1, None, Some(&Expr::literal(count as i64)?), 1)?;
    }
    cast(&axes, result_dtype(x, dtype)?)
}

fn vectors(x: &Expr) -> Result<Expr> {
    cast(&numbers(x)?, DType::Float64)
}

fn square_type(inputs: &[Node]) -> Result<Vec<Type>> {
    let [x] = operands(inputs)?;
    match x.ty().dims.last() {
        Some(&dim @ (Dim::Fitted | Dim::Fixed(1..=MAX_WIDTH))) if x.dtype() == DType::Float64 => {
            Ok(vec![Type::new(DType::Float64, [dim, dim])])
        }
        _ => bail!(
            Graph,
            "a covariance takes dense vectors of one length, from 1 to {MAX_WIDTH}, not {}; \
             stack, resize or to_dense makes them",
            x.ty()
        ),
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Covariance;

#[typetag::serde(name = "covariance")]
impl Analyzer for Covariance {
    fn output_types(&self, inputs: &[Node]) -> Result<Vec<Type>> {
        square_type(inputs)
    }

    fn accumulator(&self, inputs: &[Node]) -> Result<Box<dyn AnyAccumulator>> {
        Ok(Box::new(State::for_column(&inputs[0])))
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct PrincipalAxes;

#[typetag::serde(name = "pca")]
impl Analyzer for PrincipalAxes {
    fn output_types(&self, inputs: &[Node]) -> Result<Vec<Type>> {
        square_type(inputs)
    }

    fn accumulator(&self, inputs: &[Node]) -> Result<Box<dyn AnyAccumulator>> {
        Ok(Box::new(State { gives_axes: true, ..State::for_column(&inputs[0]) }))
    }
}

#[derive(Serialize, Deserialize)]
struct State {
    gives_axes: bool,
    #[serde(deserialize_with = "restoring::count")]
    count: u64,
    #[serde(deserialize_with = "restoring::count")]
    skipped: u64,
    means: Vec<f64>,
    /// The sums of products of distances from the means: the lower triangle, row by row.
    products: Vec<f64>,
}

impl State {
    fn for_column(x: &Node) -> Self {
        let width = x.ty().dims.last().and_then(|dim| dim.size()).unwrap_or_default();
        let (means, products) = (vec![0.0; width], vec![0.0; width * (width + 1) / 2]);
        Self { gives_axes: false, count: 0, skipped: 0, means, products }
    }

    /// Takes in `count` vectors that all lie at `point`. A matrix library would be faster, but
    /// would choose its instructions, and so its rounding, by the processor.
    fn add(&mut self, point: &[f64], count: u64, gaps: &mut Vec<f64>) {
        gaps.clear();
        gaps.extend(point.iter().zip(&self.means).map(|(value, mean)| value - mean));
        let share = count as f64 / (self.count + count) as f64;
        let (weight, mut rows) = (share * self.count as f64, &mut self.products[..]);
        for (row, (mean, gap)) in self.means.iter_mut().zip(&*gaps).enumerate() {
            *mean += gap * share;
            let (products, rest) = rows.split_at_mut(row + 1);
            let factor = gap * weight;
            products.iter_mut().zip(&*gaps).for_each(|(product, other)| *product += factor * other);
            rows = rest;
        }
        self.count += count;
    }
}

impl Accumulator for State {
    fn update(&mut self, inputs: &[&Tensor]) -> Result<()> {
        let (x, width, mut gaps) = (inputs[0], self.means.len(), Vec::new());
        for (index, vector) in x.slice::<f64>().chunks_exact(width).enumerate() {
            if (index * width..(index + 1) * width).any(|element| x.nulls.get(element)) {
                continue;
            }
            match vector.iter().filter(|value| !value.is_finite()).count() {
                0 => self.add(vector, 1, &mut gaps),
                non_finite => self.skipped += non_finite as u64,
            }
        }
        Ok(())
    }

    fn merge(&mut self, later: Self) -> Result<()> {
        self.skipped += later.skipped;
        if later.count > 0 {
            self.add(&later.means, later.count, &mut Vec::new());
            self.products.iter_mut().zip(later.products).for_each(|(sum, later)| *sum += later);
        }
        Ok(())
    }

    fn finish(self) -> Result<Vec<Tensor>> {
        let width = self.means.len();
        let mut matrix = DMatrix::from_fn(width, width, |a, b| {
            let (row, column) = (a.max(b), a.min(b));
            self.products[row * (row + 1) / 2 + column] / self.count.max(1) as f64
        });
        if self.gives_axes {
            matrix = principal_axes(matrix)?;
        }
        Ok(vec![Tensor::constant(matrix.transpose().as_slice().to_vec(), &[width, width])])
    }

    fn memory(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.means) + size_of_val(&*self.products)
    }

    fn admits(&self, saved: &Self) -> bool {
        let parameters = |of: &Self| (of.gives_axes, of.means.len(), of.products.len());
        parameters(self) == parameters(saved)
    }

    fn warning(&self) -> Option<String> {
        warning(self.count, self.skipped)
    }
}

fn principal_axes(covariance: DMatrix<f64>) -> Result<DMatrix<f64>> {
    let width = covariance.nrows();
    let SymmetricEigen { eigenvalues, eigenvectors } = Some(covariance)
        .filter(|matrix| matrix.iter().all(|value| value.is_finite()))
        .and_then(|matrix| SymmetricEigen::try_new(matrix, f64::EPSILON, 100 * width))
        .ok_or_else(|| error!(Data, "cannot find the principal axes; scale the values first"))?;
    let mut order: Vec<usize> = (0..width).collect();
    order.sort_by(|&a, &b| eigenvalues[b].total_cmp(&eigenvalues[a]));
    let mut axes = eigenvectors.select_columns(&order);
    for mut axis in axes.column_iter_mut() {
        let sign = axis[axis.iamax()].signum();
        axis.iter_mut().for_each(|component| *component = *component * sign + 0.0);
    }
    Ok(axes)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn a_far_mean_does_not_cancel_and_broken_vectors_are_left_out() {
        let mut table = Table::default();
        let rows = json!([[1e7, 4], ["NaN", 9], [9, null], [10000002.0, 0]]);
        let x = table.column("float32[2]?", rows);
        let lists = table.column("float32[*]", json!([[1], [], [], []]));
        table.check(covariance(&x, None), json!([[1.0, -2.0], [-2.0, 4.0]]));
        table.check_error(covariance(&lists, None), "vectors of one length");
    }

    #[test]
    fn axes_come_by_falling_variance_with_their_largest_component_positive() {
        let mut table = Table::default();
        let x = table.column("float32[2]", json!([[30, -40], [-30, 40], [4, 3], [-4, -3]]));
        let none = table.column("float32[2]?", json!([null, null, null, null]));
        table.check(pca(&x, None, None), json!([[-0.6, 0.8], [0.8, 0.6]]));
        table.check(pca(&none, Some(1), None), json!([[1.0], [0.0]]));
        table.check_error(pca(&x, Some(3), None), "cannot take 3 principal axes");
    }
}
