//! A least-squares fit as a summary, as fields, and as notes in plain words.

use super::diagnostics::ResidualShape;
use super::{OlsFit, Weights};
use crate::error::Result;
use crate::formula::{Design, Recipe};
use crate::model::{Coefficients, Fields, Model, Training};
use crate::numeric::solve::Solution;
use crate::report::{Cell, Report};
use crate::table::Vector;
use crate::words::{counted, exact, listed, num};

/// Belsley's threshold for a condition number that inflates variances.
const COLLINEAR: f64 = 30.0;

/// A field's name, its label in the summary, and how to read it.
type ShapeFigure = (&'static str, &'static str, fn(ResidualShape) -> f64);

const SHAPE_FIGURES: [ShapeFigure; 7] = [
    ("durbin_watson", "Durbin-Watson", |residuals| {
        residuals.durbin_watson
    }),
    ("skew", "Skew", |residuals| residuals.shape.skew),
    ("kurtosis", "Kurtosis", |residuals| residuals.shape.kurtosis),
    ("jarque_bera", "Jarque-Bera", |residuals| {
        residuals.shape.jarque_bera().statistic
    }),
    ("jarque_bera_p", "  its p", |residuals| {
        residuals.shape.jarque_bera().p
    }),
    ("omnibus", "Omnibus", |residuals| {
        residuals.shape.omnibus().statistic
    }),
    ("omnibus_p", "  its p", |residuals| {
        residuals.shape.omnibus().p
    }),
];

fn aliased_slots<'a>(solution: &'a Solution, recipe: &Recipe) -> impl Iterator<Item = usize> + 'a {
    recipe
        .coefficient_slots()
        .filter(|&slot| !solution.is_kept(slot))
}

/// Names each column that was left out, and what it depends on.
pub fn dependence_notes(solution: &Solution, recipe: &Recipe) -> Vec<String> {
    const MOST_NAMED: usize = 5;
    let (empty, dependent): (Vec<usize>, Vec<usize>) =
        aliased_slots(solution, recipe).partition(|&slot| solution.lengths[slot] == 0.0);
    let labels = |slots: &[usize]| listed(slots.iter().map(|&slot| &recipe.labels[slot]));
    let explain = |&slot: &usize| {
        let weights = solution.dependence(slot).coefficients();
        let matters = |other: &usize| {
            weights[*other].abs() * solution.lengths[*other] > 1e-8 * solution.lengths[slot]
        };
        match &solution
            .kept
            .iter()
            .copied()
            .filter(matters)
            .collect::<Vec<_>>()[..]
        {
            [] | [0] => format!("{} is left out: it is constant.", recipe.labels[slot]),
            sources => {
                format!(
                    "{} is left out: it is a linear combination of {}.",
                    recipe.labels[slot],
                    labels(sources)
                )
            }
        }
    };
    let (named, rest) = dependent.split_at(dependent.len().min(MOST_NAMED));
    let mut notes: Vec<String> = named.iter().map(explain).collect();
    notes.extend((!rest.is_empty()).then(|| {
        format!(
            "Also left out as dependent on earlier columns: {}.",
            labels(rest)
        )
    }));
    notes.extend(
        (!empty.is_empty()).then(|| format!("Left out as zero in every row: {}.", labels(&empty))),
    );
    notes
}

impl Model for OlsFit {
    fn training(&self) -> &Training {
        &self.training
    }

    fn title(&self) -> String {
        if self.precisions.is_some() {
            "Weighted least squares"
        } else {
            "Least squares"
        }
        .into()
    }

    fn evaluate(&self, design: &Design) -> Result<Vec<f64>> {
        self.solution.linear.apply(design)
    }

    fn coefficients(&self) -> Option<&Coefficients> {
        Some(&self.coefficients)
    }

    fn solution(&self) -> Option<&Solution> {
        Some(&self.solution)
    }

    fn describe(&self) -> Result<Report> {
        let ((f, p), residuals) = (self.overall_test()?, self.residual_shape()?);
        let test = format!(
            "F ({}, {})",
            self.df_model(),
            exact(if self.can_test() {
                self.df_tests()
            } else {
                self.df_resid()
            })
        );
        let facts = [
            (
                if self.is_centred {
                    "R²"
                } else {
                    "Uncentred R²"
                },
                Cell::Number(self.r2()),
            ),
            ("Adjusted R²", Cell::Number(self.adj_r2())),
            ("Residual SE", Cell::Number(self.rse())),
            ("Residual df", Cell::Datum(self.df_resid())),
            (&test, Cell::Number(f)),
            ("  its p", Cell::P(p)),
            ("Log-likelihood", Cell::Fixed(self.loglik(), 1)),
            ("AIC", Cell::Fixed(self.aic(), 1)),
            ("BIC", Cell::Fixed(self.bic(), 1)),
            ("Condition no.", Cell::Number(self.condition()?)),
            ("  when scaled", Cell::Number(self.scaled_condition()?)),
        ];
        let shape = SHAPE_FIGURES.map(|(name, label, read)| {
            (
                label,
                if name.ends_with("_p") {
                    Cell::P
                } else {
                    Cell::Number
                }(read(residuals)),
            )
        });
        Ok(Report::default()
            .grid(self.coefficients.grid(&self.training.recipe))
            .facts(facts.into_iter().chain(shape)))
    }

    fn own_fields<'a>(&'a self, fields: &mut Fields<'a>) {
        let figures = [
            ("n", self.n),
            ("df_model", self.df_model()),
            ("df_resid", self.df_resid()),
            ("rss", self.solution.rss),
            ("tss", self.tss),
            ("rse", self.rse()),
            ("r2", self.r2()),
            ("adj_r2", self.adj_r2()),
        ];
        figures
            .into_iter()
            .for_each(|(name, value)| fields.add(name, value));
        fields.lazy("f", || Ok(self.overall_test()?.0));
        fields.lazy("f_p", || Ok(self.overall_test()?.1));
        fields.lazy("loglik", || Ok(self.loglik()));
        fields.lazy("aic", || Ok(self.aic()));
        fields.lazy("bic", || Ok(self.bic()));
        fields.lazy("cond", || self.condition());
        fields.lazy("cond_scaled", || self.scaled_condition());
        SHAPE_FIGURES
            .into_iter()
            .for_each(|(name, _, read)| fields.lazy(name, move || self.residual_shape().map(read)));
        let recipe = &self.training.recipe;
        fields.lazy("aliased", || {
            Ok(Vector::texts(
                aliased_slots(&self.solution, recipe).map(|slot| &recipe.labels[slot]),
            ))
        });
        if let Some(precisions) = &self.precisions {
            fields.lazy("weights", || {
                Ok(Vector::numbers(self.training.rows.padded(precisions)))
            });
        }
    }

    fn own_notes(&self) -> Result<Vec<String>> {
        let mut notes = dependence_notes(&self.solution, &self.training.recipe);
        notes.extend(self.settings.weights.iter().map(|weights| match weights {
            Weights::Given(variable) => {
                format!(
                    "Rows are weighted by {}, taken as one over their variance.",
                    variable.typed
                )
            }
            Weights::Estimated(variance) => format!(
                "The weights are estimated from log(residual²) {}.",
                variance.text
            ),
        }));
        notes.extend(self.settings.frequencies.iter().map(|variable| {
            format!(
                "Each row counts {} times, so n is {}.",
                variable.typed,
                num(self.n)
            )
        }));
        notes.extend(self.errors_note());
        if !self.is_centred {
            notes.push(
                "With no intercept, R² is measured about zero (uncentred); do not compare it with a centred R².".into(),
            );
        }
        if self.df_resid() == 0.0 {
            notes.push(format!(
                "With {} and as many coefficients, no degrees of freedom are left to measure the error, so there is \
                 no t or p.",
                counted(self.training.rows.len(), "row")
            ));
        } else if self.tss == 0.0 {
            notes.push(
                "The response is constant, so the fit is exact and there is no t or p.".into(),
            );
        } else if !self.can_test() {
            notes.push(
                "The fit is exact: the residuals are zero up to rounding, so there is no t or p."
                    .into(),
            );
        } else if self.scaled_condition()? > COLLINEAR {
            notes.push(format!(
                "Some columns are nearly collinear (scaled condition number {}), so their separate estimates are \
                 unstable. `vif` names them.",
                num(self.scaled_condition()?)
            ));
        }
        Ok(notes)
    }
}
