//! A fitted mixed model's covariance, summary, fields and notes.

use super::boundary;
use super::variances::Variances;
use crate::context::Context;
use crate::error::Result;
use crate::model::{
    Covariance, Details, Dispersion, Fields, Fit, Inference, Sample, Satterthwaite, Value,
};
use crate::numeric::Matrix;
use crate::numeric::solve::Solution;
use crate::report::{Cell, Report};
use crate::table::Vector;
use crate::words::listed;

/// With fewer levels, a standard deviation's 95% interval spans a factor of five or more.
const ENOUGH_LEVELS: usize = 5;
const REML_FIELD: &str = "reml";

pub struct MixedDetails {
    pub is_reml: bool,
    pub n: f64,
    /// Restricted, if the fit is.
    pub loglik: f64,
    pub has_converged: bool,
    /// Generalised least squares at the estimated variances.
    pub bread: Solution,
    /// As [`Satterthwaite`] has them.
    pub slopes: Vec<Matrix>,
    pub variances: Variances,
}

/// Whether it is a mixed model, perhaps from a file, that was fitted by restricted likelihood.
pub fn is_reml(fit: &Fit, context: &Context) -> Result<bool> {
    let field = fit.fields(context).get(REML_FIELD)?;
    Ok(matches!(field, Some(Value::Vector(value)) if value.values() == [1.0]))
}

impl MixedDetails {
    pub fn parameters_but_sigma(&self) -> f64 {
        let terms = self.variances.terms.iter();
        let of_variances: usize = terms.map(|fitted| fitted.term.parameters()).sum();
        (self.bread.rank() + of_variances) as f64
    }

    fn criterion(&self, penalty: f64) -> f64 {
        penalty * (self.parameters_but_sigma() + 1.0) - 2.0 * self.loglik
    }

    fn aic(&self) -> f64 {
        self.criterion(2.0)
    }

    fn bic(&self) -> f64 {
        self.criterion(self.n.ln())
    }

    fn few_levels_note(&self) -> Option<String> {
        let mut groups = Vec::new();
        for fitted in &self.variances.terms {
            let group = fitted.term.group();
            if fitted.term.grouped.count() < ENOUGH_LEVELS && !groups.contains(&group) {
                groups.push(group);
            }
        }
        (!groups.is_empty()).then(|| {
            format!(
                "With fewer than {ENOUGH_LEVELS} levels, the variance of {} is poorly estimated.",
                listed(groups)
            )
        })
    }
}

impl Inference for MixedDetails {
    fn bread(&self) -> &Solution {
        &self.bread
    }

    fn df_resid(&self) -> f64 {
        self.n - self.bread.rank() as f64
    }

    fn dispersion(&self) -> Dispersion {
        Dispersion::Estimated(self.variances.sigma.powi(2))
    }
}

impl Details for MixedDetails {
    fn title(&self, _fit: &Fit) -> String {
        let method = if self.is_reml { "REML" } else { "ML" };
        format!("Mixed model ({method})")
    }

    fn describe(&self, fit: &Fit, _context: &Context) -> Result<Report> {
        let mut report = Report::default()
            .grid(fit.coefficient_grid())
            .grid(self.variances.grid());
        if let Some(grid) = self.variances.correlation_grid() {
            report = report.grid(grid);
        }
        let likelihood = match self.is_reml {
            true => "REML log-likelihood",
            false => "Log-likelihood",
        };
        Ok(report.facts([
            (
                "Intraclass correlation",
                Cell::Fixed(self.variances.icc(), 3),
            ),
            (likelihood, Cell::Fixed(self.loglik, 1)),
            ("AIC", Cell::Fixed(self.aic(), 1)),
            ("BIC", Cell::Fixed(self.bic(), 1)),
        ]))
    }

    fn add_fields<'a>(&'a self, fit: &'a Fit, fields: &mut Fields<'a>, _context: &'a Context) {
        let variances = &self.variances;
        fields.lazy("variances", || variances.table());
        fields.lazy("correlations", || variances.correlation_table());
        fields.lazy("random", || variances.predicted_effects(fit.spec.level));
        fields.add("icc", variances.icc());
        fields.add("rse", variances.sigma);
        fields.add("loglik", self.loglik);
        fields.add("aic", self.aic());
        fields.add("bic", self.bic());
        fields.add(REML_FIELD, Vector::bool(self.is_reml));
        fields.add("converged", Vector::bool(self.has_converged));
    }

    fn notes(&self, fit: &Fit, _context: &Context) -> Result<Vec<String>> {
        let mut notes = vec!["The degrees of freedom are Satterthwaite's.".to_owned()];
        notes.extend(self.few_levels_note());
        if !self.has_converged {
            let note = "The search for the variances did not converge, so these estimates may not \
                be the best. Fewer random slopes, or || in place of |, may help.";
            notes.push(note.into());
        }
        notes.extend(boundary::notes(
            &self.variances.terms,
            &fit.spec,
            self.is_reml,
        ));
        Ok(notes)
    }

    fn inference(&self) -> Option<&dyn Inference> {
        Some(self)
    }

    fn own_covariance(&self, _sample: &Sample, _context: &Context) -> Result<Option<Covariance>> {
        let slopes = self.slopes.clone();
        Ok(Some(Covariance::with_estimated_correlation(
            &self.bread,
            self.variances.sigma,
            self.df_resid(),
            Satterthwaite { slopes },
        )))
    }

    fn residual_sd(&self) -> Option<f64> {
        Some(self.variances.sigma)
    }
}
