//! Regression on the first components of the standardised columns: the principal ones, or those of
//! partial least squares.

use super::pls::{self, Stage};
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
use crate::resample::{Choice, Curve, Folds, Measure, Score, Validation};
use crate::stored::{Remarks, Store, Tagged};
use crate::table::{Table, Vector};
use crate::words::counted;
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;
use std::sync::Arc;

const SCALING: Scaling = Scaling {
    centre: true,
    scale: true,
};

/// How the components are chosen.
#[derive(Clone, Copy)]
pub enum Method {
    /// For their variance.
    Principal,
    /// For their covariance with the response.
    Partial,
}

pub struct Pcr {
    pub method: Method,
    /// `None` to cross-validate their number.
    pub components: Option<usize>,
    pub validation: Validation,
}

struct PcrDetails {
    method: Method,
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

impl Method {
    /// Of its command, and its kind in a model file.
    const fn name(self) -> &'static str {
        match self {
            Self::Principal => "pcr",
            Self::Partial => "pls",
        }
    }

    fn stage(self, design: &Standardised, count: usize) -> Result<Stage> {
        let spectrum = design.spectrum()?;
        let count = count.min(spectrum.rank);
        Ok(match self {
            Self::Principal => Stage {
                coefficients: spectrum.combination(f64::recip, count),
                kept: spectrum.values.iter().take(count).sum(),
            },
            Self::Partial => pls::stages(spectrum, count, design.context())?.swap_remove(count),
        })
    }

    /// The coefficients for each of these numbers of components.
    fn path(self, design: &Standardised, counts: RangeInclusive<usize>) -> Result<Vec<Vec<f64>>> {
        let spectrum = design.spectrum()?;
        Ok(match self {
            Self::Principal => spectrum.running_combinations(counts),
            Self::Partial => {
                let stages = pls::stages(spectrum, *counts.end(), design.context())?;
                let stages = stages.into_iter().skip(*counts.start());
                stages.map(|stage| stage.coefficients).collect()
            }
        })
    }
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
            self.method.path(design, counts.clone())
        })?;
        let choice = Choice::among(&scores, |step| step as f64, self.validation.rule)?;
        Ok(Curve {
            measure: Measure::MSE,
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
        Profile::without_errors(self.method.name(), Coding::Contrasts)
    }

    fn validation(&self) -> Option<&Validation> {
        Some(&self.validation)
    }

    fn fit(&self, sample: &Sample, context: &Context) -> Result<Estimate> {
        require_predictors(sample)?;
        if !sample.formula.intercept {
            refuse!("components are of centred columns, so {} needs the intercept",
                self.method.name();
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
        let stage = self.method.stage(&design, components)?;
        let total: f64 = spectrum.values.iter().sum();
        let linear = design.linear(&stage.coefficients);
        let details = PcrDetails {
            method: self.method,
            components,
            share: stage.kept / total,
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
        match self.method {
            Method::Principal => "Principal-component regression".into(),
            Method::Partial => "Partial least squares".into(),
        }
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

pub const RESTORERS: &[Restorer] = &[
    Restorer::Estimator(Method::Principal.name(), |stored| {
        restore(Method::Principal, stored)
    }),
    Restorer::Estimator(Method::Partial.name(), |stored| {
        restore(Method::Partial, stored)
    }),
];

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
        Tagged::new(self.method.name(), stored)
    }
}

fn restore(method: Method, stored: &Tagged) -> Result<Arc<dyn Estimator>> {
    let stored: StoredPcr = stored.fields()?;
    Ok(Arc::new(Pcr {
        method,
        components: stored.components,
        validation: stored.validation.restore()?,
    }))
}
