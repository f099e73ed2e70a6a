//! Regression on the first principal components of the standardised columns.

use super::require_predictors;
use super::standardised::{Prepared, Scaling, Series, Standardised};
use crate::context::Context;
use crate::error::Result;
use crate::formula::Coding;
use crate::model::stored::Restorer;
use crate::model::{Coefficients, Details, Estimate, Estimator, Fields, Fit, Profile, Sample};
use crate::report::figure::Scale;
use crate::report::{Cell, Report};
use crate::resample::stored::StoredValidation;
use crate::resample::{Choice, Curve, Folds, Score, Validation};
use crate::stored::{Remarks, Store, Tagged};
use crate::table::{Table, Vector};
use crate::words::counted;
use serde::{Deserialize, Serialize};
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

struct PcrDetails {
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
    fn select(&self, sample: &Sample, context: &Context) -> Result<Selection> {
        let series = Series {
            sample,
            scaling: SCALING,
            trust: &|design| design.is_well_conditioned(0.0),
        };
        if let Some(components) = self.components {
            return Ok(Selection {
                design: series.prepare(None, context)?.design,
                components,
                curve: None,
            });
        }
        let folds = sample.folds(&self.validation.plan)?;
        let prepared = series.prepare(Some(&folds), context)?;
        let curve = self.validate(&series, &prepared, &folds)?;
        Ok(Selection {
            design: prepared.design,
            components: curve.chosen_value() as usize,
            curve: Some(curve),
        })
    }

    fn validate(&self, series: &Series, prepared: &Prepared, folds: &Folds) -> Result<Curve> {
        let rank = prepared.design.spectrum()?.rank;
        let counts = rank.min(1)..=rank;
        let scores = series.validate(prepared, folds, &|design| {
            Ok(design.spectrum()?.running_combinations(counts.clone()))
        })?;
        let choice = Choice::among(&scores, |step| step as f64, self.validation.rule)?;
        Ok(Curve {
            setting: "components".into(),
            scale: Scale::Whole,
            values: counts.map(|count| count as f64).collect(),
            scores,
            choice,
            folds: folds.description.clone(),
        })
    }
}

impl Estimator for Pcr {
    fn profile(&self) -> Profile {
        Profile::without_errors("pcr", Coding::Contrasts)
    }

    fn validation(&self) -> Option<&Validation> {
        Some(&self.validation)
    }

    fn fit(&self, sample: &Sample, context: &Context) -> Result<Estimate> {
        require_predictors(sample)?;
        if !sample.formula.intercept {
            refuse!("principal components are of centred columns, so pcr needs the intercept";
                "remove the 0 or - 1");
        }
        let Selection {
            design,
            components,
            curve,
        } = self.select(sample, context)?;
        let spectrum = design.spectrum()?;
        if components > spectrum.rank && !sample.rows.is_fold() {
            refuse!("these columns have only {}", counted(spectrum.rank, "component");
                "ask for fewer");
        }
        let kept: f64 = spectrum.values.iter().take(components).sum();
        let total: f64 = spectrum.values.iter().sum();
        let linear = design.linear(&spectrum.combination(f64::recip, components));
        let details = PcrDetails {
            components,
            share: kept / total,
            curve,
        };
        let parameters = components as f64 + 1.0;
        Ok(Estimate::linear(
            Coefficients::of_linear(linear),
            parameters,
            details,
        ))
    }
}

impl PcrDetails {
    fn path_table(&self) -> Result<Table> {
        if let Some(curve) = &self.curve {
            return curve.table();
        }
        let mut columns = vec![("components", Vector::counts([self.components]))];
        columns.extend(Score::columns(&[Score::UNKNOWN]));
        Table::new(columns)
    }
}

impl Details for PcrDetails {
    fn title(&self, _fit: &Fit) -> String {
        "Principal-component regression".into()
    }

    fn curve(&self) -> Option<&Curve> {
        self.curve.as_ref()
    }

    fn describe(&self, fit: &Fit, context: &Context) -> Result<Report> {
        let columns = fit.recipe().layout.slots - 1;
        let components = format!("{} of {columns}", self.components);
        let share = Cell::Fixed(100.0 * self.share, 1).marked("%");
        let mut facts = vec![
            ("Components", Cell::Text(components)),
            ("Variance kept", share),
        ];
        facts.extend(fit.training_facts(context)?);
        if let Some(curve) = &self.curve {
            facts.extend(curve.facts());
        }
        let method =
            "Components are of the standardised predictors; estimates are in the original units.";
        let estimates = fit.coefficient_grid();
        Ok(Report::default().text(method).grid(estimates).facts(facts))
    }

    fn add_fields<'a>(&'a self, _fit: &'a Fit, fields: &mut Fields<'a>, _context: &'a Context) {
        fields.add("components", self.components as f64);
        fields.lazy("path", || self.path_table());
    }

    fn notes(&self, _fit: &Fit, _context: &Context) -> Result<Vec<String>> {
        let Some(curve) = &self.curve else {
            return Ok(Vec::new());
        };
        let name = |step: usize| counted(curve.values[step] as usize, "component");
        Ok(vec![curve.note(name)])
    }
}

const KIND: &str = "pcr";

pub const RESTORERS: &[Restorer] = &[Restorer::Estimator(KIND, restore)];

#[derive(Serialize, Deserialize)]
struct StoredPcr {
    components: Option<usize>,
    validation: StoredValidation,
}

impl Store for Pcr {
    fn store(&self, remarks: &mut Remarks) -> Result<Tagged> {
        let stored = StoredPcr {
            components: self.components,
            validation: StoredValidation::of(&self.validation, remarks),
        };
        Tagged::new(KIND, stored)
    }
}

fn restore(stored: &Tagged) -> Result<Arc<dyn Estimator>> {
    let stored: StoredPcr = stored.fields()?;
    Ok(Arc::new(Pcr {
        components: stored.components,
        validation: stored.validation.restore()?,
    }))
}
