//! Each model's size and fit.

use crate::analysis::applicability::mismatch;
use crate::analysis::column::Format;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::mixed::is_reml;
use crate::model::{Fit, Value};
use std::collections::BTreeSet;

pub struct Measure {
    pub name: &'static str,
    pub label: &'static str,
    pub format: Format,
    /// Whether it means nothing but against another model's on the same data.
    pub needs_same_data: bool,
}

const fn own(name: &'static str, label: &'static str, format: Format) -> Measure {
    Measure {
        name,
        label,
        format,
        needs_same_data: false,
    }
}

const fn relative(name: &'static str, label: &'static str) -> Measure {
    Measure {
        needs_same_data: true,
        ..own(name, label, Format::Fixed(1))
    }
}

pub const PSEUDO_R2: &str = "pseudo_r2";
pub const TRAINING_R2: &str = "training_r2";

const MEASURES: &[Measure] = &[
    own("n", "n", Format::Datum),
    own("r2", "R²", Format::Number),
    own("adj_r2", "Adjusted R²", Format::Number),
    own(PSEUDO_R2, "Pseudo-R²", Format::Number),
    own(TRAINING_R2, "Training R²", Format::Number),
    own("rse", "Residual SE", Format::Number),
    own("effective_f", "Effective F", Format::Number),
    own("check_loss", "Check loss", Format::Number),
    relative("deviance", "Deviance"),
    relative("aic", "AIC"),
    relative("bic", "BIC"),
];

pub struct MeasureRow {
    pub measure: &'static Measure,
    /// One for each model; NaN where it has none, or none that can be compared.
    pub values: Vec<f64>,
}

pub struct Measures {
    /// Those that any of the models has.
    pub rows: Vec<MeasureRow>,
    /// Why the models' fits cannot be set against each other, if they cannot.
    pub mismatch: Option<String>,
    /// Why AIC and BIC are left out though the models share their data, if they are.
    pub unlike_criteria: Option<&'static str>,
    /// For each model, whether its R² is about zero, and not about the mean.
    pub is_uncentred: Vec<bool>,
}

impl Measures {
    pub fn of(models: &[&Fit], context: &Context) -> Result<Self> {
        let mut others = models[1..].iter();
        let mismatch = others.find_map(|other| mismatch(models[0], other, context).transpose());
        let mismatch = mismatch.transpose()?;
        let distribution = |model: &&Fit| model.family().distribution;
        let has_unlike_deviances = models
            .iter()
            .any(|it| distribution(it) != distribution(&models[0]));
        let unlike_criteria = unlike_criteria(models, context)?;
        let mut rows = Vec::new();
        for measure in MEASURES {
            let values = models.iter().map(|it| figure(it, measure.name, context));
            let mut values = values.collect::<Result<Vec<f64>>>()?;
            if values.iter().all(|value| value.is_nan()) {
                continue;
            }
            let is_unlike = match measure.name {
                "deviance" => has_unlike_deviances,
                _ => measure.needs_same_data && unlike_criteria.is_some(),
            };
            if is_unlike || (measure.needs_same_data && mismatch.is_some()) {
                values.fill(f64::NAN);
            }
            rows.push(MeasureRow { measure, values });
        }
        let is_uncentred = models.iter().map(|model| is_uncentred(model, context));
        Ok(Self {
            rows,
            mismatch,
            unlike_criteria,
            is_uncentred: is_uncentred.collect::<Result<_>>()?,
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.rows.iter().any(|row| row.measure.name == name)
    }
}

impl MeasureRow {
    pub fn is_withheld(&self) -> bool {
        self.values.iter().all(|value| value.is_nan())
    }
}

fn unlike_criteria(models: &[&Fit], context: &Context) -> Result<Option<&'static str>> {
    let mut kinds = Vec::new();
    for model in models {
        if !field(model, "aic", context)?.is_nan() {
            let restriction = is_reml(model, context)?.then(|| fixed_columns(model));
            kinds.push((model.is_mixed(), restriction));
        }
    }
    Ok(if kinds.windows(2).all(|pair| pair[0] == pair[1]) {
        None
    } else if kinds.iter().any(|(is_mixed, _)| !is_mixed) {
        Some(
            "AIC and BIC are left out, since a mixed model's do not compare with another kind's. \
             `anova` of a mixed model and least squares gives both on one footing.",
        )
    } else {
        Some(
            "AIC and BIC are left out, since REML's compare only among REML fits with the same \
             fixed terms. Fit the models with reml=false, or test them with `anova`.",
        )
    })
}

/// A restricted likelihood is that of what these leave, and depends even on their coding.
fn fixed_columns(model: &Fit) -> BTreeSet<&String> {
    let recipe = model.recipe();
    recipe.labels[recipe.coefficient_slots()].iter().collect()
}

/// Measures are read from fields, which a model from a file has too. Missing where there is none.
pub fn field(model: &Fit, name: &str, context: &Context) -> Result<f64> {
    Ok(match model.fields(context).get(name)? {
        Some(Value::Vector(value)) => value.values().first().copied().unwrap_or(f64::NAN),
        _ => f64::NAN,
    })
}

fn figure(model: &Fit, name: &str, context: &Context) -> Result<f64> {
    let field = |name| field(model, name, context);
    match name {
        PSEUDO_R2 => Ok(1.0 - field("deviance")? / field("null_deviance")?),
        TRAINING_R2 if model.any_sample().is_ok() && !has_own_r2(model, context) => {
            Ok(1.0 - model.training_metrics(context)?.fvu)
        }
        _ => field(name),
    }
}

/// Or a figure that stands in its place.
pub fn has_own_r2(model: &Fit, context: &Context) -> bool {
    let names = model.fields(context).names();
    ["r2", "null_deviance", "check_loss"]
        .iter()
        .any(|name| names.contains(name))
}

/// The mean then takes none of the degrees of freedom.
fn is_uncentred(model: &Fit, context: &Context) -> Result<bool> {
    let df = field(model, "df_model", context)? + field(model, "df_resid", context)?;
    Ok(!model.formula().intercept && df > model.statistics.n - 0.5)
}
