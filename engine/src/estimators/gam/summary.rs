//! An additive model as a summary and as fields.

use super::iteration::smooth;
use super::notes::notes;
use super::posterior::Posterior;
use super::significance::{SmoothTest, Tester};
use super::smoothed::Smoothed;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::glm::{loglik, units_note};
use crate::model::{
    Details, Distribution, Family, Fields, Fit, Inference, Link, StandardErrors, cached,
};
use crate::report::{Cell, Grid, Report};
use crate::table::{Table, Vector};

struct SmoothRow {
    label: String,
    k: usize,
    edf: f64,
    test: SmoothTest,
}

impl Posterior {
    fn smooth_rows(&self, fit: &Fit, context: &Context) -> Result<Vec<SmoothRow>> {
        let Smoothed {
            solution,
            penalties,
            ..
        } = &self.fit;
        let tester = fit.coefficients().map(|coefficients| Tester {
            solution,
            penalties,
            coefficients,
            context,
        });
        let mut rows = Vec::new();
        for curve in fit.recipe().smooth_curves() {
            let test = tester.as_ref().map(|it| it.test(&curve)).transpose()?;
            rows.push(SmoothRow {
                k: curve.basis.knots().len(),
                edf: self.edf_of(&curve),
                test: test.unwrap_or(SmoothTest::MISSING),
                label: curve.label,
            });
        }
        Ok(rows)
    }

    /// The field `smooths`.
    fn smooth_table(&self, fit: &Fit, context: &Context) -> Result<Table> {
        let rows = self.smooth_rows(fit, context)?;
        let column = |read: fn(&SmoothRow) -> f64| Vector::numbers(rows.iter().map(read));
        Table::new(vec![
            ("term", Vector::texts(rows.iter().map(|row| &row.label))),
            ("edf", column(|row| row.edf)),
            ("k", column(|row| row.k as f64)),
            ("df", column(|row| row.test.df)),
            ("f", column(|row| row.test.f)),
            ("p", column(|row| row.test.p)),
        ])
    }

    fn smooth_grid(&self, fit: &Fit, context: &Context) -> Result<Grid> {
        let cells = |row: SmoothRow| {
            vec![
                Cell::Text(row.label),
                Cell::Fixed(row.edf, 2),
                Cell::count(row.k),
                Cell::Fixed(row.test.f, 2).or_blank(),
                Cell::P(row.test.p).or_blank(),
            ]
        };
        let rows = self.smooth_rows(fit, context)?.into_iter().map(cells);
        Ok(Grid::new(["smooth", "edf", "k", "F", "p"], rows))
    }

    /// With no terms, and the same θ.
    fn null_deviance(&self, fit: &Fit, context: &Context) -> Result<f64> {
        let compute = || {
            let sample = (fit.sample()?).with_formula(fit.spec.formula.with_terms(&[]), context)?;
            let mut family = self.fit.family;
            if family.distribution == Distribution::NEGBIN {
                family.distribution = Distribution::Poisson;
            }
            Ok(smooth(family, &sample, context)?.deviance)
        };
        cached(&self.null_deviance, compute).copied()
    }

    fn explained(&self, fit: &Fit, context: &Context) -> Result<f64> {
        Ok(1.0 - self.fit.deviance / self.null_deviance(fit, context)?)
    }

    /// A quasi-likelihood has none.
    fn loglik(&self, fit: &Fit) -> Result<f64> {
        if fit.spec.errors == StandardErrors::Quasi {
            return Ok(f64::NAN);
        }
        loglik(
            self.fit.family.distribution,
            fit.sample()?,
            self.fit.deviance,
        )
    }

    /// Minus twice the log-likelihood, plus this price for each effective parameter.
    fn criterion(&self, fit: &Fit, price: f64) -> Result<f64> {
        Ok(price * self.edf - 2.0 * self.loglik(fit)?)
    }

    fn facts(&self, fit: &Fit, context: &Context) -> Result<Vec<(&'static str, Cell)>> {
        let distribution = self.fit.family.distribution;
        let explained = Cell::Number(self.explained(fit, context)?);
        let mut facts = match self.residual_sd() {
            Some(sd) => vec![("R²", explained), ("Residual SE", Cell::Number(sd))],
            None => vec![
                ("Deviance R²", explained),
                ("Deviance", Cell::Fixed(self.fit.deviance, 1)),
            ],
        };
        let shows_dispersion = distribution.has_dispersion() || fit.spec.may_be_overdispersed();
        if shows_dispersion && self.residual_sd().is_none() {
            facts.push(("Dispersion", Cell::Number(self.pearson_dispersion())));
        }
        facts.extend(distribution.theta().map(|it| ("Theta", Cell::Number(it))));
        facts.extend([
            ("Effective df", Cell::Fixed(self.edf, 1)),
            ("Residual df", Cell::Fixed(self.df_resid(), 1)),
        ]);
        let aic = self.criterion(fit, 2.0)?;
        facts.extend(aic.is_finite().then_some(("AIC", Cell::Fixed(aic, 1))));
        Ok(facts)
    }
}

impl Details for Posterior {
    fn title(&self, fit: &Fit) -> String {
        let Family { distribution, link } = fit.family();
        match fit.family() {
            Family::GAUSSIAN => "Additive model".into(),
            _ => format!("Additive model ({}, {})", distribution.word(), link.word()),
        }
    }

    fn describe(&self, fit: &Fit, context: &Context) -> Result<Report> {
        let mut report = Report::default();
        if fit.family().link != Link::Identity {
            report = report.text(units_note(fit));
        }
        if !fit.recipe().parametric_slots().is_empty() {
            report = report.grid(fit.coefficient_grid());
        }
        if fit.formula().has_smooths() {
            report = report.grid(self.smooth_grid(fit, context)?).text(
                "An edf of 1 is a straight line. Each p is approximate, and tests that the curve \
                 is flat. `plot` draws the curves.",
            );
        }
        Ok(report.facts(self.facts(fit, context)?))
    }

    fn add_fields<'a>(&'a self, fit: &'a Fit, fields: &mut Fields<'a>, context: &'a Context) {
        fields.lazy("smooths", || self.smooth_table(fit, context));
        fields.add("edf", self.edf);
        fields.add("df_resid", self.df_resid());
        if let Some(sd) = self.residual_sd() {
            fields.add("rse", sd);
            fields.lazy("r2", || self.explained(fit, context));
        } else {
            fields.add("deviance", self.fit.deviance);
            fields.lazy("null_deviance", || self.null_deviance(fit, context));
        }
        if let Some(theta) = self.fit.family.distribution.theta() {
            fields.add("theta", theta);
        }
        fields.add("dispersion", self.pearson_dispersion());
        fields.lazy("loglik", || self.loglik(fit));
        fields.lazy("aic", || self.criterion(fit, 2.0));
        fields.lazy("bic", || self.criterion(fit, fit.statistics.n.ln()));
        let has_converged = self.fit.has_converged && self.is_separated().is_empty();
        fields.add("converged", Vector::bool(has_converged));
    }

    fn notes(&self, fit: &Fit, context: &Context) -> Result<Vec<String>> {
        notes(self, fit, context)
    }

    fn inference(&self) -> Option<&dyn Inference> {
        Some(self)
    }

    fn residual_sd(&self) -> Option<f64> {
        (self.fit.family == Family::GAUSSIAN).then(|| self.pearson_dispersion().sqrt())
    }

    fn deviance(&self) -> Option<f64> {
        Some(self.fit.deviance)
    }
}
