//! A least-squares fit within absorbed groups.

use super::demeaned::{Demeaned, held_whole};
use crate::context::Context;
use crate::error::Result;
use crate::formula::Grouped;
use crate::model::{Coefficients, GroupEffects, Sample, Weighting};
use crate::numeric::Matrix;
use crate::numeric::absorb::{Absorber, Projection};
use crate::numeric::columns::Columns;
use crate::numeric::kernels::{add_scaled, sum_of_squares};
use crate::numeric::moments::{Moments, Problem};
use crate::numeric::random::{DEFAULT_SEED, Random};
use crate::numeric::solve::{Solution, least_squares_given};
use crate::numeric::triangular::Triangle;

/// The effects determine a column of which they leave less than this share of what the largest
/// grouping leaves alone. It is a thousand times the error that the iteration aims at.
const DETERMINED: f64 = 1e-8;
/// Cross-products cannot see a smaller share of a column's length, so the rows must be looked at.
const SUSPECT: f64 = 1e-5;

pub struct Within<'a> {
    pub design: Demeaned,
    /// Demeaned, with its mean put back.
    pub response: Vec<f64>,
    /// Its constant stands for the effects. A column that they determine is left out, and its `rss`
    /// is zero for a fit that is exact but for rounding.
    pub solution: Solution,
    /// Of each slot after the constant, and last of the response.
    projections: Vec<Projection>,
    pub(super) absorber: Absorber<'a>,
    pub(super) sample: &'a Sample,
}

impl<'a> Within<'a> {
    /// Of a design and a response on the rows of the sample. Those of weight zero inform nothing.
    pub fn fit(
        sample: &'a Sample,
        design: &dyn Columns,
        response: &[f64],
        weights: Option<&'a [f64]>,
        context: &'a Context,
    ) -> Result<Self> {
        if let Some(Weighting::Estimated { .. }) = sample.weighting {
            refuse!("variance= cannot be estimated beside absorbed effects, whose small groups \
                distort their residuals"; "write weights=none in its place, with cluster= or se=hc1");
        }
        let codes = sample.absorbed_codes();
        let (absorber, columns) = rayon::join(
            || Absorber::new(&codes, weights, context),
            || held_whole(design).map(|columns| with_response(columns, response, weights)),
        );
        let (absorber, (mut columns, lengths)) = (absorber?, columns?);
        let projections = absorber.demean(&mut columns)?;

        let mut response = columns.pop().unwrap_or_default();
        let mean = projections[columns.len()].mean;
        for value in &mut response {
            *value += mean;
        }
        let mut design = Demeaned::new(columns, &projections, response.len());
        // One grouping is taken out exactly, and the solver's own tests of dependence serve.
        let error = DETERMINED * f64::from(sample.absorbed.len() > 1);
        let floors: Vec<f64> = projections.iter().map(|it| error * it.scale).collect();
        let mut solution = solve(&mut design, &response, weights, &floors, context)?;
        // The rounding of the data goes by their own sizes.
        solution.lengths[1..].copy_from_slice(&lengths);
        if solution.is_exact() || is_within_error(&solution, &floors) {
            solution.rss = 0.0;
        }
        Ok(Self {
            design,
            response,
            solution,
            projections,
            absorber,
            sample,
        })
    }

    pub fn has_converged(&self) -> bool {
        self.projections.iter().all(|it| it.has_converged)
    }

    pub fn residuals(&self, context: &Context) -> Result<Vec<f64>> {
        let mut values = self.solution.linear.apply(&self.design.columns(context))?;
        for (value, actual) in values.iter_mut().zip(&self.response) {
            *value = actual - *value;
        }
        Ok(values)
    }

    /// The effects that go with any coefficients of the demeaned columns.
    pub fn group_effects(&self, coefficients: &Coefficients) -> Vec<GroupEffects> {
        let slots = coefficients.slots();
        let terms = coefficients.values().iter().enumerate();
        let mut residual: Vec<(usize, f64)> = terms.map(|(slot, value)| (slot, -value)).collect();
        residual.push((slots, 1.0));
        let of_grouping = |(index, grouped): (usize, &Grouped)| {
            let directions = coefficients.null_space.directions.iter();
            let values = self.effects_in(&residual, index);
            GroupEffects {
                aliased: directions
                    .map(|it| self.effects_in(&it.parts, index))
                    .collect(),
                ..GroupEffects::absorbed(grouped.levels.clone(), values)
            }
        };
        self.sample
            .absorbed
            .iter()
            .enumerate()
            .map(of_grouping)
            .collect()
    }

    /// For each grouping, random effects that add up to zero on every row of positive weight. They
    /// do so on another row only if those rows determine the sum of its groups' effects.
    pub fn undetermined_effects(&self) -> Result<Vec<Vec<f64>>> {
        let mut random = Random::new(DEFAULT_SEED);
        let mut sums = [vec![0.0; self.response.len()]];
        let mut all: Vec<Vec<f64>> = Vec::new();
        for grouped in &self.sample.absorbed {
            let effects: Vec<f64> = (0..grouped.count()).map(|_| random.normal()).collect();
            for (sum, &code) in sums[0].iter_mut().zip(grouped.codes.iter()) {
                *sum += effects[code as usize];
            }
            all.push(effects);
        }
        let fitted = self.absorber.demean(&mut sums)?.remove(0);
        for (effects, fitted) in all.iter_mut().zip(&fitted.effects) {
            add_scaled(effects, -1.0, fitted);
        }
        for effect in &mut all[0] {
            *effect -= fitted.mean;
        }
        Ok(all)
    }

    /// A grouping's effects in a combination of the slots, after which comes the response.
    fn effects_in(&self, parts: &[(usize, f64)], grouping: usize) -> Vec<f64> {
        let mut effects = vec![0.0; self.sample.absorbed[grouping].count()];
        for &(slot, weight) in parts.iter().filter(|part| part.0 > 0) {
            add_scaled(
                &mut effects,
                weight,
                &self.projections[slot - 1].effects[grouping],
            );
        }
        effects
    }
}

/// The columns with the response after them, and the length of each.
fn with_response(
    mut columns: Vec<Vec<f64>>,
    response: &[f64],
    weights: Option<&[f64]>,
) -> (Vec<Vec<f64>>, Vec<f64>) {
    columns.push(response.to_vec());
    let length = |column: &Vec<f64>| sum_of_squares(column, weights).sqrt();
    let lengths = columns.iter().map(length).collect();
    (columns, lengths)
}

/// `floors` bound the errors of the slots after the constant, and of the response.
fn is_within_error(solution: &Solution, floors: &[f64]) -> bool {
    let multiples = solution.coefficients[1..].iter().chain(&[1.0]);
    let errors = multiples
        .zip(floors)
        .map(|(value, floor)| value.abs() * floor);
    solution.rss.sqrt() <= errors.sum()
}

fn solve(
    design: &mut Demeaned,
    response: &[f64],
    weights: Option<&[f64]>,
    floors: &[f64],
    context: &Context,
) -> Result<Solution> {
    let moments_of = |design: &Demeaned| {
        Moments::of(&Problem {
            columns: &design.columns(context),
            response,
            weights,
            intercept: true,
        })
    };
    let mut moments = moments_of(design)?;
    if make_dependences_exact(design, &moments, weights, floors, context)? {
        moments = moments_of(design)?;
    }
    let problem = Problem {
        columns: &design.columns(context),
        response,
        weights,
        intercept: true,
    };
    least_squares_given(&problem, &moments)
}

/// A column that the effects and earlier columns determine is left with the iteration's error,
/// which the solver would take for data. This takes that out, and says whether there was any.
fn make_dependences_exact(
    design: &mut Demeaned,
    moments: &Moments,
    weights: Option<&[f64]>,
    floors: &[f64],
    context: &Context,
) -> Result<bool> {
    let width = design.residuals.len();
    let centred = Matrix::from_fn(width, width, |a, b| moments.centred(a + 1, b + 1));
    let length = |column: usize| centred[(column, column)].max(0.0).sqrt();
    let suspect_under = |column: usize| floors[column].max(SUSPECT * length(column));
    let thresholds: Vec<f64> = (0..width).map(suspect_under).collect();
    let triangle = Triangle::from_cross_products(&centred, &thresholds, context)?;
    let mut has_changed = false;
    for column in (0..width).filter(|at| floors[*at] > 0.0 && !triangle.kept.contains(at)) {
        context.checkpoint()?;
        let mut exact = vec![0.0; design.residuals[column].len()];
        if length(column) > floors[column] {
            let multiples = triangle.solve(&triangle.columns[column]);
            for (&source, multiple) in triangle.kept.iter().zip(multiples) {
                add_scaled(&mut exact, multiple, &design.residuals[source]);
            }
        }
        let mut gap = design.residuals[column].clone();
        add_scaled(&mut gap, -1.0, &exact);
        if sum_of_squares(&gap, weights).sqrt() <= floors[column] {
            design.residuals[column] = exact;
            has_changed = true;
        }
    }
    Ok(has_changed)
}
