//! A least-squares fit as a summary, as fields, and as notes in plain words.

use super::absorbed::AbsorbedOls;
use super::condition;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::absorbed::Absorbed;
use crate::model::{
    Details, Fields, Fit, Inference, LeastSquares, NotEstimable, ResidualShape, SumsOfSquares,
    cached,
};
use crate::report::{Cell, Report};
use crate::words::{counted, num, trimmed};
use std::sync::{Arc, OnceLock};

/// Belsley's threshold for a condition number that inflates variances.
const COLLINEAR: f64 = 30.0;
/// Enough to show fractional degrees of freedom, and too few to show their rounding.
const DF_DIGITS: usize = 6;

struct ShapeFigure {
    field: &'static str,
    label: &'static str,
    cell: fn(f64) -> Cell,
    read: fn(ResidualShape) -> f64,
}

const fn statistic(
    field: &'static str,
    label: &'static str,
    read: fn(ResidualShape) -> f64,
) -> ShapeFigure {
    ShapeFigure {
        field,
        label,
        cell: Cell::Number,
        read,
    }
}

const fn p_value(field: &'static str, read: fn(ResidualShape) -> f64) -> ShapeFigure {
    ShapeFigure {
        field,
        label: "  p-value",
        cell: Cell::P,
        read,
    }
}

const SHAPE_FIGURES: [ShapeFigure; 7] = [
    statistic("durbin_watson", "Durbin-Watson", |of| of.durbin_watson()),
    statistic("skew", "Skewness", |of| of.shape.skew),
    statistic("kurtosis", "Kurtosis", |of| of.shape.kurtosis),
    statistic("jarque_bera", "Jarque-Bera", |of| {
        of.shape.jarque_bera().statistic
    }),
    p_value("jarque_bera_p", |of| of.shape.jarque_bera().p),
    statistic("omnibus", "Omnibus", |of| of.shape.omnibus().statistic),
    p_value("omnibus_p", |of| of.shape.omnibus().p),
];

pub struct OlsDetails {
    sums: Arc<SumsOfSquares>,
    absorbed: Option<AbsorbedOls>,
    scaled_condition: OnceLock<f64>,
}

fn aic(view: &LeastSquares) -> f64 {
    2.0 * view.sums.rank() - 2.0 * view.loglik()
}

fn bic(view: &LeastSquares) -> f64 {
    view.sums.n.ln() * view.sums.rank() - 2.0 * view.loglik()
}

impl OlsDetails {
    pub fn new(sums: SumsOfSquares) -> Self {
        Self {
            sums: Arc::new(sums),
            absorbed: None,
            scaled_condition: OnceLock::new(),
        }
    }

    pub fn absorbing(fit: AbsorbedOls) -> Self {
        Self {
            sums: fit.sums.clone(),
            absorbed: Some(fit),
            scaled_condition: OnceLock::new(),
        }
    }

    fn view<'a>(&'a self, fit: &'a Fit, context: &'a Context) -> Result<LeastSquares<'a>> {
        Ok(LeastSquares {
            fit,
            sample: fit.any_sample()?,
            sums: &self.sums,
            context,
        })
    }

    fn scaled_condition(&self, view: &LeastSquares) -> Result<f64> {
        cached(&self.scaled_condition, || condition::scaled(view)).copied()
    }

    /// Why there are no tests, if there are none.
    fn untestable_note(&self, fit: &Fit) -> Option<String> {
        if self.sums.df_resid() == 0.0 && fit.spec.roles.freq.is_some() {
            let n = num(self.sums.n);
            let coefficients = counted(self.sums.rank() as usize, "coefficient");
            Some(format!(
                "The frequencies sum to {n}, so after {coefficients} no degrees of freedom are \
                 left to estimate the error variance, and there are no tests. If they are not \
                 counts, use weights= in place of freq=."
            ))
        } else if self.sums.df_resid() == 0.0 {
            let rows = counted(fit.statistics.rows, "row");
            Some(format!(
                "With {rows} and as many coefficients, no degrees of freedom are left to estimate \
                 the error variance, so there are no tests."
            ))
        } else if self.sums.tss == 0.0 {
            Some("The response is constant, so the fit is exact and there are no tests.".into())
        } else if !self.sums.can_test() {
            let note =
                "The fit is exact: the residuals are zero up to rounding, so there are no tests.";
            Some(note.into())
        } else {
            None
        }
    }
}

impl Details for OlsDetails {
    fn title(&self, fit: &Fit) -> String {
        match fit.spec.roles.weights {
            Some(_) => "Weighted least squares".into(),
            None => "Least squares".into(),
        }
    }

    fn describe(&self, fit: &Fit, context: &Context) -> Result<Report> {
        let view = self.view(fit, context)?;
        let sums = &self.sums;
        let overall = view.overall_test()?;
        let df_tests = if sums.can_test() {
            overall.df_denominator
        } else {
            sums.df_resid()
        };
        let f_label = format!(
            "F ({}, {})",
            sums.df_model() - sums.absorbed_df,
            trimmed(df_tests, DF_DIGITS)
        );
        let r2_label = if sums.is_centred {
            "R²"
        } else {
            "Uncentred R²"
        };
        let mut facts = vec![
            (r2_label, Cell::Number(sums.r2())),
            ("Adjusted R²", Cell::Number(sums.adj_r2())),
            ("Residual SE", Cell::Number(sums.rse())),
            ("Residual df", Cell::Datum(sums.df_resid())),
            (&f_label, Cell::Number(overall.f)),
            ("  p-value", Cell::P(overall.p)),
            ("Log-likelihood", Cell::Fixed(view.loglik(), 1)),
            ("AIC", Cell::Fixed(aic(&view), 1)),
            ("BIC", Cell::Fixed(bic(&view), 1)),
        ];
        // Taking out effects gives residuals a correlation and a shape of its own making.
        if self.absorbed.is_some() {
            facts.insert(2, ("Within R²", Cell::Number(sums.within_r2())));
            let report = Report::default().text(Absorbed::line(view.sample));
            if sums.df_model() == sums.absorbed_df {
                facts.retain(|(label, _)| ![&f_label[..], "  p-value"].contains(label));
            }
            if fit.formula().terms.is_empty() {
                return Ok(report.facts(facts));
            }
            return Ok(report.grid(fit.coefficient_grid()).facts(facts));
        }
        facts.extend([
            ("Condition no.", Cell::Number(condition::unscaled(&view)?)),
            ("  when scaled", Cell::Number(self.scaled_condition(&view)?)),
        ]);
        let residuals = view.residual_shape()?;
        for figure in SHAPE_FIGURES {
            facts.push((figure.label, (figure.cell)((figure.read)(residuals))));
        }
        Ok(Report::default().grid(fit.coefficient_grid()).facts(facts))
    }

    fn add_fields<'a>(&'a self, fit: &'a Fit, fields: &mut Fields<'a>, context: &'a Context) {
        let sums = &self.sums;
        fields.add("df_model", sums.df_model());
        fields.add("df_resid", sums.df_resid());
        fields.add("rss", sums.rss());
        fields.add("tss", sums.tss);
        fields.add("rse", sums.rse());
        fields.add("r2", sums.r2());
        fields.add("adj_r2", sums.adj_r2());
        let Ok(view) = self.view(fit, context) else {
            return;
        };
        fields.lazy("f", move || Ok(view.overall_test()?.f));
        fields.lazy("f_p", move || Ok(view.overall_test()?.p));
        fields.lazy("loglik", move || Ok(view.loglik()));
        fields.lazy("aic", move || Ok(aic(&view)));
        fields.lazy("bic", move || Ok(bic(&view)));
        if let Some(absorbed) = &self.absorbed {
            fields.add("within_r2", sums.within_r2());
            absorbed.effects.add_fields(fit, fields);
        } else {
            fields.lazy("cond", move || condition::unscaled(&view));
            fields.lazy("cond_scaled", move || self.scaled_condition(&view));
            for figure in SHAPE_FIGURES {
                fields.lazy(figure.field, move || view.residual_shape().map(figure.read));
            }
        }
        if let Some(precisions) = &view.sample.precisions {
            fields.per_row("weights", || Ok(precisions.clone()));
        }
    }

    fn notes(&self, fit: &Fit, context: &Context) -> Result<Vec<String>> {
        let view = self.view(fit, context)?;
        let mut notes = Vec::new();
        if let Some(absorbed) = &self.absorbed {
            notes.extend(absorbed.effects.notes(view.sample));
        }
        if !self.sums.is_centred {
            let note = "With no intercept, R² is measured about zero (uncentred); do not compare \
                        it with a centred R².";
            notes.push(note.into());
        }
        if view.sample.offset.is_some() {
            let note = "R² is that of the response less the offset; `score` gives that of the \
                        response itself.";
            notes.push(note.into());
        }
        if let Some(note) = self.untestable_note(fit) {
            notes.push(note);
            return Ok(notes);
        }
        let obstacle = view.overall_test()?.obstacle;
        if let Some(obstacle) = obstacle.filter(|cause| *cause != NotEstimable::NoResiduals) {
            notes.push(format!("F is missing: {}.", obstacle.reason()));
        }
        let condition = self.scaled_condition(&view)?;
        if condition > COLLINEAR && condition::scaled_between_terms(&view)? > COLLINEAR {
            notes.push(format!(
                "Some predictors are nearly collinear (scaled condition number {}), so their \
                 separate estimates are unstable. `vif` names them.",
                num(condition)
            ));
        }
        Ok(notes)
    }

    fn inference(&self) -> Option<&dyn Inference> {
        match &self.absorbed {
            Some(absorbed) => Some(absorbed),
            None => Some(&*self.sums),
        }
    }

    fn sums_of_squares(&self) -> Option<&SumsOfSquares> {
        Some(&self.sums)
    }

    fn deviance(&self) -> Option<f64> {
        Some(self.sums.rss())
    }
}
