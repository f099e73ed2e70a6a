//! The sparse route against the dense formulas, and against designs whose answers are known.

use super::cases::{Case, Term};
use super::criterion::Criterion;
use super::fit::{MixedSolution, fit_mixed};
use super::problem::MixedProblem;
use super::term_estimate::Boundary;
use crate::numeric::matrix::Matrix;
use crate::numeric::random::Random;

fn covariances(fit: &MixedSolution) -> Vec<Matrix> {
    fit.terms
        .iter()
        .map(|term| term.covariance.clone())
        .collect()
}

/// Satterthwaite's, for one slot.
fn df(fit: &MixedSolution, slot: usize) -> f64 {
    let direction = fit.fixed.root().row(slot).transpose().normalize();
    let slopes = fit
        .derivatives
        .iter()
        .map(|d| direction.dot(&(d * &direction)));
    2.0 / slopes.map(|slope| slope * slope).sum::<f64>()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    let is_near = (found - expected).abs() <= tolerance * expected.abs().max(1.0);
    assert!(is_near, "{found} is not {expected}");
}

#[test]
fn a_balanced_layout_gives_the_analysis_of_variance() {
    // The mean squares are 32 between the groups and 2 within.
    let fit = Case::one_way(&[0.0, 2.0, 4.0, 6.0, 8.0, 10.0], 2).fit();
    assert_near(fit.sigma.powi(2), 2.0, 1e-5);
    assert_near(fit.terms[0].covariance[0], 15.0, 1e-5);
    assert_near(fit.terms[0].effects[2], 4.0 * 15.0 / 16.0, 1e-5);
    assert_near(df(&fit, 0), 2.0, 1e-4);
    assert!(fit.terms[0].boundaries.is_empty() && fit.terms[0].is_identified);
}

#[test]
fn groups_that_are_too_alike_have_exactly_no_variance() {
    let fit = Case::one_way(&[0.0, 4.0, 1.0, 4.0, 0.0, 3.0], 2).fit();
    assert_eq!(fit.terms[0].covariance[0], 0.0);
    assert_eq!(fit.terms[0].boundaries, [Boundary::ZeroVariance(0)]);
    assert_near(fit.sigma.powi(2), 18.0 / 5.0, 1e-12);
    assert_near(df(&fit, 0), 5.0, 1e-12);
}

#[test]
fn estimates_and_effects_follow_the_dense_formulas() {
    for seed in 0..6 {
        let mut case = Case::simulated(seed);
        case.is_ml = seed % 2 == 1;
        case.terms[1].is_correlated = seed % 3 != 0;
        let fit = case.fit();
        let dense = case.dense(fit.sigma, &covariances(&fit));
        assert_near(fit.criterion, dense.criterion, 1e-10);
        let root = fit.fixed.root() * fit.sigma;
        for slot in 0..2 {
            assert_near(fit.fixed.coefficients[slot], dense.beta[slot], 1e-9);
            assert_near(
                fit.fixed.linear.coefficients()[slot],
                dense.beta[slot],
                1e-9,
            );
            assert_near(
                root.row(slot).norm_squared(),
                dense.covariance[(slot, slot)],
                1e-9,
            );
        }
        for (term, estimate) in case.terms.iter().zip(&fit.terms) {
            for level in 0..term.levels() {
                let shared = &estimate.covariance * term.level(level).transpose();
                let effects = &shared * &dense.scores;
                let left = &estimate.covariance - &shared * &dense.inverse * shared.transpose();
                for e in 0..term.columns.len() {
                    assert_near(estimate.effects[(level, e)], effects[e], 1e-8);
                    assert_near(
                        estimate.conditional_variances[(level, e)],
                        left[(e, e)],
                        1e-8,
                    );
                }
            }
        }
    }
}

#[test]
fn no_nearby_covariance_fits_better() {
    let mut random = Random::new(1);
    let mut singular = 0;
    for seed in 0..6 {
        let case = Case::simulated(seed);
        let fit = case.fit();
        singular += fit
            .terms
            .iter()
            .filter(|term| !term.boundaries.is_empty())
            .count();
        for attempt in 0..6 {
            let mut near = covariances(&fit);
            let covariance = &mut near[attempt % 3];
            let k = covariance.nrows();
            let turn = Matrix::identity(k, k).map(|entry| entry + 1e-3 * random.normal());
            *covariance = &turn * &*covariance * turn.transpose();
            *covariance += Matrix::identity(k, k) * 1e-6;
            assert!(case.dense(fit.sigma, &near).criterion > fit.criterion - 1e-10);
        }
    }
    assert!(singular > 0, "the boundary went untested");
}

#[test]
fn the_gradient_is_right_at_zero_too() {
    Case::simulated(1).with_problem(|problem| {
        let criterion = Criterion::new(problem).unwrap();
        let sizes = criterion.design.blocks.iter().map(|b| b.columns.len());
        let mut start: Vec<Matrix> = sizes.map(|k| Matrix::from_element(k, k, 0.5)).collect();
        start[0].fill(0.0);
        let point = criterion.at_or_refuse(start.clone()).unwrap();
        for (block, gradient) in point.gradients.iter().enumerate() {
            let value = |step: f64| {
                let mut moved = start.clone();
                moved[block].add_scalar_mut(step);
                criterion.at_or_refuse(moved).unwrap().value
            };
            assert_near(gradient.sum(), (value(1e-5) - value(-1e-5)) / 2e-5, 1e-6);
        }
    });
}

#[test]
fn the_units_and_origin_of_a_slope_change_nothing() {
    let case = Case::simulated(2);
    let mut moved = case.clone();
    moved.fixed[0].iter_mut().for_each(|x| *x = 1e9 + 1e4 * *x);
    moved.terms[1].columns[1] = moved.fixed[0].clone();
    let (fit, other) = (case.fit(), moved.fit());
    assert_near(other.sigma, fit.sigma, 1e-6);
    assert_near(
        1e4 * other.fixed.coefficients[1],
        fit.fixed.coefficients[1],
        1e-6,
    );
    assert_near(
        1e8 * other.terms[1].covariance[3],
        fit.terms[1].covariance[3],
        1e-5,
    );
    assert_near(df(&other, 1), df(&fit, 1), 1e-4);
}

#[test]
fn one_variance_may_be_a_million_times_the_others() {
    let mut case = Case::simulated(3);
    let groups = case.terms[1].codes.iter();
    for (y, &group) in case.y.iter_mut().zip(groups) {
        *y += 1e3 * f64::from(group * group % 5);
    }
    let fit = case.fit();
    assert_near(
        fit.criterion,
        case.dense(fit.sigma, &covariances(&fit)).criterion,
        1e-8,
    );
    assert_near(df(&fit, 0), 7.0, 0.01);
}

#[test]
fn frequencies_give_the_expanded_tables_fit() {
    let mut counted = Case::one_way(&[0.0, 2.0, 4.0, 7.0, 8.0, 10.0], 2);
    counted.precisions = Some(vec![3.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
    counted.frequencies = Some(vec![2.0, 1.0, 1.0, 2.0, 2.0, 1.0]);
    let mut expanded = Case::one_way(&[0.0, 0.0, 2.0, 4.0, 7.0, 7.0, 8.0, 8.0, 10.0], 3);
    expanded.precisions = Some([&[3.0; 2][..], &[1.0; 7]].concat());
    let (counted, expanded) = (counted.fit(), expanded.fit());
    assert_near(counted.criterion, expanded.criterion, 1e-10);
    assert_near(df(&counted, 0), df(&expanded, 0), 1e-5);
}

#[test]
fn variances_that_the_data_cannot_tell_are_marked() {
    let plain = Case::one_way(&[0.0, 2.0, 4.0, 7.0], 2);
    let mut also_fixed = plain.clone();
    also_fixed.fixed.push(vec![0.0, 0.0, 1.0, 1.0]);
    let mut repeated = plain.clone();
    repeated.terms.push(plain.terms[0].clone());
    let mut constant_slope = plain.clone();
    constant_slope.terms[0].columns.push(vec![2.0; 4]);
    for case in [also_fixed, repeated, constant_slope] {
        assert!(!case.fit().terms[0].is_identified);
    }
}

#[test]
fn a_slope_that_is_always_zero_leaves_least_squares() {
    let mut case = Case::one_way(&[0.0, 2.0, 4.0, 6.0], 2);
    case.terms[0].columns[0].fill(0.0);
    let fit = case.fit();
    assert_near(fit.sigma.powi(2), 20.0 / 3.0, 1e-12);
    assert!(!fit.terms[0].is_identified);
}

#[test]
fn a_model_may_have_no_fixed_effects() {
    let fit = Case::one_way(&[0.0, 2.0, 4.0, 6.0], 2).with_problem(|problem| {
        fit_mixed(&MixedProblem {
            intercept: false,
            ..*problem
        })
        .unwrap()
    });
    // The groups' means have a mean square of 13, of which the residuals give 1.
    assert_near(fit.terms[0].covariance[0], 12.0, 1e-5);
}

#[test]
fn a_response_that_is_constant_within_groups_is_refused() {
    let error = Case::one_way(&[1.0, 1.0, 4.0, 4.0, 6.0, 6.0], 2)
        .try_fit()
        .unwrap_err();
    assert!(error.message.contains("no residual variance"));
}

#[test]
fn many_nested_levels_are_fitted_and_as_many_crossed_ones_refused() {
    let rows = 20_400;
    let mut random = Random::new(1);
    let y: Vec<f64> = (0..rows)
        .map(|row| (row / 4 % 3) as f64 + random.normal())
        .collect();
    let mut case = Case::one_way(&y, 2);
    case.terms
        .push(Term::new((0..rows).map(|row| row / 4), &[]));
    assert_near(case.fit().terms[1].covariance[0], 2.0 / 3.0, 0.1);
    case.terms[1] = Term::new((0..rows).map(|row| (row % 2) * (row / 2)), &[]);
    assert!(case.try_fit().unwrap_err().message.contains("crossed"));
}
