//! The tests of the instruments: their strength, whether they are needed, and whether they agree.

use super::anderson_rubin::Inversion;
use super::auxiliary::Auxiliary;
use super::diagnostics::{Diagnostics, MOST_INVERTED_INSTRUMENTS, Strength, Test};
use super::projection::Projection;
use super::regressors::Regressors;
use super::stages::{FirstStage, Stages};
use crate::context::Context;
use crate::error::Result;
use crate::model::{
    CoordinateCovariance, Hc, LastAxesBeyond, Quantity, Sample, StandardErrors, Wald,
};
use crate::numeric::Matrix;
use crate::numeric::columns::Columns;
use crate::numeric::distributions::chi_square_tail;
use crate::numeric::kernels::{add_scaled, sum_of_squares};
use crate::numeric::solve::least_squares;
use nalgebra::DVector;

struct Examiner<'a> {
    stages: &'a Stages,
    sample: &'a Sample,
    instruments: Regressors<'a>,
    errors: StandardErrors,
    /// Each first stage's coordinates along the instruments' axes, one to a column.
    reach: Matrix,
}

pub fn examine(
    stages: &Stages,
    sample: &Sample,
    errors: StandardErrors,
    level: f64,
    context: &Context,
) -> Result<Diagnostics> {
    let mut reach = Matrix::zeros(stages.basis.excluded(), stages.first.len());
    for (index, stage) in stages.first.iter().enumerate() {
        reach.set_column(index, &stages.basis.excluded_part(&stage.projection));
    }
    let examiner = Examiner {
        stages,
        sample,
        instruments: stages.variables.instruments(sample, context)?,
        errors,
        reach,
    };
    let strengths = (0..stages.first.len()).map(|index| examiner.strength(index));
    let inversion = examiner.inversion()?;
    Ok(Diagnostics {
        strengths: strengths.collect::<Result<_>>()?,
        wu_hausman: examiner.wu_hausman()?,
        agreement: examiner.agreement()?,
        anderson_rubin: inversion.map(|inversion| inversion.accepted(level)),
    })
}

impl Examiner<'_> {
    fn context(&self) -> &Context {
        self.instruments.context()
    }

    fn on_instruments<'a>(&'a self, residuals: &'a [f64]) -> Auxiliary<'a> {
        let bread = &self.stages.basis.solution;
        Auxiliary {
            stages: self.stages,
            sample: self.sample,
            design: &self.instruments,
            bread,
            residuals,
            df_resid: self.stages.df_after(bread.rank()),
        }
    }

    /// Of the coordinates of a regression on the instruments that leaves these residuals.
    fn covariance<'a>(&'a self, residuals: &'a [f64]) -> Result<CoordinateCovariance<'a>> {
        self.on_instruments(residuals).covariance(self.errors)
    }

    /// Tests that the instruments explain nothing of a response that has this projection on them.
    fn test_instruments(
        &self,
        projection: &Projection,
        covariance: &CoordinateCovariance,
    ) -> Result<Wald> {
        let none = Matrix::zeros(self.reach.nrows(), 0);
        covariance.test_last_axes(projection.coordinates.as_slice(), LastAxesBeyond(&none))
    }

    fn strength(&self, index: usize) -> Result<Strength> {
        let stage = &self.stages.first[index];
        let covariance = self.covariance(&stage.projection.residuals)?;
        let wald = self.test_instruments(&stage.projection, &covariance)?;
        let mut strength = Strength {
            slot: stage.slot,
            coefficients: self.coefficients(stage, &covariance),
            test: wald.into(),
            effective_f: self.effective_f(index, &covariance)?,
        };
        if stage.is_exact {
            strength.test.statistic = f64::INFINITY;
            strength.test.p = 0.0;
            strength.test.obstacle = None;
        }
        Ok(strength)
    }

    fn coefficients(
        &self,
        stage: &FirstStage,
        covariance: &CoordinateCovariance,
    ) -> Vec<(usize, Quantity)> {
        let basis = &self.stages.basis;
        let slots = &basis.solution.kept[basis.included..];
        let coordinates = stage.projection.coordinates.as_slice();
        let estimates = basis.solution.whitener.combination(coordinates);
        let errors = covariance.errors_of_coefficients();
        let quantity = |slot: usize| Quantity {
            se: errors[slot].filter(|_| !stage.is_exact).unwrap_or(f64::NAN),
            df: covariance.df(),
            ..Quantity::without_error(estimates[slot])
        };
        slots.iter().map(|&slot| (slot, quantity(slot))).collect()
    }

    /// What the instruments explain, over what they would by chance (Montiel Olea and Pflueger
    /// 2013), of the part of this column that the other instrumented ones do not account for
    /// (Sanderson and Windmeijer 2016). `own` is the covariance of its first stage.
    fn effective_f(&self, index: usize, own: &CoordinateCovariance) -> Result<f64> {
        let others = self.reach.clone().remove_column(index);
        let mut unaccounted = self.reach.column(index).into_owned();
        if others.is_empty() {
            return Ok(unaccounted.norm_squared() / own.total_variance(LastAxesBeyond(&others))?);
        }
        let (basis, triangle) = others.clone().qr().unpack();
        let mut weights = basis.tr_mul(&unaccounted);
        unaccounted -= basis * &weights;
        triangle.solve_upper_triangular_mut(&mut weights);
        let residuals = self.conditional_residuals(index, weights);
        let by_chance = self
            .covariance(&residuals)?
            .total_variance(LastAxesBeyond(&others))?;
        Ok(unaccounted.norm_squared() / by_chance)
    }

    /// The first-stage residuals of this column, less those of the others under these weights.
    fn conditional_residuals(&self, index: usize, weights: DVector<f64>) -> Vec<f64> {
        let mut residuals = vec![0.0; self.stages.residuals.len()];
        for (stage, weight) in self
            .stages
            .first
            .iter()
            .zip(&weights.insert_row(index, -1.0))
        {
            add_scaled(&mut residuals, -weight, &stage.projection.residuals);
        }
        residuals
    }

    /// Whether the fitted columns add anything to least squares on the columns themselves.
    fn wu_hausman(&self) -> Result<Test> {
        let stages = self.stages;
        let variables = &stages.variables;
        let both = variables.instrumented.iter().chain(&stages.predicted);
        let design = variables.exogenous_and(both, self.sample, self.context())?;
        let bread = least_squares(&design.problem(&variables.target))?;
        let first = bread
            .kept
            .partition_point(|&slot| slot < stages.second.slots());
        let count = bread.rank() - first;
        if count == 0 || stages.rss == 0.0 {
            return Ok(Test::missing(count));
        }
        let mut residuals = variables.target.clone();
        add_scaled(&mut residuals, -1.0, &bread.linear.apply(&design)?);
        let regression = Auxiliary {
            design: &design,
            bread: &bread,
            df_resid: stages.df_after(bread.rank()),
            ..self.on_instruments(&residuals)
        };
        let axes = Matrix::identity(count, count).insert_rows(0, first, 0.0);
        Ok(regression
            .covariance(self.errors)?
            .test_directions(&axes)?
            .into())
    }

    /// Whether the residuals lie along what the instruments span beyond the fitted columns. This is
    /// the least value of the two-step GMM criterion. By convention it has no small-sample factor,
    /// but absorbed effects need theirs.
    fn agreement(&self) -> Result<Test> {
        let stages = self.stages;
        let count = self.reach.nrows().saturating_sub(self.reach.ncols());
        if count == 0 || stages.rss == 0.0 {
            return Ok(Test::missing(count));
        }
        let is_clustered = self.sample.roles.cluster.is_some();
        let regression = Auxiliary {
            df_resid: stages.df_after(usize::from(is_clustered)),
            ..self.on_instruments(&stages.residuals)
        };
        let mut covariance = regression.covariance(match self.errors {
            StandardErrors::Hc(_) => StandardErrors::Hc(Hc::One),
            other => other,
        })?;
        covariance.covariance.to_mut().trust_when_crowded();
        let projection = stages
            .basis
            .project(&self.instruments.problem(&stages.residuals))?;
        let coordinates = projection.coordinates.as_slice();
        let wald = covariance.test_last_axes(coordinates, LastAxesBeyond(&self.reach))?;
        let mut statistic = wald.f * wald.df;
        if is_clustered {
            statistic *= (covariance.df() + 1.0) / covariance.df();
        }
        Ok(Test {
            statistic,
            df_resid: f64::NAN,
            p: chi_square_tail(statistic, wald.df),
            ..wald.into()
        })
    }

    /// `None` where the test cannot be made.
    fn inversion(&self) -> Result<Option<Inversion>> {
        let stages = self.stages;
        let [stage] = &stages.first[..] else {
            return Ok(None);
        };
        let is_classic =
            self.errors == StandardErrors::Classic && self.sample.roles.cluster.is_none();
        let count = self.reach.nrows();
        if stages.rss == 0.0 || (!is_classic && count > MOST_INVERTED_INSTRUMENTS) {
            return Ok(None);
        }
        let of_errors = stages
            .basis
            .project(&self.instruments.problem(&stages.residuals))?;
        let at_estimate = self.covariance(&of_errors.residuals)?;
        if self
            .test_instruments(&of_errors, &at_estimate)?
            .obstacle
            .is_some()
        {
            return Ok(None);
        }
        let axes = Matrix::identity(count, if is_classic { 1 } else { count });
        let axes = axes.insert_rows(0, stages.basis.included, 0.0);
        let constant = at_estimate.along(&axes)?;
        let unit = constant.diagonal().mean().sqrt() / self.reach.norm();
        let [linear, square] = self.growth(&constant, &of_errors.residuals, stage, &axes)?;
        let reach: DVector<f64> = self.reach.column(0) * unit;
        Ok(Some(Inversion {
            estimate: stages.second.coefficients[stage.slot],
            unit,
            coordinates: [stages.basis.excluded_part(&of_errors), reach],
            covariances: [constant, linear * unit, square * (unit * unit)],
            df: at_estimate.df(),
        }))
    }

    /// The covariance is quadratic in the coefficient, so two more points give its other terms.
    /// They are a step apart at which both kinds of residuals count alike.
    fn growth(
        &self,
        constant: &Matrix,
        residuals: &[f64],
        stage: &FirstStage,
        axes: &Matrix,
    ) -> Result<[Matrix; 2]> {
        let of_stage = &stage.projection.residuals;
        let square = self.covariance(of_stage)?.along(axes)?;
        let step = (self.stages.rss / sum_of_squares(of_stage, self.sample.weights())).sqrt();
        let mut moved = residuals.to_vec();
        add_scaled(&mut moved, step, of_stage);
        let at_step = self.covariance(&moved)?.along(axes)?;
        Ok([
            (at_step - constant - &square * (step * step)) / step,
            square,
        ])
    }
}
