//! Regression on the first principal components of the standardised columns.

use super::standardised::{Prepared, Scaling, Series, Standardised};
use super::{require_predictors, training_fit};
use crate::error::Result;
use crate::formula::{Coding, Design};
use crate::model::{Coefficients, Estimator, Fields, Model, Spec, Training};
use crate::report::figure::Scale;
use crate::report::{Cell, Report};
use crate::resample::{Choice, Curve, Folds, Score, Validation};
use crate::table::{Rows, Table, Vector};
use crate::words::counted;
use std::sync::Arc;

const SCALING: Scaling = Scaling {
    centre: true,
    scale: true,
};

pub struct Pcr {
    /// `None` to cross-validate their number.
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

/// The whole design, and how many of its components to keep.
struct Selection {
    design: Standardised,
    components: usize,
    curve: Option<Curve>,
}

impl Pcr {
    fn select(&self, training: &Training) -> Result<Selection> {
        let series = Series {
            training,
            scaling: SCALING,
            trust: &|design| design.is_well_conditioned(0.0),
        };
        if let Some(components) = self.components {
            return Ok(Selection {
                design: series.prepare(None)?.design,
                components,
                curve: None,
            });
        }
        let folds = self.validation.plan.split(&training.rows)?;
        let prepared = series.prepare(Some(&folds))?;
        let curve = self.validate(&series, &prepared, folds)?;
        Ok(Selection {
            design: prepared.design,
            components: curve.chosen_value() as usize,
            curve: Some(curve),
        })
    }

    fn validate(&self, series: &Series, prepared: &Prepared, folds: Folds) -> Result<Curve> {
        let rank = prepared.design.spectrum()?.rank;
        let counts = rank.min(1)..=rank;
        let scores = series.validate(prepared, &folds, &|design| {
            Ok(design.spectrum()?.running_combinations(counts.clone()))
        })?;
        let choice = Choice::among(&scores, |step| step as f64, self.validation.rule)?;
        Ok(Curve {
            setting: "components".into(),
            scale: Scale::Whole,
            values: counts.map(|count| count as f64).collect(),
            scores,
            choice,
            folds: folds.description,
        })
    }
}

impl Estimator for Pcr {
    fn name(&self) -> &'static str {
        "pcr"
    }

    fn fit(&self, spec: &Spec, rows: &Rows) -> Result<Arc<dyn Model>> {
        let training = Training::new(spec, rows, Coding::Contrasts)?;
        require_predictors(&training)?;
        if !spec.formula.intercept {
            refuse!("principal components are of centred columns, so pcr needs the intercept";
                "remove the 0 or - 1");
        }
        let Selection {
            design,
            components,
            curve,
        } = self.select(&training)?;
        let spectrum = design.spectrum()?;
        if components > spectrum.rank && !rows.is_fold() {
            refuse!("these columns have only {}", counted(spectrum.rank, "component");
                "ask for fewer");
        }
        let kept: f64 = spectrum.values.iter().take(components).sum();
        let total: f64 = spectrum.values.iter().sum();
        let linear = design.linear(&spectrum.combination(f64::recip, components));
        Ok(Arc::new(PcrFit {
            training,
            coefficients: Coefficients::without_errors(linear),
            components,
            share: kept / total,
            curve,
        }))
    }
}

impl PcrFit {
    fn path_table(&self) -> Result<Table> {
        if let Some(curve) = &self.curve {
            return curve.table();
        }
        let mut columns = vec![("components", Vector::counts([self.components]))];
        columns.extend(Score::columns(&[Score::UNKNOWN]));
        Table::new(columns)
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
        let recipe = &self.training.recipe;
        let components = format!("{} of {}", self.components, recipe.layout.slots - 1);
        let share = Cell::Fixed(100.0 * self.share, 1).marked("%");
        let mut facts = vec![
            ("Components", Cell::Text(components)),
            ("Variance kept", share),
        ];
        facts.extend(training_fit(self)?);
        if let Some(curve) = &self.curve {
            facts.extend(curve.facts());
        }
        let method =
            "Components are of the standardised columns; estimates are in the original units.";
        let estimates = self.coefficients.grid(recipe);
        Ok(Report::default().text(method).grid(estimates).facts(facts))
    }

    fn own_fields<'a>(&'a self, fields: &mut Fields<'a>) {
        fields.add("components", self.components as f64);
        fields.lazy("path", || self.path_table());
    }

    fn own_notes(&self) -> Result<Vec<String>> {
        let Some(curve) = &self.curve else {
            return Ok(Vec::new());
        };
        let name = |step: usize| counted(curve.values[step] as usize, "component");
        Ok(vec![curve.note(name)])
    }
}
