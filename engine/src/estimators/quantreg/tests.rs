//! The solver's optimality, against every vertex and against its own slower routes.

use super::geometry::Geometry;
use super::solver::{Solver, Vertex};
use crate::context::Context;
use crate::model::Loss;
use crate::numeric::Matrix;
use crate::numeric::columns::Augmented;
use crate::numeric::kernels::dot;
use crate::numeric::moments::Problem;
use crate::numeric::random::Random;
use crate::numeric::solve::least_squares;
use nalgebra::DVector;

struct Case {
    columns: Vec<Vec<f64>>,
    response: Vec<f64>,
    weights: Vec<f64>,
    tau: f64,
}

impl Case {
    /// Odd seeds give a few whole values, so that rows tie and solutions are not unique.
    fn new(seed: u64, rows: usize, width: usize) -> Self {
        let mut random = Random::new(seed);
        let tau = [0.5, 0.25, 0.9, 0.02][random.below(4)];
        let mut draw = || match seed % 2 {
            0 => random.normal().powi(3),
            _ => random.below(4) as f64,
        };
        let mut column = || -> Vec<f64> { (0..rows).map(|_| draw()).collect() };
        let columns: Vec<Vec<f64>> = (0..width).map(|_| column()).collect();
        let response = column()
            .iter()
            .zip(&columns[0])
            .map(|(noise, x)| noise + x)
            .collect();
        let is_weighted = seed.is_multiple_of(3);
        let weight = |draw: &f64| if is_weighted { 1.0 + draw.abs() } else { 1.0 };
        Self {
            weights: column().iter().map(weight).collect(),
            columns,
            response,
            tau,
        }
    }

    fn solved(&self, change: impl FnOnce(&mut Geometry)) -> Vertex {
        let context = Context::default();
        let columns = self.columns.iter().map(Vec::as_slice).collect();
        let problem = Problem {
            columns: &Augmented::new(None, columns, &context),
            response: &self.response,
            weights: Some(&self.weights),
            intercept: true,
        };
        let start = least_squares(&problem).unwrap();
        let mut geometry = Geometry::new(&problem, &start).unwrap();
        change(&mut geometry);
        let geometry = &geometry;
        Solver { problem, geometry }
            .solve(self.tau, &start.linear)
            .unwrap()
    }

    fn row(&self, row: usize) -> Vec<f64> {
        let values = self.columns.iter().map(|column| column[row]);
        [1.0].into_iter().chain(values).collect()
    }

    fn loss(&self, coefficients: &[f64]) -> f64 {
        let loss = Loss::Check { tau: self.tau };
        let of_row = |row: usize| loss.of(self.response[row], dot(&self.row(row), coefficients));
        let rows = self.weights.iter().enumerate();
        rows.map(|(row, weight)| weight * of_row(row)).sum()
    }

    /// The plane through each three rows that determine one.
    fn vertices(&self) -> Vec<DVector<f64>> {
        let count = self.response.len();
        let pairs = (0..count).flat_map(|a| (0..a).map(move |b| (a, b)));
        let triples = pairs.flat_map(|(a, b)| (0..b).map(move |c| [a, b, c]));
        let plane = |rows: [usize; 3]| {
            let matrix = Matrix::from_fn(3, 3, |i, j| self.row(rows[i])[j]);
            let values = DVector::from_fn(3, |i, _| self.response[rows[i]]);
            let is_regular = matrix.determinant().abs() > 1e-9;
            matrix.lu().solve(&values).filter(|_| is_regular)
        };
        triples.filter_map(plane).collect()
    }
}

#[test]
fn no_vertex_is_better_and_an_equal_one_is_reported() {
    let mut ambiguous = 0;
    for seed in 0..200 {
        let case = Case::new(seed, 12, 2);
        let vertex = case.solved(|_| ());
        let found = DVector::from_vec(vertex.linear.coefficients());
        let least = case.loss(found.as_slice());
        let mut has_equal = false;
        for other in case.vertices() {
            let excess = case.loss(other.as_slice()) - least;
            assert!(excess > -1e-10, "seed {seed}");
            has_equal |= excess < 1e-10 && (other - &found).amax() > 1e-7;
        }
        assert_eq!(has_equal, !vertex.undetermined.is_empty(), "seed {seed}");
        assert!(
            vertex.residuals.iter().filter(|r| **r == 0.0).count() >= 3,
            "seed {seed}"
        );
        ambiguous += usize::from(has_equal);
    }
    assert!(ambiguous > 10, "{ambiguous}");
}

#[test]
fn the_order_of_the_rows_does_not_decide_among_equal_solutions() {
    for seed in (1..200).step_by(2) {
        let mut case = Case::new(seed, 16, 2);
        let forward = DVector::from_vec(case.solved(|_| ()).linear.coefficients());
        for list in case
            .columns
            .iter_mut()
            .chain([&mut case.response, &mut case.weights])
        {
            list.reverse();
        }
        let backward = DVector::from_vec(case.solved(|_| ()).linear.coefficients());
        assert!((forward - backward).amax() < 1e-10, "seed {seed}");
    }
}

#[test]
fn a_band_gives_the_solution_of_all_rows_even_if_it_is_badly_placed() {
    for seed in 0..6 {
        let case = Case::new(seed, 6000, 2);
        let whole = case.solved(|geometry| geometry.reaches.clear());
        let banded = case.solved(|_| ());
        let misled = case.solved(|geometry| geometry.reaches[..3000].fill(1e-3));
        for other in [banded, misled] {
            let pairs = other.linear.weights.iter().zip(&whole.linear.weights);
            assert!(
                pairs.into_iter().all(|(a, b)| (a - b).abs() < 1e-10),
                "seed {seed}"
            );
            assert_eq!(other.undetermined, whole.undetermined, "seed {seed}");
        }
    }
}
