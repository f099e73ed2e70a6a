//! The directions along which some coefficients are tested, beside eliminated levels. There may be
//! thousands, so they are known by what lies within each level, less a few that are left out.

use crate::context::Context;
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::bordered::LevelVector;
use crate::numeric::form::Form;
use crate::numeric::kernels::{add_scaled, dot};
use crate::numeric::matrix::{column_of, side_by_side};
use crate::numeric::qr::OrthonormalBasis;
use crate::numeric::solve::LevelsEliminated;
use nalgebra::DVector;
use std::collections::BTreeMap;

pub(super) struct Subspace {
    pub dimension: usize,
    level_axes: usize,
    /// Orthonormal. With the border's axes they span the subspace and what is `left_out`.
    within_levels: Vec<LevelVector>,
    /// Orthonormal columns.
    left_out: Matrix,
}

/// That a whitened gradient times the whitened coefficients is `value`.
pub(super) struct Equation {
    pub level: LevelVector,
    pub border: Vec<f64>,
    pub value: f64,
}

impl Equation {
    fn add(&mut self, factor: f64, other: &Self) {
        add_scaled(&mut self.level.values, factor, &other.level.values);
        add_scaled(&mut self.border, factor, &other.border);
        self.value += factor * other.value;
    }

    /// The same, combined with these others of its level so that their parts there are orthonormal.
    fn orthonormal_to(mut self, others: &[Self]) -> Self {
        // Gram and Schmidt's process is accurate when done twice.
        for other in others.iter().chain(others) {
            self.add(-dot(&self.level.values, &other.level.values), other);
        }
        let length = dot(&self.level.values, &self.level.values).sqrt();
        let numbers = self.level.values.iter_mut().chain(&mut self.border);
        numbers
            .chain([&mut self.value])
            .for_each(|it| *it /= length);
        self
    }
}

impl Subspace {
    pub fn everything(basis: &LevelsEliminated) -> Self {
        let axis = |first_axis| LevelVector {
            first_axis,
            values: vec![1.0],
        };
        Self {
            dimension: basis.rank(),
            level_axes: basis.level_axes,
            within_levels: (0..basis.level_axes).map(axis).collect(),
            left_out: Matrix::zeros(basis.rank(), 0),
        }
    }

    /// The span of the gradients of some coefficients, and a point that solves their equations.
    pub fn of_equations(
        equations: impl Iterator<Item = Equation>,
        basis: &LevelsEliminated,
        context: &Context,
    ) -> Result<(Self, Vec<f64>)> {
        let mut by_level: BTreeMap<usize, Vec<Equation>> = BTreeMap::new();
        let mut of_border = Vec::new();
        for equation in equations {
            if equation.level.values.is_empty() {
                of_border.push(equation);
            } else {
                let others = by_level.entry(equation.level.first_axis).or_default();
                others.push(equation.orthonormal_to(others));
            }
        }
        let of_levels = Vec::from_iter(by_level.into_values().flatten());
        let (solution, free) = solve_in_border(&of_border, basis.border_axes(), context)?;

        // Whatever the border's coordinates are, each level's follow from its equations.
        let completed = |border: &[f64], value: &dyn Fn(&Equation) -> f64| {
            let mut whole = [&vec![0.0; basis.level_axes], border].concat();
            for it in &of_levels {
                it.level
                    .add_to(&mut whole, value(it) - dot(&it.border, border));
            }
            whole
        };
        let point = completed(&solution, &|it| it.value);
        let unseen = (0..free.ncols()).flat_map(|at| completed(column_of(&free, at), &|_| 0.0));
        let unseen = Matrix::from_iterator(basis.rank(), free.ncols(), unseen);
        let subspace = Self {
            dimension: of_levels.len() + basis.border_axes() - free.ncols(),
            level_axes: basis.level_axes,
            within_levels: of_levels.into_iter().map(|it| it.level).collect(),
            left_out: OrthonormalBasis::of(&unseen, context)?.axes(context)?,
        };
        Ok((subspace, point))
    }

    /// All of it that is orthogonal to these columns, which lie in it.
    pub fn less(mut self, columns: &Matrix, context: &Context) -> Result<Self> {
        let axes = OrthonormalBasis::of(columns, context)?.axes(context)?;
        self.dimension -= axes.ncols();
        self.left_out = side_by_side(&self.left_out, &axes);
        Ok(self)
    }

    /// The sum of a form's values at orthonormal directions that span it.
    pub fn trace_of(&self, form: &Form) -> f64 {
        let of_levels = self.within_levels.iter().map(|it| form.at_level(it));
        let of_border = form.diagonal().into_iter().skip(self.level_axes);
        let left_out: f64 = form.at_rows(&self.left_out.transpose()).iter().sum();
        of_levels.chain(of_border).sum::<f64>() - left_out
    }

    /// A vector's part in it.
    pub fn project(&self, vector: &[f64]) -> Vec<f64> {
        let mut part = vector.to_vec();
        part[..self.level_axes].fill(0.0);
        for direction in &self.within_levels {
            direction.add_to(&mut part, direction.dot(vector));
        }
        for index in 0..self.left_out.ncols() {
            let direction = column_of(&self.left_out, index);
            let along = dot(direction, &part);
            add_scaled(&mut part, -along, direction);
        }
        part
    }
}

/// The shortest solution of equations in the border alone, and columns that span what they leave free.
fn solve_in_border(
    equations: &[Equation],
    axes: usize,
    context: &Context,
) -> Result<(Vec<f64>, Matrix)> {
    let gradients = Matrix::from_fn(axes, equations.len(), |axis, at| equations[at].border[axis]);
    let basis = OrthonormalBasis::of(&gradients, context)?;
    let spanned = basis.axes(context)?;
    let values = basis.triangle.kept.iter().map(|&at| equations[at].value);
    let coordinates = basis.triangle.substitute(values.collect());
    let solution = (spanned * DVector::from_vec(coordinates)).data.into();
    Ok((solution, basis.complement(context)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_level_s_gradient_spans_a_line_through_the_border() {
        let basis = LevelsEliminated {
            level_axes: 2,
            own: Vec::new(),
            border: Matrix::zeros(1, 0),
        };
        let equation = Equation {
            level: LevelVector {
                first_axis: 1,
                values: vec![3.0],
            },
            border: vec![4.0],
            value: 50.0,
        };
        let (line, point) =
            Subspace::of_equations([equation].into_iter(), &basis, &Context::default()).unwrap();
        assert_eq!(line.dimension, 1);
        for (actual, expected) in line.project(&point).iter().zip([0.0, 6.0, 8.0]) {
            assert!((actual - expected).abs() < 1e-13);
        }
    }
}
