//! Condition numbers of a least-squares design.

use crate::error::Result;
use crate::model::LeastSquares;
use crate::numeric::columns::places_among;
use crate::numeric::kernels::{add_scaled, dot};
use crate::numeric::operator::Operator;
use crate::numeric::solve::Solution;
use std::ops::Range;

/// Of the columns as they are.
pub fn unscaled(view: &LeastSquares) -> Result<f64> {
    let solution = view.solution();
    if solution.rank() == 0 {
        return Ok(f64::NAN);
    }
    let constant = solution.coordinates.of_slot(0)[0];
    let shift = &solution.linear.shift;
    let columns = Operator {
        width: solution.rank(),
        times: &|weights| {
            let weights = solution.by_slot(weights);
            let mut coordinates = solution.coordinates.of_combination(&weights);
            coordinates[0] += constant * dot(shift, &weights);
            coordinates
        },
        transposed_times: &|coordinates| {
            let mut products = solution.coordinates.products_with(coordinates);
            add_scaled(&mut products, constant * coordinates[0], shift);
            solution.kept.iter().map(|&slot| products[slot]).collect()
        },
    };
    let inverse = Operator {
        width: solution.rank(),
        times: &|coordinates| {
            let mut weights = solution.whitener.combination(coordinates);
            weights[0] = dot(&solution.intercept_row, coordinates);
            weights
        },
        transposed_times: &|gradient| {
            let mut whitened = solution
                .whitener
                .whiten(&with_zero_constant(&gradient[1..]));
            add_scaled(&mut whitened, gradient[0], &solution.intercept_row);
            whitened
        },
    };
    Ok(columns.spectral_norm(view.context)? * inverse.spectral_norm(view.context)?)
}

/// Of the predictors, centred and of unit length.
pub fn scaled(view: &LeastSquares) -> Result<f64> {
    of_predictors(&Scaled::new(&*view.centred_solution()?), view)
}

/// The same, without what a baseline alone does to it, which makes no estimate less sure than its rows
/// do. Each factor's columns are made orthonormal, and an interaction of very many levels is passed
/// over with its margins, unless some other term nearly depends on them.
pub fn scaled_between_terms(view: &LeastSquares) -> Result<f64> {
    let recipe = view.fit.recipe();
    let terms = &recipe.formula.terms;
    let is_long = |&term: &usize| terms[term].len() > 1 && view.fit.is_too_long_to_list(term);
    let long_interactions = Vec::from_iter((0..terms.len()).filter(is_long));
    let solution = view.centred_solution()?;
    let mut predictors = Scaled::new(&solution);
    for (term, slots) in terms.iter().zip(&recipe.term_slots) {
        let contains_it = |&other: &usize| term.iter().all(|it| terms[other].contains(it));
        if long_interactions.iter().any(contains_it) {
            predictors.pass_over(slots);
        } else if let [variable] = term[..]
            && recipe.levels(variable).is_some_and(|it| !it.sum_to_zero)
            && view.sample.absorbed.is_empty()
        {
            predictors.make_orthonormal(slots);
        }
    }
    of_predictors(&predictors, view)
}

fn of_predictors(predictors: &Scaled, view: &LeastSquares) -> Result<f64> {
    let width = predictors.slots.len();
    let columns = Operator {
        width,
        times: &|weights| predictors.times(weights),
        transposed_times: &|coordinates| predictors.transposed_times(coordinates),
    };
    let inverse = Operator {
        width,
        times: &|coordinates| predictors.inverse_times(coordinates),
        transposed_times: &|gradient| predictors.transposed_inverse_times(gradient),
    };
    Ok(columns.spectral_norm(view.context)? * inverse.spectral_norm(view.context)?)
}

/// A solution's predictors as a square matrix of their coordinates. The first axis is the
/// constant's, so leaving it out centres them.
struct Scaled<'a> {
    solution: &'a Solution,
    slots: &'a [usize],
    lengths: Vec<f64>,
    reciprocals: Vec<f64>,
    weak_directions: Vec<WeakDirection>,
}

/// A factor's indicators of unit length are orthonormal, but for what centring takes from one direction.
struct WeakDirection {
    /// Among the predictors.
    columns: Range<usize>,
    /// Of unit length.
    weights: Vec<f64>,
    /// What is left of its length.
    length: f64,
}

impl<'a> Scaled<'a> {
    fn new(solution: &'a Solution) -> Self {
        let slots = &solution.kept[1..];
        let lengths = Vec::from_iter(slots.iter().map(|&slot| solution.centred_length(slot)));
        Self {
            solution,
            slots,
            reciprocals: lengths.iter().map(|length| length.recip()).collect(),
            lengths,
            weak_directions: Vec::new(),
        }
    }

    /// They then count only for what they take from the other columns.
    fn pass_over(&mut self, slots: &Range<usize>) {
        let columns = places_among(self.slots, slots);
        self.lengths[columns.clone()].fill(0.0);
        self.reciprocals[columns].fill(0.0);
    }

    /// For the slots of a factor's indicators.
    fn make_orthonormal(&mut self, slots: &Range<usize>) {
        let (columns, sums) = (places_among(self.slots, slots), &self.solution.sums);
        let counts = Vec::from_iter(self.slots[columns.clone()].iter().map(|&slot| sums[slot]));
        let total: f64 = counts.iter().sum();
        for (column, count) in columns.clone().zip(&counts) {
            (self.lengths[column], self.reciprocals[column]) = (count.sqrt(), count.sqrt().recip());
        }
        self.weak_directions.push(WeakDirection {
            columns,
            weights: counts.iter().map(|count| (count / total).sqrt()).collect(),
            length: (1.0 - total / sums[0]).max(f64::EPSILON).sqrt(),
        });
    }

    /// Multiplies the part along each weak direction by this power of its length.
    fn stretched(&self, mut values: Vec<f64>, power: i32) -> Vec<f64> {
        for weak in &self.weak_directions {
            let own = &mut values[weak.columns.clone()];
            let along = dot(own, &weak.weights);
            add_scaled(own, along * (weak.length.powi(power) - 1.0), &weak.weights);
        }
        values
    }

    fn times(&self, weights: &[f64]) -> Vec<f64> {
        let weights = self.stretched(weights.to_vec(), -1);
        let weights = self.spread_over_slots(&weights, &self.reciprocals);
        without_constant(self.solution.coordinates.of_combination(&weights))
    }

    fn transposed_times(&self, coordinates: &[f64]) -> Vec<f64> {
        let coordinates = with_zero_constant(coordinates);
        let products = self.solution.coordinates.products_with(&coordinates);
        self.stretched(self.picked_from_slots(&products, &self.reciprocals), -1)
    }

    fn inverse_times(&self, coordinates: &[f64]) -> Vec<f64> {
        let coordinates = with_zero_constant(coordinates);
        let weights = self.solution.whitener.combination(&coordinates);
        self.stretched(self.picked_from_slots(&weights, &self.lengths), 1)
    }

    fn transposed_inverse_times(&self, gradient: &[f64]) -> Vec<f64> {
        let gradient = self.stretched(gradient.to_vec(), 1);
        let gradient = self.spread_over_slots(&gradient, &self.lengths);
        without_constant(self.solution.whitener.whiten(&gradient))
    }

    fn spread_over_slots(&self, values: &[f64], scales: &[f64]) -> Vec<f64> {
        let pairs = values.iter().zip(scales);
        let scaled = Vec::from_iter(pairs.map(|(value, scale)| value * scale));
        self.solution.by_slot(&with_zero_constant(&scaled))
    }

    fn picked_from_slots(&self, values: &[f64], scales: &[f64]) -> Vec<f64> {
        let pairs = self.slots.iter().zip(scales);
        pairs.map(|(&slot, scale)| values[slot] * scale).collect()
    }
}

fn with_zero_constant(values: &[f64]) -> Vec<f64> {
    [&[0.0], values].concat()
}

fn without_constant(mut values: Vec<f64>) -> Vec<f64> {
    values.split_off(1)
}
