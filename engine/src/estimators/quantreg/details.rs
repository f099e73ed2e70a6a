//! A quantile regression's summary, notes and fields.

use super::density::{self, LEAST_IN_TAIL_PER_LEVEL};
use super::geometry::Geometry;
use super::solver::{Solver, Vertex};
use crate::context::Context;
use crate::error::Result;
use crate::model::{Covariance, Details, Fields, Fit, Loss, Sample};
use crate::numeric::stats::{order, sum_by};
use crate::report::{Cell, Report};
use crate::table::Vector;
use crate::words::{exact, listed, num, percent, trimmed};
use std::sync::OnceLock;

/// With fewer observations beyond the quantile for each coefficient, estimates are far from normal.
const ENOUGH_IN_TAIL: f64 = 5.0;
/// The two nearby fits often cross at a few outlying rows, which does no harm.
const NOTABLE_CROSSING: f64 = 0.05;
/// A few repeated values leave the response as good as continuous.
const NOTABLE_TIES: f64 = 0.01;

pub struct QuantregDetails {
    pub tau: f64,
    pub geometry: Geometry,
    pub vertex: Vertex,
    /// The observations that have no density, once the standard errors are known.
    pub crossed: OnceLock<f64>,
}

fn observations(sample: &Sample, is_counted: impl Fn(usize) -> bool) -> f64 {
    let count = |row| f64::from(is_counted(row)) * sample.rows.frequency(row);
    sum_by(sample.rows.len(), &count)
}

impl QuantregDetails {
    fn rank(&self) -> f64 {
        self.geometry.coordinates.width as f64
    }

    fn bandwidth(&self, n: f64) -> Option<f64> {
        density::bandwidth(self.tau, n, self.geometry.coordinates.levels())
    }

    /// Koenker and Machado's (1999): the share of a constant's check loss that the terms remove.
    fn pseudo_r2(&self, sample: &Sample) -> f64 {
        let target = sample.target();
        let weight = |row: usize| sample.weights().map_or(1.0, |weights| weights[row]);
        let mut constant = 0.0;
        if sample.formula.intercept {
            let mut wanted = self.tau * sum_by(target.len(), &weight);
            for row in order(&target) {
                constant = target[row];
                wanted -= weight(row);
                if wanted <= 0.0 {
                    break;
                }
            }
        }
        let loss = Loss::Check { tau: self.tau };
        let residuals = &self.vertex.residuals;
        let own = sum_by(target.len(), &|row| {
            weight(row) * loss.of(residuals[row], 0.0)
        });
        let null = sum_by(target.len(), &|row| {
            weight(row) * loss.of(target[row], constant)
        });
        if null > 0.0 {
            (1.0 - own / null).max(0.0)
        } else {
            f64::NAN
        }
    }

    fn uniqueness_note(&self, fit: &Fit) -> Option<String> {
        let slots = &self.vertex.undetermined;
        let labels = listed(slots.iter().map(|&slot| &fit.recipe().labels[slot]));
        (!slots.is_empty()).then(|| {
            format!(
                "The solution is not unique: other values of {labels} fit exactly as well. This \
                 one has the lowest average prediction."
            )
        })
    }

    fn ties_note(&self, sample: &Sample) -> Option<String> {
        let on_fit = observations(sample, |row| self.vertex.residuals[row] == 0.0);
        let is_notable = on_fit - self.rank() > self.rank().max(NOTABLE_TIES * sample.n());
        is_notable.then(|| {
            format!(
                "The response has ties: {} observations lie exactly on the fit. Its quantiles move \
                 in steps, which the standard errors do not allow for.",
                num(on_fit)
            )
        })
    }

    fn tail_note(&self, n: f64) -> Option<String> {
        let beyond = n * self.tau.min(1.0 - self.tau);
        let side = if self.tau < 0.5 { "below" } else { "above" };
        if self.bandwidth(n).is_none() {
            return Some(format!(
                "There are no standard errors: fewer than {LEAST_IN_TAIL_PER_LEVEL} observations for \
                 each level lie {side} this quantile. Merge small levels with lump()."
            ));
        }
        (beyond < ENOUGH_IN_TAIL * self.rank()).then(|| {
            format!(
                "Fewer than {ENOUGH_IN_TAIL} observations for each coefficient lie {side} this \
                 quantile, so the standard errors are rough."
            )
        })
    }

    fn crossing_note(&self, n: f64) -> Option<String> {
        let (share, bandwidth) = (self.crossed.get()? / n, self.bandwidth(n)?);
        (share > NOTABLE_CROSSING && self.rank() > 0.0).then(|| {
            format!(
                "The standard errors come from the fits at tau ± {}, and those meet or cross at {} \
                 of the observations. `bootstrap` does without them.",
                trimmed(bandwidth, 2),
                percent((100.0 * share).round() / 100.0)
            )
        })
    }
}

impl Details for QuantregDetails {
    fn title(&self, _fit: &Fit) -> String {
        format!("Quantile regression, tau={}", exact(self.tau))
    }

    fn describe(&self, fit: &Fit, context: &Context) -> Result<Report> {
        let sample = fit.sample()?;
        let below = observations(sample, |row| self.vertex.residuals[row] < 0.0) / sample.n();
        let facts = [
            (
                "Check loss",
                Cell::Number(fit.training_metrics(context)?.loss),
            ),
            ("Pseudo-R²", Cell::Number(self.pseudo_r2(sample))),
            ("Below the fit", Cell::Fixed(100.0 * below, 1).marked("%")),
        ];
        Ok(Report::default().grid(fit.coefficient_grid()).facts(facts))
    }

    fn add_fields<'a>(&'a self, fit: &'a Fit, fields: &mut Fields<'a>, context: &'a Context) {
        fields.add("tau", self.tau);
        fields.lazy("check_loss", || Ok(fit.training_metrics(context)?.loss));
        fields.lazy("pseudo_r2", || Ok(self.pseudo_r2(fit.sample()?)));
        fields.add("unique", Vector::bool(self.vertex.undetermined.is_empty()));
    }

    fn notes(&self, fit: &Fit, _context: &Context) -> Result<Vec<String>> {
        let sample = fit.sample()?;
        let notes = [
            self.uniqueness_note(fit),
            self.ties_note(sample),
            self.tail_note(sample.n()),
            self.crossing_note(sample.n()),
        ];
        Ok(notes.into_iter().flatten().collect())
    }

    fn own_covariance(&self, sample: &Sample, context: &Context) -> Result<Option<Covariance>> {
        let Some(bandwidth) = self.bandwidth(sample.n()) else {
            return Ok(None);
        };
        let design = sample.design(context)?;
        let target = sample.target();
        let solver = Solver {
            problem: sample.problem(&design, &target),
            geometry: &self.geometry,
        };
        let residuals = &self.vertex.residuals;
        let densities = density::densities(&solver, sample, self.tau, bandwidth, residuals)?;
        self.crossed
            .get_or_init(|| observations(sample, |row| densities[row] == 0.0));
        let sandwich = density::sandwich(&solver, sample, self.tau, residuals, densities)?;
        sandwich.covariance(sample, context).map(Some)
    }
}
