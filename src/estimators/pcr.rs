//! Regression on the first principal components of the standardised columns.

use super::standardised::{Scaling, Series, Standardised};
use super::{require_predictors, training_fit};
use crate::error::Result;
use crate::formula::{Coding, Design};
use crate::model::{Coefficients, Estimator, Fields, Model, Spec, Training};
use crate::report::figure::Scale;
use crate::report::{Cell, Report};
use crate::resample::{Choice, Curve, Score, Validation};
use crate::table::{Rows, Table, Vector};
use crate::words::counted;
use std::sync::Arc;

pub struct Pcr {
    pub components: Option<usize>,
    pub validation: Validation,
}

pub struct PcrFit {
    training: Training,
    coefficients: Coefficients,
    components: usize,
    /// The share of the predictors' variance that the components hold.
    share: f64,
    curve: Option<Curve>,
}

impl Estimator for Pcr {
    fn name(&self) -> &'static str {
        "pcr"
    }

    fn fit(&self, spec: &Spec, rows: &Rows) -> Result<Arc<dyn Model>> {
        let training = Training::new(spec, rows, Coding::Contrasts)?;
        require_predictors(&training)?;
        if !spec.formula.intercept {
            refuse!("principal components are of centred columns, so pcr needs the intercept"; "remove the 0 or - 1");
        }
        let series = Series {
            training: &training,
            scaling: Scaling {
                centre: true,
                scale: true,
            },
            trust: &|design| design.is_well_conditioned(0.0),
        };
        let folds = self
            .components
            .is_none()
            .then(|| self.validation.plan.split(&training.rows))
            .transpose()?;
        let (design, by_group) = series.prepare(folds.as_ref())?;
        let spectrum = design.spectrum()?;
        let mut curve = None;
        if let Some(folds) = folds {
            let counts = spectrum.rank.min(1)..=spectrum.rank;
            let fit =
                |design: &Standardised| Ok(design.spectrum()?.running_combinations(counts.clone()));
            let scores = series.validate(&folds, by_group.as_deref(), fit)?;
            let choice = Choice::among(&scores, |index| index as f64, self.validation.rule)?;
            curve = Some(Curve {
                setting: "components".into(),
                scale: Scale::Whole,
                values: counts.map(|count| count as f64).collect(),
                scores,
                choice,
                folds: folds.description,
            });
        }
        let components = self
            .components
            .or(curve.as_ref().map(|curve| curve.chosen_value() as usize))
            .unwrap_or(0);
        if components > spectrum.rank && !rows.is_fold() {
            refuse!("these columns have only {}", counted(spectrum.rank, "component"); "ask for fewer");
        }
        let share = spectrum.values.iter().take(components).sum::<f64>()
            / spectrum.values.iter().sum::<f64>();
        let coefficients = Coefficients::without_errors(
            design.linear(&spectrum.combination(f64::recip, components)),
        );
        Ok(Arc::new(PcrFit {
            training,
            coefficients,
            components,
            share,
            curve,
        }))
    }
}

impl Model for PcrFit {
    fn training(&self) -> &Training {
        &self.training
    }

    fn title(&self) -> String {
        "Principal-component regression".into()
    }

    fn evaluate(&self, design: &Design) -> Result<Vec<f64>> {
        self.coefficients.linear.apply(design)
    }

    fn coefficients(&self) -> Option<&Coefficients> {
        Some(&self.coefficients)
    }

    fn parameters(&self) -> Option<f64> {
        Some(self.components as f64 + 1.0)
    }

    fn curve(&self) -> Option<&Curve> {
        self.curve.as_ref()
    }

    fn describe(&self) -> Result<Report> {
        let size = [
            (
                "Components",
                Cell::Text(format!(
                    "{} of {}",
                    self.components,
                    self.training.recipe.layout.slots - 1
                )),
            ),
            (
                "Variance kept",
                Cell::Fixed(100.0 * self.share, 1).marked("%"),
            ),
        ];
        Ok(Report::default()
            .text(
                "Components are of the standardised columns; estimates are in the original units.",
            )
            .grid(self.coefficients.grid(&self.training.recipe))
            .facts(
                size.into_iter()
                    .chain(training_fit(self)?)
                    .chain(self.curve.iter().flat_map(Curve::facts)),
            ))
    }

    fn own_fields<'a>(&'a self, fields: &mut Fields<'a>) {
        fields.add("components", self.components as f64);
        let given = || {
            Table::new(
                [("components", Vector::counts([self.components]))]
                    .into_iter()
                    .chain(Score::columns(&[Score::UNKNOWN])),
            )
        };
        fields.lazy("path", move || {
            self.curve.as_ref().map_or_else(given, Curve::table)
        });
    }

    fn own_notes(&self) -> Result<Vec<String>> {
        Ok(self
            .curve
            .iter()
            .map(|curve| curve.note(|index| counted(curve.values[index] as usize, "component")))
            .collect())
    }
}
