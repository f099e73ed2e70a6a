//! What an estimator declares, and what it gives back.

use super::coefficients::Coefficients;
use super::covariance::Covariance;
use super::distribution::Distribution;
use super::family::{Family, Loss};
use super::fields::Fields;
use super::fit::Fit;
use super::group_effects::GroupEffects;
use super::inference::Inference;
use super::least_squares::SumsOfSquares;
use super::predictor::{Function, Predictor};
use super::sample::Sample;
use super::views::{EnsembleOutline, PenaltyGeometry, PenaltyPath, TreeOutline, Tube};
use crate::context::Context;
use crate::error::Result;
use crate::formula::Coding;
use crate::report::Report;
use crate::resample::{Curve, Folds, Validation};
use crate::stored::Store;
use std::sync::Arc;

/// Which standard errors an estimator has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SeSupport {
    None,
    ClassicOnly,
    /// One kind of its own, or clustered ones.
    OwnOrClustered,
    /// Robust and clustered ones too.
    Sandwich,
}

/// Which parts of a formula an estimator takes.
#[derive(Clone, Copy, Debug, Default)]
pub struct PartsTaken {
    pub absorbed: bool,
    pub instruments: bool,
    pub random: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Profile {
    /// The command that fits it.
    pub name: &'static str,
    pub coding: Coding,
    pub family: Family,
    pub se_support: SeSupport,
    /// What it is scored by, if not its family's loss.
    pub loss: Option<Loss>,
    /// Whether a response of two levels can stand for 0 and 1.
    pub takes_classes: bool,
    pub parts: PartsTaken,
    /// Whether it can fit a sample whose rows are scanned.
    pub scans: bool,
}

impl Profile {
    pub fn new(name: &'static str, coding: Coding, family: Family, se_support: SeSupport) -> Self {
        Self {
            name,
            coding,
            family,
            se_support,
            loss: None,
            parts: PartsTaken::default(),
            scans: false,
            takes_classes: family.distribution == Distribution::Binomial,
        }
    }

    /// Of an estimator that predicts a mean, and has no standard errors.
    pub fn without_errors(name: &'static str, coding: Coding) -> Self {
        Self::new(name, coding, Family::GAUSSIAN, SeSupport::None)
    }
}

/// A method and its settings, which has seen no data.
pub trait Estimator: Store + Send + Sync {
    fn profile(&self) -> Profile;

    /// Whether it penalises the columns of `s(x)`. Any other estimator is refused them.
    fn takes_smooths(&self) -> bool {
        false
    }

    /// Whether it is the unpenalised linear model of its family, which `gam` extends.
    fn is_plain_linear(&self) -> bool {
        false
    }

    /// How it would choose a setting of its own, if it has one to choose.
    fn validation(&self) -> Option<&Validation> {
        None
    }

    /// It must honour the sample's offset, and its `weights()`, which include the frequencies.
    fn fit(&self, sample: &Sample, context: &Context) -> Result<Estimate>;

    /// A faster route to each row's linear predictor, offset included, from the fit of its fold.
    /// The sample is of `folds.rows`. `None` where it has none for this case.
    fn held_out_shortcut(
        &self,
        _sample: &Sample,
        _folds: &Folds,
        _context: &Context,
    ) -> Result<Option<Vec<f64>>> {
        Ok(None)
    }

    /// Likewise for scanned rows, to the predictor of each fold that is held out.
    fn fold_predictors(
        &self,
        _sample: &Sample,
        _folds: &Folds,
        _context: &Context,
    ) -> Result<Option<Vec<Predictor>>> {
        Ok(None)
    }
}

pub struct Estimate {
    pub function: Arc<dyn Function>,
    /// Their covariance is added afterwards, from `details.inference()`.
    pub coefficients: Option<Coefficients>,
    /// The effective number of parameters, where there is such a count.
    pub parameters: Option<f64>,
    /// From an estimator that has them at hand anyway. Unlike the function's values, they include
    /// the offset and the inverse link.
    pub fitted: Option<Vec<f64>>,
    /// One that is known only after the fit, in place of the profile's.
    pub family: Option<Family>,
    /// Added to the function's values.
    pub group_effects: Vec<GroupEffects>,
    pub details: Arc<dyn Details>,
}

impl Estimate {
    /// Of a model whose function is its coefficients'.
    pub fn linear(coefficients: Coefficients, parameters: f64, details: impl Details) -> Self {
        Self {
            function: Arc::new(coefficients.linear.clone()),
            coefficients: Some(coefficients),
            parameters: Some(parameters),
            fitted: None,
            family: None,
            group_effects: Vec::new(),
            details: Arc::new(details),
        }
    }
}

/// What is particular to one kind of fit: its part of the summary, its fields, and the views that
/// it can give. Each method is handed the `Fit` that these are the details of.
pub trait Details: Send + Sync + 'static {
    /// The summary's heading: "Least squares".
    fn title(&self, fit: &Fit) -> String;

    /// The summary between its heading and its notes.
    fn describe(&self, fit: &Fit, context: &Context) -> Result<Report>;

    /// Adds the fields beyond those that every model has.
    fn add_fields<'a>(&'a self, fit: &'a Fit, fields: &mut Fields<'a>, context: &'a Context);

    fn notes(&self, _fit: &Fit, _context: &Context) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn inference(&self) -> Option<&dyn Inference> {
        None
    }

    /// For a model whose covariance takes more than `inference` gives, such as further fits.
    fn own_covariance(&self, _sample: &Sample, _context: &Context) -> Result<Option<Covariance>> {
        Ok(None)
    }

    /// Only least squares has them.
    fn sums_of_squares(&self) -> Option<&SumsOfSquares> {
        None
    }

    /// Of one observation of weight 1 about its mean, where the errors are taken to be normal.
    fn residual_sd(&self) -> Option<f64> {
        self.sums_of_squares().map(SumsOfSquares::rse)
    }

    /// The deviance of a model fitted by maximum likelihood, least squares included.
    fn deviance(&self) -> Option<f64> {
        None
    }

    /// The errors by which it chose a setting of its own.
    fn curve(&self) -> Option<&Curve> {
        None
    }

    fn penalty_path(&self, _fit: &Fit, _context: &Context) -> Result<Option<PenaltyPath>> {
        Ok(None)
    }

    /// Only for a penalised fit of two columns.
    fn penalty_geometry(&self, _fit: &Fit, _context: &Context) -> Result<Option<PenaltyGeometry>> {
        Ok(None)
    }

    /// Down to the deepest level that keeps within both limits.
    fn tree_outline(
        &self,
        _fit: &Fit,
        _most_ends: usize,
        _most_depth: usize,
    ) -> Option<TreeOutline> {
        None
    }

    fn ensemble_outline(&self) -> Option<EnsembleOutline<'_>> {
        None
    }

    fn tube(&self) -> Option<Tube<'_>> {
        None
    }
}
